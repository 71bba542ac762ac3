//! Doors and obstacles between the ends of jumps and ladders.

use std::cell::Cell;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, AgentEventKind, Crowd, CrowdSettings};
use wayworld::graph::{Door, DoorState, Obstacle};
use wayworld::search::{Fault, Outcome, Path, Reach, Request, Route, Search, Used, Walker};
use wayworld::space::{Place, Transform};
use wayworld::terrain::{Material, MaterialId, Palette, TerrainInfo, Voxels};

use super::meshes::platform;
use crate::bodies::scene::{LATTICES, Scene, human};
use crate::harness::{Blueprint, Dice, Twin, any_agent, assert_close, for_seeds};
use crate::oracle::{Cuboid, DoorSpec, Target};

/// The ends of a body's jumps and ladders that have a place between them, and that place.
fn leaps(twin: &Twin, body: usize) -> Vec<[Place; 3]> {
    let graph = &twin.graphs[body];
    let ends = graph
        .nodes
        .iter()
        .flat_map(|node| node.leaps.iter().map(|leap| [node.place, graph.nodes[leap.to].place]));
    let with_middle = ends.filter_map(|[from, to]| {
        let line = graph.geometry.line([from.x, from.z], [to.x, to.z], 1.0);
        let half = line[..line.len() / 2].iter();
        let [x, z] = half.fold([from.x, from.z], |cell, &way| graph.geometry.neighbor(cell, way));
        (line.len() > 1).then_some([from, to, Place::new(x, from.y.max(to.y), z)])
    });
    with_middle.collect()
}

fn world_with_ways(seed: u64, dice: &mut Dice) -> Twin {
    let mut blueprint = Blueprint::random_around(seed, 44, [512, 0]).with_ways(dice);
    blueprint.ways.jump = blueprint.ways.jump.max(2.0 * blueprint.cell);
    Twin::new(blueprint, seed.is_multiple_of(2))
}

#[test]
fn doors_on_the_way_are_obeyed_as_the_oracle_obeys_them() {
    let count = Cell::new(0);
    for_seeds(10, |seed| {
        let dice = &mut Dice(!seed);
        let mut twin = world_with_ways(seed, dice);
        for round in 0..8 {
            let agent = any_agent(dice);
            let leaps = leaps(&twin, agent.body);
            let Some(&[from, to, middle]) = leaps.get(dice.below(leaps.len().max(1))) else {
                continue;
            };
            twin.walker(agent);
            let state = dice.pick(&[DoorState::Open, DoorState::Closed]);
            let door = DoorSpec::new(Cuboid(middle, middle), state);
            let one_way = dice.one_in(2).then(|| dice.below(twin.blueprint.geometry.directions()));
            twin.add_door(DoorSpec { force_cost: dice.one_in(3).then_some(1.0), one_way, ..door });
            if round % 3 > 0 {
                twin.commit();
            }
            let (judge, target) = (twin.judge(agent, from), Target::At(to));
            judge.route(&target, true);
            judge.route(&target, false);
            judge.path(&target);
            judge.reach(&target);
            judge.flow_field(&target, 40.0);
            count.update(|count| count + 1);
        }
    });
    assert!(count.get() > 40, "{count:?}");
}

/// Every kind of search must agree with a flood, and none may go straight from one end to the other.
fn assert_avoided(world: &Navigator, walker: Walker, [from, to]: [Place; 2]) {
    let refusal = world.check_route(walker, &[from, to]).unwrap().unwrap_err();
    assert_eq!(refusal.fault, Fault::Blocked);
    let (mut search, mut route, mut path, mut reached) = <(Search, Route, Path, Vec<_>)>::default();
    world.within_cost(walker, from, 1e6, &mut search, &mut reached).unwrap();
    let least = reached.iter().find(|entry| entry.0 == to).map(|entry| entry.1);
    let request = Request::new(from, to).with_walker(walker);
    assert_eq!(world.reach(&request, &mut search) == Ok(Reach::Reachable), least.is_some());
    for is_exact in [false, true] {
        let request = request.clone().with_exact(is_exact);
        let outcome = world.find_route(&request, &mut search, &mut route);
        assert_eq!(outcome == Ok(Outcome::Found), least.is_some(), "{request:?}");
        assert!(world.check_route(walker, route.places()).unwrap().is_ok());
        if let Some(least) = least.filter(|_| is_exact) {
            assert_close(route.cost(), least, &request);
        }
    }
    let outcome = world.find_path(&request, &mut search, &mut path);
    assert_eq!(outcome == Ok(Outcome::Found), least.is_some(), "{request:?}");
    assert_ne!(path.corners().len(), 2, "{path:?}");
}

