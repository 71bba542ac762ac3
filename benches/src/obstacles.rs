//! Moving a crate until routes respect it, beside Detour's tile cache.
//!
//! The body's radius is 0.3 m. `dtTileCache` removes the crate, adds it again and updates, with
//! uncompressed layers and the best of five tile sizes. `dungeon.obj` is left out, because there it
//! leaves the ground open under more than one crate in a hundred.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;
use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::graph::Obstacle;
use wayworld::search::{Outcome as Answer, Request, Route, Search};
use wayworld::space::{Place, Transform};
use wayworld::terrain::MeshSettings;
use wayworld_import::ImportOptions;

use crate::external::Program;
use crate::levels::{data_folder, places};
use crate::measure::{Random, heading, mean, timed};
use crate::section::Outcome;

/// In metres, as is the crate's side.
const CELL: f64 = 0.2;
const CRATE: f64 = 1.0;
const PUSHES: usize = 60;
/// The poses of one push. The move to the first is not timed.
const POSES: usize = 11;
const ROUNDS: usize = 3;
/// Metres a move: a whole cell, and walking pace at 60 frames a second.
const STRIDES: [f64; 2] = [CELL, 0.025];

/// The crate's centre, and its turn about Y in radians.
type Pose = ([f64; 3], f64);

pub(crate) fn against_tile_cache() -> Outcome {
    let detour = Program::in_cpp("obstacle")?;
    let yard = yard()?;
    let mut levels = vec![("An open yard", yard.path().to_owned())];
    levels.extend(data_folder().map(|data| ("nav_test.obj", data.join("mesh/nav_test.obj"))));
    heading(&[
        "Level",
        "Move, m",
        "Detour's tile size",
        "Detour µs",
        "Wayworld µs",
        "With the commit",
    ]);
    let body = Body::human("human").with_drop(0.45);
    for (name, path) in levels {
        let mesh = MeshSettings::default().with_cell(CELL).with_kerb(body.climb());
        let level = wayworld_import::open(&path, &ImportOptions::default().with_mesh(mesh))?;
        let settings = BakeSettings::for_level(level.info()).with_body(body.clone());
        let mut world = Navigator::bake(level, &settings)?;
        let places = places(&world)?;
        for stride in STRIDES {
            let poses = pushes(&world, &places, stride);
            let (side, theirs) = their_time(&detour, &path, &body, &poses)?;
            let [moved, repaired] = our_times(&mut world, places[0], &poses)?;
            println!("| {name} | {stride} | {side} | {theirs:.0} | {moved:.0} | {repaired:.0} |");
        }
    }
    Ok(())
}

/// Flat ground, 60 metres a side.
fn yard() -> Outcome<NamedTempFile> {
    let mut file = tempfile::Builder::new().suffix(".obj").tempfile()?;
    writeln!(file, "v 0 0 0\nv 0 0 60\nv 60 0 60\nv 60 0 0\nf 1 2 3 4")?;
    Ok(file)
}

/// Level pushes from random nodes in random directions.
fn pushes(world: &Navigator, places: &[Place], stride: f64) -> Vec<Pose> {
    let mut random = Random(4);
    let push = |_| {
        let [x, y, z] = world.grid().position(random.pick(places));
        let radians = (random.below(360) as f64).to_radians();
        let pose = move |along: f64| {
            ([x + along * radians.sin(), y + CRATE / 2.0, z + along * radians.cos()], radians)
        };
        (0..POSES).map(move |step| pose(step as f64 * stride))
    };
    (0..PUSHES).flat_map(push).collect()
}

/// The mean microseconds of a move, after which routes respect the crate, and of a move with the
/// commit that repairs the search tables.
fn our_times(world: &mut Navigator, start: Place, poses: &[Pose]) -> Outcome<[f64; 2]> {
    let (id, mut best) = (world.add_obstacle(Obstacle::cuboid([CRATE; 3]))?, [f64::INFINITY; 2]);
    let (mut search, mut route) = (Search::default(), Route::default());
    for _ in 0..ROUNDS {
        let (mut moves, mut commits) = (Vec::new(), Vec::new());
        for (at, &(center @ [x, y, z], radians)) in poses.iter().enumerate() {
            let to = Transform::at(center).with_degrees([0.0, radians.to_degrees(), 0.0]);
            let (moved, move_time) = timed(|| world.move_obstacle(id, to));
            let under = world.grid().place_at([x, y - CRATE / 2.0, z])?;
            let answer = world.find_route(&Request::new(start, under), &mut search, &mut route)?;
            if answer == Answer::Found && under != start {
                return Err("a route leads under the crate".into());
            }
            let (committed, commit_time) = timed(|| world.commit());
            moved.and(committed)?;
            if at % POSES != 0 {
                moves.push(move_time);
                commits.push(commit_time);
            }
        }
        best = [best[0].min(mean(&moves)), best[1].min(mean(&moves) + mean(&commits))];
    }
    Ok(world.remove_obstacle(id).map(|()| best)?)
}

/// Detour's best tile side in cells, and its mean microseconds a move.
fn their_time(detour: &Program, level: &Path, body: &Body, poses: &[Pose]) -> Outcome<(u32, f64)> {
    let mut file = NamedTempFile::new()?;
    poses.iter().try_for_each(|([x, y, z], radians)| writeln!(file, "{x} {y} {z} {radians}"))?;
    let numbers =
        [CELL, body.height(), body.radius(), body.climb(), body.slope(), CRATE, POSES as f64];
    let paths = [level, file.path()].map(|path| path.as_os_str().to_owned());
    let printed = detour.run(paths.into_iter().chain(numbers.map(|n| n.to_string().into())))?;
    let (side, time) = printed.trim().split_once(' ').ok_or("Detour printed nothing")?;
    Ok((side.parse()?, time.parse()?))
}
