//! Ways round those who don't make way, and where to stop when a goal is taken.

use super::step::Obstacle;
use crate::crowd::Crowd;
use crate::crowd::member::{Plan, Task};
use crate::crowd::nearby::STEP;
use crate::search::{Cursor, GoalKind, Walk, squared_distance};
use crate::space::{Place, SHORT_DIRECTIONS};

/// The nodes of a path that a detour replaces, at most.
const DETOUR_NODES: usize = 12;
/// Nodes to look at for a way round traffic, and round something that never moves.
const BUDGETS: [usize; 2] = [96, 4096];
/// Ticks of standing still before an agent looks for a way round traffic, and between looks.
const PATIENCE: u64 = 30;
/// The nodes that each agent who has settled round a goal is taken to cover.
const NODES_EACH: f64 = 1.3;

impl Crowd {
    /// Looks for a way round what blocks a member, if it is time to. Says whether there is one.
    pub(super) fn detour(&mut self, walk: &Walk<'_>, index: u32, is_fixed: bool) -> Option<bool> {
        let member = self.member(index);
        let standing = &member.standing;
        if self.tick < standing.detour_due || !is_fixed && self.tick < standing.moved + PATIENCE {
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
            .enumerate()
            .filter(|(_, node)| !matches!(self.holder(node.place), Some(Obstacle::Fixed(_))));
        let end = open.take(DETOUR_NODES).last().map(|(skipped, node)| (skipped + 1, *node));
        let mut nearby = std::mem::take(&mut self.nearby);
        let found = end.and_then(|(_, end)| {
            let is_end = |at: &Cursor<'_>, _| at.place() == end.place;
            let toll = |place| self.toll(place);
            nearby.search(
                walk,
                (start, Some(end.place)),
                BUDGETS[usize::from(is_fixed)],
                toll,
                is_end,
            )
        });
        let tick = self.tick;
        let member = self.member_mut(index);
        member.standing.detour_due = tick + if found.is_some() && is_fixed { 1 } else { PATIENCE };
        if let (Some(found), Some((nodes, _))) = (found, end) {
            member.path.skip(nodes);
            nearby.way_back(found).for_each(|place| member.path.prepend(place));
            if is_fixed {
                member.standing.best = member.path.len() as u32;
            }
        }
        self.nearby = nearby;
        Some(found.is_some())
    }

    /// What a node's holder adds to a way through it.
    fn toll(&self, place: Place) -> Option<u32> {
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
        let end = nearby.search(walk, (start, None), BUDGETS[0], |place| self.toll(place), is_end);
        let member = self.member_mut(index);
        let end = end.filter(|_| !member.is_busy() || member.plan != Plan::Whole);
        if let Some(end) = end {
            member.path.clear();
            nearby.way_back(end).for_each(|place| member.path.prepend(place));
        }
        self.nearby = nearby;
        end.is_some()
    }

    fn rests_at(&self, index: u32, goal: Place) -> bool {
        matches!(self.member(index).task, Task::Rest { anchor, .. } if anchor == goal)
    }

    /// Ends a walk whose end is taken by others with the same goal, once the member has come up
    /// to them. It first looks for another free node that meets the goal. Says whether it did either.
    pub(super) fn settles(&mut self, walk: &Walk<'_>, index: u32, obstacle: Obstacle) -> bool {
        let member = self.member(index);
        let (Task::Go(goal), Obstacle::Agent(other), Plan::Whole) =
            (&member.task, obstacle, member.plan)
        else {
            return false;
        };
        let anchor = goal.places()[0];
        let shares = |other: u32| self.rests_at(other, anchor);
        if !shares(other) {
            return false;
        }
        let (start, end) = (member.place(), member.path.end().unwrap_or(anchor));
        let settled = f64::from(self.resting.get(&anchor).copied().unwrap_or(0));
        let radius = (settled * NODES_EACH / std::f64::consts::PI).sqrt() + 1.0;
        // In a narrow place there is no room for a disc, and those who come late queue.
        let is_late = self.tick - member.standing.headway > PATIENCE
            && member.path.len() as f64 <= 2.0 * settled;
        let is_near = member.path.len() as f64 <= radius + 1.0
            && walk.lattice().distance(start.column(), end.column()) <= radius;
        if !(is_near || is_late)
            || self.claims.holder(end).is_none_or(|holder| !shares(holder))
                && member.path.len() <= 2
        {
            return false;
        }
        let goal = goal.0.clone();
        let mut nearby = std::mem::take(&mut self.nearby);
        let shares = |other: u32| self.rests_at(other, anchor);
        let climb = walk.view.layout.fits[walk.rules.body].climb.unsigned_abs();
        let meets = |place: Place| match &goal {
            GoalKind::Within(center, range) => {
                squared_distance(&self.grid, place, *center) <= range * range
            }
            GoalKind::Nearest(places) => places.contains(&place),
            GoalKind::Adjacent(center) => {
                let direction = walk.lattice().direction(place.column(), center.column());
                direction.is_some_and(|step| !step.is_long()) && place.y.abs_diff(center.y) <= climb
            }
            GoalKind::At(_) | GoalKind::Closest(_) => false,
        };
        let is_end = |at: &Cursor<'_>, _| {
            meets(at.place()) && self.claims.holder(at.place()).is_none_or(|holder| holder == index)
        };
        let has_choice = !matches!(goal, GoalKind::At(_) | GoalKind::Closest(_));
        let toll = |place| {
            self.claims
                .holder(place)
                .is_none_or(|holder| !shares(holder))
                .then(|| self.toll(place))?
        };
        let free = has_choice
            .then(|| nearby.search(walk, (start, None), 4 * BUDGETS[0], toll, is_end))
            .flatten();
        match free {
            Some(free) => {
                let member = self.member_mut(index);
                member.path.clear();
                nearby.way_back(free).for_each(|place| member.path.prepend(place));
                member.standing.best = member.path.len() as u32;
            }
            None => self.arrive(index, false),
        }
        self.nearby = nearby;
        true
    }
}
