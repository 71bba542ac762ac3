//! One agent's search, and the scratch memory of the thread that runs it.

use super::trips::Leg;
use crate::Result;
use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::crowd::StuckReason;
use crate::crowd::agents::congestion::{Congestion, Square};
use crate::crowd::agents::{Agents, SharedGoal};
use crate::navigation::search::{
    FlowField, Lane, Outcome, Reach, Request, Route, Search, View, Waypoint,
};

/// The work charged for any answer, even one that took no search.
pub(super) const ANSWER_WORK: u64 = 8;
/// The work charged for each node of a path, on top of its search.
pub(super) const NODE_WORK: u64 = 3;

pub(super) type FlowFields = FastMap<SharedGoal, FlowField>;

#[derive(Debug)]
pub(super) struct Job {
    pub index: u32,
    pub request: Request,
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
    FromFlowField,
    Refused(StuckReason),
    /// It takes a trip to tell.
    NotLoaded,
    /// Another thread shut a door on the route before it was made into a path.
    Outdated,
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    pub search: Search,
    pub route: Route,
    pub lane: Lane,
    flow_route: Vec<Place>,
}

impl Worker {
    /// Answers a job from its goal's flow field if that has a legal route, or else by a search.
    pub(super) fn run(
        &mut self,
        agents: &Agents,
        world: &View,
        fields: &FlowFields,
        job: &mut Job,
    ) -> Result<Answer> {
        let field = job.shared_goal.and_then(|goal| fields.get(&goal));
        let answer = if field.is_some_and(|field| self.read_field(field, job.request.from))
            && job.make_path(agents, world, &self.flow_route, &mut self.lane)?
        {
            Answer::FromFlowField
        } else {
            let (outcome, work) =
                world.plan_route(&job.request, &mut self.search, &mut self.route)?;
            job.work += work;
            self.answer(agents, world, job, outcome)?
        };
        job.work += NODE_WORK * job.output.path.len() as u64;
        Ok(answer)
    }

    /// Follows a field to its goal. Returns false if the field doesn't cover the start.
    fn read_field(&mut self, field: &FlowField, start: Place) -> bool {
        let next = |&place: &Place| field.next(place).filter(|&next| next != place);
        self.flow_route.clear();
        self.flow_route.extend(std::iter::successors(field.next(start).map(|_| start), next));
        !self.flow_route.is_empty()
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
    /// Moves a route into this agent's part of its lane. Returns false if a step is illegal.
    fn make_path(
        &mut self,
        agents: &Agents,
        world: &View,
        route: &[Place],
        lane: &mut Lane,
    ) -> Result<bool> {
        Congestion::list_squares(route, &mut self.output.squares);
        let width = |place| agents.congestion.lane_width(place, agents.settings.lane_width());
        let walk = world.walk(self.request.walker)?;
        Ok(lane.lay(&walk, route, (width, self.side), &mut self.output.path))
    }
}
