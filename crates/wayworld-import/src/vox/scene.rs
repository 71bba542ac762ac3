//! From the scene graph to a list of placed models.

use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::file::{GraphNode, Model, VoxFile};
use super::transform::VoxelTransform;
use crate::input::{check_memory, damaged, limit};

const ROOT: i32 = 0;
const MAX_DEPTH: usize = 256;
/// Nodes met on the walk. A node with several parents counts once for each way to it.
const MAX_VISITS: usize = 1 << 20;

/// A model in its place, with Y up.
pub(super) struct Instance<'a> {
    pub(super) model: &'a Model<'a>,
    transform: VoxelTransform,
}

impl<'a> Instance<'a> {
    /// A model turns about the grid corner `floor(size / 2)`, which `placement` then positions.
    fn new(model: &'a Model<'a>, placement: &VoxelTransform) -> Self {
        let to_pivot = VoxelTransform::translation(model.size.map(|side| -((side / 2) as i64)));
        Self { model, transform: placement.after(&to_pivot) }
    }

    /// Each filled voxel's position and colour index.
    pub(super) fn voxels(&self) -> impl Iterator<Item = ([i64; 3], u8)> {
        let filled = self.model.voxels.iter().filter(|voxel| voxel[3] != 0);
        filled.map(|&[x, y, z, color]| (self.transform.voxel([x, y, z]), color))
    }

    /// Two opposite corners of the filled voxels, if there are any.
    pub(super) fn corners(&self) -> impl Iterator<Item = [i64; 3]> {
        self.model.bounds.into_iter().flatten().map(|corner| self.transform.voxel(corner))
    }
}

/// The visible instances, in the order of the graph.
pub(super) fn instances<'a>(file: &'a VoxFile<'a>) -> Result<Vec<Instance<'a>>> {
    if file.nodes.is_empty() {
        let shown = file.models.iter().take(if file.is_animation { 1 } else { usize::MAX });
        check_memory(shown.len().saturating_mul(size_of::<Instance>()))?;
        return Ok(shown.map(|model| Instance::new(model, &VoxelTransform::Y_UP)).collect());
    }
    let mut walk = Walk {
        file,
        ancestors: Vec::new(),
        visits: 0,
        found: Vec::new(),
        memory: MemoryGuard::default(),
    };
    walk.visit(ROOT, &VoxelTransform::Y_UP)?;
    Ok(walk.found)
}

struct Walk<'a> {
    file: &'a VoxFile<'a>,
    ancestors: Vec<i32>,
    visits: usize,
    found: Vec<Instance<'a>>,
    memory: MemoryGuard,
}

impl Walk<'_> {
    fn visit(&mut self, number: i32, placement: &VoxelTransform) -> Result<()> {
        self.enter(number)?;
        let missing = || damaged(format!("the scene graph has no node {number}"));
        match self.file.nodes.get(&number).ok_or_else(missing)? {
            GraphNode::Hidden => {}
            GraphNode::Transform { layer, .. } if self.file.hidden_layers.contains(layer) => {}
            GraphNode::Transform { child, transform, .. } => {
                self.visit(*child, &placement.after(transform))?;
            }
            GraphNode::Group { children } => {
                for &child in *children {
                    self.visit(i32::from_le_bytes(child), placement)?;
                }
            }
            GraphNode::Shape { model } => {
                let missing = || damaged(format!("node {number} shows a missing model, {model}"));
                let model = self.file.models.get(*model).ok_or_else(missing)?;
                self.memory.reserve(&mut self.found, 1)?;
                self.found.push(Instance::new(model, placement));
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn enter(&mut self, number: i32) -> Result<()> {
        if self.ancestors.contains(&number) {
            return Err(damaged(format!("node {number} of the scene graph contains itself")));
        }
        if self.ancestors.len() == MAX_DEPTH {
            return Err(limit(format!("the scene graph is more than {MAX_DEPTH} nodes deep")));
        }
        if self.visits == MAX_VISITS {
            return Err(limit(format!("the scene graph unfolds to more than {MAX_VISITS} nodes")));
        }
        self.visits += 1;
        self.ancestors.push(number);
        Ok(())
    }
}
