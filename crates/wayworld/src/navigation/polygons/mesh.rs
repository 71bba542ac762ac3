//! One profile's tiles over all loaded land.
//!
//! A tile is built when it is first read, by any thread, and is dropped when something on it
//! changes. So it is always a function of the world as it is now.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::activity::Activity;
use super::build::{MARGIN, Regions, Surroundings, build_tile};
use super::frame::{Frame, PackedPoint, TileKey};
use super::tile::{BorderPortal, Hop, NONE, Portal, Tile};
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Lattice, Place, REGION_SIDE, RegionKey, Volume};
use crate::navigation::graph::{Room, Slot, StackIndex};
use crate::navigation::tables::{Rules, Tier};

/// A tile's position among the mesh's. It is valid until a region is loaded or unloaded.
pub(crate) type TileIndex = u32;

#[derive(Clone, Debug, Default)]
struct TileSlot {
    key: TileKey,
    /// By side, or [`NONE`].
    neighbors: [TileIndex; 4],
    live: OnceLock<Arc<Tile>>,
    /// Without blocks, doors, obstacles and paint. It is the live tile where there are none.
    bare: OnceLock<Arc<Tile>>,
    /// Its nodes have not changed since landmarks were last measured.
    is_surveyed: bool,
}

/// A polygon of any tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PolygonId {
    pub tile: TileIndex,
    pub polygon: u32,
}

#[derive(Clone, Debug)]
pub(super) struct TileStore {
    pub frame: Frame,
    pub regions: Regions,
    /// Sorted by key.
    slots: Vec<TileSlot>,
    indices: FastMap<TileKey, TileIndex>,
}

impl TileStore {
    pub(super) fn new(frame: Frame, regions: Regions) -> Self {
        let mut store = Self { frame, regions, slots: Vec::new(), indices: FastMap::default() };
        store.list_tiles();
        store
    }

    /// Makes a slot for each tile over the loaded regions, and keeps the tiles that are built.
    pub(super) fn list_tiles(&mut self) {
        let keys = BTreeSet::from_iter(self.regions.keys().flat_map(|&[x, z, _]| {
            let first = Place::new(x * REGION_SIDE, 0, z * REGION_SIDE);
            let last = Place::new(first.x + REGION_SIDE - 1, 0, first.z + REGION_SIDE - 1);
            Frame::tiles_over(Volume::new(first, last))
        }));
        let old_indices =
            std::mem::replace(&mut self.indices, keys.iter().copied().zip(0..).collect());
        let mut old = std::mem::take(&mut self.slots);
        self.slots = Vec::from_iter(keys.into_iter().map(|key @ [x, z]| {
            let kept = old_indices.get(&key).map(|&index| std::mem::take(&mut old[index as usize]));
            let beside = [[x + 1, z], [x, z + 1], [x - 1, z], [x, z - 1]];
            let neighbors = beside.map(|key| self.indices.get(&key).copied().unwrap_or(NONE));
            TileSlot { key, neighbors, ..kept.unwrap_or_default() }
        }));
    }

    /// Drops the tiles that were built from nodes in `volume`: the live ones, and with
    /// [`Tier::Base`] the bare ones too. `reach` is the most columns that a build reads past its
    /// margin. Calls `dropped` for each live tile that is dropped.
    pub(super) fn forget(
        &mut self,
        volume: Volume,
        reach: i32,
        tier: Tier,
        mut dropped: impl FnMut(TileIndex),
    ) {
        let mut forget = |index: TileIndex, slot: &mut TileSlot| {
            let is_affected = |tile: &OnceLock<Arc<Tile>>| {
                tile.get().is_some_and(|it| it.source.intersects(volume))
            };
            if is_affected(&slot.live) {
                slot.live.take();
                dropped(index);
            }
            if tier == Tier::Base && is_affected(&slot.bare) {
                slot.bare.take();
            }
            slot.is_surveyed &= tier == Tier::Live;
        };
        let near = volume.grown(reach + MARGIN, 0);
        if Frame::tiles_over(near).nth(self.slots.len()).is_some() {
            return (0..).zip(&mut self.slots).for_each(|(index, slot)| forget(index, slot));
        }
        for &index in Frame::tiles_over(near).filter_map(|key| self.indices.get(&key)) {
            forget(index, &mut self.slots[index as usize]);
        }
    }

