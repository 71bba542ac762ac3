//! Tells one level from another.

use super::Navigator;
use crate::Result;
use crate::space::hash::checksum;
use crate::terrain::{Area, Extent, Patch, PatchKey, Terrain};

/// Areas of a level that are sampled, and patches in each.
const SAMPLES: usize = 8;

impl Navigator {
    /// A hash of the level's voxels and of how it is baked. Of a level that is in no pack, only
    /// some patches are read.
    pub(crate) fn fingerprint(&self) -> Result<u64> {
        let (layout, origin) = (&self.layout, &self.land.origin);
        let mut bytes =
            serde_json::to_vec(&(&layout.settings, &layout.terrain)).unwrap_or_default();
        match &origin.pack {
            Some(pack) => {
                bytes.extend(pack.manifest().tiles.iter().flat_map(|tile| tile.file.name.bytes()))
            }
            None => sample(&*origin.terrain, &mut bytes)?,
        }
        Ok(checksum(&bytes))
    }
}

/// Appends the spans of patches along the diagonals of a level's areas.
fn sample(terrain: &dyn Terrain, bytes: &mut Vec<u8>) -> Result<()> {
    let areas = match terrain.extent() {
        Extent::Areas(areas) => areas,
        Extent::Endless(_) => vec![Area::new([0, 0], [1024; 2])?],
    };
    let mut patch = Patch::default();
    for (area, step) in
        areas.iter().take(SAMPLES).flat_map(|area| (0..SAMPLES).map(move |step| (area, step)))
    {
        let [x, z] = [0, 1].map(|axis| {
            let (min, max) = (i64::from(area.min[axis]), i64::from(area.max[axis]));
            (min + (max - min) * (2 * step as i64 + 1) / (2 * SAMPLES as i64)) as i32
        });
        patch.clear();
        terrain.read(PatchKey::containing(x, z), &mut patch)?;
        let spans = patch
            .spans()
            .iter()
            .flat_map(|span| [span.bottom, span.top, span.material.index() as i32]);
        bytes.extend([x, z].into_iter().chain(spans).flat_map(i32::to_le_bytes));
    }
    Ok(())
}
