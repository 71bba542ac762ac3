//! The policy layer: which regions should be in memory, and when.
//!
//! Observers put reference-counted claims on regions as they move. Once a tick the tracker reads
//! the state of each claimed or loaded region, and the scheduler turns the difference between
//! claims and states into requests, within the memory budget.

mod claim;
mod observer;
mod regions;
mod scheduler;
mod settings;
#[cfg(test)]
mod tests;
mod tracker;
mod zone;

use std::collections::VecDeque;

pub use observer::ObserverId;
use observer::ObserverState;
pub use regions::Regions;
use scheduler::{InterestStatus, Scheduler};
use settings::Distance;
pub use settings::{InterestSettings, ObserverKind};
use tracker::RegionTracker;

use super::StreamEvent;
use crate::Result;
use crate::base::arena::Arena;
use crate::base::queue::push_bounded;
use crate::base::space::{Mark, RegionKey};

/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 64;
/// The noun in the error message for a stale handle.
const OBSERVER: &str = "observer";

/// A change in whether the memory budget is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InterestEvent {
    /// The regions that can't be evicted don't fit. The ground under observers is loaded all the
    /// same, and wanted regions wait for room.
    #[non_exhaustive]
    BudgetTooSmall {
        /// The bytes in use.
        needed: u64,
        /// The bytes allowed.
        budget: u64,
    },
    /// The regions that can't be evicted have been back within the budget for 30 ticks.
    BudgetSufficient,
}

/// Decides which regions to load and unload, from where observers are and what they want. Once a
/// tick, move the observers, call [`update`](Self::update), commit the world, and pass each of its
/// events to [`notice`](Self::notice).
///
/// Regions load in this order:
///
/// 1. The ground under each observer: its own region or, in empty air, the first of the 16 below.
/// 2. Regions named by [`want`](Self::want), such as those that a trip asks for.
/// 3. Regions within an observer's radius, nearest first, in bands that double from 32 cells.
/// 4. The next regions on a route, named by [`look_ahead`](Self::look_ahead).
///
/// A region stays while it is within a radius plus the keep margin, and for the unload delay after
/// that. An update's cost follows the number of regions in reach, not the number of observers.
///
/// # The memory budget
///
/// The budget evicts in the opposite order, but never ground or wanted regions. A load waits until
/// the region that it displaces has gone. One nearby region displaces another only if it is nearer
/// by more than the margin, so pacing back and forth causes no churn. If an unload is deferred and
/// its room is needed, another region is evicted instead.
///
/// Memory can pass the budget briefly when a region is larger than its estimate, or when the first
/// route on a mesh builds its search tables.
///
/// # Stale observers
///
/// Every call that takes an [`ObserverId`] fails as [`Stale`](crate::ErrorKind::Stale) once the
/// observer has been removed. A call that fails changes nothing.
#[derive(Debug)]
pub struct Interest {
    observers: Arena<ObserverState>,
    tracker: RegionTracker,
    status: InterestStatus,
    /// The last tick at which the budget was too small, or `None` once `BudgetSufficient` has been
    /// reported.
    over_budget_at: Option<u64>,
    events: VecDeque<InterestEvent>,
}

impl Interest {
    /// A policy for this world, with no observers yet.
    pub fn new(regions: &impl Regions, settings: InterestSettings) -> Self {
        Self {
            observers: Arena::new(Mark::fresh()),
            tracker: RegionTracker::new(regions.grid(), settings),
            status: InterestStatus::default(),
            over_budget_at: None,
            events: VecDeque::new(),
        }
    }

    /// Adds an observer at a position in world units: for a walker, that of its feet.
    ///
    /// # Errors
    /// The position is not finite, or is out of range.
    pub fn add(&mut self, kind: ObserverKind, position: [f64; 3]) -> Result<ObserverId> {
        let place = self.tracker.grid.place_at(position)?;
        let radius_cells = self.tracker.settings.radii[kind as usize].cells(self.tracker.grid);
        let mut observer = ObserverState::new(kind, place, radius_cells);
        observer.claim_around(None, &mut self.tracker);
        Ok(ObserverId::new(self.observers.insert(observer)))
    }

