//! The triangles of chunks.

use std::sync::Arc;

use wayworld::visibility::{ChunkMap, ChunkMesh};

use crate::boundary::*;
use crate::space::{WwChunkKey, WwVector};
use crate::world::{Running, WwWorld};

/// The triangles of one chunk at a time. Keep one for each thread that makes meshes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkMesh {
    pub handle: u64,
}
handle!(WwChunkMesh, Mesher);

pub(crate) struct Mesher {
    world: Option<Arc<Object<Running>>>,
    mesh: ChunkMesh,
}

impl Mesher {
    pub(super) fn fill(&mut self, map: &ChunkMap, chunk: WwChunkKey) -> Result<WwChunkMeshInfo> {
        let (mesh, side) = (&mut self.mesh, map.voxel_size() * 16.0);
        map.mesh(chunk.into(), mesh)?;
        Ok(WwChunkMeshInfo {
            origin: <[i32; 3]>::from(chunk).map(|chunks| f64::from(chunks) * side).into(),
            vertex_count: mesh.positions().len() as u32,
            index_count: mesh.indices().len() as u32,
            opaque_index_count: mesh.opaque_indices().len() as u32,
        })
    }
}

/// The size and position of a chunk's mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkMeshInfo {
    /// The chunk's corner, which positions are measured from.
    pub origin: WwVector,
    /// How many vertices it has.
    pub vertex_count: u32,
    /// How many indices it has.
    pub index_count: u32,
    /// How many of those, from the first, are of opaque materials. The rest are glass or water.
    pub opaque_index_count: u32,
}

/// An empty mesh for a world's chunks, or without one for `ww_chunk_map_mesh` and `ww_streamer_mesh`.
/// Optional: `world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_new(world: WwWorld, mesh: *mut WwChunkMesh) -> WwStatus {
    WwChunkMesh::create(mesh, || {
        let world = (world.handle != 0).then(|| world.object()).transpose()?;
        Ok(Mesher { world, mesh: ChunkMesh::default() })
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_mesh_destroy(mesh: WwChunkMesh) -> WwStatus {
    mesh.destroy()
}

/// Makes it the mesh of a chunk that its world has in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_fill(
    mesh: WwChunkMesh,
    chunk: WwChunkKey,
    info: *mut WwChunkMeshInfo,
    size: usize,
) -> WwStatus {
    mesh.write(|mesher| {
        let world =
            mesher.world.clone().ok_or_else(|| invalid("this mesh was made with no world"))?;
        put_sized(
            info,
            size,
            world.read(|running| mesher.fill(running.world.chunks().map(), chunk))?,
        )
    })
}

/// Three numbers for each vertex, in world units from the chunk's corner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_positions(
    mesh: WwChunkMesh,
    positions: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    mesh.read(|Mesher { mesh, .. }| {
        put_list((positions, capacity, count), mesh.positions().as_flattened().iter().copied())
    })
}

/// Three numbers for each vertex's normal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_normals(
    mesh: WwChunkMesh,
    normals: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    mesh.read(|Mesher { mesh, .. }| {
        put_list((normals, capacity, count), mesh.normals().as_flattened().iter().copied())
    })
}

/// Each vertex's material.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_materials(
    mesh: WwChunkMesh,
    materials: *mut u16,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    mesh.read(|Mesher { mesh, .. }| {
        put_list((materials, capacity, count), mesh.materials().iter().map(|id| id.index() as u16))
    })
}

/// Three vertices for each triangle, anticlockwise from outside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_mesh_indices(
    mesh: WwChunkMesh,
    indices: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    mesh.read(|Mesher { mesh, .. }| {
        put_list((indices, capacity, count), mesh.indices().iter().copied())
    })
}
