//! All characters, and the three phases of their tick: `obey`, `act` and `escalate`.

use super::action::{MANUAL_ATTACK, MOVE_TO, PAUSE, TOGGLE_AUTOMATION};
use super::id::check_count;
use super::sheet::Controller;
use super::{Character, CharacterChange, CharacterEvent, CharacterId, CharacterSettings, Refusal};
use crate::base::arena::Arena;
use crate::base::space::Mark;
use crate::interface::bridge::{Source, Stamped, Value};
use crate::{Error, Result};

type Events = Vec<CharacterEvent>;

/// Every character of a world, up to 1,048,576. The same calls give the same ids, state and events
/// on any platform, so logging the [`CharacterChange`]s and commands is enough for a replay.
///
/// Serializing stores all of it, and deserializing checks it. Its `Hash` writes only `u32`s and
/// `u64`s, so that it can agree across platforms.
///
/// ```
/// use wayworld::character::{Character, Characters, Vital};
///
/// let (mut characters, mut events) = (Characters::default(), Vec::new());
/// let troll = characters.spawn(Character::default())?;
/// characters.spawn(Character::default().with_target(troll).with_automation(true))?;
/// characters.act(&mut events);
/// assert_eq!(characters.get(troll)?.vital(Vital::Health).current(), 90);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Characters {
    pub(super) settings: CharacterSettings,
    pub(super) paused: bool,
    pub(super) controlled: Option<CharacterId>,
    pub(super) roster: Arena<Character>,
    /// Tells this world's ids from another's.
    pub(crate) mark: Mark,
}

impl Default for Characters {
    fn default() -> Self {
        let (settings, roster) = Default::default();
        Self { settings, paused: false, controlled: None, roster, mark: Mark::fresh() }
    }
}

