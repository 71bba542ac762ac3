//! The unloaded regions that a search has run into.

use crate::base::space::RegionKey;
use crate::navigation::tables::Cost;
use crate::{Error, ErrorKind};

/// Each region comes after the least that a route through it could cost.
#[derive(Debug, Default)]
pub(super) struct UnloadedRegions(Vec<(Cost, RegionKey)>);

impl UnloadedRegions {
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    #[cold]
    pub(super) fn add(&mut self, key: RegionKey, estimate: Cost) {
        match self.0.iter_mut().find(|(_, region)| *region == key) {
            Some((least, _)) => *least = estimate.min(*least),
            None => self.0.push((estimate, key)),
        }
    }

    /// The regions through which a route might cost less than `cost_limit`, the most promising
    /// first.
    pub(super) fn cheaper_than(&mut self, cost_limit: Cost) -> impl Iterator<Item = RegionKey> {
        self.0.sort_unstable();
        self.0.iter().filter(move |(least, _)| *least < cost_limit).map(|&(_, key)| key)
    }
}

pub(crate) fn not_loaded(key: RegionKey) -> Error {
    Error::new(ErrorKind::NotLoaded, format!("{key} is not loaded"))
}
