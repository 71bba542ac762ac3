//! The places that a body passes on a jump or a ladder, where a door or an obstacle can be in its way.
//!
//! The *course* is the box that the bake has found clear: straight up from the lower end, then level
//! to the higher one. A jump's has headroom too. It is the same from either end.

use super::{BodyShape, Room, Solid, Volume};
use crate::base::space::{Grid, Line, Place};

/// A jump at 45° rises by this share of its length.
pub(crate) const RISE_PER_GAP: f64 = 0.25;

#[derive(Clone, Copy)]
pub(crate) struct LinkCourse {
    pub ends: [Place; 2],
    pub is_ladder: bool,
}

impl LinkCourse {
    /// Holds its columns, at every height.
    pub(super) fn columns(self) -> Volume {
        Volume::new(self.ends[0], self.ends[1]).grown(1, i32::MAX)
    }

    /// Where the body's feet are, but for the ends. Some places come twice.
    pub(super) fn places(self, body: &BodyShape) -> impl Iterator<Item = Place> {
        let (lattice, [from, to]) = (body.grid.lattice, self.ends.map(Place::column));
        let (top, stride) = (self.ends[0].y.max(self.ends[1].y), body.rung_steps());
        let floors = move |low: i32, high: i32| (low..high).step_by(stride).chain([high]);
        let rise = if self.is_ladder { 0 } else { body.jump_rise(lattice.distance(from, to)) };
        let shafts = self.ends.into_iter().flat_map(move |end| {
            floors(end.y, top).skip(1).map(move |floor| end.column().at(floor))
        });
        let line = move |leans_left| {
            Line::new(lattice, from, to, leans_left).scan(from, move |column, direction| {
                *column = lattice.neighbor(*column, direction);
                Some(*column)
            })
        };
        let between = line(true).chain(line(false)).filter(move |&column| column != to);
        shafts.chain(
            between.flat_map(move |column| floors(top, top + rise).map(move |y| column.at(y))),
        )
    }
}

impl Solid {
    /// A box that holds both ends of each course that it is in the way on, and the test for one.
    /// `None` for a body that neither jumps nor climbs.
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
}
