//! A server keeps only the land round its player in memory, while a courier rides 4 km across it.
//!
//! `cargo run --example streamed_server`

use std::error::Error;

use wayworld::crowd::{Agent, Status};
use wayworld::stream::{InterestSettings, ObserverKind};
use wayworld::world::{Role, Watch};
use wayworld::{World, bake::BakeSettings, pack::Pack, pipeline::Bake};
use wayworld::{store::Folder, terrain::TileMap};

const MAX_TICKS: u64 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    // A game bakes once, with `wayworld bake`, and ships the folder.
    let (folder, road) = (tempfile::tempdir()?, ".".repeat(4096));
    let level = TileMap::from_rows(&[road.as_str(); 16])?;
    Bake::new(&level, &BakeSettings::default()).write(&Folder::new(folder.path()))?;

    let pack = Pack::open(Folder::new(folder.path()))?;
    let interest = InterestSettings::server()
        .with_radius(ObserverKind::Player, 200)
        .with_look_ahead_regions(1)
        .with_unload_delay_ticks(100)
        .with_budget_bytes(500 << 20);
    let mut world = World::builder(pack).with_role(Role::Server).with_interest(interest).build()?;

    let player = world.watch(Watch::Player([10.0, 0.0, 8.0]))?;
    let courier = world.spawn(Agent::at([10.0, 0.0, 8.0]).with_speed(20.0))?;
    world.go(courier, [4000.0, 0.0, 8.0])?;

    let mut most_loaded = 0;
    while world.crowd().agent(courier)?.status() != Status::Idle {
        assert!(world.ticks() < MAX_TICKS, "{:?}", world.crowd().agent(courier)?.status());
        let position = [10.0 + (world.ticks() % 100) as f64, 0.0, 8.0];
        world.set_watch(player, Watch::Player(position))?;
        world.tick();
        // A server sleeps until its next tick, and regions load meanwhile.
        std::thread::sleep(std::time::Duration::from_micros(100));
        most_loaded = most_loaded.max(world.loaded_regions().count());
    }

    let (all, [x, ..]) =
        (world.regions().count(), world.crowd().agent(courier)?.pose(1.0).position);
    println!("The courier is at {x:.0} m. At most {most_loaded} of {all} regions were loaded");
    assert!(x > 3999.0 && most_loaded < all);
    Ok(())
}
