//! Instances as CSV or JSON, written as they come.

use std::io::Write;
use std::path::Path;

use serde::Serialize;
use wayworld::Result;
use wayworld::collection::TagSources;
use wayworld::scatter::{Instance, InstanceId, Scatter, ScatterLayer};

use crate::output::Output;

const HEADER: &str = "id,asset,x,y,z,qx,qy,qz,qw,sx,sy,sz,layer,variant,tags\n";

#[derive(Clone, Copy)]
pub(super) enum Format {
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

/// It takes the place of any file at its path only when it is finished.
pub(super) struct Table<'a> {
    file: Output,
    path: &'a Path,
    format: Format,
    scatter: &'a Scatter,
    is_empty: bool,
}

impl<'a> Table<'a> {
    pub(super) fn create(path: &'a Path, format: Format, scatter: &'a Scatter) -> Result<Self> {
        named(path, || {
            let mut file = Output::create(path)?;
            match format {
                Format::Csv => file.write_all(HEADER.as_bytes())?,
                Format::Json => {
                    let seed = scatter.seed();
                    write!(
                        file,
                        r#"{{"kind":"wayworld-instances","version":1,"seed":{seed},"instances":["#
                    )?;
                }
            }
            Ok(Self { file, path, format, scatter, is_empty: true })
        })
    }

    pub(super) fn add(&mut self, instances: &[Instance]) -> Result<()> {
        let mut rows = instances.iter().map(|instance| row(self.scatter, instance));
        named(self.path, || match self.format {
            Format::Csv => {
                let mut writer =
                    csv::WriterBuilder::new().has_headers(false).from_writer(&mut self.file);
                rows.try_for_each(|row| {
                    Ok(writer.serialize(as_cells(row?)).map_err(std::io::Error::from)?)
                        as Result<()>
                })?;
                Ok(writer.flush()?)
            }
            Format::Json => rows.try_for_each(|row| {
                self.file.write_all(if std::mem::take(&mut self.is_empty) {
                    b"\n"
                } else {
                    b",\n"
                })?;
                Ok(serde_json::to_writer(&mut self.file, &row?).map_err(std::io::Error::from)?)
            }),
        })
    }

    pub(super) fn finish(mut self) -> Result<()> {
        named(self.path, || {
            if let Format::Json = self.format {
                self.file.write_all(b"\n]}\n")?;
            }
            Ok(self.file.finish()?)
        })
    }
}

fn named<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.within(path.display()))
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
