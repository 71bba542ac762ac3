//! Where in its cell a body fits, for nodes near a wall or a ledge.
//!
//! A bake tests the body at *samples*, which lie on one square grid over the whole level, about
//! four to a cell's width. A sample belongs to the cell that holds it. A node's *room* is the set
//! of its samples at which the body fits. A node is *tight* unless that is all of them.

use crate::base::space::rounding::round;
use crate::base::space::{CHUNK_SIDE, Column, Lattice};

/// The side of the square of samples, centred on a cell, that holds all of the cell's samples.
const SIDE: i64 = 5;
const FIRST_COLUMN: u32 = 0b00001_00001_00001_00001_00001;
/// The row stride in bits when a room is spread into a `u128`. The padding lets it shift sideways.
const SPREAD_STRIDE: i64 = 16;
const WALL_UNITS_PER_CELL: f64 = 256.0;

/// A sample's `[x, z]` on the grid of samples.
pub(crate) type Sample = [i64; 2];

/// The samples to which a body can move from one.
pub(crate) fn around([x, z]: Sample) -> [Sample; 4] {
    [[x + 1, z], [x - 1, z], [x, z + 1], [x, z - 1]]
}

/// A bit for each of the 5×5 samples around a cell's centre, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Room(pub u32);

impl Room {
    pub(crate) const NONE: Self = Self(0);
    /// The body fits anywhere in the cell.
    pub(crate) const ALL: Self = Self((1 << (SIDE * SIDE)) - 1);

    /// The largest 4-connected group of samples. Ties go to the first.
    pub(crate) fn largest_part(self) -> Self {
        let (mut rest, mut best) = (self.0, 0_u32);
        while rest.count_ones() > best.count_ones() {
            let Self(part) = self.part_with(rest & rest.wrapping_neg());
            rest &= !part;
            best = if part.count_ones() > best.count_ones() { part } else { best };
        }
        Self(best)
    }

    /// The samples that are 4-connected to the sample with this bit.
    #[inline]
    pub(crate) fn part_with(self, bit: u32) -> Self {
        let (mut part, mut before) = (bit, 0);
        while part != before {
            before = part;
            let sideways = part << 1 & !FIRST_COLUMN | (part & !FIRST_COLUMN) >> 1;
            part = (part | sideways | part << SIDE | part >> SIDE) & self.0;
        }
        Self(part)
    }
}

/// A room, with the position of its first sample.
#[derive(Clone, Copy)]
pub(crate) struct PlacedRoom {
    pub first: Sample,
    pub room: Room,
}

impl PlacedRoom {
    #[inline]
    pub(crate) fn has(self, [x, z]: Sample) -> bool {
        let [x, z] = [x - self.first[0], z - self.first[1]];
        (0..SIDE).contains(&x) && (0..SIDE).contains(&z) && self.room.0 >> (z * SIDE + x) & 1 == 1
    }

    /// The bit of a sample that is within its 5×5.
    #[inline]
    pub(crate) fn bit(self, [x, z]: Sample) -> u32 {
        1 << ((z - self.first[1]) * SIDE + x - self.first[0])
    }

    /// Its samples that lack one of their neighbours towards -Z, +X or between those. With
    /// `both_sides`, also those that lack one towards +Z.
    pub(crate) fn rim(self, both_sides: bool) -> Self {
        let paired = self.room.0 & (self.room.0 & !FIRST_COLUMN) >> 1;
        let inner = paired & paired << SIDE & if both_sides { paired >> SIDE } else { u32::MAX };
        Self { room: Room(self.room.0 & !inner), ..self }
    }

    pub(crate) fn samples(self) -> impl Iterator<Item = Sample> {
        let without_lowest = |&bits: &u32| Some(bits & bits.wrapping_sub(1));
        let left = std::iter::successors(Some(self.room.0), without_lowest);
        let bits = left.take_while(|&bits| bits != 0).map(|bits| i64::from(bits.trailing_zeros()));
        bits.map(move |bit| [self.first[0] + bit % SIDE, self.first[1] + bit / SIDE])
    }

    /// Whether any of its samples is adjacent to a sample of `other`, the room of a neighbouring
    /// cell.
    #[inline]
    fn touches(self, other: Self) -> bool {
        let spread = |Room(bits): Room| {
            let row =
                |row: i64| u128::from(bits >> (row * SIDE) & 31) << ((row + 1) * SPREAD_STRIDE);
            (row(0) | row(1) | row(2) | row(3) | row(4)) << 1
        };
        let (own, theirs) = (spread(self.room), spread(other.room));
        let beside = own << 1 | own >> 1 | own << SPREAD_STRIDE | own >> SPREAD_STRIDE;
        let shift =
            (other.first[1] - self.first[1]) * SPREAD_STRIDE + other.first[0] - self.first[0];
        beside & if shift < 0 { theirs >> -shift } else { theirs << shift } != 0
    }

