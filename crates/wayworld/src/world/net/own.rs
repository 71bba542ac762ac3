//! Keeps a client's own agent, and its events, in step with the server's.

use std::mem::replace;

use super::{Client, Own};
use crate::base::space::Place;
use crate::crowd::{
    Agent, AgentEvent, AgentEventKind, AgentId, Occupant, Order, Status, StuckReason,
};
use crate::world::Event;
use crate::{Result, World};

/// What the game has been told of its own agent since its last prediction.
#[derive(Debug, Default)]
pub(super) struct Told {
    /// The server's word now counts: its agent has arrived, or has left the predicted route.
    is_following: bool,
    /// An arrival that the server has yet to confirm.
    arrival: Option<Place>,
    stuck: Option<StuckReason>,
}

impl Client {
    /// Whether an event of the client's own crowd is to be expected of the server too.
    pub(in crate::world) fn passes_on(&mut self, event: &AgentEvent) -> bool {
        let told = &mut self.told;
        match event.kind {
            _ if self.own.is_none_or(|own| own.0 != event.agent) => return true,
            AgentEventKind::Arrived | AgentEventKind::Stuck(_) | AgentEventKind::Resumed
                if told.is_following =>
            {
                return false;
            }
            AgentEventKind::Arrived => told.arrival = Some(event.place),
            AgentEventKind::Stuck(reason) => told.stuck = Some(reason),
            AgentEventKind::Resumed => told.stuck = None,
            _ => {}
        }
        true
    }

    /// Tells the game what the server says of `agent`, where that is news.
    fn relay(&mut self, agent: AgentId, [old, own]: [Own; 2], events: &mut Vec<Event>) {
        let stuck = own.stuck.map(|reason| match reason {
            StuckReason::Door(door) => {
                self.mirror.door(door).map_or(StuckReason::Unreachable, StuckReason::Door)
            }
            StuckReason::Blocked(Occupant::Agent(mut other)) => {
                other.mark = self.server;
                StuckReason::Blocked(Occupant::Agent(other))
            }
            other => other,
        });
        let mut tell = |kind, place, is_short_of_goal| {
            events.push(Event::Agent(AgentEvent { agent, place, kind, is_short_of_goal }));
        };
        if replace(&mut self.told.stuck, stuck) != stuck {
            tell(stuck.map_or(AgentEventKind::Resumed, AgentEventKind::Stuck), own.place, false);
        }
        if let Some(arrival) = own.arrival.filter(|_| own.arrival != old.arrival)
            && self.told.arrival.take() != Some(arrival.place)
        {
            tell(AgentEventKind::Arrived, arrival.place, arrival.is_short_of_goal);
        }
        self.told.is_following = true;
    }
}

impl World {
    /// Puts the client's agent where the server has it, unless the difference is only one of time.
    pub(super) fn follow_own(&mut self, news: Option<Own>) -> Result<()> {
        let (id, old) = match (self.client.own, news) {
            (Some(own), _) => own,
            (None, Some(own)) => {
                let agent = Agent::at(own.place).with_walker(own.walker).with_speed(own.speed);
                (self.crowd.spawn(&self.navigator, agent)?, own)
            }
            (None, None) => return Ok(()),
        };
        let own = news.unwrap_or(old);
        self.client.own = Some((id, own));
        let Self { crowd, navigator, client, pending, .. } = self;
        if (own.walker, own.speed) != (old.walker, old.speed) {
            crowd.order(navigator, id, Order::SetSpeed(own.speed))?;
            crowd.order(navigator, id, Order::SetWalker(own.walker))?;
        }
        let (agent, is_news) = (crowd.agent(id)?, own.answered != old.answered);
        let refusal = own.refusal.filter(|_| is_news);
        let is_walking = matches!(agent.status(), Status::Walking | Status::Searching);
        let end = agent.path().last().unwrap_or(agent.place());
        if own.answered != client.proposals || own.is_predicted {
            return Ok(());
        }
        client.relay(id, [old, own], pending);
        if refusal.is_none() && end == own.place {
            return Ok(());
        }
        // An agent that the server has pushed or sent on a little way walks after it.
        let is_near =
            navigator.grid().lattice().distance(agent.place().column(), own.place.column()) <= 4.0;
        let is_stuck = !is_walking && agent.status() != Status::Idle;
        if refusal.is_none() && is_near && !is_stuck {
            return crowd.go(navigator, id, own.place);
        }
        crowd.order(navigator, id, Order::Stop)?;
        crowd.order(navigator, id, Order::Teleport(own.place))?;
        pending.push(Event::Corrected { place: own.place, refusal });
        Ok(())
    }
}
