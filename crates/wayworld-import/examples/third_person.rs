//! A player walks into a house with a dog, pushes a crate against the kitchen's doorway, and goes
//! upstairs. The cook then has to come round by the garden.
//!
//! In the checkout's root: `cargo run --example third_person`

use wayworld::crowd::{Agent, AgentEventKind, AgentId, Occupant, Order, Status};
use wayworld::graph::Obstacle;
use wayworld::space::Transform;
use wayworld::{Result, World, bake::BakeSettings, world::Event};

/// In metres a second.
const WALKING_SPEED: f64 = 2.0;
const PUSHING_SPEED: f64 = 0.8;
/// The player pushes from this near the crate's middle.
const PUSHING_DISTANCE: f64 = 1.1;
/// The X at which the crate meets the wall. A game's physics would stop it there.
const CRATE_STOP: f64 = 6.3;
/// The X and Z of the points that the player heads for, in place of a gamepad.
const TOUR: [[f64; 2]; 7] =
    [[3.6, -0.9], [2.8, -2.0], [5.6, -2.0], [1.6, -1.0], [0.8, -2.0], [0.8, -6.6], [4.8, -6.8]];

fn main() -> Result<()> {
    let level = wayworld_import::open("samples/house.glb", &Default::default())?;
    let mut world = World::builder_for(level, &BakeSettings::default()).build()?;
    let seconds = 1.0 / f64::from(world.ticks_per_second());

    // A high acceleration makes the player answer the stick at once.
    let player = Agent::at([3.6, 0.0, 4.0]).with_speed(WALKING_SPEED).with_acceleration(15.0);
    let player = world.spawn(player)?;
    let dog = world.spawn(Agent::at([1.0, 0.0, 4.0]).with_speed(2.5))?;
    world.order(dog, Order::Follow(Occupant::Agent(player), 1.5))?;
    let cook = world.spawn(Agent::at([9.0, 0.0, -2.0]))?;
    let mut crate_at = [4.6, 0.5, -2.0];
    let obstacle = world.add_obstacle(Obstacle::cuboid([1.0; 3]).at(crate_at))?;

    let (mut tour, mut cooks_doors) = (TOUR.into_iter().peekable(), Vec::new());
    for _ in 0..600 {
        let [x, _, z] = position(&world, player)?;
        tour.next_if(|[to_x, to_z]| (to_x - x).hypot(to_z - z) < 0.3);
        let stick = tour.peek().map_or([0.0; 2], |[to_x, to_z]| unit([to_x - x, to_z - z]));

        let is_at_crate = (crate_at[0] - x).hypot(crate_at[2] - z) < PUSHING_DISTANCE;
        let is_pushing = is_at_crate && stick[0] > 0.9 && crate_at[0] < CRATE_STOP;
        let speed = if is_pushing { PUSHING_SPEED } else { WALKING_SPEED };
        world.order(player, Order::Move([stick[0] * speed, 0.0, stick[1] * speed]))?;
        if is_pushing {
            crate_at[0] += PUSHING_SPEED * seconds;
            world.move_obstacle(obstacle, Transform::at(crate_at))?;
            if crate_at[0] >= CRATE_STOP {
                world.go(cook, [4.0, 0.0, -5.0])?;
            }
        }

        world.tick();
        cooks_doors.extend(world.events().iter().filter_map(|event| match event {
            Event::Agent(event) if event.agent == cook => match event.kind {
                AgentEventKind::EnteredDoor(door) => Some(door),
                _ => None,
            },
            _ => None,
        }));
    }

    for (name, agent, floor) in [("player", player, 2.8), ("dog", dog, 2.8), ("cook", cook, 0.0)] {
        let position = position(&world, agent)?;
        println!("The {name} is at {position:.1?}");
        assert!((position[1] - floor).abs() < 0.1);
    }
    assert_eq!((tour.next(), world.crowd().agent(cook)?.status()), (None, Status::Idle));
    assert_eq!(cooks_doors, ["Door_Back", "Door_Front"].map(|it| world.door_named(it).unwrap()));
    Ok(())
}

fn position(world: &World, agent: AgentId) -> Result<[f64; 3]> {
    Ok(world.crowd().agent(agent)?.pose(1.0).position)
}

fn unit([x, z]: [f64; 2]) -> [f64; 2] {
    [x, z].map(|part| part / x.hypot(z))
}

#[test]
fn it_runs() -> Result<()> {
    std::env::set_current_dir("../..").unwrap();
    main()
}
