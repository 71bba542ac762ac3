//! Finds the entities that a save's records stand for.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::capture::{Run, saved_transform};
use crate::components::{Joined, Spawned};
use crate::resource::{Manifest, Record};
use crate::{CharacterSheet, NavAgent, NavBlock, NavDoor, NavLink, NavObstacle, NavOccupant};
use crate::{NavPaint, SaveKey};

pub(super) type HasParts = Or<(
    With<NavAgent>,
    With<NavOccupant>,
    With<CharacterSheet>,
    With<NavDoor>,
    With<NavLink>,
    With<NavBlock>,
    With<NavPaint>,
    With<NavObstacle>,
)>;

#[derive(Clone, Copy)]
pub(super) struct Match {
    pub entity: Entity,
    /// True for a fixture that was matched by name alone, since a patch may have moved it.
    pub keeps_transform: bool,
}

/// Finds each record's entity. In order, it tries: the same `SaveKey`; the same `Entity`, within
/// one run; the same name, parts and transform; and a unique name and parts.
pub(super) fn find(ecs: &mut World, manifest: &Manifest) -> Vec<Option<Match>> {
    let mut keys = ecs.query::<(&SaveKey, Entity)>();
    let mut keyless =
        ecs.query_filtered::<Entity, (HasParts, Without<SaveKey>, Without<Spawned>)>();
    let ecs = &*ecs;
    let records = &manifest.records[..];
    let mut matcher =
        Matcher { records, found: vec![None; records.len()], taken: EntityHashSet::new() };
    matcher.pair(keys.iter(ecs).map(|(key, it)| (&key.0, it)), |it| it.key.as_ref(), Tie::InOrder);
    if ecs.resource::<Run>().0 == manifest.run {
        let saved = records.iter().filter_map(|record| Entity::try_from_bits(record.entity?));
        let alive = saved.filter(|&entity| ecs.get::<Joined>(entity).is_some());
        matcher.pair(alive.map(|it| (it.to_bits(), it)), |it| it.entity, Tie::InOrder);
    }

    let name_of = |entity| ecs.get::<Name>(entity).map(Name::as_str);
    let is_of_scene = |record: &&Record| record.key.is_none() && !record.is_of_level;
    let placed = keyless.iter(ecs).filter_map(|entity| {
        Some((
            (name_of(entity), parts_of(ecs, entity), bits(saved_transform(ecs, entity)?)),
            entity,
        ))
    });
    matcher.pair(
        placed,
        |record| {
            let record = Some(record).filter(is_of_scene)?;
            Some((record.name.as_deref(), parts_in(record), bits(record.transform?)))
        },
        Tie::InOrder,
    );

    let is_certain = Vec::from_iter(matcher.found.iter().map(Option::is_some));
    let named = keyless.iter(ecs).filter_map(|it| Some(((name_of(it)?, parts_of(ecs, it)), it)));
    matcher.pair(
        named,
        |record| Some((Some(record).filter(is_of_scene)?.name.as_deref()?, parts_in(record))),
        Tie::Unmatched,
    );

    let all = matcher.found.into_iter().zip(records).zip(is_certain);
    Vec::from_iter(all.map(|((entity, record), is_certain)| {
        Some(Match { entity: entity?, keeps_transform: !is_certain && !record.moves_in_play() })
    }))
}

struct Matcher<'a> {
    records: &'a [Record],
    found: Vec<Option<Entity>>,
    taken: EntityHashSet,
}

/// What to do when several records or entities have the same key.
#[derive(PartialEq)]
enum Tie {
    InOrder,
    Unmatched,
}

impl<'a> Matcher<'a> {
    /// Pairs the unmatched records and entities that have the same key.
    fn pair<T: Ord>(
        &mut self,
        entities: impl Iterator<Item = (T, Entity)>,
        trait_of: impl Fn(&'a Record) -> Option<T>,
        tie: Tie,
    ) {
        let mut alike = BTreeMap::<T, (Vec<usize>, Vec<Entity>)>::new();
        for (key, entity) in entities.filter(|(_, entity)| !self.taken.contains(entity)) {
            alike.entry(key).or_default().1.push(entity);
        }
        for (index, record) in
            self.records.iter().enumerate().filter(|it| self.found[it.0].is_none())
        {
            if let Some((indices, _)) = trait_of(record).and_then(|key| alike.get_mut(&key)) {
                indices.push(index);
            }
        }
        for (indices, entities) in alike.into_values() {
            if tie == Tie::InOrder || [indices.len(), entities.len()] == [1, 1] {
                for (index, entity) in indices.into_iter().zip(entities) {
                    self.found[index] = self.taken.insert(entity).then_some(entity);
                }
            }
        }
    }
}

/// A transform's bits, for exact comparison. Adding 0 turns −0 into 0.
fn bits((translation, rotation, scale): ([f32; 3], [f32; 4], [f32; 3])) -> Vec<u32> {
    [&translation[..], &rotation, &scale]
        .concat()
        .into_iter()
        .map(|v| (v + 0.0).to_bits())
        .collect()
}

/// Which parts an entity has, in the order of [`parts_in`].
fn parts_of(ecs: &World, entity: Entity) -> [bool; 8] {
    let entity = ecs.entity(entity);
    [
        entity.contains::<NavAgent>(),
        entity.contains::<NavOccupant>(),
        entity.contains::<CharacterSheet>(),
        entity.contains::<NavDoor>(),
        entity.contains::<NavLink>(),
        entity.contains::<NavBlock>(),
        entity.contains::<NavPaint>(),
        entity.contains::<NavObstacle>(),
    ]
}

fn parts_in(record: &Record) -> [bool; 8] {
    [
        record.agent.is_some(),
        record.occupant.is_some(),
        record.character.is_some(),
        record.door.is_some(),
        record.link.is_some(),
        record.block.is_some(),
        record.paint.is_some(),
        record.obstacle.is_some(),
    ]
}
