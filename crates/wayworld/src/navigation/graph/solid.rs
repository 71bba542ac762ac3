//! The convex parts of obstacles and props, and the nodes that each closes.
//!
//! For each floor near it, a solid is cut to the heights between a body's climb and its head, and
//! seen from above. That *section* is a convex polygon. It closes a node if it overlaps the node's
//! cell, or is nearer than the body's radius to where the body stands.
//!
//! A short step stays within two cells, so the first rule lets none through even the thinnest
//! solid. It also keeps a body of up to half a cell clear all along the step. A wider body could
//! graze a corner between two nodes, so corners keep it slightly further off.
//!
//! Lengths are in cells, and heights in height steps.

use std::array::from_fn;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::body_shape::{BodyShape, Clearance, SLIVER, grazing_distance_squared};
use super::{BodyGraph, LinkCourse, Room};
use crate::base::space::{Grid, Lattice, Place, Volume};

/// A section that is thinner than this has no inside, and could hide on the border of two cells.
const THIN: f64 = 4.0 * SLIVER;

/// The sine of the greatest angle between two sides that count as parallel.
const PARALLEL: f64 = 1e-12;

/// More than the distance between any two points of a cell.
const MAX_CELL_WIDTH: f64 = 1.5;

/// Which of a solid's corners may be joined by an edge.
#[derive(Clone, Copy)]
pub(super) enum Edges {
    /// The corners are two rings of equal length, each in order.
    Prism,
    AllPairs,
}

#[derive(Clone)]
pub(crate) struct Solid {
    corners: Vec<[f64; 3]>,
    edges: Edges,
    /// How far it reaches beyond its corners' hull, horizontally.
    rounding: f64,
    /// Breaks the tie when a thin section lies exactly between two cells: the cell in this
    /// direction is closed.
    lean: [f64; 2],
    /// Set for a prop, which has only a 2D outline. It closes the floors from its lowest corner to
    /// its highest.
    is_footprint: bool,
    /// The bottom and the top of a prop, which count for a body that is off the ground.
    heights: [f64; 2],
}

impl Solid {
    pub(super) fn new(corners: Vec<[f64; 3]>, edges: Edges) -> Self {
        Self {
            corners,
            edges,
            rounding: 0.0,
            lean: [1.0; 2],
            is_footprint: false,
            heights: [0.0; 2],
        }
    }

    /// One triangle of a mesh. Its `lean` points behind the face, so that a closed mesh closes no
    /// more cells than it fills.
    pub(super) fn triangle(corners @ [a, b, c]: [[f64; 3]; 3]) -> Self {
        let [u, v] = [b, c].map(|end| [0, 1, 2].map(|axis| end[axis] - a[axis]));
        let [x, z] = [u[1] * v[2] - u[2] * v[1], u[0] * v[1] - u[1] * v[0]];
        let length = (x * x + z * z).sqrt().max(f64::MIN_POSITIVE);
        Self { lean: [-x / length, -z / length], ..Self::new(corners.into(), Edges::AllPairs) }
    }

    /// A prop's footprint: a 2D capsule of `radius` between two `[x, z]`, which closes a range of
    /// `floors`. `heights` has the bottom and the top of the prop.
    pub(crate) fn footprint(
        ends: [[f64; 2]; 2],
        radius: f64,
        floors: [f64; 2],
        heights: [f64; 2],
    ) -> Self {
        let corners = Vec::from([0, 1].map(|end| [ends[end][0], floors[end], ends[end][1]]));
        Self {
            rounding: radius,
            is_footprint: true,
            heights,
            ..Self::new(corners, Edges::AllPairs)
        }
    }

