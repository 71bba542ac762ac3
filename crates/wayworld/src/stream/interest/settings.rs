//! How far observers reach, and how long regions stay.

use super::claim::MAX_LOOK_AHEAD;
use crate::base::backoff::BackOff;
use crate::base::setters::setters;

/// What an observer is. Each kind has its own radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObserverKind {
    /// A player's character.
    Player,
    /// A point of view.
    Camera,
    /// A walker that the game controls.
    Agent,
    /// Any other place that should stay in memory.
    Focus,
}

/// The policy of an [`Interest`](super::Interest). The default is [`client`](Self::client).
///
/// Distances are in whole world units along each axis, and are capped at 8,192 cells. A tick is one
/// [`update`](super::Interest::update).
#[derive(Clone, Debug)]
pub struct InterestSettings {
    /// By [`ObserverKind`].
    pub(super) radii: [u32; 4],
    pub(super) height_radius: u32,
    pub(super) keep_margin: u32,
    pub(super) unload_delay: u32,
    pub(super) look_ahead: usize,
    /// Loads requested at a time, ground aside. A short queue lets an urgent need overtake.
    pub(super) pending_loads: usize,
    /// How long a deferred unload is waited for before its memory is found elsewhere.
    pub(super) patience_ticks: u32,
    pub(super) back_off: BackOff,
    pub(super) budget: Option<u64>,
}

impl Default for InterestSettings {
    fn default() -> Self {
        Self::client()
    }
}

impl InterestSettings {
    /// Follows players (384 units), cameras (512) and focus points (128); agents keep only their
    /// ground. The margin is 64 units, the delay 120 ticks and the look-ahead 2 regions.
    pub fn client() -> Self {
        Self {
            radii: [384, 512, 0, 128],
            height_radius: 256,
            keep_margin: 64,
            unload_delay: 120,
            look_ahead: 2,
            pending_loads: 8,
            patience_ticks: 30,
            back_off: BackOff::ticks(60, 3600),
            budget: None,
        }
    }

    /// Follows players (768 units), agents (64), cameras and focus points (256), and is slow to
    /// unload. The margin is 128 units, the delay 1,800 ticks and the look-ahead 4 regions.
    pub fn server() -> Self {
        Self {
            radii: [768, 256, 64, 256],
            keep_margin: 128,
            unload_delay: 1800,
            look_ahead: 4,
            ..Self::client()
        }
    }

    /// Regions this close to an observer of this kind are loaded. With 0, only its ground is.
    #[must_use]
    pub fn with_radius(mut self, kind: ObserverKind, radius: u32) -> Self {
        self.radii[kind as usize] = radius;
        self
    }

    setters! {
        /// No radius reaches further up or down than this, nor past 16 regions. The default is 256.
        with_height_radius(height_radius: u32);
        /// How far beyond its radius an observer keeps regions that are loaded. At least a cell.
        with_keep_margin(keep_margin: u32);
        /// How long a region that nothing keeps stays in memory, budget allowing.
        with_unload_delay_ticks(ticks: u32) => unload_delay = ticks;
        /// How many of a route's upcoming regions are loaded, up to 8.
        with_look_ahead_regions(regions: usize) => look_ahead = regions.min(MAX_LOOK_AHEAD);
        /// Ticks before a load that was given up is tried once more: `first`, doubled each time up
        /// to `most`. The defaults are 60 and 3,600.
        with_back_off_ticks(first: u32, most: u32) => back_off = BackOff::ticks(first, most);
        /// The memory that regions may take together. By default there is no limit.
        with_budget_bytes(bytes: u64) => budget = Some(bytes);
    }
}
