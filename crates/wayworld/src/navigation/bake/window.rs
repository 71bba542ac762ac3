//! Rectangles of lattice columns.

use crate::base::space::Column;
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

    /// The same columns, at height 0.
    pub(crate) fn volume(self) -> Volume {
        Volume::new(self.min.at(0), self.max.at(0))
    }

    fn width(self) -> usize {
        (self.max.x - self.min.x + 1) as usize
    }

    /// How many columns it has.
    pub(super) fn len(self) -> usize {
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
