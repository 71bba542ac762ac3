//! Followers, pursuers and attackers.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::AgentEventKind::{Arrived, Resumed, Stuck};
use wayworld::crowd::{Agent, AgentId, CrowdSettings, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Link, LinkKind};
use wayworld::terrain::TileMap;

use super::{Scene, drawn, rows, stepper};
use crate::harness::Twin;
use crate::oracle::Stuff;
use crate::scenarios::on_every_stage;

impl Scene {
    fn follow(&mut self, agent: Agent, target: AgentId, range: f64) -> AgentId {
        let id = self.spawn(agent);
        self.order(id, Order::Follow(Occupant::Agent(target), range));
        id
    }

    fn point(&self, id: AgentId) -> [f64; 3] {
        self.crowd.agent(id).unwrap().pose(1.0).position
    }

    fn gap(&self, a: AgentId, b: AgentId) -> f64 {
        let (a, b) = (self.point(a), self.point(b));
        (a[0] - b[0]).hypot(a[2] - b[2])
    }

    /// Ticks once, and gives an agent's speed in that tick.
    fn measure_speed(&mut self, id: AgentId) -> f64 {
        let before = self.point(id);
        self.tick();
        let after = self.point(id);
        (after[0] - before[0]).hypot(after[2] - before[2]) * 20.0
    }

    #[track_caller]
    fn assert_at_rest(&mut self) {
        let before = (self.trails.clone(), self.events.len());
        self.run(200);
        assert!(before == (self.trails.clone(), self.events.len()), "they still move");
    }

    /// The widest angle at `target` that has none of `ids` in it, in degrees.
    fn widest_opening(&self, target: AgentId, ids: &[AgentId]) -> f64 {
        let [x, _, z] = self.point(target);
        let bearing = |&id| (self.point(id)[0] - x).atan2(self.point(id)[2] - z).to_degrees();
        let mut bearings = Vec::from_iter(ids.iter().map(bearing));
        bearings.sort_by(f64::total_cmp);
        bearings.push(bearings[0] + 360.0);
        bearings.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
    }
}

#[test]
fn followers_surround_a_still_target_and_come_to_rest() {
    on_every_stage(|stage| {
        for (count, range, farthest, opening) in
            [(4, 2.0, 2.0, 360.0), (4, 0.0, 1.5, 125.0), (50, 3.0, 6.0, 45.0)]
        {
            for order in [Order::Hold, Order::Stop] {
                let mut scene = drawn(stage, &rows(32, 21, |_, _| false));
                let target = scene.spawn(Agent::at(stage.tile(22, 10)));
                scene.order(target, order);
                let ids = Vec::from_iter((0..count).map(|at| {
                    scene.follow(Agent::at(stage.tile(at / 15, at % 15)), target, range)
                }));
                scene.run(600);
                scene.assert_at_rest();
                assert_eq!(scene.trails[&target].len(), 1, "the target was pushed");
                for &id in &ids {
                    assert!(scene.events_of(id).contains(&Arrived));
                    assert!(scene.gap(id, target) <= farthest, "{}", scene.gap(id, target));
                }
                // One that is pushed far from its station arrives once more.
                assert!(scene.events.len() <= ids.len() * 6 / 5, "{}", scene.events.len());
                assert_eq!(scene.events.len(), scene.arrivals());
                let widest = scene.widest_opening(target, &ids);
                assert!(widest <= opening, "{widest} degrees between {count}");
            }
        }
    });
}

#[test]
fn wide_attackers_stand_in_rings_by_their_radii() {
    let row = ".".repeat(70);
    let settings = BakeSettings::default().with_body(Body::new("ogre").with_radius(1.5));
    let world = Navigator::bake(TileMap::from_rows(&[row.as_str(); 50]).unwrap(), &settings);
    let mut scene = Scene::new(world.unwrap(), CrowdSettings::default());
    let target = scene.spawn(stepper([50, 0, 25]));
    let ids = Vec::from_iter(
        (0..12).map(|at| scene.follow(stepper([4 + at / 6 * 5, 0, 5 + at % 6 * 8]), target, 0.0)),
    );
    scene.run(900);
    scene.assert_at_rest();
    for (at, &id) in ids.iter().enumerate() {
        assert!((2.5..11.0).contains(&scene.gap(id, target)), "{}", scene.gap(id, target));
        assert!(ids[..at].iter().all(|&other| scene.gap(id, other) > 2.5));
    }
    assert!(scene.widest_opening(target, &ids) < 120.0);
}

