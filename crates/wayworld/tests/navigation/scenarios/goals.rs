//! Goals, links and coordinates.

use wayworld::graph::DoorState;
use wayworld::search::{Outcome, Request, Route, Search, Used};
use wayworld::space::{Grid, Lattice, Place};

use super::on_every_stage;
use crate::harness::BILLION;
use crate::harness::Twin;
use crate::oracle::{Agent, BlockSpec, Cuboid, DoorSpec, LinkSpec, Stuff, Target};

#[test]
fn a_goal_in_a_wall_is_blocked_and_can_be_approached() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&[".......", ".....#.", "......."]);
        let (start, wall) = (stage.tile(0, 1), stage.tile(5, 1));
        let (mut search, mut route) = (Search::default(), Route::default());
        let outcome = twin.world.find_route(&Request::new(start, wall), &mut search, &mut route);
        assert_eq!((outcome, search.work()), (Ok(Outcome::GoalBlocked), 0));

        for target in [Target::Adjacent(wall), Target::Closest(wall)] {
            twin.expect(Agent::PLAIN, start, target.clone(), Some(4.0));
            let route = twin.judge(Agent::PLAIN, start).route(&target, false);
            assert_eq!(route.places().last(), Some(&stage.tile(4, 1)));
        }
        assert_eq!(
            twin.judge(Agent::PLAIN, start).route(&Target::At(start), false).places(),
            [start]
        );
    });
}

#[test]
fn the_nearest_goal_is_the_nearest_on_foot() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&["A#S....B", ".#......", ".#......", ".#......", "........"]);
        let (start, goals) =
            (stage.tile(2, 0), Target::Nearest(vec![stage.tile(0, 0), stage.tile(7, 0)]));
        twin.expect(Agent::PLAIN, start, goals.clone(), Some(5.0));
        let route = twin.judge(Agent::PLAIN, start).route(&goals, false);
        assert_eq!((route.places().last(), route.cost()), (Some(&stage.tile(7, 0)), 5.0));
    });
}

#[test]
fn a_closest_goal_waits_for_the_far_end_of_a_wall() {
    on_every_stage(|stage| {
        let ground = ([0, -1, 0], [1100, -1, 2], Stuff::Ground);
        let mut twin =
            Twin::new(stage.boxes(&[ground, ([0, 0, 1], [1099, 2, 1], Stuff::Wall)]), false);
        let (start, goal) = (stage.at([0, 0, 0]), Target::Closest(stage.at([0, 0, 2])));
        let far = twin.world.grid().region_of(stage.at([1100, 0, 1]));
        twin.world.request_unload(far);
        twin.commit();
        assert_eq!(twin.judge(Agent::PLAIN, start).route(&goal, false).missing(), [far]);
        twin.commit_by(|world| world.load([far]));
        twin.expect(Agent::PLAIN, start, goal, Some(2202.0));
    });
}

#[test]
fn a_link_that_starts_the_wrong_way_is_taken_whatever_was_loaded_first() {
    on_every_stage(|stage| {
        let blueprint = stage.boxes(&[([0, -1, 0], [1200, -1, 2], Stuff::Ground)]);
        let [from, start, to, goal] = [0, 2, 1197, 1200].map(|x| stage.at([x, 0, 0]));
        for order in [[from, to], [to, from]] {
            let mut twin = Twin::new(blueprint.clone(), true);
            twin.world = blueprint.navigator(true);
            let link = twin.add_link(LinkSpec { from, to, cost: 1.0, two_way: false, layers: !0 });
            let is_taken = |twin: &mut Twin| {
                twin.expect(Agent::PLAIN, start, Target::At(goal), Some(6.0));
                let route = twin.judge(Agent::PLAIN, start).route(&Target::At(goal), false);
                assert!(
                    route
                        .usages()
                        .iter()
                        .map(|usage| (usage.step, usage.used))
                        .eq([(3, Used::Link(link))])
                );
            };
            let keys = order.map(|end| twin.world.grid().region_of(end));
            keys.into_iter().for_each(|key| twin.commit_by(|world| world.load([key])));
            is_taken(&mut twin);
            for key in keys {
                twin.world.request_unload(key);
                twin.commit();
                assert_eq!(
                    twin.judge(Agent::PLAIN, start).route(&Target::At(goal), false).missing(),
                    [key]
                );
                twin.commit_by(|world| world.load([key]));
                is_taken(&mut twin);
            }
            twin.commit_by(|world| world.load_all());
            is_taken(&mut twin);
            twin.expect(Agent::PLAIN, goal, Target::At(start), Some(1198.0));
        }
    });
}

