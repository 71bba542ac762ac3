//! Carrying out commands.

use super::action::{MANUAL_ATTACK, MOVE_TO, PAUSE, TOGGLE_AUTOMATION};
use super::{Character, CharacterEvent, CharacterId, Characters, Refusal};
use crate::Result;
use crate::interface::bridge::{Source, Stamped, Value};

type Events = Vec<CharacterEvent>;

impl Characters {
    /// Carries out a command or refuses it. Either way it appends at least one event.
    pub fn obey(&mut self, command: &Stamped, events: &mut Vec<CharacterEvent>) {
        let outcome = match command.command().action() {
            TOGGLE_AUTOMATION => self.order_automation(command, events),
            MANUAL_ATTACK => self.order_attack(command, events),
            PAUSE => self.order_pause(command, events),
            MOVE_TO => self.order_move(command, events),
            _ => return events.push(CharacterEvent::Unknown { command: *command }),
        };
        if let Err(reason) = outcome {
            events.push(CharacterEvent::Refused { command: *command, reason });
        }
    }

    /// Whether the player could make a character attack its target now.
    pub fn can_manual_attack(&self, id: CharacterId) -> Result<bool> {
        Ok(self.manual_attack_refusal(id)?.is_none())
    }

    /// Why the player could not.
    pub fn manual_attack_refusal(&self, id: CharacterId) -> Result<Option<Refusal>> {
        let character = self.get(id)?;
        Ok(self.check_manual_attack(id, character, character.target, Source::Ui).err())
    }

    /// Decides for the slot, and again for the command, since what the UI saw is a tick old.
    fn check_manual_attack(
        &self,
        id: CharacterId,
        character: &Character,
        target: Option<CharacterId>,
        source: Source,
    ) -> Result<CharacterId, Refusal> {
        character.check_takes_orders(source)?;
        self.check_attack(id, character, target)
    }

    fn subject(&self, order: &Stamped) -> Result<(CharacterId, &Character), Refusal> {
        let id = order.command().subject().map_or(self.controlled, CharacterId::from_number);
        id.and_then(|id| Some((id, self.find(id)?))).ok_or(Refusal::NoSubject)
    }

    fn order_attack(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        let (id, character) = self.subject(order)?;
        let target = match order.command().payload() {
            None => character.target,
            Some(Value::Int(number)) => CharacterId::from_number(number as u64),
            Some(_) => return Err(Refusal::Payload),
        };
        let target = self.check_manual_attack(id, character, target, order.source())?;
        self.take_over(id);
        self.strike(id, target, events);
        Ok(())
    }

    fn order_move(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        let (id, character) = self.subject(order)?;
        // A command from a recording has not been through a sender's check.
        let (Some(Value::Vector(to)), Ok(())) =
            (order.command().payload(), order.command().check())
        else {
            return Err(Refusal::Payload);
        };
        character.check_takes_orders(order.source())?;
        self.take_over(id);
        events.push(CharacterEvent::MoveOrdered { character: id, to });
        Ok(())
    }

    fn order_automation(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        let (id, character) = self.subject(order)?;
        let enabled = switched(character.automation, order)?;
        if character.scripted && order.source() != Source::Script {
            return Err(Refusal::Scripted);
        }
        self.find_mut(id).ok_or(Refusal::NoSubject)?.set_automation(enabled);
        events.push(CharacterEvent::AutomationSet { character: id, enabled });
        Ok(())
    }

    fn order_pause(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        self.paused = switched(self.paused, order)?;
        events.push(CharacterEvent::PauseSet { paused: self.paused });
        Ok(())
    }

    /// An order is an action, and holds automation off.
    fn take_over(&mut self, id: CharacterId) {
        let ticks = self.settings.override_ticks;
        if let Some(character) = self.find_mut(id) {
            character.acted = true;
            character.lock_ticks = if character.automation { ticks } else { 0 };
        }
    }
}

impl Character {
    pub(super) fn set_automation(&mut self, enabled: bool) {
        if self.automation != enabled {
            (self.automation, self.lock_ticks) = (enabled, 0);
        }
    }

    fn check_takes_orders(&self, source: Source) -> Result<(), Refusal> {
        self.check_able()?;
        match source {
            Source::Script => Ok(()),
            _ if self.scripted => Err(Refusal::Scripted),
            _ if self.automation && !self.soft_override => Err(Refusal::Automated),
            _ => Ok(()),
        }
    }
}

fn switched(is_on: bool, order: &Stamped) -> Result<bool, Refusal> {
    match order.command().payload() {
        None => Ok(!is_on),
        Some(Value::Bool(is_on)) => Ok(is_on),
        Some(_) => Err(Refusal::Payload),
    }
}
