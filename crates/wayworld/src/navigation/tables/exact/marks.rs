//! Distances from landmarks to every node, as a bound that is never too high.
//!
//! They are measured over the loaded part of one block of regions, without doors, blocks and
//! paint, and with every way taken as two-way. A route that leaves that land could be cheaper
//! than they say, so each node also has its distance from the edge of it.

use crate::navigation::graph::Spot;
use crate::navigation::tables::{Cost, RegionTables, Rules, block_of, prefetch};

pub(super) const LANDMARKS: usize = 31;
pub(super) const BYTES_PER_NODE: usize = size_of::<Mark>();

/// A node's distance from each landmark, and then from the edge in cheapest steps. Each is rounded
/// down, and stops at the greatest number.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Mark(pub [u16; LANDMARKS + 1]);

#[derive(Debug)]
pub(crate) struct NodeMarks {
    /// The cost in one unit of distance from a landmark.
    pub(super) scale: Cost,
    /// For each stack, a mark for each slot.
    pub(super) stacks: Vec<Box<[Mark]>>,
}

impl NodeMarks {
    #[inline(always)]
    fn get(&self, spot: Spot) -> &Mark {
        &self.stacks[spot.stack.get()][usize::from(spot.slot)]
    }

    /// Has a node's mark fetched from memory.
    #[inline(always)]
    pub(crate) fn ask_for(&self, spot: Spot) {
        prefetch(self.get(spot));
    }
}

/// The range of the marks of a search's targets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeBearing {
    low: Mark,
    high: Mark,
    to_edge: u16,
    block: [i32; 2],
}

impl NodeBearing {
    /// `None` if the node has no landmarks.
    pub(crate) fn of(region: &RegionTables, spot: Spot) -> Option<Self> {
        let mark = *region.exact.as_ref()?.marks.as_ref()?.get(spot);
        let (mut low, mut high) = (mark, mark);
        (low.0[LANDMARKS], high.0[LANDMARKS]) = (0, u16::MAX);
        Some(Self { low, high, to_edge: mark.0[LANDMARKS], block: block_of(region.key) })
    }

    /// `None` if the two have different landmarks.
    pub(crate) fn union(mut self, other: Self) -> Option<Self> {
        for lane in 0..LANDMARKS {
            self.low.0[lane] = self.low.0[lane].min(other.low.0[lane]);
            self.high.0[lane] = self.high.0[lane].max(other.high.0[lane]);
        }
        self.to_edge = self.to_edge.min(other.to_edge);
        (self.block == other.block).then_some(self)
    }

    /// A region's marks, if they can be compared with this.
    #[inline]
    pub(crate) fn marks_in<'a>(&self, region: &'a RegionTables) -> Option<&'a NodeMarks> {
        region.exact.as_ref()?.marks.as_deref().filter(|_| block_of(region.key) == self.block)
    }

    /// The least that a route from a node to a target can cost.
    #[inline(always)]
    pub(crate) fn bound(&self, rules: &Rules, marks: &NodeMarks, spot: Spot) -> Cost {
        let (Mark(own), mut gap) = (marks.get(spot), 0);
        for (lane, &own) in own.iter().enumerate() {
            gap = gap
                .max(self.low.0[lane].saturating_sub(own) | own.saturating_sub(self.high.0[lane]));
        }
        let by_edge = (Cost::from(own[LANDMARKS]) + Cost::from(self.to_edge)) * rules.least_step();
        (Cost::from(gap.saturating_sub(1)) * marks.scale).min(by_edge)
    }
}
