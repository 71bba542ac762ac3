//! Applies components to the world. A *part* is a component that stands for something in the world,
//! such as an agent or a door.

mod agent;
mod apply;
mod character;
mod goal;
mod land;
mod obstacle;
mod part;
#[cfg(feature = "mesh")]
mod shape;
mod watcher;

pub(crate) use apply::{apply, touch_all, touch_placed};
pub(crate) use character::publish_vitals;
pub(crate) use part::{Part, leave};
