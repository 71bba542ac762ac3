//! The README's program. In the checkout's root: `cargo run --example walk`

use wayworld::World;
use wayworld::crowd::{Agent, Status};

fn main() -> wayworld::Result<()> {
    let level = wayworld_import::open("samples/house.glb", &Default::default())?;
    let mut world = World::builder_for(level, &Default::default()).build()?;
    let guest = world.spawn(Agent::at([3.6, 0.0, 4.0]))?; // In metres, with Y up.
    let cook = world.spawn(Agent::at([9.0, 0.0, -2.0]))?;
    world.go(guest, [4.8, 2.8, -6.8])?; // Upstairs.
    world.go(cook, [3.6, 0.0, 4.0])?;
    for _ in 0..400 {
        world.tick(); // 20 times a second.
        println!("{:.2?}", world.crowd().agent(guest)?.pose(1.0).position);
    }
    assert!(world.crowd().agents().all(|agent| agent.status() == Status::Idle));
    Ok(())
}

#[test]
fn it_runs() -> wayworld::Result<()> {
    std::env::set_current_dir("../..").unwrap();
    main()
}
