//! Opens a level file of any format.

use std::path::Path;
use std::sync::Arc;

use wayworld::terrain::Terrain;
use wayworld::{ErrorKind, Result};

use crate::format::{extension, is_exr, is_tiff};
use crate::input::{invalid, parse_file};
use crate::{ImportOptions, text};

const KNOWN: &str = ".glb, .gltf, .obj, .tmx, .tmj, .ldtk, .png, .tif, .exr, .raw, .r16, .r32, \
                     .vox, .mca, .map or .txt";

/// Reads a level file, or a folder of Minecraft regions.
///
/// A GLB, `.vox`, PNG, TIFF, OpenEXR or Moving AI file is known by how it starts, whatever its
/// name. The other formats need their extensions, in any letter case.
///
/// # Errors
/// The file cannot be read, is not a level, is damaged, is past a limit or does not fit in memory.
/// The message names the file, the place and the cause.
pub fn open(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Arc<dyn Terrain>> {
    let path = path.as_ref();
    let extension = extension(path);
    if path.is_dir() || matches!(extension.as_str(), "mca" | "mcr") {
        return anvil(path, options);
    }
    if matches!(extension.as_str(), "raw" | "r16") {
        let level = raw(path, options, &options.id_for(path));
        return level.map_err(|error| error.within(path.display()));
    }
    parse_file(path, |bytes| parse(bytes, path, options))
}

/// As [`open()`], for a file that the game has read itself. `path` gives its extension and its id,
/// and the folder of any files that it names.
///
/// ```
/// use wayworld_import::{ImportOptions, parse};
///
/// let level = parse(b"..#..", "cellar.txt", &ImportOptions::default())?;
/// assert_eq!(level.info().id(), Some("cellar"));
/// # Ok::<(), wayworld::Error>(())
/// ```
///
/// # Errors
/// As [`open()`], but the message doesn't name the file. Minecraft regions are refused.
pub fn parse(
    bytes: &[u8],
    path: impl AsRef<Path>,
    options: &ImportOptions,
) -> Result<Arc<dyn Terrain>> {
    let path = path.as_ref();
    let id = &options.id_for(path);
    match extension(path).as_str() {
        _ if bytes.is_empty() => Err(invalid("the file is empty")),
        "mca" | "mcr" => Err(invalid("Minecraft regions are read only from disk")),
        "raw" | "r16" => raw_bytes(bytes, options, id),
        "r32" => raw_floats(bytes, options, id),
        _ if bytes.starts_with(b"glTF") => mesh(bytes, path, options),
        _ if bytes.starts_with(b"VOX ") => vox(bytes, id),
        _ if bytes.starts_with(b"\x89PNG") => heightmap(bytes, options, id),
        _ if is_tiff(bytes) => tiff(bytes, options, id),
        _ if is_exr(bytes) => exr(bytes, options, id),
        "tif" | "tiff" | "exr" => Err(invalid("it does not start as a TIFF or OpenEXR file does")),
        "obj" | "gltf" | "glb" => mesh(bytes, path, options),
        "tmx" | "tmj" | "json" => tiled(&text::decode_any(bytes)?, path, options),
        "ldtk" => ldtk(&text::decode(bytes)?, path, options),
        "vox" => vox(bytes, id),
        "png" => heightmap(bytes, options, id),
        "txt" | "map" => tile_map(&text::to_utf8(bytes)?, id),
        _ => match text::to_utf8(bytes) {
            Ok(text) if has_map_header(&text) => moving_ai(&text, id),
            Ok(text) if text.contains("<map ") => tiled(&text::decode(bytes)?, path, options),
            Err(error) if error.kind() == ErrorKind::Limit => Err(error),
            _ => Err(invalid(format!("not a known kind of level: expected {KNOWN}"))),
        },
    }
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
reader! { "heightmap", raw(path: &Path, options: &ImportOptions, id: &str) =
    crate::heightmap::open_raw(path, options)?.with_id(id)
}
reader! { "heightmap", raw_bytes(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse_raw(bytes, options)?.with_id(id)
}
reader! { "heightmap", raw_floats(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse_raw_floats(bytes, options)?.with_id(id)
}
reader! { "tiff", tiff(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse(bytes, options)?.with_id(id)
}
reader! { "exr", exr(bytes: &[u8], options: &ImportOptions, id: &str) =
    crate::heightmap::parse(bytes, options)?.with_id(id)
}
reader! { "ldtk", ldtk(text: &str, path: &Path, options: &ImportOptions) =
    crate::ldtk::parse(text, path, options)?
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
