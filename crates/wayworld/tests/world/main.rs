//! Whole worlds: the tick, saves, replays, and clients that follow a server.

mod busy;
mod churn;
mod clients;
mod damage;
mod defaults;
#[path = "../navigation/harness/dice.rs"]
mod dice;
mod edits;
mod frozen;
mod hamlet;
mod handles;
mod hosts;
mod imports;
mod layering;
mod numbers;
mod parts;
mod patches;
mod placing;
mod points;
mod replays;
mod saves;
mod scenes;
mod served;
mod soak;
mod ticks;
mod units;
mod version_1;

use wayworld::World;
use wayworld::bake::BakeSettings;
use wayworld::space::Lattice;
use wayworld::terrain::TileMap;
use wayworld::world::{Save, WorldBuilder};

/// A tile map that stays loaded.
fn tiles(rows: &[&str], lattice: Lattice) -> WorldBuilder {
    tiles_at(rows, lattice, [0, 0])
}

fn tiles_at(rows: &[&str], lattice: Lattice, corner: [i32; 2]) -> WorldBuilder {
    let level = TileMap::from_rows(rows).unwrap().with_origin(corner).unwrap();
    World::builder_for(level, &BakeSettings::default().with_lattice(lattice)).with_all_loaded()
}

/// A map's first column and row at the origin, across a corner of chunks at negative coordinates, and a
/// billion cells out, on each lattice. Rows are even, so that a map keeps its shape.
fn everywhere() -> impl Iterator<Item = (Lattice, [i32; 2])> {
    let corners = [[0, 0], [-22, -18], [1_000_000_000 - 6, -1_000_000_002]];
    corners.into_iter().flat_map(|corner| [(Lattice::Square, corner), (Lattice::Hex, corner)])
}

fn through_bytes(world: &mut World) -> Save {
    Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
