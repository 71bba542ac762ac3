//! The server's side.

use std::collections::BTreeMap;

use super::{Arrival, Delta, Own, Proposal, Step};
use crate::base::space::{Mark, Place};
use crate::crowd::{AgentEvent, AgentEventKind, AgentId, MOMENTS, Occupant, Order, Status};
use crate::navigation::search::{
    Fault, IllegalStep, Outcome, ProfileId, Request, Route, Search, Walker,
};
use crate::scenery::props::PropState;
use crate::world::Event;
use crate::{Error, LiveState, Result, World};

/// How far a client's agent may be from the server's when it sets out, in cells.
const MAX_DRIFT: f64 = 16.0;

/// What a server has told one client. A client that connects again needs a new feed and a new world.
#[derive(Debug)]
pub struct Feed {
    server: Mark,
    agent: Option<AgentId>,
    sequence: u64,
    profiles: usize,
    /// The records and props that the client has, each with the world's edition of them.
    records: (LiveState, Option<u64>),
    props: (PropState, Option<u64>),
    next_edit: u64,
    /// The end of each agent's last move, and the moment at which it began.
    agents: BTreeMap<AgentId, (Place, u64)>,
    own: Option<Own>,
    verdict: (u64, Option<IllegalStep>),
    is_predicted: bool,
    nearby: Vec<(Occupant, Place)>,
}

impl Feed {
    /// A feed for a client that has just built its world. `agent` is the one that it may walk.
    pub fn new(server: &World, agent: Option<AgentId>) -> Self {
        let (sequence, profiles, props, next_edit, agents, own, verdict, is_predicted, nearby) =
            Default::default();
        let records = (server.land.declared.clone(), None);
        Self {
            server: server.navigator.mark,
            agent,
            sequence,
            profiles,
            records,
            props,
            next_edit,
            agents,
            own,
            verdict,
            is_predicted,
            nearby,
        }
    }

    /// All changes to the land since the last call, and the moves of the agents within `range`
    /// world units (512 cells at most) of `center`. Call it after each tick.
    ///
    /// # Errors
    /// The place or the range is out of bounds, or the feed is of another world.
    pub fn next(&mut self, server: &World, center: impl Into<Place>, range: f64) -> Result<Delta> {
        self.check(server)?;
        server.crowd.occupancy().within(center, range, &mut self.nearby)?;
        let mut delta = Delta { sequence: self.sequence, ..Delta::default() };
        delta.level = (self.sequence == 0).then(|| server.level_hashes());
        delta.mark = (self.sequence == 0).then_some(server.rules.mark);
        self.sequence += 1;
        self.add_land(server, &mut delta);
        self.add_agents(server, &mut delta);
        let own = self.agent.and_then(|id| server.crowd.agent(id).ok()).map(|agent| {
            self.is_predicted &=
                agent.status() == Status::Walking || agent.status() == Status::Searching;
            let ((answered, refusal), is_predicted) = (self.verdict, self.is_predicted);
            let walker = agent.walker();
            Own {
                id: agent.id(),
                place: agent.place(),
                // The client has the same profiles, under its own mark.
                walker: Walker { profile: ProfileId::from_index(walker.profile.0), ..walker },
                speed: agent.speed(),
                answered,
                refusal,
                is_predicted,
                stuck: if let Status::Stuck(reason) = agent.status() { Some(reason) } else { None },
                arrival: arrival_of(server, agent.id()).or(self.own.and_then(|own| own.arrival)),
            }
        });
        match (std::mem::replace(&mut self.own, own), own) {
            (Some(old), None) => delta.gone.push(old.id.to_bits()),
            (old, _) => delta.own = own.filter(|_| old != own),
        }
        Ok(delta)
    }

    /// Checks a client's route against the server's land, and sets its agent walking. Otherwise it
    /// stops the agent and gives the first illegal step; the next delta then corrects the client.
    ///
    /// # Errors
    /// The feed has no agent, or a place is out of range.
    pub fn receive(
        &mut self,
        server: &mut World,
        proposal: &Proposal,
    ) -> Result<Result<(), IllegalStep>> {
        self.check(server)?;
        let id = self.agent.ok_or_else(|| Error::invalid("this client has no agent to walk"))?;
        let verdict = join(server, id, &proposal.places)?;
        self.verdict = (proposal.serial, verdict.as_ref().err().copied());
        self.is_predicted = verdict.is_ok();
        server.order(id, verdict.map_or(Order::Stop, Order::Walk))?;
        Ok(self.verdict.1.map_or(Ok(()), Err))
    }

