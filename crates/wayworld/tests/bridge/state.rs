//! Ids, saves, logs and the state hash.

use std::hash::{Hash, Hasher};

use serde_json::json;
use wayworld::ErrorKind::{Invalid, Stale};
use wayworld::bridge::{Command, CommandQueue, Source};
use wayworld::character::CharacterChange::*;
use wayworld::character::*;

use crate::game::{Game, with_health};
use crate::{Dice, assert_refused};

/// Takes only integers whose width is the same on every platform.
struct Portable(u64);

impl Hasher for Portable {
    fn write(&mut self, bytes: &[u8]) {
        panic!("{bytes:?} is not a u32 or a u64");
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = (self.0 ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

fn hash(characters: &Characters) -> u64 {
    let mut hasher = Portable(1);
    characters.hash(&mut hasher);
    hasher.finish()
}

fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

/// Some of these are wrong on purpose, or name a character that is gone.
fn any_change(dice: &mut Dice, ids: &[CharacterId]) -> CharacterChange {
    let (id, other, on) = (dice.pick(ids), dice.pick(ids), dice.one_in(3));
    let vital = dice.pick(&[Vital::Health, Vital::Stamina, Vital::Mana]);
    let [a, b, c] = [0; 3].map(|_| dice.below(30));
    match dice.below(18) {
        0 | 1 => Spawn(with_health(a, 25).with_automation(true).with_target(other)),
        2 => Spawn(Character::default()),
        3 => Despawn(id),
        4 => SetVital(id, vital, Pool::full(a + 9).with_current(b).with_recovery(2, c / 5)),
        5 => AddVital(id, vital, i64::from(a) - 15),
        6 => SetAttack(id, Attack::default().with_cooldown_ticks(a / 3).with_mana_cost(b / 20)),
        7 => SetCooldown(id, a, b),
        8 => SetTarget(id, Some(other)),
        9 => SetBoss(id, on),
        10 => SetAutomation(id, on),
        11 => SetSoftOverride(id, on),
        12 => SetScripted(id, on),
        13 => SetBlocked(id, on),
        14 => NoteAction(id),
        15 => SetControlled(Some(id)),
        16 => SetPaused(on),
        _ => SetSettings(
            CharacterSettings::default().with_low_health_percent(a * 4).with_idle_ticks(b),
        ),
    }
}

/// Plays one run live, and beside it a run from the log that is saved and restored at every step.
fn play(mut dice: Dice) -> u64 {
    let Game { characters: mut live, hero, foe, .. } = Game::new(Character::default());
    let (mut replayed, mut ids, mut queue) =
        (live.clone(), vec![hero, foe], CommandQueue::default());
    for tick in 0..150 {
        let (change, before) = (any_change(&mut dice, &ids), live.clone());
        let outcome = live.apply(&change);
        assert_eq!(replayed.apply(&through_json(&change)), outcome);
        assert!(outcome.is_ok() || live == before, "{change:?}");
        assert_eq!(hash(&live) == hash(&before), live == before, "{change:?}");
        ids.extend(outcome.ok().flatten().inspect(|id| assert!(!ids.contains(id))));
        replayed = through_json(&replayed);

        let command = Command::new(dice.pick(&[12000, 12001, 12001, 12003, 5]));
        let command =
            if command.action() == 12003 { command.with_payload([0.1; 3]) } else { command };
        queue.sender(Source::Ui).send(command.with_subject(dice.pick(&ids))).unwrap();
        let mut commands = Vec::new();
        queue.drain(tick, &mut commands);
        let runs = [(&mut live, commands[0]), (&mut replayed, through_json(&commands[0]))];
        let [first, second] = runs.map(|(characters, command)| {
            let mut events = Vec::new();
            characters.obey(&command, &mut events);
            characters.act(&mut events);
            characters.escalate(&mut events);
            (events, hash(characters))
        });
        assert_eq!((first, &live), (second, &through_json(&replayed)));
    }
    hash(&live)
}

#[test]
fn a_logged_and_restored_run_goes_as_the_live_one() {
    let mut hashes = Vec::from_iter(Dice::seeds(8).map(play));
    hashes.sort_unstable();
    assert!(hashes.array_windows().all(|[one, other]| one != other));
    assert_eq!(play(Dice(1)), 1_991_060_048_621_696_603, "every platform must get this hash");
}

#[test]
fn an_id_never_names_another_character() {
    let mut characters = Characters::default();
    let old = characters.spawn(Character::default()).unwrap();
    characters.despawn(old).unwrap();
    let new = characters.spawn(Character::default()).unwrap();
    assert_refused(characters.get(old), Stale, "despawned");
    assert_refused(characters.despawn(old), Stale, "despawned");
    assert_refused(characters.apply(&SetTarget(new, Some(old))), Stale, "despawned");
    assert_eq!(CharacterId::try_from(u64::from(new)), Ok(new));
    assert_refused(CharacterId::try_from(0), Invalid, "not the id");
    assert_refused(CharacterId::try_from(1 << 52), Invalid, "not the id");
}

#[test]
fn an_entry_retires_with_its_last_generation() {
    let mut saved = serde_json::to_value(Characters::default()).unwrap();
    saved["entries"] = json!([{ "generation": u32::MAX - 1, "character": null }]);
    saved["free"] = json!([0]);
    let mut characters: Characters = serde_json::from_value(saved).unwrap();
    let last = characters.spawn(Character::default()).unwrap();
    characters.despawn(last).unwrap();
    let next = through_json(&characters).spawn(Character::default()).unwrap();
    assert_eq!([last, next].map(u64::from), [(1 << 52) - (1 << 20), (1 << 20) + 1]);
}

#[test]
fn stored_entries_keep_their_ids_and_their_order_of_reuse() {
    let saved = json!({
        "settings": CharacterSettings::default(),
        "paused": false,
        "controlled": 7 << 20 | 1,
        "entries": [
            { "generation": 3, "character": null },
            { "generation": 7, "character": Character::default() },
            { "generation": u32::MAX, "character": null },
            { "generation": 1, "character": null },
        ],
        "free": [0, 3],
    });
    let mut characters: Characters = serde_json::from_value(saved.clone()).unwrap();
    assert_eq!(serde_json::to_value(&characters).unwrap(), saved);
    characters.act(&mut Vec::new());
    characters.escalate(&mut Vec::new());
    assert!(characters.iter().map(|(id, _)| u64::from(id)).eq([7 << 20 | 1]));
    let spawned = [(); 3].map(|()| u64::from(characters.spawn(Character::default()).unwrap()));
    assert_eq!(spawned, [2 << 20 | 3, 4 << 20, 1 << 20 | 4]);
}

#[test]
fn a_save_that_makes_no_sense_is_refused() {
    let Game { mut characters, hero, foe, .. } = Game::new(Character::default());
    characters.despawn(foe).unwrap();
    let saved = serde_json::to_value(&characters).unwrap();
    for (place, value, words) in [
        ("/free", json!([]), "free list"),
        ("/free", json!([0, 0]), "free list"),
        ("/free", json!([1]), "free list"),
        ("/controlled", json!(foe), "despawned"),
        ("/settings/low_health_percent", json!(101), "101%"),
        ("/entries/1/generation", json!(0), "generation 0"),
        ("/entries/1/character/mana/current", json!(1), "1048577: mana: 1 is above its maximum"),
        ("/entries/1/character/mana/recovery", json!(1), "at least 1 tick"),
        ("/entries/1/character/attack/cooldown_ticks", json!(0), "at least 1 tick"),
        ("/entries/1/character/cooldown", json!(3), "cooldown"),
        ("/entries/1/character/target", json!(hero), "its own target"),
        ("/entries/1/character/target", json!(1 << 30), "never existed"),
        ("/entries/1/character/escalation/flags", json!(1), "escalation"),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).unwrap() = value;
        let error = serde_json::from_value::<Characters>(damaged).unwrap_err().to_string();
        assert!(error.contains(words), "{place}: {error}");
    }
}
