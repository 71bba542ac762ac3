//! Paths between two points.

use wayworld::search::Request;

use super::profile::WwWalker;
use super::request::{Asker, WwGoalKind, goal_of_points};
use super::search::{Scratch, WwOutcome, WwSearch, WwUsage};
use crate::boundary::*;
use crate::space::{WwRegionKey, WwVector};

/// The result of a search for a path. Its lists stay in the search until the next path.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPathInfo {
    /// How it ended.
    pub outcome: WwOutcome,
    /// How many corners `ww_search_corners` gives.
    pub corner_count: u32,
    /// As seen from above, in world units.
    pub length: f64,
    /// How many doors, drops and links `ww_search_path_usages` gives.
    pub usage_count: u32,
    /// How many regions `ww_search_path_missing` gives.
    pub missing_count: u32,
}

/// Looks for a path of straight legs between two points. It starts and ends on them, or on the
/// nearest where the body fits.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_path(
    search: WwSearch,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    info: *mut WwPathInfo,
    size: usize,
) -> WwStatus {
    find_path(search, |asker| Ok(asker.ask(from, to, walker, false)), info, size)
}

/// As `ww_search_find_path`, to a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`, `exact`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_path_to_points(
    search: WwSearch,
    from: WwVector,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
    exact: bool,
    info: *mut WwPathInfo,
    size: usize,
) -> WwStatus {
    let request = |asker: Asker| {
        Ok(asker.ask(
            from,
            goal_of_points(slice(points, points_count)?, kind, range)?,
            walker,
            exact,
        ))
    };
    find_path(search, request, info, size)
}

unsafe fn find_path(
    search: WwSearch,
    request: impl FnOnce(Asker) -> Result<Request>,
    info: *mut WwPathInfo,
    size: usize,
) -> WwStatus {
    search.query(|view, Scratch { search, path, asker, .. }, _| {
        let outcome = view.find_path(&request(*asker)?, search, path)?;
        let found = WwPathInfo {
            outcome: outcome.into(),
            corner_count: path.corners().len() as u32,
            length: path.length(),
            usage_count: path.usages().len() as u32,
            missing_count: path.missing().len() as u32,
        };
        put_sized(info, size, found)
    })
}

/// The corners of the last path, from the start to the goal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_corners(
    search: WwSearch,
    points: *mut WwVector,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| put_list((points, capacity, count), last.path.corners().iter().copied()))
}

/// The doors, drops and links on the last path, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_path_usages(
    search: WwSearch,
    usages: *mut WwUsage,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.query(|_, last, stamp| {
        let all = last.path.usages().iter().map(|usage| WwUsage::new(usage, stamp));
        put_sized_list((usages, item_size, capacity, count), all)
    })
}

/// After a path's `WW_OUTCOME_NOT_LOADED`, the regions to load, the most useful first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_path_missing(
    search: WwSearch,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| put_list((keys, capacity, count), last.path.missing().iter().copied()))
}
