//! One agent's search, and the scratch memory of the thread that runs it.

use std::sync::Arc;

use super::marching::Marching;
use super::paused::{PausedSearch, join_route};
use super::shared_goals::FlowFields;
use super::trips::Leg;
use crate::Result;
use crate::base::space::Place;
use crate::crowd::StuckReason;
use crate::crowd::agents::congestion::{Congestion, Square};
use crate::crowd::agents::{Agents, DueSearch, SharedGoal};
use crate::navigation::search::{
    Effort, FlowField, Lane, Outcome, Reach, Request, Route, Search, View, Waypoint,
};

/// The work charged for any answer, even one that took no search.
pub(super) const ANSWER_WORK: u64 = 8;
/// The work charged for each node of a path, on top of its search.
pub(super) const NODE_WORK: u64 = 3;

/// The most nodes of a first leg, and of any path. Converting a route to a path can't be paused, so
/// its length is capped.
pub(super) const FIRST_LEG_NODES: usize = 40;
const MAX_PATH_NODES: usize = 8192;
/// The work of reading a first leg from a flow field, besides that of its nodes.
const FIELD_LEG_WORK: u64 = 200;
const MAX_SPARE_SEARCHES: usize = 16;

#[derive(Debug)]
pub(super) struct Job {
    pub due: DueSearch,
    pub request: Request,
    pub effort: Effort,
    /// On input, the paused search to resume. On output, the search if it has paused.
    pub paused: Option<PausedSearch>,
    /// The path stops short of the goal.
    pub is_cut_short: bool,
    pub shared_goal: Option<SharedGoal>,
    /// Where it walks in the lane, from the middle (0) to the right edge (1).
    pub side: f64,
    pub leg: Option<Leg>,
    pub answer: Result<Answer>,
    pub work: u64,
    pub output: Output,
}

/// A job's buffers, which are used again.
#[derive(Debug, Default)]
pub(super) struct Output {
    /// The last node first.
    pub path: Vec<Waypoint>,
    /// The squares of [`Congestion`] that the route passes.
    pub squares: Vec<Square>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    /// A search found the path, at this cost in cells.
    Searched(f64),
    FromSharedRoute,
    Refused(StuckReason),
    /// The answer depends on unloaded land, so the agent needs a `Trip`.
    NotLoaded,
    /// Another thread shut a door on the route before it was made into a path, or the agent has
    /// moved away from it.
    Outdated,
    Paused,
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    pub search: Search,
    pub route: Route,
    pub lane: Lane,
    marching: Marching,
    /// Buffers that replace `search` when a paused job takes it away.
    spare_searches: Vec<Search>,
    /// The fallbacks counted by searches that this worker has since swapped for others.
    fallbacks: u64,
    /// A route that has been read from a field, or joined to where its agent is.
    places: Vec<Place>,
}

impl Worker {
    /// Answers a job from its group's route or its goal's flow field if that is legal, or else by a
    /// search.
    pub(super) fn run(
        &mut self,
        agents: &Agents,
        world: &View,
        fields: &FlowFields,
        job: &mut Job,
    ) -> Result<Answer> {
        let paused = job.paused.take();
        let field = job.shared_goal.and_then(|goal| fields.get(goal));
        let (member, walk) = ((agents, job.due.index), &world.walk(job.request.walker)?);
        let marched =
            self.marching.lay(member, (walk, &job.request), &mut self.lane, &mut job.output.path);
        let answer = if let Some(work) = marched {
            job.work += work;
            Answer::FromSharedRoute
        } else if field.is_some_and(|field| self.read_field(field, job))
            && job.make_path(agents, world, &self.places, &mut self.lane)?
        {
            job.work += if job.is_cut_short { FIELD_LEG_WORK } else { 0 };
            Answer::FromSharedRoute
        } else {
            job.is_cut_short = false;
            self.search(agents, world, job, paused)?
        };
        job.work += NODE_WORK * job.output.path.len() as u64;
        Ok(answer)
    }

