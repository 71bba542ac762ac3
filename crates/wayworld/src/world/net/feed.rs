//! The server's side: makes one client's deltas, and checks the routes that it proposes.

use std::collections::BTreeMap;

use super::{AgentStep, Delta, Handshake, LastArrival, OwnAgentReport, Proposal, scatter_hash};
use crate::base::space::{Location, Mark, Place};
use crate::crowd::{AgentEventKind, AgentId, MOMENTS, Occupant, Order, Status};
use crate::navigation::search::{
    Effort, Fault, IllegalStep, Outcome, ProfileId, Request, Route, Search, Walker,
};
use crate::scenery::props::PropState;
use crate::world::Event;
use crate::{Error, LiveState, Result, World};

/// How far a client's agent may be from the server's when it sets out, in cells.
const MAX_DRIFT: f64 = 16.0;

/// What a server has told one client. A client that connects again needs a new feed and a new
/// world.
#[derive(Debug)]
pub struct Feed {
    server_mark: Mark,
    agent: Option<AgentId>,
    next_sequence: u64,
    /// What the client has of the server's land, profiles, props and agents.
    land: LiveState,
    profile_count: usize,
    props: PropState,
    last_steps: BTreeMap<AgentId, SentStep>,
    own: Option<OwnAgentReport>,
    /// The server's hashes when `land` and `props` were taken, to tell cheaply that nothing is new.
    land_hash: Option<u64>,
    props_hash: Option<u64>,
    /// The serial number of the client's last proposal, and why it was refused if it was.
    answered: u64,
    refusal: Option<IllegalStep>,
    is_predicted: bool,
    nearby: Vec<(Occupant, Place)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct SentStep {
    to: Place,
    offset: [i8; 2],
    /// In moments.
    start: u64,
}

impl Feed {
    /// A feed for a client that has just built its world. `agent` is the one that it may walk.
    pub fn new(server: &World, agent: Option<AgentId>) -> Self {
        Self {
            server_mark: server.navigator.mark,
            agent,
            next_sequence: 0,
            land: LiveState::default(),
            profile_count: 0,
            props: PropState::default(),
            last_steps: BTreeMap::new(),
            own: None,
            land_hash: None,
            props_hash: None,
            answered: 0,
            refusal: None,
            is_predicted: false,
            nearby: Vec::new(),
        }
    }

