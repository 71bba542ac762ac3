//! Shortest paths from every vertex of a small graph to eight sinks at once.
//!
//! This is Bellman–Ford, sweeping the vertices forwards and backwards in turn (Yen, 1970) until
//! nothing improves. A cluster settles in a few sweeps. Each sink has a SIMD lane, so the eight
//! searches cost little more than one.

use super::cpu::with_avx2;
use super::digraph::{Digraph, sort_distinct};
use crate::base::disjoint_sets::DisjointSets;

/// The `f32`s in one SIMD vector.
pub(crate) const LANES: usize = 8;
/// In `via`: the vertex is the sink, or has no path to it.
pub(super) const NO_EDGE: u32 = u32::MAX;

/// An edge's cost, and a tag of the caller's choosing that comes back in `via`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TaggedCost {
    pub cost: f32,
    pub tag: u32,
}

#[derive(Default)]
pub(crate) struct BellmanFord {
    /// For each vertex and lane, the cost to the lane's sink.
    pub costs: Vec<[f32; LANES]>,
    /// The tag of the first edge of that path.
    pub via: Vec<[u32; LANES]>,
    /// The vertices that have a neighbour whose cost has improved.
    stale: Vec<bool>,
}

impl BellmanFord {
    /// Each sink is `(vertex, lane)`. Sinks in unconnected components may share a lane. `reversed`
    /// is `graph` with its edges turned round.
    pub(crate) fn run(
        &mut self,
        graph: &Digraph<TaggedCost>,
        reversed: &Digraph<TaggedCost>,
        sinks: impl Iterator<Item = (usize, usize)>,
    ) {
        let count = graph.len();
        refill(&mut self.costs, count, [f32::INFINITY; LANES]);
        refill(&mut self.via, count, [NO_EDGE; LANES]);
        refill(&mut self.stale, count, false);
        for (vertex, lane) in sinks {
            self.costs[vertex][lane] = 0.0;
            reversed.from(vertex).iter().for_each(|edge| self.stale[edge.to as usize] = true);
        }
        with_avx2(
            #[inline(always)]
            || {
                while self.sweep(graph, reversed, 0..count)
                    | self.sweep(graph, reversed, (0..count).rev())
                {}
            },
        );
    }

    #[inline(always)]
    fn sweep(
        &mut self,
        graph: &Digraph<TaggedCost>,
        reversed: &Digraph<TaggedCost>,
        order: impl Iterator<Item = usize>,
    ) -> bool {
        let (costs, via, stale) = (&mut self.costs[..], &mut self.via[..], &mut self.stale[..]);
        let mut improved = false;
        for vertex in order {
            if !std::mem::take(&mut stale[vertex]) {
                continue;
            }
            let (mut best, mut first) = (costs[vertex], via[vertex]);
            for edge in graph.from(vertex) {
                let forward = &costs[edge.to as usize];
                for lane in 0..LANES {
                    let cost = forward[lane] + edge.data.cost;
                    // Written with `if`, this becomes eight branches.
                    let better = u32::from(cost < best[lane]).wrapping_neg();
                    first[lane] = edge.data.tag & better | first[lane] & !better;
                    best[lane] = if cost < best[lane] { cost } else { best[lane] };
                }
            }
            let known = &costs[vertex];
            let change = |lane: usize| best[lane].to_bits() ^ known[lane].to_bits();
            if (0..LANES).fold(0, |changes, lane| changes | change(lane)) != 0 {
                (costs[vertex], via[vertex], improved) = (best, first, true);
                reversed.from(vertex).iter().for_each(|edge| stale[edge.to as usize] = true);
            }
        }
        improved
    }
}

fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
    list.clear();
    list.resize(count, value);
}

/// The sinks of one weakly connected component, as a range of the sorted list of sinks. Components
/// share lanes, so floors that never meet don't multiply each other's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SinkGroup {
    pub first: u16,
    pub len: u16,
}

impl SinkGroup {
    #[inline]
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        usize::from(self.first)..usize::from(self.first) + usize::from(self.len)
    }
}

/// The sinks of a graph, grouped by weakly connected component.
#[derive(Default)]
pub(super) struct Sinks {
    /// In order of component.
    pub vertices: Vec<u16>,
    /// For each vertex of the graph, the sinks of its component.
    pub groups: Vec<SinkGroup>,
}

impl Sinks {
    pub(super) fn set(&mut self, sinks: impl Iterator<Item = u16>, components: &mut DisjointSets) {
        self.vertices.clear();
        self.vertices.extend(sinks);
        sort_distinct(&mut self.vertices);
        self.vertices.sort_by_cached_key(|&sink| components.find(sink.into()));
        refill(&mut self.groups, components.len(), SinkGroup::default());
        for (index, &sink) in self.vertices.iter().enumerate().rev() {
            let group = &mut self.groups[components.find(sink.into())];
            *group = SinkGroup { first: index as u16, len: group.len + 1 };
        }
        for vertex in 0..components.len() {
            self.groups[vertex] = self.groups[components.find(vertex)];
        }
    }

    /// The size of the largest group.
    pub(super) fn widest(&self) -> usize {
        self.groups.iter().map(|group| group.len).max().unwrap_or(0).into()
    }

    /// The sinks whose positions in their groups are the eight from `base` on, each with its lane.
    pub(super) fn batch(&self, base: usize) -> impl Iterator<Item = (usize, usize)> {
        self.vertices.iter().enumerate().filter_map(move |(at, &sink)| {
            let lane =
                (at - usize::from(self.groups[usize::from(sink)].first)).checked_sub(base)?;
            (lane < LANES).then_some((sink.into(), lane))
        })
    }
}
