//! Collections, scatter and live props.

mod blocking;
mod entries;
mod errors;
mod grammar;
mod layers;
mod live;
mod odds;
mod picks;
mod points;
mod staging;

use std::fmt::Debug;

use wayworld::Result;
use wayworld::collection::{Collection, Entry, Library, Pick, PickSettings};
use wayworld::scatter::{Instance, Recipe, Scatter, ScatterLayer};
use wayworld::terrain::{Area, MaterialId, Terrain, TerrainInfo, Voxels};

const BILLION: i32 = 1_000_000_000;
/// Corners for a test's land: at the origin, across it, and far out.
const CORNERS: [[i32; 2]; 3] = [[0, 0], [-37, -21], [BILLION - 9, -BILLION - 30]];

/// Assets of these names and weights.
fn set(name: &str, entries: &[(&str, u64)]) -> Collection {
    let entries = entries.iter().map(|&(asset, weight)| Entry::asset(asset).with_weight(weight));
    Collection::new(name).with_entries(entries)
}

fn library<const N: usize>(collections: [Collection; N]) -> Library {
    Library::new(collections).unwrap()
}

fn picks(
    library: &Library,
    collection: &str,
    settings: PickSettings,
    count: u64,
) -> Vec<Option<Pick>> {
    let mut picks = Vec::new();
    library.picker(collection, &settings).unwrap().pick_ids(0..count, &mut picks);
    picks
}

/// A dash for nothing.
fn asset(library: &Library, pick: Option<Pick>) -> &str {
    pick.map_or("-", |pick| library.get(pick).unwrap().asset())
}

/// Ground whose floor is at height 4.
fn plain([x, z]: [i32; 2], side: i32) -> (Voxels, Area) {
    let mut land = Voxels::new(TerrainInfo::default());
    land.fill([x, 0, z], [x + side - 1, 3, z + side - 1], MaterialId::GROUND).unwrap();
    (land, Area::new([x, z], [side as u32; 2]).unwrap())
}

fn scatter<const N: usize>(
    trees: Collection,
    layers: [ScatterLayer; N],
    land: &dyn Terrain,
) -> Scatter {
    Scatter::new(&Recipe::new(library([trees]), layers).unwrap(), land.info(), 5).unwrap()
}

fn flat(instance: &Instance) -> [f64; 2] {
    let [x, _, z] = instance.transform().position;
    [x, z]
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// FNV-1a over whole numbers.
fn digest(numbers: impl IntoIterator<Item = u64>) -> u64 {
    let step =
        |hash: u64, number: u64| (hash ^ number).wrapping_mul(0x100_0000_01b3).rotate_left(29);
    numbers.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[track_caller]
fn assert_near<const N: usize>(got: [f64; N], wanted: [f64; N]) {
    assert!(got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-6), "{got:?} is not {wanted:?}");
}
