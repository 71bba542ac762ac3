//! Mends a route that was found without the obstacles of busy tiles.
//!
//! Leaving obstacles out can only make a route cheaper. So if ways round those that it meets add
//! little, the mended route is as good as one from fresh tiles.

use super::astar::AStar;
use super::heuristic::Heuristic;
use super::path::{NodePath, is_walkable, total_cost};
use super::problem::Problem;
use super::walk::Walk;
use crate::navigation::tables::{Cost, Node};

/// A way round leaves the route this many steps before an obstacle, and joins it as many after.
const RUN_UP_STEPS: usize = 8;
/// The most nodes that a route's ways round may expand, and then a search for the whole of it.
const MAX_WORK: u64 = 8192;
/// Ways round may add one part in this many to a route's cost.
const COST_PER_ADDED_COST: Cost = 16;

#[derive(Debug, Default)]
pub(super) struct Mender {
    astar: AStar,
    heuristic: Heuristic,
    way: NodePath,
    /// The nodes that it has expanded, until that is taken.
    pub work: u64,
}

impl Mender {
    /// Makes every step of `path` legal, or returns false. The path may then end on another of
    /// `targets`, which are sorted.
    pub(super) fn mend(&mut self, walk: &Walk<'_>, path: &mut NodePath, targets: &[Node]) -> bool {
        let (least, end) = (total_cost(path), [path[path.len() - 1].node]);
        let is_mended = self.go_round(walk, path);
        let is_near =
            |least: Cost| is_mended && total_cost(path) <= least + least / COST_PER_ADDED_COST;
        if is_near(least) {
            return true;
        }
        let targets = if targets.is_empty() { &end } else { targets };
        let is_found = self.search(walk, path[0].node, targets, &mut { MAX_WORK });
        // Of the routes that cost least, A* may take one that is far from straight.
        if is_found && !is_near(total_cost(&self.way)) {
            std::mem::swap(path, &mut self.way);
        }
        is_found
    }

    /// Replaces each stretch of illegal steps with a way round. Returns false if one has none.
    fn go_round(&mut self, walk: &Walk<'_>, path: &mut NodePath) -> bool {
        let is_illegal = |path: &NodePath, step: usize| !is_walkable(walk, &path[step - 1..=step]);
        let (mut budget, mut checked) = (MAX_WORK, 0);
        while let Some(fault) = (checked + 1..path.len()).find(|&step| is_illegal(path, step)) {
            let (leave, mut rejoin, mut legal_steps) =
                (fault.saturating_sub(RUN_UP_STEPS), fault, 0);
            while rejoin + 1 < path.len() && legal_steps < RUN_UP_STEPS {
                rejoin += 1;
                // A step out of an obstacle is legal, but can't be reached from outside.
                let is_inside = walk.word(&walk.at(path[rejoin].node)).is_sealed();
                legal_steps =
                    if is_inside || is_illegal(path, rejoin) { 0 } else { legal_steps + 1 };
            }
            if !self.search(walk, path[leave].node, &[path[rejoin].node], &mut budget) {
                return false;
            }
            path.splice(leave + 1..=rejoin, self.way[1..].iter().copied());
            checked = leave + self.way.len() - 1;
        }
        true
    }

    fn search(&mut self, walk: &Walk<'_>, from: Node, targets: &[Node], budget: &mut u64) -> bool {
        let columns = targets.iter().map(|&node| walk.column(node));
        self.heuristic.set(walk.rules, columns, &walk.view.shortcuts);
        let (problem, before) = (Problem { walk, heuristic: &self.heuristic, targets }, *budget);
        self.astar.begin(problem, &[from], Cost::MAX);
        let is_over = self.astar.run(problem, budget);
        self.work += before - *budget;
        self.way.clear();
        self.astar.trace_best(&mut self.way);
        is_over && !self.way.is_empty()
    }
}
