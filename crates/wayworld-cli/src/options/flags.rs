//! Bake options on the command line.

use std::path::PathBuf;

use clap::Args;
use wayworld::Result;
use wayworld::space::Lattice;

use super::reading::ReadingFlags;
use super::setting::{Measure, Setting};
use super::{Entry, Options, Scope, config};

#[derive(Args)]
#[command(next_help_heading = "Bake options")]
// A struct that flattens another has no group of its own, and `bake --join` needs one.
#[group(args = ["config", "lattice", "cell", "chunk_height", "body"])]
#[group(args = ["height", "radius", "climb", "drop", "slope"])]
pub(crate) struct BakeFlags {
    /// A TOML file of bake options and bodies. Flags win over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How nodes are laid out [default: square, or a Tiled map's own]
    #[arg(long, value_name = "square|hex")]
    lattice: Option<Lattice>,
    /// The distance between nodes [default: 1; for a mesh 0.2, or 0.15 on hex]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    cell: Option<f64>,
    /// The height of a navigation chunk; a region is four high [default: 64]
    #[arg(long, value_name = "CELLS", allow_negative_numbers = true)]
    chunk_height: Option<f64>,
    /// The body that routes and the flags below are for [default: the first]
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The room needed above a floor [default: 2; for a mesh 1.8]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    height: Option<f64>,
    /// The room needed around a node's centre [default: 0, one column; for a mesh 0.3]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// The most that a step may rise; less than the height [default: 1; for a mesh 0.45]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    climb: Option<f64>,
    /// The most that a step may fall [default: 3; for a mesh 1]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    drop: Option<f64>,
    /// The steepest ground to stand on [default: 90; for a mesh 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope: Option<f64>,
    #[command(flatten)]
    reading: ReadingFlags,
}

impl BakeFlags {
    /// Reads the file, if there is one, and puts the flags on top.
    pub(crate) fn resolve(&self) -> Result<Options> {
        let mut entries = self.config.as_deref().map_or(Ok(Vec::new()), config::read)?;
        let mut add = |setting: Option<Setting>, scope: Scope| {
            entries.extend(setting.map(|setting| Entry {
                origin: format!("--{}", setting.name().replace(' ', "-")),
                setting,
                scope,
            }));
        };
        add(self.lattice.map(Setting::Lattice), Scope::All);
        add(self.cell.map(Setting::Cell), Scope::All);
        add(self.chunk_height.map(Setting::ChunkHeight), Scope::All);
        for reading in self.reading.resolve()? {
            add(Some(Setting::Reading(reading)), Scope::All);
        }
        let values = [self.height, self.radius, self.climb, self.drop, self.slope];
        for (measure, value) in Measure::ALL.into_iter().zip(values) {
            add(value.map(|value| Setting::Measure(measure, value)), Scope::Chosen);
        }
        Ok(Options { entries, chosen_body: self.body.clone() })
    }
}
