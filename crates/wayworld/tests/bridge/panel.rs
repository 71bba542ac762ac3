//! The character slots, as a UI sees them.

use wayworld::bridge::SlotType::{Bool, Int};
use wayworld::bridge::*;
use wayworld::character::CharacterChange::*;
use wayworld::character::action::*;
use wayworld::character::*;

use crate::game::{Game, with_health};

#[test]
fn every_slot_has_its_id_path_type_and_value() {
    let attack = Attack::default().with_damage(7).with_cooldown_ticks(15);
    let hero = with_health(22, 90)
        .with_vital(Vital::Stamina, Pool::full(50))
        .with_vital(Vital::Mana, Pool::full(33).with_current(8))
        .with_attack(attack.with_stamina_cost(5).with_mana_cost(8));
    let mut game = Game::new(hero.with_automation(true).with_soft_override(true));
    assert_eq!(game.order(Command::new(MANUAL_ATTACK)), None);
    let expected = [
        (256, "visible", Bool, 1),
        (257, "automation_enabled", Bool, 1),
        (258, "controller_owner", Int, 1),
        (259, "lock_ticks_remaining", Int, 59),
        (260, "player_health_current", Int, 22),
        (261, "player_health_max", Int, 90),
        (262, "enemy_health_current", Int, 63),
        (263, "enemy_health_max", Int, 80),
        (264, "action_code", Int, 3),
        (265, "block_reason_code", Int, 1),
        (266, "cooldown_ticks_remaining", Int, 14),
        (267, "cooldown_ticks_total", Int, 15),
        (268, "stamina_current", Int, 45),
        (269, "stamina_max", Int, 50),
        (270, "mana_current", Int, 0),
        (271, "mana_max", Int, 33),
        (272, "can_manual_attack", Bool, 0),
        (273, "escalation_flags", Int, 2 | 32),
        (274, "escalation_severity", Int, 2),
    ];
    let schema = Schema::build([CharacterSlots::provider()]).unwrap();
    assert_eq!(schema.slots().len(), expected.len());
    for (id, name, slot_type, value) in expected {
        let slot = schema.find(&format!("character.control.{name}")).unwrap();
        assert_eq!(
            (slot.id(), slot.slot_type(), game.shown(name)),
            (id, slot_type, value),
            "{name}"
        );
    }
    let first_ten = serde_json::to_value(&schema.slots()[..10]).unwrap();
    assert_eq!(schema.check_extends(&serde_json::from_value(first_ten).unwrap()), Ok(()));
}

#[test]
fn handles_made_at_the_start_hold_through_every_turn_of_the_buffers() {
    let mut game = Game::new(Character::default());
    let slot = game.bridge.schema().slot("character.control.player_health_current").unwrap();
    for health in (90..100_i64).rev() {
        game.change(AddVital(game.hero, Vital::Health, -1));
        game.tick();
        assert_eq!(game.hud.get(slot), Ok(health));
    }
}

#[test]
fn a_block_refreshes_fully_when_it_shows_another_character() {
    let mut game = Game::new(Character::default());
    let twin = game.characters.spawn(Character::default().with_target(game.foe)).unwrap();
    let changed = |game: &mut Game| {
        game.tick();
        game.hud.changes().filter(|(slot, _)| slot.namespace() == "character.control").count()
    };
    assert_eq!([changed(&mut game), changed(&mut game)], [19, 0]);
    game.change(SetControlled(Some(twin)));
    assert_eq!([changed(&mut game), changed(&mut game)], [19, 0]);
    game.change(Despawn(twin));
    assert_eq!([changed(&mut game), changed(&mut game)], [19, 0]);
    let names = ["visible", "player_health_max", "action_code", "can_manual_attack"];
    assert_eq!(names.map(|name| game.shown(name)), [0; 4]);
}

