//! Lattices, directions, coordinates and ids.
//!
//! Y is up and the axes are right-handed. A [`Column`] is a position on the lattice, a [`Place`]
//! is one floor of a column, and a [`Grid`] turns either into world units.

mod coords;
mod grid;
pub(crate) mod hash;
mod lattice;
mod layers;
mod line;
mod location;
mod mark;
mod node_id;
pub(crate) mod rounding;
pub(crate) mod transform;
pub(crate) mod vector;
pub(crate) mod volume;
mod walk_mask;

pub(crate) use coords::{CHUNK_SIDE, NavChunkKey, REGION_CHUNKS};
pub use coords::{Column, Place, RegionKey};
pub use coords::{MAX_COORDINATE, REGION_LAYERS, REGION_SIDE};
pub use grid::Grid;
pub use lattice::{Direction, Lattice};
pub(crate) use lattice::{MAX_DIRECTIONS, SHORT_DIRECTIONS};
pub use layers::Layers;
pub(crate) use line::Line;
pub(crate) use location::Unsnapped;
pub use location::{Bounds, Location};
pub(crate) use mark::Mark;
pub use node_id::NodeId;
pub use transform::{Placement, Transform};
pub(crate) use volume::Volume;
pub use walk_mask::WalkMask;
