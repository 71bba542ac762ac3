//! Saves that are restored on another version of their level.

use bevy_ecs::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::graph::{Block, DoorId, DoorState, Keys, Link, LinkKind};
use wayworld::terrain::{DeclaredDoor, DeclaredLink, MaterialId, TerrainInfo, Voxels};
use wayworld::world::{Adjusted, WorldBuilder};
use wayworld_bevy::*;

use crate::game::{Game, at, level};

/// A floor of 16 by 4 at this height.
fn yard(floor: i32, info: TerrainInfo) -> WorldBuilder {
    let mut level = Voxels::new(info);
    level.fill([0, -3, 0], [15, floor - 1, 3], MaterialId::GROUND).unwrap();
    wayworld::World::builder_for(level, &BakeSettings::default()).with_all_loaded()
}

fn door(name: &str, x: i32) -> DeclaredDoor {
    DeclaredDoor::new(name).with_box([x, 0, 0], [x, 0, 3])
}

/// Saves the game, and restores it in the same app.
fn patch(game: &mut Game, patched: WorldBuilder) {
    let saved = save(game).unwrap();
    game.insert_resource(Wayworld::restore(patched, &saved).unwrap());
    game.run(1);
}

fn named(game: &mut Game, name: &str) -> Option<Entity> {
    let mut names = game.query::<(Entity, &Name)>();
    names.iter(game).find(|(_, it)| it.as_str() == name).map(|(entity, _)| entity)
}

#[test]
fn an_agent_in_a_new_wall_is_moved_and_keeps_its_goal() {
    let mut game = Game::new(level(&["........"]).with_level_id("cellar"));
    let slow = NavAgent::default().with_speed(0.3);
    let hero = game.add((SaveKey::new("hero"), slow, NavGoal::to([0, 0, 0]), at(6, 0)));
    game.add((Watcher::Focus(8), at(0, 0)));
    let other =
        Wayworld::restore(level(&["........"]).with_level_id("attic"), &save(&mut game).unwrap());
    assert!(other.unwrap_err().to_string().contains("`cellar`"));

    patch(&mut game, level(&["...#####"]).with_level_id("cellar"));
    let [adjustment] = game.wayworld().adjustments() else { panic!("one thing had to change") };
    assert_eq!(adjustment.subject(), Adjusted::Agent(game.wayworld().id_of(hero).unwrap()));
    assert!(game.point(hero).x < 3.0);
    assert_eq!(game.get::<NavAgent>(hero), Some(&slow));
    game.finish_goal(hero);
    assert_eq!(game.state(hero).place(), Some([0, 0, 0].into()));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn entities_follow_the_doors_links_and_keys_of_the_level() {
    let lift = |name, x| DeclaredLink::new(name, [0, 0, 0], [x, 0, 0]);
    let old = TerrainInfo::default()
        .with_door(door("gate", 4))
        .with_door(door("rotten", 6))
        .with_door(door("smashed", 7))
        .with_door(door("vault", 8).with_key("iron"))
        .with_link(lift("lift", 10))
        .with_link(lift("chute", 11));
    let new = TerrainInfo::default()
        .with_door(door("hatch", 2).with_key("brass"))
        .with_door(door("gate", 5))
        .with_door(door("smashed", 7))
        .with_door(door("vault", 8).with_key("iron"))
        .with_link(lift("lift", 12))
        .with_link(lift("rope", 13));
    let mut game = Game::new(yard(0, old));
    game.run(1);
    let [gate, smashed] = ["gate", "smashed"].map(|name| named(&mut game, name).unwrap());
    game.get_mut::<NavDoor>(gate).unwrap().set_state(DoorState::Closed);
    game.despawn(smashed);
    let iron = |game: &Game| -> Keys { game.wayworld().key_named("iron").unwrap() };
    let old_iron = iron(&game);
    let guard =
        game.add((SaveKey::new("guard"), NavAgent::default().with_keys(old_iron), at(0, 1)));

    patch(&mut game, yard(0, new));
    for gone in ["rotten", "smashed", "chute"] {
        assert_eq!(named(&mut game, gone), None, "{gone}");
    }
    let [gate, hatch, lift, rope] =
        ["gate", "hatch", "lift", "rope"].map(|name| named(&mut game, name).unwrap());
    assert_eq!(game.wayworld().id_of::<DoorId>(hatch), game.wayworld().door_named("hatch"));
    assert_eq!(game.get::<NavDoor>(gate).unwrap().state(), DoorState::Closed);
    for entity in [lift, rope] {
        let link = game.wayworld().link(game.wayworld().id_of(entity).unwrap()).unwrap();
        assert_eq!(game.get::<NavLink>(entity), Some(&NavLink(link)));
    }
    assert_eq!((game.all::<NavDoor>().len(), game.all::<NavLink>().len()), (3, 2));
    assert_ne!(iron(&game), old_iron);
    assert_eq!(game.get::<NavAgent>(guard), Some(&NavAgent::default().with_keys(iron(&game))));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn components_follow_a_floor_that_has_risen() {
    let jump = |y| NavLink(Link::new(LinkKind::Jump, [1, y, 3], [9, y, 3]).with_cost(8.0));
    let block = |y| NavBlock(Block::node([5, y, 2]));
    let mut game = Game::new(yard(0, TerrainInfo::default()));
    let land = game.add((SaveKey::new("land"), jump(0), block(0), NavPaint::new([6, 0, 2], 2.0)));
    let walker = game.add((SaveKey::new("walker"), NavGoal::to([15, 0, 0]), at(0, 0)));

    patch(&mut game, yard(1, TerrainInfo::default()));
    assert_eq!(game.get::<NavLink>(land), Some(&jump(1)));
    assert_eq!(game.get::<NavBlock>(land), Some(&block(1)));
    assert_eq!(game.get::<NavPaint>(land).unwrap().places.max().y, 1);
    assert_eq!(game.get::<NavGoal>(walker), Some(&NavGoal::to([15, 1, 0])));
    assert_eq!(game.heard::<Failure>(), []);
}
