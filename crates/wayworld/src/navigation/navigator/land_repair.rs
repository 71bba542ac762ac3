//! The [`Land`]'s part in a commit. It hands each change to the regions that it affects, which bake
//! edits and rebuild the affected tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::land::Land;
use super::load::flag_new_stacks;
use super::residents::{Resident, flag_writer, regions_near};
use crate::base::job::{UNMETERED, at_once};
use crate::base::space::RegionKey;
use crate::navigation::bake::Baker;
use crate::navigation::graph::{Dirty, DirtyKind, Volume};
use crate::navigation::search::View;
use crate::navigation::tables::{RegionTables, Repair};
use crate::stream::StreamEvent;
use crate::{Error, Result};

/// How many stacks queries may open before a commit closes some again: about 2 MiB.
const MAX_OPENED_STACKS: usize = 512;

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

    /// Returns the events that this commit has caused, other than those of loading.
    pub(super) fn end_commit(&mut self, loading: impl Fn(RegionKey) -> bool) -> Vec<StreamEvent> {
        self.dirty_loading.retain(|&key, _| loading(key));
        self.events.extend(self.dangling.check(&self.view, &self.residents));
        self.close_stacks(MAX_OPENED_STACKS + self.stacks_for_agents);
        std::mem::take(&mut self.events)
    }

    /// Closes the stacks that no tables, flags or occupants need, if more than `allowed` have been
    /// opened. Pending changes must have been repaired first.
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
            // Paints and edits take effect only now, so log them again for stored routes.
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

    /// Rebakes a region's edits, and returns the rebaked volumes. Their stacks have no flags yet.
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
            repair.add_base(volume);
            for polygons in self.view.polygons_mut() {
                polygons.replace(graph);
                polygons.nodes_changed(volume);
            }
        }
        for &Dirty { kind, volume } in changes {
            if kind == DirtyKind::Links {
                repair.add_base(volume);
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
    pub(super) fn remove(
        &mut self,
        key: RegionKey,
    ) -> Option<(Resident, Vec<Option<Arc<RegionTables>>>)> {
        let resident = self.residents.remove(key)?;
        self.dirty_loaded.remove(&key);
        self.view.polygons_mut().for_each(|polygons| polygons.remove(key));
        self.view.live.note_change(Volume::of_region(&self.view.layout.grid, key));
        Some((resident, self.view.tables.iter_mut().map(|tables| tables.remove(key)).collect()))
    }
}
