//! What a restore reports.

use std::fmt;

use crate::crowd::AgentId;
use crate::level::terrain::PartId;
use crate::navigation::graph::{BlockId, DoorId, LinkId, ObstacleId, PaintId};
use crate::scenery::scatter::InstanceId;
use crate::world::WatcherId;

/// One thing that had to change or be dropped for a save to fit its level. It displays as a
/// sentence.
#[derive(Clone, Debug)]
pub struct Adjustment {
    pub(super) subject: Adjusted,
    pub(super) sentence: String,
}

/// What an [`Adjustment`] is about. If it was dropped, its handle is now stale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Adjusted {
    /// The grid, a body, a key, a material, an edit, an occupant or the scatter.
    World,
    /// An agent's place, speed or order.
    Agent(AgentId),
    /// A door.
    Door(DoorId),
    /// A link.
    Link(LinkId),
    /// A block.
    Block(BlockId),
    /// A painted cost.
    Paint(PaintId),
    /// An obstacle.
    Obstacle(ObstacleId),
    /// A prop that the game had added.
    Prop(InstanceId),
    /// A watcher.
    Watcher(WatcherId),
    /// A part.
    Part(PartId),
}

impl Adjustment {
    /// What it is about.
    pub fn subject(&self) -> Adjusted {
        self.subject
    }
}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence)
    }
}
