//! Profiles: who moves, over what terrain and at what cost.

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;
use crate::base::space::{Layers, Mark};
use crate::level::terrain::TerrainKind;
use crate::navigation::bake::BodyId;

/// Identifies a profile that a world has tables for. The default is the profile that the world was
/// opened with.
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

/// How an agent moves: its body, what each kind of terrain costs it, and the layers that it may
/// use.
///
/// A step costs its horizontal length times the mean of its two nodes' multipliers, plus the cost
/// of its rise or fall.
///
/// Costs are in cells. Multipliers are rounded to 1/200 and sums are integers, so costs are the
/// same on every platform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub(crate) body: BodyId,
    pub(crate) layers: Layers,
    pub(crate) costs: Vec<(TerrainKind, f64)>,
    pub(crate) rise_cost: f64,
    pub(crate) fall_cost: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) speeds: Vec<(TerrainKind, f64)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) speed_by_cost: bool,
}

impl Default for Profile {
    fn default() -> Self {
        Self::new(BodyId::default())
    }
}

impl Profile {
    /// A body that pays the palette's costs, with nothing for height. It keeps off water, but for
    /// what it [wades](crate::bake::Body::with_wade) or [swims](crate::bake::Body::with_swim) in.
    pub fn new(body: BodyId) -> Self {
        Self {
            body,
            layers: !Layers::WATER,
            costs: Vec::new(),
            rise_cost: 0.0,
            fall_cost: 0.0,
            speeds: Vec::new(),
            speed_by_cost: false,
        }
    }

    setters! {
        /// Sets the layers that it may use.
        with_layers(layers: Layers);
        /// Sets the cost in cells of rising one world unit, up to 1,000.
        with_rise_cost(rise_cost: f64);
        /// Sets the cost in cells of falling one world unit, up to 1,000.
        with_fall_cost(fall_cost: f64);
        /// Sets whether an agent's speed is divided by the multiplier of the ground, paint included,
        /// down to an eighth. Cheaper is then also quicker. By default costs only choose routes.
        with_speed_by_cost(speed_by_cost: bool);
    }

    /// Sets the multiplier of a kind of terrain, from 0.125 to 250.
    #[must_use]
    pub fn with_cost(mut self, kind: TerrainKind, multiplier: f64) -> Self {
        self.costs.push((kind, multiplier));
        self
    }

    /// Multiplies an agent's speed on a kind of terrain by 0.125 to 8, whatever that kind costs.
    #[must_use]
    pub fn with_speed(mut self, kind: TerrainKind, factor: f64) -> Self {
        self.speeds.push((kind, factor));
        self
    }

    pub(crate) fn body(&self) -> BodyId {
        self.body
    }
}
