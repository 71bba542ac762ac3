//! Reads a pack's outline files into the cache, with the threads, tickets and retries of a load.

use super::input::StreamInput;
use super::outline_cache::OutlineCache;
use crate::base::space::{NodeId, RegionKey};
use crate::navigation::tables::Tables;
use crate::navigation::trip::Outline;
use crate::stream::{Owner, Residency, StreamEvent, StreamSettings, Ticket};
use crate::{Error, ErrorKind, Result};

/// Far more than for regions, since an outline's file is a hundredth of the work.
const FILES_AT_ONCE: usize = 32;

/// Whether an outline can be had.
#[derive(PartialEq)]
pub(super) enum Supply {
    Ready,
    /// Its file has been asked for.
    Reading,
    /// It has to be built from its region, which is not loaded.
    NeedsRegion,
}

pub(super) struct OutlineReader {
    files: Residency<RegionKey, Vec<Outline>>,
}

impl OutlineReader {
    /// `settings` are those for regions.
    pub(super) fn new(settings: &StreamSettings) -> Self {
        let settings = (settings.clone().with_lockstep_commits(settings.lockstep.map(|_| 1)))
            .with_loads_in_flight(FILES_AT_ONCE)
            .with_installs_per_commit(FILES_AT_ONCE);
        Self { files: Residency::new(settings, NodeId::SLOTS) }
    }

    /// Puts a region's outline in the cache if that can be done at once, or else asks for its file.
    pub(super) fn provide(
        &mut self,
        cache: &mut OutlineCache,
        tables: &Tables,
        key: RegionKey,
        profile: usize,
    ) -> Supply {
        if cache.touch(key, profile) {
            Supply::Ready
        } else if cache.is_packed(key, profile) {
            self.request_around(key, profile, cache);
            Supply::Reading
        } else if let Some(slot) = tables.slot_of(key).found() {
            cache.insert(key, profile, Outline::new(tables.region(slot)));
            Supply::Ready
        } else {
            Supply::NeedsRegion
        }
    }

    /// Asks for a region's outline, and those of its neighbours, which a plan is likely to need next.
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

    pub(super) fn take_ticket(&mut self) -> Option<Ticket> {
        self.files.take_ticket()
    }

    pub(super) fn is_resting(&self) -> bool {
        self.files.is_resting()
    }

    pub(super) fn is_ready(&self) -> bool {
        self.files.is_ready()
    }

    pub(super) fn forget_requests(&mut self) {
        self.files.forget_requests();
    }

    /// Installs the files that have been read, and starts on more. Returns the outcome of each
    /// file that is done with.
    pub(super) fn commit(&mut self, cache: &mut OutlineCache) -> Vec<OutlineRead> {
        self.files.commit(cache);
        self.collect_reads(cache)
    }

    /// As [`commit`](Self::commit), but waits for every file that this process can read now.
    pub(super) fn finish(&mut self, cache: &mut OutlineCache) -> Vec<OutlineRead> {
        // A file that fails is among the outcomes, and the others go on.
        while self.files.finish_loads(cache).is_err_and(|e| e.kind() != ErrorKind::NotLoaded) {}
        self.collect_reads(cache)
    }

    /// Reads or gives up exactly the files that a recording names, whatever has been asked for.
    pub(super) fn replay(
        &mut self,
        inputs: &[StreamInput],
        cache: &mut OutlineCache,
    ) -> Result<()> {
        self.forget_requests();
        let mut result = Ok(());
        for &input in inputs {
            if let StreamInput::Outline(key) = input {
                let read = (cache.job(key).run)(None);
                result = result.and(read.map(|outlines| cache.install(key, 0, outlines)));
            }
        }
        for &input in inputs {
            if let StreamInput::OutlineFailed(key) = input {
                cache.distrust_pack(key);
            }
        }
        result
    }

    fn collect_reads(&mut self, cache: &mut OutlineCache) -> Vec<OutlineRead> {
        let reads = Vec::from_iter(self.files.drain_events().filter_map(|event| match event {
            StreamEvent::Loaded { key } => Some(OutlineRead { key, error: None }),
            StreamEvent::LoadFailed { key, error, retry_in: None, .. } => {
                Some(OutlineRead { key, error: Some(error) })
            }
            _ => None,
        }));
        for read in &reads {
            match read.error {
                // The cache has the outlines now, so the file's slot can be used again.
                None => self.files.request_unload(read.key),
                Some(_) => cache.distrust_pack(read.key),
            }
        }
        self.files.unload_requested(cache);
        reads
    }
}

/// A file that has been read, or given up with an error. Its region then stands in for it.
pub(super) struct OutlineRead {
    pub key: RegionKey,
    pub error: Option<Error>,
}
