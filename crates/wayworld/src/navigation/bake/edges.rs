//! The walls and ledges at the rim of a floor, as line segments.
//!
//! An open span is on the *rim* if a column beside it can't be reached by level steps. On a mesh,
//! the walls are then those parts of the triangles in such a column that are above the body's climb
//! and below its head. The ledges are the edges of walkable triangles beyond which no floor goes on.
//! On other levels, and where a mesh has been edited, the side of the column stands for either.

use super::open_spans::OpenSpans;
use super::solids::{Solids, patch_of};
use super::{Fit, Layout, Window};
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Direction, Lattice};
use crate::level::terrain::{Face, Triangle};

/// A wall that lies exactly between two columns is looked for in both. In cells, as are the next.
const OVERLAP: f64 = 0.004;
/// How far beyond the edge of a floor another is looked for. The second bridges cracks and bevels.
const PROBES: [f64; 2] = [0.02, 0.5];
/// The longest part of an edge that one probe decides.
const PROBE_SPACING: f64 = 0.25;
/// Heights are rounded up by as much as one step, which comparisons with triangles must forgive.
const STEP_SLACK: f64 = 1.0;

/// X and Z are in cells of the base grid, and Y in height steps.
type Point = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Edge {
    /// Each as `[x, z]`, in cells from the centre of the rim's column.
    pub ends: [[f32; 2]; 2],
    pub is_wall: bool,
}

/// A face on the base grid.
#[derive(Clone, Copy)]
struct Shape {
    corners: Triangle,
    bounds: Bounds,
    is_floor: bool,
    /// Whether its material can be stood on, however steep it is.
    is_walkable: bool,
    is_upright: bool,
}

#[derive(Clone, Copy)]
struct Bounds {
    min: Point,
    max: Point,
}

impl Bounds {
    fn of_column(column: Column, grown_by: f64, [bottom, top]: [f64; 2]) -> Self {
        let [x, z] = [column.x, column.z].map(f64::from);
        Self {
            min: [x - grown_by, bottom, z - grown_by],
            max: [x + 1.0 + grown_by, top, z + 1.0 + grown_by],
        }
    }

    #[inline]
    fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

pub(super) struct EdgeFinder<'a> {
    open: &'a OpenSpans,
    solids: &'a Solids,
    layout: &'a Layout,
    /// The faces of each patch that has been needed.
    shapes: FastMap<Column, Vec<Shape>>,
    /// The walkable triangles near the rim, each turning anticlockwise in `[x, z]`.
    floors: Vec<Triangle>,
    /// Their edges, sorted, as the bits of both ends.
    floor_edges: Vec<[[u64; 3]; 2]>,
    polygon: [Vec<Point>; 2],
    /// The centre of the rim's column, and its floor.
    origin: Point,
    /// What the last call of [`find`](Self::find) found.
    pub edges: Vec<Edge>,
}

impl<'a> EdgeFinder<'a> {
    pub(super) fn new(open: &'a OpenSpans, solids: &'a Solids, layout: &'a Layout) -> Self {
        let (shapes, floors, floor_edges, polygon, origin, edges) = Default::default();
        Self { open, solids, layout, shapes, floors, floor_edges, polygon, origin, edges }
    }

    /// Finds the edges beside an open span. Returns whether it is on the rim.
    pub(super) fn find(&mut self, column: Column, span: usize) -> bool {
        let (open, lattice) = (self.open, self.open.lattice);
        // Only squares meet at a corner alone.
        let beside =
            lattice.directions().filter(|way| lattice == Lattice::Square || !way.is_long());
        let blocked = beside.filter(|&way| open.level_neighbor(span, way).is_none());
        let blocked: u16 = blocked.map(Direction::bit).sum();
        self.edges.clear();
        self.floors.clear();
        if blocked == 0 {
            return false;
        }
        let [x, z] = lattice.center(column);
        self.origin = [x, open.spans[span].floor.into(), z];
        let is_drawn = self.is_drawn(column);
        if is_drawn {
            self.gather_floors(column);
            self.find_ledges(column);
        }
        for way in Direction::each(blocked) {
            let beside = lattice.neighbor(column, way);
            let is_hidden = |flank: &Direction| blocked & flank.bit() != 0;
            // A column past a corner is dealt with by the open span at its side, if there is one.
            if way.is_long() && !lattice.flanks(way).iter().all(is_hidden) {
                continue;
            }
            if is_drawn && self.is_drawn(beside) {
                self.find_walls(beside);
                self.find_ledges(beside);
            } else if !way.is_long() {
                self.add_side(beside, way);
            }
        }
        self.edges.sort_unstable_by(|a, b| a.partial_cmp(b).expect("corners are finite"));
        self.edges.dedup();
        true
    }

