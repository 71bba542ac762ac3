//! A third-person walk through a house, with a dog that follows. The house is a glTF, and its own
//! meshes are what is baked.
//!
//! WASD walks, the arrow keys turn the camera, and E opens or shuts the nearest door.
//! `--screenshot FILE` walks upstairs by itself, writes a picture and quits.

mod camera;
mod doors;
mod tour;

use bevy::prelude::*;
use bevy::world_serialization::WorldInstanceReady;
use wayworld_bevy::{AgentMotion, NavAgent, NavGizmosPlugin, NavGoal, NavSurface, ShowPath};
use wayworld_bevy::{Wayworld, WayworldPlugin};

/// In metres a second.
const WALKING_SPEED: f32 = 3.0;

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Dog;

#[derive(Component)]
struct Tail;

fn main() -> Result<AppExit> {
    let mut app = App::new();
    match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => app.add_systems(Update, walk),
        [flag, path] if flag == "--screenshot" => app.insert_resource(tour::Picture(path.into())),
        _ => return Err("the only option is --screenshot FILE".into()),
    };
    app.add_plugins((DefaultPlugins, WayworldPlugin::default(), NavGizmosPlugin::default()))
        .init_resource::<Wayworld>()
        .add_plugins((camera::plugin, doors::plugin, tour::plugin))
        .add_systems(Startup, load_house)
        .add_systems(Update, wag);
    Ok(app.run())
}

fn load_house(assets: Res<AssetServer>, mut commands: Commands) {
    let house = assets.load(GltfAssetLabel::Scene(0).from_asset("house.glb"));
    commands.spawn((WorldAssetRoot(house), NavSurface::default())).observe(move_in);
}

/// The two come once the house is there to stand in, and stay when it is reloaded.
fn move_in(
    _: On<WorldInstanceReady>,
    players: Query<(), With<Player>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    if !players.is_empty() {
        return;
    }
    let mut piece = |mesh: Mesh, color: Color, y, z| {
        (
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d(materials.add(color)),
            Transform::from_xyz(0.0, y, z),
        )
    };
    let (coat, skin) = (Color::srgb(0.2, 0.35, 0.8), Color::srgb(0.96, 0.8, 0.66));
    let body = children![
        piece(Capsule3d::new(0.26, 0.85).into(), coat, 0.7, 0.0),
        piece(Sphere::new(0.18).into(), skin, 1.55, 0.0),
        piece(Cuboid::new(0.36, 0.06, 0.46).into(), coat, 1.68, -0.06),
    ];
    let agent = NavAgent::default().with_speed(WALKING_SPEED.into()).with_priority(1);
    let start = Transform::from_xyz(-2.0, 0.0, 8.0);
    let player = commands.spawn((Player, agent, start, Visibility::default(), body)).id();

    let fur = Color::srgb(0.95, 0.6, 0.2);
    let body = children![
        piece(Cuboid::new(0.26, 0.26, 0.6).into(), fur, 0.38, 0.0),
        piece(Cuboid::new(0.22, 0.22, 0.3).into(), fur, 0.58, -0.36),
        piece(Cuboid::new(0.22, 0.26, 0.08).into(), fur, 0.13, -0.22),
        piece(Cuboid::new(0.22, 0.26, 0.08).into(), fur, 0.13, 0.22),
        (Tail, piece(Cuboid::new(0.05, 0.3, 0.05).into(), fur, 0.6, 0.3)),
    ];
    let agent = (NavAgent::default().with_speed(3.5), NavGoal::Follow(player, 1.5), ShowPath);
    commands.spawn((Dog, agent, Transform::from_xyz(4.0, 0.0, 10.0), Visibility::default(), body));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    orbit: Single<&camera::Orbit>,
    player: Single<Entity, With<Player>>,
    mut commands: Commands,
) {
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way =
        Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    let velocity = Quat::from_rotation_y(orbit.yaw) * way.normalize_or_zero() * WALKING_SPEED;
    commands.entity(*player).insert(NavGoal::Move(velocity));
}

/// The faster the dog runs, the wider its tail swings.
fn wag(
    time: Res<Time>,
    dog: Single<&AgentMotion, With<Dog>>,
    mut tail: Single<&mut Transform, With<Tail>>,
) {
    let swing = 0.15 * (1.0 + dog.velocity.length());
    tail.rotation = Quat::from_rotation_z(swing * (12.0 * time.elapsed_secs()).sin());
}
