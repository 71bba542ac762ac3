use std::collections::BTreeSet;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Mat4, Vec3};
use bevy_time::TimeUpdateStrategy;
use bevy_transform::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::collection::{Bounds, Collection, Entry, Library};
use wayworld::scatter::{InstanceId, Recipe, ScatterLayer};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{MaterialId, VoxelChunkKey, Voxels};
use wayworld::world::WorldBuilder;
use wayworld::{Edit, NavigatorSettings};
use wayworld_bevy::*;

use crate::game::Game;

const OAK: Bounds = Bounds { min: [-1.0, 0.0, -1.0], max: [1.0, 40.0, 1.0] };

/// A strip of ground twenty chunks long, with oaks. No thread loads it, so no test has to wait.
fn strip() -> WorldBuilder {
    let mut voxels = Voxels::default();
    voxels.fill([0, 0, 0], [319, 3, 15], MaterialId::GROUND).unwrap();
    let forest = Collection::new("forest").with_entry(Entry::asset("oak.glb").with_bounds(OAK));
    let recipe =
        Recipe::new(Library::new([forest]).unwrap(), [ScatterLayer::new("trees", "forest", 6.0)]);
    let streaming = StreamSettings::default().with_loader_threads(0);
    wayworld::World::builder_for(voxels, &BakeSettings::default())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_scatter(recipe.unwrap(), 1)
        .with_all_loaded()
}

fn eye(x: f32) -> Transform {
    Transform::from_xyz(x, 8.0, 8.0)
}

fn watched() -> (Game, Entity) {
    let mut game = Game::new(strip());
    let camera = game.add((Watcher::Camera(3), eye(88.0)));
    game.run(40);
    (game, camera)
}

/// The X of every chunk entity, or of those that are seen.
fn chunks(game: &mut Game, only_seen: bool) -> BTreeSet<i32> {
    let mut chunks = game.query::<(&TerrainChunk, &Seen)>();
    chunks.iter(game).filter(|it| it.1.get() || !only_seen).map(|it| it.0.key().x).collect()
}

#[track_caller]
fn assert_props_match(game: &mut Game) {
    let mut props = game.query::<(&Prop, &Transform)>();
    let wayworld = game.wayworld();
    let instances = wayworld.props().unwrap();
    assert_eq!(props.iter(game).count(), instances.instances().count());
    for (prop, transform) in props.iter(game) {
        assert_eq!(instances.get(prop.instance().id()), Some(prop.instance()));
        assert_eq!(transform.translation, wayworld.to_bevy(prop.instance().transform().position));
        assert_eq!(prop.picked().asset(), "oak.glb");
    }
}

