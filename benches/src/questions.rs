//! The questions of game AI, beside Detour's on meshes and `pathfinding`'s searches on grid maps.
//!
//! On meshes, both sides take the quickest of six passes over 2,000 points, and each of Detour's
//! times is the best of four tile sizes. Our calls take points, so each includes finding the
//! polygon. Detour is timed with and without `findNearestPoly`, since a game can keep a polygon
//! between frames.
//!
//! On the grid map, `pathfinding` flees and finds the best option with Dijkstra's search, and lists
//! no route for those.

use std::f64::consts::TAU;
use std::hint::black_box;

use wayworld::bake::Body;
use wayworld::graph::Obstacle;
use wayworld::search::{Danger, Goal, Path, Request, Route, Search, Walker};
use wayworld::space::Place;
use wayworld::{Navigator, NavigatorSettings, Trip};

use crate::external::{Program, write_rows};
use crate::levels::{Level, is_chosen, places, public};
use crate::measure::{Random, heading, mean, quickest, spread, times};
use crate::meshes::generated::REPORT_SEED;
use crate::paths::{MeshLevel, RECAST_CELL};
use crate::peer::Peer;
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] =
    &[("mesh-questions", on_meshes), ("placement", placement), ("grid-questions", on_a_grid_map)];

const MOVES: usize = 2000;
/// In metres.
const MOVE_LENGTH: f64 = 0.2;
const WALL_RANGE: f64 = 3.0;
const SIGHT_RANGE: f64 = 10.0;
/// The walls that are tried on each map, and the units that each must not cut off.
const WALLS: usize = 1000;
const UNITS: usize = 10;
/// In cells.
const FLIGHT_COST: f64 = 30.0;
const DANGER_RADIUS: f64 = 20.0;
const DANGER_COST: f64 = 4.0;

type GoalAt = fn([f64; 3]) -> Goal;

fn on_meshes() -> Outcome {
    let (program, walker) = (Program::in_cpp("questions")?, Walker::default());
    heading(&[
        "Level",
        "Question",
        "Wayworld µs",
        "Detour µs, from a point",
        "From a known polygon",
    ]);
    for name in ["dungeon.obj", "nav_test.obj"].into_iter().filter(|name| is_chosen(name)) {
        let Some(level) = MeshLevel::named(name, REPORT_SEED)? else { continue };
        let (world, mut random) = (level.bake()?, Random(1));
        let (mut search, mut route, mut path) = <(Search, Route, Path)>::default();
        let is_on_floor = |&point: &[f64; 3]| {
            let wall = world.nearest_wall(walker, point, WALL_RANGE, &mut search);
            let floor = world.floor_height(walker, point).ok().flatten();
            wall.is_ok_and(|it| it.is_none_or(|it| it.distance > 0.01))
                && floor.is_some_and(|floor| (floor - point[1]).abs() < 0.2)
        };
        let with_heading = |point| (point, (random.fraction() * TAU).sin_cos());
        let starts = Vec::from_iter(
            level.points(Random(2)).filter(is_on_floor).take(MOVES).map(with_heading),
        );
        let ahead = |&([x, y, z], (sin, cos)): &([f64; 3], (f64, f64)), by: f64| {
            [x + cos * by, y, z + sin * by]
        };

        let moves = write_rows(starts.iter().map(|it| [it.0, ahead(it, MOVE_LENGTH)].concat()))?;
        let [snap, slide, wall] = quickest_of_detour(&program, &level, moves.path())?;
        let mut row = |question: &str,
                       count: usize,
                       theirs: [Option<f64>; 2],
                       ask: &mut dyn FnMut(&_, &mut Search) -> bool| {
            let all = || starts[..count].iter().for_each(|start| assert!(ask(start, &mut search)));
            let ours = quickest(6, all) / count as f64;
            let [from_point, known] =
                theirs.map(|time| time.map_or(String::new(), |time| format!("{time:.2}")));
            println!("| {name} | {question} | {ours:.2} | {from_point} | {known} |");
        };
        row(
            "`move_along_surface`, 0.2 m",
            MOVES,
            [Some(snap + slide), Some(slide)],
            &mut |it, search| {
                black_box(world.move_along_surface(walker, it.0, ahead(it, MOVE_LENGTH), search))
                    .is_ok()
            },
        );
        row("`nearest_wall`, 3 m", MOVES, [Some(snap + wall), Some(wall)], &mut |it, search| {
            black_box(world.nearest_wall(walker, it.0, WALL_RANGE, search)).is_ok()
        });
        row("`floor_height`", MOVES, [Some(snap), None], &mut |it, _| {
            black_box(world.floor_height(walker, it.0)).is_ok()
        });
        row("`can_see`, 10 m", MOVES, [None; 2], &mut |it, search| {
            black_box(world.can_see(walker, it.0, ahead(it, SIGHT_RANGE), search)).is_ok()
        });
        row("Path to `in_sight`, 10 m", 20, [None; 2], &mut |it, search| {
            let request = Request::new(starts[MOVES - 1].0, Goal::in_sight(it.0, SIGHT_RANGE));
            world.find_path(&request, search, &mut path).is_ok()
        });
        row("`hide`, 5 m", 20, [None; 2], &mut |it, search| {
            world.hide(walker, it.0, &[ahead(it, 2.0)], 5.0, search, &mut route).is_ok()
        });
    }
    Ok(())
}

