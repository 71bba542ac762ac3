//! The ways in which route finding goes wrong, again for a human on a turned mesh.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::crowd::{Agent, AgentEventKind, Crowd, CrowdSettings, Order, Status};
use wayworld::graph::{Door, DoorId, DoorState, Keys, Link, LinkKind};
use wayworld::search::{Goal, Outcome, Profile, Reach, Request, Route, Search, Walker};

use super::scene::{LATTICES, Scene, Solid, human};
use crate::harness::{Dice, for_seeds};

/// The metres that a character of a map stands for.
const TILE: f64 = 1.2;
const BYPASS: [&str; 3] = [".......", ".#####.", "......."];

struct Stage {
    scene: Scene,
    world: Navigator,
}

/// Runs a test on both lattices, at several angles and distances from the origin.
fn on_every_stage(solids: Vec<Solid>, test: impl Fn(&mut Stage)) {
    with_settings(solids, BakeSettings::default(), test);
}

fn with_settings(solids: Vec<Solid>, settings: BakeSettings, test: impl Fn(&mut Stage)) {
    for_seeds(4, |seed| {
        let scene = Scene::new(&mut Dice(seed + 11), solids.clone());
        let world =
            scene.bake_with(&settings.clone().with_lattice(LATTICES[seed as usize % 2])).world;
        test(&mut Stage { scene, world });
    });
}

/// A floor, with a wall for each `#`.
fn map(rows: &[&str]) -> Vec<Solid> {
    let span = |tile: usize, count: usize| [tile, tile + count].map(|v| v as f64 * TILE);
    let mut solids = vec![Solid::new(span(0, rows[0].len()), span(0, rows.len()), [-0.2, 0.0])];
    for (z, row) in rows.iter().enumerate() {
        solids.extend(
            row.match_indices('#').map(|(x, _)| Solid::new(span(x, 1), span(z, 1), [0.0, 3.0])),
        );
    }
    solids
}

impl Stage {
    /// The middle of a tile's floor.
    fn tile(&self, x: u8, z: u8) -> [f64; 3] {
        self.scene.to_world([(f64::from(x) + 0.5) * TILE, 0.0, (f64::from(z) + 0.5) * TILE])
    }

    fn door_on(&self, x: u8, z: u8) -> Door {
        let [x, y, z] = self.tile(x, z);
        Door::at([[x - 0.62, y, z - 0.62], [x + 0.62, y + 2.0, z + 0.62]])
    }

    fn add(&mut self, door: Door) -> DoorId {
        let id = self.world.add_door(door).unwrap();
        self.world.commit().map(|()| id).unwrap()
    }

    /// The cheapest route, after checking that fast search and reachability agree with it.
    fn route(&self, request: Request) -> Route {
        let (mut search, mut route) = (Search::default(), Route::default());
        let fast = self.world.find_route(&request, &mut search, &mut route).unwrap();
        let reach = self.world.reach(&request, &mut search).unwrap();
        assert_eq!(reach == Reach::Reachable, fast == Outcome::Found);
        assert_eq!(
            self.world.find_route(&request.with_exact(true), &mut search, &mut route),
            Ok(fast)
        );
        route
    }

    fn outcome(&self, from: [f64; 3], goal: impl Into<Goal>) -> Outcome {
        self.route(Request::new(from, goal)).outcome()
    }

    /// The cost of a route in tiles.
    fn tiles(&self, request: Request) -> f64 {
        let route = self.route(request);
        assert_eq!(route.outcome(), Outcome::Found);
        route.cost() * self.world.grid().cell() / TILE
    }

    /// Where a route ends, in the scene's own metres.
    fn end(&self, request: Request) -> [f64; 3] {
        let last = *self.route(request.clone()).places().last().unwrap();
        self.scene.to_scene(self.world.grid().position(last))
    }

    fn send(&self, crowd: &mut Crowd, from: [f64; 3], to: [f64; 3]) -> wayworld::crowd::AgentId {
        let agent = crowd.spawn(&self.world, Agent::at(from).with_speed(3.0)).unwrap();
        crowd.order(&self.world, agent, Order::Go(to.into())).map(|()| agent).unwrap()
    }
}

#[test]
fn a_goal_in_a_wall_is_blocked_and_can_be_approached() {
    on_every_stage(map(&["...#..."; 2]), |stage| {
        let (start, in_wall) = (stage.tile(0, 0), stage.tile(3, 0));
        assert_eq!(stage.outcome(start, in_wall), Outcome::GoalBlocked);
        assert_eq!(stage.outcome(start, start), Outcome::Found);
        let [x, ..] = stage.end(Request::new(start, Goal::closest(in_wall)));
        assert!((3.0..3.45).contains(&x), "it ends at {x}");
    });
}

