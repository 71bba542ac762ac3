//! Counts picks.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::json;
use wayworld::Result;
use wayworld::collection::{Library, Pick, Picker};

use crate::console::{Report, counted};

/// Picks that one thread makes at a time.
const BATCH: u64 = 1 << 16;

#[derive(Default)]
pub(super) struct Tally {
    counts: BTreeMap<Option<Pick>, u64>,
    /// Points whose category or collection does not exist.
    pub unknown: u64,
}

impl Tally {
    /// Counts the picks for the ids `0..count`, in parallel.
    pub(super) fn of_ids(picker: &Picker, count: u64) -> Self {
        let of_batch = |batch: u64| {
            let (mut picks, mut tally) = (Vec::new(), Self::default());
            picker.pick_ids(batch * BATCH..count.min((batch + 1) * BATCH), &mut picks);
            picks.into_iter().for_each(|pick| tally.add(pick));
            tally
        };
        (0..count.div_ceil(BATCH)).into_par_iter().map(of_batch).reduce(
            Self::default,
            |mut sum, part| {
                part.counts
                    .into_iter()
                    .for_each(|(pick, count)| *sum.counts.entry(pick).or_default() += count);
                sum
            },
        )
    }

    pub(super) fn add(&mut self, pick: Option<Pick>) {
        *self.counts.entry(pick).or_default() += 1;
    }

    /// Adds the counts by asset to a report.
    pub(super) fn report(
        &self,
        library: &Library,
        collection: &str,
        mut report: Report,
    ) -> Result<Report> {
        let (mut counts, mut gaps) = (BTreeMap::<&str, u64>::new(), 0);
        for (&pick, &count) in &self.counts {
            match pick {
                Some(pick) => *counts.entry(library.get(pick)?.asset()).or_default() += count,
                None => gaps += count,
            }
        }
        let total: u64 = self.counts.values().sum();
        let mut rows = Vec::from_iter(counts.iter().map(|(&asset, &count)| (asset, count)));
        rows.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        report =
            report.row("Picks", format_args!("{} from `{collection}`", counted(total, "pick")));
        for (asset, count) in rows.into_iter().chain([("(gap)", gaps)]).filter(|row| row.1 > 0) {
            let (share, width) = (100.0 * count as f64 / total as f64, total.to_string().len());
            report = report.row("", format_args!("{count:width$}  {share:5.1}%  {asset}"));
        }
        if self.unknown > 0 {
            let points = counted(self.unknown, "point");
            report = report.row("Unknown", format_args!("the category or collection of {points}"));
        }
        Ok(report.key("counts", json!(counts)).key("gaps", gaps).key("unknown", self.unknown))
    }
}