    /// Whether a floor is under a point near the last rim, given from its centre in cells.
    pub(super) fn has_floor_at(&self, [x, z]: [f32; 2]) -> bool {
        let [x, z] = [self.origin[0] + f64::from(x), self.origin[2] + f64::from(z)];
        self.floors.is_empty() || self.is_supported([x, self.origin[1], z])
    }

    /// Whether faces describe a column.
    fn is_drawn(&self, column: Column) -> bool {
        self.layout.terrain.is_mesh()
            && self.solids.faces(column).is_some_and(|faces| {
                !faces.is_edited([column.x, column.z])
                    && (!faces.list.is_empty() || self.solids.column(column).is_empty())
            })
    }

    fn add_side(&mut self, beside: Column, way: Direction) {
        let (floor, fit) = (self.origin[1] as i32, &self.open.fit);
        let mut solids = self.solids.column(beside).iter();
        let is_wall = solids.any(|solid| solid.top > floor && solid.bottom < floor + fit.height);
        let corners = self.open.lattice.corners();
        let ends = [corners.len() - 1, 0].map(|at| corners[(way.index() / 2 + at) % corners.len()]);
        self.edges.push(Edge { ends: ends.map(|end| end.map(|v| v as f32)), is_wall });
    }

    fn add(&mut self, ends: [Point; 2], is_wall: bool) {
        let [from, to] = ends.map(|end| [0, 2].map(|axis| (end[axis] - self.origin[axis]) as f32));
        self.edges.push(Edge { ends: if from < to { [from, to] } else { [to, from] }, is_wall });
    }

    /// Takes the shapes of a column's patch out of the cache, to which the caller returns them.
    fn take_shapes(&mut self, column: Column) -> Vec<Shape> {
        self.shapes.remove(&patch_of(column)).unwrap_or_else(|| {
            let faces = self.solids.faces(column).into_iter().flat_map(|faces| &faces.list);
            faces.map(|face| shape_of(face, self.layout, &self.open.fit)).collect()
        })
    }

    fn find_walls(&mut self, column: Column) {
        let (floor, fit) = (self.origin[1], self.open.fit);
        let top = floor + f64::from(fit.height) - 2.0 * STEP_SLACK;
        let above_climb =
            Bounds::of_column(column, OVERLAP, [floor + f64::from(fit.climb) + 0.1, top]);
        // What can't be stood on is in the way however low it is.
        let above_floor = Bounds::of_column(column, OVERLAP, [floor - 1.5 * STEP_SLACK, top]);
        let shapes = self.take_shapes(column);
        for shape in &shapes {
            let bounds = if shape.is_walkable { &above_climb } else { &above_floor };
            if !shape.bounds.overlaps(bounds) {
                continue;
            }
            let [mut polygon, mut spare] = std::mem::take(&mut self.polygon);
            polygon.clear();
            polygon.extend(shape.corners);
            clip(&mut polygon, &mut spare, bounds);
            if shape.is_upright {
                longest_chord(&polygon).into_iter().for_each(|ends| self.add(ends, true));
            } else {
                let next = polygon.iter().cycle().skip(1);
                polygon.iter().zip(next).for_each(|(&from, &to)| self.add([from, to], true));
            }
            self.polygon = [polygon, spare];
        }
        self.shapes.insert(patch_of(column), shapes);
    }

    fn gather_floors(&mut self, column: Column) {
        let reach = 2.0 * (f64::from(self.open.fit.climb) + STEP_SLACK);
        let heights = [self.origin[1] - reach, self.origin[1] + reach];
        let near = Bounds::of_column(column, 1.0 + PROBES[1], heights);
        let around = Window::square(column, 1).grown(2);
        let [min, max] = [around.min, around.max].map(patch_of);
        for patch in (Window { min, max }).volume().columns() {
            let shapes = self.take_shapes(Column::new(patch.x << 4, patch.z << 4));
            let floors =
                shapes.iter().filter(|shape| shape.is_floor && shape.bounds.overlaps(&near));
            self.floors.extend(floors.map(|shape| shape.corners));
            self.shapes.insert(patch, shapes);
        }
        self.floor_edges.clear();
        for corners in &self.floors {
            let [a, b, c] = corners.map(|corner| corner.map(f64::to_bits));
            self.floor_edges.extend([[a, b], [b, c], [c, a]]);
        }
        self.floor_edges.sort_unstable();
        self.floor_edges.dedup();
    }

