//! Blue noise over an endless plane, of which any part can be made alone.
//!
//! The plane is cut into cells one spacing wide. In each of four rounds, every cell proposes one
//! point, with a position and a rank that are hashes of the cell and the round. A proposal is
//! rejected if it is too near a point of an earlier round, or too near a remaining proposal that
//! it does not outrank. These are the first rounds of the algorithm in Luby, "A simple parallel
//! algorithm for the maximal independent set problem" (1986).
//!
//! So no two points are nearer than the spacing, and a point depends only on the cells within
//! `MARGIN` of its own. Tiles that are made separately meet without a seam.

use crate::scenery::collection::check_numbers;
use crate::scenery::collection::random::{Purpose, RandomBits};
use crate::{Error, Result};

const ROUNDS: usize = 4;
/// In cells. The first round depends on cells 1 away, and each later one on cells 2 farther.
const MARGIN: usize = 2 * ROUNDS - 1;
/// The number of positions (*steps*) along a cell's side. With so few, squared distances near the
/// spacing are exact in `f32`, which the compiler can vectorise.
const STEPS_PER_CELL: f32 = 2048.0;
/// The spacing in steps, plus one for the rounding of positions far from the origin, squared.
const MIN_DISTANCE_SQUARED: f32 = (STEPS_PER_CELL + 1.0) * (STEPS_PER_CELL + 1.0);
/// The X of a rejected proposal, which puts it too far from every other to conflict.
const REJECTED: f32 = 1e9;
/// Cells along a side of the tile that is made at once.
const TILE_CELLS: i64 = 128;
/// The farthest cell from the origin.
const MAX_CELL: i64 = (1 << 35) - 1;
const MAX_CELLS_AT_ONCE: f64 = (1u64 << 28) as f64;

/// A point, and the proposal that it came from.
#[derive(Clone, Copy, Debug)]
pub(super) struct NoisePoint {
    pub cell: [i64; 2],
    pub round: u32,
    pub position: [f64; 2],
}

/// Points on a plane, no two nearer than a spacing, at a density of about 0.54 / spacing².
#[derive(Clone, Debug)]
pub struct BlueNoise {
    spacing: f64,
    rounds: [RandomBits; ROUNDS],
}

/// One round's proposals for a tile and its margin, row by row, in steps from their cells' corners.
#[derive(Default)]
struct Proposals {
    x: Vec<f32>,
    z: Vec<f32>,
}

#[derive(Default)]
struct TileBuffers {
    rounds: [Proposals; ROUNDS],
    /// The ranks of the current round's proposals.
    ranks: Vec<f32>,
    /// 1 for each proposal that has a conflict. It is as wide as `f32` so that the loops vectorise.
    rejected: Vec<u32>,
}

impl BlueNoise {
    /// Blue noise for a seed, with no two points nearer than `spacing`.
    ///
    /// # Errors
    /// The spacing is not from 0.000001 to 1,000,000,000.
    pub fn new(seed: u64, spacing: f64) -> Result<Self> {
        if !(1e-6..=1e9).contains(&spacing) {
            return Err(Error::invalid(format!("a spacing of {spacing} is not 0.000001 to 1e9")));
        }
        let rounds = std::array::from_fn(|round| {
            RandomBits::new(seed).for_purpose(Purpose::NoiseRound, round as u64)
        });
        Ok(Self { spacing, rounds })
    }

    /// The least distance between two points.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// Replaces `points` with those from `min` up to, but not at, `max`.
    ///
    /// # Errors
    /// The rectangle is over 2^28 squared spacings, or over 2^35 spacings from the origin.
    pub fn points(&self, min: [f64; 2], max: [f64; 2], points: &mut Vec<[f64; 2]>) -> Result<()> {
        check_numbers("the rectangle", [min, max].as_flattened())?;
        let [width, depth] = [0, 1].map(|axis| (max[axis] - min[axis]) / self.spacing + 1.0);
        let is_far = |v: &f64| v.abs() / self.spacing > MAX_CELL as f64;
        if width.max(0.0) * depth.max(0.0) > MAX_CELLS_AT_ONCE || min.iter().chain(&max).any(is_far)
        {
            return Err(Error::limit(
                "the rectangle is over 2^28 squared spacings, or 2^35 spacings from the origin",
            ));
        }
        points.clear();
        self.visit(min, max, |point| points.push(point.position));
        Ok(())
    }

