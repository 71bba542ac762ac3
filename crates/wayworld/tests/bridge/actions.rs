//! Commands, attacks and automation.

use wayworld::bridge::{Command, Source, Stamped};
use wayworld::character::CharacterChange::*;
use wayworld::character::CharacterEvent::*;
use wayworld::character::action::*;
use wayworld::character::*;

use crate::game::{Game, with_health};

/// The ticks from now, counted from 1, in which an attack lands.
fn blows(game: &mut Game, ticks: u32, is_clicking: bool) -> Vec<u32> {
    let ui = game.queue.sender(Source::Ui);
    Vec::from_iter((1..=ticks).filter(|_| {
        if is_clicking {
            ui.send(Command::new(MANUAL_ATTACK)).unwrap();
        }
        game.tick();
        game.events.iter().any(|event| matches!(event, Attacked { .. }))
    }))
}

#[test]
fn the_attack_slot_and_the_attack_command_agree_in_every_state() {
    for state in 0..1 << 10 {
        let [automated, soft, cooling, dead, blocked, scripted, paused, alone, tired, drained] =
            std::array::from_fn(|bit| state >> bit & 1 == 1);
        let hero = with_health((!dead).into(), 1)
            .with_attack(Attack::default().with_stamina_cost(2).with_mana_cost(3))
            .with_vital(Vital::Stamina, Pool::full(2 - u32::from(tired)))
            .with_vital(Vital::Mana, Pool::full(3 - u32::from(drained)));
        let mut game = Game::new(hero.with_soft_override(soft));
        let id = game.hero;
        game.change(SetBlocked(id, blocked));
        game.change(SetScripted(id, scripted));
        game.change(SetPaused(paused));
        game.change(SetTarget(id, Some(game.foe).filter(|_| !alone)));
        game.change(SetAutomation(id, automated));
        // A cooldown of 1 keeps automation from striking first, and ends in the same tick.
        game.change(SetCooldown(id, 1 + u32::from(cooling), 2));
        game.tick();

        let invalid = (automated && !soft) || dead || blocked || scripted || paused || alone;
        let reasons = [(invalid, 4), (cooling, 1), (tired, 2), (drained, 3), (true, 0)];
        let code = reasons.iter().find(|reason| reason.0).unwrap().1;
        assert_eq!(game.shown("block_reason_code"), code, "{state:b}");
        assert_eq!(game.shown("can_manual_attack") == 1, code == 0, "{state:b}");
        assert_eq!(game.characters.can_manual_attack(id), Ok(code == 0));
        let foretold = game.characters.manual_attack_refusal(id).unwrap();
        assert_eq!(game.order(Command::new(MANUAL_ATTACK)), foretold, "{state:b}");
    }
}

#[test]
fn a_click_is_checked_again_when_it_runs() {
    let mut game = Game::new(Character::default());
    game.tick();
    assert_eq!(game.shown("can_manual_attack"), 1);
    game.queue.sender(Source::Ui).send(Command::new(MANUAL_ATTACK)).unwrap();
    game.order(Command::new(MANUAL_ATTACK));
    assert!(matches!(
        game.events[..],
        [Attacked { .. }, Refused { reason: Refusal::Cooldown, .. }]
    ));
    assert_eq!(game.shown("enemy_health_current"), 60);
}

#[test]
fn clicks_and_automation_strike_at_the_same_pace_until_the_foe_falls() {
    for is_automated in [false, true] {
        let attack = Attack::default().with_damage(30).with_cooldown_ticks(5);
        let mut game = Game::new(Character::default().with_attack(attack));
        game.tick();
        assert_eq!((game.shown("action_code"), game.shown("cooldown_ticks_total")), (1, 5));
        game.change(SetAutomation(game.hero, is_automated));
        assert_eq!(blows(&mut game, 11, !is_automated), [1, 6, 11]);
        assert!(
            matches!(game.events[..2], [Attacked { damage: 10, .. }, Defeated { character, by, .. }]
            if (character, by) == (game.foe, game.hero))
        );
        assert_eq!((blows(&mut game, 20, !is_automated), game.shown("action_code")), (vec![], 4));
        game.change(Despawn(game.foe));
        game.characters.spawn(Character::default()).unwrap();
        assert_eq!((blows(&mut game, 5, !is_automated), game.shown("action_code")), (vec![], 2));
    }
}

#[test]
fn stamina_is_spent_and_recovers_only_in_the_living() {
    let hero = Character::default()
        .with_attack(Attack::default().with_cooldown_ticks(1).with_stamina_cost(4))
        .with_vital(Vital::Stamina, Pool::full(8).with_recovery(2, 5));
    let mut game = Game::new(hero.with_automation(true));
    assert_eq!(blows(&mut game, 21, false), [1, 2, 11, 21]);
    game.change(AddVital(game.hero, Vital::Health, -100));
    game.run(20);
    assert_eq!((game.shown("stamina_current"), game.shown("action_code")), (0, 0));
}

