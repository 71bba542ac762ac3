//! The names by which Godot and Unreal tell collision meshes from those that are only drawn.
//!
//! A collider stands in for the node that it is named after: `UCX_Stairs_01` and `Stairs-colonly`
//! for `Stairs`. That node must be its parent or sibling, and their bounds must meet, so that a
//! collider never removes a namesake elsewhere in the level.

use std::collections::HashMap;

use wayworld::Result;

use super::scene::Scene;
use crate::input::{check_memory, room_for};

/// Unreal's boxes, capsules, spheres and convex hulls.
const UNREAL_PREFIXES: [&str; 4] = ["ubx_", "ucp_", "usp_", "ucx_"];
const GODOT_SUFFIXES: [(&str, Role); 7] = [
    ("noimp", Role::Removed),
    ("occonly", Role::NotSolid),
    ("navmesh", Role::NotSolid),
    ("col", Role::Collider { is_convex: false }),
    ("colonly", Role::Collider { is_convex: false }),
    ("convcol", Role::Collider { is_convex: true }),
    ("convcolonly", Role::Collider { is_convex: true }),
];

/// How an engine treats a node's own triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Plain,
    /// Left out with its children.
    Removed,
    /// An occluder or a navigation mesh, which nothing collides with.
    NotSolid,
    Collider {
        is_convex: bool,
    },
    /// Only drawn, since a collider stands in for it.
    Replaced,
}

/// A name's role, and the name without its prefix or suffix.
pub(crate) fn role_of(name: &str) -> (Role, String) {
    let lower = name.to_ascii_lowercase();
    if let Some(prefix) = UNREAL_PREFIXES.into_iter().find(|prefix| lower.starts_with(prefix)) {
        return (Role::Collider { is_convex: prefix == "ucx_" }, name[prefix.len()..].into());
    }
    // Godot ignores a trailing number, which editors add to tell copies apart.
    let before_number = lower.trim_end_matches(|c: char| c.is_ascii_digit() || " ._".contains(c));
    let with_suffix = GODOT_SUFFIXES.into_iter().find_map(|(suffix, role)| {
        let stem = before_number.strip_suffix(suffix)?.strip_suffix(['-', '_', '$'])?;
        Some((role, [&name[..stem.len()], &name[before_number.len()..]].concat()))
    });
    with_suffix.unwrap_or((Role::Plain, name.into()))
}

/// The role of each node. An unnamed node, such as an instance, inherits its parent's.
pub(super) fn roles(scene: &Scene) -> Result<Vec<Role>> {
    let (nodes, mut roles) = (&scene.nodes, room_for::<Role>(scene.nodes.len())?);
    for node in nodes {
        roles.push(match node.parent.map(|parent| roles[parent]) {
            Some(role) if role == Role::Removed || node.name.is_empty() => role,
            _ => role_of(&node.name).0,
        });
    }
    if roles.iter().any(|role| matches!(role, Role::Collider { .. })) {
        mark_replaced(scene, &mut roles)?;
    }
    // A file of nothing but navigation meshes or occluders is meant to be walked on.
    let is_solid = |role: Role| matches!(role, Role::Plain | Role::Collider { .. });
    if !nodes.iter().zip(&roles).any(|(node, &role)| is_solid(role) && !node.shapes.is_empty()) {
        roles.iter_mut().filter(|role| **role == Role::NotSolid).for_each(|it| *it = Role::Plain);
    }
    Ok(roles)
}

type Bounds = [[f64; 3]; 2];

fn mark_replaced(scene: &Scene, roles: &mut [Role]) -> Result<()> {
    let nodes = &scene.nodes;
    check_memory(nodes.iter().map(|node| 256 + 2 * node.name.len()).sum())?;
    let mut named = Vec::<usize>::new();
    // The combined bounds of colliders, keyed by their parent and the name that they stand in for.
    let mut colliders = HashMap::<(Option<usize>, String), Bounds>::new();
    for (index, node) in nodes.iter().enumerate() {
        named.push(node.parent.filter(|_| node.name.is_empty()).map_or(index, |at| named[at]));
        let (owner, is_collider) =
            (&nodes[named[index]], matches!(roles[index], Role::Collider { .. }));
        let Some(own) = is_collider.then(|| node.bounds()).flatten() else { continue };
        let stem = role_of(&owner.name).1;
        let is_unreal = owner.name.ends_with(&stem) && owner.name.len() == stem.len() + 4;
        let is_drawn_too = !is_unreal && !owner.name.to_ascii_lowercase().contains("colonly");
        // Unreal numbers the colliders of one mesh.
        let unnumbered = without_number(&stem, "_").filter(|_| is_unreal).map(String::from);
        for name in unnumbered.into_iter().chain([stem]).filter(|_| !is_drawn_too) {
            let [min, max] = colliders.entry((owner.parent, name)).or_insert(own);
            *min = [0, 1, 2].map(|axis| min[axis].min(own[0][axis]));
            *max = [0, 1, 2].map(|axis| max[axis].max(own[1][axis]));
        }
    }
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| !node.shapes.is_empty()) {
        let owner = &nodes[named[index]];
        let name = without_number(&owner.name, "_LOD").unwrap_or(&owner.name);
        let is_covered = |parent| {
            let bounds =
                colliders.get(&(parent, name.into())).and_then(|&it| Some((it, node.bounds()?)));
            bounds.is_some_and(|(a, b)| (0..3).all(|i| a[0][i] <= b[1][i] && b[0][i] <= a[1][i]))
        };
        if roles[index] == Role::Plain
            && [owner.parent, Some(named[index])].into_iter().any(is_covered)
        {
            roles[index] = Role::Replaced;
        }
    }
    Ok(())
}

/// What comes before a `separator` and a number at the end of a name.
fn without_number<'a>(name: &'a str, separator: &str) -> Option<&'a str> {
    let rest = name.trim_end_matches(|c: char| c.is_ascii_digit());
    rest.strip_suffix(separator).filter(|_| rest.len() < name.len())
}
