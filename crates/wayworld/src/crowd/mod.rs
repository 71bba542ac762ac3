//! Agents that walk to their goals among others, and who stands where.
//!
//! A [`Crowd`] needs only a [`Navigator`](crate::Navigator). An [`Occupancy`] also works alone, for
//! the host's own entities.

// A crowd has these parts, each with its own state, which only read the land:
// - `agents` holds each agent's order, path and status, the queue for searches, and the congestion.
//   Its `discs` are the positions and velocities of those that steer.
// - `planning` serves that queue, and writes paths.
// - `stepping` moves agents along their paths from node to node, and `steering` moves discs.
// The planner and those two meet only in `agents`. `system` runs the parts in order.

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
