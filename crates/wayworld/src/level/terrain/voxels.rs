//! A voxel level held in memory.

use std::collections::BTreeMap;

use super::{Area, Extent, MaterialId, PATCH_SIDE, Patch, PatchKey, Span, Terrain, TerrainInfo};
use super::{VoxelChunk, VoxelChunkKey};
use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::{Error, Result};

/// Chunks that one fill may touch: a box of 4096×256×4096 voxels.
const MAX_FILL_CHUNKS: i128 = 1 << 20;

/// Sparse voxels in memory.
///
/// ```
/// use wayworld::terrain::{MaterialId, Voxels};
///
/// let mut level = Voxels::default();
/// level.fill([0, 0, 0], [31, 0, 31], MaterialId::GROUND)?;
/// level.set([5, 1, 5], MaterialId::WALL)?;
/// assert_eq!(level.get([5, 1, 5]), MaterialId::WALL);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Voxels {
    info: TerrainInfo,
    patches: FastMap<PatchKey, BTreeMap<i32, VoxelChunk>>,
}

impl Voxels {
    /// An empty level with these materials and this scale.
    pub fn new(info: TerrainInfo) -> Self {
        Self { info, patches: FastMap::default() }
    }

    /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { info: self.info.with_id(id), ..self }
    }

    /// The material of a voxel.
    pub fn get(&self, voxel: [i32; 3]) -> MaterialId {
        self.chunk(VoxelChunkKey::containing(voxel)).map_or(MaterialId::AIR, |c| c.get(voxel))
    }

    /// Sets one voxel.
    ///
    /// # Errors
    /// The voxel is out of range or the material is not in the palette.
    pub fn set(&mut self, voxel: [i32; 3], material: MaterialId) -> Result<()> {
        self.info.palette().check_material(material)?;
        Place::from(voxel).checked()?;
        self.chunk_mut(VoxelChunkKey::containing(voxel)).set(voxel, material);
        Ok(())
    }

    /// Sets every voxel of the box between two corners, both included.
    ///
    /// # Errors
    /// As [`set`](Self::set), or the box touches more than 2²⁰ chunks.
    pub fn fill(&mut self, corner: [i32; 3], other: [i32; 3], material: MaterialId) -> Result<()> {
        self.info.palette().check_material(material)?;
        Place::from(corner).checked().and(Place::from(other).checked())?;
        let min = [0, 1, 2].map(|axis| corner[axis].min(other[axis]));
        let max = [0, 1, 2].map(|axis| corner[axis].max(other[axis]));
        let chunks =
            |axis: usize| min[axis].div_euclid(PATCH_SIDE)..=max[axis].div_euclid(PATCH_SIDE);
        let count = (0..3).map(chunks).map(|range| i128::from(range.end() - range.start() + 1));
        if count.product::<i128>() > MAX_FILL_CHUNKS {
            return Err(Error::limit(format!("one fill touches at most {MAX_FILL_CHUNKS} chunks")));
        }
        for z in chunks(2) {
            for x in chunks(0) {
                for y in chunks(1) {
                    self.fill_chunk(VoxelChunkKey { x, y, z }, min, max, material);
                }
            }
        }
        Ok(())
    }

    /// The chunk at `key`, if anything was ever put there.
    pub fn chunk(&self, key: VoxelChunkKey) -> Option<&VoxelChunk> {
        self.patches.get(&PatchKey { x: key.x, z: key.z })?.get(&key.y)
    }

    /// Replaces a whole chunk. Its materials are checked when the level is read.
    ///
    /// # Errors
    /// The key is out of range.
    pub fn insert_chunk(&mut self, key: VoxelChunkKey, chunk: VoxelChunk) -> Result<()> {
        Place::from([key.x, key.y, key.z].map(|v| v.saturating_mul(PATCH_SIDE))).checked()?;
        *self.chunk_mut(key) = chunk;
        Ok(())
    }

    fn chunk_mut(&mut self, key: VoxelChunkKey) -> &mut VoxelChunk {
        self.patches.entry(PatchKey { x: key.x, z: key.z }).or_default().entry(key.y).or_default()
    }

    fn fill_chunk(&mut self, key: VoxelChunkKey, min: [i32; 3], max: [i32; 3], with: MaterialId) {
        let origin = [key.x, key.y, key.z].map(|v| v * PATCH_SIDE);
        let inside = |axis: usize| {
            min[axis].max(origin[axis])..(max[axis] + 1).min(origin[axis] + PATCH_SIDE)
        };
        let chunk = self.chunk_mut(key);
        if (0..3).all(|axis| inside(axis).len() == PATCH_SIDE as usize) {
            *chunk = VoxelChunk::filled(with);
            return;
        }
        for z in inside(2) {
            for x in inside(0) {
                inside(1).for_each(|y| chunk.set([x, y, z], with));
            }
        }
    }
}

impl Terrain for Voxels {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        let mut keys: Vec<_> = self.patches.keys().collect();
        keys.sort_unstable();
        let area = |key: &PatchKey| {
            let min = [key.x * PATCH_SIDE, key.z * PATCH_SIDE];
            Area {
                min,
                max: min.map(|v| (v + PATCH_SIDE - 1).min(crate::base::space::MAX_COORDINATE)),
            }
        };
        Extent::Areas(keys.into_iter().map(area).collect())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let Some(chunks) = self.patches.get(&key) else { return Ok(()) };
        let steps = |y: i32| y.saturating_mul(self.info.steps_per_voxel().into());
        for [x, z] in key.columns() {
            for (&y, chunk) in chunks {
                let (bottom, top) = (y * PATCH_SIDE, (y + 1) * PATCH_SIDE);
                match chunk.uniform() {
                    Some(material) => patch.push(Span::new(steps(bottom), steps(top), material)),
                    None => (bottom..top).for_each(|y| {
                        patch.push(Span::new(steps(y), steps(y + 1), chunk.get([x, y, z])));
                    }),
                }
            }
            patch.end_column();
        }
        Ok(())
    }
}
