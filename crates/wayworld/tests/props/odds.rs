//! Seeded chi-square tests, alone and jointly.

use std::collections::BTreeMap;

use wayworld::collection::{Collection, Distribution, Entry, Library, PickSettings};
use wayworld::collection::{Spread, Variant, Variations};

use crate::{asset, library, picks, set};

const DRAWS: u64 = 60_000;

/// Pearson's statistic is within Wilson and Hilferty's bound for 1 in 30,000.
#[track_caller]
pub(crate) fn assert_odds<K: Ord>(
    drawn: impl IntoIterator<Item = K>,
    odds: impl IntoIterator<Item = (K, f64)>,
) {
    let mut cells = BTreeMap::from_iter(odds.into_iter().map(|(key, share)| (key, (share, 0.0))));
    drawn.into_iter().for_each(|key| cells.get_mut(&key).expect("it can't be drawn").1 += 1.0);
    let (shares, count) =
        cells.values().fold((0.0, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    let expected = |share: f64| count * share / shares;
    let statistic: f64 = cells
        .values()
        .map(|&(share, seen)| (seen - expected(share)).powi(2) / expected(share))
        .sum();
    let freedom = (cells.len() - 1) as f64;
    let bound =
        freedom * (1.0 - 2.0 / (9.0 * freedom) + 4.0 * (2.0 / (9.0 * freedom)).sqrt()).powi(3);
    assert!(statistic < bound, "chi-square is {statistic}, over {bound}");
}

fn drawn<'a>(
    library: &'a Library,
    name: &str,
    how: Distribution,
    seed: u64,
) -> impl Iterator<Item = String> + use<'a> {
    let settings = PickSettings::default().with_distribution(how).with_seed(seed);
    picks(library, name, settings, DRAWS).into_iter().map(|pick| asset(library, pick).to_owned())
}

#[test]
#[should_panic(expected = "chi-square")]
fn the_test_notices_weights_that_are_one_too_high() {
    let library = library([set("all", &[("a", 31), ("b", 91)])]);
    let drawn = (0..9).flat_map(|seed| drawn(&library, "all", Distribution::Weighted, seed));
    assert_odds(drawn, [("a".into(), 30.0), ("b".into(), 90.0)]);
}

#[test]
fn single_picks_follow_their_weights() {
    let weights = [("a", 1), ("never", 0), ("b", 9), ("c", 40), ("d", 40), ("e", 3)];
    let library = library([set("all", &weights)]);
    let odds = || {
        weights
            .iter()
            .filter(|entry| entry.1 > 0)
            .map(|&(name, weight)| (name.into(), weight as f64))
    };
    for seed in 0..3 {
        assert_odds(drawn(&library, "all", Distribution::Weighted, seed), odds());
        assert_odds(drawn(&library, "all", Distribution::Stable, seed), odds());
        assert_odds(
            drawn(&library, "all", Distribution::Uniform, seed),
            odds().map(|(name, _)| (name, 1.0)),
        );
    }
}

#[test]
fn neighbouring_ids_and_seeds_are_independent() {
    let library = library([set("all", &[("a", 1), ("b", 1), ("c", 1), ("d", 1)])]);
    let [first, second] =
        [0, 1].map(|seed| Vec::from_iter(drawn(&library, "all", Distribution::Weighted, seed)));
    let pairs =
        || (0..16).map(|i| ([i / 4, i % 4].map(|at| ["a", "b", "c", "d"][at]).concat(), 1.0));
    assert_odds(first.chunks(2).map(|pair| pair.concat()), pairs());
    assert_odds(first.iter().zip(&second).map(|(a, b)| format!("{a}{b}")), pairs());
}

/// Eight groups of eight, with weights from 1 to 8 at both levels, and the odds of each leaf.
fn groups() -> (Library, Vec<(String, f64)>) {
    let leaves =
        |group| (1..=8).map(move |leaf| Entry::asset(format!("{group}/{leaf}")).with_weight(leaf));
    let groups =
        (1..=8).map(|group: u64| Collection::new(group.to_string()).with_entries(leaves(group)));
    let top = (1..=8).map(|group: u64| Entry::collection(group.to_string()).with_weight(group));
    let odds = (1..=8).flat_map(|a| (1..=8).map(move |b| (format!("{a}/{b}"), f64::from(a * b))));
    (
        Library::new(groups.chain([Collection::new("top").with_entries(top)])).unwrap(),
        odds.collect(),
    )
}

#[test]
fn parent_and_child_are_independent() {
    let (library, odds) = groups();
    assert_odds(drawn(&library, "top", Distribution::Weighted, 1), odds.clone());
    assert_odds(drawn(&library, "top", Distribution::Stable, 2), odds.clone());
    assert_odds(
        drawn(&library, "top", Distribution::Uniform, 3),
        odds.into_iter().map(|(leaf, _)| (leaf, 1.0)),
    );
}

#[test]
fn a_flattened_collection_has_the_same_odds() {
    let (nested, odds) = groups();
    let flat = library([nested.flatten("top").unwrap()]);
    let weights = flat.collections()[0]
        .entries()
        .iter()
        .map(|entry| (entry.name().into(), entry.weight() as f64));
    assert_eq!(Vec::from_iter(weights), odds);
    assert_odds(drawn(&flat, "top", Distribution::Weighted, 4), odds);
}

#[test]
fn entry_variant_and_variation_are_independent() {
    let entry = |weight| {
        let variants = [2, 0, 1, 5].map(|weight| Variant::new(weight).with_material(0, "bark"));
        variants.into_iter().fold(Entry::asset("tree").with_weight(weight), Entry::with_variant)
    };
    let library = library([Collection::new("all").with_entries([1, 2, 4].map(entry))]);
    let halves = Spread::new([0.0; 3], [1.0; 3]).with_snap([1.0; 3]);
    let variations = Variations::default().with_offset(halves).with_scale(halves);
    let drawn =
        (0..).zip(picks(&library, "all", PickSettings::default(), DRAWS)).map(|(id, pick)| {
            let (pick, varied) = (pick.unwrap(), variations.sample(0, id));
            let bits = varied.position[0] + 2.0 * varied.position[1] + 4.0 * varied.scale[0];
            (pick.entry_index(), pick.variant_index().unwrap(), bits as u8)
        });
    let pairs = (0..3).flat_map(|entry| {
        [(0, 2), (2, 1), (3, 5)].map(|(variant, weight)| (entry, variant, weight << entry))
    });
    assert_odds(
        drawn,
        pairs.flat_map(|(entry, variant, weight)| {
            (0..8).map(move |bits| ((entry, variant, bits), f64::from(weight)))
        }),
    );
}

#[test]
fn a_stable_pick_changes_only_to_a_new_entry() {
    let before = library([set("all", &[("a", 3), ("b", 5), ("a", 1)])]);
    let after = library([set("all", &[("new", 1), ("b", 5), ("a", 3), ("a", 1)])]);
    let [before, after] =
        [&before, &after].map(|library| drawn(library, "all", Distribution::Stable, 9));
    let changed = before.zip(after).map(|(old, new)| (old != new).then_some(new));
    assert_odds(changed, [(None, 9.0), (Some("new".into()), 1.0)]);
}
