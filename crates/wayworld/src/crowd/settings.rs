//! How a crowd behaves.

use serde::{Deserialize, Serialize};

use super::Strategy;

/// How a [`Crowd`](super::Crowd) behaves. A value out of range is taken as the nearest in range.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrowdSettings {
    ticks_per_second: u32,
    search_budget: Option<u32>,
    stuck_ticks: u32,
    lane_width: u8,
    pub(super) swapping: bool,
    pub(super) avoids_entities: bool,
    pub(super) strategy: Strategy,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            ticks_per_second: 20,
            search_budget: None,
            stuck_ticks: 400,
            lane_width: 32,
            swapping: false,
            avoids_entities: true,
            strategy: Strategy::Incremental,
        }
    }
}

impl CrowdSettings {
    /// Sets how many ticks make a second, from 1 to 1,000. The default is 20.
    #[must_use]
    pub fn with_ticks_per_second(self, ticks_per_second: u32) -> Self {
        Self { ticks_per_second, ..self }
    }

    /// Sets the nodes and portals that searches may visit in a tick, on average; a route takes
    /// about 600. The default grows with the crowd: 8,000, and one for each agent.
    #[must_use]
    pub fn with_search_budget(self, work: u32) -> Self {
        Self { search_budget: Some(work), ..self }
    }

    /// Sets how long an agent may make no headway in traffic before it says that it is stuck.
    /// The default is 400 ticks.
    #[must_use]
    pub fn with_stuck_ticks(self, stuck_ticks: u32) -> Self {
        Self { stuck_ticks, ..self }
    }

    /// Sets how widely heavy traffic may spread round its shortest routes, up to 100 cells. The
    /// default is 32; with 0 every agent keeps to its route. Light traffic always does.
    #[must_use]
    pub fn with_lane_width_cells(self, lane_width: u8) -> Self {
        Self { lane_width, ..self }
    }

    /// Sets whether two agents that meet where there is no room may pass through each other.
    #[must_use]
    pub fn with_swapping(self, swapping: bool) -> Self {
        Self { swapping, ..self }
    }

    /// Sets whether agents walk round the host's entities and statics, as they do by default.
    #[must_use]
    pub fn with_entity_avoidance(self, avoids_entities: bool) -> Self {
        Self { avoids_entities, ..self }
    }

    /// Sets how the occupancy keeps its index.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// How many ticks make a second.
    pub fn ticks_per_second(&self) -> u32 {
        self.ticks_per_second.clamp(1, 1000)
    }

    pub(super) fn search_budget(&self, agents: usize) -> i64 {
        self.search_budget.map_or(8000 + agents as i64, |work| work.max(1).into())
    }

    pub(super) fn stuck_ticks(&self) -> u64 {
        self.stuck_ticks.max(1).into()
    }

    pub(super) fn lane_width(&self) -> u8 {
        self.lane_width.min(100)
    }
}
