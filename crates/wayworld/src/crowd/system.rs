//! A crowd: its parts, and the calls that involve more than one of them.

use std::hash::Hasher;
use std::mem::{replace, take};

use serde::{Deserialize, Serialize};

use super::agents::{self, Agents, AgentsState, Task};
use super::changes::LandChanges;
use super::congestion::Congestion;
use super::feed::Feed;
use super::occupancy::Staged;
use super::planning::{Leg, Planner, PlannerState, track_targets};
use super::saved::{SavedAgent, SavedCrowd, SavedOccupant, Totals};
use super::stepping::{Aftermath, Footing, Stepping};
use super::{
    Agent, AgentEvent, AgentId, AgentView, CrowdSettings, CrowdStats, Occupancy, Occupant, Order,
    Status,
};
use crate::base::parallel;
use crate::base::space::{Mark, Place, RegionKey};
use crate::navigation::search::{Goal, Search, View};
use crate::stream::Interest;
use crate::{Error, Navigator, Result};

/// Fewer moves than this take less time to commit than another thread does to wake.
const MIN_PARALLEL_MOVES: usize = 512;

/// The agents of one world. The same calls give the same result at any number of threads.
///
/// ```
/// use wayworld::crowd::{Agent, Crowd, CrowdSettings};
/// use wayworld::{Navigator, bake::BakeSettings, terrain::TileMap};
///
/// let mut world = Navigator::bake(TileMap::from_rows(&["...."])?, &BakeSettings::default())?;
/// let mut crowd = Crowd::new(&world, CrowdSettings::default());
/// let agent = crowd.spawn(&world, Agent::at([0, 0, 0]))?;
/// crowd.go(&world, agent, [3, 0, 0])?;
/// (0..20).try_for_each(|_| crowd.tick(&mut world))?;
/// assert_eq!(crowd.agent(agent)?.pose(1.0).position, [3.5, 0.0, 0.5]);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Debug)]
pub struct Crowd {
    agents: Agents,
    planner: Planner,
    stepping: Stepping,
    congestion: Congestion,
    occupancy: Occupancy,
    changes: LandChanges,
    feed: Feed,
    navigator_mark: Mark,
    is_paused: bool,
    /// Scratch for a copy of the moves that the occupancy is committing.
    moves: Vec<Staged>,
}

/// All that an exact resume needs. Only the release that wrote it reads it, on an unchanged level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrowdState {
    agents: AgentsState,
    planner: PlannerState,
    congestion: Congestion,
    occupants: Vec<SavedOccupant>,
}

impl Crowd {
    /// A crowd with no agents, for this world.
    pub fn new(world: &Navigator, settings: CrowdSettings) -> Self {
        Self::marked(world, settings, Mark::fresh())
    }

    /// `mark` is that of its agents' ids.
    pub(crate) fn marked(world: &Navigator, settings: CrowdSettings, mark: Mark) -> Self {
        Self {
            occupancy: Occupancy::new(world, settings.strategy),
            agents: Agents::new(world.grid(), settings, mark),
            planner: Planner::default(),
            stepping: Stepping::default(),
            congestion: Congestion::default(),
            changes: LandChanges::new(world),
            feed: Feed::default(),
            navigator_mark: world.mark,
            is_paused: false,
            moves: Vec::new(),
        }
    }

    /// Adds an agent, which idles. Where its region is not loaded, it waits for that.
    ///
    /// # Errors
    /// Its place or speed is out of range, its profile is of another world, or the crowd has
    /// 4,194,304 agents already.
    pub fn spawn(&mut self, world: &View, agent: Agent) -> Result<AgentId> {
        self.check_land(world)?;
        let (place, pace) =
            (agent.place.checked()?, agents::pace_of(agent.speed, self.agents.clock)?);
        world.tables_for(agent.walker)?;
        let index = self.agents.insert(agent.walker, pace)?;
        self.footing().put(world, index, place);
        Ok(self.agents.id(index))
    }

