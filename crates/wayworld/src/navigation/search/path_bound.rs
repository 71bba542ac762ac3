//! Checks that a path on polygons keeps the cost bound of fast routes: 1.2 times the cheapest plus
//! 2 cells.
//!
//! Polygons lose a few cells wherever a path changes cost or takes a step that leads one way. That
//! can break the bound only on a short path, so A* over the nodes checks those. It looks only for
//! a route that would show a breach, which keeps it narrow.

use super::astar::AStar;
use super::heuristic::Heuristic;
use super::path::{NodePath, PathStep};
use super::problem::Problem;
use super::walk::Walk;
use crate::navigation::tables::Node;

/// The nodes that one check may expand.
const CHECK_BUDGET: u64 = 1 << 16;

/// The least that the cheapest route may cost, in cells, for a path of `cost` cells to keep the
/// bound. The constants leave a margin for the difference between a path's cost and that of the
/// nodes under it.
pub(super) fn least_within_bound(cost: f64) -> f64 {
    (cost - 1.5) / 1.18
}

#[derive(Debug, Default)]
pub(super) struct BoundCheck {
    astar: AStar,
    heuristic: Heuristic,
    way: NodePath,
    /// The nodes expanded since the caller last reset this count.
    pub work: u64,
}

impl BoundCheck {
    /// The cheapest route to one of the sorted `targets`, if it shows that a path of `cost` cells
    /// breaks the bound.
    pub(super) fn cheaper_route(
        &mut self,
        walk: &Walk<'_>,
        start: Node,
        targets: &[Node],
        cost: f64,
    ) -> Option<&[PathStep]> {
        let columns = targets.iter().map(|&node| walk.column(node));
        self.heuristic.set(walk.rules, columns, &walk.view.shortcuts);
        let (problem, mut left) =
            (Problem { walk, heuristic: &self.heuristic, targets }, CHECK_BUDGET);
        self.astar.begin(problem, &[start], walk.rules.cost(least_within_bound(cost)));
        self.astar.run(problem, &mut left);
        self.work += CHECK_BUDGET - left;
        self.astar.trace(self.astar.found?, &mut self.way);
        // Paths obey paint at once, and routes only from its commit.
        let knows_paint = |step: &PathStep| {
            let at = walk.at(step.node);
            let weight = f64::from(walk.rules.weight(at.slot.kind));
            weight * walk.view.fixtures.paint_at(at.place()) < f64::from(walk.weight(&at)) + 1.0
        };
        (walk.is_repaired || self.way.iter().all(knows_paint)).then_some(&self.way)
    }
}
