//! How far paths on meshes are over the cheapest route between the same nodes.

use wayworld::search::{Outcome as Answer, Path, Request, Search, Walker};

use super::level::{MeshLevel, NAMES};
use crate::levels::{is_chosen, is_tuning};
use crate::measure::{Random, heading, spread};
use crate::meshes::generated::REPORT_SEED;
use crate::section::Outcome;

/// How many cells the cheapest route may cost, and the number of starts for that.
const RANGES: [(f64, usize); 3] = [(20.0, 400), (100.0, 400), (500.0, 40)];
const GOALS_A_START: usize = 200;

pub(crate) fn against_exact() -> Outcome {
    heading(&[
        "Level",
        "Cheapest within",
        "Cost over the cheapest, mean / p99 / worst",
        "Over 1.2× plus 2 cells",
    ]);
    let (seed, walker) = (7 + u64::from(is_tuning()), Walker::default());
    let (mut search, mut path, mut reached) = (Search::default(), Path::default(), Vec::new());
    for name in NAMES.into_iter().filter(|name| is_chosen(name)) {
        let Some(level) = MeshLevel::named(name, REPORT_SEED)? else { continue };
        let (world, mut random) = (level.bake()?, Random(seed));
        let mut starts = level.points(Random(seed)).filter_map(|at| world.snap(walker, at).ok()?);
        for (range, count) in RANGES {
            let (mut ratios, mut misses) = (Vec::new(), 0);
            for from in starts.by_ref().take(count) {
                world.within_cost(walker, from, range, &mut search, &mut reached)?;
                for _ in 0..GOALS_A_START.min(reached.len().saturating_sub(1)) {
                    let (to, least) = random.pick(&reached[1..]);
                    let answer =
                        world.find_path(&Request::new(from, to), &mut search, &mut path)?;
                    if answer != Answer::Found {
                        return Err(format!("{name} has no path from {from} to {to}").into());
                    }
                    // All the ground of these levels costs 1.
                    let cost = path.length() / world.grid().cell();
                    ratios.push(cost / least);
                    misses += usize::from(cost > 1.2 * least + 2.0);
                }
            }
            let (count, ratios) = (ratios.len(), spread(&ratios, 3));
            println!("| {name} | {range} | {ratios} | {misses} of {count} |");
        }
    }
    Ok(())
}
