//! An edit as the game makes it.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Splice;
use crate::base::space::{Column, Volume};
use crate::level::terrain::{Area, MaterialId, Span, TerrainInfo, TileMap};
use crate::{Error, Result};

/// A change to the voxels of a world.
///
/// Coordinates count voxels. On a voxel level with the default settings they equal those of places;
/// otherwise [`View::places_of`](crate::search::View::places_of) converts them.
///
/// After the commit, the nodes are exactly those that a fresh bake would give. An edit may reach
/// outside the level, and makes new regions there. A world stores only how its voxels differ from
/// the level's, so edits that undo each other leave nothing in memory, saves or deltas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub(crate) voxels: Volume,
    /// `None` puts the level's own voxels back. `deserialize_with` makes serde require the key.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) material: Option<MaterialId>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) whole_tiles: bool,
    /// Whether the box's Y is in height steps rather than voxels. A smooth level has several steps
    /// to a voxel.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub(crate) in_steps: bool,
}

impl Edit {
    /// Sets the voxels of the box between two corners, both included. The box may be at most 4,096
    /// voxels along X and Z.
    pub fn fill(corner: [i32; 3], other: [i32; 3], material: MaterialId) -> Self {
        Self { material: Some(material), ..Self::revert(corner, other) }
    }

    /// Empties the voxels of a box.
    pub fn dig(corner: [i32; 3], other: [i32; 3]) -> Self {
        Self::fill(corner, other, MaterialId::AIR)
    }

    /// Undoes all edits in a box, so that it has the level's own voxels and slopes again.
    pub fn revert(corner: [i32; 3], other: [i32; 3]) -> Self {
        let voxels = Volume::new(corner, other);
        Self { voxels, material: None, whole_tiles: false, in_steps: false }
    }

    /// Replaces a tile of a tile map: a walkable material opens it, and another solid walls it.
    pub fn tile(column: impl Into<Column>, material: MaterialId) -> Self {
        let Column { x, z } = column.into();
        Self { whole_tiles: true, ..Self::fill([x, -1, z], [x, TileMap::WALL_HEIGHT, z], material) }
    }

    /// The least and the greatest voxel that it may change.
    pub(crate) fn corners(&self, info: &TerrainInfo) -> [[i32; 3]; 2] {
        let steps = if self.in_steps { info.steps_per_voxel().into() } else { 1 };
        [self.voxels.min(), self.voxels.max()].map(|at| [at.x, at.y.div_euclid(steps), at.z])
    }

    /// Checks the edit against a level, and converts it to the `Splice` to apply to each column.
    pub(crate) fn splice(&self, info: &TerrainInfo) -> Result<Splice> {
        let voxels = self.voxels.checked()?;
        if self.whole_tiles && !info.is_tiled() {
            return Err(Error::invalid("only a tile map has tiles; edit this level's voxels"));
        }
        let (min, max) = (voxels.min(), voxels.max());
        let steps = if self.in_steps { 1 } else { info.steps_per_voxel().into() };
        let [bottom, top] = [min.y, max.y + 1].map(|y| y.saturating_mul(steps));
        Volume::new([0, bottom, 0], [0, top, 0]).checked()?;
        let span_of = |material| {
            info.palette().check_material(material)?;
            Ok::<_, Error>(match self.whole_tiles {
                true => TileMap::span(info.palette(), material),
                false => Span::new(bottom, top, material),
            })
        };
        let area = Area { min: [min.x, min.z], max: [max.x, max.z] };
        Ok(Splice { area, bottom, top, span: self.material.map(span_of).transpose()? })
    }
}
