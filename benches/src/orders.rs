//! The worst that orders do to a crowd: how long they wait, and how long they make a tick.
//!
//! A long order leads at least 300 cells away. The streamed town is 2048² tiles, and its ticks
//! leave out the loads, which a game runs on another thread. The rows without threads come from
//! `loads`.

use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, AgentId, Crowd, CrowdSettings, CrowdStats, Order, Status};
use wayworld::graph::{Door, DoorState, Volume};
use wayworld::pack::Pack;
use wayworld::search::{Goal, Path, Reach, Request, Search};
use wayworld::space::Place;
use wayworld::stream::{Interest, InterestSettings, StreamSettings};
use wayworld::terrain::{MaterialId, Palette, TileMap};
use wayworld::{Navigator, NavigatorSettings};

use crate::levels::{Level, hills, load, places, public};
use crate::measure::{MIB, Random, heading, mean, on_threads, p99, timed, worst};
use crate::meshes::generated;
use crate::section::Outcome;

const TICKS: usize = 150;
/// A long order leads at least this many cells away, and a short one at most this many.
const LONG_CELLS: i32 = 300;
const SHORT_CELLS: i32 = 10;
const DOORS: usize = 25;
const TOWN_SIDE: i32 = 2048;
const MESH_TOWN_METRES: f64 = 300.0;
const MESH_AGENTS: usize = 2000;
const BUDGET_BYTES: u64 = 32 << 20;

pub(crate) fn worst_cases() -> Outcome {
    on_threads(1, || all_cases().map_err(|error| error.to_string())).map_err(Into::into)
}

fn all_cases() -> Outcome {
    heading(&["Case", "Unit", "Mean", "p99", "Worst"]);
    if let Some(berlin) = public("grid", "map")?.iter().find(|it| it.name == "Berlin_0_1024") {
        let mut world = berlin.load()?;
        let places = mainland(&world)?;
        [500, 5000].into_iter().try_for_each(|count| waits(&mut world, &places, count))?;
        long_ticks(&mut world, &places)?;
    }
    hill_ticks()?;
    mesh_ticks()?;
    let town = town()?;
    let far_street = |random: &mut Random| Place { z: 1600, ..street_corner(random) };
    trips(&town, 500, "500 trips", |random| far_street(random).into())?;
    trips(&town, 16, "16 trips to `within` 512", |random| Goal::within(far_street(random), 512.0))?;
    crate::loads::tick_times()?.iter().for_each(|(case, times)| row(case, "ms", times));
    streamed_goals(&town)
}

fn row(case: &str, unit: &str, values: &[f64]) {
    let [mean, p99, worst] = [mean(values), p99(values), worst(values)];
    println!("| {case} | {unit} | {mean:.2} | {p99:.2} | {worst:.2} |");
}

/// A sample of nodes that can all reach each other, in random order.
fn mainland(world: &Navigator) -> Outcome<Vec<Place>> {
    let (mut places, mut search) = (places(world)?, Search::default());
    Random(1).shuffle(&mut places);
    let mut joined_to = |hub: Place| {
        let is_joined = |&&it: &&Place| {
            world.reach(&Request::new(hub, it), &mut search) == Ok(Reach::Reachable)
        };
        Vec::from_iter(places[..8000].iter().filter(is_joined).copied())
    };
    places
        .iter()
        .map(|&hub| joined_to(hub))
        .find(|it| it.len() > 6000)
        .ok_or("the map is in pieces".into())
}

fn cells_apart(a: Place, b: Place) -> i32 {
    (a.x - b.x).abs().max((a.z - b.z).abs())
}

fn far_from(from: Place, places: &[Place], random: &mut Random, cells: i32) -> Place {
    let picks = std::iter::repeat_with(|| random.pick(places)).take(1000);
    picks.into_iter().find(|&place| cells_apart(from, place) >= cells).unwrap_or(from)
}

/// A crowd with an agent on each start, who has been sent to its goal.
fn sent(
    world: &Navigator,
    starts: &[Place],
    mut goal: impl FnMut(Place) -> Goal,
) -> Outcome<(Crowd, Vec<AgentId>)> {
    let (mut crowd, mut ids) = (Crowd::new(world, CrowdSettings::default()), Vec::new());
    for &start in starts {
        ids.push(crowd.spawn(world, Agent::at(start))?);
        crowd.go(world, ids[ids.len() - 1], goal(start))?;
    }
    Ok((crowd, ids))
}