#[test]
fn an_order_holds_automation_off_for_a_while() {
    let mut game = Game::new(Character::default().with_automation(true).with_soft_override(true));
    assert_eq!(game.order(Command::new(MOVE_TO).with_payload([1.0; 3])), None);
    assert_eq!(game.shown("controller_owner"), 1);
    assert_eq!((blows(&mut game, 70, false), game.shown("controller_owner")), (vec![60], 0));
}

#[test]
fn a_pause_holds_everything_still() {
    let mut game = Game::new(Character::default().with_automation(true));
    game.run(5);
    game.order(Command::new(PAUSE));
    assert!(matches!(game.events[..], [PauseSet { paused: true, .. }]));
    let before = game.characters.clone();
    game.order(Command::new(PAUSE).with_payload(true));
    game.run(700);
    assert_eq!(game.characters, before);
    game.order(Command::new(PAUSE));
    assert_eq!(blows(&mut game, 20, false), [15]);
}

#[test]
fn moves_and_unknown_actions_come_back_as_events() {
    let mut game = Game::new(Character::default());
    let far = [-1e9, 3.0, 1e9 + 0.5];
    game.order(Command::new(MOVE_TO).with_subject(game.foe).with_payload(far));
    assert!(
        matches!(game.events[..], [MoveOrdered { character, to, .. }] if (character, to) == (game.foe, far))
    );
    let jump = Command::new(7).with_payload(2.5);
    game.order(jump);
    assert!(matches!(game.events[..], [Unknown { command, .. }] if *command.command() == jump));
}

#[test]
fn a_refusal_says_why() {
    let mut game = Game::new(Character::default());
    let (hero, walk) = (game.hero, Command::new(MOVE_TO).with_payload([1.0; 3]));
    let attack_on =
        |id: CharacterId| Command::new(MANUAL_ATTACK).with_payload(u64::from(id) as i64);
    let gone = game.characters.spawn(Character::default()).unwrap();
    game.change(Despawn(gone));
    for (command, reason) in [
        (Command::new(MOVE_TO), Refusal::Payload),
        (Command::new(PAUSE).with_payload(1), Refusal::Payload),
        (Command::new(MANUAL_ATTACK).with_payload(true), Refusal::Payload),
        (Command::new(MANUAL_ATTACK).with_payload(-1), Refusal::NoTarget),
        (attack_on(hero), Refusal::NoTarget),
        (attack_on(gone), Refusal::NoTarget),
        (walk.with_subject(gone), Refusal::NoSubject),
        (walk.with_subject(u64::MAX), Refusal::NoSubject),
    ] {
        assert_eq!(game.order(command), Some(reason), "{command:?}");
    }
    assert_eq!(game.order(attack_on(hero).with_subject(game.foe)), None);
    assert_eq!(game.characters.get(game.foe).unwrap().target(), Some(hero));
    for (change, reason) in [
        (SetAutomation(hero, true), Refusal::Automated),
        (SetScripted(hero, true), Refusal::Scripted),
        (SetBlocked(hero, true), Refusal::Blocked),
        (AddVital(hero, Vital::Health, -100), Refusal::Dead),
        (SetControlled(None), Refusal::NoSubject),
    ] {
        game.change(change);
        assert_eq!(game.order(walk), Some(reason));
    }
}

#[test]
fn only_scripts_command_a_scripted_character() {
    let mut game = Game::new(Character::default());
    game.change(SetScripted(game.hero, true));
    for command in [TOGGLE_AUTOMATION, MANUAL_ATTACK].map(Command::new) {
        assert_eq!(game.order_from(Source::Network, command), Some(Refusal::Scripted));
        assert_eq!(game.order_from(Source::Script, command), None);
    }
    assert_eq!((blows(&mut game, 100, false), game.shown("controller_owner")), (vec![], 2));
}

#[test]
fn another_machine_cannot_pause_everyone() {
    let mut game = Game::new(Character::default());
    assert_eq!(game.order_from(Source::Network, Command::new(PAUSE)), Some(Refusal::Remote));
    assert!(!game.characters.is_paused());
    assert_eq!(game.order_from(Source::Script, Command::new(PAUSE)), None);
    assert!(game.characters.is_paused());
}

#[test]
fn a_recorded_move_past_the_limit_is_refused() {
    let mut game = Game::new(Character::default());
    let logged = r#"{"tick": 1, "sequence": 0, "source": "ui",
        "command": {"action": 12003, "payload": {"vector": [1e300, 0, 0]}}}"#;
    game.characters.obey(&serde_json::from_str::<Stamped>(logged).unwrap(), &mut game.events);
    assert!(matches!(game.events[..], [Refused { reason: Refusal::Payload, .. }]));
}
