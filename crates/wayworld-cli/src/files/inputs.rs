//! Lists the files that make up an input, so that no output replaces one of them.
//!
//! The lists err on the long side: they include textures, which a level needs even where no
//! command reads them. A file that can't be read or parsed is taken to name no others, because
//! the command is about to refuse it with a better message than could be given here.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::output::folder_of;

/// The importers' limit on any one file.
const MAX_TEXT_BYTES: usize = 1 << 30;
const PACK_EXTENSIONS: [&str; 5] = ["wnav", "wout", "wvox", "wold", "wjob"];
const MINECRAFT_EXTENSIONS: [&str; 4] = ["mca", "mcc", "mcr", "dat"];
const MINECRAFT_FOLDERS: [&str; 3] = ["", "region", "dimensions/minecraft/overworld/region"];

/// The manifest, and the files of this and of any earlier pack in a folder.
pub(crate) fn of_pack(folder: &Path) -> Vec<PathBuf> {
    let mut files = files_in(folder, &PACK_EXTENSIONS);
    files.push(folder.join("manifest.json"));
    files
}

/// A level's file or folder, and the buffers, tilesets, templates, images and chunks that it has.
pub(crate) fn of_level(level: &Path) -> Vec<PathBuf> {
    if level.is_dir() {
        let files = |inner| files_in(&level.join(inner), &MINECRAFT_EXTENSIONS);
        return MINECRAFT_FOLDERS.into_iter().flat_map(files).collect();
    }
    let (mut waiting, mut seen, mut files) = (vec![level.to_owned()], BTreeSet::new(), Vec::new());
    while let Some(file) = waiting.pop() {
        // Files may refer to each other in a cycle. A relative name depends on the folder that it
        // is read from, so the key is the folder and the name, not a link's target.
        let key = (folder_of(&file).canonicalize().ok(), file.file_name().map(ToOwned::to_owned));
        if file.is_file() && seen.insert(key) {
            waiting.extend(named_by(&file));
            files.push(file);
        }
    }
    files
}

/// A file of collections, and the assets and masks that it names.
pub(crate) fn of_collections(file: &Path) -> Vec<PathBuf> {
    let (text, mut texts) = (read_text(file), Vec::new());
    if extension(file) != "toml" {
        for delimiter in [b',', b';', b'\t'] {
            let mut sheet = csv::ReaderBuilder::new();
            let sheet = sheet.delimiter(delimiter).flexible(true).has_headers(false);
            for row in sheet.from_reader(text.as_bytes()).into_records().flatten() {
                texts.extend(row.iter().map(|cell| cell.trim().to_owned()));
            }
        }
    } else if let Ok(table) = DeTable::parse(&text) {
        collect_strings(&DeValue::Table(table.into_inner()), &mut texts);
    }
    let names = BTreeSet::from_iter(texts.iter().filter(|text| text.contains('.')));
    let named = names.into_iter().map(|name| beside(file, name)).filter(|path| path.is_file());
    named.flat_map(|asset| of_level(&asset)).chain([file.to_owned()]).collect()
}

fn collect_strings(value: &DeValue<'_>, all: &mut Vec<String>) {
    match value {
        DeValue::String(text) => all.push(text.to_string()),
        DeValue::Array(items) => items.iter().for_each(|item| collect_strings(item.get_ref(), all)),
        DeValue::Table(table) => {
            table.values().for_each(|item| collect_strings(item.get_ref(), all))
        }
        _ => {}
    }
}