/// Each of Detour's three times, at the size of tile that suits it best.
fn quickest_of_detour(
    program: &Program,
    level: &MeshLevel,
    moves: &std::path::Path,
) -> Outcome<[f64; 3]> {
    let (obj, body, mut least) = (level.write_obj()?, Body::human("human"), [f64::INFINITY; 3]);
    let [obj_path, moves] = [obj.path(), moves].map(|path| path.display().to_string());
    let sizes = [RECAST_CELL, body.height(), body.radius(), body.climb(), body.slope()];
    for tile_cells in ["32", "64", "128", "0"] {
        let mut arguments = vec![obj_path.clone()];
        arguments.extend(sizes.map(|size| size.to_string()));
        arguments.extend([moves.clone(), WALL_RANGE.to_string()]);
        arguments.extend([tile_cells, "watershed", "whole"].map(String::from));
        for (least, time) in least.iter_mut().zip(program.run(arguments)?.split_whitespace()) {
            *least = least.min(time.parse()?);
        }
    }
    Ok(least)
}

fn placement() -> Outcome {
    heading(&[
        "Map",
        "Walls that cut nobody off",
        "Their µs, mean / p99 / worst",
        "The others",
        "One A* of `pathfinding`, µs",
    ]);
    for level in public("grid", "map")? {
        let (world, mut random, search) = (level.load()?, Random(1), &mut Search::default());
        let (trips, sites) = (level.trips(&world, UNITS)?, places(&world)?);
        let requests =
            Vec::from_iter(trips.iter().map(|&(from, _)| Request::new(from, trips[0].1)));
        let wall = |_| {
            let size = random.pick(&[[5.0, 2.0, 1.0], [1.0, 2.0, 5.0], [3.0, 2.0, 3.0]]);
            let [x, _, z] = world.grid().position(random.pick(&sites));
            [Obstacle::cuboid(size).at([x, 1.0, z])]
        };
        let mut cuts_off = |wall: &[Obstacle; 1]| {
            !world.cut_off_by(wall, &requests, search).expect("a valid wall").is_empty()
        };
        let (harmful, harmless): (Vec<_>, Vec<_>) = (0..WALLS).map(wall).partition(&mut cuts_off);
        let [ours, others] =
            [&harmless, &harmful].map(|walls| times(walls, |wall| _ = black_box(cuts_off(wall))));
        let peer = Peer::new(&world)?;
        let theirs = mean(&times(&trips, |trip| _ = peer.route(trip)));
        let others = if others.is_empty() { String::new() } else { spread(&others, 0) };
        println!(
            "| {} | {} | {} | {others} | {theirs:.0} |",
            level.name,
            ours.len(),
            spread(&ours, 1)
        );
    }
    Ok(())
}

