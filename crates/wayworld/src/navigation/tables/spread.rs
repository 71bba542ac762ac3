//! Cheapest ways from every vertex of a small graph to eight sinks at once.
//!
//! It sweeps the vertices forwards and backwards until nothing improves (Bellman–Ford in Yen's
//! order). On a chunk a few sweeps settle it, and the eight lanes compile to vector instructions.

use super::digraph::{Digraph, Sets};
use super::vectorised;

pub(crate) const LANES: usize = 8;
/// The `via` of a sink, or of a vertex with no way to it.
pub(super) const NO_EDGE: u32 = u32::MAX;

/// What an edge costs, and what the caller wants to know of the first edge of each way.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Hop {
    pub cost: f32,
    pub tag: u32,
}

#[derive(Default)]
pub(crate) struct Spread {
    pub costs: Vec<[f32; LANES]>,
    /// The tag of the first edge.
    pub via: Vec<[u32; LANES]>,
    stale: Vec<bool>,
}

impl Spread {
    /// `sinks` are `(vertex, lane)`; a lane may have one in each part of a disconnected graph.
    /// `reversed` has the same edges turned round.
    pub(crate) fn run(
        &mut self,
        graph: &Digraph<Hop>,
        reversed: &Digraph<Hop>,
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
        vectorised(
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
        graph: &Digraph<Hop>,
        reversed: &Digraph<Hop>,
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
                let onward = &costs[edge.to as usize];
                for lane in 0..LANES {
                    let cost = onward[lane] + edge.data.cost;
                    // Written with `if`, this becomes eight branches.
                    let better = u32::from(cost < best[lane]).wrapping_neg();
                    first[lane] = edge.data.tag & better | first[lane] & !better;
                    best[lane] = if cost < best[lane] { cost } else { best[lane] };
                }
            }
            let known = &costs[vertex];
            if (0..LANES)
                .fold(0, |apart, lane| apart | best[lane].to_bits() ^ known[lane].to_bits())
                != 0
            {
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

/// The sinks of one weakly connected part of a graph, as a range of the sorted list of sinks.
/// Parts share lanes, so floors that never meet don't multiply each other's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Group {
    pub first: u16,
    pub len: u16,
}

impl Group {
    #[inline]
    pub(crate) fn range(self) -> std::ops::Range<usize> {
        usize::from(self.first)..usize::from(self.first) + usize::from(self.len)
    }
}

/// Sorts `sinks` by the part that `sets` puts them in, and gives each vertex its part's group.
pub(super) fn group(sets: &mut Sets, vertices: usize, sinks: &mut [u16], groups: &mut Vec<Group>) {
    sinks.sort_by_cached_key(|&sink| (sets.find(sink.into()), sink));
    refill(groups, vertices, Group::default());
    for (index, &sink) in sinks.iter().enumerate().rev() {
        let group = &mut groups[sets.find(sink.into())];
        *group = Group { first: index as u16, len: group.len + 1 };
    }
    for vertex in 0..vertices {
        groups[vertex] = groups[sets.find(vertex)];
    }
}

/// The sinks that take the lanes of the batch that starts at lane `base`.
pub(super) fn batch(
    sinks: &[u16],
    groups: &[Group],
    base: usize,
) -> impl Iterator<Item = (usize, usize)> {
    sinks.iter().enumerate().filter_map(move |(index, &sink)| {
        let lane = (index - usize::from(groups[usize::from(sink)].first)).checked_sub(base)?;
        (lane < LANES).then_some((sink.into(), lane))
    })
}
