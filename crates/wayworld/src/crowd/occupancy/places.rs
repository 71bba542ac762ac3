//! The place of each occupant.

use crate::base::space::hash::FastMap;
use crate::base::space::{Mark, Place};
use crate::crowd::{AgentId, Occupant};
use crate::navigation::tables::prefetch;

#[derive(Clone, Copy, Debug)]
struct PlacedAgent {
    generation: u32,
    place: Place,
}

#[derive(Debug, Default)]
pub(super) struct Places {
    /// By the index of their ids.
    agents: Vec<Option<PlacedAgent>>,
    agent_count: usize,
    /// That of the agents' ids.
    mark: Mark,
    /// The host's entities and statics.
    of_host: FastMap<Occupant, Place>,
}

impl Places {
    pub(super) fn get(&self, occupant: Occupant) -> Option<Place> {
        let Occupant::Agent(id) = occupant else { return self.of_host.get(&occupant).copied() };
        let PlacedAgent { generation, place } = (*self.agents.get(id.index())?)?;
        (generation == id.generation && self.mark.admits(id.mark)).then_some(place)
    }

    pub(super) fn prefetch(&self, occupant: Occupant) {
        if let Occupant::Agent(id) = occupant {
            self.agents.get(id.index()).into_iter().for_each(prefetch);
        }
    }

    /// Returns its old place. An agent must be taken away before its index is used again.
    pub(super) fn set(&mut self, occupant: Occupant, place: Option<Place>) -> Option<Place> {
        match (occupant, place) {
            (Occupant::Agent(id), _) => {
                self.mark = id.mark;
                self.agents.resize(self.agents.len().max(id.index() + 1), None);
                let old = std::mem::replace(
                    &mut self.agents[id.index()],
                    place.map(|place| PlacedAgent { generation: id.generation, place }),
                );
                self.agent_count =
                    self.agent_count + usize::from(place.is_some()) - usize::from(old.is_some());
                old.map(|old| old.place)
            }
            (_, Some(place)) => self.of_host.insert(occupant, place),
            (_, None) => self.of_host.remove(&occupant),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.agent_count + self.of_host.len()
    }

    /// The host's occupants, in no order.
    pub(super) fn of_host(&self) -> impl ExactSizeIterator<Item = (Occupant, Place)> {
        self.of_host.iter().map(|(&occupant, &place)| (occupant, place))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Occupant, Place)> {
        let agents = (0..).zip(&self.agents).filter_map(|(index, agent)| {
            agent.map(|PlacedAgent { generation, place }| {
                (Occupant::Agent(AgentId { index, generation, mark: self.mark }), place)
            })
        });
        self.of_host().chain(agents)
    }
}
