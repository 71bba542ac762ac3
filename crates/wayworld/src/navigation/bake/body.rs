//! The size and reach of the walkers that a world is baked for.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::setters::{getters, setters};
use crate::base::space::Lattice;
use crate::level::terrain::TerrainInfo;
use crate::{Error, Result};

/// The tallest chunk, in height steps. It keeps a region's floors and margins inside `i32`.
pub(super) const MAX_CHUNK_HEIGHT: f64 = (1 << 22) as f64;
pub(super) const MAX_RADIUS_CELLS: f64 = 16.0;
pub(super) const HUMAN_RADIUS: f64 = 0.3;
/// Forgives the rounding in a figure such as 0.3 / 0.1.
const SLACK: f64 = 1e-6;

/// One of the bodies that a world was baked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BodyId(pub(crate) u8);

impl BodyId {
    /// The body at this position among a world's. It is checked when used.
    pub const fn from_index(index: u8) -> Self {
        Self(index)
    }

    /// The body's position among the world's bodies. The default is the first.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The size and reach of a walker, in world units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    name: Cow<'static, str>,
    height: f64,
    radius: f64,
    climb: f64,
    drop: f64,
    slope: f64,
}

impl Default for Body {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Body {
    pub(super) const DEFAULT: Self = Self {
        name: Cow::Borrowed("default"),
        height: 2.0,
        radius: 0.0,
        climb: 1.0,
        drop: 3.0,
        slope: 90.0,
    };

    /// A body of height 2 and radius 0 that climbs 1, drops 3 and stands on any slope.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into().into(), ..Self::DEFAULT }
    }

    /// A human in metres: height 1.8, radius 0.3, climb 0.45, drop 1 and slope 45°.
    pub fn human(name: impl Into<String>) -> Self {
        Self {
            name: name.into().into(),
            height: 1.8,
            radius: HUMAN_RADIUS,
            climb: 0.45,
            drop: 1.0,
            slope: 45.0,
        }
    }

    setters! {
        /// Sets the room that it needs above a floor.
        with_height(height: f64);
        /// Sets how far it keeps from walls and ledges.
        with_radius(radius: f64);
        /// Sets the most that a short step may rise. It must be less than the height.
        with_climb(climb: f64);
        /// Sets the most that a short step may fall.
        with_drop(drop: f64);
        /// Sets the steepest surface that it stands on, in degrees. A voxel's top is flat.
        with_slope(slope: f64);
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    getters! {
        /// The room that it needs above a floor.
        height() -> f64;
        /// How far it keeps from walls and ledges.
        radius() -> f64;
        /// The most that a short step may rise.
        climb() -> f64;
        /// The most that a short step may fall.
        drop() -> f64;
        /// The steepest surface that it stands on, in degrees.
        slope() -> f64;
    }

    /// Checks the body, and converts it to the units of a level.
    pub(super) fn fit(&self, lattice: Lattice, cell: f64, terrain: &TerrainInfo) -> Result<Fit> {
        let Self { height, radius, climb, drop, slope, .. } = *self;
        let step = terrain.height_step();
        let tallest = MAX_CHUNK_HEIGHT / 2.0 * step;
        within("height", height, step * SLACK * 2.0, tallest)?;
        within("radius", radius, 0.0, MAX_RADIUS_CELLS * cell)?;
        within("climb", climb, 0.0, tallest)?;
        within("drop", drop, 0.0, tallest)?;
        within("slope", slope, 0.0, 90.0)?;
        let whole_steps = |units: f64| (units / step + SLACK).floor() as i32;
        let fit = Fit {
            height: (height / step - SLACK).ceil() as i32,
            climb: whole_steps(climb),
            drop: whole_steps(drop),
            slope: slope as u8,
            radius: radius / cell,
            width: match radius / cell {
                0.0 => Width::Point,
                cells if cells > 0.5 || terrain.is_mesh() => Width::Wide,
                _ if lattice == Lattice::Hex && !terrain.is_tiled() => Width::Narrow,
                _ => Width::Point,
            },
        };
        if climb >= height || fit.climb >= fit.height {
            let message = format!("climb ({climb}) must be less than height ({height})");
            return Err(Error::invalid(message));
        }
        Ok(fit)
    }
}

/// A [`Body`] in the units of one level. Its height, climb and drop are in height steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub height: i32,
    pub climb: i32,
    pub drop: i32,
    /// In degrees.
    pub slope: u8,
    /// In cells.
    pub radius: f64,
    pub width: Width,
}

/// What a body's radius means on one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    /// It fits at the centre of every cell that has a floor.
    Point,
    /// It fits on every voxel, but the centre of a hexagon may be too near the voxel's side.
    Narrow,
    /// It decides where there are nodes and steps.
    Wide,
}

impl Fit {
    /// The most that one long step can change the floor.
    pub(crate) fn reach(&self) -> i32 {
        2 * self.climb.max(self.drop)
    }
}

/// Refuses a setting that is out of range.
pub(super) fn within(name: &str, value: f64, min: f64, max: f64) -> Result<()> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}; here it must be from {min} to {max}")))
}
