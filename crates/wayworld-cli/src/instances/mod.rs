//! Writes placed assets, for `scatter` and `pick`.

mod row;
mod scene;
mod stand_in;
mod table;

use std::path::Path;

use wayworld::{Error, Result};

pub(crate) use self::row::{Layout, Row};
use self::scene::InstanceScene;
use self::table::{CsvTable, JsonTable};
pub(crate) use self::table::{TRANSFORM_TITLES, as_text, is_taken};
use crate::error::invalid;
use crate::files::inputs::extension;
use crate::files::output::{self, OutputError};

/// A callback that receives each row in turn.
pub(crate) type RowSink<'a, 's> = &'s mut dyn FnMut(Row<'a>) -> Result<(), OutputError>;

#[derive(Clone, Copy)]
enum Format {
    Csv,
    Json,
    Glb,
}

/// An output file, whose extension chooses its format.
pub(crate) struct InstanceFile<'p> {
    path: &'p Path,
    format: Format,
}

impl<'p> InstanceFile<'p> {
    pub(crate) fn new(path: &'p Path) -> Result<Self> {
        let format = match extension(path).as_str() {
            "csv" => Format::Csv,
            "json" => Format::Json,
            "glb" => Format::Glb,
            _ => {
                return Err(
                    invalid("the output is a .csv, .json or .glb file").within(path.display())
                );
            }
        };
        Ok(Self { path, format })
    }

    /// Writes the rows that `fill` makes. If that fails, any earlier file stays as it was.
    pub(crate) fn write<'a, T>(
        &self,
        layout: &'a Layout<'a>,
        fill: impl FnOnce(RowSink<'a, '_>) -> Result<T, OutputError>,
    ) -> Result<T> {
        match self.format {
            Format::Csv => output::write(self.path, |file| {
                let mut table = CsvTable::begin(file, layout)?;
                let value = fill(&mut |row| table.add(&row))?;
                Ok(table.finish().map(|()| value)?)
            }),
            Format::Json => output::write(self.path, |file| {
                let mut table = JsonTable::begin(file, layout)?;
                let value = fill(&mut |row| table.add(&row))?;
                Ok(table.finish().map(|()| value)?)
            }),
            Format::Glb => {
                let mut scene = InstanceScene::default();
                let value = fill(&mut |row| Ok(scene.add(row)?)).map_err(|error| match error {
                    OutputError::Write(error) => Error::from(error),
                    OutputError::Work(error) => error,
                })?;
                scene.write(layout.library, self.path).map(|()| value)
            }
        }
    }
}
