//! Runs the jobs of a bake, or of one shard of it.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::jobs::{BakeJob, JobOutput, JobRunner};
use super::lock::{lock_for_shard, run_alone};
use super::publish::{current_manifest, publish, remove_unused, require_nodes};
use super::shards::ShardRecord;
use crate::base::parallel;
use crate::base::setters::setters;
use crate::base::space::hash::checksum;
use crate::level::store::WritableStore;
use crate::level::terrain::Terrain;
use crate::navigation::bake::BakeSettings;
use crate::navigation::pack::{Digest, Manifest, PackHeader};
use crate::{Error, Result};

/// How much of a bake was done afresh, and how much was reused.
#[derive(Clone, Copy, Debug)]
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
/// interrupted. Worlds that are running on the old pack go on reading it.
///
/// New settings or materials make every column change. New declared doors or links, or a new level
/// id, change none. A bake locks its store, so that a second one fails at once, and removes only
/// files that a bake wrote. One bake covers at most 2²⁰ columns of regions.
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
    nodes_required: bool,
    level_version: Option<Digest>,
    level_id: Option<&'a str>,
}

impl<'a> Bake<'a> {
    /// A bake of `terrain`, which must have an edge.
    pub fn new(terrain: &'a dyn Terrain, settings: &'a BakeSettings) -> Self {
        let (level_version, level_id) = (None, None);
        Self {
            terrain,
            settings,
            progress: &|_, _| {},
            nodes_required: false,
            level_version,
            level_id,
        }
    }

    setters! {
        /// Calls `progress` with the jobs done and their total, from any thread.
        with_progress(progress: &'a (dyn Fn(usize, usize) + Sync));
        /// Makes a pack without any node an error, which leaves the old pack in place. A shard may
        /// still be empty: it is their join that fails.
        with_nodes_required() => nodes_required = true;
        /// Identifies the level by a text that changes whenever any of its voxels do, such as a
        /// generator's version and seed. This spares each shard from reading the whole level.
        with_level_version(version: &str)
            => level_version = Some(Digest(checksum(version.as_bytes())));
        /// Stores this [id](crate::terrain::TerrainInfo::with_id) in place of the level's own.
        with_level_id(id: &'a str) => level_id = Some(id);
    }

    /// Bakes the whole level, and replaces the pack in `store` with it.
    ///
    /// # Errors
    /// The settings don't suit the level, a limit is passed, reading or writing fails, another bake
    /// is running in the store, or the store holds another program's `manifest.json`.
    pub fn write(&self, store: &dyn WritableStore) -> Result<BakeReport> {
        let runner = JobRunner::new(self.terrain, self.settings, store)?;
        let jobs = runner.plan()?;
        run_alone(store, || {
            let previous = current_manifest(store)?;
            let (manifest, report) = self.run(&runner, &jobs, previous.as_ref())?;
            if self.nodes_required
                && let Err(error) = require_nodes(&manifest)
            {
                remove_unused(store, previous.as_ref())?;
                return Err(error);
            }
            publish(store, &manifest).map(|()| report)
        })
    }

    /// Bakes share `index` of `count`, counted from 0, and leaves the pack in `store` as it is
    /// until [`join_shards`](super::join_shards). Shards need nothing from each other, and may run
    /// in one store at once. Each also hashes the whole level, so that two versions never join.
    ///
    /// Work is shared out in columns of regions, so having more shards than those gains little.
    /// Running a shard twice does no harm. Shards can't run in a store while a whole bake or a join
    /// does.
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
            let message = format!("there is no shard {index} of {count}: they are counted from 0");
            return Err(Error::invalid(message));
        }
        let runner = JobRunner::new(self.terrain, self.settings, store)?;
        let all = runner.plan()?;
        let own = Vec::from_iter(all.iter().copied().skip(index as usize).step_by(count as usize));
        // Another program's folder is refused before the lock file is put there.
        let previous = current_manifest(store)?;
        let _lock = lock_for_shard(store)?;
        let level = self.level_version.map_or_else(|| runner.hash_level(&all), Ok)?;
        let (part, report) = self.run(&runner, &own, previous.as_ref())?;
        ShardRecord { jobs: all.len(), level, nodes_required: self.nodes_required, part }
            .write(store, index, count)?;
        Ok(report)
    }

    /// Runs `jobs` in parallel, and lists their files. After one fails, no more are begun.
    fn run(
        &self,
        runner: &JobRunner<'_>,
        jobs: &[BakeJob],
        previous: Option<&Manifest>,
    ) -> Result<(Manifest, BakeReport)> {
        let (finished, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        (self.progress)(0, jobs.len());
        let run = |job: BakeJob| {
            let result = (!failed.load(Ordering::Relaxed)).then(|| runner.run(job, previous))?;
            failed.fetch_or(result.is_err(), Ordering::Relaxed);
            (self.progress)(finished.fetch_add(1, Ordering::Relaxed) + 1, jobs.len());
            Some(result)
        };
        // The longest jobs go first, so that the threads end together.
        let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
        let mut waiting: Vec<_> = jobs.iter().copied().zip(&mut results).collect();
        waiting.sort_by_key(|(job, _)| Reverse(job.chunk_count()));
        let waiting = Mutex::new(waiting.into_iter());
        parallel::for_each(&mut vec![(); parallel::threads()], |()| {
            let take = || parallel::lock(&waiting).next();
            std::iter::from_fn(take).for_each(|(job, result)| *result = run(job));
        });

        let (settings, terrain) =
            (self.settings.resolved(self.terrain.info()), self.terrain.info().clone());
        let terrain = self.level_id.into_iter().fold(terrain, |info, id| info.with_id(id));
        let header = PackHeader { settings, terrain };
        let mut manifest = Manifest { header, columns: vec![], tiles: vec![] };
        let mut report = BakeReport { baked: 0, reused: 0 };
        for output in results.into_iter().flatten() {
            match output? {
                JobOutput::Column { entry, is_reused } => {
                    let count = if is_reused { &mut report.reused } else { &mut report.baked };
                    *count += entry.regions.len();
                    manifest.columns.push(entry);
                }
                JobOutput::Tile(tile) => manifest.tiles.extend(tile),
            }
        }
        Ok((manifest, report))
    }
}
