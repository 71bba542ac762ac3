//! Speed on terrain, and the time, capacity and turns of links.

use wayworld::crowd::{Agent, AgentEventKind, AgentId, Order, Status};
use wayworld::graph::{Link, LinkKind, Volume};
use wayworld::search::{Profile, Walker};
use wayworld::terrain::TerrainKind;

use super::{Scene, drawn, rows};
use crate::scenarios::{Stage, on_every_stage};

#[test]
fn terrain_changes_speed_as_the_profile_says() {
    on_every_stage(|stage| {
        let (plain, ground) = (Profile::default(), TerrainKind::GROUND);
        let by_cost = plain.clone().with_speed_by_cost(true);
        for (profile, paint, factor) in [
            (plain.clone().with_cost(ground, 0.5), 4.0, 1.0),
            (by_cost.clone().with_cost(ground, 0.5), 1.0, 2.0),
            (by_cost.clone(), 4.0, 0.25),
            (by_cost.clone(), 100.0, 0.125),
            (by_cost.with_cost(ground, 3.0).with_speed(ground, 1.25), 1.0, 1.25),
        ] {
            let mut scene = drawn(stage, &rows(11, 1, |_, _| false));
            let walker = Walker::new(scene.world.add_profile(&profile).unwrap());
            scene.world.paint(Volume::new(stage.tile(0, 0), stage.tile(10, 0)), paint).unwrap();
            let id = scene.spawn(Agent::at(stage.tile(0, 0)).with_walker(walker));
            scene.order(id, Order::Go(stage.tile(10, 0).into()));
            let ticks = scene.run_until(500, |scene| scene.arrivals() == 1) as f64;
            assert!((ticks - 50.0 / factor).abs() <= 1.0, "{ticks} ticks at {factor}");
        }
    });
}

#[test]
fn speeds_times_and_capacities_out_of_range_are_refused() {
    let mut world = Stage::nth(false, 0).tiles(&["..."]).world;
    let link = Link::new(LinkKind::Lift, [0, 0, 0], [2, 0, 0]);
    for bad in [f64::NAN, -1.0, 1e9] {
        let profile = Profile::default().with_speed(TerrainKind::GROUND, bad);
        assert!(world.add_profile(&profile).unwrap_err().to_string().contains("`ground`"));
        assert!(world.add_link(link.with_seconds(bad)).is_err());
    }
    assert!(world.add_link(link.with_capacity(0)).is_err());
}

/// Two yards of 6 by 7 tiles, and a link of 8 cells between them.
fn yards(stage: Stage, kind: LinkKind, set: impl Fn(Link) -> Link) -> Scene {
    let mut scene = drawn(stage, &rows(19, 7, |x, _| (6..13).contains(&x)));
    scene.world.add_link(set(Link::new(kind, stage.tile(5, 3), stage.tile(13, 3)))).unwrap();
    scene
}

fn riders(scene: &Scene) -> Vec<AgentId> {
    scene.crowd.agents().filter(|agent| agent.link().is_some()).map(|agent| agent.id()).collect()
}

#[test]
fn a_link_is_announced_and_takes_a_time_that_fits_its_kind() {
    on_every_stage(|stage| {
        for (kind, seconds, expected) in [
            (LinkKind::Ladder, None, 80),
            (LinkKind::Jump, None, 27),
            (LinkKind::Lift, None, 40),
            (LinkKind::Teleport, None, 1),
            (LinkKind::Custom(1), None, 30),
            (LinkKind::Teleport, Some(25.0), 500),
        ] {
            let set =
                |link: Link| seconds.into_iter().fold(link.with_cost(6.0), Link::with_seconds);
            let mut scene = yards(stage, kind, set);
            let walker = scene.send(stage.tile(3, 3), stage.tile(15, 3));
            let taken = scene.run_until(600, |scene| scene.arrivals() == 1);
            assert!((expected + 20..=expected + 21).contains(&taken), "{taken} for {kind:?}");
            let [AgentEventKind::TookLink { from, ticks, .. }, _] = scene.events_of(walker)[..]
            else {
                panic!("{:?}", scene.events);
            };
            assert_eq!((from, ticks as usize), (stage.tile(5, 3), expected));
        }
    });
}

