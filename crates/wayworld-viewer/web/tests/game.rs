//! A game that embeds the viewer, ticks its own world, and has occupants of its own.

use std::time::Duration;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, Occupant, Order};
use wayworld::graph::{Link, LinkKind, Obstacle};
use wayworld::search::{Profile, Walker};
use wayworld::terrain::{MaterialId, Voxels};
use wayworld::{Result, World};
use wayworld_viewer::{Viewer, ViewerSettings};

const PLAYER: Occupant = Occupant::Entity(7);

fn main() -> Result<()> {
    // A yard with a wall that only a scout gets past, a tower, and an island across a ditch.
    let mut level = Voxels::default();
    level.fill([0, 0, 0], [23, 0, 15], MaterialId::GROUND)?;
    level.fill([16, 1, 0], [16, 5, 15], MaterialId::WALL)?;
    level.fill([16, 1, 8], [16, 5, 8], MaterialId::AIR)?;
    level.fill([0, 1, 0], [2, 5, 2], MaterialId::GROUND)?;
    level.fill([4, 0, 18], [9, 0, 21], MaterialId::GROUND)?;
    let bodies = [Body::new("scout").with_jump(2.0), Body::new("ogre").with_radius(1.2)];
    let settings = BakeSettings::default().with_bodies(bodies);
    let mut world = World::builder_for(level, &settings).with_all_loaded().build()?;
    world.add_link(Link::new(LinkKind::Ladder, [3, 1, 1], [2, 6, 1]))?;
    world.add_obstacle(Obstacle::cylinder(0.8, 2.0).at([12.5, 2.0, 2.5]))?;
    world.set_occupant(Occupant::Static(3), Some([12, 1, 13].into()))?;
    let dog = world.spawn(Agent::at([2, 1, 8]))?;
    world.set_occupant_at(PLAYER, [8.5, 1.0, 8.5])?;
    let large =
        world.add_profile(&Profile::new(settings.body_named("ogre").expect("it is above")))?;
    let ogre = world.spawn(Agent::at([3, 1, 13]).with_walker(Walker::new(large)))?;
    world.go(ogre, [21, 1, 12])?;
    world.tick();
    world.order(dog, Order::Follow(PLAYER, 3.0))?;

    let port = std::env::args().nth(1).and_then(|port| port.parse().ok()).unwrap_or(0);
    let mut viewer = Viewer::start(&ViewerSettings::default().with_port(port).with_title("Game"))?;
    println!("{}", serde_json::json!({ "url": viewer.url() }));
    loop {
        world.tick();
        viewer.serve(&mut world);
        std::thread::sleep(Duration::from_millis(50));
    }
}
