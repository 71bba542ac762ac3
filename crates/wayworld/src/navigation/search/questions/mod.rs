//! The questions that game AI asks. `calls` has each one's contract.
//!
//! | Module | Answers |
//! |---|---|
//! | `floor`, `walls` | Heights, sliding, and the nearest wall |
//! | `sight` | Lines through the air |
//! | `cut_off`, `choices` | Whom an obstacle would cut off, and the best of a list |
//! | `refuge` | Fleeing and hiding |
//! | `danger`, `avoid` | Routes under costs for one query |
//! | `time` | How long a route takes |
//! | `meter`, `scratch` | Their budget and their memory |

mod avoid;
mod calls;
mod choices;
mod cut_off;
mod danger;
mod floor;
mod meter;
mod refuge;
mod round_trip;
mod scratch;
mod sight;
mod time;
mod trial_graph;
mod walls;

pub use danger::Danger;
pub(super) use floor::floor_height;
pub(super) use meter::Meter;
pub(super) use scratch::Scratch;
pub(super) use sight::{Sightlines, distance, eyes};
pub(crate) use time::Timing;
pub use walls::NearestWall;
