//! Packs and level files as assets, in a folder that Bevy watches.

use std::fs;
use std::path::Path;
use std::time::Duration;

use bevy::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{Status, StuckReason};
use wayworld::graph::DoorState;
use wayworld::pipeline::Bake;
use wayworld::store::Folder;
use wayworld::terrain::{DeclaredDoor, MaterialId, TerrainInfo, Voxels};
use wayworld::world::WorldBuilder;
use wayworld_bevy::*;

use crate::game::{Game, at};

fn game_in(folder: &Path, level: &'static str) -> Game {
    let file_path = folder.canonicalize().unwrap().to_str().unwrap().to_owned();
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin { file_path, ..default() }));
    let mut game = Game::in_app(app, WayworldPlugin::default());
    let level = NavLevel::new(game.load_asset(level));
    game.insert_resource(level);
    game
}

/// Files are read and watched on other threads.
#[track_caller]
fn wait(game: &mut Game, is_done: impl Fn(&mut Game) -> bool) {
    game.until(|game| {
        std::thread::sleep(Duration::from_millis(10));
        is_done(game)
    });
}

/// Bakes a pier of this length, with a shut gate.
fn bake(folder: &Path, length: i32) {
    let gate = DeclaredDoor::new("gate").with_box([3, 0, 0], [3, 1, 0]).with_closed(true);
    let mut pier = Voxels::new(TerrainInfo::default().with_door(gate));
    pier.fill([0, -1, 0], [length - 1, -1, 0], MaterialId::GROUND).unwrap();
    Bake::new(&pier, &BakeSettings::default()).write(&Folder::new(folder.join("pier"))).unwrap();
}

#[test]
fn a_pack_streams_from_the_assets_and_a_new_bake_is_taken_up_in_play() {
    let folder = tempfile::tempdir().unwrap();
    bake(folder.path(), 7);
    let mut game = game_in(folder.path(), "pier/manifest.json");
    let agent = game.add((at(0, 0), NavGoal::to([6, 0, 0])));
    wait(&mut game, |game| {
        matches!(game.state(agent).status(), Status::Stuck(StuckReason::Door(_)))
    });
    let [gate] = game.all::<NavDoor>()[..] else { panic!("the level has one door") };
    game.get_mut::<NavDoor>(gate).unwrap().set_state(DoorState::Open);
    game.finish_goal(agent);

    game.entity_mut(agent).insert(NavGoal::to([11, 0, 0]));
    game.run(5);
    bake(folder.path(), 12);
    wait(&mut game, |game| game.point(agent) == at(11, 0).translation);
    assert_eq!(game.get::<NavDoor>(gate).unwrap().state(), DoorState::Open);
    assert_eq!((game.all::<NavDoor>(), game.all::<NavAgent>()), (vec![gate], vec![agent]));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_level_file_is_reloaded_and_a_bad_version_leaves_the_world_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("cellar.txt");
    fs::write(&file, "...#...\n").unwrap();
    let mut game = game_in(folder.path(), "cellar.txt");
    let agent = game.add((at(0, 0), NavGoal::to([6, 0, 0])));
    wait(&mut game, |game| matches!(game.state(agent).status(), Status::Stuck(_)));

    fs::write(&file, "").unwrap();
    wait(&mut game, |game| {
        game.heard::<Failure>().iter().any(|it| it.error.to_string().contains("cellar.txt"))
    });
    assert!(game.wayworld().agent(agent).is_some());
    fs::write(&file, ".......\n").unwrap();
    wait(&mut game, |game| game.point(agent) == at(6, 0).translation);
}

#[test]
fn a_level_takes_import_options_a_builder_and_a_save() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cellar.txt"), ".......\n").unwrap();
    fs::write(folder.path().join("renamed.txt"), ".......\n").unwrap();
    let mut first = game_in(folder.path(), "cellar.txt");
    first.add((NavAgent::default(), at(4, 0)));
    wait(&mut first, |game| game.contains_resource::<Wayworld>());

    let mut second = game_in(folder.path(), "renamed.txt");
    let level = second.remove_resource::<NavLevel>().unwrap();
    second.insert_resource(level.with_save(save(&mut first).unwrap()));
    wait(&mut second, |game| {
        game.heard::<Failure>().iter().any(|it| it.error.to_string().contains("another level"))
    });

    fs::write(folder.path().join("same.txt"), ".......\n").unwrap();
    let as_cellar = |it: &mut LevelLoaderSettings| it.import = it.import.clone().with_id("cellar");
    let handle =
        second.resource::<AssetServer>().load_builder().with_settings(as_cellar).load("same.txt");
    let level = NavLevel::new(handle).with_builder(WorldBuilder::with_all_loaded);
    second.insert_resource(level.with_save(save(&mut first).unwrap()));
    wait(&mut second, |game| game.all::<NavAgent>().len() == 1);
    wait(&mut second, |game| game.has_way([0.5, 0.0, 0.5], [6.5, 0.0, 0.5]));
}