/// The files that one file of a level refers to.
fn named_by(file: &Path) -> Vec<PathBuf> {
    let names = match (glb_json(file), extension(file).as_str()) {
        (Some(json), _) => gltf_uris(&json),
        (_, "gltf" | "glb") => gltf_uris(read_text(file).as_bytes()),
        // A chunk that is too large for its region has a file of its own.
        (_, "mca") => return files_in(folder_of(file), &["mcc"]),
        (_, "png" | "jpg" | "bin" | "raw" | "r16" | "vox" | "obj" | "txt" | "map" | "mcc")
        | (_, "r32" | "tif" | "tiff" | "exr" | "tiled-project") => vec![],
        _ => {
            let text = read_text(file);
            let names =
                if text.trim_start().starts_with('{') { json_sources } else { tiled_sources }(
                    &text,
                );
            let named = names.into_iter().map(|name| beside(file, &name));
            let map = file.canonicalize().unwrap_or_default();
            let projects = map.ancestors().skip(1).flat_map(|it| files_in(it, &["tiled-project"]));
            return named.chain(projects).collect();
        }
    };
    names.iter().map(|name| beside(file, name)).collect()
}

/// The JSON chunk of a binary glTF file, if it is one.
fn glb_json(path: &Path) -> Option<Vec<u8>> {
    let (mut file, mut header, mut json) = (File::open(path).ok()?, [[0; 4]; 5], Vec::new());
    file.read_exact(header.as_flattened_mut()).ok()?;
    let [magic, _version, _file_length, json_length, _chunk_type] = header;
    if magic != *b"glTF" {
        return None;
    }
    file.take(u32::from_le_bytes(json_length).into()).read_to_end(&mut json).ok()?;
    Some(json)
}

fn gltf_uris(json: &[u8]) -> Vec<String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Gltf {
        buffers: Vec<Resource>,
        images: Vec<Resource>,
    }
    #[derive(Deserialize)]
    struct Resource {
        uri: Option<String>,
    }
    let Gltf { buffers, images } = serde_json::from_slice(json).unwrap_or_default();
    let uris = buffers.into_iter().chain(images).filter_map(|resource| resource.uri);
    uris.filter(|uri| !uri.starts_with("data:"))
        .map(|uri| percent_decode_str(&uri).decode_utf8_lossy().into_owned())
        .collect()
}

/// Every `source` and `template` attribute. Tags are parsed one at a time, because the tree of a
/// large map would take gigabytes.
fn tiled_sources(xml: &str) -> Vec<String> {
    const ATTRIBUTES: [&str; 2] = ["source", "template"];
    let source = |tag: &str| {
        let tag = format!("<{}/>", tag[..tag.rfind('>')?].trim_end_matches('/'));
        let document = roxmltree::Document::parse(&tag).ok()?;
        ATTRIBUTES
            .into_iter()
            .find_map(|name| document.root_element().attribute(name))
            .map(String::from)
    };
    let tags = xml.split('<').filter(|tag| ATTRIBUTES.iter().any(|name| tag.contains(name)));
    BTreeSet::from_iter(tags.filter_map(source)).into_iter().collect()
}

/// The files that a Tiled or LDtk file in JSON names. The text is scanned, because the parsed tree
/// of a large map would take gigabytes.
fn json_sources(json: &str) -> Vec<String> {
    let keys = ["source", "template", "image", "externalRelPath", "relPath"];
    let value = |rest: &str| {
        let rest = rest.trim_start().strip_prefix(':')?;
        String::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()
    };
    let keys = keys.map(|key| format!("\"{key}\""));
    let values = keys.iter().flat_map(|key| json.split(key.as_str()).skip(1).filter_map(value));
    BTreeSet::from_iter(values).into_iter().collect()
}

/// A file's text. It is empty for anything but a regular file, since a pipe can be read only once.
fn read_text(file: &Path) -> String {
    if !file.is_file() {
        return String::new();
    }
    // Tiled maps need not be UTF-8.
    let lossy = |_| std::fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    wayworld_import::text::read(file, MAX_TEXT_BYTES).or_else(lossy).unwrap_or_default()
}

fn files_in(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| extensions.contains(&extension(path).as_str())).collect()
}

fn beside(file: &Path, name: &str) -> PathBuf {
    folder_of(file).join(name.replace('\\', "/"))
}

/// A file's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
