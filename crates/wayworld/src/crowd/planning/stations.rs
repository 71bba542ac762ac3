//! Finds a follower a *station*: a point of its own near its target.
//!
//! Stations lie in rings round the target, a body's width apart, each in a straight line that can
//! be walked both ways. So a station is on the target's side of any wall, and on its floor. A
//! follower takes the free one that is nearest to its own bearing, in the first ring that has any.

use std::f64::consts::TAU;

use crate::base::space::Place;
use crate::crowd::Occupancy;
use crate::navigation::search::{Ray, Walk};

/// Followers beyond this many rings queue.
pub(super) const MAX_RINGS: usize = 8;
/// Points are tried this many times for each body's width along a ring, up to a limit.
const TRIES_PER_WIDTH: f64 = 3.0;
const MAX_TRIES_PER_RING: usize = 128;
/// One search for a station tests at most this many candidates by raycast.
const MAX_LINES: usize = 96;
/// Two bodies may overlap by this part of their radii, which forgives rounding.
const TOLERANCE: f64 = 0.01;

/// The room that a body takes up, in world units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub point: [f64; 3],
    pub place: Place,
    /// At least half a cell.
    pub radius: f64,
}

/// One follower's search.
pub(super) struct Stations<'a> {
    pub walk: &'a Walk<'a>,
    pub occupancy: &'a Occupancy,
    /// The target, snapped to a node that the follower can stand on.
    pub target: Body,
    pub follower: Body,
    pub index: u32,
    /// The stations round the target, by their followers' indices.
    pub taken: &'a [(u32, Body)],
}

impl Stations<'_> {
    /// The follower itself as a station, if it may stay where it is.
    pub(super) fn in_place(&self) -> Option<Body> {
        let station = self.station_at(self.follower.place, self.follower.point);
        (self.is_free(station.point) && self.has_line(station.point)).then_some(station)
    }

    /// The first station in rings of these radii, at most `turn` radians from the follower's
    /// bearing.
    pub(super) fn in_rings(&self, radii: impl Iterator<Item = f64>, turn: f64) -> Option<Body> {
        let bearing = self.bearing_of(self.follower.point);
        self.first_of(radii.flat_map(|radius| {
            let tries = (TAU * radius / (2.0 * self.follower.radius) * TRIES_PER_WIDTH) as usize;
            let tries = tries.clamp(1, MAX_TRIES_PER_RING);
            let turns = alternate(tries).map(move |count| count * TAU / tries as f64);
            turns.take_while(move |it| it.abs() <= turn).map(move |it| (radius, bearing + it))
        }))
    }

    /// The nearest free one of `count` stations that are evenly spread round a ring.
    pub(super) fn spread(&self, radius: f64, count: usize) -> Option<Body> {
        let step = TAU / count as f64;
        let nearest = (self.bearing_of(self.follower.point) / step).round();
        self.first_of(alternate(count).map(|steps| (radius, (nearest + steps) * step)))
    }

    /// Whether the follower could walk straight from a point to the target.
    pub(super) fn has_line(&self, from: [f64; 3]) -> bool {
        let climb = self.walk.view.layout.fits[self.walk.rules.body].climb.unsigned_abs();
        let ray = self.walk.view.cast_ray(self.walk.walker, from, self.target.point);
        matches!(ray, Ok(Ray::Clear { place, .. }) if place.y.abs_diff(self.target.place.y) <= climb)
    }

    /// The first usable station among candidates, each a distance and a bearing from the target. A
    /// candidate behind a wall is moved in front of the wall.
    fn first_of(&self, candidates: impl Iterator<Item = (f64, f64)>) -> Option<Body> {
        let [x, y, z] = self.target.point;
        let points = candidates.map(|(radius, bearing)| {
            let (sin, cos) = libm::sincos(bearing);
            [x + radius * sin, y, z + radius * cos]
        });
        let may_be_free = |&point: &[f64; 3]| {
            let place = self.walk.rules.grid.place_at(point);
            place.is_ok_and(|place| self.is_free(self.station_at(place, point).point))
        };
        points.filter(may_be_free).take(MAX_LINES).find_map(|point| {
            let (place, point) = walk_toward(self.walk, self.target.point, point)?;
            let station = self.station_at(place, point);
            let is_vacant = self.occupancy.host_occupant_at(place).is_none();
            (is_vacant && self.is_free(station.point) && self.has_line(station.point))
                .then_some(station)
        })
    }

    /// A body that is no wider than a cell stands in the middle of its node.
    fn station_at(&self, place: Place, point: [f64; 3]) -> Body {
        let (grid, radius) = (&self.walk.rules.grid, self.follower.radius);
        let point = if radius > grid.cell / 2.0 { point } else { grid.position(place) };
        Body { point, place, radius }
    }

    fn is_free(&self, point: [f64; 3]) -> bool {
        self.others().chain([&self.target]).all(|other| {
            let [x, z] = [0, 2].map(|axis| other.point[axis] - point[axis]);
            let least = (other.radius + self.follower.radius) * (1.0 - TOLERANCE);
            x * x + z * z >= least * least
        })
    }

    fn others(&self) -> impl Iterator<Item = &Body> {
        self.taken.iter().filter(|(other, _)| *other != self.index).map(|(_, body)| body)
    }

    fn bearing_of(&self, [x, _, z]: [f64; 3]) -> f64 {
        libm::atan2(x - self.target.point[0], z - self.target.point[2])
    }
}

/// How far a walker gets in a straight line. `None` if it can't stand at `from`, or the line
/// reaches unloaded land.
pub(super) fn walk_toward(
    walk: &Walk<'_>,
    from: [f64; 3],
    to: [f64; 3],
) -> Option<(Place, [f64; 3])> {
    match walk.view.cast_ray(walk.walker, from, to).ok()? {
        Ray::Clear { place, point } | Ray::Stopped { place, point } => Some((place, point)),
        Ray::NotLoaded(_) => None,
    }
}

/// The first `count` of 0, 1, -1, 2, -2 and so on.
fn alternate(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(|at| at.div_ceil(2) as f64 * if at % 2 == 1 { 1.0 } else { -1.0 })
}
