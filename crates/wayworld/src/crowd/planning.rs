//! Serves the queue of searches under the tick's budget, on all threads.

use std::sync::{Mutex, PoisonError};

use super::heat::Heat;
use super::member::Plan;
use super::queue::Shared;
use super::{Crowd, StuckReason};
use crate::Navigator;
use crate::base::space::Place;
use crate::base::space::hash::{FastMap, mix};
use crate::navigation::search::{
    FlowField, Goal, Lane, Outcome, Reach, Request, Route, Search, View, Walker, Waypoint,
};

/// Searches that run side by side. The budget is checked between rounds, so that it cuts the
/// queue at the same place at any number of threads.
const ROUND: usize = 16;
/// The work charged for any answer, and for each node of a route on top of its search.
pub(super) const ANSWER_WORK: u64 = 8;
const NODE_WORK: u64 = 3;
/// A goal gets a flow field if this many wait for it, and the field has at most this many nodes
/// for each of them and in all.
const SHARERS: u32 = 32;
const FIELD_NODES: [f64; 2] = [256.0, 200_000.0];

/// The memory of one thread's searches.
#[derive(Debug, Default)]
pub(super) struct Planner {
    pub search: Search,
    pub route: Route,
    pub lane: Lane,
    places: Vec<Place>,
    /// Those of a bypass.
    pub halves: [Vec<Place>; 2],
    pub waypoints: Vec<Waypoint>,
}

#[derive(Debug, Default)]
pub(super) struct Job {
    pub index: u32,
    pub request: Option<Request>,
    /// The widest that its lane may spread, and its own place in that.
    spread: (u8, f64),
    /// The chunks that its route passes.
    chunks: Vec<[i32; 2]>,
    pub outcome: Outcome,
    pub lane: Vec<Waypoint>,
    pub work: u64,
    cost: f64,
    shared: Option<Shared>,
    by_flow: bool,
    refusal: Option<StuckReason>,
}

#[derive(Debug, Default)]
pub(super) struct Planners {
    pub threads: Vec<Planner>,
    jobs: Vec<Job>,
    /// A field lasts while agents wait for its goal. It may be out of date, so each route that is
    /// read from it is checked.
    pub fields: FastMap<Shared, FlowField>,
}

impl Job {
    /// Makes a lane of a route, and says whether that is legal.
    pub(super) fn lay(
        &mut self,
        world: &View,
        walker: Walker,
        places: &[Place],
        heat: &Heat,
        lane: &mut Lane,
    ) -> bool {
        let (most, side) = self.spread;
        Heat::list(places, &mut self.chunks);
        let width = |place| heat.width(place, most);
        world.walk(walker).is_ok_and(|walk| lane.lay(&walk, places, (width, side), &mut self.lane))
    }
}

impl Planner {
    fn run(
        &mut self,
        world: &View,
        fields: &FastMap<Shared, FlowField>,
        heat: &Heat,
        job: &mut Job,
    ) {
        job.chunks.clear();
        let Some(ref request) = job.request.clone() else { return };
        let field = job.shared.and_then(|shared| fields.get(&shared));
        job.by_flow = field.is_some_and(|field| self.read(field, request.from))
            && job.lay(world, request.walker, &self.places, heat, &mut self.lane);
        (job.outcome, job.work, job.refusal) = (Outcome::Found, ANSWER_WORK, None);
        if !job.by_flow {
            let found = world.find_route(request, &mut self.search, &mut self.route);
            (job.outcome, job.cost) = (found.unwrap_or(Outcome::GoalBlocked), self.route.cost());
            job.work += self.search.work();
            job.lane.clear();
            match job.outcome {
                Outcome::Found => {
                    _ = job.lay(world, request.walker, self.route.places(), heat, &mut self.lane)
                }
                Outcome::Unreachable => job.refusal = Some(self.explain(world, request)),
                _ => {}
            }
        }
        job.work += NODE_WORK * job.lane.len() as u64;
    }

    /// Follows a field to its goal, and says whether it covers the start.
    fn read(&mut self, field: &FlowField, start: Place) -> bool {
        let next = |&place: &Place| field.next(place).filter(|&next| next != place);
        self.places.clear();
        self.places.extend(std::iter::successors(field.next(start).map(|_| start), next));
        !self.places.is_empty()
    }

    pub(super) fn explain(&mut self, world: &View, request: &Request) -> StuckReason {
        match world.reach(request, &mut self.search) {
            Ok(Reach::BehindDoor(door)) => StuckReason::Door(door),
            _ => StuckReason::Unreachable,
        }
    }
}

