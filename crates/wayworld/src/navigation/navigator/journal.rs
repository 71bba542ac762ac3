//! The changes that can be made to the land, and the journal in which a `World` finds them.

use serde::{Deserialize, Serialize};

use crate::Edit;
use crate::base::space::hash::{checksum, mix};
use crate::base::space::{Transform, Volume};
use crate::level::terrain::{Part, PartId};
use crate::navigation::graph::{Block, BlockId, Door, DoorId, DoorState, Link, LinkId};
use crate::navigation::graph::{Obstacle, ObstacleId, PaintId};

/// One change to the land. Snapshots, a server's deltas and recordings all consist of these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LiveChange {
    /// A door was added.
    DoorAdded(DoorId, Door),
    /// A door has another state.
    DoorSet(DoorId, DoorState),
    /// A door was removed.
    DoorRemoved(DoorId),
    /// A block was placed.
    Blocked(BlockId, Block),
    /// A block was lifted.
    Unblocked(BlockId),
    /// A link was added.
    LinkAdded(LinkId, Link),
    /// A link was removed.
    LinkRemoved(LinkId),
    /// A cost was painted on a box, with this factor.
    Painted(PaintId, Volume, f64),
    /// A painted cost was removed.
    PaintRemoved(PaintId),
    /// An obstacle was added.
    ObstacleAdded(ObstacleId, Obstacle),
    /// An obstacle has another transform.
    ObstacleMoved(ObstacleId, Transform),
    /// An obstacle was removed.
    ObstacleRemoved(ObstacleId),
    /// Voxels were changed.
    Edited(Edit),
    /// A part was added.
    PartAdded(PartId, Part),
    /// A part was added as an instance of another: the new id, the original's id, and the new
    /// transform.
    PartInstanced(PartId, PartId, Transform),
    /// A part has another transform.
    PartMoved(PartId, Transform),
    /// A part was removed.
    PartRemoved(PartId),
}

/// A navigator's changes in the order in which they took effect, whichever threads made them.
#[derive(Debug, Default)]
pub(super) struct Journal {
    pub changes: Vec<LiveChange>,
    /// The XOR of a hash for each door, block, link, paint, obstacle and part that there now is.
    pub records_hash: u64,
    /// The least and the greatest voxel of each box that edits or parts have changed.
    pub changed_voxels: Vec<[[i32; 3]; 2]>,
}

impl Journal {
    pub(super) fn note_addition(&mut self, addition: LiveChange) {
        self.toggle(&addition);
        self.changes.push(addition);
    }

    /// `addition` is the change that would bring the removed record back.
    pub(super) fn note_removal(&mut self, removal: LiveChange, addition: &LiveChange) {
        self.toggle(addition);
        self.changes.push(removal);
    }

    /// Records that a door was set to `state`. `door` must still have its old state.
    pub(super) fn note_door_state(&mut self, id: DoorId, door: Door, state: DoorState) {
        self.toggle(&LiveChange::DoorAdded(id, door.clone().with_state(state)));
        self.note_removal(LiveChange::DoorSet(id, state), &LiveChange::DoorAdded(id, door));
    }

    pub(super) fn note_move(&mut self, id: ObstacleId, from: Transform, to: Transform) {
        self.toggle(&LiveChange::ObstacleMoved(id, from));
        self.note_addition(LiveChange::ObstacleMoved(id, to));
    }

    /// If the part is an instance of an `original`, its shape is not noted again.
    pub(super) fn note_part(&mut self, id: PartId, part: Part, original: Option<PartId>) {
        let instance = original.map(|of| LiveChange::PartInstanced(id, of, part.transform()));
        let addition = LiveChange::PartAdded(id, part);
        self.toggle(&addition);
        self.changes.push(instance.unwrap_or(addition));
    }

    /// XORs the record that `addition` adds into the hash. A second call takes it out again.
    pub(super) fn toggle(&mut self, addition: &LiveChange) {
        self.records_hash ^= match *addition {
            // Shape and transform are hashed apart, so that a move need not read a whole mesh.
            LiveChange::ObstacleAdded(id, ref obstacle) => {
                let shape = obstacle.clone().with_transform(Transform::at([0.0; 3]));
                hash(&LiveChange::ObstacleAdded(id, shape))
                    ^ hash(&LiveChange::ObstacleMoved(id, obstacle.transform()))
            }
            LiveChange::PartAdded(id, ref part) => {
                mix(part.shape_hash() ^ hash(&LiveChange::PartMoved(id, part.transform())))
            }
            _ => hash(addition),
        };
    }
}

fn hash(change: &LiveChange) -> u64 {
    checksum(&serde_json::to_vec(change).expect("a change has no map, so it is valid JSON"))
}
