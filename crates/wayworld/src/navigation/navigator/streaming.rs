//! Requests, the commit step, and what is in memory.

use super::land::Land;
use super::load::Loaded;
use super::{Arrival, Navigator};
use crate::base::space::{Grid, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::search::{ProfileId, View};
use crate::stream::{RegionState, Regions, Residency, StreamEvent, Ticket};
use crate::{Error, ErrorKind, Result};

/// A little above what a node of hilly land takes: its own bytes, and those of one profile's tables.
const BYTES_PER_NODE: [u64; 2] = [20, 24];
/// What even an empty region takes.
const BYTES_PER_REGION: u64 = 64 << 10;
/// For a region that has yet to be generated, while there is none to compare it with.
const GUESSED_NODES: u64 = 300_000;

impl Navigator {
    /// Where a region is in its life.
    pub fn region_state(&self, key: RegionKey) -> RegionState {
        if self.catalog().contains(key) {
            self.residency.state(key)
        } else {
            RegionState::NeverExisted
        }
    }

    /// Every region of a world with an edge. An endless one lists only those made by edits.
    pub fn regions(&self) -> impl Iterator<Item = RegionKey> {
        self.catalog().listed()
    }

    /// The regions in memory, in order.
    pub fn loaded_regions(&self) -> impl Iterator<Item = RegionKey> {
        self.land.residents.keys().copied()
    }

    /// Asks for a region. Requests are merged, the latest wins, and one for a region that does
    /// not exist does nothing.
    pub fn request_load(&mut self, key: RegionKey) {
        if self.catalog().contains(key) && !is_condemned(&self.residency, &self.land, key) {
            self.residency.request_load(key);
        }
    }

    /// Asks for a region to be freed. Its doors, links, blocks and edits are kept.
    pub fn request_unload(&mut self, key: RegionKey) {
        self.residency.request_unload(key);
    }

    /// The next load for the host to carry out, when there are no loader threads.
    pub fn take_ticket(&mut self) -> Option<Ticket> {
        self.residency.take_ticket().or_else(|| self.outline_files.take_ticket())
    }

    /// What has happened to regions since the last call, in order.
    pub fn drain_events(&mut self) -> impl Iterator<Item = StreamEvent> {
        self.residency.drain_events()
    }

    /// Whether no load or unload is waiting or under way.
    pub fn is_resting(&self) -> bool {
        self.residency.is_resting() && self.outline_files.is_resting()
    }

    /// How many pins are held, on all regions together.
    pub fn pin_count(&self) -> usize {
        self.residency.pins()
    }

    /// Bakes edits, repairs tables, installs the regions that have arrived, frees those that may
    /// go and starts new loads. Call it once a tick. It waits for a load only in
    /// [lockstep](crate::stream::StreamSettings::with_lockstep_commits).
    ///
    /// # Errors
    /// A change has taken a region past a limit, or its voxels could not be read. That region is
    /// unloaded, and the rest of the step is done. Failed loads are events, not errors.
    pub fn commit(&mut self) -> Result<()> {
        let result = self.commit_noting(&mut |_| {});
        let allowance = std::mem::take(&mut self.land.landmark_allowance);
        self.land.survey(allowance);
        result
    }

    /// Tells `note` of each outline that arrives or fails. Landmarks are left to
    /// [`survey_beside`](Self::survey_beside).
    pub(crate) fn commit_noting(&mut self, note: &mut dyn FnMut(Arrival)) -> Result<()> {
        let (result, lost_landmarks) = self.step(|residency, land| {
            residency.commit(land);
            Ok(())
        });
        self.outline_files.commit(&mut self.land.outlines);
        self.shelve_outlines(note);
        self.allow_survey_unless(lost_landmarks);
        result
    }

    /// While the land keeps changing, a survey would only be thrown away.
    pub(super) fn allow_survey_unless(&mut self, lost_landmarks: bool) {
        self.land.landmark_allowance = if lost_landmarks { 0 } else { self.land.landmark_budget };
    }

    /// Runs `work`, and meanwhile measures the last commit's share of landmarks.
    pub(crate) fn survey_beside(&mut self, work: impl FnOnce(&View) + Send) {
        self.land.survey_beside(work);
    }

    /// Commits, and waits until every requested region and outline has arrived.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or a load failed for good or is a ticket that the host holds.
    pub fn finish_loads(&mut self) -> Result<()> {
        let (result, _) = self.step(|residency, land| residency.finish_loads(land));
        // An outline that can't be read is drawn from its region instead, and the others go on.
        while let Err(error) = self.outline_files.finish_loads(&mut self.land.outlines)
            && error.kind() != ErrorKind::NotLoaded
        {}
        self.shelve_outlines(&mut |_| {});
        result
    }

    /// [Finishes loads](Self::finish_loads) and measures all landmarks. The tables are then a
    /// function of the world's state and of what is loaded, whatever came before.
    ///
    /// # Errors
    /// As [`finish_loads`](Self::finish_loads).
    pub fn settle(&mut self) -> Result<()> {
        let result = self.finish_loads();
        self.land.survey(u64::MAX);
        result
    }

    /// Builds the tables that make a profile's [exact](crate::search::Request::with_exact)
    /// searches quick, and keeps them in repair from now on. They take 96 bytes a node on the
    /// square lattice and 112 on hex, and 5 to 10 seconds to build for a million nodes.
    ///
    /// After a load, an edit or a new link, commits measure their landmarks again under the
    /// [budget](crate::NavigatorSettings::with_landmark_budget); another call does so at once.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or the profile is of another world.
    pub fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.catch_up()?;
        self.land.prepare_exact(profile)
    }

    /// Loads regions now, in parallel, and commits. Those that don't exist are skipped.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or one can't be read; the others are loaded.
    pub fn load(&mut self, keys: impl IntoIterator<Item = RegionKey>) -> Result<()> {
        let mut keys: Vec<_> =
            keys.into_iter().filter(|&key| self.catalog().contains(key)).collect();
        keys.sort_unstable();
        keys.dedup();
        self.step(|residency, land| load_now(residency, land, &keys)).0
    }

    /// Loads the whole world and [settles](Self::settle).
    ///
    /// # Errors
    /// As [`load`](Self::load), or the world is endless.
    pub fn load_all(&mut self) -> Result<()> {
        if self.catalog().is_endless() {
            return Err(Error::invalid("a world without an edge can't be loaded whole"));
        }
        self.load(self.regions().collect::<Vec<_>>())?;
        self.settle()
    }

    /// The bytes that a region's nodes and tables take, or would take if it were loaded.
    pub fn region_bytes(&self, key: RegionKey) -> u64 {
        if let Some(resident) = self.land.residents.get(&key) {
            let tables = self.tables.iter().map(|tables| tables.region(resident.slot).bytes());
            return *resident
                .bytes
                .get_or_init(|| (resident.graph.bytes() + tables.sum::<usize>()) as u64);
        }
        let counts = self.land.origin.node_counts(key);
        // A guess far above this world's regions would keep every one out of a budget that fits.
        let samples = self.loaded_regions().take(if counts.is_none() { 4 } else { 0 });
        if let Some(largest) = samples.map(|key| self.region_bytes(key)).max() {
            return largest;
        }
        let nodes = |body: usize| {
            counts
                .and_then(|counts| counts.get(body).copied())
                .unwrap_or(GUESSED_NODES)
                .min(1 << 32)
        };
        let own = (0..self.layout.fits.len()).map(|body| nodes(body) * BYTES_PER_NODE[0]);
        let tables = (self.tables.iter()).map(|tables| {
            nodes(tables.rules.body) * (BYTES_PER_NODE[1] + tables.exact_bytes_per_node())
        });
        BYTES_PER_REGION + own.chain(tables).sum::<u64>()
    }

    /// The bytes that all loaded regions take.
    pub fn loaded_bytes(&self) -> u64 {
        self.loaded_regions().map(|key| self.region_bytes(key)).sum()
    }

    /// The regions whose loads have been given up, and not asked for again.
    pub(crate) fn given_up(&self) -> impl Iterator<Item = RegionKey> {
        self.residency.given_up()
    }

    /// Repairs the tables if they are behind, and leaves loads as they are.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        if self.is_repaired() { Ok(()) } else { self.step(|_, _| Ok(())).0 }
    }

    /// Frees the slots of outlines that have been read, and keeps the outlines to their budget.
    fn shelve_outlines(&mut self, note: &mut dyn FnMut(Arrival)) {
        let Self { outline_files, land, .. } = self;
        land.outlines.arrived.drain(..).for_each(|key| outline_files.request_unload(key));
        outline_files.unload_requested(&mut land.outlines);
        for event in outline_files.drain_events() {
            match event {
                StreamEvent::Loaded { key } => note(Arrival::Outline(key)),
                StreamEvent::LoadFailed { key, retry_in: None, .. } => {
                    land.outlines.distrust(key);
                    note(Arrival::OutlineFailed(key));
                }
                _ => {}
            }
        }
        land.outlines.trim(|key| land.residents.contains_key(&key));
    }

    /// Runs `stream` between repairs. Also says whether landmarks were lost.
    pub(super) fn step(
        &mut self,
        stream: impl FnOnce(&mut Residency<RegionKey, Loaded>, &mut Land) -> Result<()>,
    ) -> (Result<()>, bool) {
        let Self { residency, land, .. } = self;
        land.distribute_changes();
        let mut created = std::mem::take(&mut land.created);
        created.retain(|&key| {
            let grid = &land.view.layout.grid;
            land.regions_near(Volume::of_region(grid, key))
                .any(|near| land.residents.contains_key(&near))
        });
        let mut result = load_now(residency, land, &created);
        let mut lost_landmarks = land.repair();
        land.view.live.set_streaming(true);
        result = result.and(stream(residency, land));
        lost_landmarks |= land.repair();
        while let Some((key, error)) = land.broken.pop() {
            residency.request_unload(key);
            residency.unload_requested(land);
            lost_landmarks |= land.repair();
            result = result.and(Err(error));
        }
        land.view.live.set_streaming(false);
        land.backlogs.retain(|&key, _| residency.state(key) == RegionState::Loading);
        (result, lost_landmarks)
    }
}

