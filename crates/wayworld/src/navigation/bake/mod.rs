//! From a terrain's solids to nodes and exits.
//!
//! A bake follows the first stages of Recast. It gathers the solid spans over each lattice column,
//! finds the open spans between them in which a body fits, and joins those that are a step apart.
//! The open spans are the nodes; no polygons are built.

mod baker;
mod body;
mod clearance;
mod footprint;
mod layout;
mod open_spans;
mod settings;
mod solids;
mod window;

pub(crate) use baker::Baker;
pub(crate) use body::Fit;
pub use body::{Body, BodyId};
pub(crate) use layout::Layout;
pub use settings::BakeSettings;
pub(crate) use solids::read_checked;
pub(crate) use window::Window;
