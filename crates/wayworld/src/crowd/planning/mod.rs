//! Finds paths for the agents that have asked, on all threads, under a budget of work for each
//! tick.
//!
//! Searches run in rounds, whose size doesn't depend on the threads. The budget is checked only
//! between rounds, and answers are applied in the queue's order, so the result is the same at any
//! number of threads. The searches of a round share the credit, and one that needs more pauses.
//!
//! When more agents wait than the budget serves, each is given the first leg of its route, which
//! costs a fraction of the whole. It walks that while it keeps its turn for the rest.

mod budget;
mod bypass;
mod following;
mod marching;
mod pacing;
mod path_checks;
mod paused;
mod rechecks;
mod shared_goals;
mod stations;
mod trips;
mod worker;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use budget::{Account, Budget};
use bypass::Bypasser;
use following::Following;
use path_checks::PathChecks;
pub(super) use path_checks::condense;
use paused::PausedSearches;
use rechecks::{Cause, Rechecks};
use serde::{Deserialize, Serialize};
use shared_goals::FlowFields;
use trips::Leg;
use worker::{ANSWER_WORK, Answer, FIRST_LEG_NODES, Job, NODE_WORK, Output, Worker};

use super::agents::{Agents, DueSearch, Plan, SearchKind, orders};
use super::{Occupancy, StuckReason};
use crate::base::parallel;
use crate::base::space::hash::mix;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::search::{Effort, GoalKind, Outcome, SEARCH_WORK, Search, View};
use crate::{Error, ErrorKind, Result, Trip};

const SEARCHES_PER_ROUND: usize = 16;
/// With this many long orders waiting, paths on polygons are cut short, which saves converting all
/// of each to nodes.
const BACKLOG_ORDERS: usize = 32;
/// The nodes that such a path is cut to.
const BACKLOG_LEG_NODES: usize = 192;
/// The work that is expected of a search for many targets or for the closest, besides listing them.
const MANY_TARGETS_WORK: u64 = 1000;
/// With this many agents waiting for a first leg, the budget for whole routes is cut.
const RUSH_AGENTS: usize = 64;
/// However little credit is left, a search may do this much work before it pauses.
const MIN_SLICE: u64 = 1024;
/// A search that has taken more work than this is no longer a short one.
const MAX_SHORT_WORK: u64 = 8192;

#[derive(Debug, Default)]
pub(crate) struct Planner {
    pub state: PlannerState,
    /// One for each thread. The first also does the work between rounds.
    workers: Vec<Worker>,
    /// The round whose answers have yet to be applied.
    jobs: Vec<Job>,
    /// The account that pays for that round.
    payer: Option<Account>,
    spare_outputs: Vec<Output>,
    fields: FlowFields,
    paused: PausedSearches,
    path_checks: PathChecks,
    bypasser: Bypasser,
    following: Following,
}

/// What an exact resume needs of a [`Planner`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlannerState {
    budget: Budget,
    rechecks: Rechecks,
    /// The land has changed since the last tick began.
    has_changed_land: bool,
    /// The regions whose loads have been given up, and that have not been loaded since.
    failed_regions: BTreeSet<RegionKey>,
}

impl Planner {
    pub(crate) fn note_failed_regions(&mut self, keys: impl IntoIterator<Item = RegionKey>) {
        self.state.failed_regions.extend(keys);
    }

    /// A search buffer for use between ticks.
    pub(crate) fn search(&mut self) -> &mut Search {
        self.workers.resize_with(self.workers.len().max(1), Worker::default);
        &mut self.workers[0].search
    }

    /// Call this when regions have been loaded or unloaded.
    pub(crate) fn note_streaming(&mut self, world: &View) {
        self.state.failed_regions.retain(|&key| !world.is_loaded(key));
        self.state.rechecks.schedule(Cause::Streaming);
    }

