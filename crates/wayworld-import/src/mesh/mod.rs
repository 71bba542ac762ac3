//! Triangle meshes: glTF, GLB and OBJ.

pub(crate) mod colliders;
mod gltf;
mod level;
mod names;
mod obj;
mod scene;
mod suspicions;
#[cfg(test)]
mod tests;
mod transform;

use std::path::Path;

use wayworld::Result;
use wayworld::terrain::Mesh;

pub(crate) use self::scene::{Node, Scene};
pub(crate) use self::transform::Transform;
use crate::format::extension;
use crate::input::invalid;
use crate::{ImportOptions, text};

/// Reads a mesh as a level. The extension of `path` tells the format, and the buffers that a glTF
/// names are looked for beside it.
///
/// Names of nodes and materials mark areas and doors: by their words, and by the
/// [rules](ImportOptions::with_rules). Godot's suffixes and Unreal's prefixes mark colliders. The
/// level's [notes](wayworld::terrain::TerrainInfo::notes) list each node that a name changed.
///
/// # Errors
/// The file is damaged, has no triangles or is past a limit.
pub fn parse(bytes: &[u8], path: impl AsRef<Path>, options: &ImportOptions) -> Result<Mesh> {
    let path = path.as_ref();
    Ok(level::build(Scene::parse(bytes, path)?, options)?.with_id(options.id_for(path)))
}

impl Scene {
    /// Reads a `.gltf`, `.glb` or `.obj` file. An error names it.
    #[cfg(any(test, feature = "collections"))]
    pub(crate) fn open(path: &Path) -> Result<Self> {
        crate::input::parse_file(path, |bytes| Self::parse(bytes, path))
    }

    /// `path` tells the format, and where the files that it names are.
    fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        let scene = match extension(path).as_str() {
            _ if bytes.starts_with(b"glTF") => gltf::parse(bytes, path),
            "gltf" | "glb" => gltf::parse(bytes, path),
            "obj" => obj::measure(bytes).and_then(|()| obj::parse(&text::to_utf8_lossy(bytes)?)),
            _ => Err(invalid("not a known kind of mesh: expected .gltf, .glb or .obj")),
        }?;
        scene.check_finite().map(|()| scene)
    }
}
