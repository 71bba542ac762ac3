//! Which chunks are seen. This runs in every frame, since a camera turns between ticks.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::visibility::DrawSet;
use wayworld::world::Watch;

use crate::resource::Culling;
use crate::{Lens, Watcher, Wayworld};

/// Whether some [`Watcher`] sees a chunk in this frame.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seen(bool);

impl Seen {
    /// Whether it is to be drawn.
    pub fn get(self) -> bool {
        self.0
    }
}

pub(crate) fn cull(
    If(mut wayworld): If<ResMut<Wayworld>>,
    watchers: Query<(Entity, &Watcher, &GlobalTransform, &Lens)>,
    mut chunks: Query<&mut Seen>,
) {
    let wayworld = wayworld.bypass_change_detection();
    let mut culling = std::mem::take(&mut wayworld.culling);
    let Culling { sets, seen: now, seen_before: before, has_new_chunks } = &mut culling;
    let mut has_changed = std::mem::take(has_new_chunks);
    sets.retain(|&entity, _| {
        let stays = watchers.contains(entity);
        has_changed |= !stays;
        stays
    });
    for (entity, watcher, transform, &lens) in &watchers {
        match watcher.watch(wayworld, transform, lens) {
            // A camera that makes no sense keeps its last set, and the next tick reports it.
            Ok(Watch::Camera(camera)) => {
                let set = sets.entry(entity).or_default();
                has_changed |= wayworld.chunks().map().cull(&camera, set) == Ok(true);
            }
            _ => has_changed |= sets.remove(&entity).is_some(),
        }
    }
    if has_changed {
        std::mem::swap(now, before);
        now.clear();
        now.extend(sets.values().flat_map(DrawSet::chunks));
        let hidden = before.difference(now).map(|key| (key, false));
        for (&key, is_seen) in hidden.chain(now.iter().map(|key| (key, true))) {
            if let Some(mut seen) = wayworld.entity_of(key).and_then(|it| chunks.get_mut(it).ok()) {
                seen.set_if_neq(Seen(is_seen));
            }
        }
    }
    wayworld.culling = culling;
}
