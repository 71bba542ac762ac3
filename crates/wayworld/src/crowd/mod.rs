//! Agents that walk to their goals among others, and who stands where.
//!
//! A [`Crowd`] needs only a [`Navigator`]. An [`Occupancy`] also works alone, for the host's own
//! entities.

mod agent;
mod bypass;
mod changes;
mod claims;
mod event;
mod feed;
mod following;
mod footing;
mod heat;
mod member;
mod motion;
mod nearby;
mod occupancy;
mod orders;
mod path;
mod planning;
mod queue;
#[allow(dead_code)]
pub(crate) mod saved;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod traffic;
mod trips;
#[allow(dead_code)]
pub(crate) mod version_1;
mod view;

use std::collections::{BTreeSet, VecDeque};
use std::mem::{replace, take};

pub use agent::{Agent, AgentId, Order, Status, StuckReason};
pub use event::{AgentEvent, AgentEventKind, CrowdStats};
pub use motion::Pose;
pub(crate) use motion::{MOMENTS, Motion};
pub(crate) use occupancy::Staged;
pub use occupancy::{Occupancy, Occupant, Strategy};
pub use settings::CrowdSettings;
pub(crate) use state::CrowdState;
pub use view::AgentView;

use crate::base::space::hash::FastMap;
use crate::base::space::{Grid, Mark, Place, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::search::View;
use crate::{Error, Navigator, Result};
use member::{Member, Task};

/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 1 << 20;
/// Fewer moves than this take less time to commit than another thread does to wake.
const SHARED_MOVES: usize = 512;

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
    settings: CrowdSettings,
    grid: Grid,
    /// Its own, and that of its navigator.
    mark: Mark,
    land: Mark,
    tick: u64,
    is_paused: bool,
    members: Vec<Member>,
    free: Vec<u32>,
    /// For each member, the moment from which it has something to do.
    wake: Vec<u64>,
    claims: claims::Claims,
    occupancy: Occupancy,
    queue: queue::Queue,
    /// The members that wait for regions, have been refused, follow someone, or have no node.
    waiting: BTreeSet<u32>,
    refused: BTreeSet<u32>,
    followers: BTreeSet<u32>,
    unplaced: BTreeSet<u32>,
    /// How many have arrived at each goal, and are still there.
    resting: FastMap<Place, u32>,
    /// How many have been told to hold.
    holders: usize,
    /// The regions whose loads have been given up.
    failed: BTreeSet<RegionKey>,
    /// The totals; the other counts are made when asked for.
    totals: CrowdStats,
    events: VecDeque<AgentEvent>,
    /// What the crowd last saw of the world.
    changes_seen: u64,
    regions: Vec<RegionKey>,
    changes: Vec<Volume>,
    /// The land as it was before this tick's edits.
    before_edits: Option<View>,
    feed: feed::Feed,
    heat: heat::Heat,
    planners: planning::Planners,
    nearby: nearby::Nearby,
    relay: traffic::Relay,
    /// Those who may move in this tick, in order of right of way: a turn's key, then the member.
    turns: Vec<u128>,
    moves: Vec<Staged>,
}

impl Crowd {
    /// A crowd with no agents, for this world.
    pub fn new(world: &Navigator, settings: CrowdSettings) -> Self {
        Self::marked(world, settings, Mark::fresh())
    }

    pub(crate) fn marked(world: &Navigator, settings: CrowdSettings, mark: Mark) -> Self {
        let (members, free, wake, claims, queue, resting, failed, totals, events) =
            Default::default();
        let (waiting, refused, followers, unplaced, changes) = Default::default();
        let (feed, heat, planners, nearby, relay, turns, before_edits) = Default::default();
        Self {
            occupancy: Occupancy::new(world, settings.strategy),
            settings,
            grid: world.grid(),
            mark,
            land: world.mark,
            tick: 0,
            changes_seen: world.live.lasting_changes(),
            is_paused: false,
            holders: 0,
            regions: world.loaded_regions().collect(),
            members,
            free,
            wake,
            claims,
            queue,
            waiting,
            refused,
            followers,
            unplaced,
            resting,
            failed,
            totals,
            events,
            changes,
            before_edits,
            feed,
            heat,
            planners,
            nearby,
            relay,
            turns,
            moves: Vec::new(),
        }
    }

    /// [Commits](Navigator::commit) the world, then searches, moves the agents and commits the
    /// occupancy.
    ///
    /// # Errors
    /// The navigator is not the crowd's own. Or the commit fails, and the tick goes on all the same.
    pub fn tick(&mut self, world: &mut Navigator) -> Result<()> {
        self.check_land(world)?;
        self.remember_land(world);
        let committed = world.commit();
        self.note_failures(world.given_up());
        self.search(world);
        self.walk(world);
        self.occupancy.commit(world);
        committed
    }

