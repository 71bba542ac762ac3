//! Agents and their orders: the state that planning, stepping and steering share, and the state
//! changes that all three must make in the same way.

pub(super) mod congestion;
mod crossing;
mod follow;
mod headway;
mod marches;
mod movement;
pub(super) mod orders;
mod path;
mod queue;
mod state;

use std::collections::{BTreeSet, VecDeque};
use std::mem::replace;
use std::ops::{Index, IndexMut};

use congestion::Congestion;
pub(crate) use follow::{Approach, Follow, Sighting};
use headway::Headway;
use marches::Marches;
pub(crate) use marches::{March, Marcher};
pub(crate) use queue::DueSearch;
use queue::{QueuedSearch, SearchQueue, count_down};
use serde::{Deserialize, Serialize};
pub(crate) use state::{
    AgentState, Class, Plan, Priority, STALLED_SECONDS, SearchKind, SharedGoal, Stay, Task,
};
use state::{Progress, RightOfWay};

use crate::base::arena::{Arena, Handle};
use crate::base::space::hash::FastMap;
use crate::base::space::{Grid, Mark, Place, RegionKey};
use crate::crowd::clock::{Clock, MAX_TICK};
use crate::crowd::discs::{Disc, Discs};
use crate::crowd::links::Links;
use crate::crowd::saved::{SavedCrowd, Totals};
use crate::crowd::{AgentEvent, AgentEventKind, AgentId, CrowdSettings, StuckReason};
use crate::navigation::search::{View, Walk, Walker, Waypoint};
use crate::{Error, Result};

const MAX_AGENTS: usize = 1 << 22;
/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 1 << 20;
/// The wake time of an agent that has nothing to do.
const NEVER: u64 = u64::MAX;

/// All agents of a crowd. Inside the crowd, an agent is identified by the index of its id.
#[derive(Debug)]
pub(crate) struct Agents {
    pub settings: CrowdSettings,
    pub grid: Grid,
    pub clock: Clock,
    pub totals: Totals,
    pub congestion: Congestion,
    pub links: Links,
    pub headway: Headway,
    pub discs: Discs,
    pub marches: Marches,
    ids: Arena<()>,
    mark: Mark,
    /// One for each entry of `ids`, vacant ones too.
    states: Vec<AgentState>,
    /// The moment at which each agent is next due to move. These are stored apart from `states`
    /// because every tick scans them all.
    wake_times: Vec<u64>,
    pub queue: SearchQueue,
    groups: Groups,
    /// The agents that have entered another chunk or want other regions since the last feed.
    new_needs: Vec<u32>,
    events: VecDeque<AgentEvent>,
    /// The first error that has not been handed to the host.
    failure: Option<Error>,
}

/// Agents by their plan or task, so that no tick has to scan them all.
#[derive(Debug, Default)]
pub(crate) struct Groups {
    pub waiting: BTreeSet<u32>,
    pub refused: BTreeSet<u32>,
    pub followers: BTreeSet<u32>,
    /// How many agents have arrived at each goal, and have had no order since.
    pub arrived: FastMap<Place, u32>,
    /// How many have been told to hold.
    pub holders: usize,
}

/// What an exact resume needs of [`Agents`], besides a [`SavedCrowd`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AgentsState {
    /// In order of index, without the vacant entries.
    agents: Vec<AgentState>,
    wake_times: Vec<u64>,
    queue: Vec<QueuedSearch>,
    congestion: Congestion,
    links: Links,
    headway: Headway,
    discs: Vec<(u32, Disc)>,
    marches: Marches,
}

impl Index<u32> for Agents {
    type Output = AgentState;

    #[inline]
    fn index(&self, index: u32) -> &AgentState {
        &self.states[index as usize]
    }
}

impl IndexMut<u32> for Agents {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut AgentState {
        &mut self.states[index as usize]
    }
}

/// Adding, removing and listing agents.
impl Agents {
    pub(crate) fn new(grid: Grid, settings: CrowdSettings, mark: Mark) -> Self {
        Self {
            clock: Clock::new(0, settings.ticks_per_second()),
            settings,
            grid,
            totals: Totals::default(),
            congestion: Congestion::default(),
            links: Links::default(),
            headway: Headway::default(),
            discs: Discs::default(),
            marches: Marches::default(),
            ids: Arena::new(mark),
            mark,
            states: Vec::new(),
            wake_times: Vec::new(),
            queue: SearchQueue::default(),
            groups: Groups::default(),
            new_needs: Vec::new(),
            events: VecDeque::new(),
            failure: None,
        }
    }

