//! Triangle meshes: glTF, GLB and OBJ.
#![allow(dead_code, unused_imports)]

mod gltf;
mod obj;
mod scene;
#[cfg(test)]
mod tests;
mod transform;

pub(crate) use self::scene::{Node, Scene};
pub(crate) use self::transform::Transform;