    /// The solid as a body meets it in a jump or on a ladder.
    pub(super) fn off_the_ground(&self, body: &BodyShape) -> Cow<'_, Self> {
        let (&[from, to], true) = (&self.corners[..], self.is_footprint) else {
            return Cow::Borrowed(self);
        };
        let ([bottom, top], [low, high]) = (self.heights, body.heights_in_the_way());
        let (ends, floors) = ([from, to].map(|[x, _, z]| [x, z]), [bottom - high, top - low]);
        Cow::Owned(Self::footprint(ends, self.rounding, floors, self.heights))
    }

    /// A box that holds the cells that it overlaps, from its foot to its top.
    pub(super) fn bounds(&self, grid: &Grid) -> Volume {
        Self::places_within(grid, self.extent(), self.rounding).grown(1, 0)
    }

    /// Its least and its greatest corner.
    fn extent(&self) -> [[f64; 3]; 2] {
        let unbounded = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];
        self.corners.iter().fold(unbounded, |[min, max], corner| {
            [from_fn(|i| min[i].min(corner[i])), from_fn(|i| max[i].max(corner[i]))]
        })
    }

    /// The places at the corners of its extent, with a margin of cells around that.
    fn places_within(grid: &Grid, [min, max]: [[f64; 3]; 2], margin: f64) -> Volume {
        let corner = |[x, y, z]: [f64; 3], outward: f64| {
            let column = grid.lattice.column_at([x, z].map(|v| v + outward * margin));
            column.at((y + outward * 0.5).round() as i32)
        };
        Volume::new(corner(min, -1.0), corner(max, 1.0))
    }

    /// Calls `close` with each node of a body that it closes in the columns of `within`.
    pub(super) fn rasterize(
        &self,
        graph: &BodyGraph,
        body: &BodyShape,
        within: Volume,
        mut close: impl FnMut(Place, Clearance),
    ) {
        let Some((near, mut clearance)) = self.clearances(&graph.grid, body, within) else {
            return;
        };
        graph.each_node_in(near, |stack, slot, place| {
            if let Some(clearance) = clearance(place, stack.room(slot)) {
                close(place, clearance);
            }
        });
    }

    /// A box around the nodes that the solid may close in the columns of `within`, and a function
    /// that tests one node.
    pub(crate) fn closes(
        &self,
        grid: &Grid,
        body: &BodyShape,
        within: Volume,
    ) -> Option<(Volume, impl FnMut(Place, Room) -> bool)> {
        let (near, mut clearance) = self.clearances(grid, body, within)?;
        Some((near, move |place, room| clearance(place, room).is_some()))
    }

    /// A box around both ends of every jump and ladder that the solid obstructs, and a function
    /// that tests one course. `None` for a body without baked links.
    pub(crate) fn obstructs(
        &self,
        grid: &Grid,
        body: &BodyShape,
    ) -> Option<(Volume, impl FnMut(LinkCourse) -> bool)> {
        body.link_reach?;
        let (near, mut closes) =
            self.closes(grid, body, Volume::new([i32::MIN; 3], [i32::MAX; 3]))?;
        let obstructs = move |course: LinkCourse| {
            course.columns().intersects(near)
                && course.places(body).any(|place| closes(place, Room::ALL))
        };
        Some((body.around_links(near), obstructs))
    }

    pub(crate) fn corners(&self) -> &[[f64; 3]] {
        &self.corners
    }

    /// As [`closes`](Self::closes), with a test that gives the clearance of a node that it closes.
    #[inline]
    fn clearances(
        &self,
        grid: &Grid,
        body: &BodyShape,
        within: Volume,
    ) -> Option<(Volume, impl FnMut(Place, Room) -> Option<Clearance>)> {
        let (lattice, extent) = (grid.lattice, self.extent());
        let (reach, stagger) = (self.rounding + body.radius, i32::from(lattice == Lattice::Hex));
        let columns = Self::places_within(grid, extent, reach + 0.5).grown(stagger, i32::MAX);
        let near = nodes_near(Self::places_within(grid, extent, self.rounding).grown(1, 0), body);
        let near = near.clipped(columns).and_then(|it| it.clipped(within.grown(0, i32::MAX)))?;
        let section_at = move |floor| Section::new(self.cut(body, floor), self.lean, lattice);
        // An upright solid has one section for every floor that it is in the way on.
        let upright = self.floors_if_upright(body, extent);
        let (mut only, mut by_floor) = (None, BTreeMap::new());
        Some((near, move |place: Place, room| {
            let floor = f64::from(place.y);
            if !near.contains(place) || upright.as_ref().is_some_and(|it| !it.contains(&floor)) {
                return None;
            }
            let section = match upright {
                Some(_) => only.get_or_insert_with(|| section_at(floor)),
                None => by_floor.entry(place.y).or_insert_with(|| section_at(floor)),
            };
            let section = section.as_ref()?;
            let center = lattice.center(place.column());
            let stand = body.samples.stance(place.column(), room);
            section.clearance(center, stand, self.rounding, body.radius)
        }))
    }

    /// If its sides are vertical, the floors on which it is in a body's way.
    fn floors_if_upright(
        &self,
        body: &BodyShape,
        [[_, bottom, _], [_, top, _]]: [[f64; 3]; 2],
    ) -> Option<RangeInclusive<f64>> {
        let (lower, upper) = self.corners.split_at(self.corners.len() / 2);
        let is_vertical = |(a, b): (&[f64; 3], &[f64; 3])| {
            [a[0], a[2]] == [b[0], b[2]] && [a[1].min(b[1]), a[1].max(b[1])] == [bottom, top]
        };
        let [low, high] = body.heights_in_the_way();
        match self.edges {
            _ if self.is_footprint => Some(bottom..=top),
            Edges::Prism if lower.iter().zip(upper).all(is_vertical) => {
                Some(bottom - high..=top - low)
            }
            _ => None,
        }
    }

    /// Points whose hull is its section for a body on a floor.
    fn cut(&self, body: &BodyShape, floor: f64) -> Vec<[f64; 2]> {
        let (corners, flat) = (&self.corners, |&[x, _, z]: &[f64; 3]| [x, z]);
        if self.is_footprint {
            return corners.iter().map(flat).collect();
        }
        let [low, high] = body.heights_in_the_way().map(|y| floor + y);
        let inside = corners.iter().filter(|corner| (low..=high).contains(&corner[1]));
        let mut points = Vec::from_iter(inside.map(flat));
        let mut cut_edge = |a: usize, b: usize| {
            let (a, b) = (corners[a], corners[b]);
            for y in [low, high].into_iter().filter(|&y| (a[1] < y) != (b[1] < y)) {
                let along = (y - a[1]) / (b[1] - a[1]);
                points.push([0, 2].map(|axis| a[axis] + along * (b[axis] - a[axis])));
            }
        };
        match (self.edges, corners.len()) {
            (Edges::AllPairs, count) => {
                (0..count).for_each(|a| (0..a).for_each(|b| cut_edge(a, b)))
            }
            (Edges::Prism, count) => {
                let ring = count / 2;
                for (at, next) in (0..ring).map(|at| (at, (at + 1) % ring)) {
                    cut_edge(at, next);
                    cut_edge(ring + at, ring + next);
                    cut_edge(at, ring + at);
                }
            }
        }
        points
    }
}

