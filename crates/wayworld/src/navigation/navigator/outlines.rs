//! The outlines in memory: read from the pack under a budget, or drawn from loaded regions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::base::space::RegionKey;
use crate::navigation::pack::Pack;
use crate::navigation::tables::RegionTables;
use crate::navigation::trip::Outline;
use crate::stream::{LoadJob, Owner};

/// Outlines that stay whatever the budget, so that those just read are there to be used.
const ALWAYS_KEPT: u64 = 64;
/// The bytes of a region's tables for each byte of its outline, on hilly land.
const TABLE_BYTES_EACH: usize = 100;

/// An outline that is drawn by whoever first needs it.
#[derive(Debug, Default)]
struct Lazy {
    tables: Mutex<Option<Arc<RegionTables>>>,
    outline: OnceLock<Arc<Outline>>,
}

impl Lazy {
    fn get(&self) -> &Arc<Outline> {
        self.outline.get_or_init(|| {
            let tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner).take();
            Arc::new(tables.map_or_else(Outline::default, |tables| Outline::new(&tables)))
        })
    }
}

/// Draws an outline when it is dropped. It goes with the remains of an unloaded region, which a
/// loader thread drops, so the commit step doesn't wait for it.
pub(super) struct DrawOnDrop(Arc<Lazy>);

impl Drop for DrawOnDrop {
    fn drop(&mut self) {
        self.0.get();
    }
}

struct Entry {
    lazy: Arc<Lazy>,
    /// The value of `Outlines::clock` when it was last used.
    used: u64,
    /// An estimate if it had yet to be drawn, since no result may depend on when that happens.
    bytes: u64,
}

pub(super) struct Outlines {
    pack: Option<Pack>,
    /// For each profile, the body whose outlines in the pack are its own, if they are.
    packed_as: Vec<Option<usize>>,
    /// By region and profile.
    entries: BTreeMap<(RegionKey, usize), Entry>,
    /// Regions that differ from the pack, or whose outlines in it can't be used.
    pub unpacked: BTreeSet<RegionKey>,
    /// Regions whose files have been read since the last commit.
    pub arrived: Vec<RegionKey>,
    clock: u64,
    budget: u64,
    grown: bool,
}

impl Outlines {
    pub(super) fn new(pack: Option<Pack>, budget: u64) -> Self {
        let (packed_as, entries, unpacked, arrived) = Default::default();
        Self { pack, packed_as, entries, unpacked, arrived, clock: 0, budget, grown: false }
    }

    pub(super) fn add_profile(&mut self, packed_as: Option<usize>) {
        self.packed_as.push(packed_as);
    }

    pub(super) fn get(&self, key: RegionKey, profile: usize) -> Option<Arc<Outline>> {
        self.entries.get(&(key, profile)).map(|entry| Arc::clone(entry.lazy.get()))
    }

    /// Notes that an outline is wanted, and says whether it is here.
    pub(super) fn touch(&mut self, key: RegionKey, profile: usize) -> bool {
        let Some(entry) = self.entries.get_mut(&(key, profile)) else { return false };
        self.clock += u64::from(entry.used != self.clock);
        entry.used = self.clock;
        true
    }

    /// Whether the pack has a region's outline as it is now.
    pub(super) fn is_packed(&self, key: RegionKey, profile: usize) -> bool {
        let entry = self.pack.as_ref().and_then(|pack| pack.manifest().region(key));
        entry.is_some_and(|entry| entry.outline.is_some())
            && self.packed_as[profile].is_some()
            && !self.unpacked.contains(&key)
    }

    /// From now on a region's outlines must be drawn from its nodes.
    pub(super) fn invalidate(&mut self, key: RegionKey) {
        if self.pack.as_ref().is_some_and(|pack| pack.manifest().region(key).is_some()) {
            self.unpacked.insert(key);
        }
        (0..self.packed_as.len()).for_each(|profile| drop(self.entries.remove(&(key, profile))));
    }

    /// Drops every outline that is in memory.
    pub(super) fn forget_all(&mut self) {
        self.entries.clear();
    }

    /// Stops using the pack's outlines of a region.
    pub(super) fn distrust(&mut self, key: RegionKey) {
        if (0..self.packed_as.len()).any(|profile| self.is_packed(key, profile)) {
            self.invalidate(key);
        }
    }

