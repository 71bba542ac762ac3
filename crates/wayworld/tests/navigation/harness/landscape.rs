//! Random levels.

use super::Dice;
use crate::oracle::{HEIGHT, Level, Stuff};

const SURFACES: [Stuff; 4] = [Stuff::Road, Stuff::Mud, Stuff::Water, Stuff::Ground];

/// Rooms, patches of other terrain, and scattered walls and holes.
pub(super) fn tiles(dice: &mut Dice, corner: [i32; 2], size: [i32; 2]) -> Level {
    let mut level = Level::new(-2, true);
    let (room, noise) = (dice.range(7..=30), dice.pick(&[4, 12, 200]));
    let patches: Vec<_> =
        (0..8).map(|_| (Patch::new(dice, size, 14), dice.pick(&SURFACES))).collect();
    for [x, z] in Patch([0, 0], size).columns() {
        let stuff = if (x % room == 3 || z % room == 3) && !dice.one_in(6) || dice.one_in(noise) {
            if dice.one_in(10) { Stuff::Air } else { Stuff::Wall }
        } else {
            patches
                .iter()
                .find(|patch| patch.0.contains([x, z]))
                .map_or(Stuff::Ground, |patch| patch.1)
        };
        level.set_tile([corner[0] + x, corner[1] + z], stuff);
    }
    level
}

/// Hills with cliffs, lakes, caves, towers, bridges, walls and loose voxels.
pub(super) fn voxels(dice: &mut Dice, corner: [i32; 3], size: [i32; 2]) -> Level {
    let mut site = Site { level: Level::new(corner[1], false), corner, size, heights: Vec::new() };
    site.raise_ground(dice);
    for _ in 0..size[0] * size[1] / 250 + 4 {
        let at = [0, 1].map(|axis| dice.range(0..=size[axis] - 1));
        match dice.below(5) {
            0 => site.cave(dice, at),
            1 => site.tower(dice, at),
            2 => site.bridge(dice, at),
            _ => site.wall(dice, at),
        }
    }
    for _ in 0..size[0] * size[1] / dice.pick(&[6, 30, 500]) {
        let [x, z] = [0, 1].map(|axis| dice.range(0..=size[axis] - 1));
        let voxel = [x, site.height([x, z]) + dice.range(-3..=3), z];
        site.fill(
            voxel,
            voxel,
            dice.pick(&[Stuff::Air, Stuff::Ground, Stuff::Wall, Stuff::Mud, Stuff::Grass]),
        );
    }
    site.level
}

/// A corner and a size.
struct Patch([i32; 2], [i32; 2]);

impl Patch {
    fn new(dice: &mut Dice, within: [i32; 2], most: i32) -> Self {
        Self(within.map(|side| dice.range(-4..=side)), [0; 2].map(|_| dice.range(2..=most)))
    }

    fn contains(&self, at: [i32; 2]) -> bool {
        (0..2).all(|axis| (0..self.1[axis]).contains(&(at[axis] - self.0[axis])))
    }

    fn columns(self) -> impl Iterator<Item = [i32; 2]> {
        let Self([x, z], [width, depth]) = self;
        (z..z + depth).flat_map(move |z| (x..x + width).map(move |x| [x, z]))
    }
}

/// A level under construction, in coordinates from its corner.
struct Site {
    level: Level,
    corner: [i32; 3],
    size: [i32; 2],
    heights: Vec<i32>,
}

impl Site {
    fn fill(&mut self, a: [i32; 3], b: [i32; 3], stuff: Stuff) {
        let last = [self.size[0] - 1, HEIGHT - 1, self.size[1] - 1];
        let inside = |pick: fn(i32, i32) -> i32| {
            [0, 1, 2].map(|axis| self.corner[axis] + pick(a[axis], b[axis]).clamp(0, last[axis]))
        };
        self.level.fill(inside(i32::min), inside(i32::max), stuff);
    }

    fn height(&self, [x, z]: [i32; 2]) -> i32 {
        self.heights[(z * self.size[0] + x) as usize]
    }

