//! Goals beside a footprint, in a column, within reach and in sight.

use wayworld::crowd::{Agent as Member, Crowd, CrowdSettings, Status};
use wayworld::graph::{Door, DoorState, Volume};
use wayworld::search::{FlowField, Goal, Outcome, Request, Route, Search};
use wayworld::space::Place;
use wayworld::terrain::TileMap;
use wayworld::{Navigator, Trip, bake::BakeSettings};

use super::{between, changed_world, distance, is_mesh, point_on, sight_in, unload_all};
use crate::harness::{Dice, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, Cuboid, Stuff, Target};

/// A goal around a place, and whether each node meets it. `None` is too close to call.
fn any_zone(
    twin: &Twin,
    dice: &mut Dice,
    agent: Agent,
    near: Place,
    kind: u64,
) -> (Goal, Vec<Option<bool>>) {
    let (map, sight) = (twin.map(agent), sight_in(twin, agent.body, &[]));
    let (nodes, range) = (map.graph.nodes.iter(), between(dice, 1.0, 7.0) * map.graph.cell);
    let [x, y, z] = point_on(twin, dice, near);
    // On a mesh the oracle knows only the spans, which are larger than the triangles.
    let within = |cells: f64, is_clear: &dyn Fn() -> Option<bool>| match cells <= range {
        true => is_clear().filter(|_| !is_mesh(twin)),
        false => Some(false),
    };
    match kind {
        0 => {
            let far = Place::new(
                near.x + dice.range(0..=5),
                near.y + dice.range(0..=2),
                near.z + dice.range(0..=5),
            );
            let meets = nodes.map(|node| Some(map.is_beside(node.place, Cuboid(near, far))));
            (Goal::beside(Volume::new(near, far)), meets.collect())
        }
        1 => (
            Goal::column([x, y + 90.0, z]),
            nodes.map(|it| Some(it.place.column() == near.column())).collect(),
        ),
        2 => {
            let meets = nodes.map(|node| {
                let line = [node.stance, [x, y, z]].map(|feet| sight.eyes(feet));
                within(distance(line[0], line[1]), &|| sight.is_clear(line, |_| true))
            });
            (Goal::in_sight([x, y, z], range), meets.collect())
        }
        _ => {
            let ((voxels, width), side) = (sight.voxels(), sight.level.voxel_size);
            let y = ((y / side).floor() + f64::from(dice.range(-1..=4)) + 0.5) * side;
            let [cx, cz] = voxels.center(voxels.cell_at([x / width, z / width])).map(|v| v * width);
            let sides = (0..voxels.directions()).step_by(2).map(|it| voxels.angle(it).sin_cos());
            let outward = sides
                .map(|(sin, cos)| [cos * width, 0.0, sin * width])
                .chain([[0.0, side, 0.0], [0.0, -side, 0.0]]);
            let faces = Vec::from_iter(
                outward.map(|out| ([0, 1, 2].map(|i| [cx, y, cz][i] + 0.499 * out[i]), out)),
            );
            let meets = nodes.map(|node| {
                let eyes = sight.eyes(node.stance);
                if is_mesh(twin) {
                    return within(distance(eyes, [x, y, z]) - side, &|| None);
                }
                let turned = faces.iter().filter(|(at, out)| {
                    (0..3).map(|i| (eyes[i] - at[i]) * out[i]).sum::<f64>() > 0.0
                });
                let answers = turned.map(|&(at, _)| {
                    within(distance(eyes, at), &|| sight.is_clear([eyes, at], Stuff::is_solid))
                });
                let answers = Vec::from_iter(answers);
                [Some(true), None]
                    .into_iter()
                    .find(|it| answers.contains(it))
                    .unwrap_or(Some(false))
            });
            (Goal::within_reach([x, y, z], range), meets.collect())
        }
    }
}

/// Walks a trip with only what it asks for loaded, and gives where it ends.
fn travel(world: &mut Navigator, request: Request) -> Option<Place> {
    let (mut trip, (mut search, mut leg)) = (Trip::new(request), <(Search, Route)>::default());
    unload_all(world);
    for _ in 0..200 {
        match world.next_leg(&mut trip, &mut search, &mut leg).unwrap() {
            Outcome::Found if trip.is_finished() => return Some(trip.place()),
            Outcome::Found => {}
            Outcome::NotLoaded => {
                world.load(trip.wanted().to_vec()).and(world.finish_loads()).unwrap()
            }
            _ => return None,
        }
    }
    panic!("the trip never ends")
}

