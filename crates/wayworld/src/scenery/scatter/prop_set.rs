//! All the props of a world: those of its scatter, less the removed ones, plus the added ones.
//! Navigation sees their footprints as obstacles.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fitted::{FittedLayer, MAX_REACH};
use super::frame::grown;
use super::{Instance, InstanceId, Scatter};
use crate::base::space::Place;
use crate::level::terrain::{Area, Terrain};
use crate::navigation::occluders::{PropFootprint, PropSource};
use crate::scenery::collection::{Footprint, Pick, Transform};
use crate::{Error, Result};

/// Ids whose coordinates differ only in this many low bits share a bucket.
const BUCKET_BITS: u32 = 7;

#[derive(Clone, Debug, Default)]
struct PropBucket {
    removed: BTreeSet<InstanceId>,
    added: BTreeMap<InstanceId, Instance>,
}

/// A clone is a cheap snapshot for loader threads. A later change copies only its own bucket.
#[derive(Clone, Debug)]
pub(crate) struct PropSet {
    pub scatter: Scatter,
    buckets: BTreeMap<[i64; 2], Arc<PropBucket>>,
}

fn bucket_of(coordinates: [i64; 2]) -> [i64; 2] {
    coordinates.map(|v| v >> BUCKET_BITS)
}

/// How many columns from its instance a footprint of a layer can reach, if the layer blocks.
fn footprint_reach(layer: &FittedLayer) -> Option<i32> {
    // Rows of hexagons are closer together than their columns.
    layer.blocking_reach.map(|reach| reach + reach / 6 + 3)
}

impl PropSet {
    pub(crate) fn new(scatter: Scatter) -> Self {
        Self { scatter, buckets: BTreeMap::new() }
    }

    /// Whether an instance has been removed, or one that it is attached to.
    pub(crate) fn is_removed(&self, id: InstanceId) -> bool {
        // A parent's id has the same coordinates, and so the same bucket.
        let mut chain = std::iter::successors(Some(id), |&id| self.scatter.parent_of(id));
        self.bucket(id).is_some_and(|bucket| chain.any(|id| bucket.removed.contains(&id)))
    }

    pub(crate) fn added(&self, id: InstanceId) -> Option<&Instance> {
        self.bucket(id)?.added.get(&id)
    }

    pub(crate) fn all_removed(&self) -> impl Iterator<Item = InstanceId> {
        self.buckets.values().flat_map(|bucket| bucket.removed.iter().copied())
    }

    pub(crate) fn all_added(&self) -> impl Iterator<Item = &Instance> {
        self.buckets.values().flat_map(|bucket| bucket.added.values())
    }

    /// Removes a scattered instance, or brings it back. Returns whether that was a change.
    pub(crate) fn set_removed(&mut self, id: InstanceId, is_removed: bool) -> bool {
        self.edit(id, |bucket| {
            if is_removed { bucket.removed.insert(id) } else { bucket.removed.remove(&id) }
        })
    }

    /// Adds an instance or, with `None`, takes an added one away. Returns what had this id before.
    pub(crate) fn set_added(
        &mut self,
        id: InstanceId,
        instance: Option<Instance>,
    ) -> Option<Instance> {
        self.edit(id, |bucket| match instance {
            Some(instance) => bucket.added.insert(id, instance),
            None => bucket.added.remove(&id),
        })
    }

