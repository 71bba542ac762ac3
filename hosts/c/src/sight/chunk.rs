//! A game's own chunks.

use wayworld::visibility::{Chunk, Opacity};

use crate::boundary::*;
use crate::setup::level::voxel_chunk;
use crate::setup::palette::WwPalette;

/// 16 by 16 by 16 voxels, prepared for culling. Making one takes a flood fill, so prefer a worker
/// thread. Whatever takes it keeps a copy.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunk {
    pub handle: u64,
}
handle!(WwChunk, Chunk);

/// A chunk of 4,096 materials. That of `(x, y, z)` is at `x + 16 * z + 256 * y`.
/// Optional: `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_new(
    materials: *const u16,
    materials_count: usize,
    palette: WwPalette,
    chunk: *mut WwChunk,
) -> WwStatus {
    WwChunk::create(chunk, || {
        let voxels = voxel_chunk(slice(materials, materials_count)?)?;
        match palette.handle {
            0 => Ok(Chunk::new(voxels, &palette.or_default()?)?),
            _ => palette.object()?.read(|palette| Ok(Chunk::new(voxels, palette)?)),
        }
    })
}

/// A chunk for a game that keeps its own voxels and meshes: 4,096 bytes in the same order, which are
/// not 0 where sight stops. Leave chunks of air out, since any part of this one may be drawn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_from_opacity(
    opaque: *const u8,
    opaque_count: usize,
    chunk: *mut WwChunk,
) -> WwStatus {
    WwChunk::create(chunk, || {
        if opaque_count != 4096 {
            return Err(invalid(format!("a chunk has 4096 voxels, not {opaque_count}")));
        }
        let opaque = slice(opaque, opaque_count)?;
        Ok(Opacity::from_fn(|[x, y, z]| opaque[(x + 16 * z + 256 * y) as usize] != 0).into())
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_destroy(chunk: WwChunk) -> WwStatus {
    chunk.destroy()
}
