//! The height of a tile's floors wherever they are smooth, so that most height look-ups read no
//! nodes.
//!
//! Each layer has a plane for each block of 8×8 columns whose floors are nearly coplanar.

use super::frame::TILE_SIDE;

const BLOCK_SHIFT: i32 = 3;
const BLOCKS_PER_ROW: i32 = TILE_SIDE >> BLOCK_SHIFT;
const BLOCKS: usize = (BLOCKS_PER_ROW * BLOCKS_PER_ROW) as usize;
/// The number of blocks in a band, which has one bit for each.
const BAND: usize = u64::BITS as usize;
const SLOPE_SHIFT: i32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Plane {
    /// The height at the block's first column.
    floor: i32,
    /// Along `[x, z]`, in sixteenths of a height step for each column.
    slope: [i16; 2],
}

impl Plane {
    #[inline]
    fn floor_at(self, column: [i32; 2]) -> i32 {
        let rise =
            |axis: usize| i32::from(self.slope[axis]) * (column[axis] & ((1 << BLOCK_SHIFT) - 1));
        self.floor.wrapping_add((rise(0) + rise(1) + (1 << (SLOPE_SHIFT - 1))) >> SLOPE_SHIFT)
    }
}

/// A few rows of one layer's blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Band {
    /// A bit for each block that has a plane.
    blocks: u64,
    /// Where its planes start.
    first: u32,
    /// All its blocks have the same plane, which is stored once.
    is_uniform: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Heights {
    /// Layer by layer.
    bands: Box<[Band]>,
    planes: Box<[Plane]>,
}

/// A node, with its column counted from the tile's first.
#[derive(Clone, Copy)]
pub(super) struct Floor {
    pub layer: u32,
    pub column: [i32; 2],
    pub height: i32,
}

/// The sums of a least squares fit, with heights counted from `base`.
#[derive(Clone, Copy, Default)]
struct Sums {
    base: i32,
    count: i32,
    x: i32,
    z: i32,
    xx: i32,
    xz: i32,
    zz: i32,
    y: i64,
    xy: i64,
    zy: i64,
}

impl Sums {
    #[inline]
    fn add(&mut self, Floor { column, height, .. }: Floor) {
        self.base = if self.count == 0 { height } else { self.base };
        let ([x, z], y) = (
            column.map(|v| v & ((1 << BLOCK_SHIFT) - 1)),
            i64::from(height) - i64::from(self.base),
        );
        (self.count, self.x, self.z) = (self.count + 1, self.x + x, self.z + z);
        (self.xx, self.xz, self.zz) = (self.xx + x * x, self.xz + x * z, self.zz + z * z);
        (self.y, self.xy, self.zy) =
            (self.y + y, self.xy + i64::from(x) * y, self.zy + i64::from(z) * y);
    }

    fn plane(&self) -> Option<Plane> {
        let count = f64::from(Some(self.count).filter(|&count| count > 0)?);
        let [x, z, y] = [self.x.into(), self.z.into(), self.y as f64].map(|sum| sum / count);
        // The small term keeps the fit of a single row or node level in the other direction.
        let [xx, zz] = [(self.xx, x), (self.zz, z)]
            .map(|(sum, mean)| f64::from(sum) / count - mean * mean + 1e-6);
        let (xz, xy, zy) = (
            f64::from(self.xz) / count - x * z,
            self.xy as f64 / count - x * y,
            self.zy as f64 / count - z * y,
        );
        let slope = [xy * zz - zy * xz, zy * xx - xy * xz].map(|v| v / (xx * zz - xz * xz));
        let floor = (f64::from(self.base) + y - slope[0] * x - slope[1] * z).round() as i32;
        Some(Plane {
            floor,
            slope: slope.map(|v| (v * f64::from(1 << SLOPE_SHIFT)).round() as i16),
        })
    }
}

#[inline]
fn block_of([x, z]: [i32; 2]) -> Option<usize> {
    let is_inside = (0..TILE_SIDE).contains(&x) && (0..TILE_SIDE).contains(&z);
    is_inside.then(|| ((z >> BLOCK_SHIFT) * BLOCKS_PER_ROW + (x >> BLOCK_SHIFT)) as usize)
}

impl Heights {
    /// Fits the planes, and keeps those that are within `tolerance` height steps of all their
    /// floors.
    pub(super) fn fit(floors: &[Floor], layer_count: usize, tolerance: u32) -> Self {
        let entries = || {
            floors.iter().filter_map(|&floor| {
                Some((floor.layer as usize * BLOCKS + block_of(floor.column)?, floor))
            })
        };
        let mut sums = vec![Sums::default(); layer_count * BLOCKS];
        entries().for_each(|(entry, floor)| sums[entry].add(floor));
        let mut fitted = Vec::from_iter(sums.iter().map(Sums::plane));
        for (entry, floor) in entries() {
            fitted[entry]
                .take_if(|plane| plane.floor_at(floor.column).abs_diff(floor.height) > tolerance);
        }
        let mut planes = Vec::new();
        let bands = fitted.chunks(BAND).map(|own| {
            let blocks =
                (0..).zip(own).map(|(block, plane)| u64::from(plane.is_some()) << block).sum();
            let (first, own) = (planes.len() as u32, own.iter().flatten());
            let is_uniform = own.clone().zip(own.clone().skip(1)).all(|(one, next)| one == next);
            planes.extend(own.take(if is_uniform { 1 } else { BAND }));
            Band { blocks, first, is_uniform }
        });
        Self { bands: bands.collect(), planes: planes.into() }
    }

    /// The floor of a layer's node, if the layer has one in a column and is smooth there.
    #[inline]
    pub(super) fn floor_at(&self, layer: usize, column: [i32; 2]) -> Option<i32> {
        let entry = layer * BLOCKS + block_of(column)?;
        let (Band { blocks, first, is_uniform }, block) = (self.bands[entry / BAND], entry % BAND);
        let before = if is_uniform { 0 } else { (blocks & ((1 << block) - 1)).count_ones() };
        (blocks >> block & 1 == 1).then(|| self.planes[(first + before) as usize].floor_at(column))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.bands) + size_of_val(&*self.planes)
    }
}
