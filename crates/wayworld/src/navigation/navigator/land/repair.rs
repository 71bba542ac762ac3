//! Brings loaded regions and their tables up to date with changes.

use std::sync::Arc;

use super::{Land, Resident};
use crate::Result;
use crate::base::space::RegionKey;
use crate::navigation::bake::Baker;
use crate::navigation::graph::{Change, ChangeKind, Volume};
use crate::navigation::navigator::load::{apply_records, whole};
use crate::navigation::search::View;
use crate::navigation::tables::Repair;

impl Land {
    /// Hands each change since the last commit to the regions that it bears on.
    pub(in crate::navigation::navigator) fn distribute_changes(&mut self) {
        for change in self.view.live.take_unrepaired() {
            for key in self.regions_near(change.volume) {
                self.outlines.invalidate(key);
                if self.residents.contains_key(&key) {
                    self.unrepaired.entry(key).or_default().push(change);
                } else if let Some(backlog) = self.backlogs.get_mut(&key) {
                    backlog.push(change);
                }
            }
        }
        for &key in &self.created {
            Arc::make_mut(&mut self.origin.catalog).insert(key);
            self.view
                .tables
                .iter_mut()
                .for_each(|tables| tables.add_to_catalog(&self.origin.catalog, key));
        }
    }

    /// Repairs every loaded region that has changed. Returns whether landmarks were lost since
    /// the last time.
    pub(in crate::navigation::navigator) fn repair(&mut self) -> bool {
        if !self.stale_seals.is_empty() {
            for (key, error) in self.refresh_seals() {
                if self.remove(key).is_some() {
                    self.broken.push((key, error));
                }
            }
            self.distribute_changes();
        }
        for (key, mut changes) in std::mem::take(&mut self.unrepaired) {
            changes.sort_unstable();
            changes.dedup();
            self.view.edition = Arc::default();
            self.residents.get_mut(&key).map(|resident| resident.bytes.take());
            if let Err(error) = self.repair_region(key, &changes) {
                self.remove(key);
                self.broken.push((key, error));
            }
            let deferred = changes
                .iter()
                .filter(|change| matches!(change.kind, ChangeKind::Costs | ChangeKind::Voxels));
            deferred.for_each(|change| self.view.live.touch(change.volume));
        }
        let mut lost_landmarks = false;
        for (tables, surveys) in self.view.tables.iter_mut().zip(&mut self.surveys) {
            if tables.relabel() {
                self.view.edition = Arc::default();
            }
            lost_landmarks |= surveys.drop_void(tables);
        }
        if lost_landmarks {
            self.forget_sizes();
        }
        self.view.repaired = self.view.live.writes();
        self.retired.retain(|graph| graph.strong_count() > 0);
        self.terrain.trim();
        lost_landmarks
    }

    pub(super) fn forget_sizes(&mut self) {
        self.residents.values_mut().for_each(|resident| _ = resident.bytes.take());
    }

    pub(super) fn repair_region(&mut self, key: RegionKey, changes: &[Change]) -> Result<()> {
        let mut repair = Repair::default();
        let edited = changes
            .iter()
            .filter(|change| change.kind == ChangeKind::Voxels)
            .map(|change| change.volume);
        self.rebake(key, edited, &mut repair)?;
        for &Change { kind, volume } in changes {
            match kind {
                ChangeKind::Records | ChangeKind::Costs => repair.add_live(volume),
                ChangeKind::Links => {
                    repair.add_plain(volume);
                    repair.add_live(volume);
                }
                ChangeKind::Voxels => {}
            }
        }
        let Some(Resident { graph, .. }) = self.residents.get(&key) else { return Ok(()) };
        let View { tables, fixtures, .. } = &mut self.view;
        tables.iter_mut().try_for_each(|tables| {
            tables.repair(&graph.bodies[tables.rules.body], fixtures, &repair, &mut self.workshop)
        })
    }

    /// Bakes each stack that `edited` touches once, however many edits it has had.
    fn rebake(
        &mut self,
        key: RegionKey,
        edited: impl Iterator<Item = Volume>,
        repair: &mut Repair,
    ) -> Result<()> {
        let Some(resident) = self.residents.get_mut(&key) else { return Ok(()) };
        let (baker, stored) =
            (Baker { terrain: &self.terrain, layout: &self.view.layout }, whole(&resident.graph));
        let (mut done, mut baked) = (crate::base::space::hash::FastSet::default(), Vec::new());
        for volume in edited.filter_map(|volume| volume.clipped(stored)) {
            if volume.chunk_columns().filter(|&chunk| done.insert(chunk)).count() == 0 {
                continue;
            }
            if Arc::strong_count(&resident.graph) > 1 {
                self.retired.push(Arc::downgrade(&resident.graph));
            }
            let changed = baker.rebake(Arc::make_mut(&mut resident.graph), volume)?;
            changed.iter().for_each(|stack| resident.generations[stack.get()] += 1);
            baked.push(volume);
        }
        // Until the last stack is baked, an exit may lead to a floor that its neighbour lacks.
        if self.origin.pack.is_some() {
            let mut seams =
                resident.graph.bodies.iter().flat_map(|body| baked.iter().map(move |&v| (body, v)));
            let checked = seams.try_for_each(|(body, volume)| body.validate_seams(volume));
            checked.map_err(|error| error.within("the pack's nodes don't match its voxels"))?;
        }
        for volume in baked {
            apply_records(
                &resident.graph,
                volume,
                &self.view.fixtures,
                &self.view.live,
                &resident.seals,
            );
            repair.add_plain(volume);
        }
        Ok(())
    }
}
