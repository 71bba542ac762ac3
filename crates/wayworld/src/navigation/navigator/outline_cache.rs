//! The outlines in memory, under a budget. An outline is the coarse graph of one region that trips
//! are planned on. It is read from the pack, or else built from the region's search tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, OnceLock};

use crate::base::job::{Job, Meter, UNMETERED, at_once};
use crate::base::parallel::lock;
use crate::base::space::RegionKey;
use crate::navigation::pack::Pack;
use crate::navigation::tables::RegionTables;
use crate::navigation::trip::Outline;
use crate::stream::{LoadJob, Owner};

/// This many of the most recently used outlines stay whatever the budget, so that an outline can be
/// used after it is read.
const ALWAYS_KEPT: u64 = 64;
/// The bytes of a region's tables for each byte of its outline, on hilly land.
const TABLE_BYTES_PER_OUTLINE_BYTE: usize = 100;

/// An outline that is built by whoever first needs it. That is usually the job that frees an
/// unloaded region, so the commit step doesn't wait for it.
#[derive(Default)]
pub(super) struct LazyOutline {
    /// Held until the outline is built.
    tables: Mutex<Option<Arc<RegionTables>>>,
    outline: OnceLock<Arc<Outline>>,
}

impl LazyOutline {
    pub(super) async fn build(&self, meter: &Meter) {
        let Some(tables) = lock(&self.tables).clone() else { return };
        let outline = Outline::new(&tables, meter).await;
        self.outline.get_or_init(|| Arc::new(outline));
        *lock(&self.tables) = None;
    }

    fn get(&self) -> &Arc<Outline> {
        at_once(self.build(&UNMETERED));
        self.outline.get().expect("an outline has its tables until it is built")
    }
}

struct CachedOutline {
    lazy: Arc<LazyOutline>,
    /// The cache's `clock` when it was last used.
    used_at: u64,
    /// The outline's size. It stays an estimate if the outline was inserted unbuilt, since no
    /// result may depend on when it is built.
    bytes: u64,
}

#[derive(Default)]
pub(super) struct OutlineCache {
    pack: Option<Pack>,
    /// For each profile, the body whose outlines in the pack it can use, if any.
    packed_body: Vec<Option<usize>>,
    /// The profiles that have planned a trip, or whose tables are built ahead. Only they get an
    /// outline of each region that unloads.
    pub travelling: BTreeSet<usize>,
    /// By region and profile.
    entries: BTreeMap<(RegionKey, usize), CachedOutline>,
    /// The outlines of loaded regions that trips have begun to build. The lock only makes it `Sync`.
    building: BTreeMap<(RegionKey, usize), Mutex<Job<Outline>>>,
    /// Regions that differ from the pack, or whose outlines in it can't be used.
    pub stale_in_pack: BTreeSet<RegionKey>,
    /// The logical clock for least-recently-used eviction.
    clock: u64,
    budget: u64,
    may_be_over_budget: bool,
}

impl OutlineCache {
    pub(super) fn new(pack: Option<Pack>, budget: u64) -> Self {
        Self { pack, budget, ..Self::default() }
    }

    pub(super) fn add_profile(&mut self, packed_body: Option<usize>) {
        self.packed_body.push(packed_body);
    }

    pub(super) fn get(&self, key: RegionKey, profile: usize) -> Option<Arc<Outline>> {
        self.entries.get(&(key, profile)).map(|entry| Arc::clone(entry.lazy.get()))
    }

    /// Marks an outline as just used, and returns whether it is in memory.
    pub(super) fn touch(&mut self, key: RegionKey, profile: usize) -> bool {
        let Some(entry) = self.entries.get_mut(&(key, profile)) else { return false };
        self.clock += u64::from(entry.used_at != self.clock);
        entry.used_at = self.clock;
        true
    }

    /// Whether the pack has a region's outline as the region is now.
    pub(super) fn is_packed(&self, key: RegionKey, profile: usize) -> bool {
        self.pack.as_ref().is_some_and(|pack| pack.outline_file(key).is_some())
            && self.packed_body[profile].is_some()
            && !self.stale_in_pack.contains(&key)
    }

    /// Drops a region's outlines. From now on they must be built from its tables.
    pub(super) fn invalidate(&mut self, key: RegionKey) {
        if self.pack.as_ref().is_some_and(|pack| pack.manifest().region(key).is_some()) {
            self.stale_in_pack.insert(key);
        }
        (0..self.packed_body.len()).for_each(|profile| drop(self.entries.remove(&(key, profile))));
        self.building.retain(|&(begun, _), _| begun != key);
    }

    /// As [`invalidate`](Self::invalidate), but only if the region's outlines come from the pack.
    pub(super) fn distrust_pack(&mut self, key: RegionKey) {
        if (0..self.packed_body.len()).any(|profile| self.is_packed(key, profile)) {
            self.invalidate(key);
        }
    }