    fn find_ledges(&mut self, column: Column) {
        let reach = f64::from(self.open.fit.climb) + STEP_SLACK;
        let bounds =
            Bounds::of_column(column, OVERLAP, [self.origin[1] - reach, self.origin[1] + reach]);
        for index in 0..self.floor_edges.len() {
            let [from, to] = self.floor_edges[index];
            let point =
                |[x, y, z]: [u64; 3]| [f64::from_bits(x), f64::from_bits(y), f64::from_bits(z)];
            let Some([start, end]) = clip_segment([point(from), point(to)], &bounds) else {
                continue;
            };
            // Another floor that has the same edge goes on from it.
            if self.floor_edges.binary_search(&[to, from]).is_ok() {
                continue;
            }
            let [dx, dz] = [0, 2].map(|axis| end[axis] - start[axis]);
            let length = (dx * dx + dz * dz).sqrt();
            let (parts, outward) = ((length / PROBE_SPACING).ceil(), [dz / length, -dx / length]);
            let mut bare_from = None;
            for part in 0..=parts as u32 {
                let [x, y, z] = between(start, end, (f64::from(part) + 0.5) / parts);
                let is_beyond =
                    |by: &f64| self.is_supported([x + by * outward[0], y, z + by * outward[1]]);
                let is_bare = f64::from(part) < parts && !PROBES.iter().any(is_beyond);
                let here = between(start, end, f64::from(part) / parts.max(1.0));
                match (bare_from, is_bare) {
                    (None, true) => bare_from = Some(here),
                    (Some(from), false) => {
                        self.add([from, here], false);
                        bare_from = None;
                    }
                    _ => {}
                }
            }
        }
    }

    /// Whether a floor is within the body's climb of a point, or of the rim's own height there.
    fn is_supported(&self, [x, y, z]: Point) -> bool {
        let climb = f64::from(self.open.fit.climb) + STEP_SLACK;
        self.floors.iter().any(|&[a, b, c]| {
            let area = |p: Point, q: Point| (p[0] - x) * (q[2] - z) - (p[2] - z) * (q[0] - x);
            let weights = [area(b, c), area(c, a), area(a, b)];
            let whole: f64 = weights.iter().sum();
            let height = (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / whole;
            weights.iter().all(|&weight| weight >= 0.0)
                && (height - y).abs().min((height - self.origin[1]).abs()) <= climb
        })
    }
}

fn shape_of(face: &Face, layout: &Layout, fit: &Fit) -> Shape {
    let [a, mut b, mut c] = face.triangle(layout.base_scale);
    let turn = (b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0]);
    if turn < 0.0 {
        (b, c) = (c, b);
    }
    let [min, max] =
        [f64::min, f64::max].map(|pick| [0, 1, 2].map(|i| pick(pick(a[i], b[i]), c[i])));
    let material = layout.terrain.palette().material(face.material);
    let is_walkable = material.is_some_and(|material| material.is_walkable());
    // Twice its area over its extent is about its thickness, seen from above.
    let is_upright = turn.abs() <= 2.0 * OVERLAP * (max[0] - min[0] + max[2] - min[2]);
    let is_floor = is_walkable && face.slope <= fit.slope && !is_upright;
    Shape { corners: [a, b, c], bounds: Bounds { min, max }, is_floor, is_walkable, is_upright }
}

fn between(from: Point, to: Point, part: f64) -> Point {
    [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * part)
}

/// Cuts a convex polygon down to a box, by Sutherland and Hodgman's method.
fn clip(polygon: &mut Vec<Point>, spare: &mut Vec<Point>, bounds: &Bounds) {
    for axis in [0, 2, 1] {
        for (limit, sign) in [(bounds.min[axis], 1.0), (bounds.max[axis], -1.0)] {
            let depth = |point: &Point| (point[axis] - limit) * sign;
            let Some(mut from) = polygon.last() else { return };
            spare.clear();
            for to in polygon.iter() {
                if (depth(from) < 0.0) != (depth(to) < 0.0) {
                    spare.push(between(*from, *to, depth(from) / (depth(from) - depth(to))));
                }
                spare.extend((depth(to) >= 0.0).then_some(to));
                from = to;
            }
            std::mem::swap(polygon, spare);
        }
    }
}

/// The part of a segment in a box, by Liang and Barsky's method.
fn clip_segment([from, to]: [Point; 2], bounds: &Bounds) -> Option<[Point; 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in [0, 2, 1] {
        let ([min, max], run) = ([bounds.min[axis], bounds.max[axis]], to[axis] - from[axis]);
        if from[axis].max(to[axis]) < min || from[axis].min(to[axis]) > max {
            return None;
        } else if run != 0.0 {
            let [a, b] = [min, max].map(|limit| (limit - from[axis]) / run);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    (enter < leave).then(|| [enter, leave].map(|part| between(from, to, part)))
}

/// The two ends of an upright polygon, seen from above.
fn longest_chord(polygon: &[Point]) -> Option<[Point; 2]> {
    let farthest = |from: Point| {
        let gap = |to: &&Point| (to[0] - from[0]).powi(2) + (to[2] - from[2]).powi(2);
        polygon.iter().max_by(|a, b| gap(a).total_cmp(&gap(b))).copied()
    };
    let end = farthest(*polygon.first()?)?;
    Some([end, farthest(end)?])
}