    /// Adds an idle agent, which has yet to be put on a node.
    pub(crate) fn insert(&mut self, walker: Walker, pace: u32) -> Result<u32> {
        let index = self.ids.next_handle().index;
        if index as usize == MAX_AGENTS {
            return Err(Error::limit(format!("a crowd has at most {MAX_AGENTS} agents")));
        }
        if index == self.end() {
            self.states.push(AgentState::default());
            self.wake_times.push(NEVER);
        }
        self[index].generation = self.ids.insert(()).generation;
        (self[index].walker, self[index].pace) = (walker, pace);
        Ok(index)
    }

    /// Removes an agent that holds no node.
    pub(crate) fn remove(&mut self, index: u32) -> Result<()> {
        self.ids.remove(self.ids.handle_at(index), "agent")?;
        self.leave_link(index);
        self.set_task(index, Task::Idle);
        self.note_new_needs(index);
        self.queue.remove(index);
        self.discs.remove(index);
        self.wake_times[index as usize] = NEVER;
        self[index] = AgentState { has_new_needs: true, ..AgentState::default() };
        Ok(())
    }

    pub(crate) fn find(&self, id: AgentId) -> Result<u32> {
        self.ids.get(id.0, "agent").map(|()| id.0.index)
    }

    #[inline]
    pub(crate) fn id(&self, index: u32) -> AgentId {
        self.id_of(index, self[index].generation)
    }

    #[inline]
    pub(crate) fn id_of(&self, index: u32, generation: u32) -> AgentId {
        AgentId::new(Handle { index, generation, mark: self.mark })
    }

    /// Every state, vacant ones too, and the discs.
    pub(crate) fn with_discs(&mut self) -> (&mut [AgentState], &mut Discs) {
        (&mut self.states, &mut self.discs)
    }

    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    /// One past the highest index that has been used.
    pub(crate) fn end(&self) -> u32 {
        self.states.len() as u32
    }

    /// The indices of the agents, in order.
    pub(crate) fn indices(&self) -> impl Iterator<Item = u32> {
        self.ids.iter().map(|(handle, ())| handle.index)
    }

    #[inline]
    pub(crate) fn groups(&self) -> &Groups {
        &self.groups
    }

    /// The land as an agent's walker sees it. If `world` lacks the profile, this records an error
    /// for the tick and returns `None`.
    #[inline]
    pub(crate) fn walk<'w>(&mut self, world: &'w View, index: u32) -> Option<Walk<'w>> {
        world.walk(self[index].walker).map_err(|error| self.fail(index, error)).ok()
    }
}

/// Tasks and searches.
impl Agents {
    /// Replaces an agent's task, and resets its path, trip, timers and right of way.
    pub(crate) fn set_task(&mut self, index: u32, task: Task) {
        match replace(&mut self[index].task, task) {
            Task::Arrived { anchor, .. } => count_down(&mut self.groups.arrived, &anchor),
            Task::Hold => self.groups.holders -= 1,
            Task::Follow(_) => drop(self.groups.followers.remove(&index)),
            Task::Idle | Task::Go(_) | Task::Move(_) => {}
        }
        self.group_by_task(index);
        self.headway.forget(index);
        self.set_plan(index, Plan::Complete);
        self.want(index, &[]);
        self.note_new_needs(index);
        self.discs.disturb(index);
        self.discs.get_mut(index).into_iter().for_each(|disc| disc.caution = Default::default());
        self.leave_march(index);
        let tick = self.clock.tick;
        let agent = &mut self[index];
        agent.path.clear();
        agent.trip.0 = None;
        agent.stuck = agent.stuck.filter(|&reason| reason == StuckReason::NoFooting);
        agent.progress = Progress { advanced_at: tick, moved_at: tick, ..Progress::default() };
        agent.right_of_way = RightOfWay { rank: Priority::rank_at(tick), ..RightOfWay::default() };
    }

    fn group_by_task(&mut self, index: u32) {
        match self[index].task {
            Task::Arrived { anchor, .. } => *self.groups.arrived.entry(anchor).or_default() += 1,
            Task::Hold => self.groups.holders += 1,
            Task::Follow(_) => drop(self.groups.followers.insert(index)),
            Task::Idle | Task::Go(_) | Task::Move(_) => {}
        }
    }

    fn set_plan(&mut self, index: u32, plan: Plan) {
        match replace(&mut self[index].plan, plan) {
            Plan::Waiting => drop(self.groups.waiting.remove(&index)),
            Plan::Refused => drop(self.groups.refused.remove(&index)),
            _ => {}
        }
        match plan {
            Plan::Waiting => drop(self.groups.waiting.insert(index)),
            Plan::Refused => drop(self.groups.refused.insert(index)),
            _ => {}
        }
    }