    /// An edit, door, link, block or paint has changed the nodes in these volumes.
    pub(crate) fn note_lasting_change(&mut self, changed: &[Volume]) {
        self.path_checks.schedule(changed);
        self.state.rechecks.schedule(Cause::LastingChange);
        self.state.has_changed_land = true;
    }

    /// Renews the budget, and queues the agents whose targets have moved, whose regions have loaded
    /// or whose paths have closed.
    pub(crate) fn begin_tick(&mut self, agents: &mut Agents, occupancy: &Occupancy, world: &View) {
        if std::mem::take(&mut self.state.has_changed_land) {
            following::note_changed_land(agents);
        }
        self.following.run(agents, occupancy, world);
        trips::wake_waiters(agents, world, &self.state.failed_regions);
        pacing::pace(agents, world);
        agents.congestion.decay(agents.clock);
        agents.links.prune(agents.clock);
        agents.judge_headway();
        let budget = agents.settings.search_budget(agents.len());
        self.state.budget.renew(budget, agents.queue.len(SearchKind::Start) >= RUSH_AGENTS);
        let work = self.path_checks.run(agents, world, budget.unsigned_abs());
        self.state.budget.charge(Account::Starts, work);
        self.workers.resize_with(parallel::threads().min(SEARCHES_PER_ROUND), Worker::default);
    }

    /// Searches until the queue is empty or the budget is spent, and then returns `None`. If trips
    /// need their next legs, it stops early and returns those: fill them in, and call it again.
    pub(crate) fn run(
        &mut self,
        agents: &mut Agents,
        world: &View,
    ) -> Option<(impl Iterator<Item = &mut Leg> + use<'_>, &mut Search)> {
        loop {
            self.apply_round(agents, world);
            let credit = self.state.budget.credit(Account::General).max(0).unsigned_abs();
            self.state.budget.charge(Account::General, self.fields.fill(world, credit));
            self.payer =
                Account::ALL.into_iter().find(|&account| self.search_round(agents, world, account));
            if self.jobs.is_empty() {
                break;
            }
            if self.jobs.iter().any(|job| job.leg.is_some()) {
                let legs = self.jobs.iter_mut().filter_map(|job| job.leg.as_mut());
                return Some((legs, &mut self.workers[0].search));
            }
        }
        self.fields.drop_unshared(agents);
        self.paused.drop_unwanted(agents);
        let (budget, worker) = (&mut self.state.budget, &mut self.workers[0]);
        self.bypasser.serve(agents, world, worker, budget);
        // Rechecks get half a budget even while searches wait, or a long queue would starve them.
        let reserve = agents.settings.search_budget(agents.end() as usize) / 2;
        budget.spent += self.state.rechecks.run(
            agents,
            world,
            &mut worker.search,
            reserve.max(budget.credit(Account::General)),
        );
        let fallbacks = self.workers.iter_mut().map(Worker::take_fallbacks);
        agents.totals.fallbacks += fallbacks.sum::<u64>();
        None
    }

    /// Searches for the next few agents that an account pays for. Returns whether there were any.
    fn search_round(&mut self, agents: &mut Agents, world: &View, account: Account) -> bool {
        let (credit, mut expected) = (self.state.budget.credit(account).max(0).unsigned_abs(), 0);
        while self.jobs.len() < SEARCHES_PER_ROUND
            && expected < credit
            && let Some(due) = agents.next_search(account.kinds())
        {
            if let Err(error) = orders::refresh_goal(agents, world, due.index) {
                agents.fail(due.index, error);
            }
            let Some(job) = self.job_for(agents, due, account) else { continue };
            expected +=
                if job.leg.is_some() { credit } else { expected_work(agents, &job).max(MIN_SLICE) };
            self.jobs.push(job);
        }
        if self.paused.has_room() {
            let slice = (credit / self.jobs.len().max(1) as u64).max(MIN_SLICE);
            self.jobs.iter_mut().for_each(|job| job.effort.budget = slice);
        }
        let threads = self.workers.len().min(self.jobs.len());
        let pending = Mutex::new(self.jobs.iter_mut().filter(|job| job.leg.is_none()));
        parallel::for_each(&mut self.workers[..threads], |worker| {
            let next_job = || pending.lock().unwrap_or_else(PoisonError::into_inner).next();
            for job in std::iter::from_fn(next_job) {
                job.answer = worker.run(agents, world, &self.fields, job);
            }
        });
        !self.jobs.is_empty()
    }

