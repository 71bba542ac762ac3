//! An agent's present move, and its pose along it.

use serde::{Deserialize, Serialize};

use super::clock::{Clock, MOMENTS};
use super::curve::Curve;
use crate::base::space::{Grid, Place};
use crate::navigation::search::{Walk, fit_point};

/// The longest that an agent takes to face a new way.
const TURN_SECONDS: f64 = 0.2;
const OFFSET_UNITS_PER_CELL: f32 = 128.0;

/// The `[x, z]` from a node's centre to where an agent is drawn there, in 1/128 of a cell. It keeps
/// a walk on a straight line that the lattice can only zigzag along.
pub(crate) type Offset = [i8; 2];
pub(crate) const CENTERED: Offset = [0; 2];

/// The offset on a node that is nearest to a point, of those where the walker fits.
pub(crate) fn offset_toward(walk: &Walk<'_>, place: Place, point: [f64; 3]) -> Offset {
    offset_of(&walk.rules.grid, place, fit_point(walk, place, point))
}

/// From a node to a spot, as far as an offset reaches.
pub(crate) fn offset_of(grid: &Grid, place: Place, spot: [f64; 3]) -> Offset {
    let (center, units) = (grid.position(place), f64::from(OFFSET_UNITS_PER_CELL) / grid.cell);
    [0, 2].map(|axis| ((spot[axis] - center[axis]) * units).round() as i8)
}

/// Where an agent is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pose {
    /// Its feet, in world units.
    pub position: [f64; 3],
    /// The way it faces, in radians about +Y: it looks along `(sin, 0, cos)`.
    pub heading: f32,
    /// Whether it is on its way from one spot to another.
    pub is_moving: bool,
}

/// A move between two nodes, which may be over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct Motion {
    /// In [`MOMENTS`], like `end`.
    pub start: u64,
    pub end: u64,
    pub from: Place,
    /// The node that the agent holds.
    pub to: Place,
    from_offset: Offset,
    to_offset: Offset,
    /// The `[x, z]` in cells of the move before this one, from which the agent turns.
    old_facing: [f32; 2],
    /// The `[x, z]` in cells of this move.
    facing: [f32; 2],
    /// The offset from this move's start to where the agent was when that tick began, in world
    /// units. Earlier moves are not kept, so poses before `start` are interpolated from this.
    lead_in: [f32; 3],
}

impl Motion {
    /// Standing on a place, and facing as before.
    pub(crate) fn rest(&self, place: Place) -> Self {
        let facing = self.facing;
        Self { from: place, to: place, old_facing: facing, facing, ..Self::default() }
    }

    /// Moves a resting motion to another spot on its node.
    pub(crate) fn standing_at(self, offset: Offset) -> Self {
        Self { from_offset: offset, to_offset: offset, ..self }
    }

    /// Has the agent turn to face along `[x, z]` instead.
    pub(crate) fn face(&mut self, facing: [f32; 2]) {
        self.facing = facing;
    }

    /// Records that a disc has entered another node in `tick`. A disc's pose doesn't come from
    /// this.
    #[inline]
    pub(crate) fn pass_to(&mut self, place: Place, tick: u64) {
        let end = tick * MOMENTS;
        self.from = if self.end == end { self.from } else { self.to };
        (self.to, self.start, self.end) = (place, end.saturating_sub(MOMENTS), end);
    }

    /// A disc's move to a spot in the last tick, for a client to draw.
    pub(crate) fn of_disc(&self, grid: &Grid, tick: u64, spot: [f64; 3]) -> Self {
        let end = tick * MOMENTS;
        let from = if self.end == end { self.from } else { self.to };
        let to_offset = offset_of(grid, self.to, spot);
        Self { start: end.saturating_sub(MOMENTS), end, from, to_offset, ..*self }
    }

    /// Its position `fraction` of the way through the clock's tick.
    pub(crate) fn point_at(&self, grid: &Grid, clock: Clock, fraction: f64) -> [f64; 3] {
        self.position(grid, (clock.tick as f64 - 1.0 + fraction).max(0.0) * MOMENTS as f64)
    }

    /// The horizontal distance in cells from this move's end to a spot on a node.
    pub(crate) fn cells_to(&self, grid: &Grid, to: Place, offset: Offset) -> f64 {
        let apart = grid.lattice.displacement(self.to.column(), to.column());
        let [x, z] = [0, 1].map(|axis| {
            let shift = f64::from(offset[axis]) - f64::from(self.to_offset[axis]);
            apart[axis] + shift / f64::from(OFFSET_UNITS_PER_CELL)
        });
        (x * x + z * z).sqrt()
    }

    /// The move that follows this one, between two moments.
    pub(crate) fn then(
        &self,
        grid: &Grid,
        to: Place,
        to_offset: Offset,
        [start, end]: [u64; 2],
    ) -> Self {
        let (from_offset, old_facing) = (self.to_offset, self.facing);
        let apart = grid.lattice.displacement(self.to.column(), to.column());
        let along = [0, 1].map(|axis| {
            let shift = f32::from(to_offset[axis]) - f32::from(from_offset[axis]);
            apart[axis] as f32 + shift / OFFSET_UNITS_PER_CELL
        });
        let is_vertical = apart == [0.0; 2] && to != self.to;
        let facing = if is_vertical || along == [0.0; 2] { old_facing } else { along };
        let lead_in = self.lead_in_from(grid, start - start % MOMENTS);
        Self { start, end, from: self.to, to, from_offset, to_offset, old_facing, facing, lead_in }
    }

