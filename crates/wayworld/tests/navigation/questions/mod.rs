//! The questions of game AI, on random worlds that have been changed. `bodies` asks them on meshes.

mod choices;
mod cut_off;
mod goals;
mod sight;
mod walls;

use std::fmt::Debug;

use wayworld::search::{Search, View};
use wayworld::space::Place;
use wayworld::{ErrorKind, Navigator, Result};

use crate::harness::{Dice, Mischief, Twin};
use crate::oracle::{Convex, Sight};

/// Tiles, voxels, a heightmap or a mesh, on either lattice, with edits, doors, blocks and links.
fn changed_world(seed: u64) -> (Twin, Mischief) {
    let mut twin = match seed % 12 {
        0..8 => Twin::random(seed, 48),
        _ => Twin::random_smooth(seed, 40),
    };
    let mut mischief = Mischief::new(&twin, seed);
    change(&mut twin, &mut mischief);
    (twin, mischief)
}

fn change(twin: &mut Twin, mischief: &mut Mischief) {
    for _ in 0..3 {
        mischief.edit(twin);
        mischief.door(twin);
        mischief.blocks(twin);
        mischief.link(twin, 4);
    }
    twin.commit();
}

fn between(dice: &mut Dice, low: f64, high: f64) -> f64 {
    low + (high - low) * (dice.next() >> 11) as f64 / (1_u64 << 53) as f64
}

/// A point on the floor of a place's cell.
fn point_on(twin: &Twin, dice: &mut Dice, place: Place) -> [f64; 3] {
    let ([x, y, z], cell) = (twin.graphs[0].position(place), twin.blueprint.cell);
    [x + between(dice, -0.34, 0.34) * cell, y, z + between(dice, -0.34, 0.34) * cell]
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

fn sight_in<'a>(twin: &'a Twin, body: usize, obstacles: &'a [Convex]) -> Sight<'a> {
    Sight {
        level: &twin.blueprint.level,
        graph: &twin.graphs[body],
        records: &twin.records,
        obstacles,
    }
}

fn is_mesh(twin: &Twin) -> bool {
    twin.world.terrain().info().is_mesh()
}

fn unload_all(world: &mut Navigator) {
    Vec::from_iter(world.loaded_regions()).into_iter().for_each(|key| world.request_unload(key));
    world.finish_loads().unwrap();
}

/// Asks again with nothing loaded but what the question names, and expects the same answer.
#[track_caller]
fn assert_same_when_streamed<T: PartialEq + Debug>(
    world: &mut Navigator,
    mut ask: impl FnMut(&View, &mut Search) -> Result<T>,
) {
    let search = &mut Search::default();
    let whole = ask(world, search);
    unload_all(world);
    while ask(world, search).is_err_and(|error| error.kind() == ErrorKind::NotLoaded) {
        assert!(!search.missing().iter().any(|&key| world.is_loaded(key)));
        world.load([search.missing()[0]]).unwrap();
    }
    assert_eq!(ask(world, search), whole);
    world.load_all().unwrap();
}
