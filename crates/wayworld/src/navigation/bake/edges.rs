//! The walls and ledges at the rim of a floor, as line segments.
//!
//! An open span is on the *rim* if a column beside it can't be reached by level steps. On a mesh,
//! the walls are then those parts of the triangles in such a column that are above the body's climb
//! and below its head. The ledges are the edges of walkable triangles beyond which no floor goes on.
//! On other levels, and where a mesh has been edited, the side of the column stands for either.

use super::Window;
use super::open_spans::OpenSpans;
use super::shapes::{Bounds, OVERLAP, PatchShapes, Point, Shapes, edges_of};
use super::solids::{Solids, patch_of};
use crate::base::space::rounding::ceil;
use crate::base::space::{Column, Direction, Lattice};
use crate::level::terrain::Triangle;

/// The distances, in cells, at which to probe for more floor beyond a floor's edge. The second
/// bridges cracks and bevels.
const PROBES: [f64; 2] = [0.02, 0.5];
/// The longest part of an edge that one probe decides, in cells.
const PROBE_SPACING: f64 = 0.25;
/// Tolerance for comparing a floor with a triangle, since floors are rounded up by as much as one
/// height step.
const STEP_SLACK: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    /// Each as `[x, z]`, in cells from the centre of the rim's column.
    pub ends: [[f32; 2]; 2],
    pub is_wall: bool,
}

pub(super) struct EdgeFinder<'a> {
    open: &'a OpenSpans,
    solids: &'a Solids,
    shapes: &'a Shapes<'a>,
    /// Whether [`has_floor_at`](Self::has_floor_at) will be asked.
    needs_floors: bool,
    /// The walkable triangles near the rim, each turning anticlockwise in `[x, z]`. They are gathered
    /// only if they are needed.
    floors: Vec<&'a Triangle>,
    /// The edges of `floors` that no two triangles share.
    open_edges: Vec<[Point; 2]>,
    polygon: [Vec<Point>; 2],
    /// The centre of the rim's column, and its floor.
    origin: Point,
    /// What the last call of [`find`](Self::find) found.
    pub edges: Vec<Edge>,
}

impl<'a> EdgeFinder<'a> {
    pub(super) fn new(
        open: &'a OpenSpans,
        solids: &'a Solids,
        shapes: &'a Shapes<'a>,
        needs_floors: bool,
    ) -> Self {
        let (floors, open_edges, polygon, origin, edges) = Default::default();
        Self { open, solids, shapes, needs_floors, floors, open_edges, polygon, origin, edges }
    }

    /// Finds the edges beside an open span. Returns whether it is on the rim.
    pub(super) fn find(&mut self, column: Column, span: usize) -> bool {
        let (open, lattice, blocked) = (self.open, self.open.lattice, self.blocked_ways(span));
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
            self.find_inner_ledges(column, span);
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
        true
    }

    /// A bit for each direction in which an open span has no level neighbour.
    fn blocked_ways(&self, span: usize) -> u16 {
        let (open, lattice) = (self.open, self.open.lattice);
        // Diagonals matter only on squares, where two cells can touch at just a corner.
        let beside =
            lattice.directions().filter(|way| lattice == Lattice::Square || !way.is_long());
        beside.filter(|&way| open.level_neighbor(span, way).is_none()).map(Direction::bit).sum()
    }

    /// Finds the ledges in the columns beside a rim that are not on the rim themselves. The tip of
    /// an inside corner can lie there, since every cell around it touches the floor.
    fn find_inner_ledges(&mut self, column: Column, span: usize) {
        if self.open_edges.is_empty() {
            return;
        }
        for way in self.open.short_directions() {
            let (beside, next) =
                (self.open.lattice.neighbor(column, way), self.open.level_step(span, way));
            if next.is_some_and(|next| self.blocked_ways(next) == 0) && self.is_drawn(beside) {
                self.find_ledges(beside);
            }
        }
    }

    /// Whether a floor is under a point near the last rim, given from its centre in cells.
    pub(super) fn has_floor_at(&self, [x, z]: [f32; 2]) -> bool {
        let [x, z] = [self.origin[0] + f64::from(x), self.origin[2] + f64::from(z)];
        self.floors.is_empty() || self.is_supported([x, self.origin[1], z])
    }

