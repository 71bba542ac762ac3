//! The world's events, as messages.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use wayworld::Error;
use wayworld::character::{CharacterEvent, CharacterId};
use wayworld::crowd::{AgentEvent, AgentEventKind, Occupant, StuckReason};
use wayworld::graph::{DoorId, DoorState};
use wayworld::space::Place;
use wayworld::stream::StreamEvent;
use wayworld::world::{Event as WorldEvent, Proposal};

use crate::{NavDoor, NavGoal, Wayworld};

/// Every event of the world, unchanged, whether or not it also has a message of its own.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct WorldMessage(pub WorldEvent);

/// An agent has arrived, is stuck, has entered a door, and so on. It is also triggered on the
/// entity, for observers.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentMessage {
    /// The agent's entity.
    pub entity: Entity,
    /// What happened.
    pub kind: AgentEventKind,
    /// The door, link or occupant that `kind` names, if that has an entity.
    pub other: Option<Entity>,
    /// The node that the agent holds once it has happened.
    pub place: Place,
    /// It has arrived without meeting its goal, since others who share that goal leave no room.
    pub is_short_of_goal: bool,
}

/// A character has acted, or a command has been refused or is the game's own.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterMessage {
    /// What happened.
    pub event: CharacterEvent,
    /// The attacker, the defeated character, a command's subject, or whoever else it is about.
    pub entity: Option<Entity>,
    /// The target of an attack, or the victor.
    pub other: Option<Entity>,
}

/// The answer to a [`Watcher::Ground`](crate::Watcher::Ground). It is also triggered on the entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroundFound {
    /// The watcher.
    pub entity: Entity,
    /// The top of its column, if there is any ground.
    pub point: Option<Vec3>,
}

/// A route that a client's [`OwnAgent`](crate::OwnAgent) has begun to walk. The game sends it to
/// the server's [`Feed`](wayworld::world::Feed).
#[derive(Message, Clone, Debug)]
pub struct ProposalMessage(pub Proposal);

/// Triggered on each of the game's entities that was in the last world and that a restored save
/// lacks. Unless an observer despawns it, it joins the restored world.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotInSave {
    /// The entity.
    pub entity: Entity,
}

/// The world has refused a component or a command, or could not read or repair something. It goes
/// on without that. Each is logged as an error too. A region that fails to load is tried again, and
/// is only a [`WorldMessage`].
///
/// A refused component's old value stays in force, except that a refused [`NavGoal`] or
/// [`Fights`](crate::Fights) is removed.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The entity whose component it was.
    pub entity: Option<Entity>,
    /// The cause.
    pub error: Error,
}

impl Failure {
    pub(crate) fn logged(entity: Option<Entity>, error: Error) -> Self {
        match entity {
            Some(entity) => log::error!("entity {entity}: {error}"),
            None => log::error!("{error}"),
        }
        Self { entity, error }
    }
}

pub(crate) fn publish(ecs: &mut World) {
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    let (tick, events) = (wayworld.ticks(), wayworld.events().to_vec());
    wayworld.clock.note_published(tick);
    wayworld.bindings.has_lost_entities = false;
    for event in &events {
        // An observer may have removed the resource.
        let Some(wayworld) = ecs.get_resource::<Wayworld>() else { break };
        match *event {
            WorldEvent::Agent(event) => {
                let Some(message) = about_agent(wayworld, event) else { continue };
                if event.kind == AgentEventKind::Arrived {
                    end_goal(ecs, message.entity, |goal| !matches!(goal, NavGoal::Follow(..)));
                }
                ecs.write_message(message);
                ecs.trigger(message);
            }
            WorldEvent::Character(event) => {
                let message = about_character(wayworld, event);
                if let CharacterEvent::MoveOrdered { .. } | CharacterEvent::Defeated { .. } = event
                    && let Some(entity) = message.entity
                {
                    end_goal(ecs, entity, |_| true);
                }
                ecs.write_message(message);
            }
            WorldEvent::GroundFound(watcher, ground) => {
                let Some(entity) = wayworld.entity_of(watcher) else { continue };
                let message = GroundFound { entity, point: ground.map(|at| wayworld.to_bevy(at)) };
                ecs.write_message(message);
                ecs.trigger(message);
            }
            WorldEvent::Door(door, state) => _ = show_door_state(ecs, door, state),
            WorldEvent::Failed(ref error)
            | WorldEvent::Region(StreamEvent::PackFault { ref error, .. }) => {
                ecs.write_message(Failure::logged(None, error.clone()));
            }
            _ => {}
        }
    }
    ecs.write_message_batch(events.into_iter().map(WorldMessage));
}

