//! Routes beside a peer that also builds tables first: the contraction hierarchies of `fast_paths`.

use std::collections::HashMap;
use std::sync::Arc;

use wayworld::Navigator;
use wayworld::search::ProfileId;

use crate::external::{Answer, Program, write_rows};
use crate::levels::{QUERIES, places, public};
use crate::measure::{column_means, heading, mean, timed};
use crate::peer::Peer;
use crate::report::{bar, headline, quicker};
use crate::routes::{costs, route_times};
use crate::section::Outcome;

/// Contracting one of the more open maps takes minutes.
const MAPS: [&str; 2] = ["16room_000", "brc202d"];

/// The microseconds of a query, the microseconds of preparation, and the bytes kept.
type Figures = [f64; 3];

pub(crate) fn against_fast_paths() -> Outcome {
    let program = Program::in_rust("fast_paths")?;
    heading(&["Map", "Search", "µs", "× `fast_paths`", "Preparation, ms", "MB"]);
    let mut rows = Vec::new();
    for level in public("grid", "map")?.iter().filter(|level| MAPS.contains(&&*level.name)) {
        let (world, bake) = timed(|| Navigator::bake(Arc::clone(&level.terrain), &level.settings));
        let (mut world, trips) = (world?, level.published(f64::INFINITY, QUERIES)?);
        // Tables that are built on first use count as preparation.
        let first_pass = |world: &Navigator, exact| {
            timed(|| costs(world, &trips, exact, &mut Default::default()))
        };
        let measure = |world: &Navigator, exact, preparation| -> Figures {
            [mean(&route_times(world, &trips, exact)), preparation, world.loaded_bytes() as f64]
        };
        let ready = bake + first_pass(&world, false).1;
        let fast = measure(&world, false, ready);
        let (prepared, tables) = timed(|| world.prepare_exact(ProfileId::default()));
        let (least_costs, jumps) = prepared.map(|()| first_pass(&world, true))?;
        let exact = measure(&world, true, ready + tables + jumps);

        let (peer, places) = (Peer::new(&world)?, places(&world)?);
        let numbers: HashMap<_, _> = places.iter().zip(0..).collect();
        let ends = write_rows(trips.iter().map(|(from, to)| [numbers[from], numbers[to]]))?;
        let run = program.answers([write_rows(peer.steps(&places))?.path(), ends.path()])?;
        let agrees = |answer: &&Answer| {
            let theirs = answer.length / peer.per_cell;
            least_costs[answer.query].is_some_and(|ours| (ours - theirs).abs() <= 1e-3 * ours)
        };
        if run.answers.iter().filter(agrees).count() != trips.len() {
            return Err("`fast_paths` and exact search disagree".into());
        }
        let theirs = [run.mean_time(), run.preparation, run.bytes];
        for (search, [time, preparation, bytes]) in
            [("`fast_paths`", theirs), ("Fast", fast), ("Exact", exact)]
        {
            let (ratio, preparation, megabytes) =
                (theirs[0] / time, preparation / 1e3, bytes / 1e6);
            println!(
                "| {} | {search} | {time:.1} | {ratio:.2} | {preparation:.0} | {megabytes:.1} |",
                level.name
            );
        }
        rows.push([theirs[0] / exact[0], exact[0], theirs[1] / exact[1]]);
    }
    if !rows.is_empty() {
        let [ratio, time, preparation] = column_means(&rows);
        bar("Exact route", "fast_paths", ratio);
        let beside = format!(
            "{} than `fast_paths`, and {} to prepare",
            quicker(ratio),
            quicker(preparation)
        );
        headline("The shortest route on two of those maps", &format!("{time:.0} µs"), &beside);
    }
    Ok(())
}