    /// Whether a column's geometry comes from mesh triangles, rather than from voxels or edits.
    fn is_drawn(&self, column: Column) -> bool {
        self.shapes.layout.terrain.is_mesh()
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

    fn find_walls(&mut self, column: Column) {
        let (floor, fit) = (self.origin[1], self.open.fit);
        let top = floor + f64::from(fit.height) - 2.0 * STEP_SLACK;
        let above_climb =
            Bounds::of_column(column, OVERLAP, [floor + f64::from(fit.climb) + 0.1, top]);
        // A face of unwalkable material is in the way however low it is.
        let above_floor = Bounds::of_column(column, OVERLAP, [floor - 1.5 * STEP_SLACK, top]);
        let Some(patch) = self.shapes.around(column) else { return };
        patch.shapes.each_near(&above_floor, |shape| {
            let bounds = if shape.is_walkable { &above_climb } else { &above_floor };
            if !shape.bounds.overlaps(bounds) {
                return;
            }
            let [mut polygon, mut spare] = std::mem::take(&mut self.polygon);
            polygon.clear();
            polygon.extend(shape.corners);
            clip(&mut polygon, &mut spare, &shape.bounds, bounds);
            if shape.is_upright {
                longest_chord(&polygon).into_iter().for_each(|ends| self.add(ends, true));
            } else {
                let next = polygon.iter().cycle().skip(1);
                polygon.iter().zip(next).for_each(|(&from, &to)| self.add([from, to], true));
            }
            self.polygon = [polygon, spare];
        });
    }

    fn gather_floors(&mut self, column: Column) {
        let reach = 2.0 * (f64::from(self.open.fit.climb) + STEP_SLACK);
        let heights = [self.origin[1] - reach, self.origin[1] + reach];
        let around = Window::square(column, 1).grown(2);
        let ([min, max], shapes) = ([around.min, around.max].map(patch_of), self.shapes);
        let each_patch = |visit: &mut dyn FnMut(&'a PatchShapes)| {
            for z in min.z..max.z + 1 {
                let row = (min.x..max.x + 1).map(|x| Column::new(x << 4, z << 4));
                row.filter_map(|column| shapes.around(column)).for_each(&mut *visit);
            }
        };
        let beside = Bounds::of_column(column, 1.0 + OVERLAP, heights);
        self.open_edges.clear();
        each_patch(&mut |patch| {
            patch.open_edges.each_near(&beside, |ends| {
                if beside.may_meet(ends) {
                    self.open_edges.push(*ends);
                }
            });
        });
        if self.open_edges.is_empty() && !self.needs_floors {
            return;
        }
        let near = Bounds::of_column(column, 1.0 + PROBES[1], heights);
        each_patch(&mut |patch| {
            patch.shapes.each_near(&near, |shape| {
                if shape.is_floor && shape.bounds.overlaps(&near) {
                    self.floors.push(&shape.corners);
                }
            });
        });
        if min != max {
            // The triangle across an open edge may be listed only in the next patch.
            let goes_on = |edge| self.floors.iter().any(|floor| edges_of(floor).contains(&edge));
            self.open_edges.retain(|&[from, to]| !goes_on([to, from]));
            self.open_edges.sort_unstable_by(|a, b| a.partial_cmp(b).expect("corners are finite"));
            self.open_edges.dedup();
        }
    }

    fn find_ledges(&mut self, column: Column) {
        let reach = f64::from(self.open.fit.climb) + STEP_SLACK;
        let bounds =
            Bounds::of_column(column, OVERLAP, [self.origin[1] - reach, self.origin[1] + reach]);
        for index in 0..self.open_edges.len() {
            let Some([start, end]) = clip_segment(self.open_edges[index], &bounds) else {
                continue;
            };
            let [dx, dz] = [0, 2].map(|axis| end[axis] - start[axis]);
            let length = (dx * dx + dz * dz).sqrt();
            let (parts, outward) =
                (f64::from(ceil(length / PROBE_SPACING)), [dz / length, -dx / length]);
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

    /// Whether a floor triangle lies over or under a point, within the body's climb of either the
    /// point's height or the rim's.
    fn is_supported(&self, [x, y, z]: Point) -> bool {
        let climb = f64::from(self.open.fit.climb) + STEP_SLACK;
        self.floors.iter().any(|&&[a, b, c]| {
            let area = |p: Point, q: Point| (p[0] - x) * (q[2] - z) - (p[2] - z) * (q[0] - x);
            let weights = [area(b, c), area(c, a), area(a, b)];
            (weights[0] >= 0.0) & (weights[1] >= 0.0) & (weights[2] >= 0.0) && {
                let whole: f64 = weights.iter().sum();
                let height = (weights[0] * a[1] + weights[1] * b[1] + weights[2] * c[1]) / whole;
                (height - y).abs().min((height - self.origin[1]).abs()) <= climb
            }
        })
    }
}

fn between(from: Point, to: Point, part: f64) -> Point {
    [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * part)
}

/// Cuts a convex polygon that lies within `own` down to a box, by Sutherland and Hodgman's method.
fn clip(polygon: &mut Vec<Point>, spare: &mut Vec<Point>, own: &Bounds, bounds: &Bounds) {
    for axis in [0, 2, 1] {
        for (limit, sign) in [(bounds.min[axis], 1.0), (bounds.max[axis], -1.0)] {
            let depth = |point: &Point| (point[axis] - limit) * sign;
            if depth(&own.min) >= 0.0 && depth(&own.max) >= 0.0 {
                continue;
            }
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
#[inline]
fn clip_segment([from, to]: [Point; 2], bounds: &Bounds) -> Option<[Point; 2]> {
    if !bounds.may_meet(&[from, to]) {
        return None;
    }
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for axis in [0, 2, 1] {
        let ([min, max], run) = ([bounds.min[axis], bounds.max[axis]], to[axis] - from[axis]);
        if run != 0.0 {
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
