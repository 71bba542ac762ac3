//! Makes a part of a level of voxels, by merging its spans into boxes a patch at a time.

use super::geometry::{Geometry, MAX_ITEMS, Surface};
use super::part::Part;
use crate::level::edit::difference;
use crate::level::terrain::{MaterialId, MemoryGuard, Patch, PatchKey, TerrainInfo};
use crate::{Error, Result};

/// The thickness of the wall that a panel becomes.
const PANEL_VOXELS: f64 = 1.0 / 16.0;

#[derive(Default)]
pub(crate) struct VoxelBoxes {
    boxes: Vec<[[f64; 3]; 2]>,
    materials: Vec<MaterialId>,
    memory: MemoryGuard,
}

impl VoxelBoxes {
    pub(crate) fn add(&mut self, key: PatchKey, patch: &Patch, info: &TerrainInfo) -> Result<()> {
        patch.validate(key, info)?;
        let corner = |column: [f64; 2], height: i32| {
            let [x, z] = [0, 1].map(|i| f64::from(key.origin()[i]) + column[i]);
            [x * info.voxel_size(), f64::from(height) * info.height_step(), z * info.voxel_size()]
        };
        for filled in difference(&Patch::default(), patch) {
            let (min, max) = (filled.min.map(f64::from), filled.max.map(|v| f64::from(v) + 1.0));
            let material = info.palette().check_material(filled.material)?;
            let (panels, quarters) = (material.panels(), material.quarters());
            if material.fills_column() {
                self.push([corner(min, filled.bottom), corner(max, filled.top)], filled.material)?;
            } else {
                let along = |axis: usize| filled.min[axis]..=filled.max[axis];
                for column in along(1).flat_map(|z| along(0).map(move |x| [x, z].map(f64::from))) {
                    for quarter in (0..quarters.len()).filter(|&quarter| quarters[quarter]) {
                        let min = [0, 1].map(|i| column[i] + (quarter >> i & 1) as f64 / 2.0);
                        let ends =
                            [corner(min, filled.bottom), corner(min.map(|v| v + 0.5), filled.top)];
                        self.push(ends, filled.material)?;
                    }
                }
            }
            for side in (0..panels.len()).filter(|&side| panels[side]) {
                let (axis, inset) = (side / 2, [0.0, 1.0 - PANEL_VOXELS][side % 2]);
                for row in filled.min[axis]..=filled.max[axis] {
                    let (mut min, mut max, start) = (min, max, f64::from(row) + inset);
                    (min[axis], max[axis]) = (start, start + PANEL_VOXELS);
                    self.push(
                        [corner(min, filled.bottom), corner(max, filled.top)],
                        MaterialId::WALL,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn push(&mut self, corners: [[f64; 3]; 2], material: MaterialId) -> Result<()> {
        if self.boxes.len() == MAX_ITEMS {
            return Err(Error::limit(format!("a part's voxels make over {MAX_ITEMS} boxes")));
        }
        self.memory.reserve(&mut self.boxes, 1)?;
        self.boxes.push(corners);
        self.materials.push(material);
        Ok(())
    }

    pub(crate) fn into_part(self, info: &TerrainInfo) -> Result<Part> {
        Part::of(Geometry::new(Surface::Boxes(self.boxes), info.palette(), self.materials)?)
    }
}
