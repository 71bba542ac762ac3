//! The loaded regions with their search tables, and their repair after changes.
//!
//! A change takes effect in two steps. At once it updates the flags of the nodes around it, which
//! searches obey, and is logged as [`Dirty`]. The next commit hands it to each region that it bears
//! on, which bakes edits and rebuilds the affected tables. A region that is loading collects its
//! changes until it is installed, so it ends up as if it had been loaded after them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::dangling::DanglingLinks;
use super::landmarks::LandmarkUpdater;
use super::load::{LoadedRegion, RegionLoad, flag_new_stacks};
use super::obstacles::{ObstacleTracker, PlacedObstacle, nodes_near_any};
use super::outline_cache::OutlineCache;
use super::part_book::PartBook;
use super::residents::{Resident, Residents, flag_writer, regions_near};
use super::settings::NavigatorSettings;
use super::source::RegionSource;
use crate::base::arena::Arena;
use crate::base::job::{Job, UNMETERED, at_once};
use crate::base::parallel;
use crate::base::space::{CHUNK_SIDE, MAX_COORDINATE, Mark, Place, RegionKey};
use crate::level::terrain::Area;
use crate::navigation::bake::{Baker, Body};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{APRON, BodyShape, ClosedNodes, Dirty, DirtyKind, Fixtures};
use crate::navigation::graph::{ObstacleId, ObstacleMask, Region, SharedState, Volume};
use crate::navigation::occluders::PropSource;
use crate::navigation::polygons::PolygonCache;
use crate::navigation::search::{Profile, ProfileId, View, Walker};
use crate::navigation::tables::{RegionTables, Repair, Rules, Tables, Workshop, adopt};
use crate::stream::{LoadJob, Owner, StreamEvent};
use crate::{Edit, Error, Result};

const MAX_PROFILES: usize = 256;
/// How many stacks queries may open before a commit closes them all again: about 2 MiB.
const MAX_OPENED_STACKS: usize = 512;
/// The work of freeing a region's memory.
const FREEING_WORK: usize = 20_000;

pub(super) struct Land {
    /// How many more stacks may stay open, for a crowd to walk on.
    pub stacks_for_agents: usize,
    pub view: View,
    pub outlines: OutlineCache,
    pub source: RegionSource,
    pub residents: Residents,
    pub obstacles: ObstacleTracker,
    pub parts: PartBook,
    pub landmarks: LandmarkUpdater,
    pub dangling: DanglingLinks,
    /// For each load under way, what has changed since it began.
    dirty_loading: BTreeMap<RegionKey, Vec<Dirty>>,
    /// For each loaded region, the changes that it has yet to be repaired for.
    dirty_loaded: BTreeMap<RegionKey, Vec<Dirty>>,
    /// Regions that edits have created since the last commit.
    created: Vec<RegionKey>,
    /// Regions that have been dropped after an error, and whose slots are yet to be freed.
    pub broken: Vec<(RegionKey, Error)>,
    events: Vec<StreamEvent>,
    workshop: Workshop,
    has_tables_ahead: bool,
}

impl Land {
    pub(super) fn new(source: RegionSource, settings: &NavigatorSettings) -> Result<Self> {
        let mark = settings.mark.unwrap_or_else(Mark::fresh);
        let (grid, bodies) = (&source.layout.grid, source.layout.settings.bodies());
        let shape = |body: &Body| {
            BodyShape::new(
                grid,
                source.layout.samples(),
                body.radius(),
                body.climb(),
                body.height(),
            )
        };
        let fixtures = Fixtures::new(mark, bodies.iter().map(shape).collect());
        let mut land = Self {
            view: View {
                layout: Arc::clone(&source.layout),
                tables: Vec::new(),
                polygons: Vec::new(),
                mark,
                fixtures: Arc::new(fixtures),
                live: Arc::new(SharedState::new(mark)),
                repaired: 0,
                shortcuts: Arc::default(),
                edition: Arc::default(),
                terrain: EditedTerrain::new(Arc::clone(&source.terrain), &source.layout),
                level: Default::default(),
                shapes: Default::default(),
                props: Default::default(),
            },
            has_tables_ahead: settings.has_tables_ahead(&source.layout),
            outlines: OutlineCache::new(source.pack.clone(), settings.outline_budget),
            source,
            residents: Residents::default(),
            obstacles: ObstacleTracker::default(),
            parts: PartBook { parts: Arena::new(mark), ..PartBook::default() },
            landmarks: LandmarkUpdater::new(settings.landmark_budget),
            dangling: DanglingLinks::default(),
            dirty_loading: BTreeMap::new(),
            dirty_loaded: BTreeMap::new(),
            created: Vec::new(),
            broken: Vec::new(),
            events: Vec::new(),
            stacks_for_agents: 0,
            workshop: Workshop::default(),
        };
        *land.obstacles_mut() = Arena::new(mark);
        land.add_profile(&settings.profile)?;
        Ok(land)
    }

