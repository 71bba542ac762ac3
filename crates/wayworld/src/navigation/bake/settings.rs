//! What a world is baked for.

use serde::{Deserialize, Serialize};

use super::body::{Body, BodyId, Fit, HUMAN_RADIUS, MAX_RADIUS_CELLS};
use crate::base::setters::setters;
use crate::base::space::Lattice;
use crate::level::terrain::{MeshSettings, TerrainInfo};
use crate::{Error, Result};

const MAX_BODIES: usize = 8;
/// The smallest default cell size for a mesh, however small the radius.
const MIN_MESH_CELL: f64 = 0.05;

/// How to bake a level. Whatever is not set is chosen to suit the level that it is used with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BakeSettings {
    lattice: Option<Lattice>,
    pub(crate) cell: Option<f64>,
    pub(super) chunk_height: Option<f64>,
    bodies: Option<Vec<Body>>,
}

impl BakeSettings {
    /// The lattice and the body that the default settings come to on a level: a map's own lattice,
    /// and for a mesh the lattice that it was made for and a [human](Body::human).
    pub fn for_level(level: &TerrainInfo) -> Self {
        Self::default().with_choices_for(level)
    }

    setters! {
        /// Sets the lattice. By default it is the level's own, or else square.
        with_lattice(lattice: Lattice) => lattice = Some(lattice);
        /// Sets the distance between nodes in world units, from 1/64 of a voxel to 64 voxels.
        ///
        /// The default is one voxel, except on a mesh. There it is 0.2, or 0.15 on hexagons. It
        /// shrinks in proportion for a radius under 0.3, down to 0.05, and grows for a radius of
        /// over 16 cells.
        with_cell(cell: f64) => cell = Some(cell);
        /// Sets a chunk's height in cells; a region is four chunks high. It must be at least twice
        /// the greatest climb or drop. The default is 64, or that minimum if it is more. Lower it
        /// if one column of a region has over 250 floors.
        with_chunk_height(cells: f64) => chunk_height = Some(cells);
        /// Sets the bodies to bake for, at most 8. The first is the default.
        with_bodies(bodies: impl IntoIterator<Item = Body>)
            => bodies = Some(bodies.into_iter().collect());
        /// Sets the one body to bake for. By default it is [the one that suits the level](Body::for_level).
        with_body(body: Body) => bodies = Some(vec![body]);
    }

    /// The lattice.
    pub fn lattice(&self) -> Lattice {
        self.lattice.unwrap_or_default()
    }

    /// The bodies, in order.
    pub fn bodies(&self) -> &[Body] {
        static DEFAULT: [Body; 1] = [Body::DEFAULT];
        self.bodies.as_deref().unwrap_or(&DEFAULT)
    }

    fn with_choices_for(mut self, level: &TerrainInfo) -> Self {
        let own = level.tile_layout().lattice().or(level.mesh_grid.map(|(lattice, _)| lattice));
        self.lattice.get_or_insert(own.unwrap_or_default());
        let bodies = self.bodies.get_or_insert_with(|| vec![Body::for_level("default", level)]);
        bodies.iter_mut().for_each(|body| body.suit(level));
        self
    }

    /// These settings with every choice made, as a pack stores them.
    pub(crate) fn resolved(&self, level: &TerrainInfo) -> Self {
        let mut settings = self.clone().with_choices_for(level);
        if let Some((lattice, cell)) = level.mesh_grid {
            let was_chosen = cell != MeshSettings::default_cell(lattice);
            settings.cell =
                self.cell.or(Some(if was_chosen { cell } else { settings.cell_for_bodies() }));
        }
        settings
    }

    /// The largest cell for a mesh at which every body finds every gap that is 0.1 wider than it.
    /// A cell in which the body fits must hold no wall, and samples must be at most 0.05 apart.
    pub(crate) fn cell_for_bodies(&self) -> f64 {
        let largest = MeshSettings::default_cell(self.lattice());
        let radii = self.bodies().iter().map(Body::radius).filter(|&radius| radius > 0.0);
        let scale = radii.clone().fold(1.0, |scale, radius| f64::min(scale, radius / HUMAN_RADIUS));
        let least = radii.fold(MIN_MESH_CELL, |least, radius| least.max(radius / MAX_RADIUS_CELLS));
        (largest * scale).max(least)
    }

    /// The body with this name.
    pub fn body_named(&self, name: &str) -> Option<BodyId> {
        self.bodies().iter().position(|body| body.name() == name).map(|index| BodyId(index as u8))
    }

    /// Checks the bodies, and converts them to the units of a level.
    pub(super) fn fits(&self, cell: f64, terrain: &TerrainInfo) -> Result<Vec<Fit>> {
        if !(1..=MAX_BODIES).contains(&self.bodies().len()) {
            return Err(Error::limit(format!("a world has 1 to {MAX_BODIES} bodies")));
        }
        let fit = |(index, body): (usize, &Body)| {
            if self.body_named(body.name()) != Some(BodyId(index as u8)) {
                return Err(Error::invalid(format!("two bodies are named `{}`", body.name())));
            }
            body.fit(self.lattice(), cell, terrain)
                .map_err(|error| error.within(format_args!("body `{}`", body.name())))
        };
        self.bodies().iter().enumerate().map(fit).collect()
    }
}
