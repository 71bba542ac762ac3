//! Routes, agents and fixtures that are given points in world units.

use wayworld::crowd::{Agent, AgentId, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind, Volume};
use wayworld::search::{Goal, Outcome, Ray, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place, RegionKey};
use wayworld::stream::{InterestSettings, StreamSettings};
use wayworld::world::{Recording, Replayed};
use wayworld::{ErrorKind, NavigatorSettings, Trip, World};

use crate::dice::Dice;
use crate::{everywhere, through_bytes, tiles, tiles_at};

/// Farther from any floor than a snap reaches.
const NOWHERE: [f64; 3] = [4.5, 0.0, 200.0];

fn gap(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f64>().sqrt()
}

fn path(world: &World, request: &Request) -> Result<Vec<[f64; 3]>, Outcome> {
    let (mut route, mut waypoints) = (Route::default(), Vec::new());
    let outcome = world.find_route(request, &mut Search::default(), &mut route).unwrap();
    world.waypoints(&route, &mut waypoints).unwrap();
    if outcome == Outcome::Found { Ok(waypoints) } else { Err(outcome) }
}

fn position(world: &World, agent: AgentId) -> [f64; 3] {
    world.crowd().agent(agent).unwrap().pose(1.0).position
}

/// Ticks until the agent idles, and gives the farthest that it has moved in one tick.
fn walk(world: &mut World, agent: AgentId) -> f64 {
    let mut longest: f64 = 0.0;
    for _ in 0..5000 {
        let before = position(world, agent);
        world.tick();
        longest = longest.max(gap(before, position(world, agent)));
        if world.crowd().agent(agent).unwrap().status() == Status::Idle {
            return longest;
        }
    }
    panic!("it is {:?}", world.crowd().agent(agent).unwrap().status());
}

#[test]
fn waypoints_join_the_given_points_and_cross_no_wall() {
    let mut found = 0;
    for (seed, (lattice, corner)) in (0..).zip(everywhere()) {
        let mut dice = Dice(seed);
        let mut row = || String::from_iter((0..14).map(|_| if dice.one_in(5) { '#' } else { '.' }));
        let rows = Vec::from_iter((0..10).map(|_| row()));
        let rows = Vec::from_iter(rows.iter().map(String::as_str));
        let world = tiles_at(&rows, lattice, corner).build().unwrap();
        let (grid, walker) = (world.grid(), Walker::default());
        let has_floor = |point| {
            world.top_floor(walker, grid.place_at(point).unwrap().column()).unwrap().is_some()
        };
        for _ in 0..150 {
            let [from, to] = [(); 2].map(|()| {
                let place =
                    Place::new(corner[0] + dice.range(0..=13), 0, corner[1] + dice.range(0..=9));
                let [x, y, z] = grid.position(place);
                let [dx, dz] = [(); 2].map(|()| f64::from(dice.range(-4900..=4900)) / 1e4);
                [x + dx, y, z + dz]
            });
            if !(has_floor(from) && has_floor(to)) {
                continue;
            }
            let [start, goal] = [from, to].map(|point| grid.place_at(point).unwrap());
            let by_points = path(&world, &Request::new(from, to));
            assert_eq!(by_points.is_ok(), path(&world, &Request::new(start, goal)).is_ok());
            let Ok(waypoints) = by_points else { continue };
            assert_eq!([waypoints[0], waypoints[waypoints.len() - 1]], [from, to]);
            for leg in waypoints.windows(2) {
                let along =
                    |part: f64| [0, 1, 2].map(|i| leg[0][i] + (leg[1][i] - leg[0][i]) * part);
                let mut samples = (0..199).map(|at| along((f64::from(at) + 0.37) / 199.0));
                assert!(samples.all(has_floor), "{lattice} {waypoints:?}");
            }
            found += 1;
        }
    }
    assert!(found > 300, "{found}");
}

