//! Discs in whole worlds: on threads, in saves and recordings, and as clients see them.

use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, AgentId, Formation, GroupOrder, Movement, Occupant, Order};
use wayworld::graph::{Link, LinkKind, Obstacle};
use wayworld::world::{Feed, Replayed, Role, Save, WorldBuilder};
use wayworld::{Workers, World};

use super::{apart, floor, wall};
use crate::bodies::estate;
use crate::bodies::scene::{Scene, between};
use crate::harness::{Dice, for_seeds};

fn builder(scene: &Scene) -> WorldBuilder {
    World::builder_for(scene.mesh(), &BakeSettings::default()).with_all_loaded()
}

/// One tick of a game that gives every kind of order. Some are refused, in every twin alike.
fn play(world: &mut World, scene: &Scene, seed: u64) {
    let dice = &mut Dice(seed << 20 | world.ticks());
    let [point, other] =
        [0; 2].map(|_| scene.to_world([between(dice, 0.5, 9.5), 0.0, between(dice, 0.5, 9.5)]));
    let ids = Vec::from_iter(world.crowd().agents().map(|agent| agent.id()));
    let movement = dice.pick(&[
        Movement::Auto,
        Movement::Auto,
        Movement::Auto,
        Movement::Stepping,
        Movement::Driven,
    ]);
    let [id, second] = [0; 2].map(|_| ids.get(dice.below(ids.len().max(1))).copied());
    _ = match (dice.below(60), id.zip(second).filter(|_| ids.len() >= 14)) {
        (_, None) => {
            world.spawn(Agent::at(point).with_movement(movement).with_speed(2.0)).map(drop)
        }
        (0..8, Some((id, _))) => world.go(id, point),
        (8, Some((id, target))) => world.order(id, Order::Follow(Occupant::Agent(target), 1.0)),
        (9, Some((id, _))) => world.order(id, Order::Move([between(dice, -2.0, 2.0), 0.0, 1.0])),
        (10, Some((id, _))) => {
            world.order(id, if dice.one_in(2) { Order::Hold } else { Order::Stop })
        }
        (11, Some((id, _))) => world.order(id, Order::TeleportTo(point)),
        (12, Some((id, _))) => world.order(id, Order::SetPosition(point)),
        (13, Some((id, _))) => world.despawn(id),
        (14, _) => world.order_group(
            &ids[..6],
            GroupOrder::to(point).with_formation(Formation::Box).with_keeping_together(true),
        ),
        (15, _) => world.set_occupant_at(Occupant::Entity(dice.below(2) as u64), point),
        (16, _) if dice.one_in(3) => {
            world.add_obstacle(Obstacle::cylinder(0.3, 1.5).at(point)).map(drop)
        }
        (17, _) if dice.one_in(2) => {
            world.add_link(Link::new(LinkKind::Jump, point, other)).map(drop)
        }
        _ => Ok(()),
    };
    world.tick();
    let failure =
        world.events().iter().find(|event| matches!(event, wayworld::world::Event::Failed(_)));
    assert!(failure.is_none(), "{failure:?}");
}

#[test]
fn a_restored_twin_and_a_replay_have_the_same_hashes() {
    for_seeds(6, check_twin_and_replay);
}

#[test]
fn a_restored_twin_keeps_a_disc_that_waits_on_a_link_or_is_crushed() {
    [14, 20].into_iter().for_each(check_twin_and_replay);
}

fn check_twin_and_replay(seed: u64) {
    let dice = &mut Dice(seed);
    let solids = estate(dice);
    let scene = Scene::new(dice, solids);
    let mut world = builder(&scene).with_recording("an estate").build().unwrap();
    let mut twin = None;
    for tick in 0..900 {
        if tick % 100 == 37 {
            let save = Save::from_bytes(&world.save().unwrap().to_bytes().unwrap()).unwrap();
            twin = Some(builder(&scene).restore(&save).unwrap());
        }
        play(&mut world, &scene, seed);
        if let Some(twin) = &mut twin {
            play(twin, &scene, seed);
            assert_eq!(twin.state_hash(), world.state_hash(), "tick {tick}");
            assert!(
                twin.crowd()
                    .agents()
                    .map(|it| it.pose(0.5))
                    .eq(world.crowd().agents().map(|it| it.pose(0.5)))
            );
        }
    }
    assert!(world.crowd().stats().arrivals > 5);
    let mut replay = builder(&scene).replay(world.recording().unwrap().clone()).unwrap();
    (0..900).for_each(|tick| assert_eq!(replay.tick().unwrap(), Replayed::Same, "tick {tick}"));
}

#[test]
fn a_dense_crowd_has_the_same_hash_at_any_number_of_threads() {
    let scene = Scene::new(&mut Dice(1), vec![floor(20.0, 20.0), wall([0.0, 1.0], [-8.0, 8.0])]);
    let hashes = [1, 2, 5].map(|threads| {
        Workers::new(threads).unwrap().run(|| {
            let mut world = builder(&scene).build().unwrap();
            for at in 0..1800 {
                let [x, z] = [at / 45 - 20, at % 45 - 22].map(|it| 0.7 * f64::from(it));
                let id = world.spawn(Agent::at(scene.to_world([x, 0.0, z]))).unwrap();
                world.go(id, scene.to_world([-z, 0.0, x])).unwrap();
            }
            (0..80).for_each(|_| world.tick());
            world.state_hash()
        })
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn a_client_draws_a_disc_where_its_server_does() {
    let scene = Scene::new(&mut Dice(3), vec![floor(6.0, 6.0), wall([0.0, 0.3], [-6.0, 2.0])]);
    let mut server = builder(&scene).build().unwrap();
    let mut client = builder(&scene).with_role(Role::Client).build().unwrap();
    let id: AgentId = server.spawn(Agent::at(scene.to_world([-4.0, 0.0, -3.0]))).unwrap();
    let mut feed = Feed::new(&server, None);
    for tick in 0..260 {
        if tick == 10 {
            server.go(id, scene.to_world([4.0, 0.0, -3.0])).unwrap();
        }
        server.tick();
        client.apply_delta(&feed.next(&server, scene.to_world([0.0; 3]), 20.0).unwrap()).unwrap();
        client.tick();
        for fraction in [0.5, 1.0] {
            let seen = client.remote_agents().next().unwrap().pose(fraction).position;
            assert!(
                apart(seen, server.crowd().agent(id).unwrap().pose(fraction).position) < 0.003,
                "tick {tick}"
            );
        }
    }
    assert_eq!(server.crowd().stats().arrivals, 1);
}
