//! Writing binary glTF.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use serde_json::{Value, json};
use tempfile::SpooledTempFile;
use wayworld::collection::Transform;
use wayworld::{Error, ErrorKind, Result};

use crate::files::output;
use crate::files::scratch::{scratch_error, scratch_file};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Instances are stored as `f32`, so beyond this distance they are written relative to their node.
const NEAR_ORIGIN: f64 = 65_536.0;
// Component types and buffer targets.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: Option<u32> = Some(34_962);
const INDICES: Option<u32> = Some(34_963);

/// Triangles, anticlockwise from the front.
#[derive(Default)]
pub(crate) struct GlbMesh {
    pub(crate) positions: Vec<[f32; 3]>,
    /// One unit normal for each position. If there are none, viewers use flat shading.
    pub(crate) normals: Vec<[f32; 3]>,
    /// One sRGB colour for each position, or none at all.
    pub(crate) colors: Vec<[u8; 3]>,
    pub(crate) indices: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct MeshId(usize);

/// One scene, whose nodes have no parents.
pub(crate) struct Glb {
    /// The binary chunk. It may run to gigabytes, and can be written only after the JSON.
    buffer: SpooledTempFile,
    buffer_length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
    nodes: Vec<Value>,
    has_instances: bool,
}

impl Glb {
    pub(crate) fn new() -> Self {
        let (views, accessors, meshes, nodes) = Default::default();
        let buffer = scratch_file();
        Self { buffer, buffer_length: 0, views, accessors, meshes, nodes, has_instances: false }
    }

    /// Adds a mesh. Returns `None` for one with no triangles, which glTF forbids.
    pub(crate) fn add_mesh(&mut self, name: &str, mesh: &GlbMesh) -> Result<Option<MeshId>> {
        if mesh.indices.is_empty() {
            return Ok(None);
        }
        let positions = self.floats(mesh.positions.iter().copied(), VERTICES)?;
        let bound = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| mesh.positions.iter().map(|position| position[axis]).reduce(pick))
        };
        self.accessors[positions]["min"] = json!(bound(f32::min));
        self.accessors[positions]["max"] = json!(bound(f32::max));
        let mut attributes = json!({ "POSITION": positions });
        if !mesh.normals.is_empty() {
            attributes["NORMAL"] = self.floats(mesh.normals.iter().copied(), VERTICES)?.into();
        }
        if !mesh.colors.is_empty() {
            let colors = mesh.colors.iter().map(|color| color.map(linear));
            attributes["COLOR_0"] = self.floats(colors, VERTICES)?.into();
        }
        let indices = mesh.indices.iter().map(|index| [index.to_le_bytes()]);
        let indices = self.accessor(indices, UNSIGNED_INT, INDICES)?;
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": 0 });
        self.meshes.push(json!({ "name": name, "primitives": [primitive] }));
        Ok(Some(MeshId(self.meshes.len() - 1)))
    }

    /// Adds a node that shows `mesh` at `position`. Returns the node, so that `extras` can be set.
    pub(crate) fn add_node(&mut self, name: &str, mesh: MeshId, position: [f64; 3]) -> &mut Value {
        self.nodes.push_mut(json!({ "name": name, "mesh": mesh.0, "translation": position }))
    }

    /// Adds one node that instances `mesh` at each transform. Returns `None` if there are none.
    pub(crate) fn add_instances(
        &mut self,
        name: &str,
        mesh: MeshId,
        transforms: &[Transform],
    ) -> Result<Option<&mut Value>> {
        let Some(first) = transforms.first() else { return Ok(None) };
        let origin = first.position.map(|v| if v.abs() < NEAR_ORIGIN { 0.0 } else { v.round() });
        let each = || transforms.iter();
        let moves =
            each().map(|at| [0, 1, 2].map(|axis| (at.position[axis] - origin[axis]) as f32));
        let attributes = json!({
            "TRANSLATION": self.floats(moves, None)?,
            "ROTATION": self.floats(each().map(|at| at.rotation.map(|v| v as f32)), None)?,
            "SCALE": self.floats(each().map(|at| at.scale.map(|v| v as f32)), None)?,
        });
        self.has_instances = true;
        let node = self.add_node(name, mesh, origin);
        node["extensions"] = json!({ INSTANCING: { "attributes": attributes } });
        Ok(Some(node))
    }

    pub(crate) fn write(mut self, path: &Path) -> Result<()> {
        let mut json = self.document().to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let binary_chunk = if self.buffer_length == 0 { 0 } else { 8 + self.buffer_length };
        let length = u32::try_from(20 + json.len() + binary_chunk).map_err(|_| {
            Error::new(ErrorKind::Limit, "a .glb file holds at most 4 GiB").within(path.display())
        })?;
        self.buffer.rewind().map_err(scratch_error)?;
        output::write(path, |file| {
            file.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
            file.write_all([(json.len() as u32).to_le_bytes(), *b"JSON"].as_flattened())?;
            file.write_all(&json)?;
            if binary_chunk > 0 {
                file.write_all(
                    [(self.buffer_length as u32).to_le_bytes(), *b"BIN\0"].as_flattened(),
                )?;
                io::copy(&mut self.buffer, file)?;
            }
            Ok(())
        })
    }

    /// The JSON chunk. glTF forbids empty lists, so those are left out.
    fn document(&self) -> Value {
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "wayworld" },
            "scene": 0,
            "scenes": [{}],
        });
        if !self.nodes.is_empty() {
            document["scenes"][0]["nodes"] = (0..self.nodes.len()).collect();
            document["nodes"] = json!(self.nodes);
        }
        if !self.meshes.is_empty() {
            let surface = json!({ "metallicFactor": 0.0, "roughnessFactor": 0.9 });
            document["materials"] =
                json!([{ "pbrMetallicRoughness": surface, "doubleSided": true }]);
            document["meshes"] = json!(self.meshes);
            document["accessors"] = json!(self.accessors);
            document["bufferViews"] = json!(self.views);
            document["buffers"] = json!([{ "byteLength": self.buffer_length }]);
        }
        if self.has_instances {
            document["extensionsUsed"] = json!([INSTANCING]);
        }
        document
    }

    fn floats<const N: usize>(
        &mut self,
        items: impl Iterator<Item = [f32; N]>,
        target: Option<u32>,
    ) -> Result<usize> {
        self.accessor(items.map(|item| item.map(f32::to_le_bytes)), FLOAT, target)
    }

    /// Appends `items` to the buffer, and returns their accessor's index. Every component has four
    /// bytes, so the buffer stays aligned.
    fn accessor<const N: usize>(
        &mut self,
        items: impl Iterator<Item = [[u8; 4]; N]>,
        component: u32,
        target: Option<u32>,
    ) -> Result<usize> {
        let (start, mut buffer) = (self.buffer_length, BufWriter::new(&mut self.buffer));
        for item in items {
            buffer.write_all(item.as_flattened()).map_err(scratch_error)?;
            self.buffer_length += 4 * N;
        }
        buffer.flush().map_err(scratch_error)?;
        let length = self.buffer_length - start;
        let mut view = json!({ "buffer": 0, "byteOffset": start, "byteLength": length });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.views.push(view);
        self.accessors.push(json!({
            "bufferView": self.views.len() - 1,
            "componentType": component,
            "count": length / (4 * N),
            "type": if N == 1 { "SCALAR".into() } else { format!("VEC{N}") },
        }));
        Ok(self.accessors.len() - 1)
    }
}

/// Converts an sRGB channel to linear, as glTF's vertex colours are.
fn linear(channel: u8) -> f32 {
    let value = f32::from(channel) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4).min(1.0) }
}
