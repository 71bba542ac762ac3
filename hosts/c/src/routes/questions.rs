//! The questions of game AI. Those of a search draw on its budget.

use super::profile::WwWalker;
use super::request::WwQuery;
use super::search::{Scratch, WwSearch};
use crate::boundary::*;
use crate::space::{WwRegionKey, WwVector, arrays};
use crate::world::WwWorld;

/// Whatever a walker can't walk through: a ledge, an obstacle and a shut door too.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwWall {
    /// From the body's side, in world units.
    pub distance: f64,
    /// A unit vector towards it.
    pub direction: WwVector,
}

/// Sets the work that its questions may do from now on, all together, or no limit with -1. One
/// that needs more than is left fails with `WW_STATUS_LIMIT`, and can be asked again later.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_set_question_budget(search: WwSearch, work: i64) -> WwStatus {
    search.write(|searcher| {
        searcher.scratch.search.set_question_budget(work.try_into().ok());
        Ok(())
    })
}

/// After a question has failed with `WW_STATUS_NOT_LOADED`, the regions to load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_question_missing(
    search: WwSearch,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| put_list((keys, capacity, count), last.search.missing().iter().copied()))
}

/// Moves a body towards a point for one frame, sliding along walls, and gives where it ends on the
/// floor. It takes no drop or link.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_move_along_surface(
    search: WwSearch,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    end: *mut WwVector,
) -> WwStatus {
    search.query(|view, Scratch { search, .. }, _| {
        put(end, view.move_along_surface(walker.into(), from.into(), to.into(), search)?.into())
    })
}

/// The nearest wall that a body would touch by moving less than `range` world units, if any.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_nearest_wall(
    search: WwSearch,
    from: WwVector,
    range: f64,
    walker: WwWalker,
    wall: *mut WwWall,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, .. }, _| {
        let nearest = view.nearest_wall(walker.into(), from, range, search)?;
        put_found(
            wall,
            found,
            nearest.map(|it| WwWall { distance: it.distance, direction: it.direction.into() }),
        )
    })
}

/// The height of the floor that a point snaps to, if any. It follows slopes between nodes.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_floor_height(
    world: WwWorld,
    position: WwVector,
    walker: WwWalker,
    height: *mut f64,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        put_found(height, found, world.floor_height(walker.into(), position.into())?)
    })
}

/// Whether two of the walker's kind, with their feet at two points, see each other's eyes.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_can_see(
    search: WwSearch,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    is_clear: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, .. }, _| {
        put(is_clear, view.can_see(walker.into(), from.into(), to.into(), search)?)
    })
}

/// Whether sight passes between two points in the air, past opaque materials, obstacles and shut doors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_is_line_clear(
    search: WwSearch,
    from: WwVector,
    to: WwVector,
    is_clear: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, .. }, _| {
        put(is_clear, view.is_line_clear(from.into(), to.into(), search)?)
    })
}

/// The spot within a walk of `distance` world units that is farthest from the nearest threat,
/// unless the walker can't stand at the start. The way there is its last route.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_flee(
    search: WwSearch,
    from: WwVector,
    threats: *const WwVector,
    threats_count: usize,
    distance: f64,
    walker: WwWalker,
    end: *mut WwVector,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let spot = view.flee(
            asker.walker(walker),
            from,
            &arrays(slice(threats, threats_count)?),
            distance,
            search,
            route,
        )?;
        put_found(end, found, spot.map(Into::into))
    })
}

/// The cheapest spot within `distance` on which no threat can see the walker, if any. The way
/// there is its last route.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_hide(
    search: WwSearch,
    from: WwVector,
    threats: *const WwVector,
    threats_count: usize,
    distance: f64,
    walker: WwWalker,
    end: *mut WwVector,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let spot = view.hide(
            asker.walker(walker),
            from,
            &arrays(slice(threats, threats_count)?),
            distance,
            search,
            route,
        )?;
        put_found(end, found, spot.map(Into::into))
    })
}

/// The position of the option whose cost plus score is least, if any has a route. That is then its
/// last route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_best(
    search: WwSearch,
    options: *const WwQuery,
    options_count: usize,
    best: *mut u32,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let scored = slice(options, options_count)?
            .iter()
            .map(|option| Ok((asker.query(option)?, option.score)));
        let chosen = view.find_best(&scored.collect::<Result<Vec<_>>>()?, search, route)?;
        put_found(best, found, chosen.map(|index| index as u32))
    })
}

/// The seconds that its last route takes at a speed in world units a second, with the profile's
/// pace and the times of links.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_travel_time(
    search: WwSearch,
    speed: f64,
    seconds: *mut f64,
) -> WwStatus {
    search.query(|view, last, _| put(seconds, view.travel_time(&last.route, speed)?))
}
