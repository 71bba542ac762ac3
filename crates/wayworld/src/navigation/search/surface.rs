//! Slides a point along walls, and finds the wall nearest to it, as Detour's `moveAlongSurface` and
//! `findDistanceToWall` do. Both flood the convex areas whose shared sides come within a circle.
//!
//! A *wall* is any side that the walker can't walk through: a ledge and a shut door too. Points are
//! in cells, from an origin near the start.

use std::hash::Hash;

use crate::base::space::hash::FastSet;
use crate::navigation::polygons::{lerp, nearest_on_segment, squared_distance};

/// How many cells from a wall a slide ends, so that its end lies inside an area.
pub(super) const WALL_GAP: f64 = 0.002;
/// How far ahead a slide looks to tell a notch from a corner.
const LOOK_AHEAD_CELLS: f64 = 3.0;

/// A directed side of an area. The area lies to its left, as seen with +X right and +Z up.
pub(super) type Side = [[f64; 2]; 2];

/// Ground that is cut into convex areas.
pub(super) trait Surface {
    type Area: Copy + Eq + Hash;

    /// Visits the sides of an area, each with the area that it leads into unless it is a wall.
    fn each_side(&self, area: Self::Area, visit: impl FnMut(Side, Option<Self::Area>));
}

/// A point of an area.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footing<A> {
    pub area: A,
    pub at: [f64; 2],
}

#[derive(Debug, Default)]
pub(super) struct SurfaceFlood<A> {
    /// In the order in which they were reached.
    reached: Vec<A>,
    /// The areas in `reached`, except the first.
    seen: FastSet<A>,
    /// The areas visited since the caller last reset this count.
    pub work: u64,
    /// The next search for a wall gives up once `work` is over this.
    pub max_work: Option<u64>,
}

impl<A: Copy + Eq + Hash> SurfaceFlood<A> {
    /// The point nearest to `goal` in the areas that `from` leads to within a circle, whose
    /// diameter runs from `from` to `goal`.
    pub(super) fn slide(
        &mut self,
        surface: &impl Surface<Area = A>,
        from: Footing<A>,
        goal: [f64; 2],
    ) -> Footing<A> {
        self.slide_within(surface, from, goal, WALL_GAP)
    }

    /// As `slide`, with a radius that is `slack` cells larger.
    fn slide_within(
        &mut self,
        surface: &impl Surface<Area = A>,
        from: Footing<A>,
        goal: [f64; 2],
        slack: f64,
    ) -> Footing<A> {
        let (middle, squared) = (lerp([from.at, goal], 0.5), squared_distance(from.at, goal));
        let reach = (squared.sqrt() / 2.0 + slack).powi(2);
        let (mut least, mut nearest, mut next) = (f64::INFINITY, None, 0);
        self.begin(from.area);
        while let Some(&area) = self.reached.get(next) {
            let mut holds_goal = true;
            surface.each_side(area, |side, beyond| {
                let gap = |point| squared_distance(nearest_on_segment(side, point), point);
                let is_in_the_way = !is_left(side, goal);
                holds_goal &= !is_in_the_way;
                match beyond {
                    Some(beyond) if gap(middle) <= reach => self.add(beyond),
                    None if is_in_the_way && gap(goal) < least => {
                        (least, nearest) = (gap(goal), Some((area, side)))
                    }
                    _ => {}
                }
            });
            (next, self.work) = (next + 1, self.work + 1);
            if holds_goal {
                return Footing { area, at: goal };
            }
        }
        let end = nearest.filter(|_| least <= squared);
        end.map_or(from, |(area, wall)| Footing { area, at: beside(surface, area, wall, goal) })
    }