    /// An instance to add. Its id holds its column, and `serial` to tell it from others there.
    pub(crate) fn new_instance(
        &self,
        pick: Pick,
        transform: Transform,
        serial: u32,
    ) -> Result<Instance> {
        transform.validate()?;
        if self.scatter.recipe().library().get(pick)?.entry().asset_path().is_none() {
            return Err(Error::invalid("only an asset can be added, not a gap or a collection"));
        }
        let (frame, [x, y, z]) = (self.scatter.frame(), transform.position);
        let voxel = frame.voxel_under(frame.column_at([x, z]), (y / frame.step).round() as i32);
        let Place { x, z, .. } = Place::from(voxel).checked()?;
        let id = InstanceId::new(InstanceId::ADDED, [x.into(), z.into()], serial);
        let instance = Instance { id, pick, transform, voxel, root_entry: 0 };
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

    /// The columns that the instance of an id and those on its sockets may block, if any has a
    /// footprint.
    pub(crate) fn blocked_by(&self, id: InstanceId) -> Option<Area> {
        let reach = match self.scatter.fitted_layer_of(id) {
            Some(_) => self.scatter.layers_on(id).filter_map(footprint_reach).max(),
            None => self.reach_of_added(self.added(id)?),
        };
        Some(grown(self.scatter.area_of(id)?, reach?))
    }

    fn footprint(&self, instance: &Instance) -> Option<Footprint> {
        let entry = self.scatter.recipe().library().own(instance.pick).entry();
        let footprint = entry.footprint()?.placed(&instance.transform);
        let Some((_, layer)) = self.scatter.fitted_layer_of(instance.id) else {
            return Some(footprint);
        };
        // Stretching a fence's module can take its footprint past the layer's reach, so cut it
        // there.
        Some(self.scatter.frame().confine(footprint, instance.column(), layer.blocking_reach?))
    }

    fn reach_of_added(&self, instance: &Instance) -> Option<i32> {
        let [x, _, z] = instance.transform.position;
        Some(self.scatter.frame().columns_in(self.footprint(instance)?.reach([x, z])))
    }

    fn added_in(&self, area: Area) -> impl Iterator<Item = &Instance> {
        let [min, max] = [area.min, area.max].map(|column| bucket_of(column.map(i64::from)));
        let buckets =
            (min[0]..=max[0]).flat_map(move |x| self.buckets.range([x, min[1]]..=[x, max[1]]));
        let added = buckets.flat_map(|(_, bucket)| bucket.added.values());
        added.filter(move |instance| area.contains(instance.column()))
    }

    fn bucket(&self, id: InstanceId) -> Option<&PropBucket> {
        self.buckets.get(&bucket_of(id.coordinates())).map(Arc::as_ref)
    }

    fn edit<T>(&mut self, id: InstanceId, edit: impl FnOnce(&mut PropBucket) -> T) -> T {
        let key = bucket_of(id.coordinates());
        let bucket = Arc::make_mut(self.buckets.entry(key).or_default());
        let result = edit(bucket);
        if bucket.removed.is_empty() && bucket.added.is_empty() {
            self.buckets.remove(&key);
        }
        result
    }
}

impl PropSource for PropSet {
    fn footprints_in(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<PropFootprint>> {
        let scattered = self.scatter.place_some(terrain, area, footprint_reach)?;
        let remaining = scattered.iter().filter(|instance| !self.is_removed(instance.id));
        let added = self.added_in(grown(area, MAX_REACH)).filter(|instance| {
            self.reach_of_added(instance)
                .is_some_and(|reach| grown(area, reach).contains(instance.column()))
        });
        let obstacle = |instance: &Instance| {
            let Footprint { ends, radius } = self.footprint(instance)?;
            let Transform { position, scale, .. } = instance.transform;
            let bounds = self.scatter.recipe().library().own(instance.pick).entry().bounds();
            let height = bounds.map(|bounds| bounds.max[1] * scale[1].abs());
            Some(PropFootprint { ends, radius, base_y: position[1], height })
        };
        Ok(remaining.chain(added).filter_map(obstacle).collect())
    }

    fn extent(&self) -> Option<Vec<Area>> {
        let mut layers = self.scatter.fitted_layers().iter();
        let added = self.all_added().filter_map(|added| self.blocked_by(added.id));
        layers.all(|layer| layer.blocking_reach.is_none()).then(|| added.collect())
    }

    fn affected_by_edit(&self, area: Area) -> Option<Area> {
        let affected =
            |layer: &FittedLayer| Some(grown(layer.affected_by(area), footprint_reach(layer)?));
        self.scatter.fitted_layers().iter().filter_map(affected).reduce(Area::union)
    }
}
