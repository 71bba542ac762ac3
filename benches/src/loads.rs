//! The ticks of a world without threads while regions arrive and leave.

use wayworld::bake::BakeSettings;
use wayworld::scatter::Recipe;
use wayworld::stream::{InterestSettings, ObserverKind, StreamSettings};
use wayworld::terrain::{MeshSettings, Terrain};
use wayworld::world::{Watch, WorldBuilder};
use wayworld::{NavigatorSettings, World};

use crate::levels::hills;
use crate::measure::timed;
use crate::meshes::generated::{REPORT_SEED, town};
use crate::section::Outcome;

/// Ticks after the last arrival, in which landmarks and polygons are made; and after the unloads.
const AFTER_TICKS: usize = 100;

/// For each kind of load, its description and the milliseconds of its ticks.
pub(crate) fn tick_times() -> Outcome<Vec<(String, Vec<f64>)>> {
    let (hills, mesh) = (hills(512)?, town(REPORT_SEED).mesh(&MeshSettings::default())?);
    let (packed, for_mesh) = (World::builder(hills.pack()?), BakeSettings::for_level(mesh.info()));
    let builders = [
        ("loading hills", packed.clone()),
        ("loading hills with props", packed.with_scatter(Recipe::countryside(), 1)),
        ("baking hills", World::builder_for(hills.terrain, &hills.settings)),
        ("baking a mesh town", World::builder_for(mesh, &for_mesh)),
    ];
    let case = |(name, builder)| {
        let (ticks, times) = arrive_and_leave(builder)?;
        Ok((format!("No threads: {name} ({ticks} ticks)"), times))
    };
    builders.into_iter().map(case).collect()
}

/// Gives the ticks that the load took, and the time of each tick.
fn arrive_and_leave(builder: WorldBuilder) -> Outcome<(usize, Vec<f64>)> {
    let streaming = StreamSettings::default()
        .with_loader_threads(0)
        .with_load_budget(StreamSettings::LOAD_BUDGET);
    let interest =
        InterestSettings::client().with_radius(ObserverKind::Focus, 0).with_unload_delay_ticks(1);
    let navigator = NavigatorSettings::default().with_streaming(streaming);
    let mut world = builder.with_navigator(navigator).with_interest(interest).build()?;
    let middle = world.grid().position([256, 1, 256].into());
    let (watcher, mut times) = (world.watch(Watch::Focus(middle, 0))?, Vec::new());
    let mut tick = |world: &mut World| times.push(timed(|| world.tick()).1 / 1e3);
    while world.loaded_regions().next().is_none() && world.ticks() < 10_000 {
        tick(&mut world);
    }
    let ticks = world.ticks() as usize;
    (0..AFTER_TICKS).for_each(|_| tick(&mut world));
    world.unwatch(watcher)?;
    (0..AFTER_TICKS).for_each(|_| tick(&mut world));
    Ok((ticks, times))
}
