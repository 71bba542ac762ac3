//! Ray casts and line of sight.

use super::line::Line;
use super::walk::{Cursor, Walk};
use super::{View, Walker};
use crate::base::space::{Column, Direction, Place, RegionKey};
use crate::navigation::graph::{DoorState, Slot};
use crate::navigation::tables::Lookup;
use crate::{Error, ErrorKind, Result};

/// How far a walker gets in a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ray {
    /// All the way, to this node.
    Clear(Place),
    /// As far as this node.
    Stopped(Place),
    /// Into this region, which is not loaded.
    NotLoaded(RegionKey),
}

impl<'a> Walk<'a> {
    /// Follows a line with `step`. Gives the last node reached, and why it was the last.
    fn trace(
        &self,
        from: Cursor<'a>,
        to: Column,
        mut step: impl FnMut(&Cursor<'a>, Direction) -> Lookup<Cursor<'a>>,
    ) -> Ray {
        let mut end = None;
        for lean_left in [true, false] {
            let (mut line, mut at) =
                (Line::new(self.lattice(), from.column(), to, lean_left), from);
            for direction in &mut line {
                at = match step(&at, direction) {
                    Lookup::Found(next) => next,
                    Lookup::Unloaded(key) => return Ray::NotLoaded(key),
                    Lookup::Nothing => return Ray::Stopped(at.place()),
                };
            }
            if *end.get_or_insert(at.place()) != at.place() {
                return Ray::Stopped(from.place());
            }
            if !line.met_corner {
                break;
            }
        }
        Ray::Clear(end.unwrap_or(from.place()))
    }

    /// A step that needs no door forced.
    #[inline]
    fn free_step(&self, at: &Cursor<'a>, direction: Direction) -> Lookup<Cursor<'a>> {
        let gentle = Walk { walker: self.walker.with_forcing(false), ..*self };
        gentle.step(at, direction).and_then(|step| Some(step.0))
    }

    /// Any node, with all the exits that the body has there whatever its profile allows.
    fn bare(&self, place: Place) -> Lookup<Cursor<'a>> {
        self.tables.locate(place).and_then(|node| Some(unfiltered(self.at(node))))
    }

    /// A step of sight, which a door stops unless it is open or is what is being looked at.
    fn glance(
        &self,
        at: &Cursor<'a>,
        direction: Direction,
        ends: [Place; 2],
    ) -> Lookup<Cursor<'a>> {
        let word = self.word(at);
        if at.slot.exits() & !word.blocked() & direction.bit() == 0 {
            return Lookup::Nothing;
        }
        let next = unfiltered(self.follow(at, direction));
        let mut doors = self.view.fixtures.doors_at(next.place());
        if word.is_near_door()
            && !ends.contains(&next.place())
            && doors.any(|door| door.state() != DoorState::Open)
        {
            return Lookup::Nothing;
        }
        if next.slot.is_ghost() { self.bare(next.place()) } else { Lookup::Found(next) }
    }
}

fn unfiltered(at: Cursor<'_>) -> Cursor<'_> {
    let slot: Slot = at.cluster.stack.slots[usize::from(at.node.spot.slot)];
    Cursor { slot, ..at }
}

impl View {
    /// Walks in a straight line from a node towards the centre of a column, following the ground,
    /// through every cell that the line touches. It forces no door.
    ///
    /// # Errors
    /// The walker can't stand at `from`, or a place is out of range.
    pub fn cast_ray(&self, walker: Walker, from: Place, to: Column) -> Result<Ray> {
        let (walk, to) = (self.walk(walker)?, to.checked()?);
        match walk.locate(from.checked()?) {
            Lookup::Found(start) => {
                Ok(walk.trace(start, to, |at, direction| walk.free_step(at, direction)))
            }
            Lookup::Unloaded(key) => Ok(Ray::NotLoaded(key)),
            Lookup::Nothing => Err(Error::invalid(format!("the walker can't stand at {from}"))),
        }
    }

    /// Whether two nodes see each other along the ground: the walker's body could go straight from
    /// one of them to the other, on any terrain. Blocks and doors that are not open stop sight.
    /// The answer is the same both ways round.
    ///
    /// # Errors
    /// The line runs into a region that is not loaded, or a place is out of range.
    pub fn line_of_sight(&self, walker: Walker, a: Place, b: Place) -> Result<bool> {
        let (walk, ends) = (self.walk(walker)?, [a.checked()?, b.checked()?]);
        let look = |from: Place, to: Place| match walk.bare(from) {
            Lookup::Found(start) => {
                walk.trace(start, to.column(), |at, direction| walk.glance(at, direction, ends))
            }
            Lookup::Unloaded(key) => Ray::NotLoaded(key),
            Lookup::Nothing => Ray::Stopped(from),
        };
        let forth = look(a, b);
        if forth == Ray::Clear(b) {
            return Ok(true);
        }
        match (forth, look(b, a)) {
            (_, back) if back == Ray::Clear(a) => Ok(true),
            (Ray::NotLoaded(key), _) | (_, Ray::NotLoaded(key)) => Err(not_loaded(key)),
            _ => Ok(false),
        }
    }
}

pub(crate) fn not_loaded(key: RegionKey) -> Error {
    Error::new(ErrorKind::NotLoaded, format!("{key} is not loaded"))
}
