//! Reads entries from CSV.

use std::collections::BTreeSet;

use csv::StringRecord;
use wayworld::Result;
use wayworld::collection::{Entry, Value, Values};

use super::assets::{AssetCache, NodeFilter};
use super::cells;
use super::rows::{Header, MAX_COLUMNS, Row, check_width, key, unquoted};
use super::source::SourceFile;
use crate::input::{invalid, limit};

/// Labels that mark a spreadsheet's row of totals, where the other rows have an asset.
const TOTALS: [&str; 4] = ["total", "totals", "sum", "grand total"];
const MAX_ENTRIES: usize = 65_535;

enum Column<'a> {
    Asset,
    Weight,
    Category,
    Tags,
    Property {
        name: &'a str,
        default: &'a Value,
    },
    /// An unknown column, such as a designer's notes. It is ignored.
    Other,
}

fn column<'a>(title: &str, properties: &'a Values) -> Column<'a> {
    let title = key(title);
    match title.as_str() {
        "asset" | "assets" => Column::Asset,
        "weight" | "weights" => Column::Weight,
        "category" => Column::Category,
        "tags" | "tag" => Column::Tags,
        _ => {
            let found = properties.iter().find(|(name, _)| name.to_lowercase() == title);
            found.map_or(Column::Other, |(name, default)| Column::Property { name, default })
        }
    }
}

/// Reads an entry from each row. Columns that are named after `properties` override them.
pub(super) fn read_sheet(
    file: &SourceFile,
    properties: &Values,
    assets: &mut AssetCache,
    warnings: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let is_header = |keys: &[String]| {
        let no_properties = Values::new();
        let columns = || keys.iter().map(|key| column(key, &no_properties));
        columns().any(|column| matches!(column, Column::Asset))
            && columns().any(|column| matches!(column, Column::Weight))
    };
    let header = Header::find(file.text, is_header).ok_or_else(|| {
        invalid("there is no header row with the columns `asset` and `weight`")
            .within(file.location(0))
    })?;
    let at_header = |error: wayworld::Error| error.within(file.location(header.row.offset));
    let columns = columns(&header.row.cells, properties).map_err(at_header)?;
    let mut entries = Vec::new();
    for Row { offset, cells } in header.rows_under(file.text) {
        let location = file.location(offset);
        if entries.len() == MAX_ENTRIES {
            let cause = format!("a collection has at most {MAX_ENTRIES} entries");
            return Err(limit(cause).within(location));
        }
        let mut entry = entry(&cells, &columns).map_err(|error| error.within(&location))?;
        if columns.iter().zip(&cells).any(|cell| matches!(cell, (Column::Weight, ""))) {
            warnings.push(format!("{location}: the weight is empty, and counts as 1"));
        }
        let asset = assets.get(file.path, entry.name(), &location, warnings);
        entry = asset.bounds(NodeFilter::ALL).into_iter().fold(entry, Entry::with_bounds);
        entry = asset.sockets.iter().cloned().fold(entry, Entry::with_socket);
        entries.push(entry.with_source(location));
    }
    if entries.is_empty() {
        return Err(at_header(invalid("there are no rows under the header")));
    }
    Ok(entries)
}

fn columns<'a>(titles: &StringRecord, properties: &'a Values) -> Result<Vec<Column<'a>>> {
    let (mut columns, mut seen) = (Vec::new(), BTreeSet::new());
    for title in titles.iter().take(MAX_COLUMNS) {
        let column = column(title, properties);
        let unique_name = match column {
            Column::Asset => Some("asset"),
            Column::Weight => Some("weight"),
            Column::Category => Some("category"),
            Column::Property { name, .. } => Some(name),
            Column::Tags | Column::Other => None,
        };
        if let Some(name) = unique_name.filter(|&name| !seen.insert(name)) {
            return Err(invalid(format!("two columns are named `{name}`")));
        }
        columns.push(column);
    }
    Ok(columns)
}

fn entry(row: &StringRecord, columns: &[Column]) -> Result<Entry> {
    check_width(row, columns.len())?;
    let cells =
        || columns.iter().zip(row.iter().map(unquoted)).filter(|(_, cell)| !cell.is_empty());
    let asset = cells().find(|(column, _)| matches!(column, Column::Asset));
    let (_, asset) = asset.ok_or_else(|| invalid("the row has no asset"))?;
    if TOTALS.contains(&asset.trim_end_matches(':').to_lowercase().as_str()) {
        return Err(invalid(format!(
            "`{asset}` looks like a sum and not an asset; delete the row"
        )));
    }
    if columns.iter().skip(row.len()).any(|column| matches!(column, Column::Weight)) {
        return Err(invalid(format!(
            "the row `{asset:.40}` ends before its weight; is it a note?"
        )));
    }
    cells().try_fold(Entry::asset(asset), |entry, (column, cell)| {
        Ok(match *column {
            Column::Weight => entry.with_weight(cells::weight(cell)?),
            Column::Category => entry.with_category(cells::normalized_name(cell)),
            Column::Tags => cells::names(cell).fold(entry, Entry::with_tag),
            Column::Property { name, default } => entry.with_property(
                name,
                cells::value(cell, default).map_err(|error| error.within(name))?,
            ),
            Column::Asset | Column::Other => entry,
        })
    })
}
