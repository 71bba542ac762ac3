//! Instances as CSV or JSON, written as they come.

use std::io::{self, Write};

use serde::Serialize;
use wayworld::Result;
use wayworld::collection::TagSources;
use wayworld::scatter::{Instance, InstanceId, Scatter, ScatterLayer};

use crate::files::output::OutputError;

const HEADER: &str = "id,asset,x,y,z,qx,qy,qz,qw,sx,sy,sz,layer,variant,tags\n";

#[derive(Clone, Copy)]
pub(super) enum TableFormat {
    Csv,
    Json,
}

/// Its fields are in the order of [`HEADER`].
#[derive(Serialize)]
struct Row<Text, Tags> {
    id: InstanceId,
    asset: Text,
    position: [f64; 3],
    rotation: [f64; 4],
    scale: [f64; 3],
    layer: Text,
    variant: Option<usize>,
    tags: Tags,
}

pub(super) struct Table<'a> {
    file: &'a mut dyn Write,
    format: TableFormat,
    scatter: &'a Scatter,
    is_empty: bool,
}

impl<'a> Table<'a> {
    pub(super) fn begin(
        file: &'a mut dyn Write,
        format: TableFormat,
        scatter: &'a Scatter,
    ) -> io::Result<Self> {
        match format {
            TableFormat::Csv => file.write_all(HEADER.as_bytes())?,
            TableFormat::Json => {
                let seed = scatter.seed();
                write!(
                    file,
                    r#"{{"kind":"wayworld-instances","version":1,"seed":{seed},"instances":["#
                )?;
            }
        }
        Ok(Self { file, format, scatter, is_empty: true })
    }

    pub(super) fn add(&mut self, instances: &[Instance]) -> Result<(), OutputError> {
        let rows = instances.iter().map(|instance| row(self.scatter, instance));
        match self.format {
            TableFormat::Csv => {
                let mut writer =
                    csv::WriterBuilder::new().has_headers(false).from_writer(&mut self.file);
                for row in rows {
                    writer.serialize(as_cells(row?)).map_err(io::Error::from)?;
                }
                writer.flush()?;
            }
            TableFormat::Json => {
                for row in rows {
                    let is_first = std::mem::take(&mut self.is_empty);
                    self.file.write_all(if is_first { b"\n" } else { b",\n" })?;
                    serde_json::to_writer(&mut self.file, &row?).map_err(io::Error::from)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> io::Result<()> {
        match self.format {
            TableFormat::Csv => Ok(()),
            TableFormat::Json => self.file.write_all(b"\n]}\n"),
        }
    }
}

fn row<'a>(scatter: &'a Scatter, instance: &Instance) -> Result<Row<&'a str, Vec<&'a str>>> {
    let (id, transform) = (instance.id(), instance.transform());
    let picked = scatter.recipe().library().get(instance.pick())?;
    let tags = match scatter.trace(id) {
        Some(trace) => trace.tags(TagSources::ALL),
        None => picked.entry().tags().chain(picked.host().tags()).collect(),
    };
    Ok(Row {
        id,
        asset: picked.asset(),
        position: transform.position,
        rotation: transform.rotation,
        scale: transform.scale,
        layer: scatter.layer_of(id).map_or("", ScatterLayer::name),
        variant: instance.pick().variant_index(),
        tags: tags.into_iter().collect(),
    })
}

fn as_cells(row: Row<&str, Vec<&str>>) -> Row<String, String> {
    let Row { id, asset, position, rotation, scale, layer, variant, tags } = row;
    let [asset, layer, tags] = [asset, layer, &tags.join(";")].map(as_text);
    Row { id, asset, position, rotation, scale, layer, variant, tags }
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{cell}")
    } else {
        cell.into()
    }
}
