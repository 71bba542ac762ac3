//! What the systems that draw keep from one frame to the next.

use std::f32::consts::PI;

use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_math::Quat;
use rustc_hash::FxHashSet;
use wayworld::crowd::{AgentId, Pose};
use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::DrawSet;

#[derive(Default)]
pub(crate) struct Culling {
    /// The draw set of each watcher that is a camera.
    pub sets: EntityHashMap<DrawSet>,
    /// What all watchers see together.
    pub seen: FxHashSet<VoxelChunkKey>,
    pub seen_before: FxHashSet<VoxelChunkKey>,
    /// The way that the [`ShadowLight`](crate::ShadowLight) shines.
    pub light: Option<[f64; 3]>,
    pub has_new_scenery: bool,
}

/// An agent whose transform is interpolated between ticks.
#[derive(Clone, Copy)]
pub(crate) struct Mover {
    pub entity: Entity,
    pub id: AgentId,
    /// Whether its rotation is written too.
    pub turns: bool,
    pub base_offset: f32,
}

/// Bevy's forward is −Z, and a heading of 0 looks along +Z.
pub(crate) fn rotation_of(pose: Pose) -> Quat {
    Quat::from_rotation_y(pose.heading + PI)
}
