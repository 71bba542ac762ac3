//! How regions come into the [`Land`] and leave it.
//!
//! A region that is loading collects the changes that affect it until it is installed, so it ends
//! up as if it had been loaded after them.

use std::sync::Arc;

use super::land::Land;
use super::load::{LoadedRegion, RegionLoad, flag_new_stacks};
use super::residents::flag_writer;
use crate::Result;
use crate::base::job::{Job, UNMETERED, at_once};
use crate::base::space::RegionKey;
use crate::navigation::graph::{ObstacleMask, Region, Volume};
use crate::navigation::search::View;
use crate::navigation::tables::{RegionTables, Tables, Workshop};
use crate::stream::{LoadJob, Owner, StreamEvent};

/// The work of freeing a region's memory.
const FREEING_WORK: usize = 20_000;

impl Land {
    pub(super) fn begin_load(&mut self, key: RegionKey) -> RegionLoad {
        self.dirty_loading.insert(key, Vec::new());
        self.obstacles.dirty.remove(&key);
        let rules = |tables: &Tables| tables.is_built().then(|| Arc::clone(&tables.rules));
        RegionLoad {
            key,
            source: self.source.clone(),
            terrain: self.view.terrain.clone(),
            fixtures: Arc::clone(&self.view.fixtures),
            shared: Arc::clone(&self.view.live),
            shapes: self.obstacles.shapes.clone(),
            profiles: self.view.tables.iter().map(rules).collect(),
        }
    }

    /// Drops what is kept for loads under way, and every outline.
    pub(super) fn forget_streaming(&mut self) {
        self.dirty_loading.clear();
        self.outlines.travelling.retain(|_| self.has_tables_ahead);
        self.outlines.forget_all();
    }
}

impl Owner<LoadedRegion> for Land {
    fn job(&mut self, key: RegionKey) -> LoadJob<LoadedRegion> {
        let load = self.begin_load(key);
        let file = self.source.entry(key).map(|entry| entry.nav.name.clone());
        LoadJob::new(file, |fetched, meter| async move { load.run(fetched, &meter).await })
    }

    fn install(&mut self, key: RegionKey, slot: usize, loaded: LoadedRegion) {
        let LoadedRegion { graph, obstacles, tables, pack_fault } = loaded;
        self.events.extend(pack_fault.map(|error| StreamEvent::PackFault { key, error }));
        let missed = self.dirty_loading.remove(&key).unwrap_or_default();
        let writer = flag_writer(&self.view, &obstacles);
        for change in missed.iter().filter(|change| change.kind.affects_flags()) {
            writer.update(&graph, change.volume);
        }
        let (graph, mut loaded) = (Arc::new(graph), tables.into_iter());
        let tables = self.view.tables.iter().map(|all| {
            let missing = || region_tables(all, &graph, &obstacles, &self.view);
            loaded.next().flatten().map_or_else(missing, Ok)
        });
        let tables = match tables.collect::<Result<Vec<_>>>() {
            Ok(tables) => tables,
            Err(error) => return self.broken.push((key, error)),
        };
        for (all, built) in self.view.tables.iter_mut().zip(tables) {
            all.insert(slot as u16, built);
        }
        self.view.polygons_mut().for_each(|polygons| polygons.insert(&graph));
        self.residents.insert(slot, graph, obstacles);
        self.dangling.to_check.push(Volume::of_region(&self.view.layout.grid, key));
        if !missed.is_empty() {
            self.dirty_loaded.insert(key, missed);
        }
    }

    fn evict(&mut self, key: RegionKey, _slot: usize) -> Option<Job<()>> {
        let (resident, tables) = self.remove(key)?;
        let outlines = Vec::from_iter(tables.iter().enumerate().filter_map(|(profile, tables)| {
            self.outlines.keep(profile, Arc::clone(tables.as_ref()?))
        }));
        Some(Job::new(|meter| async move {
            for outline in outlines {
                outline.build(&meter).await;
            }
            drop((resident, tables));
            meter.spend(FREEING_WORK).await;
        }))
    }

    /// A region can't be evicted until it has been repaired for this commit's changes.
    fn is_locked(&self, key: RegionKey) -> bool {
        self.dirty_loaded.contains_key(&key)
    }
}

/// Makes a region's tables for one profile, when its load has not. They are bare unless `all` is
/// built.
pub(super) fn region_tables(
    all: &Tables,
    graph: &Arc<Region>,
    obstacles: &ObstacleMask,
    view: &View,
) -> Result<RegionTables> {
    if !all.is_built() {
        return Ok(RegionTables::bare(graph, &all.rules, &view.fixtures));
    }
    let (writer, workshop) = (flag_writer(view, obstacles), &mut Workshop::default());
    let flagged = at_once(flag_new_stacks(graph, graph.stored_columns(), writer, &UNMETERED));
    let body = &graph.bodies[all.rules.body];
    at_once(RegionTables::build(body, &all.rules, &view.fixtures, &flagged, workshop, &UNMETERED))
}
