//! Tells one level from another. Saves hold this hash, so what goes into it must never change.

use super::Navigator;
use crate::Result;
use crate::base::space::Lattice;
use crate::base::space::hash::checksum;
use crate::level::terrain::{Area, Extent, Patch, PatchKey, Terrain};
use crate::navigation::bake::Layout;

/// Areas of a level that are sampled, and patches in each.
const SAMPLES: usize = 8;

impl Navigator {
    /// A hash of the level's voxels and of how it is baked. Of a level that is in no pack, only
    /// some patches are read.
    pub(crate) fn fingerprint(&self) -> Result<u64> {
        let (mut bytes, origin) = (measures(&self.layout), &self.land.origin);
        match &origin.pack {
            Some(pack) => bytes
                .extend(pack.manifest().tiles.iter().flat_map(|tile| tile.voxels.0.to_le_bytes())),
            None => sample(&*origin.terrain, &mut bytes)?,
        }
        Ok(checksum(&bytes))
    }
}

/// The numbers that decide where nodes are and what ids mean. Names and colours are left out.
fn measures(Layout { terrain, grid, fits, .. }: &Layout) -> Vec<u8> {
    let palette = terrain.palette();
    let scale = [grid.cell, grid.height_step, terrain.voxel_size(), grid.chunk_height.into()];
    let flags = [grid.lattice == Lattice::Hex, terrain.is_tiled()].map(f64::from);
    let counts = [fits.len(), palette.kinds().len(), terrain.doors().len(), terrain.links().len()];
    let bodies = fits.iter().flat_map(|fit| {
        [fit.height.into(), fit.climb.into(), fit.drop.into(), fit.slope.into(), fit.radius]
    });
    let kinds = palette.kinds().flat_map(|kind| {
        [palette.kind_layers(kind).map(|layers| layers.bits().into()), palette.kind_cost(kind)]
    });
    let materials = palette.materials().flat_map(|(_, material)| {
        [material.is_solid().into(), material.is_walkable().into(), material.kind().index() as f64]
    });
    let doors = terrain.doors().iter().flat_map(|door| {
        let key = terrain.keys().iter().position(|key| Some(key.as_str()) == door.key());
        let lock =
            [door.closed.into(), key.map_or(-1.0, |bit| bit as f64), door.boxes.len() as f64];
        lock.into_iter().chain(door.boxes.iter().flatten().flatten().map(|&v| v.into()))
    });
    let links = terrain.links().iter().flat_map(|link| {
        link.ends.as_flattened().iter().map(|&v| v.into()).chain([link.cost, link.two_way.into()])
    });
    (scale.into_iter().chain(flags).chain(counts.map(|count| count as f64)))
        .chain(bodies.chain(kinds.flatten()).chain(materials))
        .chain(doors.chain(links))
        .flat_map(f64::to_le_bytes)
        .collect()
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
