//! Refuses a scene that is past a limit by the counts that it states, before any data is read.

use std::collections::BTreeSet;

use wayworld::Result;

use super::json::{Document, Mesh, Node, Primitive, TRIANGLES};
use crate::input::{check_memory, limit};
use crate::mesh::scene::{check_nodes, check_triangles};

/// Three for each triangle. Accessors may share bytes, so the buffers' size does not bound this.
const MAX_VERTICES: usize = 3 << 24;

/// Refuses JSON whose [`Document`] may not fit in memory, as judged by its punctuation.
pub(super) fn check_json_memory(json: &str, nodes: usize) -> Result<()> {
    let count = |mark: u8| json.bytes().filter(|&byte| byte == mark).count();
    // The lists double as they grow. The largest object but for a node is a map of attributes.
    let in_nodes = nodes.next_power_of_two().saturating_mul(size_of::<Node>());
    let in_other_objects = count(b'{').saturating_sub(nodes).saturating_mul(400);
    let in_lists_and_strings = (count(b',') + count(b'"')).saturating_mul(32);
    check_memory(total([json.len(), in_nodes, in_other_objects, in_lists_and_strings]))
}

/// Checks the `nodes` of the scene. A mesh or accessor that is missing is left for the reader to report.
pub(super) fn check<'a>(document: &Document, nodes: impl Iterator<Item = &'a Node>) -> Result<()> {
    let count = |accessor: usize| document.accessors.get(accessor).map_or(0, |a| a.count);
    let in_shape = |shape: &Primitive| {
        let (positions, mode) = shape.triangles()?;
        let corners = count(shape.indices.unwrap_or(positions));
        Some(if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) })
    };
    let in_mesh = |mesh: &Mesh| total(mesh.primitives.iter().filter_map(in_shape));
    let in_meshes = Vec::from_iter(document.meshes.iter().map(in_mesh));
    let (mut placed, mut triangles, mut meshes) = (0, 0, BTreeSet::new());
    for node in nodes {
        let instances = node
            .extensions
            .instancing
            .as_ref()
            .map(|list| list.accessors().into_iter().flatten().map(count).max().unwrap_or(0));
        let each = node.mesh.and_then(|mesh| in_meshes.get(mesh)).map_or(0, |&count| count);
        placed = total([placed, 1, instances.unwrap_or(0)]);
        triangles = total([triangles, each.saturating_mul(instances.unwrap_or(1).max(1))]);
        meshes.extend(node.mesh);
    }
    check_nodes(placed)?;
    check_triangles(triangles)?;
    let shapes = meshes.into_iter().filter_map(|mesh| document.meshes.get(mesh));
    let shapes = shapes.flat_map(|mesh| &mesh.primitives).filter_map(Primitive::triangles);
    let vertices = BTreeSet::from_iter(shapes.map(|(positions, _)| positions));
    if total(vertices.into_iter().map(count)) > MAX_VERTICES {
        return Err(limit(format!("the scene has more than {MAX_VERTICES} vertices")));
    }
    Ok(())
}

fn total(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}
