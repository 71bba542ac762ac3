//! Convex polygons over the lattice, on which paths between two points are found.
//!
//! The nodes are the source of truth. Polygons are a cache of them for one profile, in tiles of
//! 128×128 columns, and cover only ground that the body can use. Their number follows a level's
//! detail and not its area. The search itself is in `search::paths`.
//!
//! | Module | Job |
//! |---|---|
//! | `frame`, `tile`, `grid`, `heights` | A tile's coordinates and contents |
//! | `build` | Making a tile from nodes |
//! | `mesh` | All tiles, each built when it is first read |
//! | `landmarks` | The search's heuristic |
//! | `cache`, `activity` | Keeping those in step with the world |

mod activity;
mod build;
mod cache;
mod frame;
mod grid;
mod heights;
mod landmarks;
mod mesh;
mod tile;

pub(crate) use build::Surroundings;
pub(crate) use cache::{PolygonCache, Polygons};
pub(crate) use frame::{CELL_UNITS, Pixel, floor};
pub(crate) use landmarks::{Landmarks, Row, RowRange};
pub(crate) use mesh::{BusyTiles, Passage, PolygonId, TileIndex, Tiles};
pub(crate) use tile::{HopKind, NONE, Polygon, Portal, PortalKind, Tile};
pub(crate) use tile::{lerp, nearest_on_segment, slice, squared_distance, unpack};
