//! Answers requests without building the tiles in which obstacles keep moving.
//!
//! It searches the bare form of the busy tiles. A path that stays out of them is already correct.
//! Any other is turned into a route and [mended](super::mending) on the nodes. Each function
//! returns false if that fails, and the caller must then search the live tiles.

use super::paths::{Path, path_from_route};
use super::polygon_driver::PolygonDriver;
use super::request::{Request, Walker};
use super::route::{Outcome, Route};
use super::view::View;
use crate::Result;
use crate::base::space::{Place, Volume};
use crate::navigation::polygons::BusyTiles;

pub(super) fn find_path(
    driver: &mut PolygonDriver,
    view: &View,
    request: &Request,
    route: &mut Route,
    path: &mut Path,
) -> Result<bool> {
    let search = |driver: &mut PolygonDriver| driver.find_path(view, request, route, path);
    if !with_bare_tiles(driver, view, request, search)? {
        return Ok(false);
    }
    let (grid, corners) = (view.grid(), path.corners());
    let mut enters_busy_tile = false;
    for (&from, &to) in corners.iter().zip(corners.iter().skip(1).chain(corners.last())) {
        // On hexagons a tile's border cuts through cells.
        let leg = Volume::new(grid.place_at(from)?, grid.place_at(to)?).grown(1, 0);
        enters_busy_tile |= is_busy(view, request.walker, leg);
    }
    if !enters_busy_tile {
        return Ok(true);
    }
    // A route from inside an obstacle walks out of it, but a path must start outside. So such a
    // route can't be used.
    let walk = view.walk(request.walker)?;
    let is_open =
        |&place: &Place| walk.locate(place).found().is_some_and(|at| !walk.word(&at).is_sealed());
    if !(find_route(driver, view, request, route)? && route.places().first().is_some_and(is_open)) {
        return Ok(false);
    }
    path_from_route(view, route, path).map(|()| true)
}

pub(super) fn find_route(
    driver: &mut PolygonDriver,
    view: &View,
    request: &Request,
    route: &mut Route,
) -> Result<bool> {
    let fixtures = &view.fixtures;
    let has_unseen_paint = |&place: &Place| {
        fixtures.has_paint_near(place)
            && fixtures.paint_at(place) > 1.0
            && is_busy(view, request.walker, place.into())
    };
    let is_found = with_bare_tiles(driver, view, request, |driver| {
        driver.find_route(view, request, usize::MAX, route)
    })?;
    Ok(is_found && !route.places().iter().any(has_unseen_paint))
}

/// Runs a search if any tile is busy, and says whether it has found a way.
#[inline]
fn with_bare_tiles(
    driver: &mut PolygonDriver,
    view: &View,
    request: &Request,
    search: impl FnOnce(&mut PolygonDriver) -> Result<Option<Outcome>>,
) -> Result<bool> {
    if view.live.writes() == 0
        || !view.plans_on_polygons(request.walker)?
        || !view.polygons[request.walker.profile.index()].read(&view.live).has_busy_tiles()
    {
        return Ok(false);
    }
    driver.read_busy_tiles(BusyTiles::Bare);
    let outcome = search(driver);
    driver.read_busy_tiles(BusyTiles::Live);
    Ok(outcome? == Some(Outcome::Found))
}

fn is_busy(view: &View, walker: Walker, columns: Volume) -> bool {
    view.polygons[walker.profile.index()].read(&view.live).is_busy(columns)
}
