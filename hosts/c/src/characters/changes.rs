//! What the game can do to characters.

use wayworld::character::{
    Alert, CharacterChange, CharacterId, CharacterSettings, Severity, Vital,
};

use super::{WwAttack, WwPool, WwSeverity};
use crate::boundary::*;
use crate::world::WwWorld;

/// One of a character's three pools.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwVital {
    /// The character is alive while this is above 0.
    Health,
    /// Spent on attacks.
    Stamina,
    /// Spent on attacks.
    Mana,
}

impl From<WwVital> for Vital {
    fn from(vital: WwVital) -> Self {
        match vital {
            WwVital::Health => Self::Health,
            WwVital::Stamina => Self::Stamina,
            WwVital::Mana => Self::Mana,
        }
    }
}

/// Something that is on or off for each character.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwSwitch {
    /// Fighting it raises an alert.
    Boss,
    /// It attacks its target by itself.
    Automation,
    /// It takes orders while automated.
    SoftOverride,
    /// Only scripts command it, as in a cutscene.
    Scripted,
    /// It is kept from attacking and moving, as when stunned.
    Blocked,
}
codes!(WwVital::Mana, WwSwitch::Blocked, WwSeverity::None);

/// When alerts are raised. Each number is -1 by default, which leaves the choice to Wayworld.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCharacterSettings {
    pub size: u32,
    /// At or below this, health is low.
    pub low_health_percent: i32,
    /// At or below this, health is critical.
    pub critical_health_percent: i32,
    /// After this long without an action, a character is idle.
    pub idle_ticks: i32,
    /// After this long, combat is long.
    pub long_combat_ticks: i32,
    /// An order holds automation off for this long.
    pub override_ticks: i32,
    /// That of the alert `idle`. By default it is none, which keeps Wayworld's.
    pub idle_severity: MaybeUninit<WwSeverity>,
    /// That of the alert `low_health`. By default it is none, which keeps Wayworld's.
    pub low_health_severity: MaybeUninit<WwSeverity>,
    /// That of the alert `critical_health`. By default it is none, which keeps Wayworld's.
    pub critical_health_severity: MaybeUninit<WwSeverity>,
    /// That of the alert `long_combat`. By default it is none, which keeps Wayworld's.
    pub long_combat_severity: MaybeUninit<WwSeverity>,
    /// That of the alert `boss`. By default it is none, which keeps Wayworld's.
    pub boss_severity: MaybeUninit<WwSeverity>,
    /// That of the alert `resource_depleted`. By default it is none, which keeps Wayworld's.
    pub resource_depleted_severity: MaybeUninit<WwSeverity>,
}

impl Default for WwCharacterSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            low_health_percent: -1,
            critical_health_percent: -1,
            idle_ticks: -1,
            long_combat_ticks: -1,
            override_ticks: -1,
            idle_severity: MaybeUninit::new(WwSeverity::None),
            low_health_severity: MaybeUninit::new(WwSeverity::None),
            critical_health_severity: MaybeUninit::new(WwSeverity::None),
            long_combat_severity: MaybeUninit::new(WwSeverity::None),
            boss_severity: MaybeUninit::new(WwSeverity::None),
            resource_depleted_severity: MaybeUninit::new(WwSeverity::None),
        }
    }
}

impl WwWorld {
    fn change_all(self, change: impl FnOnce(Stamp) -> Result<CharacterChange>) -> WwStatus {
        self.change(|world, stamp| Ok(world.change_characters(change(stamp)?).map(drop)?))
    }

    fn change_one(
        self,
        id: WwCharacterId,
        change: impl FnOnce(CharacterId) -> Result<CharacterChange>,
    ) -> WwStatus {
        self.change_all(|stamp| change(stamp.take(id)?))
    }
}

/// Gives a `WwCharacterSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_character_settings_init(
    defaults: *mut WwCharacterSettings,
    size: usize,
) {
    init(defaults, size);
}

/// Removes a character, but not its agent.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_despawn_character(world: WwWorld, character: WwCharacterId) -> WwStatus {
    world.change_one(character, |id| Ok(CharacterChange::Despawn(id)))
}

/// Sets the agent that a character is, if any.
/// Optional: `agent`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_agent(
    world: WwWorld,
    character: WwCharacterId,
    agent: WwAgentId,
) -> WwStatus {
    world.change(|world, stamp| {
        Ok(world.set_agent(stamp.take(character)?, stamp.take_maybe(agent)?)?)
    })
}

/// Replaces a character's health, stamina or mana.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_vital(
    world: WwWorld,
    character: WwCharacterId,
    vital: MaybeUninit<WwVital>,
    pool: WwPool,
) -> WwStatus {
    world.change_one(character, |id| {
        Ok(CharacterChange::SetVital(id, code(vital)?.into(), pool.into()))
    })
}

