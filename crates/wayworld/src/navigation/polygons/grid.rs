//! Finds the polygons of a tile that are near a point.

use super::frame::{CELL_UNITS, PackedPoint, TILE_SIDE};

/// A grid has about one square for every two polygons, and at most this many along a side.
const MAX_SIDE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    min: PackedPoint,
    max: PackedPoint,
}

impl Bounds {
    pub(super) fn of(points: impl Iterator<Item = PackedPoint>) -> Self {
        points.fold(Self { min: [i16::MAX; 2], max: [i16::MIN; 2] }, |Self { min, max }, [x, z]| {
            Self { min: [min[0].min(x), min[1].min(z)], max: [max[0].max(x), max[1].max(z)] }
        })
    }

    #[inline(always)]
    pub(super) fn is_within(&self, [x, z]: [i32; 2], reach: i32) -> bool {
        (i32::from(self.min[0]) - reach <= x)
            & (i32::from(self.min[1]) - reach <= z)
            & (x <= i32::from(self.max[0]) + reach)
            & (z <= i32::from(self.max[1]) + reach)
    }
}

/// Squares over the tile, each with the polygons whose bounds come within some reach of it.
#[derive(Debug, Default, PartialEq)]
pub(super) struct PolygonGrid {
    side: u16,
    /// A square is `1 << shift` units wide.
    shift: u16,
    /// The start of each square's polygons in this same list, one more for the end, and then the
    /// polygon indices.
    entries: Box<[u32]>,
}

impl PolygonGrid {
    pub(super) fn new(bounds: impl ExactSizeIterator<Item = Bounds> + Clone, reach: i32) -> Self {
        let side = (bounds.len() / 2).isqrt().next_power_of_two().min(MAX_SIDE);
        let shift = ((TILE_SIDE * CELL_UNITS) as usize / side).ilog2() as u16;
        let grid = Self { side: side as u16, shift, entries: Box::default() };
        let squares = |Bounds { min, max }: Bounds| {
            let [columns, rows] = [0, 1].map(|axis| {
                grid.along(i32::from(min[axis]) - reach)..=grid.along(i32::from(max[axis]) + reach)
            });
            rows.flat_map(move |row| columns.clone().map(move |column| row * side + column))
        };
        let count = side * side;
        let mut entries = vec![0; count + 1];
        entries[0] = count as u32 + 1;
        bounds.clone().flat_map(squares).for_each(|square| entries[square] += 1);
        (0..count).for_each(|square| entries[square + 1] += entries[square]);
        entries.resize(entries[count] as usize, 0);
        for (polygon, square) in (0..)
            .zip(bounds)
            .flat_map(|(polygon, own)| squares(own).map(move |square| (polygon, square)))
        {
            entries[square] -= 1;
            let at = entries[square] as usize;
            entries[at] = polygon;
        }
        Self { entries: entries.into(), ..grid }
    }

    #[inline(always)]
    fn along(&self, units: i32) -> usize {
        (units >> self.shift).max(0).min(i32::from(self.side) - 1) as usize
    }

    #[inline(always)]
    pub(super) fn near(&self, [x, z]: [i32; 2]) -> &[u32] {
        let square = self.along(z) * usize::from(self.side) + self.along(x);
        &self.entries[self.entries[square] as usize..self.entries[square + 1] as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.entries)
    }
}
