//! Bake options on the command line.

use std::path::PathBuf;

use clap::Args;
use wayworld::Result;
use wayworld::space::Lattice;

use super::config;
use super::import::ImportFlags;
use super::resolved::Options;
use super::setting::{BodyField, BodyScope, BodySwitch, Setting, SourcedSetting};

#[derive(Args)]
#[command(next_help_heading = "Bake options")]
// clap makes no implicit group for a struct that flattens another, and `bake --join` needs one to
// conflict with.
#[group(args = ["config", "lattice", "cell", "chunk_height", "level_id", "body"])]
#[group(args = ["height", "radius", "climb", "drop", "slope"])]
#[group(args = ["jump", "jump_height", "wade", "ladders", "swim", "four_way"])]
#[group(args = ["rules", "rule", "scale", "up_axis", "one_sided", "vertical_scale"])]
#[group(args = ["base_height", "sea_level", "surface_image", "raw_width", "big_endian", "part"])]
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
    /// The name by which saves know the level through every patch [default: its file's stem]
    #[arg(long, value_name = "NAME")]
    level_id: Option<String>,
    /// The body that routes and the flags below are for [default: the first]
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The room needed above a floor [default: 2; for a mesh 1.8]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    height: Option<f64>,
    /// The room needed around a node's centre [default: 0, one column; for a mesh 0.3]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// The most that a step may rise; less than the height [default: 1, or a heightmap's --scale if more; for a mesh 0.45]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    climb: Option<f64>,
    /// The most that a step may fall [default: 3; for a mesh 1]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    drop: Option<f64>,
    /// The steepest ground to stand on [default: 90; for a mesh 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    slope: Option<f64>,
    /// The widest gap to jump across [default: 0]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    jump: Option<f64>,
    /// The highest ledge to jump up on to [default: 0]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    jump_height: Option<f64>,
    /// The deepest water to wade through; less than the height [default: 0]
    #[arg(long, value_name = "UNITS", allow_negative_numbers = true)]
    wade: Option<f64>,
    /// Swim in deeper water
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    swim: Option<bool>,
    /// Climb ladders, vines and scaffolding
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    ladders: Option<bool>,
    /// Take no diagonal steps
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    four_way: Option<bool>,
    #[command(flatten)]
    import: ImportFlags,
}

impl BakeFlags {
    /// Reads the file, if there is one, and puts the flags on top.
    pub(crate) fn resolve(&self) -> Result<Options> {
        let mut entries = self.config.as_deref().map_or(Ok(Vec::new()), config::read)?;
        let mut add = |setting: Option<Setting>, scope: BodyScope| {
            entries.extend(setting.map(|setting| SourcedSetting {
                origin: format!("--{}", setting.name().replace(' ', "-")),
                setting,
                scope,
            }));
        };
        add(self.lattice.map(Setting::Lattice), BodyScope::All);
        add(self.cell.map(Setting::Cell), BodyScope::All);
        add(self.chunk_height.map(Setting::ChunkHeight), BodyScope::All);
        let level_id = self.level_id.as_deref().map(Setting::level_id).transpose();
        add(level_id.map_err(|error| error.within("--level-id"))?, BodyScope::All);
        for import in self.import.resolve()? {
            add(Some(Setting::Import(import)), BodyScope::All);
        }
        let values = [
            self.height,
            self.radius,
            self.climb,
            self.drop,
            self.slope,
            self.jump,
            self.jump_height,
            self.wade,
        ];
        for (field, value) in BodyField::ALL.into_iter().zip(values) {
            add(value.map(|value| Setting::BodyField(field, value)), BodyScope::Chosen);
        }
        for (switch, is_on) in
            BodySwitch::ALL.into_iter().zip([self.ladders, self.swim, self.four_way])
        {
            add(is_on.map(|is_on| Setting::BodySwitch(switch, is_on)), BodyScope::Chosen);
        }
        Ok(Options::new(entries, self.body.clone(), self.config.clone()))
    }
}
