//! The ALT heuristic of the search over terminals (Goldberg and Harrelson, "Computing the shortest
//! path: A* search meets graph theory", 2005).
//!
//! Each terminal stores its distance from a *set* of 15 landmarks, and in a large world from several
//! sets. By the triangle inequality, the difference
//! between two terminals' distances from a landmark is a lower bound on the cost between them.
//!
//! Distances are measured over all loaded land, on the base hierarchy, so that blocks, doors and
//! paint leave them valid. They can be compared only within one connected component.
//!
//! Where most edges can be taken back at the same cost, all are measured as if they could, so each
//! distance bounds routes both towards and away from its landmark. Otherwise the distances are *directed*: from the even landmarks and
//! to the odd ones, with one bound each. That is what tells a search on a mountain which slopes
//! lead nowhere.

mod builder;

pub(crate) use builder::Survey;

use std::array::from_fn;
use std::sync::Arc;

use super::bellman_ford::LANES;
use super::district::DistrictIndex;
use super::hierarchy::Hierarchy;
use super::rules::Rules;
use super::surface::Tier;
use crate::navigation::graph::Spot;

pub(super) const LANDMARKS: usize = 15;

/// Whether directed distances are from a landmark, rather than to it.
pub(super) fn is_outward(landmark: usize) -> bool {
    landmark.is_multiple_of(2)
}

/// A node's distance from each landmark, or `i16::MAX` if there is no path. The last entry numbers
/// the connected component that those landmarks are in, or is 0 if the node has none.
pub(super) type TerminalDistances = [i16; LANDMARKS + 1];

/// The [`TerminalDistances`] of eight terminals, transposed for SIMD: a row for each landmark.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct DistanceRows([[i16; LANES]; LANDMARKS + 1]);

impl DistanceRows {
    fn list(count: usize, mut distances: impl FnMut(usize) -> TerminalDistances) -> Arc<[Self]> {
        let eight = |first: usize| {
            let mut eight = Self::default();
            for terminal in first..count.min(first + LANES) {
                let rows = eight.0.iter_mut().zip(distances(terminal));
                rows.for_each(|(row, distance)| row[terminal - first] = distance);
            }
            eight
        };
        (0..count).step_by(LANES).map(eight).collect()
    }

    fn get(list: &[Self], terminal: usize) -> TerminalDistances {
        list[terminal / LANES].0.map(|row| row[terminal % LANES])
    }
}

/// The ALT heuristic for one search's targets. A route ends through some terminal near a target, so
/// two extremes over those terminals are enough for each landmark.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AltHeuristic {
    /// The minimum of a terminal's distance from the landmark plus its cost to a target.
    low: [i16; LANDMARKS],
    /// The maximum of that distance minus that cost.
    high: [i16; LANDMARKS],
    component: i16,
    /// Cells in one unit of distance.
    scale: f32,
}

impl AltHeuristic {
    /// `costs` lead to a target from the terminals whose distances are `rows`, in the region that
    /// has `marks`. `None` unless all terminals with a finite cost have the same landmarks.
    pub(crate) fn of(
        marks: &RegionLandmarks,
        rows: &[DistanceRows],
        costs: &[[f32; LANES]],
    ) -> Option<Self> {
        let &RegionLandmarks { is_directed, scale, .. } = marks;
        let (mut low, mut high) = ([[i16::MAX; LANES]; LANDMARKS], [[i16::MIN; LANES]; LANDMARKS]);
        let (mut min_component, mut max_component, per_cell) = (i16::MAX, 0, 1.0 / scale);
        for (DistanceRows(rows), costs) in rows.iter().zip(costs) {
            let mut units = [i16::MAX; LANES];
            for lane in (0..LANES).filter(|&lane| costs[lane] < f32::INFINITY) {
                let component = rows[LANDMARKS][lane];
                (min_component, max_component) =
                    (min_component.min(component), max_component.max(component));
                units[lane] = (costs[lane] * per_cell) as i16;
            }
            for landmark in 0..LANDMARKS {
                let (low, high, row) = (&mut low[landmark], &mut high[landmark], &rows[landmark]);
                *low = from_fn(|lane| low[lane].min(row[lane].saturating_add(units[lane])));
                *high = from_fn(|lane| high[lane].max(row[lane].saturating_sub(units[lane])));
            }
        }
        // A directed distance gives only one bound, so the other extreme is set to bound nothing.
        let low = from_fn(|at| match is_directed && !is_outward(at) {
            true => i16::MIN,
            false => low[at].into_iter().fold(i16::MAX, i16::min),
        });
        let high = from_fn(|at| match is_directed && is_outward(at) {
            true => i16::MAX,
            false => high[at].into_iter().fold(i16::MIN, i16::max),
        });
        let is_usable = min_component == max_component && max_component != 0;
        is_usable.then_some(Self { low, high, component: max_component, scale })
    }

