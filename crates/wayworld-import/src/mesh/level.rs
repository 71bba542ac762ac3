//! From a scene's nodes to a level's solids, areas and doors.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use wayworld::Result;
use wayworld::terrain::convex_hull;
use wayworld::terrain::{Area, Extent, MaterialId, MemoryGuard, Mesh, Palette, Terrain};

use super::colliders::{self, Role};
use super::names::{Inherited, Notes, why_left_out};
use super::scene::Shape;
use super::{Node, Scene, Transform, suspicions};
use crate::input::{check_memory, invalid, limit, room_for};
use crate::rules::Traits;
use crate::{ImportOptions, MaterialRules, UpAxis};

/// The most voxel columns in the bounds of a level's parts: 26 km square at the default cell.
const MAX_COLUMNS: u64 = 1 << 34;

/// The least that a [`Mesh`] takes for a triangle: its corners, its material and an index entry.
const MESH_BYTES_PER_TRIANGLE: usize = 84;

/// The time that a hull takes may grow as the square of its vertices.
const MAX_HULL_VERTICES: usize = 1 << 13;

/// One shape of one node.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: &'a Node,
    shape: &'a Shape,
}

impl Part<'_> {
    fn triangles(self, to_world: Transform) -> impl Iterator<Item = [[f64; 3]; 3]> {
        self.node.triangles(self.shape).map(move |triangle| triangle.map(|p| to_world.apply(p)))
    }
}

/// A scene's shapes, sorted into solids and doors.
#[derive(Default)]
struct SortedParts<'a> {
    palette: Palette,
    /// The palette's materials so far, by name. One name may have other traits under another node.
    materials: HashMap<&'a str, Vec<(Traits, MaterialId)>>,
    solids: Vec<(Part<'a>, MaterialId)>,
    /// By the index of the door's node.
    doors: BTreeMap<usize, DoorParts<'a>>,
    notes: Notes,
    memory: MemoryGuard,
}

struct DoorParts<'a> {
    traits: Traits,
    parts: Vec<Part<'a>>,
}

pub(super) fn build(mut scene: Scene, options: &ImportOptions) -> Result<Mesh> {
    let to_world = to_world(options)?;
    let mut roles = colliders::roles(&scene)?;
    take_hulls(&mut scene, &mut roles);
    let SortedParts { palette, solids, doors, notes, .. } = sort(&scene, &roles, options.rules())?;
    let count: usize = solids.iter().map(|(part, _)| part.shape.triangles.len()).sum();
    check_memory(count * MESH_BYTES_PER_TRIANGLE)
        .map_err(|error| error.within(format_args!("{count} triangles")))?;
    let mut mesh = Mesh::new(palette, &options.mesh)?;
    for &(part, material) in &solids {
        mesh.add(part.triangles(to_world), material).map_err(|error| match &*part.node.name {
            "" => error,
            name => error.within(format_args!("node `{name:.60}`")),
        })?;
    }
    check_extent(&mesh)?;
    notes.into_lines().for_each(|note| mesh.add_note(note));
    let triangles = solids.iter().flat_map(|(part, _)| part.triangles(to_world));
    suspicions::of(triangles, options).for_each(|warning| mesh.add_warning(warning));
    for (node, DoorParts { traits, parts }) in doors {
        let name = colliders::role_of(&scene.nodes[node].name).1;
        let door = traits.door(if name.is_empty() { &parts[0].shape.material } else { &name });
        match mesh.add_door(door, parts.into_iter().flat_map(|part| part.triangles(to_world))) {
            // In the wrong units a door is too large, and that error must not hide the advice on
            // units.
            Err(error) if !mesh.info().warnings().is_empty() => mesh.add_warning(error.to_string()),
            added => added?,
        }
    }
    Ok(mesh)
}

fn to_world(options: &ImportOptions) -> Result<Transform> {
    let s = options.checked_scale(1e-6, 1e6)?;
    Ok(Transform(match options.up.unwrap_or_default() {
        UpAxis::X => [[0.0, s, 0.0], [-s, 0.0, 0.0], [0.0, 0.0, s], [0.0; 3]],
        UpAxis::Y => [[s, 0.0, 0.0], [0.0, s, 0.0], [0.0, 0.0, s], [0.0; 3]],
        UpAxis::Z => [[s, 0.0, 0.0], [0.0, 0.0, -s], [0.0, s, 0.0], [0.0; 3]],
    }))
}