    /// Calls `visit` for each point from `min` up to, but not at, `max`.
    pub(super) fn visit(&self, min: [f64; 2], max: [f64; 2], mut visit: impl FnMut(NoisePoint)) {
        let cell = |v: f64| ((v / self.spacing).floor() as i64).clamp(-MAX_CELL, MAX_CELL);
        let (first, last, mut buffers) = (min.map(cell), max.map(cell), TileBuffers::default());
        let starts = |axis: usize| (first[axis]..=last[axis]).step_by(TILE_CELLS as usize);
        for corner in starts(1).flat_map(|z| starts(0).map(move |x| [x, z])) {
            let size = [0, 1].map(|axis| (last[axis] - corner[axis] + 1).min(TILE_CELLS) as usize);
            self.tile(corner, size, &mut buffers, |point| {
                if (0..2).all(|axis| {
                    min[axis] <= point.position[axis] && point.position[axis] < max[axis]
                }) {
                    visit(point);
                }
            });
        }
    }

    /// Where a cell's proposal of one round is, kept or not.
    pub(super) fn proposal(&self, cell: [i64; 2], round: u32) -> [f64; 2] {
        let row = self.rounds[round as usize % ROUNDS].for_id(cell[1] as u64);
        let [x, z, _] = unpack(row.for_id(cell[0] as u64));
        self.position(cell, [x, z])
    }

    #[inline]
    fn position(&self, cell: [i64; 2], steps: [f32; 2]) -> [f64; 2] {
        [0, 1]
            .map(|i| (cell[i] as f64 + f64::from((steps[i] + 0.5) / STEPS_PER_CELL)) * self.spacing)
    }

    /// Visits the points of the `size` cells from `corner`.
    fn tile(
        &self,
        corner: [i64; 2],
        size: [usize; 2],
        buffers: &mut TileBuffers,
        mut visit: impl FnMut(NoisePoint),
    ) {
        let (origin, [width, depth]) =
            (corner.map(|v| v - MARGIN as i64), size.map(|v| v + 2 * MARGIN));
        for (round, &random) in self.rounds.iter().enumerate() {
            buffers.propose(round, random, origin, [width, depth]);
            buffers.reject_conflicts(round, width);
        }
        // Listing the kept cells first avoids a branch that can't be predicted.
        let mut kept = [0u8; TILE_CELLS as usize];
        for (round, Proposals { x, z }) in (0..).zip(&buffers.rounds) {
            for row in 0..size[1] {
                let (start, mut count) = ((row + MARGIN) * width + MARGIN, 0);
                for (column, &x) in x[start..start + size[0]].iter().enumerate() {
                    kept[count % kept.len()] = column as u8;
                    count += usize::from(x < STEPS_PER_CELL);
                }
                for column in kept[..count].iter().map(|&column| usize::from(column)) {
                    let cell = [corner[0] + column as i64, corner[1] + row as i64];
                    let position = self.position(cell, [x[start + column], z[start + column]]);
                    visit(NoisePoint { cell, round, position });
                }
            }
        }
    }
}

/// A proposal's steps along X and Z, and its rank.
#[inline]
fn unpack(RandomBits(bits): RandomBits) -> [f32; 3] {
    [bits & 0x7ff, bits >> 11 & 0x7ff, bits >> 40].map(|field| field as i32 as f32)
}

impl TileBuffers {
    fn propose(
        &mut self,
        round: usize,
        random: RandomBits,
        origin: [i64; 2],
        [width, depth]: [usize; 2],
    ) {
        let Proposals { x, z } = &mut self.rounds[round];
        [&mut *x, z, &mut self.ranks]
            .into_iter()
            .for_each(|plane| plane.resize(width * depth, 0.0));
        let rows = x.chunks_exact_mut(width).zip(z.chunks_exact_mut(width));
        for (((x, z), ranks), row) in rows.zip(self.ranks.chunks_exact_mut(width)).zip(origin[1]..)
        {
            let random = random.for_id(row as u64);
            for (((x, z), rank), column) in x.iter_mut().zip(z).zip(ranks).zip(origin[0]..) {
                [*x, *z, *rank] = unpack(random.for_id(column as u64));
            }
        }
    }