#[test]
fn a_second_block_shows_a_second_character() {
    let Game { characters, hero, foe, .. } = Game::new(Character::default());
    let providers = [CharacterSlots::provider(), CharacterSlots::provider_in("party.one", 1024)];
    let mut bridge = Bridge::new(Schema::build(providers).unwrap());
    for (namespace, id) in [("character.control", hero), ("party.one", foe)] {
        let mut slots = CharacterSlots::new_in(bridge.schema(), namespace).unwrap();
        slots.write(&characters, Some(id), &mut bridge).unwrap();
    }
    bridge.publish(1);
    let reader = bridge.reader();
    assert_eq!([260, 1028].map(|id| reader.value(id).unwrap()), [100, 70].map(Value::Int));
}

#[test]
fn readers_at_144_and_5_hertz_both_follow_20_ticks_a_second() {
    let mut game = Game::new(Character::default());
    let (mut fast, mut slow, ui) =
        (game.bridge.reader(), game.bridge.reader(), game.queue.sender(Source::Ui));
    let health =
        game.bridge.schema().slot::<i64>("character.control.player_health_current").unwrap();
    let look = |reader: &mut Reader, seen: &mut Vec<(u64, i64)>| {
        reader.update();
        if reader.has_changed(health).unwrap() {
            seen.push((reader.tick(), reader.get(health).unwrap()));
        }
    };
    let (mut seen_fast, mut seen_slow, mut toggles) = (Vec::new(), Vec::new(), 0);
    // Time is in 720ths of a second. The click and the wound fall between ticks.
    for now in 0..720 {
        match now {
            40 => ui.send(Command::new(TOGGLE_AUTOMATION)).unwrap(),
            50 => game.change(AddVital(game.hero, Vital::Health, -30)),
            _ if now % 36 == 0 => {
                game.tick();
                let is_toggle = |event: &&_| matches!(event, CharacterEvent::AutomationSet { .. });
                toggles += game.events.iter().filter(is_toggle).count();
            }
            _ => {}
        }
        for (period, reader, seen) in
            [(5, &mut fast, &mut seen_fast), (144, &mut slow, &mut seen_slow)]
        {
            if now % period == 0 {
                look(reader, seen);
            }
        }
    }
    assert_eq!((seen_fast, seen_slow), (vec![(1, 100), (3, 70)], vec![(1, 100), (5, 70)]));
    assert_eq!((toggles, game.shown("automation_enabled")), (1, 1));
}

#[test]
fn a_steady_tick_allocates_nothing_even_with_a_reader_asleep() {
    let tireless = Pool::full(1000).with_recovery(3, 2);
    let fighter = Character::default().with_vital(Vital::Health, tireless).with_automation(true);
    let mut game = Game::new(fighter.clone().with_soft_override(true));
    let mut last = game.hero;
    for _ in 0..50 {
        last = game.characters.spawn(fighter.clone().with_target(last)).unwrap();
    }
    game.change(SetTarget(game.hero, Some(last)));
    let (mut sleeper, ui) = (game.bridge.reader(), game.queue.sender(Source::Ui));
    let mut watch = game.hud.subscribe(["character.control"]).unwrap();
    let (mut replica, mut bytes, mut changes) = (Replica::default(), Vec::new(), 0);
    let mut tick = || {
        ui.send(Command::new(MANUAL_ATTACK)).unwrap();
        game.change(NoteAction(game.foe));
        game.tick();
        changes += game.hud.poll(&mut watch).unwrap().count();
        game.hud.write_delta(replica.version(), &mut bytes);
        assert_eq!(replica.apply(&bytes), Ok(true));
    };
    assert!(allocation_counter::measure(&mut tick).count_total > 0);
    assert_eq!(allocation_counter::measure(|| (0..1000).for_each(|_| tick())).count_total, 0);
    assert!(changes > 1000 && sleeper.update() && sleeper.tick() == 1001);
    assert!(sleeper.changes().all(|(slot, value)| replica.value(slot.id()) == Ok(value)));
}
