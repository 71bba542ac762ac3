//! Checks a list of places against the world as it is now: a route from a client, or from an
//! earlier tick.

use serde::{Deserialize, Serialize};

use super::walk::Walk;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{DoorId, LinkEnd};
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
    /// A block, an obstacle or a one-way door is in the way.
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

/// The cost of the cheapest move between two places, or why there is none. With no `from`, it
/// checks only that the walker can stand on `to`.
pub(super) fn move_cost(walk: &Walk<'_>, from: Option<Place>, to: Place) -> Result<Cost, Fault> {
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
        Some(direction) => {
            let toll = if word.is_near_door() { walk.step_toll(start, direction) } else { Ok(0) };
            toll.map(|toll| toll + walk.cost(&start, direction, &end)).map_err(Fault::Door)
        }
    };
    let leads_there = |end: &&LinkEnd| {
        end.there == to && end.leaves() && end.link.layers().intersects(walk.rules.layers)
    };
    let Some(link) = word.has_link().then(|| walk.all_links(from).find(leads_there)).flatten()
    else {
        return by_step;
    };
    match (walk.best_link(from, to), walk.link_toll(link)) {
        (Some((.., cost)), _) => Ok(by_step.map_or(cost, |step| step.min(cost))),
        (None, Err(door)) => by_step.or(Err(Fault::Door(door))),
        (None, Ok(_)) => by_step.or(Err(Fault::Blocked)),
    }
}
