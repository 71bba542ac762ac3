//! Paths between two points of a mesh level, beside Detour and `polyanya`.
//!
//! The points are random, on the level's triangles, and only pairs that both sides can join are
//! timed. Detour finds two nearest polygons, the path and the straight path. "Hills" is 100 m of
//! open ground. The town is 300 m, with 150 rotated houses and 1,000 props. In its furnished row,
//! Detour keeps the bare town, and both sides are timed on the pairs that stay joined.
//!
//! `polyanya` merges the polygons of Recast's solo mesh first, and is timed without heights.
//!
//! `WAYWORLD_LEVEL=town` measures one level. `WAYWORLD_TUNE=1` takes other levels and pairs than
//! those that are published, remembers Detour's best settings and leaves `polyanya` out.

mod glb;
mod level;
pub(crate) mod quality;

use std::hint::black_box;

use tempfile::NamedTempFile;
use wayworld::Navigator;
use wayworld::bake::Body;
use wayworld::graph::{Door, DoorState, Keys, Obstacle};
use wayworld::search::Walker;
use wayworld::space::Transform;

pub(crate) use self::level::MeshLevel;
use self::level::NAMES;
use crate::detour::{Detour, Pair, Tiling};
use crate::external::{Program, Run, write_rows};
use crate::finder::{Finder, horizontal_distance};
use crate::levels::{is_chosen, is_tuning};
use crate::measure::{
    Random, geometric_mean, heading, least, mean, median, p99, timed, times, worst,
};
use crate::meshes::generated::{Doorway, REPORT_SEED, TUNING_SEED};
use crate::report::{bar, headline, quicker_with_range};
use crate::section::Outcome;

const PAIRS: usize = 1000;
/// The pairs that we can join and Detour is offered. It takes the first that it can join too.
const CANDIDATES: usize = 2 * PAIRS;
/// In metres. Detour's gaps are then as exact as ours are at our default cell.
pub(crate) const RECAST_CELL: f64 = 0.15;
/// A point counts as on our ground if its path ends within these metres across, and up or down.
const MAX_SNAP: [f64; 2] = [0.15, 0.3];
const KEY: Keys = Keys::from_bits(1);

pub(crate) fn against_detour() -> Outcome {
    let (program, seed) =
        (Program::in_cpp("paths")?, if is_tuning() { TUNING_SEED } else { REPORT_SEED });
    heading(&[
        "Level",
        "Detour's best settings",
        "Detour µs, mean / p99",
        "Wayworld µs, mean / p99",
        "×",
        "Length over Detour's, median / p99",
        "Detour MB",
        "Recast's bake, ms",
        "Ours, ms",
    ]);
    let (mut ratios, mut our_times, mut polyanya_rows) = (Vec::new(), Vec::new(), Vec::new());
    for name in NAMES.into_iter().filter(|name| is_chosen(name)) {
        let Some(level) = MeshLevel::named(name, seed)? else { continue };
        let (obj, body) = (level.write_obj()?, Body::human("human"));
        let numbers = [RECAST_CELL, body.height(), body.radius(), body.climb(), body.slope()];
        let mut detour = Detour { program: &program, level: vec![obj.path().into()] };
        detour.level.extend(numbers.map(|number| number.to_string().into()));

        let (mut world, candidates, preparation) = prepare(&level, seed)?;
        let tiling = detour.best_tiling(name, &candidates)?;
        let theirs = detour.run(tiling, &candidates, PAIRS, None)?;
        if theirs.answers.len() < PAIRS {
            return Err(format!("Detour joins too few pairs on {name}").into());
        }
        let bare = Comparison::run(&world, Walker::default(), &candidates, &theirs);
        let bakes = [theirs.preparation, preparation].map(|time| time / 1e3);
        let megabytes = theirs.bytes / 1e6;
        println!(
            "| {name} | {tiling} | {bare} | {megabytes:.2} | {:.0} | {:.0} |",
            bakes[0], bakes[1]
        );
        ratios.push(bare.ratio());
        our_times.push(mean(&bare.ours));
        if !is_tuning() {
            let row = polyanya_row(&detour, &world, &theirs.solved(&candidates))?;
            polyanya_rows.push(format!("| {name} | {row} |"));
        }
        if !level.shapes.doorways.is_empty() {
            furnish(&mut world, &level, seed)?;
            let walker = Walker::default().with_keys(KEY);
            let busy = Comparison::run(&world, walker, &candidates, &theirs);
            println!(
                "| {name} with 100 doors, 100 obstacles and three costs | Bare | {busy} | | | |"
            );
        }
    }
    if !polyanya_rows.is_empty() {
        println!();
        heading(&POLYANYA_COLUMNS);
        println!("{}", polyanya_rows.join("\n"));
    }
    bar("Path on a mesh level", "Detour", geometric_mean(&ratios));
    let ours = format!("{:.1} to {:.0} µs", least(&our_times), worst(&our_times));
    let beside = quicker_with_range(ratios, "Detour");
    headline("A path between two points on five mesh levels", &ours, &beside);
    Ok(())
}

