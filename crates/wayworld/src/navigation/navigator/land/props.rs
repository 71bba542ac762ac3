//! Keeps the seals of loaded regions in step with props and edits.

use std::sync::Arc;

use super::seals::whole_chunks;
use super::{Land, Seals};
use crate::base::space::{CHUNK_SIDE, MAX_COORDINATE, Place, RegionKey};
use crate::level::terrain::Area;
use crate::navigation::graph::{APRON, Change, ChangeKind, Volume};
use crate::navigation::navigator::Navigator;
use crate::navigation::navigator::load::whole;
use crate::scenery::scatter::Standing;
use crate::{Error, Result};

/// With more stale parts than this, a region's seals are found again whole.
const MAX_STALE_PARTS: usize = 64;

impl Navigator {
    pub(crate) fn has_props(&self, props: &Arc<Standing>) -> bool {
        self.land.props.as_ref().is_some_and(|own| Arc::ptr_eq(own, props))
    }

    /// Takes a snapshot whose footprints differ from the last in `changed`, or else anywhere.
    pub(crate) fn set_props(
        &mut self,
        props: Arc<Standing>,
        changed: Option<Vec<Area>>,
    ) -> Result<()> {
        let land = &mut self.land;
        let old = land.props.replace(Arc::clone(&props));
        let areas = changed.unwrap_or_else(|| {
            if old.is_some() || props.has_blocking_layer() {
                land.stale_everywhere();
            }
            // Searches read no words in a world that has never had a record, and a load makes none.
            let nowhere = Place::new(0, -MAX_COORDINATE, 0);
            land.write(Change { kind: ChangeKind::Costs, volume: nowhere.into() });
            props.all_added().filter_map(|added| props.blocked_by(added.id())).collect()
        });
        areas.into_iter().for_each(|area| land.stale_over(area));
        land.refresh_seals().into_iter().next().map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl Land {
    /// Notes an edit, after which props may stand elsewhere, at any height.
    pub(in crate::navigation::navigator) fn ground_changed(&mut self, volume: Volume) {
        let ground = self.view.layout.voxels_under(volume.into());
        if let Some(area) = self.props.as_ref().and_then(|props| props.blocking_affected_by(ground))
        {
            self.stale_over(area);
        }
    }

    fn stale_over(&mut self, area: Area) {
        let Ok(window) = self.view.layout.columns_over(area) else { return };
        let chunks = whole_chunks(Volume::new(window.min.at(0), window.max.at(0)));
        let catalog = Arc::clone(&self.origin.catalog);
        let columns = chunks.grown(APRON, 0).regions(&self.view.layout.grid);
        for key in columns.flat_map(|key| catalog.column(key.x, key.z)) {
            self.stale_in(key, chunks);
        }
    }

    fn stale_everywhere(&mut self) {
        // A pack's outlines know nothing of props, and their ports would not meet those that do.
        let listed = Vec::from_iter(self.origin.catalog.listed());
        listed.into_iter().for_each(|key| self.outlines.invalidate(key));
        self.outlines.forget_all();
        for key in Vec::from_iter(self.residents.keys().chain(self.backlogs.keys()).copied()) {
            self.stale_in(key, Volume::of_region(&self.view.layout.grid, key).grown(CHUNK_SIDE, 0));
        }
    }

    fn stale_in(&mut self, key: RegionKey, chunks: Volume) {
        if self.residents.contains_key(&key) || self.backlogs.contains_key(&key) {
            self.stale_seals.entry(key).or_default().push(chunks.grown(0, i32::MAX));
        }
        if !self.residents.contains_key(&key) {
            self.outlines.invalidate(key);
        }
    }

    /// Finds the stale seals of loaded regions again, and writes what has changed as records.
    /// Gives the regions whose voxels could not be read, which stay stale.
    pub(super) fn refresh_seals(&mut self) -> Vec<(RegionKey, Error)> {
        let mut work = Vec::new();
        self.stale_seals.retain(|key, parts| {
            let Some(stored) = self.residents.get(key).map(|resident| whole(&resident.graph))
            else {
                return self.backlogs.contains_key(key);
            };
            parts.sort_unstable();
            parts.dedup();
            let parts = if parts.len() > MAX_STALE_PARTS { &[stored][..] } else { parts };
            work.extend(parts.iter().filter_map(|part| Some((*key, part.clipped(stored)?))));
            false
        });
        let (props, terrain, layout) = (self.props.as_deref(), &self.terrain, &*self.view.layout);
        let found = crate::base::parallel::map(&work, |&(key, part)| {
            Seals::find(props, terrain, layout, key, part)
        });
        let (mut changed, mut failed) = (Vec::new(), Vec::new());
        for ((key, part), fresh) in work.into_iter().zip(found) {
            match (fresh, self.residents.get_mut(&key)) {
                (Ok(fresh), Some(resident)) => changed.extend(resident.seals.replace(part, fresh)),
                (Ok(_), None) => {}
                (Err(error), _) => {
                    self.stale_seals.entry(key).or_default().push(part);
                    failed.push((key, error));
                }
            }
        }
        changed
            .into_iter()
            .for_each(|volume| self.write(Change { kind: ChangeKind::Records, volume }));
        failed
    }
}
