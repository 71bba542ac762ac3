//! What stands in a world: the scatter, less what has been removed, with what has been added.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::bound::{Bound, MAX_REACH};
use super::frame::grown;
use super::{Instance, InstanceId, Scatter};
use crate::base::space::Place;
use crate::level::terrain::{Area, Terrain};
use crate::scenery::collection::{Footprint, Pick, Transform};
use crate::{Error, Result};

/// Ids whose coordinates differ only in this many low bits share a shard.
const SHARD_BITS: u32 = 7;

#[derive(Clone, Debug, Default)]
struct Shard {
    removed: BTreeSet<InstanceId>,
    added: BTreeMap<InstanceId, Instance>,
}

/// A clone is a snapshot for loader threads. Shards keep the next change from copying all of it.
#[derive(Clone, Debug)]
pub(crate) struct Standing {
    pub scatter: Scatter,
    shards: BTreeMap<[i64; 2], Arc<Shard>>,
}

fn shard_of(coordinates: [i64; 2]) -> [i64; 2] {
    coordinates.map(|v| v >> SHARD_BITS)
}

/// How many columns from its point a [confined](super::frame::Frame::confine) footprint can end.
fn margin(layer: &Bound) -> Option<i32> {
    // Rows of hexagons are closer together than their columns.
    layer.blocking.map(|reach| reach + reach / 6 + 3)
}

impl Standing {
    pub(crate) fn new(scatter: Scatter) -> Self {
        Self { scatter, shards: BTreeMap::new() }
    }

    pub(crate) fn is_removed(&self, id: InstanceId) -> bool {
        self.shard(id).is_some_and(|shard| shard.removed.contains(&id))
    }

    pub(crate) fn added(&self, id: InstanceId) -> Option<&Instance> {
        self.shard(id)?.added.get(&id)
    }

    pub(crate) fn all_removed(&self) -> impl Iterator<Item = InstanceId> {
        self.shards.values().flat_map(|shard| shard.removed.iter().copied())
    }

    pub(crate) fn all_added(&self) -> impl Iterator<Item = &Instance> {
        self.shards.values().flat_map(|shard| shard.added.values())
    }

    /// Says whether that was a change.
    pub(crate) fn set_removed(&mut self, id: InstanceId, is_removed: bool) -> bool {
        self.edit(
            id,
            |shard| if is_removed { shard.removed.insert(id) } else { shard.removed.remove(&id) },
        )
    }

    /// Gives what had this id before.
    pub(crate) fn set_added(
        &mut self,
        id: InstanceId,
        instance: Option<Instance>,
    ) -> Option<Instance> {
        self.edit(id, |shard| match instance {
            Some(instance) => shard.added.insert(id, instance),
            None => shard.added.remove(&id),
        })
    }

    /// An instance to add. Its id holds its column, and `serial` to tell it from others there.
    pub(crate) fn make(&self, pick: Pick, transform: Transform, serial: u32) -> Result<Instance> {
        transform.validate()?;
        if self.scatter.recipe().library().get(pick)?.entry().asset_path().is_none() {
            return Err(Error::invalid("only an asset can be added, not a gap or a collection"));
        }
        let (frame, [x, y, z]) = (self.scatter.frame(), transform.position);
        let voxel = frame.voxel_under(frame.column_at([x, z]), (y / frame.step).round() as i32);
        let Place { x, z, .. } = Place::from(voxel).checked()?;
        let id = InstanceId::new(InstanceId::ADDED, [x.into(), z.into()], serial);
        let instance = Instance { id, pick, transform, voxel };
        match self.reach_of_added(&instance) > Some(MAX_REACH) {
            true => Err(Error::limit(format!("its footprint reaches over {MAX_REACH} voxels"))),
            false => Ok(instance),
        }
    }

    /// The instances over an area, in no order.
    pub(crate) fn place(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<Instance>> {
        let mut instances = self.scatter.place_some(terrain, area, |_| Some(0))?;
        instances.retain(|instance| !self.is_removed(instance.id));
        instances.extend(self.added_in(area));
        Ok(instances)
    }

    /// Every footprint that may touch an area, with the height of its instance. Whatever the area,
    /// a footprint is the same.
    pub(crate) fn footprints(
        &self,
        terrain: &dyn Terrain,
        area: Area,
    ) -> Result<Vec<(Footprint, f64)>> {
        let scattered = self.scatter.place_some(terrain, area, margin)?;
        let standing = scattered.iter().filter(|instance| !self.is_removed(instance.id));
        let added = self.added_in(grown(area, MAX_REACH)).filter(|instance| {
            self.reach_of_added(instance)
                .is_some_and(|reach| grown(area, reach).contains(instance.column()))
        });
        let footprint =
            |instance: &Instance| Some((self.footprint(instance)?, instance.transform.position[1]));
        Ok(standing.chain(added).filter_map(footprint).collect())
    }

    /// The columns that the instance of an id may block, as things stand.
    pub(crate) fn blocked_by(&self, id: InstanceId) -> Option<Area> {
        let reach = match self.scatter.bound_of(id) {
            Some((_, bound)) => margin(bound),
            None => self.reach_of_added(self.added(id)?),
        };
        Some(grown(self.scatter.area_of(id)?, reach?))
    }

    pub(crate) fn has_blocking_layer(&self) -> bool {
        self.scatter.bounds().iter().any(|layer| layer.blocking.is_some())
    }

    /// The columns in which footprints can change with the ground of an area, if any can.
    pub(crate) fn blocking_affected_by(&self, area: Area) -> Option<Area> {
        let affected = |layer: &Bound| Some(grown(layer.affected_by(area), margin(layer)?));
        self.scatter.bounds().iter().filter_map(affected).reduce(Area::union)
    }

    fn footprint(&self, instance: &Instance) -> Option<Footprint> {
        let entry = self.scatter.recipe().library().own(instance.pick).entry();
        let footprint = entry.footprint()?.placed(&instance.transform);
        let Some((_, bound)) = self.scatter.bound_of(instance.id) else { return Some(footprint) };
        // A footprint that is longer than its module may be stretched past its layer's reach.
        Some(self.scatter.frame().confine(footprint, instance.column(), bound.blocking?))
    }

    fn reach_of_added(&self, instance: &Instance) -> Option<i32> {
        let [x, _, z] = instance.transform.position;
        Some(self.scatter.frame().columns_in(self.footprint(instance)?.reach([x, z])))
    }

    fn added_in(&self, area: Area) -> impl Iterator<Item = &Instance> {
        let [min, max] = [area.min, area.max].map(|column| shard_of(column.map(i64::from)));
        let shards =
            (min[0]..=max[0]).flat_map(move |x| self.shards.range([x, min[1]]..=[x, max[1]]));
        let added = shards.flat_map(|(_, shard)| shard.added.values());
        added.filter(move |instance| area.contains(instance.column()))
    }

    fn shard(&self, id: InstanceId) -> Option<&Shard> {
        self.shards.get(&shard_of(id.coordinates())).map(Arc::as_ref)
    }

    fn edit<T>(&mut self, id: InstanceId, edit: impl FnOnce(&mut Shard) -> T) -> T {
        let key = shard_of(id.coordinates());
        let shard = Arc::make_mut(self.shards.entry(key).or_default());
        let result = edit(shard);
        if shard.removed.is_empty() && shard.added.is_empty() {
            self.shards.remove(&key);
        }
        result
    }
}
