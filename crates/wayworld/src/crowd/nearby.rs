//! Small searches around one agent, over short steps only. Unlike a route's search, these may
//! charge for the agents who are in the way.

use std::ops::ControlFlow;

use crate::base::best_first::{Expansion, SparseSearch};
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::search::{Cursor, Walk};

/// The cost of the cheapest step.
pub(crate) const STEP_COST: u32 = 16;
const MAX_STEP_COST: u64 = 1 << 16;
/// Just above `STEP_COST`, so that ties go to the node that is nearer to the goal.
const HEURISTIC_PER_CELL: f64 = 17.0;

/// The work of expanding a node, in the units of the search budget.
const NODE_WORK: u64 = 4;

pub(crate) struct Query {
    pub start: Place,
    /// The end, if it is known, for A*'s heuristic.
    pub toward: Option<Place>,
    pub max_nodes: usize,
}

/// A reusable A* search. A node's label holds its parent, and the start is its own parent.
#[derive(Debug, Default)]
pub(crate) struct Nearby {
    search: SparseSearch<Place, u32, Place>,
    /// The work of this tick's searches.
    pub work: u64,
}

impl Nearby {
    /// Finds the cheapest node that `is_end` accepts, given the node and its parent. `penalty`
    /// gives the extra cost of entering a node, or `None` to forbid it.
    ///
    /// A search that chooses its own end takes no drop, since that might strand the agent.
    pub(crate) fn search<'w>(
        &mut self,
        walk: &Walk<'w>,
        query: Query,
        penalty: impl Fn(Place) -> Option<u32>,
        is_end: impl Fn(&Cursor<'w>, Place) -> bool,
    ) -> Option<Place> {
        let may_drop = query.toward.is_some();
        self.search_with(walk, query, may_drop, penalty, is_end)
    }

    pub(crate) fn search_with<'w>(
        &mut self,
        walk: &Walk<'w>,
        Query { start, toward, mut max_nodes }: Query,
        may_drop: bool,
        penalty: impl Fn(Place) -> Option<u32>,
        is_end: impl Fn(&Cursor<'w>, Place) -> bool,
    ) -> Option<Place> {
        let heuristic = |place: Place| {
            let cells =
                toward.map_or(0.0, |end| walk.lattice().distance(place.column(), end.column()));
            (cells * HEURISTIC_PER_CELL) as u32
        };
        self.search.clear();
        self.search.relax(start, 0, start, || 0);
        self.search.run(|search, Expansion { vertex: place, cost, .. }| {
            let Some(at) = walk.locate(place).found() else { return ControlFlow::Continue(()) };
            if is_end(&at, search.label(place).map_or(place, |label| label.via)) {
                return ControlFlow::Break(Some(place));
            }
            if max_nodes == 0 {
                return ControlFlow::Break(None);
            }
            (max_nodes, self.work) = (max_nodes - 1, self.work + NODE_WORK);
            for direction in Direction::each(at.slot.exits() & SHORT_DIRECTIONS) {
                let Some((to, step)) = walk.step(&at, direction).found() else { continue };
                if !may_drop && is_needless_drop(walk, &at, direction, &to) {
                    continue;
                }
                let Some(penalty) = penalty(to.place()) else { continue };
                let step = step.saturating_mul(STEP_COST.into()) / walk.rules.least(false);
                let cost = cost + step.min(MAX_STEP_COST) as u32 + penalty;
                let estimate = || cost.saturating_add(heuristic(to.place()));
                search.relax(to.place(), cost, place, || {
                    u64::from(estimate()) << 32 | u64::from(cost)
                });
            }
            ControlFlow::Continue(())
        })?
    }

    /// The path that the last search found, from `end` back to the node after the start.
    pub(crate) fn way_back(&self, end: Place) -> impl Iterator<Item = Place> {
        let before = |place: &Place| self.search.label(*place).map(|label| label.via);
        std::iter::successors(Some(end), before)
            .take_while(move |place| before(place) != Some(*place))
    }
}

/// Whether a step is a one-way drop, taken from a node that the agent could stay on.
fn is_needless_drop<'w>(
    walk: &Walk<'w>,
    from: &Cursor<'w>,
    way: Direction,
    to: &Cursor<'w>,
) -> bool {
    (from.slot.floor != to.slot.floor || to.slot.is_passing())
        && !(from.slot.is_passing() || walk.word(from).is_sealed())
        && (to.slot.is_passing() || !walk.is_two_way(from.node, way, to))
}
