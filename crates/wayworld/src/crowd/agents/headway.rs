//! Notices an agent that keeps walking and gets no nearer, as between two doors that open in turn.
//!
//! Every new path restarts the timers that detect a blocked agent, so those miss this case. Headway
//! is therefore judged by the remaining cost to the goal, across paths. Measuring that reads a
//! whole path, so only agents that have had a *setback* are watched: a path that was closed, or
//! replaced by a longer one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state::{AgentState, Plan};
use crate::base::space::Lattice;
use crate::crowd::{Clock, CrowdSettings};
use crate::navigation::tables::Rules;

/// How often the cost that is left is measured.
const MEASURE_SECONDS: f64 = 1.0;
/// The remaining cost must fall this far below its lowest value to count as headway.
const MIN_GAIN_CELLS: f64 = 2.0;
/// The setbacks before an agent can be reported. A single detour is normal, however long.
const MIN_SETBACKS: u32 = 2;

/// What has happened since an agent last made headway. Costs are in cells.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Record {
    since: u64,
    setbacks: u32,
    /// The lowest and highest remaining cost, once it has been measured.
    costs: Option<(f64, f64)>,
}

/// The records of the watched agents, by index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Headway(BTreeMap<u32, Record>);

impl Headway {
    pub(crate) fn note_setback(&mut self, index: u32) {
        let record = self.0.entry(index).or_default();
        record.setbacks = record.setbacks.saturating_add(1);
    }

    pub(super) fn forget(&mut self, index: u32) {
        self.0.remove(&index);
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = &u32> {
        self.0.keys()
    }

    /// Measures the agents that are due, and gives each one's index and whether it is getting
    /// nowhere.
    pub(super) fn judge<'a>(
        &'a mut self,
        states: &'a [AgentState],
        settings: &'a CrowdSettings,
        (lattice, clock): (Lattice, Clock),
    ) -> impl Iterator<Item = (u32, bool)> {
        let period = clock.ticks(MEASURE_SECONDS) as u32;
        let phase = (clock.tick % u64::from(period)) as u32;
        let due = self.0.iter_mut().filter(move |(index, _)| **index % period == phase);
        due.filter_map(move |(&index, record)| {
            let agent = &states[index as usize];
            let sighting = agent.follow().and_then(|follow| follow.sighting);
            let has_new_goal = sighting.is_some_and(|it| it.tick > record.since);
            if agent.plan == Plan::Queued || agent.is_on_link {
                return None;
            }
            if agent.plan != Plan::Complete || !agent.is_busy() || has_new_goal {
                *record = Record { since: clock.tick, ..Record::default() };
                return Some((index, false));
            }
            let cost = cost_left(agent, lattice);
            let Some((least, most)) = record.costs.filter(|it| cost > it.0 - MIN_GAIN_CELLS) else {
                *record = Record { since: clock.tick, setbacks: 0, costs: Some((cost, cost)) };
                return Some((index, false));
            };
            record.costs = Some((least, most.max(cost)));
            // Allow extra time for walking back the ground that the agent has lost.
            let regaining = (most.max(cost) - least) / agent.cells_per_second(clock);
            let is_overdue = clock.tick.saturating_sub(record.since)
                >= clock.ticks(settings.stuck_seconds + regaining);
            (is_overdue && record.setbacks >= MIN_SETBACKS).then_some((index, true))
        })
    }
}

fn cost_left(agent: &AgentState, lattice: Lattice) -> f64 {
    // A link counts as a long step, and a node whose weight is unknown as plain ground.
    let lengths = agent.path.move_lengths(lattice, agent.place()).map(|cells| cells.min(2.0));
    let multiplier = |weight| if weight == 0 { 1.0 } else { f64::from(Rules::multiplier(weight)) };
    lengths.zip(agent.path.iter()).map(|(cells, node)| cells * multiplier(node.weight)).sum()
}
