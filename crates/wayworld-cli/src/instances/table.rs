//! Instances as CSV or JSON, written as they come.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value as Json;
use wayworld::Result;
use wayworld::collection::Pick;

use super::row::{Details, Layout, Row};
use crate::files::output::OutputError;

pub(crate) const TRANSFORM_TITLES: [&str; 10] =
    ["x", "y", "z", "qx", "qy", "qz", "qw", "sx", "sy", "sz"];
const DETAIL_TITLES: [&str; 6] =
    ["variant", "tags", "collection", "materials", "properties", "descriptors"];
/// The other titles and keys that a table may have.
const OTHER_TITLES: [&str; 6] = ["id", "asset", "position", "rotation", "scale", "bounds"];

/// Whether a table has a column or key with this title already, in any letter case.
pub(crate) fn is_taken(title: &str) -> bool {
    let mut taken = TRANSFORM_TITLES.iter().chain(&DETAIL_TITLES).chain(&OTHER_TITLES);
    taken.any(|taken| taken.eq_ignore_ascii_case(title))
}

/// Keeps the details of each pick, so that they are worked out once.
struct DetailCache<'a> {
    layout: &'a Layout<'a>,
    known: BTreeMap<Pick, Details<'a>>,
}

impl<'a> DetailCache<'a> {
    fn get(&mut self, pick: Pick) -> Result<&Details<'a>> {
        Ok(match self.known.entry(pick) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                place.insert(Details::new(pick, self.layout.library.get(pick)?))
            }
        })
    }
}

pub(super) struct CsvTable<'a, 'f> {
    writer: csv::Writer<&'f mut dyn Write>,
    details: DetailCache<'a>,
}

impl<'a, 'f> CsvTable<'a, 'f> {
    pub(super) fn begin(file: &'f mut dyn Write, layout: &'a Layout<'a>) -> io::Result<Self> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let titles = (["id", "asset"].into_iter().chain(TRANSFORM_TITLES))
            .chain(layout.has_layers.then_some("layer"))
            .chain(DETAIL_TITLES)
            .chain(layout.own_titles.iter().map(String::as_str));
        writer.write_record(titles.map(as_text))?;
        Ok(Self { writer, details: DetailCache { layout, known: BTreeMap::new() } })
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), OutputError> {
        let (details, at) = (self.details.get(row.pick)?, row.transform);
        let materials = details.materials.iter().map(|(slot, path)| format!("{slot}={path}"));
        let as_cell = |value: Option<&Json>| match value {
            None | Some(Json::Null) => String::new(),
            Some(Json::String(text)) => as_text(text),
            Some(other) => other.to_string(),
        };
        let mut rest = Vec::from_iter(row.layer.map(as_text));
        rest.extend([
            details.variant.map_or_else(String::new, |variant| variant.to_string()),
            as_text(&Vec::from_iter(row.tags.iter().copied()).join(";")),
            as_text(details.collection),
            Vec::from_iter(materials).join(";"),
            as_cell(details.properties.as_ref()),
            as_cell(details.descriptors.as_ref()),
        ]);
        rest.extend(row.own_cells.iter().map(Some).map(as_cell));
        let cells =
            (as_text(&row.id), as_text(details.asset), at.position, at.rotation, at.scale, rest);
        Ok(self.writer.serialize(cells).map_err(io::Error::from)?)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Escapes a cell with an apostrophe if a spreadsheet would run it as a formula. Negative numbers
/// are left as they are.
pub(crate) fn as_text(cell: &str) -> String {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let is_negative_number = cell.strip_prefix('-').is_some_and(|number| {
        let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
        !whole.is_empty() && is_digits(whole) && is_digits(fraction)
    });
    if cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative_number {
        format!("'{cell}")
    } else {
        cell.into()
    }
}

#[derive(Serialize)]
struct JsonRow<'a> {
    id: &'a str,
    #[serde(flatten)]
    details: &'a Details<'a>,
    position: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<&'a str>,
    tags: &'a BTreeSet<&'a str>,
    #[serde(flatten)]
    own: BTreeMap<&'a String, &'a Json>,
}

pub(super) struct JsonTable<'a, 'f> {
    file: &'f mut dyn Write,
    details: DetailCache<'a>,
    is_empty: bool,
}

impl<'a, 'f> JsonTable<'a, 'f> {
    pub(super) fn begin(file: &'f mut dyn Write, layout: &'a Layout<'a>) -> io::Result<Self> {
        let seed = layout.seed;
        write!(file, r#"{{"kind":"wayworld-instances","version":1,"seed":{seed},"instances":["#)?;
        Ok(Self { file, details: DetailCache { layout, known: BTreeMap::new() }, is_empty: true })
    }

    pub(super) fn add(&mut self, row: &Row) -> Result<(), OutputError> {
        let layout = self.details.layout;
        let row = JsonRow {
            id: &row.id,
            details: self.details.get(row.pick)?,
            position: row.transform.position,
            rotation: row.transform.rotation,
            scale: row.transform.scale,
            layer: row.layer,
            tags: &row.tags,
            own: layout.own_titles.iter().zip(&row.own_cells).collect(),
        };
        let is_first = std::mem::take(&mut self.is_empty);
        self.file.write_all(if is_first { b"\n" } else { b",\n" })?;
        Ok(serde_json::to_writer(&mut self.file, &row).map_err(io::Error::from)?)
    }

    pub(super) fn finish(self) -> io::Result<()> {
        self.file.write_all(b"\n]}\n")
    }
}