    /// The first part of a tick, once the world has been committed.
    pub(crate) fn search(&mut self, world: &mut Navigator) {
        self.tick += u64::from(!self.is_paused);
        self.heed_changes(world);
        if self.is_paused {
            return;
        }
        self.track_targets();
        self.wake_waiters(world);
        self.plan(world);
    }

    /// The second part. The occupancy is left for the caller to commit.
    pub(crate) fn walk(&mut self, world: &View) {
        if !self.is_paused {
            self.move_agents(world);
        }
    }

    /// The last part: commits the occupancy. Meanwhile `work` gets the crowd without it, and the
    /// moves that are being committed.
    pub(crate) fn commit_beside(
        &mut self,
        world: &View,
        work: impl FnOnce(&mut Self, &[Staged]) + Send,
    ) {
        let stand_in = Occupancy::new(world, self.settings.strategy);
        let (mut occupancy, mut moves) =
            (replace(&mut self.occupancy, stand_in), take(&mut self.moves));
        occupancy.staged().clone_into(&mut moves);
        if moves.len() < SHARED_MOVES {
            occupancy.commit(world);
            work(self, &moves);
        } else {
            crate::base::parallel::join(|| occupancy.commit(world), || work(self, &moves));
        }
        (self.occupancy, self.moves) = (occupancy, moves);
    }

    /// Stops or restarts the agents' clock. While it is stopped they keep their last poses.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    /// The ticks for which the agents' clock has run.
    pub(crate) fn clock(&self) -> u64 {
        self.tick
    }

    /// An agent.
    ///
    /// # Errors
    /// It has been removed.
    pub fn agent(&self, id: AgentId) -> Result<AgentView<'_>> {
        self.find(id).map(|index| AgentView { crowd: self, index })
    }

    /// Every agent, in order of [index](AgentId::index).
    pub fn agents(&self) -> impl Iterator<Item = AgentView<'_>> {
        let living = (0..).zip(&self.members).filter(|(_, member)| member.is_alive);
        living.map(|(index, _)| AgentView { crowd: self, index })
    }

    /// Who stands where, as of the last tick.
    pub fn occupancy(&self) -> &Occupancy {
        &self.occupancy
    }

    /// The occupancy, for the host to list its own entities in.
    pub fn occupancy_mut(&mut self) -> &mut Occupancy {
        &mut self.occupancy
    }

    /// The events since the last call, oldest first.
    pub fn drain_events(&mut self) -> impl Iterator<Item = AgentEvent> {
        self.events.drain(..)
    }

    /// Counts the agents by what they are doing.
    pub fn stats(&self) -> CrowdStats {
        let mut stats = CrowdStats { agents: self.len(), ..self.totals };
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

    fn len(&self) -> usize {
        self.members.len() - self.free.len()
    }

    fn check_land(&self, world: &View) -> Result<()> {
        let foreign = || Error::stale("this crowd is of another world");
        self.land.admits(world.mark).then_some(()).ok_or_else(foreign)
    }

    fn find(&self, id: AgentId) -> Result<u32> {
        match self.members.get(id.index()).filter(|_| self.mark.admits(id.mark)) {
            Some(member) if member.is_alive && member.generation == id.generation => Ok(id.index),
            _ => Err(Error::stale("that agent has been removed, or is of another world")),
        }
    }

    #[inline]
    fn member(&self, index: u32) -> &Member {
        &self.members[index as usize]
    }

    #[inline]
    fn member_mut(&mut self, index: u32) -> &mut Member {
        &mut self.members[index as usize]
    }

    fn id(&self, index: u32) -> AgentId {
        AgentId { index, generation: self.member(index).generation, mark: self.mark }
    }

    /// Has a member looked at once its present step is over.
    fn rouse(&mut self, index: u32) {
        self.wake[index as usize] = self.member(index).motion.end;
    }

    fn emit(&mut self, index: u32, kind: AgentEventKind) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
        }
        let (agent, place) = (self.id(index), self.member(index).place());
        let is_short_of_goal = kind == AgentEventKind::Arrived
            && matches!(self.member(index).task, Task::Rest { returns: false, .. });
        self.events.push_back(AgentEvent { agent, place, kind, is_short_of_goal });
    }

    /// Reports a new reason to be stuck, or that there no longer is one.
    fn set_stuck(&mut self, index: u32, reason: Option<StuckReason>) {
        if replace(&mut self.member_mut(index).stuck, reason) != reason {
            self.emit(index, reason.map_or(AgentEventKind::Resumed, AgentEventKind::Stuck));
        }
    }
}
