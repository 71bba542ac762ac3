//! Agents with a velocity, those that the game moves, and groups.

use wayworld::crowd::{Formation, GroupOrder, Movement, Order};

use crate::boundary::*;
use crate::space::WwVector;
use crate::world::WwWorld;

/// How an agent moves.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwMovement {
    /// It steers if its body is wider than a cell, and otherwise steps.
    Auto,
    /// From node to node, as in a tile game.
    Stepping,
    /// As a disc with a velocity, in curves.
    Steering,
    /// It chooses a velocity as if it steered. The game moves it, and gives its position to
    /// `ww_world_set_position`.
    Driven,
}

impl From<WwMovement> for Movement {
    fn from(movement: WwMovement) -> Self {
        match movement {
            WwMovement::Auto => Movement::Auto,
            WwMovement::Stepping => Movement::Stepping,
            WwMovement::Steering => Movement::Steering,
            WwMovement::Driven => Movement::Driven,
        }
    }
}

impl From<Movement> for WwMovement {
    fn from(movement: Movement) -> Self {
        match movement {
            Movement::Stepping => Self::Stepping,
            Movement::Steering => Self::Steering,
            Movement::Driven => Self::Driven,
            _ => Self::Auto,
        }
    }
}

/// The shape that a group takes.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwFormation {
    /// Round the goal.
    Cluster,
    /// Side by side.
    Line,
    /// In ranks and files.
    Box,
    /// A V with its point ahead.
    Wedge,
}
codes!(WwMovement::Driven, WwFormation::Wedge);

/// How a group travels, and how it stands when it is there.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwGroupOrder {
    pub size: u32,
    /// A cluster by default.
    pub formation: MaybeUninit<WwFormation>,
    /// The world units between slots. 0, the default, is three radii of the widest member.
    pub spacing: f64,
    /// The way that they face, as in a `WwPose`, with `has_heading`.
    pub heading: f32,
    /// Without it they face the way that they were going.
    pub has_heading: bool,
    /// Whether they march in formation, at the slowest one's speed.
    pub keeping_together: bool,
}
zero_by_default!(WwGroupOrder);

/// Gives a `WwGroupOrder` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_group_order_init(defaults: *mut WwGroupOrder, size: usize) {
    init(defaults, size);
}

/// Sends up to 16,384 agents to slots round a point, with one search. Any other order takes an
/// agent out of its group.
/// Optional: `order`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_order_group(
    world: WwWorld,
    agents: *const WwAgentId,
    agents_count: usize,
    position: WwVector,
    order: *const WwGroupOrder,
) -> WwStatus {
    world.change(|world, stamp| {
        let raw = sized_or_default(order)?;
        let formation = match code(raw.formation)? {
            WwFormation::Cluster => Formation::Cluster,
            WwFormation::Line => Formation::Line,
            WwFormation::Box => Formation::Box,
            WwFormation::Wedge => Formation::Wedge,
        };
        let order = GroupOrder::to(position)
            .with_formation(formation)
            .with_keeping_together(raw.keeping_together)
            .unless_zero(raw.spacing, GroupOrder::with_spacing)
            .when(raw.has_heading, |order| order.with_heading(raw.heading));
        let members = slice(agents, agents_count)?.iter().map(|&agent| stamp.take(agent));
        Ok(world.order_group(&members.collect::<Result<Vec<_>>>()?, order)?)
    })
}

/// Gives an agent that steers a velocity to keep until its next order, as for a player. It slides
/// along walls, stops at ledges and pushes others.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_velocity(
    world: WwWorld,
    agent: WwAgentId,
    velocity: WwVector,
) -> WwStatus {
    world.order(agent, |_| Ok(Order::Move(velocity.into())))
}

/// Says where the game has moved a driven agent, or one that steers.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_position(
    world: WwWorld,
    agent: WwAgentId,
    position: WwVector,
) -> WwStatus {
    world.order(agent, |_| Ok(Order::SetPosition(position.into())))
}

/// An agent's velocity in world units a second. For a driven agent, the one that it wants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_velocity(
    world: WwWorld,
    agent: WwAgentId,
    velocity: *mut WwVector,
) -> WwStatus {
    world.query(|world, stamp| {
        put(velocity, world.crowd().agent(stamp.take(agent)?)?.velocity().into())
    })
}
