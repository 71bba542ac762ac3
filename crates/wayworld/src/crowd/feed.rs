//! Tells an [`Interest`] where the agents are and which regions they need.

use super::agents::Agents;
use crate::Result;
use crate::base::space::RegionKey;
use crate::stream::{Interest, ObserverId, ObserverKind};

/// The most regions ahead of an agent that are reported to the interest.
const REGIONS_AHEAD: usize = 4;
/// A path is sampled at this interval to find those regions.
const SAMPLE_NODES: usize = 32;

#[derive(Debug, Default)]
pub(crate) struct InterestFeed {
    /// By the agent's index.
    observers: Vec<Option<ObserverId>>,
    indices: Vec<u32>,
    ahead: Vec<RegionKey>,
}

impl InterestFeed {
    /// Updates the observers of the agents whose needs have changed.
    pub(crate) fn update(&mut self, agents: &mut Agents, interest: &mut Interest) {
        self.observers.resize(agents.end() as usize, None);
        let mut indices = std::mem::take(&mut self.indices);
        agents.take_new_needs(&mut indices);
        for index in indices.drain(..) {
            if let Err(error) = self.update_one(agents, interest, index) {
                agents.fail(index, error);
            }
        }
        self.indices = indices;
    }

    fn update_one(&mut self, agents: &Agents, interest: &mut Interest, index: u32) -> Result<()> {
        let (agent, grid, slot) =
            (&agents[index], agents.grid, &mut self.observers[index as usize]);
        if agents.find(agents.id(index)).is_err() || agent.needs_no_land() {
            return slot.take().map_or(Ok(()), |observer| interest.remove(observer));
        }
        let (position, here) = (grid.position(agent.place()), grid.region_of(agent.place()));
        let observer = match *slot {
            // An observer that can't be moved belongs to an earlier `Interest`, and is replaced.
            Some(observer) if interest.move_to(observer, position).is_ok() => observer,
            _ => *slot.insert(interest.add(ObserverKind::Agent, position)?),
        };
        let on_path =
            agent.path.iter().step_by(SAMPLE_NODES).map(|node| node.place).chain(agent.path.end());
        let on_trip = agent.trip.0.iter().flat_map(|trip| trip.regions_ahead(grid));
        self.ahead.clear();
        for key in on_path.map(|place| grid.region_of(place)).chain(on_trip) {
            if key != here && self.ahead.len() < REGIONS_AHEAD && !self.ahead.contains(&key) {
                self.ahead.push(key);
            }
        }
        interest.want(observer, &agent.wanted)?;
        interest.look_ahead(observer, &self.ahead)
    }
}