impl Crowd {
    pub(super) fn plan(&mut self, world: &mut Navigator) {
        let budget = self.settings.search_budget(self.len());
        self.queue.credit = (self.queue.credit + budget).min(budget);
        let mut planners = std::mem::take(&mut self.planners);
        planners.threads.resize_with(crate::base::parallel::threads().min(ROUND), Planner::default);
        self.heat.cool(self.tick);
        planners.jobs.resize_with(ROUND, Job::default);
        while self.queue.credit > 0 && !self.queue.entries.is_empty() {
            let Planners { threads, jobs, fields } = &mut planners;
            let count = jobs.iter_mut().map_while(|job| self.take_job(job)).count();
            let (view, pending): (&View, _) = (world, Mutex::new(jobs[..count].iter_mut()));
            let heat = &self.heat;
            let workers = threads.len().min(count);
            crate::base::parallel::for_each(&mut threads[..workers], |planner| {
                let take = || pending.lock().unwrap_or_else(PoisonError::into_inner).next();
                std::iter::from_fn(take).for_each(|job| planner.run(view, fields, heat, job));
            });
            for job in &mut jobs[..count] {
                if job.request.is_none() || job.outcome == Outcome::NotLoaded {
                    self.next_leg(world, &mut threads[0], job);
                } else {
                    self.share(world, &mut threads[0].search, fields, job);
                    self.totals.flow_routes += u64::from(job.by_flow);
                    let was_searched = job.outcome == Outcome::Found || job.work > ANSWER_WORK;
                    self.totals.searches += u64::from(was_searched && !job.by_flow);
                    self.answer(job.index, job.outcome, job.refusal, &job.lane, Plan::Whole);
                }
                self.heat.add_route(&job.chunks);
                self.queue.credit -= job.work as i64;
            }
        }
        planners.fields.retain(|shared, _| self.queue.demand.contains_key(shared));
        self.try_bypasses(world, &mut planners.threads[0]);
        self.recheck(world, &mut planners.threads[0]);
        self.planners = planners;
    }

    /// A job has no request if its member is on a trip already.
    fn take_job(&mut self, job: &mut Job) -> Option<()> {
        let index = self.dequeue()?;
        let member = self.member(index);
        job.request = self.request(index).filter(|_| member.trip.is_none());
        (job.index, job.shared, job.work) = (index, self.shared_goal(index), ANSWER_WORK);
        let dice = mix(u64::from(index) << 32 ^ self.tick) >> 48;
        job.spread = (self.settings.lane_width(), 0.15 + 0.85 * dice as f64 / 65536.0);
        Some(())
    }

    pub(super) fn request(&self, index: u32) -> Option<Request> {
        let member = self.member(index);
        Some(Request::new(member.place(), member.goal(&self.grid)?).with_walker(member.walker))
    }

    /// Fills a flow field for the goal of a route that has been found, if that will pay.
    fn share(
        &mut self,
        world: &View,
        search: &mut Search,
        fields: &mut FastMap<Shared, FlowField>,
        job: &mut Job,
    ) {
        let Some(shared @ (goal, walker)) = job.shared else { return };
        let sharers = self.queue.demand.get(&shared).copied().unwrap_or(0);
        if job.outcome != Outcome::Found || sharers < SHARERS || fields.contains_key(&shared) {
            return;
        }
        let nodes = (FIELD_NODES[0] * f64::from(sharers)).min(FIELD_NODES[1]);
        let reach = (nodes / std::f64::consts::PI).sqrt();
        let mut field = FlowField::default();
        if job.cost <= reach
            && world.flow_field(walker, &Goal::at(goal), reach, search, &mut field).is_ok()
        {
            job.work += field.len() as u64;
            fields.insert(shared, field);
        }
    }

    /// Gives a member the end of its search.
    pub(super) fn answer(
        &mut self,
        index: u32,
        outcome: Outcome,
        refusal: Option<StuckReason>,
        lane: &[Waypoint],
        plan: Plan,
    ) {
        let tick = self.tick;
        self.want(index, &[]);
        let member = self.member_mut(index);
        member.path.replace(lane);
        let standing = &mut member.standing;
        (standing.best, standing.headway, standing.moved) = (lane.len() as u32, tick, tick);
        (standing.cornered_by, standing.truce) = (None, 0);
        let reason = match outcome {
            Outcome::Found => None,
            Outcome::GoalBlocked => Some(StuckReason::GoalBlocked),
            Outcome::StartBlocked => Some(StuckReason::NoFooting),
            _ => refusal.or(Some(StuckReason::Unreachable)),
        };
        self.set_plan(index, if reason.is_some() { Plan::Refused } else { plan });
        self.set_stuck(index, reason);
        self.mark_for_feed(index);
        self.rouse(index);
    }

    /// Asks the tables, for each member that was refused before the world last changed, whether
    /// it would be now. That takes no search.
    fn recheck(&mut self, world: &View, planner: &mut Planner) {
        let queue = &mut self.queue;
        if queue.rechecks.is_empty() && queue.owed[0] {
            queue.is_thorough = std::mem::take(&mut queue.owed)[1];
            queue.rechecks.extend(&self.refused);
        }
        // Half a budget is theirs even while others wait, or a long queue would starve them.
        let mut work = queue.credit.max(self.settings.search_budget(self.members.len()) / 2);
        while work > 0
            && let Some(index) = self.queue.rechecks.pop_front()
        {
            work -= ANSWER_WORK as i64;
            let Some(request) = self.request(index).filter(|_| self.refused.contains(&index))
            else {
                continue;
            };
            match world.reach(&request, &mut planner.search) {
                Ok(Reach::Reachable) => self.enqueue(index),
                Ok(Reach::NotLoaded(_)) if self.queue.is_thorough => self.enqueue(index),
                Ok(Reach::BehindDoor(door)) => self.set_stuck(index, Some(StuckReason::Door(door))),
                Ok(Reach::Unreachable)
                    if matches!(self.member(index).stuck, Some(StuckReason::Door(_))) =>
                {
                    self.set_stuck(index, Some(StuckReason::Unreachable));
                }
                _ => {}
            }
        }
    }
}