    fn job_for(&mut self, agents: &mut Agents, due: DueSearch, account: Account) -> Option<Job> {
        let DueSearch { index, kind, .. } = due;
        let plan_work = agents.settings.search_budget(agents.len()).unsigned_abs();
        let request = agents[index].request()?;
        let random = (mix(u64::from(index) << 32 ^ agents.clock.tick) >> 48) as f64 / 65536.0;
        let mut output = self.spare_outputs.pop().unwrap_or_default();
        output.squares.clear();
        let is_trip = matches!(kind, SearchKind::TripLeg | SearchKind::TripPlan);
        let wants_first_leg = account == Account::Starts;
        let max_nodes = match agents.queue.len(SearchKind::Long) {
            _ if wants_first_leg => FIRST_LEG_NODES,
            BACKLOG_ORDERS.. => BACKLOG_LEG_NODES,
            _ => usize::MAX,
        };
        Some(Job {
            due,
            effort: Effort { wants_first_leg, max_nodes, ..Effort::WHOLE },
            paused: self.paused.take(index, &request),
            is_cut_short: false,
            shared_goal: agents[index].shared_goal(),
            // The middle of a lane stays clear, as a gap between the two directions.
            side: 0.15 + 0.85 * random,
            leg: is_trip.then(|| Leg::new(agents[index].trip.0.take(), &request, plan_work)),
            request,
            answer: Ok(Answer::NotLoaded),
            work: ANSWER_WORK,
            output,
        })
    }

    fn apply_round(&mut self, agents: &mut Agents, world: &View) {
        let mut jobs = std::mem::take(&mut self.jobs);
        for mut job in jobs.drain(..) {
            if let Err(error) = self.apply(agents, world, &mut job) {
                agents.refuse(job.due.index, StuckReason::SearchFailed);
                agents.fail(job.due.index, error);
            }
            agents.congestion.add_route(&job.output.squares);
            self.state.budget.charge(self.payer.unwrap_or(Account::General), job.work);
            self.spare_outputs.push(job.output);
        }
        self.jobs = jobs;
    }

    fn apply(&mut self, agents: &mut Agents, world: &View, job: &mut Job) -> Result<()> {
        if let Some(leg) = job.leg.take() {
            return self.apply_leg(agents, world, job, leg);
        }
        let answer = job.answer.clone()?;
        match answer {
            Answer::NotLoaded => {
                agents[job.due.index].trip.0 = Some(Box::new(Trip::new(job.request.clone())));
                agents.request_search(job.due.index);
                return Ok(());
            }
            Answer::Paused => {
                let Some(paused) = job.paused.take() else { return Ok(()) };
                // An order that only looked short must not hold up those that are.
                if job.due.kind == SearchKind::Short && paused.work > MAX_SHORT_WORK {
                    job.due.kind = SearchKind::Long;
                }
                self.paused.put(job.due.index, paused);
                agents.requeue(job.due);
                return Ok(());
            }
            Answer::Searched(_) | Answer::FromSharedRoute
                if job.is_cut_short && job.effort.wants_first_leg =>
            {
                agents.set_path(job.due.index, &job.output.path, Plan::Queued);
                job.due.kind = SearchKind::Long;
                agents.requeue(job.due);
                return Ok(());
            }
            Answer::FromSharedRoute => agents.totals.flow_routes += 1,
            Answer::Searched(cost) => {
                agents.totals.searches += 1;
                job.shared_goal.inspect(|&goal| self.fields.consider(agents, goal, cost));
            }
            _ => agents.totals.searches += u64::from(job.work > ANSWER_WORK + SEARCH_WORK),
        }
        give_answer(
            agents,
            job,
            answer,
            if job.is_cut_short { Plan::Partial } else { Plan::Complete },
        );
        Ok(())
    }