    pub(super) fn draw(&mut self, profile: usize, tables: &RegionTables) {
        self.insert(
            tables.key,
            profile,
            Lazy { outline: Arc::new(Outline::new(tables)).into(), ..Lazy::default() },
        );
    }

    /// Makes sure of the outline of a region that is being unloaded, if it can't be had otherwise.
    pub(super) fn keep(&mut self, profile: usize, tables: Arc<RegionTables>) -> Option<DrawOnDrop> {
        let key = tables.key;
        // Its outline may have been kept over the budget.
        self.grown = true;
        let is_needed =
            self.budget > 0 && !self.touch(key, profile) && !self.is_packed(key, profile);
        is_needed.then(|| {
            DrawOnDrop(self.insert(
                key,
                profile,
                Lazy { tables: Some(tables).into(), ..Lazy::default() },
            ))
        })
    }

    pub(super) fn bytes(&self) -> u64 {
        self.entries.values().map(|entry| entry.bytes).sum()
    }

    /// Frees outlines until the rest fit the budget: first those that the pack can give again,
    /// and the longest unused first. Those of loaded regions stay, as a plan begins with the
    /// outlines of all its ends at once.
    pub(super) fn trim(&mut self, is_loaded: impl Fn(RegionKey) -> bool) {
        let mut total = if std::mem::take(&mut self.grown) { self.bytes() } else { 0 };
        if total <= self.budget {
            return;
        }
        let rank = |(&(key, profile), entry): (&(RegionKey, usize), &Entry)| {
            (!self.is_packed(key, profile), entry.used, key, profile)
        };
        for (.., key, profile) in self
            .entries
            .iter()
            .filter(|((key, _), entry)| entry.used + ALWAYS_KEPT <= self.clock && !is_loaded(*key))
            .map(rank)
            .collect::<BTreeSet<_>>()
        {
            if total > self.budget {
                total = total.saturating_sub(
                    self.entries.remove(&(key, profile)).map_or(0, |entry| entry.bytes),
                );
            }
        }
    }

    fn insert(&mut self, key: RegionKey, profile: usize, lazy: Lazy) -> Arc<Lazy> {
        let lazy = Arc::new(lazy);
        (self.clock, self.grown) = (self.clock + 1, true);
        self.entries.insert(
            (key, profile),
            Entry { lazy: Arc::clone(&lazy), used: self.clock, bytes: lazy.bytes() },
        );
        lazy
    }
}

impl Lazy {
    fn bytes(&self) -> u64 {
        let tables = self.tables.lock().unwrap_or_else(PoisonError::into_inner);
        let guess = || tables.as_ref().map_or(0, |tables| tables.bytes() / TABLE_BYTES_EACH);
        let own = self.outline.get().map_or_else(guess, |outline| outline.bytes());
        (size_of::<Entry>() + size_of::<Outline>() + own) as u64
    }
}

impl Owner<RegionKey, Vec<Outline>> for Outlines {
    fn job(&mut self, key: RegionKey) -> LoadJob<Vec<Outline>> {
        let pack = self.pack.clone();
        let file = pack
            .as_ref()
            .and_then(|pack| Some(pack.manifest().region(key)?.outline.as_ref()?.name.clone()));
        LoadJob {
            file,
            run: Box::new(move |fetched| {
                pack.map_or(Ok(Vec::new()), |pack| pack.outlines(key, fetched))
            }),
        }
    }

    fn install(&mut self, key: RegionKey, _slot: usize, outlines: Vec<Outline>) {
        self.arrived.push(key);
        if outlines.is_empty() {
            self.unpacked.insert(key);
        }
        for (body, outline) in outlines.into_iter().enumerate() {
            let profile = self.packed_as.iter().position(|&packed_as| packed_as == Some(body));
            if let Some(profile) = profile.filter(|&profile| self.is_packed(key, profile)) {
                self.insert(
                    key,
                    profile,
                    Lazy { outline: Arc::new(outline).into(), ..Lazy::default() },
                );
            }
        }
    }

    /// Outlines are kept here under their own budget, whatever the residency makes of them.
    fn evict(&mut self, _key: RegionKey, _slot: usize) -> Option<Box<dyn Send>> {
        None
    }

    fn is_locked(&self, _key: RegionKey) -> bool {
        false
    }
}
