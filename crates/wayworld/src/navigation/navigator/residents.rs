//! The nodes of the regions that are in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use crate::Result;
use crate::base::space::RegionKey;
use crate::base::space::hash::{FastMap, FastSet};
use crate::navigation::bake::Baker;
use crate::navigation::graph::{FLAG_MARGIN, FlagWriter, ObstacleMask, Region, StackIndex, Volume};
use crate::navigation::search::View;

/// The fewest stacks that are closed at a time.
const STACKS_TO_FREE: usize = 512;

/// A region in memory. Its search tables are in the [`View`], under the same slot.
pub(super) struct Resident {
    pub slot: u16,
    pub graph: Arc<Region>,
    first_generation: u32,
    /// How many times each stack has come out different from a bake, if it ever has.
    rebakes: FastMap<StackIndex, u32>,
    pub obstacles: ObstacleMask,
    /// The bytes of its nodes and tables, cached.
    pub bytes: OnceLock<u64>,
}

impl Resident {
    /// The generation that a stack's node ids carry.
    pub(super) fn generation(&self, stack: StackIndex) -> u32 {
        self.first_generation.wrapping_add(self.rebakes.get(&stack).copied().unwrap_or(0))
    }
}

#[derive(Clone, Copy, Default)]
struct RegionSlot {
    key: Option<RegionKey>,
    /// Greater than the generation of any node id from the slot's earlier regions, so that those
    /// ids are stale.
    first_generation: u32,
}

#[derive(Default)]
pub(super) struct Residents {
    by_key: BTreeMap<RegionKey, Resident>,
    slots: Vec<RegionSlot>,
    /// Graphs that have been replaced, and that pinned views still search. Blocks must reach them.
    superseded: Vec<Weak<Region>>,
}

impl Residents {
    pub(super) fn get(&self, key: RegionKey) -> Option<&Resident> {
        self.by_key.get(&key)
    }

    pub(super) fn get_mut(&mut self, key: RegionKey) -> Option<&mut Resident> {
        self.by_key.get_mut(&key)
    }

    pub(super) fn contains(&self, key: RegionKey) -> bool {
        self.by_key.contains_key(&key)
    }

    pub(super) fn in_slot(&self, slot: usize) -> Option<&Resident> {
        self.get(self.slots.get(slot)?.key?)
    }