    /// Takes an agent out of the world.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn despawn(&mut self, id: AgentId) -> Result<()> {
        let index = self.agents.find(id)?;
        self.footing().lift(index);
        self.agents.remove(index)
    }

    /// Sends an agent to a goal: short for [`Order::Go`].
    ///
    /// # Errors
    /// As [`order`](Self::order).
    pub fn go(&mut self, world: &View, id: AgentId, goal: impl Into<Goal>) -> Result<()> {
        self.order(world, id, Order::Go(goal.into()))
    }

    /// Gives an agent an order. A step that it has begun is finished first.
    ///
    /// # Errors
    /// The agent has been removed, a value is out of range, or the places to walk are no route
    /// for it. Nothing has changed then.
    pub fn order(&mut self, world: &View, id: AgentId, order: Order) -> Result<()> {
        self.check_land(world)?;
        let (index, agents) = (self.agents.find(id)?, &mut self.agents);
        match order {
            Order::Go(goal) => agents::go(agents, index, goal)?,
            Order::Follow(target, range) => {
                if let Occupant::Agent(target) = target {
                    agents.find(target)?;
                }
                agents::follow(agents, index, target, range)?;
            }
            Order::Walk(places) => agents::walk_route(agents, world, index, &places)?,
            Order::Stop => agents.set_task(index, Task::Idle),
            Order::Hold => agents.set_task(index, Task::Hold),
            Order::Teleport(place) => {
                let place = place.checked()?;
                self.footing().lift(index);
                self.footing().put(world, index, place);
            }
            Order::SetSpeed(speed) => agents[index].pace = agents::pace_of(speed, agents.clock)?,
            Order::SetWalker(walker) => {
                world.tables_for(walker)?;
                agents[index].walker = walker;
                self.footing().check(world, Aftermath::default(), index);
                self.agents.search_again(index);
            }
        }
        Ok(())
    }

    /// Stops or restarts the agents' clock. While it is stopped they keep their last poses.
    pub(crate) fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// An agent.
    ///
    /// # Errors
    /// It has been removed.
    pub fn agent(&self, id: AgentId) -> Result<AgentView<'_>> {
        self.agents.find(id).map(|index| self.view(index))
    }

    /// Every agent, in order of [index](AgentId::index).
    pub fn agents(&self) -> impl Iterator<Item = AgentView<'_>> {
        self.agents.indices().map(|index| self.view(index))
    }

    /// Who stands where, as of the last tick.
    pub fn occupancy(&self) -> &Occupancy {
        &self.occupancy
    }

    /// The occupancy, for the host to list its own entities in.
    pub fn occupancy_mut(&mut self) -> &mut Occupancy {
        &mut self.occupancy
    }

    /// The events since the last call, oldest first. Only the latest 1,048,576 are kept.
    pub fn drain_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.agents.drain_events()
    }

    /// Makes each agent an observer of `interest`, with the regions that it waits for and those
    /// ahead on its way. Call it after each tick, always with the same interest.
    pub fn feed(&mut self, interest: &mut Interest) {
        self.feed.update(&mut self.agents, interest);
    }

    /// Counts the agents by what they are doing.
    pub fn stats(&self) -> CrowdStats {
        let [mut walking, mut searching, mut waiting, mut stuck] = [0; 4];
        for agent in self.agents() {
            match agent.status() {
                Status::Walking => walking += 1,
                Status::Searching => searching += 1,
                Status::WaitingForRegions => waiting += 1,
                Status::Stuck(_) => stuck += 1,
                Status::Idle | Status::Holding => {}
            }
        }
        let (agents, Totals { arrivals, searches, flow_routes, bypasses }) =
            (self.agents.len(), self.agents.totals);
        CrowdStats {
            agents,
            walking,
            searching,
            waiting,
            stuck,
            arrivals,
            searches,
            flow_routes,
            bypasses,
        }
    }

    /// The ticks for which the agents' clock has run.
    pub(crate) fn clock(&self) -> u64 {
        self.agents.clock.tick
    }

    fn view(&self, index: u32) -> AgentView<'_> {
        AgentView { agents: &self.agents, index, is_paused: self.is_paused }
    }

    fn footing(&mut self) -> Footing<'_> {
        self.stepping.footing(&mut self.agents, &mut self.occupancy)
    }

    pub(super) fn check_land(&self, world: &View) -> Result<()> {
        let foreign = || Error::stale("this crowd is of another world");
        self.navigator_mark.admits(world.mark).then_some(()).ok_or_else(foreign)
    }
}

