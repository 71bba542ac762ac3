//! Rectangles of lattice columns.

use crate::base::space::{CHUNK_SIDE, Column};
use crate::navigation::graph::Volume;

/// The columns from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    pub min: Column,
    pub max: Column,
}

impl Window {
    pub(crate) fn square(min: Column, side: i32) -> Self {
        Self { min, max: Column::new(min.x + side - 1, min.z + side - 1) }
    }

    pub(crate) fn grown(self, by: i32) -> Self {
        self.volume().grown(by, 0).into()
    }

    pub(crate) fn clipped(self, to: Self) -> Option<Self> {
        self.volume().clipped(to.volume()).map(Self::from)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        self.volume().union(other.volume()).into()
    }

    /// Splits the window along chunk borders into parts of at most `width` by `depth` columns. Both
    /// must be multiples of a chunk's side.
    pub(crate) fn tiles(self, width: i32, depth: i32) -> Vec<Self> {
        let starts = |min: i32, max, step: i32| (min & -CHUNK_SIDE..=max).step_by(step as usize);
        let row = |z| {
            starts(self.min.x, self.max.x, width).filter_map(move |x| {
                let (min, max) = (Column::new(x, z), Column::new(x + width - 1, z + depth - 1));
                Self { min, max }.clipped(self)
            })
        };
        starts(self.min.z, self.max.z, depth).flat_map(row).collect()
    }

    /// The same columns, at height 0.
    pub(crate) fn volume(self) -> Volume {
        Volume::new(self.min.at(0), self.max.at(0))
    }

    fn width(self) -> usize {
        (self.max.x - self.min.x + 1) as usize
    }

    /// How many columns it has.
    pub(crate) fn len(self) -> usize {
        self.width() * (self.max.z - self.min.z + 1) as usize
    }

    /// A column's position when they are listed row by row.
    #[inline]
    pub(super) fn index(self, Column { x, z }: Column) -> Option<usize> {
        let inside =
            (self.min.x..=self.max.x).contains(&x) && (self.min.z..=self.max.z).contains(&z);
        inside.then(|| (z - self.min.z) as usize * self.width() + (x - self.min.x) as usize)
    }
}

impl From<Volume> for Window {
    fn from(volume: Volume) -> Self {
        Self { min: volume.min().column(), max: volume.max().column() }
    }
}
