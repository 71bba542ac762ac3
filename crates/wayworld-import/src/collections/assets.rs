//! Reads the bounds and sockets of assets from their glTF, GLB and OBJ files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wayworld::Result;
use wayworld::collection::{Bounds, Socket, Transform};

use crate::format::extension;
use crate::input::beside;
use crate::mesh::colliders::{Role, role_of};
use crate::mesh::{self, Scene};
use crate::rules::{Traits, words};

/// What entries need to know of an asset.
#[derive(Default)]
pub(super) struct AssetInfo {
    meshes: Vec<MeshNode>,
    pub sockets: Vec<Socket>,
}

/// A node with triangles.
struct MeshNode {
    bounds: Bounds,
    is_collider: bool,
    /// Whether an ancestor has triangles. A collision mesh inherits this from its parent.
    is_child: bool,
}

/// Which of an asset's nodes count for its bounds.
#[derive(Clone, Copy)]
pub(super) struct NodeFilter {
    pub only_colliding: bool,
    pub include_children: bool,
}

impl NodeFilter {
    pub(super) const ALL: Self = Self { only_colliding: false, include_children: true };
}

impl AssetInfo {
    /// `None` if no node counts.
    pub(super) fn bounds(&self, filter: NodeFilter) -> Option<Bounds> {
        let counted = self.meshes.iter().filter(|mesh| {
            (mesh.is_collider || !filter.only_colliding)
                && (!mesh.is_child || filter.include_children)
        });
        counted.map(|mesh| mesh.bounds).reduce(Bounds::union)
    }
}

/// Reads each asset once, however many entries name it.
#[derive(Default)]
pub(super) struct AssetCache(BTreeMap<PathBuf, AssetInfo>);

impl AssetCache {
    /// The asset whose path from `file` is `name`. One that can't be read has no bounds and no
    /// sockets, and gets a warning that starts with the entry's `location`.
    pub(super) fn get(
        &mut self,
        file: &Path,
        name: &str,
        location: &str,
        warnings: &mut Vec<String>,
    ) -> &AssetInfo {
        self.0.entry(file.with_file_name(name)).or_insert_with(|| {
            read_asset(file, name).unwrap_or_else(|error| {
                warnings.push(error.within(location).to_string());
                AssetInfo::default()
            })
        })
    }
}

fn read_asset(file: &Path, name: &str) -> Result<AssetInfo> {
    // Only the game can read other formats.
    if !matches!(extension(name.as_ref()).as_str(), "gltf" | "glb" | "obj") {
        return Ok(AssetInfo::default());
    }
    let Scene { nodes, .. } = Scene::open(&beside(file, name)?)?;
    let parents = BTreeSet::from_iter(nodes.iter().filter_map(|node| node.parent));
    let (mut asset, mut names) = (AssetInfo::default(), BTreeSet::new());
    // Parents come before their children.
    let mut is_under_mesh = Vec::<bool>::new();
    for (index, node) in nodes.iter().enumerate() {
        is_under_mesh
            .push(node.parent.is_some_and(|at| is_under_mesh[at] || !nodes[at].shapes.is_empty()));
        let is_named = !node.name.trim().is_empty() && !node.name.contains(char::is_control);
        if let Some([min, max]) = node.bounds() {
            let is_collider = is_collision(&node.name)?;
            // A collision mesh counts as part of the node that it hangs from.
            let is_child = is_under_mesh[node.parent.filter(|_| is_collider).unwrap_or(index)];
            asset.meshes.push(MeshNode { bounds: Bounds { min, max }, is_collider, is_child });
        } else if is_named && !parents.contains(&index) && names.insert(&node.name) {
            asset.sockets.push(Socket::new(&node.name, decompose(&node.world)));
        }
    }
    Ok(asset)
}

fn is_collision(name: &str) -> Result<bool> {
    let is_named_so =
        |word: &String| matches!(word.trim_end_matches('s'), "collision" | "collider");
    let by_words = words(name)?.iter().any(is_named_so) && Traits::of_node(name)?.ignored.is_none();
    Ok(by_words || matches!(role_of(name).0, Role::Collider { .. }))
}

/// Splits a matrix into position, rotation and scale. Any shear is lost, and a mirror becomes a
/// negative scale along X.
fn decompose(&mesh::Transform([x, y, z, position]): &mesh::Transform) -> Transform {
    let mut scale = [x, y, z].map(|axis| axis.iter().map(|v| v * v).sum::<f64>().sqrt());
    let determinant: f64 = (0..3)
        .map(|i| x[i] * (y[(i + 1) % 3] * z[(i + 2) % 3] - y[(i + 2) % 3] * z[(i + 1) % 3]))
        .sum();
    if !determinant.is_normal() {
        return Transform::at(position).with_scale(scale);
    }
    scale[0] *= determinant.signum();
    let [x, y, z] = [(x, scale[0]), (y, scale[1]), (z, scale[2])]
        .map(|(axis, length)| axis.map(|v| v / length));
    // Row i is the quaternion times 4 × its ith component. The row with the largest diagonal entry
    // has the least rounding error.
    let rows = [
        [1.0 + x[0] - y[1] - z[2], x[1] + y[0], x[2] + z[0], y[2] - z[1]],
        [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [x[2] + z[0], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
    ];
    let best = rows[(0..4).fold(3, |best, i| if rows[i][i] > rows[best][best] { i } else { best })];
    let length = best.iter().map(|v| v * v).sum::<f64>().sqrt();
    Transform { position, rotation: best.map(|v| v / length), scale }
}
