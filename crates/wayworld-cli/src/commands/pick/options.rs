//! The options of `wayworld pick` that say how entries and variants are chosen.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde::de::DeserializeOwned;
use wayworld::Result;
use wayworld::collection::{Distribution, OnUnknown, PickSettings};
use wayworld_import::collections::index_options::{Order, Outside, Round, index_mode};

use crate::error::invalid;
use crate::level::DEFAULT_SEED;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Picking {
    Weighted,
    Uniform,
    Stable,
    Index,
}

#[derive(Clone, Copy, ValueEnum)]
enum Unknown {
    Skip,
    Main,
    Error,
}

#[derive(Args)]
pub(super) struct ChoiceArguments {
    /// The seed of the picks
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    pub seed: u64,
    /// How entries are picked [default: weighted]
    #[arg(long, value_name = "HOW")]
    pick: Option<Picking>,
    /// Pick such that adding an entry changes only the picks that it wins
    #[arg(long, conflicts_with = "pick")]
    stable: bool,
    /// Pick entries by the numbers in this column [default with --pick index: index]
    #[arg(long, value_name = "COLUMN", requires = "points", conflicts_with = "stable")]
    index: Option<String>,
    /// Spread these indices over all the entries, in place of counting from 0
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, value_parser = numbers::<2>)]
    range: Option<[f64; 2]>,
    /// How variants are picked [default: weighted]
    #[arg(long, value_name = "HOW")]
    variant_pick: Option<Picking>,
    /// As --index, for variants [default with --variant-pick index: variant_index]
    #[arg(long, value_name = "COLUMN", requires = "points")]
    variant_index: Option<String>,
    /// As --range, for variants
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, value_parser = numbers::<2>)]
    variant_range: Option<[f64; 2]>,
    /// How a range is cut up [default: buckets]
    #[arg(long, value_name = "HOW")]
    #[arg(value_parser = named::<Round>(["floor", "round", "ceil", "buckets"]))]
    round: Option<Round>,
    /// How an index counts the entries [default: listed]
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = named::<Order>(["listed", "reversed", "lightest", "heaviest"]))]
    order: Option<Order>,
    /// What an index beyond the entries picks [default: clamp with a range, else ignore]
    #[arg(long, value_name = "HOW")]
    #[arg(value_parser = named::<Outside>(["ignore", "clamp", "tile", "wrap"]))]
    outside: Option<Outside>,
    /// What a point with an unknown category or collection gets
    #[arg(long, value_name = "WHAT", default_value = "skip", requires = "points")]
    unknown: Unknown,
}

impl ChoiceArguments {
    pub(super) fn settings(&self) -> Result<PickSettings> {
        let [entries, variants] = self.pickings();
        let is_index = [entries, variants].map(|picking| picking == Picking::Index);
        let has_range = self.range.is_some() || self.variant_range.is_some();
        for (is_given, flags, is_used, needed) in [
            (
                self.index.is_some() || self.range.is_some(),
                "--index and --range",
                is_index[0],
                "--pick index",
            ),
            (
                self.variant_index.is_some() || self.variant_range.is_some(),
                "--variant-index and --variant-range",
                is_index[1],
                "--variant-pick index",
            ),
            (
                self.order.is_some() || self.outside.is_some(),
                "--order and --outside",
                is_index.contains(&true),
                "an index",
            ),
            (self.round.is_some(), "the values of --round", has_range, "a range"),
        ] {
            if is_given && !is_used {
                return Err(invalid(format!("{flags} go with {needed}")));
            }
        }
        Ok(PickSettings::default()
            .with_seed(self.seed)
            .with_distribution(self.distribution(entries, self.range))
            .with_variant_distribution(self.distribution(variants, self.variant_range))
            .with_on_unknown(match self.unknown {
                Unknown::Skip => OnUnknown::Skip,
                Unknown::Main => OnUnknown::Main,
                Unknown::Error => OnUnknown::Error,
            }))
    }

    /// The names of the index columns for entries and for variants. Each is `None` unless that pick
    /// is by index.
    pub(super) fn index_columns(&self) -> [Option<&str>; 2] {
        let [entries, variants] = self.pickings().map(|picking| picking == Picking::Index);
        [
            entries.then(|| self.index.as_deref().unwrap_or("index")),
            variants.then(|| self.variant_index.as_deref().unwrap_or("variant_index")),
        ]
    }

    /// How entries are picked, and how variants are.
    fn pickings(&self) -> [Picking; 2] {
        let implied = |column: &Option<String>| {
            if column.is_some() { Picking::Index } else { Picking::Weighted }
        };
        let entries = self.pick.or(self.stable.then_some(Picking::Stable));
        [
            entries.unwrap_or(implied(&self.index)),
            self.variant_pick.unwrap_or(implied(&self.variant_index)),
        ]
    }

    fn distribution(&self, picking: Picking, range: Option<[f64; 2]>) -> Distribution {
        match picking {
            Picking::Weighted => Distribution::Weighted,
            Picking::Uniform => Distribution::Uniform,
            Picking::Stable => Distribution::Stable,
            Picking::Index => {
                Distribution::Index(index_mode(range, self.round, self.order, self.outside))
            }
        }
    }
}

/// A parser that accepts these names, and converts them as a collections file does.
fn named<T>(names: [&'static str; 4]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

pub(super) fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<_>> = text.split(',').map(number).collect();
    numbers
        .and_then(|all| all.try_into().ok())
        .ok_or(format!("write {N} numbers with commas between"))
}
