//! Agents that keep up with a target.

use super::member::{Plan, Task};
use super::{Crowd, Occupant, StuckReason};
use crate::base::space::Place;
use crate::navigation::search::{Waypoint, squared_distance};

/// A follower's route ends this many cells from its target: beside it, and not behind a wall.
pub(super) const BESIDE: f64 = 1.5;

impl Crowd {
    /// Asks for new paths for followers whose targets have moved far enough to matter.
    pub(super) fn track_targets(&mut self) {
        let mut next = 0;
        while let Some(&index) = self.followers.range(next..).next() {
            next = index + 1;
            self.track(index);
        }
    }

    fn track(&mut self, index: u32) {
        let Task::Follow { target, range, seen, is_near } = self.member(index).task else { return };
        let now = match target {
            Occupant::Agent(id) => self.agent(id).ok().map(|agent| agent.place()),
            _ => self.occupancy.place_of(target),
        };
        let Some(now) = now else {
            if self.member(index).stuck != Some(StuckReason::TargetGone) && self.has_footing(index)
            {
                self.set_task(index, Task::Follow { target, range, seen: None, is_near: true });
                self.followers.insert(index);
                self.set_stuck(index, Some(StuckReason::TargetGone));
            }
            return;
        };
        let cells = |a: Place, b| squared_distance(&self.grid, a, b).sqrt() / self.grid.cell;
        let (gap, slack) = (cells(self.member(index).place(), now), range.max(BESIDE));
        let is_due = seen.map(|seen| cells(seen, now)).is_none_or(|drift| match is_near {
            true => drift > slack || drift > 0.0 && gap > slack,
            false => drift > (gap / 4.0).max(1.0),
        });
        if is_due {
            let member = self.member_mut(index);
            (member.task, member.trip) =
                (Task::Follow { target, range, seen: Some(now), is_near: false }, None);
            self.enqueue(index);
        }
    }

    fn has_footing(&self, index: u32) -> bool {
        self.member(index).stuck != Some(StuckReason::NoFooting)
    }

    /// Has a follower that has been moved look for its target again.
    pub(super) fn lose_sight(&mut self, index: u32) {
        if let Task::Follow { seen, is_near: true, .. } = &mut self.member_mut(index).task {
            *seen = None;
        }
    }

    /// Whether what is left of a follower's way is within its range.
    pub(super) fn is_near_target(&self, index: u32) -> bool {
        let member = self.member(index);
        let Task::Follow { range, is_near: false, .. } = member.task else { return false };
        let (lattice, mut before, spare) = (self.grid.lattice, member.place(), range - BESIDE);
        let cells = |node: &Waypoint| {
            lattice
                .distance(std::mem::replace(&mut before, node.place).column(), node.place.column())
        };
        member.plan == Plan::Whole
            && member.path.len() as f64 <= spare
            && member.path.iter().map(cells).sum::<f64>() <= spare
    }
}
