//! Heights, floors and bodies.

use wayworld::search::Walker;

use super::on_every_stage;
use crate::harness::{Blueprint, Twin};
use crate::oracle::Stuff::{Air, Ground, Wall};
use crate::oracle::{Agent, BodySpec, Target};

#[test]
fn a_drop_leads_down_and_not_back() {
    on_every_stage(|stage| {
        let cliff = [([0, -1, 0], [6, -1, 3], Ground), ([0, 0, 0], [2, 2, 3], Ground)];
        let mut twin = Twin::new(stage.boxes(&cliff), false);
        let (top, foot) = (stage.at([0, 3, 1]), stage.at([6, 0, 1]));
        twin.expect(Agent::PLAIN, top, Target::At(foot), Some(6.0));
        twin.expect(Agent::PLAIN, foot, Target::At(top), None);
    });
}

#[test]
fn each_body_takes_the_nearest_hole_that_fits() {
    let body = |height, radius| BodySpec { height, climb: 0, drop: 0, radius, slope: 90 };
    on_every_stage(|stage| {
        let blueprint = stage.boxes(&[
            ([-2, -1, -2], [18, -1, 8], Ground),
            ([-2, 0, 3], [18, 5, 3], Wall),
            ([2, 0, 3], [2, 0, 3], Air),
            ([7, 0, 3], [7, 1, 3], Air),
            ([12, 0, 3], [14, 2, 3], Air),
        ]);
        let bodies = vec![body(1, 0.0), body(2, 0.0), body(3, 1.0)];
        let mut twin = Twin::new(Blueprint { bodies, ..blueprint }, true);
        for (body, hole) in [2, 7, 13].into_iter().enumerate() {
            let judge = twin.judge(Agent { body, ..Agent::PLAIN }, stage.at([0, 0, 0]));
            for exact in [false, true] {
                let route = judge.route(&Target::At(stage.at([0, 0, 6])), exact);
                assert!(route.places().contains(&stage.at([hole, 0, 3])), "body {body}: {route:?}");
            }
        }
    });
}

#[test]
fn nobody_drops_through_rock() {
    on_every_stage(|stage| {
        let blueprint =
            stage.boxes(&[([0, -8, 0], [8, -1, 8], Ground), ([2, -5, 2], [6, -3, 6], Air)]);
        let bodies = vec![BodySpec { drop: 10, ..BodySpec::PERSON }];
        let mut twin = Twin::new(Blueprint { bodies, ..blueprint }, false);
        let (surface, cave) = (stage.at([0, 0, 4]), Target::At(stage.at([4, -5, 4])));
        twin.expect(Agent::PLAIN, surface, cave.clone(), None);
        let shaft = [-1, -2].map(|y| stage.at([3, y, 4])).map(|at| [at.x, at.y, at.z]);
        twin.fill(shaft[1], shaft[0], Air);
        twin.commit();
        twin.expect(Agent::PLAIN, surface, cave, Some(4.0));
    });
}

/// On two of the stages the block is the first voxel of the next chunk or region up.
#[test]
fn a_block_overhead_stops_a_step_up() {
    on_every_stage(|stage| {
        let step = [([0, -1, 0], [6, -1, 0], Ground), ([3, 0, 0], [6, 0, 0], Ground)];
        let (low, high) = (stage.at([0, 0, 0]), Target::At(stage.at([6, 1, 0])));
        for (height, cost) in [(2, None), (3, Some(6.0))] {
            let block = ([2, height, 0], [2, height, 0], Wall);
            let mut twin = Twin::new(stage.boxes(&[step[0], step[1], block]), false);
            twin.expect(Agent::PLAIN, low, Target::At(stage.at([2, 0, 0])), Some(2.0));
            twin.expect(Agent::PLAIN, low, high.clone(), cost);
        }
    });
}

#[test]
fn the_way_to_another_floor_is_by_the_stairs() {
    on_every_stage(|stage| {
        for floors in [2, 10] {
            // Each flight starts 20 from the first column, in the row beside its floor.
            let slabs =
                (0..floors).map(|floor| ([0, 3 * floor - 1, 0], [23, 3 * floor - 1, 0], Ground));
            let stairs = (0..4 * (floors - 1)).map(|at| {
                let (floor, stair) = (at / 4, at % 4);
                let voxel =
                    [20 + stair, 3 * floor - 1 + stair, if floor % 2 == 0 { 1 } else { -1 }];
                (voxel, voxel, Ground)
            });
            let mut twin = Twin::new(stage.boxes(&slabs.chain(stairs).collect::<Vec<_>>()), false);
            for floor in 0..floors {
                let place = stage.at([0, 3 * floor, 0]);
                let [x, y, z] = twin.world.grid().position(place);
                for off in [-0.9, 0.2, 1.4, 1.7] {
                    assert_eq!(
                        twin.world.snap(Walker::default(), [x, y + off, z]),
                        Ok(Some(place))
                    );
                }
            }
            let (bottom, top) = (stage.at([0, 0, 0]), stage.at([0, 3 * floors - 3, 0]));
            let judge = twin.judge(Agent::PLAIN, bottom);
            for target in [
                Target::At(top),
                Target::Closest(top),
                Target::Adjacent(top),
                Target::Within(top, 2.0),
            ] {
                assert!(judge.all(&target).unwrap() > 40.0);
            }
        }
    });
}

#[test]
fn uphill_and_downhill_may_cost_differently() {
    let hiker = Agent { rise_cost: 2.0, fall_cost: 0.5, ..Agent::PLAIN };
    on_every_stage(|stage| {
        let slope: Vec<_> = (0..5).map(|x| ([x, -1, 0], [x, x - 1, 2], Ground)).collect();
        let mut twin = Twin::new(stage.boxes(&slope), false);
        let (foot, top) = (stage.at([0, 0, 1]), stage.at([4, 4, 1]));
        twin.expect(hiker, foot, Target::At(top), Some(12.0));
        twin.expect(hiker, top, Target::At(foot), Some(6.0));
    });
}
