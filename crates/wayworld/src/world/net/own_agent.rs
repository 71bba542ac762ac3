//! Keeps a client's own agent, and its events, in step with the server's.

use std::mem::replace;

use super::{OwnAgentReport, Proposal};
use crate::Result;
use crate::base::space::Place;
use crate::crowd::{Agent, AgentEvent, AgentEventKind, AgentId, Crowd};
use crate::crowd::{Movement, Order, Status, StuckReason};
use crate::navigation::search::{Effort, Goal, Outcome, Request, Route, Search, View};
use crate::world::Event;

/// Within this many cells of the server's position, the agent walks there instead of teleporting.
const MAX_CATCH_UP_CELLS: f64 = 4.0;

#[derive(Debug)]
pub(crate) struct OwnAgent {
    /// The agent's id in the client's crowd.
    pub id: AgentId,
    /// The server's latest report on the agent.
    pub(super) report: OwnAgentReport,
    proposals_made: u64,
    announced: Announced,
}

/// What the game has been told of its agent since the last prediction.
#[derive(Debug, Default)]
struct Announced {
    /// The server's events now count: its agent has arrived, or has left the predicted route.
    follows_server: bool,
    /// An arrival that the server has yet to confirm.
    arrival: Option<Place>,
    stuck: Option<StuckReason>,
}

impl OwnAgent {
    pub(super) fn spawn(report: OwnAgentReport, view: &View, crowd: &mut Crowd) -> Result<Self> {
        let speed = report.speed * view.grid().cell;
        let mut agent = Agent::at(report.place).with_walker(report.walker).with_speed(speed);
        agent.handling = report.handling;
        // The game's physics runs on the server, so on the client a driven agent steers by itself.
        if report.handling.movement == Movement::Driven {
            agent = agent.with_movement(Movement::Steering);
        }
        let id = crowd.spawn(view, agent)?;
        Ok(Self { id, report, proposals_made: report.answered, announced: Announced::default() })
    }

    pub(crate) fn predict(
        &mut self,
        goal: &Goal,
        view: &View,
        crowd: &mut Crowd,
    ) -> Result<Result<Proposal, Outcome>> {
        let (agent, mut route) = (crowd.agent(self.id)?, Route::default());
        let request = Request::new(agent.place(), goal.clone()).with_walker(agent.walker());
        let (outcome, _) =
            view.plan_route(&request, Effort::WHOLE, &mut Search::default(), &mut route)?;
        if outcome != Outcome::Found {
            return Ok(Err(outcome));
        }
        crowd.order(view, self.id, Order::Walk(route.places().into()))?;
        // The count started from a number in a delta, which is untrusted and may overflow.
        self.proposals_made = self.proposals_made.wrapping_add(1);
        self.announced = Announced::default();
        Ok(Ok(Proposal { serial: self.proposals_made, places: route.places().into() }))
    }

    /// Whether the game should hear of an event of this agent in the client's crowd.
    pub(super) fn passes_on(&mut self, event: &AgentEvent) -> bool {
        let announced = &mut self.announced;
        match event.kind {
            AgentEventKind::Arrived | AgentEventKind::Stuck(_) | AgentEventKind::Resumed
                if announced.follows_server =>
            {
                return false;
            }
            AgentEventKind::Arrived => announced.arrival = Some(event.place),
            AgentEventKind::Stuck(reason) => announced.stuck = Some(reason),
            AgentEventKind::Resumed => announced.stuck = None,
            _ => {}
        }
        true
    }

    /// Corrects the agent to the server's position, unless the server is only lagging behind the
    /// prediction. `stuck` is the report's reason with the client's own handles.
    pub(super) fn follow(
        &mut self,
        report: OwnAgentReport,
        stuck: Option<StuckReason>,
        view: &View,
        crowd: &mut Crowd,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let (id, old) = (self.id, replace(&mut self.report, report));
        if (report.walker, report.speed) != (old.walker, old.speed) {
            crowd.order(view, id, Order::SetSpeed(report.speed * view.grid().cell))?;
            crowd.order(view, id, Order::SetWalker(report.walker))?;
        }
        if report.answered != self.proposals_made || report.is_predicted {
            return Ok(());
        }
        self.announce(&old, stuck, events);
        let refusal = report.refusal.filter(|_| report.answered != old.answered);
        let agent = crowd.agent(id)?;
        if refusal.is_none() && agent.path().last().unwrap_or(agent.place()) == report.place {
            return Ok(());
        }
        let lattice = view.grid().lattice();
        let gap = lattice.distance(agent.place().column(), report.place.column());
        let can_walk = matches!(agent.status(), Status::Walking | Status::Searching | Status::Idle);
        if refusal.is_none() && gap <= MAX_CATCH_UP_CELLS && can_walk {
            return crowd.go(view, id, report.place);
        }
        crowd.order(view, id, Order::Stop)?;
        crowd.order(view, id, Order::Teleport(report.place))?;
        events.push(Event::Corrected { place: report.place, refusal });
        Ok(())
    }

    /// Tells the game what is new in the server's report since the `old` one.
    fn announce(&mut self, old: &OwnAgentReport, stuck: Option<StuckReason>, out: &mut Vec<Event>) {
        let (agent, report) = (self.id, self.report);
        let mut tell = |kind, place, is_short_of_goal| {
            out.push(Event::Agent(AgentEvent { agent, place, kind, is_short_of_goal }));
        };
        if replace(&mut self.announced.stuck, stuck) != stuck {
            tell(stuck.map_or(AgentEventKind::Resumed, AgentEventKind::Stuck), report.place, false);
        }
        if let Some(arrival) = report.arrival.filter(|_| report.arrival != old.arrival)
            && self.announced.arrival.take() != Some(arrival.place)
        {
            tell(AgentEventKind::Arrived, arrival.place, arrival.is_short_of_goal);
        }
        self.announced.follows_server = true;
    }
}
