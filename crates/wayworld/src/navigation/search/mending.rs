//! Mends a route that was found without doors, blocks, obstacles and paint.
//!
//! Leaving those out can only make a route cheaper. So if short detours around the ones that it
//! meets add little cost, the mended route is about as good as one that was searched for with them.

use super::astar::AStar;
use super::heuristic::Heuristic;
use super::path::{NodePath, PathStep, move_cost, total_cost};
use super::problem::Problem;
use super::shortcuts::ShortcutList;
use super::straight::run_straight;
use super::walk::Walk;
use crate::navigation::tables::{Cost, Node};

/// Mending may add one part in this many to a route's cost.
const COST_PER_ADDED_COST: Cost = 16;

/// The limits on searching for detours.
#[derive(Clone, Copy)]
pub(super) struct Detours {
    /// A detour replaces this many steps on each side of what is closed, so that it can cut the
    /// corners.
    run_up_steps: usize,
    /// The most nodes that one detour's search may expand. `max_work` limits all of them together.
    max_work_each: u64,
    max_work: u64,
}

impl Detours {
    /// For a search that has tables to fall back on.
    pub(super) const SLIGHT: Self = Self { run_up_steps: 2, max_work_each: 48, max_work: u64::MAX };
    /// For a search on polygons, whose fallback is to rebuild tiles.
    const WIDE: Self = Self { run_up_steps: 8, max_work_each: 8192, max_work: 8192 };
}

#[derive(Debug, Default)]
pub(super) struct Mender {
    astar: AStar,
    heuristic: Heuristic,
    mended: NodePath,
    way: NodePath,
    /// The nodes expanded since the caller last reset this count.
    pub work: u64,
}

impl Mender {
    /// Replaces the illegal steps of `path` with detours, if that adds little cost. Otherwise it
    /// returns false and leaves `path` unchanged.
    pub(super) fn mend(&mut self, walk: &Walk<'_>, path: &mut NodePath, detours: Detours) -> bool {
        let is_mended = self.go_round(walk, path, detours) && self.is_near(walk, path);
        if is_mended {
            std::mem::swap(path, &mut self.mended);
        }
        is_mended
    }

    /// As `mend`, but if mending fails or adds too much, it searches for the whole route. That
    /// route may end on another of `targets`, which are sorted.
    pub(super) fn mend_or_replace(
        &mut self,
        walk: &Walk<'_>,
        path: &mut NodePath,
        targets: &[Node],
    ) -> bool {
        let (is_legal, end) =
            (self.go_round(walk, path, Detours::WIDE), [path[path.len() - 1].node]);
        if !(is_legal && self.is_near(walk, path)) {
            let targets = if targets.is_empty() { &end } else { targets };
            let (shortcuts, budget) = (&walk.view.shortcuts, Detours::WIDE.max_work);
            if !self.search(walk, path[0].node, targets, shortcuts, budget) {
                return false;
            }
            // Of the routes that cost least, A* may take one that is far from straight.
            if !(is_legal && self.is_near(walk, &self.way)) {
                std::mem::swap(&mut self.mended, &mut self.way);
            }
        }
        std::mem::swap(path, &mut self.mended);
        true
    }

    /// Whether the mended route costs little more than another.
    fn is_near(&self, walk: &Walk<'_>, other: &[PathStep]) -> bool {
        let least = total_cost(other);
        let tolerance = least / COST_PER_ADDED_COST + walk.rules.least_step();
        total_cost(&self.mended) <= least.saturating_add(tolerance)
    }

    /// Fills `mended` with the steps of `path` at what they cost now, and with a way round each
    /// stretch of illegal ones. Returns false if one has none.
    fn go_round(&mut self, walk: &Walk<'_>, path: &[PathStep], detours: Detours) -> bool {
        let cost_now = |step: usize| move_cost(walk, path[step - 1].node, path[step]);
        let (mut next, last_work) = (1, self.work.saturating_add(detours.max_work));
        self.mended.clear();
        self.mended.push(path[0]);
        while next < path.len() {
            if let Some(cost) = cost_now(next) {
                self.mended.push(PathStep { cost, ..path[next] });
                next += 1;
                continue;
            }
            let (mut rejoin, mut legal_steps) = (next, 0);
            while rejoin + 1 < path.len() && legal_steps < detours.run_up_steps {
                rejoin += 1;
                // A step out of an obstacle is legal, but can't be reached from outside.
                let is_inside = walk.word(&walk.at(path[rejoin].node)).is_sealed();
                legal_steps =
                    if is_inside || cost_now(rejoin).is_none() { 0 } else { legal_steps + 1 };
            }
            let undo = |_| self.mended.pop_if(|last| last.direction.is_some());
            let undone = (1..detours.run_up_steps).map_while(undo).map(|step| step.cost);
            let cost = undone.fold(total_cost(&path[next..=rejoin]), Cost::saturating_add);
            let (from, to) = (self.mended[self.mended.len() - 1].node, path[rejoin].node);
            if !run_straight(walk, &mut self.mended, from, to, cost.saturating_add(1)) {
                let budget = detours.max_work_each.min(last_work - self.work);
                if !self.search(walk, from, &[to], &ShortcutList::default(), budget) {
                    return false;
                }
                self.mended.extend(&self.way[1..]);
            }
            next = rejoin + 1;
        }
        true
    }

    /// Fills `way` with the first route that A* finds, if it finds one within `budget` nodes.
    fn search(
        &mut self,
        walk: &Walk<'_>,
        from: Node,
        targets: &[Node],
        shortcuts: &ShortcutList,
        budget: u64,
    ) -> bool {
        self.heuristic.set(walk.rules, targets.iter().map(|&node| walk.column(node)), shortcuts);
        let (problem, mut left) = (Problem { walk, heuristic: &self.heuristic, targets }, budget);
        self.astar.begin(problem, &[from], Cost::MAX);
        while left > 0 && self.astar.found.is_none() && !self.astar.run(problem, &mut 1) {
            left -= 1;
        }
        self.work += budget - left;
        self.astar.trace_best(&mut self.way);
        self.astar.found.is_some()
    }
}
