//! A collection as a spreadsheet saves it.

use std::collections::BTreeSet;

use csv::{ReaderBuilder, StringRecord, Trim};
use wayworld::Result;
use wayworld::collection::{Collection, Entry, Value, Values};

use super::cells;
use super::reader::Reader;
use crate::input::{invalid, limit};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Rows that may come before the header.
const MAX_TITLE_ROWS: usize = 100;
const MAX_ENTRIES: usize = 65_535;
const MAX_COLUMNS: usize = 16_384;

enum Column<'a> {
    Asset,
    Weight,
    Category,
    Tags,
    Property(&'a str, &'a Value),
    /// A designer's notes.
    Other,
}

/// A row, and the byte at which it starts.
type Row = (usize, StringRecord);

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Text in memory, in rows of any length, can't fail to be read.
    reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        (text.len() - text[start..].trim_start_matches(['\r', '\n']).len(), record)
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
            found.map_or(Column::Other, |(name, default)| Column::Property(name, default))
        }
    }
}

impl Reader<'_> {
    pub(super) fn sheet_collection(&mut self, name: &str) -> Result<Collection> {
        let entries = self.sheet(&Values::new())?;
        Ok(Collection::new(cells::name(name))
            .with_source(self.path.display().to_string())
            .with_entries(entries))
    }

    /// Columns that are named after `properties` override them.
    pub(super) fn sheet(&mut self, properties: &Values) -> Result<Vec<Entry>> {
        let (separator, (start, titles)) = self.header()?;
        let columns =
            Self::columns(&titles, properties).map_err(|error| error.within(self.place(start)))?;
        let mut entries = Vec::new();
        for (offset, row) in rows(self.text, separator).filter(|row| row.0 > start) {
            let is_comment = row[0].starts_with('#') && row.iter().skip(1).all(str::is_empty);
            if row.iter().all(str::is_empty) || row == titles || is_comment {
                continue;
            }
            let place = self.place(offset);
            if entries.len() == MAX_ENTRIES {
                return Err(
                    limit(format!("a collection has at most {MAX_ENTRIES} entries")).within(place)
                );
            }
            let entry = entry(&row, &columns).map_err(|error| error.within(&place))?;
            if columns.iter().zip(&row).any(|cell| matches!(cell, (Column::Weight, ""))) {
                self.warnings.push(format!("{place}: the weight is empty, and counts as 1"));
            }
            entries.push(self.stage(entry, true, &place).with_source(place));
        }
        match entries.is_empty() {
            true => Err(invalid("there are no rows under the header").within(self.place(start))),
            false => Ok(entries),
        }
    }

    /// The separator, and the first row that has both the columns that every sheet has.
    fn header(&self) -> Result<(u8, Row)> {
        let is_header = |(_, row): &Row| {
            let (none, titles) = (Values::new(), || row.iter().take(MAX_COLUMNS));
            titles().any(|title| matches!(column(title, &none), Column::Asset))
                && titles().any(|title| matches!(column(title, &none), Column::Weight))
        };
        let found = SEPARATORS.into_iter().filter_map(|separator| {
            Some((separator, rows(self.text, separator).take(MAX_TITLE_ROWS).find(is_header)?))
        });
        found.min_by_key(|(_, row)| row.0).ok_or_else(|| {
            invalid("there is no header row with the columns `asset` and `weight`")
                .within(self.place(0))
        })
    }

    fn columns<'a>(titles: &StringRecord, properties: &'a Values) -> Result<Vec<Column<'a>>> {
        let (mut columns, mut seen) = (Vec::new(), BTreeSet::new());
        for title in titles.iter().take(MAX_COLUMNS) {
            let column = column(title, properties);
            let name = match column {
                Column::Asset => Some("asset"),
                Column::Weight => Some("weight"),
                Column::Category => Some("category"),
                Column::Property(name, _) => Some(name),
                Column::Tags | Column::Other => None,
            };
            if let Some(name) = name.filter(|&name| !seen.insert(name)) {
                return Err(invalid(format!("two columns are named `{name}`")));
            }
            columns.push(column);
        }
        Ok(columns)
    }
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

    if ["total", "totals", "sum", "grand total"]
        .contains(&asset.trim_end_matches(':').to_lowercase().as_str())
    {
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
            Column::Category => entry.with_category(cells::name(cell)),
            Column::Tags => cells::names(cell).fold(entry, Entry::with_tag),
            Column::Property(name, like) => entry
                .with_property(name, cells::value(cell, like).map_err(|error| error.within(name))?),
            Column::Asset | Column::Other => entry,
        })
    })
}
