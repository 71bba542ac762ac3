//! Turns a chunk's voxels into triangles.
//!
//! This is greedy meshing on bit masks. Comparing each column's bits with those of the column in
//! front of it gives the exposed faces, 16 at a time. In each layer those are then joined into
//! rectangles of one material, by the rule of the crate binary-greedy-meshing. That crate is not
//! used, since it doesn't build where a `usize` has 32 bits, as in WebAssembly.
//!
//! Each exposed face is in exactly one rectangle.

use std::array::from_fn;

use super::{Chunk, ChunkMap, Face};
use crate::level::terrain::{MaterialId, VoxelChunkKey};
use crate::{Error, ErrorKind, Result};

/// A set of a chunk's voxels: by `z` and then `x`, a bit for each `y`.
type VoxelBits = [[u16; 16]; 16];
/// The faces in one layer of voxels: for each row, a bit for each column.
type LayerBits = [u16; 16];

/// For each axis of a normal, the axes that number the rows and the columns of its layers.
const LAYER_AXES: [[usize; 2]; 3] = [[2, 1], [2, 0], [0, 1]];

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

    /// Adds the quad between two opposite corners. `size` is that of a voxel.
    fn add_quad(&mut self, face: Face, [min, max]: [[i32; 3]; 2], material: MaterialId, size: f32) {
        let [first, second] = [1, 2].map(|turn| (face.axis() + turn) % 3);
        let moved_along = |axis| from_fn(|a| if a == axis { max[a] } else { min[a] });
        let mut corners = [min, moved_along(first), max, moved_along(second)];
        if !face.is_positive() {
            corners.reverse();
        }
        let start = self.positions.len() as u32;
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|vertex| start + vertex));
        self.positions.extend(corners.map(|corner| corner.map(|v| v as f32 * size)));
        self.normals.extend([face.normal().map(|v| v as f32); 4]);
        self.materials.extend([material; 4]);
    }
}

/// The faces of a chunk's voxels that point in one direction.
struct Side<'a> {
    face: Face,
    chunk: &'a Chunk,
    /// Its materials, by `z`, `x` and `y`.
    columns: &'a [[[MaterialId; 16]; 16]; 16],
    /// The chunk across `face`.
    neighbour: Option<&'a Chunk>,
}

impl Side<'_> {
    /// For each layer, the faces of these voxels that nothing in front of them hides.
    fn exposed(&self, voxels: &VoxelBits, is_opaque: bool) -> [LayerBits; 16] {
        let mut layers = [[0; 16]; 16];
        for (z, row) in voxels.iter().enumerate() {
            for (x, &column) in row.iter().enumerate().filter(|&(_, &column)| column != 0) {
                let mut faces = column & !self.opaque_in_front(x as i32, z as i32);
                if !is_opaque && faces != 0 {
                    faces &= !self.same_in_front(x as i32, z as i32);
                }
                while faces != 0 {
                    let y = faces.trailing_zeros() as usize;
                    faces &= faces - 1;
                    match self.face.axis() {
                        0 => layers[x][z] |= 1 << y,
                        1 => layers[y][z] |= 1 << x,
                        _ => layers[z][x] |= 1 << y,
                    }
                }
            }
        }
        layers
    }

    /// A bit for each voxel of a column that has an opaque voxel in front of it.
    fn opaque_in_front(&self, x: i32, z: i32) -> u16 {
        let own = |x, z| self.chunk.opacity().column(x, z);
        let beyond = |x, z| self.neighbour.map_or(0, |chunk| chunk.opacity().column(x, z));
        let column = |x, z| if is_inside(x, z) { own(x, z) } else { beyond(x, z) };
        match self.face {
            Face::NegX => column(x - 1, z),
            Face::PosX => column(x + 1, z),
            Face::NegY => own(x, z) << 1 | beyond(x, z) >> 15,
            Face::PosY => own(x, z) >> 1 | beyond(x, z) << 15,
            Face::NegZ => column(x, z - 1),
            Face::PosZ => column(x, z + 1),
        }
    }

    /// A bit for each voxel of a column that has a voxel of its own material in front of it.
    fn same_in_front(&self, x: i32, z: i32) -> u16 {
        let outside = self.neighbour.and_then(Chunk::voxels);
        let own = |x: i32, z: i32| &self.columns[z as usize][x as usize];
        let beyond = |x, z| outside.map_or([MaterialId::AIR; 16], |voxels| voxels.column(x, z));
        let beside = |to_x, to_z| match is_inside(to_x, to_z) {
            true => equal_bits(own(x, z), own(to_x, to_z)),
            false => equal_bits(own(x, z), &beyond(to_x, to_z)),
        };
        let same_as_above = || equal_bits(&own(x, z)[..15], &own(x, z)[1..]);
        match self.face {
            Face::NegX => beside(x - 1, z),
            Face::PosX => beside(x + 1, z),
            Face::NegY => same_as_above() << 1 | u16::from(own(x, z)[0] == beyond(x, z)[15]),
            Face::PosY => same_as_above() | u16::from(own(x, z)[15] == beyond(x, z)[0]) << 15,
            Face::NegZ => beside(x, z - 1),
            Face::PosZ => beside(x, z + 1),
        }
    }

    /// Joins the faces of one layer into quads. Each column has a run of faces of one material.
    /// When a run ends, it makes a quad with the runs beside it that began in the same row.
    fn join(&self, layer: usize, faces: &LayerBits, size: f32, mesh: &mut ChunkMesh) {
        let point = |layer: usize, row: usize, column: usize| {
            let ([row_axis, column_axis], mut at) = (LAYER_AXES[self.face.axis()], [layer; 3]);
            (at[row_axis], at[column_axis]) = (row, column);
            at.map(|v| v as i32)
        };
        let material_at = |row: usize, column: usize| match self.face.axis() {
            0 => self.columns[row][layer][column],
            1 => self.columns[row][column][layer],
            _ => self.columns[layer][row][column],
        };
        let plane = layer + usize::from(self.face.is_positive());
        // For each column, how many of the rows before this one are in its run.
        let mut lengths = [0; 16];
        for row in 0..16 {
            let mut unjoined = u32::from(faces[row]);
            let next_row = faces.get(row + 1).copied().unwrap_or(0);
            while unjoined != 0 {
                let column = unjoined.trailing_zeros() as usize;
                let (material, length) = (material_at(row, column), lengths[column]);
                let mut end = column + 1;
                if next_row >> column & 1 == 1 && material_at(row + 1, column) == material {
                    lengths[column] += 1;
                } else {
                    while unjoined >> end & 1 == 1
                        && lengths[end] == length
                        && material_at(row, end) == material
                    {
                        end += 1;
                    }
                    lengths[column..end].fill(0);
                    let corners = [point(plane, row - length, column), point(plane, row + 1, end)];
                    mesh.add_quad(self.face, corners, material, size);
                }
                unjoined &= u32::MAX << end;
            }
        }
    }
}