/// Gives many long orders at once. Then in each tick one more agent gets a short order, and one a
/// long order with a priority.
fn waits(world: &mut Navigator, places: &[Place], count: usize) -> Outcome {
    let (mut random, mut search) = (Random(2), Search::default());
    let far = |from, random: &mut Random| far_from(from, places, random, LONG_CELLS);
    let (mut crowd, ids) = sent(world, &places[..count], |from| far(from, &mut random).into())?;
    // Each has its row of the table, and the tick of its order.
    let mut waiting = Vec::from_iter(ids.into_iter().map(|id| (id, 0, 0)));
    let (mut waits, mut tick) = ([const { Vec::new() }; 3], 0);
    while !waiting.is_empty() {
        if tick < TICKS {
            let [hero, guard] = [0, 1].map(|at| places[count + 2 * tick + at]);
            let near =
                (1..=SHORT_CELLS).rev().map(|cells| Place::new(hero.x + cells, hero.y, hero.z));
            let mut near = near.filter(|&it| {
                world.reach(&Request::new(hero, it), &mut search) == Ok(Reach::Reachable)
            });
            let orders =
                [(hero, near.next().unwrap_or(hero), 0), (guard, far(guard, &mut random), 1)];
            for (from, to, priority) in orders {
                let id = crowd.spawn(world, Agent::at(from))?;
                crowd.order(world, id, Order::SetPriority(priority))?;
                crowd.go(world, id, to)?;
                waiting.push((id, 1 + usize::from(priority), tick));
            }
        }
        crowd.tick(world)?;
        tick += 1;
        waiting.retain(|&(id, kind, since)| {
            let is_waiting = crowd.agent(id).is_ok_and(|it| it.status() == Status::Searching);
            waits[kind].extend((!is_waiting).then_some((tick - since) as f64));
            is_waiting
        });
    }
    let cases = ["Long", "Short", "Priority"];
    for (case, waits) in cases.into_iter().zip(waits) {
        row(&format!("{case} order's wait among {count} long orders"), "ticks", &waits);
    }
    Ok(())
}

fn tick_times(crowd: &mut Crowd, world: &mut Navigator, ticks: usize) -> Outcome<Vec<f64>> {
    let tick = |_| {
        let (result, micros) = timed(|| crowd.tick(world));
        Ok(result.map(|()| micros / 1e3)?)
    };
    (0..ticks).map(tick).collect()
}

/// Times the ticks until each agent has had its whole route.
fn planning_ticks(case: &str, crowd: &mut Crowd, world: &mut Navigator) -> Outcome {
    let mut times = Vec::new();
    let routes = |stats: CrowdStats| (stats.searches + stats.flow_routes) as usize;
    while crowd.stats().searching > 0 || routes(crowd.stats()) < crowd.stats().agents {
        times.extend(tick_times(crowd, world, 1)?);
    }
    row(&format!("{case} ({} ticks)", times.len()), "ms", &times);
    Ok(())
}

fn long_ticks(world: &mut Navigator, places: &[Place]) -> Outcome {
    let (random, mines) = (&mut Random(3), Goal::nearest(places[5000..6000].iter().copied()));
    let (mut crowd, _) =
        sent(world, &places[..5000], |at| far_from(at, places, random, LONG_CELLS).into())?;
    planning_ticks("5,000 long orders", &mut crowd, world)?;
    row("5,000 agents walking", "ms", &tick_times(&mut crowd, world, TICKS)?);
    let within = |at| Goal::within(far_from(at, places, random, 600), 512.0);
    let cases = [
        ("16 sent `within` 512", sent(world, &places[..16], within)?.0),
        (
            "5,000 sent to the `nearest` of 1,000",
            sent(world, &places[..5000], |_| mines.clone())?.0,
        ),
        ("5,000 sent to one place", sent(world, &places[..5000], |_| places[5000].into())?.0),
        (
            "500 sent `closest`, off the map",
            sent(world, &places[..500], |at| Goal::closest([-200, 0, at.z]))?.0,
        ),
    ];
    for (case, mut crowd) in cases {
        planning_ticks(case, &mut crowd, world)?;
    }
    door_ticks(&mut crowd, world)
}

