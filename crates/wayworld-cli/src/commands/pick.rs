//! `wayworld pick`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use rayon::prelude::*;
use serde_json::json;
use wayworld::Result;
use wayworld::collection::{self, Distribution, Library, PickSettings, Picker};
use wayworld::scatter::Recipe;

use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::level::DEFAULT_SEED;

const EXAMPLES: &str = "\
Examples:
  wayworld pick forest.toml --collection forest --count 10000
  wayworld pick rocks.csv --count 100 --seed 7 --json";
/// Picks that one thread makes at a time.
const BATCH: u64 = 1 << 16;
const SHOWN_WARNINGS: usize = 10;

/// Pick from a collection by weight, and tally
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
    /// The seed of the picks
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Pick such that adding an entry changes only the picks that it wins
    #[arg(long)]
    stable: bool,
}

type PickCounts = BTreeMap<Option<collection::Pick>, u64>;

impl PickCommand {
    pub(crate) fn run(&self, _: Console) -> Result<Report> {
        let (recipe, mut report) = open_recipe(&self.file)?;
        let library = recipe.library();
        let how = if self.stable { Distribution::Stable } else { Distribution::Weighted };
        let settings = PickSettings::default().with_seed(self.seed).with_distribution(how);
        let name =
            self.collection_in(library).map_err(|error| error.within(self.file.display()))?;
        let (mut counts, mut gaps) = (BTreeMap::<&str, u64>::new(), 0);
        for (pick, count) in tally(&library.picker(name, &settings)?, self.count) {
            match pick {
                Some(pick) => *counts.entry(library.get(pick)?.asset()).or_default() += count,
                None => gaps += count,
            }
        }
        let mut rows = Vec::from_iter(counts.iter().map(|(&asset, &count)| (asset, count)));
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        report = report.row("Picks", format_args!("{} from `{name}`", counted(self.count, "pick")));
        for (asset, count) in rows.into_iter().chain([("(gap)", gaps)]).filter(|row| row.1 > 0) {
            let (share, width) =
                (100.0 * count as f64 / self.count as f64, self.count.to_string().len());
            report = report.row("", format_args!("{count:width$}  {share:5.1}%  {asset}"));
        }
        Ok(report.key("counts", json!(counts)).key("gaps", gaps))
    }

    fn collection_in<'a>(&self, library: &'a Library) -> Result<&'a str> {
        match (&self.collection, library.collections()) {
            (Some(name), _) => Ok(library.collection(name)?.name()),
            (None, [only]) => Ok(only.name()),
            (None, _) => Err(invalid("it has several collections; choose one with --collection")),
        }
    }
}

fn tally(picker: &Picker, count: u64) -> PickCounts {
    let of_batch = |batch: u64| {
        let (mut picks, mut tally) = (Vec::new(), PickCounts::new());
        picker.pick_ids(batch * BATCH..count.min((batch + 1) * BATCH), &mut picks);
        picks.into_iter().for_each(|pick| *tally.entry(pick).or_default() += 1);
        tally
    };
    (0..count.div_ceil(BATCH)).into_par_iter().map(of_batch).reduce(
        PickCounts::new,
        |mut sum, part| {
            part.into_iter().for_each(|(pick, count)| *sum.entry(pick).or_default() += count);
            sum
        },
    )
}

pub(super) fn is_preset(file: &Path) -> bool {
    file.as_os_str() == "preset:countryside"
}

/// Reads a file of collections, prints its warnings, and begins a report that has them.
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
