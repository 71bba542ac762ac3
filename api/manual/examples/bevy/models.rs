//! What chunks, props, villagers and doors look like. Observers dress each as it comes, whether from
//! the game, from streaming or from a save.

use std::collections::HashMap;

use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use wayworld::collection::{Pick, Picked, Value};
use wayworld::graph::DoorState;
use wayworld_bevy::{ChunkSurface, NavAgent, NavDoor, Prop};

const WOOD: Color = Color::srgb(0.42, 0.29, 0.19);
const SKIN: Color = Color::srgb(0.96, 0.8, 0.66);

pub fn plugin(app: &mut App) {
    app.init_resource::<Models>()
        .add_observer(dress_chunk)
        .add_observer(dress_prop)
        .add_observer(dress_villager)
        .add_observer(dress_door)
        .add_systems(Update, swing_doors);
}

#[derive(Resource)]
struct Models {
    /// Both take their colours from the vertices.
    matte: MeshMaterial3d<StandardMaterial>,
    clear: MeshMaterial3d<StandardMaterial>,
    villagers: [Mesh3d; 6],
    leaf: Mesh3d,
    props: HashMap<Pick, Mesh3d>,
}

impl FromWorld for Models {
    fn from_world(world: &mut World) -> Self {
        let matte = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() };
        let clear = StandardMaterial {
            base_color: Color::WHITE.with_alpha(0.8),
            alpha_mode: AlphaMode::Blend,
            perceptual_roughness: 0.4,
            ..default()
        };
        let villager = |hue| {
            let coat = ConicalFrustum { radius_top: 0.2, radius_bottom: 0.42, height: 1.3 };
            let coat = piece(coat.mesh().resolution(8), Vec3::Y * 0.65, Color::hsl(hue, 0.75, 0.5));
            join([coat, piece(ball(0.3), Vec3::Y * 1.55, SKIN)])
        };
        let hues = [0.0, 25.0, 195.0, 220.0, 275.0, 325.0];
        let paint = Color::srgb(0.16, 0.42, 0.48);
        let leaf = piece(Cuboid::new(1.95, 4.0, 0.25), Vec3::new(1.0, 2.0, 0.0), paint);
        Self {
            matte: MeshMaterial3d(world.add_asset(matte)),
            clear: MeshMaterial3d(world.add_asset(clear)),
            villagers: hues.map(|hue| Mesh3d(world.add_asset(villager(hue)))),
            leaf: Mesh3d(world.add_asset(leaf)),
            props: HashMap::new(),
        }
    }
}

fn dress_chunk(
    add: On<Add, ChunkSurface>,
    surfaces: Query<&ChunkSurface>,
    models: Res<Models>,
    mut commands: Commands,
) {
    let mut surface = commands.entity(add.entity);
    match surfaces.get(add.entity) {
        Ok(ChunkSurface::Clear) => surface.insert((models.clear.clone(), NotShadowCaster)),
        _ => surface.insert(models.matte.clone()),
    };
}

fn dress_prop(
    add: On<Add, Prop>,
    props: Query<&Prop>,
    mut models: ResMut<Models>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut commands: Commands,
) {
    let Ok(prop) = props.get(add.entity) else { return };
    // A game would load the file that `prop.picked().asset()` names.
    let make = || Mesh3d(meshes.add(stand_in(prop.picked())));
    let mesh = models.props.entry(prop.instance().pick()).or_insert_with(make).clone();
    commands.entity(add.entity).insert((mesh, models.matte.clone()));
}

fn dress_villager(
    add: On<Add, NavAgent>,
    models: Res<Models>,
    mut count: Local<usize>,
    mut commands: Commands,
) {
    *count += 1;
    let mesh = models.villagers[*count % models.villagers.len()].clone();
    commands.entity(add.entity).insert((mesh, models.matte.clone()));
}

/// Half of a double door, with its angles when shut and when open.
#[derive(Component)]
struct Leaf([f32; 2]);

fn dress_door(add: On<Add, NavDoor>, models: Res<Models>, mut commands: Commands) {
    let leaf = |hinge: f32, degrees: [f32; 2]| {
        let model = (models.leaf.clone(), models.matte.clone());
        (Leaf(degrees.map(f32::to_radians)), Transform::from_xyz(hinge, 0.0, 0.0), model)
    };
    let leaves = children![leaf(-2.0, [0.0, 85.0]), leaf(2.0, [180.0, 95.0])];
    commands.entity(add.entity).insert((Visibility::default(), leaves));
}

fn swing_doors(
    mut leaves: Query<(&Leaf, &ChildOf, &mut Transform)>,
    doors: Query<&NavDoor>,
    time: Res<Time>,
) {
    for (Leaf(angles), door, mut transform) in &mut leaves {
        let is_open = doors.get(door.parent()).is_ok_and(|door| door.state() == DoorState::Open);
        let goal = Quat::from_rotation_y(angles[usize::from(is_open)]);
        transform.rotation = transform.rotation.rotate_towards(goal, 4.0 * time.delta_secs());
    }
}

/// A few plain shapes that fill an entry's bounds.
fn stand_in(picked: Picked) -> Mesh {
    let color = match picked.property("color") {
        Some(Value::Vector(rgb)) if rgb.len() == 3 => {
            Color::srgb(rgb[0] as f32, rgb[1] as f32, rgb[2] as f32)
        }
        _ => WOOD,
    };
    let shape = match picked.property("shape") {
        Some(Value::Text(shape)) => shape.as_str(),
        _ => "",
    };
    let up = |height| Vec3::Y * height;
    let trunk = || piece(Cylinder::new(0.06, 0.5).mesh().resolution(5), up(0.25), WOOD);
    let cone = |radius, y| piece(Cone::new(radius, 0.5).mesh().resolution(7), up(y), color);
    let bar =
        |width, height, x, y| piece(Cuboid::new(width, height, 1.0), Vec3::new(x, y, 0.0), color);
    let unit = match shape {
        "conifer" => join([trunk(), cone(0.5, 0.4), cone(0.38, 0.58), cone(0.26, 0.75)]),
        "broadleaf" => {
            let crown = ball(0.5).scaled_by(Vec3::new(1.0, 0.7, 1.0));
            join([trunk(), piece(crown, up(0.65), color)])
        }
        "bush" | "rock" => piece(ball(0.55), up(0.35), color),
        "rail" => join([bar(1.0, 0.14, 0.0, 0.4), bar(1.0, 0.14, 0.0, 0.9)]),
        "gate" => {
            join([bar(0.06, 1.0, -0.47, 0.5), bar(0.06, 1.0, 0.47, 0.5), bar(1.0, 0.1, 0.0, 0.95)])
        }
        _ => bar(1.0, 1.0, 0.0, 0.5),
    };
    let size = picked.entry().bounds().map_or([1.0; 3], |bounds| bounds.size());
    unit.scaled_by(size.map(|v| v as f32).into())
}

fn ball(radius: f32) -> Mesh {
    Sphere::new(radius).mesh().uv(7, 5)
}

fn piece(shape: impl Into<Mesh>, at: Vec3, color: Color) -> Mesh {
    let mesh =
        shape.into().translated_by(at).with_duplicated_vertices().with_computed_flat_normals();
    let colors = vec![color.to_linear().to_f32_array(); mesh.count_vertices()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn join<const N: usize>(pieces: [Mesh; N]) -> Mesh {
    let joined = pieces.into_iter().reduce(|mut all, piece| {
        all.merge(&piece).expect("pieces have the same attributes");
        all
    });
    joined.expect("a model has a piece")
}
