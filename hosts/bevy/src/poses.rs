//! Agents' states and transforms.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use wayworld::crowd::Pose;

use crate::resource::{Mover, rotation_of};
use crate::{AgentState, NavAgent, Wayworld};

impl Mover {
    fn draw(
        self,
        wayworld: &Wayworld,
        pose: Pose,
        to: &mut Transform,
        parent: Option<&GlobalTransform>,
    ) {
        let point = wayworld.to_bevy(pose.position);
        to.translation = parent.map_or(point, |it| it.affine().inverse().transform_point3(point));
        if self.turns {
            let rotation = rotation_of(pose);
            to.rotation = parent.map_or(rotation, |parent| parent.rotation().inverse() * rotation);
        }
    }
}

/// Puts agents where the tick has left them, and lists those that frames must interpolate.
pub(crate) fn publish(
    If(wayworld): If<ResMut<Wayworld>>,
    mut agents: Query<(Entity, &NavAgent, &mut AgentState, &mut Transform, Option<&ChildOf>)>,
    parents: Query<&GlobalTransform>,
) {
    let wayworld = wayworld.into_inner();
    wayworld.movers.clear();
    for (entity, settings, mut state, mut transform, child_of) in &mut agents {
        let Some(agent) = wayworld.agent(entity) else { continue };
        let (pose, shown) = (agent.pose(1.0), Some((agent.status(), agent.place())));
        if (state.shown, state.is_moving) != (shown, pose.is_moving) {
            (state.shown, state.is_moving) = (shown, pose.is_moving);
        }
        let state = state.bypass_change_detection();
        let has_moved = state.pose.replace(pose) != Some(pose);
        if !(std::mem::replace(&mut state.is_interpolated, has_moved) || has_moved) {
            continue;
        }
        state.has_walked =
            state.has_walked || pose.is_moving || agent.pose(0.0).position != pose.position;
        let mover = Mover { entity, id: agent.id(), turns: settings.turns && state.has_walked };
        let parent = child_of.and_then(|child_of| parents.get(child_of.parent()).ok());
        mover.draw(wayworld, pose, &mut transform, parent);
        wayworld.movers.extend(has_moved.then_some(mover));
    }
}

pub(crate) fn interpolate(
    If(wayworld): If<Res<Wayworld>>,
    If(time): If<Res<Time<Fixed>>>,
    mut agents: Query<(&mut Transform, Option<&ChildOf>), With<NavAgent>>,
    parents: Query<&GlobalTransform>,
) {
    let fraction = wayworld.clock.fraction(&time);
    for mover in &wayworld.movers {
        if let (Ok(agent), Ok((mut transform, child_of))) =
            (wayworld.crowd().agent(mover.id), agents.get_mut(mover.entity))
        {
            let parent = child_of.and_then(|child_of| parents.get(child_of.parent()).ok());
            mover.draw(&wayworld, agent.pose(fraction), &mut transform, parent);
        }
    }
}

/// Writes every agent's transform, whether it has moved or not.
pub(crate) fn redraw(ecs: &mut World) {
    for mut state in ecs.query::<&mut AgentState>().iter_mut(ecs) {
        state.bypass_change_detection().pose = None;
    }
    _ = ecs.run_system_cached(publish);
    _ = ecs.run_system_cached(interpolate);
}
