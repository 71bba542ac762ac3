//! From a map's pixels to its tiles.
//!
//! Shapes are worked on in axial coordinates, where the middles of tiles are the whole numbers
//! and a step is the same everywhere, whatever the map's orientation.

use wayworld::Result;
use wayworld::space::{Column, Lattice};
use wayworld::terrain::{Stagger, TileLayout};

use super::xml::Element;

pub(super) type Point = [f64; 2];
/// The middle of a tile, in axial coordinates.
pub(super) type Cell = [i32; 2];

pub(super) struct Plane {
    pub layout: TileLayout,
    /// A tile's width and height in pixels.
    pub tile: Point,
    pub is_isometric: bool,
    /// On an oblique map, how far a pixel is moved along each axis for each one along the other.
    shear: Point,
    /// The pixel at the middle of cell (0, 0).
    origin: Point,
    /// The pixels in a step along each axis.
    steps: [Point; 2],
}

impl Plane {
    pub(super) fn new(map: Element<'_>) -> Result<Self> {
        let sides: [u16; 2] = [map.required("tilewidth")?, map.required("tileheight")?];
        if sides.contains(&0) {
            return Err(map.error("a tile's width and height must be above 0"));
        }
        let (tile @ [width, height], layout) = (sides.map(f64::from), layout(map)?);
        let is_isometric =
            map.get("orientation").is_some_and(|o| o.eq_ignore_ascii_case("isometric"));
        let is_hex = layout.lattice() == Some(Lattice::Hex);
        let side = f64::from(map.whole::<u16>("hexsidelength")?.filter(|_| is_hex).unwrap_or(0));
        let is_oblique = map.get("orientation").is_some_and(|o| o.eq_ignore_ascii_case("oblique"));
        let skew = if is_oblique { map.pair(["skewx", "skewy"])? } else { [0.0; 2] };
        let shear = [skew[0] / height, skew[1] / width];
        if (1.0 - shear[0] * shear[1]).abs() < 1e-6 || shear.iter().any(|v| v.abs() > 1e3) {
            return Err(map.error("the skew flattens its tiles"));
        }
        let middle = |[x, y]: [i32; 2]| {
            let (TileLayout::Diamonds(stagger) | TileLayout::Hexagons(stagger)) = layout else {
                let [x, y] = [x, y].map(f64::from);
                return match is_isometric {
                    true => [(x - y) * width / 2.0, (x + y + 1.0) * height / 2.0],
                    false => sheared([(x + 0.5) * width, (y + 0.5) * height], shear),
                };
            };
            let shifts_odd = matches!(stagger, Stagger::OddRows | Stagger::OddColumns);
            let shift = |line: i32| if (line & 1 == 1) == shifts_odd { 1.0 } else { 0.5 };
            let across = |line: i32, size: f64| {
                f64::from(line) * (((size - side) / 2.0).floor() + side).max(0.5) + size / 2.0
            };
            match layout.is_transposed() {
                true => [across(x, width), (f64::from(y) + shift(x)) * height],
                false => [(f64::from(x) + shift(y)) * width, across(y, height)],
            }
        };
        let [origin, x, z] =
            [[0, 0], [1, 0], [0, 1]].map(|[x, z]| middle(layout.tile(Column::new(x, z))));
        let steps = [x, z].map(|to| [to[0] - origin[0], to[1] - origin[1]]);
        Ok(Self { layout, tile, is_isometric, shear, origin, steps })
    }

    pub(super) fn is_hex(&self) -> bool {
        self.layout.lattice() == Some(Lattice::Hex)
    }

    /// Converts an object's coordinates to screen pixels. An isometric map stores them along its
    /// own axes, and an oblique one without its skew.
    pub(super) fn on_screen(&self, point: Point) -> Point {
        if self.is_isometric {
            from_isometric(point, self.tile)
        } else {
            sheared(point, self.shear)
        }
    }

    /// Where the bottom left corner of a tile's image is, in pixels from the middle of its cell.
    pub(super) fn image_corner(&self) -> Point {
        sheared([-self.tile[0] / 2.0, self.tile[1] / 2.0], self.shear)
    }

    pub(super) fn pixel_offset(&self, cells: Cell) -> Point {
        let ([a, b], [q, r]) = (self.steps, cells.map(f64::from));
        [0, 1].map(|axis| q * a[axis] + r * b[axis])
    }

    pub(super) fn axial(&self, pixel: Point) -> Point {
        self.axial_offset([pixel[0] - self.origin[0], pixel[1] - self.origin[1]])
    }

    pub(super) fn axial_offset(&self, [x, y]: Point) -> Point {
        let [a, b] = self.steps;
        let area = a[0] * b[1] - a[1] * b[0];
        [(x * b[1] - y * b[0]) / area, (y * a[0] - x * a[1]) / area]
    }

    pub(super) fn cell_of(&self, tile: [i32; 2]) -> Cell {
        let Column { x, z } = self.layout.column(tile);
        [if self.is_hex() { x - (z >> 1) } else { x }, z]
    }

    pub(super) fn column(&self, [q, r]: Cell) -> Column {
        Column::new(if self.is_hex() { q.saturating_add(r >> 1) } else { q }, r)
    }

    /// The cell whose middle is nearest.
    pub(super) fn cell_at(&self, [q, r]: Point) -> Cell {
        let skew = if self.is_hex() { 1.0 } else { 0.0 };
        let distance =
            |[x, y]: Point| (x - q) * (x - q) + (y - r) * (y - r) + skew * (x - q) * (y - r);
        let around =
            [[1., 1.], [0., 1.], [1., 0.], [0., 0.]].map(|[x, y]| [q.floor() + x, r.floor() + y]);
        let nearest = around.into_iter().min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        nearest.unwrap_or_default().map(|v| v as i32)
    }
}

/// From a point along the axes of an isometric grid, where a cell is as long as it is high, to
/// pixels from the top corner of the first cell.
pub(super) fn from_isometric([x, y]: Point, [width, height]: Point) -> Point {
    [(x - y) * width / (2.0 * height), (x + y) / 2.0]
}

fn sheared([x, y]: Point, shear: Point) -> Point {
    [x + y * shear[0], y + x * shear[1]]
}

fn layout(map: Element<'_>) -> Result<TileLayout> {
    let word = |name, usual: &str| map.get(name).unwrap_or(usual).to_lowercase();
    let stagger = || match (&*word("staggeraxis", "y"), &*word("staggerindex", "odd")) {
        ("y", "odd") => Ok(Stagger::OddRows),
        ("y", "even") => Ok(Stagger::EvenRows),
        ("x", "odd") => Ok(Stagger::OddColumns),
        ("x", "even") => Ok(Stagger::EvenColumns),
        _ => Err(map.error("the stagger axis is `x` or `y`, and its index `odd` or `even`")),
    };
    match &*word("orientation", "orthogonal") {
        "orthogonal" | "isometric" | "oblique" => Ok(TileLayout::Plain),
        "staggered" => stagger().map(TileLayout::Diamonds),
        "hexagonal" => stagger().map(TileLayout::Hexagons),
        other => Err(map.error(format!(
            "the orientation is `{other:.24}`, not orthogonal, isometric, oblique, staggered or hexagonal"
        ))),
    }
}
