//! The rows of a CSV file as spreadsheets save it: with any of four separators, and with titles and
//! notes around the table.

use csv::{ReaderBuilder, StringRecord, Trim};
use wayworld::Result;

use crate::input::invalid;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Rows that may come before the header.
const MAX_TITLE_ROWS: usize = 100;
pub(super) const MAX_COLUMNS: usize = 16_384;

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// The byte of the file at which the row starts.
    pub offset: usize,
    pub cells: StringRecord,
}

#[derive(Clone, Debug)]
pub(super) struct Header {
    pub separator: u8,
    pub row: Row,
}

impl Header {
    /// Finds the first row whose [keys](key) satisfy `is_header`, trying each separator.
    pub(super) fn find(text: &str, is_header: impl Fn(&[String]) -> bool) -> Option<Self> {
        let is_header =
            |row: &Row| is_header(&Vec::from_iter(row.cells.iter().take(MAX_COLUMNS).map(key)));
        let found = SEPARATORS.into_iter().filter_map(|separator| {
            Some(Self {
                separator,
                row: rows(text, separator).take(MAX_TITLE_ROWS).find(is_header)?,
            })
        });
        found.min_by_key(|header| header.row.offset)
    }

    /// The rows below the header, skipping blank rows, comments and repeats of the header.
    pub(super) fn rows_under(&self, text: &str) -> impl Iterator<Item = Row> {
        rows(text, self.separator).filter(|Row { offset, cells }| {
            let is_comment = cells[0].starts_with('#') && cells.iter().skip(1).all(str::is_empty);
            let is_skipped =
                is_comment || cells.iter().all(str::is_empty) || *cells == self.row.cells;
            *offset > self.row.offset && !is_skipped
        })
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
    // Reading can't fail, since the text is in memory and rows may have any length.
    reader.from_reader(text.as_bytes()).into_records().flatten().map(move |cells| {
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        // The reader counts the blank lines before a row as part of it.
        Row { offset: text.len() - text[start..].trim_start_matches(['\r', '\n']).len(), cells }
    })
}

/// Strips a cell's quotes, which the CSV reader keeps if there are blanks before them.
pub(super) fn unquoted(cell: &str) -> &str {
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

/// Normalises a column's title for comparison.
pub(super) fn key(title: &str) -> String {
    unquoted(title).trim_start_matches(['#', '\u{feff}']).trim().to_lowercase()
}

pub(super) fn check_width(row: &StringRecord, columns: usize) -> Result<()> {
    if row.iter().skip(columns).any(|cell| !cell.is_empty()) {
        return Err(invalid(
            "the row has more cells than the header; put quotes around a cell with a separator in it",
        ));
    }
    Ok(())
}
