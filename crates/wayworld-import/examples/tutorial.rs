//! The program of `docs/tutorial.md`. In the checkout's root: `cargo run --example tutorial`

use wayworld::crowd::{Agent, AgentEventKind, Occupant, Order, Status, StuckReason};
use wayworld::graph::DoorState;
use wayworld::{World, bake::BakeSettings, world::Event};

fn main() -> wayworld::Result<()> {
    let level = wayworld_import::open("samples/house.glb", &Default::default())?;
    let mut world = World::builder_for(level, &BakeSettings::default()).build()?;

    let brass = world.key_named("brass").expect("a door's name has this key");
    let guard = world.spawn(Agent::at([8.0, 0.0, -7.0]).with_keys(brass))?;
    let mut posts = [[14.0, 0.0, 2.0], [8.0, 0.0, -7.0]].into_iter().cycle();
    world.go(guard, posts.next().unwrap())?;

    let study = world.door_named("Door_Study_key_brass").expect("the house has this door");
    let hero = world.spawn(Agent::at([3.6, 0.0, 4.0]))?;
    world.go(hero, [11.0, 0.0, -6.4])?;

    let dog = world.spawn(Agent::at([0.0, 0.0, 3.0]).with_speed(2.5))?;
    world.order(dog, Order::Follow(Occupant::Agent(hero), 1.2))?;

    for _ in 0..600 {
        world.tick();
        for event in world.events().to_vec() {
            let Event::Agent(event) = event else { continue };
            match event.kind {
                AgentEventKind::Arrived if event.agent == guard => {
                    world.go(guard, posts.next().unwrap())?;
                }
                AgentEventKind::EnteredDoor(door) if door == study && event.agent == guard => {
                    world.set_door(study, DoorState::Open)?;
                }
                AgentEventKind::Stuck(StuckReason::Door(_)) => println!("The hero is locked out"),
                _ => {}
            }
        }
        for agent in world.crowd().agents() {
            let pose = agent.pose(1.0);
            draw(pose.position, pose.heading, agent.velocity());
        }
    }

    assert_eq!(world.crowd().agent(hero)?.status(), Status::Idle);
    for (name, agent) in [("hero", hero), ("dog", dog)] {
        let [x, _, z] = world.crowd().agent(agent)?.pose(1.0).position;
        assert!(x > 7.0 && z < -4.0, "the {name} is not in the study");
        println!("The {name} is in the study, at {x:.1}, {z:.1}");
    }
    Ok(())
}

/// A game moves, turns and animates its model here.
fn draw(_position: [f64; 3], _heading: f32, _velocity: [f64; 3]) {}

#[test]
fn it_runs() -> wayworld::Result<()> {
    std::env::set_current_dir("../..").unwrap();
    main()
}
