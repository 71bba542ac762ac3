//! Routes with their waypoints, beside Detour's straight paths.

use std::path::Path;

use wayworld::search::Request;

use crate::detour::Detour;
use crate::levels::{QUERIES, Trip, public, write_trips};
use crate::measure::{column_means, heading, mean};
use crate::report::bar;
use crate::routes::times;
use crate::section::Outcome;

/// Tile sides in cells, each with a way to partition. Finer voxels than cells are slower.
const SETTINGS: [[&str; 2]; 6] = [
    ["32", "monotone"],
    ["32", "watershed"],
    ["64", "monotone"],
    ["64", "watershed"],
    ["128", "monotone"],
    ["128", "watershed"],
];

struct Run {
    setting: [&'static str; 2],
    time: f64,
    lengths: Vec<f64>,
}

/// Detour's quickest setting of those that build, and that solve nine in ten.
fn quickest_run(program: &Detour, map: &Path, trips: &Path) -> Outcome<Run> {
    let run = |setting @ [cells, partition]: [&'static str; 2]| {
        let arguments = [map, trips, cells.as_ref(), "1".as_ref(), partition.as_ref()];
        let printed = program.run(arguments).ok()?;
        let mut numbers = printed.split_whitespace().map_while(|word| word.parse().ok());
        Some(Run { setting, time: numbers.next()?, lengths: numbers.collect() })
    };
    let solves =
        |run: &Run| run.lengths.iter().filter(|&&cells| cells > 0.0).count() * 10 >= QUERIES * 9;
    let runs = SETTINGS.into_iter().filter_map(run).filter(solves);
    Ok(runs.min_by(|a, b| a.time.total_cmp(&b.time)).ok_or("Detour solves too few routes")?)
}

pub(crate) fn against_detour() -> Outcome {
    let program = Detour::build_program("route")?;
    heading(&[
        "Map",
        "Detour's best tiles",
        "Detour µs",
        "Wayworld µs",
        "×",
        "Length over Detour's",
    ]);
    let print = |name: &str, setting: &str, [peer, ours, length]: [f64; 3]| {
        println!(
            "| {name} | {setting} | {peer:.0} | {ours:.1} | {:.1} | {length:.3} |",
            peer / ours
        );
    };
    let mut rows = Vec::new();
    for level in public("grid", "map")? {
        let (world, trips) = (level.load()?, level.published(f64::INFINITY, QUERIES)?);
        let map = level.path.as_ref().ok_or("a map has a file")?;
        let peer = quickest_run(&program, map, write_trips(&trips)?.path())?;
        let (mut search, mut route, mut points) =
            (Default::default(), Default::default(), Vec::new());
        let mut find = |&(from, to): &Trip, points: &mut Vec<[f64; 3]>| {
            world.find_route(&Request::new(from, to), &mut search, &mut route)?;
            world.waypoints(&route, points)
        };
        let mut ratios = Vec::new();
        for (trip, &theirs) in trips.iter().zip(&peer.lengths).filter(|pair| *pair.1 > 0.0) {
            find(trip, &mut points)?;
            let legs =
                points.windows(2).map(|leg| (leg[1][0] - leg[0][0]).hypot(leg[1][2] - leg[0][2]));
            ratios.push(legs.sum::<f64>() / theirs);
        }
        let ours = mean(&times(&trips, |trip| _ = find(trip, &mut points)));
        rows.push([peer.time, ours, mean(&ratios)]);
        print(&level.name, &peer.setting.join(", "), rows[rows.len() - 1]);
    }
    if !rows.is_empty() {
        let means @ [peer, ours, _] = column_means(&rows);
        print("**Geometric mean**", "", means);
        bar("Route with waypoints", "Detour", peer / ours);
    }
    Ok(())
}
