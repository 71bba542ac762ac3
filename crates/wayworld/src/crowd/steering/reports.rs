//! The parts of a crowd that are needed to serve the discs' reports, after the parallel passes of a
//! step.

use super::guests::Guests;
use crate::base::space::{Place, RegionKey};
use crate::crowd::agents::{Agents, Plan};
use crate::crowd::discs::{Disc, Size};
use crate::crowd::motion::{CENTERED, point};
use crate::crowd::nearby::{Nearby, Query};
use crate::crowd::{Occupancy, Occupant};
use crate::navigation::search::{Cursor, View, Walk, fitted_offset};

/// Exclusive access to the crowd between two steps, for serving reports on one thread.
pub(super) struct ReportContext<'a> {
    pub agents: &'a mut Agents,
    pub occupancy: &'a mut Occupancy,
    pub world: &'a View,
    pub guests: &'a Guests,
    pub nearby: &'a mut Nearby,
}

impl ReportContext<'_> {
    /// The disc of an agent that has made a report, which always has one.
    pub(super) fn disc(&mut self, index: u32) -> &mut Disc {
        self.agents.discs.all[index as usize].get_or_insert_default()
    }

    /// The occupant that has this body id in the last step.
    pub(super) fn occupant(&self, id: u32) -> Occupant {
        match (id as usize).checked_sub(self.agents.discs.all.len()) {
            Some(guest) => self.guests.occupants[guest],
            None => Occupant::Agent(self.agents.id(id)),
        }
    }

    pub(super) fn note_entry(&mut self, walk: &Walk<'_>, index: u32, from: Place, to: Place) {
        self.agents.report_entries(walk, index, from, to);
        self.agents.note_new_needs(index);
    }

    pub(super) fn wait_for_land(&mut self, index: u32, key: RegionKey) {
        if self.agents[index].is_busy()
            && matches!(self.agents[index].plan, Plan::Complete | Plan::Partial)
        {
            self.agents.wait_for_regions(index, &[key]);
        }
    }

    /// Reassigns a disc to a neighbouring node without moving it. Near a border either node will
    /// do.
    pub(super) fn move_to(&mut self, walk: &Walk<'_>, index: u32, place: Place) {
        let from = self.agents[index].place();
        if from != place {
            let tick = self.agents.clock.tick;
            self.agents[index].motion.pass_to(place, tick);
            (self.disc(index).floor.place, self.disc(index).is_surveyed) = (place, false);
            self.occupancy.stage(Occupant::Agent(self.agents.id(index)), Some(place));
            self.note_entry(walk, index, from, place);
        }
    }

    /// Whether this tick's nearby searches have any of their budget left.
    pub(super) fn may_search(&self) -> bool {
        self.nearby.work < self.agents.settings.search_budget(self.agents.len()).unsigned_abs()
    }

    /// Searches from a disc's node, round the bodies that nothing can move. The way that it finds
    /// replaces the first `replaced` nodes of the path. Returns whether it found one.
    pub(super) fn lead_to<'w>(
        &mut self,
        walk: &Walk<'w>,
        index: u32,
        (toward, max_nodes, replaced): (Option<Place>, usize, usize),
        is_end: impl Fn(&Agents, &Cursor<'w>) -> bool,
    ) -> bool {
        let (agents, size) = (&*self.agents, Size::of(walk));
        let query = Query { start: agents[index].place(), toward, max_nodes };
        let penalty = |place| {
            (!agents.discs.is_fixed_at(agents.grid.position(place), size, index)).then_some(0)
        };
        let Some(end) = self.nearby.search(walk, query, penalty, |at, _| is_end(agents, at)) else {
            return false;
        };
        let agent = &mut self.agents[index];
        agent.path.skip(replaced);
        self.nearby.way_back(end).for_each(|place| agent.path.prepend(place));
        if end == agent.place() {
            agent.path.prepend(end);
        }
        self.agents.wake(index);
        true
    }
}

/// The point on a node that is nearest to its centre and at which the body fits.
pub(super) fn stance(walk: &Walk<'_>, place: Place) -> [f64; 3] {
    point(&walk.rules.grid, place, fitted_offset(walk, place, CENTERED))
}
