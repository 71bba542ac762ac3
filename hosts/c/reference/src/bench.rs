//! The work that `hosts/bench` times in every language. It prints the microseconds of a route and
//! of a tick, each the best of some rounds, and two numbers that show that the work was the same.

use std::hint::black_box;
use std::time::Instant;

use wayworld::bake::BakeSettings;
use wayworld::crowd::Agent;
use wayworld::search::{Request, Route, Search};
use wayworld::space::Place;
use wayworld::terrain::{MaterialId, Palette, TileMap};
use wayworld::{Result, World};

const SIDE: i32 = 256;
const ROUTES: i32 = 2000;
const AGENTS: i32 = 1000;
const TICKS: i32 = 200;
const ROUNDS: i32 = 5;

/// Walls, with gaps, along every 32nd column and row.
fn is_wall(x: i32, z: i32) -> bool {
    (x % 32 == 0 && z % 32 > 8) || (z % 32 == 0 && x % 32 < 24)
}

/// Odd coordinates are never in a wall.
fn place(number: i32) -> Place {
    let cell = number * 7919 % (SIDE * SIDE / 4);
    Place::new(cell % (SIDE / 2) * 2 + 1, 0, cell / (SIDE / 2) * 2 + 1)
}

pub(crate) fn run() -> Result<()> {
    let tile =
        |at| if is_wall(at % SIDE, at / SIDE) { MaterialId::WALL } else { MaterialId::GROUND };
    let map = TileMap::new(Palette::default(), SIDE as u32, (0..SIDE * SIDE).map(tile).collect())?;
    let builder = World::builder_for(map, &BakeSettings::default()).with_all_loaded();
    let (mut per_route, mut per_tick, mut steps, mut hash) = (f64::MAX, f64::MAX, 0, 0);
    let (mut search, mut route, mut poses) = (Search::default(), Route::default(), Vec::new());
    for _ in 0..ROUNDS {
        let mut world = builder.clone().build()?;
        let start = Instant::now();
        for at in 0..ROUTES {
            let request = Request::new(place(at), place(at * 3 + ROUTES));
            world.view().find_route(&request, &mut search, &mut route)?;
            steps += route.places().len();
        }
        per_route = per_route.min(start.elapsed().as_secs_f64() * 1e6 / f64::from(ROUTES));

        for at in 0..AGENTS {
            let agent = world.spawn(Agent::at(place(at)))?;
            world.go(agent, place(at * 3 + ROUTES))?;
        }
        let start = Instant::now();
        for _ in 0..TICKS {
            world.tick();
            poses.clear();
            poses.extend(world.crowd().agents().map(|agent| agent.pose(0.5)));
            black_box((&poses, world.events()));
        }
        per_tick = per_tick.min(start.elapsed().as_secs_f64() * 1e6 / f64::from(TICKS));
        hash = world.state_hash();
    }
    println!("{per_route:.2} {per_tick:.1} {steps} {hash:016x}");
    Ok(())
}
