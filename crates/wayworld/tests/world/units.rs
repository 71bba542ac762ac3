//! Speeds and radii are in world units, whatever the cell.

use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, Order, Status};
use wayworld::space::RegionKey;
use wayworld::stream::{InterestSettings, ObserverKind, StreamSettings};
use wayworld::terrain::{MaterialId, TerrainInfo, Voxels};
use wayworld::world::{Watch, WorldBuilder};
use wayworld::{NavigatorSettings, World};

fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.tick());
}

/// A strip of 1,100 cells along X, which has three regions.
fn strip(cell: f64) -> WorldBuilder {
    let mut level = Voxels::new(TerrainInfo::default().with_voxel_size(cell));
    level.fill([0, -1, 0], [1099, -1, 1], MaterialId::GROUND).unwrap();
    World::builder_for(level, &BakeSettings::default())
}

#[test]
fn a_walk_takes_its_length_over_the_speed_at_any_cell() {
    for cell in [0.25, 1.0, 2.0] {
        let mut world = strip(cell).with_all_loaded().build().unwrap();
        assert_eq!(world.crowd().default_speed(), 4.0 * cell);
        let agent = world.spawn(Agent::at([0, 0, 0]).with_speed(5.0)).unwrap();
        world.go(agent, [(10.0 / cell) as i32, 0, 0]).unwrap();
        run(&mut world, 38);
        assert_eq!(world.crowd().agent(agent).unwrap().status(), Status::Walking, "{cell}");
        run(&mut world, 4);
        assert_eq!(world.crowd().agent(agent).unwrap().status(), Status::Idle, "{cell}");

        world.order(agent, Order::SetSpeed(160.0 * cell)).unwrap();
        assert_eq!(world.crowd().agent(agent).unwrap().speed(), 160.0 * cell);
        let error = world.order(agent, Order::SetSpeed(161.0 * cell)).unwrap_err().to_string();
        assert!(error.contains(&format!("to {} world units", 160.0 * cell)), "{error}");
    }
}

#[test]
fn a_preset_loads_as_many_regions_at_any_cell() {
    for cell in [0.2, 1.0, 4.0] {
        let lockstep = StreamSettings::default().with_lockstep_commits(Some(1));
        let builder =
            strip(cell).with_navigator(NavigatorSettings::default().with_streaming(lockstep));
        let mut world = builder.with_interest(InterestSettings::client()).build().unwrap();
        world.watch(Watch::Player([200.0 * cell, 0.1, 0.1])).unwrap();
        run(&mut world, 12);
        let loaded = [0, 1, 2].map(|x| world.is_loaded(RegionKey::new(x, 0, 0)));
        assert_eq!(loaded, [true, true, false], "{cell}");
    }
}

#[test]
fn a_radius_reaches_as_far_at_any_cell() {
    for (cell, regions) in [(0.25, 3), (0.5, 2), (1.0, 1)] {
        for watch in [Watch::Player([0.1; 3]), Watch::Focus([0.1; 3], 300)] {
            let interest = InterestSettings::client().with_radius(ObserverKind::Player, 300);
            let lockstep = StreamSettings::default().with_lockstep_commits(Some(1));
            let navigator = NavigatorSettings::default().with_streaming(lockstep);
            let builder = strip(cell).with_interest(interest).with_navigator(navigator);
            let mut world = builder.build().unwrap();
            world.watch(watch).unwrap();
            run(&mut world, 12);
            let loaded = (0..3).filter(|&x| world.is_loaded(RegionKey::new(x, 0, 0)));
            assert_eq!(loaded.count(), regions, "{cell} {watch:?}");
        }
    }
}
