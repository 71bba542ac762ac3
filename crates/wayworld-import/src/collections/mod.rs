//! Collections and scatter layers from TOML and CSV.
//!
//! ```
//! let text = r#"
//! [collections.forest]
//! entries = [{ asset = "oak.glb", weight = 9 }, { asset = "birch.glb" }]
//!
//! [[layers]]
//! name = "trees"
//! collection = "forest"
//! spacing = 3.0
//! "#;
//! let loaded = wayworld_import::collections::parse_toml(text, "forest.toml")?;
//! assert_eq!(loaded.recipe.library().count("forest")?, 2);
//! # Ok::<(), wayworld::Error>(())
//! ```

mod cells;
mod document;
mod entries;
mod layers;
mod reader;
mod sheet;
mod staging;

use std::path::Path;

use wayworld::Result;
use wayworld::collection::{Library, Types};
use wayworld::scatter::Recipe;

use self::reader::Reader;
use crate::format::extension;
use crate::input::{invalid, limit};

const MAX_BYTES: usize = 16 << 20;

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// Its collections and layers.
    pub recipe: Recipe,
    /// Assets that are missing or can't be read, and what was left out.
    pub warnings: Vec<String>,
}

/// Reads a `.toml` file, or a `.csv` file as one collection that is named after it.
///
/// The bounds and sockets that an entry does not state are read from its asset, if that is a
/// glTF, GLB or OBJ file that is there.
///
/// # Errors
/// It can't be read, is over 16 MiB, or is wrong at the line that the message gives.
pub fn open(path: impl AsRef<Path>) -> Result<Loaded> {
    let path = path.as_ref();
    let text = read(path)?;
    match extension(path).as_str() {
        "csv" | "tsv" | "txt" => parse_csv(&text, path),
        "toml" => parse_toml(&text, path),
        _ => Err(invalid("collections are read from .toml and .csv files").within(path.display())),
    }
}

/// Reads TOML as [`open`] would if it were the text of the file at `path`.
///
/// # Errors
/// As [`open`].
pub fn parse_toml(text: &str, path: impl AsRef<Path>) -> Result<Loaded> {
    let mut reader = Reader::new(text, path.as_ref())?;
    let document = reader.document()?;
    let types = reader.types(&document.types)?;
    let collections =
        document.collections.iter().map(|(name, table)| reader.collection(name, table));
    let library = Library::with_types(collections.collect::<Result<Vec<_>>>()?, types)?;
    let layers =
        document.layers.iter().map(|layer| reader.layer(layer)).collect::<Result<Vec<_>>>()?;
    Ok(reader.finish(Recipe::new(library, layers)?))
}

/// Reads CSV as [`open`] would if it were the text of the file at `path`.
///
/// # Errors
/// As [`open`].
pub fn parse_csv(text: &str, path: impl AsRef<Path>) -> Result<Loaded> {
    let path = path.as_ref();
    let mut reader = Reader::new(text, path)?;
    let collection =
        reader.sheet_collection(&path.file_stem().unwrap_or_default().to_string_lossy())?;
    Ok(reader.finish(Recipe::new(Library::with_types([collection], Types::default())?, [])?))
}

/// The JSON Schema of the TOML file, for editors.
pub fn schema() -> String {
    let settings = schemars::generate::SchemaSettings::draft07();
    format!(
        "{:#}\n",
        settings.into_generator().into_root_schema_for::<document::Document>().as_value()
    )
}

fn read(path: &Path) -> Result<String> {
    crate::text::read(path, MAX_BYTES)
}

fn check_length(bytes: usize) -> Result<()> {
    match bytes > MAX_BYTES {
        true => Err(limit(format!("a file of collections has at most {MAX_BYTES} bytes"))),
        false => Ok(()),
    }
}
