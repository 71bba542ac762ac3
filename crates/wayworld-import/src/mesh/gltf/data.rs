//! Hands a file to `draco-gltf`, and turns the bytes that it gives into numbers.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use draco_gltf::{
    DecodeLimits, Document, GltfError, Import, ImportOptions, JsonItems, JsonRef, ResourceResolver,
};
use wayworld::{Error, Result};

use crate::input::{self, damaged, invalid, room_for};
use crate::text;

/// Where the JSON of a GLB starts.
const GLB_JSON_START: usize = 20;

type ReadNumber = fn(&[u8]) -> f64;

/// Normalises a file to the specification: JSON in UTF-8 with no byte order mark, which in a GLB is
/// padded with spaces.
pub(super) fn conforming(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if !bytes.starts_with(b"glTF") {
        return Ok(text::decode(bytes)?.into_bytes().into());
    }
    let json = json_of(bytes)?;
    let mut bytes = Cow::from(bytes);
    if json.ends_with(&[0]) {
        input::check_memory(bytes.len())?;
        let padding = bytes.to_mut()[GLB_JSON_START..][..json.len()].iter_mut().rev();
        padding.take_while(|byte| **byte == 0).for_each(|byte| *byte = b' ');
    }
    Ok(bytes)
}

/// A file's JSON alone, with no buffer read.
pub(super) fn document(bytes: &[u8]) -> Result<Document> {
    let json = json_of(bytes)?;
    // The text is copied, and each value takes 20 bytes in lists that double as they grow.
    let values = json.iter().filter(|byte| b"{[,:".contains(byte)).count();
    input::check_memory(json.len().saturating_add(values.saturating_mul(40)))?;
    let document = Document::from_json_bytes(json).map_err(unsound)?;
    match document.as_json().at("asset").at("version").as_str() {
        Some(version) if !version.starts_with("2.") => {
            Err(invalid(format!("it is glTF {version:.12}; export glTF 2.0")))
        }
        _ => Ok(document),
    }
}

fn json_of(bytes: &[u8]) -> Result<&[u8]> {
    Ok(draco_gltf::parse_gltf_container(bytes).map_err(unsound)?.json)
}

/// Reads a file with its buffers. A Draco stream may unpack to `max_elements` vertices and faces.
pub(super) fn import(bytes: &[u8], path: &Path, max_elements: u64) -> Result<Import> {
    let limits = DecodeLimits::default().with_max_points(max_elements).with_max_faces(max_elements);
    let options = ImportOptions {
        resolver: Some(&FilesBeside(path)),
        draco_decode_limits: limits,
        ..ImportOptions::default()
    };
    input::guarded(|| draco_gltf::import_slice_with_options(bytes, &options))?.map_err(unsound)
}

struct FilesBeside<'a>(&'a Path);

impl ResourceResolver for FilesBeside<'_> {
    fn resolve(&self, uri: &str) -> Result<Vec<u8>, GltfError> {
        let read = file_of(uri, self.0).and_then(|f| input::read_file(&f, input::MAX_FILE_BYTES));
        read.map_err(|error| std::io::Error::other(error.to_string()).into())
    }
}

pub(super) fn file_of(uri: &str, gltf: &Path) -> Result<PathBuf> {
    input::beside(gltf, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

/// The elements of an accessor, which must have `N` components each.
pub(super) fn accessor<const N: usize>(import: &Import, index: usize) -> Result<Vec<[f64; N]>> {
    let read = import.accessor_source().read_accessor(index).map_err(unsound).and_then(|data| {
        if usize::from(data.components) != N {
            return Err(damaged(format!("its elements must have {N} components")));
        }
        numbers(&data.bytes, data.component_type, data.normalized)
    });
    read.map_err(|error| error.within(format_args!("accessor {index}")))
}

/// Decodes packed components. A normalised integer is divided by its type's greatest value.
pub(super) fn numbers<const N: usize>(
    bytes: &[u8],
    component_type: u32,
    is_normalized: bool,
) -> Result<Vec<[f64; N]>> {
    let (size, greatest, number): (usize, f64, ReadNumber) = match component_type {
        5120 => (1, 127.0, |b| b[0].cast_signed().into()),
        5121 => (1, 255.0, |b| b[0].into()),
        5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
        5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
        5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        other => return Err(damaged(format!("{other} is not a component type"))),
    };
    let is_share = is_normalized && greatest > 1.0;
    let scaled = |value: f64| if is_share { (value / greatest).max(-1.0) } else { value };
    let element = |bytes: &[u8]| std::array::from_fn(|i| scaled(number(&bytes[i * size..])));
    let mut elements = room_for(bytes.len() / (size * N))?;
    elements.extend(bytes.chunks_exact(size * N).map(element));
    Ok(elements)
}

/// The items of a JSON array. Any other value has none.
pub(super) fn items(list: JsonRef<'_>) -> JsonItems<'_> {
    list.as_array().unwrap_or_default().iter()
}

/// A count or an index, if the value is present. An invalid one becomes `usize::MAX`, which is past
/// the end of any list.
pub(super) fn whole(value: JsonRef<'_>) -> Option<usize> {
    let number = value.as_u64().and_then(|number| number.try_into().ok());
    (!value.is_null()).then_some(number.unwrap_or(usize::MAX))
}

/// A primitive's position accessor and its mode, or `None` for points and lines.
pub(super) fn positions_and_mode(primitive: JsonRef<'_>) -> Option<(usize, usize)> {
    let mode = Some(whole(primitive.at("mode")).unwrap_or(TRIANGLES));
    let mode = mode.filter(|mode| (TRIANGLES..=TRIANGLE_FAN).contains(mode));
    whole(primitive.at("attributes").at("POSITION")).zip(mode)
}

pub(super) const TRIANGLES: usize = 4;
pub(super) const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

pub(super) fn is_draco(primitive: JsonRef<'_>) -> bool {
    !primitive.at("extensions").at(draco_gltf::KHR_DRACO_MESH_COMPRESSION).is_null()
}

/// The accessors of the translations, rotations and scales of a node's instances, if it has any.
pub(super) fn instancing(node: JsonRef<'_>) -> Option<[Option<usize>; 3]> {
    let list = node.at("extensions").at(draco_gltf::EXT_MESH_GPU_INSTANCING).get("attributes")?;
    Some(["TRANSLATION", "ROTATION", "SCALE"].map(|name| whole(list.at(name))))
}

pub(super) fn unsound(error: impl std::fmt::Display) -> Error {
    damaged(format!("not a sound glTF file: {:.300}", error.to_string()))
}
