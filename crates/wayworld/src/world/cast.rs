//! The characters, their agents, and the bridge that shows them and takes commands for them.

use std::collections::BTreeMap;

use super::save::{Inputs, Op};
use super::{Event, World};
use crate::Result;
use crate::bridge::{
    Bridge, CommandQueue, CommandSender, Provider, Reader, Schema, Slot, SlotValue, Source,
};
use crate::bridge::{Value, WorldFigures, WorldSlots};
use crate::character::{
    Character, CharacterChange, CharacterEvent, CharacterId, CharacterSlots, Characters,
};
use crate::crowd::{AgentId, Order};
use crate::search::Goal;
use crate::space::Mark;

pub(super) struct Cast {
    pub characters: Characters,
    pub agents: BTreeMap<CharacterId, AgentId>,
    pub queue: CommandQueue,
    bridge: Bridge,
    slots: (CharacterSlots, WorldSlots),
    /// The world's figures are counted only once someone may be reading them.
    has_readers: bool,
    /// The searches that there had been by the end of the last tick.
    searches: Option<u64>,
    events: Vec<CharacterEvent>,
}

impl Cast {
    pub(super) fn new(providers: &[Provider], heartbeat: u64, mark: Mark) -> Result<Self> {
        let own = [CharacterSlots::provider(), WorldSlots::provider()];
        let schema = Schema::build(own.into_iter().chain(providers.iter().cloned()))?;
        let (agents, queue, searches, events) = Default::default();
        let mut characters = Characters::default();
        characters.mark = mark;
        let slots = (CharacterSlots::new(&schema)?, WorldSlots::new(&schema)?);
        let bridge = Bridge::new(schema).with_heartbeat(heartbeat);
        Ok(Self { characters, agents, queue, bridge, slots, has_readers: false, searches, events })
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

    /// A new reader of the bridge's slots, for any thread.
    pub fn reader(&mut self) -> Reader {
        self.cast.has_readers = true;
        self.cast.bridge.reader()
    }

    /// Sends commands from any thread. The next tick stamps them and carries them out.
    pub fn sender(&self, source: Source) -> CommandSender {
        self.cast.queue.sender(source)
    }

    /// The bridge's slots: those of the controlled character, of the world and of the game.
    pub fn schema(&self) -> &Schema {
        self.cast.bridge.schema()
    }

    /// Writes a slot of the game's own, to be published by the next tick. No save holds it.
    ///
    /// # Errors
    /// The slot is of another schema, or the value is not finite.
    pub fn set_slot<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.cast.bridge.set(slot, value)
    }

    /// The same by id, for callers that learn types as they run.
    ///
    /// # Errors
    /// There is no such slot, or the value is of another type or not finite.
    pub fn set_slot_value(&mut self, id: u32, value: Value) -> Result<()> {
        self.cast.bridge.set_value(id, value)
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

    pub(super) fn publish(&mut self) {
        let figures = self.cast.has_readers.then(|| self.count());
        let Cast { characters, bridge, slots, .. } = &mut self.cast;
        let written = slots.0.write(characters, characters.controlled(), bridge);
        let written =
            written.and(figures.map_or(Ok(()), |figures| slots.1.write(&figures, bridge)));
        bridge.publish(self.tick);
        self.report(written);
    }

    fn count(&mut self) -> WorldFigures {
        let (navigator, stats, chunks) =
            (&self.navigator, self.crowd.stats(), self.sight.streamer.stats());
        WorldFigures {
            tick: self.tick,
            regions_loaded: navigator.loaded_regions().count() as u64,
            regions_loading: navigator.pending_loads() as u64,
            region_bytes: navigator.loaded_bytes(),
            agents: stats.agents as u64,
            agents_walking: stats.walking as u64,
            agents_waiting: stats.waiting as u64,
            agents_stuck: stats.stuck as u64,
            arrivals: stats.arrivals,
            searches: stats.searches
                - self.cast.searches.replace(stats.searches).unwrap_or(stats.searches),
            searches_pending: stats.searching as u64,
            chunks_loaded: chunks.chunks as u64,
            chunks_drawn: chunks.drawn as u64,
            chunks_requested: chunks.in_flight as u64,
            props: self.sight.props as u64,
        }
    }
}
