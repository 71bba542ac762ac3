//! Ray casts and line of sight. Both follow a segment along the ground, by a short step into each
//! cell that it crosses.
//!
//! The segment leaves a cell by the side that has one corner to its left and one to its right.
//! Where it runs exactly through a corner it is followed both ways round, so it never slips between
//! two walls.

use super::margins::{is_clear_at, is_near_closed_node};
use super::points::{locate, resolve_loaded};
use super::request::Walker;
use super::snap::{fit_point, stance};
use super::view::{View, not_loaded};
use super::walk::{Cursor, Walk};
use crate::base::space::{Column, Direction, Grid, Location, Place, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::{DoorState, Room, Sample};
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

/// A corner that is nearer to a segment than this many cells is on it.
const ON_LINE: f64 = 1e-9;
/// A segment is traced between ends that are this fraction nearer to their cells' centres, so that
/// neither lies on a side.
const INSET: f64 = 1e-6;
/// A ray stops this many cells short of what it hits, so that its end lies in its last cell.
const STOP_GAP: f64 = 1e-4;

/// How far a walker gets in a straight line. Points are in world units, on the node's floor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ray {
    /// All the way.
    Clear {
        /// The node at the line's end.
        place: Place,
        /// The line's end.
        point: [f64; 3],
    },
    /// Part of the way.
    Stopped {
        /// The last node.
        place: Place,
        /// The last point of the line that the walker gets to.
        point: [f64; 3],
    },
    /// Into this region, which is not loaded.
    NotLoaded(RegionKey),
}

/// Lengths are in cells, and measured from the first cell's centre to keep their precision.
struct Segment {
    first: Column,
    last: Column,
    start: [f64; 2],
    /// A unit vector, unless the length is 0.
    heading: [f64; 2],
    length: f64,
}

impl Segment {
    /// Each end is a column, and a point of its cell in world units.
    fn new(grid: &Grid, ends @ [(first, _), (last, _)]: [(Column, [f64; 3]); 2]) -> Self {
        let lattice = grid.lattice;
        let [start, end] = ends.map(|(column, point)| {
            let center = grid.position(column.at(0));
            let offset = [0, 2].map(|axis| (point[axis] - center[axis]) / grid.cell);
            // Where the body fits may be just outside its node's cell, whose sides are half a cell
            // out.
            let sides = Direction::each(lattice.all_exits() & SHORT_DIRECTIONS)
                .map(|side| lattice.displacement(column, lattice.neighbor(column, side)));
            let excess =
                sides.map(|[x, z]| 2.0 * (x * offset[0] + z * offset[1])).fold(1.0, f64::max);
            let center = lattice.displacement(first, column);
            [0, 1].map(|axis| center[axis] + offset[axis] / excess * (1.0 - INSET))
        });
        let [x, z] = [end[0] - start[0], end[1] - start[1]];
        let length = (x * x + z * z).sqrt();
        Self { first, last, start, heading: [x, z].map(|v| v / length.max(ON_LINE)), length }
    }

    /// The step by which the segment leaves a cell, and the distance along the segment. Corners are
    /// shifted sideways by `lean` to break ties, and `met_corner` is set if there was a tie.
    fn exit(
        &self,
        walk: &Walk<'_>,
        column: Column,
        lean: f64,
        met_corner: &mut bool,
    ) -> Option<(Direction, f64)> {
        let (corners, [dx, dz]) = (walk.lattice().corners(), self.heading);
        let center = walk.lattice().displacement(self.first, column);
        let measure = |corner: [f64; 2]| {
            let [x, z] = [0, 1].map(|axis| center[axis] + corner[axis] - self.start[axis]);
            (dx * z - dz * x, dx * x + dz * z)
        };
        (0..corners.len()).find_map(|side| {
            let before = corners[(side + corners.len() - 1) % corners.len()];
            let [(aside_0, along_0), (aside_1, along_1)] = [before, corners[side]].map(measure);
            (aside_0 + lean < 0.0 && aside_1 + lean >= 0.0).then(|| {
                *met_corner |= aside_0.abs().min(aside_1.abs()) < ON_LINE;
                let along = along_0 + (along_1 - along_0) * aside_0 / (aside_0 - aside_1);
                (Direction(2 * side as u8), along)
            })
        })
    }

