//! The [`Wayworld`] resource, and all that it holds beside the world.

mod bindings;
mod clock;
mod coordinates;
mod drawing;
mod manifest;
mod wrapper;

pub(crate) use bindings::{Bindings, Table};
pub(crate) use clock::Clock;
pub(crate) use drawing::{Culling, Mover, rotation_of};
pub(crate) use manifest::{Manifest, Record};
pub use wrapper::{BoundId, Wayworld};
pub(crate) use wrapper::{lacks, no_world};
