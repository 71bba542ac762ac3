//! What a crowd reports.

use super::{AgentId, StuckReason};
use crate::base::space::Place;
use crate::navigation::graph::{DoorId, LinkId};

/// Something that has happened to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentEvent {
    /// The agent that the event is about.
    pub agent: AgentId,
    /// The node that the agent holds after the event.
    pub place: Place,
    /// What happened.
    pub kind: AgentEventKind,
    /// For an arrival: the agent has stopped short, as others who share its goal leave no room.
    pub is_short_of_goal: bool,
}

/// What can happen to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentEventKind {
    /// It has met its goal, settled beside others who share it, or caught up with its target.
    Arrived,
    /// It can make no progress. Each new reason is reported once.
    Stuck(StuckReason),
    /// It was stuck, and is on its way again.
    Resumed,
    /// It has begun a step into a door that lets it in.
    EnteredDoor(DoorId),
    /// It has begun to force its way into a door.
    ForcedDoor(DoorId),
    /// It has begun to take a link.
    #[non_exhaustive]
    TookLink {
        /// The link.
        link: LinkId,
        /// Where it set out.
        from: Place,
        /// How long the crossing takes, unless it is held up or the game finishes it.
        ticks: u32,
    },
    /// It has begun a [jump](crate::search::Used::Jump) that the bake has found.
    #[non_exhaustive]
    Jumped {
        /// Where it took off.
        from: Place,
        /// How long the jump takes, unless it is held up.
        ticks: u32,
    },
    /// It has begun to climb up or down a [ladder](crate::search::Used::Ladder) that the bake has
    /// found.
    #[non_exhaustive]
    Climbed {
        /// Where it set out.
        from: Place,
        /// How long the climb takes, unless it is held up.
        ticks: u32,
    },
    /// It has begun to [wade](crate::bake::Body::with_wade).
    Waded,
    /// It has begun to swim.
    Swam,
    /// It is coming out of the water.
    CameAshore,
    /// It has been moved from this place to a free node nearby, because the place was filled in, or
    /// was taken or in a wall when the agent was put there.
    Displaced(Place),
    /// The floor of this place has gone, and it has dropped.
    Fell(Place),
}

/// Counts of what a crowd is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CrowdStats {
    /// All agents.
    pub agents: usize,
    /// Agents that are on their way.
    pub walking: usize,
    /// Agents that wait for a search.
    pub searching: usize,
    /// Agents that wait for regions to load.
    pub waiting: usize,
    /// Agents that are stuck.
    pub stuck: usize,
    /// Arrivals so far.
    pub arrivals: u64,
    /// Routes searched for so far. A goal that is known to be out of reach takes no search.
    pub searches: u64,
    /// Routes read from shared flow fields, or from a group's route, so far.
    pub flow_routes: u64,
    /// How often an agent has left its path to go around a traffic jam, so far.
    pub bypasses: u64,
    /// The work of the last tick's searches, in the units of the
    /// [search budget](super::CrowdSettings::with_search_budget).
    pub search_work: u64,
    /// Searches so far that [fell back](crate::search::Search::fallbacks) to A* over the nodes.
    pub fallbacks: u64,
}
