//! Routes across land that is not loaded.

use wayworld::search::Outcome;
use wayworld::{Trip, World};

use super::profile::WwWalker;
use super::request::{Asker, WwGoalKind, goal_of_points};
use super::search::{Scratch, Searcher, WwOutcome, WwSearch};
use crate::boundary::*;
use crate::space::{WwPlace, WwRegionKey, WwVector};
use crate::world::WwWorld;

/// A route that may cross land that isn't loaded, for a walker that the game moves itself. It is
/// planned on outlines of regions, and walked in legs. Agents make their own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwTrip {
    pub handle: u64,
}
handle!(WwTrip, Trip);

/// How a trip stands. After `WW_OUTCOME_NOT_LOADED`, give `ww_trip_wanted` to
/// `ww_world_request_load`, tick, and ask again.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwTripInfo {
    /// How this call ended.
    pub outcome: WwOutcome,
    /// Where the next leg starts.
    pub place: WwPlace,
    /// If there would be a route but for shut doors, the first of those.
    pub door: WwDoorId,
    /// Of its plan in cells, or 0 without one.
    pub cost: f64,
    /// Whether the last leg met the goal.
    pub is_finished: bool,
}

/// What a trip would take.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwEstimate {
    /// The rest is zero unless a route was found.
    pub outcome: WwOutcome,
    /// In cells.
    pub cost: f64,
    /// For a walker that nobody holds up.
    pub seconds: f64,
    /// Where it ends, on the floor.
    pub end: WwVector,
}

fn with_trip(
    search: WwSearch,
    trip: WwTrip,
    body: impl FnOnce(&mut World, &mut Trip, &mut Scratch, Stamp) -> Result,
) -> WwStatus {
    search.write(|Searcher { world, scratch, .. }| {
        let trip = trip.object()?;
        trip.write(|trip| {
            world.write(|running| running.change(|world, stamp| body(world, trip, scratch, stamp)))
        })
    })
}

fn info_of(outcome: Outcome, trip: &Trip, stamp: Stamp) -> WwTripInfo {
    WwTripInfo {
        outcome: outcome.into(),
        place: trip.place().into(),
        door: stamp.give_maybe(trip.door()),
        cost: trip.estimate().unwrap_or_default(),
        is_finished: trip.is_finished(),
    }
}

/// A trip from a point to a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`, `exact`, `way_back`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_trip_new(
    from: WwVector,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
    exact: bool,
    way_back: bool,
    trip: *mut WwTrip,
) -> WwStatus {
    WwTrip::create(trip, || {
        Ok(Trip::new(Asker { way_back }.ask(
            from,
            goal_of_points(slice(points, points_count)?, kind, range)?,
            walker,
            exact,
        )))
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_trip_destroy(trip: WwTrip) -> WwStatus {
    trip.destroy()
}

/// Makes its next leg start somewhere else, as when the walker has left its route.
#[unsafe(no_mangle)]
pub extern "C" fn ww_trip_resume_from(trip: WwTrip, position: WwVector) -> WwStatus {
    trip.write(|trip| {
        trip.resume_from(position);
        Ok(())
    })
}

/// The regions that must be loaded for it to go on. There may be none while outlines are read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_trip_wanted(
    trip: WwTrip,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    trip.read(|trip| put_list((keys, capacity, count), trip.wanted().iter().copied()))
}

/// The regions that the rest of its plan passes, in order, for loading ahead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_trip_regions_ahead(
    trip: WwTrip,
    world: WwWorld,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    trip.read(|trip| {
        let grid = world.object()?.read(|running| Ok(running.world.grid()))?;
        put_list((keys, capacity, count), Vec::from_iter(trip.regions_ahead(grid)))
    })
}

/// Plans a trip if it has no plan, which says whether its goal can be reached. It never waits for a
/// load. Like the next two, it has the world to itself, as a change does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_plan_trip(
    search: WwSearch,
    trip: WwTrip,
    info: *mut WwTripInfo,
    size: usize,
) -> WwStatus {
    with_trip(search, trip, |world, trip, Scratch { search, route, .. }, stamp| {
        put_sized(info, size, info_of(world.plan_trip(trip, search, route)?, trip, stamp))
    })
}

/// Finds a trip's next leg, which is then its last route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_next_leg(
    search: WwSearch,
    trip: WwTrip,
    info: *mut WwTripInfo,
    size: usize,
) -> WwStatus {
    with_trip(search, trip, |world, trip, Scratch { search, route, .. }, stamp| {
        put_sized(info, size, info_of(world.next_leg(trip, search, route)?, trip, stamp))
    })
}

/// Plans a trip that has not set out, and estimates it for a speed in world units a second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_estimate(
    search: WwSearch,
    trip: WwTrip,
    speed: f64,
    estimate: *mut WwEstimate,
    size: usize,
) -> WwStatus {
    with_trip(search, trip, |world, trip, scratch, _| {
        let answer = match world.estimate(trip, speed, &mut scratch.search)? {
            Ok(it) => WwEstimate {
                outcome: WwOutcome::Found,
                cost: it.cost,
                seconds: it.seconds,
                end: it.end.into(),
            },
            Err(other) => WwEstimate {
                outcome: other.into(),
                cost: 0.0,
                seconds: 0.0,
                end: WwVector::default(),
            },
        };
        put_sized(estimate, size, answer)
    })
}
