//! Keeps one profile's polygons in step with the world.
//!
//! Blocks, doors, obstacles, paint and links are read from the world's log by the next query or
//! commit, so making them costs nothing here. The commit reports edits, loads and unloads.
//!
//! A change to the bare tiles invalidates the landmarks. If the cache is *maintained*, commits
//! measure them again. Otherwise it has landmarks only from a `settle` until the next such change,
//! and the first query that needs them measures them. Either way, no result depends on earlier
//! queries.

use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::activity::Activity;
use super::build::Surroundings;
use super::frame::Frame;
use super::landmarks::{Landmarks, Survey};
use super::mesh::{BusyTiles, TileIndex, TileStore, Tiles};
use crate::base::parallel;
use crate::base::space::{RegionKey, Volume};
use crate::navigation::bake::{Layout, Width};
use crate::navigation::graph::{DirtyKind, FLAG_MARGIN, Region, SharedState};
use crate::navigation::tables::Tier;

#[derive(Debug)]
pub(crate) struct PolygonCache(RwLock<Polygons>);

#[derive(Debug)]
pub(crate) struct Polygons {
    store: TileStore,
    /// How many changes of the world's log have been applied.
    seen: u64,
    /// How many columns past its margin a tile's drops may lead.
    reach: i32,
    /// A region has been loaded or unloaded since the tiles were listed.
    needs_listing: bool,
    is_maintained: bool,
    /// Set while landmarks apply, whether or not they have been measured.
    landmarks: Option<OnceLock<Landmarks>>,
    survey: Survey,
    activity: Activity,
}

impl PolygonCache {
    /// A wide body's cache is maintained from the start, since its searches run on polygons.
    pub(crate) fn new<'a>(
        layout: &Layout,
        body: usize,
        log: &SharedState,
        regions: impl Iterator<Item = &'a Arc<Region>>,
    ) -> Self {
        let regions = regions.map(|region| (order(region.key), Arc::clone(region))).collect();
        let is_maintained = layout.fits[body].width == Width::Wide;
        let (store, survey) =
            (TileStore::new(Frame::new(layout, body), regions), Survey::default());
        let (seen, reach) = (log.writes(), layout.margin());
        Self(RwLock::new(Polygons {
            store,
            seen,
            reach,
            needs_listing: false,
            is_maintained,
            landmarks: None,
            survey,
            activity: Activity::default(),
        }))
    }

    /// A copy in which only `keys`, which are sorted, are loaded. It shares the tiles that stay the
    /// same, and keeps its landmarks only if all do.
    pub(crate) fn restricted_to(&self, keys: &[RegionKey]) -> Self {
        let own = self.lock();
        let (store, landmarks, survey) =
            (own.store.clone(), own.landmarks.clone(), Survey::default());
        let mut copy =
            Polygons { store, landmarks, survey, activity: own.activity.clone(), ..*own };
        let others = own.store.regions.values().map(|region| region.key);
        others.filter(|key| keys.binary_search(key).is_err()).for_each(|key| copy.remove(key));
        Self(RwLock::new(copy))
    }

    fn lock(&self) -> RwLockReadGuard<'_, Polygons> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The polygons, up to date with the log. If they are behind, it waits for the queries that
    /// are reading them.
    #[inline]
    pub(crate) fn read(&self, log: &SharedState) -> RwLockReadGuard<'_, Polygons> {
        let polygons = self.lock();
        if polygons.seen == log.writes() && !polygons.needs_listing {
            return polygons;
        }
        drop(polygons);
        self.0.write().unwrap_or_else(PoisonError::into_inner).catch_up(log);
        self.lock()
    }

    pub(crate) fn get_mut(&mut self) -> &mut Polygons {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn bytes(&self) -> usize {
        let own = self.lock();
        own.store.bytes()
            + own.landmarks.as_ref().and_then(OnceLock::get).map_or(0, Landmarks::bytes)
    }
}

impl Polygons {
    #[inline]
    pub(crate) fn frame(&self) -> &Frame {
        &self.store.frame
    }

