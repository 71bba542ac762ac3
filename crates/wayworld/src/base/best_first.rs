//! Best-first search over any graph: Dijkstra's algorithm, or A* (Hart, Nilsson and Raphael, 1968)
//! when the caller adds a heuristic to each priority.
//!
//! The caller [relaxes](BestFirst::relax) the start vertices and then [runs](BestFirst::run) the
//! loop, relaxing the neighbours of each vertex that the loop hands it.
//!
//! Invariants:
//! - Vertices come out by priority, and equal priorities by vertex, so results are deterministic.
//! - A vertex is expanded again only if a cheaper path to it has been found since.
//! - A vertex's priority must not rise when its cost falls. Its newest entry in the open list then
//!   comes out first, and the older ones can be skipped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;
use std::ops::ControlFlow;

use super::space::hash::FastMap;

/// A search over vertices that are small numbers, with its labels in a vector.
pub(crate) type DenseSearch<V, Cost, Via> = BestFirst<V, Vec<Option<Label<Cost, Via>>>>;

/// A search over a few vertices of a large space, with its labels in a hash map.
pub(crate) type SparseSearch<V, Cost, Via> = BestFirst<V, FastMap<V, Option<Label<Cost, Via>>>>;

/// The cheapest path found so far to one vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label<Cost, Via> {
    pub cost: Cost,
    /// The caller's record of the path's last edge, usually the parent vertex.
    pub via: Via,
    /// The vertex has yet to be expanded at this cost.
    pub is_open: bool,
}

/// A vertex to expand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expansion<V, Cost> {
    pub vertex: V,
    pub cost: Cost,
    pub priority: u64,
}

/// The priority for an estimate that is not negative. Such floats sort as their bits do.
#[inline]
pub(crate) fn priority_of(estimate: f32) -> u64 {
    estimate.to_bits().into()
}

/// The open list and the labels of one search. Reuse it, and searches stop allocating.
#[derive(Debug)]
pub(crate) struct BestFirst<V, L> {
    open: BinaryHeap<Reverse<(u64, V)>>,
    labels: L,
}

impl<V: Ord, L: Default> Default for BestFirst<V, L> {
    fn default() -> Self {
        Self { open: BinaryHeap::new(), labels: L::default() }
    }
}

impl<V, Cost, Via, L> BestFirst<V, L>
where
    V: Copy + Ord,
    Cost: Copy + PartialOrd,
    L: Labels<V, Label = Label<Cost, Via>>,
{
    pub(crate) fn clear(&mut self) {
        self.open.clear();
        self.labels.clear();
    }

    /// `None` if no path to the vertex has been found.
    #[inline]
    pub(crate) fn label(&self, vertex: V) -> Option<&Label<Cost, Via>> {
        self.labels.get(vertex)
    }

    /// Records a path to `vertex` if it is the cheapest so far, and returns whether it was.
    #[inline]
    pub(crate) fn relax(
        &mut self,
        vertex: V,
        cost: Cost,
        via: Via,
        priority: impl FnOnce() -> u64,
    ) -> bool {
        let label = self.labels.entry(vertex);
        let is_cheaper = label.as_ref().is_none_or(|known| cost < known.cost);
        if is_cheaper {
            *label = Some(Label { cost, via, is_open: true });
            self.open.push(Reverse((priority(), vertex)));
        }
        is_cheaper
    }

    /// Expands vertices until `expand` breaks, or gives `None` when the open list is empty.
    /// The vertex at which it broke stays open, so another call resumes there.
    #[inline]
    pub(crate) fn run<B>(
        &mut self,
        mut expand: impl FnMut(&mut Self, Expansion<V, Cost>) -> ControlFlow<B>,
    ) -> Option<B> {
        while let Some(Reverse((priority, vertex))) = self.open.pop() {
            let label = self.labels.entry(vertex).as_mut();
            let Some(label) = label.filter(|label| label.is_open) else { continue };
            label.is_open = false;
            let expansion = Expansion { vertex, cost: label.cost, priority };
            if let ControlFlow::Break(result) = expand(self, expansion) {
                self.labels.entry(vertex).iter_mut().for_each(|label| label.is_open = true);
                self.open.push(Reverse((priority, vertex)));
                return Some(result);
            }
        }
        None
    }
}

/// Where a search keeps its labels.
pub(crate) trait Labels<V> {
    type Label;

    fn get(&self, vertex: V) -> Option<&Self::Label>;
    fn entry(&mut self, vertex: V) -> &mut Option<Self::Label>;
    fn clear(&mut self);
}

impl<V: Into<usize>, T> Labels<V> for Vec<Option<T>> {
    type Label = T;

    #[inline]
    fn get(&self, vertex: V) -> Option<&T> {
        self.as_slice().get(vertex.into())?.as_ref()
    }

    #[inline]
    fn entry(&mut self, vertex: V) -> &mut Option<T> {
        let index = vertex.into();
        if index >= self.len() {
            self.resize_with(index + 1, || None);
        }
        &mut self[index]
    }

    fn clear(&mut self) {
        self.clear();
    }
}

impl<V: Hash + Eq, T> Labels<V> for FastMap<V, Option<T>> {
    type Label = T;

    #[inline]
    fn get(&self, vertex: V) -> Option<&T> {
        self.get(&vertex)?.as_ref()
    }

    #[inline]
    fn entry(&mut self, vertex: V) -> &mut Option<T> {
        self.entry(vertex).or_default()
    }

    fn clear(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::space::hash::mix;

    const VERTICES: usize = 24;

    /// Pauses after every expansion, and orders by a heuristic that may overestimate.
    fn costs<L>(edge: impl Fn(usize, usize) -> Option<u64>, seed: u64) -> Vec<Option<u64>>
    where
        L: Labels<usize, Label = Label<u64, ()>> + Default,
    {
        let mut search = BestFirst::<usize, L>::default();
        search.relax(0, 0, (), || 0);
        let mut expand_one = || {
            let mut is_done = false;
            search.run(|search, Expansion { vertex, cost, .. }| {
                if std::mem::replace(&mut is_done, true) {
                    return ControlFlow::Break(());
                }
                for (to, step) in (0..VERTICES).filter_map(|to| Some((to, edge(vertex, to)?))) {
                    search.relax(to, cost + step, (), || cost + step + mix(seed ^ to as u64) % 30);
                }
                ControlFlow::Continue(())
            })
        };
        while expand_one().is_some() {}
        (0..VERTICES).map(|vertex| search.label(vertex).map(|label| label.cost)).collect()
    }

    #[test]
    fn paused_searches_agree_with_bellman_ford() {
        for seed in 0..200 {
            let edge = |from: usize, to: usize| {
                Some(mix(seed << 16 | (from << 8 | to) as u64) % 160).filter(|&cost| cost < 20)
            };
            let mut expected = vec![None; VERTICES];
            expected[0] = Some(0);
            for pair in (0..VERTICES).flat_map(|_| 0..VERTICES * VERTICES) {
                let (from, to) = (pair / VERTICES, pair % VERTICES);
                let through = expected[from].zip(edge(from, to)).map(|(cost, step)| cost + step);
                expected[to] = expected[to].into_iter().chain(through).min();
            }
            assert_eq!(costs::<Vec<_>>(edge, seed), expected, "seed {seed}");
            assert_eq!(costs::<FastMap<_, _>>(edge, seed), expected, "seed {seed}");
        }
    }
}
