//! Paths between two points of a grid map, beside Detour's straight paths.
//!
//! Both sides' times include snapping the points. Recast bakes one voxel to a cell, with no erosion
//! or detail mesh. A setting that takes it over 40 s to bake is left out, as are larger tiles.

use std::hint::black_box;

use crate::detour::{Detour, Pair};
use crate::external::Program;
use crate::finder::Finder;
use crate::levels::{QUERIES, public};
use crate::measure::{column_means, heading, mean, times};
use crate::report::{bar, headline, quicker_with_range};
use crate::section::Outcome;

pub(crate) fn against_detour() -> Outcome {
    let program = Program::in_cpp("route")?;
    heading(&[
        "Map",
        "Detour's best settings",
        "Detour µs",
        "Wayworld µs",
        "×",
        "Length over Detour's",
    ]);
    let print = |name: &str, setting: &str, [peer, ours, length]: [f64; 3]| {
        println!(
            "| {name} | {setting} | {peer:.1} | {ours:.1} | {:.1} | {length:.3} |",
            peer / ours
        );
    };
    let (mut rows, mut finder) = (Vec::new(), Finder::default());
    for level in public("grid", "map")? {
        let (world, trips) = (level.load()?, level.published(f64::INFINITY, QUERIES)?);
        let points = |&(from, to)| [from, to].map(|place| world.grid().position(place));
        let pairs: Vec<Pair> = trips.iter().map(points).collect();
        let map = level.path.ok_or("a map has a file")?;
        let detour = Detour { program: &program, level: vec![map.into()] };
        let tiling = detour.best_tiling(&level.name, &pairs)?;
        let peer = detour.run(tiling, &pairs, pairs.len(), None)?;
        let mut ratios = Vec::new();
        for answer in peer.answers.iter().filter(|answer| answer.length > 0.0) {
            let length = finder.length(&world, pairs[answer.query]).ok_or("a path is missing")?;
            ratios.push(length / answer.length);
        }
        let ours = times(&peer.solved(&pairs), |&pair| _ = black_box(finder.find(&world, pair)));
        rows.push([peer.mean_time(), mean(&ours), mean(&ratios)]);
        print(&level.name, &tiling.to_string(), rows[rows.len() - 1]);
    }
    if !rows.is_empty() {
        let means @ [peer, ours, _] = column_means(&rows);
        print("**Geometric mean**", "", means);
        bar("Path on a grid map", "Detour", peer / ours);
        let beside = quicker_with_range(rows.iter().map(|[peer, ours, _]| peer / ours), "Detour");
        headline("A path between two points on those maps", &format!("{ours:.0} µs"), &beside);
    }
    Ok(())
}