    /// Rejects the proposals that conflict with earlier rounds, and then those that are outranked.
    ///
    /// Each pass compares every cell with its neighbour in one direction, in one loop over the
    /// whole tile. That wrongly pairs the end of a row with the start of the next, but only in
    /// the margin.
    fn reject_conflicts(&mut self, round: usize, width: usize) {
        let Self { rounds, ranks, rejected } = self;
        let (earlier, [own, ..]) = rounds.split_at_mut(round) else { return };
        let start = width + 1;
        let count = ranks.len() - 2 * start;
        // For each of the 3×3 cells around `start`: its index, and its offset in steps.
        let neighbors = (0..9).map(|i| {
            (i / 3 * width + i % 3, [i % 3, i / 3].map(|v| (v as f32 - 1.0) * STEPS_PER_CELL))
        });
        rejected.clear();
        rejected.resize(count, 0);
        for (kept, (from, shift)) in
            earlier.iter().flat_map(|kept| neighbors.clone().map(move |at| (kept, at)))
        {
            let near = own.too_near(start, kept, from, shift);
            rejected.iter_mut().zip(near).for_each(|(rejected, near)| *rejected |= u32::from(near));
        }
        own.drop_rejected(start, rejected);
        for (from, shift) in neighbors.filter(|&(from, _)| from != start) {
            let ranks = ranks[start..].iter().zip(&ranks[from..]);
            let pairs = own.too_near(start, own, from, shift).zip(ranks);
            for (rejected, (near, (own, other))) in rejected.iter_mut().zip(pairs) {
                *rejected |= u32::from(near & (other >= own));
            }
        }
        own.drop_rejected(start, rejected);
    }
}

impl Proposals {
    /// Pairs `self[start..]` with `other[from..]`, whose cells lie `shift` steps away, and says
    /// for each pair whether it is too near.
    #[inline]
    fn too_near(
        &self,
        start: usize,
        other: &Self,
        from: usize,
        shift: [f32; 2],
    ) -> impl Iterator<Item = bool> {
        let here = self.x[start..].iter().zip(&self.z[start..]);
        let there = other.x[from..].iter().zip(&other.z[from..]);
        here.zip(there).map(move |((x, z), (other_x, other_z))| {
            let (dx, dz) = (other_x - x + shift[0], other_z - z + shift[1]);
            dx * dx + dz * dz < MIN_DISTANCE_SQUARED
        })
    }

    fn drop_rejected(&mut self, start: usize, rejected: &[u32]) {
        for (x, &rejected) in self.x[start..].iter_mut().zip(rejected) {
            *x = if rejected == 0 { *x } else { REJECTED };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The method as it is stated, on every pair of proposals of a square of cells.
    fn oracle(noise: &BlueNoise, corner: [i64; 2], side: i64) -> Vec<([i64; 2], u32)> {
        let is_near =
            |a: [i64; 2], b: [i64; 2]| (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2) < 2049 * 2049;
        let mut kept = Vec::<([i64; 2], u32, [i64; 2])>::new();
        for round in 0..ROUNDS as u32 {
            let proposals = (0..side * side).map(|i| {
                let (local, random) = ([i % side, i / side], noise.rounds[round as usize]);
                let cell = [0, 1].map(|axis| corner[axis] + local[axis]);
                let [x, z, rank] = unpack(random.for_id(cell[1] as u64).for_id(cell[0] as u64));
                (cell, [local[0] * 2048 + x as i64, local[1] * 2048 + z as i64], rank)
            });
            let live =
                Vec::from_iter(proposals.filter(|p| !kept.iter().any(|k| is_near(k.2, p.1))));
            let wins = |p: &&([i64; 2], [i64; 2], f32)| {
                live.iter().all(|q| q.0 == p.0 || !is_near(p.1, q.1) || q.2 < p.2)
            };
            kept.extend(live.iter().filter(wins).map(|p| (p.0, round, p.1)));
        }
        kept.into_iter().map(|(cell, round, _)| (cell, round)).collect()
    }

    #[test]
    fn tiles_match_the_slow_method() {
        for (seed, corner) in [[0, 0], [-20, -9], [1 << 34, -(1 << 34)]].into_iter().enumerate() {
            let (noise, mut fast) = (BlueNoise::new(seed as u64, 1.0).unwrap(), Vec::new());
            let [min, max] = [10, 30].map(|inset| corner.map(|v: i64| v + inset));
            noise.visit(min.map(|v| v as f64), max.map(|v| v as f64), |point| {
                assert_eq!(noise.proposal(point.cell, point.round), point.position);
                fast.push((point.cell, point.round));
            });
            let mut slow = oracle(&noise, corner, 40);
            slow.retain(|(cell, _)| {
                (0..2).all(|axis| (min[axis]..max[axis]).contains(&cell[axis]))
            });
            assert!(slow.len() > 190);
            assert_eq!(fast, slow);
        }
    }
}
