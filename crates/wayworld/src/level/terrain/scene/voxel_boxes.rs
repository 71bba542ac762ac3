//! Makes a part of a level of voxels, by merging its spans into boxes a patch at a time.

use super::geometry::{Geometry, MAX_ITEMS, Surface};
use super::part::Part;
use crate::level::edit::difference;
use crate::level::terrain::{MaterialId, MemoryGuard, Patch, PatchKey, TerrainInfo};
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct VoxelBoxes {
    boxes: Vec<[[f64; 3]; 2]>,
    materials: Vec<MaterialId>,
    memory: MemoryGuard,
}

impl VoxelBoxes {
    pub(crate) fn add(&mut self, key: PatchKey, patch: &Patch, info: &TerrainInfo) -> Result<()> {
        patch.validate(key, info)?;
        let corner = |column: [u8; 2], past: f64, height: i32| {
            let [x, z] = [0, 1].map(|i| f64::from(key.origin()[i]) + f64::from(column[i]) + past);
            [x * info.voxel_size(), f64::from(height) * info.height_step(), z * info.voxel_size()]
        };
        for filled in difference(&Patch::default(), patch) {
            if self.boxes.len() == MAX_ITEMS {
                return Err(Error::limit(format!("a part's voxels make over {MAX_ITEMS} boxes")));
            }
            self.memory.reserve(&mut self.boxes, 1)?;
            let ends =
                [corner(filled.min, 0.0, filled.bottom), corner(filled.max, 1.0, filled.top)];
            self.boxes.push(ends);
            self.materials.push(filled.material);
        }
        Ok(())
    }

    pub(crate) fn into_part(self, info: &TerrainInfo) -> Result<Part> {
        Part::of(Geometry::new(Surface::Boxes(self.boxes), info.palette(), self.materials)?)
    }
}
