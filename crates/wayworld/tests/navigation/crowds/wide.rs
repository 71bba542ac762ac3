//! Stepping agents that are wider than a cell, with every tick held to their footprints.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::crowd::{AgentId, CrowdSettings, Movement, Occupant, Order, Status, StuckReason};
use wayworld::search::{Profile, Walker};
use wayworld::space::Lattice;
use wayworld::terrain::TileMap;

use super::{Scene, rows, stepper};
use crate::harness::{Dice, for_seeds};

const TANK_RADIUS: f64 = 2.5;

struct Battle {
    scene: Scene,
    tank: Walker,
}

impl Battle {
    fn on_both_lattices(rows: &[String], test: impl Fn(Self)) {
        for lattice in [Lattice::Square, Lattice::Hex] {
            println!("{lattice:?}");
            let bodies = [Body::new("soldier"), Body::new("tank").with_radius(TANK_RADIUS)];
            let settings = BakeSettings::default().with_lattice(lattice).with_bodies(bodies);
            let level = TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str)));
            let mut world = Navigator::bake(level.unwrap(), &settings).unwrap();
            let tank =
                Walker::new(world.add_profile(&Profile::new(BodyId::from_index(1))).unwrap());
            test(Self {
                scene: Scene::new(
                    world,
                    CrowdSettings::default().with_movement(Movement::Stepping),
                ),
                tank,
            });
        }
    }

    fn add(&mut self, is_tank: bool, [x, z]: [i32; 2], goal: Option<[i32; 2]>) -> AgentId {
        let walker = if is_tank { self.tank } else { Walker::default() };
        let id = self.scene.spawn(stepper([x, 0, z]).with_walker(walker));
        goal.inspect(|&[x, z]| self.scene.order(id, Order::Go([x, 0, z].into())));
        id
    }

    /// Runs until so many have arrived. No tank may ever overlap anyone.
    #[track_caller]
    fn fight(&mut self, most: usize, arrivals: usize) -> usize {
        let (tank, lattice) = (self.tank, self.scene.world.grid().lattice());
        self.scene.run_until(most, |scene| {
            for own in scene.crowd.agents().filter(|agent| agent.walker() == tank) {
                for other in scene.crowd.agents().filter(|other| other.id() != own.id()) {
                    let least =
                        TANK_RADIUS + if other.walker() == tank { TANK_RADIUS } else { 0.5 };
                    let gap = lattice.distance(own.place().column(), other.place().column());
                    assert!(
                        gap > least - 0.01,
                        "{} is in the tank at {}",
                        other.place(),
                        own.place()
                    );
                    let [a, b] = [own, other].map(|agent| agent.pose(1.0).position);
                    assert!((a[0] - b[0]).hypot(a[2] - b[2]) > least - 1.0, "{a:?} and {b:?}");
                }
            }
            scene.arrivals() == arrivals
        })
    }
}

#[test]
fn two_hundred_soldiers_and_a_tank_gather_at_one_point() {
    for start in [[45, 20], [30, 20], [4, 20]] {
        Battle::on_both_lattices(&rows(60, 41, |_, _| false), |mut battle| {
            battle.add(true, start, Some([45, 20]));
            (0..200)
                .for_each(|at| _ = battle.add(false, [8 + at / 20, 10 + at % 20], Some([45, 20])));
            battle.fight(1200, 201);
            battle.scene.run(400);
            let trails = battle.scene.trails.clone();
            battle.scene.run(200);
            assert!(trails == battle.scene.trails, "they still move");
        });
    }
}

#[test]
fn a_tank_parts_a_crowd_and_those_with_goals_go_back() {
    Battle::on_both_lattices(&rows(60, 45, |_, _| false), |mut battle| {
        let places = Vec::from_iter((0..200).map(|at| [20 + at / 20 * 2, 3 + at % 20 * 2]));
        let ids = Vec::from_iter(places.iter().map(|&at| battle.add(false, at, Some(at))));
        battle.fight(20, 200);
        battle.add(true, [4, 22], Some([55, 22]));
        assert!(battle.fight(1200, 201) < 3 * 255);
        let is_home = |scene: &Scene| {
            ids.iter().zip(&places).all(|(&id, &[x, z])| scene.place(id) == [x, 0, z].into())
        };
        battle.scene.run_until(1500, is_home);
    });
}

#[test]
fn nobody_is_spawned_teleported_or_grown_into_a_footprint() {
    Battle::on_both_lattices(&rows(40, 40, |_, _| false), |mut battle| {
        let ids = Vec::from_iter((0..40).map(|at| battle.add(at % 8 == 3, [20, 20], None)));
        battle.fight(1, 0);
        battle.scene.order(ids[0], Order::Teleport(battle.scene.place(ids[3])));
        battle.scene.order(ids[1], Order::SetWalker(battle.tank));
        battle.scene.order(ids[11], Order::SetWalker(Walker::default()));
        battle.fight(1, 0);
        let place = battle.scene.place(ids[19]);
        battle.scene.crowd.despawn(ids[19]).unwrap();
        let soldier = battle.add(false, [place.x + 1, place.z], None);
        assert_eq!(battle.scene.place(soldier).x, place.x + 1);
    });
}

#[test]
fn tanks_and_soldiers_cross_a_field_with_a_gap() {
    for_seeds(3, |seed| {
        let level = rows(70, 50, |x, z| x == 35 && !(17..33).contains(&z));
        Battle::on_both_lattices(&level, |mut battle| {
            let dice = &mut Dice(seed);
            for at in 0..68 {
                let [near, far] = [0, 0].map(|_| [dice.range(4..=25), dice.range(4..=45)]);
                let far = if at < 8 { [8, 6 + 5 * at] } else { far };
                let flip = |[x, z]: [i32; 2], flips| [if flips { 69 - x } else { x }, z];
                battle.add(at < 8, flip(near, at % 2 == 0), Some(flip(far, at % 2 == 1)));
            }
            battle.fight(3000, 68);
        });
    });
}

#[test]
fn an_idle_tank_leaves_a_passage_and_a_holding_one_is_named() {
    for (is_tank, holds, rows_open) in
        [(false, false, 10..15), (true, false, 9..17), (true, true, 9..17)]
    {
        let level = rows(50, 25, |x, z| (20..30).contains(&x) && !rows_open.contains(&z));
        Battle::on_both_lattices(&level, |mut battle| {
            // Five rows of hexagons are too narrow for a tank.
            if !is_tank && battle.scene.world.grid().lattice() == Lattice::Hex {
                return;
            }
            let blocker = battle.add(true, [25, 12], None);
            battle.scene.order(blocker, if holds { Order::Hold } else { Order::Stop });
            let walker = battle.add(is_tank, [5, 12], Some([45, 12]));
            if holds {
                battle.scene.run(200);
                let reason = StuckReason::Blocked(Occupant::Agent(blocker));
                assert_eq!(battle.scene.status(walker), Status::Stuck(reason));
            } else {
                battle.fight(1000, 1);
            }
        });
    }
}

#[test]
fn a_tank_keeps_its_whole_width_off_an_entity() {
    Battle::on_both_lattices(&rows(40, 21, |_, _| false), |mut battle| {
        battle.scene.crowd.occupancy_mut().set(Occupant::Entity(1), [20, 0, 11]).unwrap();
        let tank = battle.add(true, [4, 10], Some([35, 10]));
        battle.fight(400, 1);
        let lattice = battle.scene.world.grid().lattice();
        let trail = &battle.scene.trails[&tank];
        assert!(trail.iter().all(|at| lattice.distance(at.column(), [20, 11].into()) > 2.99));
    });
}
