//! The `character.control` namespace.

use super::{Activity, Character, CharacterId, Characters, Pool, Refusal};
use crate::Result;
use crate::interface::bridge::{Bridge, Provider, Schema, Slot, SlotType};

const NAMESPACE: &str = "character.control";
const FIRST_ID: u32 = 256;

/// What the slots are read from.
struct Panel<'a> {
    own: &'a Character,
    enemy_health: Pool,
    activity: Activity,
    refusal: Option<Refusal>,
}

#[derive(Clone, Copy)]
enum Field {
    Bool(fn(&Panel) -> bool),
    Int(fn(&Panel) -> u32),
}

/// A slot's place in the list gives its id, so new ones go at the end.
const FIELDS: &[(&str, Field)] = &[
    ("visible", Field::Bool(|_| true)),
    ("automation_enabled", Field::Bool(|panel| panel.own.automation)),
    ("controller_owner", Field::Int(|panel| panel.own.controller() as u32)),
    ("lock_ticks_remaining", Field::Int(|panel| panel.own.lock_ticks)),
    ("player_health_current", Field::Int(|panel| panel.own.health.current)),
    ("player_health_max", Field::Int(|panel| panel.own.health.max)),
    ("enemy_health_current", Field::Int(|panel| panel.enemy_health.current)),
    ("enemy_health_max", Field::Int(|panel| panel.enemy_health.max)),
    ("action_code", Field::Int(|panel| panel.activity as u32)),
    ("block_reason_code", Field::Int(|panel| panel.refusal.map_or(0, Refusal::code))),
    ("cooldown_ticks_remaining", Field::Int(|panel| panel.own.cooldown)),
    ("cooldown_ticks_total", Field::Int(|panel| panel.own.cooldown_total_ticks())),
    ("stamina_current", Field::Int(|panel| panel.own.stamina.current)),
    ("stamina_max", Field::Int(|panel| panel.own.stamina.max)),
    ("mana_current", Field::Int(|panel| panel.own.mana.current)),
    ("mana_max", Field::Int(|panel| panel.own.mana.max)),
    ("can_manual_attack", Field::Bool(|panel| panel.refusal.is_none())),
    ("escalation_flags", Field::Int(|panel| panel.own.escalation.flags())),
    (
        "escalation_severity",
        Field::Int(|panel| panel.own.escalation.severity().map_or(0, |s| s as u32)),
    ),
];

#[derive(Clone, Copy, Debug)]
enum Binding {
    Bool(Slot<bool>, fn(&Panel) -> bool),
    Int(Slot<i64>, fn(&Panel) -> u32),
}

/// Shows one character at a time in a block of slots.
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

    /// The same slots in another namespace and block, to show a second character.
    pub fn provider_in(namespace: &str, first_id: u32) -> Provider {
        let provider = Provider::new(namespace, first_id);
        (0..).zip(FIELDS).fold(provider, |provider, (offset, &(name, field))| {
            let slot_type = match field {
                Field::Bool(_) => SlotType::Bool,
                Field::Int(_) => SlotType::Int,
            };
            provider.with_slot(first_id.saturating_add(offset), name, slot_type)
        })
    }

    /// Finds the slots in a schema that was built with [`provider`](Self::provider).
    pub fn new(schema: &Schema) -> Result<Self> {
        Self::new_in(schema, NAMESPACE)
    }

    /// The same for [`provider_in`](Self::provider_in).
    pub fn new_in(schema: &Schema, namespace: &str) -> Result<Self> {
        let bind = |&(name, field): &(&str, Field)| {
            let path = format!("{namespace}.{name}");
            Ok(match field {
                Field::Bool(read) => Binding::Bool(schema.slot(&path)?, read),
                Field::Int(read) => Binding::Int(schema.slot(&path)?, read),
            })
        };
        Ok(Self { bindings: FIELDS.iter().map(bind).collect::<Result<_>>()?, shown: None })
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
        let panel = subject.map(|id| Panel::of(characters, id)).transpose()?;
        let (panel, is_rebound) = (panel.as_ref(), subject != self.shown);
        for binding in &self.bindings {
            match *binding {
                Binding::Bool(slot, read) => bridge.set(slot, panel.is_some_and(read))?,
                Binding::Int(slot, read) => bridge.set(slot, panel.map_or(0, read).into())?,
            }
            match *binding {
                _ if !is_rebound => {}
                Binding::Bool(slot, _) => bridge.refresh(slot)?,
                Binding::Int(slot, _) => bridge.refresh(slot)?,
            }
        }
        self.shown = subject;
        Ok(())
    }
}

impl<'a> Panel<'a> {
    fn of(characters: &'a Characters, id: CharacterId) -> Result<Self> {
        let own = characters.get(id)?;
        Ok(Self {
            own,
            enemy_health: characters.find_target(own.target).map_or(Pool::full(0), |it| it.health),
            activity: characters.activity(id)?,
            refusal: characters.manual_attack_refusal(id)?,
        })
    }
}