    /// From this move's end to where the agent was at the moment `tick_start`.
    fn lead_in_from(&self, grid: &Grid, tick_start: u64) -> [f32; 3] {
        if self.end <= tick_start || self.from == self.to {
            return [0.0; 3];
        }
        let part_left =
            self.end.saturating_sub(tick_start.max(self.start)) as f32 / self.duration() as f32;
        let cell = if self.from.column() == self.to.column() { 0.0 } else { grid.cell as f32 };
        let rise = (f64::from(self.to.y) - f64::from(self.from.y)) * grid.height_step;
        let moved = [self.facing[0] * cell, rise as f32, self.facing[1] * cell];
        let earlier = if self.start > tick_start { self.lead_in } else { [0.0; 3] };
        [0, 1, 2].map(|axis| earlier[axis] - moved[axis] * part_left)
    }

    /// In moments, and at least 1.
    fn duration(&self) -> u64 {
        self.end.saturating_sub(self.start).max(1)
    }

    /// The same move as a teleport: the agent is drawn at the end throughout.
    pub(super) fn teleported(self) -> Self {
        Self { from: self.to, from_offset: self.to_offset, lead_in: [0.0; 3], ..self }
    }

    /// Where the agent is drawn on the node that it holds.
    pub(crate) fn offset(&self) -> Offset {
        self.to_offset
    }

    /// The pose `fraction` of the way through the clock's tick.
    pub(crate) fn pose(&self, grid: &Grid, clock: Clock, fraction: f64) -> Pose {
        let moment = moment_of(clock, fraction);
        let turn_moments = (self.duration() as f64).min(TURN_SECONDS * clock.moments_per_second());
        let turned = ((moment - self.start as f64) / turn_moments).clamp(0.0, 1.0);
        Pose {
            position: self.position(grid, moment),
            heading: self.heading(turned as f32),
            is_moving: moment <= self.end as f64
                && (self.from, self.from_offset) != (self.to, self.to_offset),
        }
    }

    /// As [`pose`](Self::pose), along a curve if there is one.
    pub(crate) fn pose_on(
        &self,
        curve: Option<Curve>,
        grid: &Grid,
        clock: Clock,
        fraction: f64,
    ) -> Pose {
        let (pose, moment) = (self.pose(grid, clock, fraction), moment_of(clock, fraction));
        let part = ((moment - self.start as f64) / self.duration() as f64).min(1.0);
        let Some(curve) = curve.filter(|_| part > 0.0) else { return pose };
        let (from, to) =
            (point(grid, self.from, self.from_offset), point(grid, self.to, self.to_offset));
        let (low, high, part) =
            if from[1] <= to[1] { (from, to, part) } else { (to, from, 1.0 - part) };
        Pose { position: curve.point(grid, [low, high], part), ..pose }
    }

    /// `turned` runs from 0 at the old facing to 1 at the new.
    fn heading(&self, turned: f32) -> f32 {
        let (old, new) = (self.old_facing, self.facing);
        // Interpolating opposite facings would pass through zero, so the turn swings out sideways.
        let swing = if old[0] * new[0] + old[1] * new[1] < 0.0 {
            let side = if old[0] * new[1] < old[1] * new[0] { -1.0 } else { 1.0 };
            side * 2.0 * turned * (1.0 - turned)
        } else {
            0.0
        };
        let across = [-old[1], old[0]];
        let [x, z] =
            [0, 1].map(|axis| old[axis] + (new[axis] - old[axis]) * turned + across[axis] * swing);
        libm::atan2f(x, z)
    }

    fn position(&self, grid: &Grid, moment: f64) -> [f64; 3] {
        let (from, elapsed) =
            (point(grid, self.from, self.from_offset), moment - self.start as f64);
        if elapsed < 0.0 {
            let part = (-elapsed / (self.start % MOMENTS).max(1) as f64).min(1.0);
            return [0, 1, 2].map(|axis| from[axis] + f64::from(self.lead_in[axis]) * part);
        }
        let (to, part) =
            (point(grid, self.to, self.to_offset), (elapsed / self.duration() as f64).min(1.0));
        [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * part)
    }
}

/// The moment `fraction` of the way through the clock's tick.
fn moment_of(clock: Clock, fraction: f64) -> f64 {
    let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
    (clock.tick as f64 - 1.0 + fraction).max(0.0) * MOMENTS as f64
}

#[inline]
pub(crate) fn point(grid: &Grid, place: Place, offset: Offset) -> [f64; 3] {
    let [x, y, z] = grid.position(place);
    let [dx, dz] =
        offset.map(|units| f64::from(f32::from(units) / OFFSET_UNITS_PER_CELL) * grid.cell);
    [x + dx, y, z + dz]
}
