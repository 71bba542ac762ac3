//! What indices, fitting, sockets, tables of points and a type's hooks cost, each beside the same
//! work without it.

use std::fmt::Write;

use wayworld::collection::{
    Bounds, Collection, Entry, Fit, Fitting, IndexMode, Library, PickSettings,
};
use wayworld::collection::{
    Point, Socket, Spread, Transform, TypeHooks, Types, Values, Variations,
};
use wayworld::scatter::{IndexSource, Mask, Recipe, Scatter, ScatterLayer};
use wayworld::terrain::{Area, Generator, Terrain};
use wayworld_import::collections::PointTable;

use crate::measure::{heading, quickest};
use crate::section::Outcome;

const ROUNDS: usize = 3;
const POINTS: u64 = 100_000;
const ENTRIES: usize = 10_000;
const BOUNDS: Bounds = Bounds { min: [-1.0, 0.0, -1.0], max: [1.0, 5.0, 1.0] };

/// Gives each entry the bounds that a game would look up.
struct Measured;

impl TypeHooks for Measured {
    fn stage(&self, entry: Entry, _: &Values) -> wayworld::Result<Entry> {
        Ok(entry.with_bounds(BOUNDS))
    }
}

fn trees(count: usize) -> Collection {
    let socket = |name, x| Socket::new(name, Transform::at([x, 4.0, 0.0]));
    let tree = |number: usize| {
        let tree = Entry::asset(format!("tree {number}")).with_bounds(BOUNDS);
        tree.with_socket(socket("left", -1.0)).with_socket(socket("right", 1.0))
    };
    let turned = Variations::default().with_rotation(Spread::new([0.0; 3], [0.0, 360.0, 0.0]));
    Collection::new("trees").with_variations(turned).with_entries((0..count).map(tree))
}

/// Prints rows from their names, counts and microseconds. The first is the one to compare with.
fn print_rows(rows: &[(&str, usize, f64)]) {
    let (_, _, first_time) = rows[0];
    for &(name, count, time) in rows {
        println!(
            "| {name} | {count} | {:.0} | {:.2}× |",
            time * 1e3 / count as f64,
            time / first_time
        );
    }
}

pub(super) fn beside_plain_picks() -> Outcome {
    heading(&["Work", "Items", "ns each", "Time over the group's first"]);
    let library = Library::new([trees(16)])?;
    layers(&library)?;
    points(&library)?;
    let (collection, mut hooked) = (trees(ENTRIES), Types::default());
    hooked.set_hooks("mesh", Measured)?;
    let compile = |types: &Types| {
        let compile = || Library::with_types([collection.clone()], types.clone());
        compile().map(|_| quickest(ROUNDS, compile))
    };
    print_rows(&[
        ("Making a library", ENTRIES, compile(&Types::default())?),
        ("With a type's hooks", ENTRIES, compile(&hooked)?),
    ]);
    Ok(())
}

fn layers(library: &Library) -> Outcome {
    let (land, area, mode) =
        (Generator::new(1), Area::new([0, 0], [256; 2])?, IndexMode::default());
    let plain = || ScatterLayer::new("trees", "trees", 1.0).with_height(-64.0, 320.0);
    let mut rows = Vec::new();
    for (name, layers) in [
        ("A layer by weight", vec![plain()]),
        ("By height", vec![plain().with_index(IndexSource::Height, mode)]),
        ("By slope", vec![plain().with_index(IndexSource::Slope, mode)]),
        ("By noise", vec![plain().with_index(IndexSource::Mask(Mask::noise(40.0, 0)), mode)]),
        ("Fitted to a box", vec![plain().with_fit(Fit::of_size(Fitting::Min, [1.0; 3]))]),
        (
            "With picks on two sockets",
            vec![plain(), ScatterLayer::on_sockets("nests", "trees", "trees", &[])],
        ),
    ] {
        let scatter = Scatter::new(&Recipe::new(library.clone(), layers)?, land.info(), 1)?;
        let count = scatter.place(&land, area)?.len();
        rows.push((name, count, quickest(ROUNDS, || scatter.place(&land, area))));
    }
    print_rows(&rows);
    Ok(())
}

fn points(library: &Library) -> Outcome {
    let (picker, fit) =
        (library.picker("trees", &PickSettings::default())?, Fit::of_size(Fitting::Min, [1.0; 3]));
    let stage = |point: Point, at: &Transform| -> wayworld::Result<()> {
        let placed = picker.pick(&point)?.map(|pick| picker.place(pick, &point, at, Some(&fit)));
        std::hint::black_box(placed).transpose().map(drop)
    };
    let position = |id: u64| [id as f64 / 8.0, 3.5, (id % 997) as f64 / 4.0];
    let (folder, mut text) = (tempfile::tempdir()?, String::from("id,x,y,z\n"));
    for (id, [x, y, z]) in (0..POINTS).map(|id| (id, position(id))) {
        writeln!(text, "{id},{x},{y},{z}")?;
    }
    let path = folder.path().join("points.csv");
    std::fs::write(&path, text)?;
    let in_memory =
        || (0..POINTS).try_for_each(|id| stage(Point::new(id), &Transform::at(position(id))));
    let from_file = || -> wayworld::Result<()> {
        for row in PointTable::open(&path)?.rows() {
            let row = row?;
            stage(row.point(), row.transform())?;
        }
        Ok(())
    };
    in_memory().and(from_file())?;
    print_rows(&[
        ("Picking and fitting for points in memory", POINTS as usize, quickest(ROUNDS, in_memory)),
        ("Read from CSV", POINTS as usize, quickest(ROUNDS, from_file)),
    ]);
    Ok(())
}
