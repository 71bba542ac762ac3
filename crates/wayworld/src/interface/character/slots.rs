//! Shows a character to the UI, in the slots of the `character.control` namespace.

use self::Getter::{Bool, Int};
use super::{Character, CharacterId, Characters, Pool, Refusal};
use crate::Result;
use crate::interface::bridge::{Bridge, Provider, Schema, Slot, SlotType};

const NAMESPACE: &str = "character.control";
const FIRST_ID: u32 = 256;

/// The character that a block of slots shows.
struct Shown<'a> {
    character: &'a Character,
    target: Option<&'a Character>,
    /// Why the player can't make it attack.
    refusal: Option<Refusal>,
}

impl Shown<'_> {
    fn target_health(&self) -> Pool {
        self.target.map_or(Pool::full(0), |target| target.health)
    }

    /// The whole length of the running cooldown, or else of the next one.
    fn cooldown_total(&self) -> u32 {
        let Character { cooldown, cooldown_total, attack, .. } = *self.character;
        if cooldown > 0 { cooldown_total } else { attack.cooldown_ticks }
    }

    fn action_code(&self) -> u32 {
        match self.target {
            _ if !self.character.is_alive() => 0,    // Dead.
            None => 2,                               // Idle.
            Some(target) if !target.is_alive() => 4, // Target defeated.
            _ if self.character.cooldown > 0 => 3,   // Attacking.
            _ => 1,                                  // Ready.
        }
    }

    fn block_reason_code(&self) -> u32 {
        match self.refusal {
            None => 0,
            Some(Refusal::Cooldown) => 1,
            Some(Refusal::Stamina) => 2,
            Some(Refusal::Mana) => 3,
            Some(_) => 4,
        }
    }
}

/// How a slot's value is read from a character.
#[derive(Clone, Copy)]
enum Getter {
    Bool(fn(&Shown) -> bool),
    Int(fn(&Shown) -> u32),
}

/// Each slot's name and getter. Its place in the list gives its id, so new slots go at the end.
const SLOTS: &[(&str, Getter)] = &[
    ("visible", Bool(|_| true)),
    ("automation_enabled", Bool(|it| it.character.automation)),
    ("controller_owner", Int(|it| it.character.controller() as u32)),
    ("lock_ticks_remaining", Int(|it| it.character.lock_ticks)),
    ("player_health_current", Int(|it| it.character.health.current)),
    ("player_health_max", Int(|it| it.character.health.max)),
    ("enemy_health_current", Int(|it| it.target_health().current)),
    ("enemy_health_max", Int(|it| it.target_health().max)),
    ("action_code", Int(|it| it.action_code())),
    ("block_reason_code", Int(|it| it.block_reason_code())),
    ("cooldown_ticks_remaining", Int(|it| it.character.cooldown)),
    ("cooldown_ticks_total", Int(|it| it.cooldown_total())),
    ("stamina_current", Int(|it| it.character.stamina.current)),
    ("stamina_max", Int(|it| it.character.stamina.max)),
    ("mana_current", Int(|it| it.character.mana.current)),
    ("mana_max", Int(|it| it.character.mana.max)),
    ("can_manual_attack", Bool(|it| it.refusal.is_none())),
    ("escalation_flags", Int(|it| it.character.escalation.flags())),
    ("escalation_severity", Int(|it| it.character.escalation.severity().map_or(0, |s| s as u32))),
];

/// A getter with the slot that it fills.
#[derive(Clone, Copy, Debug)]
enum Binding {
    Bool(Slot<bool>, fn(&Shown) -> bool),
    Int(Slot<i64>, fn(&Shown) -> u32),
}

