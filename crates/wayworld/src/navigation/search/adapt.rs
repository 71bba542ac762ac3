//! Adapts a path that was found without doors, blocks and paint to a world that has them.
//!
//! Those can only make routes dearer. So a good path of the bare world that can be adapted for a
//! little more is a good path of the real one.

use super::astar::AStar;
use super::heuristic::Heuristic;
use super::path::{NodePath, PathStep, move_cost, total_cost};
use super::problem::Problem;
use super::shortcuts::ShortcutList;
use super::straight::run_straight;
use super::walk::Walk;
use crate::navigation::tables::{Cost, Node};

/// Adapting may add one part in this many to a path's cost.
const TOLERANCE: Cost = 16;
/// The nodes that the search for a way round one closed stretch may expand.
const DETOUR_BUDGET: u64 = 48;

#[derive(Debug, Default)]
pub(super) struct Adapter {
    astar: AStar,
    heuristic: Heuristic,
    adapted: NodePath,
    detour: NodePath,
}

impl Adapter {
    /// Says whether it succeeded. If not, `path` is as it was.
    pub(super) fn adapt(&mut self, walk: &Walk<'_>, path: &mut NodePath, budget: &mut u64) -> bool {
        let cost = total_cost(path);
        let limit = cost.saturating_add(cost / TOLERANCE + walk.rules.least_step());
        let cost_now = |step: usize| move_cost(walk, path[step - 1].node, path[step]);
        self.adapted.clear();
        self.adapted.push(path[0]);
        let mut next = 1;
        while next < path.len() {
            if let Some(cost) = cost_now(next) {
                self.adapted.push(PathStep { cost, ..path[next] });
                next += 1;
                continue;
            }
            // A detour leaves one step early and rejoins one step late, so it can cut both corners.
            let mut open = (next + 2..path.len()).filter(|&step| cost_now(step).is_some());
            let end = open.next().unwrap_or(path.len() - 1);
            let undone = self.adapted.pop_if(|last| last.direction.is_some());
            let cost = total_cost(&path[next..=end]).saturating_add(total_cost(undone.as_slice()));
            if !self.go_round(walk, path[end].node, cost, budget) {
                return false;
            }
            next = end + 1;
        }
        let is_cheap = total_cost(&self.adapted) <= limit;
        if is_cheap {
            std::mem::swap(path, &mut self.adapted);
        }
        is_cheap
    }

    /// Extends the adapted path to a node that the bare path reached from there for `cost`.
    fn go_round(&mut self, walk: &Walk<'_>, to: Node, cost: Cost, budget: &mut u64) -> bool {
        let from = self.adapted[self.adapted.len() - 1].node;
        if run_straight(walk, &mut self.adapted, from, to, cost.saturating_add(1)) {
            return true;
        }
        self.heuristic.set(walk.rules, [walk.column(to)].into_iter(), &ShortcutList::default());
        let problem = Problem { walk, heuristic: &self.heuristic, targets: &[to] };
        let mut left = DETOUR_BUDGET;
        self.astar.begin(problem, &[from], Cost::MAX);
        while left > 0 && self.astar.found.is_none() {
            left -= 1;
            if self.astar.run(problem, &mut 1) {
                break;
            }
        }
        *budget = budget.saturating_sub(DETOUR_BUDGET - left);
        self.detour.clear();
        self.astar.trace_best(&mut self.detour);
        self.adapted.extend(self.detour.iter().skip(1));
        !self.detour.is_empty()
    }
}