fn on_a_grid_map() -> Outcome {
    heading(&["Question", "Wayworld µs", "`pathfinding` µs", "×"]);
    let Some(level) = public("grid", "map")?.into_iter().find(|it| it.name.starts_with("Berlin"))
    else {
        return Ok(());
    };
    let (world, walker) = (level.load()?, Walker::default());
    let (peer, trips, grid) = (Peer::new(&world)?, level.published(300.0, 40)?, world.grid());
    let (mut search, mut route) = <(Search, Route)>::default();
    let mut row = |question: &str,
                   ours: &mut dyn FnMut(Place, Place, &mut Search, &mut Route) -> bool,
                   theirs: Option<&dyn Fn(Place, Place)>| {
        let ours =
            mean(&times(&trips, |&(from, to)| assert!(ours(from, to, &mut search, &mut route))));
        match theirs.map(|ask| mean(&times(&trips, |&(from, to)| ask(from, to)))) {
            Some(theirs) => {
                println!("| {question} | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours)
            }
            None => println!("| {question} | {ours:.1} | | |"),
        }
    };
    let threat = |place: Place| grid.position(Place::new(place.x + 3, 0, place.z + 2));
    let gap = |[x, z]: [i32; 2], point: [f64; 3]| {
        (f64::from(x) + 0.5 - point[0]).powi(2) + (f64::from(z) + 0.5 - point[2]).powi(2)
    };

    row(
        "`can_see`, up to 300 cells",
        &mut |from, to, search, _| {
            black_box(world.can_see(walker, grid.position(from), grid.position(to), search)).is_ok()
        },
        None,
    );
    let goals: [(&str, GoalAt); 5] = [
        ("`at`", Goal::at),
        ("`beside`, 5×5", |at| Goal::beside([at.map(|v| v - 2.0), at.map(|v| v + 2.0)])),
        ("`column`", Goal::column),
        ("`within_reach`, 4", |at| Goal::within_reach(at, 4.0)),
        ("`in_sight`, 12", |at| Goal::in_sight(at, 12.0)),
    ];
    for (name, goal) in goals {
        let ask = &mut |from, to, search: &mut _, route: &mut _| {
            world.find_route(&Request::new(from, goal(grid.position(to))), search, route).is_ok()
        };
        row(&format!("Route to {name}"), ask, None);
    }
    row(
        "`flee`, within 30",
        &mut |from, _, search, route| {
            world.flee(walker, from, &[threat(from)], FLIGHT_COST, search, route).is_ok()
        },
        Some(&|from, _| {
            let (threat, mut farthest) = (threat(from), 0.0_f64);
            peer.spread(from, |tile, cost| {
                farthest = farthest.max(gap(tile, threat));
                cost <= FLIGHT_COST
            });
            black_box(farthest);
        }),
    );
    row(
        "`hide`, within 30",
        &mut |from, _, search, route| {
            world.hide(walker, from, &[threat(from)], FLIGHT_COST, search, route).is_ok()
        },
        None,
    );
    let options = || trips.iter().zip(0..16).map(|(trip, score)| (trip.1, f64::from(score) * 3.0));
    row(
        "`find_best` of 16",
        &mut |from, _, search, route| {
            world
                .find_best(
                    &Vec::from_iter(options().map(|(to, score)| (Request::new(from, to), score))),
                    search,
                    route,
                )
                .is_ok()
        },
        Some(&|from, _| {
            let (options, mut best) = (Vec::from_iter(options()), f64::INFINITY);
            peer.spread(from, |tile, cost| {
                let here = options.iter().find(|(to, _)| [to.x, to.z] == tile);
                best = best.min(here.map_or(best, |(_, score)| cost + score));
                cost < best
            });
            black_box(best);
        }),
    );
    let middle = |from: Place, to: Place| {
        grid.position(Place::new(from.x.midpoint(to.x), 0, from.z.midpoint(to.z)))
    };
    row(
        "`find_route_avoiding`, radius 20",
        &mut |from, to, search, route| {
            let danger =
                Danger::default().with_sphere(middle(from, to), DANGER_RADIUS, DANGER_COST);
            world.find_route_avoiding(&Request::new(from, to), &danger, search, route).is_ok()
        },
        Some(&|from, to| {
            let center = middle(from, to);
            peer.route_avoiding((from, to), |tile| {
                DANGER_COST as u32 * u32::from(gap(tile, center) <= DANGER_RADIUS.powi(2))
            });
        }),
    );
    println!("| `estimate` across unloaded regions | {:.1} | | |", estimates(&level, &world)?);
    Ok(())
}

/// The mean microseconds of an estimate between regions that share no side, once outlines are read.
fn estimates(level: &Level, whole: &Navigator) -> Outcome<f64> {
    let mut world = Navigator::open(level.pack()?, &NavigatorSettings::default())?;
    let (grid, search) = (world.grid(), &mut Search::default());
    let mut trips = level.trips(whole, 2000)?;
    let key = |place| grid.region_of(place);
    trips.retain(|&(from, to)| {
        key(from).x == key(from).z && key(to).x == key(to).z && key(from) != key(to)
    });
    trips.truncate(20);
    world.load(trips.iter().flat_map(|&(from, to)| [key(from), key(to)]))?;
    Ok(mean(&times(&trips, |&(from, to)| {
        let mut trip = Trip::new(Request::new(from, to));
        while world.estimate(&mut trip, 4.0, search).expect("a valid trip").is_err() {
            world.finish_loads().expect("the outlines can be read");
        }
    })))
}
