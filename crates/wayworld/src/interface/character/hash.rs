//! The state hash. Derived hashes write lengths and variants as `usize`, which differs by platform.
//!
//! Each pattern here names every field, so that a new one can't be forgotten.

use std::hash::{Hash, Hasher};

use super::roster::Entry;
use super::{Alert, Attack, Character, CharacterId, CharacterSettings, Characters, Pool};

impl Hash for Characters {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { settings, paused, controlled, entries, free, mark: _ } = self;
        hash_settings(settings, state);
        hash_id(*controlled, state);
        hash_numbers([(*paused).into(), entries.len() as u32, free.len() as u32], state);
        hash_numbers(free.iter().copied(), state);
        for Entry { generation, character } in entries {
            hash_numbers([*generation, character.is_some().into()], state);
            character.iter().for_each(|character| hash_character(character, state));
        }
    }
}

fn hash_numbers(numbers: impl IntoIterator<Item = u32>, state: &mut impl Hasher) {
    numbers.into_iter().for_each(|number| state.write_u32(number));
}

fn hash_id(id: Option<CharacterId>, state: &mut impl Hasher) {
    state.write_u64(id.map_or(0, u64::from));
}

fn hash_settings(settings: &CharacterSettings, state: &mut impl Hasher) {
    let CharacterSettings {
        low_health_percent: low,
        critical_health_percent: critical,
        idle_ticks,
        long_combat_ticks,
        override_ticks,
        severities,
    } = *settings;
    hash_numbers([low, critical, idle_ticks, long_combat_ticks, override_ticks], state);
    hash_numbers(Alert::ALL.map(|alert| severities.of(alert) as u32), state);
}

fn hash_character(character: &Character, state: &mut impl Hasher) {
    let Character {
        health,
        stamina,
        mana,
        attack: Attack { damage, cooldown_ticks, stamina_cost, mana_cost },
        target,
        boss,
        automation,
        soft_override,
        scripted,
        blocked,
        acted,
        cooldown,
        cooldown_total,
        lock_ticks,
        idle_ticks,
        combat_ticks,
        escalation,
    } = *character;
    for Pool { current, max, recovery, recovery_ticks, waited } in [health, stamina, mana] {
        hash_numbers([current, max, recovery, recovery_ticks, waited], state);
    }
    hash_numbers([damage, cooldown_ticks, stamina_cost, mana_cost], state);
    hash_id(target, state);
    let switches = [boss, automation, soft_override, scripted, blocked, acted];
    let switches = switches.into_iter().fold(0, |bits, is_on| bits << 1 | u32::from(is_on));
    hash_numbers([switches, cooldown, cooldown_total, lock_ticks, idle_ticks, combat_ticks], state);
    let severity = escalation.severity().map_or(0, |severity| severity as u32 + 1);
    hash_numbers([escalation.flags(), severity], state);
}
