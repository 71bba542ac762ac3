//! Runs the jobs of a bake, or of one shard of it.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::jobs::{Done, Job, Worker, plan};
use super::join::{Shard, publish};
use crate::base::space::hash::checksum;
use crate::level::store::WritableStore;
use crate::level::terrain::{Extent, Terrain};
use crate::navigation::bake::{BakeSettings, Baker, Layout};
use crate::navigation::pack::{Header, MANIFEST, Manifest, read_document, write_document};
use crate::{Error, ErrorKind, Result};

/// What a bake had to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeReport {
    /// Regions that were baked.
    pub baked: usize,
    /// Regions that were already in the store, from the same input.
    pub reused: usize,
}

/// A bake of a level into a pack.
///
/// It works a column of regions at a time on each thread, so its memory does not grow with the
/// level. The same level and settings give the same bytes on any number of threads or machines.
/// Columns whose input is unchanged are kept from the pack that is there, or from a bake that was
/// interrupted; until the last step that pack stays whole.
///
/// ```
/// use wayworld::{bake::BakeSettings, pack::Pack, pipeline::Bake};
/// use wayworld::{store::MemoryStore, terrain::TileMap};
///
/// let (level, store) = (TileMap::from_rows(&["..#.."])?, MemoryStore::new()); // Or a `Folder`.
/// Bake::new(&level, &BakeSettings::default()).write(&store)?;
/// assert_eq!(Pack::open(store)?.node_count(Default::default()), 4);
/// # Ok::<(), wayworld::Error>(())
/// ```
pub struct Bake<'a> {
    terrain: &'a dyn Terrain,
    settings: &'a BakeSettings,
    progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl<'a> Bake<'a> {
    /// A bake of `terrain`, which must have an edge.
    pub fn new(terrain: &'a dyn Terrain, settings: &'a BakeSettings) -> Self {
        Self { terrain, settings, progress: &|_, _| {} }
    }

    /// Calls `progress` with the jobs done and their total, from any thread.
    #[must_use]
    pub fn with_progress(self, progress: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { progress, ..self }
    }

    /// Bakes the whole level, and replaces the pack in `store` with it.
    ///
    /// # Errors
    /// The settings don't suit the level, a limit is passed, or reading or writing fails.
    pub fn write(&self, store: &dyn WritableStore) -> Result<BakeReport> {
        let (shard, report) = self.run(store, 0, 1)?;
        publish(store, &shard.part).map(|()| report)
    }

    /// Bakes share `index` of `count`, counted from 0, and leaves the pack in `store` as it is
    /// until [`join_shards`](super::join_shards). Shards need nothing from each other.
    ///
    /// # Errors
    /// As [`write`](Self::write), or `index` is not below `count`.
    pub fn write_shard(
        &self,
        store: &dyn WritableStore,
        index: u32,
        count: u32,
    ) -> Result<BakeReport> {
        if index >= count {
            return Err(Error::invalid(format!(
                "there is no shard {index} of {count}: they are counted from 0"
            )));
        }
        let (shard, report) = self.run(store, index, count)?;
        store
            .write(&Shard::name(index, count), &write_document(Shard::KIND, &shard)?)
            .map(|()| report)
    }

    fn run(
        &self,
        store: &dyn WritableStore,
        index: u32,
        count: u32,
    ) -> Result<(Shard, BakeReport)> {
        let layout = Layout::new(self.settings, self.terrain.info())?;
        let Extent::Areas(areas) = self.terrain.extent() else {
            return Err(Error::invalid("a level without an edge can't be baked into a pack"));
        };
        let header = Header { settings: layout.settings.clone(), terrain: layout.terrain.clone() };
        let baker = Baker { terrain: self.terrain, layout: &layout };
        let all = plan(&baker, &areas)?;
        let jobs: Vec<_> =
            all.iter().copied().skip(index as usize).step_by(count as usize).collect();
        // Moving a door changes the manifest alone.
        let mut baked_from = header.clone();
        baked_from.terrain.declared = Default::default();
        let worker = Worker {
            baker,
            store,
            header: checksum(&write_document(Manifest::KIND, &baked_from)?),
        };
        let mut part = Manifest { header, columns: Vec::new(), tiles: Vec::new() };
        let mut report = BakeReport::default();
        for done in self.run_jobs(&worker, &jobs, previous_manifest(store)?.as_ref()) {
            match done? {
                Done::Column(column, baked) => {
                    *if baked { &mut report.baked } else { &mut report.reused } +=
                        column.regions.len();
                    part.columns.push(column);
                }
                Done::Tile(tile) => part.tiles.extend(tile),
            }
        }
        Ok((Shard { jobs: all.len(), part }, report))
    }

    /// After one job fails, those that have not begun are left out.
    fn run_jobs(
        &self,
        worker: &Worker<'_>,
        jobs: &[Job],
        previous: Option<&Manifest>,
    ) -> impl Iterator<Item = Result<Done>> + use<> {
        let (finished, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        (self.progress)(0, jobs.len());
        let run = |job: Job| {
            let column = if let Job::Column(key, _) = job {
                previous.and_then(|old| old.column(key))
            } else {
                None
            };
            let result = (!failed.load(Ordering::Relaxed)).then(|| worker.run(job, column))?;
            failed.fetch_or(result.is_err(), Ordering::Relaxed);
            (self.progress)(finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
            Some(result)
        };
        // The longest jobs go first, so that the threads end together.
        let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
        let mut waiting: Vec<_> = jobs.iter().copied().zip(&mut results).collect();
        waiting.sort_by_key(|(job, _)| Reverse(job.size()));
        let waiting = Mutex::new(waiting.into_iter());
        crate::base::parallel::for_each(&mut vec![(); crate::base::parallel::threads()], |()| {
            let take = || waiting.lock().unwrap_or_else(PoisonError::into_inner).next();
            std::iter::from_fn(take).for_each(|(job, result)| *result = run(job));
        });
        results.into_iter().flatten()
    }
}

/// The pack that is being replaced, if it can be read. Another program's manifest is not ours to replace.
pub(super) fn previous_manifest(store: &dyn WritableStore) -> Result<Option<Manifest>> {
    match read_document(store, MANIFEST, Manifest::KIND) {
        Ok(manifest) => Ok(Some(manifest)),
        Err(error) if error.kind() == ErrorKind::Missing => Ok(None),
        Err(error) if error.kind() == ErrorKind::Damaged => {
            let is_ours = store.list()?.iter().any(|name| super::join::is_pack_file(name));
            let foreign = || {
                Error::invalid("it is not a Wayworld manifest; bake into another folder")
                    .within(store.describe(MANIFEST))
            };
            is_ours.then_some(None).ok_or_else(foreign)
        }
        Err(error) => Err(error),
    }
}