    pub(super) fn trim_outlines(&mut self) {
        self.outlines.trim(|key| self.residents.contains(key));
    }
}

/// Profiles and landmarks.
impl Land {
    pub(super) fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        let (rules, index) = (Rules::new(profile, &self.view.layout)?, self.view.tables.len());
        if let Some(known) = self.view.tables.iter().position(|tables| *tables.rules == rules) {
            return Ok(ProfileId::new(known as u8, self.view.mark));
        }
        if index == MAX_PROFILES {
            return Err(Error::limit(format!("a world has at most {MAX_PROFILES} profiles")));
        }
        // A pack has outlines only for each body's default profile.
        let is_default = rules == Rules::new(&Profile::new(profile.body()), &self.view.layout)?;
        let catalog = Arc::clone(&self.source.catalog);
        let mut tables = Tables::new(Arc::new(rules), catalog, !self.has_tables_ahead);
        let residents = Vec::from_iter(self.residents.iter());
        let built = parallel::map(&residents, |resident| {
            region_tables(&tables, &resident.graph, &resident.obstacles, &self.view)
        });
        for (resident, built) in residents.into_iter().zip(built) {
            tables.insert(resident.slot, built?);
        }
        tables.relabel();
        let (graphs, body) = (self.residents.iter().map(|it| &it.graph), tables.rules.body);
        self.view.polygons.push(PolygonCache::new(
            &self.view.layout,
            body,
            &self.view.live,
            graphs,
        ));
        self.view.tables.push(tables);
        self.landmarks.add_profile();
        self.residents.forget_sizes();
        self.outlines.add_profile(is_default.then_some(profile.body().index()));
        self.outlines.travelling.extend(self.has_tables_ahead.then_some(index));
        self.view.list_shortcuts();
        Ok(ProfileId::new(index as u8, self.view.mark))
    }

    /// The tables must be repaired.
    pub(super) fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.build_tables(profile)?.prepare_exact();
        self.residents.forget_sizes();
        self.measure_landmarks(u64::MAX);
        Ok(())
    }

    /// Builds a profile's tables if they are bare, and keeps outlines for it from now on.
    pub(super) fn prepare_trips(&mut self, profile: ProfileId) -> Result<()> {
        self.build_tables(profile)?;
        self.outlines.travelling.insert(profile.index());
        Ok(())
    }

    fn build_tables(&mut self, profile: ProfileId) -> Result<&mut Tables> {
        self.view.tables_for(Walker::new(profile))?;
        let tables = &mut self.view.tables[profile.index()];
        if !tables.is_built() {
            self.residents.forget_sizes();
        }
        adopt(tables).map(|()| tables)
    }

    /// Keeps the tables that searches have built, or have needed in a pinned view.
    fn adopt_tables(&mut self) {
        for tables in &mut self.view.tables {
            // Tables that can't be built stay bare, and each search reports why.
            if tables.take_demand() && adopt(tables).is_ok() {
                self.residents.forget_sizes();
            }
        }
    }

    /// Visits at most `budget` portals.
    pub(super) fn measure_landmarks(&mut self, budget: u64) {
        self.adopt_tables();
        if self.landmarks.measure(&mut self.view, budget) {
            self.residents.forget_sizes();
        }
    }

    pub(super) fn measure_landmarks_beside(&mut self, work: impl FnOnce(&View) + Send) {
        if self.view.tables.iter().any(|tables| tables.landmark_debt > 0) {
            // The work may build tables, which have to be adopted before they are measured.
            work(&self.view);
            let allowance = self.landmarks.take_allowance();
            self.measure_landmarks(allowance);
        } else if self.landmarks.run_beside(&mut self.view, work) {
            self.residents.forget_sizes();
        }
    }
}

/// Taking changes in.
impl Land {
    pub(super) fn fixtures_mut(&mut self) -> &mut Fixtures {
        Arc::make_mut(&mut self.view.fixtures)
    }

    /// Follow a change with [`obstacle_changed`](Self::obstacle_changed).
    pub(super) fn obstacles_mut(&mut self) -> &mut Arena<PlacedObstacle> {
        Arc::make_mut(&mut self.obstacles.shapes.obstacles)
    }

