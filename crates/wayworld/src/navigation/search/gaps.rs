//! Small floods that get a fast search across the gaps in the hierarchy.
//!
//! On steep slopes only some crossings between clusters are gates, so a route may exist that the
//! hierarchy doesn't show. Each flood here is Dijkstra's algorithm over a bounded number of nodes,
//! and stops at the first node from which the hierarchy can be used again.

use super::astar::AStar;
use super::problem::Problem;
use super::walk::{Cursor, Walk};
use crate::navigation::tables::{Cost, Node};

/// How many nodes a flood may expand to find a node that the gates serve well.
const APPROACH_BUDGET: usize = 1024;
/// How many it may expand to get across a gap.
pub(super) const GAP_BUDGET: usize = 8192;

#[derive(Debug, Default)]
pub(super) struct GapFloods {
    /// The expansions that no budget has been charged for yet.
    expanded: u64,
    /// Holds the paths of the last flood.
    pub astar: AStar,
}

impl GapFloods {
    pub(super) fn charge(&mut self, budget: &mut u64) {
        *budget = budget.saturating_sub(std::mem::take(&mut self.expanded));
    }

    /// If the gates serve a node badly, finds the nearest node of its island that they serve well.
    /// It searches `outward` from a start, or backwards from a target.
    pub(super) fn approach(&mut self, walk: &Walk<'_>, node: Node, outward: bool) -> Option<Node> {
        let is_served = |at: &Cursor<'_>| at.cluster.components.is_well_served(at.node.spot.slot);
        let island = walk.island(&Some(walk.at(node)).filter(|at| !is_served(at))?);
        let accept = |at: &Cursor<'_>| is_served(at) && walk.island(at) == island;
        self.flood(walk, node, outward, APPROACH_BUDGET, accept)
    }

    /// Gives the nearest node to `origin` that `accept` takes, among the first `budget`.
    pub(super) fn flood(
        &mut self,
        walk: &Walk<'_>,
        origin: Node,
        outward: bool,
        budget: usize,
        accept: impl Fn(&Cursor<'_>) -> bool,
    ) -> Option<Node> {
        self.astar.begin(Problem::flood(walk), &[origin], Cost::MAX);
        for _ in 0..budget {
            self.expanded += 1;
            let (at, cost) = self.astar.next(walk)?;
            if accept(&at) {
                return Some(at.node);
            }
            match outward {
                true => self.astar.expand(Problem::flood(walk), &at, cost),
                false => self.astar.expand_backwards(walk, &at, cost),
            }
        }
        None
    }
}
