//! What every search over loaded land is given: a graph, a heuristic and targets.

use super::heuristic::{Heuristic, NO_HEURISTIC};
use super::walk::{Cursor, Walk};
use crate::base::space::Column;
use crate::navigation::tables::{Cost, Lookup, Node};

#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub walk: &'a Walk<'a>,
    pub heuristic: &'a Heuristic,
    /// Sorted.
    pub targets: &'a [Node],
}

impl<'a> Problem<'a> {
    /// A problem with no targets and no heuristic, on which A* floods outwards in order of cost.
    #[inline]
    pub(super) fn flood(walk: &'a Walk<'a>) -> Self {
        Self { walk, heuristic: &NO_HEURISTIC, targets: &[] }
    }

    #[inline(always)]
    pub(super) fn estimate(&self, from: Column) -> Cost {
        self.heuristic.estimate(self.walk.rules, from)
    }

    #[inline(always)]
    pub(super) fn is_target(&self, node: Node) -> bool {
        self.targets.binary_search(&node).is_ok()
    }

    /// Takes each link from a node that was reached at `cost`, and gives its end and the cost
    /// there. For a link into unloaded land, the cost is the least that the whole route could have.
    pub(super) fn links(
        self,
        node: Node,
        cost: Cost,
    ) -> impl Iterator<Item = (Lookup<Cursor<'a>>, Cost)> {
        let walk = self.walk;
        walk.links(walk.place(node)).map(move |end| match walk.take_link(end) {
            Lookup::Found((to, more)) => (Lookup::Found(to), cost.saturating_add(more)),
            other => {
                let more = walk
                    .rules
                    .cost(end.link.cost())
                    .saturating_add(self.estimate(end.there.column()));
                (other.and_then(|_| None), cost.saturating_add(more))
            }
        })
    }
}
