//! From a terrain's solids to nodes and exits.
//!
//! A bake starts as Recast's does. It gathers the solid spans over each column of a *base grid*,
//! finds the open spans between them, and joins those that are a step apart. The base grid is the
//! lattice itself, unless hexagons are laid over a level of squares: then they are read off it.
//!
//! Where Recast then erodes whole cells, this bake measures the distance from several points of
//! each cell to the walls and ledges as they are drawn. The open spans in which the body fits
//! somewhere are the nodes; no polygons are built. Jumps and ladders are then found between those
//! nodes, for a body that has any.

mod baker;
mod body;
mod chutes;
mod clearance;
mod disc;
mod edges;
mod hexagons;
mod layout;
mod links;
mod matter;
mod nodes;
mod open_spans;
mod panels;
mod samples;
mod settings;
mod shapes;
mod sieve;
mod solids;
mod water;
mod window;

pub(crate) use baker::{Baker, stored_columns};
pub use body::{Body, BodyId};
pub(crate) use body::{Fit, Width};
pub(crate) use layout::{Layout, WetKinds};
pub use settings::BakeSettings;
pub(crate) use solids::read_checked;
pub(crate) use window::Window;