/// Shows one character at a time in a block of slots. The default block is `character.control`:
///
/// | Id | Name | Holds |
/// |---|---|---|
/// | 256 | `visible` | Whether a character is shown |
/// | 257 | `automation_enabled` | Whether its automation is on |
/// | 258 | `controller_owner` | 0 AI, 1 player, 2 script |
/// | 259 | `lock_ticks_remaining` | Ticks until automation takes over again |
/// | 260, 261 | `player_health_current`, `player_health_max` | Its health |
/// | 262, 263 | `enemy_health_current`, `enemy_health_max` | Its target's health, or 0 |
/// | 264 | `action_code` | 0 dead, 1 ready, 2 no target, 3 cooling down, 4 target defeated |
/// | 265 | `block_reason_code` | Why the player can't make it attack: 0 nothing, 1 cooldown, 2 stamina, 3 mana, 4 any other reason, which takes precedence |
/// | 266, 267 | `cooldown_ticks_remaining`, `cooldown_ticks_total` | Its cooldown |
/// | 268, 269 | `stamina_current`, `stamina_max` | Its stamina |
/// | 270, 271 | `mana_current`, `mana_max` | Its mana |
/// | 272 | `can_manual_attack` | Whether the player can make it attack |
/// | 273 | `escalation_flags` | The sum of its [alerts'](super::Alert) bits |
/// | 274 | `escalation_severity` | Their highest [severity](super::Severity), or 0 with no alert |
///
/// Slots 256, 257 and 272 are bools, and the rest are ints.
#[derive(Clone, Debug)]
pub struct CharacterSlots {
    bindings: Vec<Binding>,
    shown: Option<CharacterId>,
}

impl CharacterSlots {
    /// The `character.control` namespace, from id 256.
    pub fn provider() -> Provider {
        Self::provider_in(NAMESPACE, FIRST_ID)
    }

    /// A character's slots in another namespace and block of ids, to show a second character.
    pub fn provider_in(namespace: &str, first_id: u32) -> Provider {
        let provider = Provider::new(namespace, first_id);
        (0..).zip(SLOTS).fold(provider, |provider, (offset, &(name, getter))| {
            let slot_type = match getter {
                Bool(_) => SlotType::Bool,
                Int(_) => SlotType::Int,
            };
            provider.with_slot(first_id.saturating_add(offset), name, slot_type)
        })
    }

    /// Finds the slots in a schema that was built with [`provider`](Self::provider).
    pub fn new(schema: &Schema) -> Result<Self> {
        Self::new_in(schema, NAMESPACE)
    }

    /// Finds the slots in a schema that was built with [`provider_in`](Self::provider_in).
    pub fn new_in(schema: &Schema, namespace: &str) -> Result<Self> {
        let bind = |&(name, getter): &(&str, Getter)| {
            let path = format!("{namespace}.{name}");
            Ok(match getter {
                Bool(read) => Binding::Bool(schema.slot(&path)?, read),
                Int(read) => Binding::Int(schema.slot(&path)?, read),
            })
        };
        Ok(Self { bindings: SLOTS.iter().map(bind).collect::<Result<_>>()?, shown: None })
    }

    /// Writes `subject` for the next publish. If it is not the one last written, every slot
    /// counts as changed. With none, or one that has been despawned, all are false or 0.
    pub fn write(
        &mut self,
        characters: &Characters,
        subject: Option<CharacterId>,
        bridge: &mut Bridge,
    ) -> Result<()> {
        let subject = subject.filter(|&id| characters.find(id).is_some());
        let show = |id| -> Result<_> {
            let (character, refusal) = (characters.get(id)?, characters.manual_attack_refusal(id)?);
            Ok(Shown { character, target: characters.target_of(character), refusal })
        };
        let shown = subject.map(show).transpose()?;
        let (shown, is_new) = (shown.as_ref(), subject != self.shown);
        for binding in &self.bindings {
            match *binding {
                Binding::Bool(slot, read) => bridge.set(slot, shown.is_some_and(read))?,
                Binding::Int(slot, read) => bridge.set(slot, shown.map_or(0, read).into())?,
            }
            match *binding {
                _ if !is_new => {}
                Binding::Bool(slot, _) => bridge.refresh(slot)?,
                Binding::Int(slot, _) => bridge.refresh(slot)?,
            }
        }
        self.shown = subject;
        Ok(())
    }
}
