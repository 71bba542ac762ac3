//! Whole worlds: the tick, saves, replays, and clients that follow a server.

mod busy;
mod clients;
mod damage;
mod hosts;
mod replays;
mod saves;
mod ticks;

use wayworld::World;
use wayworld::bake::BakeSettings;
use wayworld::space::Lattice;
use wayworld::terrain::TileMap;
use wayworld::world::WorldBuilder;

/// A tile map that stays loaded.
fn tiles(rows: &[&str], lattice: Lattice) -> WorldBuilder {
    let settings = BakeSettings::default().with_lattice(lattice);
    World::builder_for(TileMap::from_rows(rows).unwrap(), &settings).with_all_loaded()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
