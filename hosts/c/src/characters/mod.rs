//! Characters: adding them, and reading them.

mod changes;

use wayworld::character::{Alert, Attack, Character, Pool, Severity, Vital};

use crate::boundary::*;
use crate::world::WwWorld;

/// It has taken no action for a long time.
pub const WW_ALERT_IDLE: u32 = 1;
/// Its health is low or critical.
pub const WW_ALERT_LOW_HEALTH: u32 = 2;
/// Its health is critical.
pub const WW_ALERT_CRITICAL_HEALTH: u32 = 4;
/// It has had a living target for a long time.
pub const WW_ALERT_LONG_COMBAT: u32 = 8;
/// Its target is a living boss.
pub const WW_ALERT_BOSS: u32 = 16;
/// It has run out of stamina or mana.
pub const WW_ALERT_RESOURCE_DEPLETED: u32 = 32;

const _: () = assert!(
    WW_ALERT_IDLE == Alert::Idle as u32
        && WW_ALERT_LOW_HEALTH == Alert::LowHealth as u32
        && WW_ALERT_CRITICAL_HEALTH == Alert::CriticalHealth as u32
        && WW_ALERT_LONG_COMBAT == Alert::LongCombat as u32
        && WW_ALERT_BOSS == Alert::Boss as u32
        && WW_ALERT_RESOURCE_DEPLETED == Alert::ResourceDepleted as u32
);

/// How much health, stamina or mana there is.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwPool {
    /// How much is in it.
    pub current: u32,
    /// How much it can hold. With 0 the character has no such vital.
    pub max: u32,
    /// How much it regains at a time.
    pub recovery: u32,
    /// The ticks between those times.
    pub recovery_ticks: u32,
}

impl From<WwPool> for Pool {
    fn from(raw: WwPool) -> Self {
        Self::full(raw.max)
            .with_current(raw.current)
            .with_recovery(raw.recovery, raw.recovery_ticks)
    }
}

/// What an attack does and costs.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwAttack {
    /// The health that it takes.
    pub damage: u32,
    /// The ticks from one attack to the next: at least 1.
    pub cooldown_ticks: u32,
    /// The stamina that it costs.
    pub stamina_cost: u32,
    /// The mana that it costs.
    pub mana_cost: u32,
}

impl From<WwAttack> for Attack {
    fn from(raw: WwAttack) -> Self {
        let attack =
            Self::default().with_damage(raw.damage).with_cooldown_ticks(raw.cooldown_ticks);
        attack.with_stamina_cost(raw.stamina_cost).with_mana_cost(raw.mana_cost)
    }
}

/// A character to add.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCharacter {
    pub size: u32,
    /// 100 by default.
    pub health: WwPool,
    /// None by default.
    pub stamina: WwPool,
    /// None by default.
    pub mana: WwPool,
    /// By default 10 damage, for nothing, every 20 ticks.
    pub attack: WwAttack,
    /// Whether fighting it raises an alert.
    pub boss: bool,
    /// Whether it attacks its target by itself.
    pub automation: bool,
    /// Whether it takes orders while automated.
    pub soft_override: bool,
    /// Whom it fights, if anyone.
    pub target: WwCharacterId,
}

impl Default for WwCharacter {
    fn default() -> Self {
        let none = WwPool::default();
        Self {
            size: size_of::<Self>() as u32,
            health: WwPool { current: 100, max: 100, ..none },
            stamina: none,
            mana: none,
            attack: WwAttack { damage: 10, cooldown_ticks: 20, ..WwAttack::default() },
            boss: false,
            automation: false,
            soft_override: false,
            target: WwCharacterId::default(),
        }
    }
}

/// How urgent a character's alerts are. The first four numbers are those of the slot.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwSeverity {
    /// It can wait.
    Low,
    /// It is worth a look.
    Medium,
    /// It needs the player soon.
    High,
    /// It needs the player now.
    Critical,
    /// It has no alert.
    None,
}

impl From<Option<Severity>> for WwSeverity {
    fn from(severity: Option<Severity>) -> Self {
        match severity {
            None => Self::None,
            Some(Severity::Low) => Self::Low,
            Some(Severity::Medium) => Self::Medium,
            Some(Severity::High) => Self::High,
            Some(_) => Self::Critical,
        }
    }
}

/// A character as it is now.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCharacterInfo {
    /// The agent that it is, if any.
    pub agent: WwAgentId,
    /// Whom it fights, or last fought.
    pub target: WwCharacterId,
    /// It is alive while this is above 0.
    pub health: u32,
    /// The most health that it can have.
    pub max_health: u32,
    /// Its stamina.
    pub stamina: u32,
    /// The most stamina that it can have.
    pub max_stamina: u32,
    /// Its mana.
    pub mana: u32,
    /// The most mana that it can have.
    pub max_mana: u32,
    /// Ticks until it can attack again.
    pub cooldown_remaining_ticks: u32,
    /// The sum of its alerts' bits.
    pub alerts: u32,
    /// That of the most urgent.
    pub severity: WwSeverity,
    /// Whether automation is on.
    pub is_automated: bool,
    /// Whether the player could make it attack its target now.
    pub can_manual_attack: bool,
}

/// Gives a `WwCharacter` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_character_init(defaults: *mut WwCharacter, size: usize) {
    init(defaults, size);
}

/// Adds a character, which may be an agent: a command to move then sends that agent.
/// Optional: `character`, `agent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_spawn_character(
    world: WwWorld,
    character: *const WwCharacter,
    agent: WwAgentId,
    id: *mut WwCharacterId,
) -> WwStatus {
    world.change(|world, stamp| {
        let raw = sized_or_default(character)?;
        let mut character = Character::default()
            .with_vital(Vital::Health, raw.health.into())
            .with_vital(Vital::Stamina, raw.stamina.into())
            .with_vital(Vital::Mana, raw.mana.into())
            .with_attack(raw.attack.into())
            .with_boss(raw.boss)
            .with_automation(raw.automation)
            .with_soft_override(raw.soft_override);
        if let Some(target) = stamp.take_maybe(raw.target)? {
            character = character.with_target(target);
        }
        put(id, stamp.give(world.spawn_character(character, stamp.take_maybe(agent)?)?))
    })
}

/// A character as it is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_character(
    world: WwWorld,
    character: WwCharacterId,
    info: *mut WwCharacterInfo,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let id = stamp.take(character)?;
        let character = world.characters().get(id)?;
        let [health, stamina, mana] =
            [Vital::Health, Vital::Stamina, Vital::Mana].map(|vital| character.vital(vital));
        let now = WwCharacterInfo {
            agent: stamp.give_maybe(world.agent_of(id)),
            target: stamp.give_maybe(character.target()),
            health: health.current(),
            max_health: health.max(),
            stamina: stamina.current(),
            max_stamina: stamina.max(),
            mana: mana.current(),
            max_mana: mana.max(),
            cooldown_remaining_ticks: character.cooldown_ticks(),
            alerts: character.escalation().flags(),
            severity: character.escalation().severity().into(),
            is_automated: character.is_automated(),
            can_manual_attack: world.characters().can_manual_attack(id)?,
        };
        put_sized(info, size, now)
    })
}

/// Every character, in the order in which they act.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_characters(
    world: WwWorld,
    characters: *mut WwCharacterId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list(
            (characters, capacity, count),
            Vec::from_iter(world.characters().iter().map(|(id, _)| stamp.give(id))),
        )
    })
}
