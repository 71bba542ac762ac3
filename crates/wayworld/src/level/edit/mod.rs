//! Digging and building: changes to a level's voxels, and the set of all that they have changed.

mod difference;
mod set;
mod splice;
mod voxel_edit;

pub(crate) use difference::difference;
pub(crate) use set::EditSet;
pub(crate) use splice::{Splice, splice};
pub use voxel_edit::Edit;
