//! Readable descriptions of numbers, doors, orders and statuses, for the page.

use wayworld::World;
use wayworld::character::Refusal;
use wayworld::crowd::{AgentView, Occupant, Status, StuckReason};
use wayworld::graph::{DoorId, DoorState};
use wayworld::search::Used;

/// With two decimals at most.
pub(crate) fn number(value: f64) -> String {
    // Adding 0 turns -0 into 0.
    ((value * 100.0).round() / 100.0 + 0.0).to_string()
}

pub(crate) fn point(position: [f64; 3]) -> String {
    position.map(number).join(", ")
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn occupant(occupant: Occupant) -> String {
    match occupant {
        Occupant::Agent(agent) => format!("agent {}", agent.index()),
        Occupant::Entity(id) => format!("entity {id}"),
        Occupant::Static(id) => format!("static {id}"),
        _ => "an occupant".into(),
    }
}

/// Names a door that keeps a walker out, and says how. It starts in lower case.
pub(crate) fn shut_door(world: &World, id: DoorId) -> String {
    let name = match world.declared_doors().find(|&(_, door)| door == id) {
        Some((name, _)) => format!("the door “{name}”"),
        None => "a door".into(),
    };
    let Ok(door) = world.door(id) else { return format!("{name} was in the way") };
    let is_needed = |key: &&String| world.key_named(key).is_some_and(|it| door.keys().contains(it));
    let keys = world.terrain().info().keys().iter().filter(is_needed);
    let keys = Vec::from_iter(keys.map(|key| format!("“{key}”")));
    match door.state() {
        DoorState::Open => format!("{name} leads only the other way"),
        DoorState::Locked if keys.is_empty() => format!("{name} is locked"),
        DoorState::Locked => format!("{name} is locked, and needs the key {}", keys.join(" and ")),
        _ => format!("{name} is shut"),
    }
}

/// What an agent has been told to do.
pub(crate) fn order(world: &World, agent: &AgentView<'_>) -> String {
    let places = agent.goal().map(|goal| goal.places());
    match (places, agent.followed(), agent.status()) {
        (Some(&[place]), ..) => format!("Go to {}", point(world.grid().position(place))),
        (Some(places), ..) => format!("Go to the nearest of {}", counted(places.len(), "place")),
        (_, Some(target), _) => format!("Follow {}", occupant(target)),
        (.., Status::Holding) => "Hold".into(),
        (.., Status::Walking) => "Keep a velocity, or make way".into(),
        _ => "None".into(),
    }
}

/// What an agent is doing, and why if it waits.
pub(crate) fn status(world: &World, agent: &AgentView<'_>) -> String {
    let is_held_up = !agent.pose(1.0).is_moving && !world.characters().is_paused();
    match (agent.status(), agent.crossing()) {
        (_, Some(Used::Jump)) => "Jumping".into(),
        (_, Some(Used::Ladder)) => "Climbing a ladder".into(),
        (_, Some(_)) => "Crossing a link".into(),
        (Status::Walking, _) if is_held_up => "Waiting for room to move".into(),
        (Status::Walking, _) => "Walking".into(),
        (Status::Searching, _) => "Waiting for its route".into(),
        (Status::WaitingForRegions, _) => "Waiting for land to load".into(),
        (Status::Stuck(reason), _) => format!("Stuck: {}", stuck(world, reason)),
        (Status::Holding, _) => "Standing, and moves for nobody".into(),
        _ => "Standing".into(),
    }
}

fn stuck(world: &World, reason: StuckReason) -> String {
    match reason {
        StuckReason::Door(door) => shut_door(world, door),
        StuckReason::Blocked(by) => format!("{} is in its way", occupant(by)),
        StuckReason::LoadFailed(region) => format!("{region} failed to load"),
        StuckReason::Unreachable => "no route leads to its goal".into(),
        StuckReason::GoalBlocked => "there is no room to stand at its goal".into(),
        StuckReason::NoFooting => "it has no floor to stand on".into(),
        StuckReason::NoHeadway => "its way keeps closing".into(),
        StuckReason::TargetGone => "what it follows is gone".into(),
        StuckReason::SearchLimit => "its search gave up".into(),
        _ => "its search failed".into(),
    }
}

pub(crate) fn refusal(reason: Refusal) -> &'static str {
    match reason {
        Refusal::Automated => "the AI is in control",
        Refusal::Blocked => "the game has blocked its actions",
        Refusal::Cooldown => "its attack is cooling down",
        Refusal::Dead => "it is dead",
        Refusal::Mana => "it has too little mana",
        Refusal::Stamina => "it has too little stamina",
        Refusal::NoTarget => "it has no target",
        Refusal::Paused => "the world is paused",
        Refusal::Scripted => "a script is in control",
        _ => "the order makes no sense",
    }
}
