//! What loading did in a commit, as values that a recording can log and play again.

use serde::{Deserialize, Serialize};

use crate::base::space::RegionKey;
use crate::stream::StreamEvent;

/// An outcome whose timing depends on the disk or the network, and so is an input of the tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StreamInput {
    /// The region was installed.
    Region(RegionKey),
    /// The region's load was given up.
    RegionFailed(RegionKey),
    Unloaded(RegionKey),
    /// The region's outlines were read from the pack.
    Outline(RegionKey),
    OutlineFailed(RegionKey),
}

impl StreamInput {
    pub(crate) fn of(event: &StreamEvent) -> Option<Self> {
        match *event {
            StreamEvent::Loaded { key } => Some(Self::Region(key)),
            StreamEvent::Unloaded { key } => Some(Self::Unloaded(key)),
            StreamEvent::LoadFailed { key, retry_in: None, .. } => Some(Self::RegionFailed(key)),
            _ => None,
        }
    }
}