/// A box that holds every node of a body that a solid within `bounds` can close.
pub(crate) fn nodes_near(bounds: Volume, body: &BodyShape) -> Volume {
    // The further column allows for a body that stands off its node's centre.
    let grown = bounds.grown(body.reach + 1, body.height.ceil() as i32);
    Volume::new(grown.min(), grown.max().column().at(bounds.max().y))
}

/// How far a section reaches along one direction, for the separating axis test.
struct Axis {
    direction: [f64; 2],
    min: f64,
    max: f64,
    /// How far a cell reaches from its centre.
    cell: f64,
}

struct Side {
    from: [f64; 2],
    along: [f64; 2],
    /// One over its squared length.
    scale: f64,
}

/// A convex polygon, which may be a line or a point.
struct Section {
    /// The corners are measured from here, to keep their precision far from the world's origin.
    origin: [f64; 2],
    sides: Vec<Side>,
    /// The normals of the cell's sides and of the polygon's. Parallel sides share an axis.
    axes: Vec<Axis>,
    /// How far it is moved for the test against cells.
    nudge: [f64; 2],
}

impl Section {
    /// The hull of some points, if there are any.
    fn new(mut points: Vec<[f64; 2]>, lean: [f64; 2], lattice: Lattice) -> Option<Self> {
        let origin = *points.first()?;
        points.iter_mut().for_each(|point| *point = minus(*point, origin));
        let corners = convex_hull(points);
        let cell = lattice.corners();
        let cell_sides = cell.iter().zip(&cell[1..]).take(cell.len() / 2);
        let sides = cell_sides.chain(corners.iter().zip(corners.iter().cycle().skip(1)));
        let axis = |(&from, &to): (&[f64; 2], &[f64; 2])| {
            let side @ [x, z] = minus(to, from);
            let length = Some(dot(side, side).sqrt()).filter(|&length| length > 0.0)?;
            let direction = [z / length, -x / length];
            let reach = |corners: &[[f64; 2]], pick: fn(f64, f64) -> f64| {
                corners.iter().map(|&corner| dot(corner, direction)).fold(f64::NAN, pick)
            };
            let (min, max) = (reach(&corners, f64::min), reach(&corners, f64::max));
            let slack = if max - min < THIN { -SLIVER } else { SLIVER };
            Some(Axis { direction, min, max, cell: reach(cell, f64::max) - slack })
        };
        let mut axes: Vec<Axis> = Vec::with_capacity(cell.len() + corners.len());
        for axis in sides.filter_map(axis) {
            let across = [axis.direction[1], -axis.direction[0]];
            if axes.iter().all(|other| dot(other.direction, across).abs() > PARALLEL) {
                axes.push(axis);
            }
        }
        let side = |(&from, &to): (&[f64; 2], &[f64; 2])| {
            let along = minus(to, from);
            Side { from, along, scale: 1.0 / dot(along, along).max(f64::MIN_POSITIVE) }
        };
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(side).collect();
        let is_thin = axes.iter().any(|axis| axis.max - axis.min < THIN);
        let nudge = lean.map(|v| if is_thin { v * THIN } else { 0.0 });
        Some(Self { origin, sides, axes, nudge })
    }

