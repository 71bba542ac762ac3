//! Everything that a walker can reach within a cost, by Dijkstra's algorithm.

use super::astar::SearchLimits;
use super::driver::Search;
use super::problem::Problem;
use super::request::Walker;
use super::unloaded::not_loaded;
use super::view::View;
use super::walk::Walk;
use crate::base::space::Place;
use crate::base::space::hash::{mix, mix_at};
use crate::navigation::tables::{Cost, Lookup};
use crate::{Error, Result};

/// See [`View::within_cost`].
pub(super) fn within_cost(
    view: &View,
    walker: Walker,
    from: Place,
    cost: f64,
    search: &mut Search,
    reached: &mut Vec<(Place, f64)>,
) -> Result<()> {
    reached.clear();
    let result = flood(view, walker, from, cost, search, |place, cost| reached.push((place, cost)));
    if !view.fixtures.is_empty() {
        // A link that costs next to nothing can improve a node that has been listed.
        reached.sort_unstable_by_key(|&(place, cost)| (place, cost.to_bits()));
        reached.dedup_by_key(|&mut (place, _)| place);
    }
    reached.sort_unstable_by_key(|&(place, cost)| (cost.to_bits(), place));
    result
}

/// See [`View::random_place`].
pub(super) fn random_place(
    view: &View,
    walker: Walker,
    from: Place,
    cost: f64,
    seed: u64,
    search: &mut Search,
) -> Result<Option<Place>> {
    // The node with the greatest hash wins, so the order of the flood doesn't matter.
    let mut pick = None;
    flood(view, walker, from, cost, search, |place, _| {
        pick = pick.max(Some((mix(mix_at(seed, place.x, place.z) ^ place.y as u64), place)));
    })?;
    Ok(pick.map(|(_, place)| place))
}

fn flood(
    view: &View,
    walker: Walker,
    from: Place,
    cost: f64,
    search: &mut Search,
    mut visit: impl FnMut(Place, f64),
) -> Result<()> {
    let walk = view.walk(walker)?;
    let limits = limits_for_cost(&walk, cost)?;
    let start = match walk.locate(from.checked()?) {
        Lookup::Found(start) => start,
        Lookup::Unloaded(key) => return Err(not_loaded(key)),
        Lookup::Nothing => return Ok(()),
    };
    search.cancel();
    let astar = &mut search.astar;
    astar.begin_at(Problem::flood(&walk), start.node, limits);
    while let Some((at, cost)) = astar.next(&walk) {
        visit(at.place(), walk.rules.cells(cost));
        astar.expand(Problem::flood(&walk), &at, cost);
    }
    astar.missing().next().map_or(Ok(()), |key| Err(not_loaded(key)))
}

/// Limits that admit routes of up to `cells`, with room for the rounding of long steps.
pub(super) fn limits_for_cost(walk: &Walk<'_>, cells: f64) -> Result<SearchLimits> {
    if cells.is_nan() || cells < 0.0 {
        return Err(Error::invalid(format!("a cost of {cells} is not 0 or more")));
    }
    let limit: Cost = walk.rules.cost(cells * (1.0 + 1e-8));
    Ok(SearchLimits::below(limit.saturating_add(1)))
}
