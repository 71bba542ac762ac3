//! Finds the triangles under each [`NavSurface`], and keeps them on their entities as `Shape`s.

mod triangles;

use bevy_app::prelude::*;
use bevy_asset::{AssetEvent, AssetEventSystems, AssetId, Assets};
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Mat3A;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_transform::TransformSystems;
use bevy_transform::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use wayworld::Result;
use wayworld::terrain::Part;

use self::triangles::Triangles;
use crate::components::Shape;
use crate::{Failure, NavAgent, NavDoor, NavIgnore, NavObstacle, NavOccupant};
use crate::{NavSurface, SurfaceSource};

/// Axes count as perpendicular if the cosine between them is under this.
const MAX_SHEAR: f32 = 1e-4;

type IsLeftOut =
    Or<(With<NavIgnore>, With<NavAgent>, With<NavOccupant>, With<NavDoor>, With<NavObstacle>)>;

/// The entities whose `Shape` may be out of date.
#[derive(Resource, Default)]
struct Stale {
    /// Entities whose descendants are stale too.
    trees: EntityHashSet,
    entities: EntityHashSet,
}

/// Whether some surface still lacks its scene or a mesh.
#[derive(Resource, Default)]
pub(crate) struct Loading(pub bool);

pub(crate) fn build(app: &mut App) {
    type Structure = (NavSurface, ChildOf, NavIgnore, NavAgent, NavOccupant, NavDoor, NavObstacle);
    // Runs in every frame, to read a mesh before the renderer extracts its vertices.
    let each_frame = gather.after(AssetEventSystems).after(TransformSystems::Propagate);
    app.init_resource::<Stale>().init_resource::<Loading>().add_systems(PostUpdate, each_frame);
    watch::<Structure>(app);
    watch::<Mesh3d>(app);
    #[cfg(feature = "avian")]
    {
        use avian3d::prelude::{Collider, ColliderDisabled, Sensor};
        watch::<(Collider, ColliderDisabled, Sensor)>(app);
    }
}

/// Marks each entity that gains or loses one of these components, with its descendants.
fn watch<B: Bundle>(app: &mut App) {
    app.add_observer(|on: On<Insert, B>, mut stale: ResMut<Stale>| {
        _ = stale.trees.insert(on.entity)
    })
    .add_observer(|on: On<Remove, B>, mut stale: ResMut<Stale>| _ = stale.trees.insert(on.entity));
}

/// Updates the `Shape`s. It runs in every frame and before each tick, with cached systems so that
/// each change is seen only once.
pub(crate) fn gather(ecs: &mut World) {
    _ = ecs.run_system_cached(note_changes);
    _ = ecs.run_system_cached(refresh);
}

#[cfg(feature = "avian")]
type ChangedSource = Or<(Changed<Mesh3d>, Changed<avian3d::prelude::Collider>)>;
#[cfg(not(feature = "avian"))]
type ChangedSource = Changed<Mesh3d>;

#[cfg(feature = "avian")]
type HasNoSource = (Without<Mesh3d>, Without<avian3d::prelude::Collider>);
#[cfg(not(feature = "avian"))]
type HasNoSource = Without<Mesh3d>;

fn note_changes(
    mut stale: ResMut<Stale>,
    surfaces: Query<Entity, Changed<NavSurface>>,
    sources: Query<Entity, ChangedSource>,
    moved: Query<(Entity, &Shape, &GlobalTransform), Changed<GlobalTransform>>,
) {
    stale.trees.extend(&surfaces);
    stale.entities.extend(&sources);
    let sheared = moved.iter().filter(|(_, shape, at)| shape.is_sheared || shear_of(at).is_some());
    stale.entities.extend(sheared.map(|(entity, ..)| entity));
}

/// The linear part of a transform, if it has shear, which no rotation and scale can express.
fn shear_of(transform: &GlobalTransform) -> Option<Mat3A> {
    let matrix = transform.affine().matrix3;
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|it| it.normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cosine| cosine.abs() > MAX_SHEAR).then_some(matrix)
}

