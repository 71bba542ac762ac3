//! Finds paths for the agents that have asked, on all threads, under a budget of work for each tick.
//!
//! Searches run in rounds, whose size doesn't depend on the threads. The budget is checked only
//! between rounds, and answers are applied in the queue's order, so the result is the same at any
//! number of threads.

mod budget;
mod bypass;
mod following;
mod rechecks;
mod trips;
mod worker;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use budget::{Account, Budget};
use bypass::Bypasser;
use rechecks::{Cause, Rechecks};
use serde::{Deserialize, Serialize};
use trips::Leg;
use worker::{ANSWER_WORK, Answer, FlowFields, Job, NODE_WORK, Output, Worker};

use super::agents::{Agents, Plan, SearchKind, orders};
use super::{Occupancy, StuckReason};
use crate::base::parallel;
use crate::base::space::RegionKey;
use crate::base::space::hash::mix;
use crate::navigation::search::{FlowField, Goal, Outcome, Search, View};
use crate::{Error, ErrorKind, Result, Trip};

const SEARCHES_PER_ROUND: usize = 16;
/// The work that is expected of a search for many targets, besides listing them.
const MANY_TARGETS_WORK: u64 = 1000;
/// A goal gets a flow field if this many queued agents share it.
const MIN_SHARERS: u32 = 32;
/// The nodes that a flow field may cover: for each agent that shares it, and in all.
const FIELD_NODES_PER_SHARER: f64 = 256.0;
const MAX_FIELD_NODES: f64 = 200_000.0;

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
    /// A field lasts while agents are queued for its goal. It may be out of date, so each route
    /// that is read from it is checked.
    fields: FlowFields,
    bypasser: Bypasser,
}

/// What an exact resume needs of a [`Planner`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlannerState {
    budget: Budget,
    rechecks: Rechecks,
    /// The regions whose loads have been given up, and that have not been loaded since.
    failed_regions: BTreeSet<RegionKey>,
}

impl Planner {
    pub(crate) fn note_failed_regions(&mut self, keys: impl IntoIterator<Item = RegionKey>) {
        self.state.failed_regions.extend(keys);
    }

    /// Scratch for a search between two ticks.
    pub(crate) fn search(&mut self) -> &mut Search {
        self.workers.resize_with(self.workers.len().max(1), Worker::default);
        &mut self.workers[0].search
    }

    /// Regions have been loaded or unloaded.
    pub(crate) fn note_streaming(&mut self, world: &View) {
        self.state.failed_regions.retain(|&key| !world.is_loaded(key));
        self.state.rechecks.schedule(Cause::Streaming);
    }

    /// An edit, door, link, block or paint has changed.
    pub(crate) fn note_lasting_change(&mut self) {
        self.state.rechecks.schedule(Cause::LastingChange);
    }

    /// Queues the agents whose targets have moved or whose regions have loaded, and renews the budget.
    pub(crate) fn begin_tick(&mut self, agents: &mut Agents, occupancy: &Occupancy, world: &View) {
        following::track_targets(agents, occupancy);
        trips::wake_waiters(agents, world, &self.state.failed_regions);
        agents.congestion.decay(agents.clock);
        self.state.budget.renew(agents.settings.search_budget(agents.len()));
        self.workers.resize_with(parallel::threads().min(SEARCHES_PER_ROUND), Worker::default);
    }

