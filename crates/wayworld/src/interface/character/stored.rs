//! The state of all characters, as saves store it and as the state hash reads it.
//!
//! Derived hashes write lengths and variants as `usize`, which differs by platform, so the hash is
//! written out here. Its patterns name every field, so that a new one can't be forgotten.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::id::check_count;
use super::{Alert, Attack, Character, CharacterId, CharacterSettings, Characters, Pool};
use crate::base::arena::{Arena, Entry};
use crate::base::space::Mark;
use crate::{Error, Result};

/// The serialized form of [`Characters`]. Saves hold it, so it must not change.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Characters", deny_unknown_fields)]
struct StoredCharacters {
    settings: CharacterSettings,
    paused: bool,
    controlled: Option<CharacterId>,
    entries: Vec<StoredEntry>,
    /// The indices of vacant entries. The last is reused first.
    free: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Entry", deny_unknown_fields)]
struct StoredEntry {
    /// See [`last_generation`].
    generation: u32,
    character: Option<Character>,
}

/// The generation of the last id that was given out for an entry.
fn last_generation(entry: &Entry<Character>) -> u32 {
    entry.generation + u32::from(entry.value.is_some())
}

impl Serialize for Characters {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (settings, paused, controlled) = (self.settings.clone(), self.paused, self.controlled);
        let (entries, free) = self.roster.parts();
        let store = |it: &Entry<_>| StoredEntry {
            generation: last_generation(it),
            character: it.value.clone(),
        };
        let (entries, free) = (entries.iter().map(store).collect(), free.to_vec());
        StoredCharacters { settings, paused, controlled, entries, free }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Characters {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let characters = StoredCharacters::deserialize(deserializer)?.restore();
        characters.map_err(|error| de::Error::custom(error.within("characters")))
    }
}

impl StoredCharacters {
    fn restore(self) -> Result<Characters> {
        let Self { settings, paused, controlled, entries, free } = self;
        settings.check()?;
        let roster = restore_roster(entries, free)?;
        let characters = Characters { settings, paused, controlled, roster, mark: Mark::NONE };
        let (entries, _) = characters.roster.parts();
        let was_given_out = |id: CharacterId| {
            let entry = entries.get(id.handle().index as usize);
            entry.is_some_and(|entry| id.generation() <= last_generation(entry))
        };
        for (id, character) in characters.iter() {
            character.check(id).map_err(|error| error.within(id))?;
            if !character.target.is_none_or(was_given_out) {
                return Err(Error::damaged("its target never existed").within(id));
            }
        }
        characters.check_exists(controlled).map(|()| characters)
    }
}

/// Checks stored entries against their free list, and puts them in an arena.
fn restore_roster(entries: Vec<StoredEntry>, free: Vec<u32>) -> Result<Arena<Character>> {
    check_count(entries.len())?;
    if let Some(index) = entries.iter().position(|entry| entry.generation == 0) {
        return Err(Error::damaged(format!("entry {index} has generation 0")));
    }
    let is_reusable = |it: &StoredEntry| it.character.is_none() && it.generation < u32::MAX;
    let reusable = (0..).zip(&entries).filter(|(_, entry)| is_reusable(entry));
    let mut listed = free.clone();
    listed.sort_unstable();
    if !reusable.map(|(index, _)| index).eq(listed) {
        return Err(Error::damaged("the free list does not match the empty entries"));
    }
    let entries = entries.into_iter().map(|StoredEntry { generation, character }| Entry {
        generation: generation - u32::from(character.is_some()),
        value: character,
    });
    Arena::from_parts(entries.collect(), free)
}

impl Hash for Characters {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { settings, paused, controlled, roster, mark: _ } = self;
        let (entries, free) = roster.parts();
        hash_settings(settings, state);
        hash_id(*controlled, state);
        hash_numbers([(*paused).into(), entries.len() as u32, free.len() as u32], state);
        hash_numbers(free.iter().copied(), state);
        for entry in entries {
            hash_numbers([last_generation(entry), entry.value.is_some().into()], state);
            entry.value.iter().for_each(|character| hash_character(character, state));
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
