//! An agent's present step, and its pose along it.

use serde::{Deserialize, Serialize};

use crate::base::space::{Grid, Place};

/// Moments in a tick. Tick `t` runs from moment `(t - 1) * MOMENTS` up to `t * MOMENTS`.
pub(crate) const MOMENTS: u64 = 1024;
/// The longest that a turn takes.
const TURN_MOMENTS: u64 = 4 * MOMENTS;

/// Where an agent is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Its feet, in world units.
    pub position: [f64; 3],
    /// The way it faces, in radians about +Y: it looks along `(sin, 0, cos)`.
    pub heading: f32,
    /// Whether it is between two nodes.
    pub is_moving: bool,
}

/// A move between two nodes, which may be over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Motion {
    pub start: u64,
    pub end: u64,
    pub from: Place,
    /// The node that the agent holds.
    pub to: Place,
    /// From the centres of both to where the agent is drawn, in 1/128 of a cell.
    offsets: [[i8; 2]; 2],
    /// Along the move before this one and along this one, as `[x, z]`.
    ways: [[f32; 2]; 2],
    /// From where this move starts to where the agent was when that tick began.
    lead: [f32; 3],
}

impl Motion {
    /// Standing on a place, and facing as before.
    pub(crate) fn rest(&self, place: Place) -> Self {
        Self { from: place, to: place, ways: [self.ways[1]; 2], ..Self::default() }
    }

    /// The move that follows this one.
    pub(crate) fn then(&self, grid: &Grid, to: Place, offset: [i8; 2], time: [u64; 2]) -> Self {
        let [start, end] = time;
        let offsets = [self.offsets[1], offset];
        let apart = grid.lattice.displacement(self.to.column(), to.column());
        let [x, z] = [0, 1].map(|axis| {
            apart[axis] as f32 + (f32::from(offset[axis]) - f32::from(offsets[0][axis])) / 128.0
        });
        let way = if apart == [0.0; 2] { self.ways[1] } else { [x, z] };
        let (tick_start, mut lead) = (start - start % MOMENTS, [0.0; 3]);
        if self.end > tick_start && self.from != self.to {
            let left = self.end.saturating_sub(tick_start.max(self.start)) as f32
                / self.end.saturating_sub(self.start).max(1) as f32;
            let flat = if self.from.column() == self.to.column() { 0.0 } else { grid.cell as f32 };
            let rise = (f64::from(self.to.y) - f64::from(self.from.y)) * grid.height_step;
            let moved = [self.ways[1][0] * flat, rise as f32, self.ways[1][1] * flat];
            let earlier = if self.start > tick_start { self.lead } else { [0.0; 3] };
            lead = [0, 1, 2].map(|axis| earlier[axis] - moved[axis] * left);
        }
        Self { from: self.to, to, offsets, start, end, ways: [self.ways[1], way], lead }
    }

    /// The same move, but drawn at its end from its start.
    pub(super) fn jumped(self) -> Self {
        Self { from: self.to, offsets: [self.offsets[1]; 2], lead: [0.0; 3], ..self }
    }

    /// From the centre of the node that it holds to where it is drawn there.
    pub(crate) fn offset(&self) -> [i8; 2] {
        self.offsets[1]
    }

    /// The pose `fraction` of the way through a tick.
    pub(crate) fn pose(&self, grid: &Grid, tick: u64, fraction: f64) -> Pose {
        let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
        let moment = (tick as f64 - 1.0 + fraction).max(0.0) * MOMENTS as f64;
        let turning = self.end.saturating_sub(self.start).clamp(1, TURN_MOMENTS) as f64;
        let turned = ((moment - self.start as f64) / turning).clamp(0.0, 1.0) as f32;
        let [before, after] = self.ways;
        // Half-way through a turn about, the two cancel out, so it swings by one side.
        let swing = if before[0] * after[0] + before[1] * after[1] < 0.0 {
            let side = if before[0] * after[1] < before[1] * after[0] { -1.0 } else { 1.0 };
            side * 2.0 * turned * (1.0 - turned)
        } else {
            0.0
        };
        let across = [-before[1], before[0]];
        let [x, z] = [0, 1].map(|axis| {
            before[axis] + (after[axis] - before[axis]) * turned + across[axis] * swing
        });
        Pose {
            position: self.position(grid, moment),
            heading: libm::atan2f(x, z),
            is_moving: moment <= self.end as f64 && self.from != self.to,
        }
    }

    fn position(&self, grid: &Grid, moment: f64) -> [f64; 3] {
        let (from, early) = (self.point(grid, 0), self.start as f64 - moment);
        if early > 0.0 {
            let part = (early / (self.start % MOMENTS).max(1) as f64).min(1.0);
            return [0, 1, 2].map(|axis| from[axis] + f64::from(self.lead[axis]) * part);
        }
        let part = (-early / self.end.saturating_sub(self.start).max(1) as f64).min(1.0);
        let to = self.point(grid, 1);
        [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * part)
    }

    fn point(&self, grid: &Grid, end: usize) -> [f64; 3] {
        let [x, y, z] = grid.position([self.from, self.to][end]);
        let [dx, dz] = self.offsets[end].map(|offset| f64::from(offset) / 128.0 * grid.cell);
        [x + dx, y, z + dz]
    }
}
