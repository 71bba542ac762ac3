//! The instances of the chunks that are loaded.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::base::parallel;
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::{Area, PATCH_SIDE, PatchKey, Terrain, VoxelChunkKey};
use crate::scenery::scatter::{Instance, InstanceId, PropSet};

/// Columns whose keys differ only in this many low bits are scattered in one call, since each
/// call also has to look at a margin around its area.
const BLOCK_BITS: u32 = 2;

/// A change in what there is to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropEvent {
    /// There is a new instance to draw.
    Appeared(Instance),
    /// An instance has another transform, pick or chunk.
    Changed(Instance),
    /// An instance is no longer to be drawn.
    Vanished(InstanceId),
}

/// One column of chunks.
#[derive(Debug, Default)]
struct ChunkColumn {
    /// The `y` of each chunk that is loaded.
    loaded: BTreeSet<i32>,
    /// The instances of those chunks, in order of id.
    shown: Vec<Instance>,
    /// The instances of the other chunks.
    hidden: Vec<Instance>,
    /// Whether the two lists are up to date with the ground and with removals and additions.
    is_placed: bool,
}

impl ChunkColumn {
    /// Sorts the instances into shown and hidden, and lists the differences as events. `placed`, if
    /// given, replaces the column's instances first.
    fn show(
        &mut self,
        placed: Option<Vec<Instance>>,
        vanished: &mut Vec<PropEvent>,
        appeared: &mut Vec<PropEvent>,
    ) {
        self.is_placed |= placed.is_some();
        let mut all = placed.unwrap_or_else(|| [&self.shown[..], &self.hidden].concat());
        all.sort_unstable_by_key(Instance::id);
        let (shown, hidden): (Vec<_>, _) =
            all.into_iter().partition(|instance| self.loaded.contains(&instance.chunk().y));
        let missing = self.shown.iter().filter(|old| find(&shown, old.id()).is_none());
        vanished.extend(missing.map(|old| PropEvent::Vanished(old.id())));
        appeared.extend(shown.iter().filter_map(|new| match find(&self.shown, new.id()) {
            None => Some(PropEvent::Appeared(*new)),
            Some(old) => (old != new).then_some(PropEvent::Changed(*new)),
        }));
        (self.shown, self.hidden) = (shown, hidden);
    }
}

fn find(sorted: &[Instance], id: InstanceId) -> Option<&Instance> {
    sorted.binary_search_by_key(&id, Instance::id).ok().map(|at| &sorted[at])
}

/// The instances of the loaded chunks, by column of chunks.
#[derive(Debug, Default)]
pub(super) struct ShownProps {
    /// The columns with a chunk that is loaded, or was at the last update.
    columns: BTreeMap<PatchKey, ChunkColumn>,
    /// The columns that the next update must look at.
    pending: BTreeSet<PatchKey>,
    events: Vec<PropEvent>,
}

impl ShownProps {
    pub(super) fn chunk_loaded(&mut self, key: VoxelChunkKey) {
        let is_in_range =
            key.x.unsigned_abs().max(key.z.unsigned_abs()) <= (MAX_COORDINATE / PATCH_SIDE) as u32;
        if is_in_range && self.columns.entry(key.patch()).or_default().loaded.insert(key.y) {
            self.pending.insert(key.patch());
        }
    }

    pub(super) fn chunk_unloaded(&mut self, key: VoxelChunkKey) {
        if self.columns.get_mut(&key.patch()).is_some_and(|column| column.loaded.remove(&key.y)) {
            self.pending.insert(key.patch());
        }
    }

    pub(super) fn update(&mut self, props: &PropSet, terrain: &dyn Terrain) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        props.scatter.check_level(terrain.info())?;
        // Vanishing comes first, since an instance may have moved to another column.
        let (mut placed, mut appeared) = (self.place_pending(props, terrain)?, Vec::new());
        for key in std::mem::take(&mut self.pending) {
            let Some(column) = self.columns.get_mut(&key) else { continue };
            column.show(placed.remove(&key), &mut self.events, &mut appeared);
            if column.loaded.is_empty() {
                self.columns.remove(&key);
            }
        }
        self.events.append(&mut appeared);
        Ok(())
    }

    pub(super) fn drain_events(&mut self) -> impl Iterator<Item = PropEvent> {
        self.events.drain(..)
    }

    pub(super) fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.columns.values().flat_map(|column| &column.shown)
    }

    pub(super) fn in_chunk(&self, key: VoxelChunkKey) -> impl Iterator<Item = &Instance> {
        let shown = self.columns.get(&key.patch()).into_iter().flat_map(|column| &column.shown);
        shown.filter(move |instance| instance.chunk() == key)
    }

    /// Looks for an instance in the columns of `area`.
    pub(super) fn get(&self, id: InstanceId, area: Area) -> Option<&Instance> {
        area.patches().find_map(|key| find(&self.columns.get(&key)?.shown, id))
    }

    /// Marks the columns of an area to be placed again at the next update.
    pub(super) fn invalidate(&mut self, area: Area) {
        let [min, max] = [area.min, area.max].map(|[x, z]| PatchKey::containing(x, z));
        for (key, column) in self.columns.range_mut(min..=max) {
            if (min.z..=max.z).contains(&key.z) {
                column.is_placed = false;
                self.pending.insert(*key);
            }
        }
    }

    fn place_pending(
        &self,
        props: &PropSet,
        terrain: &dyn Terrain,
    ) -> Result<BTreeMap<PatchKey, Vec<Instance>>> {
        let (mut blocks, mut placed) = (BTreeMap::<_, Area>::new(), BTreeMap::new());
        let needs_placing = |column: &ChunkColumn| !column.is_placed && !column.loaded.is_empty();
        for &key in
            self.pending.iter().filter(|key| self.columns.get(key).is_some_and(needs_placing))
        {
            let block = blocks
                .entry([key.x, key.z].map(|v| v >> BLOCK_BITS))
                .or_insert(Area::of_patch(key));
            *block = block.union(Area::of_patch(key));
            placed.insert(key, Vec::new());
        }
        let blocks = Vec::from_iter(blocks.into_values());
        for found in parallel::map(&blocks, |&area| props.place(terrain, area)) {
            for instance in found? {
                placed.entry(instance.patch()).and_modify(|column| column.push(instance));
            }
        }
        Ok(placed)
    }
}