    /// Updates the node flags around a change, and logs it for the next commit.
    pub(super) fn mark_dirty(&self, kind: DirtyKind, volume: Volume) {
        if kind.affects_flags() {
            self.residents.update_flags(volume, &self.view);
        }
        self.view.live.mark_dirty(Dirty { kind, volume });
    }

    pub(super) fn edit(&mut self, edits: &[Edit]) -> Result<Vec<Volume>> {
        let volumes = self.view.terrain.apply(edits, &self.view.layout)?;
        volumes.iter().for_each(|&volume| self.voxels_changed(volume));
        Ok(volumes)
    }

    pub(super) fn voxels_changed(&mut self, volume: Volume) {
        self.mark_dirty(DirtyKind::Voxels, volume);
        let ground = self.view.layout.voxels_under(volume.into());
        self.view.level.forget(ground);
        // Props stand on the ground, so they may move, come or go with it.
        if let Some(source) = &self.obstacles.shapes.props
            && let Some(area) = source.affected_by_edit(ground)
        {
            self.view.props.update(source, Some(&[area]));
            self.props_changed_in(area);
        }
    }

    /// Has the next commit create those of these regions that don't exist.
    pub(super) fn create_regions(&mut self, keys: &[RegionKey]) {
        for &key in keys {
            if !self.source.catalog.contains(key) && !self.created.contains(&key) {
                self.created.push(key);
            }
        }
    }

    /// Closes the nodes that an obstacle now touches, and opens those within the bounds that it
    /// had `before`. If it closes the same nodes as it did, there is nothing to repair.
    pub(super) fn obstacle_changed(&mut self, id: ObstacleId, before: Option<Volume>) {
        let now = self.obstacles.shapes.obstacles.find(id.0).filter(|it| !it.obstacle.is_baked());
        self.view.shapes.set(id, now.map(|it| (&it.obstacle, it.bounds)));
        let solids = now.map_or(Vec::new(), |it| it.obstacle.solids(&self.view.layout.grid));
        let bounds = Vec::from_iter(now.map(|it| it.bounds).into_iter().chain(before));
        let keys = bounds.iter().flat_map(|&volume| regions_near(volume, &self.view));
        let (mut changed, mut is_any_away) = (Vec::new(), false);
        for key in BTreeSet::from_iter(keys.filter(|&key| self.source.catalog.contains(key))) {
            self.outlines.invalidate(key);
            if let Some(Resident { graph, obstacles, .. }) = self.residents.get_mut(key) {
                let (mut closed, bodies) = (ClosedNodes::default(), &self.view.fixtures.bodies);
                closed.add(graph, bodies, graph.stored_columns(), id.into(), &solids);
                changed.extend(obstacles.replace(key, &bounds, Some(id.into()), closed));
                continue;
            }
            is_any_away = true;
            if self.dirty_loading.contains_key(&key) {
                bounds.iter().for_each(|&volume| self.obstacles.mark_dirty(key, volume));
            }
        }
        // Trips through land that is away must hear of it too.
        changed.extend(bounds.into_iter().filter(|_| is_any_away));
        changed.into_iter().for_each(|volume| self.mark_dirty(DirtyKind::Barriers, volume));
    }

    pub(super) fn set_props(
        &mut self,
        source: Arc<dyn PropSource>,
        changed: Option<Vec<Area>>,
    ) -> Result<()> {
        let is_first = self.obstacles.shapes.props.replace(Arc::clone(&source)).is_none();
        self.view.props.update(&source, changed.as_deref());
        if changed.is_none() {
            // Searches skip node flags until the first change is logged, and loading a region with
            // props logs none. So log one, out of the way.
            self.mark_dirty(DirtyKind::Costs, Place::new(0, -MAX_COORDINATE, 0).into());
        }
        match changed.or_else(|| source.extent().filter(|_| is_first)) {
            Some(areas) => areas.into_iter().for_each(|area| self.props_changed_in(area)),
            None => self.props_changed_everywhere(),
        }
        // A region that fails stays dirty, so the next commit tries it again and reports it too.
        self.refresh_obstacles().into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }

    fn props_changed_in(&mut self, area: Area) {
        let Ok(window) = self.view.layout.columns_over(area) else {
            // The area reaches past the last coordinate, so it can't be named in columns.
            return self.props_changed_everywhere();
        };
        let chunks = nodes_near_any(window.volume(), &self.view.fixtures.bodies).whole_chunks();
        let catalog = Arc::clone(&self.source.catalog);
        let columns = chunks.grown(APRON, 0).regions(&self.view.layout.grid);
        for key in columns.flat_map(|key| catalog.column(key.x, key.z)) {
            if self.residents.contains(key) || self.dirty_loading.contains_key(&key) {
                self.obstacles.mark_dirty(key, chunks);
            }
            if !self.residents.contains(key) {
                self.outlines.invalidate(key);
            }
        }
    }