#[test]
fn chunks_and_props_come_and_go_with_the_watcher() {
    let (mut game, camera) = watched();
    assert!(chunks(&mut game, true).is_superset(&(2..=8).collect()));
    assert!(game.all::<Prop>().len() > 10);
    assert_props_match(&mut game);
    let chunk = game.wayworld().entity_of(VoxelChunkKey::from([5, 0, 0])).unwrap();
    assert_eq!(game.point(chunk), Vec3::new(80.0, 0.0, 0.0));
    assert!(game.get::<ChunkMesh>(chunk).unwrap().positions().contains(&[16.0, 4.0, 16.0]));

    game.entity_mut(camera).insert(eye(280.0));
    game.run(40);
    assert!(chunks(&mut game, false).contains(&17) && game.get_entity(chunk).is_err());
    assert_props_match(&mut game);
    assert_eq!(game.wayworld().props().unwrap().state(), Default::default());

    game.despawn(camera);
    game.run(5);
    assert_eq!((game.all::<TerrainChunk>(), game.all::<Prop>()), (vec![], vec![]));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn what_is_seen_follows_the_camera_between_ticks() {
    let (mut game, camera) = watched();
    let ticks = game.wayworld().ticks();
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    let perspective = Mat4::perspective_infinite_reverse_rh(1.0, 1.0, 0.1);
    let orthographic = Mat4::orthographic_rh(-9.0, 9.0, -9.0, 9.0, 500.0, 0.0);
    for lens in [perspective, orthographic] {
        for (way, ahead, behind) in [(Vec3::X, 7, 3), (Vec3::NEG_X, 3, 7)] {
            game.entity_mut(camera).insert((Lens(Some(lens)), eye(88.0).looking_to(way, Vec3::Y)));
            game.run(1);
            let seen = chunks(&mut game, true);
            assert!(seen.contains(&ahead) && !seen.contains(&behind), "{seen:?} along {way}");
        }
    }
    game.entity_mut(camera).insert(Watcher::AllRound(3));
    game.run(1);
    assert!(chunks(&mut game, true).is_superset(&[3, 7].into()));
    assert_eq!(game.wayworld().ticks(), ticks);
}

#[test]
fn an_edit_meshes_only_what_it_touches() {
    let (mut game, _) = watched();
    let since = game.change_tick();
    let voxel = game.wayworld().voxel_at(Vec3::new(88.5, 3.5, 8.5)).unwrap();
    let edits = [Edit::dig(voxel, voxel), Edit::fill([84, 20, 4], [86, 20, 6], MaterialId::GROUND)];
    edits.into_iter().for_each(|edit| game.wayworld_mut().edit(edit).unwrap());
    game.run(3);
    let (mut meshes, now) = (game.query::<(&TerrainChunk, Ref<ChunkMesh>)>(), game.change_tick());
    let changed = meshes.iter(&game).filter(|it| it.1.last_changed().is_newer_than(since, now));
    let changed = BTreeSet::from_iter(changed.map(|it| <[i32; 3]>::from(it.0.key())));
    assert_eq!(changed, [[5, 0, 0], [5, 1, 0]].into());

    game.wayworld_mut().edit(Edit::dig([96, 0, 0], [111, 3, 15])).unwrap();
    game.wayworld_mut().edit(Edit::dig([48, 3, 0], [79, 3, 15])).unwrap();
    game.run(3);
    assert!(!chunks(&mut game, false).contains(&6));
    assert_props_match(&mut game);
}

#[test]
fn scenery_that_a_change_of_scene_despawns_comes_back() {
    let (mut game, camera) = watched();
    let (seen, count) = (chunks(&mut game, true), game.all::<Prop>().len());
    for keeps_camera in [true, false] {
        for entity in game.all::<Transform>() {
            if entity != camera || !keeps_camera {
                _ = game.try_despawn(entity);
            }
        }
        if !keeps_camera {
            game.add((Watcher::Camera(3), eye(88.0)));
        }
        game.run(40);
        assert_eq!((chunks(&mut game, true), game.all::<Prop>().len()), (seen.clone(), count));
        assert_props_match(&mut game);
        assert_eq!(game.wayworld().props().unwrap().state(), Default::default());
    }
}

#[test]
fn a_prop_that_is_removed_by_id_stays_away() {
    let (mut game, _) = watched();
    let [oak, ..] = game.all::<Prop>()[..] else { panic!("there are oaks") };
    let id: InstanceId = game.wayworld().id_of(oak).unwrap();
    game.wayworld_mut().remove_prop(id).unwrap();
    game.run(1);
    assert!(game.get_entity(oak).is_err());
    let saved = save(&mut game).unwrap();
    game.insert_resource(Wayworld::restore(strip(), &saved).unwrap());
    game.run(40);
    assert!(game.wayworld().entity_of(id).is_none() && game.all::<Prop>().len() > 10);
    assert_props_match(&mut game);

    game.remove_resource::<Wayworld>();
    game.run(1);
    assert_eq!((game.all::<TerrainChunk>(), game.all::<Prop>()), (vec![], vec![]));
}

#[test]
fn ticks_that_the_game_runs_itself_are_caught_up_with() {
    let mut game = Game::new(strip());
    game.add((Watcher::Camera(3), eye(88.0)));
    game.run(1);
    (0..40).for_each(|_| game.wayworld_mut().tick());
    game.run(1);
    assert!(chunks(&mut game, true).is_superset(&(2..=8).collect()));
    assert_props_match(&mut game);
}

#[test]
fn everything_follows_the_origin_at_once() {
    let (mut game, camera) = watched();
    let agent = game.add((NavAgent::default(), Transform::from_xyz(90.5, 4.0, 8.5)));
    game.run(3);
    let seen = chunks(&mut game, true);
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    game.wayworld_mut().set_origin(DVec3::new(80.0, 0.0, 0.0)).unwrap();
    game.entity_mut(camera).insert(eye(8.0));
    game.run(1);
    let chunk = game.wayworld().entity_of(VoxelChunkKey::from([5, 0, 0])).unwrap();
    assert_eq!([game.point(chunk), game.point(agent)], [Vec3::ZERO, Vec3::new(10.5, 4.0, 8.5)]);
    assert_eq!(chunks(&mut game, true), seen);
    assert_props_match(&mut game);
    assert!(game.wayworld_mut().set_origin(DVec3::NAN).is_err());
}

#[test]
fn a_server_finds_the_ground_and_spawns_no_scenery() {
    let plugin = WayworldPlugin::default().with_chunk_entities(false).with_prop_entities(false);
    let mut game = Game::with(plugin);
    game.insert_resource(Wayworld::new(strip().build().unwrap()));
    let player = game.add((Watcher::Ground, eye(40.5)));
    game.add((Watcher::AllRound(2), eye(88.0)));
    game.run(40);
    let found = Vec::from_iter(game.heard::<GroundFound>().iter().map(|it| (it.entity, it.point)));
    assert_eq!(found, [(player, Some(Vec3::new(40.5, 4.0, 8.5)))]);
    assert!(game.wayworld().props().unwrap().instances().count() > 0);
    assert_eq!((game.all::<TerrainChunk>(), game.all::<Prop>()), (vec![], vec![]));
}

fn looking_east(game: &mut Game, camera: Entity) {
    let lens = Lens(Some(Mat4::perspective_infinite_reverse_rh(1.6, 1.0, 0.1)));
    game.entity_mut(camera).insert((lens, eye(88.0).looking_to(Vec3::X, Vec3::Y)));
}

fn sun(way: Vec3) -> (ShadowLight, Transform) {
    (ShadowLight, Transform::default().looking_to(way, Vec3::Z))
}

/// Whether each oak in a range of X is seen.
fn oaks(game: &mut Game, range: std::ops::Range<f32>) -> BTreeSet<bool> {
    let mut props = game.query_filtered::<(&Transform, &Seen), With<Prop>>();
    props.iter(game).filter(|it| range.contains(&it.0.translation.x)).map(|it| it.1.get()).collect()
}

#[test]
fn what_is_behind_the_camera_is_seen_while_its_shadow_falls_ahead() {
    let (mut game, camera) = watched();
    looking_east(&mut game, camera);
    game.run(2);
    assert!(!chunks(&mut game, true).contains(&3));
    assert_eq!(oaks(&mut game, 48.0..62.0), [true].into());

    let light = game.add(sun(Vec3::NEG_Y));
    game.run(2);
    assert!(!chunks(&mut game, true).contains(&3));
    assert_eq!(oaks(&mut game, 48.0..62.0), [false].into());

    game.entity_mut(light).insert(sun(Vec3::new(1.0, -0.1, 0.0)));
    game.run(2);
    assert!(chunks(&mut game, true).contains(&3));
    assert_eq!(oaks(&mut game, 48.0..62.0), [true].into());
    let set = game.wayworld().draw_set(game.wayworld().id_of(camera).unwrap()).unwrap();
    assert!(set.shadow_casters().contains(&[3, 0, 0].into()));
}

#[cfg(feature = "render")]
#[test]
fn a_light_that_casts_shadows_needs_no_mark() {
    let (mut game, camera) = watched();
    looking_east(&mut game, camera);
    let frusta = bevy_camera::primitives::CascadesFrusta::default();
    let light = game.add((
        frusta.clone(),
        bevy_camera::visibility::Visibility::Inherited,
        sun(Vec3::new(1.0, -0.1, 0.0)).1,
    ));
    game.run(2);
    assert!(!chunks(&mut game, true).contains(&3));

    let mut casting = frusta;
    casting.frusta.insert(camera, Vec::new());
    game.entity_mut(light).insert(casting);
    game.run(2);
    assert!(chunks(&mut game, true).contains(&3));
}

#[test]
fn a_tree_is_seen_over_the_wall_that_hides_its_ground() {
    let (mut game, camera) = watched();
    looking_east(&mut game, camera);
    game.add(sun(Vec3::NEG_Y));
    let wall = Edit::fill([96, 0, -48], [111, 12, 63], MaterialId::GROUND);
    game.wayworld_mut().edit(wall).unwrap();
    game.run(40);
    let wayworld = game.wayworld();
    let watcher = wayworld.id_of(camera).unwrap();
    assert!(!wayworld.visible(watcher).unwrap().contains(&[7, 0, 0].into()));
    assert_eq!(oaks(&mut game, 114.0..126.0), [true].into());
}