    /// Ends a walk, or rests a follower, and reports the arrival.
    pub(crate) fn arrive(&mut self, index: u32, meets_goal: bool) {
        let agent = &mut self[index];
        match &mut agent.task {
            Task::Go(goal) => {
                let anchor = goal.places()[0];
                let spot = agent.is_on_point.then(|| (agent.motion.to, agent.motion.offset()));
                let home = meets_goal.then(|| agent.place());
                if agent.stuck == Some(StuckReason::NoHeadway) {
                    self.set_stuck(index, None);
                }
                self.set_task(
                    index,
                    Task::Arrived { anchor, meets_goal, home, retries: 0, pushes: 0, spot },
                );
            }
            Task::Follow(follow) if follow.is_resting => return,
            // Its path led only to where its target was expected.
            Task::Follow(follow) if !follow.may_rest => return follow.aim = None,
            Task::Follow(follow) => {
                (follow.is_resting, follow.has_caught_up) = (true, !follow.is_short);
                let cut_off_by = follow.cut_off_by();
                agent.path.clear();
                self.discs.disturb(index);
                self.note_new_needs(index);
                self.set_stuck(index, cut_off_by);
                if cut_off_by.is_some() {
                    return;
                }
            }
            _ => return,
        }
        self.report_arrival(index);
    }

    pub(crate) fn report_arrival(&mut self, index: u32) {
        self.totals.arrivals += 1;
        self.emit(index, AgentEventKind::Arrived);
    }

    /// Queues a search for a follower whose goal has changed.
    pub(crate) fn chase(&mut self, index: u32) {
        self[index].trip.0 = None;
        self.request_search(index);
    }

    /// Queues a search. The agent may walk on along its old path meanwhile.
    pub(crate) fn request_search(&mut self, index: u32) {
        self.requeue(DueSearch { index, kind: self[index].search_kind(&self.grid), serial: None });
    }

    /// Queues a search. One that has a `serial` gets its earlier position in the queue back.
    pub(crate) fn requeue(&mut self, DueSearch { index, kind, serial }: DueSearch) {
        self.set_plan(index, Plan::Queued);
        let (priority, goal) = (self[index].search_priority, self[index].shared_goal());
        self.queue.push(QueuedSearch { index, kind, priority, goal }, serial);
    }

    pub(crate) fn set_priority(&mut self, index: u32, priority: u8) {
        self[index].search_priority = priority;
        self.discs.disturb(index);
        if self[index].plan == Plan::Queued {
            self.request_search(index);
        }
    }

    /// Drops an agent's path, and asks for another if it is going anywhere.
    pub(crate) fn search_again(&mut self, index: u32) {
        self[index].path.clear();
        self[index].trip.0 = None;
        self.discs.disturb(index);
        if self[index].is_busy() {
            self.headway.note_setback(index);
            self.request_search(index);
        }
    }

    /// Reports `NoHeadway` for agents that get no nearer to their goals, and `Resumed` once they
    /// do. Call it once a tick.
    pub(crate) fn judge_headway(&mut self) {
        let verdicts =
            self.headway.judge(&self.states, &self.settings, (self.grid.lattice, self.clock));
        let is_news = |&(index, is_stuck): &(u32, bool)| {
            self.states[index as usize].stuck == (!is_stuck).then_some(StuckReason::NoHeadway)
        };
        for (index, is_stuck) in Vec::from_iter(verdicts.filter(is_news)) {
            self.set_stuck(index, is_stuck.then_some(StuckReason::NoHeadway));
        }
    }

    /// Takes the next queued search of one of these kinds that is still wanted. An agent without a
    /// node is skipped, and asks again once it has one.
    pub(crate) fn next_search(&mut self, kinds: &[SearchKind]) -> Option<DueSearch> {
        loop {
            let QueuedSearch { index, kind, .. } = self.queue.first(kinds)?;
            let serial = self.queue.remove(index);
            let agent = &mut self[index];
            if agent.plan == Plan::Queued && agent.is_placed {
                if agent.is_busy() {
                    return Some(DueSearch { index, kind, serial });
                }
                agent.plan = Plan::Complete;
            }
        }
    }

    /// Has an agent ask for a bypass if its next nodes lead into a jam, and it may leave its route.
    pub(crate) fn look_for_jam(&mut self, index: u32) {
        if self.settings.lane_width() > 0 {
            self.congestion.look_for_jam(&mut self.states[index as usize], index, self.clock);
        }
    }

