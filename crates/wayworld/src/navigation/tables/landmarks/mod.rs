//! Distances from landmarks to terminals, as a lower bound on the cost between two of them
//! (Goldberg and Harrelson, "Computing the shortest path: A* search meets graph theory", 2005).
//!
//! They are measured on the plain hierarchy with every way taken as two-way, over the loaded part
//! of one aligned block of regions.

mod survey;

use std::array::from_fn;
use std::sync::Arc;

pub(crate) use survey::Survey;

use super::{DistrictIndex, LANES, RegionTables, Rules, Tier};
use crate::base::space::RegionKey;
use crate::navigation::graph::Spot;

const LANDMARKS: usize = 15;
/// Regions along each side of a block. The origin is in the middle of one.
const BLOCK_SIDE: i32 = 8;

pub(crate) fn block_of(key: RegionKey) -> [i32; 2] {
    [key.x, key.z].map(|v| (v + BLOCK_SIDE / 2).div_euclid(BLOCK_SIDE))
}

/// A node's distance from each landmark, and then the number of the connected part that those
/// landmarks are in, or 0 if it has none.
type Mark = [i16; LANDMARKS + 1];

/// The marks of eight terminals, landmark by landmark.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Marks([[i16; LANES]; LANDMARKS + 1]);

impl Marks {
    fn list(count: usize, mut mark: impl FnMut(usize) -> Mark) -> Arc<[Self]> {
        let block = |first: usize| {
            let mut block = Self::default();
            for terminal in first..count.min(first + LANES) {
                let rows = block.0.iter_mut().zip(mark(terminal));
                rows.for_each(|(row, distance)| row[terminal - first] = distance);
            }
            block
        };
        (0..count).step_by(LANES).map(block).collect()
    }

    fn get(list: &[Self], terminal: usize) -> Mark {
        list[terminal / LANES].0.map(|row| row[terminal % LANES])
    }
}

/// What landmarks say of a search's targets. A route ends by way of a terminal that leads to one,
/// so for each landmark it is enough to know two extremes over those terminals.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bearing {
    /// The least of a terminal's distance plus its cost to a target.
    low: [i16; LANDMARKS],
    /// The greatest of its distance less that cost.
    high: [i16; LANDMARKS],
    part: i16,
    block: [i32; 2],
    scale: f32,
}

impl Bearing {
    /// `costs` are from each live terminal of a district to a target. `None` if those that have a
    /// way have no landmarks, or different ones.
    pub(crate) fn of(
        region: &RegionTables,
        index: DistrictIndex,
        costs: &[[f32; LANES]],
    ) -> Option<Self> {
        let marks = region.marks.as_ref()?;
        Self::by_way_of(&marks.live[index.get()], costs, block_of(region.key), marks.scale)
    }

    fn by_way_of(
        marks: &[Marks],
        costs: &[[f32; LANES]],
        block: [i32; 2],
        scale: f32,
    ) -> Option<Self> {
        let (mut low, mut high) = ([[i16::MAX; LANES]; LANDMARKS], [[i16::MIN; LANES]; LANDMARKS]);
        let (mut least_part, mut most_part, per_cell) = (i16::MAX, 0, 1.0 / scale);
        for (Marks(rows), costs) in marks.iter().zip(costs) {
            let mut units = [i16::MAX; LANES];
            for lane in (0..LANES).filter(|&lane| costs[lane] < f32::INFINITY) {
                let part = rows[LANDMARKS][lane];
                (least_part, most_part) = (least_part.min(part), most_part.max(part));
                units[lane] = (costs[lane] * per_cell) as i16;
            }
            for landmark in 0..LANDMARKS {
                let (low, high, row) = (&mut low[landmark], &mut high[landmark], &rows[landmark]);
                *low = from_fn(|lane| low[lane].min(row[lane].saturating_add(units[lane])));
                *high = from_fn(|lane| high[lane].max(row[lane].saturating_sub(units[lane])));
            }
        }
        (least_part == most_part && most_part != 0).then(|| Self {
            low: low.map(|row| row.into_iter().fold(i16::MAX, i16::min)),
            high: high.map(|row| row.into_iter().fold(i16::MIN, i16::max)),
            part: most_part,
            block,
            scale,
        })
    }

