//! The two lattices and their directions.
//!
//! A hex [`Column`] is in offset coordinates, where odd rows are shifted by half a cell. Steps and
//! distances are worked out in axial coordinates `[q, z]`, where a step is the same on every row.

use std::f64::consts::SQRT_2;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Column;
use super::rounding::floor;
use crate::{Error, Result};

pub(crate) const MAX_DIRECTIONS: usize = 12;
/// The bits of an exit mask that belong to short steps, on either lattice.
pub(crate) const SHORT_DIRECTIONS: u16 = 0x555;

const SQRT_3: f64 = 1.732_050_807_568_877_2;

const SQUARE_OFFSETS: [[i32; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// In axial coordinates, where a step is the same on every row.
#[rustfmt::skip]
const HEX_OFFSETS: [[i32; 2]; 12] = [
    [1, 0], [1, 1], [0, 1], [-1, 2], [-1, 1], [-2, 1],
    [-1, 0], [-1, -1], [0, -1], [1, -2], [1, -1], [2, -1],
];

/// A table from an offset (-2 to 2 on each axis) to its direction, or `u8::MAX` if it has none.
const fn by_offset(offsets: &[[i32; 2]]) -> [[u8; 5]; 5] {
    let (mut table, mut index) = ([[u8::MAX; 5]; 5], 0);
    while index < offsets.len() {
        table[(offsets[index][0] + 2) as usize][(offsets[index][1] + 2) as usize] = index as u8;
        index += 1;
    }
    table
}

/// How nodes are laid out.
///
/// Measured in cells, a square's centre is at `(column + ½, row + ½)`. A hexagon's is at
/// `(column + ½, (row + ½) × √3/2)`, and ½ further along X in odd rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Lattice {
    /// Four steps of length 1 and four of √2.
    #[default]
    Square,
    /// Six steps of length 1 and six of √3. Rows are √3/2 apart; odd rows are shifted by +½.
    Hex,
}

/// One of a lattice's directions, numbered from +X towards +Z.
///
/// Even numbers are short steps. Each odd number is the long step between two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Direction(pub(crate) u8);

impl Direction {
    /// The direction's number, which is also its bit in an exit mask.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this is a diagonal step: of length √2 on squares, or √3 on hexagons.
    pub const fn is_long(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) const fn bit(self) -> u16 {
        1 << self.0
    }

    /// The directions whose bits are set in `mask`.
    pub(crate) fn each(mut mask: u16) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            (mask != 0).then(|| {
                let direction = Self(mask.trailing_zeros() as u8);
                mask &= mask - 1;
                direction
            })
        })
    }
}

impl TryFrom<u8> for Direction {
    type Error = Error;

    fn try_from(index: u8) -> Result<Self, Error> {
        if usize::from(index) < MAX_DIRECTIONS {
            Ok(Self(index))
        } else {
            Err(Error::invalid(format!("no lattice has a direction {index}")))
        }
    }
}

impl Lattice {
    /// Every direction, in order.
    pub fn directions(self) -> impl Iterator<Item = Direction> + Clone {
        (0..self.direction_count()).map(Direction)
    }

    /// The column one step away. A direction past the lattice's last wraps around.
    #[inline]
    pub fn neighbor(self, column: Column, direction: Direction) -> Column {
        let count = self.direction_count();
        let wrapped = if direction.0 < count { direction.0 } else { direction.0 - count };
        let [dx, dz] = self.offset(column.z, Direction(wrapped));
        Column::new(column.x.saturating_add(dx), column.z.saturating_add(dz))
    }

    /// The direction of the single step from one column to another, if there is one.
    #[inline]
    pub fn direction(self, from: Column, to: Column) -> Option<Direction> {
        const TABLES: [[[u8; 5]; 5]; 2] = [by_offset(&SQUARE_OFFSETS), by_offset(&HEX_OFFSETS)];
        let [q, z] = self.between(from, to).map(|apart| usize::try_from(apart + 2).ok());
        let index = *TABLES[self as usize].get(q?)?.get(z?)?;
        (index != u8::MAX).then_some(Direction(index))
    }

    /// The direction that undoes a step.
    #[inline]
    pub(crate) fn opposite(self, direction: Direction) -> Direction {
        Direction(match self {
            Self::Square => (direction.0 + 4) % 8,
            Self::Hex => (direction.0 + 6) % 12,
        })
    }

    /// A step's length in cells.
    pub fn step_length(self, direction: Direction) -> f64 {
        match (direction.is_long(), self) {
            (false, _) => 1.0,
            (true, Self::Square) => SQRT_2,
            (true, Self::Hex) => SQRT_3,
        }
    }

    /// The length in cells of the shortest walk between two columns on open ground.
    #[inline]
    pub fn distance(self, from: Column, to: Column) -> f64 {
        let [short, long] = self.step_counts(self.between(from, to));
        short as f64 + long as f64 * self.step_length(Direction(1))
    }

