//! The strongly connected parts of one cluster, and every way out of them.
//!
//! Gates may be thinned, but this is complete, and reachability is built on it alone.

use super::crossings::Crossings;
use super::digraph::{Digraph, Sets};
use super::spread::Hop;
use crate::navigation::graph::{Slot, StackIndex};

/// In a thinned cluster, a part of this many nodes is taken to be well served by gates.
const FIRM: usize = 48;

/// One step of a run of crossings that no door is at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Border {
    pub slot: u16,
    /// The far end.
    pub stack: StackIndex,
    pub cell: u8,
    pub floor: i32,
    pub leaves: bool,
    pub arrives: bool,
    /// The far end is of another region.
    pub foreign: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Parts {
    /// Empty if there is only one.
    of_slot: Box<[u16]>,
    pub count: usize,
    /// Pairs of parts with a step from the first to the second.
    pub descents: Box<[[u16; 2]]>,
    /// Those that only arrive from the same region are left to the other side.
    pub borders: Box<[Border]>,
    /// For each part, if the cluster's gates are thinned; otherwise empty.
    firm: Box<[bool]>,
}

impl Parts {
    /// `weak` has the weakly connected parts of `steps`, which are the strong ones if it is `symmetric`.
    pub(super) fn new(
        slots: &[Slot],
        steps: &Digraph<Hop>,
        weak: &mut Sets,
        symmetric: bool,
    ) -> Self {
        let strong = (!symmetric).then(|| steps.strong_components().0);
        let (mut numbers, mut of_slot, mut count) =
            (vec![u16::MAX; slots.len()], vec![0; slots.len()], 0);
        for (at, _) in slots.iter().enumerate().filter(|(_, slot)| slot.is_own()) {
            let number = &mut numbers
                [strong.as_ref().map_or_else(|| weak.find(at), |strong| strong[at] as usize)];
            if *number == u16::MAX {
                (*number, count) = (count as u16, count + 1);
            }
            of_slot[at] = *number;
        }
        if count <= 1 {
            return Self { count, ..Self::default() };
        }
        let pairs = steps.all().map(|(from, to, _)| [from, to].map(|slot| of_slot[slot as usize]));
        let mut descents: Vec<_> =
            if symmetric { Vec::new() } else { pairs.filter(|[a, b]| a != b).collect() };
        descents.sort_unstable();
        descents.dedup();
        Self { of_slot: of_slot.into(), count, descents: descents.into(), ..Self::default() }
    }

    pub(super) fn add_borders(
        &mut self,
        slots: &[Slot],
        crossings: &Crossings,
        far: impl Fn(crate::navigation::graph::Spot) -> Slot,
    ) {
        let borders = crossings.each_run().filter(|crossing| !crossing.guarded).map(|crossing| {
            let (end, slot) = (far(crossing.there), crossing.here.slot);
            let (leaves, arrives, foreign) = (crossing.leaves, crossing.arrives, end.is_ghost());
            Border {
                slot,
                stack: crossing.there.stack,
                cell: end.cell,
                floor: end.floor,
                leaves,
                arrives,
                foreign,
            }
        });
        self.borders = borders.filter(|border| border.leaves || border.foreign).collect();
        if crossings.thinned {
            let mut sizes = vec![0; self.count];
            (0..)
                .zip(slots)
                .filter(|(_, slot)| slot.is_own())
                .for_each(|(at, _)| sizes[usize::from(self.of(at))] += 1);
            self.firm = sizes.into_iter().map(|size: usize| size >= FIRM).collect();
        }
    }

    #[inline]
    pub(crate) fn of(&self, slot: u16) -> u16 {
        self.of_slot.get(usize::from(slot)).copied().unwrap_or(0)
    }

    /// Whether a node can be expected to have good ways to and from the gates.
    pub(crate) fn is_firm(&self, slot: u16) -> bool {
        self.firm.get(usize::from(self.of(slot))).copied().unwrap_or(true)
    }

    /// Whether both have the same parts, joined alike to each other and to what is outside.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.count, &self.of_slot, &self.descents, &self.borders)
            == (other.count, &other.of_slot, &other.descents, &other.borders)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.of_slot)
            + size_of_val(&*self.descents)
            + size_of_val(&*self.borders)
            + size_of_val(&*self.firm)
    }
}