    fn apply_leg(
        &mut self,
        agents: &mut Agents,
        world: &View,
        job: &mut Job,
        mut leg: Leg,
    ) -> Result<()> {
        job.work +=
            std::mem::take(&mut leg.trip.work) + NODE_WORK * leg.route.places().len() as u64;
        let answer = match &leg.outcome {
            Ok(Outcome::Unreachable) => {
                Answer::Refused(leg.trip.door().map_or(StuckReason::Unreachable, StuckReason::Door))
            }
            &Ok(outcome) => {
                self.workers[0].route = leg.route;
                self.workers[0].answer(agents, world, job, outcome)?
            }
            // A wanted region's load was given up. `wake_waiters` reports that as `LoadFailed`.
            Err(_) if leg.waits_for_land(world) => Answer::NotLoaded,
            Err(error) if error.kind() == ErrorKind::Limit => {
                Answer::Refused(StuckReason::SearchLimit)
            }
            Err(error) => return Err(error.clone()),
        };
        let plan = match answer {
            Answer::NotLoaded => Plan::Waiting,
            Answer::Searched(_) if job.is_cut_short || !leg.trip.is_finished() => Plan::Partial,
            _ => Plan::Complete,
        };
        if plan == Plan::Waiting {
            agents.wait_for_regions(job.due.index, leg.trip.wanted());
        } else {
            agents.totals.searches += 1;
            give_answer(agents, job, answer, plan);
        }
        agents[job.due.index].trip.0 = (plan != Plan::Complete).then_some(leg.trip);
        Ok(())
    }

    /// The work of the last tick.
    pub(crate) fn work(&self) -> u64 {
        self.state.budget.spent
    }

    /// Finishes the checks of paths, and drops the flow fields and paused searches. A save holds
    /// none of those.
    pub(crate) fn settle(&mut self, agents: &mut Agents, world: &View) {
        self.path_checks.run(agents, world, u64::MAX);
        (self.fields, self.paused) = Default::default();
    }

    pub(crate) fn restore(state: PlannerState, agents: &Agents) -> Result<Self> {
        let names_no_agent = state.rechecks.pending.iter().any(|&index| index >= agents.end());
        if !state.budget.is_plausible() || names_no_agent {
            return Err(Error::damaged("the crowd's searches don't match its agents"));
        }
        Ok(Self { state, ..Self::default() })
    }
}

/// Estimates a job's work, so that a round takes fewer jobs if they are expensive.
fn expected_work(agents: &Agents, job: &Job) -> u64 {
    let (grid, request, goal) = (&agents.grid, &job.request, &job.request.goal);
    let listing = goal.listing_work(grid);
    if listing > 0 {
        return listing + MANY_TARGETS_WORK;
    }
    let cells = |to: &Place| grid.lattice.distance(request.from.column(), to.column()) as u64;
    let nodes = goal.places().first().map_or(0, cells).min(job.max_nodes() as u64);
    let is_closest = matches!(goal.kind, GoalKind::Closest(_));
    NODE_WORK * nodes + if is_closest { MANY_TARGETS_WORK } else { 0 }
}

/// Applies a job's answer to its agent. `plan` is used only if there is a path.
fn give_answer(agents: &mut Agents, job: &Job, answer: Answer, plan: Plan) {
    let (index, path) = (job.due.index, &job.output.path);
    match answer {
        Answer::Searched(_) | Answer::FromSharedRoute => agents.set_path(index, path, plan),
        Answer::Refused(reason) => agents.refuse(index, reason),
        Answer::Outdated | Answer::NotLoaded | Answer::Paused => agents.search_again(index),
    }
}
