//! The coordinates of tiles.
//!
//! A *pixel* is the smallest piece of ground for which the bake records whether a body fits: a
//! sample (see `graph::room`), or a whole cell for a small body on squares. A free pixel's *core*
//! is the square in it that the body's centre may use. Polygons have whole-number corners in
//! *units*, counted from their tile's first pixel.

use crate::base::space::{Column, Lattice, MAX_COORDINATE, Volume};
use crate::navigation::bake::{Layout, Width};
use crate::navigation::graph::{Room, SampleGrid};

/// The columns along a side of a tile.
pub(super) const TILE_SIDE: i32 = 128;
/// Puts the world's origin in the middle of a tile, so that tile borders miss the corridors that
/// many levels have along the axes.
const TILE_SHIFT: i32 = TILE_SIDE / 2;
/// The units across a pixel that is a whole cell. A sample has a quarter of that.
pub(crate) const CELL_UNITS: i32 = 128;
/// Half the width of the smallest core, and the least that a core keeps from its cell's side.
const MIN_INSET: i32 = 2;

/// A tile's `[x, z]` among tiles.
pub(crate) type TileKey = [i32; 2];
/// A pixel's `[x, z]` in the world.
pub(crate) type Pixel = [i64; 2];
/// A point `[x, z]` in units from a tile's origin.
pub(crate) type TilePoint = [i32; 2];

/// A [`TilePoint`] as it is stored.
pub(crate) type PackedPoint = [i16; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub samples: SampleGrid,
    /// Pixels are samples, and not cells.
    pub is_sampled: bool,
    /// The body is narrow and on hexagons, so on some nodes it fits only outside their cells.
    pub may_stand_outside: bool,
    pub(super) pixel_units: i32,
    /// Where a core starts and ends, in units from its pixel's own coordinate.
    core_start: i32,
    core_end: i32,
    pub units_per_cell: f64,
    /// How far from a point polygons can be looked for, in units: a radius, or the widest strip.
    pub near_reach: i32,
    /// How far a straightened outline may be from the traced one, in units.
    pub(super) max_cut_depth: f64,
    /// Along `[x, z]`. On hexagons they are not whole numbers.
    pixels_per_tile: [f64; 2],
}

impl Frame {
    pub(super) fn new(layout: &Layout, body: usize) -> Self {
        let (samples, fit) = (layout.samples(), layout.fits[body]);
        let is_sampled = fit.width != Width::Point || samples.lattice == Lattice::Hex;
        let (pixel_cells, pixel_units, core_start, core_end) = if is_sampled {
            (samples.spacing, CELL_UNITS / 4, -MIN_INSET, MIN_INSET)
        } else {
            let radius = (fit.radius * f64::from(CELL_UNITS)).ceil() as i32;
            let inset = radius.clamp(MIN_INSET, CELL_UNITS / 2 - 1);
            (1.0, CELL_UNITS, inset, CELL_UNITS - inset)
        };
        let units_per_cell = f64::from(pixel_units) / pixel_cells;
        let side = f64::from(TILE_SIDE) / pixel_cells;
        // Straightening leaves strips of floor outside the polygons. A small body's path from such
        // a strip would bend to enter a polygon, so for that body no strip may hold a cell's
        // centre.
        let max_cut_depth = match !is_sampled && fit.radius > 0.0 {
            true => f64::from(CELL_UNITS / 2 - core_start),
            false => 0.9 * f64::from(CELL_UNITS),
        };
        Self {
            samples,
            is_sampled,
            max_cut_depth,
            may_stand_outside: fit.width == Width::Narrow && samples.lattice == Lattice::Hex,
            pixel_units,
            core_start,
            core_end,
            units_per_cell,
            near_reach: (fit.radius * units_per_cell).max(2.0 * f64::from(CELL_UNITS)) as i32,
            pixels_per_tile: [side, side * samples.lattice.row_spacing()],
        }
    }

    pub(super) fn lattice(&self) -> Lattice {
        self.samples.lattice
    }

    /// A tile's columns. On hexagons its straight border cuts through the cells at their edge.
    pub(super) fn columns(key: TileKey) -> Volume {
        let [x, z] = key.map(|v| v * TILE_SIDE - TILE_SHIFT);
        Volume::new([x, i32::MIN, z], [x + TILE_SIDE - 1, i32::MAX, z + TILE_SIDE - 1])
    }

    /// The tiles that hold any of a box's columns.
    pub(super) fn tiles_over(volume: Volume) -> impl Iterator<Item = TileKey> {
        let (min, max) = (volume.min(), volume.max());
        let tile = |column: i32| column.saturating_add(TILE_SHIFT).div_euclid(TILE_SIDE);
        let tiles = move |min: i32, max: i32| tile(min)..=tile(max);
        tiles(min.z, max.z).flat_map(move |z| tiles(min.x, max.x).map(move |x| [x, z]))
    }

    #[inline]
    pub(super) fn first_pixel(&self, key: TileKey) -> Pixel {
        [0, 1].map(|axis| floor((f64::from(key[axis]) - 0.5) * self.pixels_per_tile[axis]))
    }