fn is_inside(x: i32, z: i32) -> bool {
    (0..16).contains(&x) && (0..16).contains(&z)
}

/// A bit for each height at which two columns have the same material.
#[inline(always)]
fn equal_bits(a: &[MaterialId], b: &[MaterialId]) -> u16 {
    a.iter().zip(b).enumerate().fold(0, |bits, (y, (a, b))| bits | u16::from(a == b) << y)
}

impl ChunkMap {
    /// Fills `mesh` with a chunk's faces, joined into rectangles of one material. A face is left
    /// out if the voxel in front of it is opaque or of the same material. A neighbour that is not
    /// in memory counts as air.
    ///
    /// # Errors
    /// The chunk's voxels are not in memory. The mesh is then empty.
    pub fn mesh(&self, key: VoxelChunkKey, mesh: &mut ChunkMesh) -> Result<()> {
        mesh.clear();
        let absent = || Error::new(ErrorKind::NotLoaded, format!("{key} has no voxels in memory"));
        let chunk = self.get(key).ok_or_else(absent)?;
        let voxels = chunk.voxels().ok_or_else(absent)?;
        if chunk.is_empty() {
            return Ok(());
        }
        let columns = &from_fn(|z| from_fn(|x| voxels.column(x as i32, z as i32)));
        let neighbours = Face::ALL.map(|face| self.get(face.neighbour(key)));
        let add_faces = |bits: &VoxelBits, is_opaque: bool, mesh: &mut ChunkMesh| {
            for (face, neighbour) in Face::ALL.into_iter().zip(neighbours) {
                let side = Side { face, chunk, columns, neighbour };
                for (layer, faces) in side.exposed(bits, is_opaque).iter().enumerate() {
                    if *faces != [0; 16] {
                        side.join(layer, faces, self.voxel_size() as f32, mesh);
                    }
                }
            }
        };
        let opaque = from_fn(|z| from_fn(|x| chunk.opacity().column(x as i32, z as i32)));
        add_faces(&opaque, true, mesh);
        mesh.opaque_indices = mesh.indices.len();

        let air = |x: usize, z: usize| equal_bits(&columns[z][x], &[MaterialId::AIR; 16]);
        add_faces(&from_fn(|z| from_fn(|x| !(air(x, z) | opaque[z][x]))), false, mesh);
        Ok(())
    }
}
