//! Agents that walk to their goals among others, and who stands where.
//!
//! A [`Crowd`] needs only a [`Navigator`](crate::Navigator). An [`Occupancy`] also works alone, for
//! the host's own entities.
//!
//! # Stepping agents
//!
//! A stepping agent holds one node, and claims the next before it steps there. No two hold the same
//! node, and no two steps cross. Searches never read who stands where; traffic is settled
//! afterwards:
//!
//! - Where many routes pass, they spread into a [band](CrowdSettings::with_lane_width_cells), and
//!   each agent keeps to its right half.
//! - An agent steps around whoever is in its way if that costs little. Otherwise it pushes, and the
//!   other steps aside and may push in turn. Nobody is pushed over a drop or through a one-way
//!   door.
//! - The agent that has been held up longest pushes first, then one in a narrow passage, then the
//!   one with the oldest goal. A cornered agent takes over the pusher's priority, and so pushes its
//!   way out.
//! - An agent tries a way around a jam that it sees ahead. It also walks around holding agents and
//!   the game's entities, if it finds a way within 4,096 nodes.
//! - Agents that share a goal settle around it. One that has arrived goes back to its node after
//!   making way. It is idle meanwhile, and doesn't report a second arrival.
//!
//! A stepping agent that is wider than a cell holds the whole circle of its radius. The narrower of
//! two goes around, and the wider sends those ahead out of its way. Wide and narrow agents that
//! meet in a gap in numbers can jam it, and then report that they are stuck.
//!
//! # Steering agents
//!
//! A steering agent is a disc with the radius of its body. That is raised to at least 0.35 cells,
//! except on a mesh for a body that has a radius. The larger body and the higher priority give way
//! less. Where two can't pass, the higher priority goes first, and then whoever entered first; the
//! other backs off, with those behind it. One that is cornered in a dead end is let out. One that
//! keeps losing its path, as on narrow stairs, follows it node by node for a while.
//!
//! Discs keep off walls to within a quarter of a cell, and off obstacles and shut doors by up to a
//! cell more than they need. Below 15 ticks a second, each tick is split into shorter steps, so a
//! lower rate saves no time.
//!
//! # Links
//!
//! Agents on a link all go one way, evenly spaced, and nobody overtakes. Once someone waits at the
//! other end, the direction changes each time that as many have entered as the link holds. If the
//! far end stays occupied for 5 seconds, those who wait for it turn back.
//!
//! # Searches
//!
//! Agents search on all threads, under a [budget](CrowdSettings::with_search_budget). The higher
//! priority goes first, and then whoever asked first. A search that outlasts its share pauses until
//! a later tick.
//!
//! When more long orders wait than the budget serves, each agent gets a *first leg* of up to 40
//! nodes, and walks that while it waits for the rest. Where 32 or more agents wait for one goal,
//! they share a flow field.
//!
//! An agent searches again when a step of its path becomes illegal or more costly. In a large crowd
//! it may take some ticks to notice, but it never takes an illegal step. A goal beyond loaded land
//! becomes a [`Trip`](crate::Trip), which ends where it would with all land loaded.

// A crowd has these parts, each with its own state, which only read the land:
// - `agents` holds each agent's order, path and status, the queue for searches, and the congestion.
//   Its `discs` are the positions and velocities of those that steer.
// - `planning` serves that queue, and writes paths.
// - `stepping` moves agents along their paths from node to node, and `steering` moves discs.
// Paths pass between them only through `agents`. `system` runs the parts in order.

mod agent;
mod agents;
mod changes;
mod clock;
mod curve;
mod discs;
mod event;
mod feed;
mod groups;
mod links;
mod motion;
mod moves;
mod nearby;
mod occupancy;
mod planning;
pub(crate) mod saved;
mod settings;
mod steering;
mod stepping;
mod system;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use agent::Handling;
pub use agent::{Agent, AgentId, Movement, Occupant, Order, Status, StuckReason};
pub(crate) use clock::{Clock, MOMENTS};
pub(crate) use curve::Curve;
pub use event::{AgentEvent, AgentEventKind, CrowdStats};
pub use groups::{Formation, GroupOrder};
pub(crate) use motion::Motion;
pub use motion::Pose;
pub(crate) use occupancy::Staged;
pub use occupancy::{Occupancy, Strategy};
pub use settings::CrowdSettings;
pub use system::Crowd;
pub(crate) use system::{CrowdState, TickHost};
pub use view::AgentView;
