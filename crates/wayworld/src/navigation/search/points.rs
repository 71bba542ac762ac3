//! Turns the points that a game gives into nodes, always through [`snap`].
//!
//! A search snaps its points each time that it runs. An agent or a trip outlasts the land around
//! its points, which may be unloaded on the way, so it keeps the last nodes that they had.

use super::request::{Goal, GoalKind, Request, Snap, Walker};
use super::snap::snap;
use super::view::{View, not_loaded};
use super::walk::{Cursor, Walk};
use crate::base::space::{Bounds, Location, Place, Volume};
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

/// A point's node, or a place as it is, which need not be a node.
#[inline]
pub(crate) fn resolve(walk: &Walk<'_>, location: Location) -> Result<Lookup<Place>> {
    match location {
        Location::Point(point) => snap(walk, point),
        Location::Place(place) => place.checked().map(Lookup::Found),
    }
}

/// The node of a point or a place, if the walker may stand on it.
#[inline]
pub(super) fn locate<'a>(walk: &Walk<'a>, location: Location) -> Result<Lookup<Cursor<'a>>> {
    Ok(match resolve(walk, location)? {
        Lookup::Found(place) => walk.locate(place),
        other => other.and_then(|_| None),
    })
}

/// As [`resolve`], but unloaded land is an error.
pub(super) fn resolve_loaded(walk: &Walk<'_>, location: Location) -> Result<Option<Place>> {
    match resolve(walk, location)? {
        Lookup::Unloaded(key) => Err(not_loaded(key)),
        found => Ok(found.found()),
    }
}

/// The place for a link, a block or the like. A point must have a node for the default walker.
pub(crate) fn fixture_place(view: &View, location: Location) -> Result<Place> {
    let Some(point @ [x, y, z]) = location.point() else { return Ok(location.split().0) };
    let missing = || Error::invalid(format!("there is no place to stand near ({x}, {y}, {z})"));
    resolve_loaded(&view.walk(Walker::default())?, point.into())?.ok_or_else(missing)
}

/// The places for a door or for paint.
pub(crate) fn fixture_volume(view: &View, bounds: Bounds) -> Result<Volume> {
    match bounds {
        Bounds::Corners([corner, other]) => view.grid().volume(corner, other),
        Bounds::Point(point) => fixture_place(view, point.into()).map(Volume::from),
        Bounds::Places(volume) => Ok(volume),
    }
}

/// Snaps a goal's points to places, on the land as it is now.
pub(crate) fn snap_goal(walk: &Walk<'_>, goal: &mut Goal) -> Result<()> {
    let Some(given) = &goal.given else { return Ok(()) };
    let (mut places, mut is_loaded) = (Vec::new(), true);
    for location in given.locations().filter(|_| !goal.kind.is_around()) {
        match resolve(walk, location)? {
            Lookup::Found(place) => places.push(place),
            Lookup::Unloaded(_) if goal.snap.is_done() => return Ok(()),
            Lookup::Unloaded(_) => is_loaded = false,
            Lookup::Nothing => {}
        }
    }
    let has_nodes = is_loaded && !places.is_empty();
    if !has_nodes {
        let cells = given.locations().map(|location| location.cell(&walk.rules.grid));
        places = cells.collect::<Result<_>>()?;
    }
    match &mut goal.kind {
        GoalKind::Nearest(list) => *list = places.into(),
        GoalKind::At(place)
        | GoalKind::Adjacent(place)
        | GoalKind::Within(place, _)
        | GoalKind::Zone(place, _)
        | GoalKind::Closest(place) => *place = places.first().copied().unwrap_or(*place),
    }
    goal.snap = if has_nodes || goal.kind.is_around() { Snap::Done } else { Snap::Failed };
    Ok(())
}

/// Snaps a request's start and goal. A start that already has its node keeps it.
pub(crate) fn snap_request(view: &View, request: &mut Request) -> Result<()> {
    let (walk, start) = (view.walk(request.walker)?, request.start());
    (request.from, request.from_snap) = match resolve(&walk, start)? {
        Lookup::Found(place) => (place, Snap::Done),
        _ => (start.cell(&view.grid())?, Snap::Failed),
    };
    snap_goal(&walk, &mut request.goal)
}