    fn props_changed_everywhere(&mut self) {
        // A pack's outlines know nothing of props, and would not join up with those that do.
        self.source.catalog.listed().for_each(|key| self.outlines.invalidate(key));
        self.outlines.forget_all();
        for key in self.residents.keys().chain(self.dirty_loading.keys().copied()) {
            let region = Volume::of_region(&self.view.layout.grid, key);
            self.obstacles.mark_dirty(key, region.grown(CHUNK_SIDE, 0));
        }
    }

    /// Brings the masks of loaded regions up to date. Returns those whose voxels could not be read,
    /// which stay dirty.
    fn refresh_obstacles(&mut self) -> Vec<(RegionKey, Error)> {
        let is_loading = |key| self.dirty_loading.contains_key(&key);
        let parts = self.obstacles.take_dirty(&self.residents, is_loading);
        let (layout, bodies) = (&*self.view.layout, &*self.view.fixtures.bodies);
        let masks = parallel::map(&parts, |&(key, part)| {
            let graph = &self.residents.get(key)?.graph;
            Some(self.obstacles.shapes.rasterize(&self.view.terrain, layout, bodies, graph, part))
        });
        let (mut changed, mut failed) = (Vec::new(), Vec::new());
        for ((key, part), mask) in parts.into_iter().zip(masks) {
            let Some((resident, mask)) = self.residents.get_mut(key).zip(mask) else { continue };
            match mask {
                Ok(mask) => changed.extend(resident.obstacles.replace(key, &[part], None, mask)),
                Err(error) => {
                    self.obstacles.mark_dirty(key, part);
                    failed.push((key, error));
                }
            }
        }
        changed.into_iter().for_each(|volume| self.mark_dirty(DirtyKind::Barriers, volume));
        failed
    }
}

/// The parts of the commit step.
impl Land {
    /// Hands out the changes since the last commit. Returns the regions that edits have created
    /// beside loaded ones or in a world that is loaded whole, which have to be loaded at once.
    pub(super) fn begin_commit(&mut self) -> Vec<RegionKey> {
        self.adopt_tables();
        self.landmarks.begin_commit();
        self.distribute_changes();
        let mut created = std::mem::take(&mut self.created);
        for &key in &created {
            Arc::make_mut(&mut self.source.catalog).insert(key);
            let catalog = &self.source.catalog;
            self.view.tables.iter_mut().for_each(|tables| tables.add_to_catalog(catalog, key));
        }
        created.retain(|&key| {
            let region = Volume::of_region(&self.view.layout.grid, key);
            self.source.is_loaded_whole
                || regions_near(region, &self.view).any(|near| self.residents.contains(near))
        });
        created
    }

    /// Gives the events that the commit has caused here, as opposed to those of loading.
    pub(super) fn end_commit(&mut self, loading: impl Fn(RegionKey) -> bool) -> Vec<StreamEvent> {
        self.dirty_loading.retain(|&key, _| loading(key));
        self.events.extend(self.dangling.check(&self.view, &self.residents));
        self.close_stacks(MAX_OPENED_STACKS + self.stacks_for_agents);
        std::mem::take(&mut self.events)
    }

    /// Closes the stacks that no tables, flags or occupants need, if more than `allowed` have been
    /// opened. The tables must be repaired.
    pub(super) fn close_stacks(&mut self, allowed: usize) {
        let bodies = 0..self.view.layout.fits.len();
        let bodies = Vec::from_iter(bodies.filter(|&body| !self.has_tables_on(body)));
        for graph in self.residents.close_stacks(&bodies, allowed) {
            let View { tables, fixtures, .. } = &mut self.view;
            tables.iter_mut().for_each(|tables| tables.replace_graph(&graph, fixtures));
            self.view.polygons_mut().for_each(|polygons| polygons.replace(&graph));
        }
    }

    /// Whether any profile's tables point into a body's stacks.
    pub(super) fn has_tables_on(&self, body: usize) -> bool {
        self.view.tables.iter().any(|it| it.rules.body == body && it.most_built().is_built())
    }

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

