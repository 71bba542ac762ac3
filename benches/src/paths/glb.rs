//! The triangles of a simple GLB, so that Recast can be given the level that we read ourselves.

use serde_json::Value;

use crate::meshes::generated::Triangle;
use crate::section::Outcome;

/// Where the JSON starts: after the file's header and that of its first chunk.
const JSON_START: usize = 20;
const CHUNK_HEADER: usize = 8;
const UNSIGNED_SHORT: u64 = 5123;

/// Reads a file of one primitive, with 16-bit indices and no transform. It refuses any other.
pub(super) fn triangles(bytes: &[u8]) -> Outcome<Vec<Triangle>> {
    let (header, rest) = bytes.split_first_chunk::<JSON_START>().ok_or("the GLB is cut short")?;
    let json_length = u32::from_le_bytes(header.as_chunks().0[3]) as usize;
    let (json, rest) = rest.split_at_checked(json_length).ok_or("the GLB is cut short")?;
    read(&serde_json::from_slice(json)?, rest).ok_or("the GLB is not one plain mesh".into())
}

fn read(json: &Value, binary_chunk: &[u8]) -> Option<Vec<Triangle>> {
    let [node] = &json["nodes"].as_array()?[..] else { return None };
    let [primitive] = &json["meshes"][0]["primitives"].as_array()?[..] else { return None };
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let [positions, indices] = [&primitive["attributes"]["POSITION"], &primitive["indices"]]
        .map(|accessor| &json["accessors"][number(accessor)]);
    let is_moved = ["matrix", "translation", "rotation", "scale"].map(|key| node.get(key));
    if is_moved != [None; 4] || indices["componentType"] != UNSIGNED_SHORT {
        return None;
    }
    let element = |accessor: &Value, index: usize, size: usize| {
        let view = &json["bufferViews"][number(&accessor["bufferView"])];
        let first = CHUNK_HEADER + number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
        binary_chunk.get(first + index * number(&view["byteStride"]).max(size)..)?.get(..size)
    };
    let corner = |at: usize| {
        let index = u16::from_le_bytes(element(indices, at, 2)?.try_into().ok()?);
        let axes = element(positions, index.into(), 12)?.as_chunks().0;
        Some([0, 1, 2].map(|axis| f64::from(f32::from_le_bytes(axes[axis]))))
    };
    let corners = (0..number(&indices["count"])).map(corner).collect::<Option<Vec<_>>>()?;
    Some(corners.as_chunks().0.to_vec())
}
