//! Where to stop when the end of a path is taken.

use super::detour::PATIENCE;
use super::step::Obstacle;
use crate::base::space::Place;
use crate::crowd::Crowd;
use crate::crowd::member::{Plan, Task};
use crate::navigation::search::{Cursor, GoalKind, Walk, squared_distance};

/// The nodes that each agent who has settled round a goal is taken to cover.
const NODES_EACH: f64 = 1.3;
/// Nodes to look at for another that meets a goal.
const BUDGET: usize = 384;
/// With more nodes than this still to go, a member is not asked whether it meets its goal.
const NEAR_END: usize = 64;

impl Crowd {
    /// Sends a member that has come up against its path's taken end to another node that meets its
    /// goal, or has it stop beside others who share that goal. Says whether it did either.
    pub(super) fn settles(&mut self, walk: &Walk<'_>, index: u32, obstacle: Obstacle) -> bool {
        if self.arrives_here(walk, index) {
            return true;
        }
        let member = self.member(index);
        let (Plan::Whole, Some(end)) = (member.plan, member.path.end()) else { return false };
        match (obstacle, &member.task) {
            (Obstacle::Agent(other), Task::Go(goal))
                if self.has_come_up_to(index, other, goal.places()[0]) =>
            {
                if !self.find_other_end(walk, index) {
                    self.arrive(index, false);
                }
                true
            }
            (Obstacle::Fixed(_), _) if self.tick >= member.standing.detour_due => {
                matches!(self.holder(end), Some(Obstacle::Fixed(_)))
                    && self.find_other_end(walk, index)
            }
            _ => false,
        }
    }

    /// Ends the walk of a member that is held up or pushed on a node that meets its goal. Without
    /// this, those at a busy goal are shoved about and seldom reach the very end of their paths.
    pub(super) fn arrives_here(&mut self, walk: &Walk<'_>, index: u32) -> bool {
        let member = self.member(index);
        let is_there = member.plan == Plan::Whole
            && member.path.len() <= if member.standing.is_led { 0 } else { NEAR_END }
            && matches!(&member.task, Task::Go(goal) if meets(walk, &goal.0, member.place()));
        if is_there {
            self.arrive(index, true);
        }
        is_there
    }

    fn rests_at(&self, index: u32, goal: Place) -> bool {
        matches!(self.member(index).task, Task::Rest { anchor, .. } if anchor == goal)
    }

    /// Whether `other` has settled at a goal, and a member is as near to it as there is room for.
    fn has_come_up_to(&self, index: u32, other: u32, anchor: Place) -> bool {
        if !self.rests_at(other, anchor) {
            return false;
        }
        let member = self.member(index);
        let (end, left) = (member.path.end().unwrap_or(anchor), member.path.len() as f64);
        let settled = f64::from(self.resting.get(&anchor).copied().unwrap_or(0));
        let radius = (settled * NODES_EACH / std::f64::consts::PI).sqrt() + 1.0;
        // In a narrow place there is no room for a disc, and those who come late queue.
        let is_late = self.tick - member.standing.headway > PATIENCE && left <= 2.0 * settled;
        let is_near = left <= radius + 1.0
            && self.grid.lattice.distance(member.place().column(), end.column()) <= radius;
        let is_taken = self.claims.holder(end).is_some_and(|holder| self.rests_at(holder, anchor));
        (is_near || is_late) && (is_taken || left > 2.0)
    }

    /// Gives a member a path to the nearest free node that meets its goal, if one is near.
    fn find_other_end(&mut self, walk: &Walk<'_>, index: u32) -> bool {
        let goal = self.member(index).goal(&self.grid);
        let Some(goal) =
            goal.filter(|goal| !matches!(goal.0, GoalKind::At(_) | GoalKind::Closest(_)))
        else {
            return false;
        };
        let (start, mut nearby) = (self.member(index).place(), std::mem::take(&mut self.nearby));
        let is_end = |at: &Cursor<'_>, _| {
            meets(walk, &goal.0, at.place())
                && self.claims.holder(at.place()).is_none_or(|holder| holder == index)
        };
        let is_settled = |place| {
            self.claims.holder(place).is_some_and(|holder| self.rests_at(holder, goal.places()[0]))
        };
        let end = nearby.search(
            walk,
            (start, None),
            BUDGET,
            |place| self.toll(place).filter(|_| !is_settled(place)),
            is_end,
        );
        if let Some(end) = end {
            let member = self.member_mut(index);
            member.path.clear();
            nearby.way_back(end).for_each(|place| member.path.prepend(place));
            member.standing.best = member.path.len() as u32;
        }
        self.nearby = nearby;
        end.is_some()
    }
}

fn meets(walk: &Walk<'_>, goal: &GoalKind, place: Place) -> bool {
    match *goal {
        GoalKind::Within(center, range) => {
            squared_distance(&walk.rules.grid, place, center) <= range * range
        }
        GoalKind::Nearest(ref places) => places.contains(&place),
        GoalKind::Adjacent(center) => {
            let climb = walk.view.layout.fits[walk.rules.body].climb.unsigned_abs();
            let direction = walk.lattice().direction(place.column(), center.column());
            direction.is_some_and(|step| !step.is_long()) && place.y.abs_diff(center.y) <= climb
        }
        GoalKind::At(goal) | GoalKind::Closest(goal) => place == goal,
    }
}