#[test]
fn open_ground_takes_one_leg_and_a_link_keeps_its_ends() {
    for lattice in [Lattice::Square, Lattice::Hex] {
        let world = tiles(&["........"; 5], lattice).build().unwrap();
        for (from, to) in [([0.9, 0.0, 0.3], [7.2, 0.0, 3.9]), ([0.3, 0.0, 0.4], [0.6, 0.0, 0.5])] {
            assert_eq!(path(&world, &Request::new(from, to)), Ok(vec![from, to]));
        }
    }
    let mut world = tiles(&[".#."], Lattice::Square).build().unwrap();
    let (from, to) = ([0.1, 0.0, 0.2], [2.9, 0.0, 0.8]);
    let link = world.add_link(Link::new(LinkKind::Jump, from, to)).unwrap();
    assert_eq!(
        world.link(link),
        Ok(Link::new(LinkKind::Jump, [0, 0, 0], [2, 0, 0]).with_cost(2.0))
    );
    world.tick();
    let waypoints = vec![from, [0.5, 0.0, 0.5], [2.5, 0.0, 0.5], to];
    assert_eq!(path(&world, &Request::new(from, to)), Ok(waypoints));
}

#[test]
fn a_path_on_open_ground_is_one_leg_even_between_corners_of_cells() {
    let world = tiles(&["........"; 6], Lattice::Square).build().unwrap();
    let corners = [[1.0, 0.0, 2.0], [7.0, 0.0, 2.0], [4.0, 0.0, 5.0], [7.0, 0.0, 1.0]];
    for (from, to) in
        corners.into_iter().flat_map(|from| corners.map(|to| (from, to))).filter(|(a, b)| a != b)
    {
        assert_eq!(path(&world, &Request::new(from, to)), Ok(vec![from, to]));
    }
}

#[test]
fn every_goal_and_query_takes_points() {
    let world = tiles(&["......#."; 3], Lattice::Square).build().unwrap();
    let (walker, search, from) = (Walker::default(), &mut Search::default(), [0.2, 0.0, 1.2]);
    let end = |goal: Goal| path(&world, &Request::new(from, goal)).map(|all| all[all.len() - 1]);
    assert_eq!(end(Goal::at([3.2, 0.3, 1.9])), Ok([3.2, 0.0, 1.9]));
    assert_eq!(
        end(Goal::nearest([NOWHERE, [5.1, 0.0, 0.1], [2.1, 0.0, 2.9]])),
        Ok([2.1, 0.0, 2.9])
    );
    assert_eq!(end(Goal::adjacent([6.5, 0.0, 1.1])), Ok([5.5, 0.0, 1.5]));
    assert_eq!(end(Goal::within([6.5, 0.0, 1.1], 2.0)), Ok([4.5, 0.0, 1.5]));
    assert!(gap(end(Goal::closest([7.5, 0.0, 1.2])).unwrap(), [6.0, 0.0, 1.2]) < 0.01);
    assert_eq!(end(Goal::at([7.5, 0.0, 1.2])), Err(Outcome::Unreachable));
    assert_eq!(end(Goal::at(NOWHERE)), Err(Outcome::GoalBlocked));
    assert_eq!(path(&world, &Request::new(NOWHERE, from)), Err(Outcome::StartBlocked));

    let ray = world.cast_ray(walker, from, [7.5, 0.0, 1.5]);
    assert!(matches!(ray, Ok(Ray::Stopped { place, .. }) if place == [5, 0, 1].into()), "{ray:?}");
    let sees = |to| world.line_of_sight(walker, from, to).unwrap();
    assert_eq!([[5.5, 0.0, 0.1], [7.5, 0.0, 0.1], NOWHERE].map(sees), [true, false, false]);
    let (mut reached, mut field) = (Vec::new(), Default::default());
    world.within_cost(walker, from, 1.0, search, &mut reached).unwrap();
    assert_eq!((reached[0], reached.len()), (([0, 0, 1].into(), 0.0), 4));
    world.flow_field(walker, &from.into(), 9.0, search, &mut field).unwrap();
    assert_eq!(field.cost([3, 0, 1].into()), Some(3.0));
    let flow = |from| world.flow(&field, from).unwrap();
    assert_eq!(flow([3.1, 0.0, 1.9]), Some(([2.5, 0.0, 1.5], 3.0)));
    assert_eq!([flow([0.9, 0.0, 1.9]), flow(NOWHERE)], [Some((from, 0.0)), None]);
}

