//! Route searches beside `pathfinding::astar`, and on two threads.
//!
//! Each query lists every node of its route, in a world that was loaded from a pack. A public grid
//! map's queries come from its scenario file. Other maps get random pairs that have a route.

use std::hint::black_box;

use wayworld::Navigator;
use wayworld::graph::{Door, DoorState};
use wayworld::search::{Outcome as Answer, ProfileId, Request, Route, RouteBatch, Search, Walker};
use wayworld::space::Place;

use crate::levels::{Level, QUERIES, Trip, hills, is_chosen, places, public};
use crate::mazes;
use crate::measure::{
    Random, column_means, heading, mean, on_threads, quickest, timed, times, worst,
};
use crate::peer::Peer;
use crate::report::{bar, headline, quicker};
use crate::section::Outcome;

/// Fewer than elsewhere, since `pathfinding` takes up to 90 ms for each in every pass.
const ASTAR_QUERIES: usize = 120;
const SHUT_DOORS: usize = 350;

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

pub(crate) fn route_times(world: &Navigator, trips: &[Trip], exact: bool) -> Vec<f64> {
    let (mut search, mut route) = Default::default();
    times(trips, |&(from, to)| {
        _ = black_box(world.find_route(
            &Request::new(from, to).with_exact(exact),
            &mut search,
            &mut route,
        ));
    })
}

/// The mean and the worst microseconds of one kind of search, and its world's bytes a node.
type Figures = [f64; 3];

struct Comparison {
    /// The mean microseconds of the peer, and of exact search without its tables.
    peer: f64,
    plain: f64,
    fast: Figures,
    /// Its bytes are those that its tables add.
    exact: Figures,
    /// The fast routes' lengths over the optimum.
    ratios: Vec<f64>,
}

impl Comparison {
    const COLUMNS: [&str; 8] = [
        "World",
        "Fast µs",
        "×",
        "Fast length",
        "Exact µs",
        "×",
        "× without tables",
        "Bytes per node, fast + exact",
    ];

    fn run(world: &mut Navigator, trips: &[Trip]) -> Outcome<Self> {
        let (peer, mut scratch) = (Peer::new(world)?, Default::default());
        let mut optimal = Vec::new();
        let peer = mean(&times(trips, |trip| optimal.push(peer.route(trip))));
        let (plain_costs, plain) = timed(|| costs(world, trips, true, &mut scratch));
        let (nodes, bytes) = (places(world)?.len() as f64, world.loaded_bytes());
        let figures = |world: &Navigator, exact: bool, bytes: f64| {
            let times = route_times(world, trips, exact);
            [mean(&times), worst(&times), bytes / nodes]
        };
        let fast = figures(world, false, bytes as f64);
        world.prepare_exact(ProfileId::default())?;
        let exact = figures(world, true, (world.loaded_bytes() - bytes) as f64);
        let exact_costs = costs(world, trips, true, &mut scratch);
        if exact_costs != plain_costs {
            return Err("exact search gives other costs with its tables than without".into());
        }
        let ratios =
            over_optimum(&optimal, &exact_costs, &costs(world, trips, false, &mut scratch))?;
        Ok(Self { peer, plain: plain / trips.len() as f64, fast, exact, ratios })
    }

    /// The geometric mean of each figure, with all the lengths.
    fn mean_of(rows: &[Self]) -> Self {
        let [peer, plain] =
            column_means(&Vec::from_iter(rows.iter().map(|it| [it.peer, it.plain])));
        let fast = column_means(&Vec::from_iter(rows.iter().map(|row| row.fast)));
        let exact = column_means(&Vec::from_iter(rows.iter().map(|row| row.exact)));
        let ratios = rows.iter().flat_map(|row| row.ratios.iter().copied()).collect();
        Self { peer, plain, fast, exact, ratios }
    }

    fn print(&self, name: &str) {
        let Self { peer, plain, fast, exact, ratios } = self;
        let cells =
            |[mean, worst, _]: &Figures| format!("{mean:.1} / {worst:.0} | {:.0}", peer / mean);
        println!(
            "| {name} | {} | {:.3} / {:.3} | {} | {:.1} | {:.0} + {:.0} |",
            cells(fast),
            mean(ratios),
            worst(ratios),
            cells(exact),
            peer / plain,
            fast[2],
            exact[2],
        );
    }
}

/// Each fast route's cost over the exact one's, once that is seen to be the peer's.
fn over_optimum(
    peer: &[Option<f64>],
    exact: &[Option<f64>],
    fast: &[Option<f64>],
) -> Outcome<Vec<f64>> {
    let ratio = |all| match all {
        ((&Some(optimal), &Some(exact)), &Some(fast))
            if f64::abs(optimal - exact) <= 1e-3 * exact =>
        {
            Ok(if exact > 0.0 { fast / exact } else { 1.0 })
        }
        other => Err(format!("the peer, exact and fast searches disagree: {other:?}").into()),
    };
    peer.iter().zip(exact).zip(fast).map(ratio).collect()
}

fn compare(level: &Level, count: usize) -> Outcome<Comparison> {
    let mut world = level.load()?;
    let trips = level.trips(&world, count)?;
    Comparison::run(&mut world, &trips).inspect(|row| row.print(&level.name))
}