    fn check(&self, server: &World) -> Result<()> {
        let foreign = || Error::stale("this feed is of another world");
        self.server.admits(server.navigator.mark).then_some(()).ok_or_else(foreign)
    }

    fn add_land(&mut self, server: &World, delta: &mut Delta) {
        let (land, profiles) = (&server.land, &server.rules.profiles);
        delta.profiles.extend(
            profiles.iter().skip(std::mem::replace(&mut self.profiles, profiles.len())).cloned(),
        );
        if self.records.1.replace(land.editions[0]) != self.records.1 {
            let now = server.live_state();
            delta.records = now.changes_since(&self.records.0);
            self.records.0 = now;
        }
        if let Some(props) =
            server.props().filter(|_| self.props.1.replace(land.editions[1]) != self.props.1)
        {
            let now = props.state();
            delta.props = now.changes_since(&self.props.0);
            self.props.0 = now;
        }
        for (&serial, &edit) in land.edits.range(self.next_edit..) {
            delta.edits.push(edit);
            self.next_edit = serial + 1;
        }
    }

    fn add_agents(&mut self, server: &World, delta: &mut Delta) {
        let mut known = std::mem::take(&mut self.agents);
        let tick_start = server.crowd.clock().saturating_sub(1) * MOMENTS;
        for &(occupant, _) in &self.nearby {
            let Occupant::Agent(id) = occupant else { continue };
            let Some(agent) = server.crowd.agent(id).ok().filter(|_| Some(id) != self.agent) else {
                continue;
            };
            let (motion, before) = (agent.motion(), known.remove(&id));
            if before != Some((motion.to, motion.start)) {
                let from =
                    before.is_none_or(|before| before.0 != motion.from).then(|| motion.from.into());
                let times =
                    [motion.start, motion.end].map(|moment| moment as i64 - tick_start as i64);
                delta.steps.push(Step(
                    id.to_bits(),
                    from,
                    motion.to.into(),
                    motion.offset(),
                    times,
                ));
            }
            self.agents.insert(id, (motion.to, motion.start));
        }
        delta.gone.extend(known.into_keys().map(AgentId::to_bits));
    }
}

fn arrival_of(server: &World, id: AgentId) -> Option<Arrival> {
    server.events().iter().find_map(|event| match *event {
        Event::Agent(AgentEvent {
            agent,
            place,
            kind: AgentEventKind::Arrived,
            is_short_of_goal,
        }) if agent == id => Some(Arrival { tick: server.ticks(), place, is_short_of_goal }),
        _ => None,
    })
}

/// The route from where the server has an agent, if the client's route is legal and starts near it.
fn join(server: &World, id: AgentId, places: &[Place]) -> Result<Result<Vec<Place>, IllegalStep>> {
    let (agent, view) = (server.crowd.agent(id)?, server.view());
    let &first = places.first().ok_or_else(|| Error::invalid("the proposal has no places"))?;
    if let Err(illegal) = view.check_route(agent.walker(), places)? {
        return Ok(Err(illegal));
    }
    if let Some(at) = places.iter().position(|&place| place == agent.place()) {
        return Ok(Ok(places[at..].to_vec()));
    }
    let (request, mut route) =
        (Request::new(agent.place(), first).with_walker(agent.walker()), Route::default());
    let is_near = view.grid().lattice().distance(agent.place().column(), first.column())
        <= MAX_DRIFT
        && view.find_route(&request, &mut Search::default(), &mut route)? == Outcome::Found
        && route.places().len() as f64 <= 2.0 * MAX_DRIFT;
    Ok(match is_near {
        true => Ok([route.places(), &places[1..]].concat()),
        false => Err(IllegalStep { step: 0, place: first, fault: Fault::NoExit }),
    })
}