    /// The part of the room whose samples pass a test.
    pub(crate) fn filtered(self, mut keep: impl FnMut(Sample) -> bool) -> Room {
        Room(self.samples().filter(|&sample| keep(sample)).map(|sample| self.bit(sample)).sum())
    }
}

/// How the samples lie on a lattice. Points are `[x, z]` in cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SampleGrid {
    pub lattice: Lattice,
    /// The cells between two samples: a quarter on squares, and less than a half on hexagons.
    pub spacing: f64,
}

impl SampleGrid {
    #[inline]
    pub(crate) fn nearest(&self, point: [f64; 2]) -> Sample {
        // `f64::floor` is a library call on baseline x86-64.
        let floor = |v: f64| v as i64 - i64::from((v as i64 as f64) > v);
        [floor(point[0] / self.spacing + 0.5), floor(point[1] / self.spacing + 0.5)]
    }

    #[inline]
    pub(crate) fn point(&self, sample: Sample) -> [f64; 2] {
        sample.map(|v| v as f64 * self.spacing)
    }

    #[inline]
    pub(crate) fn owner(&self, sample: Sample) -> Column {
        match self.lattice {
            Lattice::Square => Column::new((sample[0] >> 2) as i32, (sample[1] >> 2) as i32),
            Lattice::Hex => self.lattice.column_at(self.point(sample)),
        }
    }

    #[inline]
    pub(crate) fn placed(&self, column: Column, room: Room) -> PlacedRoom {
        PlacedRoom { first: self.nearest(self.lattice.center(column)).map(|v| v - SIDE / 2), room }
    }

    /// The samples that belong to a cell.
    pub(crate) fn owned(&self, column: Column) -> Room {
        if self.lattice == Lattice::Square {
            return Room(0b00000_01111_01111_01111_01111);
        }
        self.placed(column, Room::ALL).filtered(|sample| self.owner(sample) == column)
    }

    /// The samples of a cell at which the body fits.
    pub(crate) fn of_node(&self, column: Column, room: Room) -> PlacedRoom {
        self.placed(column, if room == Room::ALL { self.owned(column) } else { room })
    }

    /// Whether the body can pass between the rooms of two cells that share a side.
    #[inline]
    pub(crate) fn are_joined(&self, ends: [(Column, Room); 2]) -> bool {
        ends.iter().all(|&(_, room)| room == Room::ALL) || {
            let [from, to] = ends.map(|(column, room)| self.of_node(column, room));
            from.touches(to)
        }
    }

    /// The sample of a room that is nearest to a point. Of equal ones, the first.
    fn nearest_in(&self, column: Column, room: Room, point: [f64; 2]) -> [f64; 2] {
        let gap = |[x, z]: &[f64; 2]| (x - point[0]).powi(2) + (z - point[1]).powi(2);
        let points = self.placed(column, room).samples().map(|sample| self.point(sample));
        points.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(point)
    }

    /// Returns `point` if the body fits at the nearest sample, or else the nearest sample at which
    /// it fits.
    pub(crate) fn fit(&self, column: Column, room: Room, point: [f64; 2]) -> [f64; 2] {
        let fits = self.placed(column, room).has(self.nearest(point));
        if fits { point } else { self.nearest_in(column, room, point) }
    }

    /// Where a body stands on a node: at the centre, or as near to it as it fits.
    #[inline]
    pub(crate) fn stance(&self, column: Column, room: Room) -> [f64; 2] {
        let center = self.lattice.center(column);
        if room == Room::ALL { center } else { self.nearest_in(column, room, center) }
    }
}

/// A short piece of wall, stored so that snapping a point to a node doesn't cross the wall.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wall {
    /// The height of the floor beside it.
    pub floor: i32,
    /// Each as `[x, z]`, in 1/256 of a cell from the centre of its stack's first column.
    pub ends: [[i16; 2]; 2],
}

impl Wall {
    /// A wall of the stack that holds `column`. Its ends are in cells.
    pub(crate) fn new(lattice: Lattice, column: Column, floor: i32, ends: [[f64; 2]; 2]) -> Self {
        let origin = lattice.center(Column::new(column.x & -CHUNK_SIDE, column.z & -CHUNK_SIDE));
        let units = |end: [f64; 2]| {
            [0, 1].map(|axis| round((end[axis] - origin[axis]) * WALL_UNITS_PER_CELL) as i16)
        };
        let [from, to] = ends.map(units);
        Self { floor, ends: [from.min(to), from.max(to)] }
    }

    /// Its ends in cells, given the centre of its stack's first column.
    pub(crate) fn ends_from(&self, origin: [f64; 2]) -> [[f64; 2]; 2] {
        let cells = |units: i16| f64::from(units) / WALL_UNITS_PER_CELL;
        self.ends.map(|[x, z]| [origin[0] + cells(x), origin[1] + cells(z)])
    }
}
