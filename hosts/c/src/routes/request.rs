//! What to look for.

use wayworld::search::{Goal, Request, Walker};

use super::profile::WwWalker;
use crate::boundary::*;
use crate::space::{WwPlace, WwVector, WwVolume, corners};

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
    /// A short step from a footprint: the box between two corners, or else the one place.
    Beside,
    /// Where the voxel of the place is within the range of the body's eyes, with nothing between.
    WithinReach,
    /// On any floor of the place's column.
    Column,
    /// Within the range of the place, where the walker can see one who stands on it.
    InSight,
}
codes!(WwGoalKind::InSight);

/// Where a route may end.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwGoal {
    /// What kind of goal it is.
    pub kind: MaybeUninit<WwGoalKind>,
    /// For every kind but `WW_GOAL_KIND_NEAREST`.
    pub place: WwPlace,
    /// For the kinds that have one, in world units: up to 512 cells.
    pub range: f64,
    /// For `WW_GOAL_KIND_NEAREST`, or the two corners of `WW_GOAL_KIND_BESIDE`. They are copied during the call.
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
        WwGoalKind::Beside => match *slice(goal.places, goal.places_count)? {
            [] => Goal::beside(WwVolume { min: goal.place, max: goal.place }),
            [min, max] => Goal::beside(WwVolume { min, max }),
            _ => {
                return Err(invalid(format!(
                    "a footprint has 2 corners, not {}",
                    goal.places_count
                )));
            }
        },
        WwGoalKind::WithinReach => Goal::within_reach(goal.place, goal.range),
        WwGoalKind::Column => Goal::column(goal.place),
        WwGoalKind::InSight => Goal::in_sight(goal.place, goal.range),
    })
}

/// Only a goal of the nearest and a footprint take more than one point.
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
        (WwGoalKind::Beside, &[point]) => Goal::beside(<[f64; 3]>::from(point)),
        (WwGoalKind::Beside, &[corner, other]) => Goal::beside(corners(corner, other)),
        (WwGoalKind::WithinReach, &[point]) => Goal::within_reach(point, range),
        (WwGoalKind::Column, &[point]) => Goal::column(point),
        (WwGoalKind::InSight, &[point]) => Goal::in_sight(point, range),
        _ => return Err(invalid(format!("this kind of goal has 1 point, not {}", points.len()))),
    })
}

/// A route to look for between two points, in a list of several.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwQuery {
    /// Where it starts.
    pub from: WwVector,
    /// The point of its goal.
    pub to: WwVector,
    /// Who walks.
    pub walker: WwWalker,
    /// For the kinds of goal that have one.
    pub range: f64,
    /// What `ww_search_find_best` adds to its cost, in world units. It may be negative.
    pub score: f64,
    /// What kind of goal it has.
    pub kind: MaybeUninit<WwGoalKind>,
    /// Whether it must be the cheapest there is.
    pub exact: bool,
}

/// Makes requests for a search, which says whether its walkers need a way back.
#[derive(Clone, Copy, Default)]
pub(super) struct Asker {
    pub way_back: bool,
}

impl Asker {
    pub(super) fn walker(self, walker: WwWalker) -> Walker {
        Walker::from(walker).with_way_back(self.way_back)
    }

    pub(super) fn ask(
        self,
        from: WwVector,
        goal: impl Into<Goal>,
        walker: WwWalker,
        exact: bool,
    ) -> Request {
        Request::new(from, goal).with_walker(self.walker(walker)).with_exact(exact)
    }

    pub(super) unsafe fn request(self, request: *const WwRequest) -> Result<Request> {
        let WwRequest { from, goal, walker, exact, .. } = sized(request)?;
        Ok(Request::new(from, goal_of(goal)?).with_walker(self.walker(walker)).with_exact(exact))
    }

    pub(super) fn query(self, query: &WwQuery) -> Result<Request> {
        Ok(self.ask(
            query.from,
            goal_of_points(&[query.to], query.kind, query.range)?,
            query.walker,
            query.exact,
        ))
    }

    pub(super) fn queries(self, queries: &[WwQuery]) -> Result<Vec<Request>> {
        queries.iter().map(|query| self.query(query)).collect()
    }
}
