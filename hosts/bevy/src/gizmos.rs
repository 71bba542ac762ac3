//! Debug drawing.

use std::f32::consts::FRAC_PI_2;

use bevy_app::prelude::*;
use bevy_color::Srgba;
use bevy_color::palettes::tailwind::{AMBER_400, GREEN_400, ORANGE_500, RED_500};
use bevy_color::palettes::tailwind::{FUCHSIA_400, SKY_400, SLATE_100};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::bounding::Aabb3d;
use bevy_math::{Isometry3d, Quat, Vec3};
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use wayworld::crowd::Status;
use wayworld::graph::{DoorState, Volume};
use wayworld::terrain::PATCH_SIDE;

use crate::{AgentState, NavAgent, Seen, TerrainChunk, Wayworld, WayworldSystems};

/// Lines lie this many cells above the floor, so that it doesn't hide them.
const LIFT: f32 = 0.15;
/// A door's box reaches this many cells above its highest floor.
const DOOR_HEIGHT: f32 = 2.0;

/// Draws what [`NavGizmos`] says. Add it after Bevy's `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct NavGizmosPlugin;

impl Plugin for NavGizmosPlugin {
    fn build(&self, app: &mut App) {
        let draw = (draw_agents, draw_land, draw_chunks).after(WayworldSystems::Cull);
        app.register_type::<ShowPath>()
            .init_gizmo_group::<NavGizmos>()
            .add_systems(PostUpdate, draw);
    }
}

/// What is drawn. Change it through Bevy's `GizmoConfigStore`.
#[derive(Clone, Debug, Reflect, GizmoConfigGroup)]
#[reflect(no_auto_register)]
#[non_exhaustive]
pub struct NavGizmos {
    /// A ring under each agent: blue on its way, amber while it waits, red if stuck, else white.
    pub agents: bool,
    /// Every agent's path, and not only those of agents with [`ShowPath`]. Off by default.
    pub all_paths: bool,
    /// Doors (green if open, amber if locked, red if closed), links, blocks and paint.
    pub land: bool,
    /// The boxes of the chunks that are seen. Off by default.
    pub chunks: bool,
}

impl Default for NavGizmos {
    fn default() -> Self {
        Self { agents: true, all_paths: false, land: true, chunks: false }
    }
}

/// Marks an agent whose path is drawn.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(no_auto_register, Component, Clone, Debug, Default)]
pub struct ShowPath;

fn draw_agents(
    If(wayworld): If<Res<Wayworld>>,
    agents: Query<(Entity, &AgentState, &GlobalTransform, Option<&NavAgent>, Has<ShowPath>)>,
    mut gizmos: Gizmos<NavGizmos>,
) {
    if !gizmos.config.enabled {
        return;
    }
    let cell = wayworld.view().grid().cell() as f32;
    let (lift, flat) = (Vec3::Y * LIFT * cell, Quat::from_rotation_x(FRAC_PI_2));
    for (entity, state, transform, agent, shows_path) in &agents {
        let feet = agent.map_or(transform.translation(), |it| it.feet(*transform)) + lift;
        if gizmos.config_ext.agents {
            let ring = Isometry3d::new(feet, flat);
            gizmos.circle(ring, 0.5 * cell, color_of(state.status())).resolution(12);
        }
        if (shows_path || gizmos.config_ext.all_paths)
            && let Some(agent) = wayworld.agent(entity).filter(|agent| agent.path().len() > 0)
        {
            let ahead = agent.path().map(|place| wayworld.position(place) + lift);
            gizmos.linestrip([feet].into_iter().chain(ahead), ORANGE_500);
        }
    }
}

fn color_of(status: Status) -> Srgba {
    match status {
        Status::Walking => SKY_400,
        Status::Searching | Status::WaitingForRegions => AMBER_400,
        Status::Stuck(_) => RED_500,
        _ => SLATE_100,
    }
}

fn draw_land(If(wayworld): If<Res<Wayworld>>, mut gizmos: Gizmos<NavGizmos>) {
    if !(gizmos.config.enabled && gizmos.config_ext.land) {
        return;
    }
    let cell = wayworld.view().grid().cell() as f32;
    let lift = Vec3::Y * LIFT * cell;
    // A component that was given points doesn't know its places, but the world does.
    let live = wayworld.live_state();
    for (_, link) in live.links() {
        let [from, to] = [link.from(), link.to()].map(|place| wayworld.position(place) + lift);
        let arrow = gizmos.arrow(from, to, FUCHSIA_400).with_tip_length(0.4 * cell);
        if link.is_two_way() {
            arrow.with_double_end();
        }
    }
    let mut outline = |volume: Volume, height: f32, color: Srgba| {
        let mut bounds = wayworld.bounds(volume);
        bounds.max.y += height * cell;
        gizmos.aabb_3d(bounds, Transform::from_translation(lift), color);
    };
    for (_, door) in live.doors() {
        let color = match door.state() {
            DoorState::Open => GREEN_400,
            DoorState::Locked => AMBER_400,
            _ => RED_500,
        };
        door.volumes().iter().for_each(|&volume| outline(volume, DOOR_HEIGHT, color));
    }
    live.blocks().for_each(|(_, block)| outline(block.volume(), 0.0, RED_500));
    live.paints().for_each(|(_, places, _)| outline(places, 0.0, AMBER_400));
}

fn draw_chunks(
    If(wayworld): If<Res<Wayworld>>,
    chunks: Query<(&Seen, &GlobalTransform), With<TerrainChunk>>,
    mut gizmos: Gizmos<NavGizmos>,
) {
    if gizmos.config.enabled && gizmos.config_ext.chunks {
        let half =
            Vec3::splat(PATCH_SIDE as f32 * wayworld.chunks().map().voxel_size() as f32 / 2.0);
        for (_, &transform) in chunks.iter().filter(|chunk| chunk.0.get()) {
            gizmos.aabb_3d(Aabb3d::new(half, half), transform, SLATE_100);
        }
    }
}
