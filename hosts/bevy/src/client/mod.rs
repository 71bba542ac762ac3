//! Updates entities for changes that did not come from components, such as a server's deltas.

mod agents;
mod land;
mod mirror;

use bevy_ecs::prelude::*;

pub(crate) use agents::{interpolate, renew};
pub(crate) use land::place_obstacles;

pub(crate) fn publish(ecs: &mut World) {
    land::publish(ecs);
    agents::publish(ecs);
}