    /// `None` if the two have different landmarks.
    pub(crate) fn union(self, other: Self) -> Option<Self> {
        ((self.block, self.part) == (other.block, other.part)).then(|| Self {
            low: from_fn(|landmark| self.low[landmark].min(other.low[landmark])),
            high: from_fn(|landmark| self.high[landmark].max(other.high[landmark])),
            ..self
        })
    }

    /// The marks of a district's live terminals; none if they can't be compared with this.
    #[inline]
    pub(crate) fn marks_in<'a>(
        &self,
        region: &'a RegionTables,
        index: DistrictIndex,
    ) -> &'a [Marks] {
        let marks = region.marks.as_ref().filter(|_| block_of(region.key) == self.block);
        marks.map_or(&[], |marks| &marks.live[index.get()])
    }

    /// About the least cost from each of eight terminals to a target, in cells.
    #[inline(always)]
    pub(crate) fn bounds(&self, Marks(rows): &Marks) -> [f32; LANES] {
        let (mut gaps, mut bounds) = ([0_i16; LANES], [0.0; LANES]);
        for (landmark, row) in rows[..LANDMARKS].iter().enumerate() {
            let (low, high) = (self.low[landmark], self.high[landmark]);
            for lane in 0..LANES {
                let gap = low.saturating_sub(row[lane]).max(row[lane].saturating_sub(high));
                gaps[lane] = gaps[lane].max(gap);
            }
        }
        for lane in 0..LANES {
            let gap = if rows[LANDMARKS][lane] == self.part { gaps[lane] } else { 0 };
            bounds[lane] = f32::from(gap) * self.scale;
        }
        bounds
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RegionMarks {
    /// Cells in one unit of a mark.
    scale: f32,
    /// For each district, a mark for each terminal.
    plain: Vec<Arc<[Marks]>>,
    live: Vec<Arc<[Marks]>>,
}

impl RegionMarks {
    /// Works out the marks of a district's live terminals from those of its plain ones.
    pub(super) fn follow(&mut self, region: &RegionTables, rules: &Rules, index: DistrictIndex) {
        if region.shares_district(index) {
            self.live[index.get()] = Arc::clone(&self.plain[index.get()]);
            return;
        }
        let district = &region.live.districts[index.get()];
        let mark = |terminal: usize| {
            let vertex = district.vertices[usize::from(district.terminals[terminal].vertex)];
            let spot = Spot { stack: vertex.stack, slot: vertex.slot };
            match region.tier(Tier::Plain).terminal_at(spot) {
                Some((_, terminal)) => Marks::get(&self.plain[index.get()], terminal.into()),
                None => self.measure(region, rules, spot),
            }
        };
        self.live[index.get()] = Marks::list(district.terminals.len(), mark);
    }

    /// The mark of any node.
    fn measure(&self, region: &RegionTables, rules: &Rules, spot: Spot) -> Mark {
        let (plain, index) = (region.tier(Tier::Plain), DistrictIndex::of(spot.stack).0);
        let marks = &self.plain[index.get()];
        let mut costs = vec![[f32::INFINITY; LANES]; marks.len()];
        plain.join(rules, spot, false, |terminal, cost| {
            let known = &mut costs.as_flattened_mut()[usize::from(terminal)];
            *known = known.min(cost);
        });
        Bearing::by_way_of(marks, &costs, [0; 2], self.scale).map_or_else(Mark::default, |own| {
            from_fn(|landmark| own.low.get(landmark).copied().unwrap_or(own.part))
        })
    }

    pub(super) fn bytes(&self) -> usize {
        let apart =
            self.live.iter().zip(&self.plain).filter(|(live, plain)| !Arc::ptr_eq(live, plain));
        self.plain.iter().chain(apart.map(|pair| pair.0)).map(|marks| size_of_val(&**marks)).sum()
    }
}
