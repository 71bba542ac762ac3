//! Soldiers, jeeps and tanks cross a valley by the passes that they fit, while buildings go up.
//!
//! In the checkout's root: `cargo run --example rts`

use std::slice;

use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, Formation, GroupOrder, Movement, Status};
use wayworld::search::{Profile, Request, Search, Walker};
use wayworld::{Result, World, graph::Obstacle};
use wayworld_import::{ImportOptions, MaterialRules};

/// Lengths are in metres, and times in seconds.
struct Squad {
    name: &'static str,
    radius: f64,
    speed: f64,
    turn_rate: f64,
    count: u32,
    /// The Z at which it starts in the west, and ends in the east.
    z: f64,
}

const SQUADS: [Squad; 3] = [
    Squad { name: "soldier", radius: 0.4, speed: 2.5, turn_rate: 10.0, count: 24, z: 14.0 },
    Squad { name: "jeep", radius: 1.2, speed: 5.0, turn_rate: 3.0, count: 6, z: 30.0 },
    Squad { name: "tank", radius: 2.4, speed: 3.0, turn_rate: 1.0, count: 4, z: 62.0 },
];
/// The first would close the only pass that tanks fit.
const BUILDING_SITES: [[f64; 3]; 3] = [[80.0, 2.0, 78.0], [115.0, 2.0, 65.0], [105.0, 2.0, 18.0]];

fn main() -> Result<()> {
    let options = ImportOptions::default()
        .with_vertical_scale(25.5)
        .with_surface_image("samples/valley-roads.png")
        .with_rules(MaterialRules::parse("#ff0000 = road cost 0.8\n#00ff00 = ground")?);
    let level = wayworld_import::open("samples/valley.png", &options)?;
    let bodies = SQUADS.map(|squad| Body::human(squad.name).with_radius(squad.radius));
    let settings = BakeSettings::default().with_bodies(bodies);
    let mut world = World::builder_for(level, &settings).build()?;

    let mut crossings = Vec::new();
    for Squad { name, radius, speed, turn_rate, count, z } in SQUADS {
        let profile = Profile::new(settings.body_named(name).unwrap()).with_speed_by_cost(true);
        let walker = Walker::new(world.add_profile(&profile)?);
        let mut units = Vec::new();
        for index in 0..count {
            let [rank, file] = [index / 3, index % 3].map(|it| f64::from(it) * 3.0 * radius);
            let at = [8.0 + rank, 2.0, z + file];
            let unit = Agent::at(at).with_walker(walker).with_movement(Movement::Steering);
            units.push(world.spawn(unit.with_speed(speed).with_turn_rate(turn_rate))?);
        }
        let goal = [145.0, 2.0, z];
        let order = GroupOrder::to(goal).with_formation(Formation::Box);
        world.order_group(&units, order.with_keeping_together(true))?;
        crossings.push(Request::new([8.0, 2.0, z], goal).with_walker(walker));
    }

    (0..100).for_each(|_| world.tick());
    let (mut search, mut built) = (Search::default(), Vec::new());
    for site in BUILDING_SITES {
        let building = Obstacle::cuboid([10.0, 8.0, 10.0]).at(site);
        if world.cut_off_by(slice::from_ref(&building), &crossings, &mut search)?.is_empty() {
            world.add_obstacle(building)?;
            built.push(site);
        }
    }
    assert_eq!(built, BUILDING_SITES[1..]);

    while world.crowd().agents().any(|unit| unit.status() != Status::Idle) {
        assert!(world.ticks() < 2_000, "{:?}", world.crowd().stats());
        world.tick();
    }
    assert!(world.crowd().agents().all(|unit| unit.pose(1.0).position[0] > 135.0));
    println!("All {} units arrived in {} ticks", world.crowd().stats().agents, world.ticks());
    Ok(())
}

#[test]
fn it_runs() -> Result<()> {
    std::env::set_current_dir("../..").unwrap();
    main()
}
