//! Turns a chunk's voxels into triangles.
//!
//! Greedy meshing joins neighbouring faces of one material into rectangles. The crate
//! binary-greedy-meshing does the joining. This file pads a chunk with its neighbours' border
//! voxels for that crate, and turns the crate's quads into vertices.

use std::fmt;

#[cfg(target_pointer_width = "64")]
use binary_greedy_meshing::{Mesher, Quad};

#[cfg(not(target_pointer_width = "64"))]
use super::portable_mesher::{Mesher, Quad};

use super::{Chunk, ChunkMap, Face};
use crate::level::terrain::{MaterialId, VoxelChunkKey};
use crate::{Error, ErrorKind, Result};

/// A chunk's side in voxels, with one voxel of the neighbour at each end.
const PADDED: usize = 18;

/// How to read one of the mesher's six lists of quads. The mesher has Z where we have Y.
struct QuadList {
    face: Face,
    width_axis: usize,
    height_axis: usize,
    /// Whether a quad's position is at the far end of its width.
    is_reversed: bool,
}

const QUAD_LISTS: [QuadList; 6] = [
    QuadList { face: Face::PosZ, width_axis: 0, height_axis: 1, is_reversed: false },
    QuadList { face: Face::NegZ, width_axis: 0, height_axis: 1, is_reversed: true },
    QuadList { face: Face::PosX, width_axis: 2, height_axis: 1, is_reversed: true },
    QuadList { face: Face::NegX, width_axis: 2, height_axis: 1, is_reversed: false },
    QuadList { face: Face::PosY, width_axis: 0, height_axis: 2, is_reversed: true },
    QuadList { face: Face::NegY, width_axis: 0, height_axis: 2, is_reversed: false },
];

/// The triangles of one chunk, in buffers that the next call to [`ChunkMap::mesh`] reuses.
///
/// Each quad is four vertices in a row, anticlockwise from outside, and six indices. Opaque quads
/// come first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChunkMesh {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    materials: Vec<MaterialId>,
    indices: Vec<u32>,
    opaque_indices: usize,
    scratch: CachedScratch,
}

/// Working memory is no part of a mesh's value: copies, comparisons and printing leave it out.
#[derive(Default)]
struct CachedScratch(Option<Box<MeshScratch>>);

struct MeshScratch {
    mesher: Mesher<16>,
    voxels: [u16; PADDED * PADDED * PADDED],
    /// For each column, a bit for each voxel that is opaque, and for each that is glass or the like.
    opaque: [u64; PADDED * PADDED],
    clear: [u64; PADDED * PADDED],
}

impl ChunkMesh {
    /// Each vertex, in world units from the chunk's origin.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Each vertex's normal.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// Each vertex's material.
    pub fn materials(&self) -> &[MaterialId] {
        &self.materials
    }

    /// Three vertices for each triangle.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The first part of the indices: the triangles of opaque materials.
    pub fn opaque_indices(&self) -> &[u32] {
        &self.indices[..self.opaque_indices]
    }

    /// The rest of the indices: the triangles of glass, water and the like.
    pub fn clear_indices(&self) -> &[u32] {
        &self.indices[self.opaque_indices..]
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.materials.clear();
        self.indices.clear();
        self.opaque_indices = 0;
    }

    /// Adds the quads of opaque materials, or those of the others. `size` is that of a voxel.
    fn add_quads(&mut self, lists: &[Vec<Quad>; 6], chunk: &Chunk, opaque: bool, size: f32) {
        for (quads, list) in lists.iter().zip(QUAD_LISTS) {
            let QuadList { face, width_axis: across, height_axis: along, is_reversed } = list;
            for quad in quads {
                let [width, height] = [quad.width() as i32, quad.height() as i32];
                let [x, z, y] = quad.xyz();
                let mut corner = [x, y, z].map(|v| v as i32);
                corner[across] -= if is_reversed { width } else { 0 };
                let mut voxel = corner;
                voxel[face.axis()] -= i32::from(face.is_positive());
                if chunk.opacity().get(voxel) != opaque {
                    continue;
                }
                let mut corners =
                    [[0, 0], [width, 0], [width, height], [0, height]].map(|[u, v]| {
                        let mut at = corner;
                        (at[across], at[along]) = (at[across] + u, at[along] + v);
                        at.map(|v| v as f32 * size)
                    });
                if ((across + 1) % 3 == along) != face.is_positive() {
                    corners.reverse();
                }
                let first = self.positions.len() as u32;
                self.indices.extend([0, 1, 2, 0, 2, 3].map(|vertex| first + vertex));
                self.positions.extend(corners);
                self.normals.extend([face.normal().map(|v| v as f32); 4]);
                self.materials.extend([MaterialId(quad.voxel_id() as u16); 4]);
            }
        }
    }
}