impl Characters {
    /// No characters, with these settings.
    pub fn new(settings: CharacterSettings) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings, ..Self::default() })
    }

    /// Adds a character. After an error, the next id is what it would have been.
    pub fn spawn(&mut self, character: Character) -> Result<CharacterId> {
        let handle = self.roster.next_handle();
        check_count(handle.index as usize + 1)?;
        let id = CharacterId::new(handle, self.mark);
        character.check(id).map_err(|error| error.within("new character"))?;
        self.check_exists(character.target)?;
        self.roster.insert(character);
        Ok(id)
    }

    /// Removes a character. Those that fought it have no target from now on.
    pub fn despawn(&mut self, id: CharacterId) -> Result<()> {
        self.get(id)?;
        self.roster.remove(id.handle(), "character")?;
        if id.generation() == u32::MAX {
            self.roster.retire_last_removed();
        }
        self.controlled.take_if(|controlled| *controlled == id);
        Ok(())
    }

    /// Makes a change. A spawn returns the new id. After an error, nothing has changed.
    pub fn apply(&mut self, change: &CharacterChange) -> Result<Option<CharacterId>> {
        use CharacterChange as Change;
        match *change {
            Change::Spawn(ref character) => return self.spawn(character.clone()).map(Some),
            Change::Despawn(id) => self.despawn(id)?,
            Change::SetVital(id, vital, pool) => self.edit(id, |it| *it.vital_mut(vital) = pool)?,
            Change::AddVital(id, vital, by) => self.edit(id, |it| it.vital_mut(vital).add(by))?,
            Change::SetAttack(id, attack) => self.edit(id, |it| it.attack = attack)?,
            Change::SetCooldown(id, remaining, total) => {
                self.edit(id, |it| (it.cooldown, it.cooldown_total) = (remaining, total))?;
            }
            Change::SetTarget(id, target) => {
                self.check_exists(target)?;
                self.edit(id, |it| it.target = target)?;
            }
            Change::SetBoss(id, on) => self.edit(id, |it| it.boss = on)?,
            Change::SetAutomation(id, on) => self.edit(id, |it| it.set_automation(on))?,
            Change::SetSoftOverride(id, on) => self.edit(id, |it| it.soft_override = on)?,
            Change::SetScripted(id, on) => self.edit(id, |it| it.scripted = on)?,
            Change::SetBlocked(id, on) => self.edit(id, |it| it.blocked = on)?,
            Change::NoteAction(id) => self.edit(id, |it| it.acted = true)?,
            Change::SetControlled(id) => {
                self.check_exists(id)?;
                self.controlled = id;
            }
            Change::SetPaused(paused) => self.paused = paused,
            Change::SetSettings(ref settings) => {
                settings.check()?;
                self.settings = settings.clone();
            }
        }
        Ok(None)
    }

    /// The character with this id.
    pub fn get(&self, id: CharacterId) -> Result<&Character> {
        self.find(id).ok_or_else(|| stale(id))
    }

    /// Every character, in the order in which they act.
    pub fn iter(&self) -> impl Iterator<Item = (CharacterId, &Character)> {
        self.roster.iter().map(|(handle, it)| (CharacterId::new(handle, self.mark), it))
    }

    /// The player's character, which takes the commands that name no subject.
    pub fn controlled(&self) -> Option<CharacterId> {
        self.controlled
    }

    /// Whether attacks, recovery and every count of ticks are on hold.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether the player could make a character attack its target now.
    pub fn can_manual_attack(&self, id: CharacterId) -> Result<bool> {
        Ok(self.manual_attack_refusal(id)?.is_none())
    }

    /// Why the player could not make a character attack its target now.
    pub fn manual_attack_refusal(&self, id: CharacterId) -> Result<Option<Refusal>> {
        let character = self.get(id)?;
        Ok(self.check_attack(id, character, character.target, Source::Ui).err())
    }

    /// Carries out a command or refuses it. Either way it appends at least one event.
    ///
    /// A character takes an order to move or attack if it is alive and not blocked, and either its
    /// automation is off or its soft override is on. Commands from [`Source::Script`] ignore
    /// automation, and a scripted character takes no others.
    ///
    /// An attack also needs a living target, no cooldown, and enough stamina and mana. A pause
    /// stops attacks, but orders to move are still accepted. Range is never checked, so the game
    /// must set and clear targets.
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

    /// Lets automated characters attack, one after another, then counts down cooldowns and lets
    /// vitals recover. Call it once a tick, after commands. A game with its own combat need not.
    pub fn act(&mut self, events: &mut Vec<CharacterEvent>) {
        if self.paused {
            return;
        }
        for index in self.indices() {
            if let Some((id, character)) = self.at(index)
                && character.controller() == Controller::Ai
                && let Ok(target) =
                    self.check_attack(id, character, character.target, Source::Script)
            {
                self.attack(id, target, events);
            }
        }
        for index in self.indices() {
            let handle = self.roster.handle_at(index);
            self.roster.find_mut(handle).into_iter().for_each(Character::recover);
        }
    }

    /// Counts a tick of idleness and combat, and updates every character's alerts. Call it once a
    /// tick, after [`act`](Self::act) and before writing slots.
    pub fn escalate(&mut self, events: &mut Vec<CharacterEvent>) {
        for index in self.indices() {
            let Some((id, character)) = self.at(index) else { continue };
            let foe =
                self.target_of(character).filter(|foe| foe.is_alive() && character.is_alive());
            let (is_in_combat, fights_boss) = (foe.is_some(), foe.is_some_and(|foe| foe.boss));
            let Some(character) = self.roster.find_mut(id.handle()) else { continue };
            character.count_ticks(u32::from(!self.paused), is_in_combat);
            let escalation = character.find_alerts(fights_boss, &self.settings);
            if std::mem::replace(&mut character.escalation, escalation) != escalation {
                events.push(CharacterEvent::Escalated { character: id, escalation });
            }
        }
    }

    pub(super) fn find(&self, id: CharacterId) -> Option<&Character> {
        self.roster.find(id.handle()).filter(|_| self.mark.admits(id.mark))
    }

    pub(super) fn target_of(&self, character: &Character) -> Option<&Character> {
        self.find(character.target?)
    }

    fn find_mut(&mut self, id: CharacterId) -> Option<&mut Character> {
        self.roster.find_mut(id.handle()).filter(|_| self.mark.admits(id.mark))
    }

    /// Every index of the roster, vacant or not, for loops that change characters as they go.
    fn indices(&self) -> std::ops::Range<u32> {
        0..self.roster.parts().0.len() as u32
    }

    fn at(&self, index: u32) -> Option<(CharacterId, &Character)> {
        let handle = self.roster.handle_at(index);
        self.roster.find(handle).map(|character| (CharacterId::new(handle, self.mark), character))
    }

    pub(super) fn check_exists(&self, id: Option<CharacterId>) -> Result<()> {
        id.map_or(Ok(()), |id| self.get(id).map(drop))
    }

    /// Edits a copy of a character, and keeps the copy if it is valid.
    fn edit(&mut self, id: CharacterId, edit: impl FnOnce(&mut Character)) -> Result<()> {
        let character = self.find_mut(id).ok_or_else(|| stale(id))?;
        let mut edited = character.clone();
        edit(&mut edited);
        edited.check(id).map_err(|error| error.within(id))?;
        *character = edited;
        Ok(())
    }

    /// The rules for every attack. Returns the target. Automation has the rights of a script.
    fn check_attack(
        &self,
        id: CharacterId,
        character: &Character,
        target: Option<CharacterId>,
        source: Source,
    ) -> Result<CharacterId, Refusal> {
        character.check_takes_orders(source)?;
        let is_foe =
            |&foe: &CharacterId| foe != id && self.find(foe).is_some_and(Character::is_alive);
        match target.filter(is_foe) {
            _ if self.paused => Err(Refusal::Paused),
            None => Err(Refusal::NoTarget),
            _ if character.cooldown > 0 => Err(Refusal::Cooldown),
            _ if character.stamina.current < character.attack.stamina_cost => Err(Refusal::Stamina),
            _ if character.mana.current < character.attack.mana_cost => Err(Refusal::Mana),
            Some(target) => Ok(target),
        }
    }

    /// Carries out an attack that has passed [`Self::check_attack`], so both characters exist.
    fn attack(&mut self, attacker: CharacterId, target: CharacterId, events: &mut Events) {
        let damage = self.find_mut(attacker).map_or(0, |it| it.start_attack(target));
        let Some(victim) = self.find_mut(target) else { return };
        let damage = damage.min(victim.health.current);
        victim.health.current -= damage;
        events.push(CharacterEvent::Attacked { attacker, target, damage });
        if !victim.is_alive() {
            events.push(CharacterEvent::Defeated { character: target, by: attacker });
        }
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
        let target = self.check_attack(id, character, target, order.source())?;
        self.note_order(id);
        self.attack(id, target, events);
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
        self.note_order(id);
        events.push(CharacterEvent::MoveOrdered { character: id, to });
        Ok(())
    }

    fn order_automation(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        let (id, character) = self.subject(order)?;
        let enabled = toggled(character.automation, order)?;
        if character.scripted && order.source() != Source::Script {
            return Err(Refusal::Scripted);
        }
        self.find_mut(id).ok_or(Refusal::NoSubject)?.set_automation(enabled);
        events.push(CharacterEvent::AutomationSet { character: id, enabled });
        Ok(())
    }

    fn order_pause(&mut self, order: &Stamped, events: &mut Events) -> Result<(), Refusal> {
        if order.source() == Source::Network {
            return Err(Refusal::Remote);
        }
        self.paused = toggled(self.paused, order)?;
        events.push(CharacterEvent::PauseSet { paused: self.paused });
        Ok(())
    }

    /// Counts an order as an action, and suspends automation.
    fn note_order(&mut self, id: CharacterId) {
        let ticks = self.settings.override_ticks;
        if let Some(character) = self.find_mut(id) {
            character.acted = true;
            character.lock_ticks = if character.automation { ticks } else { 0 };
        }
    }
}

/// A switch's state after a command: its bool payload, or without one the opposite of `is_on`.
fn toggled(is_on: bool, order: &Stamped) -> Result<bool, Refusal> {
    match order.command().payload() {
        None => Ok(!is_on),
        Some(Value::Bool(is_on)) => Ok(is_on),
        Some(_) => Err(Refusal::Payload),
    }
}

fn stale(id: CharacterId) -> Error {
    Error::stale(format!("{id} has been despawned, or is of another world"))
}