    /// All changes to the land since the last call, and the moves of the agents within `range`
    /// world units (512 cells at most) of a point or a place. Call it after each tick.
    ///
    /// # Errors
    /// The centre or the range is out of bounds, or the feed is of another world.
    pub fn next(
        &mut self,
        server: &World,
        center: impl Into<Location>,
        range: f64,
    ) -> Result<Delta> {
        self.check(server)?;
        let center = center.into();
        server.crowd.occupancy().within(center, range, &mut self.nearby)?;
        let mut delta = Delta { sequence: self.next_sequence, ..Delta::default() };
        if self.next_sequence == 0 {
            delta.handshake = Some(handshake(server, center.cell(&server.grid())?)?);
            self.land = LiveState::of_level(&server.navigator.records()?);
        }
        self.next_sequence += 1;
        self.add_land(server, &mut delta);
        self.add_agents(server, &mut delta);
        let own = self.agent.and_then(|id| server.crowd.agent(id).ok()).map(|agent| {
            self.is_predicted &= matches!(agent.status(), Status::Walking | Status::Searching);
            let walker = agent.walker();
            OwnAgentReport {
                id: agent.id(),
                place: agent.place(),
                // The client has the same profiles, under its own mark.
                walker: Walker { profile: ProfileId::from_index(walker.profile.0), ..walker },
                speed: agent.speed() / server.grid().cell,
                handling: agent.handling(),
                answered: self.answered,
                refusal: self.refusal,
                is_predicted: self.is_predicted,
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
    /// The route must start within 16 cells of the agent, and be legal with the keys that the
    /// server knows it to hold. If the agent's land is not loaded, the server sends it to the
    /// route's end by a search of its own.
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
        let verdict = order_for_server(server, id, &proposal.places)?;
        (self.answered, self.refusal) = (proposal.serial, verdict.as_ref().err().copied());
        self.is_predicted = verdict.is_ok();
        server.order(id, verdict.unwrap_or(Order::Stop))?;
        Ok(self.refusal.map_or(Ok(()), Err))
    }

    fn check(&self, server: &World) -> Result<()> {
        let foreign = || Error::stale("this feed is of another world");
        self.server_mark.admits(server.navigator.mark).then_some(()).ok_or_else(foreign)
    }

    fn add_land(&mut self, server: &World, delta: &mut Delta) {
        let profiles = &server.rules.profiles;
        delta.profiles = profiles[self.profile_count.min(profiles.len())..].to_vec();
        self.profile_count = profiles.len();
        let is_new = |known: &mut Option<u64>, hash: u64| known.replace(hash) != Some(hash);
        if is_new(&mut self.land_hash, server.navigator.changes_hash()) {
            let known = std::mem::replace(&mut self.land, server.live_state());
            delta.changes = self.land.changes_since(&known);
        }
        if let Some(props) = server.props()
            && is_new(&mut self.props_hash, props.state_hash())
        {
            let known = std::mem::replace(&mut self.props, props.state());
            delta.props = self.props.changes_since(&known);
        }
    }

    fn add_agents(&mut self, server: &World, delta: &mut Delta) {
        let mut known = std::mem::take(&mut self.last_steps);
        let tick_start = server.crowd.clock().tick.saturating_sub(1) * MOMENTS;
        for &(occupant, _) in &self.nearby {
            let Occupant::Agent(id) = occupant else { continue };
            let Some(agent) = server.crowd.agent(id).ok().filter(|_| Some(id) != self.agent) else {
                continue;
            };
            let (motion, before) = (agent.motion(), known.remove(&id));
            let sent = SentStep { to: motion.to, offset: motion.offset(), start: motion.start };
            if before != Some(sent) {
                let has_jumped = before.is_none_or(|before| before.to != motion.from);
                let from = has_jumped.then(|| motion.from.into());
                let times = [motion.start, motion.end].map(|at| at as i64 - tick_start as i64);
                let (to, offset) = (motion.to.into(), motion.offset());
                let curve = agent.curve();
                delta.steps.push(AgentStep { agent: id.to_bits(), from, to, offset, times, curve });
            }
            self.last_steps.insert(id, sent);
        }
        delta.gone.extend(known.into_keys().map(AgentId::to_bits));
    }
}

/// For an endless level, the hash covers only the region in which the client starts.
fn handshake(server: &World, center: Place) -> Result<Handshake> {
    Ok(Handshake {
        level: server.history.level_hasher.hash(&[server.grid().region_of(center)].into())?,
        scatter: scatter_hash(&server.rules),
        mark: server.rules.mark,
        doors: server.declared_doors().map(|(_, id)| id).collect(),
        links: server.declared_links().map(|(_, id)| id).collect(),
        ticks_per_second: Some(server.ticks_per_second()),
    })
}

fn arrival_of(server: &World, id: AgentId) -> Option<LastArrival> {
    server.events().iter().find_map(|event| match *event {
        Event::Agent(event) if event.agent == id && event.kind == AgentEventKind::Arrived => {
            let (place, is_short_of_goal) = (event.place, event.is_short_of_goal);
            Some(LastArrival { tick: server.ticks(), place, is_short_of_goal })
        }
        _ => None,
    })
}

/// Turns a client's route into an order that starts where the server has the agent. The route must
/// be legal and start nearby.
fn order_for_server(
    server: &World,
    id: AgentId,
    places: &[Place],
) -> Result<Result<Order, IllegalStep>> {
    let (agent, view) = (server.crowd.agent(id)?, server.view());
    let &first = places.first().ok_or_else(|| Error::invalid("the proposal has no places"))?;
    // An idle agent's region may be unloaded. The server's own search then replaces the check.
    if !view.is_loaded(view.grid().region_of(agent.place())) {
        return Ok(Ok(Order::Go(places[places.len() - 1].checked()?.into())));
    }
    if let Err(illegal) = view.check_route(agent.walker(), places)? {
        return Ok(Err(illegal));
    }
    if let Some(at) = places.iter().position(|&place| place == agent.place()) {
        return Ok(Ok(Order::Walk(places[at..].to_vec())));
    }
    let (request, mut route) =
        (Request::new(agent.place(), first).with_walker(agent.walker()), Route::default());
    let is_near = view.grid().lattice().distance(agent.place().column(), first.column())
        <= MAX_DRIFT
        && view.plan_route(&request, Effort::WHOLE, &mut Search::default(), &mut route)?.0
            == Outcome::Found
        && route.places().len() as f64 <= 2.0 * MAX_DRIFT;
    Ok(match is_near {
        true => Ok(Order::Walk([route.places(), &places[1..]].concat())),
        false => Err(IllegalStep { step: 0, place: first, fault: Fault::NoExit }),
    })
}