pub(crate) fn against_astar() -> Outcome {
    heading(&Comparison::COLUMNS);
    let maps = public("grid", "map")?;
    let maps = maps.iter().map(|map| compare(map, ASTAR_QUERIES)).collect::<Outcome<Vec<_>>>()?;
    if maps.is_empty() {
        return Ok(());
    }
    let all = Comparison::mean_of(&maps);
    all.print("**Geometric mean**");
    let Comparison { peer, fast: [fast, ..], exact: [exact, ..], ratios, .. } = all;
    let excess = 100.0 * (mean(&ratios) - 1.0);
    bar("Fast route", "pathfinding::astar", peer / fast);
    bar("Exact route", "pathfinding::astar", peer / exact);
    let usual = format!("A route on eight public maps, {excess:.1}% over the shortest on average");
    for (work, time) in [(&*usual, fast), ("The shortest route, with its tables", exact)] {
        let beside =
            format!("{} than `pathfinding::astar`, which has no tables", quicker(peer / time));
        headline(work, &format!("{time:.0} µs"), &beside);
    }
    Ok(())
}

/// The kinds of map on which the tables help least.
pub(crate) fn on_hard_maps() -> Outcome {
    heading(&Comparison::COLUMNS);
    let mut maps = public("heightmap", "png")?;
    maps.retain(|mountains| mountains.side() > 1000);
    maps.extend([mazes::perfect(1)?, mazes::perfect(2)?, mazes::random(20)?, mazes::random(35)?]);
    for map in maps.iter().filter(|map| is_chosen(&map.name)) {
        compare(map, ASTAR_QUERIES)?;
    }
    let hills = hills(1024)?;
    if is_chosen(&hills.name) {
        compare(&hills, ASTAR_QUERIES / 4)?;
    }
    behind_shut_doors()
}

/// Shuts a random sample of the one-tile gaps between rooms.
fn behind_shut_doors() -> Outcome {
    let Some(level) = public("grid", "map")?.into_iter().find(|level| level.name == "16room_000")
    else {
        return Ok(());
    };
    let mut world = level.load()?;
    let is_wall = |place: Place, [x, z]: [i32; 2]| {
        world.top_floor(Walker::default(), [place.x + x, place.z + z]) == Ok(None)
    };
    let is_gap = |&place: &Place| {
        [[1, 0], [0, 1]].iter().any(|&[x, z]| is_wall(place, [x, z]) && is_wall(place, [-x, -z]))
    };
    let mut gaps: Vec<_> = places(&world)?.into_iter().filter(is_gap).collect();
    Random(3).shuffle(&mut gaps);
    for &gap in &gaps[..SHUT_DOORS] {
        world.add_door(Door::at(gap).with_state(DoorState::Closed))?;
    }
    world.settle()?;
    let mut trips = level.trips(&world, ASTAR_QUERIES)?;
    let mut solved = costs(&world, &trips, false, &mut Default::default()).into_iter();
    // A goal that is cut off would cost the peer the whole map.
    trips.retain(|_| solved.next().flatten().is_some());
    Comparison::run(&mut world, &trips)?.print(&format!(
        "{}, {SHUT_DOORS} of {} doorways shut",
        level.name,
        gaps.len()
    ));
    Ok(())
}

pub(crate) fn short_routes() -> Outcome {
    const SHORT: f64 = 128.0;
    heading(&["Map", "`pathfinding` µs", "Fast µs", "×", "Length, mean / worst"]);
    let print = |name: &str, [peer, fast]: [f64; 2], ratios: &[f64]| {
        let (times, lengths) = (peer / fast, [mean(ratios), worst(ratios)]);
        println!(
            "| {name} | {peer:.0} | {fast:.1} | {times:.0} | {:.3} / {:.3} |",
            lengths[0], lengths[1]
        );
    };
    let (mut rows, mut all, mut scratch) = (Vec::new(), Vec::new(), Default::default());
    for level in public("grid", "map")? {
        let (world, trips) = (level.load()?, level.published(SHORT, QUERIES)?);
        let peer = Peer::new(&world)?;
        let [exact, fast] = [true, false].map(|exact| costs(&world, &trips, exact, &mut scratch));
        let ratios = over_optimum(
            &Vec::from_iter(trips.iter().map(|trip| peer.route(trip))),
            &exact,
            &fast,
        )?;
        let theirs = mean(&times(&trips, |trip| _ = peer.route(trip)));
        rows.push([theirs, mean(&route_times(&world, &trips, false))]);
        print(&level.name, rows[rows.len() - 1], &ratios);
        all.extend(ratios);
    }
    if !rows.is_empty() {
        let times @ [peer, fast] = column_means(&rows);
        print("**Geometric mean**", times, &all);
        bar("Route under 128 cells", "pathfinding::astar", peer / fast);
    }
    Ok(())
}

pub(crate) fn on_two_threads() -> Outcome {
    heading(&["World", "3,000 routes, ms", "× on two threads", "Bake, ms", "× on two threads"]);
    let maps = public("grid", "map")?.into_iter().filter(|level| level.side() >= 1024);
    for level in maps.chain([hills(1024)?]) {
        let world = level.load()?;
        let requests: Vec<_> = level
            .trips(&world, 3000)?
            .into_iter()
            .map(|(from, to)| Request::new(from, to))
            .collect();
        let mut batch = RouteBatch::default();
        let routes = [1, 2].map(|threads| {
            on_threads(threads, || quickest(5, || world.find_routes(&requests, &mut batch))) / 1e3
        });
        let bakes = [1, 2]
            .map(|threads| on_threads(threads, || quickest(3, || level.pack().is_ok())) / 1e3);
        let cells = |[one, two]: [f64; 2]| format!("{one:.0} | {:.2}", one / two);
        println!("| {} | {} | {} |", level.name, cells(routes), cells(bakes));
    }
    Ok(())
}
