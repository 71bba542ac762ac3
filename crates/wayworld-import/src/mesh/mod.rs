//! Triangle meshes: glTF, GLB and OBJ.

mod gltf;
mod level;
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
use crate::ImportOptions;

/// Reads a mesh as a level. The extension of `path` tells the format, and the buffers that a glTF
/// names are looked for beside it.
///
/// Names of nodes and materials mark areas and doors: by their words, and by the
/// [rules](ImportOptions::with_rules).
///
/// # Errors
/// The file is damaged, compressed, has no triangles or is past a limit.
pub fn parse(bytes: &[u8], path: impl AsRef<Path>, options: &ImportOptions) -> Result<Mesh> {
    let path = path.as_ref();
    Ok(level::build(&Scene::parse(bytes, path)?, options)?.with_id(options.id_for(path)))
}
