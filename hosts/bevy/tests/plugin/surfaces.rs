//! Worlds that are baked from a scene's meshes.

use std::f32::consts::FRAC_PI_4;

use bevy::asset::RenderAssetUsages;
use bevy::math::DVec3;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::graph::LinkKind;
use wayworld::search::Walker;
use wayworld::terrain::PartId;
use wayworld_bevy::*;

use crate::game::Game;

/// An app with meshes and an empty world.
pub(crate) fn stage() -> Game {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default())).init_asset::<Mesh>();
    let mut game = Game::in_app(app, WayworldPlugin::default());
    game.init_resource::<Wayworld>();
    game
}

/// A mesh of a box, whose top is at this point.
pub(crate) fn slab(game: &mut Game, side: f32, [x, y, z]: [f32; 3]) -> (Mesh3d, Transform) {
    (Mesh3d(game.add_asset(Cuboid::new(side, 0.2, side))), Transform::from_xyz(x, y - 0.1, z))
}

/// Whether one can stand on a point, once a change has been baked.
pub(crate) fn has_floor(game: &mut Game, point: [f64; 3]) -> bool {
    game.run(2);
    game.until(|game| {
        std::thread::sleep(std::time::Duration::from_millis(5));
        game.wayworld().regions().all(|key| game.wayworld().is_loaded(key))
    });
    let floor = game.wayworld().snap_within(Walker::default(), point, 0.25).unwrap();
    floor.is_some_and(|place| (game.wayworld().grid().position(place)[1] - point[1]).abs() < 0.05)
}

fn parts(game: &Game) -> Vec<PartId> {
    game.wayworld().live_state().parts().map(|(id, _)| id).collect()
}

