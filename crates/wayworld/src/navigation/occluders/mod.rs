//! What a straight line through the air can run into: the level, obstacles, props and shut doors.
//!
//! Nodes know nothing of tables, rails or ceilings, so lines are traced through the level's own
//! voxels or triangles. None of this depends on which regions are loaded.
//!
//! | Module | Job |
//! |---|---|
//! | `segment` | The cells that a line crosses, and its test against a triangle |
//! | `level` | Voxels and triangles, with a cache of the patches that have been read |
//! | `shapes` | Obstacles |
//! | `props` | Blocking props |

mod level;
mod props;
mod segment;
mod shapes;

pub(crate) use level::{LevelCache, Stops};
pub(crate) use props::{PropCache, PropFootprint, PropSource};
pub(crate) use segment::{Hit, Segment};
pub(crate) use shapes::{Shape, ShapeList};
