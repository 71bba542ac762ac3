//! Reads a user's own points from CSV, to pick for.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use wayworld::collection::{Point, Transform};
use wayworld::{Error, Result};

use super::cells;
use super::rows::{Header, MAX_COLUMNS, check_width, key, unquoted};
use crate::input::{invalid, limit};

const MAX_BYTES: usize = 256 << 20;
const POSITION: [&str; 3] = ["x", "y", "z"];
const QUATERNION: [&str; 4] = ["qx", "qy", "qz", "qw"];
/// Degrees about X, Y and Z.
const ANGLES: [&str; 3] = ["pitch", "yaw", "roll"];
const SCALE: [&str; 3] = ["sx", "sy", "sz"];
const SIZE: [&str; 3] = ["size_x", "size_y", "size_z"];
/// The largest number in a cell, which keeps all that is computed from it finite.
const MAX_NUMBER: f64 = 1e15;

/// A table with a row for each point.
#[derive(Debug)]
pub struct PointTable {
    path: PathBuf,
    text: String,
    header: Header,
    /// The index of each column that has a title, by its normalised title.
    columns: BTreeMap<String, usize>,
    /// The decimal point or comma of the numbers so far.
    decimal_mark: Cell<Option<char>>,
}

/// One row of a [`PointTable`].
#[derive(Debug)]
pub struct PointRow<'a> {
    table: &'a PointTable,
    cells: StringRecord,
    /// The byte of the file at which the row starts.
    offset: usize,
    id: String,
    category: Option<String>,
    collection: Option<String>,
    transform: Transform,
}

impl PointTable {
    /// Reads a file whose header has `x` and `z`, or `id`.
    ///
    /// # Errors
    /// The file can't be read, is over 256 MiB, or has no such header or a wrong one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        let text = crate::text::read(&path, MAX_BYTES)?;
        let is_header = |keys: &[String]| keys.iter().any(|key| key == "x" || key == "id");
        let header = Header::find(&text, is_header).ok_or_else(|| {
            invalid("there is no header row with the columns `x` and `z`, or `id`")
                .within(path.display())
        })?;
        let mut table =
            Self { path, text, header, columns: BTreeMap::new(), decimal_mark: Cell::new(None) };
        table.read_header().map_err(|error| table.at(table.header.row.offset, error))?;
        Ok(table)
    }

    /// Checks that there is a column with this title, in any letter case.
    ///
    /// # Errors
    /// There is none. The message lists those that there are.
    pub fn require(&self, title: &str) -> Result<()> {
        if self.has(&key(title)) {
            return Ok(());
        }
        let known = Vec::from_iter(self.header.row.cells.iter().take(20)).join(", ");
        let cause = format!("there is no column `{title}`; there are: {known:.400}");
        Err(self.at(self.header.row.offset, invalid(cause)))
    }

    /// Whether the points have boxes: any of the columns `size_x`, `size_y` and `size_z`.
    pub fn has_sizes(&self) -> bool {
        SIZE.iter().any(|key| self.has(key))
    }

    /// The titles of the columns that are neither the id nor part of the transform, from the left.
    pub fn other_titles(&self) -> Vec<&str> {
        let used = [&POSITION[..], &QUATERNION, &ANGLES, &SCALE, &["scale", "id", ""]].concat();
        let titles = self.header.row.cells.iter().map(unquoted);
        titles.filter(|title| !used.contains(&key(title).as_str())).collect()
    }

    /// The rows, each of which fails with its line if a cell is wrong.
    pub fn rows(&self) -> impl Iterator<Item = Result<PointRow<'_>>> {
        self.header.rows_under(&self.text).zip(0u64..).map(|(row, number)| {
            let mut row = PointRow {
                table: self,
                cells: row.cells,
                offset: row.offset,
                id: number.to_string(),
                category: None,
                collection: None,
                transform: Transform::at([0.0; 3]),
            };
            row.read().map_err(|error| row.locate(error))?;
            Ok(row)
        })
    }

    fn read_header(&mut self) -> Result<()> {
        if self.header.row.cells.len() > MAX_COLUMNS {
            return Err(limit(format!("there are over {MAX_COLUMNS} columns")));
        }
        for (at, key) in self.header.row.cells.iter().map(key).enumerate() {
            if !key.is_empty() && self.columns.insert(key.clone(), at).is_some() {
                return Err(invalid(format!("two columns are named `{key:.40}`")));
            }
        }
        let count = |keys: &[&str]| keys.iter().filter(|key| self.has(key)).count();
        let cause = if count(&POSITION) > 0 && count(&["x", "z"]) < 2 {
            "a position needs the columns `x` and `z`; `y` is up"
        } else if count(&QUATERNION) > 0 && (count(&QUATERNION) < 4 || count(&ANGLES) > 0) {
            "a rotation has all of `qx`, `qy`, `qz` and `qw`, or else any of `yaw`, `pitch` and `roll`"
        } else {
            return Ok(());
        };
        Err(invalid(cause))
    }

    fn has(&self, key: &str) -> bool {
        self.columns.contains_key(key)
    }

    /// Parses a cell as a number. Coordinates often have three decimals, so a single point or comma
    /// is taken as the decimal mark. A file that groups thousands uses both marks sooner or later,
    /// and is refused then.
    fn number(&self, cell: &str) -> Result<f64> {
        let cell = cell.replace('\u{2212}', "-");
        let mark = cell.chars().find(|mark| ['.', ','].contains(mark));
        let number = match mark {
            // In a comma-separated file, a quoted comma may well be a thousands separator.
            Some(',') if self.header.separator == b',' => Some(cells::number(&cell)?),
            _ => cell.replacen(',', ".", 1).parse().ok(),
        };
        let number = number.filter(|number: &f64| number.abs() <= MAX_NUMBER);
        let number = number
            .ok_or_else(|| invalid(format!("`{cell:.40}` is not a plain number up to 1e15")))?;
        if mark.is_some()
            && self.decimal_mark.replace(mark).is_some_and(|before| Some(before) != mark)
        {
            return Err(invalid("some numbers have a decimal point and others a comma"));
        }
        Ok(number)
    }

    fn at(&self, offset: usize, error: Error) -> Error {
        let line = 1 + self.text[..offset].matches('\n').count();
        error.within(format_args!("{}: line {line}", self.path.display()))
    }
}

