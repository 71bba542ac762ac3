//! Saves, and carrying one over to another version of its level.
//!
//! A save has a lasting part, which says what the game would say: who is where with what order, and
//! what has been changed. It also has the state of the algorithms, for an exact resume. That second
//! part is used only by the release that wrote it, on the very same level.

mod adjustment;
mod agents;
mod capture;
mod contents;
mod file;
mod floors;
mod level;
mod records;
mod relocation;
mod restore;
mod translation;
mod version_1;

pub use adjustment::{Adjusted, Adjustment};
pub(super) use contents::RELEASE;
pub use file::Save;
pub(super) use restore::restore_world;
pub(super) use version_1::SaveV1;
