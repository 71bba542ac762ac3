//! All that a crowd keeps of one agent.

use serde::{Deserialize, Serialize};

use super::follow::Follow;
use super::path::Path;
use crate::Trip;
use crate::base::space::{Grid, Lattice, Place, RegionKey};
use crate::crowd::clock::{Clock, MAX_TICK, MOMENTS};
use crate::crowd::discs::Vector;
use crate::crowd::motion::{Motion, Offset, offset_toward};
use crate::crowd::{Order, Status, StuckReason};
use crate::navigation::search::{Goal, GoalKind, Request, Walk, Walker};
use crate::navigation::tables::prefetch;

/// An agent that has made no progress for this long outranks all that are not stalled.
pub(crate) const STALLED_SECONDS: f64 = 20.0;

/// The most pushes that an agent makes while returning to the goal that it was pushed off.
const MAX_PUSHES: u8 = 32;

/// An order is short if its goal is at most this far in a straight line.
const SHORT_ORDER_CELLS: f64 = 48.0;
/// A goal whose targets take more work than this to list is not short, however near it is.
const MAX_SHORT_LISTING_WORK: u64 = 400;

/// What an agent is trying to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    #[default]
    Idle,
    Hold,
    Go(Goal),
    Follow(Box<Follow>),
    /// A disc keeps this velocity.
    Move(Vector),
    Arrived {
        /// The goal's first place, by which agents that share the goal know each other.
        anchor: Place,
        meets_goal: bool,
        /// The node that it goes back to after stepping aside, if it met its goal there.
        home: Option<Place>,
        /// How often it has been driven off, or has failed to get back.
        retries: u8,
        /// How many pushes it has made on its way back. At `MAX_PUSHES` it stops pushing.
        pushes: u8,
        /// Its node and its spot there, if its goal was a point.
        spot: Option<(Place, Offset)>,
    },
}

/// A goal that one flow field could serve for every agent that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SharedGoal {
    pub place: Place,
    pub walker: Walker,
}

/// Which queue an agent's search waits in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum SearchKind {
    /// The goal is near in a straight line.
    Short,
    /// A long search for an agent that has no path meanwhile, and so could do with a first leg.
    Start,
    Long,
    /// The next leg of a trip that has a plan.
    TripLeg,
    TripPlan,
}

/// The state of an agent's path search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Plan {
    /// The path, if the agent needs one, leads to the goal.
    #[default]
    Complete,
    /// The path is one leg of a trip or of a very long route, and the agent searches again at its
    /// end.
    Partial,
    Queued,
    /// The agent is queued again once the regions that it wants have loaded.
    Waiting,
    /// There is no route until the world changes.
    Refused,
}

/// An agent's progress along its path, for detecting stalls.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The fewest nodes that its path has had. Progress is a path shorter than this.
    pub shortest: u32,
    /// The path came from an [`Order::Walk`], and may pass its end or turn back on the way.
    pub is_given_route: bool,
    /// The last tick at which it made progress or, if it is at rest, had to make way.
    pub advanced_at: u64,
    /// The last tick at which it moved at all.
    pub moved_at: u64,
    /// The first tick at which it may ask for a way round a jam.
    pub bypass_due: u64,
}

/// Who goes before whom in traffic. The value that sorts first moves first, and may push the
/// others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Priority {
    pub class: Class,
    pub rank: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Class {
    /// The agent has long made no progress. The longest wait goes first, so that nobody starves.
    Stalled,
    /// The agent is in a passage one node wide, and those outside must let it out.
    InCorridor,
    Walking,
    Idle,
}

impl Priority {
    /// The rank of a claim that dates from `tick`. The ranks of two ticks are far apart, so that
    /// each agent in a chain of pushes can be ranked just ahead of the one before.
    pub(crate) fn rank_at(tick: u64) -> i64 {
        (tick as i64) << 16
    }

