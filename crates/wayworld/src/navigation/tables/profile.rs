//! Profiles, and the cost of a step.

use serde::{Deserialize, Serialize};

use crate::base::space::Mark;
use crate::base::space::{Column, Direction, Grid, Lattice, Layers};
use crate::level::terrain::{Palette, TerrainKind};
use crate::navigation::bake::{BodyId, Layout};
use crate::{Error, Result};

/// A cost in fixed point. A cell is about 2²⁴, so sums have room for 10¹² cells.
pub(crate) type Cost = u64;

/// The weight of a multiplier of 1. Multipliers are kept to 1/200.
const UNIT_WEIGHT: f64 = 200.0;
const MAX_HEIGHT_COST: f64 = 1000.0;

/// A profile that a world has tables for. The default is the one that it was opened with.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct ProfileId(pub(crate) u8, #[serde(skip)] pub(crate) Mark);

impl ProfileId {
    pub(crate) const fn new(index: u8, mark: Mark) -> Self {
        Self(index, mark)
    }

    /// The profile at this position among a world's. It is checked when used.
    pub const fn from_index(index: u8) -> Self {
        Self(index, Mark::NONE)
    }

    /// The profile's position among the world's.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A way of getting about: a body, what each kind of terrain costs it, and the layers it may use.
///
/// A step costs its horizontal length times the mean of its two nodes' multipliers, plus the
/// costs of its rise or fall.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub(crate) body: BodyId,
    pub(crate) layers: Layers,
    pub(crate) costs: Vec<(TerrainKind, f64)>,
    pub(crate) rise_cost: f64,
    pub(crate) fall_cost: f64,
}

impl Default for Profile {
    fn default() -> Self {
        Self::new(BodyId::default())
    }
}

impl Profile {
    /// A body that keeps off water and pays the palette's costs, with nothing for height.
    pub fn new(body: BodyId) -> Self {
        Self { body, layers: !Layers::WATER, costs: Vec::new(), rise_cost: 0.0, fall_cost: 0.0 }
    }

    /// Sets the layers that it may use.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Sets the multiplier of a kind of terrain, from 0.125 to 250.
    #[must_use]
    pub fn with_cost(mut self, kind: TerrainKind, multiplier: f64) -> Self {
        self.costs.push((kind, multiplier));
        self
    }

    /// Sets the cost in cells of rising one world unit, up to 1,000.
    #[must_use]
    pub fn with_rise_cost(self, rise_cost: f64) -> Self {
        Self { rise_cost, ..self }
    }

    /// Sets the cost in cells of falling one world unit, up to 1,000.
    #[must_use]
    pub fn with_fall_cost(self, fall_cost: f64) -> Self {
        Self { fall_cost, ..self }
    }

    /// Its body.
    pub fn body(&self) -> BodyId {
        self.body
    }
}

/// A profile, checked against a world and turned into integers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rules {
    pub grid: Grid,
    pub body: usize,
    pub layers: Layers,
    /// By terrain kind; 0 where the profile may not go.
    weights: [u16; 256],
    pub excludes_any: bool,
    /// Of a short and a long step, in a ratio within 10⁻⁹ of the true one.
    lengths: [Cost; 2],
    /// Of a short and a long step on the cheapest terrain.
    least: [Cost; 2],
    /// For each height step, times 256.
    rise: Cost,
    fall: Cost,
    per_cell: f64,
    cells_per_cost: f32,
}

impl Rules {
    pub(crate) fn new(profile: &Profile, layout: &Layout) -> Result<Self> {
        if profile.body.index() >= layout.fits.len() {
            return Err(Error::invalid("the profile's body is of another world"));
        }
        let weights = weights(profile, layout.terrain.palette())?;
        let lengths = match layout.grid.lattice {
            Lattice::Square => [33_461, 47_321],
            Lattice::Hex => [40_545, 70_226],
        };
        let per_cell = lengths[0] as f64 * 2.0 * UNIT_WEIGHT;
        let per_step = |name: &str, cost: f64| {
            if !(0.0..=MAX_HEIGHT_COST).contains(&cost) {
                return Err(Error::invalid(format!(
                    "a {name} cost of {cost} is not 0 to {MAX_HEIGHT_COST}"
                )));
            }
            Ok((cost * layout.grid.height_step * per_cell * 256.0).round() as Cost)
        };
        let lightest = weights.iter().copied().filter(|&weight| weight > 0).min().unwrap_or(1);
        Ok(Self {
            grid: layout.grid,
            body: profile.body.index(),
            layers: profile.layers,
            weights,
            excludes_any: weights[..layout.terrain.palette().kinds().len()].contains(&0),
            lengths,
            least: lengths.map(|length| length * 2 * Cost::from(lightest)),
            rise: per_step("rise", profile.rise_cost)?,
            fall: per_step("fall", profile.fall_cost)?,
            per_cell,
            cells_per_cost: (1.0 / per_cell) as f32,
        })
    }

