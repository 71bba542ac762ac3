use wayworld::bridge::Command;
use wayworld::character::{Attack, Character, CharacterEvent, Vital, action};
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

#[test]
fn a_fight_shows_in_vitals_messages_and_slots() {
    let mut game = Game::new(level(ROOMS));
    let troll = game.add((CharacterSheet::default(), at(0, 0), NavGoal::Hold));
    let sheet = Character::default().with_attack(Attack::default().with_damage(60));
    let hero = game.add((CharacterSheet(sheet.with_automation(false)), Fights(troll), Controlled));
    game.write_message(UiCommand(Command::new(action::MANUAL_ATTACK)));
    game.run(1);
    assert_eq!(game.get::<Vitals>(troll).unwrap().current(Vital::Health), 40);
    assert_eq!(game.resource::<Slots>().read("character.control.enemy_health_current"), Ok(40));
    let attack = game.heard::<CharacterMessage>()[0];
    assert!(matches!(attack.event, CharacterEvent::Attacked { damage: 60, .. }));
    assert_eq!([attack.entity, attack.other], [Some(hero), Some(troll)]);

    game.write_message(UiCommand(Command::new(action::TOGGLE_AUTOMATION)));
    game.finish_goal(troll);
    assert_eq!(game.get::<Vitals>(troll).unwrap().current(Vital::Health), 0);

    game.entity_mut(hero).remove::<(Fights, Controlled)>();
    game.run(1);
    assert_eq!(game.wayworld().character(hero).unwrap().target(), None);
    assert_eq!(game.resource::<Slots>().read("character.control.visible"), Ok(false));
    game.despawn(troll);
    game.run(1);
    assert_eq!(game.wayworld().characters().iter().count(), 1);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_command_to_move_replaces_the_goal_of_a_body_that_came_later() {
    let mut game = Game::new(level(ROOMS));
    let hero = game.add((CharacterSheet(Character::default().with_automation(false)), Controlled));
    game.run(1);
    game.entity_mut(hero).insert((at(0, 0), NavGoal::Hold));
    game.write_message(UiCommand(Command::new(action::MOVE_TO).with_payload([6.5, 0.0, 2.5])));
    game.until(|game| game.point(hero) == at(6, 2).translation);
    assert_eq!(game.get::<NavGoal>(hero), None);
}

#[test]
fn the_games_own_commands_come_back_and_bad_ones_fail() {
    let mut game = Game::new(level(ROOMS));
    let hero = game.add(Controlled);
    game.write_message(UiCommand(Command::new(7)));
    game.write_message(UiCommand(Command::new(7).with_payload(f64::NAN)));
    game.run(1);
    let heard = game.heard::<CharacterMessage>();
    assert!(matches!(heard[0].event, CharacterEvent::Unknown { .. }));
    assert_eq!((heard[0].entity, game.heard::<Failure>().len()), (Some(hero), 1));
}