    /// A number of 66 bits in the same order, which is quicker to sort.
    pub(crate) fn key(self) -> u128 {
        (self.class as u128) << 64 | u128::from(self.rank.cast_unsigned() ^ 1 << 63)
    }
}

/// What an agent remembers of its conflicts with others. A new order clears it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RightOfWay {
    /// Its rank within its class: the age of its order, or less once it has been cornered.
    pub rank: i64,
    /// The priority inherited from an agent that cornered it. It lasts until this one makes
    /// progress.
    pub inherited: Option<Priority>,
    /// The agent that last pushed it into a dead end.
    pub cornered_by: Option<u32>,
    /// It pushes nobody before this tick.
    pub truce_until: u64,
    /// The first tick at which it may look for a way round a fixed obstacle.
    pub detour_due: u64,
}

/// A decision that an agent stays where it is for the rest of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stay {
    pub tick: u64,
    /// The agent has no room to make way, or is in the chain of pushes that is being tried.
    pub is_cornered: bool,
}

/// An agent's trip through land that is not loaded. Saves and copies leave it out.
#[derive(Debug, Default)]
pub(crate) struct UnsavedTrip(pub Option<Box<Trip>>);

impl Clone for UnsavedTrip {
    fn clone(&self) -> Self {
        Self(None)
    }
}

/// The fields are ordered for the cache: first those that other agents read, then those that a
/// step needs. `plan`, `task`, `stuck` and `wanted` change only through [`Agents`](super::Agents),
/// which keeps lists of them and reports them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C, align(64))]
pub(crate) struct AgentState {
    #[serde(skip)]
    pub stay: Stay,
    pub motion: Motion,
    /// `motion` is a step, which other steps must not cross. A link crossing blocks no step.
    pub is_stepping: bool,
    /// Its node is in a passage one node wide.
    pub is_in_corridor: bool,
    /// Its motion ends on a point that the game gave, which may be far from its node's centre.
    pub is_on_point: bool,
    /// Its motion is the crossing of a link, which is not over.
    pub is_on_link: bool,
    pub plan: Plan,
    /// The moments that it takes to walk one cell.
    pub pace: u32,
    pub walker: Walker,
    pub path: Path,
    pub progress: Progress,
    pub right_of_way: RightOfWay,
    /// A copy of its id's generation, which saves each step a cache miss.
    #[serde(skip)]
    pub generation: u32,
    /// The agent holds the node `motion.to`. False until it has found a node to stand on.
    pub is_placed: bool,
    /// Its node has been filled in, and there was no way out.
    pub is_buried: bool,
    /// It has stood still on its link for the last tick.
    pub is_halted: bool,
    /// It is on a link, and has yet to claim `motion.to`.
    pub awaits_node: bool,
    /// Set by `Order::SetPriority`. Searches with a higher value are served first.
    pub search_priority: u8,
    /// The agent is already in the `new_needs` list of `Agents`.
    #[serde(skip)]
    pub has_new_needs: bool,
    pub stuck: Option<StuckReason>,
    pub task: Task,
    /// The regions that it can't go on without.
    pub wanted: Box<[RegionKey]>,
    #[serde(skip)]
    pub trip: UnsavedTrip,
}

// Six cache lines. A seventh would slow every tick.
const _: () = assert!(size_of::<AgentState>() <= 384);

impl AgentState {
    /// Prefetches the fields that a step needs.
    #[inline]
    pub(crate) fn prefetch(&self) {
        prefetch(&self.stay);
        prefetch(&self.is_stepping);
        prefetch(&self.path);
        prefetch(&self.progress);
        prefetch(&self.generation);
        prefetch(&self.task);
    }

    #[inline]
    pub(crate) fn place(&self) -> Place {
        self.motion.to
    }

