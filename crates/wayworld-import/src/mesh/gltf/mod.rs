//! The default scene of a glTF 2.0 or GLB file.
//!
//! `draco-gltf` reads the container, JSON, buffers and accessors. It takes the place of the `gltf`
//! crate because it also unpacks meshopt and Draco, with no C++.

mod data;
mod sizes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use draco_gltf::{Import, JsonRef, MeshIndex, PrimitiveIndex};
use wayworld::Result;

use self::data::{TRIANGLE_STRIP, TRIANGLES, items, numbers, unsound, whole};
use super::scene::{Node, SMALL_ALLOCATION_BYTES, Scene, Shape, check_nodes};
use super::transform::Transform;
use crate::input::{damaged, guarded};

const NO_ROTATION: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Scene> {
    let bytes = data::conforming(bytes)?;
    let document = data::document(&bytes)?;
    let root = document.as_json();
    let order = order(root)?;
    let draco_corners =
        sizes::check(root, path, order.iter().map(|&(at, _)| root.at("nodes").at(at)))?;
    drop(document);

    let import = data::import(&bytes, path, draco_corners as u64)?;
    let (root, (scene, meshes, positions)) = (import.document().as_json(), Default::default());
    let mut reader = GltfReader { import: &import, root, scene, meshes, positions };
    let mut added = vec![0; items(root.at("nodes")).len()];
    for (index, parent) in order {
        let node = reader.node(root.at("nodes").at(index), parent.map(|parent| added[parent]));
        added[index] = node.map_err(|error| error.within(format_args!("node {index}")))?;
    }
    Ok(reader.scene)
}

/// The nodes of the default scene, depth first, each with its parent.
fn order(root: JsonRef<'_>) -> Result<Vec<(usize, Option<usize>)>> {
    let nodes = items(root.at("nodes"));
    check_nodes(nodes.len())?;
    let (mut seen, mut order) = (vec![false; nodes.len()], Vec::new());
    let roots = if items(root.at("scenes")).len() > 0 {
        let scene = item(root, "scenes", whole(root.at("scene")).unwrap_or(0))?;
        Vec::from_iter(items(scene.at("nodes")).filter_map(whole))
    } else {
        let children = nodes.flat_map(|node| items(node.at("children"))).filter_map(whole);
        let children = BTreeSet::from_iter(children);
        (0..seen.len()).filter(|node| !children.contains(node)).collect()
    };
    let mut pending = Vec::from_iter(roots.into_iter().rev().map(|root| (root, None)));
    while let Some((index, parent)) = pending.pop() {
        let children = items(item(root, "nodes", index)?.at("children"));
        if std::mem::replace(&mut seen[index], true) {
            return Err(damaged(format!("node {index} has two parents, or is its own")));
        }
        order.push((index, parent));
        pending.extend(children.rev().filter_map(whole).map(|child| (child, Some(index))));
    }
    Ok(order)
}

fn item<'a>(root: JsonRef<'a>, list: &str, index: usize) -> Result<JsonRef<'a>> {
    let found = Some(root.at(list).at(index)).filter(|item| item.is_object());
    found.ok_or_else(|| damaged(format!("`{list}` has no item {index}")))
}

/// A node's array property, such as `translation`, if it has one.
fn vector<const N: usize>(node: JsonRef<'_>, name: &str) -> Result<Option<[f64; N]>> {
    let read = |list| items(list).map(JsonRef::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok();
    let wrong = || damaged(format!("`{name}` must be {N} numbers"));
    node.get(name)
        .filter(|list| !list.is_null())
        .map(|list| read(list).ok_or_else(wrong))
        .transpose()
}

struct GltfReader<'a> {
    import: &'a Import,
    root: JsonRef<'a>,
    scene: Scene,
    /// Nodes share meshes, and primitives share accessors.
    meshes: BTreeMap<usize, Rc<[Shape]>>,
    positions: BTreeMap<usize, Rc<Vec<[f64; 3]>>>,
}

