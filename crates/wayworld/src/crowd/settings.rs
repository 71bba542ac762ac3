//! How a crowd behaves.

use serde::{Deserialize, Serialize};

use super::{Movement, Strategy};
use crate::base::setters::setters;

const DEFAULT_TICKS_PER_SECOND: u32 = 20;
/// The default search budget of a tick at the default rate, besides one for each agent.
const BASE_SEARCH_BUDGET: i64 = 8000;

/// How a [`Crowd`](super::Crowd) behaves. A value out of range is taken as the nearest in range.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrowdSettings {
    ticks_per_second: u32,
    search_budget: Option<u32>,
    pub(super) stuck_seconds: f64,
    lane_width: u8,
    pub(super) swapping: bool,
    pub(super) avoids_entities: bool,
    pub(super) strategy: Strategy,
    pub(super) movement: Movement,
}

impl Default for CrowdSettings {
    fn default() -> Self {
        Self {
            ticks_per_second: DEFAULT_TICKS_PER_SECOND,
            search_budget: None,
            stuck_seconds: 20.0,
            lane_width: 32,
            swapping: false,
            avoids_entities: true,
            strategy: Strategy::Incremental,
            movement: Movement::Auto,
        }
    }
}

impl CrowdSettings {
    setters! {
        /// Sets how many ticks make a second, from 1 to 1,000. The default is 20. Speeds and
        /// timers are in seconds, so agents behave alike at any rate.
        with_ticks_per_second(ticks_per_second: u32);
        /// Sets the work that searches may do in a tick, on average. A unit is about one node, and
        /// a route takes about 600. The default is 160,000 a second and 20 more for each agent,
        /// shared among the ticks.
        ///
        /// So that no kind of order holds up another, some kinds get a budget of their own, which
        /// is a multiple of this one: 0.5 for goals within 48 cells, 3.75 for first legs and for
        /// finding the paths that a change has closed, 3 for planning trips, and 1 for detours.
        /// While 64 or more agents wait to set out, other searches get only a quarter of it.
        with_search_budget(work: u32) => search_budget = Some(work);
        /// Sets how widely heavy traffic may spread round its shortest routes, up to 100 cells. The
        /// default is 32; with 0 every agent keeps to its route. Light traffic always does.
        with_lane_width_cells(lane_width: u8);
        /// Sets whether two agents that meet where there is no room may pass through each other.
        with_swapping(swapping: bool);
        /// Sets whether agents walk round the host's entities and statics, as they do by default.
        with_entity_avoidance(avoids_entities: bool);
        /// Sets how agents move that don't [choose](super::Agent::with_movement) for themselves.
        with_movement(movement: Movement);
        /// Sets how the occupancy keeps its index.
        with_strategy(strategy: Strategy);
        /// Sets how long an agent may make no progress in traffic before it reports that it is
        /// stuck. The default is 20 seconds.
        // A save can hold neither NaN nor infinity.
        with_stuck_seconds(seconds: f64)
            => stuck_seconds = if seconds > 0.0 { seconds.min(u32::MAX.into()) } else { 0.0 };
    }

    /// How many ticks make a second.
    pub fn ticks_per_second(&self) -> u32 {
        self.ticks_per_second.clamp(1, 1000)
    }

    pub(super) fn search_budget(&self, agents: usize) -> i64 {
        let per_second = (BASE_SEARCH_BUDGET + agents as i64) * i64::from(DEFAULT_TICKS_PER_SECOND);
        let default = per_second / i64::from(self.ticks_per_second());
        self.search_budget.map_or(default, |work| work.max(1).into())
    }

    pub(super) fn lane_width(&self) -> u8 {
        self.lane_width.min(100)
    }
}