#[test]
fn one_from_an_outer_ring_takes_the_place_of_one_who_has_gone() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(12, 1, |_, _| false));
        let target = scene.spawn(Agent::at(stage.tile(11, 0)));
        let ids = [2, 1, 0].map(|x| scene.follow(Agent::at(stage.tile(x, 0)), target, 0.0));
        scene.run(300);
        assert_eq!(ids.map(|id| scene.place(id)), [10, 9, 8].map(|x| stage.tile(x, 0)));
        assert!(scene.events.iter().all(|it| it.is_short_of_goal == (it.agent != ids[0])));
        scene.crowd.despawn(ids[0]).unwrap();
        scene.run_until(200, |scene| scene.place(ids[1]) == stage.tile(10, 0));
    });
}

#[test]
fn a_follower_ends_on_its_targets_side_of_a_wall() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(11, 8, |x, z| x == 5 && z < 7));
        let prey = scene.spawn(Agent::at(stage.tile(4, 1)));
        let hunter = scene.follow(Agent::at(stage.tile(4, 0)), prey, 3.0);
        scene.run(20);
        assert_eq!(scene.trails[&hunter].len(), 1);
        scene.order(prey, Order::Teleport(stage.tile(6, 0)));
        scene.run_until(200, |scene| scene.arrivals() == 2);
        assert!(scene.place(hunter).x > stage.tile(5, 0).x && scene.gap(hunter, prey) <= 3.0);
        scene.assert_at_rest();
    });
}

#[test]
fn a_companion_matches_its_leaders_speed() {
    on_every_stage(|stage| {
        for (speed, is_entity) in [(1.0, false), (2.5, false), (2.0, true)] {
            let mut scene = drawn(stage, &rows(60, 20, |_, _| false));
            let leader = scene.spawn(Agent::at(stage.tile(4, 3)).with_speed(speed));
            let dog = scene.follow(Agent::at(stage.tile(1, 3)).with_speed(6.0), leader, 3.0);
            if is_entity {
                scene.order(dog, Order::Follow(Occupant::Entity(1), 3.0));
            } else {
                scene.order(leader, Order::Go(stage.tile(58, 17).into()));
            }
            for tick in 0..400 {
                let entity = stage.tile(5 + tick / 10, 5);
                scene.crowd.occupancy_mut().set(Occupant::Entity(1), entity).unwrap();
                let ours = scene.measure_speed(dog);
                if tick == 100 {
                    assert_eq!(scene.events.pop().map(|event| event.kind), Some(Arrived));
                    scene.events.clear();
                } else if tick > 100 {
                    assert_eq!(scene.events, []);
                    assert!((0.5..1.5).contains(&(ours / speed)), "{ours} for {speed} at {tick}");
                    assert!(is_entity || scene.gap(dog, leader) < 3.5);
                }
            }
            scene.run(1000);
            scene.assert_at_rest();
        }
    });
}

#[test]
fn a_pursuer_aims_ahead_and_keeps_to_its_own_speed() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(90, 36, |_, _| false));
        let prey = scene.spawn(Agent::at(stage.tile(0, 0)).with_speed(4.0));
        scene.order(prey, Order::Go(stage.tile(89, 0).into()));
        let hunter = scene.follow(Agent::at(stage.tile(40, 30)).with_speed(3.5), prey, 0.0);
        // It is the slower, so it would never catch up from behind.
        for _ in 0..260 {
            let speed = scene.measure_speed(hunter);
            assert!(speed <= 3.5 * 1.01, "{speed}");
        }
        assert_eq!(scene.events_of(hunter).first(), Some(&Arrived));
    });
}

#[test]
fn followers_get_as_near_as_they_can_to_one_on_a_table() {
    on_every_stage(|stage| {
        let boxes =
            [([0, 0, 0], [24, 0, 10], Stuff::Ground), ([18, 1, 4], [20, 2, 6], Stuff::Ground)];
        let mut scene = Scene::new(Twin::new(stage.boxes(&boxes), false).world, Default::default());
        let player = scene.spawn(Agent::at(stage.at([19, 3, 5])));
        let ids = [3, 4, 5, 6].map(|z| scene.follow(Agent::at(stage.at([0, 1, z])), player, 1.0));
        scene.run(400);
        scene.assert_at_rest();
        for id in ids {
            assert_eq!(scene.events_of(id), [Stuck(StuckReason::Unreachable)]);
            assert!(scene.gap(id, player) < 4.5, "{}", scene.gap(id, player));
        }
        assert!(ids.iter().any(|&id| scene.gap(id, player) < 2.1));
        let ladder = Link::new(LinkKind::Ladder, stage.at([21, 1, 5]), stage.at([20, 3, 5]));
        scene.world.add_link(ladder).unwrap();
        scene.run_until(400, |scene| ids.iter().all(|&id| scene.status(id) == Status::Idle));
        assert!(ids.iter().all(|&id| scene.events_of(id)[1] == Resumed));
        assert!(ids.iter().any(|&id| scene.place(id).y == scene.place(player).y));
    });
}
