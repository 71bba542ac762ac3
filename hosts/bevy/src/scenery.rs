//! Chunk and prop entities, which come and go with the land that watchers load.

use std::collections::BTreeSet;
use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::collection::{Bounds, Library, Picked};
use wayworld::props::PropEvent;
use wayworld::scatter::{Instance, InstanceId};
use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::ChunkMesh as Mesh;
use wayworld::world::Event as WorldEvent;

use crate::components::{Departed, depart};
use crate::{Seen, Wayworld};

/// Whether chunks and props get entities.
#[derive(Resource, Clone, Copy, Debug)]
pub(crate) struct Wanted {
    pub chunks: bool,
    pub props: bool,
}

impl Default for Wanted {
    fn default() -> Self {
        Self { chunks: true, props: true }
    }
}

/// A loaded voxel chunk that has something to draw. Its `Transform` is at its least corner.
#[derive(Component, Debug)]
#[require(Transform, Seen)]
#[component(immutable, on_remove = depart(Departed::Chunk))]
pub struct TerrainChunk(VoxelChunkKey);

impl TerrainChunk {
    /// Which chunk it is.
    pub fn key(&self) -> VoxelChunkKey {
        self.0
    }
}

/// A chunk's triangles, for a renderer or a collider. It is inserted again whenever they change.
#[derive(Component, Debug)]
#[component(immutable)]
pub struct ChunkMesh(Mesh);

impl Deref for ChunkMesh {
    type Target = Mesh;

    fn deref(&self) -> &Mesh {
        &self.0
    }
}

/// A prop on a loaded chunk. Give it a model in an observer of `Add`: its pick never changes.
///
/// If the game despawns it, it comes back in the next tick. To fell a tree for good, call
/// [`remove_prop`](wayworld::World::remove_prop).
#[derive(Component, Debug)]
#[require(Transform, Seen)]
#[component(immutable, on_remove = depart(Departed::Prop))]
pub struct Prop {
    instance: Instance,
    library: Library,
    pub(crate) bounds: Option<Bounds>,
}

impl Prop {
    /// Its id, pick and place in the world.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// Its asset, variant and properties.
    pub fn picked(&self) -> Picked<'_> {
        self.library.get(self.instance.pick()).expect("a world's props are of its own library")
    }
}

/// The chunks and props whose entities may be out of date, sorted so that runs are deterministic.
#[derive(Default)]
struct Stale {
    chunks: BTreeSet<VoxelChunkKey>,
    props: BTreeSet<InstanceId>,
}

impl Stale {
    fn of_tick(wayworld: &Wayworld) -> Self {
        use WorldEvent::{ChunkChanged, ChunkLoaded, ChunkUnloaded};
        let mut stale = Self::default();
        for event in wayworld.events() {
            match *event {
                ChunkLoaded(key) | ChunkChanged(key) | ChunkUnloaded(key) => {
                    stale.chunks.insert(key)
                }
                WorldEvent::Prop(PropEvent::Appeared(it) | PropEvent::Changed(it)) => {
                    stale.props.insert(it.id())
                }
                WorldEvent::Prop(PropEvent::Vanished(id)) => stale.props.insert(id),
                _ => continue,
            };
        }
        stale
    }

    fn all(wayworld: &Wayworld) -> Self {
        let instances = wayworld.props().into_iter().flat_map(|props| props.instances());
        Self {
            chunks: wayworld.bindings.chunks.ids().chain(wayworld.chunks().map().keys()).collect(),
            props: wayworld.bindings.props.ids().chain(instances.map(Instance::id)).collect(),
        }
    }

    fn refresh(self, ecs: &mut World, scratch: &mut Mesh) {
        let wanted = ecs.get_resource::<Wanted>().copied().unwrap_or_default();
        for key in self.chunks.into_iter().filter(|_| wanted.chunks) {
            refresh_chunk(ecs, key, scratch);
        }
        for id in self.props.into_iter().filter(|_| wanted.props) {
            refresh_prop(ecs, id);
        }
    }
}

pub(crate) fn publish(ecs: &mut World, mut scratch: Local<Mesh>) {
    let Some(wayworld) = ecs.get_resource::<Wayworld>() else { return };
    let has_missed = wayworld.clock.has_missed(wayworld.ticks());
    let is_all = has_missed || wayworld.bindings.has_lost_entities;
    let stale = if is_all { Stale::all(wayworld) } else { Stale::of_tick(wayworld) };
    stale.refresh(ecs, &mut scratch);
}

