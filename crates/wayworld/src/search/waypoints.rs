//! Pulls a route taut, into a few straight legs at any angle.

use super::line::{Ray, not_loaded};
use super::walk::{Cursor, Walk};
use super::{Route, View};
use crate::Result;
use crate::space::Place;
use crate::tables::Lookup;

/// The first stretch tried, in steps. It then doubles until a leg fails, and is halved from there.
const FIRST_TRY: usize = 8;

impl View {
    /// Replaces `waypoints` with points in world units between which the route's walker can go in
    /// straight lines. A leg follows the ground, touches only cells that the walker may enter, and
    /// crosses no dearer terrain than the part of the route that it replaces. Both ends of every
    /// link and of every step into a door are kept.
    ///
    /// # Errors
    /// Part of the route is no longer loaded.
    pub fn waypoints(&self, route: &Route, waypoints: &mut Vec<[f64; 3]>) -> Result<()> {
        let (walk, places) = (self.walk(route.walker)?, route.places());
        waypoints.clear();
        waypoints.extend(places.first().map(|&start| self.layout.grid.position(start)));
        let fixed = route.usages.iter().flat_map(|usage| [usage.step - 1, usage.step]);
        let mut from = 0;
        for stop in fixed.chain(places.len().checked_sub(1)) {
            while from < stop {
                from += walk.longest_leg(&places[from..=stop])?;
                waypoints.push(self.layout.grid.position(places[from]));
            }
        }
        Ok(())
    }
}

impl<'a> Walk<'a> {
    /// How many steps of `places` one straight leg can replace; at least one.
    pub(super) fn longest_leg(&self, places: &[Place]) -> Result<usize> {
        let start = match self.locate(places[0]) {
            Lookup::Found(start) => start,
            Lookup::Unloaded(key) => return Err(not_loaded(key)),
            Lookup::Nothing => return Ok(1),
        };
        let (mut good, mut bad) = (1, places.len());
        while good + 1 < bad {
            let steps = if bad == places.len() {
                (2 * good).max(FIRST_TRY).min(bad - 1)
            } else {
                good.midpoint(bad)
            };
            if self.is_leg(start, &places[..=steps]) {
                good = steps;
            } else {
                bad = steps;
            }
        }
        Ok(good)
    }

    fn is_leg(&self, start: Cursor<'a>, places: &[Place]) -> bool {
        let end = places[places.len() - 1];
        let (mut weight, mut cells, first) = (0, 0, self.weight(&start));
        let mut uniform = true;
        let ray = self.trace(start, end.column(), |at, direction| {
            self.free_step(at, direction).and_then(|next| {
                let enters_door = self.word(at).is_near_door()
                    && self.view.fixtures.doors_entered(at.place(), next.place()).next().is_some();
                (weight, cells) = (weight + u64::from(self.weight(&next)), cells + 1);
                uniform &= self.weight(&next) <= first && first == self.rules.lightest();
                (!enters_door).then_some(next)
            })
        });
        ray == Ray::Clear(end)
            && (uniform || self.is_no_dearer(weight as f64 / f64::from(cells.max(1)), places))
    }

    /// Whether a leg over terrain of this mean weight costs no more than the steps it replaces.
    fn is_no_dearer(&self, mean_weight: f64, places: &[Place]) -> bool {
        let length = |from: Place, to: Place| {
            let [x, z] = self.lattice().displacement(from.column(), to.column());
            (x * x + z * z).sqrt()
        };
        let weight =
            |place: Place| self.locate(place).found().map_or(0.0, |at| f64::from(self.weight(&at)));
        let walked: f64 =
            places.windows(2).map(|step| length(step[0], step[1]) * weight(step[1])).sum();
        mean_weight * length(places[0], places[places.len() - 1]) <= walked * (1.0 + 1e-9)
    }
}
