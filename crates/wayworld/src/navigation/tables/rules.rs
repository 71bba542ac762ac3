//! A profile's costs as integers, so that sums are the same on every platform.

use std::hint::select_unpredictable;

use super::profile::Profile;
use crate::base::space::{Column, Direction, Grid, Lattice, Layers};
use crate::level::terrain::{Palette, TerrainKind};
use crate::navigation::bake::{Layout, WetKinds};
use crate::{Error, Result};

/// A cost in fixed point. A cell is about 2²⁴, so sums have room for 10¹² cells.
pub(crate) type Cost = u64;

/// A node's *weight* is its cost multiplier times this, rounded.
const UNIT_WEIGHT: f64 = 200.0;

const MAX_HEIGHT_COST: f64 = 1000.0;
/// The range of the factor by which terrain can scale an agent's speed.
const MIN_SPEED_FACTOR: f64 = 0.125;
const MAX_SPEED_FACTOR: f64 = 8.0;
/// The default speed factors in water, which a profile can override.
const WADING_SPEED_FACTOR: f64 = 0.6;
const SWIMMING_SPEED_FACTOR: f64 = 0.4;

/// Whether a body walks, wades or swims on a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Wetness {
    Dry,
    Wading,
    Swimming,
}

/// One value for short steps, and one for long steps: diagonals, or their equivalent on hexagons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShortLong<T> {
    pub short: T,
    pub long: T,
}

impl<T> ShortLong<T> {
    /// Picks without a branch, since the two alternate unpredictably along a route.
    #[inline(always)]
    pub(crate) fn get(self, is_long: bool) -> T {
        select_unpredictable(is_long, self.long, self.short)
    }

    #[inline(always)]
    pub(crate) fn map<U>(self, convert: impl Fn(T) -> U) -> ShortLong<U> {
        ShortLong { short: convert(self.short), long: convert(self.long) }
    }
}

/// A profile, checked against a world and turned into integers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rules {
    pub grid: Grid,
    pub body: usize,
    pub layers: Layers,
    /// The weight of each kind of terrain, or 0 where the profile may not go.
    weights: [u16; 256],
    /// Some kind of terrain is closed to the profile.
    pub excludes_any: bool,
    /// The length of a short and of a long step, as integers whose ratio is within 10⁻⁹ of √2 or
    /// √3. This and `least` are arrays because indexing one measures faster in A* than a
    /// `ShortLong`.
    lengths: [Cost; 2],
    /// The cost of a step on the cheapest terrain.
    least: [Cost; 2],
    /// The cost of rising, and of falling, 256 height steps.
    rise: Cost,
    fall: Cost,
    /// The [`Cost`] of one cell at a multiplier of 1.
    per_cell: f64,
    cells_per_cost: f32,
    /// The speed factor of each kind of terrain, up to the last that has one of its own.
    speeds: Vec<Option<f32>>,
    speed_by_cost: bool,
    /// `None` unless the body wades or swims.
    pub wet_kinds: Option<WetKinds>,
    /// The body has jumps or ladders.
    pub has_baked_links: bool,
    /// The body takes no long steps. Their length is then that of the two short steps in their place.
    pub is_four_way: bool,
}

impl Rules {
    pub(crate) fn new(profile: &Profile, layout: &Layout) -> Result<Self> {
        if profile.body.index() >= layout.fits.len() {
            return Err(Error::invalid("the profile's body is of another world"));
        }
        let weights = weights(profile, layout.terrain.palette())?;
        let [short, long] = match layout.grid.lattice {
            Lattice::Square => [33_461, 47_321],
            Lattice::Hex => [40_545, 70_226],
        };
        let fit = &layout.fits[profile.body.index()];
        let lengths = [short, if fit.is_four_way { 2 * short } else { long }];
        let wet_kinds = layout.wet_kinds.filter(|_| fit.enters_water());
        let per_cell = short as f64 * 2.0 * UNIT_WEIGHT;
        let per_step = |name: &str, cost: f64| {
            if !(0.0..=MAX_HEIGHT_COST).contains(&cost) {
                let problem = format!("a {name} cost of {cost} is not 0 to {MAX_HEIGHT_COST}");
                return Err(Error::invalid(problem));
            }
            Ok((cost * layout.grid.height_step * per_cell * 256.0).round() as Cost)
        };
        let min_weight = weights.iter().copied().filter(|&weight| weight > 0).min().unwrap_or(1);
        Ok(Self {
            grid: layout.grid,
            body: profile.body.index(),
            layers: profile.layers,
            weights,
            excludes_any: weights[..layout.terrain.palette().kinds().len()].contains(&0),
            lengths,
            least: lengths.map(|length| length * 2 * Cost::from(min_weight)),
            rise: per_step("rise", profile.rise_cost)?,
            fall: per_step("fall", profile.fall_cost)?,
            per_cell,
            cells_per_cost: (1.0 / per_cell) as f32,
            speeds: speeds(profile, wet_kinds, layout.terrain.palette())?,
            speed_by_cost: profile.speed_by_cost,
            wet_kinds,
            has_baked_links: fit.has_links(),
            is_four_way: fit.is_four_way,
        })
    }

    #[inline]
    pub(crate) fn weight(&self, kind: TerrainKind) -> u16 {
        self.weights[kind.index()]
    }

    pub(crate) fn wetness(&self, kind: TerrainKind) -> Wetness {
        match self.wet_kinds {
            Some(kinds) if kind == kinds.wading => Wetness::Wading,
            Some(kinds) if kind == kinds.swimming => Wetness::Swimming,
            _ => Wetness::Dry,
        }
    }

