//! Straightens one layer's outlines, which are traced as staircases.
//!
//! A wall moves only into free space, so a polygon never covers ground that the body can't use.
//! First corners that point into the wall are cut off. Then pairs of corners that point into free
//! space are fused into one, which squares off the arcs that a body's radius leaves. A boundary
//! between two costs moves only into the cheaper ground, and that of a door stays as it is.
//!
//! No move may touch another outline or a point that has to be kept, so no gap ever closes.

use super::classes::Classes;
use super::outline::{Across, CLASS_EDGE_UNITS, Chain, Corner};
use crate::base::space::hash::{FastMap, FastSet};
use crate::navigation::polygons::frame::{CELL_UNITS, Frame, TilePoint, turn};
use crate::navigation::polygons::tile::{nearest_on_segment, squared_distance};

/// How far fusing may push a corner out, in units.
const MAX_BULGE: f64 = 0.9 * CELL_UNITS as f64;
/// Points are sorted into squares of `1 << BUCKET_SHIFT` units.
const BUCKET_SHIFT: i32 = 9;

/// How a chain may change.
#[derive(Clone, Copy, PartialEq)]
enum Freedom {
    Fixed,
    IntoFreeSpace,
    /// Between two costs.
    IntoCheaper {
        is_left_dearer: bool,
    },
}

struct Point {
    corner: Corner,
    /// The neighbours that have not been removed. At the end of a chain, the point itself.
    previous: usize,
    next: usize,
    /// Its chain's first point, and one past its last.
    chain_start: usize,
    chain_end: usize,
    freedom: Freedom,
    /// Several chains pass through its position.
    is_shared: bool,
    is_removed: bool,
    /// How far fusing has moved it.
    bulge: f64,
}

struct Simplifier {
    points: Vec<Point>,
    buckets: Buckets,
    /// The edges between shared positions, with their ends sorted. No two chains may share an edge.
    shared_edges: FastSet<[TilePoint; 2]>,
    max_cut_depth: f64,
}

/// `kept` are points that must stay inside free space.
pub(super) fn simplify(chains: &mut [Chain], kept: &[TilePoint], classes: &Classes, frame: &Frame) {
    let mut simplifier = Simplifier::new(chains, kept, classes, frame.max_cut_depth);
    simplifier.cut_corners();
    simplifier.fuse_corners();
    let mut points = simplifier.points.iter();
    for chain in chains {
        let own = points.by_ref().take(chain.corners.len());
        chain.corners = own.filter(|point| !point.is_removed).map(|point| point.corner).collect();
    }
}

impl Simplifier {
    fn new(chains: &[Chain], kept: &[TilePoint], classes: &Classes, max_cut_depth: f64) -> Self {
        let (mut points, mut uses) = (Vec::new(), FastMap::<TilePoint, u32>::default());
        for chain in chains {
            let freedom = match chain.across {
                Across::Wall => Freedom::IntoFreeSpace,
                Across::Area(other)
                    if other.layer == chain.area.layer
                        && classes.same_doors(other.class, chain.area.class) =>
                {
                    let [left, right] = [chain.area, other].map(|it| classes.get(it.class));
                    let is_left_dearer =
                        (left.weight, left.wetness) > (right.weight, right.wetness);
                    Freedom::IntoCheaper { is_left_dearer }
                }
                _ => Freedom::Fixed,
            };
            add_chain(&mut points, &chain.corners, chain.is_closed, freedom);
            // Walls meet other chains only at their own ends, which those may pass through.
            let is_wall = freedom == Freedom::IntoFreeSpace;
            let stride = if is_wall { (chain.corners.len() - 1).max(1) } else { 1 };
            for corner in chain.corners.iter().step_by(stride) {
                *uses.entry(corner.at).or_default() += 1;
            }
        }
        kept.iter().for_each(|&at| {
            add_chain(&mut points, &[Corner { at, floor: 0 }], false, Freedom::Fixed)
        });
        for (index, point) in points.iter_mut().enumerate() {
            point.is_shared = [point.previous, point.next].contains(&index)
                || point.freedom != Freedom::IntoFreeSpace && uses[&point.corner.at] > 1;
        }
        let edges = points.iter().map(|point| [point, &points[point.next]]);
        let shared = edges.filter(|ends| ends.iter().all(|end| end.is_shared));
        let shared_edges = shared.map(|[from, to]| ordered(from.corner.at, to.corner.at)).collect();
        Self { buckets: Buckets::new(&points), points, shared_edges, max_cut_depth }
    }

    #[inline]
    fn at(&self, point: usize) -> TilePoint {
        self.points[point].corner.at
    }

    fn is_movable(&self, point: usize) -> bool {
        let point = &self.points[point];
        point.freedom != Freedom::Fixed && !point.is_shared && !point.is_removed
    }

    fn remove(&mut self, point: usize) {
        let Point { previous, next, .. } = self.points[point];
        self.points[point].is_removed = true;
        (self.points[previous].next, self.points[next].previous) = (next, previous);
    }

