//! Agents and their orders.

pub(crate) mod occupants;
pub(crate) mod state;
pub(crate) mod steering;

use wayworld::crowd::{Agent, Order};
use wayworld::search::{Goal, Walker};
use wayworld::space::Location;

use self::occupants::WwOccupant;
use self::steering::WwMovement;
use crate::boundary::*;
use crate::routes::profile::WwWalker;
use crate::routes::request::{WwGoal, WwGoalKind, goal_of, goal_of_points};
use crate::space::{WwPlace, WwVector};
use crate::world::WwWorld;

/// An agent to spawn.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwAgent {
    pub size: u32,
    /// If this is taken or is no node, it appears on the nearest that is free.
    pub place: WwPlace,
    /// Its profile and keys.
    pub walker: WwWalker,
    /// In world units a second. 0, the default, is 1.4 on a mesh and 4 cells on any other level.
    pub speed: f64,
    /// How quickly it starts, stops and curves if it steers, in world units a second squared. With
    /// 0, the default, it reaches its speed in 0.35 seconds.
    pub acceleration: f64,
    /// How quickly it turns if it steers, in radians a second. 0, the default, is three half turns.
    /// One that is slower goes only where it faces.
    pub turn_rate: f64,
    /// By default as the world's settings say.
    pub movement: MaybeUninit<WwMovement>,
    /// Whether it takes only those drops from which it can get back.
    pub way_back: bool,
}

impl Default for WwAgent {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            place: WwPlace::default(),
            walker: WwWalker::default(),
            speed: 0.0,
            acceleration: 0.0,
            turn_rate: 0.0,
            movement: MaybeUninit::new(WwMovement::Auto),
            way_back: false,
        }
    }
}

impl WwAgent {
    fn at(self, location: Location) -> Result<Agent> {
        Ok(Agent::at(location)
            .with_walker(Walker::from(self.walker).with_way_back(self.way_back))
            .with_movement(code(self.movement)?.into())
            .unless_zero(self.speed, Agent::with_speed)
            .unless_zero(self.acceleration, Agent::with_acceleration)
            .unless_zero(self.turn_rate, Agent::with_turn_rate))
    }
}

impl WwWorld {
    unsafe fn spawn(self, id: *mut WwAgentId, agent: impl FnOnce() -> Result<Agent>) -> WwStatus {
        self.change(|world, stamp| {
            put(id, stamp.give_new(world.spawn(agent()?)?, |id| world.despawn(id))?)
        })
    }

    fn order(self, agent: WwAgentId, order: impl FnOnce(Stamp) -> Result<Order>) -> WwStatus {
        self.change(|world, stamp| Ok(world.order(stamp.take(agent)?, order(stamp)?)?))
    }
}

/// Gives a `WwAgent` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_agent_init(defaults: *mut WwAgent, size: usize) {
    init(defaults, size);
}

/// Adds an agent, which idles. Land is loaded for it to appear on, and whenever it has somewhere to go.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_spawn(
    world: WwWorld,
    agent: *const WwAgent,
    id: *mut WwAgentId,
) -> WwStatus {
    world.spawn(id, || sized(agent).and_then(|agent| agent.at(agent.place.into())))
}

/// Adds an agent on a point, or as near to it as there is room. The agent's `place` is not read.
/// Optional: `agent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_spawn_agent(
    world: WwWorld,
    position: WwVector,
    agent: *const WwAgent,
    id: *mut WwAgentId,
) -> WwStatus {
    world.spawn(id, || sized_or_default(agent)?.at(position.into()))
}

/// Adds an agent on a point, or as near to it as there is room. A `speed` of 0 is the default.
/// Optional: `walker`, `speed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_spawn_at(
    world: WwWorld,
    position: WwVector,
    walker: WwWalker,
    speed: f64,
    id: *mut WwAgentId,
) -> WwStatus {
    world.spawn(id, || WwAgent { walker, speed, ..WwAgent::default() }.at(position.into()))
}

/// Takes an agent out of the world.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_despawn(world: WwWorld, agent: WwAgentId) -> WwStatus {
    world.change(|world, stamp| Ok(world.despawn(stamp.take(agent)?)?))
}

/// Sends an agent to a goal, which may lie beyond loaded land.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_go(
    world: WwWorld,
    agent: WwAgentId,
    goal: *const WwGoal,
) -> WwStatus {
    world.order(agent, |_| Ok(Order::Go(goal_of(fixed(goal)?)?)))
}