    pub(super) fn mark_surveyed(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.is_surveyed = true);
    }

    /// The memory of the slots, and of the tiles that are built.
    pub(super) fn bytes(&self) -> usize {
        let tiles = self.slots.iter().flat_map(|slot| {
            let live = slot.live.get().filter(|tile| !tile.is_bare);
            live.into_iter().chain(slot.bare.get())
        });
        size_of_val(&*self.slots)
            + self.indices.capacity() * size_of::<(TileKey, TileIndex)>()
            + tiles.map(|tile| tile.bytes()).sum::<usize>()
    }
}

/// How a search reads the [busy](super::activity) tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BusyTiles {
    /// As they are, which may mean building them.
    #[default]
    Live,
    /// Without their blocks, doors, obstacles and paint.
    Bare,
}

/// Reads the tiles of one tier, and builds those that are missing.
#[derive(Clone, Copy)]
pub(crate) struct Tiles<'a> {
    pub(super) store: &'a TileStore,
    pub world: Surroundings<'a>,
    pub(super) tier: Tier,
    /// If set, busy tiles are read bare.
    pub(super) activity: Option<&'a Activity>,
}

/// A way out through a portal.
#[derive(Clone, Copy)]
pub(crate) struct Passage<'a> {
    pub to: PolygonId,
    pub tile: &'a Tile,
    /// The portal that leads back.
    pub entry: u32,
    /// The right and left end of the part that the two portals share, in the coordinates of the
    /// tile being left.
    pub ends: [PackedPoint; 2],
}

impl<'a> Tiles<'a> {
    pub(super) fn bare(store: &'a TileStore, world: Surroundings<'a>) -> Self {
        Self { store, world, tier: Tier::Base, activity: None }
    }

