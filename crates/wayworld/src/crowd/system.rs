//! A crowd: its parts, its tick, and the calls that involve more than one part.

use std::hash::Hasher;
use std::mem::{replace, take};

use serde::{Deserialize, Serialize};

use super::agents::{Agents, AgentsState, Task, orders};
use super::changes::LandChanges;
use super::feed::InterestFeed;
use super::groups::{self, GroupOrder};
use super::motion::offset_of;
use super::planning::{Planner, PlannerState};
use super::saved::{SavedAgent, SavedCrowd, Totals};
use super::steering::{Guests, Steering};
use super::stepping::{Aftermath, Footing, Landing, Stepping};
use super::{
    Agent, AgentEvent, AgentId, AgentView, Clock, CrowdSettings, CrowdStats, Occupancy, Occupant,
    Order, Staged, Status,
};
use crate::base::parallel;
use crate::base::space::{Location, Mark, Place, RegionKey};
use crate::navigation::search::{Goal, View};
use crate::stream::Interest;
use crate::{Error, Navigator, Result};

/// Fewer moves than this take less time to commit than another thread does to wake.
const MIN_PARALLEL_MOVES: usize = 512;
/// The default speed on a mesh: a person's walk, as meshes are drawn in metres.
const MESH_UNITS_PER_SECOND: f64 = 1.4;
const DEFAULT_CELLS_PER_SECOND: f64 = 4.0;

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
    steering: Steering,
    occupancy: Occupancy,
    changes: LandChanges,
    feed: InterestFeed,
    navigator_mark: Mark,
    is_on_mesh: bool,
    /// The agents' clock is stopped, and they keep their last poses.
    pub(crate) is_paused: bool,
    /// Scratch for a copy of the moves that the occupancy is committing.
    moves: Vec<Staged>,
}

/// What an exact resume needs besides a [`SavedCrowd`]. Only the release that wrote it reads it, on
/// an unchanged level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CrowdState {
    agents: AgentsState,
    planner: PlannerState,
    stepping_work: u64,
    guests: Guests,
}

impl Crowd {
    /// A crowd with no agents, for this world.
    pub fn new(world: &Navigator, settings: CrowdSettings) -> Self {
        Self::marked(world, settings, Mark::fresh())
    }

    /// As `new`, with the `mark` that the agents' ids will carry.
    pub(crate) fn marked(world: &Navigator, settings: CrowdSettings, mark: Mark) -> Self {
        Self {
            occupancy: Occupancy::new(world, settings.strategy),
            agents: Agents::new(world.grid(), settings, mark),
            planner: Planner::default(),
            stepping: Stepping::default(),
            steering: Steering::default(),
            changes: LandChanges::new(world),
            feed: InterestFeed::default(),
            navigator_mark: world.mark,
            is_on_mesh: world.layout.terrain.is_mesh(),
            is_paused: false,
            moves: Vec::new(),
        }
    }

    /// The speed of an agent that is given none, in world units a second: 1.4 on a mesh, as far as
    /// the limits on speed allow, and 4 cells a second on any other level.
    pub fn default_speed(&self) -> f64 {
        let (cell, (least, most)) = (self.agents.grid.cell, self.clock().speeds().into_inner());
        match self.is_on_mesh {
            true => MESH_UNITS_PER_SECOND.clamp(least * cell, most * cell),
            false => DEFAULT_CELLS_PER_SECOND * cell,
        }
    }

