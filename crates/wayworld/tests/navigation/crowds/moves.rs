//! Stepping agents that jump, climb and swim, and that keep off drops when they make way.

use wayworld::Edit;
use wayworld::crowd::{Agent, AgentEventKind, CrowdSettings, Order};
use wayworld::search::Used;

use super::Scene;
use crate::harness::{Blueprint, Dice, Twin, for_seeds};
use crate::oracle::{Stuff, Ways};
use crate::scenarios::{Stage, on_every_stage};

/// Three rows with a gap, a ledge, a ladder, and water that is waded and then swum.
fn course(stage: Stage, four_way: bool) -> Scene {
    let mut blueprint = stage.boxes(&[
        ([0, -6, 0], [5, -1, 2], Stuff::Ground),
        ([8, -6, 0], [11, -1, 2], Stuff::Ground),
        ([12, -6, 0], [15, 1, 2], Stuff::Ground),
        ([16, -6, 0], [34, 7, 2], Stuff::Ground),
        ([15, 2, 1], [15, 7, 1], Stuff::Ladder),
        ([20, 7, 0], [22, 7, 2], Stuff::Water),
        ([23, 4, 0], [27, 7, 2], Stuff::Water),
    ]);
    blueprint.level.tiled = stage.hex;
    let ways = Ways { jump: 2.0, jump_height: 2, ladders: true, wade: 1, swim: true, four_way };
    Scene::new(Twin::new(Blueprint { ways, ..blueprint }, false).world, CrowdSettings::default())
}

#[test]
fn an_agent_announces_each_way_and_is_drawn_clear_of_the_ledges() {
    on_every_stage(|stage| {
        use AgentEventKind::{Arrived, CameAshore, Climbed, Jumped, Swam, Waded};
        let mut scene = course(stage, false);
        let hero = scene.send(stage.at([0, 0, 1]), stage.at([33, 8, 1]));
        let (origin, mut crossings) =
            (scene.world.grid().position(stage.at([0, 0, 1])), Vec::new());
        for _ in 0..400 {
            scene.tick();
            let agent = scene.crowd.agent(hero).unwrap();
            let [x, y, _] = [0, 1, 2].map(|axis| agent.pose(1.0).position[axis] - origin[axis]);
            let floor = if x > 15.6 {
                7.0
            } else if x > 11.6 {
                1.8
            } else {
                0.0
            };
            assert!(stage.hex || y >= floor, "it is {y} high at {x}");
            assert_eq!(agent.link(), None);
            crossings.push(agent.crossing());
        }
        crossings.dedup();
        assert!(crossings.into_iter().flatten().eq([Used::Jump, Used::Jump, Used::Ladder]));
        let events = scene.events_of(hero);
        assert!(
            matches!(
                events[..],
                [Jumped { .. }, Jumped { .. }, Climbed { .. }, Waded, Swam, CameAshore, Arrived]
            ),
            "{events:?}"
        );
    });
}

#[test]
fn agents_from_both_ends_all_get_through() {
    for_seeds(4, |seed| {
        let stage = Stage::nth(seed % 2 == 1, seed as usize);
        let mut scene = course(stage, seed >= 2);
        for [x, z] in (0..6).map(|at| [at % 2, at / 2]) {
            scene.send(stage.at([x, 0, z]), stage.at([33 + x, 8, z]));
            scene.send(stage.at([30 + x, 8, z]), stage.at([2 + x, 0, z]));
        }
        scene.run_until(4000, |scene| scene.arrivals() >= 12);
    });
}

#[test]
fn a_swimmer_floats_as_the_water_falls_and_rises() {
    let stage = Stage::nth(false, 0);
    let mut scene = course(stage, false);
    let swimmer = scene.spawn(Agent::at([25, 7, 1]));
    for (heights, stuff, floor) in
        [([7, 7], Stuff::Air, 6), ([7, 9], Stuff::Water, 9), ([5, 9], Stuff::Air, 4)]
    {
        let edit = Edit::fill([23, heights[0], 0], [27, heights[1], 2], Blueprint::material(stuff));
        scene.world.edit(edit).unwrap();
        scene.world.commit().unwrap();
        scene.run(2);
        assert_eq!(scene.place(swimmer), [25, floor, 1].into());
    }
}

#[test]
fn nobody_makes_way_over_a_drop() {
    for_seeds(10, |seed| {
        let (stage, dice) = (Stage::nth(seed % 2 == 1, seed as usize), &mut Dice(seed));
        let plain = ([-3, -3, -3], [12, -3, 3], Stuff::Ground);
        let ridge = stage.boxes(&[plain, ([0, -2, 0], [9, -1, 0], Stuff::Ground)]);
        let mut scene = Scene::new(Twin::new(ridge, false).world, CrowdSettings::default());
        let agents = [0, 4, 8, 9].map(|x| scene.spawn(Agent::at(stage.at([x, 0, 0]))));
        for _ in 0..8 {
            scene.order(dice.pick(&agents), Order::Go(stage.at([dice.range(0..=9), 0, 0]).into()));
            scene.run(60);
        }
        let top = stage.at([0; 3]).y;
        assert!(scene.trails.values().flatten().all(|place| place.y == top), "{:?}", scene.trails);
    });
}
