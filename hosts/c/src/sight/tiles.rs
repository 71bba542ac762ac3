//! Map tiles.

use wayworld::terrain::PatchKey;
use wayworld::visibility::Streamer;

/// The top of a voxel column, for a map.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwMapColumn {
    /// In world units.
    pub height: f64,
    /// Air if the column is empty. The palette has its colour.
    pub material: u16,
}

/// Row by row, or none if the tile is not in memory.
pub(super) fn columns_of(streamer: &Streamer, key: PatchKey) -> impl Iterator<Item = WwMapColumn> {
    streamer.tile(key).into_iter().flat_map(|tile| {
        (0..256).map(|at| {
            let (x, z) = (at % 16, at / 16);
            WwMapColumn {
                height: tile.height(x, z).unwrap_or_default(),
                material: tile.material(x, z).unwrap_or_default().index() as u16,
            }
        })
    })
}