    /// Repairs every loaded region that has changed. One that can't be repaired is dropped.
    pub(super) fn repair(&mut self) {
        // Obstacles are rasterized against nodes, so edits come first.
        let mut baked = BTreeMap::new();
        for key in Vec::from_iter(self.dirty_loaded.keys().copied()) {
            match self.bake_edits(key) {
                Ok(volumes) => _ = baked.insert(key, volumes),
                Err(error) => self.drop_broken(key, error),
            }
        }
        if !self.obstacles.dirty.is_empty() {
            for (key, error) in self.refresh_obstacles() {
                self.drop_broken(key, error);
            }
            self.distribute_changes();
        }
        for (key, mut changes) in std::mem::take(&mut self.dirty_loaded) {
            changes.sort_unstable();
            changes.dedup();
            self.view.edition = Arc::default();
            self.residents.forget_size(key);
            let baked = baked.remove(&key).unwrap_or_default();
            if let Err(error) = self.repair_region(key, &changes, baked) {
                self.drop_broken(key, error);
            }
            // Paints and edits take effect only now, so stored routes must hear of them again.
            let deferred = changes.iter().filter(|change| !change.kind.affects_flags());
            deferred.for_each(|change| self.view.live.note_change(change.volume));
        }
        for tables in &mut self.view.tables {
            if tables.relabel() {
                self.view.edition = Arc::default();
            }
        }
        if self.landmarks.drop_outdated(&mut self.view) {
            self.residents.forget_sizes();
        }
        self.view.repaired = self.view.live.writes();
        self.residents.trim();
        self.view.terrain.trim();
    }

    fn distribute_changes(&mut self) {
        for change in self.view.live.take_dirty() {
            if matches!(change.kind, DirtyKind::Links | DirtyKind::Voxels) {
                self.dangling.to_check.push(change.volume);
            }
            for key in regions_near(change.volume, &self.view) {
                self.outlines.invalidate(key);
                if self.residents.contains(key) {
                    self.dirty_loaded.entry(key).or_default().push(change);
                } else if let Some(changes) = self.dirty_loading.get_mut(&key) {
                    changes.push(change);
                }
            }
        }
    }

    /// Gives the volumes that were baked, whose stacks have no flags yet.
    fn bake_edits(&mut self, key: RegionKey) -> Result<Vec<Volume>> {
        let edits = self.dirty_loaded[&key].iter().filter(|it| it.kind == DirtyKind::Voxels);
        let edits = BTreeSet::from_iter(edits.map(|edit| edit.volume));
        let baker = Baker { terrain: &self.view.terrain, layout: &self.view.layout };
        let baked = self.residents.rebake(key, edits.into_iter(), &baker)?;
        if let Some(resident) = self.residents.get(key).filter(|_| self.source.pack.is_some()) {
            resident.graph.validate_seams(&baked)?;
        }
        if !self.obstacles.shapes.is_empty() {
            baked.iter().for_each(|&volume| self.obstacles.mark_dirty(key, volume));
        }
        Ok(baked)
    }

    fn repair_region(
        &mut self,
        key: RegionKey,
        changes: &[Dirty],
        baked: Vec<Volume>,
    ) -> Result<()> {
        let Some(Resident { graph, obstacles, .. }) = self.residents.get(key) else {
            return Ok(());
        };
        let mut repair = Repair::default();
        for volume in baked {
            at_once(flag_new_stacks(graph, volume, flag_writer(&self.view, obstacles), &UNMETERED));
            repair.add_plain(volume);
            for polygons in self.view.polygons_mut() {
                polygons.replace(graph);
                polygons.nodes_changed(volume);
            }
        }
        for &Dirty { kind, volume } in changes {
            if kind == DirtyKind::Links {
                repair.add_plain(volume);
            }
            if kind != DirtyKind::Voxels {
                repair.add_live(volume);
            }
        }
        let View { tables, fixtures, .. } = &mut self.view;
        tables
            .iter_mut()
            .try_for_each(|tables| tables.repair(graph, fixtures, &repair, &mut self.workshop))
    }

    fn drop_broken(&mut self, key: RegionKey, error: Error) {
        if self.remove(key).is_some() {
            self.broken.push((key, error));
        }
    }

    /// Returns the region's nodes, and its tables for each profile.
    fn remove(&mut self, key: RegionKey) -> Option<(Resident, Vec<Option<Arc<RegionTables>>>)> {
        let resident = self.residents.remove(key)?;
        self.dirty_loaded.remove(&key);
        self.view.polygons_mut().for_each(|polygons| polygons.remove(key));
        self.view.live.note_change(Volume::of_region(&self.view.layout.grid, key));
        Some((resident, self.view.tables.iter_mut().map(|tables| tables.remove(key)).collect()))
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

    /// A region stays until the changes of this commit have reached it.
    fn is_locked(&self, key: RegionKey) -> bool {
        self.dirty_loaded.contains_key(&key)
    }
}

/// A region's part of `all`, where its load has not made that: bare, or else built now.
fn region_tables(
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
