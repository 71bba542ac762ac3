//! Weighted picks beside `rand`'s two samplers.

use std::hint::black_box;

use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::SmallRng;
use rand_distr::weighted::WeightedAliasIndex;
use wayworld::collection::{Collection, Entry, Library, PickSettings};

use crate::measure::{Random, heading, mean, quickest};
use crate::report::{headline, quicker_with_range};
use crate::section::Outcome;

const BATCH: u64 = 4096;
const BATCHES: u64 = 256;
/// The three take turns, so that a slow moment of the machine falls on all alike.
const TURNS: usize = 8;
const ROUNDS: usize = 3;

/// The nanoseconds of one pick, where `fill` makes the batch that starts at an id.
fn per_pick<T>(mut fill: impl FnMut(u64, &mut Vec<T>)) -> f64 {
    let mut picks = Vec::new();
    let run = || (0..BATCHES).for_each(|batch| fill(batch * BATCH, black_box(&mut picks)));
    quickest(ROUNDS, run) * 1000.0 / (BATCH * BATCHES) as f64
}

/// With `rand`'s fastest generator.
fn peer(sampler: &impl Distribution<usize>) -> f64 {
    let mut random = SmallRng::seed_from_u64(1);
    per_pick(|_, picks| {
        picks.clear();
        picks.extend((0..BATCH).map(|_| sampler.sample(&mut random)));
    })
}

pub(super) fn against_rand() -> Outcome {
    heading(&[
        "Entries",
        "Wayworld, ns",
        "`WeightedIndex`, ns",
        "`WeightedAliasIndex`, ns",
        "Ratio to the faster",
    ]);
    let (mut times, mut ratios) = (Vec::new(), Vec::new());
    for count in [16, 256, 4096] {
        let mut random = Random(count);
        let weights = Vec::from_iter((0..count).map(|_| 1 + random.below(100) as u32));
        let entries = weights.iter().map(|&weight| Entry::asset("a").with_weight(weight.into()));
        let picker = Library::new([Collection::new("all").with_entries(entries)])?
            .picker("all", &PickSettings::default())?;
        let (search, alias) = (WeightedIndex::new(&weights)?, WeightedAliasIndex::new(weights)?);
        let ours = || per_pick(|first, picks| picker.pick_ids(first..first + BATCH, picks));
        let turns = (0..TURNS).map(|_| [ours(), peer(&search), peer(&alias)]);
        let [ours, search, alias] =
            turns.fold([f64::INFINITY; 3], |best, turn| [0, 1, 2].map(|i| best[i].min(turn[i])));
        println!(
            "| {count} | {ours:.2} | {search:.2} | {alias:.2} | {:.1}× |",
            search.min(alias) / ours
        );
        times.push(ours);
        ratios.push(search.min(alias) / ours);
    }
    let ours = format!("{:.1} ns", mean(&times));
    headline("A weighted pick", &ours, &quicker_with_range(ratios, "`rand`"));
    Ok(())
}
