//! `wayworld pick --points`: picks and places an asset for each row of the user's table.

use std::collections::BTreeSet;
use std::io;
use std::ops::BitOr;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::json;
use wayworld::collection::{
    Fit, Fitting, Library, Packer, Picker, Point, TagSources, Trace, Transform,
};
use wayworld::{Error, Result};
use wayworld_import::collections::{PointRow, PointTable};

use super::options::{ChoiceArguments, numbers};
use super::tally::Tally;
use crate::error::invalid;
use crate::files::output::{self, OutputError};
use crate::instances::{InstanceFile, Layout, Row, TRANSFORM_TITLES, as_text, is_taken};

#[derive(Clone, Copy, ValueEnum)]
enum FitMode {
    None,
    Fill,
    Min,
    Max,
    Average,
}

#[derive(Clone, Copy, ValueEnum)]
enum TagSource {
    None,
    Asset,
    Hierarchy,
    Collection,
    RootCollection,
    RootAsset,
}

#[derive(Clone, Copy, ValueEnum)]
enum WeightOutput {
    Raw,
    Normalized,
    Inverted,
    Probability,
}

#[derive(Args)]
#[command(next_help_heading = "Your own points")]
pub(super) struct PointArguments {
    /// A CSV file with a row for each point
    #[arg(long, value_name = "FILE", conflicts_with = "count")]
    pub points: Option<PathBuf>,
    /// Where to write the instances: a .csv, .json or .glb file
    #[arg(short, long, value_name = "OUT", requires = "points")]
    output: Option<PathBuf>,
    /// Scale each asset to its point's box, which is size_x, size_y and size_z
    #[arg(long, value_name = "HOW", requires = "output")]
    fit: Option<FitMode>,
    /// Where an asset meets its box, from 0 to 1 across both [default: 0.5,0,0.5]
    #[arg(long, value_name = "X,Y,Z", requires = "fit", value_parser = numbers::<3>)]
    anchor: Option<[f64; 3]>,
    /// Where tags come from [default: everywhere]
    #[arg(long, value_name = "SOURCES", requires = "output", value_delimiter = ',')]
    tags: Vec<TagSource>,
    /// Add each pick's weight, in this form
    #[arg(long, value_name = "FORM", requires = "output")]
    weight: Option<WeightOutput>,
    /// Add each pick as 64 bits, and write the collection map for those to this JSON file
    #[arg(long, value_name = "FILE", requires = "output")]
    map: Option<PathBuf>,
    /// Write the instances' sockets to this CSV file, as points for another pick
    #[arg(long, value_name = "FILE", requires = "output")]
    sockets: Option<PathBuf>,
}

impl PointArguments {
    pub(super) fn outputs(&self) -> [(&'static str, Option<&Path>); 3] {
        let Self { output, map, sockets, .. } = self;
        [
            ("--output", output.as_deref()),
            ("--map", map.as_deref()),
            ("--sockets", sockets.as_deref()),
        ]
    }

    /// Picks an asset for each point in the CSV file at `path`, and writes the requested outputs.
    pub(super) fn stage(
        &self,
        path: &Path,
        choice: &ChoiceArguments,
        library: &Library,
        picker: &Picker,
    ) -> Result<Tally> {
        let file = self.output.as_deref().map(InstanceFile::new).transpose()?;
        let (table, index_columns) = (PointTable::open(path)?, choice.index_columns());
        index_columns.iter().flatten().try_for_each(|title| table.require(title))?;
        if self.fit.is_some() && !table.has_sizes() {
            return Err(invalid("--fit needs a column `size_x`, `size_y` or `size_z`")
                .within(path.display()));
        }
        let stager = Stager { arguments: self, table: &table, index_columns, picker };
        let Some(file) = file else { return stager.run::<Error>(|_| Ok(())) };
        let packer = self.map.as_ref().map(|_| Packer::new(library, 0)).transpose()?;
        let passed_on = table.other_titles();
        let layout = Layout {
            library,
            seed: choice.seed,
            has_layers: false,
            own_titles: self.own_titles(&passed_on),
        };
        let tally = file.write(&layout, |add| {
            stager.run(|Staged { row, trace, transform }| {
                let packed = packer.as_ref().map(|packer| packer.pack(trace.pick())).transpose()?;
                let own_cells = (self.weight.map(|form| weight_of(&trace, form)).into_iter())
                    .chain(packed.map(|packed| json!(format!("{packed:#018x}"))))
                    .chain(passed_on.iter().map(|title| json!(row.cell(title))));
                add(Row {
                    id: row.id().into(),
                    pick: trace.pick(),
                    transform,
                    layer: None,
                    tags: self.tags_of(&trace),
                    own_cells: own_cells.collect(),
                })
            })
        })?;
        if let Some((path, packer)) = self.map.as_ref().zip(packer) {
            output::write(path, |file| {
                Ok(serde_json::to_writer(file, &packer.map()).map_err(io::Error::from)?)
            })?;
        }
        self.sockets.iter().try_for_each(|path| write_sockets(path, &stager, library))?;
        Ok(tally)
    }

    /// The titles of the extra output columns. A column that is passed on from the user's table
    /// gets the prefix `point_` if its title is already taken.
    fn own_titles(&self, passed_on: &[&str]) -> Vec<String> {
        let asked_for = [self.weight.map(|_| "weight"), self.map.as_ref().map(|_| "pick")];
        let mut titles = Vec::from_iter(asked_for.into_iter().flatten().map(String::from));
        let mut used = BTreeSet::from_iter(titles.iter().cloned());
        for &title in passed_on {
            let mut title = title.to_owned();
            while is_taken(&title) || !used.insert(title.to_lowercase()) {
                title.insert_str(0, "point_");
            }
            titles.push(title);
        }
        titles
    }

    fn tags_of<'a>(&self, trace: &Trace<'a>) -> BTreeSet<&'a str> {
        let sources = self.tags.iter().filter_map(|source| match source {
            TagSource::None => None,
            TagSource::Asset => Some(TagSources::ASSET),
            TagSource::Hierarchy => Some(TagSources::HIERARCHY),
            TagSource::Collection => Some(TagSources::COLLECTION),
            TagSource::RootCollection => Some(TagSources::ROOT_COLLECTION),
            TagSource::RootAsset => Some(TagSources::ROOT_ASSET),
        });
        let sources =
            sources.reduce(BitOr::bitor).or(self.tags.is_empty().then_some(TagSources::ALL));
        sources.map(|sources| trace.tags(sources)).unwrap_or_default()
    }

    fn fit_of(&self, row: &PointRow) -> Result<Option<Fit>> {
        let fitting = match self.fit {
            None => return Ok(None),
            Some(FitMode::None) => Fitting::None,
            Some(FitMode::Fill) => Fitting::Fill,
            Some(FitMode::Min) => Fitting::Min,
            Some(FitMode::Max) => Fitting::Max,
            Some(FitMode::Average) => Fitting::Average,
        };
        let fit = Fit::of_size(fitting, row.size()?);
        Ok(Some(self.anchor.map_or(fit, |anchor| fit.with_anchor(anchor))))
    }
}