    /// Begins a job's search, or goes on with the one that had `paused`.
    fn search(
        &mut self,
        agents: &Agents,
        world: &View,
        job: &mut Job,
        mut paused: Option<PausedSearch>,
    ) -> Result<Answer> {
        let Self { search, route, lane, places, spare_searches, fallbacks, .. } = self;
        let (outcome, work) = match &mut paused {
            Some(paused) => {
                *fallbacks += search.take_fallbacks();
                std::mem::swap(search, &mut paused.search);
                world.resume_route(paused.budget(world, job.effort.budget), search, route)?
            }
            None => world.plan_route(&job.request, job.effort, search, route)?,
        };
        job.work += work;
        if outcome == Outcome::OutOfBudget {
            let (mut spare, request, before) = match paused {
                Some(PausedSearch { search, request, work, .. }) => (search, request, work),
                None => (spare_searches.pop().unwrap_or_default(), job.request.clone(), 0),
            };
            *fallbacks += search.take_fallbacks();
            std::mem::swap(search, &mut spare);
            let (work, edition) = (before + work, Arc::clone(&world.edition));
            job.paused = Some(PausedSearch { search: spare, request, work, edition });
            job.output.path.clear();
            return Ok(Answer::Paused);
        }
        job.is_cut_short = search.is_cut_short();
        job.effort.wants_first_leg |= search.is_first_leg();
        let has_moved = paused.as_ref().is_some_and(|it| it.request.from != job.request.from);
        spare_searches.extend(
            paused.map(|it| it.search).filter(|_| spare_searches.len() < MAX_SPARE_SEARCHES),
        );
        if !has_moved {
            return self.answer(agents, world, job, outcome);
        }
        let cost = route.cost();
        route.places().clone_into(places);
        job.work += join_route(world, &job.request, (search, route), places)?;
        let is_laid = outcome == Outcome::Found && job.make_path(agents, world, places, lane)?;
        Ok(if is_laid { Answer::Searched(cost) } else { Answer::Outdated })
    }

    pub(super) fn take_fallbacks(&mut self) -> u64 {
        std::mem::take(&mut self.fallbacks) + self.search.take_fallbacks()
    }

    /// Follows a field to its goal. Returns false if the field doesn't cover the start.
    fn read_field(&mut self, field: &FlowField, job: &Job) -> bool {
        let (start, most) = (job.request.from, job.max_nodes() + 1);
        let next = |&place: &Place| field.next(place).filter(|&next| next != place);
        self.places.clear();
        self.places
            .extend(std::iter::successors(field.next(start).map(|_| start), next).take(most));
        !self.places.is_empty()
    }

    /// Makes a path of this worker's route if one was found, or says why none was.
    pub(super) fn answer(
        &mut self,
        agents: &Agents,
        world: &View,
        job: &mut Job,
        outcome: Outcome,
    ) -> Result<Answer> {
        let Self { search, route, lane, .. } = self;
        job.output.path.clear();
        Ok(match outcome {
            Outcome::Found if job.make_path(agents, world, route.places(), lane)? => {
                Answer::Searched(route.cost())
            }
            Outcome::Found => Answer::Outdated,
            Outcome::NotLoaded => Answer::NotLoaded,
            Outcome::GoalBlocked => Answer::Refused(StuckReason::GoalBlocked),
            Outcome::StartBlocked => Answer::Refused(StuckReason::NoFooting),
            _ => {
                let (reach, work) = world.plan_reach(&job.request, search)?;
                job.work += work;
                match reach {
                    Reach::BehindDoor(door) => Answer::Refused(StuckReason::Door(door)),
                    _ if world.may_be_behind_door(&job.request)? => Answer::NotLoaded,
                    _ => Answer::Refused(StuckReason::Unreachable),
                }
            }
        })
    }
}

impl Job {
    /// The most nodes that its path needs to have.
    pub(super) fn max_nodes(&self) -> usize {
        if self.effort.wants_first_leg { FIRST_LEG_NODES } else { MAX_PATH_NODES }
    }

    /// Makes the job's path from a route, shifted to this agent's side of the lane. Returns false
    /// if a step is illegal.
    fn make_path(
        &mut self,
        agents: &Agents,
        world: &View,
        route: &[Place],
        lane: &mut Lane,
    ) -> Result<bool> {
        // Keep the whole route if finding it cost more than converting it will.
        let keeps_whole = !self.is_cut_short && self.work > NODE_WORK * route.len() as u64;
        let nodes = route.len().min(if keeps_whole { MAX_PATH_NODES } else { self.max_nodes() });
        self.is_cut_short |= nodes < route.len();
        let route = &route[..nodes];
        Congestion::list_squares(route, &mut self.output.squares);
        // Discs form their own lanes.
        let most = if agents.discs.get(self.due.index).is_some() {
            0
        } else {
            agents.settings.lane_width()
        };
        let width = |place| agents.congestion.lane_width(place, most);
        let walk = world.walk(self.request.walker)?;
        Ok(lane.lay(&walk, route, (width, self.side), &mut self.output.path))
    }
}
