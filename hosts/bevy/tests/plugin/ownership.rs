//! Which entities a restored save uses again, and which it despawns.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::graph::DoorState;
use wayworld::world::Save;
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

fn load(game: &mut Game, save: &Save) {
    let save = Save::from_bytes(&save.to_bytes().unwrap()).unwrap();
    game.insert_resource(Wayworld::restore(level(ROOMS), &save).unwrap());
    game.run(1);
}

fn door() -> NavDoor {
    NavDoor::cuboid(0.2, 2.0, 0.8)
}

#[test]
fn a_load_despawns_none_of_the_games_entities() {
    let mut game = Game::new(level(ROOMS));
    let player = game.add((NavOccupant, at(5, 0)));
    let camera = game.add((Transform::default(), ChildOf(player)));
    let [left, right] = [0, 1].map(|x| game.add((NavAgent::default(), at(x, 0))));
    let saved = save(&mut game).unwrap();
    let newcomer = game.add((NavAgent::default(), at(6, 2)));
    game.entity_mut(left).insert(NavGoal::to([2, 0, 2]));
    game.entity_mut(player).insert(at(4, 2));
    game.finish_goal(left);

    load(&mut game, &saved);
    let points = [left, right, player, camera, newcomer].map(|entity| game.point(entity));
    assert_eq!(points, [at(0, 0), at(1, 0), at(5, 0), at(5, 0), at(6, 2)].map(|it| it.translation));
    assert_eq!((game.all::<NavAgent>().len(), game.wayworld().crowd().agents().count()), (3, 3));
    assert_eq!(game.all::<NavOccupant>(), [player]);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_load_despawns_what_an_earlier_load_spawned_but_not_the_camera_on_it() {
    let (mut first, mut game) = (Game::new(level(ROOMS)), Game::empty());
    let empty = save(&mut first).unwrap();
    first.add((NavAgent::default(), at(1, 1)));
    load(&mut game, &save(&mut first).unwrap());
    let [hero] = game.all::<NavAgent>()[..] else { panic!("the save has one agent") };
    let model = game.add(ChildOf(hero));
    let camera = game.add((Watcher::Focus(4), ChildOf(hero)));
    game.run(1);

    load(&mut game, &empty);
    assert!(game.get_entity(hero).is_err() && game.get_entity(model).is_err());
    assert_eq!(game.point(camera), at(1, 1).translation);
}

#[test]
fn a_scene_that_is_spawned_again_takes_up_its_saved_state() {
    let scene = |game: &mut Game, gate_row| {
        let root = game.add(Transform::from_xyz(1.0, 0.0, 0.0));
        let plain = game.add((door(), at(2, 1), ChildOf(root)));
        let gate = game.add((Name::new("gate"), door(), at(4, gate_row), ChildOf(root)));
        [plain, gate, game.add((Name::new("Troll"), NavAgent::default(), at(0, 0)))]
    };
    let (mut first, mut second) = (Game::new(level(ROOMS)), Game::empty());
    let [plain, gate, troll] = scene(&mut first, 0);
    first.entity_mut(troll).insert(NavGoal::to([2, 0, 2]));
    first.finish_goal(troll);
    for entity in [plain, gate] {
        first.get_mut::<NavDoor>(entity).unwrap().set_state(DoorState::Closed);
    }

    // A patch has moved the gate.
    let [plain, gate, troll] = scene(&mut second, 2);
    load(&mut second, &save(&mut first).unwrap());
    let shut = door().with_state(DoorState::Closed);
    assert_eq!([plain, gate].map(|entity| second.get::<NavDoor>(entity)), [Some(&shut); 2]);
    assert_eq!(second.point(troll), at(2, 2).translation);
    let live = second.wayworld().live_state();
    let mut cells = Vec::from_iter(live.doors().map(|(_, door)| door.volumes()[0].min()));
    cells.sort();
    assert_eq!(cells, [[3, 0, 1].into(), [5, 0, 2].into()]);
    assert_eq!((second.all::<NavDoor>().len(), second.all::<NavAgent>()), (2, vec![troll]));
}
