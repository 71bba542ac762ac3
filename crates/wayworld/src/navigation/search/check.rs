//! Checks routes that came from elsewhere, or from earlier.

use serde::{Deserialize, Serialize};

use super::walk::Walk;
use super::{Route, View, Walker};
use crate::Result;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{DoorId, Volume, WORD_MARGIN};
use crate::navigation::tables::{Cost, Lookup};

/// Why a step can't be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fault {
    /// The walker can't stand there.
    NoNode,
    /// No exit or link leads there from the place before.
    NoExit,
    /// A block, or a one-way door, is in the way.
    Blocked,
    /// This door refuses the walker.
    Door(DoorId),
    /// The place is in this region, which is not loaded.
    NotLoaded(RegionKey),
}

/// The first step of a route that can't be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IllegalStep {
    /// The position in the route of the place that the step should end on.
    pub step: usize,
    /// That place.
    pub place: Place,
    /// What is wrong.
    pub fault: Fault,
}

impl View {
    /// Walks a list of places, and gives its cost in cells or its first illegal step.
    ///
    /// # Errors
    /// A place is out of range, or the profile is of another world.
    pub fn check_route(
        &self,
        walker: Walker,
        places: &[Place],
    ) -> Result<Result<f64, IllegalStep>> {
        let walk = self.walk(walker)?;
        let (mut cost, mut before): (Cost, _) = (0, None);
        for (step, &place) in places.iter().enumerate() {
            match walk.judge_move(before.replace(place.checked()?), place) {
                Ok(more) => cost = cost.saturating_add(more),
                Err(fault) => return Ok(Err(IllegalStep { step, place, fault })),
            }
        }
        Ok(Ok(walk.rules.cells(cost)))
    }

    /// Whether a change since a route was found has made it illegal or changed its cost, or part
    /// of it has been unloaded. That takes one comparison if nothing has changed, and a few more
    /// if nothing has near the route; only otherwise is the route walked. A change that opens a
    /// better route does not count.
    ///
    /// # Errors
    /// The route's profile is of another world.
    pub fn is_affected(&self, route: &mut Route) -> Result<bool> {
        let now = self.live.stamp();
        let Some(&first) = route.places.first().filter(|_| route.stamp != now) else {
            return Ok(false);
        };
        let hull = || {
            route.places.iter().fold(Volume::from(first), |hull, &place| hull.union(place.into()))
        };
        let near = route.bounds.get_or_insert_with(hull).grown(WORD_MARGIN, self.layout.reach());
        let affected = self.live.changed(route.stamp, near)
            && !self
                .check_route(route.walker, &route.places)?
                .is_ok_and(|cost| (cost - route.cost).abs() < 1e-6);
        if !affected {
            route.stamp = now;
        }
        Ok(affected)
    }
}

impl Walk<'_> {
    /// The cost of the cheapest move between two places; with no first place, of standing on the second.
    fn judge_move(&self, from: Option<Place>, to: Place) -> Result<Cost, Fault> {
        let end = match self.locate(to) {
            Lookup::Found(end) => end,
            Lookup::Unloaded(key) => return Err(Fault::NotLoaded(key)),
            Lookup::Nothing => return Err(Fault::NoNode),
        };
        let Some(start) = from.and_then(|from| self.locate(from).found()) else { return Ok(0) };
        let (from, word) = (start.place(), self.word(&start));
        let direction = self.lattice().direction(from.column(), to.column());
        let exit = direction
            .filter(|&d| start.slot.exits() & d.bit() != 0 && self.follow(&start, d).place() == to);
        let by_step = match exit {
            None => Err(Fault::NoExit),
            Some(direction) if word.blocked() & direction.bit() != 0 => Err(Fault::Blocked),
            Some(direction) if word.is_near_door() => self
                .step_toll(start, direction)
                .map(|toll| toll + self.cost(&start, direction, &end))
                .map_err(Fault::Door),
            Some(direction) => Ok(self.cost(&start, direction, &end)),
        };
        if !word.has_link() || !self.links(from).any(|link| link.there == to && link.leaves()) {
            return by_step;
        }
        match (self.best_link(from, to), self.toll(from, to, self.walker.forces_doors)) {
            (Some((.., cost)), _) => Ok(by_step.map_or(cost, |step| step.min(cost))),
            (None, Err(door)) => by_step.or(Err(Fault::Door(door))),
            (None, Ok(_)) => by_step.or(Err(Fault::Blocked)),
        }
    }
}
