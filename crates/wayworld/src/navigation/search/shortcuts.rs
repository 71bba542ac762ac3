//! The links that may cost less than walking between their ends, for which a heuristic must allow.

use std::ops::Deref;
use std::sync::OnceLock;

use crate::base::space::Lattice;
use crate::navigation::graph::Link;

/// Each search reads this many links at most.
const MAX_LISTED: usize = 256;
/// With more than `MAX_LISTED` links, at most this many of the cheapest per cell are read one by
/// one.
const MAX_OUTLIERS: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct ShortcutList {
    links: Vec<Link>,
    /// Made by the first search that finds too many links: the outliers, and the least
    /// [`cost_per_cell`] of the others.
    digest: OnceLock<(Vec<Link>, f64)>,
}

impl Deref for ShortcutList {
    type Target = [Link];

    fn deref(&self) -> &[Link] {
        &self.links
    }
}

impl ShortcutList {
    pub(super) fn edit(&mut self) -> &mut Vec<Link> {
        self.digest.take();
        &mut self.links
    }

    /// A few links to consider one by one, and the least that any other costs for each cell that
    /// it spans. Neither depends on the order in which the links were added.
    pub(super) fn digest(&self, lattice: Lattice) -> (&[Link], f64) {
        if self.links.len() <= MAX_LISTED {
            return (&self.links, f64::INFINITY);
        }
        let (outliers, others) = self.digest.get_or_init(|| {
            let rate = |link: &Link| cost_per_cell(link, lattice);
            let mut rates = Vec::from_iter(self.links.iter().map(rate));
            let usual = *rates.select_nth_unstable_by(MAX_OUTLIERS, f64::total_cmp).1;
            let is_outlier = |rate: f64| rate < usual / 2.0;
            let outliers = self.links.iter().filter(|link| is_outlier(rate(link)));
            let others = rates.into_iter().filter(|&rate| !is_outlier(rate));
            (outliers.copied().collect(), others.fold(usual, f64::min))
        });
        (outliers, *others)
    }
}

/// A shortcut's ends are in different columns, so this is finite.
fn cost_per_cell(link: &Link, lattice: Lattice) -> f64 {
    let [short, long] =
        lattice.step_counts(lattice.between(link.from().column(), link.to().column()));
    let long_length = if lattice == Lattice::Hex { 3_f64 } else { 2.0 }.sqrt();
    link.cost() / (short as f64 + long as f64 * long_length)
}