/// The steps of a tick, which `run_tick` puts in order.
impl Crowd {
    /// Call it before anything bakes edits, so that agents can find their ways out of them.
    pub(crate) fn remember_land(&mut self, world: &Navigator) {
        if self.agents.len() > 0 {
            self.changes.remember_land(world);
        }
    }

    /// Takes in the regions whose loads have been given up.
    pub(super) fn note_failures(&mut self, given_up: impl IntoIterator<Item = RegionKey>) {
        self.planner.note_failed_regions(given_up);
    }

    /// Advances the clock, and queues the searches that changes and moving targets call for.
    pub(super) fn begin_tick(&mut self, world: &Navigator) {
        self.agents.clock.tick += u64::from(!self.is_paused);
        self.apply_changes(world);
        if !self.is_paused {
            track_targets(&mut self.agents, &self.occupancy);
            self.planner.begin_tick(&mut self.agents, world);
            self.congestion.decay(self.agents.clock);
        }
    }

    fn apply_changes(&mut self, world: &Navigator) {
        let footing = self.stepping.footing(&mut self.agents, &mut self.occupancy);
        self.changes.apply(world, footing, &mut self.planner);
    }

    /// As [`Planner::run`].
    pub(super) fn plan(
        &mut self,
        world: &View,
    ) -> Option<(impl Iterator<Item = &mut Leg> + use<'_>, &mut Search)> {
        if self.is_paused {
            return None;
        }
        self.planner.run(&mut self.agents, &mut self.congestion, world)
    }

    /// Moves the agents, and stages their moves in the occupancy.
    pub(super) fn walk(&mut self, world: &View) {
        if !self.is_paused {
            self.stepping.advance(
                &mut self.agents,
                &mut self.congestion,
                &mut self.occupancy,
                world,
            );
        }
    }

    /// Commits the occupancy. Meanwhile `work` gets the moves, and the crowd with an empty
    /// occupancy in place of its own.
    pub(super) fn commit_beside(
        &mut self,
        world: &View,
        work: impl FnOnce(&mut Self, &[Staged]) + Send,
    ) {
        let stand_in = Occupancy::new(world, self.agents.settings.strategy);
        let (mut occupancy, mut moves) =
            (replace(&mut self.occupancy, stand_in), take(&mut self.moves));
        occupancy.staged().clone_into(&mut moves);
        if moves.len() < MIN_PARALLEL_MOVES {
            occupancy.commit(world);
            work(self, &moves);
        } else {
            parallel::join(|| occupancy.commit(world), || work(self, &moves));
        }
        (self.occupancy, self.moves) = (occupancy, moves);
    }

    pub(super) fn take_failure(&mut self) -> Result<()> {
        self.agents.take_failure()
    }
}

/// Saves.
impl Crowd {
    /// The lasting part of a save.
    pub(crate) fn saved(&self) -> SavedCrowd {
        let Agents { clock, grid, totals, .. } = self.agents;
        let agents = self.agents.map(|agent| SavedAgent {
            place: agent.place(),
            walker: agent.walker,
            speed: agent.speed(clock),
            order: agent.standing_order(&grid),
        });
        SavedCrowd { clock: clock.tick, agents, occupants: self.saved_occupants(), totals }
    }

    /// A crowd with each saved agent under its old id, placed as if it had just been spawned.
    /// Routes are found again.
    pub(crate) fn from_saved(
        world: &Navigator,
        settings: CrowdSettings,
        saved: &SavedCrowd,
    ) -> Result<Self> {
        let mut crowd = Self::marked(world, settings, world.mark);
        crowd.agents.adopt_ids(&saved.agents, saved.clock, saved.totals)?;
        let agents = || saved.agents.iter().map(|(handle, agent)| (handle.index, agent));
        // Agents that must move are placed last, so that they take nobody else's node.
        let (mut footing, mut displaced) = (crowd.footing(), Vec::new());
        for (index, agent) in agents() {
            let walk =
                agent.place.checked().and(world.walk(agent.walker)).map_err(of_agent(index))?;
            let pace =
                agents::pace_of(agent.speed, footing.agents.clock).map_err(of_agent(index))?;
            (footing.agents[index].walker, footing.agents[index].pace) = (agent.walker, pace);
            match footing.has_room(&walk, agent.place) {
                true => footing.put(world, index, agent.place),
                false => displaced.push((index, agent.place)),
            }
        }
        displaced.into_iter().for_each(|(index, place)| footing.put(world, index, place));
        for (index, agent) in agents() {
            crowd.resume_order(world, index, &agent.order).map_err(of_agent(index))?;
        }
        crowd.with_occupants(world, &saved.occupants)
    }

