//! A trip, and how far it has got.

use super::candidates::Stage;
use super::planner::{Planner, Step};
use crate::base::space::{Grid, Location, Mark, Place, RegionKey};
use crate::navigation::graph::DoorId;
use crate::navigation::search::{Goal, Request};

/// A journey of any length, planned on outlines and walked in legs.
///
/// Pass it to [`Navigator::next_leg`](crate::Navigator::next_leg) until it
/// [is finished](Self::is_finished). It pins nothing, so dropping it is all that cancelling takes.
///
/// An *outline* summarises a region: where it can be entered and left, its doors and links, and the
/// costs between those. A plan exists exactly when a route does, and is made again if its way
/// closes.
///
/// The outline of an unchanged region is read from the pack, for each body's default profile. Any
/// other outline is built from the loaded region, usually as that unloads. If an outline is
/// missing, or a change other than a door's state has dropped it, the trip [asks for the
/// region](Self::wanted). A world with blocking props never uses the pack's outlines.
///
/// For a `closest` goal that it can't reach, a trip looks at the regions around the goal one at a
/// time, the nearest first.
#[derive(Debug)]
pub struct Trip {
    /// The request, with its start moved to where the trip has got to, and with the goal that the
    /// `stage` has chosen.
    pub(crate) request: Request,
    /// The goal as it was given.
    pub(crate) goal: Goal,
    pub(crate) stage: Stage,
    /// There is no route, so the plan that is being made may pass shut doors.
    pub(crate) passes_doors: bool,
    pub(crate) door: Option<DoorId>,
    /// After a search of the outlines has failed: all regions that it could reach.
    pub(crate) reachable: Option<Vec<RegionKey>>,
    /// The work of planning and of legs so far, in expansions.
    pub(crate) work: u64,
    /// Planning pauses once `work` has reached this, as it does to wait for an outline.
    pub(crate) max_work: u64,
    /// A search that has paused.
    pub(crate) planner: Option<Box<Planner>>,
    /// What is left of the plan, last step first.
    pub(crate) plan: Option<Vec<Step>>,
    /// The route through loaded land that the planner is trying to beat, as a plan.
    pub(crate) fallback: Option<Vec<Step>>,
    pub(crate) estimate: f64,
    pub(crate) wanted: Vec<RegionKey>,
    /// The regions of its start and goal, while some of their outlines are being built.
    pub(crate) unoutlined: Vec<RegionKey>,
    pub(crate) finished: bool,
    /// The last search found no plan, but the world changed while it ran, so it is being repeated.
    pub(crate) second_try: bool,
    /// How many legs could not be walked as planned.
    pub(crate) setbacks: u32,
    /// Identifies the navigator that has begun to plan it.
    pub(crate) mark: Mark,
}

impl Trip {
    /// A trip that is yet to be planned. If the request is exact, each leg is the cheapest between
    /// its ends through loaded land, but the whole need not be.
    pub fn new(request: Request) -> Self {
        Self {
            goal: request.goal.clone(),
            request,
            stage: Stage::Undecided,
            passes_doors: false,
            door: None,
            reachable: None,
            work: 0,
            max_work: u64::MAX,
            planner: None,
            plan: None,
            fallback: None,
            estimate: 0.0,
            wanted: Vec::new(),
            unoutlined: Vec::new(),
            finished: false,
            second_try: false,
            setbacks: 0,
            mark: Mark::NONE,
        }
    }

    /// Where the last leg ended, and the next one starts. For a trip from a point, that is known
    /// once it has been planned.
    pub fn place(&self) -> Place {
        self.request.from
    }

    /// Makes the next leg start somewhere else, as when the walker has left its route. The plan
    /// is kept while its next step can be reached from there.
    pub fn resume_from(&mut self, location: impl Into<Location>) {
        self.request.set_start(location.into());
        (self.planner, self.finished) = (None, false);
    }

    /// Drops the plan, so that the next call makes one for the world as it then is.
    pub(crate) fn replan(&mut self) {
        (self.planner, self.plan, self.second_try) = (None, None, false);
        (self.stage, self.passes_doors) = (Stage::Undecided, false);
    }

    /// The plan's first door that is shut to the walker.
    pub(crate) fn door_against_plan(&self) -> Option<DoorId> {
        self.plan
            .iter()
            .flatten()
            .rev()
            .find_map(|step| self.request.walker.toll(&step.doors).err())
    }

    /// After [`Unreachable`](crate::search::Outcome::Unreachable): the first shut door on the way,
    /// if there would be a route with the doors open.
    pub fn door(&self) -> Option<DoorId> {
        self.door
    }

    /// Whether the last leg met the goal.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The regions that must all be loaded for the trip to go on: at most two for a leg, and those
    /// of the start and the goal to plan. It is empty unless the last outcome was
    /// [`NotLoaded`](crate::search::Outcome::NotLoaded), and may be empty then too while outlines
    /// are being read.
    pub fn wanted(&self) -> &[RegionKey] {
        &self.wanted
    }

    /// The regions that the rest of the plan passes, in order, for loading ahead.
    pub fn regions_ahead(&self, grid: Grid) -> impl Iterator<Item = RegionKey> {
        let mut before = None;
        let keys = self.plan.iter().flatten().rev().map(move |step| grid.region_of(step.place));
        keys.filter(move |&key| before.replace(key) != Some(key))
    }

    /// The cost in cells of the plan when it was made. The legs usually come to a little less.
    pub fn estimate(&self) -> Option<f64> {
        self.plan.as_ref().map(|_| self.estimate)
    }
}
