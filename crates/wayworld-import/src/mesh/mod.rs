//! Triangle meshes: glTF, GLB and OBJ.
//!
//! - **glTF and GLB** 2.0: the default scene, with node transforms, shared meshes,
//!   `EXT_mesh_gpu_instancing`, strips and fans, sparse accessors, quantised positions, and meshopt and
//!   Draco compression. Skins, morph targets and animations are ignored.
//! - **OBJ**: `v`, `f`, `o`, `g` and `usemtl`. An object is a node and a group is its child. Faces may be
//!   concave, and indices negative. No `.mtl` file is needed. Free-form surfaces are refused.
//!
//! Heights are kept to 1/16 of a voxel. Both sides of a triangle are floors unless the mesh is
//! [one-sided](wayworld::terrain::MeshSettings::with_one_sided). A box without a bottom is hollow,
//! so a floor under a tall one is an island. A level over 400 units across and made of coarse
//! triangles gets a warning that it seems to be in centimetres.
//!
//! # Names
//!
//! The names of a node, of its ancestors and of a material count. A word ends at anything but a
//! letter or a number, and at a capital, and only whole words count: `Casino_Walkway` has no
//! `nowalk`. Rules are matched against the same names, whole. The first 10,000 changes are kept as
//! notes.
//!
//! | Word | Meaning |
//! |---|---|
//! | `cost` and a number | That cost |
//! | `blocked`, `unwalkable`, `nowalk` | Solid, but not stood on |
//! | `ignore`, `nocollide`, `nocollision` | Left out |
//! | `water` or `road`, with no other word of substance | That layer |
//! | `ladder`, `vine`, `climbable` | Solid and climbable |
//! | `glass` | Clear |
//! | `door`, but not with `frame`, `wall`, `way` and the like | An open door |
//! | With `door`: `closed`, `locked`, `key` and a word | A shut door |
//!
//! A door is one node with its children, and has the node's name. It is not solid: it covers the
//! floors that it stands or lies on. A node whose own name says `wall`, `floor`, `frame` or the
//! like is no door, whatever its parent or its material is called. Nor does a shared material make
//! one, such as `Door_Window_Atlas`. Only a rule does. An area that lies exactly on a floor shows
//! over it.
//!
//! # Colliders
//!
//! | Name | Of | Meaning |
//! |---|---|---|
//! | `Name-noimp` | Godot | Left out, with its children |
//! | `Name-occonly`, `Name-navmesh` | Godot | Left out, unless the file has nothing else |
//! | `Name-col`, `Name-convcol` | Godot | Solid, as it is or as its convex hull |
//! | `Name-colonly`, `Name-convcolonly` | Godot | The same, and it stands in for the node `Name` |
//! | `UBX_Name`, `UCP_Name`, `USP_Name`, `UCX_Name` | Unreal | Solid, the last as its convex hull. It stands in for `Name`, `Name_LOD0` and so on |
//!
//! Letter case is ignored, a suffix may start with `-`, `_` or `$`, and a number may follow the
//! name. A collider stands in only for its parent or a sibling whose bounds it meets. The rule
//! `NAME = solid` keeps a node that a name left out. A convex collider with over 8,192 vertices is
//! taken as it is.
//!
//! # Limits
//!
//! | Limit | At most |
//! |---|---|
//! | Triangles over all instances | 2²⁴ |
//! | Nodes and instances | 2²¹ |
//! | Vertices of a glTF | 3 × 2²⁴ |
//! | Elements of its accessors that no buffer holds | 65,536 |
//! | Corners of a face | 4,096 |
//! | Buffers of a glTF | 2 GiB |
//! | Voxel columns under the level | 2³⁴ |
//! | Crossings of triangles with 16×16 voxel columns, beyond one each | 2²² |
//! | Triangles over 16×16 voxel columns that the radius is measured from; past that, it is from their voxels | 2¹⁷ |
//! | Side of a door | 1,024 voxels |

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
