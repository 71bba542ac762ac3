//! Reads a pack's outline files into the cache, with the threads, tickets and retries of a load.

use super::input::StreamInput;
use super::outline_cache::OutlineCache;
use crate::base::space::{NodeId, RegionKey};
use crate::navigation::tables::Tables;
use crate::navigation::trip::{Outline, Trip};
use crate::stream::{Owner, Residency, StreamEvent, StreamSettings};
use crate::{ErrorKind, Result};

/// How many outline files may load at once. This is far more than for regions, since an outline is
/// a hundredth of the work.
const FILES_AT_ONCE: usize = 32;

/// Whether an outline is available.
#[derive(PartialEq)]
pub(super) enum Supply {
    Ready,
    /// Its file has been asked for.
    Reading,
    /// The outline is being built from its region, and the trip has spent its work budget for now.
    Building,
    /// It has to be built from its region, which is not loaded.
    NeedsRegion,
}

pub(super) struct OutlineReader {
    pub files: Residency<Vec<Outline>>,
}

impl OutlineReader {
    /// `settings` are those for regions.
    pub(super) fn new(settings: &StreamSettings) -> Self {
        let mut settings = (settings.clone().with_lockstep_commits(settings.lockstep.map(|_| 1)))
            .with_loads_in_flight(FILES_AT_ONCE)
            .with_installs_per_commit(FILES_AT_ONCE);
        settings.load_budget = settings.load_budget.map(|work| work.div_ceil(4));
        Self { files: Residency::new(settings, NodeId::SLOTS) }
    }

    /// Puts a region's outline in the cache if the trip can afford that now, or else asks for its file.
    pub(super) fn provide(
        &mut self,
        cache: &mut OutlineCache,
        tables: &Tables,
        key: RegionKey,
        trip: &mut Trip,
    ) -> Supply {
        let profile = trip.request.walker.profile.index();
        if cache.touch(key, profile) {
            Supply::Ready
        } else if cache.is_packed(key, profile) {
            self.request_around(key, profile, cache);
            Supply::Reading
        } else if let Some(slot) = tables.slot_of(key).found() {
            let allowed = trip.max_work.saturating_sub(trip.work);
            trip.work += cache.build(tables.region(slot), profile, allowed);
            if cache.touch(key, profile) { Supply::Ready } else { Supply::Building }
        } else {
            Supply::NeedsRegion
        }
    }

    /// Asks for the outlines of all the regions that a trip wants, even if the first is missing.
    /// Returns whether they are ready.
    pub(super) fn provide_wanted(
        &mut self,
        cache: &mut OutlineCache,
        tables: &Tables,
        trip: &mut Trip,
    ) -> bool {
        let keys = trip.wanted.clone();
        let supplies =
            Vec::from_iter(keys.iter().map(|&key| self.provide(cache, tables, key, trip)));
        if supplies.contains(&Supply::Building) {
            trip.unoutlined = keys;
        }
        supplies.iter().all(|supply| *supply == Supply::Ready)
    }

    /// Asks for a region's outline, and for its neighbours', which a plan is likely to need next.
    fn request_around(&mut self, key: RegionKey, profile: usize, cache: &mut OutlineCache) {
        for (dx, dz) in [0, 1, -1].into_iter().flat_map(|dx| [0, 1, -1].map(|dz| (dx, dz))) {
            let key = RegionKey::new(key.x + dx, key.y, key.z + dz);
            if cache.is_packed(key, profile)
                && !cache.touch(key, profile)
                && self.files.failure(key).is_none()
            {
                self.files.request_load(key);
            }
        }
    }

    /// Waits for every file that this process can read now, and installs it.
    pub(super) fn finish(&mut self, cache: &mut OutlineCache) {
        // A file that fails is reported later, and the others go on.
        while self.files.finish_loads(cache).is_err_and(|e| e.kind() != ErrorKind::NotLoaded) {}
    }

    /// Tells `note` of each file that has been read or given up since the last call. Returns a
    /// fault for each file given up. Its outline is then built from the region instead.
    pub(super) fn report(
        &mut self,
        cache: &mut OutlineCache,
        note: &mut dyn FnMut(StreamInput),
    ) -> Vec<StreamEvent> {
        let mut faults = Vec::new();
        for event in Vec::from_iter(self.files.drain_events()) {
            match event {
                StreamEvent::Loaded { key } => {
                    // The cache has the outlines now, so the file's slot can be used again.
                    self.files.request_unload(key);
                    note(StreamInput::Outline(key));
                }
                StreamEvent::LoadFailed { key, error, retry_in: None, .. } => {
                    cache.distrust_pack(key);
                    note(StreamInput::OutlineFailed(key));
                    faults.push(StreamEvent::PackFault { key, error });
                }
                _ => {}
            }
        }
        self.files.unload_requested(cache);
        faults
    }

    /// Reads or gives up exactly the files that a recording names, whatever has been asked for.
    pub(super) fn replay(&mut self, log: &[StreamInput], cache: &mut OutlineCache) -> Result<()> {
        self.files.forget_requests();
        let mut result = Ok(());
        for &input in log {
            if let StreamInput::Outline(key) = input {
                let read = (cache.job(key).begin)(None).finish();
                result = result.and(read.map(|outlines| cache.install(key, 0, outlines)));
            }
        }
        for &input in log {
            if let StreamInput::OutlineFailed(key) = input {
                cache.distrust_pack(key);
            }
        }
        result
    }
}