    #[inline]
    pub(crate) fn tiles<'a>(&'a self, world: Surroundings<'a>, busy: BusyTiles) -> Tiles<'a> {
        let activity = (busy == BusyTiles::Bare).then_some(&self.activity);
        Tiles { store: &self.store, world, tier: Tier::Live, activity }
    }

    #[inline]
    pub(crate) fn has_busy_tiles(&self) -> bool {
        self.activity.has_busy()
    }

    /// Whether a box of columns reaches into a busy tile.
    pub(crate) fn is_busy(&self, columns: Volume) -> bool {
        Frame::tiles_over(columns).any(|key| self.activity.is_busy(key))
    }

    #[inline]
    pub(crate) fn landmarks(&self, world: Surroundings<'_>) -> Option<&Landmarks> {
        let measure = || loop {
            let bare = Tiles::bare(&self.store, world);
            if let Some(landmarks) = Survey::default().advance(&bare, &mut { u64::MAX }) {
                break landmarks;
            }
        };
        Some(self.landmarks.as_ref()?.get_or_init(measure))
    }

    /// Adds a region that has been loaded.
    pub(crate) fn insert(&mut self, region: &Arc<Region>) {
        self.replace(region);
        self.residency_changed(region);
    }

    pub(crate) fn remove(&mut self, key: RegionKey) {
        if let Some(region) = self.store.regions.remove(&order(key)) {
            self.residency_changed(&region);
        }
    }

    fn residency_changed(&mut self, region: &Region) {
        self.needs_listing = true;
        self.nodes_changed(region.stored_columns());
    }

    /// Stores a new copy of a loaded region. The caller must report [what
    /// changed](Self::nodes_changed).
    pub(crate) fn replace(&mut self, region: &Arc<Region>) {
        self.store.regions.insert(order(region.key), Arc::clone(region));
    }

    pub(crate) fn nodes_changed(&mut self, volume: Volume) {
        (self.landmarks, self.survey) = (None, Survey::default());
        self.store.forget(volume.grown(0, i32::MAX), self.reach, Tier::Base, |_| {});
    }

    fn catch_up(&mut self, log: &SharedState) {
        for change in log.writes_since(&mut self.seen) {
            let near = change.volume.grown(FLAG_MARGIN, i32::MAX);
            match change.kind {
                DirtyKind::Links => self.nodes_changed(near),
                DirtyKind::Costs | DirtyKind::Barriers => {
                    let mut landmarks = self.landmarks.as_mut().and_then(OnceLock::get_mut);
                    let forget_rows =
                        |tile| landmarks.iter_mut().for_each(|it| it.forget_derived(tile));
                    self.store.forget(near, self.reach, Tier::Live, forget_rows);
                    self.activity.note_change(near);
                }
                DirtyKind::Voxels => {}
            }
        }
        if std::mem::take(&mut self.needs_listing) {
            self.store.list_tiles();
        }
    }

    /// Makes commits measure the landmarks from now on.
    pub(crate) fn maintain(&mut self) {
        self.is_maintained = true;
    }

    /// Applies the log, and measures landmarks for up to `budget` vertex visits. A budget of
    /// `u64::MAX` settles the cache.
    pub(crate) fn commit(&mut self, world: Surroundings<'_>, log: &SharedState, mut budget: u64) {
        self.catch_up(log);
        let (is_settling, had_landmarks) = (budget == u64::MAX, self.landmarks.is_some());
        self.activity.note_commit();
        if is_settling {
            (self.survey, self.activity) = Default::default();
            self.landmarks.get_or_insert_default();
        }
        let bare = Tiles::bare(&self.store, world);
        if self.is_maintained && is_settling {
            parallel::map(
                &Vec::from_iter((0..bare.len() as TileIndex).filter(|&tile| !bare.is_built(tile))),
                |&tile| _ = bare.get(tile),
            );
            self.landmarks(world);
        } else if self.is_maintained && self.landmarks.is_none() {
            self.landmarks = self.survey.advance(&bare, &mut budget).map(OnceLock::from);
        }
        if is_settling || !had_landmarks && self.landmarks.is_some() {
            self.store.mark_surveyed();
        }
    }
}

fn order(key: RegionKey) -> [i32; 3] {
    [key.x, key.z, key.y]
}