#[test]
fn the_nearest_goal_is_the_nearest_on_foot() {
    on_every_stage(map(&[".#......", ".#......", ".#......", ".#......", "........"]), |stage| {
        let goals = Goal::nearest([stage.tile(0, 0), stage.tile(7, 0)]);
        assert!(stage.end(Request::new(stage.tile(2, 0), goals))[0] > 7.0 * TILE);
    });
}

#[test]
fn those_who_are_walled_in_are_told_once_and_go_on_when_it_opens() {
    on_every_stage(map(&["....#...", "........", "....#..."]), |stage| {
        let door = stage.add(stage.door_on(4, 1).with_state(DoorState::Closed));
        let mut crowd = Crowd::new(&stage.world, CrowdSettings::default());
        let shut_in = [0, 1, 2].map(|z| stage.send(&mut crowd, stage.tile(0, z), stage.tile(7, z)));
        let stroller = stage.send(&mut crowd, stage.tile(1, 0), stage.tile(2, 2));
        (0..30).for_each(|_| crowd.tick(&mut stage.world).unwrap());
        let searches = crowd.stats().searches;
        (0..30).for_each(|_| crowd.tick(&mut stage.world).unwrap());
        assert_eq!((crowd.stats().searches, crowd.stats().arrivals), (searches, 1));
        let told =
            crowd.drain_events().filter(|event| matches!(event.kind, AgentEventKind::Stuck(_)));
        assert!(told.map(|event| event.agent).eq(shut_in));
        assert_eq!(crowd.agent(stroller).unwrap().status(), Status::Idle);

        stage.world.set_door(door, DoorState::Open).unwrap();
        (0..150).for_each(|_| crowd.tick(&mut stage.world).unwrap());
        assert_eq!(crowd.stats().arrivals, 4);
    });
}

#[test]
fn a_walker_on_whom_a_door_shuts_takes_the_other_way() {
    on_every_stage(map(&BYPASS), |stage| {
        let door = stage.add(stage.door_on(3, 0).with_state(DoorState::Open));
        let mut crowd = Crowd::new(&stage.world, CrowdSettings::default());
        let agent = stage.send(&mut crowd, stage.tile(0, 0), stage.tile(6, 0));
        (0..10).for_each(|_| crowd.tick(&mut stage.world).unwrap());
        stage.world.set_door(door, DoorState::Closed).unwrap();
        for _ in 0..200 {
            crowd.tick(&mut stage.world).unwrap();
            let [x, _, z] = stage.scene.to_scene(crowd.agent(agent).unwrap().pose(1.0).position);
            assert!(z > TILE || (x - 3.5 * TILE).abs() > 0.6, "it is in the door at {x}");
        }
        assert_eq!(crowd.stats().arrivals, 1);
        assert_eq!(stage.outcome(stage.tile(3, 0), stage.tile(0, 0)), Outcome::Found);
    });
}

#[test]
fn a_locked_door_costs_each_walker_its_own() {
    on_every_stage(map(&BYPASS), |stage| {
        let (key, tile_in_cells) = (Keys::from_bits(1), TILE / stage.world.grid().cell());
        let gate = stage.add(stage.door_on(3, 0).needs(key).with_force_cost(tile_in_cells));
        let (across, visitor) =
            (Request::new(stage.tile(0, 0), stage.tile(6, 0)), Walker::default());
        let [holder, forcer, visitor] =
            [visitor.with_keys(key), visitor.with_forcing(true), visitor]
                .map(|walker| stage.tiles(across.clone().with_walker(walker)));
        assert!(
            (5.8..6.7).contains(&holder) && (8.0..10.0).contains(&visitor),
            "{holder}, {visitor}"
        );
        assert!((0.99..1.4).contains(&(forcer - holder)), "{forcer} and {holder}");

        let other = stage.add(stage.door_on(3, 2).with_state(DoorState::Closed));
        let reach = stage.world.reach(&across, &mut Search::default()).unwrap();
        assert!(reach == Reach::BehindDoor(gate) || reach == Reach::BehindDoor(other), "{reach:?}");
        assert_eq!(stage.tiles(across.with_walker(Walker::default().with_keys(key))), holder);
    });
}

