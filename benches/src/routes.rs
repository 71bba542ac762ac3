//! Route searches.

use wayworld::Navigator;
use wayworld::search::{Batch, Outcome as Answer, Request, Route, Search};

use crate::Outcome;
use crate::levels::{QUERIES, Trip, hills, public};
use crate::measure::{geometric_mean, heading, mean, on_threads, quickest, timed, worst};
use crate::peer::Peer;

/// Finds each trip's whole route, and gives its cost.
pub(crate) fn costs(
    world: &Navigator,
    trips: &[Trip],
    exact: bool,
    scratch: &mut (Search, Route),
) -> Vec<Option<f64>> {
    let (search, route) = scratch;
    let cost = |&(from, to): &Trip| {
        let answer = world.find_route(&Request::new(from, to).with_exact(exact), search, route);
        (answer == Ok(Answer::Found)).then(|| route.cost())
    };
    trips.iter().map(cost).collect()
}

/// Microseconds for one query, and the fast routes' lengths over the optimum.
pub(crate) struct Comparison {
    pub peer: f64,
    pub exact: f64,
    pub fast: f64,
    pub ratios: Vec<f64>,
}

impl Comparison {
    pub(crate) const COLUMNS: [&str; 7] = [
        "World",
        "`pathfinding` µs",
        "Exact µs",
        "Exact ×",
        "Fast µs",
        "Fast ×",
        "Fast length, mean / worst",
    ];

    pub(crate) fn run(world: &Navigator, trips: &[Trip]) -> Outcome<Self> {
        let (peer, mut scratch, count) =
            (Peer::new(world)?, Default::default(), trips.len() as f64);
        let (optimal, peer) = timed(|| peer.routes(trips));
        let (exact_costs, exact) = timed(|| costs(world, trips, true, &mut scratch));
        let (fast_costs, mut ratios) = (costs(world, trips, false, &mut scratch), Vec::new());
        for ((optimal, exact), fast) in optimal.into_iter().zip(exact_costs).zip(fast_costs) {
            match (optimal, exact, fast) {
                (Some(optimal), Some(exact), Some(fast))
                    if (optimal - exact).abs() <= 1e-3 * exact =>
                {
                    ratios.push(if exact > 0.0 { fast / exact } else { 1.0 });
                }
                (None, None, None) => {}
                other => {
                    return Err(
                        format!("the peer, exact and fast searches disagree: {other:?}").into()
                    );
                }
            }
        }
        let fast = mean(&[(); 5].map(|()| timed(|| costs(world, trips, false, &mut scratch)).1));
        Ok(Self { peer: peer / count, exact: exact / count, fast: fast / count, ratios })
    }

    pub(crate) fn print(&self, name: &str) {
        let Self { peer, exact, fast, ratios } = self;
        let lengths = format!("{:.3} / {:.3}", mean(ratios), worst(ratios));
        println!(
            "| {name} | {peer:.0} | {exact:.0} | {:.1} | {fast:.1} | {:.0} | {lengths} |",
            peer / exact,
            peer / fast
        );
    }
}

pub(crate) fn against_astar() -> Outcome {
    heading(&Comparison::COLUMNS);
    let mut maps = Vec::new();
    for level in public("grid", "map")? {
        let world = level.load()?;
        maps.push(Comparison::run(&world, &level.trips(&world, QUERIES)?)?);
        maps[maps.len() - 1].print(&level.name);
    }
    if !maps.is_empty() {
        let over = |time: fn(&Comparison) -> f64| {
            geometric_mean(&maps.iter().map(time).collect::<Vec<_>>())
        };
        let ratios = maps.iter().flat_map(|map| map.ratios.iter().copied()).collect();
        Comparison {
            peer: over(|m| m.peer),
            exact: over(|m| m.exact),
            fast: over(|m| m.fast),
            ratios,
        }
        .print("**Geometric mean**");
    }
    let heightmaps = public("heightmap", "png")?.into_iter().filter(|level| level.side() > 1000);
    for level in heightmaps.chain([hills(1024)?]) {
        let world = level.load()?;
        Comparison::run(&world, &level.trips(&world, QUERIES / 3)?)?.print(&level.name);
    }
    Ok(())
}

pub(crate) fn on_two_threads() -> Outcome {
    heading(&[
        "World",
        "Batch on 1 thread, ms",
        "On 2, ms",
        "Batch ×",
        "Bake on 1, ms",
        "On 2, ms",
        "Bake ×",
    ]);
    let maps = public("grid", "map")?.into_iter().filter(|level| level.side() >= 1024);
    for level in maps.chain([hills(1024)?]) {
        let world = level.load()?;
        let requests: Vec<_> = level
            .trips(&world, 3000)?
            .into_iter()
            .map(|(from, to)| Request::new(from, to))
            .collect();
        let mut batch = Batch::default();
        let routes = [1, 2].map(|threads| {
            on_threads(threads, || quickest(5, || world.find_routes(&requests, &mut batch))) / 1e3
        });
        let bakes = [1, 2]
            .map(|threads| on_threads(threads, || quickest(2, || level.pack().is_ok())) / 1e3);
        let cells = |[one, two]: [f64; 2]| format!("{one:.0} | {two:.0} | {:.2}", one / two);
        println!("| {} | {} | {} |", level.name, cells(routes), cells(bakes));
    }
    Ok(())
}
