//! Agents and their orders.

pub(crate) mod occupants;
pub(crate) mod state;

use wayworld::crowd::{Agent, Order};
use wayworld::search::Goal;
use wayworld::space::Location;

use self::occupants::WwOccupant;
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
}

impl Default for WwAgent {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            place: WwPlace::default(),
            walker: WwWalker::default(),
            speed: 0.0,
        }
    }
}

fn agent_of(location: Location, walker: WwWalker, speed: f64) -> Agent {
    let agent = Agent::at(location).with_walker(walker.into());
    if speed == 0.0 { agent } else { agent.with_speed(speed) }
}

impl WwWorld {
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
    world.change(|world, stamp| {
        let WwAgent { place, walker, speed, .. } = sized(agent)?;
        let spawned = world.spawn(agent_of(place.into(), walker, speed))?;
        put(id, stamp.give_new(spawned, |id| world.despawn(id))?)
    })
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
    world.change(|world, stamp| {
        let spawned = world.spawn(agent_of(position.into(), walker, speed))?;
        put(id, stamp.give_new(spawned, |id| world.despawn(id))?)
    })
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
    world.order(agent, |_| Ok(Order::SetWalker(walker.into())))
}
