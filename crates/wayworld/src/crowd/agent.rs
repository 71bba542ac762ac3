//! Agents as the host sees them.

use serde::{Deserialize, Serialize};

use crate::base::id::{Id, kind};
use crate::base::setters::setters;
use crate::base::space::{Location, Place, RegionKey};
use crate::navigation::graph::{DoorId, Keys};
use crate::navigation::search::{Goal, Walker};

/// An agent of a crowd.
pub type AgentId = Id<kind::Agent>;

/// An agent, or one of the game's own objects that agents avoid. Occupants sort in the order of
/// these variants, then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Occupant {
    /// An object of the game's that stays put, such as a chest. It is listed only while its region
    /// is loaded.
    Static(u64),
    /// Something that the game moves itself, such as a player, under any id that the game chooses.
    Entity(u64),
    /// An agent of a [`Crowd`](super::Crowd).
    Agent(AgentId),
}

/// How an agent moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Movement {
    /// It steers if its body is wider than a cell and not four-way, and otherwise steps. This is
    /// decided once, when it is spawned.
    #[default]
    Auto,
    /// From node to node, as in a tile game.
    Stepping,
    /// As a disc with a velocity, in curves.
    Steering,
    /// The game moves it, by physics or root motion. The agent chooses a
    /// [velocity](super::AgentView::velocity) as if it steered, and the game
    /// [writes its position back](Order::SetPosition) after each tick.
    ///
    /// It arrives within a quarter of its radius from its goal, and is never pushed while idle.
    /// While it is [crossing](super::AgentView::crossing) a link, written positions are ignored.
    Driven,
}

/// An agent to spawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    #[serde(rename = "place")]
    pub(super) location: Location,
    pub(super) walker: Walker,
    /// In world units a second, or `None` for the crowd's default speed.
    pub(crate) speed: Option<f64>,
    #[serde(default)]
    pub(crate) handling: Handling,
}

impl Agent {
    /// An agent at a point in world units or a place, with the default walker and the [default
    /// speed](super::Crowd::default_speed). If there is no room there, it appears on the nearest
    /// free node. From inside a wall it is moved up to 16 cells.
    pub fn at(location: impl Into<Location>) -> Self {
        Self {
            location: location.into(),
            walker: Walker::default(),
            speed: None,
            handling: Handling::default(),
        }
    }

    setters! {
        /// Sets its profile, its keys and whether it forces doors.
        with_walker(walker: Walker);
        /// Sets its speed in world units a second: from 0.01 cells a second to 8 cells a tick.
        with_speed(speed: f64) => speed = Some(speed);
        /// Sets the keys that it holds.
        with_keys(keys: Keys) => walker.keys = keys;
        /// Sets how it moves. The default is [the crowd's](super::CrowdSettings::with_movement).
        with_movement(movement: Movement) => handling.movement = movement;
        /// Sets how quickly it changes its velocity if it steers, in world units a second squared.
        /// By default it reaches its speed in 0.35 seconds.
        with_acceleration(acceleration: f64) => handling.acceleration = Some(acceleration);
        /// Sets how quickly it turns if it steers, in radians a second. The default is 3π. An agent
        /// that turns more slowly moves only the way that it faces.
        with_turn_rate(turn_rate: f64) => handling.turn_rate = Some(turn_rate);
    }
}

/// How an agent moves, as the game chose it. It is part of saves and recordings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Handling {
    pub movement: Movement,
    /// In world units a second squared.
    pub acceleration: Option<f64>,
    /// In radians a second.
    pub turn_rate: Option<f64>,
}

/// What an agent can be told. `Go`, `Follow`, `Walk`, `WalkThrough`, `Move`, `Stop` and `Hold`
/// replace each other. After any other order, the agent goes on with what it was doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// Walk to a goal.
    Go(Goal),
    /// Keep within this many world units of an agent or an entity. A range of 0 means right beside
    /// it.
    ///
    /// The follower stays where it could walk straight to its target, and so on the target's side
    /// of a wall. From behind, it aims at where they would meet, up to 8 seconds ahead. It reports
    /// `Arrived` when it catches up, and when it comes to rest beside a target that stands still.
    ///
    /// Several followers spread evenly around a target, in up to 8 rings, and the rest queue
    /// behind. One that stops out of range arrives [short of its
    /// goal](super::AgentEvent::is_short_of_goal). With no route, a follower gets as near as it
    /// can, and then reports that it is stuck.
    Follow(Occupant, f64),
    /// Walk through these places, the first of which is the agent's own. If the way closes, the
    /// agent finds another to the last of them.
    Walk(Vec<Place>),
    /// Walk through these points in world units, in turn, and come to rest on the last. The routes
    /// between them are found at once, through loaded land, and are then walked as by `Walk`.
    WalkThrough(Vec<[f64; 3]>),
    /// Keep this horizontal velocity until the next order, as a player does. The agent goes no
    /// faster than its speed, slides along walls, stops at ledges and pushes others aside. A driven
    /// agent reports the resulting velocity instead of moving. A stepping agent refuses this order.
    Move([f64; 3]),
    /// Stand, and step aside for others.
    Stop,
    /// Stand, and move for nobody.
    Hold,
    /// Teleport to this node, or the nearest that is free, and carry on from there.
    Teleport(Place),
    /// Teleport to this point in world units, or the nearest that is free, and carry on from there.
    TeleportTo([f64; 3]),
    /// Be at this point from the next tick: the position that the game's own physics has computed.
    /// Unlike a teleport, this keeps the agent's path and velocity. A stepping agent refuses it.
    SetPosition([f64; 3]),
    /// Walk at this many world units a second from the next step.
    SetSpeed(f64),
    /// Change the agent's profile or door keys.
    SetWalker(Walker),
    /// Have its searches served before those of agents with a lower priority. A steering agent also
    /// gets right of way over them. The default is 0.
    SetPriority(u8),
    /// End its crossing of a link that is [finished by the
    /// game](crate::graph::Link::with_finish_by_game). On any other link, or on none, it does
    /// nothing.
    FinishLink,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has nowhere to go, or has arrived.
    Idle,
    /// It has been told to hold.
    Holding,
    /// It waits for its turn to search.
    Searching,
    /// It is on its way, though it may be queueing.
    Walking,
    /// It waits for regions to load.
    WaitingForRegions,
    /// It can make no progress. It keeps its goal, and goes on by itself once it can.
    Stuck(StuckReason),
}

/// Why an agent can make no progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StuckReason {
    /// There is no route.
    Unreachable,
    /// There is no route, but there would be if this door let the agent through.
    Door(DoorId),
    /// The agent can't stand at its goal.
    GoalBlocked,
    /// This occupant is in the way, and there is no way around it nearby. This is reported at once
    /// for a holding agent, and for two agents with no room to pass. Otherwise it takes [a
    /// while](super::CrowdSettings::with_stuck_seconds).
    Blocked(Occupant),
    /// This region is needed, and its load has been given up for now.
    LoadFailed(RegionKey),
    /// There is no free node near the agent to stand on. One that is buried stays until it is dug
    /// free or teleported.
    NoFooting,
    /// What it follows is not in the world.
    TargetGone,
    /// Planning its trip through unloaded land stopped at the limit of 16,384 regions. There may
    /// still be a route.
    SearchLimit,
    /// Its search ended in an error, which the tick has reported.
    SearchFailed,
    /// Its path has been blocked or lengthened at least twice, and it has got no nearer to its goal
    /// for [a while](super::CrowdSettings::with_stuck_seconds). It keeps walking meanwhile.
    NoHeadway,
}
