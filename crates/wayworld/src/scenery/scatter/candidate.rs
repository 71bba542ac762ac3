//! A point that a layer proposes, before the ground there has been tested.

use std::array::from_fn;

use super::InstanceId;
use super::frame::Frame;
use crate::scenery::collection::{Pick, Piece, Transform};

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// The id of the instance on the column's top floor.
    pub id: InstanceId,
    /// `[x, z]` in world units.
    pub position: [f64; 2],
    pub column: [i32; 2],
    /// `None` for blue noise, which picks an asset for each floor.
    pub module: Option<LaidModule>,
}

/// The asset that a rule has put on a candidate.
#[derive(Clone, Copy)]
pub(super) struct LaidModule {
    pub pick: Pick,
    /// Relative to the candidate's position.
    pub transform: Transform,
}

impl Candidate {
    /// The candidate at a piece's middle, unless the piece is a gap.
    pub(super) fn of_piece(id: InstanceId, piece: &Piece, frame: &Frame) -> Option<Self> {
        let offset = from_fn(|axis| piece.transform.position[axis] - piece.middle[axis]);
        let transform = Transform { position: offset, ..piece.transform };
        let module = Some(LaidModule { pick: piece.pick?, transform });
        let position = [piece.middle[0], piece.middle[2]];
        Some(Self { id, position, column: frame.column_at(position), module })
    }
}