/// Sends an agent to a point, where it comes to rest. With `closest`, one that can't get there goes
/// as near as it can, as for a click.
/// Optional: `closest`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_go_to(
    world: WwWorld,
    agent: WwAgentId,
    position: WwVector,
    closest: bool,
) -> WwStatus {
    world.order(agent, |_| {
        Ok(Order::Go(if closest { Goal::closest(position) } else { Goal::at(position) }))
    })
}

/// Sends an agent to a goal of any kind that is given as points.
/// Optional: `kind`, `range`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_go_to_points(
    world: WwWorld,
    agent: WwAgentId,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
) -> WwStatus {
    world
        .order(agent, |_| Ok(Order::Go(goal_of_points(slice(points, points_count)?, kind, range)?)))
}

/// Keeps an agent within `range` world units of an agent or an entity.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_follow(
    world: WwWorld,
    agent: WwAgentId,
    target: WwOccupant,
    range: f64,
) -> WwStatus {
    world.order(agent, |stamp| Ok(Order::Follow(target.take(stamp)?, range)))
}

/// Walks an agent through these places, the first of which is its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_walk(
    world: WwWorld,
    agent: WwAgentId,
    places: *const WwPlace,
    places_count: usize,
) -> WwStatus {
    world.order(agent, |_| {
        Ok(Order::Walk(slice(places, places_count)?.iter().map(|&place| place.into()).collect()))
    })
}

/// Walks an agent through points of loaded land in turn. It comes to rest on the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_walk_through(
    world: WwWorld,
    agent: WwAgentId,
    points: *const WwVector,
    points_count: usize,
) -> WwStatus {
    world.order(agent, |_| {
        Ok(Order::WalkThrough(slice(points, points_count)?.iter().map(|&it| it.into()).collect()))
    })
}

/// Has an agent stand, and step aside for others.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_stop(world: WwWorld, agent: WwAgentId) -> WwStatus {
    world.order(agent, |_| Ok(Order::Stop))
}

/// Has an agent stand, and move for nobody.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_hold(world: WwWorld, agent: WwAgentId) -> WwStatus {
    world.order(agent, |_| Ok(Order::Hold))
}

/// Puts an agent on a node, or the nearest that is free. It keeps its goal.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_teleport(world: WwWorld, agent: WwAgentId, place: WwPlace) -> WwStatus {
    world.order(agent, |_| Ok(Order::Teleport(place.into())))
}

/// Puts an agent on a point, or as near to it as there is room. It keeps its goal.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_teleport_to(
    world: WwWorld,
    agent: WwAgentId,
    position: WwVector,
) -> WwStatus {
    world.order(agent, |_| Ok(Order::TeleportTo(position.into())))
}

/// Sets an agent's speed in world units a second.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_speed(world: WwWorld, agent: WwAgentId, speed: f64) -> WwStatus {
    world.order(agent, |_| Ok(Order::SetSpeed(speed)))
}

/// Has an agent's searches served before those of agents with a lower priority. The default is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_priority(
    world: WwWorld,
    agent: WwAgentId,
    priority: u8,
) -> WwStatus {
    world.order(agent, |_| Ok(Order::SetPriority(priority)))
}

/// Gives an agent another profile or other keys.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_walker(
    world: WwWorld,
    agent: WwAgentId,
    walker: WwWalker,
) -> WwStatus {
    world.change(|world, stamp| {
        let id = stamp.take(agent)?;
        let way_back = world.crowd().agent(id)?.walker().needs_way_back();
        Ok(world.order(id, Order::SetWalker(Walker::from(walker).with_way_back(way_back)))?)
    })
}

/// Sets whether an agent takes only those drops from which it can get back.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_way_back(
    world: WwWorld,
    agent: WwAgentId,
    way_back: bool,
) -> WwStatus {
    world.change(|world, stamp| {
        let id = stamp.take(agent)?;
        let walker = world.crowd().agent(id)?.walker().with_way_back(way_back);
        Ok(world.order(id, Order::SetWalker(walker))?)
    })
}

/// Ends an agent's crossing of a link that has `finish_by_game`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_finish_link(world: WwWorld, agent: WwAgentId) -> WwStatus {
    world.order(agent, |_| Ok(Order::FinishLink))
}
