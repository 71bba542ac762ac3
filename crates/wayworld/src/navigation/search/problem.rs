//! What every search over loaded land is given (a graph, a heuristic and targets), and the unloaded
//! regions that it runs into.

use super::heuristic::{Heuristic, NO_HEURISTIC};
use super::walk::{Cursor, Walk};
use crate::base::space::{Column, RegionKey};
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
                let cost = cost.saturating_add(walk.rules.cost(end.link.cost()));
                (other.and_then(|_| None), cost.saturating_add(self.estimate(end.there.column())))
            }
        })
    }
}

/// The unloaded regions that a search has met, each with the least that a route through it could
/// cost.
#[derive(Debug, Default)]
pub(super) struct UnloadedRegions(Vec<(Cost, RegionKey)>);

impl UnloadedRegions {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[cold]
    pub(super) fn add(&mut self, key: RegionKey, estimate: Cost) {
        match self.0.iter_mut().find(|(_, region)| *region == key) {
            Some((least, _)) => *least = estimate.min(*least),
            None => self.0.push((estimate, key)),
        }
    }

    /// The regions through which a route might cost less than `cost_limit`, the most promising
    /// first.
    pub(super) fn cheaper_than(&mut self, cost_limit: Cost) -> impl Iterator<Item = RegionKey> {
        self.0.sort_unstable();
        self.0.iter().filter(move |(least, _)| *least < cost_limit).map(|&(_, key)| key)
    }
}
