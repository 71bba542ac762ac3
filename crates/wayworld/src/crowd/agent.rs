//! Agents as the host sees them.

use serde::{Deserialize, Serialize};

use crate::base::id::{Id, kind};
use crate::base::setters::setters;
use crate::base::space::{Location, Place, RegionKey};
use crate::navigation::graph::{DoorId, Keys};
use crate::navigation::search::{Goal, Walker};

/// An agent of a crowd.
pub type AgentId = Id<kind::Agent>;

/// Something that stands on a node. Occupants sort in the order of these variants, then by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Occupant {
    /// A fixture of the host's, such as a chest. It is listed only while its region is loaded.
    Static(u64),
    /// An entity of the host's, by any id that the host likes.
    Entity(u64),
    /// An agent of a [`Crowd`](super::Crowd).
    Agent(AgentId),
}

/// How an agent moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Movement {
    /// It steers if its body is wider than a cell when it is spawned, and otherwise steps.
    #[default]
    Auto,
    /// From node to node, as in a tile game.
    Stepping,
    /// As a disc with a velocity, in curves.
    Steering,
    /// It chooses a [velocity](super::AgentView::velocity) as if it steered. The game moves it, by
    /// physics or root motion, and [writes its position back](Order::SetPosition).
    Driven,
}

/// An agent to spawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    #[serde(rename = "place")]
    pub(super) location: Location,
    pub(super) walker: Walker,
    /// `None` for the level's default.
    pub(crate) speed: Option<f64>,
    #[serde(default)]
    pub(crate) handling: Handling,
}

impl Agent {
    /// A default walker at the [default speed](super::Crowd::default_speed), on a point in world
    /// units or a place. If that node is taken or there is none, it appears on the nearest that is free.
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
        /// Sets how quickly it changes its velocity if it steers, in world units a second squared. By
        /// default it reaches its speed in 0.35 seconds.
        with_acceleration(acceleration: f64) => handling.acceleration = Some(acceleration);
        /// Sets how quickly it turns if it steers, in radians a second. The default is 3π. One that
        /// is slower goes only where it faces.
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

/// What an agent can be told. `Go`, `Follow`, `Walk`, `WalkThrough`, `Move`, `Stop` and `Hold` each
/// replace the last of those; the other orders leave it standing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Order {
    /// Walk to a goal.
    Go(Goal),
    /// Keep within this many world units of an agent or an entity, with a straight walk to it.
    Follow(Occupant, f64),
    /// Walk through these places, the first of which is the agent's own. If the way closes, the
    /// agent finds another to the last of them.
    Walk(Vec<Place>),
    /// Walk through these points in world units, in turn, and come to rest on the last. The routes
    /// between them are found at once, through loaded land, and are then walked as by `Walk`.
    WalkThrough(Vec<[f64; 3]>),
    /// Keep this level velocity, as a player does: at most at its speed, along walls, and never off a
    /// ledge. It pushes others rather than going round them. A stepping agent refuses it.
    Move([f64; 3]),
    /// Stand, and step aside for others.
    Stop,
    /// Stand, and move for nobody.
    Hold,
    /// Jump to this node, or the nearest that is free, and carry on from there.
    Teleport(Place),
    /// The same for a point in world units.
    TeleportTo([f64; 3]),
    /// Be at this point from the next tick, as the game's own physics has found. Unlike a teleport it
    /// keeps the agent's path and velocity. A stepping agent refuses it.
    SetPosition([f64; 3]),
    /// Walk at this many world units a second from the next step.
    SetSpeed(f64),
    /// Take another profile or other keys.
    SetWalker(Walker),
    /// Have its searches served before those of agents with a lower priority, and if it steers, go
    /// before them. The default is 0.
    SetPriority(u8),
    /// End its crossing of a link that is [finished by the game](crate::graph::Link::with_finish_by_game).
    /// On any other link, or on none, it does nothing.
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
    /// This occupant is in the way, and there is no way round it nearby.
    Blocked(Occupant),
    /// This region is needed, and its load has been given up for now.
    LoadFailed(RegionKey),
    /// There is no free node near the agent to stand on.
    NoFooting,
    /// What it follows is not in the world.
    TargetGone,
    /// Its trip's plan has looked at 16,384 regions and found no route, though there may be one.
    SearchLimit,
    /// Its search ended in an error, which the tick has reported.
    SearchFailed,
    /// It keeps finding new ways, and has long got no nearer to its goal. It walks on meanwhile.
    NoHeadway,
}
