//! Observers, and the claims that they make.

use super::claim::{AHEAD, Claim, MAX_RADIUS, WANTED};
use super::zone::{Bounds, Zone, axes, slack};
use super::{Interest, ObserverKind};
use crate::base::space::{Mark, Place, RegionKey};
use crate::{Error, Result};

/// A handle on an observer, valid in the [`Interest`] that gave it out until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Observer {
    slot: u32,
    generation: u32,
    mark: Mark,
}

#[derive(Debug)]
struct Watcher {
    kind: ObserverKind,
    radius: u32,
    place: Place,
    /// The places from which it would claim the same.
    slack: Bounds,
    wanted: Vec<RegionKey>,
    ahead: Vec<RegionKey>,
}

#[derive(Debug)]
pub(super) struct Observers {
    /// Each with its generation.
    slots: Vec<(u32, Option<Watcher>)>,
    free: Vec<u32>,
    mark: Mark,
}

impl Default for Observers {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), mark: Mark::fresh() }
    }
}

impl Observers {
    #[inline]
    fn get(&mut self, observer: Observer) -> Result<&mut Watcher> {
        match self.slots.get_mut(observer.slot as usize).filter(|_| self.mark.admits(observer.mark))
        {
            Some((generation, Some(watcher))) if *generation == observer.generation => Ok(watcher),
            _ => Err(Error::stale("that observer has been removed, or is of another interest")),
        }
    }

    fn insert(&mut self, watcher: Watcher) -> Result<Observer> {
        let slot = match self.free.pop() {
            Some(slot) => slot,
            None => {
                let slot = u32::try_from(self.slots.len());
                let slot = slot.map_err(|_| Error::limit("there are too many observers"))?;
                self.slots.push((0, None));
                slot
            }
        };
        let (generation, vacancy) = &mut self.slots[slot as usize];
        *vacancy = Some(watcher);
        Ok(Observer { slot, generation: *generation, mark: self.mark })
    }

    fn remove(&mut self, observer: Observer) {
        // A slot that has used up its generations is retired.
        let next = observer.generation.checked_add(1);
        self.slots[observer.slot as usize] = (next.unwrap_or(0), None);
        self.free.extend(next.map(|_| observer.slot));
    }
}

/// Every call that takes an [`Observer`] fails as [`Stale`](crate::ErrorKind::Stale) once that has
/// been removed. A call that fails changes nothing.
impl Interest {
    /// Adds an observer at a position in world units: for a walker, that of its feet.
    ///
    /// # Errors
    /// The position is not finite, or is out of range.
    pub fn add(&mut self, kind: ObserverKind, position: [f64; 3]) -> Result<Observer> {
        let (place, radius) = (self.grid.place_at(position)?, self.settings.radii[kind as usize]);
        let (slack, wanted, ahead) = (self.slack(radius, place), Vec::new(), Vec::new());
        let observer =
            self.observers.insert(Watcher { kind, radius, place, slack, wanted, ahead })?;
        self.shift_claims(radius, None, Some(place));
        Ok(observer)
    }

    /// Moves an observer. Unless that changes the regions in its reach, or the band of distance
    /// that one lies in, this is only a bounds check.
    ///
    /// # Errors
    /// The position is not finite, or is out of range.
    #[inline]
    pub fn move_to(&mut self, observer: Observer, position: [f64; 3]) -> Result<()> {
        let place = self.grid.place_at(position)?;
        let watcher = self.observers.get(observer)?;
        let (radius, from) = (watcher.radius, std::mem::replace(&mut watcher.place, place));
        if !watcher.slack.contains(axes(place)) {
            self.observers.get(observer)?.slack = self.slack(radius, place);
            self.shift_claims(radius, Some(from), Some(place));
        }
        Ok(())
    }

    /// Gives an observer its own radius, of at most 8,192 cells, or with `None` that of its kind.
    pub fn set_radius_cells(&mut self, observer: Observer, cells: Option<u32>) -> Result<()> {
        let watcher = self.observers.get(observer)?;
        let radius = cells.unwrap_or(self.settings.radii[watcher.kind as usize]).min(MAX_RADIUS);
        let (before, place) = (std::mem::replace(&mut watcher.radius, radius), watcher.place);
        if radius != before {
            self.observers.get(observer)?.slack = self.slack(radius, place);
            self.shift_claims(radius, None, Some(place));
            self.shift_claims(before, Some(place), None);
        }
        Ok(())
    }

    /// Names the regions that an observer can't go on without, such as those a trip asks for, in
    /// place of those named before. They load in this order, after ground and as far as the budget
    /// allows, and are not evicted. An empty list lets them go.
    pub fn want(&mut self, observer: Observer, regions: &[RegionKey]) -> Result<()> {
        let wanted = &mut self.observers.get(observer)?.wanted;
        if wanted != regions {
            regions.iter().for_each(|&key| self.ledger.claim(key, Claim::Pull(WANTED)));
            wanted.drain(..).for_each(|key| self.ledger.release(key, Claim::Pull(WANTED)));
            wanted.extend(regions);
        }
        Ok(())
    }

    /// Names the regions that an observer's route enters next, in order and in place of those
    /// named before. The first few load when nothing more urgent needs the time or the room.
    pub fn look_ahead(&mut self, observer: Observer, route: &[RegionKey]) -> Result<()> {
        let ahead = &mut self.observers.get(observer)?.ahead;
        let before = ahead.len();
        for &key in route {
            let index = ahead.len() - before;
            if index == self.settings.look_ahead {
                break;
            }
            if !ahead[before..].contains(&key) {
                self.ledger.claim(key, Claim::Pull(AHEAD + index));
                ahead.push(key);
            }
        }
        for (index, key) in ahead.drain(..before).enumerate() {
            self.ledger.release(key, Claim::Pull(AHEAD + index));
        }
        Ok(())
    }

    /// Removes an observer, with all that it wanted.
    pub fn remove(&mut self, observer: Observer) -> Result<()> {
        self.want(observer, &[])?;
        self.look_ahead(observer, &[])?;
        let &mut Watcher { radius, place, .. } = self.observers.get(observer)?;
        self.shift_claims(radius, Some(place), None);
        self.observers.remove(observer);
        Ok(())
    }

    fn slack(&self, radius: u32, place: Place) -> Bounds {
        slack(Zone::all(self.grid, &self.settings, radius), place)
    }

    /// Claims the regions that come into each zone, and releases those that drop out.
    fn shift_claims(&mut self, radius: u32, from: Option<Place>, to: Option<Place>) {
        for zone in Zone::all(self.grid, &self.settings, radius) {
            let [from, to] = [from, to].map(|at| at.map_or(Bounds::EMPTY, |at| zone.around(at)));
            if from != to {
                to.without(from).for_each(|key| self.ledger.claim(key, zone.claim));
                from.without(to).for_each(|key| self.ledger.release(key, zone.claim));
            }
        }
    }
}
