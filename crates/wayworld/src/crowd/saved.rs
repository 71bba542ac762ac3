//! The lasting part of a crowd's save: who is where, with what order.
//!
//! It holds nothing of how the crowd works, so any later release reads it, on any version of the
//! level. Its serialized form is a file format: a field may be added only with a default.

use serde::{Deserialize, Serialize};

use super::agent::Handling;
use super::{Occupant, Order};
use crate::base::arena::Arena;
use crate::base::space::Place;
use crate::navigation::search::Walker;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedCrowd {
    /// The ticks for which the crowd has run unpaused.
    pub clock: u64,
    pub agents: Arena<SavedAgent>,
    /// The host's entities and statics.
    pub occupants: Vec<(Occupant, Place)>,
    pub totals: Totals,
    /// The exact points of the occupants that were given one.
    #[serde(default)]
    pub points: Vec<(Occupant, [f64; 3])>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAgent {
    pub place: Place,
    pub walker: Walker,
    /// In cells a second.
    pub speed: f64,
    /// The standing order, as a game would give it again: `Go`, `Follow`, the rest of a `Walk`,
    /// `Move`, `Hold`, or `Stop` for an agent that is idle or has arrived. A follower's range is in
    /// cells.
    pub order: Order,
    #[serde(default)]
    pub priority: u8,
    #[serde(default)]
    pub handling: Handling,
    /// Where a disc stands on its node, in 1/128 of a cell.
    #[serde(default)]
    pub offset: Option<[i8; 2]>,
}

/// The running totals of [`CrowdStats`](super::CrowdStats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub arrivals: u64,
    pub searches: u64,
    pub flow_routes: u64,
    pub bypasses: u64,
    #[serde(default)]
    pub fallbacks: u64,
}
