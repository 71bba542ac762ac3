//! Moves entities when the origin has moved.

use bevy_ecs::prelude::*;

use crate::{Wayworld, client, parts, poses, scenery};

pub(crate) fn has_moved(wayworld: Option<Res<Wayworld>>) -> bool {
    wayworld.is_some_and(|wayworld| wayworld.has_origin_moved)
}

pub(crate) fn follow(ecs: &mut World) {
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    wayworld.has_origin_moved = false;
    parts::touch_placed(ecs);
    client::place_obstacles(ecs);
    _ = ecs.run_system_cached(client::interpolate);
    poses::redraw(ecs);
    _ = ecs.run_system_cached(scenery::reposition);
}