    #[inline]
    pub(crate) fn weight(&self, kind: TerrainKind) -> u16 {
        self.weights[kind.index()]
    }

    /// The cost of a step between nodes of these weights whose floor changes by `rise`.
    #[inline]
    pub(crate) fn step(&self, direction: Direction, weights: [u16; 2], rise: i32) -> Cost {
        let along = self.lengths[usize::from(direction.is_long())]
            * (Cost::from(weights[0]) + Cost::from(weights[1]));
        if !self.has_height_costs() {
            return along;
        }
        let per_step = if rise > 0 { self.rise } else { self.fall };
        along + (per_step.saturating_mul(rise.unsigned_abs().into()) >> 8)
    }

    /// The costs of a short and a long step on the flat, between nodes of one weight.
    #[inline]
    pub(crate) fn flat(&self, weight: u16) -> [Cost; 2] {
        self.lengths.map(|length| length * 2 * Cost::from(weight))
    }

    #[inline]
    pub(crate) fn has_height_costs(&self) -> bool {
        self.rise | self.fall != 0
    }

    /// The least that any walk between two columns can cost, links aside.
    #[inline]
    pub(crate) fn bound(&self, from: Column, to: Column) -> Cost {
        let lattice = self.grid.lattice;
        let [short, long] = lattice.step_counts(lattice.between(from, to));
        (short as Cost)
            .saturating_mul(self.least[0])
            .saturating_add((long as Cost).saturating_mul(self.least[1]))
    }

    /// The cost of the cheapest step.
    pub(crate) fn least_step(&self) -> Cost {
        self.least[0]
    }

    /// The cost of the cheapest long or short step.
    #[inline]
    pub(crate) fn least(&self, long: bool) -> Cost {
        self.least[usize::from(long)]
    }

    /// The weight of the cheapest terrain.
    pub(crate) fn lightest(&self) -> u16 {
        (self.least[0] / (2 * self.lengths[0])) as u16
    }

    pub(crate) fn cost(&self, cells: f64) -> Cost {
        (cells * self.per_cell).round() as Cost
    }

    pub(crate) fn cells(&self, cost: Cost) -> f64 {
        cost as f64 / self.per_cell
    }

    /// A cost in the unit of the tables: cells, roughly.
    #[inline]
    pub(crate) fn rough(&self, cost: Cost) -> f32 {
        (cost & i64::MAX as Cost) as i64 as f32 * self.cells_per_cost
    }

    /// [`rough`](Self::rough) to a multiple of 1/1024, so that sums don't depend on their order.
    #[inline]
    pub(crate) fn edge(&self, cost: Cost) -> f32 {
        (self.rough(cost) * 1024.0 + 0.5) as i64 as f32 / 1024.0
    }
}

fn weights(profile: &Profile, palette: &Palette) -> Result<[u16; 256]> {
    for &(kind, cost) in &profile.costs {
        let name = palette.kind_name(kind);
        let name =
            name.ok_or_else(|| Error::invalid("the profile has a terrain kind of another world"))?;
        Palette::check_cost(name, cost)?;
    }
    let mut weights = [0; 256];
    for kind in palette.kinds() {
        let own = profile.costs.iter().rfind(|entry| entry.0 == kind).map(|entry| entry.1);
        if palette.kind_layers(kind).is_some_and(|layers| layers.intersects(profile.layers)) {
            let cost = own.or(palette.kind_cost(kind)).unwrap_or(1.0);
            weights[kind.index()] = (cost * UNIT_WEIGHT).round() as u16;
        }
    }
    Ok(weights)
}
