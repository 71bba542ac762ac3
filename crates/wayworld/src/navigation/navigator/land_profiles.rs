//! The [`Land`]'s profiles: adding one, building its tables and measuring its landmarks.

use std::sync::Arc;

use super::land::Land;
use super::land_loads::region_tables;
use crate::base::parallel;
use crate::navigation::polygons::PolygonCache;
use crate::navigation::search::{Profile, ProfileId, View, Walker};
use crate::navigation::tables::{Rules, Tables, adopt};
use crate::{Error, Result};

const MAX_PROFILES: usize = 256;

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

    /// Builds the tables of exact search. Pending changes must have been repaired first.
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

    /// Adopts the on-demand tables that searches have built, or have needed in a pinned view.
    pub(super) fn adopt_tables(&mut self) {
        for tables in &mut self.view.tables {
            // Tables that can't be built stay bare, and each search reports why.
            if tables.take_demand() && adopt(tables).is_ok() {
                self.residents.forget_sizes();
            }
        }
    }

    /// Measures missing landmarks, visiting at most `budget` portals.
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
