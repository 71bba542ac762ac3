//! The place of each occupant.

use super::Occupant;
use crate::base::space::hash::FastMap;
use crate::base::space::{Mark, Place};
use crate::crowd::AgentId;
use crate::navigation::tables::prefetch;

#[derive(Debug, Default)]
pub(super) struct Places {
    /// By index, with each one's generation.
    agents: Vec<Option<(u32, Place)>>,
    agent_count: usize,
    mark: Mark,
    guests: FastMap<Occupant, Place>,
}

impl Places {
    pub(super) fn get(&self, occupant: Occupant) -> Option<Place> {
        let Occupant::Agent(id) = occupant else { return self.guests.get(&occupant).copied() };
        let (generation, place) = (*self.agents.get(id.index())?)?;
        (generation == id.generation && self.mark.admits(id.mark)).then_some(place)
    }

    pub(super) fn ask_for(&self, occupant: Occupant) {
        if let Occupant::Agent(id) = occupant {
            self.agents.get(id.index()).into_iter().for_each(prefetch);
        }
    }

    /// Gives the place that it had. An agent must be taken away before its index is used again.
    pub(super) fn set(&mut self, occupant: Occupant, place: Option<Place>) -> Option<Place> {
        match (occupant, place) {
            (Occupant::Agent(id), _) => {
                self.mark = id.mark;
                self.agents.resize(self.agents.len().max(id.index() + 1), None);
                let old = std::mem::replace(
                    &mut self.agents[id.index()],
                    place.map(|place| (id.generation, place)),
                );
                self.agent_count =
                    self.agent_count + usize::from(place.is_some()) - usize::from(old.is_some());
                old.map(|old| old.1)
            }
            (_, Some(place)) => self.guests.insert(occupant, place),
            (_, None) => self.guests.remove(&occupant),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.agent_count + self.guests.len()
    }

    /// The host's own, in no order.
    pub(super) fn guests(&self) -> impl ExactSizeIterator<Item = (Occupant, Place)> {
        self.guests.iter().map(|(&occupant, &place)| (occupant, place))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Occupant, Place)> {
        let agents = (0..).zip(&self.agents).filter_map(|(index, agent)| {
            agent.map(|(generation, place)| {
                (Occupant::Agent(AgentId { index, generation, mark: self.mark }), place)
            })
        });
        self.guests().chain(agents)
    }
}
