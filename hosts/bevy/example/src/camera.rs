//! The camera, the sun and the sky.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use wayworld_bevy::{NavGizmos, ShadowLight, Watcher};

use crate::village::Village;

const SKY: Color = Color::srgb(0.78, 0.87, 0.94);
/// How far the camera sees, in chunks of 16 units.
const RADIUS: u32 = 16;

pub fn plugin(app: &mut App) {
    app.insert_resource(ClearColor(SKY))
        .insert_resource(GlobalAmbientLight { color: SKY, brightness: 600.0, ..default() })
        .add_systems(Startup, set_up)
        .add_systems(Update, steer);
}

#[derive(Component)]
pub struct Orbit {
    pub focus: Vec3,
    yaw: f32,
    distance: f32,
}

fn set_up(village: Res<Village>, mut gizmos: ResMut<GizmoConfigStore>, mut commands: Commands) {
    let orbit =
        Orbit { focus: village.middle + Vec3::new(-5.0, 4.0, -19.0), yaw: 0.6, distance: 64.0 };
    let end = (RADIUS * 16) as f32;
    commands.spawn((
        Camera3d::default(),
        Watcher::Camera(RADIUS),
        Tonemapping::None,
        DistanceFog {
            color: SKY,
            falloff: FogFalloff::Linear { start: 0.55 * end, end },
            ..default()
        },
        orbit.transform(),
        orbit,
    ));
    commands.spawn((
        DirectionalLight {
            color: Color::srgb(1.0, 0.95, 0.85),
            illuminance: 3000.0,
            shadow_maps_enabled: true,
            ..default()
        },
        ShadowLight,
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 90.0,
            maximum_distance: end,
            ..default()
        }
        .build(),
        Transform::from_xyz(-0.5, 1.0, 0.7).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let (config, _) = gizmos.config_mut::<NavGizmos>();
    (config.line.width, config.depth_bias) = (2.0, -0.002);
}

impl Orbit {
    fn transform(&self) -> Transform {
        let back = Quat::from_rotation_y(self.yaw) * Vec3::new(0.0, 0.45, 0.9) * self.distance;
        Transform::from_translation(self.focus + back).looking_at(self.focus, Vec3::Y)
    }
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    camera: Single<(&mut Orbit, &mut Transform)>,
) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let axis = |less, more| {
        (f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))) * time.delta_secs()
    };
    let (mut orbit, mut transform) = camera.into_inner();
    let step = Vec3::new(axis(KeyA, KeyD), 0.0, axis(KeyW, KeyS)) * orbit.distance;
    let step = Quat::from_rotation_y(orbit.yaw) * step;
    orbit.focus += step;
    orbit.yaw += axis(ArrowLeft, ArrowRight);
    orbit.distance = (orbit.distance * (1.0 + axis(ArrowUp, ArrowDown))).clamp(15.0, 160.0);
    transform.set_if_neq(orbit.transform());
}
