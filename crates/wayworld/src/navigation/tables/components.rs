//! The strongly connected components of one cluster, and every step out of them.
//!
//! Reachability is built on this record alone.

use super::bellman_ford::TaggedCost;
use super::crossings::{Crossing, Crossings};
use super::digraph::{Digraph, sort_distinct};
use crate::base::disjoint_sets::DisjointSets;
use crate::navigation::graph::{BodyGraph, Slot, StackIndex};

/// One step out of the cluster, which stands for a whole entrance that has no door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct BorderStep {
    pub slot: u16,
    /// The far end's stack, cell and floor.
    pub stack: StackIndex,
    pub cell: u8,
    pub floor: i32,
    /// Whether the step can be taken outwards, and whether it can be taken inwards.
    pub leaves: bool,
    pub arrives: bool,
    /// The far end is of another region.
    pub foreign: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Components {
    /// Each slot's component. Empty if there is only one.
    of_slot: Box<[u16]>,
    pub count: usize,
    /// One-way edges between components, as `[from, to]`.
    pub one_way_edges: Box<[[u16; 2]]>,
    /// A step that only arrives from the same region is listed by the cluster that it leaves.
    pub borders: Box<[BorderStep]>,
}

impl Components {
    /// `weak` holds the weakly connected components of `steps`. If the steps are `symmetric`, those
    /// are the strong ones too.
    pub(super) fn new(
        slots: &[Slot],
        steps: &Digraph<TaggedCost>,
        weak: &mut DisjointSets,
        symmetric: bool,
    ) -> Self {
        let strong = (!symmetric).then(|| steps.strong_components().0);
        let (mut numbers, mut count) = (vec![u16::MAX; slots.len()], 0);
        let mut of_slot = vec![0; slots.len()].into_boxed_slice();
        for (at, _) in slots.iter().enumerate().filter(|(_, slot)| slot.is_own()) {
            let set = strong.as_ref().map_or_else(|| weak.find(at), |strong| strong[at] as usize);
            let number = &mut numbers[set];
            if *number == u16::MAX {
                (*number, count) = (count as u16, count + 1);
            }
            of_slot[at] = *number;
        }
        if count <= 1 {
            return Self { count, ..Self::default() };
        }
        let pairs = steps.all().map(|(from, to, _)| [from, to].map(|slot| of_slot[slot as usize]));
        let mut one_way_edges: Vec<_> =
            if symmetric { Vec::new() } else { pairs.filter(|[a, b]| a != b).collect() };
        sort_distinct(&mut one_way_edges);
        Self { of_slot, count, one_way_edges: one_way_edges.into(), ..Self::default() }
    }

    pub(super) fn add_borders(&mut self, crossings: &Crossings, graph: &BodyGraph) {
        let entrances = crossings.each_entrance().filter(|crossing| !crossing.at_door);
        let borders = entrances.map(|&Crossing { here, there, leaves, arrives, .. }| {
            let end @ Slot { cell, floor, .. } = graph.slot(there);
            let (slot, stack, foreign) = (here.slot, there.stack, end.is_ghost());
            BorderStep { slot, stack, cell, floor, leaves, arrives, foreign }
        });
        self.borders = borders.filter(|border| border.leaves || border.foreign).collect();
    }

    #[inline]
    pub(crate) fn of(&self, slot: u16) -> u16 {
        self.of_slot.get(usize::from(slot)).copied().unwrap_or(0)
    }

    /// Whether both have the same components, with the same edges between them and out of them.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.count, &self.of_slot, &self.one_way_edges, &self.borders)
            == (other.count, &other.of_slot, &other.one_way_edges, &other.borders)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.of_slot)
            + size_of_val(&*self.one_way_edges)
            + size_of_val(&*self.borders)
    }
}