fn weight_of(trace: &Trace, form: WeightOutput) -> serde_json::Value {
    match form {
        WeightOutput::Raw => json!(trace.weight()),
        WeightOutput::Normalized => json!(trace.normalized_weight()),
        WeightOutput::Inverted => json!(trace.inverted_weight()),
        WeightOutput::Probability => json!(trace.probability()),
    }
}

/// A point for which an asset has been picked and placed.
struct Staged<'a> {
    row: PointRow<'a>,
    trace: Trace<'a>,
    transform: Transform,
}

struct Stager<'a> {
    arguments: &'a PointArguments,
    table: &'a PointTable,
    /// The names of the index columns for entries and for variants.
    index_columns: [Option<&'a str>; 2],
    picker: &'a Picker,
}

impl<'a> Stager<'a> {
    /// Hands `take` each point that gets an asset, in the table's order.
    fn run<E: From<Error>>(
        &self,
        mut take: impl FnMut(Staged<'a>) -> Result<(), E>,
    ) -> Result<Tally, E> {
        let (mut tally, mut picks) = (Tally::default(), Vec::new());
        for row in self.table.rows() {
            let row = row?;
            let (point, located) = (self.point_of(&row)?, |error| row.locate(error));
            tally.unknown += self.picker.pick_all([point], &mut picks).map_err(located)? as u64;
            tally.add(picks[0]);
            let Some(trace) = self.picker.trace(&point)? else { continue };
            let fit = self.arguments.fit_of(&row)?;
            let transform = self
                .picker
                .place(trace.pick(), &point, row.transform(), fit.as_ref())
                .map_err(located)?;
            take(Staged { row, trace, transform })?;
        }
        Ok(tally)
    }

    /// The point to pick for. An empty index cell becomes NaN, which picks nothing.
    fn point_of<'r>(&self, row: &'r PointRow) -> Result<Point<'r>> {
        let index = |title: &str| row.number(title).map(|number| number.unwrap_or(f64::NAN));
        let [entry, variant] = self.index_columns.map(|title| title.map(index).transpose());
        let point = entry?.into_iter().fold(row.point(), Point::with_index);
        Ok(variant?.into_iter().fold(point, Point::with_variant_index))
    }
}

fn write_sockets(path: &Path, stager: &Stager, library: &Library) -> Result<()> {
    output::write(path, |file| {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let titles = ["id"].into_iter().chain(TRANSFORM_TITLES).chain(["parent", "socket", "tag"]);
        writer.write_record(titles).map_err(io::Error::from)?;
        stager.run::<OutputError>(|Staged { row, trace, transform }| {
            for point in library.get(trace.pick())?.sockets(row.point().id(), transform) {
                let (at, name) = (point.transform, point.socket.name());
                let id = as_text(&format!("{}/{name}", row.id()));
                let texts = [row.id(), name, point.socket.tag()].map(as_text);
                writer
                    .serialize((id, at.position, at.rotation, at.scale, texts))
                    .map_err(io::Error::from)?;
            }
            Ok(())
        })?;
        Ok(writer.flush()?)
    })
}
