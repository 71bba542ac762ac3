//! Modules along a layer's polylines. They don't depend on the ground, so they are laid only once.

use super::InstanceId;
use super::candidate::Candidate;
use super::frame::Frame;
use crate::base::space::MAX_COORDINATE;
use crate::base::space::hash::FastMap;
use crate::level::terrain::PatchKey;
use crate::scenery::collection::Rule;
use crate::scenery::collection::random::RandomBits;
use crate::{Error, Result};

const MAX_PIECES: usize = 1 << 20;

/// The coordinates in a piece's id are its position on its line, and the line's index.
#[derive(Default)]
pub(super) struct LaidLines {
    /// Every piece that is not a gap, keyed by the patch that holds its middle.
    pub by_patch: FastMap<PatchKey, Vec<Candidate>>,
    /// The column of each of those pieces.
    pub columns: FastMap<InstanceId, [i32; 2]>,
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
                laid.longest_piece = laid.longest_piece.max(piece.length);
                let id = InstanceId::new(tag, [position, index], 0);
                if let Some(candidate) = Candidate::of_piece(id, piece, frame) {
                    let [x, z] = candidate.column;
                    laid.by_patch.entry(PatchKey::containing(x, z)).or_default().push(candidate);
                    laid.columns.insert(id, [x, z]);
                }
            }
        }
        Ok(laid)
    }
}
