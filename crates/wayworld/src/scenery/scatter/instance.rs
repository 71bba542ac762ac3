//! One prop, and batches of those that look alike.

use std::collections::BTreeMap;

use super::InstanceId;
use crate::base::setters::getters;
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::scenery::collection::{Pick, Transform};

/// A prop in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    pub(crate) id: InstanceId,
    pub(crate) pick: Pick,
    pub(crate) transform: Transform,
    pub(crate) voxel: [i32; 3],
    /// The entry that the picker chose in the layer's own collection. `Scatter::trace` needs it,
    /// since a pick by index can't be repeated without the terrain.
    pub(crate) root_entry: u16,
}

impl Instance {
    getters! {
        /// The id, by which the instance can be found or removed.
        id() -> InstanceId;
        /// The instance's entry and variant in the recipe's library.
        pick() -> Pick;
        /// The voxel that the instance stands on, or that its parent does.
        voxel() -> [i32; 3];
    }

    /// The world transform, including the entry's random variations.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// The chunk of that voxel, with which the instance appears and vanishes.
    pub fn chunk(&self) -> VoxelChunkKey {
        VoxelChunkKey::containing(self.voxel)
    }

    pub(crate) fn column(&self) -> [i32; 2] {
        [self.voxel[0], self.voxel[2]]
    }

    pub(crate) fn patch(&self) -> PatchKey {
        PatchKey::containing(self.voxel[0], self.voxel[2])
    }
}

/// Instances of one entry and variant, for one instanced draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InstanceBatch {
    /// The entry and variant.
    pub pick: Pick,
    /// The instances' ids.
    pub ids: Vec<InstanceId>,
    /// The instances' transforms, in the same order.
    pub transforms: Vec<Transform>,
}

/// Sorts instances into batches, in order of pick.
pub fn batches<'a>(instances: impl IntoIterator<Item = &'a Instance>) -> Vec<InstanceBatch> {
    let mut batches = BTreeMap::new();
    for &Instance { id, pick, transform, .. } in instances {
        let empty = || InstanceBatch { pick, ids: Vec::new(), transforms: Vec::new() };
        let batch = batches.entry(pick).or_insert_with(empty);
        batch.ids.push(id);
        batch.transforms.push(transform);
    }
    batches.into_values().collect()
}
