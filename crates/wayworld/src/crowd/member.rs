//! All that a crowd keeps of one agent.

use serde::{Deserialize, Serialize};

use super::following::BESIDE;
use super::motion::Motion;
use super::path::Path;
use super::{Occupant, Status, StuckReason};
use crate::Trip;
use crate::base::space::{Grid, Lattice, Place, RegionKey};
use crate::navigation::search::{Goal, Walker};
use crate::navigation::tables::prefetch;

/// What an agent is after.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Task {
    #[default]
    Idle,
    Hold,
    Go(Goal),
    /// `seen` is where the target was when the path was asked for; `range` is in cells.
    Follow {
        target: Occupant,
        range: f64,
        seen: Option<Place>,
        is_near: bool,
    },
    /// It has arrived. `anchor` is its goal's first place; if it `returns`, it goes back to its
    /// node after stepping aside.
    Rest {
        anchor: Place,
        returns: bool,
    },
}

/// How its search stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Plan {
    /// The path, if it needs one, leads to the goal.
    #[default]
    Whole,
    /// The path is one leg of a trip.
    Leg,
    Queued,
    /// It is queued again once the regions that it wants have arrived.
    Waiting,
    /// There is no route until the world changes.
    Refused,
}

/// Who goes before whom in traffic: the lower first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Turn(pub Class, pub i64);

impl Turn {
    /// A number in the same order, which is quicker to sort.
    pub(super) fn key(self) -> u128 {
        (self.0 as u128) << 64 | u128::from(self.1.cast_unsigned() ^ 1 << 63)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Class {
    /// It has made no headway for long. The longest goes first, so that nobody starves.
    Stalled,
    /// It is in a passage one node wide, and those outside must let it out.
    HemmedIn,
    Walking,
    Idle,
}

/// Its standing in traffic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Standing {
    /// The lower goes first: the older goal, or one that has been cornered.
    pub rank: i64,
    /// It is in a passage one node wide.
    pub is_hemmed_in: bool,
    /// The turn that it has taken from one who cornered it, until it makes headway.
    pub lent: Option<Turn>,
    /// The shortest that its path has been, and the tick at which it became so.
    pub best: u32,
    pub headway: u64,
    /// The last tick at which it moved, and the first at which it may look for a detour.
    pub moved: u64,
    pub detour_due: u64,
    /// The first tick at which it may ask for a way round a jam.
    pub bypass_due: u64,
    /// Who last drove it into a dead end.
    pub cornered_by: Option<u32>,
    /// It pushes nobody before this tick.
    pub truce: u64,
    /// It walks a route that it was given, which may pass its end on the way.
    pub is_led: bool,
}

/// The fields that others look at come first, and those that a step needs next.
#[derive(Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub(super) struct Member {
    /// The last tick in which it was settled that it stays where it is, and whether it had no room.
    #[serde(skip)]
    pub stays: (u64, bool),
    pub motion: Motion,
    /// Whether that is a step, and so can be in the way of others. A link is not.
    pub is_stepping: bool,
    pub plan: Plan,
    /// Moments for one cell.
    pub pace: u32,
    pub walker: Walker,
    pub path: Path,
    pub standing: Standing,
    pub generation: u32,
    pub stuck: Option<StuckReason>,
    pub task: Task,
    pub is_alive: bool,
    /// Whether it holds `motion.to`. It doesn't while it has found no node to stand on.
    pub is_placed: bool,
    /// Its node has been filled in, and there was no way out.
    pub is_entombed: bool,
    pub wanted: Vec<RegionKey>,
    #[serde(skip)]
    pub trip: Option<Box<Trip>>,
    /// Whether the queue has an entry for it, and the list of those whose interest is out of date.
    #[serde(skip)]
    pub is_in_queue: bool,
    #[serde(skip)]
    pub is_to_feed: bool,
}

/// A copy has no trip.
impl Clone for Member {
    fn clone(&self) -> Self {
        let (path, task, wanted) = (self.path.clone(), self.task.clone(), self.wanted.clone());
        Self {
            path,
            task,
            wanted,
            trip: None,
            stays: (0, false),
            is_in_queue: false,
            is_to_feed: false,
            ..*self
        }
    }
}

impl Member {
    /// Has the fields that a step needs fetched from memory.
    #[inline]
    pub(super) fn ask_for(&self) {
        prefetch(&self.stays);
        prefetch(&self.is_stepping);
        prefetch(&self.path);
        prefetch(&self.standing);
        prefetch(&self.generation);
        prefetch(&self.task);
    }

    #[inline]
    pub(super) fn place(&self) -> Place {
        self.motion.to
    }

    /// How many of its next nodes a way round others may replace. A route that it was given may
    /// turn back, and is not cut short there.
    #[inline]
    pub(super) fn replaceable(&self, lattice: Lattice, most: usize) -> usize {
        if !self.standing.is_led {
            return self.path.len().min(most);
        }
        let mut reached = -1.0;
        let gaps = self
            .path
            .iter()
            .map(|node| lattice.distance(self.place().column(), node.place.column()));
        gaps.take(most).take_while(|&gap| std::mem::replace(&mut reached, gap) < gap).count()
    }

    /// Where it is searching for a way to.
    pub(super) fn goal(&self, grid: &Grid) -> Option<Goal> {
        match &self.task {
            Task::Go(goal) => Some(goal.clone()),
            Task::Follow { seen, .. } => Some(Goal::within((*seen)?, BESIDE * grid.cell)),
            _ => None,
        }
    }

    /// Whether it is going anywhere, and so may push others.
    #[inline]
    pub(super) fn is_busy(&self) -> bool {
        matches!(self.task, Task::Go(_) | Task::Follow { is_near: false, .. })
    }

    pub(super) fn status(&self) -> Status {
        match (self.stuck, self.plan) {
            (Some(reason), _) => Status::Stuck(reason),
            _ if !self.is_placed => Status::WaitingForRegions,
            (_, Plan::Waiting) => Status::WaitingForRegions,
            _ if self.task == Task::Hold => Status::Holding,
            _ if !self.is_busy() => Status::Idle,
            (_, Plan::Queued) if self.path.is_empty() && !self.wanted.is_empty() => {
                Status::WaitingForRegions
            }
            (_, Plan::Queued) if self.path.is_empty() => Status::Searching,
            _ => Status::Walking,
        }
    }
}