    /// Drops every outline that is in memory.
    pub(super) fn forget_all(&mut self) {
        self.entries.clear();
        self.building.clear();
    }

    /// Does about `allowed` more work on a loaded region's outline, and gives the work done.
    pub(super) fn build(&mut self, region: &RegionTables, profile: usize, allowed: u64) -> u64 {
        let begin = || {
            let region = region.clone();
            Mutex::new(Job::new(|meter| async move { Outline::new(&region, &meter).await }))
        };
        let job = self.building.remove(&(region.key, profile)).unwrap_or_else(begin);
        let allowed = allowed.min(i64::MAX as u64) as i64;
        let mut credit = allowed;
        let built = lock(&job).advance(&mut credit);
        match built {
            Some(outline) => self.insert(region.key, profile, outline),
            None => _ = self.building.insert((region.key, profile), job),
        }
        allowed.abs_diff(credit)
    }

    fn insert(&mut self, key: RegionKey, profile: usize, outline: Outline) {
        let bytes = outline.bytes();
        let lazy = LazyOutline { outline: Arc::new(outline).into(), ..LazyOutline::default() };
        self.put(key, profile, Arc::new(lazy), bytes);
    }

    /// Keeps the outline of a region that is being unloaded, unless it is cached, packed or not
    /// needed.
    pub(super) fn keep(
        &mut self,
        profile: usize,
        from: Arc<RegionTables>,
    ) -> Option<Arc<LazyOutline>> {
        let key = from.key;
        self.building.remove(&(key, profile));
        // While the region was loaded, its outline may have been kept over the budget.
        self.may_be_over_budget = true;
        if self.budget == 0
            || !self.travelling.contains(&profile)
            || self.touch(key, profile)
            || self.is_packed(key, profile)
        {
            return None;
        }
        let bytes = from.bytes() / TABLE_BYTES_PER_OUTLINE_BYTE;
        let lazy = Arc::new(LazyOutline { tables: Some(from).into(), ..LazyOutline::default() });
        self.put(key, profile, Arc::clone(&lazy), bytes);
        Some(lazy)
    }

    pub(super) fn bytes(&self) -> u64 {
        self.entries.values().map(|entry| entry.bytes).sum()
    }

    /// Frees outlines until the rest fit the budget: first those that the pack can give again,
    /// and the longest unused first. Those of loaded regions stay, since a plan needs the outlines
    /// of its start and all its goals at once.
    pub(super) fn trim(&mut self, is_loaded: impl Fn(RegionKey) -> bool) {
        let mut total = if std::mem::take(&mut self.may_be_over_budget) { self.bytes() } else { 0 };
        if total <= self.budget {
            return;
        }
        let mut victims = Vec::new();
        for (&(key, profile), entry) in &self.entries {
            if entry.used_at + ALWAYS_KEPT <= self.clock && !is_loaded(key) {
                victims.push((!self.is_packed(key, profile), entry.used_at, key, profile));
            }
        }
        victims.sort_unstable();
        for (.., key, profile) in victims {
            if total > self.budget {
                total -= self.entries.remove(&(key, profile)).map_or(0, |entry| entry.bytes);
            }
        }
    }

    fn put(&mut self, key: RegionKey, profile: usize, lazy: Arc<LazyOutline>, bytes: usize) {
        (self.clock, self.may_be_over_budget) = (self.clock + 1, true);
        let bytes = (size_of::<CachedOutline>() + size_of::<Outline>() + bytes) as u64;
        self.entries.insert((key, profile), CachedOutline { lazy, used_at: self.clock, bytes });
    }
}

/// A region's file holds an outline for each body.
impl Owner<Vec<Outline>> for OutlineCache {
    fn job(&mut self, key: RegionKey) -> LoadJob<Vec<Outline>> {
        let pack = self.pack.clone();
        let file = pack.as_ref().and_then(|pack| Some(pack.outline_file(key)?.name.clone()));
        LoadJob::new(file, move |fetched, meter| async move {
            let outlines = pack.map_or(Ok(Vec::new()), |pack| pack.outlines(key, fetched))?;
            meter.spend(outlines.iter().map(Outline::bytes).sum::<usize>() / 8).await;
            Ok(outlines)
        })
    }

    fn install(&mut self, key: RegionKey, _slot: usize, outlines: Vec<Outline>) {
        if outlines.is_empty() {
            self.stale_in_pack.insert(key);
        }
        for (body, outline) in outlines.into_iter().enumerate() {
            let profile = self.packed_body.iter().position(|&packed| packed == Some(body));
            if let Some(profile) = profile.filter(|&profile| self.is_packed(key, profile)) {
                self.insert(key, profile, outline);
            }
        }
    }

    /// Outlines stay here under the cache's own budget, so freeing a slot frees nothing.
    fn evict(&mut self, _key: RegionKey, _slot: usize) -> Option<Job<()>> {
        None
    }

    fn is_locked(&self, _key: RegionKey) -> bool {
        false
    }
}
