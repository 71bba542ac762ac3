//! Modules along a layer's polylines. They don't depend on the ground, so they are laid only once.

use std::collections::BTreeMap;

use super::InstanceId;
use super::candidate::Candidate;
use super::frame::Frame;
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::{Area, PatchKey};
use crate::scenery::collection::random::RandomBits;
use crate::scenery::collection::{Piece, Rule};
use crate::{Error, Result};

const MAX_PIECES: usize = 1 << 20;

/// The coordinates in a piece's id are its position on its line, and the line's index.
#[derive(Default)]
pub(super) struct LaidLines {
    /// A list for each line.
    pieces: Vec<Vec<Piece>>,
    /// The id of each piece, under the patch that holds its middle.
    by_patch: BTreeMap<PatchKey, Vec<InstanceId>>,
    pub longest_piece: f64,
}

impl LaidLines {
    pub(super) fn new(
        rule: &Rule,
        lines: &[Vec<[f64; 2]>],
        frame: &Frame,
        tag: u32,
        random: RandomBits,
    ) -> Result<Self> {
        let (mut laid, mut count) = (Self::default(), 0);
        for (index, line) in (0..).zip(lines) {
            let within_line = |error: Error| error.within(format!("line {}", index + 1));
            if line.iter().flatten().any(|v| v.abs() / frame.spacing > MAX_COORDINATE.into()) {
                return Err(within_line(Error::limit("it is beyond the edge of any world")));
            }
            let points = Vec::from_iter(line.iter().map(|&[x, z]| [x, 0.0, z]));
            let seed = random.for_id(index as u64).0;
            let pieces = rule.fill_polyline(&points, seed).map_err(within_line)?;
            count += pieces.len();
            if count > MAX_PIECES {
                return Err(Error::limit(format!("its lines take over {MAX_PIECES} modules")));
            }
            for (position, piece) in (0..).zip(&pieces) {
                let [x, z] = frame.column_at([piece.middle[0], piece.middle[2]]);
                let id = InstanceId::new(tag, [position, index], 0);
                laid.by_patch.entry(PatchKey::containing(x, z)).or_default().push(id);
                laid.longest_piece = laid.longest_piece.max(piece.length);
            }
            laid.pieces.push(pieces);
        }
        Ok(laid)
    }

    /// `None` if the id names no piece, or a gap.
    pub(super) fn get(&self, id: InstanceId, frame: &Frame) -> Option<Candidate> {
        let [position, line] = id.coordinates().map(|v| usize::try_from(v).ok());
        Candidate::of_piece(id, self.pieces.get(line?)?.get(position?)?, frame)
    }

    /// The candidates in every patch that an area touches.
    pub(super) fn near(&self, area: Area, frame: &Frame) -> impl Iterator<Item = Candidate> {
        let ids = area.patches().filter_map(|key| self.by_patch.get(&key)).flatten();
        ids.filter_map(|&id| self.get(id, frame))
    }
}