/// Doors lie across the paths of a walking crowd, and in each tick one is shut or opened.
fn door_ticks(crowd: &mut Crowd, world: &mut Navigator) -> Outcome {
    let middles = crowd.agents().filter_map(|agent| agent.path().nth(100)).take(DOORS);
    let mut doors = Vec::new();
    for Place { x, y, z } in Vec::from_iter(middles) {
        let door = Door::at(Volume::new([x - 3, y, z - 3], [x + 3, y, z + 3]));
        doors.push(world.add_door(door.with_state(DoorState::Open))?);
    }
    // Adding them is a repair, which `changes` measures.
    crowd.tick(world)?;
    let mut times = Vec::new();
    for tick in 0..TICKS {
        let state = [DoorState::Closed, DoorState::Open][tick / DOORS % 2];
        world.set_door(doors[tick % doors.len()], state)?;
        times.extend(tick_times(crowd, world, 1)?);
    }
    row("5,000 walking, as doors shut and open", "ms", &times);
    Ok(())
}

/// Searches take far longer on steep ground.
fn hill_ticks() -> Outcome {
    let mut world = hills(1024)?.load()?;
    let (places, random) = (mainland(&world)?, &mut Random(5));
    let far = |at| far_from(at, &places, random, LONG_CELLS).into();
    planning_ticks("Hills: 500 long orders", &mut sent(&world, &places[..500], far)?.0, &mut world)
}

/// On a mesh, agents plan on polygons and unpack the nodes under their paths.
fn mesh_ticks() -> Outcome {
    let mesh = generated::town(generated::REPORT_SEED).mesh(&Default::default())?;
    let mut world = Navigator::bake(mesh, &BakeSettings::default())?;
    let (random, mut search, mut path) = (&mut Random(6), Search::default(), Path::default());
    let (side, mut places) = ((MESH_TOWN_METRES / world.grid().cell()) as usize, Vec::new());
    while places.len() < MESH_AGENTS {
        let column = [0; 2].map(|_| random.below(side) as i32);
        let Some(place) = world.top_floor(Default::default(), column)? else { continue };
        // Roofs and the tops of props can't be reached from the town's corner.
        let corner =
            world.top_floor(Default::default(), [10, 10])?.ok_or("the town has no corner")?;
        world.find_path(&Request::new(corner, place), &mut search, &mut path)?;
        places.extend((!path.corners().is_empty()).then_some(place));
    }
    world.settle()?;
    let (mut crowd, _) =
        sent(&world, &places, |at| far_from(at, &places, random, LONG_CELLS).into())?;
    planning_ticks("Mesh town: 2,000 long orders", &mut crowd, &mut world)?;
    let steady = tick_times(&mut crowd, &mut world, TICKS)?;
    row("Mesh town: 2,000 agents walking", "ms", &steady);
    Ok(())
}

/// Square houses of 20 tiles between streets of 12, and a wall along X with one gap in it.
fn town() -> Outcome<Pack> {
    let tile = |at: i32| {
        let (x, z) = (at % TOWN_SIDE, at / TOWN_SIDE);
        let is_wall = x % 32 >= 12 && z % 32 >= 12 || z == WALL_ROW && x > 3;
        if is_wall { MaterialId::WALL } else { MaterialId::GROUND }
    };
    let tiles = Vec::from_iter((0..TOWN_SIDE * TOWN_SIDE).map(tile));
    let terrain = std::sync::Arc::new(TileMap::new(Palette::default(), TOWN_SIDE as u32, tiles)?);
    Level { name: String::new(), path: None, terrain, settings: BakeSettings::default() }.pack()
}

const WALL_ROW: i32 = 1700;

fn street_corner(random: &mut Random) -> Place {
    let [x, z] = [0; 2].map(|_| 32 * random.below(64) + random.below(12));
    Place::new(x as i32, 0, z as i32 - i32::from(z as i32 == WALL_ROW))
}

/// A world that loads only what its crowd needs.
struct Streamed {
    world: Navigator,
    interest: Interest,
}

