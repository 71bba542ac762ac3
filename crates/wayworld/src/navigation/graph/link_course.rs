//! The places that a body passes on a jump or a ladder, where a door or an obstacle can be in its way.
//!
//! The *course* is what the bake has found clear: straight up from the lower end or in the ladder's
//! shaft, then level to the higher end. A jump's has headroom too. It is the same from either end.

use super::{BodyShape, Volume};
use crate::base::space::{Column, Lattice, Line, Place};

#[derive(Clone, Copy)]
pub(crate) struct LinkCourse {
    pub ends: [Place; 2],
    /// For a ladder, the column that the body climbs in.
    pub shaft: Option<Column>,
}

impl LinkCourse {
    /// A box around the course's columns, at every height.
    pub(super) fn columns(self) -> Volume {
        let ends = Volume::new(self.ends[0], self.ends[1]);
        self.shaft.map_or(ends, |shaft| ends.union(shaft.at(0).into())).grown(1, i32::MAX)
    }

    /// The places that the body's feet pass, excluding the two ends. Some may be repeated.
    pub(super) fn places(self, body: &BodyShape) -> impl Iterator<Item = Place> {
        let ([one, other], lattice, stride) = (self.ends, body.grid.lattice, body.rung_steps());
        let (low, high) = if one.y <= other.y { (one, other) } else { (other, one) };
        let (shaft, rise) = match self.shaft {
            Some(shaft) => (shaft, 0),
            None => (low.column(), body.jump_rise(lattice.distance(low.column(), high.column()))),
        };
        let floors = move |column: Column, bottom: i32, top: i32| {
            (bottom..top).step_by(stride).chain([top]).map(move |floor| column.at(floor))
        };
        let toward_shaft =
            between(lattice, low.column(), shaft).map(move |column| column.at(low.y));
        let up = floors(shaft, low.y, high.y).filter(move |place| !self.ends.contains(place));
        let across = between(lattice, shaft, high.column());
        toward_shaft.chain(up).chain(across.flat_map(move |it| floors(it, high.y, high.y + rise)))
    }
}

/// The columns that a line from `from` to `to` touches, excluding both ends.
fn between(lattice: Lattice, from: Column, to: Column) -> impl Iterator<Item = Column> {
    let line = move |leans_left| {
        Line::new(lattice, from, to, leans_left).scan(from, move |column, direction| {
            *column = lattice.neighbor(*column, direction);
            Some(*column)
        })
    };
    line(true).chain(line(false)).filter(move |&column| column != to)
}
