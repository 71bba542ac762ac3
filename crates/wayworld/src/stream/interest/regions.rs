//! What an interest needs of the world that it streams.

use crate::base::space::{Grid, RegionKey};
use crate::stream::RegionState;

/// A world whose regions an [`Interest`](crate::stream::Interest) can ask for.
pub trait Regions {
    /// The world's lattice and scale.
    fn grid(&self) -> Grid;
    /// A region's state, for any key at all. It shows a request as soon as that is made.
    fn state(&self, key: RegionKey) -> RegionState;
    /// The memory that a region takes if it is loaded, or else an estimate.
    fn bytes(&self, key: RegionKey) -> u64;
    /// Asks for a region, or cancels its unload.
    fn request_load(&mut self, key: RegionKey);
    /// Asks for a region to go, or cancels its load.
    fn request_unload(&mut self, key: RegionKey);
    /// Asks again for a region whose load was given up. The interest has waited out a back-off of
    /// its own, so one attempt is enough.
    fn retry_load(&mut self, key: RegionKey) {
        self.request_load(key);
    }
}
