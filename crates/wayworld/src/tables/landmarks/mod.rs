//! Distances from landmarks to terminals, as a lower bound on the cost between two of them
//! (Goldberg and Harrelson, "Computing the shortest path: A* search meets graph theory", 2005).
//!
//! They are measured on the plain hierarchy with every way taken as two-way, over the loaded part
//! of one aligned block of regions.

mod survey;

use std::sync::Arc;

pub(crate) use survey::Survey;

use super::{DistrictIndex, RegionTables, Rules, Tier};
use crate::graph::Spot;
use crate::space::RegionKey;

const LANDMARKS: usize = 15;
/// Regions along each side of a block. The origin is in the middle of one.
const BLOCK_SIDE: i32 = 8;

pub(crate) fn block_of(key: RegionKey) -> [i32; 2] {
    [key.x, key.z].map(|v| (v + BLOCK_SIDE / 2).div_euclid(BLOCK_SIDE))
}

/// A node's distance from each landmark, and then the number of the connected part that those
/// landmarks are in, or 0 if it has none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Mark([u16; LANDMARKS + 1]);

impl Mark {
    const FAR: Self = {
        let mut far = [i16::MAX as u16; LANDMARKS + 1];
        far[LANDMARKS] = 0;
        Self(far)
    };

    /// The nearer, for each landmark, of this and of `other` plus `cost` units.
    #[inline]
    fn or_via(&self, other: &Self, cost: f32) -> Self {
        let via = |lane: usize| {
            (self.0[lane] as i16).min((other.0[lane] as i16).saturating_add(cost as i16))
        };
        let mut mark = std::array::from_fn(|lane| via(lane) as u16);
        mark[LANDMARKS] = other.part();
        Self(mark)
    }

    fn part(&self) -> u16 {
        self.0[LANDMARKS]
    }
}

/// The range of the marks of a search's targets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bearing {
    low: Mark,
    high: Mark,
    block: [i32; 2],
    scale: f32,
}

impl Bearing {
    /// `None` if the node has no landmarks. `joined` are the terminals of its live district that
    /// have a way to it, each with the cost.
    pub(crate) fn of(
        region: &RegionTables,
        rules: &Rules,
        spot: Spot,
        joined: impl Iterator<Item = (usize, f32)>,
    ) -> Option<Self> {
        let (marks, index) = (region.marks.as_ref()?, DistrictIndex::of(spot.stack).0);
        let mark = match region.shares_district(index) {
            true => joined.fold(Mark::FAR, |mark, (terminal, cost)| {
                mark.or_via(&marks.plain[index.get()][terminal], cost / marks.scale)
            }),
            false => marks.measure(region, rules, spot),
        };
        (mark.part() != 0).then_some(Self {
            low: mark,
            high: mark,
            block: block_of(region.key),
            scale: marks.scale,
        })
    }

    /// `None` if the two have different landmarks.
    pub(crate) fn union(mut self, other: Self) -> Option<Self> {
        for lane in 0..LANDMARKS {
            self.low.0[lane] = self.low.0[lane].min(other.low.0[lane]);
            self.high.0[lane] = self.high.0[lane].max(other.high.0[lane]);
        }
        ((self.block, self.low.part()) == (other.block, other.low.part())).then_some(self)
    }

    /// The marks of a district's live terminals; none if they can't be compared with this.
    #[inline]
    pub(crate) fn marks_in<'a>(
        &self,
        region: &'a RegionTables,
        index: DistrictIndex,
    ) -> &'a [Mark] {
        let marks = region.marks.as_ref().filter(|_| block_of(region.key) == self.block);
        marks.map_or(&[], |marks| &marks.live[index.get()])
    }

    /// About the least cost from a marked node to a target, in cells.
    #[inline]
    pub(crate) fn bound(&self, mark: &Mark) -> f32 {
        let mut gap = 0;
        for lane in 0..=LANDMARKS {
            let apart = self.low.0[lane].saturating_sub(mark.0[lane])
                | mark.0[lane].saturating_sub(self.high.0[lane]);
            // Distances stay below 2¹⁵, and baseline x86-64 has only a signed 16-bit maximum.
            gap = gap.max(apart as i16);
        }
        if mark.part() == self.low.part() { f32::from(gap) * self.scale } else { 0.0 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RegionMarks {
    /// Cells in one unit of a mark.
    scale: f32,
    /// For each district, a mark for each terminal.
    plain: Vec<Arc<[Mark]>>,
    live: Vec<Arc<[Mark]>>,
}

impl RegionMarks {
    /// Works out the marks of a district's live terminals from those of its plain ones.
    pub(super) fn follow(&mut self, region: &RegionTables, rules: &Rules, index: DistrictIndex) {
        if region.shares_district(index) {
            self.live[index.get()] = Arc::clone(&self.plain[index.get()]);
            return;
        }
        let district = &region.live.districts[index.get()];
        let mark = |vertex: u16| {
            let vertex = district.vertices[usize::from(vertex)];
            let spot = Spot { stack: vertex.stack, slot: vertex.slot };
            match region.tier(Tier::Plain).terminal_at(spot) {
                Some((_, terminal)) => self.plain[index.get()][usize::from(terminal)],
                None => self.measure(region, rules, spot),
            }
        };
        self.live[index.get()] = district.terminals.iter().map(|t| mark(t.vertex)).collect();
    }

    /// The mark of any node.
    fn measure(&self, region: &RegionTables, rules: &Rules, spot: Spot) -> Mark {
        let (plain, index) = (region.tier(Tier::Plain), DistrictIndex::of(spot.stack).0);
        let marks = &self.plain[index.get()];
        let mut mark = Mark::FAR;
        plain.join(rules, spot, false, |terminal, cost| {
            mark = mark.or_via(&marks[usize::from(terminal)], cost / self.scale)
        });
        mark
    }

    pub(super) fn bytes(&self) -> usize {
        let apart =
            self.live.iter().zip(&self.plain).filter(|(live, plain)| !Arc::ptr_eq(live, plain));
        self.plain.iter().chain(apart.map(|pair| pair.0)).map(|marks| size_of_val(&**marks)).sum()
    }
}
