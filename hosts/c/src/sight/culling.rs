//! Culling a game's own chunks, with no world and no streaming.

use wayworld::visibility::{ChunkMap, DrawSet};

use super::camera::{WwCamera, camera_of};
use super::chunk::WwChunk;
use super::mesh::{WwChunkMesh, WwChunkMeshInfo};
use crate::boundary::*;
use crate::space::{WwBounds, WwChunkKey, WwPlace};

/// The chunks that a game has in memory. Sight passes where there is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkMap {
    pub handle: u64,
}
handle!(WwChunkMap, ChunkMap);

/// What one camera sees of a chunk map. Keep one for each camera.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwDrawSet {
    pub handle: u64,
}
handle!(WwDrawSet, DrawSet);

/// An empty map, with this side of a voxel in world units, or 1 for 0.
/// Optional: `voxel_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_map_new(voxel_size: f64, map: *mut WwChunkMap) -> WwStatus {
    WwChunkMap::create(map, || Ok(ChunkMap::new(if voxel_size == 0.0 { 1.0 } else { voxel_size })?))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_map_destroy(map: WwChunkMap) -> WwStatus {
    map.destroy()
}

/// Adds a chunk, or replaces the one that is there.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_map_insert(
    map: WwChunkMap,
    key: WwChunkKey,
    chunk: WwChunk,
) -> WwStatus {
    map.write(|map| Ok(map.insert(key.into(), chunk.cloned()?).map(drop)?))
}

/// Takes a chunk away, if it is there.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_map_remove(map: WwChunkMap, key: WwChunkKey) -> WwStatus {
    map.write(|map| {
        map.remove(key.into());
        Ok(())
    })
}

/// All of its chunks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_map_keys(
    map: WwChunkMap,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    map.read(|map| put_list((chunks, capacity, count), map.keys()))
}

/// The material of a voxel, if it is in a chunk that has materials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_map_voxel(
    map: WwChunkMap,
    voxel: WwPlace,
    material: *mut u16,
    found: *mut bool,
) -> WwStatus {
    map.read(|map| put_found(material, found, map.voxel(voxel.into()).map(|id| id.index() as u16)))
}

/// Fills a draw set for a camera, and says whether it had to: it does nothing if neither the camera
/// nor what that can see has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_map_cull(
    map: WwChunkMap,
    camera: *const WwCamera,
    seen: WwDrawSet,
    is_new: *mut bool,
) -> WwStatus {
    seen.write(|seen| {
        map.object()?.read(|map| put(is_new, map.cull(&camera_of(sized(camera)?)?, seen)?))
    })
}

/// Makes the triangles of one of its chunks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_map_mesh(
    map: WwChunkMap,
    chunk: WwChunkKey,
    mesh: WwChunkMesh,
    info: *mut WwChunkMeshInfo,
    size: usize,
) -> WwStatus {
    mesh.write(|mesher| put_sized(info, size, map.object()?.read(|map| mesher.fill(map, chunk))?))
}

/// An empty draw set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_draw_set_new(seen: *mut WwDrawSet) -> WwStatus {
    WwDrawSet::create(seen, || Ok(DrawSet::default()))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_draw_set_destroy(set: WwDrawSet) -> WwStatus {
    set.destroy()
}

/// The chunks to draw, from front to back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_draw_set_chunks(
    seen: WwDrawSet,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    seen.read(|seen| put_list((chunks, capacity, count), seen.chunks().iter().copied()))
}

/// The chunks for the shadow map of the camera's `light`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_draw_set_shadow_casters(
    seen: WwDrawSet,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    seen.read(|seen| put_list((chunks, capacity, count), seen.shadow_casters().iter().copied()))
}

/// Whether the camera may see any part of a box in world units. It errs only towards yes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_draw_set_sees(
    seen: WwDrawSet,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    seen.read(|seen| put(is_seen, seen.sees(bounds.min.into(), bounds.max.into())))
}

/// Whether the camera may see the shadow that a box in world units casts from its `light`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_draw_set_sees_shadow_of(
    seen: WwDrawSet,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    seen.read(|seen| put(is_seen, seen.sees_shadow_of(bounds.min.into(), bounds.max.into())))
}