#[test]
fn rays_and_sight_keep_to_the_line_between_their_points() {
    for (seed, (lattice, corner)) in (0..).zip(everywhere()) {
        let dice = &mut Dice(seed);
        let row = |_| String::from_iter((0..12).map(|_| if dice.one_in(7) { '#' } else { '.' }));
        let rows = Vec::from_iter((0..12).map(row));
        let rows = Vec::from_iter(rows.iter().map(String::as_str));
        let world = tiles_at(&rows, lattice, corner).build().unwrap();
        let (walker, origin) =
            (Walker::default(), world.grid().position([corner[0], 0, corner[1]].into()));
        let is_open = |point| {
            let column = world.grid().place_at(point).unwrap().column();
            world.top_floor(walker, column).unwrap().is_some()
        };
        let mut counts = [0; 2];
        for _ in 0..300 {
            let mut along =
                |axis: usize| origin[axis] + f64::from(dice.range(0..=100_000)) / 10_007.0;
            let [from, to] = [0; 2].map(|_| [along(0), 0.0, along(2)]);
            if !is_open(from) {
                continue;
            }
            let at = |distance: f64| {
                [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * distance / gap(from, to))
            };
            let (place, point, is_clear) = match world.cast_ray(walker, from, to).unwrap() {
                Ray::Clear { place, point } => (place, point, true),
                Ray::Stopped { place, point } => (place, point, false),
                other => panic!("{other:?}"),
            };
            let reached = gap(from, point);
            assert!(gap(at(reached), point) < 1e-5, "{point:?} is off the line");
            assert!((0..=200).all(|step| is_open(at(reached * f64::from(step) / 200.0))));
            assert!(is_open(point) && gap(world.grid().position(place), point) < 0.71);
            let hits_wall = (1..40).any(|step| !is_open(at(reached + f64::from(step) * 1e-5)));
            assert!(if is_clear { point == to } else { hits_wall }, "from {from:?} to {to:?}");
            assert_eq!(world.line_of_sight(walker, to, from), Ok(is_clear));
            counts[usize::from(is_clear)] += 1;
        }
        assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
    }
}

#[test]
fn an_agent_walks_through_points_and_occupants_stand_on_them() {
    let mut world = tiles(&[".......", ".#####.", "......."], Lattice::Square).build().unwrap();
    let agent = world.spawn(Agent::at([0.5, 0.0, 0.5])).unwrap();
    let (far, end) = ([6.5, 0.0, 2.5], [1.25, 0.0, 0.25]);
    for points in [vec![], vec![far, NOWHERE], vec![[f64::NAN; 3]]] {
        let refused = world.order(agent, Order::WalkThrough(points)).unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::Invalid);
    }
    world.order(agent, Order::WalkThrough(vec![far, end])).unwrap();
    let visited = Vec::from_iter((0..100).map(|_| {
        world.tick();
        position(&world, agent)
    }));
    assert!(visited.iter().any(|&at| gap(at, far) < 0.5));
    assert_eq!(position(&world, agent), end);

    world.set_occupant_at(Occupant::Static(1), [4.9, 0.4, 0.1]).unwrap();
    world.tick();
    assert_eq!([[4.1, 0.0, 0.9], NOWHERE].map(|point| world.occupant_count(point)), [1, 0]);
    let mut found = Vec::new();
    for (x, count) in [(2.6, 1), (2.9, 2)] {
        world.crowd().occupancy().within([x, 0.0, 0.5], 1.7, &mut found).unwrap();
        assert_eq!(found.len(), count);
    }
}