    /// Adds an agent, which idles. Where its region is not loaded, it waits for that.
    ///
    /// # Errors
    /// Its point, place, speed, acceleration or turn rate is out of range, its profile is of
    /// another world, or the crowd has 4,194,304 agents already.
    pub fn spawn(&mut self, world: &View, agent: Agent) -> Result<AgentId> {
        self.check_land(world)?;
        let walk = world.walk_for_agent(agent.walker)?;
        let landing = Landing::new(&walk, agent.location)?;
        let handling = self.agents.resolve_handling(&walk, agent.handling)?;
        let pace = orders::pace_of(agent.speed.unwrap_or(self.default_speed()), &self.agents)?;
        let index = self.agents.insert(agent.walker, pace)?;
        self.agents.set_handling(&walk, index, handling);
        self.footing().land(world, index, landing);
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
    /// The agent has been removed, a value is out of range, or the places or points to walk are no
    /// route for it. Nothing has changed then.
    pub fn order(&mut self, world: &View, id: AgentId, order: Order) -> Result<()> {
        self.check_land(world)?;
        let (index, agents) = (self.agents.find(id)?, &mut self.agents);
        match order {
            Order::Go(goal) => orders::go(agents, world, index, goal)?,
            Order::Follow(target, range) => {
                if let Occupant::Agent(target) = target {
                    agents.find(target)?;
                }
                orders::follow(agents, index, target, range)?;
            }
            Order::Walk(places) => orders::walk(agents, world, index, &places)?,
            Order::WalkThrough(points) => {
                orders::walk_through(agents, world, index, &points, self.planner.search())?
            }
            Order::Move(velocity) => orders::keep_velocity(agents, index, velocity)?,
            Order::SetPosition(point) => orders::set_position(agents, index, point)?,
            Order::Stop => agents.set_task(index, Task::Idle),
            Order::Hold => agents.set_task(index, Task::Hold),
            Order::Teleport(place) => self.teleport(world, index, place.into())?,
            Order::TeleportTo(point) => self.teleport(world, index, point.into())?,
            Order::SetSpeed(speed) => {
                agents[index].pace = orders::pace_of(speed, agents)?;
                agents.discs.disturb(index);
            }
            Order::SetPriority(priority) => agents.set_priority(index, priority),
            Order::FinishLink => agents.finish_crossing(index),
            Order::SetWalker(walker) => {
                world.tables_for(walker)?;
                agents[index].walker = walker;
                self.footing().refit(world, index);
                self.footing().check(world, Aftermath::default(), index);
                self.agents.search_again(index);
            }
        }
        Ok(())
    }

    /// Sends many agents to one point, each to a slot of its own in a formation. It takes one
    /// search now, and each agent then has a goal as if it had been told to [go](Self::go) to its
    /// slot.
    ///
    /// Slots are handed out so that the members' ways don't cross. A member that can't walk
    /// straight to the shared route, or whose slot is in unloaded land, searches for itself.
    ///
    /// # Errors
    /// An agent has been removed, a value is out of range, or there are over 16,384 agents. Nothing
    /// has changed then.
    pub fn order_group(&mut self, world: &View, ids: &[AgentId], order: GroupOrder) -> Result<()> {
        self.check_land(world)?;
        let mut members = ids.iter().map(|&id| self.agents.find(id)).collect::<Result<Vec<_>>>()?;
        members.sort_unstable();
        members.dedup();
        groups::give(&mut self.agents, world, &members, &order, self.planner.search())
    }

    /// [Commits](Navigator::commit) the world, then searches, moves the agents and commits the
    /// occupancy.
    ///
    /// # Errors
    /// The navigator is not the crowd's own, and nothing has happened. Or the commit, an agent's
    /// search or the last [`feed`](Self::feed) has failed, and the rest of the tick has been done.
    pub fn tick(&mut self, world: &mut Navigator) -> Result<()> {
        self.check_land(world)?;
        let mut host = Standalone { crowd: self, navigator: world, committed: Ok(()) };
        let ticked = host.run_tick();
        host.committed.and(ticked)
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

    /// Has `interest` load the land that agents need. Each agent that is going somewhere becomes an
    /// observer, which asks for the regions that it waits for and those ahead on its way. Call it
    /// after each tick, always with the same interest.
    pub fn feed(&mut self, interest: &mut Interest) {
        self.feed.update(&mut self.agents, interest);
    }

    /// Counts the agents by what they are doing.
    pub fn stats(&self) -> CrowdStats {
        let Totals { arrivals, searches, flow_routes, bypasses, fallbacks } = self.agents.totals;
        let mut stats = CrowdStats {
            arrivals,
            searches,
            flow_routes,
            bypasses,
            fallbacks,
            ..CrowdStats::default()
        };
        (stats.agents, stats.search_work) =
            (self.agents.len(), self.planner.work() + self.stepping.work() + self.steering.work());
        for agent in self.agents() {
            match agent.status() {
                Status::Walking => stats.walking += 1,
                Status::Searching => stats.searching += 1,
                Status::WaitingForRegions => stats.waiting += 1,
                Status::Stuck(_) => stats.stuck += 1,
                Status::Idle | Status::Holding => {}
            }
        }
        stats
    }

    pub(crate) fn clock(&self) -> Clock {
        self.agents.clock
    }

    fn teleport(&mut self, world: &View, index: u32, location: Location) -> Result<()> {
        let landing = Landing::new(&world.walk(self.agents[index].walker)?, location)?;
        self.footing().lift(index);
        self.footing().land(world, index, landing);
        Ok(())
    }

    fn view(&self, index: u32) -> AgentView<'_> {
        AgentView { agents: &self.agents, index, is_paused: self.is_paused }
    }

    fn footing(&mut self) -> Footing<'_> {
        self.stepping.footing(&mut self.agents, &mut self.occupancy)
    }

