//! Checks the counts that a glTF declares against the limits, before any data is read.

use std::collections::BTreeSet;
use std::path::Path;

use draco_gltf::JsonRef;
use wayworld::Result;

use super::data::{TRIANGLES, file_of, instancing, is_draco, items, positions_and_mode, whole};
use crate::input::{check_memory, limit};
use crate::mesh::scene::{check_nodes, check_triangles};

/// Three for each triangle. Accessors may share bytes, so the buffers' size does not bound this.
const MAX_VERTICES: usize = 3 << 24;
const MAX_BUFFER_BYTES: usize = 1 << 31;
/// The limit on vertices and indices that accessors declare but no buffer holds, over the file.
const MAX_ZEROS: usize = 1 << 16;
/// About what Draco's decoder takes for each corner of a triangle.
const DRACO_BYTES_PER_CORNER: usize = 100;

/// Checks the buffers and the `nodes` of the scene. Returns the most corners in any one Draco
/// primitive. A missing mesh or accessor is left for the reader to report.
pub(super) fn check<'a>(
    root: JsonRef<'a>,
    path: &Path,
    nodes: impl Iterator<Item = JsonRef<'a>>,
) -> Result<usize> {
    let accessor = |index: usize| root.at("accessors").at(index);
    let count = |index: usize| whole(accessor(index).at("count")).unwrap_or(0);
    let indices = |shape: JsonRef<'_>| whole(shape.at("indices"));
    let in_shape = |shape| {
        let (positions, mode) = positions_and_mode(shape)?;
        let corners = count(indices(shape).unwrap_or(positions));
        Some(if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) })
    };
    let in_mesh = |mesh: JsonRef<'a>| total(items(mesh.at("primitives")).filter_map(in_shape));
    let in_meshes = Vec::from_iter(items(root.at("meshes")).map(in_mesh));
    let (mut placed, mut triangles, mut meshes) = (0, 0, BTreeSet::new());
    for node in nodes {
        let instances = instancing(node).and_then(|all| all.into_iter().flatten().map(count).max());
        let mesh = whole(node.at("mesh"));
        let each = mesh.and_then(|mesh| in_meshes.get(mesh)).map_or(0, |&count| count);
        placed = total([placed, 1, instances.unwrap_or(0)]);
        triangles = total([triangles, each.saturating_mul(instances.unwrap_or(1).max(1))]);
        meshes.extend(mesh);
    }
    check_nodes(placed)?;
    check_triangles(triangles)?;

    let (mut vertices, mut unpacked, mut draco_corners) = (BTreeSet::new(), BTreeSet::new(), 0);
    for shape in meshes.into_iter().flat_map(|at| items(root.at("meshes").at(at).at("primitives")))
    {
        let Some((positions, _)) = positions_and_mode(shape) else { continue };
        vertices.insert(positions);
        let both = indices(shape).into_iter().chain([positions]);
        match is_draco(shape) {
            true => draco_corners = both.map(count).fold(draco_corners, usize::max),
            false => unpacked.extend(both),
        }
    }
    if total(vertices.into_iter().map(count)) > MAX_VERTICES {
        return Err(limit(format!("the scene has more than {MAX_VERTICES} vertices")));
    }
    let without_view = unpacked.into_iter().filter(|&at| accessor(at).at("bufferView").is_null());
    let replaced = |at| whole(accessor(at).at("sparse").at("count")).unwrap_or(0);
    if total(without_view.map(|at| count(at).saturating_sub(replaced(at)))) > MAX_ZEROS {
        return Err(limit(format!("more than {MAX_ZEROS} elements have no data")));
    }
    let decoder_bytes = draco_corners.saturating_mul(DRACO_BYTES_PER_CORNER);
    check_memory(total([buffer_bytes(root, path)?, decoder_bytes])).map(|()| draco_corners)
}

fn buffer_bytes(root: JsonRef<'_>, path: &Path) -> Result<usize> {
    let mut bytes = 0;
    for buffer in items(root.at("buffers")) {
        let file = buffer.at("uri").as_str().filter(|uri| !uri.starts_with("data:"));
        let stored = file.map_or(Ok(0), |uri| {
            file_of(uri, path)?.metadata().map(|f| f.len()).map_err(wayworld::Error::from)
        })?;
        let stated = whole(buffer.at("byteLength")).unwrap_or(0);
        bytes = total([bytes, stated.max(stored.try_into().unwrap_or(usize::MAX))]);
    }
    if bytes > MAX_BUFFER_BYTES {
        return Err(limit(format!("the buffers hold more than {MAX_BUFFER_BYTES} bytes")));
    }
    Ok(bytes)
}

fn total(counts: impl IntoIterator<Item = usize>) -> usize {
    counts.into_iter().fold(0, usize::saturating_add)
}
