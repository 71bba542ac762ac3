//! Reads entries from CSV as spreadsheets save it: with any of four separators, and with titles
//! and notes around the table.

use std::collections::BTreeSet;

use csv::{ReaderBuilder, StringRecord, Trim};
use wayworld::Result;
use wayworld::collection::{Entry, Value, Values};

use super::assets::{AssetCache, NodeFilter};
use super::cells;
use super::source::SourceFile;
use crate::input::{invalid, limit};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// What a spreadsheet's last row may have where the other rows have an asset.
const TOTALS: [&str; 4] = ["total", "totals", "sum", "grand total"];
/// Rows that may come before the header.
const MAX_TITLE_ROWS: usize = 100;
const MAX_ENTRIES: usize = 65_535;
const MAX_COLUMNS: usize = 16_384;

enum Column<'a> {
    Asset,
    Weight,
    Category,
    Tags,
    Property {
        name: &'a str,
        default: &'a Value,
    },
    /// A designer's notes.
    Other,
}

struct Row {
    /// The byte of the file at which the row starts.
    offset: usize,
    cells: StringRecord,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Text in memory, in rows of any length, can't fail to be read.
    reader.from_reader(text.as_bytes()).into_records().flatten().map(move |cells| {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        // The reader counts the blank lines before a row as part of it.
        Row { offset: text.len() - text[start..].trim_start_matches(['\r', '\n']).len(), cells }
    })
}

/// The reader leaves the quotes of a cell that has blanks before them.
fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

fn column<'a>(title: &str, properties: &'a Values) -> Column<'a> {
    let title = unquoted(title).trim_start_matches(['#', '\u{feff}']).trim().to_lowercase();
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
    let (separator, header) = find_header(file)?;
    let at_header = |error: wayworld::Error| error.within(file.location(header.offset));
    let columns = columns(&header.cells, properties).map_err(at_header)?;
    let mut entries = Vec::new();
    for Row { offset, cells } in rows(file.text, separator).filter(|r| r.offset > header.offset) {
        let is_comment = cells[0].starts_with('#') && cells.iter().skip(1).all(str::is_empty);
        if cells.iter().all(str::is_empty) || cells == header.cells || is_comment {
            continue;
        }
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

/// The first row that has the titles `asset` and `weight`, and the separator that gives it them.
fn find_header(file: &SourceFile) -> Result<(u8, Row)> {
    let is_header = |row: &Row| {
        let no_properties = Values::new();
        let columns =
            || row.cells.iter().take(MAX_COLUMNS).map(|title| column(title, &no_properties));
        columns().any(|column| matches!(column, Column::Asset))
            && columns().any(|column| matches!(column, Column::Weight))
    };
    let found = SEPARATORS.into_iter().filter_map(|separator| {
        Some((separator, rows(file.text, separator).take(MAX_TITLE_ROWS).find(is_header)?))
    });
    found.min_by_key(|(_, row)| row.offset).ok_or_else(|| {
        let cause = "there is no header row with the columns `asset` and `weight`";
        invalid(cause).within(file.location(0))
    })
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
    if row.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        return Err(invalid(
            "the row has more cells than the header; put quotes around a cell with a separator in it",
        ));
    }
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
