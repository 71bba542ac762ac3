//! Routes under a [`Danger`].
//!
//! Danger only adds to costs, so an ordinary route that meets none is as good as it was. Otherwise
//! A* over the nodes looks for one that beats it.

use super::danger::Danger;
use super::scratch::Scratch;
use crate::Result;
use crate::base::space::Place;
use crate::navigation::polygons::{lerp, nearest_on_segment, squared_distance};
use crate::navigation::search::driver::Search;
use crate::navigation::search::path::{move_cost, write_route};
use crate::navigation::search::problem::Problem;
use crate::navigation::search::request::Request;
use crate::navigation::search::route::{Outcome, Route};
use crate::navigation::search::view::View;
use crate::navigation::search::walk::Walk;
use crate::navigation::search::waypoints::pull_route;

/// How far a straight leg may cut into a cell of danger, as it does along a diagonal.
const GRAZE_CELLS: f64 = 0.4;
/// The nodes that are expanded between two checks of the budget.
const SLICE: u64 = 64;

pub(super) fn find_route(
    view: &View,
    (request, danger): (&Request, &Danger),
    Scratch { meter, astar, heuristic, path, .. }: &mut Scratch,
    search: &mut Search,
    route: &mut Route,
) -> Result<Outcome> {
    let node_work = 1 + danger.validate()?;
    meter.spend(request.goal.listing_work(&view.grid()))?;
    let outcome = view.find_route(request, search, route)?;
    meter.spend(search.work() + route.places.len() as u64 * node_work)?;
    if outcome != Outcome::Found {
        return Ok(outcome);
    }
    let (walk, grid) = (&view.walk_with_tables(request.walker)?, view.grid());
    let at = |place: Place| danger.at(grid.position(place));
    let (added, first) =
        (added_cost(walk, danger, route, 0, route.places.len() - 1), route.places[0]);
    if let Some(start) = walk.locate(first).found().filter(|_| added > 0.0) {
        let targets = &search.targets.nodes;
        heuristic.set(walk.rules, targets.iter().map(|&node| walk.column(node)), &view.shortcuts);
        let problem = Problem { walk, heuristic, targets };
        astar.begin(problem, &[start.node], walk.rules.cost(route.cost + added));
        let mut is_over = false;
        while !is_over {
            let mut left = SLICE;
            is_over = astar.run_with_surcharge(problem, &mut left, |node| at(node.place()));
            meter.spend((SLICE - left) * node_work)?;
        }
        let missing = Vec::from_iter(astar.missing().chain(search.targets.missing.iter().copied()));
        if !missing.is_empty() {
            route.reset(request.walker, route.stamp);
            (route.outcome, route.missing) = (Outcome::NotLoaded, missing);
            return Ok(route.outcome);
        }
        if astar.found.is_some() {
            astar.trace_best(path);
            for step in 1..path.len() {
                let plain = move_cost(walk, path[step - 1].node, path[step]);
                path[step].cost = plain.unwrap_or(path[step].cost);
            }
            route.reset(request.walker, route.stamp);
            write_route(walk, path, route);
            (route.outcome, route.start_point) = (Outcome::Found, request.from_point);
            route.end_point =
                route.places.last().and_then(|&end| request.goal.point_for(&grid, end));
        }
    }
    pin_waypoints(walk, danger, route).map(|()| Outcome::Found)
}

/// What danger adds between two positions of a route, in cells. It adds nothing to a link.
fn added_cost(walk: &Walk<'_>, danger: &Danger, route: &Route, first: usize, last: usize) -> f64 {
    let step = |step: usize| {
        let ends @ [from, to] = [route.places[step - 1], route.places[step]];
        let [a, b] = ends.map(|place| danger.at(walk.rules.grid.position(place)));
        let is_link = || route.link_at(step);
        if a + b == 0.0 || is_link() {
            0.0
        } else {
            a.midpoint(b) * walk.lattice().distance(from.column(), to.column())
        }
    };
    (first + 1..=last).map(step).sum()
}

/// String pulling ignores danger. So each leg that meets more danger than the steps that it
/// replaces is split at the step farthest from it, until no leg does.
fn pin_waypoints(walk: &Walk<'_>, danger: &Danger, route: &mut Route) -> Result<()> {
    let mut kept = Vec::new();
    loop {
        kept.clear();
        pull_route(walk, route, route.fixed_legs(), false, &mut |step| kept.push(step))?;
        let pins = Vec::from_iter(
            kept.windows(2).filter_map(|leg| pin(walk, danger, route, leg[0], leg[1])),
        );
        if pins.is_empty() {
            return Ok(());
        }
        route.pins.extend(pins);
        route.pins.sort_unstable();
    }
}

/// The index in the route at which to split the leg from `first` to `last`, if it must be split.
fn pin(
    walk: &Walk<'_>,
    danger: &Danger,
    route: &Route,
    first: usize,
    last: usize,
) -> Option<usize> {
    let grid = &walk.rules.grid;
    let center = |step: usize| grid.lattice.center(route.places[step].column());
    let leg @ [from, to] = [first, last].map(center);
    let aside = |&step: &usize| {
        squared_distance(nearest_on_segment(leg, center(step)), center(step)).to_bits()
    };
    let farthest = (first + 1..last).max_by_key(aside)?;
    let cells = squared_distance(from, to).sqrt();
    let (samples, across) = (
        cells.ceil() as usize,
        [from[1] - to[1], to[0] - from[0]].map(|v| v * GRAZE_CELLS / cells),
    );
    let sample = |index: usize| {
        let part = (index as f64 + 0.5) / samples as f64;
        // The ground under the leg is taken to be as high as the route beside it.
        let floor = route.places[first + ((last - first) as f64 * part).round() as usize].y;
        let [x, z] = lerp(leg, part);
        let [left, right] = [1.0, -1.0].map(|side| {
            let column = grid.lattice.column_at([x + side * across[0], z + side * across[1]]);
            danger.at(grid.position(column.at(floor)))
        });
        left.min(right) * cells / samples as f64
    };
    let is_worse =
        (0..samples).map(sample).sum::<f64>() > added_cost(walk, danger, route, first, last) * 1.01;
    is_worse.then_some(farthest)
}
