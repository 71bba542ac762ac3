//! What the host sees of streaming: states and events.

use crate::Error;
use crate::base::link_id::LinkId;
use crate::base::space::{Place, RegionKey};

/// Where a region is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionState {
    /// The world has no such region.
    NeverExisted,
    /// It exists, but not in memory.
    NotLoaded,
    /// It waits for its turn to load, or for a retry.
    RequestedLoad,
    /// It is being read and decoded, or waits for a commit to install it.
    Loading,
    /// It is in memory.
    Loaded,
    /// Its unload has been requested. It stays usable until a commit has applied any changes made
    /// to it.
    RequestedUnload,
    /// It is in memory but closed to new readers, and goes when the last one lets go.
    Unloading,
}

impl RegionState {
    /// Whether the region is installed in memory.
    pub(crate) const fn is_resident(self) -> bool {
        matches!(self, Self::Loaded | Self::RequestedUnload | Self::Unloading)
    }
}

/// Why an unload has to wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeferReason {
    /// A search or another reader still uses the region.
    Pinned,
    /// The region's load has yet to finish.
    Loading,
    /// The region has changes that a commit has yet to apply, so it must stay in memory.
    Locked,
}

/// Something that a commit did or found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamEvent {
    /// A region came into memory.
    Loaded {
        /// The region.
        key: RegionKey,
    },
    /// A region left memory.
    Unloaded {
        /// The region.
        key: RegionKey,
    },
    /// An unload has to wait. Every commit tries it again, but each reason is reported once.
    UnloadDeferred {
        /// The region.
        key: RegionKey,
        /// What it waits for.
        reason: DeferReason,
    },
    /// An attempt to load failed.
    #[non_exhaustive]
    LoadFailed {
        /// The region.
        key: RegionKey,
        /// What went wrong this time.
        error: Error,
        /// The attempts made for this request so far.
        attempts: u32,
        /// Commits until the next attempt, or `None` if there will be none without a new request.
        retry_in: Option<u32>,
    },
    /// One of a pack's files could not be used, and the world goes on more slowly without it: the
    /// region is baked from its voxels, or loaded to stand in for its outline. Bake the pack again.
    #[non_exhaustive]
    PackFault {
        /// The region.
        key: RegionKey,
        /// What is wrong with the file.
        error: Error,
    },
    /// No body has a node at one end of a link, so no route can use the link.
    ///
    /// An end is checked by the commit after the link is added, its region arrives or an edit
    /// touches it. It is reported again only if it has had a node in between.
    #[non_exhaustive]
    LinkDangling {
        /// The region of that end, which may not exist.
        key: RegionKey,
        /// The link.
        link: LinkId,
        /// The end.
        place: Place,
    },
}

impl StreamEvent {
    /// The region that the event is about.
    pub fn key(&self) -> RegionKey {
        match self {
            Self::Loaded { key }
            | Self::Unloaded { key }
            | Self::UnloadDeferred { key, .. }
            | Self::LoadFailed { key, .. }
            | Self::PackFault { key, .. }
            | Self::LinkDangling { key, .. } => *key,
        }
    }
}
