//! Views that outlive a commit.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::Navigator;
use crate::Result;
use crate::base::space::RegionKey;
use crate::navigation::graph::Region;
use crate::navigation::search::{View, not_loaded};
use crate::stream::Pin;

/// Some regions, held in memory for queries on another thread or over many ticks. Their unloading
/// is deferred until it is dropped.
///
/// It sees blocks and the states of doors as they change. It does not see doors, links, painted
/// costs or edits that came after it was made.
pub struct PinnedView {
    view: View,
    /// The navigator writes blocks to a graph for as long as anyone holds it.
    _graphs: Vec<Arc<Region>>,
    pins: Vec<Pin>,
}

impl Navigator {
    /// Pins regions. To the view, all others are not loaded.
    ///
    /// # Errors
    /// One is not loaded, or is being unloaded.
    pub fn pin(&self, keys: impl IntoIterator<Item = RegionKey>) -> Result<PinnedView> {
        let mut keys: Vec<_> = keys.into_iter().collect();
        keys.sort_unstable();
        keys.dedup();
        let hold = |&key: &RegionKey| {
            let graph = self.land.residents.get(&key).map(|resident| Arc::clone(&resident.graph));
            graph.zip(self.residency.pin(key)).ok_or_else(|| not_loaded(key))
        };
        let (_graphs, pins) = keys.iter().map(hold).collect::<Result<_>>()?;
        Ok(PinnedView { view: self.restricted_to(&keys), _graphs, pins })
    }

    /// All loaded land as it is now, for use within one commit.
    pub(crate) fn snapshot(&self) -> View {
        self.restricted_to(&self.loaded_regions().collect::<Vec<_>>())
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