/// Adds to one of those, or takes from it, stopping at 0 and at the maximum.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_add_vital(
    world: WwWorld,
    character: WwCharacterId,
    vital: MaybeUninit<WwVital>,
    amount: i32,
) -> WwStatus {
    world.change_one(character, |id| {
        Ok(CharacterChange::AddVital(id, code(vital)?.into(), amount.into()))
    })
}

/// Replaces a character's attack.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_attack(
    world: WwWorld,
    character: WwCharacterId,
    attack: WwAttack,
) -> WwStatus {
    world.change_one(character, |id| Ok(CharacterChange::SetAttack(id, attack.into())))
}

/// Sets the ticks that remain of a character's cooldown, and that cooldown's whole length.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_cooldown(
    world: WwWorld,
    character: WwCharacterId,
    remaining: u32,
    total: u32,
) -> WwStatus {
    world.change_one(character, |id| Ok(CharacterChange::SetCooldown(id, remaining, total)))
}

/// Sets whom a character fights, if anyone.
/// Optional: `target`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_target(
    world: WwWorld,
    character: WwCharacterId,
    target: WwCharacterId,
) -> WwStatus {
    world.change_all(|stamp| {
        Ok(CharacterChange::SetTarget(stamp.take(character)?, stamp.take_maybe(target)?))
    })
}

/// Turns something on or off for a character.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_switch(
    world: WwWorld,
    character: WwCharacterId,
    which: MaybeUninit<WwSwitch>,
    is_on: bool,
) -> WwStatus {
    world.change_one(character, |id| {
        Ok(match code(which)? {
            WwSwitch::Boss => CharacterChange::SetBoss(id, is_on),
            WwSwitch::Automation => CharacterChange::SetAutomation(id, is_on),
            WwSwitch::SoftOverride => CharacterChange::SetSoftOverride(id, is_on),
            WwSwitch::Scripted => CharacterChange::SetScripted(id, is_on),
            WwSwitch::Blocked => CharacterChange::SetBlocked(id, is_on),
        })
    })
}

/// Says that a character did something of the game's own, and so is not idle.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_note_action(world: WwWorld, character: WwCharacterId) -> WwStatus {
    world.change_one(character, |id| Ok(CharacterChange::NoteAction(id)))
}

/// Sets the character that the slots show and that commands go to, if any.
/// Optional: `character`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_controlled(world: WwWorld, character: WwCharacterId) -> WwStatus {
    world.change_all(|stamp| Ok(CharacterChange::SetControlled(stamp.take_maybe(character)?)))
}

/// Sets who is shown, if anyone, in a block from `ww_builder_add_character_slots`.
/// Optional: `character`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_show_character(
    world: WwWorld,
    prefix: *const c_char,
    character: WwCharacterId,
) -> WwStatus {
    world.change(|world, stamp| {
        Ok(world.show_character(text(prefix)?, stamp.take_maybe(character)?)?)
    })
}

/// Pauses or resumes all characters and agents.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_paused(world: WwWorld, is_paused: bool) -> WwStatus {
    world.change_all(|_| Ok(CharacterChange::SetPaused(is_paused)))
}

/// Replaces the settings of all characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_set_character_settings(
    world: WwWorld,
    settings: *const WwCharacterSettings,
) -> WwStatus {
    world.change_all(|_| {
        let raw = sized(settings)?;
        let mut settings = CharacterSettings::default()
            .choose(raw.low_health_percent, CharacterSettings::with_low_health_percent)
            .choose(raw.critical_health_percent, CharacterSettings::with_critical_health_percent)
            .choose(raw.idle_ticks, CharacterSettings::with_idle_ticks)
            .choose(raw.long_combat_ticks, CharacterSettings::with_long_combat_ticks)
            .choose(raw.override_ticks, CharacterSettings::with_override_ticks);
        for (alert, severity) in [
            (Alert::Idle, raw.idle_severity),
            (Alert::LowHealth, raw.low_health_severity),
            (Alert::CriticalHealth, raw.critical_health_severity),
            (Alert::LongCombat, raw.long_combat_severity),
            (Alert::Boss, raw.boss_severity),
            (Alert::ResourceDepleted, raw.resource_depleted_severity),
        ] {
            let severity = match code(severity)? {
                WwSeverity::None => continue,
                WwSeverity::Low => Severity::Low,
                WwSeverity::Medium => Severity::Medium,
                WwSeverity::High => Severity::High,
                WwSeverity::Critical => Severity::Critical,
            };
            settings = settings.with_severity(alert, severity);
        }
        Ok(CharacterChange::SetSettings(settings))
    })
}
