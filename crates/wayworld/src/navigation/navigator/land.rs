//! The loaded regions with their search tables, and the changes that are made to them.
//!
//! A change takes effect in two steps. At once it updates the flags of the nodes around it, which
//! searches obey, and is logged as [`Dirty`]. The next commit repairs the tables (`land_repair`).

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::dangling::DanglingLinks;
use super::landmarks::LandmarkUpdater;
use super::obstacles::{ObstacleTracker, PlacedObstacle, nodes_near_any};
use super::outline_cache::OutlineCache;
use super::part_book::PartBook;
use super::residents::{Resident, Residents, regions_near};
use super::settings::NavigatorSettings;
use super::source::RegionSource;
use crate::base::arena::Arena;
use crate::base::parallel;
use crate::base::space::{CHUNK_SIDE, MAX_COORDINATE, Mark, Place, RegionKey};
use crate::level::terrain::Area;
use crate::navigation::bake::{Body, Fit};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{APRON, BodyShape, ClosedNodes, Dirty, DirtyKind, Fixtures};
use crate::navigation::graph::{ObstacleId, SharedState, Volume};
use crate::navigation::occluders::PropSource;
use crate::navigation::search::View;
use crate::navigation::tables::Workshop;
use crate::stream::StreamEvent;
use crate::{Edit, Error, Result};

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
    pub dirty_loading: BTreeMap<RegionKey, Vec<Dirty>>,
    /// For each loaded region, the changes that it has yet to be repaired for.
    pub dirty_loaded: BTreeMap<RegionKey, Vec<Dirty>>,
    /// Regions that edits have created since the last commit.
    pub created: Vec<RegionKey>,
    /// Regions that have been dropped after an error, and whose slots are yet to be freed.
    pub broken: Vec<(RegionKey, Error)>,
    pub events: Vec<StreamEvent>,
    pub workshop: Workshop,
    pub has_tables_ahead: bool,
}

impl Land {
    pub(super) fn new(source: RegionSource, settings: &NavigatorSettings) -> Result<Self> {
        let mark = settings.mark.unwrap_or_else(Mark::fresh);
        let (grid, bodies) = (&source.layout.grid, source.layout.settings.bodies());
        let shape = |(body, fit): (&Body, &Fit)| {
            BodyShape::new(
                grid,
                source.layout.samples(),
                body.radius(),
                body.climb(),
                body.height(),
                fit.has_links().then(|| source.layout.link_reach()),
            )
        };
        let fixtures =
            Fixtures::new(mark, bodies.iter().zip(&source.layout.fits).map(shape).collect());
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

/// Applying changes.
impl Land {
    pub(super) fn fixtures_mut(&mut self) -> &mut Fixtures {
        Arc::make_mut(&mut self.view.fixtures)
    }

    /// After changing an obstacle, call [`obstacle_changed`](Self::obstacle_changed).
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

    pub(super) fn edit(&mut self, edits: &[Edit]) -> Result<()> {
        let catalog = Arc::clone(self.view.catalog());
        let (volumes, regions) = self.view.terrain.apply(edits, &self.view.layout, &catalog)?;
        volumes.into_iter().for_each(|volume| self.voxels_changed(volume));
        self.create_regions(&regions);
        Ok(())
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

    /// Queues those of these regions that don't exist, for the next commit to create.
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
        self.view.shapes.set(id, now.map(|it| (&it.obstacle, it.own_bounds.grown(1, 1))));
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
        // Trips through unloaded regions must see the change too.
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
            // props logs none. So log a dummy change far below the level.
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
    pub(super) fn refresh_obstacles(&mut self) -> Vec<(RegionKey, Error)> {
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