#[test]
fn agents_that_are_spawned_with_a_scene_start_on_their_own_floors() {
    let mut game = stage();
    let (ground, deck) = (slab(&mut game, 8.0, [0.0; 3]), slab(&mut game, 4.0, [0.0, 3.0, 0.0]));
    game.add((NavSurface::default(), ground));
    let patrol = NavGoal::WalkThrough(vec![Vec3::new(3.0, 0.0, 3.0)]);
    let below = game.add((Transform::from_xyz(-3.0, 0.0, -3.0), patrol));
    game.run(1);
    game.add((NavSurface::default(), deck));
    let goal = Vec3::new(1.0, 3.0, 1.0);
    let above = game.add((Transform::from_xyz(-1.0, 3.0, -1.0), NavGoal::Closest(goal)));
    [below, above].into_iter().for_each(|agent| game.finish_goal(agent));
    game.run(2);
    assert!(game.point(below).distance(Vec3::new(3.0, 0.0, 3.0)) < 0.05);
    assert!(game.point(above).distance(goal) < 0.05);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn agents_that_are_spawned_before_their_scene_wait_for_it() {
    let mut game = stage();
    let ground = slab(&mut game, 12.0, [0.0; 3]);
    game.add((NavSurface::default(), ground));
    let house = game.add(NavSurface::default());
    let goal = Vec3::new(1.0, 3.0, 1.0);
    let above = game.add((Transform::from_xyz(-1.0, 3.0, -1.0), NavGoal::Closest(goal)));
    let dog = game.add((Transform::from_xyz(-5.0, 0.0, 0.0), NavGoal::Follow(above, 1.0)));
    let below = game.add((Transform::from_xyz(4.0, 0.0, 4.0), NavGoal::Closest(Vec3::X * 4.0)));
    game.finish_goal(below);
    assert_eq!(game.point(above), Vec3::new(-1.0, 3.0, -1.0));

    let deck = slab(&mut game, 4.0, [0.0, 3.0, 0.0]);
    game.add((deck, ChildOf(house)));
    game.finish_goal(above);
    game.run(2);
    assert!(game.point(above).distance(goal) < 0.05 && game.point(dog).x > -4.5);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_surface_that_stays_empty_keeps_no_agent_out_for_good() {
    let mut game = stage();
    let ground = slab(&mut game, 6.0, [0.0; 3]);
    game.add((NavSurface::default(), ground));
    game.add(NavSurface::default());
    let diver = game.add((Transform::from_xyz(0.0, 5.0, 0.0), NavGoal::Closest(Vec3::X)));
    game.finish_goal(diver);
    game.run(2);
    assert!(game.point(diver).distance(Vec3::X) < 0.05);
}

#[test]
fn a_mesh_is_baked_again_as_it_moves_changes_and_goes() {
    let mut game = stage();
    let root = game.add(NavSurface::default());
    let (mesh, transform) = slab(&mut game, 2.0, [5.0, 1.0, 5.0]);
    let deck = game.add((mesh.clone(), transform, ChildOf(root)));
    assert!(has_floor(&mut game, [5.0, 1.0, 5.0]));

    game.get_mut::<Transform>(root).unwrap().translation.x = 4.0;
    assert!(has_floor(&mut game, [9.0, 1.0, 5.0]) && !has_floor(&mut game, [5.0, 1.0, 5.0]));
    *game.resource_mut::<Assets<Mesh>>().get_mut(&mesh).unwrap() =
        Cuboid::new(6.0, 0.2, 2.0).into();
    assert!(has_floor(&mut game, [11.0, 1.0, 5.0]));
    game.get_mut::<NavSurface>(root).unwrap().material = Some("wall".into());
    assert!(!has_floor(&mut game, [9.0, 1.0, 5.0]) && parts(&game).len() == 1);

    game.entity_mut(deck).remove::<ChildOf>();
    game.run(1);
    assert_eq!(parts(&game), []);
    game.entity_mut(deck).insert(NavSurface::default());
    assert!(has_floor(&mut game, [5.0, 1.0, 5.0]));
    game.despawn(deck);
    assert!(!has_floor(&mut game, [5.0, 1.0, 5.0]));
    assert_eq!((parts(&game), game.heard::<Failure>()), (vec![], vec![]));
}

#[test]
fn a_mesh_that_streams_in_opens_the_way_for_an_agent_and_a_link_that_wait() {
    let mut game = stage();
    let shore = slab(&mut game, 4.0, [0.0; 3]);
    game.add((NavSurface::default(), shore));
    let island = game.resource::<Assets<Mesh>>().reserve_handle();
    game.add((NavSurface::default(), Mesh3d(island.clone()), Transform::from_xyz(6.0, -0.4, 0.0)));
    let leap = NavLink::between(LinkKind::Jump, Vec3::NEG_X * 1.5, Vec3::X * 1.5);
    game.add((leap, Transform::from_xyz(3.0, 0.0, 0.0)));
    let agent = game.add(NavGoal::to([7.0, -0.3, 0.0]));
    game.run(20);
    assert!(game.point(agent).x < 2.0);

    let mesh = Cuboid::new(4.0, 0.2, 4.0).into();
    game.resource_mut::<Assets<Mesh>>().insert(&island, mesh).unwrap();
    game.finish_goal(agent);
    assert!(game.point(agent).distance(Vec3::new(7.0, -0.3, 0.0)) < 0.2);
}

#[test]
fn characters_doors_and_what_is_ignored_are_not_baked() {
    let mut game = stage();
    let (root, floor) = (game.add(NavSurface::default()), slab(&mut game, 4.0, [0.0; 3]));
    game.add((floor.clone(), ChildOf(root)));
    let holders = [(); 4].map(|()| game.add((Transform::default(), ChildOf(root))));
    holders.into_iter().for_each(|holder| _ = game.add((floor.clone(), ChildOf(holder))));
    game.run(1);
    assert_eq!(parts(&game).len(), 5);
    game.entity_mut(holders[0]).insert(NavIgnore);
    game.entity_mut(holders[1]).insert(NavAgent::default());
    game.entity_mut(holders[2]).insert(NavDoor::cuboid(1.0, 2.0, 0.1));
    game.entity_mut(holders[3]).insert(NavOccupant);
    game.run(1);
    assert_eq!(parts(&game).len(), 1);
    game.entity_mut(holders[0]).remove::<NavIgnore>();
    game.run(1);
    assert_eq!(parts(&game).len(), 2);
}

#[test]
fn strips_plain_lists_and_sheared_meshes_are_baked_as_they_are_drawn() {
    let mut game = stage();
    let square = vec![[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0_f32, 0.0, 1.0]];
    let strip = Mesh::new(PrimitiveTopology::TriangleStrip, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, square)
        .with_inserted_indices(Indices::U16(vec![0, 1, 2, u16::MAX, 1, 2, 3]));
    let list = Mesh::from(Plane3d::new(Vec3::Y, Vec2::ONE)).with_duplicated_vertices();
    let [strip, list] = [strip, list].map(|mesh| Mesh3d(game.add_asset(mesh)));
    game.add((NavSurface::default(), strip, Transform::from_xyz(20.0, 0.0, 20.0)));
    assert!(has_floor(&mut game, [20.5, 0.0, 20.5]) && has_floor(&mut game, [19.5, 0.0, 19.5]));

    // A square on its corner, stretched into a long diamond.
    let root = game.add((NavSurface::default(), Transform::from_xyz(10.0, 0.0, 10.0)));
    game.add((list, Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_4)), ChildOf(root)));
    assert!(!has_floor(&mut game, [13.0, 0.0, 10.0]));
    game.get_mut::<Transform>(root).unwrap().scale.x = 5.0;
    assert!(has_floor(&mut game, [13.0, 0.0, 10.0]) && !has_floor(&mut game, [10.0, 0.0, 12.0]));
    assert!(!has_floor(&mut game, [13.0, 0.0, 11.5]));
}

