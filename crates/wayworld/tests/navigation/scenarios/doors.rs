//! Doors, blocks and sight.

use wayworld::graph::DoorState;
use wayworld::search::{Fault, Reach, Used};
use wayworld::space::Place;

use super::on_every_stage;
use crate::oracle::{Agent, BlockSpec, Cuboid, DoorSpec, Stuff, Target};

const TWO_WAYS: [&str; 3] = ["S..D..G", ".#####.", "......."];

fn door_at(place: Place, state: DoorState) -> DoorSpec {
    DoorSpec::new(Cuboid(place, place), state)
}

#[test]
fn a_locked_door_costs_each_walker_its_own() {
    let (holder, visitor) = (Agent { keys: 1, ..Agent::PLAIN }, Agent { keys: 2, ..Agent::PLAIN });
    let burglar = Agent { forces: true, ..visitor };
    on_every_stage(|stage| {
        let (mut twin, start, goal) =
            (stage.tiles(&TWO_WAYS), stage.tile(0, 0), Target::At(stage.tile(6, 0)));
        let locked = door_at(stage.tile(3, 0), DoorState::Locked);
        let door = twin.add_door(DoorSpec { keys: 1, force_cost: Some(3.0), ..locked });
        for _ in ["before the commit", "after it"] {
            for (agent, cost) in [(holder, 6.0), (visitor, 10.0), (burglar, 9.0), (holder, 6.0)] {
                twin.expect(agent, start, goal.clone(), Some(cost));
            }
            twin.commit();
        }

        twin.set_tile([stage.tile(3, 2).x, stage.tile(3, 2).z], Stuff::Wall);
        twin.commit();
        for (agent, cost) in
            [(holder, Some(6.0)), (visitor, None), (burglar, Some(9.0)), (visitor, None)]
        {
            twin.expect(agent, start, goal.clone(), cost);
        }
        let forced = twin.judge(burglar, start).route(&goal, false);
        assert!(
            forced
                .usages()
                .iter()
                .map(|usage| (usage.step, usage.used))
                .eq([(3, Used::ForcedDoor(door))])
        );
        let judge = twin.judge(visitor, start);
        assert_eq!(judge.reach(&goal), Reach::BehindDoor(door));
        let illegal = judge.view.check_route(judge.walker, forced.places()).unwrap().unwrap_err();
        assert_eq!((illegal.step, illegal.fault), (3, Fault::Door(door)));
        twin.expect(visitor, stage.tile(3, 0), goal, Some(3.0));
    });
}

#[test]
fn a_new_door_is_named_before_the_commit() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&["......."]);
        let door = twin.add_door(door_at(stage.tile(3, 0), DoorState::Closed));
        let reach = twin.judge(Agent::PLAIN, stage.tile(0, 0)).reach(&Target::At(stage.tile(6, 0)));
        assert_eq!(reach, Reach::BehindDoor(door));
    });
}

#[test]
fn a_one_way_exit_leads_out_and_not_back() {
    on_every_stage(|stage| {
        for by_door in [false, true] {
            let mut twin = stage.tiles(&["..###..", ".......", "..###.."]);
            let (inside, gap, outside) = (stage.tile(0, 1), stage.tile(3, 1), stage.tile(6, 1));
            let west = twin.blueprint.geometry.directions() / 2;
            match by_door {
                true => {
                    _ = twin
                        .add_door(DoorSpec { one_way: Some(0), ..door_at(gap, DoorState::Open) })
                }
                false => _ = twin.block(BlockSpec::Exit(gap, west)),
            }
            for _ in ["before the commit", "after it"] {
                twin.expect(Agent::PLAIN, inside, Target::At(outside), Some(6.0));
                twin.expect(Agent::PLAIN, outside, Target::At(inside), None);
                twin.commit();
            }
        }
    });
}

#[test]
fn nothing_slips_past_a_blocked_edge() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&["......."; 7]);
        let (geometry, count) =
            (twin.blueprint.geometry.clone(), twin.blueprint.geometry.directions());
        for (row, side) in
            [2, 3].into_iter().flat_map(|row| (0..count).step_by(2).map(move |side| (row, side)))
        {
            let center = stage.tile(3, row);
            let next = |from: Place, way: usize| {
                let [x, z] = geometry.neighbor([from.x, from.z], way % count);
                Place::new(x, 0, z)
            };
            let block = twin.block(BlockSpec::Edge(center, side));
            if row == 3 {
                twin.commit();
            }
            twin.check_nodes();
            for way in [side + count - 1, side, side + 1] {
                for step in [[center, next(center, way)], [next(center, way), center]] {
                    let checked = twin.world.check_route(Default::default(), &step).unwrap();
                    assert_eq!(checked.unwrap_err().fault, Fault::Blocked);
                }
            }
            for way in 0..count {
                let judge = twin.judge(Agent::PLAIN, next(center, way));
                for goal in (0..count).map(|way| next(next(center, side), way)) {
                    judge.waypoints(&judge.route(&Target::At(goal), way % 2 == 0));
                    judge.ray(goal);
                }
            }
            twin.unblock(block);
        }
    });
}

#[test]
fn sight_is_symmetric_and_a_shut_door_stops_it_at_once() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&["...#...", ".#.#...", ".......", "...#.#.", "..#...."]);
        let door = twin.add_door(door_at(stage.tile(3, 2), DoorState::Open));
        twin.commit();
        let places: Vec<_> = twin.graphs[0].nodes.iter().map(|node| node.place).collect();
        for state in [DoorState::Open, DoorState::Closed] {
            twin.set_door(door, state);
            for (index, &place) in places.iter().enumerate() {
                let judge = twin.judge(Agent::PLAIN, place);
                places[index..].iter().for_each(|&other| _ = judge.sight(other));
            }
            let judge = twin.judge(Agent::PLAIN, stage.tile(0, 2));
            assert_eq!(judge.sight(stage.tile(6, 2)), state == DoorState::Open);
            assert!(judge.sight(stage.tile(3, 2)));
        }
    });
}