    /// Each pass leaves the neighbours of a cut corner to the next, so edges grow by doubling and
    /// measuring them takes O(n log n).
    fn cut_corners(&mut self) {
        let mut waiting = Vec::from_iter(0..self.points.len());
        while !waiting.is_empty() {
            let mut changed = Vec::new();
            for point in waiting {
                if changed.last() != Some(&point) && self.is_movable(point) && self.may_cut(point) {
                    let Point { previous, next, .. } = self.points[point];
                    self.remove(point);
                    if self.points[previous].is_shared && self.points[next].is_shared {
                        self.shared_edges.insert(ordered(self.at(previous), self.at(next)));
                    }
                    changed.extend([previous, next]);
                }
            }
            changed.dedup();
            waiting = changed;
        }
    }

    fn may_cut(&self, point: usize) -> bool {
        let Point { previous, next, freedom, .. } = self.points[point];
        let triangle @ [from, tip, to] = [previous, point, next].map(|point| self.at(point));
        let (bend, chord) = (turn(from, tip, to), [from, to].map(|end| end.map(f64::from)));
        let is_allowed = match freedom {
            Freedom::IntoCheaper { is_left_dearer } => {
                (bend == 0 || (bend < 0) == is_left_dearer)
                    && squared_distance(chord[0], chord[1]).sqrt()
                        <= f64::from(2 * CLASS_EDGE_UNITS)
            }
            _ => bend >= 0,
        };
        let is_near = |point: usize| {
            let at = self.at(point).map(f64::from);
            squared_distance(at, nearest_on_segment(chord, at))
                <= self.max_cut_depth * self.max_cut_depth
        };
        let exists = || {
            self.at(self.points[next].next) == from
                || self.at(self.points[previous].previous) == to
                || self.points[previous].is_shared && self.shared_edges.contains(&ordered(from, to))
        };
        let intrudes = |other: usize| {
            let at = self.at(other);
            !self.points[other].is_removed
                && other != point
                && at != from
                && at != to
                && is_inside(triangle, at)
        };
        is_allowed
            && is_near(point)
            && !exists()
            && self.traced_between(previous, next).all(is_near)
            && (bend == 0 || !self.buckets.near(triangle).any(intrudes))
    }

    /// The original points between two points of a chain, including the removed ones.
    fn traced_between(&self, from: usize, to: usize) -> impl Iterator<Item = usize> {
        let Point { chain_start, chain_end, .. } = self.points[from];
        if from < to {
            (from + 1..to).chain(0..0)
        } else {
            (from + 1..chain_end).chain(chain_start..to)
        }
    }

    /// Fuses the pairs that bulge least first, so that an arc is squared off evenly.
    fn fuse_corners(&mut self) {
        let left =
            Vec::from_iter((0..self.points.len()).filter(|&point| !self.points[point].is_removed));
        for limit in [0.125, 0.25, 0.5, 1.0].map(|part| part * MAX_BULGE) {
            for &first in &left {
                if let Some((at, bulge)) = self.fused(first).filter(|&(_, bulge)| bulge <= limit)
                    && self.may_fuse(first, at, &left)
                {
                    self.remove(self.points[first].next);
                    (self.points[first].corner.at, self.points[first].bulge) = (at, bulge);
                }
            }
        }
    }

    /// The four points of the three edges around `first` and its successor.
    fn stretch(&self, first: usize) -> [usize; 4] {
        let Point { previous, next, .. } = self.points[first];
        [previous, first, next, self.points[next].next]
    }

    /// The corner that would replace `first` and its successor, where their outer edges meet, and
    /// how far it bulges.
    fn fused(&self, first: usize) -> Option<(TilePoint, f64)> {
        let stretch @ [_, _, second, _] = self.stretch(first);
        let [from, a, b, to] = stretch.map(|point| self.at(point));
        let is_wall = self.points[first].freedom == Freedom::IntoFreeSpace;
        // The two edges must meet at no sharper an angle than a square's.
        let (before, after) = ([a[0] - from[0], a[1] - from[1]], [to[0] - b[0], to[1] - b[1]]);
        let meeting = turn([0, 0], before, after);
        let are_reflex = turn(from, a, b) < 0 && turn(a, b, to) < 0 && meeting < 0;
        if !(is_wall
            && self.is_movable(first)
            && self.is_movable(second)
            && are_reflex
            && from != to)
        {
            return None;
        }
        let part = turn([0, 0], [b[0] - a[0], b[1] - a[1]], after) as f64 / meeting as f64;
        let exact = [0, 1].map(|axis| f64::from(a[axis]) + f64::from(before[axis]) * part);
        let base = nearest_on_segment([a, b].map(|end| end.map(f64::from)), exact);
        let bulge = squared_distance(exact, base).sqrt()
            + self.points[first].bulge.max(self.points[second].bulge);
        if bulge > MAX_BULGE {
            return None;
        }
        let around = [0, 1, -1].into_iter().flat_map(|z| [0, 1, -1].map(|x| [x, z]));
        let mut rounded =
            around.map(|[x, z]| [exact[0].round() as i32 + x, exact[1].round() as i32 + z]);
        let at = rounded
            .find(|&at| turn(from, a, at) >= 0 && turn(b, to, at) >= 0 && turn(a, b, at) > 0)?;
        Some((at, bulge))
    }

