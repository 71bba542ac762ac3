//! Entities that follow the world where others lead it, as a server does its client's.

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
