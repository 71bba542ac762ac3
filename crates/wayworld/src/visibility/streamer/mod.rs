//! One system that decides what to load and what to draw.

mod arrivals;
mod edits;
mod event;
mod holds;
mod ledger;
mod observers;
mod settings;
mod unloading;
mod wishes;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub use self::event::{ChunkEvent, SightStats};
pub use self::holds::Hold;
use self::holds::Holds;
use self::ledger::Ledger;
pub use self::observers::Observer;
use self::observers::Watcher;
pub use self::settings::SightSettings;
use self::wishes::Wish;
use super::{ChunkMap, ChunkOrder, MapTile};
use crate::Result;
use crate::base::space::Mark;
use crate::base::space::hash::{FastMap, FastSet};
use crate::level::terrain::{PatchKey, TerrainInfo, VoxelChunkKey};

/// Loads what its observers can see, tells them what to draw, and unloads what they have left.
///
/// It reads no level, clock or thread: the same calls in the same order give the same state,
/// [orders](Self::drain_orders) and [events](Self::drain_events). Take both after each update.
#[derive(Debug)]
pub struct Streamer {
    info: TerrainInfo,
    settings: SightSettings,
    map: ChunkMap,
    tiles: FastMap<PatchKey, MapTile>,
    watchers: BTreeMap<Observer, Watcher>,
    /// Observers made so far. No handle is used twice.
    observers_made: u64,
    mark: Mark,
    holds: Holds,
    ledger: Ledger,
    events: VecDeque<ChunkEvent>,
    /// Chunks to report as [`ChunkEvent::BorderChanged`] at the next update.
    stale_borders: BTreeSet<VoxelChunkKey>,
    /// Whether anything in memory may be out of range, and chunks that may be so regardless.
    has_moved: bool,
    strays: Vec<VoxelChunkKey>,
    counts: SightStats,
    wishes: [Vec<Wish>; 2],
    scratch: FastSet<VoxelChunkKey>,
}

impl Streamer {
    /// A streamer with nothing loaded, for a level with these materials and this scale.
    ///
    /// # Errors
    /// A setting or the scale is out of range.
    pub fn new(info: &TerrainInfo, settings: &SightSettings) -> Result<Self> {
        info.validate()?;
        settings.validate()?;
        Ok(Self {
            map: ChunkMap::new(info.voxel_size())?,
            info: info.clone(),
            settings: settings.clone(),
            tiles: FastMap::default(),
            watchers: BTreeMap::new(),
            observers_made: 0,
            mark: Mark::fresh(),
            holds: Holds::default(),
            ledger: Ledger::default(),
            events: VecDeque::new(),
            stale_borders: BTreeSet::new(),
            has_moved: false,
            strays: Vec::new(),
            counts: SightStats::default(),
            wishes: Default::default(),
            scratch: FastSet::default(),
        })
    }

    /// Brings every draw set up to date, unloads what is out of range, and makes and cancels
    /// requests. Call it once a frame, after the frame's replies, edits and cameras.
    pub fn update(&mut self) {
        self.report_borders();
        self.look();
        self.unload();
        self.ask();
    }

    /// Takes the requests and cancellations that are yet to be passed on, most urgent first.
    pub fn drain_orders(&mut self) -> impl Iterator<Item = ChunkOrder> {
        std::iter::from_fn(|| self.ledger.orders.pop_front())
    }

    /// Takes the changes that are yet to be read, oldest first. None is ever dropped.
    pub fn drain_events(&mut self) -> impl Iterator<Item = ChunkEvent> {
        std::iter::from_fn(|| self.events.pop_front())
    }

    /// The chunks in memory, with their voxels and meshes.
    pub fn map(&self) -> &ChunkMap {
        &self.map
    }

    /// A patch's map tile, if it is in memory.
    pub fn tile(&self, patch: PatchKey) -> Option<&MapTile> {
        self.tiles.get(&patch)
    }

    /// The key of every map tile in memory, in order.
    pub fn tile_keys(&self) -> Vec<PatchKey> {
        let mut keys = Vec::from_iter(self.tiles.keys().copied());
        keys.sort_unstable();
        keys
    }

    /// Its figures.
    pub fn stats(&self) -> SightStats {
        SightStats {
            chunks: self.map.len(),
            tiles: self.tiles.len(),
            drawn: self.watchers.values().map(|watcher| watcher.shown.len()).sum(),
            in_flight: self.ledger.in_flight(),
            requested: self.ledger.requested,
            cancelled: self.ledger.cancelled,
            ..self.counts
        }
    }
}