#[test]
fn a_blocked_box_lets_nobody_in_and_anyone_out_and_lasts_through_a_save() {
    for lattice in [Lattice::Square, Lattice::Hex] {
        let row = ".".repeat(40);
        let builder = || tiles(&[&row, &row], lattice);
        let mut world = builder().build().unwrap();
        let id = world.block(Block::nodes([[30.0, 2.0, 2.0], [10.0, 0.0, 0.0]])).unwrap();
        let restored = builder().restore(&through_bytes(&mut world)).unwrap();
        let outcome = |world: &World, [from, to]: [f64; 2]| {
            path(world, &Request::new([from, 0.0, 0.5], [to, 0.0, 0.5])).err()
        };
        for world in [&world, &restored] {
            assert_eq!(outcome(world, [0.5, 39.5]), Some(Outcome::Unreachable));
            assert_eq!(outcome(world, [0.5, 20.5]), Some(Outcome::GoalBlocked));
            assert_eq!([[20.5, 0.5], [12.5, 39.5]].map(|ends| outcome(world, ends)), [None; 2]);
        }
        world.unblock(id).unwrap();
        assert_eq!(outcome(&world, [0.5, 39.5]), None);
    }
}

#[test]
fn an_agent_appears_and_comes_to_rest_on_its_points_at_an_even_speed() {
    for (lattice, corner) in everywhere() {
        let mut world = tiles_at(&["........"; 4], lattice, corner).build().unwrap();
        let [x, _, z] = world.grid().position(Place::new(corner[0], 0, corner[1]));
        let at = |dx: f64, dz: f64| [x + dx, 0.0, z + dz];
        let agent = world.spawn(Agent::at(at(-0.3, 0.2))).unwrap();
        assert!(gap(position(&world, agent), at(-0.3, 0.2)) < 0.01);
        // The second point is in the first one's cell.
        for goal in [at(6.4, 0.1), at(5.7, -0.2), at(1.3, 2.1)] {
            world.go(agent, goal).unwrap();
            let longest = walk(&mut world, agent);
            assert!(gap(position(&world, agent), goal) < 0.01, "{lattice} {goal:?}");
            assert!((0.19..0.27).contains(&longest), "{lattice} {longest}");
        }
        assert_eq!(world.crowd().stats().arrivals, 3);
        world.order(agent, Order::TeleportTo(at(3.2, 0.1))).unwrap();
        assert!(gap(position(&world, agent), at(3.2, 0.1)) < 0.01);

        world.go(agent, at(0.0, 200.0)).unwrap();
        world.tick();
        let status = world.crowd().agent(agent).unwrap().status();
        assert_eq!(status, Status::Stuck(StuckReason::GoalBlocked));
    }
}

#[test]
fn points_last_through_saves_and_recordings() {
    let level = |lattice| tiles(&["........"; 3], lattice);
    let mut world = level(Lattice::Square).with_recording("points").build().unwrap();
    let (agent, goal) = (world.spawn(Agent::at([0.2, 0.0, 0.7])).unwrap(), [7.3, 0.0, 0.6]);
    world.add_door(Door::at([[3.0, 0.0, 0.0], [3.1, 2.0, 3.0]])).unwrap();
    world.go(agent, Goal::nearest([goal, NOWHERE])).unwrap();
    (0..9).for_each(|_| world.tick());
    let save = through_bytes(&mut world);
    walk(&mut world, agent);
    for lattice in [Lattice::Square, Lattice::Hex] {
        let mut restored = level(lattice).restore(&save).unwrap();
        walk(&mut restored, agent);
        assert!(gap(position(&restored, agent), goal) < 0.01, "{lattice}");
        assert!(lattice == Lattice::Hex || restored.state_hash() == world.state_hash());
    }
    let recording = Recording::from_bytes(&world.recording().unwrap().to_bytes().unwrap());
    let mut replay = level(Lattice::Square).replay(recording.unwrap()).unwrap();
    (0..world.ticks()).for_each(|_| assert_eq!(replay.tick(), Ok(Replayed::Same)));
    assert_eq!(position(replay.world(), agent), position(&world, agent));
}

