//! The place of each occupant.

use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::crowd::{AgentId, Occupant};
use crate::navigation::tables::prefetch;

#[derive(Debug, Default)]
pub(super) struct Places {
    /// By the index of their ids.
    agents: Vec<Option<(AgentId, Place)>>,
    agent_count: usize,
    /// The host's entities and statics.
    pub of_host: FastMap<Occupant, Place>,
}

impl Places {
    pub(super) fn get(&self, occupant: Occupant) -> Option<Place> {
        let Occupant::Agent(id) = occupant else { return self.of_host.get(&occupant).copied() };
        let (listed, place) = (*self.agents.get(id.index())?)?;
        (listed == id && listed.0.mark.admits(id.0.mark)).then_some(place)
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
                self.agents.resize(self.agents.len().max(id.index() + 1), None);
                let old = std::mem::replace(&mut self.agents[id.index()], Some(id).zip(place));
                self.agent_count += usize::from(place.is_some());
                self.agent_count -= usize::from(old.is_some());
                old.map(|(_, place)| place)
            }
            (_, Some(place)) => self.of_host.insert(occupant, place),
            (_, None) => self.of_host.remove(&occupant),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.agent_count + self.of_host.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Occupant, Place)> {
        let agents = self.agents.iter().flatten().map(|&(id, place)| (Occupant::Agent(id), place));
        self.of_host.iter().map(|(&occupant, &place)| (occupant, place)).chain(agents)
    }
}
