//! Ray casts and line of sight. Both follow a `Line` along the ground, step by step.

use super::line::Line;
use super::points::{locate, resolve_loaded};
use super::request::Walker;
use super::view::{View, not_loaded};
use super::walk::{Cursor, Walk};
use crate::base::space::{Column, Direction, Location, Place, RegionKey};
use crate::navigation::graph::DoorState;
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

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

/// Follows a line, taking each of its steps with `step`. If it passes exactly through a corner,
/// both ways round must end on the same node.
fn trace_line<'a>(
    walk: &Walk<'a>,
    from: Cursor<'a>,
    to: Column,
    mut step: impl FnMut(&Cursor<'a>, Direction) -> Lookup<Cursor<'a>>,
) -> Ray {
    let mut end = None;
    for lean_left in [true, false] {
        let (mut line, mut at) = (Line::new(walk.lattice(), from.column(), to, lean_left), from);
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
    let (walk, to) = (view.walk(walker.with_forcing(false))?, to.cell(&view.grid())?.column());
    let step = |at: &_, direction| walk.step(at, direction).and_then(|(to, _)| Some(to));
    match locate(&walk, from)? {
        Lookup::Found(start) => Ok(trace_line(&walk, start, to, step)),
        Lookup::Unloaded(key) => Ok(Ray::NotLoaded(key)),
        Lookup::Nothing => {
            let from = from.cell(&view.grid())?;
            Err(Error::invalid(format!("the walker can't stand at {from}")))
        }
    }
}

/// See [`View::line_of_sight`].
pub(super) fn line_of_sight(view: &View, walker: Walker, a: Location, b: Location) -> Result<bool> {
    let walk = view.walk(walker)?;
    let (Some(a), Some(b)) = (resolve_loaded(&walk, a)?, resolve_loaded(&walk, b)?) else {
        return Ok(false);
    };
    let ends = [a, b];
    let step = |at: &_, direction| sight_step(&walk, at, direction, ends);
    let look = |from: Place, to: Place| match locate_unfiltered(&walk, from) {
        Lookup::Found(start) => trace_line(&walk, start, to.column(), step),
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