/// Despawns all that an earlier world has left, and spawns what the present one has loaded.
pub(crate) fn renew(ecs: &mut World) {
    let mut scenery = ecs.query_filtered::<Entity, Or<(With<TerrainChunk>, With<Prop>)>>();
    for entity in Vec::from_iter(scenery.iter(ecs)) {
        _ = ecs.try_despawn(entity);
    }
    if let Some(stale) = ecs.get_resource::<Wayworld>().map(Stale::all) {
        stale.refresh(ecs, &mut Mesh::default());
    }
}

/// Spawns, updates or despawns a chunk's entity. Observers run at every change and may despawn
/// anything, so each step looks its entity and the resource up again.
fn refresh_chunk(ecs: &mut World, key: VoxelChunkKey, mesh: &mut Mesh) -> Option<()> {
    let wayworld = ecs.get_resource::<Wayworld>()?;
    let entity = wayworld.entity_of(key);
    if wayworld.chunks().map().mesh(key, mesh).is_err() || mesh.is_empty() {
        ecs.get_resource_mut::<Wayworld>()?.bindings.chunks.unbind(entity?);
        return ecs.try_despawn(entity?).ok();
    }
    if let Some((entity, old)) = entity.and_then(|it| Some((it, ecs.get::<ChunkMesh>(it)?))) {
        if old.0 != *mesh {
            ecs.entity_mut(entity).insert(ChunkMesh(mesh.clone()));
        }
        return Some(());
    }
    let bundle = (TerrainChunk(key), chunk_transform(wayworld, key), ChunkMesh(mesh.clone()));
    let entity = ecs.spawn_empty().id();
    let mut wayworld = ecs.get_resource_mut::<Wayworld>()?;
    wayworld.bindings.chunks.unbind_id(key);
    wayworld.bindings.chunks.bind(entity, key, ());
    wayworld.culling.has_new_scenery = true;
    ecs.get_entity_mut(entity).ok()?.insert(bundle);
    Some(())
}

fn refresh_prop(ecs: &mut World, id: InstanceId) -> Option<()> {
    let wayworld = ecs.get_resource::<Wayworld>()?;
    let props = wayworld.props()?;
    let new = props.get(id).map(|&instance| {
        let library = props.scatter().recipe().library().clone();
        let bounds = props.bounds(&instance);
        (Prop { instance, library, bounds }, wayworld.transform_of(instance.transform()))
    });
    let entity = wayworld.entity_of(id);
    ecs.get_resource_mut::<Wayworld>()?.culling.has_new_scenery = true;
    if let Some(entity) = entity {
        // If the component is missing, the game has just despawned it, and the next tick respawns
        // it.
        let old = ecs.get::<Prop>(entity)?.instance;
        if new.as_ref().is_some_and(|new| new.0.instance.pick() == old.pick()) {
            ecs.entity_mut(entity).insert(new.filter(|new| new.0.instance != old)?);
            return Some(());
        }
        ecs.get_resource_mut::<Wayworld>()?.bindings.props.unbind(entity);
        _ = ecs.try_despawn(entity);
    }
    let (new, entity) = (new?, ecs.spawn_empty().id());
    ecs.get_resource_mut::<Wayworld>()?.bindings.props.bind(entity, id, ());
    ecs.get_entity_mut(entity).ok()?.insert(new);
    Some(())
}

pub(crate) fn reposition(
    If(wayworld): If<Res<Wayworld>>,
    mut chunks: Query<(&TerrainChunk, &mut Transform), Without<Prop>>,
    mut props: Query<(&Prop, &mut Transform)>,
) {
    for (chunk, mut transform) in &mut chunks {
        transform.translation = chunk_transform(&wayworld, chunk.0).translation;
    }
    for (prop, mut transform) in &mut props {
        transform.translation = wayworld.to_bevy(prop.instance.transform().position);
    }
}

fn chunk_transform(wayworld: &Wayworld, key: VoxelChunkKey) -> Transform {
    let size = wayworld.chunks().map().voxel_size();
    Transform::from_translation(wayworld.to_bevy(key.origin().map(|v| f64::from(v) * size)))
}
