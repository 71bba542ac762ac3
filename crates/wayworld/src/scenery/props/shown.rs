//! The instances of the chunks that are loaded.

use std::collections::{BTreeMap, BTreeSet};

use super::Props;
use crate::Result;
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::{Area, PATCH_SIDE, PatchKey, Terrain, VoxelChunkKey};
use crate::scenery::scatter::{Instance, InstanceBatch, InstanceId, batches};

/// Columns whose keys differ only in this many low bits are placed together, to share a margin.
const BLOCK_BITS: u32 = 2;

/// A change in what there is to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropEvent {
    /// An instance has come.
    Appeared(Instance),
    /// An instance has another transform, pick or chunk.
    Changed(Instance),
    /// An instance has gone.
    Vanished(InstanceId),
}

/// One column of chunks.
#[derive(Debug, Default)]
pub(super) struct Column {
    loaded: BTreeSet<i32>,
    /// In order of id.
    shown: Vec<Instance>,
    /// Those of the chunks that are not loaded.
    hidden: Vec<Instance>,
    /// Whether the two lists are what the ground has.
    is_placed: bool,
}

impl Column {
    /// Shows what is loaded of `placed`, or else of what it has.
    fn show(
        &mut self,
        placed: Option<Vec<Instance>>,
        gone: &mut Vec<PropEvent>,
        come: &mut Vec<PropEvent>,
    ) {
        self.is_placed |= placed.is_some();
        let mut all = placed.unwrap_or_else(|| [&self.shown[..], &self.hidden].concat());
        all.sort_unstable_by_key(Instance::id);
        let (shown, hidden): (Vec<_>, _) =
            all.into_iter().partition(|instance| self.loaded.contains(&instance.chunk().y));
        let missing = self.shown.iter().filter(|old| find(&shown, old.id()).is_none());
        gone.extend(missing.map(|old| PropEvent::Vanished(old.id())));
        come.extend(shown.iter().filter_map(|new| match find(&self.shown, new.id()) {
            None => Some(PropEvent::Appeared(*new)),
            Some(old) => (old != new).then_some(PropEvent::Changed(*new)),
        }));
        (self.shown, self.hidden) = (shown, hidden);
    }
}

fn find(sorted: &[Instance], id: InstanceId) -> Option<&Instance> {
    sorted.binary_search_by_key(&id, Instance::id).ok().map(|at| &sorted[at])
}

fn patch_of(key: VoxelChunkKey) -> PatchKey {
    PatchKey { x: key.x, z: key.z }
}

fn area_of(key: PatchKey) -> Area {
    let min = [key.x, key.z].map(|v| v.saturating_mul(PATCH_SIDE));
    Area { min, max: min.map(|v| v.saturating_add(PATCH_SIDE - 1)) }
}

impl Props {
    /// Says that a chunk is wanted. Its instances appear at the next update.
    pub fn chunk_loaded(&mut self, key: VoxelChunkKey) {
        let is_in_range =
            key.x.unsigned_abs().max(key.z.unsigned_abs()) <= (MAX_COORDINATE / PATCH_SIDE) as u32;
        if is_in_range && self.columns.entry(patch_of(key)).or_default().loaded.insert(key.y) {
            self.pending.insert(patch_of(key));
        }
    }

    /// Says that a chunk is no longer wanted. Its instances vanish at the next update.
    pub fn chunk_unloaded(&mut self, key: VoxelChunkKey) {
        if self.columns.get_mut(&patch_of(key)).is_some_and(|column| column.loaded.remove(&key.y)) {
            self.pending.insert(patch_of(key));
        }
    }

    /// Says that the voxels of the box between two corners have changed.
    pub fn voxels_changed(&mut self, corner: [i32; 3], other: [i32; 3]) {
        let [a, b] = [corner, other].map(|[x, _, z]| Area { min: [x, z], max: [x, z] });
        self.invalidate(self.scatter().affected_by(a.union(b)));
    }

    /// Brings the instances up to date with all that it has been told, and lists the differences
    /// as events: first those that have vanished.
    ///
    /// # Errors
    /// The terrain is of another level or can't be read. The next update tries again.
    pub fn update(&mut self, terrain: &dyn Terrain) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        self.scatter().check_level(terrain.info())?;
        let (mut placed, mut come) = (self.place_pending(terrain)?, Vec::new());
        for key in std::mem::take(&mut self.pending) {
            let Some(column) = self.columns.get_mut(&key) else { continue };
            column.show(placed.remove(&key), &mut self.events, &mut come);
            if column.loaded.is_empty() {
                self.columns.remove(&key);
            }
        }
        self.events.append(&mut come);
        Ok(())
    }

    /// What has happened since the last call, in order.
    pub fn drain_events(&mut self) -> impl Iterator<Item = PropEvent> {
        self.events.drain(..)
    }

    /// The instances of all loaded chunks, as of the last update.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.columns.values().flat_map(|column| &column.shown)
    }

    /// Those of one chunk.
    pub fn in_chunk(&self, key: VoxelChunkKey) -> impl Iterator<Item = &Instance> {
        let shown = self.columns.get(&patch_of(key)).into_iter().flat_map(|column| &column.shown);
        shown.filter(move |instance| instance.chunk() == key)
    }

    /// One of those, by its id.
    pub fn get(&self, id: InstanceId) -> Option<&Instance> {
        let mut patches = self.scatter().area_of(id)?.patches();
        patches.find_map(|key| find(&self.columns.get(&key)?.shown, id))
    }

    /// The instances of some chunks, such as a draw set, in batches.
    pub fn batches(&self, chunks: impl IntoIterator<Item = VoxelChunkKey>) -> Vec<InstanceBatch> {
        batches(chunks.into_iter().flat_map(|key| self.in_chunk(key)))
    }

    /// Has the columns of an area placed again at the next update.
    pub(super) fn invalidate(&mut self, area: Area) {
        let [min, max] = [area.min, area.max].map(|[x, z]| PatchKey::containing(x, z));
        for (key, column) in self.columns.range_mut(min..=max) {
            if (min.z..=max.z).contains(&key.z) {
                column.is_placed = false;
                self.pending.insert(*key);
            }
        }
    }

    fn place_pending(&self, terrain: &dyn Terrain) -> Result<BTreeMap<PatchKey, Vec<Instance>>> {
        let (mut blocks, mut placed) = (BTreeMap::<_, Area>::new(), BTreeMap::new());
        let needs_placing = |column: &Column| !column.is_placed && !column.loaded.is_empty();
        for &key in
            self.pending.iter().filter(|key| self.columns.get(key).is_some_and(needs_placing))
        {
            let block =
                blocks.entry([key.x, key.z].map(|v| v >> BLOCK_BITS)).or_insert(area_of(key));
            *block = block.union(area_of(key));
            placed.insert(key, Vec::new());
        }
        let blocks = Vec::from_iter(blocks.into_values());
        for found in crate::base::parallel::map(&blocks, |&area| self.standing.place(terrain, area))
        {
            for instance in found? {
                placed.entry(instance.patch()).and_modify(|column| column.push(instance));
            }
        }
        Ok(placed)
    }
}
