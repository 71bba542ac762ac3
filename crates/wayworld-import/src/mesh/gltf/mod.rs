//! glTF 2.0, as JSON or as GLB.

mod data;
mod json;
mod sizes;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use wayworld::Result;

use self::data::{Buffers, normalized};
use self::json::{
    Counted, Document, Instancing, Primitive, TRIANGLE_STRIP, TRIANGLES, Versioned, item,
};
use super::scene::{Node, SMALL_ALLOCATION_BYTES, Scene, Shape, check_nodes};
use super::transform::Transform;
use crate::input::{damaged, invalid};
use crate::text;

const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const NO_ROTATION: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Scene> {
    let (json, embedded) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    // Some writers pad the JSON with zeros.
    let json = text::to_utf8(match embedded {
        Some(_) => json.split(|&byte| byte == 0).next().unwrap_or_default(),
        None => json,
    })?;
    let json = text::trim(&json);
    let malformed = |error| damaged(format!("not a sound glTF file: {error}"));
    let version = serde_json::from_str::<Versioned>(json).map_err(malformed)?.asset.version;
    if version.split('.').next() != Some("2") {
        return Err(invalid(format!("it is glTF {version:.12}; export glTF 2.0")));
    }
    let nodes = serde_json::from_str::<Counted>(json).map_err(malformed)?.nodes.len();
    check_nodes(nodes)?;
    sizes::check_json_memory(json, nodes)?;
    let document: Document = serde_json::from_str(json).map_err(malformed)?;
    let mut reader = GltfReader {
        document: &document,
        data: Buffers::new(&document, path, embedded)?,
        scene: Scene::default(),
        meshes: BTreeMap::new(),
        positions: BTreeMap::new(),
    };
    let is_required = |name: &&str| document.extensions_required.iter().any(|r| r == name);
    reader.scene.compression = COMPRESSIONS.into_iter().find(is_required);
    reader.walk().map(|()| reader.scene)
}

/// The JSON of a GLB, and its binary chunk.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || damaged("the GLB is cut short");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short);
        word.map(|word| u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
    };
    if word(4)? != 2 {
        return Err(invalid(format!("it is glTF {}; export glTF 2.0", word(4)?)));
    }
    if word(8)? > bytes.len() {
        return Err(cut_short());
    }
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, Some(if has_binary { chunk(next)? } else { &[] })))
}

struct GltfReader<'a> {
    document: &'a Document,
    data: Buffers<'a>,
    scene: Scene,
    /// Nodes share meshes, and primitives share accessors.
    meshes: BTreeMap<usize, Rc<[Shape]>>,
    positions: BTreeMap<usize, Rc<Vec<[f64; 3]>>>,
}

