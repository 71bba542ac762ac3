//! From a scene's nodes to a level's solids, areas and doors.

use std::collections::{BTreeMap, HashMap};

use wayworld::Result;
use wayworld::terrain::{Area, Extent, MaterialId, Mesh, Palette, Terrain};

use super::scene::Shape;
use super::{Node, Scene, Transform, suspicions};
use crate::input::{invalid, limit};
use crate::rules::Traits;
use crate::{ImportOptions, MaterialRules, UpAxis};

/// Voxel columns in the boxes round a level's parts: 26 km square at the usual cell.
const MAX_COLUMNS: u64 = 1 << 34;

type Part<'a> = (&'a Node, &'a Shape);

/// What names say, handed down from node to child and then to material.
#[derive(Clone, Default)]
struct Meaning {
    by_words: Traits,
    /// The rules that fit any of the names, in order.
    rules: Vec<usize>,
    /// The outermost node that is a door.
    door: Option<usize>,
}

impl Meaning {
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

#[derive(Default)]
struct Sorted<'a> {
    palette: Palette,
    /// By a material's name, what it has been under different nodes.
    materials: HashMap<&'a str, Vec<(Traits, MaterialId)>>,
    solids: Vec<(Part<'a>, MaterialId)>,
    /// By node.
    doors: BTreeMap<usize, (Traits, Vec<Part<'a>>)>,
}

pub(super) fn build(scene: &Scene, options: &ImportOptions) -> Result<Mesh> {
    if let Some(extension) = scene.compression {
        return Err(invalid(format!("it needs {extension}; export it without compression")));
    }
    let to_world = to_world(options)?;
    let placed = |(node, shape): Part<'_>| {
        let triangles = node.triangles(shape).map(|triangle| triangle.map(|p| to_world.apply(p)));
        triangles.collect::<Vec<_>>()
    };
    let Sorted { palette, solids, doors, .. } = sort(scene, options.rules())?;
    let mut mesh = Mesh::new(palette, &options.mesh)?;
    for &(part, material) in &solids {
        mesh.add(placed(part), material).map_err(|error| match &*part.0.name {
            "" => error,
            name => error.within(format_args!("node `{name:.60}`")),
        })?;
    }
    check_extent(&mesh)?;
    let triangles = solids.iter().flat_map(|&(part, _)| placed(part));
    suspicions::of(triangles, options).for_each(|warning| mesh.add_warning(warning));
    for (node, (traits, parts)) in doors {
        let name = Some(&*scene.nodes[node].name).filter(|name| !name.is_empty());
        let door = traits.door(name.unwrap_or(&parts[0].1.material));
        match mesh.add_door(door, parts.into_iter().flat_map(placed)) {
            // In the wrong units doors are huge, and that must not hide the advice.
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

fn sort<'a>(scene: &'a Scene, rules: &MaterialRules) -> Result<Sorted<'a>> {
    let (mut sorted, mut meanings, top) =
        (Sorted::default(), Vec::<Meaning>::new(), Meaning::default());
    for (index, node) in scene.nodes.iter().enumerate() {
        let outer = node.parent.map_or(&top, |parent| &meanings[parent]);
        let meaning = outer.under(&node.name, index, rules)?;
        for shape in node.shapes.iter() {
            let meaning = meaning.under(&shape.material, index, rules)?;
            let traits = meaning.traits(rules);
            match meaning.door {
                _ if traits.ignored == Some(true) || traits.solid == Some(false) => {}
                Some(door) => {
                    sorted.doors.entry(door).or_insert((traits, vec![])).1.push((node, shape))
                }
                None => sorted.add_solid((node, shape), traits)?,
            }
        }
        meanings.push(meaning);
    }
    Ok(sorted)
}

impl<'a> Sorted<'a> {
    fn add_solid(&mut self, part: Part<'a>, traits: Traits) -> Result<()> {
        let name = &*part.1.material;
        let known = self.materials.entry(name).or_default();
        let material = match known.iter().find(|known| known.0 == traits) {
            Some(known) => known.1,
            None if name.is_empty() && traits == Traits::default() => MaterialId::GROUND,
            None => {
                let shown = if name.is_empty() { &part.0.name } else { name };
                let material = traits.add_to(&mut self.palette, shown)?;
                known.push((traits, material));
                material
            }
        };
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