/// Our world, the pairs that it can join, and the microseconds until it was ready to search. Those
/// include whatever the first queries take longer than the same ones do later.
fn prepare(level: &MeshLevel, seed: u64) -> Outcome<(Navigator, Vec<Pair>, f64)> {
    let (world, bake_time) = timed(|| level.bake());
    let (world, mut finder) = (world?, Finder::default());
    let mut is_joined = |&pair: &Pair| {
        let is_near = |point: [f64; 3], end: [f64; 3]| {
            horizontal_distance(point, end) < MAX_SNAP[0] && (point[1] - end[1]).abs() < MAX_SNAP[1]
        };
        let corners = finder.find(&world, pair);
        corners.is_some_and(|all| is_near(pair[0], all[0]) && is_near(pair[1], all[all.len() - 1]))
    };
    let [(pairs, first_time), (_, later_time)] = [(); 2].map(|()| {
        let mut points = level.points(Random(seed));
        let pairs = std::iter::from_fn(|| Some([points.next()?, points.next()?]));
        let joined = pairs.take(100 * CANDIDATES).filter(&mut is_joined);
        timed(|| joined.take(CANDIDATES).collect())
    });
    Ok((world, pairs, bake_time + (first_time - later_time).max(0.0)))
}

/// For each pair that both sides join: the microseconds of each, and our length over the peer's.
#[derive(Default)]
struct Comparison {
    theirs: Vec<f64>,
    ours: Vec<f64>,
    lengths: Vec<f64>,
}

impl Comparison {
    fn run(world: &Navigator, walker: Walker, pairs: &[Pair], peer: &Run) -> Self {
        let (mut finder, mut joined, mut result) =
            (Finder::new(walker), Vec::new(), Self::default());
        for answer in &peer.answers {
            let Some(length) = finder.length(world, pairs[answer.query]) else { continue };
            joined.push(pairs[answer.query]);
            result.theirs.push(answer.time);
            result.lengths.push(length / answer.length);
        }
        Self { ours: times(&joined, |&pair| _ = black_box(finder.find(world, pair))), ..result }
    }

    fn ratio(&self) -> f64 {
        mean(&self.theirs) / mean(&self.ours)
    }
}

/// Four cells of a table.
impl std::fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [theirs, ours] = [&self.theirs, &self.ours]
            .map(|times| format!("{:.2} / {:.1}", mean(times), p99(times)));
        let (ratio, usual, long) = (self.ratio(), median(&self.lengths), p99(&self.lengths));
        write!(formatter, "{theirs} | {ours} | {ratio:.2} | {usual:.3} / {long:.3}")
    }
}

const POLYANYA_COLUMNS: [&str; 8] = [
    "Level",
    "Pairs that it joins",
    "`polyanya` µs, mean / p99",
    "Wayworld µs, mean / p99",
    "×",
    "Length over its, median / p99",
    "Its MB",
    "Its preparation with Recast's, ms",
];

/// `polyanya` has no baker for triangles of its own, so it gets the polygons of Recast's solo mesh.
fn polyanya_row(detour: &Detour<'_>, world: &Navigator, pairs: &[Pair]) -> Outcome<String> {
    let polygons = NamedTempFile::new()?;
    let recast = detour.run(Tiling::SOLO, &[], 0, Some(polygons.path()))?;
    let file = write_rows(pairs.iter().map(|pair| pair.as_flattened()))?;
    let run = Program::in_rust("polyanya")?.answers([polygons.path(), file.path()])?;
    Ok(format!(
        "{} | {} | {:.2} | {:.0}",
        run.answers.len(),
        Comparison::run(world, Walker::default(), pairs, &run),
        run.bytes / 1e6,
        (recast.preparation + run.preparation) / 1e3
    ))
}

/// Adds 100 doors, of which a quarter are shut and a quarter need [`KEY`]; 100 turned crates; and
/// 30 patches of ground, 8 to 20 m a side, at three costs.
fn furnish(world: &mut Navigator, town: &MeshLevel, seed: u64) -> Outcome {
    let (mut random, mut doorways) = (Random(seed + 100), town.shapes.doorways.clone());
    random.shuffle(&mut doorways);
    for (number, doorway) in doorways.iter().take(100).enumerate() {
        let door = Door::at(box_around(doorway));
        world.add_door(match number % 4 {
            0 => door.with_state(DoorState::Closed),
            1 => door.needs(KEY),
            _ => door,
        })?;
    }
    let mut points = town.points(Random(seed + 200));
    for [x, y, z] in points.by_ref().take(100) {
        let size = [(); 3].map(|()| 1.0 + 2.0 * random.fraction());
        let turn = [0.0, 360.0 * random.fraction(), 0.0];
        let pose = Transform::at([x, y + size[1] / 2.0, z]).with_degrees(turn);
        world.add_obstacle(Obstacle::cuboid(size).with_transform(pose))?;
    }
    for ([x, y, z], cost) in points.take(30).zip([1.5, 2.0, 4.0].into_iter().cycle()) {
        let half = 4.0 + 6.0 * random.fraction();
        world.paint([[x - half, y - 8.0, z - half], [x + half, y + 8.0, z + half]], cost)?;
    }
    Ok(world.settle()?)
}

fn box_around(&Doorway { center: [x, y, z], along, width, height }: &Doorway) -> [[f64; 3]; 2] {
    let [half_x, half_z] = along.map(|share| share.abs() * width / 2.0 + 0.15);
    [[x - half_x, y - 0.5, z - half_z], [x + half_x, y + height, z + half_z]]
}
