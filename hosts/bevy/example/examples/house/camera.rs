//! A camera over the player's shoulder, and the sun.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;

use crate::Player;

const SKY: Color = Color::srgb(0.78, 0.87, 0.94);
/// From the player, before it is turned.
const BOOM: Vec3 = Vec3::new(0.0, 6.5, 10.0);

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 700.0, ..default() })
        .add_systems(Startup, set_up)
        .add_systems(Update, follow);
}

#[derive(Component)]
pub struct Orbit {
    pub yaw: f32,
}

fn set_up(mut commands: Commands) {
    commands.spawn((Camera3d::default(), Tonemapping::None, Orbit { yaw: 0.25 }));
    commands.spawn((
        DirectionalLight { illuminance: 2800.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 35.0, ..default() }.build(),
        Transform::from_xyz(0.45, 1.0, 0.7).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn follow(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    player: Single<&Transform, With<Player>>,
    camera: Single<(&mut Orbit, &mut Transform), Without<Player>>,
) {
    let (mut orbit, mut transform) = camera.into_inner();
    let turn =
        f32::from(keys.pressed(KeyCode::ArrowRight)) - f32::from(keys.pressed(KeyCode::ArrowLeft));
    orbit.yaw += 2.0 * turn * time.delta_secs();
    let eye = player.translation + Quat::from_rotation_y(orbit.yaw) * BOOM;
    *transform = Transform::from_translation(eye).looking_at(player.translation, Vec3::Y);
}
