//! What the viewer hands to every tab in a tick.

use std::time::Duration;

use wayworld::bridge::Reader;

use crate::space::PageSpace;
use crate::timing::TickTimes;

pub(crate) struct TickContext<'a> {
    pub(crate) title: &'a str,
    pub(crate) reader: &'a Reader,
    pub(crate) space: PageSpace,
    pub(crate) timing: &'a TickTimes,
    /// Each tab's time for meshes and map tiles.
    pub(crate) budget: Duration,
    /// A tab sets this when it unpauses the world for one tick, and the viewer pauses it again.
    pub(crate) is_stepping: &'a mut bool,
}
