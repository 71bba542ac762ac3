//! Where agents are, and what they are doing.

use wayworld::crowd::{AgentId, AgentView, Pose, Status, StuckReason};

use super::occupants::WwOccupant;
use super::steering::WwMovement;
use crate::boundary::*;
use crate::routes::search::WwUsed;
use crate::space::{WwPlace, WwRegionKey, WwVector};
use crate::world::WwWorld;

/// Where an agent is drawn.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPose {
    /// Whose it is.
    pub agent: WwAgentId,
    /// Its feet.
    pub position: WwVector,
    /// In radians about +Y: it looks along (sin, 0, cos).
    pub heading: f32,
    /// A small number that no other living agent of its world has, for the game's own arrays.
    pub index: u32,
    /// Whether it is between two nodes.
    pub is_moving: bool,
    /// In world units a second. For a driven agent, the one that it wants. A remote agent has none.
    pub velocity: WwVector,
}

impl WwPose {
    pub(crate) fn new(id: AgentId, pose: Pose, stamp: Stamp) -> Self {
        let Pose { position, heading, is_moving, .. } = pose;
        let (agent, index) = (stamp.give(id), id.index() as u32);
        Self {
            agent,
            position: position.into(),
            heading,
            index,
            is_moving,
            velocity: WwVector::default(),
        }
    }

    fn of(agent: AgentView<'_>, fraction: f64, stamp: Stamp) -> Self {
        Self {
            velocity: agent.velocity().into(),
            ..Self::new(agent.id(), agent.pose(fraction), stamp)
        }
    }
}

/// What an agent is doing.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwAgentStatus {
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
    /// It can't get on. It keeps its goal, and goes on by itself once it can.
    Stuck,
}

/// Why an agent can't get on.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwStuckReason {
    /// It can, or the reason has no name here.
    None,
    /// There is no route.
    Unreachable,
    /// There would be a route if a door let it through.
    Door,
    /// It can't stand at its goal.
    GoalBlocked,
    /// An occupant is in the way.
    Blocked,
    /// The load of a region has been given up for now.
    LoadFailed,
    /// There is no free node near it to stand on.
    NoFooting,
    /// What it follows is not in the world.
    TargetGone,
    /// It has long got no nearer to its goal. It walks on meanwhile.
    NoHeadway,
    /// Its trip has looked at 16,384 regions and found no route.
    SearchLimit,
    /// Its search has failed, and `WW_EVENT_KIND_FAILED` has said why.
    SearchFailed,
}

/// Why an agent can't get on, and what is in its way.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwStuck {
    /// Why.
    pub reason: WwStuckReason,
    /// The region that failed to load.
    pub region: WwRegionKey,
    /// The door that is shut to it.
    pub door: WwDoorId,
    /// The occupant that blocks it.
    pub occupant: WwOccupant,
}
zero_by_default!(WwStuck);

impl WwStuck {
    pub(crate) fn new(reason: StuckReason, stamp: Stamp) -> Self {
        use WwStuckReason as Why;
        let of = |reason| Self { reason, ..Self::default() };
        match reason {
            StuckReason::Door(door) => Self { door: stamp.give(door), ..of(Why::Door) },
            StuckReason::GoalBlocked => of(Why::GoalBlocked),
            StuckReason::Blocked(by) => {
                Self { occupant: WwOccupant::new(by, stamp), ..of(Why::Blocked) }
            }
            StuckReason::LoadFailed(key) => Self { region: key.into(), ..of(Why::LoadFailed) },
            StuckReason::NoFooting => of(Why::NoFooting),
            StuckReason::TargetGone => of(Why::TargetGone),
            StuckReason::NoHeadway => of(Why::NoHeadway),
            StuckReason::SearchLimit => of(Why::SearchLimit),
            StuckReason::SearchFailed => of(Why::SearchFailed),
            StuckReason::Unreachable => of(Why::Unreachable),
            _ => of(Why::None),
        }
    }
}

/// An agent as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwAgentInfo {
    /// What it is doing.
    pub status: WwAgentStatus,
    /// The node that it holds: the one that it is stepping to, once a step has begun.
    pub place: WwPlace,
    /// Why it is stuck, if it is.
    pub stuck: WwStuck,
    /// In world units a second.
    pub speed: f64,
    /// The keys that it holds.
    pub keys: u64,
    /// As in its `WwPose`.
    pub index: u32,
    /// The number of its profile.
    pub profile: u8,
    /// Whether it pays to force doors.
    pub forcing: bool,
    /// As in its `WwPose`.
    pub velocity: WwVector,
    /// The link that it is on, if any. A driven agent's pose then follows the link.
    pub link: WwLinkId,
    /// The link, jump or ladder that it is on, if any.
    pub crossing: WwUsed,
    /// How it moves.
    pub movement: WwMovement,
    /// That of its searches.
    pub priority: u8,
    /// Whether it takes only those drops from which it can get back.
    pub way_back: bool,
}

/// An agent as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_agent(
    world: WwWorld,
    agent: WwAgentId,
    info: *mut WwAgentInfo,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let (agent, mut stuck) = (world.crowd().agent(stamp.take(agent)?)?, WwStuck::default());
        let status = match agent.status() {
            Status::Holding => WwAgentStatus::Holding,
            Status::Searching => WwAgentStatus::Searching,
            Status::Walking => WwAgentStatus::Walking,
            Status::WaitingForRegions => WwAgentStatus::WaitingForRegions,
            Status::Stuck(reason) => {
                stuck = WwStuck::new(reason, stamp);
                WwAgentStatus::Stuck
            }
            Status::Idle => WwAgentStatus::Idle,
            _ => WwAgentStatus::Idle,
        };
        let walker = agent.walker();
        let now = WwAgentInfo {
            status,
            place: agent.place().into(),
            stuck,
            speed: agent.speed(),
            keys: walker.keys().bits(),
            index: agent.id().index() as u32,
            profile: walker.profile().index() as u8,
            forcing: walker.is_forcing(),
            velocity: agent.velocity().into(),
            link: stamp.give_maybe(agent.link()),
            crossing: agent.crossing().map(Into::into).unwrap_or_default(),
            movement: agent.movement().into(),
            priority: agent.priority(),
            way_back: walker.needs_way_back(),
        };
        put_sized(info, size, now)
    })
}

/// The nodes that an agent means to walk next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_path(
    world: WwWorld,
    agent: WwAgentId,
    places: *mut WwPlace,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list((places, capacity, count), world.crowd().agent(stamp.take(agent)?)?.path())
    })
}

/// Where to draw an agent, `fraction` of the way from the tick before the last (0) to the last (1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pose(
    world: WwWorld,
    agent: WwAgentId,
    fraction: f64,
    pose: *mut WwPose,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let agent = world.crowd().agent(stamp.take(agent)?)?;
        finite("the fraction", fraction)?;
        put_sized(pose, size, WwPose::of(agent, fraction, stamp))
    })
}

/// Where to draw every agent, in order of index, `fraction` of the way from the tick before the
/// last (0) to the last (1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_poses(
    world: WwWorld,
    fraction: f64,
    poses: *mut WwPose,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        finite("the fraction", fraction)?;
        let all = world.crowd().agents().map(|agent| WwPose::of(agent, fraction, stamp));
        put_sized_list((poses, item_size, capacity, count), all)
    })
}
