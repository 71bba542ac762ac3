//! A voxel level held in memory.

use std::collections::BTreeMap;

use super::patch::MAX_SPANS_PER_COLUMN;
use super::{Area, Extent, MaterialId, PATCH_SIDE, Patch, PatchKey, Span, Terrain, TerrainInfo};
use super::{ChunkBox, MemoryGuard, VoxelChunk, VoxelChunkKey};
use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::{Error, Result};

/// The most chunks that one fill may touch: a box of 4096×256×4096 voxels.
const MAX_FILL_CHUNKS: i128 = 1 << 20;
/// The bytes of a patch, apart from its chunks: a hash table entry and a B-tree node.
const PATCH_BYTES: usize = 512;
/// A chunk's share of a B-tree node.
const CHUNK_BYTES: usize = 64;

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
    /// The chunks of each patch, by their `y`.
    patches: FastMap<PatchKey, BTreeMap<i32, VoxelChunk>>,
    memory: MemoryGuard,
}

impl Voxels {
    /// An empty level with these materials and this scale.
    pub fn new(info: TerrainInfo) -> Self {
        Self { info, ..Self::default() }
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
    /// The voxel is out of range, the material is not in the palette, or memory runs out.
    pub fn set(&mut self, voxel: [i32; 3], material: MaterialId) -> Result<()> {
        self.info.palette().check_material(material)?;
        Place::from(voxel).checked()?;
        self.change(VoxelChunkKey::containing(voxel), |chunk| chunk.fill_column(voxel, 1, material))
    }

    /// Sets every voxel of the box between two corners, both included.
    ///
    /// # Errors
    /// As [`set`](Self::set), or the box touches more than 2²⁰ chunks.
    pub fn fill(&mut self, corner: [i32; 3], other: [i32; 3], material: MaterialId) -> Result<()> {
        self.info.palette().check_material(material)?;
        let chunks = ChunkBox::of_voxels(corner, other, 0)?;
        if chunks.count() > MAX_FILL_CHUNKS {
            return Err(Error::limit(format!("one fill touches at most {MAX_FILL_CHUNKS} chunks")));
        }
        for key in chunks.chunks() {
            // The part of the box that is in this chunk.
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let (a, b, origin) = (corner[axis], other[axis], key.origin()[axis]);
                a.min(b).max(origin)..(a.max(b) + 1).min(origin + PATCH_SIDE)
            });
            self.change(key, |chunk| {
                if [&xs, &ys, &zs].iter().all(|range| range.len() == PATCH_SIDE as usize) {
                    return *chunk = VoxelChunk::filled(material);
                }
                for z in zs {
                    xs.clone()
                        .for_each(|x| chunk.fill_column([x, ys.start, z], ys.len(), material));
                }
            })?;
        }
        Ok(())
    }

    /// The chunk at `key`, if anything was ever put there.
    pub fn chunk(&self, key: VoxelChunkKey) -> Option<&VoxelChunk> {
        self.patches.get(&key.patch())?.get(&key.y)
    }

    /// Replaces a whole chunk. Its materials are checked when the level is read.
    ///
    /// # Errors
    /// The key is out of range, or memory runs out.
    pub fn insert_chunk(&mut self, key: VoxelChunkKey, chunk: VoxelChunk) -> Result<()> {
        Place::from(key.origin()).checked()?;
        self.change(key, |old| *old = chunk)
    }

    /// Edits a chunk, which starts as air, and claims the memory by which the level has grown.
    fn change(&mut self, key: VoxelChunkKey, edit: impl FnOnce(&mut VoxelChunk)) -> Result<()> {
        let mut grown = 0;
        let chunks = self.patches.entry(key.patch()).or_insert_with(|| {
            grown += PATCH_BYTES;
            BTreeMap::new()
        });
        let chunk = chunks.entry(key.y).or_insert_with(|| {
            grown += CHUNK_BYTES;
            VoxelChunk::default()
        });
        let before = chunk.heap_bytes();
        edit(chunk);
        self.memory.claim(grown + chunk.heap_bytes().saturating_sub(before))
    }
}

impl Terrain for Voxels {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        let mut keys = Vec::from_iter(self.patches.keys().copied());
        keys.sort_unstable();
        Extent::Areas(keys.into_iter().map(|key| Area::of_patch(key).overlap(Area::ALL)).collect())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let Some(chunks) = self.patches.get(&key) else { return Ok(()) };
        let steps = |y: i32| y.saturating_mul(self.info.steps_per_voxel().into());
        for [x, z] in key.columns() {
            for (&y, chunk) in chunks {
                chunk.each_run(x, z, |run, material| {
                    let [bottom, top] = [run.start, run.end].map(|v| steps(y * PATCH_SIDE + v));
                    patch.push(Span::new(bottom, top, material));
                });
            }
            patch.end_column();
            // Refuse it now: a whole patch of such columns could take gigabytes.
            if patch.column(x, z).len() > MAX_SPANS_PER_COLUMN {
                return patch.validate(key, &self.info);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::space::hash::mix;

    /// Long series of single voxels push a chunk from runs to an array.
    #[test]
    fn any_series_of_fills_matches_a_plain_array() {
        for seed in 0..24 {
            let (mut level, mut expected) = (Voxels::default(), [MaterialId::AIR; 4096]);
            let voxel = |i: usize| [i % 16, i / 16 % 16, i / 256].map(|v| v as i32 - 16);
            for step in 0..100 * seed {
                let pick =
                    |salt: usize, count| (mix(mix(seed << 32 | step) ^ salt as u64) % count) as i32;
                let min = [0, 1, 2].map(|axis| pick(axis, 16) - 16);
                let max = [0, 1, 2].map(|i| (min[i] + pick(3 + i, 1 + seed % 4 * 5)).min(-1));
                let material = MaterialId(pick(6, 3) as u16);
                if min == max { level.set(min, material) } else { level.fill(min, max, material) }
                    .unwrap();
                for z in min[2]..=max[2] {
                    for y in min[1]..=max[1] {
                        let row = ((z + 16) * 256 + (y + 16) * 16 + 16) as usize;
                        expected[row - min[0].unsigned_abs() as usize
                            ..=row - max[0].unsigned_abs() as usize]
                            .fill(material);
                    }
                }
            }
            let mut patch = Patch::default();
            level.read(PatchKey { x: -1, z: -1 }, &mut patch).unwrap();
            let read = patch.voxel_chunk(-1, level.info());
            let mut compacted = level.chunk([-1; 3].into()).cloned().unwrap_or_default();
            assert!(compacted == read, "{seed}");
            compacted.compact();
            for (i, material) in expected.into_iter().enumerate() {
                assert_eq!([level.get(voxel(i)), compacted.get(voxel(i))], [material; 2], "{seed}");
            }
            assert!(compacted == read, "{seed}");
        }
    }
}
