//! Houses of several floors. Doors, stairs and landings are four voxels wide, which leaves a way
//! through on the hex lattice.

use std::ops::Range;

use super::materials::Materials;
use crate::level::terrain::{MaterialId, Patch, Span};

/// Columns along each side of the plot that a house or field stands on: a whole number of patches.
pub(super) const PLOT_SIDE: i32 = 32;
/// Voxels from one floor to the next.
const STOREY: i32 = 6;
/// The width of doors, stairs and landings.
const PASSAGE: i32 = 4;
const DOOR_HEIGHT: i32 = 4;
/// Columns for each step of a stair.
const TREAD: i32 = 2;
/// Where the stairs run along the back wall, between two landings.
const STAIRS: Range<i32> = 1 + PASSAGE..1 + PASSAGE + (STOREY - 1) * TREAD;
/// The least length of a house that has room for its stairs.
const SHORTEST: i32 = STAIRS.end + PASSAGE + 1;

/// The opening of a generated house's entrance: a box of empty voxels, one voxel thick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Doorway {
    /// The least `[x, y, z]` inside. Its `y` is the floor of whoever walks through.
    pub min: [i32; 3],
    /// The greatest `[x, y, z]` inside.
    pub max: [i32; 3],
}

/// A house's own coordinates are `[along, across]`: along the ridge, and from back to front.
pub(super) struct House {
    /// The column of its `[0, 0]`, a back corner.
    corner: [i32; 2],
    /// The world axis that runs from back to front: 0 for X and 1 for Z.
    front_axis: usize,
    /// 1 if the front is towards greater coordinates, and otherwise -1.
    front_sign: i32,
    size: [i32; 2],
    pub(super) floor: i32,
    storeys: i32,
    style: usize,
}

impl House {
    /// A house in the middle of the plot at `origin`, whose door looks towards `facing`.
    pub(super) fn new(origin: [i32; 2], floor: i32, facing: [f64; 2], hash: u64) -> Self {
        let pick = |byte: u32, count: u8| i32::from((hash >> (8 * byte)) as u8 % count);
        let size = [SHORTEST + 2 * pick(0, 2), 12 + 2 * pick(1, 3)];
        let axis = usize::from(facing[1].abs() > facing[0].abs());
        let sign = if facing[axis] < 0.0 { -1 } else { 1 };
        let mut corner = origin;
        corner[1 - axis] += (PLOT_SIDE - size[0]) / 2;
        corner[axis] += (PLOT_SIDE - size[1]) / 2 + if sign < 0 { size[1] - 1 } else { 0 };
        let (storeys, style) = (2 + pick(2, 5) / 2, pick(3, 6) as usize);
        Self { corner, front_axis: axis, front_sign: sign, size, floor, storeys, style }
    }

    pub(super) fn doorway(&self) -> Doorway {
        let (axis, sign) = (self.front_axis, self.front_sign);
        let voxel = |along: i32, y: i32| {
            let mut column = self.corner;
            column[1 - axis] += along;
            column[axis] += sign * (self.size[1] - 1);
            [column[0], y, column[1]]
        };
        let door = self.door();
        let top = self.floor + DOOR_HEIGHT - 1;
        Doorway { min: voxel(door.start, self.floor), max: voxel(door.end - 1, top) }
    }

    /// A column in the house's own coordinates.
    pub(super) fn local(&self, column: [i32; 2]) -> [i32; 2] {
        let (axis, sign) = (self.front_axis, self.front_sign);
        [column[1 - axis] - self.corner[1 - axis], sign * (column[axis] - self.corner[axis])]
    }

    /// The blend from levelled ground (0, beside the walls) to natural ground (1, at the plot's
    /// edge).
    pub(super) fn wildness(&self, local: [i32; 2]) -> f32 {
        let on = |i: usize| {
            (self.outside(local, i) - 1) as f32 / ((PLOT_SIDE - self.size[i]) / 2 - 1) as f32
        };
        on(0).max(on(1)).max(0.0)
    }

    /// Whether a column is under the house or on the path to its door.
    pub(super) fn is_paved(&self, local @ [along, across]: [i32; 2]) -> bool {
        self.distance(local) <= 1 || (across > 0 && self.door().contains(&along))
    }

    /// Adds what stands on the ground in a column.
    pub(super) fn build(&self, local: [i32; 2], materials: &Materials, patch: &mut Patch) {
        let distance = self.distance(local);
        let mut put = |heights: Range<i32>, material| {
            patch.push(Span::new(self.floor + heights.start, self.floor + heights.end, material));
        };
        let eaves = self.storeys * STOREY - 1;
        let pitch = (1 - self.outside(local, 1)) * 2 / 3;
        match distance {
            2.. => return,
            1 => {}
            0 => {
                (0..self.storeys).for_each(|storey| self.wall(local, storey, materials, &mut put));
                put(eaves..eaves + pitch, materials.walls[self.style % 2]);
            }
            _ => self.room(local, materials, &mut put),
        }
        let underside = if distance < 0 { eaves } else { eaves + pitch };
        put(underside..eaves + pitch + 1, materials.roofs[self.style % 3]);
        if local.iter().all(|v| (2..4).contains(v)) {
            put(eaves + pitch + 1..eaves + 8, materials.timber);
        }
    }

    fn wall(
        &self,
        local @ [along, across]: [i32; 2],
        storey: i32,
        materials: &Materials,
        put: &mut impl FnMut(Range<i32>, MaterialId),
    ) {
        let (floor, ceiling) = (storey * STOREY, (storey + 1) * STOREY - 1);
        let from_corner = -self.outside(local, 0).min(self.outside(local, 1));
        let wall =
            if from_corner == 0 { materials.timber } else { materials.walls[self.style % 2] };
        if storey == 0 && across == self.size[1] - 1 && self.door().contains(&along) {
            put(DOOR_HEIGHT..ceiling, materials.timber);
        } else if from_corner % 4 >= 2 {
            put(floor..floor + 2, wall);
            put(floor + 2..floor + 4, materials.glass);
            put(floor + 4..ceiling, wall);
        } else {
            put(floor..ceiling, wall);
        }
        if storey + 1 < self.storeys {
            put(ceiling..ceiling + 1, materials.timber);
        }
    }

    /// The upper floors, or the flights that lead to them, one above another.
    fn room(
        &self,
        [along, across]: [i32; 2],
        materials: &Materials,
        put: &mut impl FnMut(Range<i32>, MaterialId),
    ) {
        let on_stairs = across <= PASSAGE && STAIRS.contains(&along);
        let rise = if on_stairs { (along - STAIRS.start) / TREAD + 1 } else { STOREY };
        for storey in 0..self.storeys - 1 {
            let top = storey * STOREY + rise;
            put(if on_stairs && storey == 0 { 0 } else { top - 1 }..top, materials.boards);
        }
    }

    fn door(&self) -> Range<i32> {
        (self.size[0] - PASSAGE) / 2..(self.size[0] + PASSAGE) / 2
    }

    /// Columns from the walls: 0 in them, and negative indoors.
    fn distance(&self, local: [i32; 2]) -> i32 {
        self.outside(local, 0).max(self.outside(local, 1))
    }

    fn outside(&self, local: [i32; 2], axis: usize) -> i32 {
        (-local[axis]).max(local[axis] + 1 - self.size[axis])
    }
}
