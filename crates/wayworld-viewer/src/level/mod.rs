//! The level as it is drawn. Voxels come in the world's own chunks; every other kind is read here,
//! a block of 64×64 columns at a time.

mod block;
mod columns;
mod geometry;
mod ground;
mod patches;
mod survey;
mod triangles;

pub(crate) use self::block::{Block, BlockKey};
pub(crate) use self::geometry::write_atlas;
pub(crate) use self::survey::{Cover, Survey};
pub(crate) use self::triangles::stands_on_ceiling;