impl GltfReader<'_> {
    fn node(&mut self, node: JsonRef<'_>, parent: Option<usize>) -> Result<usize> {
        let local = match vector::<16>(node, "matrix")? {
            Some(m) => Transform([0, 4, 8, 12].map(|at| [m[at], m[at + 1], m[at + 2]])),
            None => Transform::from_parts(
                vector(node, "translation")?.unwrap_or_default(),
                vector(node, "rotation")?.unwrap_or(NO_ROTATION),
                vector(node, "scale")?.unwrap_or([1.0; 3]),
            ),
        };
        let world = parent.map_or(local, |parent| self.scene.nodes[parent].world.after(&local));
        let shapes = whole(node.at("mesh")).map(|mesh| self.mesh(mesh));
        let shapes = shapes.transpose()?.unwrap_or_default();
        let name = node.at("name").as_str().unwrap_or_default().into();
        let Some([moves, turns, scales]) = data::instancing(node) else {
            return self.scene.add(Node { name, parent, world, shapes });
        };
        let added = self.scene.add(Node { name, parent, world, shapes: Rc::default() })?;
        let (moves, turns, scales) = (self.read(moves)?, self.read(turns)?, self.read(scales)?);
        for at in 0..moves.len().max(turns.len()).max(scales.len()) {
            let world = world.after(&Transform::from_parts(
                moves.get(at).copied().unwrap_or_default(),
                turns.get(at).copied().unwrap_or(NO_ROTATION),
                scales.get(at).copied().unwrap_or([1.0; 3]),
            ));
            let shapes = Rc::clone(&shapes);
            self.scene.add(Node { name: String::new(), parent: Some(added), world, shapes })?;
        }
        Ok(added)
    }

    fn read<const N: usize>(&mut self, accessor: Option<usize>) -> Result<Vec<[f64; N]>> {
        let elements = accessor.map_or(Ok(Vec::new()), |at| data::accessor(self.import, at))?;
        self.scene.memory.claim(size_of_val(&*elements)).map(|()| elements)
    }

    fn mesh(&mut self, index: usize) -> Result<Rc<[Shape]>> {
        if !self.meshes.contains_key(&index) {
            let primitives = items(item(self.root, "meshes", index)?.at("primitives")).enumerate();
            let shapes = primitives.filter_map(|(at, primitive)| {
                self.shape(primitive, PrimitiveIndex::new(MeshIndex(index), at)).transpose()
            });
            let shapes = shapes.collect::<Result<_>>()?;
            self.meshes.insert(index, shapes);
        }
        Ok(Rc::clone(&self.meshes[&index]))
    }

    /// The triangles of a primitive. Points and lines have none.
    fn shape(&mut self, primitive: JsonRef<'_>, at: PrimitiveIndex) -> Result<Option<Shape>> {
        let Some((accessor, mut mode)) = data::positions_and_mode(primitive) else {
            return Ok(None);
        };
        let material = whole(primitive.at("material")).map(|at| item(self.root, "materials", at));
        let material = material.transpose()?.and_then(|it| it.at("name").as_str()).unwrap_or("");
        let (positions, listed) = if data::is_draco(primitive) {
            // Draco unpacks a strip to triangles too.
            mode = TRIANGLES;
            self.unpack_draco(at)?
        } else {
            if !self.positions.contains_key(&accessor) {
                let positions = self.read(Some(accessor))?;
                self.positions.insert(accessor, positions.into());
            }
            let listed = whole(primitive.at("indices")).map(|at| data::accessor(self.import, at));
            (Rc::clone(&self.positions[&accessor]), listed.transpose()?)
        };
        let corners = listed.as_ref().map_or(positions.len(), Vec::len);
        let count = if mode == TRIANGLES { corners / 3 } else { corners };
        let fixed_bytes = material.len() + 2 * (size_of::<Shape>() + SMALL_ALLOCATION_BYTES);
        self.scene.memory.claim(fixed_bytes + (corners + 3 * count) * size_of::<u32>())?;
        let indices: Vec<u32> = match listed {
            Some(indices) => indices.iter().map(|&[at]| at as u32).collect(),
            None => (0..positions.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(damaged(format!("there is no vertex {index} in accessor {accessor}")));
        }
        let triangles = match mode {
            TRIANGLES => indices.as_chunks().0.to_vec(),
            TRIANGLE_STRIP => indices
                .windows(3)
                .zip([1, 2].into_iter().cycle())
                .map(|(s, i)| [s[0], s[i], s[3 - i]])
                .collect(),
            _ => indices.windows(3).map(|fan| [indices[0], fan[1], fan[2]]).collect(),
        };
        Ok(Some(Shape { material: material.into(), positions, triangles }))
    }

    fn unpack_draco(&mut self, at: PrimitiveIndex) -> Result<PositionsAndIndices> {
        let geometry = guarded(|| self.import.read_primitive(at))?.map_err(unsound)?;
        let packed = geometry.attributes().iter().find(|it| it.semantic() == "POSITION");
        let packed = packed.ok_or_else(|| damaged("its Draco data has no positions"))?;
        let positions =
            numbers(packed.bytes(), packed.component_type().to_gltf(), packed.normalized())?;
        self.scene.memory.claim(size_of_val(&*positions))?;
        let indices =
            geometry.indices().map(|it| numbers(it.bytes(), it.component_type().to_gltf(), false));
        Ok((positions.into(), indices.transpose()?))
    }
}

type PositionsAndIndices = (Rc<Vec<[f64; 3]>>, Option<Vec<[f64; 1]>>);
