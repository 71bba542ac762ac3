//! The characters, their agents, and the commands that they take.

use std::collections::BTreeMap;

use super::save::{Inputs, Op};
use super::{Event, World};
use crate::Result;
use crate::base::space::Mark;
use crate::crowd::{AgentId, Order};
use crate::interface::bridge::CommandQueue;
use crate::interface::character::{
    Character, CharacterChange, CharacterEvent, CharacterId, Characters,
};
use crate::navigation::search::Goal;

#[derive(Default)]
pub(super) struct Cast {
    pub characters: Characters,
    pub agents: BTreeMap<CharacterId, AgentId>,
    pub queue: CommandQueue,
    events: Vec<CharacterEvent>,
}

impl Cast {
    pub(super) fn new(mark: Mark) -> Self {
        let mut cast = Self::default();
        cast.characters.mark = mark;
        cast
    }
}

impl World {
    /// Adds a character, which may be an agent: a command to move then sends that agent.
    ///
    /// # Errors
    /// The character makes no sense, or the agent has been removed.
    pub fn spawn_character(
        &mut self,
        character: Character,
        agent: Option<AgentId>,
    ) -> Result<CharacterId> {
        agent.map(|agent| self.crowd.agent(agent)).transpose()?;
        let id = self.cast.characters.spawn(character.clone())?;
        self.log(|| Op::Character(CharacterChange::Spawn(character)));
        self.set_agent(id, agent).map(|()| id)
    }

    /// Takes a character out of the world. Its agent stays.
    ///
    /// # Errors
    /// It has been despawned already.
    pub fn despawn_character(&mut self, id: CharacterId) -> Result<()> {
        self.change_characters(CharacterChange::Despawn(id)).map(drop)
    }

    /// Changes a character or all of them, as [`Characters::apply`] does.
    ///
    /// # Errors
    /// As there.
    pub fn change_characters(&mut self, change: CharacterChange) -> Result<Option<CharacterId>> {
        let made = self.cast.characters.apply(&change)?;
        if let CharacterChange::Despawn(id) = change {
            self.cast.agents.remove(&id);
        }
        self.log(|| Op::Character(change));
        Ok(made)
    }

    /// Sets the agent that a character is, if any.
    ///
    /// # Errors
    /// One of them has been removed.
    pub fn set_agent(&mut self, character: CharacterId, agent: Option<AgentId>) -> Result<()> {
        self.cast.characters.get(character)?;
        match agent {
            Some(agent) => self.cast.agents.insert(character, self.crowd.agent(agent)?.id()),
            None => self.cast.agents.remove(&character),
        };
        self.log(|| Op::SetAgent(character, agent));
        Ok(())
    }

    /// The agent that a character is.
    pub fn agent_of(&self, character: CharacterId) -> Option<AgentId> {
        self.cast.characters.get(character).ok()?;
        self.crowd.agent(*self.cast.agents.get(&character)?).ok().map(|agent| agent.id())
    }

    /// The characters.
    pub fn characters(&self) -> &Characters {
        &self.cast.characters
    }

    pub(super) fn obey_commands(&mut self, logged: Option<&Inputs>) {
        let Cast { characters, queue, events, .. } = &mut self.cast;
        if logged.is_none() {
            queue.drain(self.tick, &mut self.inputs.commands);
        }
        let commands = &logged.unwrap_or(&self.inputs).commands;
        commands.iter().for_each(|command| characters.obey(command, events));
        self.crowd.set_paused(characters.is_paused());
        self.heed_characters();
    }

    pub(super) fn act(&mut self) {
        let Cast { characters, events, .. } = &mut self.cast;
        characters.act(events);
        characters.escalate(events);
        self.heed_characters();
    }

    /// Sends off the agents of those who were ordered to move, and stops those of the fallen.
    fn heed_characters(&mut self) {
        let mut events = std::mem::take(&mut self.cast.events);
        for event in events.drain(..) {
            let ordered = match event {
                CharacterEvent::MoveOrdered { character, to, .. } => {
                    self.send_agent(character, Some(to))
                }
                CharacterEvent::Defeated { character, .. } => self.send_agent(character, None),
                _ => Ok(()),
            };
            self.pending.push(Event::Character(event));
            self.report(ordered);
        }
        self.cast.events = events;
    }

    fn send_agent(&mut self, character: CharacterId, to: Option<[f64; 3]>) -> Result<()> {
        let Some(agent) = self.agent_of(character) else { return Ok(()) };
        let Some(to) = to else { return self.crowd.order(&self.navigator, agent, Order::Stop) };
        let floor = self.navigator.snap(self.crowd.agent(agent)?.walker(), to).ok().flatten();
        let place = floor.map_or_else(|| self.navigator.grid().place_at(to), Ok)?;
        self.crowd.go(&self.navigator, agent, Goal::closest(place))
    }
}
