//! The policy layer: which regions should be in memory, and when.

mod claim;
mod ledger;
mod observers;
mod plan;
mod settings;
#[cfg(test)]
mod tests;
mod zone;

use std::collections::VecDeque;

use ledger::{Ledger, Presence};
pub use observers::Observer;
use observers::Observers;
use plan::Plan;
pub use settings::{InterestSettings, ObserverKind};

use super::{DeferReason, RegionState, StreamEvent, push_bounded};
use crate::base::space::{Grid, RegionKey};

/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 64;

/// A world whose regions an [`Interest`] can ask for.
pub trait Regions {
    /// The world's measures.
    fn grid(&self) -> Grid;
    /// A region's state, for any key at all. It shows a request as soon as that is made.
    fn state(&self, key: RegionKey) -> RegionState;
    /// The memory that a region takes if it is loaded, or else an estimate.
    fn bytes(&self, key: RegionKey) -> u64;
    /// Asks for a region, or cancels its unload.
    fn request_load(&mut self, key: RegionKey);
    /// Asks for a region to go, or cancels its load.
    fn request_unload(&mut self, key: RegionKey);
}

/// A change in whether the memory budget is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InterestEvent {
    /// What is in use does not fit. Ground is loaded all the same; wanted regions wait for room.
    #[non_exhaustive]
    BudgetTooSmall {
        /// The bytes in use.
        needed: u64,
        /// The bytes allowed.
        budget: u64,
    },
    /// What is in use has fitted again for as long as the settings' patience.
    BudgetSufficient,
}

/// How things stood after the last [`Interest::update`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InterestStats {
    /// The regions in memory or on their way, each at its estimate or the largest size seen.
    pub bytes: u64,
    /// Ground, wanted regions (loaded or not) and regions whose unload is overdue.
    pub bytes_in_use: u64,
    /// Whether `bytes_in_use` is over the budget.
    pub is_budget_too_small: bool,
    /// No load or unload is under way or waiting its turn. Delays and back-offs may be running.
    pub is_settled: bool,
}

/// Decides which regions to load and unload, from where observers are and what they want.
///
/// It only sends requests. Loads go out in order of need: the ground under observers, wanted
/// regions, the nearest (in bands that double from 32 cells), then those ahead on routes. The
/// budget evicts in the opposite order, but never ground or wanted regions.
///
/// An update's cost follows the number of regions in reach, not the number of observers.
#[derive(Debug)]
pub struct Interest {
    grid: Grid,
    settings: InterestSettings,
    observers: Observers,
    ledger: Ledger,
    tick: u64,
    status: InterestStats,
    /// The last tick at which the budget was too small, until it is reported to be enough.
    short_at: Option<u64>,
    events: VecDeque<InterestEvent>,
}

impl Interest {
    /// A policy for this world, with no observers yet.
    pub fn new(regions: &impl Regions, settings: InterestSettings) -> Self {
        Self {
            grid: regions.grid(),
            settings,
            observers: Observers::default(),
            ledger: Ledger::default(),
            tick: 0,
            status: InterestStats::default(),
            short_at: None,
            events: VecDeque::new(),
        }
    }

    /// Sends this tick's requests to the world that [`new`](Self::new) was given.
    pub fn update(&mut self, regions: &mut impl Regions) {
        self.tick += 1;
        self.ledger.refresh(regions, self.tick, &self.settings);
        self.status = Plan::carry_out(&mut self.ledger.records, regions, &self.settings, self.tick);
        self.report_budget();
    }

    /// Takes in one of the world's events. Pass on every one.
    ///
    /// A region that something else loaded counts against the budget from then on, and is unloaded
    /// like any other.
    pub fn notice(&mut self, event: &StreamEvent) {
        match *event {
            StreamEvent::Loaded { key } => {
                self.ledger.records.entry(key).or_default();
            }
            // Pins and loads end by themselves, and are worth waiting for. A lock may not.
            StreamEvent::UnloadDeferred { key, reason: DeferReason::Locked } => {
                if let Some(record) = self.ledger.records.get_mut(&key)
                    && let Presence::Leaving { overdue } = &mut record.presence
                {
                    *overdue = self.tick;
                }
            }
            StreamEvent::LoadFailed { key, retry_in, .. } => {
                if let Some(record) = self.ledger.records.get_mut(&key) {
                    record.is_retrying = retry_in.is_some();
                }
            }
            // The rest, and giving up, show in the states that the next update reads.
            _ => {}
        }
    }

    /// Changes the memory budget. `None` lifts it.
    pub fn set_budget_bytes(&mut self, bytes: Option<u64>) {
        self.settings.budget = bytes;
    }

    /// How things stood after the last update.
    pub fn stats(&self) -> InterestStats {
        self.status
    }

    /// The events since the last call, oldest first.
    pub fn drain_events(&mut self) -> impl Iterator<Item = InterestEvent> {
        self.events.drain(..)
    }

    fn report_budget(&mut self) {
        let event = if self.status.is_budget_too_small {
            let (needed, budget) = (self.status.bytes_in_use, self.settings.budget.unwrap_or(0));
            let is_news = self.short_at.replace(self.tick).is_none();
            is_news.then_some(InterestEvent::BudgetTooSmall { needed, budget })
        } else {
            let is_past = |tick: &mut u64| self.tick - *tick >= self.settings.patience.into();
            self.short_at.take_if(is_past).map(|_| InterestEvent::BudgetSufficient)
        };
        if let Some(event) = event {
            push_bounded(&mut self.events, MAX_EVENTS, event);
        }
    }
}
