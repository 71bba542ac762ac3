//! A trip from corner to corner of a mesh world of 4 km a side, with only what it asks for loaded.
//!
//! The world is 400 million columns. To keep the run short it has no pack: each region is baked
//! from triangles as it loads, which takes more memory than reading it would.

use std::sync::{Arc, Mutex};

use wayworld::bake::BakeSettings;
use wayworld::search::{Outcome as Answer, Request, Route, Search};
use wayworld::terrain::{Extent, MaterialId, Mesh, PATCH_SIDE, Palette, Patch, PatchKey};
use wayworld::terrain::{Terrain, TerrainInfo};
use wayworld::{Navigator, NavigatorSettings, Trip};

use super::counter::{counting, peak};
use crate::measure::{MIB, Random, heading, timed};
use crate::section::Outcome;

/// In metres.
const SIDE: f64 = 4000.0;
/// The side of the squares in which triangles are made: that of a region.
const BLOCK: f64 = 102.4;
/// Each block is this many lots a side. A lot is two triangles of ground, and may have a box.
const LOTS: i32 = 32;
const LOT: f64 = BLOCK / LOTS as f64;
const BLOCKS_KEPT: usize = 9;
const MAX_HEIGHT: f64 = 40.0;

pub(super) fn four_kilometres() -> Outcome {
    heading(&["World", "Walked, m", "Region loads", "Most at once", "Peak heap, MiB", "Seconds"]);
    let (journey, time) = timed(|| counting(cross));
    let Journey { metres, loads, most_loaded } = journey?;
    let (peak, seconds) = (peak() / MIB, time / 1e6);
    println!("| Mesh, 4 km | {metres:.0} | {loads} | {most_loaded} | {peak:.0} | {seconds:.0} |");
    Ok(())
}

#[derive(Default)]
struct Journey {
    metres: f64,
    loads: usize,
    most_loaded: usize,
}

fn cross() -> Outcome<Journey> {
    let (bake, settings) = (BakeSettings::default(), NavigatorSettings::default());
    let mut world = Navigator::generate(Countryside::new()?, &bake, &settings)?;
    let [from, to] = [LOT, SIDE].map(|along| [along, ground(along, along), along]);
    let (mut trip, mut journey) = (Trip::new(Request::new(from, to)), Journey::default());
    let (mut search, mut leg) = (Search::default(), Route::default());
    while !trip.is_finished() {
        match world.next_leg(&mut trip, &mut search, &mut leg)? {
            Answer::Found => journey.metres += leg.cost() * world.grid().cell(),
            Answer::NotLoaded => {
                let wanted = trip.wanted();
                let spare =
                    Vec::from_iter(world.loaded_regions().filter(|it| !wanted.contains(it)));
                spare.into_iter().for_each(|key| world.request_unload(key));
                journey.loads += wanted.iter().filter(|&&key| !world.is_loaded(key)).count();
                wanted.iter().for_each(|&key| world.request_load(key));
                world.finish_loads()?;
                journey.most_loaded = journey.most_loaded.max(world.loaded_regions().count());
            }
            other => return Err(format!("a leg from {} ended as {other:?}", trip.place()).into()),
        }
    }
    Ok(journey)
}

/// Rolling ground with a box on one lot in ten, made a block at a time as a game would stream it.
struct Countryside {
    info: TerrainInfo,
    /// The last few that were read, oldest first.
    blocks: Mutex<Vec<([i32; 2], Arc<Mesh>)>>,
}

impl Countryside {
    fn new() -> Outcome<Self> {
        Ok(Self { info: block([0, 0])?.info().clone(), blocks: Mutex::default() })
    }
}

impl Terrain for Countryside {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Endless(0..=(MAX_HEIGHT / self.info.height_step()) as i32)
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> wayworld::Result<()> {
        let patch_side = f64::from(PATCH_SIDE) * self.info.voxel_size();
        let middle = |patch: i32| (f64::from(patch) + 0.5) * patch_side;
        let at = [key.x, key.z].map(|patch| (middle(patch) / BLOCK).floor() as i32);
        let mut blocks = self.blocks.lock().expect("no read panics");
        let known = blocks.iter().position(|&(other, _)| other == at);
        let mesh = match known {
            Some(position) => blocks.remove(position).1,
            None => Arc::new(block(at)?),
        };
        if blocks.len() == BLOCKS_KEPT {
            blocks.remove(0);
        }
        blocks.push((at, Arc::clone(&mesh)));
        drop(blocks);
        mesh.read(key, patch)
    }
}

fn ground(x: f64, z: f64) -> f64 {
    20.0 + 6.0 * (x / 90.0).sin() * (z / 70.0).cos() + 1.5 * ((x + 2.0 * z) / 31.0).sin()
}

/// The triangles of a block and of one lot around it.
fn block([block_x, block_z]: [i32; 2]) -> wayworld::Result<Mesh> {
    // Bits 0, 1 and 2 of a corner's number choose the far side on X, Y and Z.
    const BOX: [u32; 36] = [
        0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1,
        4, 5, 7, 4, 7, 6,
    ];
    let mut mesh = Mesh::new(Palette::default(), &Default::default())?;
    let lots = |block: i32| block * LOTS - 1..=(block + 1) * LOTS;
    for (x, z) in lots(block_z).flat_map(|z| lots(block_x).map(move |x| (x, z))) {
        let on_ground = |along: [f64; 2]| {
            let [x, z] = [f64::from(x) + along[0], f64::from(z) + along[1]].map(|lots| lots * LOT);
            [x, ground(x, z), z]
        };
        let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 0.0]].map(on_ground);
        mesh.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND)?;
        let mut random = Random(((i64::from(x) * 73_856_093) ^ (i64::from(z) * 19_349_663)) as u64);
        if random.below(10) == 0 {
            let ([middle_x, floor, middle_z], turn) =
                (on_ground([0.5; 2]), random.below(90) as f64);
            let (sin, cos) = turn.to_radians().sin_cos();
            let corners: [[f64; 3]; 8] = std::array::from_fn(|number| {
                let [x, y, z] = [0, 1, 2].map(|axis| [-1.0, 1.0][number >> axis & 1]);
                let [x, z] = [0.9 * x, 0.6 * z];
                [middle_x + x * cos - z * sin, floor + 2.0 * y, middle_z + x * sin + z * cos]
            });
            mesh.add_indexed(&corners, &BOX, MaterialId::GROUND)?;
        }
    }
    Ok(mesh)
}