    /// In order.
    pub(super) fn keys(&self) -> impl Iterator<Item = RegionKey> {
        self.by_key.keys().copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Resident> {
        self.by_key.values()
    }

    pub(super) fn insert(&mut self, slot: usize, graph: Arc<Region>, obstacles: ObstacleMask) {
        self.slots.resize(self.slots.len().max(slot + 1), RegionSlot::default());
        self.slots[slot].key = Some(graph.key);
        let resident = Resident {
            slot: slot as u16,
            graph,
            first_generation: self.slots[slot].first_generation,
            rebakes: FastMap::default(),
            obstacles,
            bytes: OnceLock::new(),
        };
        self.by_key.insert(resident.graph.key, resident);
    }

    pub(super) fn remove(&mut self, key: RegionKey) -> Option<Resident> {
        let resident = self.by_key.remove(&key)?;
        let rebakes = resident.rebakes.values().copied().max().unwrap_or(0);
        let first_generation = resident.first_generation.wrapping_add(rebakes + 1);
        self.slots[usize::from(resident.slot)] = RegionSlot { key: None, first_generation };
        Some(resident)
    }

    /// Drops a region's cached size.
    pub(super) fn forget_size(&mut self, key: RegionKey) {
        self.by_key.get_mut(&key).map(|resident| resident.bytes.take());
    }

    pub(super) fn forget_sizes(&mut self) {
        self.by_key.values_mut().for_each(|resident| _ = resident.bytes.take());
    }

    /// Forgets the superseded graphs that no view holds any more.
    pub(super) fn trim(&mut self) {
        self.superseded.retain(|graph| graph.strong_count() > 0);
    }

    /// Updates the node flags around `volume`, in superseded graphs too.
    pub(super) fn update_flags(&self, volume: Volume, view: &View) {
        for resident in regions_near(volume, view).filter_map(|key| self.get(key)) {
            flag_writer(view, &resident.obstacles).update(&resident.graph, volume);
        }
        for graph in self.superseded.iter().filter_map(Weak::upgrade) {
            let none = ObstacleMask::default();
            let obstacles = self.get(graph.key).map_or(&none, |resident| &resident.obstacles);
            flag_writer(view, obstacles).update(&graph, volume);
        }
    }

    /// Bakes the stacks of a region that `edited` touches, and returns the volumes that were baked.
    /// An edit whose stacks have all been baked already is skipped. The new stacks have no flags.
    pub(super) fn rebake(
        &mut self,
        key: RegionKey,
        edited: impl Iterator<Item = Volume>,
        baker: &Baker<'_>,
    ) -> Result<Vec<Volume>> {
        let (mut done, mut baked) = (FastSet::default(), Vec::new());
        let Some(resident) = self.by_key.get_mut(&key) else { return Ok(baked) };
        let stored = resident.graph.stored_columns();
        for volume in edited.filter_map(|volume| volume.clipped(stored)) {
            if volume.chunk_columns().filter(|&chunk| done.insert(chunk)).count() == 0 {
                continue;
            }
            let changed =
                baker.rebake(unshare(&mut resident.graph, &mut self.superseded), volume)?;
            changed.into_iter().for_each(|stack| *resident.rebakes.entry(stack).or_default() += 1);
            baked.push(volume);
        }
        Ok(baked)
    }

    /// Closes stacks of some bodies, if more than `allowed` have been opened since they were last
    /// closed. It takes the regions with the most first, until there is room for [`STACKS_TO_FREE`]
    /// more, since closing all that a crowd has opened would stall a tick. Returns the graphs that
    /// have changed.
    pub(super) fn close_stacks(&mut self, bodies: &[usize], allowed: usize) -> Vec<Arc<Region>> {
        let opened = |resident: &Resident| -> usize {
            bodies.iter().map(|&body| resident.graph.bodies[body].stacks.opened_count()).sum()
        };
        let (mut total, mut changed) = (self.iter().map(opened).sum::<usize>(), Vec::new());
        if total <= allowed {
            return changed;
        }
        let mut residents = Vec::from_iter(self.by_key.values_mut());
        residents.sort_by_key(|resident| opened(resident));
        while total > allowed.saturating_sub(STACKS_TO_FREE)
            && let Some(resident) = residents.pop()
        {
            total -= opened(resident);
            let graph = unshare(&mut resident.graph, &mut self.superseded);
            bodies.iter().for_each(|&body| graph.bodies[body].stacks.close());
            resident.bytes.take();
            changed.push(Arc::clone(&resident.graph));
        }
        changed
    }
}

/// Copy-on-write access to a graph. If it is shared, the other holders keep the old copy, which is
/// added to `superseded`.
fn unshare<'a>(graph: &'a mut Arc<Region>, superseded: &mut Vec<Weak<Region>>) -> &'a mut Region {
    if Arc::strong_count(graph) > 1 {
        superseded.push(Arc::downgrade(graph));
    }
    Arc::make_mut(graph)
}

/// The regions whose nodes or ghosts a change in `volume` can affect, loaded or not.
pub(super) fn regions_near(volume: Volume, view: &View) -> impl Iterator<Item = RegionKey> + use<> {
    volume.grown(2 * FLAG_MARGIN, 2 * view.layout.reach()).regions(&view.layout.grid)
}

/// Writes flags for a view's blocks, doors and links, and one region's obstacles.
pub(super) fn flag_writer<'a>(view: &'a View, obstacles: &'a ObstacleMask) -> FlagWriter<'a> {
    FlagWriter { fixtures: &view.fixtures, shared: &view.live, obstacles }
}