#[test]
fn an_obstacle_on_the_way_holds_at_once_and_after_a_load_until_it_is_removed() {
    let count = Cell::new(0);
    for_seeds(10, |seed| {
        let dice = &mut Dice(seed);
        let mut twin = world_with_ways(seed + 20, dice);
        let (walker, leaps) = (Walker::default(), leaps(&twin, 0));
        for &[from, to, middle] in leaps.iter().step_by(leaps.len() / 4 + 1) {
            let (graph, world) = (&twin.graphs[0], &mut twin.world);
            let [x, y, z] = graph.position(middle);
            let height = f64::from(graph.body.height) * graph.height_step;
            let post = Obstacle::cuboid([0.1 * graph.cell, 2.0 * height, 0.1 * graph.cell]);
            if !world
                .check_route(walker, &[from, to])
                .unwrap()
                .is_ok_and(|_| graph.geometry.direction([from.x, from.z], [to.x, to.z]).is_none())
            {
                continue;
            }
            let post = world.add_obstacle(post.at([x, y + height, z])).unwrap();
            let mut ends = Vec::new();
            let is_closed = [from, to].into_iter().any(|end| {
                world.inspect_nodes(walker, end.into(), &mut ends).unwrap();
                ends.iter().any(|node| node.is_blocked)
            });
            if !is_closed {
                assert_avoided(world, walker, [from, to]);
                world.commit().unwrap();
                assert_avoided(world, walker, [from, to]);
                world.request_unload(world.grid().region_of(from));
                world.commit().unwrap();
                world.load_all().unwrap();
                assert_avoided(world, walker, [from, to]);
                count.update(|count| count + 1);
            }
            world.remove_obstacle(post).unwrap();
            assert!(world.check_route(walker, &[from, to]).unwrap().is_ok());
        }
    });
    assert!(count.get() > 10, "{count:?}");
}

