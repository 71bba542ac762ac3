//! What a world is baked for.

use serde::{Deserialize, Serialize};

use super::layout::{Fit, Layout, within};
use crate::base::space::{Grid, Lattice};
use crate::level::terrain::TerrainInfo;
use crate::{Error, Result};

const MAX_BODIES: usize = 8;
/// In height steps. It keeps a region's floors, with their margins, inside `i32`.
pub(super) const MAX_CHUNK_HEIGHT: f64 = (1 << 22) as f64;
const MAX_RADIUS_CELLS: f64 = 16.0;
/// Forgives the rounding in a figure such as 0.3 / 0.1.
const SLACK: f64 = 1e-6;

/// One of the bodies that a world was baked for.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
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
    name: String,
    height: f64,
    radius: f64,
    climb: f64,
    drop: f64,
    slope: f64,
}

impl Default for Body {
    fn default() -> Self {
        Self::new("default")
    }
}

impl Body {
    /// A body of height 2 and radius 0 that climbs 1, drops 3 and stands on any slope.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), height: 2.0, radius: 0.0, climb: 1.0, drop: 3.0, slope: 90.0 }
    }

    /// A human in metres: height 1.8, radius 0.3, climb 0.45, drop 1 and slope 45°.
    pub fn human(name: impl Into<String>) -> Self {
        Self { name: name.into(), height: 1.8, radius: 0.3, climb: 0.45, drop: 1.0, slope: 45.0 }
    }

    /// Sets the room that it needs above a floor.
    #[must_use]
    pub fn with_height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// Sets the room that it needs around a node's centre. Up to half a cell is one column.
    #[must_use]
    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets the most that a short step may rise. It must be less than the height.
    #[must_use]
    pub fn with_climb(self, climb: f64) -> Self {
        Self { climb, ..self }
    }

    /// Sets the most that a short step may fall.
    #[must_use]
    pub fn with_drop(self, drop: f64) -> Self {
        Self { drop, ..self }
    }

    /// Sets the steepest surface that it stands on, in degrees. A voxel's top is flat.
    #[must_use]
    pub fn with_slope(self, slope: f64) -> Self {
        Self { slope, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The room that it needs above a floor.
    pub fn height(&self) -> f64 {
        self.height
    }

    /// The room that it needs around a node's centre.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The most that a short step may rise.
    pub fn climb(&self) -> f64 {
        self.climb
    }

    /// The most that a short step may fall.
    pub fn drop(&self) -> f64 {
        self.drop
    }

    /// The steepest surface that it stands on, in degrees.
    pub fn slope(&self) -> f64 {
        self.slope
    }

    fn fit(&self, cell: f64, terrain: &TerrainInfo) -> Result<Fit> {
        let step = terrain.height_step();
        let tallest = MAX_CHUNK_HEIGHT / 2.0 * step;
        within("height", self.height, step * SLACK * 2.0, tallest)?;
        within("radius", self.radius, 0.0, MAX_RADIUS_CELLS * cell)?;
        within("climb", self.climb, 0.0, tallest)?;
        within("drop", self.drop, 0.0, tallest)?;
        within("slope", self.slope, 0.0, 90.0)?;
        let whole_steps = |units: f64| (units / step + SLACK).floor() as i32;
        let fit = Fit {
            height: (self.height / step - SLACK).ceil() as i32,
            climb: whole_steps(self.climb),
            drop: whole_steps(self.drop),
            slope: self.slope as u8,
            radius: self.radius / cell,
            is_smooth: terrain.steps_per_voxel() > 1,
        };
        if self.climb >= self.height || fit.climb >= fit.height {
            let Self { climb, height, .. } = self;
            return Err(Error::invalid(format!(
                "climb ({climb}) must be less than height ({height})"
            )));
        }
        Ok(fit)
    }
}

/// How to bake a level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BakeSettings {
    pub(super) lattice: Lattice,
    pub(super) cell: Option<f64>,
    pub(super) chunk_height: Option<f64>,
    bodies: Vec<Body>,
}

impl Default for BakeSettings {
    fn default() -> Self {
        Self {
            lattice: Lattice::Square,
            cell: None,
            chunk_height: None,
            bodies: vec![Body::default()],
        }
    }
}

impl BakeSettings {
    /// The usual settings for a level: a map's own lattice, and for a mesh the grid that it was
    /// made for and a [human](Body::human). For other levels they are the defaults.
    pub fn for_level(level: &TerrainInfo) -> Self {
        let usual = Self::default().with_lattice(level.tile_layout().lattice().unwrap_or_default());
        match level.mesh_grid {
            Some((lattice, cell)) => {
                usual.with_lattice(lattice).with_cell(cell).with_body(Body::human("default"))
            }
            None => usual,
        }
    }

    /// Sets the lattice; square by default.
    #[must_use]
    pub fn with_lattice(self, lattice: Lattice) -> Self {
        Self { lattice, ..self }
    }

    /// Sets the distance between nodes in world units; one voxel by default.
    #[must_use]
    pub fn with_cell(self, cell: f64) -> Self {
        Self { cell: Some(cell), ..self }
    }

    /// Sets a chunk's height in cells. The default is 64, or twice the longest drop if that is more.
    #[must_use]
    pub fn with_chunk_height(self, cells: f64) -> Self {
        Self { chunk_height: Some(cells), ..self }
    }

    /// Sets the one body to bake for.
    #[must_use]
    pub fn with_body(self, body: Body) -> Self {
        self.with_bodies([body])
    }

    /// Sets the bodies to bake for, at most 8. The first is the default.
    #[must_use]
    pub fn with_bodies(self, bodies: impl IntoIterator<Item = Body>) -> Self {
        Self { bodies: bodies.into_iter().collect(), ..self }
    }

    /// The lattice.
    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    /// The bodies, in order.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The body with this name.
    pub fn body_named(&self, name: &str) -> Option<BodyId> {
        self.bodies.iter().position(|body| body.name == name).map(|index| BodyId(index as u8))
    }

    /// The grid that a level gets from these settings.
    ///
    /// # Errors
    /// They don't suit the level, and a bake would fail for that reason.
    pub fn grid_for(&self, level: &TerrainInfo) -> Result<Grid> {
        Layout::new(self, level).map(|layout| layout.grid)
    }

    pub(super) fn fits(&self, cell: f64, terrain: &TerrainInfo) -> Result<Vec<Fit>> {
        if !(1..=MAX_BODIES).contains(&self.bodies.len()) {
            return Err(Error::limit(format!("a world has 1 to {MAX_BODIES} bodies")));
        }
        let fit = |(index, body): (usize, &Body)| {
            if self.body_named(&body.name) != Some(BodyId(index as u8)) {
                return Err(Error::invalid(format!("two bodies are named `{}`", body.name)));
            }
            body.fit(cell, terrain)
                .map_err(|error| error.within(format_args!("body `{}`", body.name)))
        };
        self.bodies.iter().enumerate().map(fit).collect()
    }
}