    /// Tests the body along a stretch in a node's cell, and moves `fitted` on to each distance at
    /// which it surely fits. Returns false where it fits at no sample around the line.
    fn has_room<'a>(
        &self,
        walk: &Walk<'a>,
        at: &Cursor<'a>,
        stretch: [f64; 2],
        fitted: &mut f64,
    ) -> bool {
        // A ray may start anywhere in its first cell, and must be able to leave from there.
        let has_margin = stretch[0] > 0.0 && is_near_closed_node(walk, at);
        if at.room() == Room::ALL && !has_margin {
            *fitted = stretch[1];
            return true;
        }
        let (samples, origin) = (walk.view.layout.samples(), walk.lattice().center(self.first));
        let stride = samples.spacing / 2.0;
        let strides = (stretch[0] / stride).ceil() as u64..=(stretch[1] / stride) as u64;
        strides.map(|count| count as f64 * stride).all(|along| {
            let point = [0, 1].map(|i| origin[i] + self.start[i] + self.heading[i] * along);
            if has_margin && !is_clear_at(walk, at, point) {
                return false;
            }
            if fits_at(walk, at, samples.nearest(point)) {
                *fitted = along;
            }
            let [x, z] = samples.nearest(point.map(|v| v - stride));
            let around = [[x, z], [x + 1, z], [x, z + 1], [x + 1, z + 1]];
            around.into_iter().any(|sample| fits_at(walk, at, sample))
        })
    }

    /// Beside a wall, a line on which the body fits can clip a cell that has no room at any sample.
    /// Given the exit into that cell, this steps round it to the one after, and gives how far along
    /// that begins.
    fn skirt<'a>(
        &self,
        walk: &Walk<'a>,
        at: &Cursor<'a>,
        (direction, left): (Direction, f64),
        lean: f64,
    ) -> Option<(Cursor<'a>, f64)> {
        let (lattice, clipped) = (walk.lattice(), walk.lattice().neighbor(at.column(), direction));
        let (onward, along) = self.exit(walk, clipped, lean, &mut false)?;
        if at.room() == Room::ALL
            || clipped == self.last
            || !self.has_room(walk, at, [left, along], &mut 0.0)
        {
            return None;
        }
        let step = |from: &Cursor<'a>, direction| walk.step(from, direction).found().map(|it| it.0);
        let next = match lattice.direction(at.column(), lattice.neighbor(clipped, onward))? {
            across if across.is_long() => step(&step(at, onward)?, direction)?,
            across => step(at, across)?,
        };
        (!next.slot.is_passing()).then_some((next, along))
    }
}

/// Whether the body fits at a sample in a node's cell, or on the same floor of a cell beside it.
fn fits_at<'a>(walk: &Walk<'a>, at: &Cursor<'a>, sample: Sample) -> bool {
    let (samples, climb) =
        (walk.view.layout.samples(), walk.view.layout.fits[walk.rules.body].climb);
    let has_sample = |node: &Cursor<'_>| samples.placed(node.column(), node.room()).has(sample);
    let Some(direction) = walk.lattice().direction(at.column(), samples.owner(sample)) else {
        return has_sample(at);
    };
    let mut fits = false;
    walk.each_beside(at, direction, |node| {
        let is_level = (node.slot.floor - at.slot.floor).abs() <= climb;
        fits |= is_level && !node.slot.is_passing() && has_sample(&node);
    });
    fits
}

/// How far a segment was followed.
#[derive(Clone, Copy, PartialEq)]
enum Traced {
    Whole(Place),
    /// Only part of the way: the last node, and the distance along the segment.
    Part(Place, f64),
    NotLoaded(RegionKey),
}

/// Follows a segment, taking each of its steps with `step`. With `needs_room` the body must also
/// fit along it, and not only somewhere in each cell.
fn trace<'a>(
    walk: &Walk<'a>,
    from: Cursor<'a>,
    segment: &Segment,
    needs_room: bool,
    step: impl Fn(&Cursor<'a>, Direction) -> Lookup<Cursor<'a>>,
) -> Traced {
    let follow = |lean: f64, met_corner: &mut bool| {
        let (mut at, mut entered, mut reached) = (from, 0.0, (from.place(), 0.0));
        loop {
            let is_last = at.column() == segment.last;
            let exit = segment.exit(walk, at.column(), lean, met_corner).filter(|_| !is_last);
            let left = exit.map_or(segment.length, |(_, along)| along.min(segment.length));
            let mut fitted = if needs_room { f64::NAN } else { left };
            let has_room = !needs_room || segment.has_room(walk, &at, [entered, left], &mut fitted);
            if !fitted.is_nan() {
                reached = (at.place(), fitted);
            }
            let next = match exit {
                _ if !has_room => Lookup::Nothing,
                _ if is_last => return Traced::Whole(at.place()),
                Some((direction, _)) if left < segment.length => {
                    let is_clipped = needs_room && at.slot.exits() & direction.bit() == 0;
                    let past =
                        is_clipped.then(|| segment.skirt(walk, &at, (direction, left), lean));
                    if let Some((next, along)) = past.flatten() {
                        (at, entered) = (next, along);
                        continue;
                    }
                    step(&at, direction)
                }
                _ => Lookup::Nothing,
            };
            (at, entered) = match next {
                Lookup::Found(next) if !(needs_room && next.slot.is_passing()) => (next, left),
                Lookup::Unloaded(key) => return Traced::NotLoaded(key),
                _ => return Traced::Part(reached.0, reached.1),
            };
        }
    };
    let mut met_corner = false;
    let one_way = follow(ON_LINE, &mut met_corner);
    if !met_corner {
        return one_way;
    }
    match (one_way, follow(-ON_LINE, &mut met_corner)) {
        (Traced::Whole(a), Traced::Whole(b)) if a != b => Traced::Part(from.place(), 0.0),
        (Traced::Part(_, a), nearer @ Traced::Part(_, b)) if b < a => nearer,
        (Traced::Whole(_), other) | (other, _) => other,
    }
}

