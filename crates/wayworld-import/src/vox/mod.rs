//! MagicaVoxel scenes.
//!
//! Groups, translations, rotations and mirrorings apply, and a model turns about the grid corner
//! `floor(size / 2)`. Where models overlap, the later one in the scene graph wins. Hidden nodes and
//! layers are left out. Of an animation, only the first frame is read.
//!
//! | Limit | At most |
//! |---|---|
//! | Format version | 200 |
//! | Side of a model | 2,048 |
//! | Depth of the scene graph | 256 nodes; a cycle is an error |
//! | Nodes, counting each use of a shared one | 2²⁰ |
//! | Voxels over all instances | 2²⁸ |
//! | Chunks of 16³ that hold a voxel | 2¹⁸ |
//! | Side of the scene | 2²⁰ voxels |

mod file;
mod scene;
mod transform;

use std::collections::HashSet;

use wayworld::Result;
use wayworld::terrain::{TerrainInfo, VoxelChunkKey, Voxels};

use self::file::VoxFile;
use self::scene::Instance;
use crate::input::{invalid, limit};

/// Filled voxels over all instances.
const MAX_VOXELS: u64 = 1 << 28;
/// Chunks of 16³ that hold a voxel.
const MAX_CHUNKS: usize = 1 << 18;
/// What a chunk takes if its voxels are too mixed to be stored as runs.
const MAX_CHUNK_BYTES: usize = 8 << 10;
/// Voxels across the scene on each axis.
const MAX_SPAN: i64 = 1 << 20;

/// Reads the visible voxels of a `.vox` file.
///
/// The scene is turned so that `(x, y, z)` becomes `(x, z, -y)`, then moved so that its filled
/// voxels start at 0 on each axis. Palette entry `N` is the material `colorN`: solid, and opaque
/// unless it is glass.
///
/// # Errors
/// The file is damaged, shows no voxels, is past a limit or does not fit in memory.
pub fn parse(bytes: &[u8]) -> Result<Voxels> {
    let file = VoxFile::parse(bytes)?;
    let instances = scene::instances(&file)?;
    if instances.iter().map(|i| i.model.voxels.len() as u64).sum::<u64>() > MAX_VOXELS {
        return Err(limit(format!("the scene places more than {MAX_VOXELS} voxels")));
    }
    let origin = origin(&instances)?;
    let placed = || {
        let moved = |at: [i64; 3]| [0, 1, 2].map(|axis| (at[axis] - origin[axis]) as i32);
        instances.iter().flat_map(Instance::voxels).map(move |(at, color)| (moved(at), color))
    };
    let chunks = count_chunks(placed().map(|(at, _)| at))?;

    let (palette, materials) = file.palette()?;
    let mut voxels = Voxels::new(TerrainInfo::new(palette));
    placed().try_for_each(|(at, color)| voxels.set(at, materials[usize::from(color)])).map_err(
        |error| {
            let mebibytes = (chunks * MAX_CHUNK_BYTES).div_ceil(1 << 20);
            error.within(format_args!("its {chunks} chunks of 16³ take up to {mebibytes} MiB"))
        },
    )?;
    Ok(voxels)
}

/// The least coordinate of a filled voxel on each axis.
fn origin(instances: &[Instance]) -> Result<[i64; 3]> {
    let corners = || instances.iter().flat_map(Instance::corners);
    let mut origin = [0; 3];
    for (axis, least) in origin.iter_mut().enumerate() {
        let values = || corners().map(|corner| corner[axis]);
        *least = values().min().ok_or_else(|| invalid("the scene has no visible voxels"))?;
        if values().any(|value| value - *least >= MAX_SPAN) {
            return Err(limit(format!("the scene is more than {MAX_SPAN} voxels across")));
        }
    }
    Ok(origin)
}

/// Counts the chunks that the voxels fill, and refuses too many before any is allocated.
fn count_chunks(voxels: impl Iterator<Item = [i32; 3]>) -> Result<usize> {
    let (mut chunks, mut last) = (HashSet::new(), None);
    voxels.map(VoxelChunkKey::containing).try_for_each(|key| {
        if last.replace(key) != Some(key) && chunks.insert(key) && chunks.len() > MAX_CHUNKS {
            return Err(limit(format!("the scene fills more than {MAX_CHUNKS} chunks of 16³")));
        }
        Ok(())
    })?;
    Ok(chunks.len())
}