    fn check_land(&self, world: &View) -> Result<()> {
        let foreign = || Error::stale("this crowd is of another world");
        self.navigator_mark.admits(world.mark).then_some(()).ok_or_else(foreign)
    }
}

/// The owner of a crowd and its navigator, which may do work of its own beside each step of a tick.
pub(crate) trait TickHost {
    fn parts(&mut self) -> (&mut Crowd, &mut Navigator);

    /// Commits the navigator, and returns the regions whose loads have been given up.
    fn commit_land(&mut self) -> Vec<RegionKey>;

    /// Calls [`Crowd::search`].
    fn search(&mut self);

    /// Commits the crowd's occupancy.
    fn commit_moves(&mut self);

    /// The order of every tick. It runs to its end whatever fails, and returns the crowd's first
    /// error since the last tick.
    fn run_tick(&mut self) -> Result<()> {
        let (crowd, navigator) = self.parts();
        crowd.remember_land(navigator);
        navigator.make_room_for_agents(crowd.agents.len());
        let failed = self.commit_land();
        self.parts().0.planner.note_failed_regions(failed);
        self.search();
        let (crowd, navigator) = self.parts();
        navigator.survey_beside(|world| {
            if !crowd.is_paused {
                crowd.stepping.advance(&mut crowd.agents, &mut crowd.occupancy, world);
                crowd.steering.advance(&mut crowd.agents, &mut crowd.occupancy, world);
            }
        });
        self.commit_moves();
        self.parts().0.agents.take_failure()
    }
}

/// The host of a crowd that is in no world.
struct Standalone<'a> {
    crowd: &'a mut Crowd,
    navigator: &'a mut Navigator,
    committed: Result<()>,
}

impl TickHost for Standalone<'_> {
    fn parts(&mut self) -> (&mut Crowd, &mut Navigator) {
        (self.crowd, self.navigator)
    }

    fn commit_land(&mut self) -> Vec<RegionKey> {
        self.committed = self.navigator.commit();
        self.navigator.given_up().collect()
    }

    fn search(&mut self) {
        self.crowd.search(self.navigator);
    }

    fn commit_moves(&mut self) {
        self.crowd.occupancy.commit(self.navigator);
    }
}

/// The steps of a tick.
impl Crowd {
    /// Call this before anything bakes edits, so that buried agents can escape over the old land.
    pub(crate) fn remember_land(&mut self, world: &Navigator) {
        if self.agents.len() > 0 {
            self.changes.remember_land(world);
        }
    }

    /// Advances the clock, takes in the land's changes and runs the planner. The planner only reads
    /// the land, so the legs of its trips, which may start loads, are found here.
    pub(crate) fn search(&mut self, navigator: &mut Navigator) {
        self.agents.clock.tick += u64::from(!self.is_paused);
        self.apply_changes(navigator);
        if self.is_paused {
            return;
        }
        self.planner.begin_tick(&mut self.agents, &self.occupancy, navigator);
        while let Some((legs, search)) = self.planner.run(&mut self.agents, navigator) {
            for leg in legs {
                leg.outcome = navigator.next_leg(&mut leg.trip, search, &mut leg.route);
            }
        }
    }

    fn apply_changes(&mut self, world: &Navigator) {
        let footing = self.stepping.footing(&mut self.agents, &mut self.occupancy);
        self.changes.apply(world, footing, &mut self.planner);
    }

    /// Commits the occupancy, and runs `work` in parallel if there are many moves. `work` gets the
    /// moves, and the crowd with an empty occupancy in place of its own.
    pub(crate) fn commit_beside(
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
}

/// Saves.
impl Crowd {
    /// The lasting part of a save.
    pub(crate) fn saved(&self) -> SavedCrowd {
        let Agents { clock, totals, .. } = self.agents;
        let agents = self.agents.map(|index, agent| SavedAgent {
            place: agent.place(),
            walker: agent.walker,
            speed: agent.cells_per_second(clock),
            order: agent.standing_order(),
            priority: agent.search_priority,
            handling: self.agents.handling(index),
            offset: (self.agents.discs.get(index))
                .map(|disc| offset_of(&self.agents.grid, agent.place(), disc.position)),
        });
        let occupants = self.occupancy.host_occupants().collect();
        SavedCrowd {
            clock: clock.tick,
            agents,
            occupants,
            totals,
            points: self.occupancy.exact_points(),
        }
    }

