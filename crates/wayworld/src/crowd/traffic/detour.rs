//! Ways round those who don't make way.

use super::step::Obstacle;
use crate::base::space::{Place, SHORT_DIRECTIONS};
use crate::crowd::Crowd;
use crate::crowd::member::Plan;
use crate::crowd::nearby::STEP;
use crate::navigation::search::{Cursor, Walk};

/// The nodes of a path that a detour replaces, at most.
const DETOUR_NODES: usize = 12;
/// Nodes to look at for a way round something that never moves, and for a way out of a dead end.
const BUDGETS: [usize; 2] = [4096, 96];
/// Ticks between looks that find nothing.
pub(super) const PATIENCE: u64 = 30;

impl Crowd {
    /// Looks for a way round something that never moves, if it is time to. Says whether there is one.
    pub(super) fn detour(&mut self, walk: &Walk<'_>, index: u32) -> Option<bool> {
        let member = self.member(index);
        if self.tick < member.standing.detour_due {
            return None;
        }
        let (lattice, start) = (walk.lattice(), member.place());
        let mut before = start.column();
        let walked = member.path.iter().take_while(|node| {
            lattice
                .direction(std::mem::replace(&mut before, node.place.column()), node.place.column())
                .is_some()
        });
        let open = walked
            .take(member.replaceable(lattice, usize::MAX))
            .enumerate()
            .filter(|(_, node)| !matches!(self.holder(node.place), Some(Obstacle::Fixed(_))));
        let end = open.take(DETOUR_NODES).last().map(|(skipped, node)| (skipped + 1, *node));
        let mut nearby = std::mem::take(&mut self.nearby);
        let found = end.and_then(|(_, end)| {
            let is_end = |at: &Cursor<'_>, _| at.place() == end.place;
            let toll = |place| self.toll(place);
            nearby.search(walk, (start, Some(end.place)), BUDGETS[0], toll, is_end)
        });
        let tick = self.tick;
        let member = self.member_mut(index);
        member.standing.detour_due = tick + if found.is_some() { 1 } else { PATIENCE };
        if let (Some(found), Some((nodes, _))) = (found, end) {
            member.path.skip(nodes);
            nearby.way_back(found).for_each(|place| member.path.prepend(place));
            member.standing.best = member.path.len() as u32;
        }
        self.nearby = nearby;
        Some(found.is_some())
    }

    /// What a node's holder adds to a way through it.
    pub(super) fn toll(&self, place: Place) -> Option<u32> {
        match self.holder(place) {
            Some(Obstacle::Fixed(_)) => None,
            Some(Obstacle::Agent(other)) if self.is_ready(other) => Some(3 * STEP),
            Some(_) => Some(STEP),
            None => Some(0),
        }
    }

    /// Gives a cornered member that is going nowhere a path to just past the nearest fork.
    pub(super) fn way_out(&mut self, walk: &Walk<'_>, index: u32) -> bool {
        let (start, mut nearby) = (self.member(index).place(), std::mem::take(&mut self.nearby));
        let is_fork = |at: Cursor<'_>| (at.slot.exits() & SHORT_DIRECTIONS).count_ones() > 2;
        let is_end = |at: &Cursor<'_>, before: Place| {
            self.holder(at.place()).is_none() && walk.locate(before).found().is_some_and(is_fork)
        };
        let end = nearby.search(walk, (start, None), BUDGETS[1], |place| self.toll(place), is_end);
        let member = self.member_mut(index);
        let end = end.filter(|_| !member.is_busy() || member.plan != Plan::Whole);
        if let Some(end) = end {
            member.path.clear();
            nearby.way_back(end).for_each(|place| member.path.prepend(place));
        }
        self.nearby = nearby;
        end.is_some()
    }
}
