//! The characters, the agents that move them, and the commands that they take.

use std::collections::BTreeMap;

use super::Event;
use crate::base::space::Mark;
use crate::crowd::{AgentId, Crowd, Order};
use crate::interface::bridge::{CommandQueue, Stamped};
use crate::interface::character::{CharacterEvent, CharacterId, Characters};
use crate::navigation::search::Goal;
use crate::{Navigator, Result};

#[derive(Default)]
pub(super) struct Actors {
    pub characters: Characters,
    pub agents: BTreeMap<CharacterId, AgentId>,
    pub queue: CommandQueue,
    /// The events that have yet to be [passed on](Self::pass_on_events).
    events: Vec<CharacterEvent>,
}

impl Actors {
    pub(super) fn new(mut characters: Characters, mark: Mark) -> Self {
        characters.mark = mark;
        Self { characters, ..Self::default() }
    }

    /// The agent that a character is, unless one of the two has been removed.
    pub(super) fn agent_of(&self, character: CharacterId, crowd: &Crowd) -> Option<AgentId> {
        self.characters.get(character).ok()?;
        crowd.agent(*self.agents.get(&character)?).ok().map(|agent| agent.id())
    }

    pub(super) fn obey(&mut self, commands: &[Stamped]) {
        commands.iter().for_each(|command| self.characters.obey(command, &mut self.events));
    }

    pub(super) fn update(&mut self, has_own_combat: bool) {
        if !has_own_combat {
            self.characters.act(&mut self.events);
        }
        self.characters.escalate(&mut self.events);
    }

    /// Moves the events to `out`. Also gives move orders to the characters' agents, and stops the
    /// agents of defeated characters.
    pub(super) fn pass_on_events(
        &mut self,
        crowd: &mut Crowd,
        navigator: &Navigator,
        out: &mut Vec<Event>,
    ) {
        for event in std::mem::take(&mut self.events) {
            let ordered = match event {
                CharacterEvent::MoveOrdered { character, to, .. } => self
                    .agent_of(character, crowd)
                    .map(|agent| crowd.go(navigator, agent, Goal::closest(to))),
                CharacterEvent::Defeated { character, .. } => (self.agent_of(character, crowd))
                    .map(|agent| crowd.order(navigator, agent, Order::Stop)),
                _ => None,
            };
            out.push(Event::Character(event));
            out.extend(ordered.and_then(Result::err).map(Event::Failed));
        }
    }
}
