use bevy_ecs::prelude::*;
use wayworld::ErrorKind;
use wayworld::character::Vital;
use wayworld::crowd::Agent;
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind};
use wayworld::world::Save;
use wayworld_bevy::*;

use crate::game::{GAP, Game, ROOMS, at, level};

#[derive(Component)]
struct Model;

/// A game with one of everything, in which the guard is half-way through a step.
fn busy() -> Game {
    let mut game = Game::new(level(ROOMS));
    game.add((SaveKey::new("gate"), NavDoor(Door::at(GAP).with_state(DoorState::Closed))));
    game.add((NavBlock(Block::node([6, 0, 2])), NavPaint::new([5, 0, 1], 2.0)));
    game.add(NavLink(Link::new(LinkKind::Jump, [4, 0, 0], [6, 0, 1])));
    game.add((SaveKey::new("player"), NavOccupant, at(4, 2)));
    game.add((Watcher::Focus(8), at(0, 0)));
    let troll = game.add((Name::new("Troll"), CharacterSheet::default()));
    let walker = (NavAgent::default().with_speed(3.0), NavGoal::to([2, 0, 2]), at(0, 0));
    let guard = game.add((SaveKey::new("guard"), walker, Controlled, Fights(troll), Model));
    game.add((SaveKey::new("dog"), NavGoal::Follow(guard, 1.0), at(0, 2)));
    game.run(4);
    game
}

fn keyed(game: &mut Game, key: &str) -> Entity {
    let mut keys = game.query::<(Entity, &SaveKey)>();
    let found = Vec::from_iter(keys.iter(game).filter(|it| it.1.0 == key).map(|it| it.0));
    assert_eq!(found.len(), 1, "{key}");
    found[0]
}

fn restore(game: &mut Game, save: &Save) {
    let save = Save::from_bytes(&save.to_bytes().unwrap()).unwrap();
    game.insert_resource(Wayworld::restore(level(ROOMS), &save).unwrap());
}

#[test]
fn a_new_app_gets_the_entities_and_goes_on_alike() {
    let (mut first, mut second) = (busy(), Game::empty());
    let saved = save(&mut first).unwrap().with_note("chapter 2");
    second.add((Watcher::Focus(8), at(0, 0)));
    restore(&mut second, &saved);
    for tick in 0..120 {
        for game in [&mut first, &mut second] {
            game.run(1);
            let [gate, guard] = ["gate", "guard"].map(|key| keyed(game, key));
            if tick == 40 {
                game.get_mut::<NavDoor>(gate).unwrap().set_state(DoorState::Open);
                game.entity_mut(guard).insert(NavGoal::to([6, 0, 0]));
            }
        }
        assert_eq!(first.wayworld().state_hash(), second.wayworld().state_hash(), "tick {tick}");
        for key in ["guard", "dog", "player"] {
            let [a, b] = [&mut first, &mut second].map(|game| {
                let entity = keyed(game, key);
                (game.point(entity), game.get::<NavGoal>(entity).is_some())
            });
            assert_eq!(a, b, "{key} at tick {tick}");
        }
    }
    let [guard, dog] = ["guard", "dog"].map(|key| keyed(&mut second, key));
    assert_eq!(second.state(guard).place(), Some([6, 0, 0].into()));
    assert_eq!(second.get::<NavGoal>(dog), Some(&NavGoal::Follow(guard, 1.0)));
    assert_eq!(second.all::<Controlled>(), [guard]);
    let troll = second.get::<Fights>(guard).unwrap().0;
    assert_eq!(second.get::<Name>(troll).unwrap().as_str(), "Troll");
    assert_eq!(second.get::<Vitals>(troll).unwrap().max(Vital::Health), 100);
    assert_eq!(second.all::<NavBlock>(), second.all::<NavPaint>());
    assert_eq!((second.all::<NavLink>().len(), second.wayworld().watchers().count()), (1, 1));
    assert_eq!(second.heard::<Failure>(), []);
}

#[test]
fn a_quick_load_puts_every_entity_back_as_it_was() {
    let mut game = busy();
    game.add_observer(|on: On<NotInSave>, mut commands: Commands| {
        commands.entity(on.entity).despawn()
    });
    let saved = save(&mut game).unwrap();
    let [guard, gate, dog] = ["guard", "gate", "dog"].map(|key| keyed(&mut game, key));
    let (place, camera) = (game.state(guard).place(), game.all::<Watcher>());
    game.despawn(dog);
    game.entity_mut(gate).insert((NavDoor(Door::at(GAP)), NavBlock(Block::node([0, 0, 1]))));
    game.entity_mut(guard).insert(NavGoal::to([6, 0, 0]));
    let newcomer = game.add((NavAgent::default(), at(5, 0)));
    game.run(80);
    game.entity_mut(guard).remove::<NavAgent>();

    restore(&mut game, &saved);
    game.run(1);
    assert_eq!((keyed(&mut game, "guard"), game.all::<Model>()), (guard, vec![guard]));
    assert_eq!(game.state(guard).place(), place);
    assert_eq!(game.get::<NavGoal>(guard), Some(&NavGoal::to([2, 0, 2])));
    assert_eq!(game.get::<NavDoor>(gate).unwrap().state(), DoorState::Closed);
    assert!(game.get::<NavBlock>(gate).is_none() && game.get_entity(newcomer).is_err());
    assert_eq!((game.all::<NavAgent>().len(), game.wayworld().crowd().agents().count()), (2, 2));
    assert_eq!((game.all::<NavLink>().len(), game.all::<Watcher>()), (1, camera));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_save_holds_changes_since_the_last_tick() {
    let (mut first, mut second) = (busy(), Game::empty());
    let dog = keyed(&mut first, "dog");
    first.despawn(dog);
    first.add((SaveKey::new("cat"), NavAgent::default(), at(6, 0)));
    restore(&mut second, &save(&mut first).unwrap());
    second.run(1);
    let cat = keyed(&mut second, "cat");
    assert_eq!((second.point(cat), second.all::<NavAgent>().len()), (at(6, 0).translation, 2));
}

#[test]
fn a_save_from_outside_bevy_gets_entities() {
    let mut world = level(ROOMS).build().unwrap();
    let agent = world.spawn(Agent::at([1, 0, 1])).unwrap();
    let character = world.spawn_character(Default::default(), Some(agent)).unwrap();
    let mut game = Game::empty();
    restore(&mut game, &world.save().unwrap());
    game.run(1);
    let entity = game.wayworld().entity_of(agent).unwrap();
    assert_eq!(game.wayworld().entity_of(character), Some(entity));
    assert_eq!(game.point(entity), at(1, 1).translation);
}

#[test]
fn bad_saves_are_errors() {
    assert_eq!(save(&mut Game::empty()).unwrap_err().kind(), ErrorKind::NotLoaded);
    let mut game = busy();
    let damaged = save(&mut game).unwrap().with_attachment("bevy", "{\"records\": 3}");
    assert_eq!(Wayworld::restore(level(ROOMS), &damaged).unwrap_err().kind(), ErrorKind::Damaged);
    game.add((SaveKey::new("dog"), CharacterSheet::default()));
    assert!(save(&mut game).unwrap_err().to_string().contains("SaveKey \"dog\""));
}
