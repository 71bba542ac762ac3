//! Entities for a client's own agent, and for the server's other agents.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use rustc_hash::FxHashSet;
use wayworld::crowd::{Pose, Status};
use wayworld::world::Role;

use super::mirror::{drop_part, spawn_mirror};
use crate::components::Answers;
use crate::resource::rotation_of;
use crate::{AgentMotion, AgentState, NavAgent, OwnAgent, ProposalMessage, RemoteAgent, Wayworld};

pub(super) fn publish(ecs: &mut World) {
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    if wayworld.role() == Role::Client {
        let proposals = std::mem::take(&mut wayworld.proposals);
        ecs.write_message_batch(proposals.into_iter().map(ProposalMessage));
        follow_own(ecs);
        _ = ecs.run_system_cached(follow_remote);
    }
}

/// Despawns the remote agents of an earlier world.
pub(crate) fn renew(ecs: &mut World) {
    for entity in Vec::from_iter(ecs.query_filtered::<Entity, With<RemoteAgent>>().iter(ecs)) {
        _ = ecs.try_despawn(entity);
    }
}

fn follow_own(ecs: &mut World) -> Option<()> {
    let shown = ecs.query_filtered::<Entity, With<OwnAgent>>().iter(ecs).next();
    let wayworld = ecs.get_resource::<Wayworld>()?;
    let own = wayworld.own_agent();
    if let Some(old) = shown.and_then(|entity| wayworld.id_of(entity)).filter(|&id| Some(id) != own)
    {
        return drop_part::<NavAgent>(ecs, old);
    }
    let agent = wayworld.crowd().agent(own?).ok()?;
    let (id, settings) = (agent.id(), NavAgent::of(agent));
    match wayworld.entity_of(id) {
        None => spawn_mirror(
            ecs,
            id,
            settings,
            (OwnAgent, transform_at(wayworld, agent.pose(1.0))),
            None,
        ),
        Some(entity) => {
            let mut entity = ecs.get_entity_mut(entity).ok()?;
            let mut component = entity.get_mut::<NavAgent>()?;
            // Keep `turns` and `base_offset`, which only affect drawing and are the game's choice.
            let NavAgent { turns, base_offset, .. } = *component;
            component.set_if_neq(settings.with_turning(turns).with_base_offset(base_offset));
            entity.insert_if_new(OwnAgent);
        }
    }
    Some(())
}

fn follow_remote(
    If(wayworld): If<ResMut<Wayworld>>,
    mut shown: Query<(&mut AgentState, &mut AgentMotion), With<RemoteAgent>>,
    mut commands: Commands,
) {
    let wayworld = wayworld.into_inner();
    let mut gone = FxHashSet::from_iter(wayworld.bindings.remote_agents.ids());
    for agent in wayworld.world.remote_agents() {
        gone.remove(&agent.id());
        let [before, pose] = [0.0, 1.0].map(|fraction| agent.pose(fraction));
        let rate = f64::from(wayworld.ticks_per_second());
        let [x, z] = [0, 2].map(|axis| (pose.position[axis] - before.position[axis]) * rate);
        let motion = AgentMotion::of([x, 0.0, z], pose);
        let answers = Answers {
            status: Some(if pose.is_moving { Status::Walking } else { Status::Idle }),
            place: Some(agent.place()),
            crossing: None,
            is_moving: pose.is_moving,
        };
        match wayworld.remote_entity(agent.id()).and_then(|entity| shown.get_mut(entity).ok()) {
            Some((state, mut old_motion)) => {
                state.map_unchanged(|state| &mut state.answers).set_if_neq(answers);
                old_motion.set_if_neq(motion);
            }
            None => {
                let state = AgentState { answers, ..AgentState::default() };
                let bundle = (RemoteAgent(agent.id()), state, motion, transform_at(wayworld, pose));
                wayworld.bindings.remote_agents.unbind_id(agent.id());
                wayworld.bindings.remote_agents.bind(commands.spawn(bundle).id(), agent.id(), ());
            }
        }
    }
    for (entity, ()) in
        gone.into_iter().filter_map(|id| wayworld.bindings.remote_agents.unbind_id(id))
    {
        commands.entity(entity).try_despawn();
    }
}

pub(crate) fn interpolate(
    If(wayworld): If<Res<Wayworld>>,
    If(time): If<Res<Time<Fixed>>>,
    mut shown: Query<&mut Transform, With<RemoteAgent>>,
) {
    let fraction = wayworld.clock.fraction(&time);
    for agent in wayworld.remote_agents() {
        let entity = wayworld.remote_entity(agent.id());
        if let Some(mut transform) = entity.and_then(|entity| shown.get_mut(entity).ok()) {
            let scale = transform.scale;
            transform.set_if_neq(transform_at(&wayworld, agent.pose(fraction)).with_scale(scale));
        }
    }
}

fn transform_at(wayworld: &Wayworld, pose: Pose) -> Transform {
    Transform::from_translation(wayworld.to_bevy(pose.position)).with_rotation(rotation_of(pose))
}
