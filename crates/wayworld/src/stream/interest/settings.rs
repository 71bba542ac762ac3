//! How far observers reach, and how long regions stay.

use super::claim::{MAX_LOOK_AHEAD, MAX_RADIUS_CELLS};
use crate::base::backoff::BackOff;
use crate::base::setters::setters;
use crate::base::space::Grid;

/// A game gives world units. Presets are in cells, since memory and load times scale with cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Distance {
    Cells(u32),
    Units(u32),
}

impl Distance {
    /// The distance in cells. World units are rounded up, and capped at the greatest radius.
    pub(super) fn cells(self, grid: Grid) -> u32 {
        match self {
            Self::Cells(cells) => cells,
            Self::Units(units) => {
                ((f64::from(units) / grid.cell()).ceil() as u32).min(MAX_RADIUS_CELLS)
            }
        }
    }
}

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
/// Setters take distances in whole world units along each axis, which are capped at 8,192 cells.
/// The presets are in cells, so they hold as many regions on a fine mesh as on voxels. A tick is
/// one [`update`](super::Interest::update).
#[derive(Clone, Debug, PartialEq)]
pub struct InterestSettings {
    /// By [`ObserverKind`].
    pub(super) radii: [Distance; 4],
    pub(super) height_radius: Distance,
    pub(super) keep_margin: Distance,
    pub(super) unload_delay: u32,
    pub(super) look_ahead: usize,
    /// The most loads that are requested at once. Ground may exceed it. A short queue lets an
    /// urgent load overtake.
    pub(super) pending_loads: usize,
    /// How long to wait for a deferred unload before evicting another region instead. Also the
    /// delay before `BudgetSufficient`.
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
    /// Follows players (384 cells), cameras (512) and focus points (128); agents keep only their
    /// ground. The margin is 64 cells, the delay 120 ticks and the look-ahead 2 regions.
    pub fn client() -> Self {
        Self {
            radii: [384, 512, 0, 128].map(Distance::Cells),
            height_radius: Distance::Cells(256),
            keep_margin: Distance::Cells(64),
            unload_delay: 120,
            look_ahead: 2,
            pending_loads: 8,
            patience_ticks: 30,
            back_off: BackOff::ticks(60, 3600),
            budget: None,
        }
    }

    /// Follows players (768 cells), agents (64), cameras and focus points (256), and is slow to
    /// unload. The margin is 128 cells, the delay 1,800 ticks and the look-ahead 4 regions.
    pub fn server() -> Self {
        Self {
            radii: [768, 256, 64, 256].map(Distance::Cells),
            keep_margin: Distance::Cells(128),
            unload_delay: 1800,
            look_ahead: 4,
            ..Self::client()
        }
    }

    /// Regions this close to an observer of this kind are loaded. With 0, only its ground is.
    #[must_use]
    pub fn with_radius(mut self, kind: ObserverKind, radius: u32) -> Self {
        self.radii[kind as usize] = Distance::Units(radius);
        self
    }

    setters! {
        /// No radius reaches further up or down than this, nor past 16 regions. The default is
        /// 256 cells.
        with_height_radius(radius: u32) => height_radius = Distance::Units(radius);
        /// How far beyond its radius an observer keeps regions that are loaded. At least a cell.
        with_keep_margin(margin: u32) => keep_margin = Distance::Units(margin);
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
