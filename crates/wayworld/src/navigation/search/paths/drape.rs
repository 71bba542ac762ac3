//! The walkable surface as triangles, for drawing.
//!
//! A polygon has heights only at its corners, and may span a hill or a stair. So it is cut in
//! halves along the lattice until each piece lies on its floors, much as Recast's detail mesh does.

use super::scene::Scene;
use crate::Result;
use crate::navigation::polygons::{BusyTiles, Tile, lerp, squared_distance, unpack};
use crate::navigation::search::{View, Walker};

/// How far a floor may lie from the plane of its piece, in cells.
const TOLERANCE_CELLS: f64 = 0.25;
/// A corner's floor is read this many cells inside its piece, clear of the column beyond the edge.
const INSET_CELLS: f64 = 0.01;

/// `[x, z]` in cells from the world's origin.
type Point = [f64; 2];

impl View {
    /// Fills `triangles` with the loaded ground on which the centre of the walker's body can be, to
    /// draw it. They are in world units and face upward. They leave out obstacles and blocks, and
    /// run through doors. It builds any polygons that are missing, so don't call it every frame.
    ///
    /// # Errors
    /// The profile is of another world.
    pub fn surface(&self, walker: Walker, triangles: &mut Vec<[[f64; 3]; 3]>) -> Result<()> {
        triangles.clear();
        Scene::with(self, walker, BusyTiles::Live, |scene, _| {
            for tile in (0..scene.tiles.len() as u32).map(|index| scene.tiles.get(index)) {
                for polygon in 0..tile.polygons.len() as u32 {
                    let edges = tile.edges_of(polygon).iter();
                    let outline = edges.map(|edge| scene.in_cells(tile.origin, unpack(edge.from)));
                    Drape { scene, tile, polygon }.lay(&Vec::from_iter(outline), triangles);
                }
            }
            Ok(())
        })
    }
}

struct Drape<'a> {
    scene: &'a Scene<'a>,
    tile: &'a Tile,
    polygon: u32,
}

impl Drape<'_> {
    /// Adds the triangles of a convex piece of the polygon.
    fn lay(&self, piece: &[Point], triangles: &mut Vec<[[f64; 3]; 3]>) {
        if piece.len() < 3 {
            return;
        }
        let middle = [0, 1].map(|axis| mean(piece.iter().map(|corner| corner[axis])));
        let corners = Vec::from_iter(piece.iter().map(|&corner| {
            let inset = (INSET_CELLS / squared_distance(corner, middle).sqrt()).min(1.0);
            let floor = self.floor_at(lerp([corner, middle], inset));
            self.scene.position(corner, floor.unwrap_or_else(|| self.nearest_floor(corner)))
        }));
        let [low, high] = cells_under(piece);
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        if high[axis] - low[axis] <= 1.0 || self.is_planar(piece, &corners) {
            let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[1], pair[0]]);
            return triangles.extend(fan);
        }
        let cut = low[axis].midpoint(high[axis]).floor();
        for side in [-1.0, 1.0] {
            self.lay(&clipped(piece, axis, cut, side), triangles);
        }
    }

    /// Whether a piece's corners, and the floors in the middles of its cells, are near one plane.
    fn is_planar(&self, piece: &[Point], corners: &[[f64; 3]]) -> bool {
        let (plane, tolerance) =
            (Plane::through(corners), TOLERANCE_CELLS * self.scene.grid().cell);
        let is_near = |point: [f64; 3]| (plane.height_under(point) - point[1]).abs() <= tolerance;
        let [low, high] = cells_under(piece);
        let middles = |axis: usize| (low[axis] as i64..high[axis] as i64).map(|v| v as f64 + 0.5);
        let mut inside = (middles(1).flat_map(|z| middles(0).map(move |x| [x, z])))
            .filter(|&point| contains(piece, point));
        corners.iter().copied().all(is_near)
            && inside
                .all(|at| self.floor_at(at).is_none_or(|y| is_near(self.scene.position(at, y))))
    }

    fn floor_at(&self, point: Point) -> Option<i32> {
        let (tiles, layer) = (self.scene.tiles, self.tile.polygon(self.polygon).layer);
        let column = tiles.frame().owner(tiles.frame().pixel_at(point));
        let is_own = |&floor: &i32| self.tile.layer_of(column.at(floor)) == layer;
        self.tile.smooth_floor(layer, column).or_else(|| tiles.floors(column).find(is_own))
    }

    /// The floor of the polygon's corner that is nearest to a point.
    fn nearest_floor(&self, point: Point) -> i32 {
        let at = self.scene.in_units(self.tile.origin, point);
        let edges = self.tile.edges_of(self.polygon).iter();
        let nearest = edges.min_by_key(|edge| squared_distance(unpack(edge.from), at).to_bits());
        nearest.map_or(0, |edge| self.tile.vertices[edge.vertex as usize].floor)
    }
}

struct Plane {
    point: [f64; 3],
    normal: [f64; 3],
}

impl Plane {
    /// The plane that best fits a polygon, by Newell's method.
    fn through(corners: &[[f64; 3]]) -> Self {
        let point = [0, 1, 2].map(|axis| mean(corners.iter().map(|corner| corner[axis])));
        let area = |u: usize, v: usize| {
            sides(corners).map(|[a, b]| (a[u] - b[u]) * (a[v] + b[v] - 2.0 * point[v])).sum()
        };
        Self { point, normal: [area(1, 2), area(2, 0), area(0, 1)] }
    }

    fn height_under(&self, [x, _, z]: [f64; 3]) -> f64 {
        let Self { point, normal } = self;
        point[1] - (normal[0] * (x - point[0]) + normal[2] * (z - point[2])) / normal[1]
    }
}

fn mean(numbers: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = numbers.len() as f64;
    numbers.sum::<f64>() / count
}

fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> {
    (0..corners.len()).map(|at| [corners[at], corners[(at + 1) % corners.len()]])
}

/// The least and the greatest corner of the whole cells that a piece touches.
fn cells_under(piece: &[Point]) -> [Point; 2] {
    let along = |axis: usize| piece.iter().map(move |corner| corner[axis]);
    [
        [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min).floor()),
        [0, 1].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max).ceil()),
    ]
}

fn contains(piece: &[Point], [x, z]: Point) -> bool {
    sides(piece).all(|[a, b]| (b[0] - a[0]) * (z - a[1]) >= (b[1] - a[1]) * (x - a[0]))
}

/// The part of a piece that is below `cut` on an axis if `side` is -1, or above it if that is 1.
fn clipped(piece: &[Point], axis: usize, cut: f64, side: f64) -> Vec<Point> {
    let mut kept = Vec::new();
    for ends in sides(piece) {
        let [from, to] = ends.map(|end| (end[axis] - cut) * side);
        if from >= 0.0 {
            kept.push(ends[0]);
        }
        if from * to < 0.0 {
            let mut crossing = lerp(ends, from / (from - to));
            crossing[axis] = cut;
            kept.push(crossing);
        }
    }
    kept
}