    /// As [`slide`](Self::slide), on areas whose walls have notches that the true walls lack. A
    /// move that is caught on one steps out from it, by at most `max_notch` cells.
    pub(super) fn slide_past_notches(
        &mut self,
        surface: &impl Surface<Area = A>,
        from: Footing<A>,
        goal: [f64; 2],
        max_notch: f64,
    ) -> Footing<A> {
        let (end, length) =
            (self.slide(surface, from, goal), squared_distance(from.at, goal).sqrt());
        if end.at == goal || length >= LOOK_AHEAD_CELLS {
            return end;
        }
        // A longer move shows how the wall runs, and so where this one should end.
        let far = self.slide_within(
            surface,
            from,
            lerp([from.at, goal], LOOK_AHEAD_CELLS / length),
            max_notch,
        );
        let along = [0, 1].map(|axis| (far.at[axis] - from.at[axis]) * length / LOOK_AHEAD_CELLS);
        let progress = |to: [f64; 2]| (0..2).map(|i| (to[i] - from.at[i]) * along[i]).sum::<f64>();
        let wanted = along[0] * along[0] + along[1] * along[1];
        if progress(end.at) >= wanted / 4.0 || wanted < (length / 4.0).powi(2) {
            return end;
        }
        let side = [[0.0; 2], along];
        let away = inward(side).map(|part| {
            if is_left(side, [0, 1].map(|i| goal[i] - from.at[i])) { -part } else { part }
        });
        let mut sidesteps = (1..=4).map(|quarters| {
            let out = [0, 1]
                .map(|axis| from.at[axis] + away[axis] * max_notch * f64::from(quarters) / 4.0);
            let out = self.slide(surface, from, out);
            self.slide(surface, out, [0, 1].map(|axis| out.at[axis] + along[axis]))
        });
        sidesteps.find(|it| progress(it.at) >= wanted * 0.75).unwrap_or(end)
    }

    /// The distance to the nearest wall under `range`, and the unit vector that points at it.
    pub(super) fn nearest_wall(
        &mut self,
        surface: &impl Surface<Area = A>,
        from: Footing<A>,
        range: f64,
    ) -> Option<(f64, [f64; 2])> {
        let (mut reach, mut nearest, mut next) = (range * range, None, 0);
        self.begin(from.area);
        let max_work = self.max_work.take().unwrap_or(u64::MAX);
        while let Some(&area) = self.reached.get(next).filter(|_| self.work <= max_work) {
            surface.each_side(area, |side, beyond| {
                let gap = squared_distance(nearest_on_segment(side, from.at), from.at);
                match beyond {
                    _ if gap >= reach => {}
                    Some(beyond) => self.add(beyond),
                    None if faces(side, from.at) => (reach, nearest) = (gap, Some(side)),
                    // A side that can be crossed one way is no wall from behind.
                    None => {}
                }
            });
            (next, self.work) = (next + 1, self.work + 1);
        }
        let (wall, distance) = (nearest?, reach.sqrt());
        let point = nearest_on_segment(wall, from.at);
        Some(match distance > WALL_GAP / 2.0 {
            true => (distance, [0, 1].map(|axis| (point[axis] - from.at[axis]) / distance)),
            false => (distance, inward(wall).map(|part| -part)),
        })
    }

    fn begin(&mut self, area: A) {
        self.reached.clear();
        self.reached.push(area);
        self.seen.clear();
    }

    #[inline]
    fn add(&mut self, area: A) {
        if area != self.reached[0] && self.seen.insert(area) {
            self.reached.push(area);
        }
    }
}

#[inline]
fn is_left([from, to]: Side, [x, z]: [f64; 2]) -> bool {
    (to[0] - from[0]) * (z - from[1]) >= (to[1] - from[1]) * (x - from[0])
}

/// As [`is_left`], for a point that may have been rounded to just behind the side.
fn faces(side: Side, point: [f64; 2]) -> bool {
    is_left(side, [0, 1].map(|axis| point[axis] + inward(side)[axis] * WALL_GAP))
}

/// The unit vector from a side into its area.
fn inward([from, to]: Side) -> [f64; 2] {
    let length = squared_distance(from, to).sqrt().max(f64::MIN_POSITIVE);
    [(from[1] - to[1]) / length, (to[0] - from[0]) / length]
}

/// The point just inside an area's wall that is nearest to `goal`.
fn beside<S: Surface>(surface: &S, area: S::Area, wall: Side, goal: [f64; 2]) -> [f64; 2] {
    let inset = (WALL_GAP / squared_distance(wall[0], wall[1]).sqrt()).min(0.5);
    let on_wall = nearest_on_segment([inset, 1.0 - inset].map(|part| lerp(wall, part)), goal);
    let point = [0, 1].map(|axis| on_wall[axis] + inward(wall)[axis] * WALL_GAP);
    let (mut is_inside, mut middle, mut corners) = (true, [0.0; 2], 0.0);
    surface.each_side(area, |side, _| {
        corners += 1.0;
        (is_inside, middle) =
            (is_inside && is_left(side, point), lerp([middle, side[0]], 1.0 / corners));
    });
    // In a sharp corner, the way off one wall leads through the next.
    let towards_middle = (WALL_GAP / squared_distance(on_wall, middle).sqrt()).min(1.0);
    if is_inside { point } else { lerp([on_wall, middle], towards_middle) }
}
