//! Agents that walk to their goals among others, and who stands where.
//!
//! A [`Crowd`] needs only a [`Navigator`](crate::Navigator). An [`Occupancy`] also works alone, for
//! the host's own entities.

// A crowd has three parts, each with its own state, which only read the land:
// - `agents` holds each agent's order, path and status, the queue for searches, and the congestion.
// - `planning` serves that queue, and writes paths.
// - `stepping` moves agents along their paths, from node to node.
// The planner and stepping never call each other. They meet in `agents`, so another way of moving
// needs only the calls that `stepping` lists. `system` runs the parts in order.

mod agent;
mod agents;
mod changes;
mod clock;
mod event;
mod feed;
mod links;
mod motion;
mod moves;
mod occupancy;
mod planning;
pub(crate) mod saved;
mod settings;
mod stepping;
mod system;
#[cfg(test)]
mod tests;
mod view;

pub use agent::{Agent, AgentId, Occupant, Order, Status, StuckReason};
pub(crate) use clock::{Clock, MOMENTS};
pub use event::{AgentEvent, AgentEventKind, CrowdStats};
pub(crate) use motion::Motion;
pub use motion::Pose;
pub(crate) use occupancy::Staged;
pub use occupancy::{Occupancy, Strategy};
pub use settings::CrowdSettings;
pub use system::Crowd;
pub(crate) use system::{CrowdState, TickHost};
pub use view::AgentView;
