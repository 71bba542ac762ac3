//! `wayworld pick`.

mod options;
mod points;
mod tally;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use wayworld::Result;
use wayworld::collection::Library;
use wayworld::scatter::Recipe;

use self::options::ChoiceArguments;
use self::points::PointArguments;
use self::tally::Tally;
use crate::console::{Console, Report};
use crate::error::invalid;
use crate::files::inputs;
use crate::files::overwrite::Outputs;

const EXAMPLES: &str = "\
Examples:
  wayworld pick forest.toml --collection forest --count 10000
  wayworld pick rocks.csv --count 100 --seed 7 --json
  wayworld pick rocks.csv --points spots.csv --index y --range 0,80 -o rocks.json

With --json, `counts` is by asset, `gaps` counts the points that got nothing, and `unknown` those
with an unknown category or collection.

Columns of --points:
  id                      What the picks depend on. By default it is the row's number from 0, so
                          inserting a row changes the picks below it
  x, y, z                 The position. Y is up, and optional. A table with ids needs none
  yaw, pitch, roll        The rotation in degrees; or qx, qy, qz, qw for a quaternion
  scale                   The scale; or sx, sy, sz
  size_x, size_y, size_z  The box for --fit, with the point in the middle of its floor
  category, collection    Where the point picks

Numbers may have a decimal point or comma, the same throughout, but no separator of thousands.
The output is that of `scatter`, without layers and parents. A point that gets nothing has no row.
Columns other than the id and the transform are passed on as text, with point_ in front of a title
that is taken.";
const SHOWN_WARNINGS: usize = 10;

/// Pick from a collection and tally, or place the picks on your own points
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct PickCommand {
    /// Collections in TOML or CSV, or preset:countryside
    file: PathBuf,
    /// The collection to pick from [default: the only one]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// How many picks to make
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(..=1_000_000_000))]
    count: u64,
    #[command(flatten)]
    choice: ChoiceArguments,
    #[command(flatten)]
    own: PointArguments,
}

impl PickCommand {
    pub(crate) fn run(&self, _: Console) -> Result<Report> {
        let (settings, outputs) = (self.choice.settings()?, self.own.outputs());
        let points = Vec::from_iter(self.own.points.clone());
        Outputs::new(outputs).check(|| [inputs::of_collections(&self.file), points].concat())?;
        let (recipe, report) = open_recipe(&self.file)?;
        let library = recipe.library();
        let name =
            self.collection_in(library).map_err(|error| error.within(self.file.display()))?;
        let picker = library.picker(name, &settings)?;
        let tally = match &self.own.points {
            Some(path) => self.own.stage(path, &self.choice, library, &picker)?,
            None => Tally::of_ids(&picker, self.count),
        };
        let written = outputs.into_iter().filter_map(|(_, path)| path);
        Ok(written.fold(tally.report(library, name, report)?, |report, path| {
            report.row("Wrote", path.display())
        }))
    }

    fn collection_in<'a>(&self, library: &'a Library) -> Result<&'a str> {
        match (&self.collection, library.collections()) {
            (Some(name), _) => Ok(library.collection(name)?.name()),
            (None, [only]) => Ok(only.name()),
            (None, _) => Err(invalid("it has several collections; choose one with --collection")),
        }
    }
}

pub(super) fn is_preset(file: &Path) -> bool {
    file.as_os_str() == "preset:countryside"
}

/// Reads a file of collections and prints its warnings. The returned report has them as JSON.
pub(super) fn open_recipe(file: &Path) -> Result<(Recipe, Report)> {
    let (recipe, warnings) = match is_preset(file) {
        true => (Recipe::countryside(), Vec::new()),
        false => wayworld_import::collections::open(file)
            .map(|loaded| (loaded.recipe, loaded.warnings))?,
    };
    let unshown = warnings.len().saturating_sub(SHOWN_WARNINGS);
    let rest = (unshown > 0).then(|| format!("and {unshown} more; --json lists them all"));
    for warning in warnings.iter().take(SHOWN_WARNINGS).chain(&rest) {
        // A closed standard error is no reason to fail; the report has the warnings too.
        let _ = writeln!(std::io::stderr(), "warning: {warning}");
    }
    Ok((recipe, Report::default().key("warnings", warnings)))
}