    /// The heuristic for the targets of both, or `None` if they have different landmarks.
    pub(crate) fn union(self, other: Self) -> Option<Self> {
        (self.component == other.component).then(|| Self {
            low: from_fn(|landmark| self.low[landmark].min(other.low[landmark])),
            high: from_fn(|landmark| self.high[landmark].max(other.high[landmark])),
            ..self
        })
    }

    /// A lower bound, up to rounding, on the cost in cells from each of eight terminals to a
    /// target.
    #[inline(always)]
    pub(crate) fn lower_bounds(&self, DistanceRows(rows): &DistanceRows) -> [f32; LANES] {
        let (mut gaps, mut bounds) = ([0_i16; LANES], [0.0; LANES]);
        for (landmark, row) in rows[..LANDMARKS].iter().enumerate() {
            let (low, high) = (self.low[landmark], self.high[landmark]);
            for lane in 0..LANES {
                let gap = low.saturating_sub(row[lane]).max(row[lane].saturating_sub(high));
                gaps[lane] = gaps[lane].max(gap);
            }
        }
        for lane in 0..LANES {
            let gap = if rows[LANDMARKS][lane] == self.component { gaps[lane] } else { 0 };
            bounds[lane] = f32::from(gap) * self.scale;
        }
        bounds
    }
}

/// The distances of one region's terminals from one set of landmarks.
#[derive(Clone, Debug)]
pub(crate) struct RegionLandmarks {
    pub is_directed: bool,
    /// Cells in one unit of distance.
    scale: f32,
    /// For each district, the distances of its terminals in each hierarchy.
    base: Vec<Arc<[DistanceRows]>>,
    live: Vec<Arc<[DistanceRows]>>,
}

impl RegionLandmarks {
    /// The distance in cells between a base terminal and the nearest of these landmarks.
    fn nearest(&self, index: DistrictIndex, terminal: u16) -> f32 {
        let distances = DistanceRows::get(&self.base[index.get()], terminal.into());
        f32::from(distances[..LANDMARKS].iter().copied().fold(i16::MAX, i16::min)) * self.scale
    }

    /// The distances of a district's terminals.
    #[inline]
    pub(crate) fn rows(&self, tier: Tier, index: DistrictIndex) -> &[DistanceRows] {
        &(if tier == Tier::Base { &self.base } else { &self.live })[index.get()]
    }

    /// Derives the distances of a district's live terminals from those of its base terminals.
    pub(super) fn derive_live(
        &mut self,
        base: &Hierarchy,
        live: &Hierarchy,
        rules: &Rules,
        index: DistrictIndex,
    ) {
        if Arc::ptr_eq(&base.districts[index.get()], &live.districts[index.get()]) {
            self.live[index.get()] = Arc::clone(&self.base[index.get()]);
            return;
        }
        let district = &live.districts[index.get()];
        let distances = |terminal: usize| {
            let vertex = district.vertices[usize::from(district.terminals[terminal].vertex)];
            let spot = Spot { stack: vertex.stack, slot: vertex.slot };
            match base.terminal_at(spot) {
                Some((_, terminal)) => DistanceRows::get(&self.base[index.get()], terminal.into()),
                None => self.measure(base, rules, spot),
            }
        };
        self.live[index.get()] = DistanceRows::list(district.terminals.len(), distances);
    }

    /// The distances of any node, by way of the base terminals of its district.
    fn measure(&self, base: &Hierarchy, rules: &Rules, spot: Spot) -> TerminalDistances {
        let marks = &self.base[DistrictIndex::of(spot.stack).get()];
        let (mut distances, per_cell) = ([i16::MAX; LANDMARKS + 1], 1.0 / self.scale);
        let mut component = None;
        let is_symmetric = base.districts[DistrictIndex::of(spot.stack).get()].is_symmetric();
        let sides = 1 + usize::from(self.is_directed || !is_symmetric);
        for is_arriving in [true, false].into_iter().take(sides) {
            base.each_terminal_cost(rules, spot, !is_arriving, |terminal, cost| {
                let known = DistanceRows::get(marks, terminal.into());
                for at in
                    (0..LANDMARKS).filter(|&at| !self.is_directed || is_outward(at) == is_arriving)
                {
                    distances[at] =
                        distances[at].min(known[at].saturating_add((cost * per_cell) as i16));
                }
                // By one-way steps, the node may touch two components.
                let agrees = component.is_none_or(|own| own == known[LANDMARKS]);
                component = Some(if agrees { known[LANDMARKS] } else { 0 });
            });
        }
        distances[LANDMARKS] = component.unwrap_or(0);
        distances
    }

    pub(super) fn bytes(&self) -> usize {
        let pairs = self.live.iter().zip(&self.base);
        let unshared = pairs.filter(|(live, base)| !Arc::ptr_eq(live, base)).map(|(live, _)| live);
        self.base.iter().chain(unshared).map(|rows| size_of_val(&**rows)).sum()
    }
}