#[test]
fn a_gate_or_a_wall_over_a_gap_stops_a_person_and_a_crate_below_does_not() {
    for_seeds(6, |seed| {
        let platforms = vec![platform([-2.5, 0.0], 0.0), platform([2.0, 4.5], 0.0)];
        let scene = Scene::new(&mut Dice(seed), platforms);
        let mut baked = scene.bake(LATTICES[seed as usize % 2], &human().with_jump(2.2));
        let ends = [[-1.5, 0.0, 0.0], [3.5, 0.0, 0.0]];
        let request = Request::new(scene.to_world(ends[0]), scene.to_world(ends[1]));
        let wall = |[low, high]: [f64; 2]| {
            let corner = |bits: usize| {
                scene.to_world([
                    [0.95, 1.05][bits & 1],
                    [low, high][bits >> 1 & 1],
                    [-4.0, 4.0][bits >> 2],
                ])
            };
            Obstacle::convex((0..8).map(corner))
        };
        for (heights, is_open) in
            [([-3.0, 3.0], false), ([-3.0, -0.5], true), ([1.9, 3.0], false), ([2.6, 3.0], true)]
        {
            let cut_off = baked.world.cut_off_by(
                &[wall(heights)],
                std::slice::from_ref(&request),
                &mut Search::default(),
            );
            assert_eq!(cut_off.unwrap().is_empty(), is_open, "{heights:?}");
            let id = baked.world.add_obstacle(wall(heights)).unwrap();
            assert_eq!(baked.ways(ends[0], ends[1]).is_some(), is_open, "{heights:?}");
            baked.world.commit().unwrap();
            assert_eq!(baked.ways(ends[0], ends[1]).is_some(), is_open, "{heights:?}");
            baked.world.move_obstacle(id, Transform::at([0.0, 9.0, 0.0])).unwrap();
            baked.world.commit().unwrap();
            assert!(baked.ways(ends[0], ends[1]).is_some());
        }

        let bar = |at: i32| {
            baked.world.grid().place_at(scene.to_world([1.0, 0.0, 0.05 * f64::from(at)])).unwrap()
        };
        let gate = (-60..=60).map(bar).fold(Door::at(bar(0)), Door::and);
        let gate = baked.world.add_door(gate.with_state(DoorState::Closed)).unwrap();
        let (world, search) = (&mut baked.world, &mut Search::default());
        world.commit().unwrap();
        assert_eq!(world.reach(&request, search), Ok(Reach::BehindDoor(gate)));
        world.set_door(gate, DoorState::Open).unwrap();
        let mut path = Path::default();
        world.find_path(&request, search, &mut path).unwrap();
        assert!(
            path.usages().iter().map(|it| it.used).eq([Used::Jump, Used::Door(gate)]),
            "{path:?}"
        );

        let mut crowd = Crowd::new(world, CrowdSettings::default());
        let hero = crowd.spawn(world, Agent::at(scene.to_world(ends[0]))).unwrap();
        crowd.go(world, hero, scene.to_world(ends[1])).unwrap();
        (0..150).for_each(|_| crowd.tick(world).unwrap());
        let events = Vec::from_iter(crowd.drain_events().map(|event| event.kind));
        use AgentEventKind::{Arrived, EnteredDoor, Jumped};
        assert!(matches!(events[..], [Jumped { .. }, EnteredDoor(_), Arrived]), "{events:?}");
    });
}

#[test]
fn a_ladder_past_several_floors_is_climbed_and_closed_in_its_shaft() {
    let mut palette = Palette::default();
    let ladder = palette
        .add(Material::new("ladder", [0; 3]).with_solid(false).with_climbable(true))
        .unwrap();
    let mut tower = Voxels::new(TerrainInfo::new(palette));
    tower.fill([4, -1, 0], [4, -1, 0], MaterialId::GROUND).unwrap();
    tower.fill([4, 0, 0], [4, 11, 0], ladder).unwrap();
    for y in [-1, 5, 11] {
        tower.fill([0, y, 0], [3, y, 0], MaterialId::GROUND).unwrap();
    }
    let settings = BakeSettings::default().with_body(Body::default().with_ladders(true));
    let mut world = Navigator::bake(tower, &settings).unwrap();
    let mut crowd = Crowd::new(&world, CrowdSettings::default());
    let climber = crowd.spawn(&world, Agent::at([0, 6, 0])).unwrap();
    crowd.go(&world, climber, [0, 12, 0]).unwrap();
    for _ in 0..300 {
        crowd.tick(&mut world).unwrap();
        let [x, y, _] = crowd.agent(climber).unwrap().pose(1.0).position;
        assert!(x > 4.0 || !(6.01..11.99).contains(&y), "it is {y} high at {x}");
    }
    assert_eq!(crowd.agent(climber).unwrap().place(), [0, 12, 0].into());

    let (up, search) = (Request::new([0, 6, 0], [0, 12, 0]), &mut Search::default());
    let hatch = world.add_door(Door::at([4, 9, 0]).with_state(DoorState::Closed)).unwrap();
    assert_eq!(world.reach(&up, search), Ok(Reach::BehindDoor(hatch)));
    world.remove_door(hatch).unwrap();
    assert_eq!(world.reach(&up, search), Ok(Reach::Reachable));
    world.add_obstacle(Obstacle::cuboid([0.5; 3]).at([4.5, 9.5, 0.5])).unwrap();
    assert_eq!(world.reach(&up, search), Ok(Reach::Unreachable));
}