    fn raise_ground(&mut self, dice: &mut Dice) {
        let (seed, period, relief) = (dice.next(), dice.range(9..=30), dice.pick(&[0, 4, 10, 10]));
        let peak = |x: i32, z: i32| Dice(seed ^ (x * 1000 + z) as u64).range(0..=relief);
        let count = self.size[0] * self.size[1] / 500 + 3;
        let cliffs: Vec<_> =
            (0..count).map(|_| (Patch::new(dice, self.size, 24), dice.range(-4..=4))).collect();
        let patches: Vec<_> =
            (0..count).map(|_| (Patch::new(dice, self.size, 16), dice.pick(&SURFACES))).collect();
        for [x, z] in Patch([0, 0], self.size).columns() {
            let (cx, cz, fx, fz) = (x / period, z / period, x % period, z % period);
            let row = |cz| peak(cx, cz) * (period - fx) + peak(cx + 1, cz) * fx;
            let hill = (row(cz) * (period - fz) + row(cz + 1) * fz) / (period * period);
            let cliff =
                cliffs.iter().find(|cliff| cliff.0.contains([x, z])).map_or(0, |cliff| cliff.1);
            let surface = patches
                .iter()
                .find(|patch| patch.0.contains([x, z]))
                .map_or(Stuff::Ground, |patch| patch.1);
            let height = 10 + hill + cliff;
            self.fill([x, 0, z], [x, height - 1, z], surface);
            self.heights.push(height);
        }
    }

    fn cave(&mut self, dice: &mut Dice, [mut x, mut z]: [i32; 2]) {
        let (mut y, wide) = (self.height([x, z]) - dice.pick(&[0, 0, 6]), dice.range(1..=4));
        for _ in 0..dice.range(2..=6) {
            let ([dx, dz], slope) =
                (dice.pick(&[[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1]]), dice.range(-2..=1));
            for step in 0..dice.range(4..=14) {
                (x, z, y) = (x + dx, z + dz, (y + slope.signum() * (step & 1)).max(1));
                self.fill([x, y, z], [x + wide, y + 2, z + wide], Stuff::Air);
            }
        }
    }

    /// Floors on top of one another, with a flight of stairs along one side of each.
    fn tower(&mut self, dice: &mut Dice, [x, z]: [i32; 2]) {
        let (ground, side, storey) = (self.height([x, z]), dice.range(9..=22), dice.range(3..=5));
        for floor in 0..dice.range(1..=5) {
            let (y, edge) =
                (ground + floor * storey, if floor % 2 == 0 { z - 3 } else { z + side + 1 });
            self.fill(
                [x, y + storey - 1, z],
                [x + side, y + storey - 1, z + side],
                dice.pick(&SURFACES),
            );
            for stair in 0..storey {
                let [near, far] = [x + 2 * stair, x + 2 * stair + 1];
                self.fill([near, y + stair, edge], [far, y + stair, edge + 2], Stuff::Ground);
            }
        }
    }

    fn bridge(&mut self, dice: &mut Dice, [x, z]: [i32; 2]) {
        let (y, length) = (self.height([x, z]), dice.range(14..=60));
        let [dx, dz] = dice.pick(&[[1, 0], [0, 1]]);
        for along in 0..length {
            let (x, y, z) =
                (x + dx * along, y + (along.min(length - along) / 2).min(5), z + dz * along);
            self.fill([x, y, z], [x + 2 * dz, y, z + 2 * dx], Stuff::Road);
        }
    }

    fn wall(&mut self, dice: &mut Dice, [x, z]: [i32; 2]) {
        let (y, [dx, dz]) = (self.height([x, z]), dice.pick(&[[1, 0], [0, 1], [1, 1], [1, -1]]));
        let (length, high) = (dice.range(3..=30), dice.range(0..=6));
        for along in -length..=length {
            let (x, z) = (x + dx * along, z + dz * along);
            self.fill([x, y - 1, z], [x, y + high, z], Stuff::Wall);
        }
    }
}
