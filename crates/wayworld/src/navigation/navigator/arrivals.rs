//! What loading did in a commit, as values that can be logged and played again.

use serde::{Deserialize, Serialize};

use super::Navigator;
use super::streaming::load_now;
use crate::Result;
use crate::base::space::RegionKey;
use crate::stream::{Owner, StreamEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Arrival {
    Region(RegionKey),
    /// Its load has been given up.
    RegionFailed(RegionKey),
    Unloaded(RegionKey),
    Outline(RegionKey),
    OutlineFailed(RegionKey),
}

impl Arrival {
    pub(crate) fn of(event: &StreamEvent) -> Option<Self> {
        match *event {
            StreamEvent::Loaded { key } => Some(Self::Region(key)),
            StreamEvent::Unloaded { key } => Some(Self::Unloaded(key)),
            StreamEvent::LoadFailed { key, retry_in: None, .. } => Some(Self::RegionFailed(key)),
            _ => None,
        }
    }
}

impl Navigator {
    /// A commit in which exactly these things arrive and go, whatever has been asked for.
    pub(crate) fn commit_as(&mut self, arrivals: &[Arrival]) -> Result<()> {
        let (mut result, lost_landmarks) = self.step(|residency, land| {
            arrivals.iter().try_for_each(|&arrival| match arrival {
                Arrival::Region(key) if land.origin.catalog.contains(key) => {
                    load_now(residency, land, &[key])
                }
                Arrival::Unloaded(key) => {
                    residency.request_unload(key);
                    residency.unload_requested(land);
                    Ok(())
                }
                _ => Ok(()),
            })
        });
        let Self { land, outline_files, .. } = self;
        outline_files.forget_requests();
        for &arrival in arrivals {
            if let Arrival::Outline(key) = arrival {
                let read = (land.outlines.job(key).run)(None);
                result = result.and(read.map(|outlines| land.outlines.install(key, 0, outlines)));
            }
        }
        for &arrival in arrivals {
            if let Arrival::OutlineFailed(key) = arrival {
                land.outlines.distrust(key);
            }
        }
        land.outlines.arrived.clear();
        land.outlines.trim(|key| land.residents.contains_key(&key));
        self.allow_survey_unless(lost_landmarks);
        result
    }

    /// Repairs the tables and measures all landmarks, and leaves loads as they are.
    pub(crate) fn settle_tables(&mut self) -> Result<()> {
        let result = self.step(|_, _| Ok(())).0;
        self.land.survey(u64::MAX);
        result
    }

    /// Drops what a navigator that has just loaded the same regions would not have.
    pub(crate) fn forget_streaming(&mut self) {
        self.residency.forget_requests();
        self.outline_files.forget_requests();
        self.land.backlogs.clear();
        self.land.outlines.forget_all();
    }

    /// Whether the next commit or tick can run without waiting for a load. Only in
    /// [lockstep](crate::stream::StreamSettings::with_lockstep_commits) would it ever wait.
    pub fn is_ready(&self) -> bool {
        self.residency.is_ready() && self.outline_files.is_ready()
    }

    pub(crate) fn is_lockstep(&self) -> bool {
        self.residency.is_lockstep()
    }

    pub(crate) fn request_all(&mut self) {
        let absent = Vec::from_iter(self.regions().filter(|&key| !self.is_loaded(key)));
        absent.into_iter().for_each(|key| self.request_load(key));
    }

    pub(crate) fn pending_loads(&self) -> usize {
        self.residency.pending_loads()
    }
}