/// Replaces each convex collider with its hull. One with too many vertices is left as it is.
fn take_hulls(scene: &mut Scene, roles: &mut [Role]) {
    // Each entry keeps its mesh alive, so no other mesh can take the address that is its key.
    let mut hulls = HashMap::new();
    for (node, role) in scene.nodes.iter_mut().zip(roles) {
        let Role::Collider { is_convex: is_convex @ true } = role else { continue };
        let shapes = Rc::clone(&node.shapes);
        let (hull, _) = hulls.entry(shapes.as_ptr()).or_insert_with(|| (hull_of(&shapes), shapes));
        match hull {
            Some(hull) => node.shapes = Rc::clone(hull),
            None => *is_convex = false,
        }
    }
}

fn hull_of(shapes: &[Shape]) -> Option<Rc<[Shape]>> {
    let mut corners = BTreeSet::new();
    for shape in shapes {
        for &index in shape.triangles.as_flattened() {
            corners.insert(shape.positions[index as usize].map(f64::to_bits));
            (corners.len() <= MAX_HULL_VERTICES).then_some(())?;
        }
    }
    let positions = Vec::from_iter(corners.into_iter().map(|bits| bits.map(f64::from_bits)));
    let (material, triangles) = (Rc::clone(&shapes.first()?.material), convex_hull(&positions));
    Some(Rc::new([Shape { material, positions: positions.into(), triangles }]))
}

fn sort<'a>(scene: &'a Scene, roles: &[Role], rules: &MaterialRules) -> Result<SortedParts<'a>> {
    let (mut sorted, top) = (SortedParts::default(), Inherited::default());
    let mut of_nodes = room_for::<Inherited>(scene.nodes.len())?;
    for (index, (node, &role)) in scene.nodes.iter().zip(roles).enumerate() {
        let outer = node.parent.map_or(&top, |parent| &of_nodes[parent]);
        let inherited =
            outer.child(index, [&node.name, &colliders::role_of(&node.name).1], rules)?;
        let name = inherited.named.map_or("", |at| &scene.nodes[at].name);
        let without_material = inherited.traits(rules);
        for shape in node.shapes.iter() {
            let of_shape = inherited.shape(index, &shape.material, rules)?;
            let (part, traits) = (Part { node, shape }, of_shape.traits(rules));
            let material = (traits != without_material).then_some(&*shape.material);
            if let Some(why) = why_left_out(role, &traits) {
                sorted.notes.add(name, material, why);
                continue;
            }
            let mut effects = traits.in_words();
            effects.extend((role == Role::Collider { is_convex: true }).then(|| "convex".into()));
            sorted.notes.add(name, material, &effects.join(", "));
            match of_shape.door {
                Some(door) => sorted.add_to_door(door, part, traits)?,
                None => sorted.add_solid(part, traits)?,
            }
        }
        sorted.memory.claim(inherited.heap_bytes())?;
        of_nodes.push(inherited);
    }
    Ok(sorted)
}

impl<'a> SortedParts<'a> {
    fn add_to_door(&mut self, node: usize, part: Part<'a>, traits: Traits) -> Result<()> {
        if !self.doors.contains_key(&node) {
            self.memory.claim(2 * size_of::<DoorParts>() + traits.heap_bytes())?;
        }
        let door = self.doors.entry(node).or_insert(DoorParts { traits, parts: Vec::new() });
        self.memory.reserve(&mut door.parts, 1).map(|()| door.parts.push(part))
    }

    fn add_solid(&mut self, part: Part<'a>, traits: Traits) -> Result<()> {
        let name = &*part.shape.material;
        let known = self.materials.entry(name).or_default();
        let material = match known.iter().find(|known| known.0 == traits) {
            Some(known) => known.1,
            None if name.is_empty() && traits == Traits::default() => MaterialId::GROUND,
            None => {
                let shown = if name.is_empty() { &part.node.name } else { name };
                let material = traits.add_to(&mut self.palette, shown)?;
                known.push((traits, material));
                material
            }
        };
        self.memory.reserve(&mut self.solids, 1)?;
        self.solids.push((part, material));
        Ok(())
    }
}

fn check_extent(mesh: &Mesh) -> Result<()> {
    let Extent::Areas(areas) = mesh.extent() else { return Ok(()) };
    let columns = |area: &Area| {
        (0..2).map(|axis| u64::from(area.max[axis].abs_diff(area.min[axis])) + 1).product()
    };
    let Some(whole) = areas.iter().copied().reduce(Area::union) else {
        return Err(invalid("it has no solid triangles"));
    };
    if areas.iter().map(columns).fold(0, u64::saturating_add).min(columns(&whole)) > MAX_COLUMNS {
        return Err(limit(format!(
            "it covers more than {MAX_COLUMNS} voxel columns; if it is in centimetres set the \
             scale to 0.01, or else use a larger cell or ignore its sky and backdrop"
        )));
    }
    Ok(())
}