    /// An agent's speed factor on a node of this kind and weight.
    #[inline]
    pub(crate) fn speed_factor(&self, kind: TerrainKind, weight: impl FnOnce() -> u16) -> f32 {
        match self.speeds.get(kind.index()) {
            Some(&Some(factor)) => factor,
            _ if !self.speed_by_cost => 1.0,
            _ => (Self::multiplier(weight()).recip())
                .clamp(MIN_SPEED_FACTOR as f32, MAX_SPEED_FACTOR as f32),
        }
    }

    /// The cost multiplier that a weight stands for.
    pub(crate) fn multiplier(weight: u16) -> f32 {
        f32::from(weight) / UNIT_WEIGHT as f32
    }

    /// The cost of a step between nodes of these weights whose floor changes by `rise`.
    #[inline]
    pub(crate) fn step(&self, direction: Direction, weights: [u16; 2], rise: i32) -> Cost {
        let along =
            self.length(direction.is_long()) * (Cost::from(weights[0]) + Cost::from(weights[1]));
        if !self.has_height_costs() {
            return along;
        }
        let per_step = if rise > 0 { self.rise } else { self.fall };
        along + (per_step.saturating_mul(rise.unsigned_abs().into()) >> 8)
    }

    /// The costs of a short and a long step on the flat, between nodes of one weight.
    #[inline]
    pub(crate) fn flat_costs(&self, weight: u16) -> ShortLong<Cost> {
        ShortLong { short: false, long: true }
            .map(|long| self.length(long) * 2 * Cost::from(weight))
    }

    #[inline]
    pub(crate) fn has_height_costs(&self) -> bool {
        self.rise | self.fall != 0
    }

    /// The least that any walk between two columns can cost, links aside.
    #[inline]
    pub(crate) fn min_cost(&self, from: Column, to: Column) -> Cost {
        let lattice = self.grid.lattice;
        let [short, long] = lattice.step_counts(lattice.between(from, to));
        (short as Cost)
            .saturating_mul(self.least(false))
            .saturating_add((long as Cost).saturating_mul(self.least(true)))
    }

    #[inline]
    fn length(&self, long: bool) -> Cost {
        self.lengths[usize::from(long)]
    }

    /// The cost of the cheapest step.
    #[inline]
    pub(crate) fn least_step(&self) -> Cost {
        self.least(false)
    }

    /// The cost of the cheapest long or short step.
    #[inline]
    pub(crate) fn least(&self, long: bool) -> Cost {
        self.least[usize::from(long)]
    }

    /// The weight of the cheapest terrain.
    pub(crate) fn min_weight(&self) -> u16 {
        (self.least(false) / (2 * self.length(false))) as u16
    }

    pub(crate) fn cost(&self, cells: f64) -> Cost {
        (cells * self.per_cell).round() as Cost
    }

    pub(crate) fn cells(&self, cost: Cost) -> f64 {
        cost as f64 / self.per_cell
    }

    /// A cost in cells as an `f32`, which is what the tables store.
    #[inline]
    pub(crate) fn approx_cells(&self, cost: Cost) -> f32 {
        (cost & i64::MAX as Cost) as i64 as f32 * self.cells_per_cost
    }

    /// [`approx_cells`](Self::approx_cells), rounded to a multiple of 1/1024 so that the order of a sum
    /// doesn't change it.
    #[inline]
    pub(crate) fn edge_cells(&self, cost: Cost) -> f32 {
        (self.approx_cells(cost) * 1024.0 + 0.5) as i64 as f32 / 1024.0
    }
}

fn kind_name(palette: &Palette, kind: TerrainKind) -> Result<&str> {
    let foreign = || Error::invalid("the profile has a terrain kind of another world");
    palette.kind_name(kind).ok_or_else(foreign)
}

fn speeds(profile: &Profile, wet: Option<WetKinds>, palette: &Palette) -> Result<Vec<Option<f32>>> {
    let mut speeds = Vec::new();
    let in_water = wet.into_iter().filter(|_| !profile.speed_by_cost).flat_map(|kinds| {
        [(kinds.wading, WADING_SPEED_FACTOR), (kinds.swimming, SWIMMING_SPEED_FACTOR)]
    });
    for (kind, factor) in in_water.chain(profile.speeds.iter().copied()) {
        let name = kind_name(palette, kind)?;
        if !(MIN_SPEED_FACTOR..=MAX_SPEED_FACTOR).contains(&factor) {
            let range = format!("{MIN_SPEED_FACTOR} to {MAX_SPEED_FACTOR}");
            let cause = format!("the speed factor of `{name}` is {factor}; it must be {range}");
            return Err(Error::invalid(cause));
        }
        speeds.resize(speeds.len().max(kind.index() + 1), None);
        speeds[kind.index()] = Some(factor as f32);
    }
    Ok(speeds)
}

fn weights(profile: &Profile, palette: &Palette) -> Result<[u16; 256]> {
    for &(kind, cost) in &profile.costs {
        Palette::check_cost(kind_name(palette, kind)?, cost)?;
    }
    let mut weights = [0; 256];
    for kind in palette.kinds() {
        let own = profile.costs.iter().rfind(|(of, _)| *of == kind).map(|&(_, cost)| cost);
        if palette.kind_layers(kind).is_some_and(|layers| layers.intersects(profile.layers)) {
            let cost = own.or(palette.kind_cost(kind)).unwrap_or(1.0);
            weights[kind.index()] = (cost * UNIT_WEIGHT).round() as u16;
        }
    }
    Ok(weights)
}
