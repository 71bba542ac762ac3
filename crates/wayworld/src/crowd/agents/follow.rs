//! What a follower knows of its target, and where it has decided to stand.
//!
//! `planning::following` writes this state. Stepping and steering walk the follower's path, head
//! for `station` (its own point beside the target) at `velocity` once that is near, and call
//! `Agents::arrive` when the follower rests there.

use serde::{Deserialize, Serialize};

use crate::base::space::Place;
use crate::crowd::{Occupant, StuckReason};
use crate::navigation::search::Goal;

/// A follower plans to close the gap to its station in this time, or in the time that the target
/// takes to walk `CATCH_UP_CELLS` if that is longer.
const CATCH_UP_SECONDS: f64 = 1.0;
const CATCH_UP_CELLS: f64 = 2.0;
/// A follower's least speed, as a fraction of its target's, so that it doesn't stop and start.
const MIN_MATCHED_SPEED: f64 = 0.4;

/// How a follower makes for its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Approach {
    /// It is too far away to need a station, and heads for the target itself.
    #[default]
    Far,
    /// It has a station to itself, with a clear line from there to the target.
    Stationed,
    /// There is no station left, so it queues behind the others.
    Queueing,
    /// There is no route, and it gets as near as it can.
    CutOff(StuckReason),
}

/// The target's last move.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sighting {
    pub point: [f64; 3],
    pub tick: u64,
    /// The ticks since the move before, or 0 if this was the first after a rest.
    pub interval: u64,
}

/// Lengths and speeds are in world units, unless their names say otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Follow {
    pub target: Occupant,
    pub range_cells: f64,
    /// The point at which it should stand now.
    pub station: [f64; 3],
    /// The target's velocity as `[x, z]`. It is exactly zero for a target at rest.
    pub velocity: [f64; 2],
    pub approach: Approach,
    /// The goal of its path: its station, or the station's predicted place. `None` until chosen.
    pub aim: Option<Place>,
    /// Its station is not moving, so reaching the station counts as an arrival.
    pub may_rest: bool,
    /// It stands still until the target moves away.
    pub is_resting: bool,
    /// Its station is out of range, as others leave no room.
    pub is_short: bool,
    /// It has reported that it is in range, and has not fallen behind since.
    pub has_caught_up: bool,
    /// It must choose its station again: the land has changed, another follower has gone or it has
    /// caught up.
    pub is_outdated: bool,
    pub sighting: Option<Sighting>,
    /// Where the target was when the follower last decided.
    pub decided_for: [f64; 3],
    /// How many followers its target had in the last tick.
    pub followers: u32,
    /// The shortest length of its path so far, and the tick at which that length was reached.
    pub fewest_nodes: u32,
    pub fewest_at: u64,
}

impl Follow {
    /// A follower that has yet to look for its target.
    pub(crate) fn new(target: Occupant, range_cells: f64) -> Box<Self> {
        Box::new(Self {
            target,
            range_cells,
            station: [0.0; 3],
            velocity: [0.0; 2],
            approach: Approach::Far,
            aim: None,
            may_rest: false,
            is_resting: true,
            is_short: false,
            has_caught_up: false,
            is_outdated: false,
            sighting: None,
            decided_for: [0.0; 3],
            followers: 0,
            fewest_nodes: 0,
            fewest_at: 0,
        })
    }

    pub(crate) fn goal(&self) -> Option<Goal> {
        self.aim.map(if self.cut_off_by().is_some() { Goal::closest } else { Goal::at })
    }

    pub(crate) fn cut_off_by(&self) -> Option<StuckReason> {
        if let Approach::CutOff(reason) = self.approach { Some(reason) } else { None }
    }

    pub(crate) fn is_target_moving(&self) -> bool {
        self.velocity != [0.0; 2]
    }

    /// The speed at which a follower at `point` keeps pace with its station. `None` unless it has
    /// caught up with a moving target. The result may exceed the follower's top speed. `cell` is
    /// the cell size in world units.
    pub(crate) fn matching_speed(&self, point: [f64; 3], cell: f64) -> Option<f64> {
        if !self.has_caught_up || self.may_rest || !self.is_target_moving() {
            return None;
        }
        let [x, z] = self.velocity;
        let speed = libm::hypot(x, z);
        let seconds = CATCH_UP_SECONDS.max(CATCH_UP_CELLS * cell / speed);
        let [gap_x, gap_z] = [0, 2].map(|axis| (self.station[axis] - point[axis]) / seconds);
        Some(libm::hypot(x + gap_x, z + gap_z).max(MIN_MATCHED_SPEED * speed))
    }
}
