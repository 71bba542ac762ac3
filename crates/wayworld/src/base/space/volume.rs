//! Boxes of places.

use serde::{Deserialize, Serialize};

use super::{CHUNK_SIDE, Column, Grid, Place, RegionKey};
use crate::{Error, Result};

/// The most columns along a side of a door, a painted area or an edit.
const MAX_SIDE: u32 = 4096;
/// The most height steps from the bottom of such a box to its top.
const MAX_HEIGHT: u32 = 1 << 22;

/// A box of places, with both corners inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[Place; 2]", into = "[Place; 2]")]
pub struct Volume {
    min: Place,
    max: Place,
}

impl Volume {
    /// The box between two corners, in any order.
    pub fn new(corner: impl Into<Place>, other: impl Into<Place>) -> Self {
        Self::from(corner.into()).union(Self::from(other.into()))
    }

    /// The corner with the least coordinates.
    pub const fn min(self) -> Place {
        self.min
    }

    /// The corner with the greatest coordinates.
    pub const fn max(self) -> Place {
        self.max
    }

    /// Whether a place is inside.
    #[inline]
    pub fn contains(self, place: Place) -> bool {
        self.intersects(place.into())
    }

    #[inline]
    pub(crate) fn intersects(self, other: Self) -> bool {
        let below = |a: Place, b: Place| a.x <= b.x && a.y <= b.y && a.z <= b.z;
        below(self.min, other.max) && below(other.min, self.max)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: least(self.min, other.min), max: greatest(self.max, other.max) }
    }

    /// Grown by `columns` on every side and `steps` above and below.
    pub(crate) fn grown(self, columns: i32, steps: i32) -> Self {
        let moved = |p: Place, sign: i32| {
            let [x, z] = [p.x, p.z].map(|v| v.saturating_add(sign * columns));
            Place::new(x, p.y.saturating_add(sign * steps), z)
        };
        Self { min: moved(self.min, -1), max: moved(self.max, 1) }
    }

    /// The part that lies in both, if any.
    pub(crate) fn clipped(self, to: Self) -> Option<Self> {
        let (min, max) = (greatest(self.min, to.min), least(self.max, to.max));
        self.intersects(to).then_some(Self { min, max })
    }

    /// The box grown sideways to chunk borders, and flattened to height 0.
    pub(crate) fn whole_chunks(self) -> Self {
        let (Self { min, max }, last) = (self, CHUNK_SIDE - 1);
        Self::new([min.x & !last, 0, min.z & !last], [max.x | last, 0, max.z | last])
    }

    /// Every place that belongs to a region.
    pub(crate) fn of_region(grid: &Grid, key: RegionKey) -> Self {
        let (origin, floors) = (key.origin(), grid.region_floors(key.y));
        let last = super::REGION_SIDE - 1;
        Self::new(origin.at(floors.start), [origin.x + last, floors.end - 1, origin.z + last])
    }

    pub(crate) fn columns(self) -> impl Iterator<Item = Column> {
        let Self { min, max } = self;
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| Column::new(x, z)))
    }

    /// The chunk columns that it touches, as `[x, z]`.
    pub(crate) fn chunk_columns(self) -> impl Iterator<Item = [i32; 2]> {
        let Self { min, max } = self;
        (min.z >> 4..=max.z >> 4).flat_map(move |z| (min.x >> 4..=max.x >> 4).map(move |x| [x, z]))
    }

    pub(crate) fn regions(self, grid: &Grid) -> impl Iterator<Item = RegionKey> + use<> {
        let (min, max) = (grid.region_of(self.min), grid.region_of(self.max));
        (min.x..=max.x).flat_map(move |x| {
            (min.y..=max.y).flat_map(move |y| (min.z..=max.z).map(move |z| RegionKey { x, y, z }))
        })
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let Self { min, max } = Self::new(self.min.checked()?, self.max.checked()?);
        if min.x.abs_diff(max.x).max(min.z.abs_diff(max.z)) >= MAX_SIDE
            || min.y.abs_diff(max.y) >= MAX_HEIGHT
        {
            let limits = format!("{MAX_SIDE} columns wide or {MAX_HEIGHT} steps high");
            return Err(Error::limit(format!("the box from {min} to {max} is over {limits}")));
        }
        Ok(Self { min, max })
    }
}

impl Grid {
    /// The places of a box between two points in world units, in any order: the cells that it
    /// overlaps, with their floors from half a cell under its bottom up to its top. A box of no
    /// thickness still gets an unbroken line of cells, so a door made of it lets nobody past.
    ///
    /// # Errors
    /// A corner is not finite or is out of range, or the box is over 4,096 cells wide.
    pub fn volume(&self, corner: [f64; 3], other: [f64; 3]) -> Result<Volume> {
        self.place_at(corner).and(self.place_at(other))?;
        // The whole units that the box overlaps along an axis. A sliver is a rounding error.
        let overlapped = |axis: usize, unit: f64, shift: f64| {
            let [a, b] = [corner[axis], other[axis]].map(|v| v / unit - shift);
            let first = (a.min(b) + 1e-6).floor() as i32;
            [first, first.max((a.max(b) - 1e-6).floor() as i32)]
        };
        let rows = overlapped(2, self.cell * self.lattice.row_spacing(), 0.0);
        // On hexagons, every other row is shifted along X.
        let [a, b] = [rows[0], rows[1].min(rows[0] + 1)]
            .map(|row| overlapped(0, self.cell, self.lattice.center(Column::new(0, row))[0] - 0.5));
        let bottom = corner[1].min(other[1]);
        let [under, over] =
            [-0.5, 0.5].map(|cells| (bottom + cells * self.cell) / self.height_step);
        let top = overlapped(1, self.height_step, 0.0)[1].max(over.ceil() as i32 - 1);
        let min = [a[0].min(b[0]), under.ceil() as i32, rows[0]];
        Volume::new(min, [a[1].max(b[1]), top, rows[1]]).checked()
    }
}

fn least(a: Place, b: Place) -> Place {
    Place::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z))
}

fn greatest(a: Place, b: Place) -> Place {
    Place::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z))
}

impl From<Place> for Volume {
    fn from(place: Place) -> Self {
        Self { min: place, max: place }
    }
}

impl From<[i32; 3]> for Volume {
    fn from(place: [i32; 3]) -> Self {
        Place::from(place).into()
    }
}

impl From<[Place; 2]> for Volume {
    fn from([corner, other]: [Place; 2]) -> Self {
        Self::new(corner, other)
    }
}

impl From<Volume> for [Place; 2] {
    fn from(volume: Volume) -> Self {
        [volume.min, volume.max]
    }
}