impl Clone for CachedScratch {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl PartialEq for CachedScratch {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for CachedScratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

impl MeshScratch {
    fn new() -> Box<Self> {
        let (voxels, opaque, clear) = ([0; _], [0; _], [0; _]);
        Box::new(Self { mesher: Mesher::new(), voxels, opaque, clear })
    }

    /// Copies in a chunk's voxels, and those of its neighbours that touch its faces.
    fn copy_voxels(&mut self, map: &ChunkMap, key: VoxelChunkKey, chunk: &Chunk) {
        let [west, east, below, above, north, south] = Face::ALL.map(|f| map.get(f.neighbour(key)));
        for (at, slots) in self.voxels.as_chunks_mut::<PADDED>().0.iter_mut().enumerate() {
            let [x, z] = [at % PADDED, at / PADDED].map(|v| v as i32 - 1);
            let [under, middle, over] = match (x, z) {
                (0..16, 0..16) => [below, Some(chunk), above],
                (-1, 0..16) => [None, west, None],
                (16, 0..16) => [None, east, None],
                (0..16, -1) => [None, north, None],
                (0..16, 16) => [None, south, None],
                _ => [None; 3],
            };
            let column = |chunk: Option<&Chunk>| {
                let voxels = chunk.and_then(Chunk::voxels);
                voxels.map_or([0; 16], |voxels| voxels.column(x, z).map(|id| id.0))
            };
            slots[1..17].copy_from_slice(&column(middle));
            (slots[0], slots[17]) = (column(under)[15], column(over)[0]);
            let bits = |chunk: Option<&Chunk>| chunk.map_or(0, |c| c.opacity().column(x, z).into());
            let [low, within, high]: [u64; 3] = [under, middle, over].map(bits);
            let filled: u64 = (1..17).map(|y| u64::from(slots[y] != 0) << y).sum();
            self.opaque[at] = low >> 15 | within << 1 | (high & 1) << 17;
            self.clear[at] = filled & !self.opaque[at];
        }
    }
}

impl ChunkMap {
    /// Fills `mesh` with a chunk's faces, joined into rectangles of one material. A face is left
    /// out if the voxel in front of it is opaque or of the same material. A neighbour that is not in
    /// memory counts as air.
    ///
    /// # Errors
    /// The chunk's voxels are not in memory. The mesh is then empty.
    pub fn mesh(&self, key: VoxelChunkKey, mesh: &mut ChunkMesh) -> Result<()> {
        mesh.clear();
        let absent = || Error::new(ErrorKind::NotLoaded, format!("{key} has no voxels in memory"));
        let chunk = self.get(key).filter(|chunk| chunk.voxels().is_some()).ok_or_else(absent)?;
        if chunk.is_empty() {
            return Ok(());
        }
        let mut scratch = mesh.scratch.0.take().unwrap_or_else(MeshScratch::new);
        scratch.copy_voxels(self, key, chunk);
        let MeshScratch { mesher, voxels, opaque, clear } = &mut *scratch;
        mesher.clear();
        mesher.fast_mesh(voxels, opaque, clear);
        mesh.add_quads(&mesher.quads, chunk, true, self.voxel_size() as f32);
        mesh.opaque_indices = mesh.indices.len();
        mesh.add_quads(&mesher.quads, chunk, false, self.voxel_size() as f32);
        mesh.scratch.0 = Some(scratch);
        Ok(())
    }
}