    /// Gives an agent the path that its search found, the last node first.
    pub(crate) fn set_path(&mut self, index: u32, path: &[Waypoint], plan: Plan) {
        // A follower that is cut off and gets an empty path stays stuck.
        let cut_off_by = self[index].follow().and_then(Follow::cut_off_by);
        self.end_search(index, path, plan, cut_off_by.filter(|_| path.is_empty()));
    }

    /// Tells an agent why its search found no route. A follower first gets as near as it can.
    pub(crate) fn refuse(&mut self, index: u32, reason: StuckReason) {
        use StuckReason::{Door, GoalBlocked, Unreachable};
        let grid = self.grid;
        if let Task::Follow(follow) = &mut self[index].task
            && let (Unreachable | GoalBlocked | Door(_), None) = (reason, follow.cut_off_by())
        {
            follow.aim = grid.place_at(follow.decided_for).ok().or(follow.aim);
            (follow.approach, follow.may_rest) = (Approach::CutOff(reason), true);
            return self.chase(index);
        }
        self.end_search(index, &[], Plan::Refused, Some(reason));
    }

    fn end_search(&mut self, index: u32, path: &[Waypoint], plan: Plan, why: Option<StuckReason>) {
        let agent = &mut self[index];
        agent.path.replace(path);
        agent.accept_path();
        (agent.right_of_way.cornered_by, agent.right_of_way.truce_until) = (None, 0);
        self.resume(index, plan, why);
        self.note_new_needs(index);
    }

    /// Ends an agent's wait for regions or for a search, and restarts its timers.
    pub(crate) fn resume(&mut self, index: u32, plan: Plan, stuck: Option<StuckReason>) {
        let tick = self.clock.tick;
        (self[index].progress.advanced_at, self[index].progress.moved_at) = (tick, tick);
        self.want(index, &[]);
        self.set_plan(index, plan);
        // A new path alone doesn't clear `NoHeadway`.
        self.set_stuck(
            index,
            stuck.or(self[index].stuck.filter(|&it| it == StuckReason::NoHeadway)),
        );
        self.wake(index);
    }

    /// Has an agent wait until these regions are loaded.
    pub(crate) fn wait_for_regions(&mut self, index: u32, regions: &[RegionKey]) {
        self.want(index, regions);
        self.set_plan(index, Plan::Waiting);
    }

    fn want(&mut self, index: u32, regions: &[RegionKey]) {
        if *self[index].wanted != *regions {
            self[index].wanted = regions.into();
            self.note_new_needs(index);
        }
    }
}

/// When agents are due to move, and what they report.
impl Agents {
    #[inline]
    pub(crate) fn wake_times(&self) -> &[u64] {
        &self.wake_times
    }

    /// Makes an agent due once its present move is over, or in every tick while it is on a link. A
    /// steering agent has no wake time: its disc is told to read the path again.
    #[inline]
    pub(crate) fn wake(&mut self, index: u32) {
        if self.discs.disturb(index) {
            return;
        }
        let agent = &self[index];
        self.wake_times[index as usize] = if agent.is_on_link { 0 } else { agent.motion.end };
    }

    /// Leaves an agent alone until a moment, or with `None` until something wakes it.
    #[inline]
    pub(crate) fn sleep(&mut self, index: u32, until: Option<u64>) {
        self.wake_times[index as usize] = until.unwrap_or(NEVER);
    }

    /// Reports a new reason to be stuck, or that there no longer is one.
    pub(crate) fn set_stuck(&mut self, index: u32, reason: Option<StuckReason>) {
        if replace(&mut self[index].stuck, reason) != reason {
            self.emit(index, reason.map_or(AgentEventKind::Resumed, AgentEventKind::Stuck));
        }
    }

    pub(crate) fn emit(&mut self, index: u32, kind: AgentEventKind) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        let (agent, place) = (self.id(index), self[index].place());
        let is_short_of_goal = kind == AgentEventKind::Arrived
            && (matches!(self[index].task, Task::Arrived { meets_goal: false, .. })
                || self[index].follow().is_some_and(|follow| follow.is_short));
        self.events.push_back(AgentEvent { agent, place, kind, is_short_of_goal });
    }

    pub(crate) fn drain_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.events.drain(..)
    }

    /// Keeps an error for the tick to return, unless an earlier one is waiting.
    #[cold]
    pub(crate) fn fail(&mut self, index: u32, error: Error) {
        self.failure.get_or_insert_with(|| error.within(format_args!("agent {index}")));
    }

    pub(crate) fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Lists an agent whose place, path or wanted regions may call for other land to be loaded.
    pub(crate) fn note_new_needs(&mut self, index: u32) {
        if !replace(&mut self[index].has_new_needs, true) {
            self.new_needs.push(index);
        }
    }

    /// Moves that list to the end of `into`. It may name agents that have been removed.
    pub(crate) fn take_new_needs(&mut self, into: &mut Vec<u32>) {
        self.new_needs.iter().for_each(|&index| self.states[index as usize].has_new_needs = false);
        into.append(&mut self.new_needs);
    }
}