    /// Moves an observer. Unless that changes the regions in its reach, or the band of distance
    /// that one lies in, this is only a bounds check.
    ///
    /// # Errors
    /// The position is not finite, or is out of range.
    #[inline]
    pub fn move_to(&mut self, id: ObserverId, position: [f64; 3]) -> Result<()> {
        let place = self.tracker.grid.place_at(position)?;
        let observer = self.observers.get_mut(id.0, OBSERVER)?;
        let from = std::mem::replace(&mut observer.place, place);
        if !observer.stable.contains(place.into()) {
            observer.claim_around(Some(from), &mut self.tracker);
        }
        Ok(())
    }

    /// Gives an observer its own radius in world units, or with `None` that of its kind.
    pub fn set_radius(&mut self, id: ObserverId, radius: Option<u32>) -> Result<()> {
        let observer = self.observers.get_mut(id.0, OBSERVER)?;
        let radius =
            radius.map_or(self.tracker.settings.radii[observer.kind as usize], Distance::Units);
        let before = std::mem::replace(&mut observer.radius_cells, radius.cells(self.tracker.grid));
        if observer.radius_cells != before {
            observer.claim_around(None, &mut self.tracker);
            self.tracker.move_zones(before, Some(observer.place), None);
        }
        Ok(())
    }

    /// Names the regions that an observer can't go on without, such as those a trip asks for, in
    /// place of those named before. They load in this order, after ground and as far as the budget
    /// allows, and are not evicted. An empty list lets them go.
    pub fn want(&mut self, id: ObserverId, regions: &[RegionKey]) -> Result<()> {
        self.observers.get_mut(id.0, OBSERVER)?.want(regions, &mut self.tracker);
        Ok(())
    }

    /// Names the regions that an observer's route enters next, in order and in place of those
    /// named before. The first few load when nothing more urgent needs the time or the room.
    pub fn look_ahead(&mut self, id: ObserverId, route: &[RegionKey]) -> Result<()> {
        self.observers.get_mut(id.0, OBSERVER)?.look_ahead(route, &mut self.tracker);
        Ok(())
    }

    /// Removes an observer, with all that it wanted.
    pub fn remove(&mut self, id: ObserverId) -> Result<()> {
        let mut observer = self.observers.remove(id.0, OBSERVER)?;
        observer.want(&[], &mut self.tracker);
        observer.look_ahead(&[], &mut self.tracker);
        self.tracker.move_zones(observer.radius_cells, Some(observer.place), None);
        Ok(())
    }

    /// Sends this tick's requests to the world that [`new`](Self::new) was given.
    pub fn update(&mut self, regions: &mut impl Regions) {
        self.tracker.refresh(regions);
        self.status = Scheduler::run(&mut self.tracker, regions);
        self.report_budget();
    }

    /// Takes in one of the world's events. Pass on every one.
    ///
    /// A region that something else loaded counts against the budget from then on, and is unloaded
    /// like any other.
    pub fn notice(&mut self, event: &StreamEvent) {
        self.tracker.notice(event);
    }

    /// Changes the memory budget. `None` lifts it.
    pub fn set_budget_bytes(&mut self, bytes: Option<u64>) {
        self.tracker.settings.budget = bytes;
    }

    /// Whether, after the last update, no load or unload was under way or waiting its turn.
    /// Unload delays and back-offs may still be running.
    pub fn is_settled(&self) -> bool {
        self.status.is_settled
    }

    /// The events since the last call, oldest first.
    pub fn drain_events(&mut self) -> impl Iterator<Item = InterestEvent> {
        self.events.drain(..)
    }

    fn report_budget(&mut self) {
        let RegionTracker { ref settings, tick, .. } = self.tracker;
        let needed = self.status.bytes_in_use;
        let event = if let Some(budget) = settings.budget.filter(|&budget| needed > budget) {
            let is_news = self.over_budget_at.replace(tick).is_none();
            is_news.then_some(InterestEvent::BudgetTooSmall { needed, budget })
        } else {
            let is_past = |at: &mut u64| tick - *at >= settings.patience_ticks.into();
            self.over_budget_at.take_if(is_past).map(|_| InterestEvent::BudgetSufficient)
        };
        if let Some(event) = event {
            push_bounded(&mut self.events, MAX_EVENTS, event);
        }
    }
}
