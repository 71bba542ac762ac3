//! Bounds and sockets from asset files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wayworld::Result;
use wayworld::collection::{Bounds, Entry, Socket, Transform};

use super::reader::Reader;
use crate::format::extension;
use crate::input::beside;
use crate::mesh::{self, Scene};

/// How Unreal's and Godot's importers know a collision mesh by its name.
const COLLISION_PREFIXES: [&str; 4] = ["ucx_", "ubx_", "usp_", "ucp_"];
const COLLISION_SUFFIXES: [&str; 4] = ["-col", "-colonly", "-convcol", "-convcolonly"];

/// What is kept of an asset.
#[derive(Default)]
struct Staged {
    parts: Vec<Part>,
    sockets: Vec<Socket>,
}

/// A node with triangles.
struct Part {
    bounds: Bounds,
    collides: bool,
    /// Whether a node above it has triangles, and it is not that node's collision mesh.
    is_child: bool,
}

/// Each asset that has been looked for.
#[derive(Default)]
pub(super) struct Assets(BTreeMap<PathBuf, Staged>);

impl Reader<'_> {
    /// Gives an entry its asset's bounds, unless it has some, and its sockets if they are wanted.
    pub(super) fn stage(&mut self, mut entry: Entry, wants_sockets: bool, place: &str) -> Entry {
        let Some(name) = entry.asset_path() else { return entry };
        let staged = self.assets.0.entry(self.path.with_file_name(name)).or_insert_with(|| {
            read(self.path, name).unwrap_or_else(|error| {
                self.warnings.push(error.within(place).to_string());
                Staged::default()
            })
        });
        let counts = |part: &&Part| {
            (part.collides || !entry.is_only_colliding())
                && (!part.is_child || entry.includes_children())
        };
        let found =
            staged.parts.iter().filter(counts).map(|part| part.bounds).reduce(Bounds::union);
        if let Some(bounds) = entry.bounds().or(found) {
            entry = entry.with_bounds(bounds);
        }
        staged.sockets.iter().filter(|_| wants_sockets).cloned().fold(entry, Entry::with_socket)
    }
}

/// Assets of other kinds are the host's alone.
fn read(file: &Path, name: &str) -> Result<Staged> {
    if !matches!(extension(name.as_ref()).as_str(), "gltf" | "glb" | "obj") {
        return Ok(Staged::default());
    }
    let Scene { nodes, .. } = Scene::open(&beside(file, name)?)?;
    let parents = BTreeSet::from_iter(nodes.iter().filter_map(|node| node.parent));
    let (mut staged, mut names) = (Staged::default(), BTreeSet::new());
    let mut is_under_mesh = Vec::<bool>::new();
    for (index, node) in nodes.iter().enumerate() {
        is_under_mesh
            .push(node.parent.is_some_and(|at| is_under_mesh[at] || !nodes[at].shapes.is_empty()));
        let is_named = !node.name.trim().is_empty() && !node.name.contains(char::is_control);
        if let Some([min, max]) = node.bounds() {
            let collides = is_collision(&node.name);
            let above = node.parent.filter(|_| collides).unwrap_or(index);
            staged.parts.push(Part {
                bounds: Bounds { min, max },
                collides,
                is_child: is_under_mesh[above],
            });
        } else if is_named && !parents.contains(&index) && names.insert(&node.name) {
            staged.sockets.push(Socket::new(&node.name, decompose(&node.world)));
        }
    }
    Ok(staged)
}

fn is_collision(name: &str) -> bool {
    let name = name.to_lowercase();
    COLLISION_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || COLLISION_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        || name.contains("collision")
        || name.contains("collider")
}

/// Any shear is lost, and a mirror becomes a negative scale along X.
fn decompose(&mesh::Transform([x, y, z, position]): &mesh::Transform) -> Transform {
    let mut scale = [x, y, z].map(|axis| axis.iter().map(|v| v * v).sum::<f64>().sqrt());
    let volume: f64 = (0..3)
        .map(|i| x[i] * (y[(i + 1) % 3] * z[(i + 2) % 3] - y[(i + 2) % 3] * z[(i + 1) % 3]))
        .sum();
    if !volume.is_normal() {
        return Transform::at(position).with_scale(scale);
    }
    scale[0] *= volume.signum();
    let [x, y, z] = [(x, scale[0]), (y, scale[1]), (z, scale[2])]
        .map(|(axis, length)| axis.map(|v| v / length));
    // Each row is the quaternion times four of its own parts. The largest is the best conditioned.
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
