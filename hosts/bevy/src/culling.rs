//! Which chunks and props are seen. This runs in every frame, since a camera turns between ticks.

#[cfg(feature = "render")]
use bevy_camera::{primitives::CascadesFrusta, visibility::Visibility};
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::visibility::DrawSet;
use wayworld::world::Watch;

use crate::resource::Culling;
use crate::{Lens, Prop, Seen, ShadowLight, Watcher, Wayworld};

pub(crate) fn follow_light(
    If(mut wayworld): If<ResMut<Wayworld>>,
    lights: Query<&GlobalTransform, With<ShadowLight>>,
    #[cfg(feature = "render")] suns: Query<(&GlobalTransform, &CascadesFrusta, &Visibility)>,
    mut lenses: Query<&mut Lens>,
) {
    let lights = lights.iter();
    // Bevy gives frusta only to a `DirectionalLight` that casts shadows.
    #[cfg(feature = "render")]
    let lights = lights.chain(suns.iter().filter_map(|(at, shadows, &visibility)| {
        (!shadows.frusta.is_empty() && visibility != Visibility::Hidden).then_some(at)
    }));
    let forward = { lights }.find_map(|light| (-light.affine().matrix3.z_axis).try_normalize());
    let light = forward.map(|forward| forward.as_dvec3().to_array());
    let culling = &mut wayworld.bypass_change_detection().culling;
    if std::mem::replace(&mut culling.light, light) != light {
        culling.has_new_scenery = true;
        // The world's watchers load the shadow casters, so they must be updated with the light too.
        lenses.iter_mut().for_each(|mut lens| lens.set_changed());
    }
}

pub(crate) fn cull(
    If(mut wayworld): If<ResMut<Wayworld>>,
    watchers: Query<(Entity, &Watcher, &GlobalTransform, &Lens)>,
    mut chunks: Query<&mut Seen, Without<Prop>>,
    mut props: Query<(&Prop, &mut Seen)>,
) {
    let wayworld = wayworld.bypass_change_detection();
    let mut culling = std::mem::take(&mut wayworld.culling);
    let Culling { sets, seen: now, seen_before: before, light, has_new_scenery } = &mut culling;
    let mut has_changed = std::mem::take(has_new_scenery);
    sets.retain(|&entity, _| {
        let stays = watchers.contains(entity);
        has_changed |= !stays;
        stays
    });
    for (entity, watcher, transform, &lens) in &watchers {
        match watcher.watch(wayworld, transform, lens, *light) {
            // An invalid camera keeps its last draw set, and the next tick reports the error.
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
        now.extend(sets.values().flat_map(DrawSet::shadow_casters));
        let hidden = before.difference(now).map(|key| (key, false));
        for (&key, is_seen) in hidden.chain(now.iter().map(|key| (key, true))) {
            if let Some(mut seen) = wayworld.entity_of(key).and_then(|it| chunks.get_mut(it).ok()) {
                seen.set_if_neq(Seen(is_seen));
            }
        }
        for (prop, mut seen) in &mut props {
            seen.set_if_neq(Seen(prop.bounds.filter(|_| light.is_some()).is_none_or(|it| {
                sets.values()
                    .any(|set| set.sees(it.min, it.max) || set.sees_shadow_of(it.min, it.max))
            })));
        }
    }
    wayworld.culling = culling;
}
