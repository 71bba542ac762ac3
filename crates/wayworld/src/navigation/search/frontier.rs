//! The unloaded regions that a search has run into.

use crate::base::space::RegionKey;
use crate::navigation::tables::Cost;

/// Each with the least that a route through it could cost.
#[derive(Debug, Default)]
pub(super) struct Frontier(Vec<(Cost, RegionKey)>);

impl Frontier {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[cold]
    pub(super) fn add(&mut self, key: RegionKey, estimate: Cost) {
        match self.0.iter_mut().find(|entry| entry.1 == key) {
            Some(entry) => entry.0 = entry.0.min(estimate),
            None => self.0.push((estimate, key)),
        }
    }

    /// Those through which a route might cost less than `below`, the most promising first.
    pub(super) fn cheaper_than(&mut self, below: Cost) -> impl Iterator<Item = RegionKey> {
        self.0.sort_unstable();
        self.0.iter().filter(move |entry| entry.0 < below).map(|entry| entry.1)
    }
}