    fn resume_order(&mut self, world: &View, index: u32, order: &Order) -> Result<()> {
        let agents = &mut self.agents;
        match *order {
            // Unlike a new order's, this target may be an agent that has been removed.
            Order::Follow(target, range) => agents::follow(agents, index, target, range),
            Order::Walk(ref places) => {
                agents::walk_route(agents, world, index, places).or_else(|illegal| {
                    agents::go(agents, index, Goal::at(*places.last().ok_or(illegal)?))
                })
            }
            Order::Go(_) | Order::Stop | Order::Hold => {
                self.order(world, self.agents.id(index), order.clone())
            }
            _ => Err(Error::damaged("its order is not one that an agent can have")),
        }
    }

    /// Takes in the changes of a world that has just been committed, and drops what a
    /// [`CrowdState`] doesn't hold, so that this crowd and a restored one go on alike.
    pub(crate) fn settle(&mut self, world: &Navigator) {
        self.apply_changes(world);
        self.occupancy.commit(world);
        self.planner.forget_unsaved();
        self.agents.forget_unsaved();
        self.feed = Feed::default();
    }

    /// The state of a crowd that has been [settled](Self::settle).
    pub(crate) fn state(&self) -> CrowdState {
        CrowdState {
            agents: self.agents.state(),
            planner: self.planner.state(),
            congestion: self.congestion.clone(),
            occupants: self.saved_occupants(),
        }
    }

    pub(crate) fn restore(
        world: &Navigator,
        settings: CrowdSettings,
        state: CrowdState,
    ) -> Result<Self> {
        let mut crowd = Self::marked(world, settings, world.mark);
        let Self { agents, stepping, occupancy, .. } = &mut crowd;
        agents.restore(state.agents)?;
        for index in agents.indices() {
            agents::check_restored(agents, world, index)
                .and_then(|()| stepping.restore_claims(agents, occupancy, index))
                .map_err(of_agent(index))?;
        }
        if state.congestion.bypass_requests.iter().any(|&index| index >= agents.end()) {
            return Err(Error::damaged("the crowd's jams don't match its agents"));
        }
        crowd.planner = Planner::restore(state.planner, agents)?;
        crowd.congestion = state.congestion;
        crowd.with_occupants(world, &state.occupants)
    }

    fn saved_occupants(&self) -> Vec<SavedOccupant> {
        self.occupancy
            .host_occupants()
            .map(|(occupant, place)| SavedOccupant { occupant, place })
            .collect()
    }

    fn with_occupants(mut self, world: &View, occupants: &[SavedOccupant]) -> Result<Self> {
        occupants.iter().try_for_each(|saved| self.occupancy.set(saved.occupant, saved.place))?;
        self.occupancy.commit(world);
        Ok(self)
    }

    /// Feeds a hasher with where each agent is, what it is doing and where it is going next.
    pub(crate) fn hash(&self, hasher: &mut impl Hasher) {
        let axes = |place: Place| [place.x, place.y, place.z].map(|v| u64::from(v as u32));
        for agent in self.agents.indices().map(|index| &self.agents[index]) {
            let next = agent.path.next_place().unwrap_or(agent.place());
            let state = (agent.plan as u64) << 1 | u64::from(agent.stuck.is_some());
            let numbers =
                [agent.generation.into(), agent.motion.end, agent.path.len() as u64, state];
            let all = numbers.into_iter().chain(axes(agent.place())).chain(axes(next));
            all.for_each(|number| hasher.write_u64(number));
        }
        hasher.write_u64(self.agents.totals.arrivals);
    }
}

/// Names an agent in an error.
fn of_agent(index: u32) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("agent {index}"))
}
