//! What a glTF, GLB or OBJ file holds, in the file's own units and axes.
#![cfg_attr(not(feature = "collections"), allow(dead_code))]

use std::rc::Rc;

use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::transform::Transform;
use crate::input::{invalid, limit};

/// The limit over all instances.
const MAX_TRIANGLES: usize = 1 << 24;
const MAX_NODES: usize = 1 << 21;
/// What the allocator takes for a short name or list.
pub(super) const SMALL_ALLOCATION_BYTES: usize = 32;

#[derive(Default)]
pub(crate) struct Scene {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    triangles: usize,
    /// Readers claim here what they allocate for shapes.
    pub(super) memory: MemoryGuard,
}

pub(crate) struct Node {
    /// Empty if it has none.
    pub name: String,
    /// An index into [`Scene::nodes`].
    pub parent: Option<usize>,
    /// From the node's space to the scene's.
    pub world: Transform,
    /// Empty for a node without a mesh.
    pub shapes: Rc<[Shape]>,
}

/// Triangles of one material, in their node's space.
pub(crate) struct Shape {
    /// Empty if it has none.
    pub material: Rc<str>,
    pub positions: Rc<Vec<[f64; 3]>>,
    /// Every index is within `positions`.
    pub triangles: Vec<[u32; 3]>,
}

impl Scene {
    /// Adds a node, and returns its index.
    pub(super) fn add(&mut self, node: Node) -> Result<usize> {
        self.triangles += node.shapes.iter().map(|s| s.triangles.len().max(1)).sum::<usize>();
        check_triangles(self.triangles)?;
        check_nodes(self.nodes.len() + 1)?;
        self.memory.reserve(&mut self.nodes, 1)?;
        self.memory.claim(node.name.len() + 2 * SMALL_ALLOCATION_BYTES)?;
        self.nodes.push(node);
        Ok(self.nodes.len() - 1)
    }

    pub(super) fn check_finite(&self) -> Result<()> {
        let is_finite = |node: &&Node| node.corners().flatten().all(f64::is_finite);
        match self.nodes.iter().find(|node| !node.world.is_finite() || !is_finite(node)) {
            Some(node) => {
                Err(invalid(format!("node `{:.60}` is not at a finite place", node.name)))
            }
            None => Ok(()),
        }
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
