//! Where a stack lies in its region.

use crate::base::space::{CHUNK_SIDE, Column, REGION_CHUNKS, RegionKey, Volume};

/// A region's own stacks, and a ring of stacks for its ghosts.
pub(crate) const STACKS_PER_ROW: usize = REGION_CHUNKS as usize + 2;
pub(crate) const STACKS: usize = STACKS_PER_ROW * STACKS_PER_ROW;

/// A stack's position in its region, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StackIndex(pub u16);

impl StackIndex {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..STACKS as u16).map(Self)
    }

    /// The stack at chunk coordinates within the region, each from -1 to 32.
    #[inline]
    pub(crate) fn at([x, z]: [i32; 2]) -> Self {
        Self(((z + 1) * STACKS_PER_ROW as i32 + x + 1) as u16)
    }

    /// The stack and cell of a column, if the region has a stack there.
    #[inline]
    pub(crate) fn locate(region: RegionKey, column: Column) -> Option<(Self, u8)> {
        let x = (column.x >> 4) - region.x * REGION_CHUNKS;
        let z = (column.z >> 4) - region.z * REGION_CHUNKS;
        let inside = |v| (-1..=REGION_CHUNKS).contains(&v);
        let cell = ((column.z & 15) << 4 | column.x & 15) as u8;
        (inside(x) && inside(z)).then(|| (Self::at([x, z]), cell))
    }

    /// The region's stacks that hold any column of `volume`.
    pub(crate) fn touching(region: RegionKey, volume: Volume) -> impl Iterator<Item = Self> {
        let range = |min: i32, max: i32, region: i32| {
            let base = region * REGION_CHUNKS;
            ((min >> 4) - base).max(-1)..=((max >> 4) - base).min(REGION_CHUNKS)
        };
        let columns = range(volume.min().x, volume.max().x, region.x);
        let rows = range(volume.min().z, volume.max().z, region.z);
        rows.flat_map(move |z| columns.clone().map(move |x| Self::at([x, z])))
    }

    /// The inverse of [`at`](Self::at).
    #[inline]
    pub(crate) fn coordinates(self) -> [i32; 2] {
        let row = STACKS_PER_ROW as u16;
        [i32::from(self.0 % row) - 1, i32::from(self.0 / row) - 1]
    }

    /// Whether the stack is the region's own, rather than of the ring around it.
    pub(crate) fn is_inner(self) -> bool {
        self.coordinates().iter().all(|v| (0..REGION_CHUNKS).contains(v))
    }

    /// The column of its cell 0.
    #[inline]
    pub(crate) fn origin(self, region: RegionKey) -> Column {
        let ([x, z], base) = (self.coordinates(), region.origin());
        Column::new(base.x + x * CHUNK_SIDE, base.z + z * CHUNK_SIDE)
    }

    /// The inverse of [`locate`](Self::locate).
    #[inline]
    pub(crate) fn column(self, region: RegionKey, cell: u8) -> Column {
        let origin = self.origin(region);
        Column::new(origin.x + i32::from(cell & 15), origin.z + i32::from(cell >> 4))
    }

    /// A neighbour, by the difference of their indices.
    #[inline]
    pub(crate) fn moved(self, by: i8) -> Self {
        Self(self.0.wrapping_add_signed(by.into()))
    }

    #[inline]
    pub(crate) fn get(self) -> usize {
        self.0.into()
    }
}
