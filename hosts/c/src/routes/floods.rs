//! Queries of all that lies within a cost.

use wayworld::space::Location;

use super::profile::WwWalker;
use super::request::{WwGoal, WwGoalKind, goal_of, goal_of_points};
use super::search::{Scratch, WwSearch};
use crate::boundary::*;
use crate::space::{WwPlace, WwVector};

/// A node, and a cost in cells.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwReached {
    /// The node.
    pub place: WwPlace,
    /// The cost.
    pub cost: f64,
}

/// Where a flow field leads.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwFlow {
    /// The point to head for. On the goal, it is the point to rest on.
    pub point: WwVector,
    /// The whole cost to the goal, in cells.
    pub cost: f64,
}

/// Every node that can be reached for at most `cost` cells, cheapest first.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_within_cost(
    search: WwSearch,
    from: WwPlace,
    cost: f64,
    walker: WwWalker,
    nodes: *mut WwReached,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    within_cost(search, from.into(), cost, walker, (nodes, capacity, count))
}

/// Every node that can be reached from a point for at most `cost` cells, cheapest first.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_within_cost_at(
    search: WwSearch,
    from: WwVector,
    cost: f64,
    walker: WwWalker,
    nodes: *mut WwReached,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    within_cost(search, from.into(), cost, walker, (nodes, capacity, count))
}

unsafe fn within_cost(
    search: WwSearch,
    from: Location,
    cost: f64,
    walker: WwWalker,
    list: (*mut WwReached, usize, *mut usize),
) -> WwStatus {
    search.query(|view, Scratch { search, reached, .. }, _| {
        view.within_cost(walker.into(), from, cost, search, reached)?;
        put_list(list, reached.iter().map(|&(place, cost)| WwReached { place: place.into(), cost }))
    })
}

/// One of those nodes, by a seed, unless there is none.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_random_place(
    search: WwSearch,
    from: WwPlace,
    cost: f64,
    seed: u64,
    walker: WwWalker,
    place: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, scratch, _| {
        let picked = view.random_place(walker.into(), from, cost, seed, &mut scratch.search)?;
        put_found(place, found, picked.map(Into::into))
    })
}

/// A random spot, by a seed, that can be reached from a point for at most `cost` cells, unless
/// there is none.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_random_point(
    search: WwSearch,
    from: WwVector,
    cost: f64,
    seed: u64,
    walker: WwWalker,
    point: *mut WwVector,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, scratch, _| {
        let picked = view.random_place(walker.into(), from, cost, seed, &mut scratch.search)?;
        let position = picked.map(|place| view.position(walker.into(), place)).transpose()?;
        put_found(point, found, position.map(Into::into))
    })
}

/// Fills its flow field, for every loaded node from which the goal costs at most `cost` cells.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_flow_field(
    search: WwSearch,
    goal: *const WwGoal,
    cost: f64,
    walker: WwWalker,
) -> WwStatus {
    search.query(|view, Scratch { search, field, .. }, _| {
        Ok(view.flow_field(walker.into(), &goal_of(fixed(goal)?)?, cost, search, field)?)
    })
}

/// As `ww_search_flow_field`, for a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_flow_field_to_points(
    search: WwSearch,
    points: *const WwVector,
    points_count: usize,
    cost: f64,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
) -> WwStatus {
    search.query(|view, Scratch { search, field, .. }, _| {
        let goal = goal_of_points(slice(points, points_count)?, kind, range)?;
        Ok(view.flow_field(walker.into(), &goal, cost, search, field)?)
    })
}

/// The next node from a place towards the field's goal, with the whole cost from that place, if it
/// is in the field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_flow(
    search: WwSearch,
    place: WwPlace,
    next: *mut WwReached,
    found: *mut bool,
) -> WwStatus {
    search.result(|Scratch { field, .. }| {
        let step = field.next(place.into()).zip(field.cost(place.into()));
        put_found(next, found, step.map(|(place, cost)| WwReached { place: place.into(), cost }))
    })
}

/// Where the field leads from a point, if that is in the field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_flow_at(
    search: WwSearch,
    position: WwVector,
    flow: *mut WwFlow,
    found: *mut bool,
) -> WwStatus {
    search.query(|view, scratch, _| {
        let step = view.flow(&scratch.field, position)?;
        put_found(flow, found, step.map(|(point, cost)| WwFlow { point: point.into(), cost }))
    })
}

/// Whether nothing has changed near the flow field since it was filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_is_flow_current(
    search: WwSearch,
    is_current: *mut bool,
) -> WwStatus {
    search.query(|view, scratch, _| put(is_current, view.is_current(&scratch.field)))
}
