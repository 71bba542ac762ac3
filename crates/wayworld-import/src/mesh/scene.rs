//! What a glTF, GLB or OBJ file holds, in the file's own units and axes.
#![cfg_attr(not(feature = "collections"), allow(dead_code))]

use std::path::Path;
use std::rc::Rc;

use wayworld::Result;

use super::transform::Transform;
use super::{gltf, obj};
use crate::format::extension;
use crate::input::{invalid, limit, parse_file};
use crate::text;

/// Over all instances.
const MAX_TRIANGLES: usize = 1 << 24;
const MAX_NODES: usize = 1 << 21;

#[derive(Default)]
pub(crate) struct Scene {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The glTF extension that packs some of the triangles. Their shapes are then only boxes.
    pub compression: Option<&'static str>,
    triangles: usize,
}

pub(crate) struct Node {
    /// Empty if it has none.
    pub name: String,
    /// A position in [`Scene::nodes`].
    pub parent: Option<usize>,
    /// From the node's space to the scene's.
    pub world: Transform,
    /// None for an empty node.
    pub shapes: Rc<[Shape]>,
}

/// Triangles of one material, in their node's space.
pub(crate) struct Shape {
    /// Empty if it has none.
    pub material: Rc<str>,
    pub positions: Rc<[[f64; 3]]>,
    /// Every index is within `positions`.
    pub triangles: Vec<[u32; 3]>,
}

impl Scene {
    /// Reads a `.gltf`, `.glb` or `.obj` file. An error names it.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        parse_file(path, |bytes| Self::parse(bytes, path))
    }

    /// `path` tells the format, and where the files that it names are.
    pub(crate) fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let scene = match extension(path).as_str() {
            _ if bytes.starts_with(b"glTF") => gltf::parse(bytes, path),
            "gltf" | "glb" => gltf::parse(bytes, path),
            "obj" => obj::measure(bytes).and_then(|()| obj::parse(&text::decode_any(bytes)?)),
            _ => Err(invalid("not a known kind of mesh: expected .gltf, .glb or .obj")),
        }?;
        let is_finite = |node: &&Node| node.corners().flatten().all(f64::is_finite);
        match scene.nodes.iter().find(|node| !node.world.is_finite() || !is_finite(node)) {
            Some(node) => {
                Err(invalid(format!("node `{:.60}` is not at a finite place", node.name)))
            }
            None => Ok(scene),
        }
    }

    /// Gives the node's position in the list.
    pub(super) fn add(&mut self, node: Node) -> Result<usize> {
        self.triangles += node.shapes.iter().map(|s| s.triangles.len().max(1)).sum::<usize>();
        check_triangles(self.triangles)?;
        check_nodes(self.nodes.len() + 1)?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }
}

impl Node {
    /// The least and greatest corner of its own triangles in the scene's space, if it has any.
    pub(crate) fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.corners().map(|corner| [corner; 2]).reduce(|[min, max], [corner, _]| {
            [[0, 1, 2].map(|i| min[i].min(corner[i])), [0, 1, 2].map(|i| max[i].max(corner[i]))]
        })
    }

    /// The triangles of one of its shapes, in the scene's space.
    pub(crate) fn triangles<'a>(
        &'a self,
        shape: &'a Shape,
    ) -> impl Iterator<Item = [[f64; 3]; 3]> + 'a {
        let corner = |index: u32| self.world.apply(shape.positions[index as usize]);
        let is_mirrored = self.world.is_mirrored();
        let facing_out =
            move |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        shape.triangles.iter().map(facing_out).map(move |triangle| triangle.map(corner))
    }

    fn corners(&self) -> impl Iterator<Item = [f64; 3]> {
        self.shapes.iter().flat_map(|shape| self.triangles(shape)).flatten()
    }
}

pub(super) fn check_nodes(count: usize) -> Result<()> {
    if count > MAX_NODES {
        return Err(limit(format!("the scene has more than {MAX_NODES} nodes and instances")));
    }
    Ok(())
}

pub(super) fn check_triangles(count: usize) -> Result<()> {
    if count > MAX_TRIANGLES {
        return Err(limit(format!("the scene has more than {MAX_TRIANGLES} triangles")));
    }
    Ok(())
}
