//! Telling which format a file has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wayworld::Result;
use wayworld::terrain::Terrain;

use crate::input::{MAX_FILE_BYTES, MAX_RAW_BYTES, invalid, read_file};
use crate::{ImportOptions, text};

const KNOWN: &str = ".glb, .gltf, .obj, .tmx, .png, .raw, .r16, .vox, .mca, .map or .txt";

/// Reads a level file, or a folder of Minecraft regions.
///
/// A GLB, `.vox`, PNG or Moving AI file is known by how it starts, whatever its name. The other
/// formats need their extensions, in any letter case.
///
/// # Errors
/// The file cannot be read, is not a level, is damaged or is past a limit. The message names the
/// file, the place and the cause.
pub fn open(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Arc<dyn Terrain>> {
    let path = path.as_ref();
    let extension = extension(path);
    if path.is_dir() || matches!(extension.as_str(), "mca" | "mcr") {
        return anvil(path, options);
    }
    let is_raw = matches!(extension.as_str(), "raw" | "r16");
    let file = read_file(path, if is_raw { MAX_RAW_BYTES } else { MAX_FILE_BYTES })?;
    let id = &options.id_for(path);
    let parse = |bytes: &[u8]| match extension.as_str() {
        _ if bytes.is_empty() => Err(invalid("the file is empty")),
        _ if is_raw => raw(bytes, options, id),
        _ if bytes.starts_with(b"glTF") => mesh(bytes, path, options),
        _ if bytes.starts_with(b"VOX ") => vox(bytes, id),
        _ if bytes.starts_with(b"\x89PNG") => heightmap(bytes, options, id),
        "obj" | "gltf" | "glb" => mesh(bytes, path, options),
        "tmx" => tiled(&text::decode_any(bytes)?, path, options),
        "vox" => vox(bytes, id),
        "png" => heightmap(bytes, options, id),
        "txt" | "map" => tile_map(&text::decode(bytes)?, id),
        _ => match text::decode(bytes) {
            Ok(text) if has_map_header(&text) => moving_ai(&text, id),
            Ok(text) if text.contains("<map ") => tiled(&text, path, options),
            _ => Err(invalid(format!("not a known kind of level: expected {KNOWN}"))),
        },
    };
    parse(&file).map_err(|error| error.within(path.display()))
}

/// Whether a folder is a level for [`open`]: a Minecraft world, or its `region` folder.
pub fn is_level_folder(path: impl AsRef<Path>) -> bool {
    !region_files(path.as_ref()).is_empty()
}

/// In order of name.
pub(crate) fn region_files(folder: &Path) -> Vec<PathBuf> {
    let files_in = |inner: &str| {
        let paths = folder.join(inner).read_dir().ok()?.flatten().map(|entry| entry.path());
        let mut files: Vec<_> = paths.filter(|p| matches!(&*extension(p), "mca" | "mcr")).collect();
        files.sort();
        (!files.is_empty()).then_some(files)
    };
    let places = ["", "region", "dimensions/minecraft/overworld/region"];
    places.into_iter().find_map(files_in).unwrap_or_default()
}

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn tile_map(text: &str, id: &str) -> Result<Arc<dyn Terrain>> {
    if has_map_header(text) { moving_ai(text, id) } else { text_map(text, id) }
}

fn has_map_header(text: &str) -> bool {
    let first_word = text::lines(text).next().and_then(|(_, line)| line.split_whitespace().next());
    let keys = ["type", "height", "width"];
    first_word.is_some_and(|word| keys.iter().any(|key| word.eq_ignore_ascii_case(key)))
}

/// Defines a function that calls a module's reader, or says that its feature is off.
macro_rules! reader {
    ($feature:literal, $name:ident($($argument:ident: $type:ty),+) = $level:expr) => {
        #[cfg(feature = $feature)]
        fn $name($($argument: $type),+) -> Result<Arc<dyn Terrain>> {
            Ok(Arc::new($level))
        }

        #[cfg(not(feature = $feature))]
        fn $name($(_: $type),+) -> Result<Arc<dyn Terrain>> {
            Err(invalid(concat!("this format needs wayworld-import's `", $feature, "` feature")))
        }
    };
}

reader! { "anvil", anvil(path: &Path, options: &ImportOptions) = crate::anvil::open(path, options)? }
reader! { "heightmap", heightmap(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse(bytes, options)?.with_id(id)
}
reader! { "heightmap", raw(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse_raw(bytes, options)?.with_id(id)
}
reader! { "mesh", mesh(bytes: &[u8], path: &Path, options: &ImportOptions) =
    crate::mesh::parse(bytes, path, options)?
}
reader! { "moving-ai", moving_ai(text: &str, id: &str) = crate::moving_ai::parse(text)?.with_id(id) }
reader! { "text-map", text_map(text: &str, id: &str) = crate::text_map::parse(text)?.with_id(id) }
reader! { "tiled", tiled(text: &str, path: &Path, options: &ImportOptions) =
    crate::tiled::parse(text, path, options)?
}
reader! { "vox", vox(bytes: &[u8], id: &str) = crate::vox::parse(bytes)?.with_id(id) }
