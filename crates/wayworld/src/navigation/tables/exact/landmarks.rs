//! The ALT heuristic of exact search (Goldberg and Harrelson, 2005), from each node's distances to
//! 31 landmarks. It never overestimates.
//!
//! Distances are measured over the loaded part of one block of regions, without doors, blocks or
//! paint. Every step is taken as two-way, unless many are not: distances are then *directed*, from the
//! even landmarks and to the odd ones. A route that leaves the measured land could be
//! cheaper than they imply. So each node also has its distance from that land's border, which caps
//! the heuristic.

use crate::base::space::RegionKey;
use crate::navigation::graph::Spot;
use crate::navigation::tables::landmarks::is_outward;
use crate::navigation::tables::{Cost, Rules, prefetch};

pub(super) const NODE_LANDMARKS: usize = 31;

/// A node's distance from each landmark, and last its distance from the border in cheapest steps.
/// Each is rounded down and saturates. Together they fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct NodeDistances(pub [u16; NODE_LANDMARKS + 1]);

/// The landmark distances of one region's nodes.
#[derive(Debug)]
pub(crate) struct NodeLandmarks {
    pub(super) block: [i32; 2],
    pub(super) is_directed: bool,
    /// The cost in one unit of distance from a landmark.
    pub(super) scale: Cost,
    /// For each stack, an entry for each slot.
    pub(super) stacks: Vec<Box<[NodeDistances]>>,
}

impl NodeLandmarks {
    #[inline(always)]
    fn get(&self, spot: Spot) -> &NodeDistances {
        &self.stacks[spot.stack.get()][usize::from(spot.slot)]
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, spot: Spot) {
        prefetch(self.get(spot));
    }
}

/// The heuristic for one search: the least and greatest distances of its targets from each
/// landmark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeAltHeuristic {
    low: NodeDistances,
    high: NodeDistances,
    /// The least distance of a target from the border.
    to_border: u16,
    block: [i32; 2],
}

impl NodeAltHeuristic {
    /// The heuristic for one target.
    pub(crate) fn of(marks: &NodeLandmarks, target: Spot) -> Self {
        let distances = *marks.get(target);
        let (mut low, mut high) = (distances, distances);
        (low.0[NODE_LANDMARKS], high.0[NODE_LANDMARKS]) = (0, u16::MAX);
        // A directed distance gives one bound, so the other extreme is set to bound nothing.
        for lane in (0..NODE_LANDMARKS).filter(|_| marks.is_directed) {
            match is_outward(lane) {
                true => high.0[lane] = u16::MAX,
                false => low.0[lane] = 0,
            }
        }
        Self { low, high, to_border: distances.0[NODE_LANDMARKS], block: marks.block }
    }

    /// The heuristic for the targets of both, or `None` if they have different landmarks.
    pub(crate) fn union(mut self, other: Self) -> Option<Self> {
        for lane in 0..NODE_LANDMARKS {
            self.low.0[lane] = self.low.0[lane].min(other.low.0[lane]);
            self.high.0[lane] = self.high.0[lane].max(other.high.0[lane]);
        }
        self.to_border = self.to_border.min(other.to_border);
        (self.block == other.block).then_some(self)
    }

    /// The least that a route from a node to a target can cost. It is 0 in another block.
    #[inline(always)]
    pub(crate) fn lower_bound(&self, rules: &Rules, marks: &NodeLandmarks, spot: Spot) -> Cost {
        if marks.block != self.block {
            return 0;
        }
        let (NodeDistances(own), mut gap) = (marks.get(spot), 0);
        for (lane, &own) in own.iter().enumerate() {
            gap = gap
                .max(self.low.0[lane].saturating_sub(own) | own.saturating_sub(self.high.0[lane]));
        }
        let by_border =
            (Cost::from(own[NODE_LANDMARKS]) + Cost::from(self.to_border)) * rules.least_step();
        // One unit comes off for the rounding of the two distances.
        (Cost::from(gap.saturating_sub(1)) * marks.scale).min(by_border)
    }
}

/// The `[x, z]` of the block of 8×8 regions that shares its landmarks with this one. The origin is
/// in the middle of a block.
pub(crate) fn block_of(key: RegionKey) -> [i32; 2] {
    const SIDE: i32 = 8;
    [key.x, key.z].map(|v| (v + SIDE / 2).div_euclid(SIDE))
}