/// Saves.
impl Agents {
    /// Converts every agent, into an arena that has the same ids and will hand out the same next.
    pub(crate) fn map<T>(&self, convert: impl Fn(u32, &AgentState) -> T) -> Arena<T> {
        self.ids.map(|handle, ()| convert(handle.index, &self[handle.index]))
    }

    /// Fills an empty roster with an idle, unplaced agent for each of `saved`, under the same id.
    pub(crate) fn adopt_ids(&mut self, saved: &SavedCrowd) -> Result<()> {
        let Totals { arrivals, searches, flow_routes, bypasses, fallbacks } = saved.totals;
        let (entries, counts) =
            (saved.agents.parts().0, [arrivals, searches, flow_routes, bypasses, fallbacks]);
        let may_overflow = counts.iter().any(|&count| count >= u64::MAX / 2);
        if saved.clock >= MAX_TICK || entries.len() > MAX_AGENTS || may_overflow {
            return Err(Error::damaged("the crowd's clock, size or totals are out of range"));
        }
        (self.clock.tick, self.totals) = (saved.clock, saved.totals);
        self.ids = saved.agents.map(|_, _| ()).with_mark(self.mark);
        let idle = |generation| AgentState { generation, ..AgentState::default() };
        self.states = entries.iter().map(|entry| idle(entry.generation)).collect();
        self.wake_times = vec![NEVER; entries.len()];
        Ok(())
    }

    /// Drops the trips, which a save doesn't hold, and lists every agent's needs afresh.
    pub(crate) fn forget_unsaved(&mut self) {
        for (index, agent) in (0..).zip(&mut self.states) {
            if agent.trip.0.take().is_some() && agent.plan == Plan::Waiting {
                agent.path.clear();
                self.discs.disturb(index);
            }
            agent.path.measure();
            agent.has_new_needs = true;
        }
        self.discs.all.iter_mut().flatten().for_each(|disc| disc.is_surveyed = false);
        self.new_needs = (0..self.end()).collect();
    }

    pub(crate) fn state(&self) -> AgentsState {
        AgentsState {
            agents: self.indices().map(|index| self[index].clone()).collect(),
            wake_times: self.wake_times.clone(),
            queue: self.queue.in_order(),
            congestion: self.congestion.clone(),
            links: self.links.clone(),
            headway: self.headway.clone(),
            marches: self.marches.clone(),
            discs: (0..)
                .zip(&self.discs.all)
                .filter_map(|(index, disc)| Some((index, disc.clone()?)))
                .collect(),
        }
    }

    /// Restores the states of the agents that `adopt_ids` has created. The caller checks each agent
    /// before the crowd runs.
    pub(crate) fn restore(&mut self, state: AgentsState) -> Result<()> {
        let mut listed =
            state.queue.iter().map(|entry| &entry.index).chain(&state.congestion.bypass_requests);
        if state.agents.len() != self.len()
            || state.wake_times.len() != self.states.len()
            || listed.any(|&index| index >= self.end())
            || state.headway.indices().any(|&index| index >= self.end())
            || !state.links.is_plausible(self.end())
            || !state.marches.is_plausible(self.end())
        {
            return Err(Error::damaged("the crowd's lists don't match its agents"));
        }
        for (index, agent) in Vec::from_iter(self.indices()).into_iter().zip(state.agents) {
            self[index] = AgentState { generation: self[index].generation, ..agent };
            self.group_by_task(index);
            self.set_plan(index, self[index].plan);
        }
        state.queue.into_iter().for_each(|entry| self.queue.push(entry, None));
        (self.wake_times, self.congestion) = (state.wake_times, state.congestion);
        (self.links, self.headway, self.marches) = (state.links, state.headway, state.marches);
        state.discs.into_iter().try_for_each(|(index, disc)| self.restore_disc(index, disc))?;
        self.forget_unsaved();
        Ok(())
    }
}