    /// Whether the ground that fusing gives up holds no other point and no part of an edge.
    fn may_fuse(&self, first: usize, tip: TilePoint, others: &[usize]) -> bool {
        let stretch = self.stretch(first);
        let [from, a, b, to] = stretch.map(|point| self.at(point));
        let (min, max) = bounding_box(&[from, a, b, to, tip]);
        let triangles = [[from, a, tip], [a, b, tip], [b, to, tip]];
        let intrudes = |&other: &usize| {
            let edge @ [start, end] = [self.at(other), self.at(self.points[other].next)];
            let is_apart = |axis: usize| {
                start[axis].max(end[axis]) < min[axis] || max[axis] < start[axis].min(end[axis])
            };
            if is_apart(0)
                || is_apart(1)
                || self.points[other].is_removed
                || stretch[..3].contains(&other)
            {
                return false;
            }
            start != from
                && start != to
                && triangles.iter().any(|&triangle| is_inside(triangle, start))
                || [[from, tip], [tip, to]].into_iter().any(|new| crosses(new, edge))
        };
        !others.iter().any(intrudes)
    }
}

fn add_chain(points: &mut Vec<Point>, corners: &[Corner], is_closed: bool, freedom: Freedom) {
    let (chain_start, chain_end) = (points.len(), points.len() + corners.len());
    let (before_first, after_last) =
        if is_closed { (chain_end - 1, chain_start) } else { (chain_start, chain_end - 1) };
    points.extend((chain_start..).zip(corners).map(|(index, &corner)| Point {
        corner,
        previous: if index == chain_start { before_first } else { index - 1 },
        next: if index + 1 == chain_end { after_last } else { index + 1 },
        chain_start,
        chain_end,
        freedom,
        is_shared: false,
        is_removed: false,
        bulge: 0.0,
    }));
}

/// The points of a tile, sorted into squares.
struct Buckets {
    per_row: usize,
    /// Where each square starts in `points`, and one more for the end.
    starts: Vec<u32>,
    points: Vec<u32>,
}

impl Buckets {
    fn new(points: &[Point]) -> Self {
        let most = points.iter().flat_map(|point| point.corner.at).max().unwrap_or(0);
        let per_row = Self::coordinate(most) + 1;
        let bucket = |point: &Point| {
            Self::coordinate(point.corner.at[1]) * per_row + Self::coordinate(point.corner.at[0])
        };
        let (mut starts, mut sorted) = (vec![0; per_row * per_row + 1], vec![0; points.len()]);
        points.iter().for_each(|point| starts[bucket(point)] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        for (index, point) in (0..).zip(points) {
            starts[bucket(point)] -= 1;
            sorted[starts[bucket(point)] as usize] = index;
        }
        Self { per_row, starts, points: sorted }
    }

    fn coordinate(units: i32) -> usize {
        (units.max(0) >> BUCKET_SHIFT) as usize
    }

    /// Every point in a triangle's bounding box, and some others.
    fn near(&self, triangle: [TilePoint; 3]) -> impl Iterator<Item = usize> {
        let (min, max) = bounding_box(&triangle);
        let ([left, first_row], [right, last_row]) =
            (min.map(Self::coordinate), max.map(Self::coordinate));
        (first_row..=last_row).flat_map(move |row| {
            let [start, end] =
                [left, right + 1].map(|column| self.starts[row * self.per_row + column] as usize);
            self.points[start..end].iter().map(|&point| point as usize)
        })
    }
}

fn bounding_box(points: &[TilePoint]) -> (TilePoint, TilePoint) {
    points.iter().fold((points[0], points[0]), |(min, max), at| {
        ([min[0].min(at[0]), min[1].min(at[1])], [max[0].max(at[0]), max[1].max(at[1])])
    })
}

fn ordered(from: TilePoint, to: TilePoint) -> [TilePoint; 2] {
    [from.min(to), from.max(to)]
}

/// A point on the triangle's outline is inside.
#[inline]
fn is_inside(triangle @ [a, b, c]: [TilePoint; 3], point: TilePoint) -> bool {
    let (min, max) = bounding_box(&triangle);
    let sides = [turn(a, b, point), turn(b, c, point), turn(c, a, point)];
    (0..2).all(|axis| (min[axis]..=max[axis]).contains(&point[axis]))
        && (sides.iter().all(|&side| side >= 0) || sides.iter().all(|&side| side <= 0))
}

/// Whether two edges have a point in common, other than an end that they share.
fn crosses([a, b]: [TilePoint; 2], [c, d]: [TilePoint; 2]) -> bool {
    let touches = |[from, to]: [TilePoint; 2], end: TilePoint| {
        end != from && end != to && is_inside([from, to, to], end)
    };
    let separates = |[from, to]: [TilePoint; 2], ends: [TilePoint; 2]| {
        turn(from, to, ends[0]).signum() * turn(from, to, ends[1]).signum() < 0
    };
    separates([a, b], [c, d]) && separates([c, d], [a, b])
        || touches([c, d], a)
        || touches([c, d], b)
}