#[test]
fn a_paused_search_for_the_closest_node_notices_a_door_that_opens() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&[".......", "######.", "......."]);
        let (start, gap, goal) = (stage.tile(0, 0), stage.tile(2, 2), stage.tile(0, 2));
        let goal = Target::Closest(Place { z: goal.z + 5, ..goal });
        let door = twin.add_door(DoorSpec::new(Cuboid(gap, gap), DoorState::Closed));
        twin.commit();
        let (mut search, mut route) = (Search::default(), Route::default());
        search.start(twin.judge(Agent::PLAIN, start).request(&goal, true));
        assert_eq!(twin.world.advance(&mut search, 1, &mut route), Ok(Outcome::OutOfBudget));
        twin.set_door(door, DoorState::Open);
        twin.world.advance(&mut search, u64::MAX, &mut route).unwrap();
        twin.judge(Agent::PLAIN, start).check_answer(&goal, true, &route);
    });
}

#[test]
fn a_flow_field_is_outdated_by_a_far_goal_or_link_that_comes_to_count() {
    on_every_stage(|stage| {
        let mut twin = stage.tiles(&[&format!("{}#", ".".repeat(60))]);
        let [near, blocked, wall] = [0, 40, 60].map(|x| stage.tile(x, 0));
        let block = twin.block(BlockSpec::Node(blocked));
        let field =
            twin.judge(Agent::PLAIN, near).flow_field(&Target::Nearest(vec![near, blocked]), 3.0);
        twin.unblock(block);
        assert!(!twin.world.is_current(&field));

        twin.add_link(LinkSpec { from: wall, to: near, cost: 1.0, two_way: false, layers: !0 });
        twin.commit();
        let field = twin.judge(Agent::PLAIN, near).flow_field(&Target::At(near), 3.0);
        twin.set_tile([wall.x, wall.z], Stuff::Ground);
        twin.commit();
        assert!(!twin.world.is_current(&field));
    });
}

#[test]
fn negative_coordinates_round_down() {
    let far = BILLION / 1024 * 1024;
    for (lattice, base) in
        [(Lattice::Square, 0), (Lattice::Hex, 0), (Lattice::Square, far), (Lattice::Hex, -far)]
    {
        let grid = Grid::new(lattice);
        for (offset, index) in [(-513, -2), (-512, -1), (-1, -1), (0, 0), (511, 0), (512, 1)] {
            let at = base + offset;
            let region = grid.region_of(Place::new(at, at.div_euclid(2), at));
            assert_eq!([region.x, region.y, region.z], [base / 512 + index; 3]);
        }
    }
    let grid = Grid::new(Lattice::Hex);
    assert_eq!([-2, -1].map(|row| grid.position(Place::new(0, 0, row))[0]), [0.5, 1.0]);
}

#[test]
fn neighbours_on_open_ground_are_mutual() {
    on_every_stage(|stage| {
        let twin = stage.tiles(&["........"; 8]);
        twin.check_nodes();
        let (world, lattice) = (&twin.world, twin.blueprint.lattice());
        let next = |place, direction| {
            world
                .neighbor(world.node_id(Default::default(), place).unwrap().unwrap(), direction)
                .unwrap()
        };
        for place in twin.graphs[0].nodes.iter().map(|node| node.place) {
            assert_eq!(world.grid().place_at(world.grid().position(place)), Ok(place));
            for direction in lattice.directions() {
                let home = |end: Place| lattice.direction(end.column(), place.column()).unwrap();
                let back = next(place, direction).map(|end| next(end, home(end)));
                assert!(back.is_none_or(|back| back == Some(place)));
            }
        }
        assert!(lattice.directions().all(|direction| next(stage.tile(3, 2), direction).is_some()));
    });
}