    /// The distance between rows, in cells.
    pub fn row_spacing(self) -> f64 {
        match self {
            Self::Square => 1.0,
            Self::Hex => SQRT_3 / 2.0,
        }
    }

    /// A column's centre as `[x, z]`, in cells.
    pub(crate) fn center(self, column: Column) -> [f64; 2] {
        [
            f64::from(column.x) + 0.5 + self.shift(column.z),
            (f64::from(column.z) + 0.5) * self.row_spacing(),
        ]
    }

    /// From one column's centre to another's as `[x, z]`, in cells.
    #[inline]
    pub(crate) fn displacement(self, from: Column, to: Column) -> [f64; 2] {
        let x = f64::from(to.x) - f64::from(from.x) + self.shift(to.z) - self.shift(from.z);
        [x, (f64::from(to.z) - f64::from(from.z)) * self.row_spacing()]
    }

    /// The column whose cell holds a point given in cells.
    pub(crate) fn column_at(self, [x, z]: [f64; 2]) -> Column {
        let in_row = |row: i32| Column::new(floor(x - self.shift(row)), row);
        if self == Self::Square {
            return in_row(floor(z));
        }
        let row = floor(z / self.row_spacing() - 0.5);
        let squared_distance = |column| {
            let [cx, cz] = self.center(column);
            (cx - x) * (cx - x) + (cz - z) * (cz - z)
        };
        let (near, far) = (in_row(row), in_row(row.saturating_add(1)));
        if squared_distance(near) <= squared_distance(far) { near } else { far }
    }

    /// The corners of a cell around its centre, in order.
    pub(crate) fn corners(self) -> &'static [[f64; 2]] {
        const TIP: f64 = 1.0 / SQRT_3;
        const SIDE: f64 = TIP / 2.0;
        match self {
            Self::Square => &[[0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]],
            Self::Hex => {
                &[[0.5, SIDE], [0.0, TIP], [-0.5, SIDE], [-0.5, -SIDE], [0.0, -TIP], [0.5, -SIDE]]
            }
        }
    }

    /// How far a row is shifted along X, in cells.
    fn shift(self, row: i32) -> f64 {
        if self == Self::Hex && row & 1 == 1 { 0.5 } else { 0.0 }
    }

    /// Refuses a direction that only the other lattice has. `owner` names what it belongs to.
    pub(crate) fn check_direction(self, direction: Option<Direction>, owner: &str) -> Result<()> {
        if direction.is_some_and(|direction| direction.0 >= self.direction_count()) {
            return Err(Error::invalid(format!(
                "the {self} lattice lacks the {owner}'s direction"
            )));
        }
        Ok(())
    }

    pub(crate) const fn direction_count(self) -> u8 {
        self.axial_offsets().len() as u8
    }

    /// The exit mask with every direction set.
    pub(crate) const fn all_exits(self) -> u16 {
        (1 << self.direction_count()) - 1
    }

    /// The two short directions that a long one lies between.
    #[inline]
    pub(crate) fn flanks(self, long: Direction) -> [Direction; 2] {
        let next = long.0 + 1;
        [Direction(long.0 - 1), Direction(if next == self.direction_count() { 0 } else { next })]
    }

    /// The change in column and row for a step that starts on `row`.
    #[inline]
    pub(crate) const fn offset(self, row: i32, direction: Direction) -> [i32; 2] {
        let [dq, dz] = self.axial_offsets()[direction.index()];
        match self {
            Self::Square => [dq, dz],
            Self::Hex => [dq + (((row & 1) + dz) >> 1), dz],
        }
    }

    pub(crate) const fn axial_offsets(self) -> &'static [[i32; 2]] {
        match self {
            Self::Square => &SQUARE_OFFSETS,
            Self::Hex => &HEX_OFFSETS,
        }
    }

    /// The axial offset from one column to another.
    #[inline]
    pub(crate) fn between(self, from: Column, to: Column) -> [i64; 2] {
        let skew = match self {
            Self::Square => 0,
            Self::Hex => i64::from(to.z >> 1) - i64::from(from.z >> 1),
        };
        [i64::from(to.x) - i64::from(from.x) - skew, i64::from(to.z) - i64::from(from.z)]
    }

    /// The `[short, long]` steps of the shortest walk over an axial offset.
    #[inline]
    pub(crate) fn step_counts(self, [dq, dz]: [i64; 2]) -> [i64; 2] {
        let (q, z) = (dq.abs(), dz.abs());
        match self {
            Self::Square => [q.max(z) - q.min(z), q.min(z)],
            Self::Hex => {
                let s = (dq + dz).abs();
                let long = q.min(z).min(s);
                [q.max(z).max(s) - 2 * long, long]
            }
        }
    }
}

impl fmt::Display for Lattice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Square => "square",
            Self::Hex => "hex",
        })
    }
}

impl FromStr for Lattice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_ascii_lowercase().as_str() {
            "square" => Ok(Self::Square),
            "hex" => Ok(Self::Hex),
            _ => Err(Error::invalid(format!("the lattice is `square` or `hex`, not `{name}`"))),
        }
    }
}
