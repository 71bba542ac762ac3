//! From a scene's nodes to a level's solids, areas and doors.

use std::collections::{BTreeMap, HashMap};

use wayworld::Result;
use wayworld::terrain::{Area, Extent, MaterialId, MemoryGuard, Mesh, Palette, Terrain};

use super::scene::Shape;
use super::{Node, Scene, Transform, suspicions};
use crate::input::{check_memory, invalid, limit, room_for};
use crate::rules::Traits;
use crate::{ImportOptions, MaterialRules, UpAxis};

/// Voxel columns in the boxes round a level's parts: 26 km square at the usual cell.
const MAX_COLUMNS: u64 = 1 << 34;

/// The least that a [`Mesh`] takes for a triangle: its corners, its material and an index entry.
const MESH_BYTES_PER_TRIANGLE: usize = 84;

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

/// What the names of a node and of its ancestors say that it is. Its shapes add their materials' names.
#[derive(Clone, Default)]
struct Inherited {
    by_words: Traits,
    /// The rules that fit any of the names, in order.
    rules: Vec<usize>,
    /// The outermost node that is a door.
    door: Option<usize>,
}

impl Inherited {
    /// What something inside this is, given its own name. `node` is the node that it belongs to.
    fn under(&self, name: &str, node: usize, rules: &MaterialRules) -> Result<Self> {
        let mut inner = Self {
            by_words: self.by_words.clone().then(&Traits::of_name(name)?),
            rules: [&self.rules[..], &rules.fitting(&name.to_lowercase())].concat(),
            door: None,
        };
        inner.rules.sort_unstable();
        inner.rules.dedup();
        inner.door = self.door.or(Some(node)).filter(|_| inner.traits(rules).door == Some(true));
        Ok(inner)
    }

    fn traits(&self, rules: &MaterialRules) -> Traits {
        self.by_words.clone().then(&rules.traits_at(&self.rules, None))
    }
}

/// A scene's shapes, sorted into solids and doors.
#[derive(Default)]
struct SortedParts<'a> {
    palette: Palette,
    /// By a material's name, the traits that it has had under different nodes, and their materials.
    materials: HashMap<&'a str, Vec<(Traits, MaterialId)>>,
    solids: Vec<(Part<'a>, MaterialId)>,
    /// By the position of the door's node.
    doors: BTreeMap<usize, DoorParts<'a>>,
    memory: MemoryGuard,
}

struct DoorParts<'a> {
    traits: Traits,
    parts: Vec<Part<'a>>,
}

pub(super) fn build(scene: &Scene, options: &ImportOptions) -> Result<Mesh> {
    if let Some(extension) = scene.compression {
        return Err(invalid(format!("it needs {extension}; export it without compression")));
    }
    let to_world = to_world(options)?;
    let SortedParts { palette, solids, doors, .. } = sort(scene, options.rules())?;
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
    let triangles = solids.iter().flat_map(|(part, _)| part.triangles(to_world));
    suspicions::of(triangles, options).for_each(|warning| mesh.add_warning(warning));
    for (node, DoorParts { traits, parts }) in doors {
        let name = Some(&*scene.nodes[node].name).filter(|name| !name.is_empty());
        let door = traits.door(name.unwrap_or(&parts[0].shape.material));
        match mesh.add_door(door, parts.into_iter().flat_map(|part| part.triangles(to_world))) {
            // In the wrong units a door is too large, and that error must not hide the advice on units.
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

fn sort<'a>(scene: &'a Scene, rules: &MaterialRules) -> Result<SortedParts<'a>> {
    let (mut sorted, top) = (SortedParts::default(), Inherited::default());
    let mut of_nodes = room_for::<Inherited>(scene.nodes.len())?;
    for (index, node) in scene.nodes.iter().enumerate() {
        let outer = node.parent.map_or(&top, |parent| &of_nodes[parent]);
        let inherited = outer.under(&node.name, index, rules)?;
        for shape in node.shapes.iter() {
            let inherited = inherited.under(&shape.material, index, rules)?;
            let traits = inherited.traits(rules);
            match inherited.door {
                _ if traits.ignored == Some(true) || traits.solid == Some(false) => {}
                Some(door) => sorted.add_to_door(door, Part { node, shape }, traits)?,
                None => sorted.add_solid(Part { node, shape }, traits)?,
            }
        }
        sorted.memory.claim(size_of_val(&*inherited.rules) + inherited.by_words.heap_bytes())?;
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