/// The node at a place with all the body's exits, whatever terrain the profile excludes.
fn locate_unfiltered<'a>(walk: &Walk<'a>, place: Place) -> Lookup<Cursor<'a>> {
    walk.tables.locate(place).and_then(|node| Some(unfiltered(walk.at(node))))
}

/// A step of a line of sight. A door that is not open stops it, unless the door is at one of
/// the line's `ends`.
fn sight_step<'a>(
    walk: &Walk<'a>,
    at: &Cursor<'a>,
    direction: Direction,
    ends: [Place; 2],
) -> Lookup<Cursor<'a>> {
    let word = walk.word(at);
    if at.slot.exits() & !word.blocked() & direction.bit() == 0 {
        return Lookup::Nothing;
    }
    let next = unfiltered(walk.follow(at, direction));
    let mut doors = walk.view.fixtures.doors_at(next.place());
    if word.is_near_door()
        && !ends.contains(&next.place())
        && doors.any(|door| door.state() != DoorState::Open)
    {
        return Lookup::Nothing;
    }
    if next.slot.is_ghost() { locate_unfiltered(walk, next.place()) } else { Lookup::Found(next) }
}

fn unfiltered(at: Cursor<'_>) -> Cursor<'_> {
    Cursor { slot: at.cluster.stack.slots[usize::from(at.node.spot.slot)], ..at }
}

/// See [`View::cast_ray`].
pub(super) fn cast_ray(view: &View, walker: Walker, from: Location, to: Location) -> Result<Ray> {
    let (walk, grid) = (view.walk(walker.with_forcing(false))?, view.grid());
    let (last, needs_room) = (to.cell(&grid)?, from.point().or(to.point()).is_some());
    let first = match locate(&walk, from)? {
        Lookup::Found(first) => first,
        Lookup::Unloaded(key) => return Ok(Ray::NotLoaded(key)),
        Lookup::Nothing => {
            let from = from.cell(&grid)?;
            return Err(Error::invalid(format!("the walker can't stand at {from}")));
        }
    };
    let start = match from.point() {
        Some(point) => fit_point(&walk, first.place(), point),
        None if needs_room => stance(&walk, first.place()),
        None => grid.position(first.place()),
    };
    let end = to.point().unwrap_or_else(|| grid.position(last));
    let segment = Segment::new(&grid, [(first.column(), start), (last.column(), end)]);
    let step = |at: &_, direction| walk.step(at, direction).and_then(|(to, _)| Some(to));
    let height = |place: Place| grid.position(place)[1];
    Ok(match trace(&walk, first, &segment, needs_room, step) {
        Traced::Whole(place) => Ray::Clear { place, point: [end[0], height(place), end[2]] },
        Traced::Part(place, along) => {
            let part = (along - STOP_GAP).max(0.0) / segment.length.max(ON_LINE);
            let [x, z] = [0, 2].map(|axis| start[axis] + (end[axis] - start[axis]) * part);
            Ray::Stopped { place, point: [x, height(place), z] }
        }
        Traced::NotLoaded(key) => Ray::NotLoaded(key),
    })
}

/// See [`View::line_of_sight`].
pub(super) fn line_of_sight(view: &View, walker: Walker, a: Location, b: Location) -> Result<bool> {
    let (walk, grid) = (view.walk(walker)?, view.grid());
    let end_of = |location: Location| -> Result<_> {
        let spot = |place| match location.point() {
            Some(point) => fit_point(&walk, place, point),
            None => grid.position(place),
        };
        Ok(resolve_loaded(&walk, location)?.map(|place| (place, spot(place))))
    };
    let (Some(a), Some(b)) = (end_of(a)?, end_of(b)?) else { return Ok(false) };
    let step = |at: &_, direction| sight_step(&walk, at, direction, [a.0, b.0]);
    let mut unloaded = None;
    for ends @ [(from, _), (to, _)] in [[a, b], [b, a]] {
        let segment = Segment::new(&grid, ends.map(|(place, point)| (place.column(), point)));
        match locate_unfiltered(&walk, from) {
            Lookup::Found(start) => match trace(&walk, start, &segment, false, step) {
                Traced::Whole(end) if end == to => return Ok(true),
                Traced::NotLoaded(key) => unloaded = unloaded.or(Some(key)),
                _ => {}
            },
            Lookup::Unloaded(key) => unloaded = unloaded.or(Some(key)),
            Lookup::Nothing => {}
        }
    }
    unloaded.map_or(Ok(false), |key| Err(not_loaded(key)))
}