    /// A crowd with each saved agent under its old id. With a `state` it goes on exactly. Without
    /// one the agents are placed as if they had just been spawned, and find their routes again.
    pub(crate) fn restore(
        world: &Navigator,
        settings: CrowdSettings,
        saved: &SavedCrowd,
        state: Option<CrowdState>,
    ) -> Result<Self> {
        let mut crowd = Self::marked(world, settings, world.mark);
        crowd.agents.adopt_ids(saved)?;
        match state {
            Some(state) => crowd.resume_exactly(world, state)?,
            None => crowd.respawn(world, saved)?,
        }
        saved.occupants.iter().try_for_each(|&(occupant, at)| crowd.occupancy.set(occupant, at))?;
        saved
            .points
            .iter()
            .for_each(|&(occupant, point)| crowd.occupancy.restore_point(occupant, point));
        crowd.occupancy.commit(world);
        Ok(crowd)
    }

    fn resume_exactly(&mut self, world: &View, state: CrowdState) -> Result<()> {
        self.agents.restore(state.agents)?;
        self.planner = Planner::restore(state.planner, &self.agents)?;
        self.stepping.restore_work(state.stepping_work);
        self.steering.guests = state.guests;
        let mut footing = self.footing();
        for index in Vec::from_iter(footing.agents.indices()) {
            let checked = orders::check_restored(footing.agents, world, index);
            checked.and_then(|()| footing.restore_claims(world, index)).map_err(of_agent(index))?;
        }
        Ok(())
    }

    fn respawn(&mut self, world: &View, saved: &SavedCrowd) -> Result<()> {
        let agents = || saved.agents.iter().map(|(handle, agent)| (handle.index, agent));
        // Agents that must move are placed last, so that they take nobody else's node.
        let (cell, mut footing, mut displaced) = (world.grid().cell, self.footing(), Vec::new());
        for (index, &SavedAgent { place, walker, speed, priority, handling, offset, .. }) in
            agents()
        {
            let walk =
                place.checked().and(world.walk_for_agent(walker)).map_err(of_agent(index))?;
            let pace = orders::pace_of(speed * cell, footing.agents);
            footing.agents[index].pace = pace.map_err(of_agent(index))?;
            footing.agents[index].walker = walker;
            footing.agents[index].search_priority = priority;
            let handling =
                footing.agents.resolve_handling(&walk, handling).map_err(of_agent(index))?;
            footing.agents.set_handling(&walk, index, handling);
            match footing.has_room(&walk, place) {
                true => footing.put_back(world, index, place, offset),
                false => displaced.push((index, place)),
            }
        }
        displaced.into_iter().for_each(|(index, place)| footing.put(world, index, place));
        for (index, agent) in agents() {
            self.resume_order(world, index, &agent.order).map_err(of_agent(index))?;
        }
        Ok(())
    }

    fn resume_order(&mut self, world: &View, index: u32, order: &Order) -> Result<()> {
        let (cell, agents) = (world.grid().cell, &mut self.agents);
        match *order {
            // Unlike in a new order, the target may be an agent that has been removed.
            Order::Follow(target, cells) => orders::follow(agents, index, target, cells * cell),
            Order::Walk(ref places) => {
                orders::walk(agents, world, index, places).or_else(|illegal| {
                    orders::go(agents, world, index, Goal::at(*places.last().ok_or(illegal)?))
                })
            }
            Order::Go(_) | Order::Move(_) | Order::Stop | Order::Hold => {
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
        self.planner.settle(&mut self.agents, world);
        self.agents.forget_unsaved();
        self.feed = InterestFeed::default();
    }

    /// The state of a crowd that has been [settled](Self::settle).
    pub(crate) fn state(&self) -> CrowdState {
        CrowdState {
            agents: self.agents.state(),
            planner: self.planner.state.clone(),
            stepping_work: self.stepping.work() + self.steering.work(),
            guests: self.steering.guests.clone(),
        }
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
        let positions = self.agents.discs.all.iter().flatten().flat_map(|disc| disc.position);
        positions.for_each(|number| hasher.write_u64(number.to_bits()));
        hasher.write_u64(self.agents.totals.arrivals);
    }
}

/// Names an agent in an error.
fn of_agent(index: u32) -> impl Fn(Error) -> Error {
    move |error| error.within(format_args!("agent {index}"))
}
