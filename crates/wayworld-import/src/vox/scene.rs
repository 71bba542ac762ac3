//! From the scene graph to a list of placed models.

use dot_vox::{SceneNode, Voxel};
use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use super::file::{Model, VoxFile};
use super::transform::VoxelTransform;
use crate::input::{check_memory, damaged, limit};

const ROOT: u32 = 0;
const MAX_DEPTH: usize = 256;
/// The most nodes to visit. A node with several parents counts once for each path to it.
const MAX_VISITS: usize = 1 << 20;

/// A model in its place, with Y up.
pub(super) struct Instance<'a> {
    pub(super) model: &'a Model,
    transform: VoxelTransform,
}

impl<'a> Instance<'a> {
    /// A model turns about the grid corner `floor(size / 2)`, which `placement` then positions.
    fn new(model: &'a Model, placement: &VoxelTransform) -> Self {
        let to_pivot = VoxelTransform::translation(model.size.map(|side| -i64::from(side / 2)));
        Self { model, transform: placement.after(&to_pivot) }
    }

    /// Each filled voxel's position, and its colour index.
    pub(super) fn voxels(&self) -> impl Iterator<Item = ([i64; 3], u8)> {
        self.model.voxels.iter().map(|&Voxel { x, y, z, i }| (self.transform.voxel([x, y, z]), i))
    }

    /// Two opposite corners of the filled voxels, if there are any.
    pub(super) fn corners(&self) -> impl Iterator<Item = [i64; 3]> {
        self.model.bounds.into_iter().flatten().map(|corner| self.transform.voxel(corner))
    }
}

/// The visible instances, in the order of the graph.
pub(super) fn instances(file: &VoxFile) -> Result<Vec<Instance<'_>>> {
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
    file: &'a VoxFile,
    ancestors: Vec<u32>,
    visits: usize,
    found: Vec<Instance<'a>>,
    memory: MemoryGuard,
}

impl Walk<'_> {
    fn visit(&mut self, number: u32, placement: &VoxelTransform) -> Result<()> {
        self.enter(number)?;
        let missing = || damaged(format!("the scene graph has no node {number}"));
        match self.file.nodes.get(&number).ok_or_else(missing)? {
            SceneNode::Transform { attributes, .. }
            | SceneNode::Group { attributes, .. }
            | SceneNode::Shape { attributes, .. }
                if attributes.get("_hidden").is_some_and(|hidden| hidden == "1") => {}
            SceneNode::Transform { layer_id, .. } if self.file.hidden_layers.contains(layer_id) => {
            }
            // Of an animated node, only the first frame counts.
            SceneNode::Transform { child, frames, .. } => {
                let get = |name| Some(frames.first()?.attributes.get(name)?.trim());
                let transform = VoxelTransform::parse(get("_r"), get("_t"))
                    .map_err(|error| error.within(format_args!("node {number}")))?;
                self.visit(*child, &placement.after(&transform))?;
            }
            SceneNode::Group { children, .. } => {
                children.iter().try_for_each(|&child| self.visit(child, placement))?;
            }
            SceneNode::Shape { models, .. } if models.is_empty() => {}
            SceneNode::Shape { models, .. } => {
                let model = models[0].model_id;
                let missing = || damaged(format!("node {number} shows a missing model, {model}"));
                let model = self.file.models.get(model as usize).ok_or_else(missing)?;
                self.memory.reserve(&mut self.found, 1)?;
                self.found.push(Instance::new(model, placement));
            }
        }
        self.ancestors.pop();
        Ok(())
    }

    fn enter(&mut self, number: u32) -> Result<()> {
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
