//! How routes and memory grow with the world.

use wayworld::pack::Pack;
use wayworld::search::{Outcome as Answer, Request, Route, Search};
use wayworld::{Navigator, NavigatorSettings};

use crate::levels::{QUERIES, hills, load};
use crate::measure::{heading, mean, p99, timed, worst};
use crate::routes::route_times;
use crate::section::Outcome;

/// The second has ten times the area of the first.
const SIDES: [u32; 2] = [1024, 3238];
const NEAR_CELLS: usize = 100;

pub(crate) fn tenfold() -> Outcome {
    heading(&[
        "World",
        "Nodes",
        "Bytes a node",
        "Cells a route",
        "Route µs, mean / p99 / worst",
        "First route, ms",
    ]);
    let mut rows = Vec::new();
    for side in SIDES {
        let level = hills(side)?;
        let pack = level.pack()?;
        let (world, nodes) = (load(&pack)?, pack.node_count(Default::default()) as f64);
        let trips = level.trips(&world, QUERIES)?;
        let (times, mut search, mut route) =
            (route_times(&world, &trips, false), Search::default(), Route::default());
        let (mut cells, mut firsts) = (Vec::new(), Vec::new());
        for &(from, to) in &trips {
            world.find_route(&Request::new(from, to), &mut search, &mut route)?;
            cells.push(route.places().len() as f64);
            if let Some(&near) = route.places().get(NEAR_CELLS).filter(|_| firsts.len() < 8) {
                let (found, time) = timed(|| first_route(&pack, &Request::new(from, near)));
                firsts.push(found.map(|()| time / 1e3)?);
            }
        }
        let row = [
            nodes,
            world.loaded_bytes() as f64 / nodes,
            mean(&cells),
            mean(&times),
            p99(&times),
            worst(&times),
            mean(&firsts),
        ];
        let [nodes, bytes, cells, time, p99, worst, first] = row;
        println!(
            "| {} | {nodes} | {bytes:.1} | {cells:.0} | {time:.0} / {p99:.0} / {worst:.0} | {first:.0} |",
            level.name
        );
        rows.push(row);
    }
    let [nodes, bytes, cells, time, p99, worst, first] =
        std::array::from_fn(|at| rows[1][at] / rows[0][at]);
    println!(
        "| **Growth** | {nodes:.1}× | {bytes:.2}× | {cells:.1}× | {time:.1}× / {p99:.1}× / {worst:.1}× | {first:.1}× |"
    );
    Ok(())
}

/// Opens a pack, and loads what a route asks for until it is found.
fn first_route(pack: &Pack, request: &Request) -> Outcome {
    let mut world = Navigator::open(pack.clone(), &NavigatorSettings::default())?;
    let (mut search, mut route) = (Search::default(), Route::default());
    loop {
        match world.find_route(request, &mut search, &mut route)? {
            Answer::Found => return Ok(()),
            Answer::NotLoaded => world.load(route.missing().iter().copied().take(1))?,
            other => return Err(format!("a part of a route is {other:?}").into()),
        }
    }
}
