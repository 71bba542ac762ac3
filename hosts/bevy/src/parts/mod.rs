//! Takes components to the world. A *part* is a component that stands for something there.

mod agent;
mod apply;
mod character;
mod goal;
mod land;
mod obstacle;
mod part;
mod watcher;

pub(crate) use apply::{apply, touch, touch_all};
pub(crate) use character::publish_vitals;
pub(crate) use part::{Part, leave};