impl Streamed {
    fn new(pack: &Pack, settings: InterestSettings) -> Outcome<Self> {
        let streaming = StreamSettings::default().with_loader_threads(0);
        let world =
            Navigator::open(pack.clone(), &NavigatorSettings::default().with_streaming(streaming))?;
        Ok(Self { interest: Interest::new(&world, settings), world })
    }

    /// The milliseconds of a tick, without the loads, which a game leaves to another thread.
    fn tick(&mut self, crowd: &mut Crowd) -> Outcome<f64> {
        let Self { world, interest } = self;
        let (result, micros) = timed(|| {
            let result = crowd.tick(world);
            world.drain_events().for_each(|event| interest.notice(&event));
            crowd.feed(interest);
            interest.update(world);
            result
        });
        std::iter::from_fn(|| world.take_ticket()).for_each(|ticket| ticket.run());
        Ok(result.map(|()| micros / 1e3)?)
    }
}

/// They start in one corner, so that most of the land is not loaded.
fn trips(town: &Pack, count: i32, case: &str, goal: impl Fn(&mut Random) -> Goal) -> Outcome {
    let (mut streamed, random) = (Streamed::new(town, InterestSettings::client())?, &mut Random(4));
    let starts = Vec::from_iter((0..count).map(|at| Place::new(at, 0, 5)));
    let (mut crowd, mut times) = (sent(&streamed.world, &starts, |_| goal(random))?.0, Vec::new());
    while times.len() < 20_000
        && crowd.agents().zip(&starts).any(|(it, &start)| it.place() == start)
    {
        times.push(streamed.tick(&mut crowd)?);
    }
    row(&format!("Streamed town: {case} ({} ticks)", times.len()), "ms", &times);
    Ok(())
}

/// Agents head for houses and for the far side of a shut gate, with all of the town loaded and
/// under a budget. Then they idle.
fn streamed_goals(town: &Pack) -> Outcome {
    let budget = InterestSettings::client().with_budget_bytes(BUDGET_BYTES);
    let (mut streamed, mut whole) = (Streamed::new(town, budget)?, load(town)?);
    let gate =
        Door::at(Volume::new([0, 0, WALL_ROW], [3, 0, WALL_ROW])).with_state(DoorState::Closed);
    whole.add_door(gate.clone()).and(streamed.world.add_door(gate))?;
    let starts = Vec::from_iter((0..8).map(|at| Place::new(64 * at, 0, 1090 + at)));
    let goal = |start: Place| match start.z % 4 {
        0 => Goal::at([start.x, 0, 1990]),
        1 => Goal::closest([start.x + 640, 0, 1990]),
        2 => Goal::closest([start.x + 660, 0, 500]),
        _ => Goal::nearest([[start.x + 640, 0, 1024], [start.x, 0, 960]]),
    };
    let [(mut ours, ids), (mut theirs, _)] =
        [sent(&streamed.world, &starts, goal)?, sent(&whole, &starts, goal)?];
    let is_busy = |crowd: &Crowd| {
        crowd.agents().any(|it| !matches!(it.status(), Status::Idle | Status::Stuck(_)))
    };
    for _ in 0..50_000 {
        if is_busy(&ours) || is_busy(&theirs) {
            streamed.tick(&mut ours)?;
            theirs.tick(&mut whole)?;
        }
    }
    let end = |it: wayworld::crowd::AgentView<'_>| (it.place(), format!("{:?}", it.status()));
    let differs = ours.agents().zip(theirs.agents()).map(|(a, b)| f64::from(end(a) != end(b)));
    row("Streamed town: outcomes that streaming changes", "share", &Vec::from_iter(differs));

    ids.into_iter().try_for_each(|id| ours.despawn(id))?;
    for region in 0..16 {
        ours.spawn(&streamed.world, Agent::at([region % 4 * 512, 0, region / 4 * 512]))?;
    }
    let mut held = Vec::new();
    for _ in 0..2 * TICKS {
        streamed.tick(&mut ours)?;
        held.push(streamed.world.loaded_bytes() as f64 / MIB);
    }
    row("Streamed town: 16 idle agents, 32 MiB budget", "MiB", &held[20..]);
    Ok(())
}