impl GltfReader<'_> {
    /// Reads the default scene.
    fn walk(&mut self) -> Result<()> {
        let (nodes, order) = (&self.document.nodes, self.order()?);
        if self.scene.compression.is_none() {
            sizes::check(self.document, order.iter().map(|&(index, _)| &nodes[index]))?;
        }
        let mut added = vec![0; nodes.len()];
        for (index, parent) in order {
            let node = self.node(&nodes[index], parent.map(|parent| added[parent]));
            added[index] = node.map_err(|error| error.within(format_args!("node {index}")))?;
        }
        Ok(())
    }

    /// The nodes of the default scene, depth first, each with its parent.
    fn order(&self) -> Result<Vec<(usize, Option<usize>)>> {
        let nodes = &self.document.nodes;
        let mut pending = Vec::from_iter(self.roots()?.into_iter().rev().map(|root| (root, None)));
        let (mut seen, mut order) = (vec![false; nodes.len()], Vec::new());
        while let Some((index, parent)) = pending.pop() {
            let node = item(nodes, index, "node")?;
            if std::mem::replace(&mut seen[index], true) {
                return Err(damaged(format!("node {index} has two parents, or is its own")));
            }
            order.push((index, parent));
            pending.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
        }
        Ok(order)
    }

    fn roots(&self) -> Result<Vec<usize>> {
        let Document { scene, scenes, nodes, .. } = self.document;
        if !scenes.is_empty() {
            return Ok(item(scenes, scene.unwrap_or(0), "scene")?.nodes.clone());
        }
        let children =
            std::collections::BTreeSet::from_iter(nodes.iter().flat_map(|n| &n.children));
        Ok((0..nodes.len()).filter(|node| !children.contains(node)).collect())
    }

    fn node(&mut self, node: &json::Node, parent: Option<usize>) -> Result<usize> {
        let local = match node.matrix {
            Some(m) => Transform([0, 4, 8, 12].map(|at| [m[at], m[at + 1], m[at + 2]])),
            None => Transform::from_parts(
                node.translation.unwrap_or_default(),
                node.rotation.unwrap_or(NO_ROTATION),
                node.scale.unwrap_or([1.0; 3]),
            ),
        };
        let world = parent.map_or(local, |parent| self.scene.nodes[parent].world.after(&local));
        let shapes = node.mesh.map(|mesh| self.mesh(mesh)).transpose()?.unwrap_or_default();
        let name = node.name.clone().unwrap_or_default();
        let instancing = node.extensions.instancing.as_ref();
        let Some(instancing) = instancing.filter(|_| self.scene.compression.is_none()) else {
            return self.scene.add(Node { name, parent, world, shapes });
        };
        let added = self.scene.add(Node { name, parent, world, shapes: Rc::default() })?;
        for instance in self.instances(instancing)? {
            let (world, shapes) = (world.after(&instance), Rc::clone(&shapes));
            self.scene.add(Node { name: String::new(), parent: Some(added), world, shapes })?;
        }
        Ok(added)
    }

    fn instances(&mut self, list: &Instancing) -> Result<impl Iterator<Item = Transform> + use<>> {
        fn read<const N: usize>(
            data: &mut Buffers<'_>,
            at: Option<usize>,
        ) -> Result<Vec<[f64; N]>> {
            at.map_or(Ok(Vec::new()), |accessor| data.read(accessor))
        }
        let (data, [moves, turns, scales]) = (&mut self.data, list.accessors());
        let (moves, turns, scales) = (read(data, moves)?, read(data, turns)?, read(data, scales)?);
        Ok((0..moves.len().max(turns.len()).max(scales.len())).map(move |at| {
            Transform::from_parts(
                moves.get(at).copied().unwrap_or_default(),
                turns.get(at).copied().unwrap_or(NO_ROTATION),
                scales.get(at).copied().unwrap_or([1.0; 3]),
            )
        }))
    }

    fn mesh(&mut self, index: usize) -> Result<Rc<[Shape]>> {
        if !self.meshes.contains_key(&index) {
            let primitives = item(&self.document.meshes, index, "mesh")?.primitives.iter();
            let shapes =
                primitives.filter_map(|p| self.shape(p).transpose()).collect::<Result<_>>()?;
            self.meshes.insert(index, shapes);
        }
        Ok(Rc::clone(&self.meshes[&index]))
    }

    /// The triangles of a primitive. Points and lines have none.
    fn shape(&mut self, primitive: &Primitive) -> Result<Option<Shape>> {
        let Some((accessor, mode)) = primitive.triangles() else { return Ok(None) };
        let material = primitive.material.map(|at| item(&self.document.materials, at, "material"));
        let material = material.transpose()?.and_then(|m| m.name.as_deref()).unwrap_or("");
        self.scene
            .memory
            .claim(material.len() + 2 * (size_of::<Shape>() + SMALL_ALLOCATION_BYTES))?;
        let material = material.into();
        if self.scene.compression.is_some() {
            let triangles = vec![[0, 1, 2], [3, 4, 5], [5, 6, 7]];
            return Ok(Some(Shape { material, positions: self.box_corners(accessor)?, triangles }));
        }
        if !self.positions.contains_key(&accessor) {
            self.positions.insert(accessor, self.data.read(accessor)?.into());
        }
        let positions = Rc::clone(&self.positions[&accessor]);
        let listed = primitive.indices.map(|indices| self.data.read::<1>(indices)).transpose()?;
        let corners = listed.as_ref().map_or(positions.len(), Vec::len);
        let count = if mode == TRIANGLES { corners / 3 } else { corners };
        self.scene.memory.claim(corners * size_of::<u32>() + count * size_of::<[u32; 3]>())?;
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
        Ok(Some(Shape { material, positions, triangles }))
    }

    /// The bounds that an accessor of positions must state, even when its data is compressed.
    fn box_corners(&self, index: usize) -> Result<Rc<Vec<[f64; 3]>>> {
        let accessor = item(&self.document.accessors, index, "accessor")?;
        let bounds = [&accessor.min, &accessor.max]
            .map(|bound| bound.as_ref().map(|text| serde_json::from_str::<[f64; 3]>(text.get())));
        let [Some(Ok(min)), Some(Ok(max))] = bounds else {
            return Err(damaged(format!("accessor {index} has no `min` and `max`")));
        };
        let scaled =
            |v| if accessor.normalized { normalized(v, accessor.component_type) } else { v };
        let corner = |bits: usize| [0, 1, 2].map(|i| scaled([min, max][bits >> i & 1][i]));
        Ok(Rc::new((0..8).map(corner).collect()))
    }
}
