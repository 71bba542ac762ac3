//! Components as a scene or an inspector sees them.

use std::any::TypeId;

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::relationship::RelationshipHookMode;
use bevy::prelude::*;
use bevy::reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::DeserializeSeed;
use wayworld::crowd::{GroupOrder, Movement};
use wayworld::graph::{Block, Keys, LinkKind, Obstacle};
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

/// Gives a new entity a reflected `C`, by the app's registry alone.
fn spawn<C: Component>(
    game: &mut Game,
    value: &dyn PartialReflect,
    entities: &mut EntityHashMap<Entity>,
) -> Entity {
    let registry = game.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let reflected = registry.get_type_data::<ReflectComponent>(TypeId::of::<C>()).unwrap();
    let mut entity = game.spawn_empty();
    reflected.apply_or_insert_mapped(
        &mut entity,
        value,
        &registry,
        entities,
        RelationshipHookMode::Run,
    );
    entity.id()
}

fn through_text<C: Component + Reflect>(game: &mut Game, component: &C) -> Entity {
    let registry = game.resource::<AppTypeRegistry>().clone();
    let text = serde_json::to_string(&ReflectSerializer::new(component, &registry.read())).unwrap();
    let mut json = serde_json::Deserializer::from_str(&text);
    let value = ReflectDeserializer::new(&registry.read()).deserialize(&mut json).unwrap();
    spawn::<C>(game, &*value, &mut EntityHashMap::new())
}

#[track_caller]
fn check<C: Component + Reflect + PartialEq + std::fmt::Debug>(game: &mut Game, component: C) {
    let entity = through_text(game, &component);
    assert_eq!(game.get::<C>(entity), Some(&component));
}

#[test]
fn every_component_comes_through_a_scene_whole() {
    let game = &mut Game::empty();
    check(game, NavAgent::default().with_keys(Keys::from_bits(5)).with_movement(Movement::Driven));
    check(game, NavGoal::to([1.5, 0.0, 2.5]));
    check(game, NavGoal::Walk(vec![[1, 0, 2].into()]));
    check(game, NavGoal::Group(GroupOrder::to([1, 0, 2]).with_spacing(2.0)));
    check(game, NavGoal::Closest(Vec3::X));
    check(game, NavOccupant);
    check(game, NavDoor::cuboid(1.0, 2.0, 0.1));
    check(game, NavLink::between(LinkKind::Ladder, Vec3::ZERO, Vec3::Y));
    check(game, NavBlock(Block::node([1, 0, 2])));
    check(game, NavPaint::new([1, 0, 2], 3.0));
    check(game, NavObstacle(Obstacle::cylinder(1.0, 2.0)));
    check(game, NavSurface::default().with_material("wall").with_source(SurfaceSource::Mesh));
    check(game, NavIgnore);
    check(game, CharacterSheet::default());
    check(game, Controlled);
    check(game, Vitals::default());
    check(game, AgentMotion::default());
    check(game, Watcher::AllRound(3));
    check(game, Lens(Some(Mat4::IDENTITY)));
    check(game, ShadowLight);
    check(game, Seen::default());
    check(game, SaveKey::new("hero"));

    let [saved, spawned] = [(); 2].map(|()| game.add(()));
    let entities = &mut EntityHashMap::from_iter([(saved, spawned)]);
    let follower = spawn::<NavGoal>(game, &NavGoal::Follow(saved, 1.0), entities);
    assert_eq!(game.get(follower), Some(&NavGoal::Follow(spawned, 1.0)));
    let fighter = spawn::<Fights>(game, &Fights(saved), entities);
    assert_eq!(game.get(fighter), Some(&Fights(spawned)));
    let state = through_text(game, &AgentState::default());
    assert_eq!(game.state(state).place(), None);
}

#[test]
fn an_inspector_can_read_a_state_and_set_a_field() {
    let mut game = Game::new(level(ROOMS));
    let agent = game.add((at(0, 0), NavGoal::to([6, 0, 0])));
    game.run(3);
    assert!(format!("{:?}", game.state(agent).as_partial_reflect()).contains("Walking"));
    *game.get_mut::<NavAgent>(agent).unwrap().path_mut::<u8>("priority").unwrap() = 9;
    game.run(1);
    assert_eq!(game.wayworld().agent(agent).unwrap().priority(), 9);
}
