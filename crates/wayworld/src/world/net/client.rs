//! The client's side: follows a server's deltas.

use std::collections::BTreeMap;

use super::own_agent::OwnAgent;
use super::{AgentStep, Delta, scatter_hash};
use crate::base::arena::Handle;
use crate::base::space::{Grid, Mark, Place};
use crate::crowd::{
    AgentEvent, AgentId, Clock, Crowd, Curve, MOMENTS, Motion, Occupant, Pose, StuckReason,
};
use crate::world::Event;
use crate::world::level_hash::LevelHasher;
use crate::world::rules::RunRules;
use crate::{Error, LiveChange, Mirror, Navigator, Result};

/// The most moments that a move may lie from the present.
const MAX_MOMENTS: i64 = 1 << 50;
/// The clock of remote agents runs this many ticks ahead, so that a move can start before tick 0.
const HEAD_START: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(crate) struct Client {
    next_sequence: u64,
    server_mark: Mark,
    /// The times in deltas are at this rate, which may differ from the client's.
    server_ticks_per_second: Option<u32>,
    mirror: Mirror,
    /// The remote agents' moves, by the server's ids and timed on the client's clock.
    remote: BTreeMap<AgentId, (Motion, Option<Curve>)>,
    pub own: Option<OwnAgent>,
}

/// One of the server's agents, as a client sees it.
#[derive(Clone, Copy, Debug)]
pub struct RemoteAgent {
    id: AgentId,
    motion: Motion,
    curve: Option<Curve>,
    grid: Grid,
    clock: Clock,
}

impl RemoteAgent {
    /// Its id on the server.
    pub fn id(&self) -> AgentId {
        self.id
    }

    /// The node that it holds.
    pub fn place(&self) -> Place {
        self.motion.to
    }

    /// Where to draw it, `fraction` of the way from the tick before the last (0) to the last (1).
    pub fn pose(&self, fraction: f64) -> Pose {
        self.motion.pose_on(self.curve, &self.grid, self.clock, fraction)
    }
}

impl Client {
    /// Until a handshake says otherwise, the level's doors and links have the same handles on both
    /// sides.
    pub(crate) fn new(navigator: &Navigator) -> Self {
        let doors = Vec::from_iter(navigator.declared_doors().map(|(_, id)| id));
        let links = Vec::from_iter(navigator.declared_links().map(|(_, id)| id));
        Self { mirror: Mirror::of_level(navigator, &doors, &links), ..Self::default() }
    }

    /// Refuses a delta that is out of order, or from a server with another world.
    pub(crate) fn check(&self, delta: &Delta, level: &LevelHasher, rules: &RunRules) -> Result<()> {
        let (due, found) = (self.next_sequence, delta.sequence);
        if found != due {
            return Err(Error::invalid(format!("delta {found} has come where {due} was due")));
        }
        let is_shared = match &delta.handshake {
            Some(server) => {
                server.scatter == scatter_hash(rules) && level.matches(&server.level)?
            }
            None => found > 0,
        };
        let cause = "the server has another level, other bake settings or another scatter";
        is_shared.then_some(()).ok_or_else(|| Error::invalid(cause))
    }

    pub(crate) fn read_ahead(&self, delta: &Delta, navigator: &mut Navigator) -> Result<()> {
        self.mirror.read_ahead(navigator, &delta.changes)
    }

    /// Takes in a delta's doors, links, blocks, paint, obstacles, parts and agents.
    pub(crate) fn follow(
        &mut self,
        delta: &Delta,
        tick: u64,
        navigator: &mut Navigator,
        crowd: &mut Crowd,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        self.next_sequence += 1;
        if let Some(server) = &delta.handshake {
            self.server_mark = Mark(server.mark);
            self.server_ticks_per_second = server.ticks_per_second;
            self.mirror = Mirror::of_level(navigator, &server.doors, &server.links);
        }
        let mut changes = delta.changes.iter().filter(|it| !matches!(it, LiveChange::Edited(_)));
        changes.try_for_each(|change| self.mirror.apply(navigator, change))?;
        for id in delta.gone.iter().copied().map(AgentId::from_bits) {
            self.remote.remove(&id);
            if let Some(own) = self.own.take_if(|own| own.report.id == id) {
                crowd.despawn(own.id)?;
            }
        }
        let clock = Clock { tick, ..crowd.clock() };
        delta.steps.iter().try_for_each(|step| self.begin_step(step, navigator.grid(), clock))?;
        let Some(report) = delta.own.or(self.own.as_ref().map(|own| own.report)) else {
            return Ok(());
        };
        let stuck = report.stuck.map(|reason| self.with_own_handles(reason));
        let own = match &mut self.own {
            Some(own) => own,
            none => none.insert(OwnAgent::spawn(report, navigator, crowd)?),
        };
        own.follow(report, stuck, navigator, crowd, events)
    }

    pub(crate) fn remote_agents(
        &self,
        grid: Grid,
        mut clock: Clock,
    ) -> impl Iterator<Item = RemoteAgent> {
        clock.tick += HEAD_START;
        self.remote.iter().map(move |(&id, &(motion, curve))| RemoteAgent {
            id,
            motion,
            curve,
            grid,
            clock,
        })
    }

    /// Whether the game should hear of an event of this world's crowd.
    pub(crate) fn passes_on(&mut self, event: &AgentEvent) -> bool {
        self.own.as_mut().is_none_or(|own| own.id != event.agent || own.passes_on(event))
    }

    fn with_own_handles(&self, reason: StuckReason) -> StuckReason {
        match reason {
            StuckReason::Door(door) => {
                self.mirror.door(door).map_or(StuckReason::Unreachable, StuckReason::Door)
            }
            StuckReason::Blocked(Occupant::Agent(blocker)) => {
                StuckReason::Blocked(Occupant::Agent(self.remote_id(blocker.to_bits())))
            }
            other => other,
        }
    }

    /// The id of a server's agent. It carries the server's mark, so the client's own crowd refuses
    /// it.
    fn remote_id(&self, bits: u64) -> AgentId {
        AgentId::new(Handle { mark: self.server_mark, ..Handle::from_bits(bits) })
    }

    /// Starts a remote agent's move. The server's last tick is shown as this world's next.
    fn begin_step(&mut self, step: &AgentStep, grid: Grid, clock: Clock) -> Result<()> {
        let (id, to) = (self.remote_id(step.agent), Place::from(step.to).checked()?);
        let from = step.from.map(|from| Place::from(from).checked()).transpose()?;
        let (motion, curve) =
            self.remote.entry(id).or_insert_with(|| (Motion::default().rest(to), None));
        let before = from.map_or(*motion, |from| motion.rest(from));
        let now = (clock.tick + HEAD_START) * MOMENTS;
        let server_rate = self.server_ticks_per_second.map_or(clock.ticks_per_second, f64::from);
        let times =
            step.times.map(|it| (it as f64 * (clock.ticks_per_second / server_rate)) as i64);
        let moments = times.map(|time| now.saturating_add_signed(time.min(MAX_MOMENTS)));
        (*motion, *curve) = (before.then(&grid, to, step.offset, moments), step.curve);
        Ok(())
    }
}