impl PointRow<'_> {
    /// Its `id`, or without that column its number among the rows, from 0.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The point to pick for, with the row's `category` and `collection`. An id that is a whole
    /// number is used as it is, and any other as a [name](Point::named).
    pub fn point(&self) -> Point<'_> {
        let point = self
            .id
            .parse()
            .map_or_else(|_| Point::named(&cells::normalized_name(&self.id)), Point::new);
        let point = self.category.as_deref().into_iter().fold(point, Point::with_category);
        self.collection.as_deref().into_iter().fold(point, Point::with_collection)
    }

    /// Its position, rotation and scale.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// The size of its box. A side that is not given is 0.
    ///
    /// # Errors
    /// A side is not a number.
    pub fn size(&self) -> Result<[f64; 3]> {
        self.numbers(SIZE, [0.0; 3]).map_err(|error| self.locate(error))
    }

    /// Its cell in the column with this title, in any letter case. It is empty if there is none.
    pub fn cell(&self, title: &str) -> &str {
        self.cell_of(&key(title))
    }

    /// Its cell in the column with this title as a number, or `None` if the cell is empty.
    ///
    /// # Errors
    /// It is not a number.
    pub fn number(&self, title: &str) -> Result<Option<f64>> {
        self.number_of(&key(title)).map_err(|error| self.locate(error))
    }

    /// Puts the file and the row's line in front of an error.
    pub fn locate(&self, error: Error) -> Error {
        self.table.at(self.offset, error)
    }

    fn read(&mut self) -> Result<()> {
        check_width(&self.cells, self.table.header.row.cells.len())?;
        let is_required = |key: &&str| self.table.has(key) && self.cell_of(key).is_empty();
        if let Some(key) = POSITION.into_iter().chain(QUATERNION).chain(["id"]).find(is_required) {
            return Err(invalid(format!("the row has no `{key}`")));
        }
        if self.table.has("id") {
            self.id = self.cell_of("id").into();
        }
        let name =
            |key| Some(self.cell_of(key)).filter(|it| !it.is_empty()).map(cells::normalized_name);
        (self.category, self.collection) = (name("category"), name("collection"));
        let mut transform = Transform::at(self.numbers(POSITION, [0.0; 3])?);
        let uniform = self.number_of("scale")?.unwrap_or(1.0);
        transform.scale = self.numbers(SCALE, [1.0; 3])?.map(|v| v * uniform);
        if self.table.has("qw") {
            let rotation = self.numbers(QUATERNION, [0.0; 4])?;
            let length = rotation.iter().map(|v| v * v).sum::<f64>().sqrt();
            // A spreadsheet may have rounded it to two decimals.
            if (length - 1.0).abs() > 0.02 {
                return Err(invalid(format!("{rotation:?} is not a unit quaternion")));
            }
            transform.rotation = rotation.map(|v| v / length);
        } else {
            transform = transform.with_degrees(self.numbers(ANGLES, [0.0; 3])?);
        }
        self.transform = transform;
        Ok(())
    }

    fn cell_of(&self, key: &str) -> &str {
        self.table.columns.get(key).and_then(|&at| self.cells.get(at)).map_or("", unquoted)
    }

    fn number_of(&self, key: &str) -> Result<Option<f64>> {
        let cell = Some(self.cell_of(key)).filter(|cell| !cell.is_empty());
        cell.map(|cell| self.table.number(cell).map_err(|error| error.within(key))).transpose()
    }

    /// Reads the columns `keys` as numbers. An empty cell keeps its value from `defaults`.
    fn numbers<const N: usize>(&self, keys: [&str; N], mut defaults: [f64; N]) -> Result<[f64; N]> {
        for (key, number) in keys.into_iter().zip(&mut defaults) {
            *number = self.number_of(key)?.unwrap_or(*number);
        }
        Ok(defaults)
    }
}
