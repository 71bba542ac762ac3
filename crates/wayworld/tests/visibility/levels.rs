//! Levels to look at, each as plain voxels and as the library holds them.

use std::array::from_fn;

use wayworld::terrain::{Material, MaterialId, Palette, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::terrain::{VoxelChunkKey, Voxels};
use wayworld::visibility::{Chunk, ChunkMap, DrawSet};

use super::dice::Dice;
use super::rays::{Matter, Vector, View};

pub(crate) const AIR: MaterialId = MaterialId::AIR;
pub(crate) const ROCK: MaterialId = MaterialId::GROUND;

/// The plain materials, with glass and water.
pub(crate) fn materials() -> (TerrainInfo, [MaterialId; 2]) {
    let mut palette = Palette::default();
    let clear = |name| Material::new(name, [9, 9, 200]).with_opaque(false);
    let ids = [clear("glass"), clear("water").with_solid(false)].map(|m| palette.add(m).unwrap());
    (TerrainInfo::new(palette), ids)
}

/// A box of whole chunks, with air around it.
pub(crate) struct Level {
    pub(crate) min: [i32; 3],
    pub(crate) size: [i32; 3],
    matter: Vec<Matter>,
    pub(crate) map: ChunkMap,
}

impl Level {
    /// `first` and `count` are in chunks.
    pub(crate) fn of(terrain: &dyn Terrain, first: [i32; 3], count: [i32; 3]) -> Self {
        let (min, size, info) = (first.map(|v| v * 16), count.map(|v| v * 16), terrain.info());
        let matter = vec![Matter::Air; size.iter().product::<i32>() as usize];
        let mut level = Self { min, size, matter, map: ChunkMap::default() };
        for at in 0..count[0] * count[2] {
            let key = PatchKey { x: first[0] + at % count[0], z: first[2] + at / count[0] };
            let mut patch = Patch::default();
            terrain.read(key, &mut patch).unwrap();
            for [x, z] in key.columns() {
                for span in patch.column(x, z) {
                    let is_opaque = info.palette().material(span.material()).unwrap().is_opaque();
                    // A voxel is of the topmost span that touches it.
                    let voxel = |step: i32| step.div_euclid(info.steps_per_voxel().into());
                    for y in voxel(span.bottom())..=voxel(span.top() - 1) {
                        let index = level.index([x, y, z]).expect("the box holds the level");
                        level.matter[index] =
                            if is_opaque { Matter::Opaque } else { Matter::Clear };
                    }
                }
            }
            for y in first[1]..first[1] + count[1] {
                let chunk = Chunk::new(patch.voxel_chunk(y, info), info.palette()).unwrap();
                level.map.insert([key.x, y, key.z].into(), chunk).unwrap();
            }
        }
        level
    }

    pub(crate) fn at(&self, voxel: [i32; 3]) -> Matter {
        self.index(voxel).map_or(Matter::Air, |index| self.matter[index])
    }

    /// A point that is not in an opaque voxel. It is often on a voxel's or a chunk's border.
    pub(crate) fn open_point(&self, dice: &mut Dice) -> Vector {
        loop {
            let grain = dice.pick(&[1, 1, 64, 16 * 64]);
            let point: Vector = from_fn(|a| {
                let offset = dice.range(0..=self.size[a] * 64 - 1) / grain * grain;
                f64::from(self.min[a]) + f64::from(offset) / 64.0
            });
            if self.at(point.map(|v| v.floor() as i32)) != Matter::Opaque {
                return point;
            }
        }
    }

    /// Asserts that the view's draw set has every chunk that a ray hits, and counts those.
    #[track_caller]
    pub(crate) fn assert_whole(&self, view: &View, rays: usize, drawn: &[VoxelChunkKey]) -> usize {
        let hits = view.hits(rays, |voxel| self.at(voxel));
        let holes = Vec::from_iter(hits.iter().filter(|&&hit| !drawn.contains(&hit.into())));
        assert!(holes.is_empty(), "{view:?} misses {holes:?}");
        hits.len()
    }

    pub(crate) fn cull(&self, view: &View) -> Vec<VoxelChunkKey> {
        let mut set = DrawSet::default();
        self.map.cull(&view.camera(), &mut set).unwrap();
        set.chunks().to_vec()
    }

    fn index(&self, voxel: [i32; 3]) -> Option<usize> {
        let [x, y, z] = [0, 1, 2].map(|a| voxel[a].wrapping_sub(self.min[a]) as u32 as usize);
        let [width, height, depth] = self.size.map(|v| v as usize);
        (x < width && y < height && z < depth).then(|| (z * width + x) * height + y)
    }
}

/// Rock with halls, shafts one voxel wide, and panes; or open air with slabs and poles.
pub(crate) fn warren(dice: &mut Dice, first: [i32; 3], count: [i32; 3]) -> Voxels {
    let (info, [glass, water]) = materials();
    let mut voxels = Voxels::new(info);
    let (min, max): ([i32; 3], [i32; 3]) =
        (first.map(|v| v * 16), from_fn(|a| (first[a] + count[a]) * 16 - 1));
    let [ground, carved] = if dice.one_in(3) { [AIR, ROCK] } else { [ROCK, AIR] };
    voxels.fill(min, max, ground).unwrap();
    for _ in 0..dice.range(40..=160) {
        let mut sides = dice.pick(&[[0, 0, 70], [0, 30, 30], [2, 3, 50], [14, 14, 14]]);
        sides.rotate_left(dice.below(3));
        let corner: [i32; 3] = from_fn(|a| dice.range(min[a]..=max[a]));
        let ends = |sign: i32| from_fn(|a| (corner[a] + sign * sides[a] / 2).clamp(min[a], max[a]));
        let material = dice.pick(&[carved, carved, carved, carved, ground, glass, water]);
        voxels.fill(ends(-1), ends(1), material).unwrap();
    }
    voxels
}

/// A point to look at from `eye`: any way, or exactly along an axis or a diagonal.
pub(crate) fn target_from(eye: Vector, dice: &mut Dice) -> Vector {
    let most = dice.pick(&[1, 100, 100]);
    loop {
        let way = [(); 3].map(|()| f64::from(dice.range(-most..=most)));
        if way != [0.0; 3] {
            return from_fn(|a| eye[a] + way[a]);
        }
    }
}