/// Whether a region has been given up after an error, and only a pin still holds its slot.
fn is_condemned(residency: &Residency<RegionKey, Loaded>, land: &Land, key: RegionKey) -> bool {
    residency.state(key).is_resident() && !land.residents.contains_key(&key)
}

pub(super) fn load_now(
    residency: &mut Residency<RegionKey, Loaded>,
    land: &mut Land,
    keys: &[RegionKey],
) -> Result<()> {
    let (mut loads, mut result) = (Vec::new(), Ok(()));
    for &key in keys {
        match residency.state(key).is_resident() {
            true if is_condemned(residency, land, key) => {
                let message = format!(
                    "{key} can't be loaded again until the commit after its last pin is dropped"
                );
                result = Err(Error::new(ErrorKind::NotLoaded, message));
            }
            true => residency.request_load(key),
            false => loads.push(land.load(key)),
        }
    }
    let loaded = crate::base::parallel::map(&loads, |load| load.run(None));
    let adopted =
        loads.iter().zip(loaded).map(|(load, loaded)| residency.adopt(load.key, land, loaded?));
    adopted.fold(result, Result::and)
}

impl Regions for Navigator {
    fn grid(&self) -> Grid {
        self.layout.grid
    }

    fn state(&self, key: RegionKey) -> RegionState {
        self.region_state(key)
    }

    fn bytes(&self, key: RegionKey) -> u64 {
        self.region_bytes(key)
    }

    fn request_load(&mut self, key: RegionKey) {
        self.request_load(key);
    }

    fn request_unload(&mut self, key: RegionKey) {
        self.request_unload(key);
    }

    fn retry_load(&mut self, key: RegionKey) {
        if self.region_state(key) == RegionState::NotLoaded {
            self.residency.request_attempts(key, 1);
        }
    }
}