    /// A node's clearance, or `None` if the section doesn't close it. `center` is the centre of the
    /// node's cell, and `stand` is where the body stands.
    #[inline]
    fn clearance(
        &self,
        center: [f64; 2],
        stand: [f64; 2],
        rounding: f64,
        radius: f64,
    ) -> Option<Clearance> {
        let (center, stand) = (minus(center, self.origin), minus(stand, self.origin));
        // How far a point is inside the polygon's extent along an axis.
        let depth = |axis: &Axis, point| {
            let along = dot(point, axis.direction);
            lesser(along - axis.min, axis.max - along)
        };
        let inside = self.axes.iter().map(|axis| depth(axis, stand)).fold(f64::INFINITY, lesser);
        let reach = rounding + radius;
        if inside > SLIVER {
            return Some(Clearance::of_cells(-inside));
        } else if -inside > MAX_CELL_WIDTH && inside * inside > reach * reach + 0.25 {
            return None;
        }
        let (mut to_side, mut to_corner) = (f64::INFINITY, f64::INFINITY);
        for Side { from, along, scale } in &self.sides {
            let point = minus(stand, *from);
            let part = greater(lesser(dot(point, *along) * scale, 1.0), 0.0);
            let aside = minus(point, along.map(|v| v * part));
            to_side = lesser(to_side, dot(aside, aside));
            to_corner = lesser(to_corner, dot(point, point));
        }
        let distance = to_side.sqrt();
        let overlaps_cell = |axis: &Axis| depth(axis, minus(center, self.nudge)) > -axis.cell;
        let is_closed = distance <= rounding + (radius - SLIVER).max(0.0) && reach > 0.0
            || radius > 0.5 + SLIVER && to_corner < grazing_distance_squared(reach)
            || distance < MAX_CELL_WIDTH && self.axes.iter().all(overlaps_cell);
        is_closed.then(|| Clearance::of_cells((distance - rounding).max(0.0)))
    }
}

/// Andrew's monotone chain. The corners are in order.
fn convex_hull(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    points.dedup();
    if points.len() < 3 {
        return points;
    }
    let mut hull: Vec<[f64; 2]> = Vec::new();
    for _half in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b[0] - a[0]) * (point[1] - a[1]) <= (b[1] - a[1]) * (point[0] - a[0])
            {
                hull.pop();
            }
            hull.push(point);
        }
        // The other half starts with this corner.
        hull.pop();
        points.reverse();
    }
    hull
}

/// Unlike `f64::min`, this is one instruction. Neither number may be NaN.
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn minus(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}