#[test]
fn a_ladder_carries_several_one_way_and_the_other_way_gets_its_turn() {
    on_every_stage(|stage| {
        for (capacity, most) in [(None, 4), (Some(2), 2), (Some(1), 1)] {
            let set = |link| capacity.into_iter().fold(link, Link::with_capacity);
            let mut scene = yards(stage, LinkKind::Ladder, set);
            for at in 0..24 {
                let [near, far] = [at / 14, 17 + at / 14].map(|x| stage.tile(x, at / 2 % 7));
                let (from, to) = if at % 2 == 0 { (near, far) } else { (far, near) };
                let id =
                    scene.spawn(Agent::at(from).with_speed(if at % 3 == 0 { 3.0 } else { 4.0 }));
                scene.order(id, Order::Go(to.into()));
            }
            let mut fullest = 0;
            for _ in 0..3000 {
                let xs = |scene: &Scene, ids: &[AgentId], part| {
                    let x = |&id| scene.crowd.agent(id).unwrap().pose(part).position[0];
                    Vec::from_iter(ids.iter().map(x))
                };
                let on = riders(&scene);
                let before = xs(&scene, &on, 1.0);
                scene.tick();
                for (at, x) in xs(&scene, &on, 0.0).into_iter().enumerate() {
                    assert!((x - before[at]).abs() < 0.01, "it jumps from {} to {x}", before[at]);
                    assert!(before[..at].iter().all(|other| (other - x).abs() > 1.2), "{before:?}");
                }
                assert!(on.iter().all(|id| id.index() % 2 == on[0].index() % 2));
                fullest = fullest.max(on.len());
            }
            assert_eq!((fullest, scene.arrivals()), (most, 24));
            let took = |event: &&wayworld::crowd::AgentEvent| {
                matches!(event.kind, AgentEventKind::TookLink { .. })
            };
            let ways =
                Vec::from_iter(scene.events.iter().filter(took).map(|it| it.agent.index() % 2));
            assert_eq!(ways.len(), 24);
            assert!(ways.chunk_by(|a, b| a == b).all(|run| run.len() <= most + 1), "{ways:?}");
        }
    });
}

#[test]
fn a_crossing_lasts_until_the_game_finishes_it() {
    on_every_stage(|stage| {
        for ticks in [5, 600] {
            let mut scene = yards(stage, LinkKind::Jump, |link| link.with_finish_by_game(true));
            let [first, second] =
                [0, 1].map(|x| scene.send(stage.tile(5 - x, 3), stage.tile(16 - x, 3)));
            scene.order(first, Order::FinishLink);
            scene.run(ticks);
            assert_eq!((riders(&scene), scene.status(first)), (vec![first], Status::Walking));
            scene.order(first, Order::FinishLink);
            assert_eq!(scene.run_until(30, |scene| scene.arrivals() == 1), 16);
            assert_eq!(riders(&scene), [second]);
        }
    });
}

#[test]
fn one_that_is_removed_or_teleported_frees_its_link() {
    on_every_stage(|stage| {
        let mut scene = yards(stage, LinkKind::Lift, |link| link.with_seconds(600.0));
        let ids = [0, 1, 2].map(|x| scene.send(stage.tile(5 - x, 3), stage.tile(18 - x, 3)));
        scene.run_until(20, |scene| riders(scene) == [ids[0]]);
        scene.crowd.despawn(ids[0]).unwrap();
        scene.run_until(20, |scene| riders(scene) == [ids[1]]);
        scene.order(ids[1], Order::Teleport(stage.tile(15, 0)));
        scene.run_until(20, |scene| riders(scene) == [ids[2]]);
    });
}

#[test]
fn climbers_who_find_the_top_taken_go_down_again() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(14, 7, |x, z| x > 5 && (x, z) != (13, 3)));
        let (foot, top) = (stage.tile(5, 3), stage.tile(13, 3));
        scene.world.add_link(Link::new(LinkKind::Ladder, foot, top)).unwrap();
        let ids = [5, 4, 3].map(|x| scene.send(stage.tile(x, 3), top));
        scene.run_until(100, |scene| scene.arrivals() == 1);
        assert_eq!(riders(&scene), ids[1..]);
        (0..3).for_each(|z| scene.order(ids[z], Order::Go(stage.tile(0, z as i32).into())));
        scene.run_until(600, |scene| scene.arrivals() == 4);
    });
}
