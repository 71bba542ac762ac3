//! The worlds that are looked at, and places to look from.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wayworld::terrain::{Area, Extent, Generator, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::terrain::{MaterialId, VoxelChunkKey};
use wayworld::visibility::{Chunk, ChunkMap, ChunkMesh};
use wayworld_import::ImportOptions;

use super::rays::{Matter, View};
use crate::levels::data_folder;
use crate::measure::Random;
use crate::section::Outcome;

pub(super) const RADIUS: i32 = 16;
/// The chunk heights of both worlds.
const HEIGHTS: std::ops::Range<i32> = -4..20;
const EYE_HEIGHT: f64 = 1.6;
/// How far below the surface a floor is to count as a cave's.
const CAVE_DEPTH: i32 = 12;

pub(super) struct Scene {
    pub name: &'static str,
    pub terrain: Arc<dyn Terrain>,
    /// Where cameras stand.
    pub area: Area,
    /// Every chunk of the area and its margin that is not air.
    pub map: ChunkMap,
    /// For the chunks that have been asked about, whether they have an exposed face.
    has_faces: RefCell<HashMap<VoxelChunkKey, bool>>,
}

/// A level of whole patches, mirrored at its edges without end.
struct Mirrored {
    info: TerrainInfo,
    area: Area,
    patches: Vec<Patch>,
}

/// The Minecraft world if it is at hand, and the generated one, each with `margin` chunks around.
pub(super) fn scenes(margin: i32) -> impl Iterator<Item = Outcome<Scene>> {
    let minecraft = data_folder().into_iter().map(move |data| {
        let level = wayworld_import::open(data.join("anvil/1.19.4"), &ImportOptions::default())?;
        let mirrored = Mirrored::new(&*level)?;
        Scene::new("Minecraft", mirrored.area, Arc::new(mirrored), margin)
    });
    minecraft.chain(std::iter::once_with(move || {
        Scene::new("Generated", Area::new([0, 0], [384; 2])?, Arc::new(Generator::new(7)), margin)
    }))
}

/// Calls `row` with so many cameras on the surface of each world, and then with those in its caves.
pub(super) fn for_each_place(
    cameras: usize,
    mut row: impl FnMut(&Scene, &str, &[View]) -> Outcome,
) -> Outcome {
    for scene in scenes(RADIUS + 1) {
        let scene = scene?;
        for (place, is_in_cave) in [("surface", false), ("caves", true)] {
            let random = &mut Random(1);
            let views = (0..cameras).map(|_| view_from(scene.floor(is_in_cave, random), random));
            row(&scene, place, &Vec::from_iter(views))?;
        }
    }
    Ok(())
}

impl Scene {
    fn new(
        name: &'static str,
        area: Area,
        terrain: Arc<dyn Terrain>,
        margin: i32,
    ) -> Outcome<Self> {
        let (mut map, info) = (ChunkMap::default(), terrain.info());
        let (min, max) = (area.min.map(|v| v - margin * 16), area.max.map(|v| v + margin * 16));
        for key in (Area { min, max }).patches() {
            let mut patch = Patch::default();
            terrain.read(key, &mut patch)?;
            let tops = key.columns().filter_map(|[x, z]| Some(patch.column(x, z).last()?.top()));
            for y in HEIGHTS.start
                ..=(tops.max().unwrap_or(0) - 1).div_euclid(16 * i32::from(info.steps_per_voxel()))
            {
                let chunk = Chunk::new(patch.voxel_chunk(y, info), info.palette())?;
                if !chunk.is_empty() {
                    map.insert([key.x, y, key.z].into(), chunk)?;
                }
            }
        }
        Ok(Self { name, terrain, area, map, has_faces: RefCell::default() })
    }

    /// What is in each voxel. It remembers the last chunk, which makes it quick along a ray.
    pub(super) fn matter(&self) -> impl Fn([i32; 3]) -> Matter {
        let last = Cell::new(([i32::MAX; 3], None));
        move |voxel| {
            let key = voxel.map(|v| v >> 4);
            if last.get().0 != key {
                last.set((key, self.map.get(key.into()).and_then(Chunk::voxels)));
            }
            let id = last.get().1.map_or(MaterialId::AIR, |voxels| voxels.get(voxel));
            if id == MaterialId::AIR {
                return Matter::Air;
            }
            let material = self.terrain.info().palette().material(id);
            if material.is_some_and(|m| m.is_opaque()) { Matter::Opaque } else { Matter::Clear }
        }
    }

