//! What a save knows of its level: enough to tell whether that has changed, and what the save's
//! coordinates and ids meant there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::Edit;
use crate::base::space::Lattice;
use crate::level::terrain::{Material, MaterialId};
use crate::navigation::bake::Layout;
use crate::world::level_hash::LevelHash;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SavedLevel {
    /// The same in all versions of a level.
    pub id: Option<String>,
    pub hash: LevelHash,
    pub scale: Scale,
    /// The names of its bodies, kinds of terrain and keys, each at the index of its id or bit.
    pub bodies: Vec<String>,
    pub kinds: Vec<String>,
    pub keys: Vec<String>,
    /// Only those that the save's edits use.
    pub materials: BTreeMap<MaterialId, Material>,
}

/// How places and voxels lie in the world. Lengths are in world units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    pub lattice: Lattice,
    pub cell: f64,
    pub height_step: f64,
    pub chunk_height: i32,
    pub voxel_size: f64,
    pub is_tiled: bool,
    pub is_mesh: bool,
}

impl SavedLevel {
    pub(super) fn new(
        id: Option<String>,
        hash: LevelHash,
        layout: &Layout,
        edits: &[Edit],
    ) -> Self {
        let palette = layout.terrain.palette();
        let used = BTreeSet::from_iter(edits.iter().filter_map(|edit| edit.material)).into_iter();
        Self {
            id,
            hash,
            scale: Scale::of(layout),
            bodies: layout.settings.bodies().iter().map(|body| body.name().into()).collect(),
            kinds: palette.kinds().filter_map(|it| palette.kind_name(it)).map(Into::into).collect(),
            keys: layout.terrain.keys().to_vec(),
            materials: used.filter_map(|id| Some((id, palette.material(id)?.clone()))).collect(),
        }
    }
}

impl Scale {
    pub(super) fn of(Layout { grid, terrain, .. }: &Layout) -> Self {
        Self {
            lattice: grid.lattice,
            cell: grid.cell,
            height_step: grid.height_step,
            chunk_height: grid.chunk_height,
            voxel_size: terrain.voxel_size(),
            is_tiled: terrain.is_tiled(),
            is_mesh: terrain.is_mesh(),
        }
    }
}
