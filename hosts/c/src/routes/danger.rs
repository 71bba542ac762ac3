//! Costs that hold for one query.

use wayworld::search::Danger;

use super::profile::WwWalker;
use super::request::{WwGoalKind, goal_of_points};
use super::search::{Scratch, WwRouteInfo, WwSearch, info_of};
use crate::boundary::*;
use crate::space::WwVector;

/// Ground to keep off in one query. Each of its parts adds a cost, from 0 to 10,000, for each cell
/// that is walked in it. The query checks them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwDanger {
    pub handle: u64,
}
handle!(WwDanger, Danger);

impl WwDanger {
    fn replace(self, make: impl FnOnce(Danger) -> Danger) -> WwStatus {
        self.write(|danger| {
            *danger = make(std::mem::take(danger));
            Ok(())
        })
    }
}

/// Makes a danger with no parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_danger_new(danger: *mut WwDanger) -> WwStatus {
    WwDanger::create(danger, || Ok(Danger::default()))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_danger_destroy(danger: WwDanger) -> WwStatus {
    danger.destroy()
}

/// Takes all of its parts away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_danger_clear(danger: WwDanger) -> WwStatus {
    danger.replace(|_| Danger::default())
}

/// Adds a cost on the floors within a radius of a point.
#[unsafe(no_mangle)]
pub extern "C" fn ww_danger_add_sphere(
    danger: WwDanger,
    center: WwVector,
    radius: f64,
    cost: f64,
) -> WwStatus {
    danger.replace(|all| all.with_sphere(center.into(), radius, cost))
}

/// Adds a cost on the floors between two corners.
#[unsafe(no_mangle)]
pub extern "C" fn ww_danger_add_box(
    danger: WwDanger,
    corner: WwVector,
    other: WwVector,
    cost: f64,
) -> WwStatus {
    danger.replace(|all| all.with_box([corner.into(), other.into()], cost))
}

/// Adds a map of squares of this `side`, which holds at every height. `origin` has its least X and
/// Z, and `costs` come in rows of `width` along X.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_danger_add_map(
    danger: WwDanger,
    origin: WwVector,
    side: f64,
    width: u32,
    costs: *const f32,
    costs_count: usize,
) -> WwStatus {
    danger.write(|danger| {
        let costs = slice(costs, costs_count)?;
        *danger = std::mem::take(danger).with_map(origin.xz(), side, width as usize, costs);
        Ok(())
    })
}

/// Looks for the route whose cost plus danger is least, to a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_route_avoiding(
    search: WwSearch,
    from: WwVector,
    points: *const WwVector,
    points_count: usize,
    danger: WwDanger,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
    info: *mut WwRouteInfo,
    size: usize,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let request = asker.ask(
            from,
            goal_of_points(slice(points, points_count)?, kind, range)?,
            walker,
            false,
        );
        let outcome = danger
            .object()?
            .read(|danger| Ok(view.find_route_avoiding(&request, danger, search, route)?))?;
        put_sized(info, size, info_of(outcome, route))
    })
}
