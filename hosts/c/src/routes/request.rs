//! What to look for.

use wayworld::search::{Goal, Request};

use super::profile::WwWalker;
use crate::boundary::*;
use crate::space::{WwPlace, WwVector};

/// Where a route may end. Of several such nodes, it takes the cheapest to reach.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwGoalKind {
    /// On the place.
    At,
    /// A short step from the place, which may be a wall.
    Adjacent,
    /// Within the range of the place, in a straight line.
    Within,
    /// On one of the listed places.
    Nearest,
    /// On the place, or else on the reachable node nearest to it.
    Closest,
}
codes!(WwGoalKind::Closest);

/// Where a route may end.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwGoal {
    /// What kind of goal it is.
    pub kind: MaybeUninit<WwGoalKind>,
    /// For every kind but `WW_GOAL_KIND_NEAREST`.
    pub place: WwPlace,
    /// For `WW_GOAL_KIND_WITHIN`, in world units: up to 512 cells.
    pub range: f64,
    /// For `WW_GOAL_KIND_NEAREST`. They are copied during the call.
    pub places: *const WwPlace,
    pub places_count: usize,
}

/// A route to look for.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwRequest {
    pub size: u32,
    /// Where it starts.
    pub from: WwPlace,
    /// Where it may end.
    pub goal: WwGoal,
    /// Who walks.
    pub walker: WwWalker,
    /// Whether it must be the cheapest there is, which takes far longer to find.
    pub exact: bool,
}
zero_by_default!(WwRequest);

/// Gives a `WwRequest` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_request_init(defaults: *mut WwRequest, size: usize) {
    init(defaults, size);
}

pub(crate) unsafe fn goal_of(goal: WwGoal) -> Result<Goal> {
    Ok(match code(goal.kind)? {
        WwGoalKind::At => Goal::at(goal.place),
        WwGoalKind::Adjacent => Goal::adjacent(goal.place),
        WwGoalKind::Within => Goal::within(goal.place, goal.range),
        WwGoalKind::Nearest => {
            Goal::nearest(slice(goal.places, goal.places_count)?.iter().copied())
        }
        WwGoalKind::Closest => Goal::closest(goal.place),
    })
}

/// Only a goal of the nearest takes more than one point.
pub(crate) fn goal_of_points(
    points: &[WwVector],
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
) -> Result<Goal> {
    Ok(match (code(kind)?, points) {
        (WwGoalKind::Nearest, _) => Goal::nearest(points.iter().copied()),
        (WwGoalKind::At, &[point]) => Goal::at(point),
        (WwGoalKind::Adjacent, &[point]) => Goal::adjacent(point),
        (WwGoalKind::Within, &[point]) => Goal::within(point, range),
        (WwGoalKind::Closest, &[point]) => Goal::closest(point),
        _ => return Err(invalid(format!("this kind of goal has 1 point, not {}", points.len()))),
    })
}

pub(super) unsafe fn request_of(request: *const WwRequest) -> Result<Request> {
    let WwRequest { from, goal, walker, exact, .. } = sized(request)?;
    Ok(Request::new(from, goal_of(goal)?).with_walker(walker.into()).with_exact(exact))
}
