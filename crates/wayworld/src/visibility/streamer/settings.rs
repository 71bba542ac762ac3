//! How a streamer loads.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::backoff::BackOff;
use crate::base::setters::setters;
use crate::level::terrain::check_range;

/// How a [`Streamer`](super::Streamer) loads. Waits are counted in updates, never by a clock.
/// How far it loads is each camera's [radius](crate::visibility::Camera::with_radius).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SightSettings {
    pub(super) unload_buffer: u32,
    pub(super) near_shell: u32,
    pub(super) chunks_in_flight: u32,
    pub(super) tiles_in_flight: u32,
    pub(super) timeout: u32,
    first_back_off: u32,
    most_back_off: u32,
}

impl Default for SightSettings {
    fn default() -> Self {
        Self {
            unload_buffer: 2,
            near_shell: 1,
            chunks_in_flight: 64,
            tiles_in_flight: 16,
            timeout: 600,
            first_back_off: 8,
            most_back_off: 512,
        }
    }
}

impl SightSettings {
    setters! {
        /// How many chunks beyond a camera's radius things stay in memory: 2 by default, 128 at
        /// most.
        with_unload_buffer(chunks: u32) => unload_buffer = chunks;
        /// How many chunks around a camera's own are loaded, seen or not: 1 by default, 8 at most.
        with_near_shell(chunks: u32) => near_shell = chunks;
        /// The most unanswered requests for chunks and columns: 64 by default, from 1 to 65,536.
        with_chunks_in_flight(requests: u32) => chunks_in_flight = requests;
        /// The most unanswered requests for map tiles: 16 by default. With 0 there are no tiles.
        with_tiles_in_flight(requests: u32) => tiles_in_flight = requests;
        /// The updates after which an unanswered request counts as failed. The default is 600.
        with_timeout_updates(updates: u32) => timeout = updates;
    }

    /// The updates to wait after a failure: `first`, doubled after each further one up to `most`.
    /// The defaults are 8 and 512.
    #[must_use]
    pub fn with_back_off_updates(self, first: u32, most: u32) -> Self {
        Self { first_back_off: first, most_back_off: most, ..self }
    }

    pub(super) fn back_off(&self) -> BackOff {
        BackOff { first: self.first_back_off, longest: self.most_back_off }
    }

    pub(super) fn validate(&self) -> Result<()> {
        let ranges = [
            ("the unload buffer", self.unload_buffer, 0, 128),
            ("the near shell", self.near_shell, 0, 8),
            ("the number of chunks in flight", self.chunks_in_flight, 1, 1 << 16),
            ("the number of tiles in flight", self.tiles_in_flight, 0, 1 << 16),
            ("the timeout", self.timeout, 1, u32::MAX),
            ("the first back-off", self.first_back_off, 1, self.most_back_off.max(1)),
            ("the longest back-off", self.most_back_off, 1, u32::MAX),
        ];
        ranges
            .into_iter()
            .try_for_each(|(name, value, min, max)| check_range(name, value, min..=max))
    }
}
