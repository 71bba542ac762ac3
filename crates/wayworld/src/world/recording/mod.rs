//! Recording a run, and playing it again.

mod file;
mod log;
mod recorder;
mod replay;
mod version_1;

pub use file::Recording;
pub(super) use log::{Call, TickLog};
pub(super) use recorder::{Destination, Recorder};
pub use replay::{Replay, Replayed};