    /// Whether it is going anywhere, and so may push others.
    #[inline]
    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.task, Task::Go(_)) || self.follow().is_some_and(|follow| !follow.is_resting)
    }

    /// The ticks since it last made progress.
    #[inline]
    pub(crate) fn delay(&self, clock: Clock) -> u64 {
        clock.tick - self.progress.advanced_at
    }

    #[inline]
    pub(crate) fn is_stalled(&self, clock: Clock) -> bool {
        self.delay(clock) >= clock.ticks(STALLED_SECONDS)
    }

    #[inline]
    pub(crate) fn priority(&self, clock: Clock) -> Priority {
        let (class, rank) = match self.is_busy() {
            false => (Class::Idle, 0),
            true if self.is_stalled(clock) => {
                (Class::Stalled, Priority::rank_at(self.progress.advanced_at))
            }
            true if self.is_in_corridor => (Class::InCorridor, self.right_of_way.rank),
            true => (Class::Walking, self.right_of_way.rank),
        };
        let own = Priority { class, rank };
        self.right_of_way.inherited.map_or(own, |inherited| inherited.min(own))
    }

    /// Measures progress from the path as it is now, which may be longer than before.
    pub(crate) fn accept_path(&mut self) {
        self.progress.shortest = self.path.len() as u32;
    }

    /// How many of the next nodes, up to `most`, a detour may replace. For an `Order::Walk` the
    /// count stops where the route turns back, so that no detour skips the loop.
    #[inline]
    pub(crate) fn replaceable(&self, lattice: Lattice, most: usize) -> usize {
        if !self.progress.is_given_route {
            return self.path.len().min(most);
        }
        let (here, mut farthest) = (self.place().column(), -1.0);
        let gaps = self.path.places().map(|place| lattice.distance(here, place.column()));
        gaps.take(most).take_while(|&gap| std::mem::replace(&mut farthest, gap) < gap).count()
    }

    #[inline]
    pub(crate) fn follow(&self) -> Option<&Follow> {
        if let Task::Follow(follow) = &self.task { Some(follow) } else { None }
    }

    /// Whether it rests where its order has led it.
    pub(crate) fn has_arrived(&self) -> bool {
        matches!(self.task, Task::Arrived { .. })
            || self.follow().is_some_and(|follow| follow.is_resting)
    }

    /// Whether it has pushed so often on its way home that it now only waits for a free way.
    pub(crate) fn is_resigned(&self) -> bool {
        matches!(self.task, Task::Arrived { pushes: MAX_PUSHES.., .. })
    }

    pub(crate) fn home(&self) -> Option<Place> {
        if let Task::Arrived { home, .. } = self.task { home } else { None }
    }

    /// Call this after placing the agent elsewhere. It loses its home, or as a follower chooses a
    /// new station.
    pub(crate) fn forget_whereabouts(&mut self) {
        match &mut self.task {
            Task::Follow(follow) => (follow.aim, follow.is_resting) = (None, true),
            Task::Arrived { home, .. } => *home = None,
            _ => {}
        }
    }

    /// The goal for its searches, if it has one.
    pub(crate) fn goal(&self) -> Option<Goal> {
        match &self.task {
            Task::Go(goal) => Some(goal.clone()),
            Task::Follow(follow) => follow.goal(),
            _ => None,
        }
    }

    pub(crate) fn request(&self) -> Option<Request> {
        Some(Request::new(self.place(), self.goal()?).with_walker(self.walker))
    }

    pub(crate) fn search_kind(&self, grid: &Grid) -> SearchKind {
        let is_short = |goal: &Goal| {
            let range =
                if let GoalKind::Within(_, range) = goal.kind { range / grid.cell } else { 0.0 };
            let cells =
                |place: &Place| grid.lattice.distance(self.place().column(), place.column());
            goal.listing_work(grid) <= MAX_SHORT_LISTING_WORK
                && goal.places().iter().any(|place| cells(place) <= SHORT_ORDER_CELLS + range)
        };
        match &self.trip.0 {
            Some(trip) if trip.estimate().is_some() => SearchKind::TripLeg,
            Some(_) => SearchKind::TripPlan,
            None => match self.goal() {
                Some(goal) if is_short(&goal) => SearchKind::Short,
                Some(goal) if self.path.is_empty() && goal.listing_work(grid) == 0 => {
                    SearchKind::Start
                }
                _ => SearchKind::Long,
            },
        }
    }

    /// Whether the agent is placed and idle, so that the region under it may be unloaded.
    pub(crate) fn needs_no_land(&self) -> bool {
        self.is_placed && !self.is_busy() && !self.is_asked_to_move() && self.wanted.is_empty()
    }

    fn is_asked_to_move(&self) -> bool {
        matches!(self.task, Task::Move(velocity) if velocity != Vector::ZERO)
    }

    pub(crate) fn shared_goal(&self) -> Option<SharedGoal> {
        let Task::Go(Goal { kind: GoalKind::At(place), snap, .. }) = self.task else { return None };
        snap.is_done().then_some(SharedGoal { place, walker: self.walker })
    }

    /// Where on a node it comes to rest, if its walk ends there and its goal is a point.
    pub(crate) fn resting_spot(&self, walk: &Walk<'_>, place: Place) -> Option<Offset> {
        match self.task {
            _ if !self.path.is_empty() || self.plan != Plan::Complete => None,
            Task::Go(ref goal) => {
                Some(offset_toward(walk, place, goal.point_for(&walk.rules.grid, place)?))
            }
            Task::Arrived { spot: Some((node, offset)), .. } if node == place => Some(offset),
            _ => None,
        }
    }

    pub(crate) fn cells_per_second(&self, clock: Clock) -> f64 {
        clock.moments_per_second() / f64::from(self.pace)
    }

    /// The order that would give a new agent in its place the same task. A range is in cells.
    pub(crate) fn standing_order(&self) -> Order {
        match &self.task {
            Task::Go(goal)
                if self.progress.is_given_route && self.path.end() == Some(goal.places()[0]) =>
            {
                Order::Walk(std::iter::once(self.place()).chain(self.path.places()).collect())
            }
            Task::Go(goal) => Order::Go(goal.clone()),
            Task::Follow(follow) => Order::Follow(follow.target, follow.range_cells),
            Task::Move(Vector { x, z }) => Order::Move([f64::from(*x), 0.0, f64::from(*z)]),
            Task::Hold => Order::Hold,
            Task::Idle | Task::Arrived { .. } => Order::Stop,
        }
    }

    pub(crate) fn status(&self) -> Status {
        match (self.stuck, self.plan) {
            (Some(reason), _) => Status::Stuck(reason),
            _ if !self.is_placed => Status::WaitingForRegions,
            (_, Plan::Waiting) => Status::WaitingForRegions,
            _ if self.task == Task::Hold => Status::Holding,
            _ if self.is_asked_to_move() => Status::Walking,
            _ if !self.is_busy() => Status::Idle,
            (_, Plan::Queued) if self.path.is_empty() && !self.wanted.is_empty() => {
                Status::WaitingForRegions
            }
            (_, Plan::Queued) if self.path.is_empty() => Status::Searching,
            _ => Status::Walking,
        }
    }

    /// Checks that a state from a save has values that a running crowd could have.
    pub(crate) fn is_plausible(&self, clock: Clock) -> bool {
        let Self { motion, progress, right_of_way, .. } = self;
        let inherited_rank = right_of_way.inherited.map_or(0, |inherited| inherited.rank);
        motion.start <= motion.end
            && motion.end < MAX_TICK * MOMENTS
            && progress.advanced_at.max(progress.moved_at) <= clock.tick
            && progress.bypass_due < MAX_TICK
            && right_of_way.rank.unsigned_abs().max(inherited_rank.unsigned_abs()) < 1 << 62
            && (self.is_placed || self.path.is_empty())
            && (self.is_on_link || !self.awaits_node)
            && self.pace > 0
    }
}
