//! Agents and their orders: what the planner and every way of moving share.

mod orders;
mod path;
mod priority;
mod queue;
mod roster;
mod state;

pub(crate) use orders::{check_restored, follow, go, pace_of, walk_route};
pub(crate) use priority::{Class, Priority};
pub(crate) use queue::SharedGoal;
pub(crate) use roster::{Agents, AgentsState};
pub(crate) use state::{AgentState, Follow, Plan, STALLED_SECONDS, Stay, Task};
