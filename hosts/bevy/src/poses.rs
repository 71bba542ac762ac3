//! Agents' states and transforms.

use std::mem::{replace, take};

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Dir3, Vec3};
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use wayworld::crowd::{Movement, Pose};

use crate::components::Answers;
use crate::resource::{Mover, rotation_of};
use crate::{AgentMotion, AgentState, NavAgent, Wayworld};

impl Mover {
    fn draw(
        self,
        wayworld: &Wayworld,
        pose: Pose,
        to: &mut Transform,
        parent: Option<&GlobalTransform>,
    ) {
        let point = wayworld.to_bevy(pose.position) + Vec3::Y * self.base_offset;
        to.translation = parent.map_or(point, |it| it.affine().inverse().transform_point3(point));
        if self.turns {
            let rotation = rotation_of(pose);
            to.rotation = parent.map_or(rotation, |parent| parent.rotation().inverse() * rotation);
        }
    }
}

impl AgentMotion {
    pub(crate) fn of(velocity: [f64; 3], pose: Pose) -> Self {
        Self { velocity: DVec3::from(velocity).as_vec3(), facing: rotation_of(pose) * Dir3::NEG_Z }
    }
}

/// Puts agents where the tick has left them, and lists those that frames must interpolate.
pub(crate) fn publish(
    If(wayworld): If<ResMut<Wayworld>>,
    mut agents: Query<
        (Entity, &mut AgentState, &mut AgentMotion, &mut Transform, Option<&ChildOf>),
        With<NavAgent>,
    >,
    parents: Query<&GlobalTransform>,
) {
    let wayworld = wayworld.into_inner();
    let (mut movers, mut driven) = (take(&mut wayworld.movers), take(&mut wayworld.driven));
    movers.clear();
    driven.clear();
    for (entity, mut state, mut motion, mut transform, child_of) in &mut agents {
        let Some(&(id, settings)) = wayworld.bindings.agents.get(entity) else { continue };
        let Ok(agent) = wayworld.crowd().agent(id) else { continue };
        let (pose, was_crossing) = (agent.pose(1.0), state.crossing().is_some());
        let answers = Answers {
            status: Some(agent.status()),
            place: Some(agent.place()),
            crossing: agent.crossing(),
            is_moving: pose.is_moving,
        };
        state.reborrow().map_unchanged(|state| &mut state.answers).set_if_neq(answers);
        motion.set_if_neq(AgentMotion::of(agent.velocity(), pose));

        let drawn = &mut state.bypass_change_detection().drawn;
        let is_driven = agent.movement() == Movement::Driven;
        if is_driven && answers.crossing.is_none() {
            driven.push((entity, id));
            if !was_crossing {
                continue;
            }
        }
        let has_moved = drawn.pose.replace(pose) != Some(pose);
        if !(replace(&mut drawn.is_interpolated, has_moved) || has_moved) {
            continue;
        }
        drawn.has_walked =
            drawn.has_walked || pose.is_moving || agent.pose(0.0).position != pose.position;
        let turns = settings.turns && drawn.has_walked && !is_driven;
        let mover = Mover { entity, id, turns, base_offset: settings.base_offset };
        let parent = child_of.and_then(|child_of| parents.get(child_of.parent()).ok());
        mover.draw(wayworld, pose, &mut transform, parent);
        // Once a driven agent is off its link, the game owns its transform again.
        movers.extend((has_moved && (!is_driven || answers.crossing.is_some())).then_some(mover));
    }
    (wayworld.movers, wayworld.driven) = (movers, driven);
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
        state.bypass_change_detection().drawn.pose = None;
    }
    _ = ecs.run_system_cached(publish);
    _ = ecs.run_system_cached(interpolate);
}