#[test]
fn a_mesh_is_read_before_the_renderer_takes_it_and_a_bad_one_fails_once() {
    let mut game = stage();
    game.remove_resource::<Wayworld>();
    let (early, late) = (slab(&mut game, 2.0, [5.0, 0.0, 5.0]), slab(&mut game, 3.0, [0.0; 3]));
    game.add((NavSurface::default(), early.clone()));
    game.run(1);
    for mesh in [&early.0, &late.0] {
        game.resource_mut::<Assets<Mesh>>()
            .get_mut_untracked(mesh)
            .unwrap()
            .take_gpu_data()
            .unwrap();
    }
    let late = game.add((NavSurface::default(), late));
    game.add((NavSurface::default(), early.0, Transform::from_xyz(9.0, -0.1, 9.0)));
    game.init_resource::<Wayworld>();
    assert!(has_floor(&mut game, [5.0, 0.0, 5.0]) && has_floor(&mut game, [9.0, 0.0, 9.0]));
    let [failure] = &game.heard::<Failure>()[..] else { panic!("one mesh can't be read") };
    assert!(failure.entity == Some(late) && failure.error.to_string().contains("MAIN_WORLD"));
}

#[test]
fn a_shift_of_the_origin_bakes_nothing() {
    let mut game = stage();
    let floor = slab(&mut game, 2.0, [3.3, 0.0, 0.0]);
    let floor = game.add((NavSurface::default(), floor));
    game.run(2);
    let before = game.wayworld().live_state();
    game.wayworld_mut().set_origin(DVec3::X * 700.1).unwrap();
    game.get_mut::<Transform>(floor).unwrap().translation.x -= 700.1;
    game.run(2);
    assert_eq!(game.wayworld().live_state(), before);
}

#[test]
fn a_restored_world_has_the_parts_of_todays_scene_once_each() {
    let (mut first, mut second) = (stage(), stage());
    for x in [4.0, 12.0] {
        let floor = slab(&mut first, 4.0, [x, 0.0, 4.0]);
        first.add((NavSurface::default(), floor));
    }
    first.add((Transform::from_xyz(3.0, 0.0, 3.0), NavGoal::to([5.0, 0.0, 5.0])));
    first.run(5);
    let builder = Wayworld::scene_builder(&BakeSettings::default()).unwrap();
    second.insert_resource(Wayworld::restore(builder, &save(&mut first).unwrap()).unwrap());
    second.run(2);
    assert_eq!(parts(&second), parts(&first));

    let [kept, _] = [4.0, 20.0].map(|x| {
        let floor = slab(&mut second, 4.0, [x, 0.0, 4.0]);
        second.add((NavSurface::default(), floor))
    });
    assert!(has_floor(&mut second, [20.0, 0.0, 4.0]) && !has_floor(&mut second, [12.0, 0.0, 4.0]));
    assert_eq!(parts(&second).len(), 2);
    assert!(parts(&first).contains(&second.wayworld().id_of(kept).unwrap()));
    let [agent] = second.all::<NavAgent>()[..] else { panic!("the save has one agent") };
    second.finish_goal(agent);
}