/// Copies a door state that was set by id to the door's component. The binding is updated too, so
/// that the state is not sent back.
fn show_door_state(ecs: &mut World, id: DoorId, state: DoorState) -> Option<()> {
    let doors = &mut ecs.get_resource_mut::<Wayworld>()?.into_inner().bindings.doors;
    let entity = doors.entity(id)?;
    let (_, applied) = doors.get(entity).filter(|(_, door)| door.state() != state)?.clone();
    doors.bind(entity, id, NavDoor(applied.0.clone().with_state(state)));
    // A change that the game has made to the component since then wins, in the next tick.
    ecs.get_mut::<NavDoor>(entity).filter(|door| **door == applied)?.set_state(state);
    Some(())
}

/// Removes a `NavGoal` that the world has finished with. It is unbound first, so that the removal
/// doesn't order the agent to stop.
fn end_goal(ecs: &mut World, entity: Entity, is_over: fn(&NavGoal) -> bool) {
    let ended = ecs.get_resource_mut::<Wayworld>().and_then(|mut wayworld| {
        wayworld.bindings.goals.get(entity).filter(|bound| is_over(&bound.1))?;
        wayworld.bindings.goals.unbind(entity)
    });
    // Keep the component if the game has set another goal since.
    if ended.is_some_and(|(_, goal)| ecs.get::<NavGoal>(entity) == Some(&goal)) {
        ecs.entity_mut(entity).remove::<NavGoal>();
    }
}

fn about_agent(wayworld: &Wayworld, event: AgentEvent) -> Option<AgentMessage> {
    use AgentEventKind::{EnteredDoor, ForcedDoor, Stuck, TookLink};
    let other = match event.kind {
        EnteredDoor(door) | ForcedDoor(door) | Stuck(StuckReason::Door(door)) => {
            wayworld.entity_of(door)
        }
        // On a client, the blocker may be one of the server's agents.
        Stuck(StuckReason::Blocked(Occupant::Agent(id))) if wayworld.crowd().agent(id).is_err() => {
            wayworld.remote_entity(id)
        }
        Stuck(StuckReason::Blocked(occupant)) => wayworld.entity_of(occupant),
        TookLink { link, .. } => wayworld.entity_of(link),
        _ => None,
    };
    let entity = wayworld.entity_of(event.agent)?;
    Some(AgentMessage {
        entity,
        kind: event.kind,
        other,
        place: event.place,
        is_short_of_goal: event.is_short_of_goal,
    })
}

fn about_character(wayworld: &Wayworld, event: CharacterEvent) -> CharacterMessage {
    use CharacterEvent::*;
    let ids = match event {
        Attacked { attacker, target, .. } => [Some(attacker), Some(target)],
        Defeated { character, by, .. } => [Some(character), Some(by)],
        MoveOrdered { character, .. }
        | AutomationSet { character, .. }
        | Escalated { character, .. } => [Some(character), None],
        Refused { command, .. } | Unknown { command, .. } => match command.command().subject() {
            Some(subject) => [CharacterId::try_from(subject).ok(), None],
            None => [wayworld.characters().controlled(), None],
        },
        _ => [None; 2],
    };
    let [entity, other] = ids.map(|id| wayworld.entity_of(id?));
    CharacterMessage { event, entity, other }
}