#[test]
fn a_point_over_unloaded_land_is_snapped_once_that_has_loaded() {
    let streamed = || {
        let lockstep = StreamSettings::default().with_lockstep_commits(Some(1));
        let level = tiles(&[&".".repeat(1100)], Lattice::Square);
        let level = level.with_navigator(NavigatorSettings::default().with_streaming(lockstep));
        level.with_interest(InterestSettings::client()).build().unwrap()
    };
    // The goal is over its floor, so its own cell is no node.
    let (from, to, end) = ([0.2, 0.0, 0.3], [1090.8, 0.6, 0.6], [1090.8, 0.0, 0.6]);
    let mut world = streamed();
    assert_eq!(path(&world, &Request::new(from, to)), Err(Outcome::NotLoaded));
    assert_eq!(world.block(Block::node(to)).unwrap_err().kind(), ErrorKind::NotLoaded);
    let agent = world.spawn(Agent::at(from).with_speed(100.0)).unwrap();
    world.go(agent, to).unwrap();
    walk(&mut world, agent);
    assert!(gap(position(&world, agent), end) < 0.01);

    let (mut world, mut trip) = (streamed(), Trip::new(Request::new(from, to)));
    let (mut route, mut leg, mut waypoints) = (Route::default(), Vec::new(), Vec::new());
    for _ in 0..1000 {
        if world.next_leg(&mut trip, &mut Search::default(), &mut route) == Ok(Outcome::Found) {
            world.waypoints(&route, &mut leg).unwrap();
            waypoints.append(&mut leg);
        }
        if trip.is_finished() {
            break;
        }
        world.load(Vec::<RegionKey>::from(trip.wanted())).unwrap();
        world.tick();
    }
    assert_eq!([waypoints.first(), waypoints.last()], [Some(&from), Some(&end)]);
}

#[test]
fn a_door_of_no_thickness_bars_the_way_wherever_it_stands() {
    for lattice in [Lattice::Square, Lattice::Hex] {
        let mut world = tiles(&["........"; 9], lattice).build().unwrap();
        let across = Request::new([0.5, 0.0, 0.5], [7.6, 0.0, 7.3]);
        for at in (20..50).map(|tenths| f64::from(tenths) / 10.0) {
            for corners in [[[at, 0.0, 0.0], [at, 2.0, 9.0]], [[8.5, 2.0, at], [0.0, 0.1, at]]] {
                let door = world.add_door(Door::at(corners).with_state(DoorState::Closed)).unwrap();
                world.tick();
                assert_eq!(path(&world, &across), Err(Outcome::Unreachable), "{corners:?}");
                world.remove_door(door).unwrap();
            }
        }
        world.tick();
        assert!(path(&world, &across).is_ok());
    }
}

#[test]
fn fixtures_of_points_are_those_of_their_places() {
    let mut world = tiles(&["........"; 3], Lattice::Square).build().unwrap();
    let door = world.add_door(Door::at([1.2, 0.0, 0.9]).and([[3.0, 0.0, 1.0], [4.0, 2.0, 2.5]]));
    let expected = Door::at([1, 0, 0]).and(Volume::new([3, 0, 1], [3, 1, 2]));
    assert_eq!(world.door(door.unwrap()), Ok(expected));
    world.block(Block::node([5.9, 0.2, 0.1])).unwrap();
    world.paint([[6.2, 0.0, 0.0], [7.1, 0.0, 1.0]], 3.0).unwrap();
    let state = world.live_state();
    assert!(state.blocks().map(|(_, block)| block).eq([Block::node([5, 0, 0])]));
    assert!(state.paints().map(|(_, places, _)| places).eq([Volume::new([6, 0, 0], [7, 0, 0])]));
    let error = world.add_link(Link::new(LinkKind::Jump, [0, 0, 0], NOWHERE)).unwrap_err();
    assert!(error.to_string().contains("no place to stand near (4.5, 0, 200)"), "{error}");
}
