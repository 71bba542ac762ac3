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

mod assets;
mod cells;
mod document;
mod entries;
#[doc(hidden)]
pub mod index_options;
mod layers;
mod masks;
mod picking;
mod points;
mod rows;
mod sheet;
mod source;
mod values;

use std::path::Path;

use wayworld::Result;
use wayworld::collection::{Collection, Library, Types, Values};
use wayworld::scatter::Recipe;

use self::assets::AssetCache;
use self::document::Document;
pub use self::points::{PointRow, PointTable};
use self::source::{SourceFile, read_text};
use crate::format::extension;
use crate::input::invalid;

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The collections and layers.
    pub recipe: Recipe,
    /// A message for each asset that can't be read, each empty weight and each entry left out.
    pub warnings: Vec<String>,
}

impl Loaded {
    fn new(recipe: Recipe, mut warnings: Vec<String>) -> Self {
        warnings.extend_from_slice(recipe.library().warnings());
        Self { recipe, warnings }
    }
}

/// Reads a `.toml` file, or a `.csv` file as one collection that is named after it.
///
/// The bounds and sockets that an entry does not state are read from its asset, if that is a
/// glTF, GLB or OBJ file that is there.
///
/// # Errors
/// The file can't be read, is over 16 MiB, or is wrong at the line that the message gives.
pub fn open(path: impl AsRef<Path>) -> Result<Loaded> {
    open_with_types(path, Types::default())
}

/// As [`open`], with the game's own types and their hooks. The file may declare those types too,
/// with the same parents, so that tools can read it.
///
/// # Errors
/// As [`open`], or a hook fails.
pub fn open_with_types(path: impl AsRef<Path>, types: Types) -> Result<Loaded> {
    let path = path.as_ref();
    let text = read_text(path)?;
    let file = SourceFile::new(&text, path)?;
    match extension(path).as_str() {
        "csv" | "tsv" | "txt" => read_csv(&file, types),
        "toml" => read_toml(&file, types),
        _ => Err(invalid("collections are read from .toml and .csv files").within(path.display())),
    }
}

/// Reads TOML as [`open`] would if it were the text of the file at `path`.
///
/// # Errors
/// As [`open`].
pub fn parse_toml(text: &str, path: impl AsRef<Path>) -> Result<Loaded> {
    read_toml(&SourceFile::new(text, path.as_ref())?, Types::default())
}

fn read_toml(file: &SourceFile, types: Types) -> Result<Loaded> {
    let (document, mut warnings) = (Document::parse(file)?, Vec::new());
    let library = entries::read_library(&document, file, types, &mut warnings)?;
    let layers = document.layers.iter().map(|layer| layers::read_layer(layer, file));
    let layers = layers.collect::<Result<Vec<_>>>()?;
    Ok(Loaded::new(Recipe::new(library, layers)?, warnings))
}

/// Reads CSV as [`open`] would if it were the text of the file at `path`.
///
/// # Errors
/// As [`open`].
pub fn parse_csv(text: &str, path: impl AsRef<Path>) -> Result<Loaded> {
    read_csv(&SourceFile::new(text, path.as_ref())?, Types::default())
}

fn read_csv(file: &SourceFile, types: Types) -> Result<Loaded> {
    let mut warnings = Vec::new();
    let entries =
        sheet::read_sheet(file, &Values::new(), &mut AssetCache::default(), &mut warnings)?;
    let name = cells::normalized_name(&file.path.file_stem().unwrap_or_default().to_string_lossy());
    let collection = Collection::new(name).with_source(file.path.display().to_string());
    let library = Library::with_types([collection.with_entries(entries)], types)?;
    Ok(Loaded::new(Recipe::new(library, [])?, warnings))
}

/// The JSON Schema of the TOML file, for editors.
pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Document>().as_value())
}