#[test]
fn routes_paths_fields_trips_and_agents_end_in_their_goals_zones() {
    for_seeds(12, |seed| {
        let (mut twin, mut mischief) = changed_world(seed);
        for round in 0..8 {
            let (near, dice) = (mischief.place(&twin), &mut mischief.dice);
            let agent = if round < 4 {
                any_agent(dice)
            } else {
                Agent { body: 1, layers: !0, ..Agent::PLAIN }
            };
            let (walker, mut field) = (twin.walker(agent), FlowField::default());
            let (goal, meets) = any_zone(&twin, dice, agent, near, round % 4);
            twin.world.flow_field(walker, &goal, 0.0, &mut Search::default(), &mut field).unwrap();
            let (map, mut places) = (twin.map(agent), Vec::new());
            for (node, meets) in
                meets.iter().enumerate().filter(|it| map.may_stand(it.0) && map.is_free(it.0))
            {
                let (place, is_listed) =
                    (map.place(node), field.next(map.place(node)) == Some(map.place(node)));
                assert!(
                    meets.is_none_or(|it| it == is_listed),
                    "{place} is {is_listed} for {goal:?}"
                );
                places.extend(is_listed.then_some(place));
            }
            let mut starts = (0..50).map(|_| twin.any_place(dice, agent.body));
            let Some(start) = starts.find(|&it| map.find(it).is_some_and(|node| map.is_free(node)))
            else {
                continue;
            };
            let target = Target::Zone(goal.clone(), places.clone());
            let has_route = twin.judge(agent, start).all(&target).is_some();
            let (world, request) =
                (&mut twin.world, Request::new(start, goal.clone()).with_walker(walker));

            let mut crowd = Crowd::new(world, CrowdSettings::default());
            let member =
                Member::at(start).with_walker(walker).with_speed(100.0 * world.grid().cell());
            let id = crowd.spawn(world, member).unwrap();
            crowd.go(world, id, goal).unwrap();
            (0..100).for_each(|_| crowd.tick(world).unwrap());
            // A disc this fast can overshoot onto another floor, and takes seconds to find its path.
            for _ in 0..300 {
                if matches!(crowd.agent(id).unwrap().status(), Status::Walking | Status::Searching)
                {
                    crowd.tick(world).unwrap();
                }
            }
            let member = crowd.agent(id).unwrap();
            let has_arrived = member.status() == Status::Idle && places.contains(&member.place());
            assert_eq!(has_arrived, has_route, "{:?} from {start} to {target:?}", member.status());
            if round % 4 == seed % 4 {
                assert_eq!(
                    travel(world, request).map(|end| places.contains(&end)),
                    has_route.then_some(true)
                );
                world.load_all().unwrap();
            }
        }
    });
}

#[test]
fn an_agent_walks_on_if_a_door_shuts_between_its_end_and_what_it_is_to_see() {
    let level = TileMap::from_rows(&["............", "......#.#.#.", "............"]).unwrap();
    let mut world = Navigator::bake(level, &BakeSettings::default()).unwrap();
    let door = world.add_door(Door::at([9, 0, 0])).unwrap();
    let (mut crowd, target) = (Crowd::new(&world, CrowdSettings::default()), [11.5, 0.0, 0.5]);
    let id = crowd.spawn(&world, Member::at([0, 0, 0])).unwrap();
    crowd.go(&world, id, Goal::in_sight(target, 7.0)).unwrap();
    for tick in 0..200 {
        crowd.tick(&mut world).unwrap();
        world.set_door(door, if tick < 5 { DoorState::Open } else { DoorState::Closed }).unwrap();
    }
    let (agent, search) = (crowd.agent(id).unwrap(), &mut Search::default());
    assert_eq!(agent.status(), Status::Idle);
    assert_eq!(
        world.can_see(Default::default(), world.grid().position(agent.place()), target, search),
        Ok(true)
    );
}
