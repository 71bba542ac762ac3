//! The worst of fast search: how far its routes are over the cheapest, and its slowest queries.

use wayworld::Navigator;
use wayworld::search::{Reach, Request, Search};
use wayworld::space::Place;

use crate::levels::{Level, Trip, hills, is_chosen, is_tuning, minecraft, places, public};
use crate::measure::{Random, heading, spread};
use crate::routes::{costs, route_times};
use crate::section::Outcome;

/// How many columns apart the ends may be along each axis, and the number of such trips.
const RANGES: [(i32, usize); 3] = [(16, 2000), (80, 1000), (4096, 150)];

pub(crate) fn against_exact() -> Outcome {
    heading(&[
        "World",
        "Ends within",
        "Cost over the cheapest, mean / p99 / worst",
        "Over 1.2× plus 2 cells",
        "µs, mean / p99 / worst",
    ]);
    let mut levels = public("grid", "map")?;
    levels.extend(public("heightmap", "png")?.into_iter().filter(|level| level.side() > 1000));
    levels.extend(minecraft()?.into_iter().chain([hills(1024)?]));
    levels.iter().filter(|level| is_chosen(&level.name)).try_for_each(print_rows)
}

fn print_rows(level: &Level) -> Outcome {
    let world = level.load()?;
    let mut places = places(&world)?;
    places.sort_unstable_by_key(|place| [place.z, place.x, place.y]);
    for (range, count) in RANGES {
        let trips = trips_within(&world, &places, range, count)?;
        let [fast, least] = [false, true].map(|exact| {
            let costs = costs(&world, &trips, exact, &mut Default::default());
            costs.into_iter().collect::<Option<Vec<_>>>().ok_or("a route is missing")
        });
        let pairs: Vec<_> = fast?.into_iter().zip(least?).collect();
        let ratios: Vec<_> = pairs.iter().map(|(fast, least)| fast / least).collect();
        let misses = pairs.iter().filter(|&&(fast, least)| fast > 1.2 * least + 2.0).count();
        let times = route_times(&world, &trips, false);
        let (ratios, times) = (spread(&ratios, 3), spread(&times, 1));
        println!("| {} | {range} | {ratios} | {misses} of {count} | {times} |", level.name);
    }
    Ok(())
}

/// Random trips that have a route. `places` are sorted by row and then by column.
fn trips_within(
    world: &Navigator,
    places: &[Place],
    range: i32,
    count: usize,
) -> Outcome<Vec<Trip>> {
    let (mut random, mut search) = (Random(5 + u64::from(is_tuning())), Search::default());
    let mut trips = Vec::new();
    while trips.len() < count {
        let from = random.pick(places);
        let z = from.z - range + random.below(2 * range as usize + 1) as i32;
        let first_at = |x| places.partition_point(|place| [place.z, place.x] < [z, x]);
        let row = &places[first_at(from.x - range)..first_at(from.x + range + 1)];
        let to = if row.is_empty() { from } else { random.pick(row) };
        if to != from && world.reach(&Request::new(from, to), &mut search)? == Reach::Reachable {
            trips.push((from, to));
        }
    }
    Ok(trips)
}