    /// Searches until the queue is empty or the budget is spent. If it stops early because trips
    /// need their next legs, it returns those: fill them in, and call it again.
    pub(crate) fn run(
        &mut self,
        agents: &mut Agents,
        world: &View,
    ) -> Option<(impl Iterator<Item = &mut Leg> + use<'_>, &mut Search)> {
        loop {
            self.apply_round(agents, world);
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
        self.fields.retain(|goal, _| agents.queue.sharers(goal) > 0);
        let (budget, worker) = (&mut self.state.budget, &mut self.workers[0]);
        self.bypasser.serve(agents, world, worker, budget);
        // Rechecks get half a budget even while searches wait, or a long queue would starve them.
        let reserve = agents.settings.search_budget(agents.end() as usize) / 2;
        self.state.rechecks.run(
            agents,
            world,
            &mut worker.search,
            reserve.max(budget.credit(Account::General)),
        );
        None
    }

    /// Searches for the next few agents that an account pays for. Returns whether there were any.
    fn search_round(&mut self, agents: &mut Agents, world: &View, account: Account) -> bool {
        let mut credit = self.state.budget.credit(account);
        while self.jobs.len() < SEARCHES_PER_ROUND
            && credit > 0
            && let Some((index, kind)) = agents.next_search(account.kinds())
        {
            if let Err(error) = orders::refresh_goal(agents, world, index) {
                agents.fail(index, error);
            }
            let Some(job) = self.job_for(agents, index, kind) else { continue };
            // A round ends early with a search that is known to be dear.
            credit -= match job.request.goal.listing_work(&agents.grid) {
                _ if job.leg.is_some() => credit,
                0 => 0,
                work => (work + MANY_TARGETS_WORK) as i64,
            };
            self.jobs.push(job);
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

    fn job_for(&mut self, agents: &mut Agents, index: u32, kind: SearchKind) -> Option<Job> {
        let request = agents[index].request(&agents.grid)?;
        let random = (mix(u64::from(index) << 32 ^ agents.clock.tick) >> 48) as f64 / 65536.0;
        let mut output = self.spare_outputs.pop().unwrap_or_default();
        output.squares.clear();
        let is_trip = matches!(kind, SearchKind::TripLeg | SearchKind::TripPlan);
        Some(Job {
            index,
            shared_goal: agents[index].shared_goal(),
            // The middle of a lane stays clear, as a gap between the two directions.
            side: 0.15 + 0.85 * random,
            leg: is_trip.then(|| Leg::new(agents[index].trip.0.take(), &request)),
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
                agents.refuse(job.index, StuckReason::SearchFailed);
                agents.fail(job.index, error);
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
                agents[job.index].trip.0 = Some(Box::new(Trip::new(job.request.clone())));
                agents.request_search(job.index);
                return Ok(());
            }
            Answer::FromFlowField => agents.totals.flow_routes += 1,
            Answer::Searched(cost) => {
                agents.totals.searches += 1;
                job.work += self.share_goal(agents, world, job, cost)?;
            }
            _ => agents.totals.searches += u64::from(job.work > ANSWER_WORK),
        }
        give_answer(agents, job, answer, Plan::Complete);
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
            Answer::Searched(_) if !leg.trip.is_finished() => Plan::Partial,
            _ => Plan::Complete,
        };
        if plan == Plan::Waiting {
            agents.wait_for_regions(job.index, leg.trip.wanted());
        } else {
            agents.totals.searches += 1;
            give_answer(agents, job, answer, plan);
        }
        agents[job.index].trip.0 = (plan != Plan::Complete).then_some(leg.trip);
        Ok(())
    }

    /// Fills a flow field for a job's goal, if enough agents share the goal for that to pay, and the
    /// field would reach as far as this job's route of `cost` cells. Returns the work done.
    fn share_goal(&mut self, agents: &Agents, world: &View, job: &Job, cost: f64) -> Result<u64> {
        let Some(goal) = job.shared_goal else { return Ok(0) };
        let sharers = agents.queue.sharers(&goal);
        let nodes = (FIELD_NODES_PER_SHARER * f64::from(sharers)).min(MAX_FIELD_NODES);
        let radius = (nodes / std::f64::consts::PI).sqrt();
        if sharers < MIN_SHARERS || cost > radius || self.fields.contains_key(&goal) {
            return Ok(0);
        }
        let (mut field, search) = (FlowField::default(), &mut self.workers[0].search);
        world.flow_field(goal.walker, &Goal::at(goal.place), radius, search, &mut field)?;
        Ok(self.fields.entry(goal).or_insert(field).len() as u64)
    }

    /// The work of the last tick.
    pub(crate) fn work(&self) -> u64 {
        self.state.budget.spent
    }

    /// Drops the flow fields, which a save doesn't hold.
    pub(crate) fn forget_unsaved(&mut self) {
        self.fields.clear();
    }

    pub(crate) fn restore(state: PlannerState, agents: &Agents) -> Result<Self> {
        let names_no_agent = state.rechecks.pending.iter().any(|&index| index >= agents.end());
        if !state.budget.is_plausible() || names_no_agent {
            return Err(Error::damaged("the crowd's searches don't match its agents"));
        }
        Ok(Self { state, ..Self::default() })
    }
}

/// `plan` is the agent's if the job has a path.
fn give_answer(agents: &mut Agents, job: &Job, answer: Answer, plan: Plan) {
    let (index, path) = (job.index, &job.output.path);
    match answer {
        Answer::Searched(_) | Answer::FromFlowField => agents.set_path(index, path, plan),
        Answer::Refused(reason) => agents.refuse(index, reason),
        Answer::Outdated | Answer::NotLoaded => agents.search_again(index),
    }
}
