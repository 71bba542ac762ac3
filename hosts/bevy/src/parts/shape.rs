//! Adds the scene's triangles to the level, as `wayworld::terrain::Part`s.

use std::collections::BTreeSet;

use wayworld::Result;
use wayworld::space::{RegionKey, Transform};
use wayworld::terrain::PartId;

use super::part::{ChangedOrMoved, Part, Site, replace};
use crate::Wayworld;
use crate::components::Shape;
use crate::resource::{Bindings, Table};

/// A move by less than this fraction of a cell is not worth a bake. Such moves come from rounding
/// when the origin shifts, and from physics bodies at rest.
const LEAST_MOVE_CELLS: f64 = 0.01;
/// The same for the components of a rotation or a scale.
const LEAST_TURN: f64 = 1e-6;

impl Shape {
    fn placement(&self, wayworld: &Wayworld, site: Site) -> Result<Transform> {
        let placement = site.placement(wayworld)?;
        Ok(if self.is_sheared { Transform::at(placement.position) } else { placement })
    }
}

impl Part for Shape {
    type Id = PartId;
    type Changes = ChangedOrMoved<Self>;
    const NAME: &str = "NavSurface";
    const IS_REAPPLIED: bool = true;
    const IS_SAVED: bool = false;

    fn table(bindings: &mut Bindings) -> &mut Table<PartId, Self> {
        &mut bindings.shapes
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<PartId> {
        let part = self.part.clone().with_transform(self.placement(wayworld, site)?);
        let Wayworld { world, bindings, .. } = wayworld;
        let saved = bindings.unclaimed_parts.get_mut(&part.transform().position.map(f64::to_bits));
        let claimed = saved.and_then(|ids| {
            ids.iter().position(|&id| world.part(id) == Ok(&part)).map(|at| ids.remove(at))
        });
        claimed.map_or_else(|| world.add_part(part), Ok)
    }

    fn remove(wayworld: &mut Wayworld, id: PartId) -> Result<()> {
        wayworld.remove_part(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (PartId, Self),
    ) -> Result<PartId> {
        if *self != old {
            return replace(self, wayworld, site, id);
        }
        let (from, to) = (wayworld.part(id)?.transform(), self.placement(wayworld, site)?);
        let is_near =
            |a: &[f64], b: &[f64], limit| a.iter().zip(b).all(|(a, b)| (a - b).abs() < limit);
        if is_near(&from.position, &to.position, LEAST_MOVE_CELLS * wayworld.grid().cell())
            && is_near(&from.rotation, &to.rotation, LEAST_TURN)
            && is_near(&from.scale, &to.scale, LEAST_TURN)
        {
            return Ok(id);
        }
        wayworld.move_part(id, to).map(|()| id)
    }
}

/// Removes the parts of a restored save that the current scene lacks. They are kept until there is
/// a scene, so that agents have a floor.
pub(super) fn drop_unclaimed(wayworld: &mut Wayworld) -> Result<()> {
    if wayworld.bindings.shapes.ids().next().is_none() {
        return Ok(());
    }
    let unclaimed = std::mem::take(&mut wayworld.bindings.unclaimed_parts);
    unclaimed.into_values().flatten().try_for_each(|id| wayworld.remove_part(id))
}

/// Bakes new parts before the tick, and loads the regions that they create near `points`. Otherwise
/// anything spawned together with its floor would land on the floor below, or on none.
pub(super) fn bake_around(wayworld: &mut Wayworld, points: &[[f64; 3]]) -> Result<()> {
    let grid = wayworld.grid();
    let places = points.iter().filter_map(|&point| grid.place_at(point).ok());
    let homes = BTreeSet::from_iter(places.map(|place| grid.region_of(place)));
    let is_near = |key: &RegionKey| {
        let gaps = |home: &RegionKey| [home.x - key.x, home.y - key.y, home.z - key.z];
        homes.iter().any(|home| gaps(home).iter().all(|gap| gap.abs() <= 1))
    };
    let old = BTreeSet::from_iter(wayworld.regions());
    wayworld.load([])?;
    let new = Vec::from_iter(wayworld.regions().filter(|key| !old.contains(key) && is_near(key)));
    wayworld.load(new)
}
