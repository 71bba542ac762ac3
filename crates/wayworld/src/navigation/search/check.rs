//! Checks a list of places against the world as it is now: a route from a client, or from an
//! earlier tick.

use serde::{Deserialize, Serialize};

use super::request::Walker;
use super::route::Route;
use super::view::View;
use super::walk::Walk;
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

/// See [`View::check_route`].
pub(super) fn check_route(
    view: &View,
    walker: Walker,
    places: &[Place],
) -> Result<Result<f64, IllegalStep>> {
    let walk = view.walk(walker)?;
    let (mut cost, mut before): (Cost, _) = (0, None);
    for (step, &place) in places.iter().enumerate() {
        match move_cost(&walk, before.replace(place.checked()?), place) {
            Ok(more) => cost = cost.saturating_add(more),
            Err(fault) => return Ok(Err(IllegalStep { step, place, fault })),
        }
    }
    Ok(Ok(walk.rules.cells(cost)))
}

/// See [`View::is_affected`].
pub(super) fn is_affected(view: &View, route: &mut Route) -> Result<bool> {
    let now = view.live.stamp();
    let Some(&first) = route.places.first().filter(|_| route.stamp != now) else {
        return Ok(false);
    };
    let places = route.places.iter().map(|&place| Volume::from(place));
    let bounding_box = || places.fold(first.into(), Volume::union);
    let near =
        route.bounds.get_or_insert_with(bounding_box).grown(WORD_MARGIN, view.layout.reach());
    let affected = view.live.changed(route.stamp, near)
        && !check_route(view, route.walker, &route.places)?
            .is_ok_and(|cost| (cost - route.cost).abs() < 1e-6);
    if !affected {
        route.stamp = now;
    }
    Ok(affected)
}

/// The cost of the cheapest move between two places, or why there is none. With no `from`, it
/// checks only that the walker can stand on `to`.
fn move_cost(walk: &Walk<'_>, from: Option<Place>, to: Place) -> Result<Cost, Fault> {
    let end = match walk.locate(to) {
        Lookup::Found(end) => end,
        Lookup::Unloaded(key) => return Err(Fault::NotLoaded(key)),
        Lookup::Nothing => return Err(Fault::NoNode),
    };
    let Some(start) = from.and_then(|from| walk.locate(from).found()) else { return Ok(0) };
    let (from, word) = (start.place(), walk.word(&start));
    let direction = walk.lattice().direction(from.column(), to.column());
    let exit = direction
        .filter(|&d| start.slot.exits() & d.bit() != 0 && walk.follow(&start, d).place() == to);
    let by_step = match exit {
        None => Err(Fault::NoExit),
        Some(direction) if word.blocked() & direction.bit() != 0 => Err(Fault::Blocked),
        Some(direction) if word.is_near_door() => walk
            .step_toll(start, direction)
            .map(|toll| toll + walk.cost(&start, direction, &end))
            .map_err(Fault::Door),
        Some(direction) => Ok(walk.cost(&start, direction, &end)),
    };
    if !word.has_link() || !walk.links(from).any(|link| link.there == to && link.leaves()) {
        return by_step;
    }
    match (walk.best_link(from, to), walk.toll(from, to, walk.walker.forces_doors)) {
        (Some((.., cost)), _) => Ok(by_step.map_or(cost, |step| step.min(cost))),
        (None, Err(door)) => by_step.or(Err(Fault::Door(door))),
        (None, Ok(_)) => by_step.or(Err(Fault::Blocked)),
    }
}
