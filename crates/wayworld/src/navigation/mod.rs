//! From a level to routes. Each module builds on those before it: `graph` (nodes, doors and
//! links), `bake`, `tables`, `polygons`, `occluders`, `search`, `trip`, `pack`, `pipeline`, and the
//! `navigator` that owns the loaded regions.
//!
//! These terms are used throughout. `docs/glossary.md` has those that users see, and `tables`
//! explains clusters, districts, gates, portals and terminals.
//!
//! | Term | Meaning |
//! |---|---|
//! | Stack | Four chunks above each other: 16×16 columns at the full height of a region |
//! | Slot, spot | A node's index in its stack; its stack and slot together |
//! | Exit | A step that can be taken from a node |
//! | Sheet | A floor's number in its column, from the top |
//! | Ghost, apron | A region's copy of a node just outside it; the border of those copies |
//! | Base grid | Where a bake gathers solids: the lattice, or the squares under hexagons |
//! | Fit | A body's sizes in the cells and height steps of one level |
//! | Open span | The space over a floor that is tall enough for a body |
//! | Rim, edge | An open span beside a wall or a ledge; that wall or ledge, as a line segment |
//! | Sample, room | A point at which a body is tested; the samples of a cell where it fits. A node is *tight* unless it fits at all of them |
//! | Chute | The one-way steps by which a body with a radius goes over a ledge |
//! | Baked link, course | A jump or a ladder that the bake has found; the places that the body passes on it |
//! | Lip, shaft, landing | The last floor before a gap; where a body climbs; a node at which it gets on or off |
//! | Solid, section | A convex part of an obstacle or a prop; its outline from above, between a body's climb and its head |
//! | Fixture, record | A door, link or painted cost; a fixture, block or obstacle |
//! | Sealed | Closed by a block or an obstacle to anyone outside |
//! | Clearance | How far a closed node is from what closes it. It grows with each step on the way out |
//! | Margin, barrier | The nodes from which a wide body overlaps a door; a door or its margin |
//! | Tile, layer | The polygons of 128×128 columns; those of a tile of which none is over another |
//! | Hop | A drop, a one-way step or a link, as it leaves a polygon |
//! | Uniform step | A step that anyone may take between top floors of one cost, so that it is taken without reading a node |
//! | Work | The unit of budgets. It is counted, not timed, so that results are deterministic |
//! | Port | A node of a region's outline, at a border, a door or a link |

pub mod bake;
pub(crate) mod edited_terrain;
pub mod graph;
pub(crate) mod navigator;
pub(crate) mod occluders;
pub mod pack;
pub mod pipeline;
pub(crate) mod polygons;
pub mod search;
pub(crate) mod tables;
pub(crate) mod trip;
