//! Seeded randomness.

use std::ops::RangeInclusive;

pub(crate) struct Dice(pub u64);

impl Dice {
    /// SplitMix64.
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub(crate) fn below(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    pub(crate) fn range(&mut self, range: RangeInclusive<i32>) -> i32 {
        range.start() + self.below((range.end() - range.start() + 1) as usize) as i32
    }

    pub(crate) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len())]
    }
}

/// Runs a test for `count` seeds, or as the environment says, and names those that fail.
pub(crate) fn for_seeds(count: u64, test: impl Fn(u64)) {
    for_seeds_and(count, &[], test);
}

/// As [`for_seeds`], and for the `pinned` seeds too, which make rare cases.
pub(crate) fn for_seeds_and(count: u64, pinned: &[u64], test: impl Fn(u64)) {
    let setting = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let (range, pinned) = match setting("WAYWORLD_SEED") {
        Some(seed) => (seed..seed + 1, &[][..]),
        None => (0..count * setting("WAYWORLD_SEEDS").unwrap_or(1), pinned),
    };
    let seeds = range.clone().chain(pinned.iter().copied().filter(|seed| !range.contains(seed)));
    let fails = |&seed: &u64| {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test(seed))).is_err()
    };
    let failed: Vec<_> = seeds.filter(fails).take(4).collect();
    assert!(failed.is_empty(), "run one again with WAYWORLD_SEED set to one of {failed:?}");
}