#[test]
fn each_body_takes_the_nearest_hole_that_fits() {
    let wall = |z, heights| Solid::new([3.0, 3.2], z, heights);
    let mut solids = vec![Solid::new([0.0, 6.0], [0.0, 9.0], [-0.2, 0.0])];
    solids.extend([[0.0, 0.8], [1.3, 3.0], [3.8, 6.0], [7.4, 9.0]].map(|z| wall(z, [0.0, 4.0])));
    solids.push(wall([0.8, 1.3], [0.6, 4.0]));
    let cat = wayworld::bake::Body::human("cat").with_radius(0.15).with_height(0.5);
    let ogre = wayworld::bake::Body::human("ogre").with_radius(0.6);
    with_settings(solids, BakeSettings::default().with_bodies([cat, human(), ogre]), |stage| {
        for (body, hole) in [(0, 0.8..1.3), (1, 3.0..3.8), (2, 6.0..7.4)] {
            let profile = stage.world.add_profile(&Profile::new(BodyId::from_index(body))).unwrap();
            let [from, to] = [1.0, 5.0].map(|x| stage.scene.to_world([x, 0.0, 1.0]));
            let route = stage.route(Request::new(from, to).with_walker(Walker::new(profile)));
            let points = route
                .places()
                .iter()
                .map(|&at| stage.scene.to_scene(stage.world.grid().position(at)));
            let in_wall = Vec::from_iter(points.filter(|point| (3.0..3.2).contains(&point[0])));
            assert!(
                !in_wall.is_empty() && in_wall.iter().all(|point| hole.contains(&point[2])),
                "{in_wall:?}"
            );
        }
    });
}

#[test]
fn nobody_drops_through_rock_or_climbs_under_a_low_beam() {
    let slab = |heights| Solid::new([0.0, 6.0], [0.0, 3.0], heights);
    let step = Solid::new([3.0, 6.0], [0.0, 3.0], [0.0, 0.4]);
    let beam = Solid::new([2.0, 2.9], [0.0, 3.0], [1.9, 2.1]);
    let settings = BakeSettings::default().with_body(human().with_drop(10.0));
    let solids = vec![slab([-5.2, -5.0]), slab([-2.0, 0.0]), step, beam];
    with_settings(solids, settings, |stage| {
        let point = |x, y| stage.scene.to_world([x, y, 1.5]);
        assert_eq!(stage.outcome(point(1.0, 0.0), point(2.3, 0.0)), Outcome::Found);
        assert_eq!(stage.outcome(point(1.0, 0.0), point(1.0, -5.0)), Outcome::Unreachable);
        assert_eq!(stage.outcome(point(1.0, 0.0), point(5.0, 0.4)), Outcome::Unreachable);
    });
}

#[test]
fn the_way_to_another_floor_is_by_the_stairs() {
    let floor = |top: f64| Solid::new([0.0, 12.0], [0.0, 2.0], [top - 0.2, top]);
    let step = |n: f64| Solid::new([6.0 + 0.28 * n, 12.0], [2.0, 3.2], [-0.2, 0.1875 * n]);
    let mut solids = vec![floor(0.0), floor(3.0), Solid::new([4.0, 12.0], [2.0, 3.2], [-0.2, 0.0])];
    solids.extend((1..=16).map(|n| step(f64::from(n))));
    on_every_stage(solids, |stage| {
        let [below, above] = [0.2, 3.0].map(|y| stage.scene.to_world([1.0, y, 1.0]));
        assert!(stage.tiles(Request::new(below, above)) * TILE > 19.0);
        assert!((stage.end(Request::new(below, above))[1] - 3.0).abs() < 0.02);
        assert!(stage.end(Request::new(above, below))[1].abs() < 0.02);
    });
}

#[test]
fn a_link_that_starts_the_wrong_way_is_taken() {
    on_every_stage(map(&[&".".repeat(100)]), |stage| {
        let link = Link::new(LinkKind::Teleport, stage.tile(0, 0), stage.tile(98, 0));
        stage.world.add_link(link.with_cost(1.0)).and_then(|_| stage.world.commit()).unwrap();
        assert!(stage.tiles(Request::new(stage.tile(2, 0), stage.tile(99, 0))) < 4.0);
    });
}

#[test]
fn sight_is_symmetric_and_a_thin_shut_door_stops_sight_and_routes() {
    on_every_stage(map(&["..#..", ".....", "..#.."]), |stage| {
        let tiles =
            Vec::from_iter((0..15).filter(|n| n % 5 != 2).map(|n| stage.tile(n % 5, n / 5)));
        let sees = |world: &Navigator, a, b| world.line_of_sight(Walker::default(), a, b).unwrap();
        for (&a, &b) in tiles.iter().flat_map(|a| tiles.iter().map(move |b| (a, b))) {
            assert_eq!(sees(&stage.world, a, b), sees(&stage.world, b, a));
        }
        let (west, east) = (stage.tile(0, 1), stage.tile(4, 1));
        assert!(sees(&stage.world, west, east));
        let leaf = |n: u8| stage.scene.to_world([2.5 * TILE, 0.0, TILE + 0.02 * f64::from(n)]);
        let cell = |n| stage.world.grid().place_at(leaf(n)).unwrap();
        let door = (1..=60).fold(Door::at(cell(0)), |door, n| {
            door.and(wayworld::graph::Volume::new(cell(n), cell(n).column().at(cell(n).y + 2)))
        });
        stage.world.add_door(door.with_state(DoorState::Closed)).unwrap();
        assert!(!sees(&stage.world, west, east));
        assert_eq!(stage.outcome(west, east), Outcome::Unreachable);
    });
}
