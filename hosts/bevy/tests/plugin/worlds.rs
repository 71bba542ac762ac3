use bevy_app::FixedUpdate;
use bevy_ecs::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::graph::DoorState;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::store::MemoryStore;
use wayworld::stream::StreamSettings;
use wayworld::terrain::{DeclaredDoor, MaterialId, TerrainInfo, Voxels};
use wayworld::world::{Event as WorldEvent, WorldBuilder};
use wayworld::{NavigatorSettings, World};
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

/// A pack of a bridge, one voxel wide, with a shut gate.
fn packed() -> WorldBuilder {
    let gate = DeclaredDoor::new("gate").with_box([3, 0, 0], [3, 1, 0]).with_closed(true);
    let mut voxels = Voxels::new(TerrainInfo::default().with_door(gate));
    voxels.fill([0, -1, 0], [6, -1, 0], MaterialId::GROUND).unwrap();
    let store = MemoryStore::new();
    Bake::new(&voxels, &BakeSettings::default()).write(&store).unwrap();
    let streaming = StreamSettings::default().with_lockstep_commits(Some(2));
    World::builder(Pack::open(store).unwrap())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
}

#[test]
fn entities_wait_for_a_pack_whose_doors_get_entities() {
    let mut game = Game::empty();
    let agent = game.add((at(0, 0), NavGoal::to([6, 0, 0])));
    game.run(3);
    game.insert_resource(Wayworld::new(packed().build().unwrap()));
    game.run(60);
    let [gate] = game.all::<NavDoor>()[..] else { panic!("the level has one door") };
    assert_eq!(game.get::<Name>(gate).unwrap().as_str(), "gate");
    assert!(game.heard::<WorldMessage>().iter().any(|it| matches!(it.0, WorldEvent::Region(_))));
    assert!(game.point(agent).x < 3.0);
    game.get_mut::<NavDoor>(gate).unwrap().set_state(DoorState::Open);
    game.finish_goal(agent);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn the_games_entities_move_to_a_new_world_and_the_levels_go() {
    let mut game = Game::new(packed());
    let [stays, goes] = [0, 1].map(|x| game.add((at(x, 0), NavGoal::to([6, 0, 0]))));
    game.run(5);
    game.despawn(goes);
    game.insert_resource(Wayworld::new(level(ROOMS).build().unwrap()));
    game.finish_goal(stays);
    assert_eq!(game.state(stays).place(), Some([6, 0, 0].into()));
    assert_eq!((game.all::<NavDoor>().len(), game.wayworld().crowd().agents().count()), (0, 1));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_world_can_be_taken_out_and_put_back() {
    let mut game = Game::new(packed());
    let (agent, camera) = (game.add((at(0, 0), NavAgent::default())), game.add(Watcher::Focus(4)));
    game.run(5);
    let wayworld = game.remove_resource::<Wayworld>().unwrap();
    game.despawn(camera);
    game.run(2);
    assert!(game.all::<NavDoor>().is_empty() && !game.contains_resource::<Slots>());

    game.insert_resource(wayworld);
    game.entity_mut(agent).insert(NavGoal::to([2, 0, 0]));
    game.finish_goal(agent);
    assert_eq!((game.all::<NavDoor>().len(), game.all::<NavAgent>()), (1, vec![agent]));
    let wayworld = game.wayworld();
    assert_eq!((wayworld.crowd().agents().count(), wayworld.watchers().count()), (1, 0));
    assert_eq!(game.resource::<Slots>().read("world.agents"), Ok(1));
}

#[test]
fn a_condition_on_the_tick_holds_agents_still() {
    #[derive(Resource)]
    struct Paused;

    let mut game = Game::new(level(ROOMS));
    game.app
        .configure_sets(FixedUpdate, WayworldSystems::Tick.run_if(not(resource_exists::<Paused>)));
    let agent = game.add((at(0, 1), NavGoal::to([6, 0, 1])));
    game.run(8);
    game.insert_resource(Paused);
    game.run(1);
    let before = game.point(agent);
    game.run(5);
    assert_eq!((game.point(agent), game.wayworld().ticks()), (before, 8));
    game.remove_resource::<Paused>();
    game.finish_goal(agent);
}