#[derive(SystemParam)]
struct Scene<'w, 's> {
    surfaces: Query<'w, 's, &'static NavSurface>,
    empty_surfaces: Query<'w, 's, (), (With<NavSurface>, Without<Children>, HasNoSource)>,
    left_out: Query<'w, 's, (), IsLeftOut>,
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    transforms: TransformHelper<'w, 's>,
    meshes: Query<'w, 's, (Entity, &'static Mesh3d)>,
    assets: Option<Res<'w, Assets<Mesh>>>,
    #[cfg(feature = "avian")]
    colliders: triangles::Colliders<'w, 's>,
}

/// A cache of the meshes that surfaces use.
#[derive(Default)]
struct Library {
    /// One part for all instances of a mesh. It stays usable once only the GPU has the vertices.
    parts: FxHashMap<AssetId<Mesh>, Result<Option<Part>>>,
    /// The entities whose meshes have yet to load.
    waiting: FxHashMap<AssetId<Mesh>, EntityHashSet>,
    events: MessageCursor<AssetEvent<Mesh>>,
}

impl Library {
    /// Marks the entities whose meshes have loaded, changed or been removed.
    fn follow(&mut self, scene: &Scene, events: &Messages<AssetEvent<Mesh>>, stale: &mut Stale) {
        let mut outdated = FxHashSet::default();
        for event in self.events.read(events) {
            if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = *event {
                outdated.extend(self.parts.remove(&id).map(|_| id));
            }
        }
        if !outdated.is_empty() {
            let users = scene.meshes.iter().filter(|(_, mesh)| outdated.contains(&mesh.id()));
            stale.entities.extend(users.map(|(entity, _)| entity));
        }
        self.waiting.retain(|&id, users| {
            let has_come = scene.assets.as_ref().is_some_and(|assets| assets.contains(id));
            stale.entities.extend(users.iter().copied().filter(|_| has_come));
            users.retain(|&user| scene.meshes.contains(user));
            !has_come && !users.is_empty()
        });
    }
}

impl Scene<'_, '_> {
    fn surface_of(&self, entity: Entity) -> Option<&NavSurface> {
        let mut line = [entity].into_iter().chain(self.parents.iter_ancestors(entity));
        let last = line.find(|&it| self.surfaces.contains(it) || self.left_out.contains(it))?;
        self.surfaces.get(last).ok()
    }

    fn shape_of(&self, entity: Entity, library: &mut Library) -> Result<Option<Shape>> {
        let Some(surface) = self.surface_of(entity) else { return Ok(None) };
        let transform = self.transforms.compute_global_transform(entity).ok();
        let shear = transform.as_ref().and_then(shear_of);
        let part = self.part_of(entity, surface.source, shear, library)?;
        let part = part.map(|part| surface.material.iter().fold(part, Part::with_material));
        Ok(part.map(|part| Shape { part, is_sheared: shear.is_some() }))
    }

    #[cfg_attr(not(feature = "avian"), expect(unused_variables))]
    fn part_of(
        &self,
        entity: Entity,
        source: SurfaceSource,
        shear: Option<Mat3A>,
        library: &mut Library,
    ) -> Result<Option<Part>> {
        #[cfg(feature = "avian")]
        match (source, self.colliders.get(entity)) {
            (SurfaceSource::Mesh, _) | (SurfaceSource::ColliderOrMesh, Err(_)) => {}
            (_, Ok((collider, false, false))) => {
                return Triangles::of_collider(collider)?.into_part(shear);
            }
            _ => return Ok(None),
        }
        let Ok(id) = self.meshes.get(entity).map(|(_, mesh)| mesh.id()) else { return Ok(None) };
        let Some(mesh) = self.assets.as_ref().and_then(|assets| assets.get(id)) else {
            library.waiting.entry(id).or_default().insert(entity);
            return Ok(None);
        };
        let read = |shear| Triangles::of_mesh(mesh)?.into_part(shear);
        let plain = library.parts.entry(id).or_insert_with(|| read(None));
        if shear.is_some() { read(shear) } else { plain.clone() }
    }
}

fn refresh(
    mut stale: ResMut<Stale>,
    mut library: Local<Library>,
    scene: Scene,
    events: Option<Res<Messages<AssetEvent<Mesh>>>>,
    shapes: Query<Option<&Shape>>,
    mut failures: MessageWriter<Failure>,
    mut commands: Commands,
) {
    if let Some(events) = events {
        library.follow(&scene, &events, &mut stale);
    }
    let Stale { trees, mut entities } = std::mem::take(&mut *stale);
    let (mut open, mut visited) = (Vec::from_iter(trees), EntityHashSet::default());
    while let Some(entity) = open.pop() {
        if visited.insert(entity) {
            open.extend(scene.children.get(entity).into_iter().flatten());
        }
    }
    entities.extend(visited);
    // Sort, because the order decides the parts' ids, which must be the same in every run.
    let mut entities = Vec::from_iter(entities);
    entities.sort_unstable();
    for entity in entities {
        let Ok(old) = shapes.get(entity) else { continue };
        match scene.shape_of(entity, &mut library) {
            Ok(new) if new.as_ref() == old => {}
            Ok(Some(new)) => _ = commands.entity(entity).try_insert(new),
            Ok(None) => _ = commands.entity(entity).try_remove::<Shape>(),
            Err(error) => {
                _ = failures.write(Failure::logged(Some(entity), error.within("NavSurface")))
            }
        }
    }
    let is_loading = !library.waiting.is_empty() || !scene.empty_surfaces.is_empty();
    commands.insert_resource(Loading(is_loading));
}
