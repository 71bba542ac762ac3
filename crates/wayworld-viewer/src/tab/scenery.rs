//! A chunk's mesh and props, in the page's form.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use wayworld::collection::{Pick, Picked, Value};
use wayworld::scatter::InstanceId;
use wayworld::terrain::{Material, VoxelChunkKey};
use wayworld::visibility::{ChunkMap, ChunkMesh};
use wayworld::{Result, World};

use crate::frame::{Floats, Frame};
use crate::space::{LevelKind, PageSpace};

#[derive(Default)]
pub(super) struct ChunkEncoder {
    mesh: ChunkMesh,
    /// The kinds of prop that the page has been sent, with their indices there.
    kinds: BTreeMap<Pick, usize>,
}

#[derive(Hash)]
pub(super) struct ChunkContent {
    /// 16 bytes each: four corners, a colour, and twice the normal's axis plus 1 if it is negative.
    quads: Vec<u8>,
    /// The number of opaque quads, which come first.
    opaque: usize,
    /// 11 floats each: the kind, position, rotation and scale.
    props: Vec<u8>,
    pub(super) ids: Vec<InstanceId>,
}

impl ChunkEncoder {
    /// Meshes a chunk. Kinds of prop that are new to the page go in the frame.
    pub(super) fn read(
        &mut self,
        world: &World,
        space: &PageSpace,
        map: &ChunkMap,
        key: VoxelChunkKey,
        cut: Option<i32>,
        frame: &mut Frame,
    ) -> Result<ChunkContent> {
        // Other kinds of level use chunks only for their props.
        if space.kind == LevelKind::Voxels {
            map.mesh(key, &mut self.mesh)?;
        }
        let (mut rows, mut ids) = (Floats::default(), Vec::new());
        if let Some(props) = world.props() {
            for prop in
                props.in_chunk(key).filter(|prop| cut.is_none_or(|cut| prop.voxel()[1] < cut))
            {
                let (count, transform) = (self.kinds.len(), prop.transform());
                if !self.kinds.contains_key(&prop.pick()) {
                    frame.push(
                        "kinds",
                        describe(props.scatter().recipe().library().get(prop.pick())?),
                    );
                }
                let kind = *self.kinds.entry(prop.pick()).or_insert(count);
                rows.add([kind as f64])
                    .add(space.local(transform.position))
                    .add(transform.rotation);
                rows.add(transform.scale.map(|v| v / space.voxel_size));
                ids.push(prop.id());
            }
        }
        let opaque = self.mesh.opaque_indices().len() / 6;
        Ok(ChunkContent { quads: self.quads(world, space), opaque, props: rows.0, ids })
    }

    fn quads(&self, world: &World, space: &PageSpace) -> Vec<u8> {
        let (mesh, palette) = (&self.mesh, world.terrain().info().palette());
        let per_unit = (1.0 / space.voxel_size) as f32;
        let mut bytes = Vec::with_capacity(mesh.positions().len() * 4);
        for (at, corners) in mesh.positions().as_chunks::<4>().0.iter().enumerate() {
            bytes.extend(corners.as_flattened().iter().map(|v| (v * per_unit + 0.5) as u8));
            bytes
                .extend(palette.material(mesh.materials()[4 * at]).map_or([0; 3], Material::color));
            let normal = mesh.normals()[4 * at];
            let axis = normal.iter().position(|&v| v != 0.0).unwrap_or(0);
            bytes.push(2 * axis as u8 + u8::from(normal[axis] < 0.0));
        }
        bytes
    }
}

impl ChunkContent {
    pub(super) fn write(&self, corner: [i64; 3], frame: &mut Frame) {
        let [quads, props] = [&self.quads, &self.props].map(|bytes| frame.array(bytes));
        let (opaque, ids) = (self.opaque, &self.ids);
        let chunk = json!({ "corner": corner, "quads": quads, "opaque": opaque, "props": props, "ids": ids });
        frame.push("chunks", chunk);
    }
}

/// What the page needs to draw a placeholder for a kind of prop.
fn describe(picked: Picked<'_>) -> Json {
    let shape = match picked.property("shape") {
        Some(Value::Text(shape)) => shape.as_str(),
        _ => "",
    };
    let color = match picked.property("color") {
        Some(Value::Vector(color)) => color.first_chunk::<3>(),
        _ => None,
    };
    let bounds = picked.entry().bounds().map(|bounds| [bounds.min, bounds.max]);
    json!({ "name": picked.asset(), "shape": shape, "color": color, "bounds": bounds })
}