    /// How many of these chunks have an exposed face.
    pub(super) fn count_drawable(&self, keys: &[VoxelChunkKey]) -> usize {
        let (mut known, mut mesh) = (self.has_faces.borrow_mut(), ChunkMesh::default());
        let mut has_face = |key| self.map.mesh(key, &mut mesh).is_ok() && !mesh.is_empty();
        keys.iter().filter(|&&key| *known.entry(key).or_insert_with(|| has_face(key))).count()
    }

    fn is_opaque(&self, voxel: [i32; 3]) -> bool {
        self.map.get(VoxelChunkKey::containing(voxel)).is_some_and(|it| it.opacity().get(voxel))
    }

    /// The height above the highest opaque voxel of a column.
    fn surface(&self, x: i32, z: i32) -> i32 {
        let mut heights = (HEIGHTS.start * 16..HEIGHTS.end * 16).rev();
        heights.find(|&y| self.is_opaque([x, y, z])).map_or(0, |y| y + 1)
    }

    fn has_room(&self, [x, y, z]: [i32; 3]) -> bool {
        !self.is_opaque([x, y, z]) && !self.is_opaque([x, y + 1, z])
    }

    pub(super) fn is_in_cave(&self, [x, y, z]: [i32; 3]) -> bool {
        self.has_room([x, y, z])
            && self.is_opaque([x, y - 1, z])
            && y < self.surface(x, z) - CAVE_DEPTH
    }

    pub(super) fn floor(&self, is_in_cave: bool, random: &mut Random) -> [i32; 3] {
        loop {
            let [x, z] = [0, 1].map(|a| {
                self.area.min[a]
                    + random.below((self.area.max[a] - self.area.min[a]) as usize) as i32
            });
            let y = HEIGHTS.start * 16 + random.below(HEIGHTS.len() * 16) as i32;
            if !is_in_cave {
                return [x, self.surface(x, z), z];
            } else if self.is_in_cave([x, y, z]) {
                return [x, y, z];
            }
        }
    }
}

/// From eye height above a floor, any way round and up to 25° up or down.
pub(super) fn view_from([x, y, z]: [i32; 3], random: &mut Random) -> View {
    let eye = [f64::from(x) + 0.5, f64::from(y) + EYE_HEIGHT, f64::from(z) + 0.5];
    let (yaw, pitch) = (random.below(360) as f64, random.below(51) as f64 - 25.0);
    let (sin, cos) = yaw.to_radians().sin_cos();
    let target = [eye[0] + cos, eye[1] + pitch.to_radians().tan(), eye[2] + sin];
    View::new(eye, target, 70.0, RADIUS as u32)
}

impl Mirrored {
    /// Takes the largest square of the level that has no gap.
    fn new(level: &dyn Terrain) -> Outcome<Self> {
        let Extent::Areas(areas) = level.extent() else { return Err("it has no edge".into()) };
        let mut filled = BTreeMap::new();
        for key in areas.into_iter().flat_map(Area::patches) {
            let mut patch = Patch::default();
            level.read(key, &mut patch)?;
            filled.extend((!patch.is_empty()).then_some((key, patch)));
        }
        let mut squares = (1..=32).rev().flat_map(|side| {
            filled
                .keys()
                .filter_map(move |key| Area::new([key.x * 16, key.z * 16], [side * 16; 2]).ok())
        });
        let is_whole = |area: &Area| area.patches().all(|key| filled.contains_key(&key));
        let area = squares.find(is_whole).ok_or("the level is empty")?;
        let patches = area.patches().map(|key| filled[&key].clone()).collect();
        Ok(Self { info: level.info().clone(), area, patches })
    }
}

impl Terrain for Mirrored {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        let chunk = 16 * i32::from(self.info.steps_per_voxel());
        Extent::Endless(HEIGHTS.start * chunk..=HEIGHTS.end * chunk)
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> wayworld::Result<()> {
        let sides = [0, 1].map(|a| self.area.max[a] - self.area.min[a] + 1);
        for column in key.columns() {
            let [x, z] = [0, 1].map(|a| {
                let along = (column[a] - self.area.min[a]).rem_euclid(2 * sides[a]);
                along.min(2 * sides[a] - 1 - along)
            });
            let source = &self.patches[(z / 16 * (sides[0] / 16) + x / 16) as usize];
            source.column(x, z).iter().for_each(|&span| patch.push(span));
            patch.end_column();
        }
        Ok(())
    }
}
