//! The parts of a tick, for hosts that time them.

use super::World;

/// A part of a tick. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Commands from the bridge are carried out.
    Commands,
    /// Edits are baked, regions are installed and freed, and tables are repaired.
    Land,
    /// Agents search, while draw sets and props are brought up to date.
    SearchAndSight,
    /// Agents move; occupancy and interest follow.
    Movement,
    /// Characters act and escalate.
    Characters,
    /// Slots are published, and the tick is recorded.
    Bridge,
}

impl World {
    /// Like [`tick`](Self::tick), but calls `ended` after each phase. The world has no clock, so
    /// this is where a host reads its own.
    pub fn tick_in_phases(&mut self, mut ended: impl FnMut(Phase)) {
        self.run_phases(None, &mut ended);
    }
}
