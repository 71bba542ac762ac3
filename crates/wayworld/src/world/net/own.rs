//! Keeps a client's own agent, and its events, in step with the server's.

use std::mem::{replace, take};

use super::{Client, Own};
use crate::crowd::{Agent, AgentEvent, AgentEventKind, Order, Status, StuckReason};
use crate::world::Event;
use crate::{Result, World};

/// What the game has been told of its own agent.
#[derive(Debug, Default)]
pub(super) struct Told {
    /// The agent walks after the server's, so the end of its path is not its goal.
    is_following: bool,
    has_arrived: bool,
    stuck: Option<StuckReason>,
}

impl Client {
    /// Whether an event of the client's own crowd is true of the server too, and is news.
    pub(in crate::world) fn passes_on(&mut self, event: &AgentEvent) -> bool {
        let told = &mut self.told;
        match event.kind {
            _ if self.own.is_none_or(|own| own.0 != event.agent) => true,
            AgentEventKind::Arrived => !told.is_following && !replace(&mut told.has_arrived, true),
            AgentEventKind::Stuck(reason) => told.stuck.replace(reason) != Some(reason),
            AgentEventKind::Resumed => !told.is_following && take(&mut told.stuck).is_some(),
            _ => true,
        }
    }

    /// The events that the server's word amounts to, once its agent has left the predicted route.
    fn hear(&mut self, own: &Own, is_level: bool, is_walking: bool) -> [Option<AgentEventKind>; 2] {
        let stuck = own.stuck.map(|reason| match reason {
            StuckReason::Door(door) => {
                self.mirror.door(door).map_or(StuckReason::Unreachable, StuckReason::Door)
            }
            other => other,
        });
        let told = &mut self.told;
        told.is_following |= !is_level || !own.has_arrived;
        told.has_arrived &= own.has_arrived;
        let is_news = replace(&mut told.stuck, stuck) != stuck;
        let is_there = told.is_following && own.has_arrived && is_level && !is_walking;
        [
            is_news.then(|| stuck.map_or(AgentEventKind::Resumed, AgentEventKind::Stuck)),
            (is_there && !replace(&mut told.has_arrived, true)).then_some(AgentEventKind::Arrived),
        ]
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
        let is_level = refusal.is_none() && end == own.place;
        let kinds = client.hear(&own, is_level, is_walking).into_iter().flatten();
        let event =
            |kind| AgentEvent { agent: id, place: own.place, kind, is_short_of_goal: false };
        pending.extend(kinds.map(event).map(Event::Agent));
        if is_level {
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
