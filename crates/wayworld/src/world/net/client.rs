//! The client's side.

use std::collections::BTreeMap;

use super::own::Told;
use super::{Delta, Own, Proposal, Step};
use crate::base::space::{Grid, Mark, Place};
use crate::crowd::{AgentId, MOMENTS, Motion, Order, Pose};
use crate::navigation::search::{Goal, Outcome, Request, Route, Search};
use crate::world::Role;
use crate::world::props::with_props;
use crate::world::save::Op;
use crate::{Error, LiveState, Mirror, Result, World};

/// The most moments that a move may lie from the present.
const MAX_MOMENTS: i64 = 1 << 50;
/// Remote agents' clock is this many ticks ahead, so that a move may have begun before tick 0.
const HEAD_START: u64 = 1 << 20;

#[derive(Debug)]
pub(in crate::world) struct Client {
    sequence: u64,
    pub(super) server: Mark,
    pub(super) mirror: Mirror,
    /// By the server's ids, and on this world's clock.
    remote: BTreeMap<AgentId, Motion>,
    /// The agent in this world's crowd, and what the server last said of its own.
    pub(super) own: Option<(AgentId, Own)>,
    pub(super) proposals: u64,
    pub(super) told: Told,
}

/// One of the server's agents, as a client sees it.
#[derive(Clone, Copy, Debug)]
pub struct RemoteAgent {
    id: AgentId,
    motion: Motion,
    grid: Grid,
    tick: u64,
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
        self.motion.pose(&self.grid, self.tick, fraction)
    }
}

impl Client {
    pub(in crate::world) fn new(declared: &LiveState) -> Self {
        let (sequence, server, remote, own, proposals, told) = Default::default();
        Self { sequence, server, mirror: Mirror::sharing(declared), remote, own, proposals, told }
    }
}

impl World {
    /// Takes in a server's next delta. It is in force by the end of the next tick.
    ///
    /// # Errors
    /// The world is no client, the delta is out of order or of another level, or it makes no
    /// sense. After the last, the client must connect again.
    pub fn apply_delta(&mut self, delta: &Delta) -> Result<()> {
        self.check_delta(delta)?;
        // If a file can't be read yet, nothing has changed, and the delta can be given again.
        delta.edits.iter().try_for_each(|edit| self.navigator.prepare_edit(edit))?;
        self.client.sequence += 1;
        self.client.server = delta.mark.map_or(self.client.server, Mark);
        self.log(|| Op::ApplyDelta(Box::new(delta.clone())));
        delta.profiles.iter().try_for_each(|profile| self.apply_profile(profile).map(drop))?;
        delta.edits.iter().try_for_each(|&edit| self.apply_edit(edit))?;
        for change in &delta.records {
            self.note_records();
            self.client.mirror.apply(&mut self.navigator, change)?;
        }
        delta.props.iter().try_for_each(|change| with_props(&mut self.props)?.apply(change))?;
        for id in delta.gone.iter().copied().map(AgentId::from_bits) {
            self.client.remote.remove(&id);
            self.client
                .own
                .take_if(|own| own.1.id == id)
                .map(|own| self.crowd.despawn(own.0))
                .transpose()?;
        }
        delta.steps.iter().try_for_each(|step| self.apply_step(step))?;
        self.follow_own(delta.own)
    }

    /// The server's agents that are near, but for this client's own.
    pub fn remote_agents(&self) -> impl Iterator<Item = RemoteAgent> {
        let (grid, tick) = (self.navigator.grid(), self.tick + HEAD_START);
        self.client.remote.iter().map(move |(&id, &motion)| RemoteAgent { id, motion, grid, tick })
    }

    /// This client's own agent, in its own [crowd](Self::crowd), once the server has named one.
    pub fn own_agent(&self) -> Option<AgentId> {
        self.client.own.map(|own| own.0)
    }

    /// Sets this client's own agent walking at once, and gives the route to send to the server.
    /// If there is none through loaded land, it says why instead.
    ///
    /// # Errors
    /// The client has no agent, or the goal is out of range.
    pub fn predict(&mut self, goal: impl Into<Goal>) -> Result<Result<Proposal, Outcome>> {
        let id =
            self.own_agent().ok_or_else(|| Error::invalid("this world has no agent of its own"))?;
        let (agent, goal, mut route) = (self.crowd.agent(id)?, goal.into(), Route::default());
        let request = Request::new(agent.place(), goal.clone()).with_walker(agent.walker());
        match self.navigator.find_route(&request, &mut Search::default(), &mut route)? {
            Outcome::Found => {
                self.crowd.order(&self.navigator, id, Order::Walk(route.places().to_vec()))?
            }
            other => return Ok(Err(other)),
        }
        self.log(|| Op::Predict(goal));
        self.client.proposals += 1;
        self.client.told = Told::default();
        Ok(Ok(Proposal { serial: self.client.proposals, places: route.places().to_vec() }))
    }

    fn check_delta(&self, delta: &Delta) -> Result<()> {
        let (expected, found) = (self.client.sequence, delta.sequence);
        let cause = match () {
            () if self.role() != Role::Client => "only a client follows deltas".into(),
            () if found != expected => format!("delta {found} has come where {expected} was due"),
            () if found == 0 && delta.level != Some(self.level_hashes()) => {
                "the server has another level, other bake settings or another scatter".into()
            }
            () => return Ok(()),
        };
        Err(Error::invalid(cause))
    }

    /// The server's last tick is shown as this world's next.
    fn apply_step(&mut self, &Step(id, from, to, offset, times): &Step) -> Result<()> {
        let (mut id, to) = (AgentId::from_bits(id), Place::from(to).checked()?);
        id.mark = self.client.server;
        let from = from.map(|from| Place::from(from).checked()).transpose()?;
        let motion = self.client.remote.entry(id).or_insert_with(|| Motion::default().rest(to));
        let before = from.map_or(*motion, |from| motion.rest(from));
        let moments = times.map(|time| {
            ((self.tick + HEAD_START) * MOMENTS).saturating_add_signed(time.min(MAX_MOMENTS))
        });
        *motion = before.then(&self.navigator.grid(), to, offset, moments);
        Ok(())
    }
}
