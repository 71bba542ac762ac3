//! Views that outlive a commit.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::commit::Loads;
use super::land::Land;
use crate::Result;
use crate::base::space::RegionKey;
use crate::navigation::graph::Region;
use crate::navigation::search::{View, not_loaded};
use crate::stream::Pin;

/// Keeps some regions in memory, for queries on another thread or over many ticks. Their unloading
/// waits until it is dropped, and a region that is waiting can't be pinned again.
///
/// It sees blocks, obstacles and the states of doors as they change. It does not see doors, links,
/// painted costs or edits that came after it was made.
pub struct PinnedView {
    view: View,
    /// Keeps the graphs alive, so that the navigator goes on writing blocks into their flags.
    _graphs: Vec<Arc<Region>>,
    pins: Vec<Pin>,
}

impl PinnedView {
    /// `keys` must be sorted and distinct.
    pub(super) fn new(keys: &[RegionKey], residency: &Loads, land: &Land) -> Result<Self> {
        let hold = |&key: &RegionKey| {
            let graph = land.residents.get(key).map(|resident| Arc::clone(&resident.graph));
            graph.zip(residency.pin(key)).ok_or_else(|| not_loaded(key))
        };
        let (_graphs, pins) = keys.iter().map(hold).collect::<Result<_>>()?;
        Ok(Self { view: land.view.restricted_to(keys), _graphs, pins })
    }
}

impl Deref for PinnedView {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}

impl fmt::Debug for PinnedView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PinnedView").field("regions", &self.pins.len()).finish_non_exhaustive()
    }
}