    #[inline]
    pub(crate) fn frame(&self) -> &'a Frame {
        &self.store.frame
    }

    pub(crate) fn len(&self) -> usize {
        self.store.slots.len()
    }

    #[inline]
    pub(crate) fn index_of(&self, key: TileKey) -> Option<TileIndex> {
        self.store.indices.get(&key).copied()
    }

    #[inline]
    pub(crate) fn get(&self, index: TileIndex) -> &'a Tile {
        let slot = &self.store.slots[index as usize];
        match slot.live.get() {
            Some(tile) if self.tier == Tier::Live && self.activity.is_none() => tile,
            _ => self.get_or_build(slot),
        }
    }

    pub(super) fn is_built(&self, index: TileIndex) -> bool {
        self.store.slots[index as usize].bare.get().is_some()
    }

    /// Whether a tile may have changed since the landmarks were last measured, so that a survey is
    /// charged for building it.
    pub(super) fn is_fresh(&self, index: TileIndex) -> bool {
        !self.store.slots[index as usize].is_surveyed
    }

    #[inline(never)]
    fn get_or_build(&self, slot: &'a TileSlot) -> &'a Tile {
        let TileStore { frame, regions, .. } = self.store;
        let build = |tier| Arc::new(build_tile(self.world, regions, *frame, slot.key, tier));
        let live = || {
            slot.live.get_or_init(|| match build(Tier::Live) {
                tile if tile.is_bare => Arc::clone(slot.bare.get_or_init(|| tile)),
                tile => tile,
            })
        };
        let is_busy = self.activity.is_some_and(|activity| activity.is_busy(slot.key));
        match (if is_busy { Tier::Base } else { self.tier }, slot.bare.get()) {
            (Tier::Live, _) => live(),
            (Tier::Base, Some(bare)) => bare,
            (Tier::Base, None) => {
                // One build usually serves both tiers.
                live();
                slot.bare.get_or_init(|| build(Tier::Base))
            }
        }
    }

    /// Calls `visit` with each polygon that a portal of `tile` leads to. There are several where
    /// the next tile has cut their border differently.
    #[inline(always)]
    pub(crate) fn each_beyond(
        &self,
        index: TileIndex,
        tile: &'a Tile,
        portal: &Portal,
        mut visit: impl FnMut(Passage<'a>),
    ) {
        let ends = [portal.right, portal.left];
        if portal.beyond != NONE {
            return visit(Passage {
                to: PolygonId { tile: index, polygon: portal.beyond },
                tile,
                entry: portal.twin,
                ends,
            });
        }
        let Some(&border) = tile.borders.get(portal.twin as usize) else { return };
        let next = self.store.slots[index as usize].neighbors[usize::from(border.side)];
        if next != NONE {
            let tile = self.get(next);
            for &BorderPortal { portal, polygon, start, end, .. } in tile.facing(border) {
                let clip = |v: i16| v.max(start).min(end);
                let clipped = |[x, z]: PackedPoint| {
                    if border.side % 2 == 0 { [x, clip(z)] } else { [clip(x), z] }
                };
                let ends = [clipped(ends[0]), clipped(ends[1])];
                visit(Passage { to: PolygonId { tile: next, polygon }, tile, entry: portal, ends });
            }
        }
    }

    /// The floor and room of a loaded node that a body can stand on, between two floors of a
    /// column. That range must be less than the body's height.
    pub(crate) fn node_in(&self, column: Column, [low, high]: [i32; 2]) -> Option<(i32, Room)> {
        let rules = self.world.rules;
        let in_region = |key: RegionKey| {
            let (index, cell) = StackIndex::locate(key, column)?;
            let stack = self.store.regions.get(&[key.x, key.z, key.y])?.bodies[rules.body]
                .stacks
                .get(index)?;
            stack.column(cell).find_map(|at| {
                let slot = stack.slots[usize::from(at)];
                let is_open = is_usable(slot, rules) && !stack.word(at).is_sealed();
                (is_open && (low..=high).contains(&slot.floor))
                    .then(|| (slot.floor, stack.room(at)))
            })
        };
        let (lower, upper) =
            (rules.grid.region_of(column.at(low)), rules.grid.region_of(column.at(high)));
        in_region(upper).or_else(|| (lower != upper).then(|| in_region(lower))?)
    }

    /// The floors of a column's loaded nodes that polygons are made from.
    pub(crate) fn floors(&self, column: Column) -> impl Iterator<Item = i32> {
        let ([x, z], rules) =
            ([column.x, column.z].map(|v| v.div_euclid(REGION_SIDE)), self.world.rules);
        self.store.regions.range([x, z, i32::MIN]..=[x, z, i32::MAX]).flat_map(
            move |(_, region)| {
                let graph = &region.bodies[rules.body];
                let open = graph
                    .column(column)
                    .filter(|spot| !graph.stack(spot.stack).word(spot.slot).is_sealed());
                open.map(|spot| graph.slot(spot))
                    .filter(|&slot| is_usable(slot, rules))
                    .map(|slot| slot.floor)
            },
        )
    }

    /// The tile on which a hop of tile `from` lands, and the position of its landing there.
    pub(crate) fn landing_of(&self, from: TileIndex, hop: &Hop) -> Option<(TileIndex, u32)> {
        if let Some(landing) = hop.landing {
            return Some((from, landing));
        }
        let overhang = i32::from(self.frame().lattice() == Lattice::Hex);
        let tiles = Frame::tiles_over(Volume::from(hop.to).grown(overhang, 0));
        tiles.filter_map(|key| self.index_of(key)).find_map(|index| {
            let landing =
                self.get(index).landings.binary_search_by_key(&hop.to, |it| it.place).ok()?;
            Some((index, landing as u32))
        })
    }
}

fn is_usable(slot: Slot, rules: &Rules) -> bool {
    slot.is_own() && !slot.is_passing() && rules.weight(slot.kind) > 0
}
