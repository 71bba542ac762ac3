//! How watchers reach the world.

use bevy_ecs::prelude::*;
use bevy_math::DMat4;
use bevy_transform::prelude::*;
use wayworld::Result;
use wayworld::visibility::{Camera, DepthRange, Occlusion};
use wayworld::world::{Watch, WatcherId};

use super::part::{Part, Site};
use crate::resource::{Bindings, Table};
use crate::{Lens, Watcher, Wayworld};

impl Watcher {
    pub(crate) fn watch(
        self,
        wayworld: &Wayworld,
        at: &GlobalTransform,
        lens: Lens,
        light: Option<[f64; 3]>,
    ) -> Result<Watch> {
        let eye = wayworld.to_world(at.translation());
        let watch_by = |camera: Camera, radius| {
            Watch::Camera(light.map_or(camera, |it| camera.with_light(it)).with_radius(radius))
        };
        Ok(match (self, lens.0) {
            (Self::Camera(radius), Some(clip_from_view)) => {
                // Keep the eye out of the matrix, so that it stays precise far from the origin.
                let view = DMat4::from_mat3(at.affine().matrix3.as_dmat3()).inverse();
                let columns = (clip_from_view.as_dmat4() * view).to_cols_array();
                let camera = Camera::from_matrix(columns, DepthRange::OneToZero);
                watch_by(camera.with_origin(eye), radius)
            }
            (Self::Camera(radius), None) => watch_by(Camera::all_round(eye), radius),
            // What a hill hides may still cast a shadow over it.
            (Self::AllRound(radius), _) => {
                let camera = Camera::all_round(eye).with_occlusion(Occlusion::Off);
                watch_by(camera, radius)
            }
            (Self::Focus(radius), _) => Watch::Focus(eye, radius),
            (Self::Ground, _) => {
                let [x, _, z] = wayworld.voxel_at(at.translation())?;
                Watch::Ground([x, z])
            }
        })
    }
}

impl Part for Watcher {
    type Id = WatcherId;
    type Changes = Or<(Changed<Self>, Changed<Lens>, Changed<Transform>, Changed<GlobalTransform>)>;
    const NAME: &str = "Watcher";
    const IS_REAPPLIED: bool = true;
    const IS_SAVED: bool = false;

    fn table(bindings: &mut Bindings) -> &mut Table<WatcherId, Self> {
        &mut bindings.watchers
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<WatcherId> {
        let watch =
            self.watch(wayworld, &(site.transform)()?, (site.lens)(), wayworld.culling.light)?;
        wayworld.watch(watch)
    }

    fn remove(wayworld: &mut Wayworld, id: WatcherId) -> Result<()> {
        wayworld.unwatch(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        old: (Self::Id, Self),
    ) -> Result<Self::Id> {
        let watch =
            self.watch(wayworld, &(site.transform)()?, (site.lens)(), wayworld.culling.light)?;
        wayworld.set_watch(old.0, watch).map(|()| old.0)
    }
}