    /// The tile that holds a point in units from the world's origin, unless that is out of range.
    #[inline]
    pub(crate) fn tile_at(&self, [x, z]: [f64; 2]) -> Option<TileKey> {
        let limit = f64::from(MAX_COORDINATE) * self.units_per_cell;
        (x.abs() < limit && z.abs() < limit).then(|| [self.tile_along(0, x), self.tile_along(1, z)])
    }

    #[inline(always)]
    fn tile_along(&self, axis: usize, units: f64) -> i32 {
        let units = floor(units) - i64::from(self.core_start);
        if self.lattice() == Lattice::Square {
            return (units + i64::from(TILE_SHIFT * CELL_UNITS))
                .div_euclid((TILE_SIDE * CELL_UNITS).into()) as i32;
        }
        // The last tile whose first pixel, which is rounded down, is at most this one.
        let next_pixel = units.div_euclid(self.pixel_units.into()) + 1;
        (-floor(-0.5 - next_pixel as f64 / self.pixels_per_tile[axis]) - 1) as i32
    }

    /// The column that holds a point in cells.
    #[inline]
    pub(crate) fn column_at(&self, point @ [x, z]: [f64; 2]) -> Column {
        match self.lattice() {
            Lattice::Square => Column::new(floor(x) as i32, floor(z) as i32),
            Lattice::Hex => Lattice::Hex.column_at(point),
        }
    }

    /// The pixel that holds a point in cells.
    #[inline]
    pub(crate) fn pixel_at(&self, point: [f64; 2]) -> Pixel {
        if self.is_sampled {
            self.samples.nearest(point)
        } else {
            [floor(point[0]), floor(point[1])]
        }
    }

    /// In cells.
    pub(crate) fn pixel_center(&self, pixel: Pixel) -> [f64; 2] {
        if self.is_sampled { self.samples.point(pixel) } else { pixel.map(|v| v as f64 + 0.5) }
    }

    /// In cells.
    pub(crate) fn pixel_width(&self) -> f64 {
        f64::from(self.pixel_units) / self.units_per_cell
    }

    #[inline]
    pub(crate) fn owner(&self, pixel @ [x, z]: Pixel) -> Column {
        if self.is_sampled { self.samples.owner(pixel) } else { Column::new(x as i32, z as i32) }
    }

    /// Whether the body fits at a pixel of this column.
    #[inline]
    pub(crate) fn is_free(&self, column: Column, room: Room, pixel: Pixel) -> bool {
        room == Room::ALL || self.samples.placed(column, room).has(pixel)
    }

    /// Whether the body fits on a node only at the pixels of other cells.
    pub(crate) fn stands_outside(&self, column: Column, room: Room) -> bool {
        self.may_stand_outside && room != Room::ALL && room.0 & self.samples.owned(column).0 == 0
    }

    /// A room without the samples that belong to other cells. If none is left, as can happen for a
    /// narrow body, it is the cell's centre.
    pub(super) fn within_hexagon(&self, column: Column, room: Room) -> Room {
        let own = Room(room.0 & self.samples.owned(column).0);
        let center = || Room(self.samples.placed(column, own).bit(self.stance(column, Room::ALL)));
        if own == Room::NONE { center() } else { own }
    }

    /// The pixel at which a body stands on a node.
    pub(super) fn stance(&self, column: Column, room: Room) -> Pixel {
        self.pixel_at(self.samples.stance(column, room))
    }

    /// The middle of the core of a pixel that is counted from its tile's first.
    pub(super) fn core_center(&self, pixel: [i32; 2]) -> TilePoint {
        pixel.map(|v| v * self.pixel_units + (self.core_start + self.core_end) / 2)
    }

    /// The pixel whose core is nearest to a point, counted from the tile's first.
    pub(super) fn pixel_of(&self, point: TilePoint) -> [i32; 2] {
        let start = (self.core_start + self.core_end - self.pixel_units) / 2;
        point.map(|v| (v - start).div_euclid(self.pixel_units))
    }

    /// Where a row or column of *subpixels* starts. Even ones are cores, and odd ones lie between.
    #[inline]
    pub(super) fn subpixel_start(&self, index: i32) -> i32 {
        (index >> 1) * self.pixel_units
            + if index & 1 == 0 { self.core_start } else { self.core_end }
    }
}

/// `f64::floor` is a library call on baseline x86-64.
#[inline]
pub(crate) fn floor(value: f64) -> i64 {
    value as i64 - i64::from((value as i64 as f64) > value)
}

/// Twice the area of a triangle: positive if `point` is on the left of the line from `from` to
/// `to`, where left is the turn from +X to +Z.
#[inline]
pub(super) fn turn(from: TilePoint, to: TilePoint, point: TilePoint) -> i64 {
    let apart = |end: TilePoint| [0, 1].map(|axis| i64::from(end[axis] - from[axis]));
    let ([x, z], [other_x, other_z]) = (apart(to), apart(point));
    x * other_z - z * other_x
}
