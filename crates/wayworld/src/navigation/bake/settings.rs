//! What a world is baked for.

use serde::{Deserialize, Serialize};

use super::body::{Body, BodyId, Fit};
use crate::base::setters::setters;
use crate::base::space::Lattice;
use crate::level::terrain::TerrainInfo;
use crate::{Error, Result};

const MAX_BODIES: usize = 8;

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
        let bodies = vec![Body::default()];
        Self { lattice: Lattice::Square, cell: None, chunk_height: None, bodies }
    }
}

impl BakeSettings {
    /// The usual settings for a level: a map's own lattice, and for a mesh the grid that it was
    /// made for and a [human](Body::human). For other levels they are the defaults.
    pub fn for_level(level: &TerrainInfo) -> Self {
        let usual = Self::default().with_lattice(level.tile_layout().lattice().unwrap_or_default());
        let Some((lattice, cell)) = level.mesh_grid else { return usual };
        usual.with_lattice(lattice).with_cell(cell).with_body(Body::human("default"))
    }

    setters! {
        /// Sets the lattice; square by default.
        with_lattice(lattice: Lattice);
        /// Sets the distance between nodes in world units; one voxel by default.
        with_cell(cell: f64) => cell = Some(cell);
        /// Sets a chunk's height in cells. The default is 64, or twice the longest drop if that is
        /// more.
        with_chunk_height(cells: f64) => chunk_height = Some(cells);
        /// Sets the bodies to bake for, at most 8. The first is the default.
        with_bodies(bodies: impl IntoIterator<Item = Body>)
            => bodies = bodies.into_iter().collect();
        /// Sets the one body to bake for.
        with_body(body: Body) => bodies = vec![body];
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
        self.bodies.iter().position(|body| body.name() == name).map(|index| BodyId(index as u8))
    }

    /// Checks the bodies, and converts them to the units of a level.
    pub(super) fn fits(&self, cell: f64, terrain: &TerrainInfo) -> Result<Vec<Fit>> {
        if !(1..=MAX_BODIES).contains(&self.bodies.len()) {
            return Err(Error::limit(format!("a world has 1 to {MAX_BODIES} bodies")));
        }
        let fit = |(index, body): (usize, &Body)| {
            if self.body_named(body.name()) != Some(BodyId(index as u8)) {
                return Err(Error::invalid(format!("two bodies are named `{}`", body.name())));
            }
            body.fit(cell, terrain)
                .map_err(|error| error.within(format_args!("body `{}`", body.name())))
        };
        self.bodies.iter().enumerate().map(fit).collect()
    }
}
