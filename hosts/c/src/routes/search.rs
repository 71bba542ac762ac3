//! Searches, and the routes that they hold.

use std::sync::Arc;

use wayworld::PinnedView;
use wayworld::search::{
    FlowField, Outcome, Path, Reach, Route, RouteBatch, Search, Usage, Used, View,
};

use super::profile::WwWalker;
use super::request::{Asker, WwGoalKind, WwRequest, goal_of_points};
use crate::boundary::*;
use crate::space::{WwPlace, WwRegionKey, WwVector};
use crate::world::{Running, WwWorld};

/// The memory that searches of one world work in, and the last route that they found. Keep one for
/// each thread: once it has grown, a search allocates nothing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSearch {
    pub handle: u64,
}
handle!(WwSearch, Searcher);

pub(crate) struct Searcher {
    pub(super) world: Arc<Object<Running>>,
    pinned: Option<(PinnedView, Stamp)>,
    pub(super) scratch: Scratch,
}

#[derive(Default)]
pub(super) struct Scratch {
    pub search: Search,
    pub asker: Asker,
    pub route: Route,
    pub batch: RouteBatch,
    pub cut_off: Vec<usize>,
    pub path: Path,
    waypoints: Vec<[f64; 3]>,
    pub field: FlowField,
    pub reached: Vec<(wayworld::space::Place, f64)>,
}

impl WwSearch {
    pub(super) fn query(self, body: impl FnOnce(&View, &mut Scratch, Stamp) -> Result) -> WwStatus {
        self.write(|Searcher { world, pinned, scratch }| match pinned {
            Some((view, stamp)) => body(view, scratch, *stamp),
            None => world.read(|running| body(running.world.view(), scratch, running.stamp)),
        })
    }

    pub(super) fn result(self, body: impl FnOnce(&Scratch) -> Result) -> WwStatus {
        self.read(|searcher| body(&searcher.scratch))
    }
}

/// How a search ended.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwOutcome {
    /// There is a route.
    Found,
    /// There is none, whatever else is loaded.
    Unreachable,
    /// The walker can't stand at the start.
    StartBlocked,
    /// The walker can't stand at the goal.
    GoalBlocked,
    /// The answer depends on regions that are not loaded.
    NotLoaded,
    /// The search has used its budget, and can go on.
    OutOfBudget,
}

impl From<Outcome> for WwOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Found => Self::Found,
            Outcome::StartBlocked => Self::StartBlocked,
            Outcome::GoalBlocked => Self::GoalBlocked,
            Outcome::NotLoaded => Self::NotLoaded,
            Outcome::OutOfBudget => Self::OutOfBudget,
            Outcome::Unreachable => Self::Unreachable,
            _ => Self::Unreachable,
        }
    }
}

/// The result of a search. Its lists stay in the search until the next.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwRouteInfo {
    /// How it ended.
    pub outcome: WwOutcome,
    /// How many places `ww_search_places` gives.
    pub place_count: u32,
    /// In cells.
    pub cost: f64,
    /// How many doors and links `ww_search_usages` gives.
    pub usage_count: u32,
    /// How many regions `ww_search_missing` gives.
    pub missing_count: u32,
}

pub(super) fn info_of(outcome: Outcome, route: &Route) -> WwRouteInfo {
    WwRouteInfo {
        outcome: outcome.into(),
        place_count: route.places().len() as u32,
        cost: route.cost(),
        usage_count: route.usages().len() as u32,
        missing_count: route.missing().len() as u32,
    }
}

/// A move other than a plain step.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub enum WwUsed {
    /// None, or one that this interface has no name for.
    #[default]
    None,
    /// Entering a door.
    Door,
    /// Forcing a door.
    ForcedDoor,
    /// Taking a link.
    Link,
    /// Dropping off a ledge. Only a path marks that.
    Drop,
    /// A jump that the bake has found.
    Jump,
    /// A ladder that the bake has found.
    Ladder,
    /// Starting to wade.
    Wade,
    /// Starting to swim.
    Swim,
    /// Coming out of the water.
    Ashore,
}

impl From<Used> for WwUsed {
    fn from(used: Used) -> Self {
        match used {
            Used::Door(_) => Self::Door,
            Used::ForcedDoor(_) => Self::ForcedDoor,
            Used::Link(_) => Self::Link,
            Used::Drop => Self::Drop,
            Used::Jump => Self::Jump,
            Used::Ladder => Self::Ladder,
            Used::Wade => Self::Wade,
            Used::Swim => Self::Swim,
            Used::Ashore => Self::Ashore,
            _ => Self::None,
        }
    }
}

/// Where a route or a path uses a door, a link or another way to move.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwUsage {
    /// The door that it enters, if any.
    pub door: WwDoorId,
    /// The link that it takes, if any.
    pub link: WwLinkId,
    /// The position in the route of the place that the move ends on, or in the path of the corner.
    pub step: u32,
    /// Whether it forces the door.
    pub is_forced: bool,
    /// Whether it drops off a ledge. Only a path marks that.
    pub is_drop: bool,
    /// What the move is.
    pub used: WwUsed,
}

impl WwUsage {
    pub(super) fn new(usage: &Usage, stamp: Stamp) -> Self {
        let at = Self { step: usage.step as u32, used: usage.used.into(), ..Self::default() };
        match usage.used {
            Used::Door(door) => Self { door: stamp.give(door), ..at },
            Used::ForcedDoor(door) => Self { door: stamp.give(door), is_forced: true, ..at },
            Used::Link(link) => Self { link: stamp.give(link), ..at },
            other => Self { is_drop: other == Used::Drop, ..at },
        }
    }
}

/// Whether a walker can get somewhere.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwReachKind {
    /// It can.
    Reachable,
    /// It could if doors let it.
    BehindDoor,
    /// It can't, and no door would open a way.
    Unreachable,
    /// The answer depends on regions that are not loaded.
    NotLoaded,
    /// The walker can't stand at the start.
    StartBlocked,
    /// The walker can't stand at the goal, or it is blocked.
    GoalBlocked,
}

/// Whether a walker can get somewhere, and what is in the way.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwReach {
    /// The answer.
    pub kind: WwReachKind,
    /// The most useful region to load.
    pub region: WwRegionKey,
    /// The first door on the way past the fewest of them.
    pub door: WwDoorId,
}

impl WwReach {
    fn new(reach: Reach, stamp: Stamp) -> Self {
        let of = |kind| Self { kind, region: WwRegionKey::default(), door: WwDoorId::default() };
        match reach {
            Reach::Reachable => of(WwReachKind::Reachable),
            Reach::StartBlocked => of(WwReachKind::StartBlocked),
            Reach::GoalBlocked => of(WwReachKind::GoalBlocked),
            Reach::BehindDoor(id) => Self { door: stamp.give(id), ..of(WwReachKind::BehindDoor) },
            Reach::NotLoaded(keys) => {
                let region = keys.first().copied().unwrap_or_default().into();
                Self { region, ..of(WwReachKind::NotLoaded) }
            }
            _ => of(WwReachKind::Unreachable),
        }
    }
}

/// What a search has done.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSearchInfo {
    /// What its last route or question took, in about the time of expanding a node.
    pub work: u64,
    /// How often it has fallen back to the far slower search over every node.
    pub fallbacks: u64,
    /// What is left for questions, or -1 if there is no limit.
    pub question_budget: i64,
}

/// A search of a world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_new(world: WwWorld, search: *mut WwSearch) -> WwStatus {
    WwSearch::create(search, || {
        Ok(Searcher { world: world.object()?, pinned: None, scratch: Scratch::default() })
    })
}

/// Frees it, whether or not a search is under way.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_destroy(search: WwSearch) -> WwStatus {
    search.destroy()
}

/// Sets whether the walkers of its routes, paths and questions take only those drops from which
/// they can get back. Floods and flow fields ignore it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_set_way_back(search: WwSearch, way_back: bool) -> WwStatus {
    search.write(|searcher| {
        searcher.scratch.asker.way_back = way_back;
        Ok(())
    })
}

/// Has it search only these loaded regions, as they are now, without ever waiting for a tick. They
/// stay in memory. It sees blocks, obstacles and doors' states change, but no later door, link,
/// paint or edit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_pin(
    search: WwSearch,
    regions: *const WwRegionKey,
    regions_count: usize,
) -> WwStatus {
    search.write(|Searcher { world, pinned, .. }| {
        let keys = slice(regions, regions_count)?.iter().map(|&key| key.into());
        *pinned = Some(world.read(|running| Ok((running.world.pin(keys)?, running.stamp)))?);
        Ok(())
    })
}

/// Lets its pinned regions go, and has it search the whole world again.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_unpin(search: WwSearch) -> WwStatus {
    search.write(|searcher| {
        searcher.pinned = None;
        Ok(())
    })
}

/// Gives up the search that is under way, if any.
#[unsafe(no_mangle)]
pub extern "C" fn ww_search_cancel(search: WwSearch) -> WwStatus {
    search.write(|searcher| {
        searcher.scratch.search.cancel();
        Ok(())
    })
}

/// What it has done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_info(
    search: WwSearch,
    info: *mut WwSearchInfo,
    size: usize,
) -> WwStatus {
    search.result(|Scratch { search, .. }| {
        let question_budget = search.question_budget().map_or(-1, u64::cast_signed);
        put_sized(
            info,
            size,
            WwSearchInfo { work: search.work(), fallbacks: search.fallbacks(), question_budget },
        )
    })
}

/// The last route's outcome, cost and counts, as after a question that writes one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_route(
    search: WwSearch,
    info: *mut WwRouteInfo,
    size: usize,
) -> WwStatus {
    search.result(|last| put_sized(info, size, info_of(last.route.outcome(), &last.route)))
}

/// Looks for a route through loaded land.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_route(
    search: WwSearch,
    request: *const WwRequest,
    info: *mut WwRouteInfo,
    size: usize,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let outcome = view.find_route(&asker.request(request)?, search, route)?;
        put_sized(info, size, info_of(outcome, route))
    })
}

/// Looks for a route between two points. Its waypoints start and end on them, or on the nearest
/// where the body fits.
/// Optional: `walker`, `exact`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_find_between(
    search: WwSearch,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    exact: bool,
    info: *mut WwRouteInfo,
    size: usize,
) -> WwStatus {
    search.query(|view, Scratch { search, route, asker, .. }, _| {
        let request = asker.ask(from, to, walker, exact);
        let outcome = view.find_route(&request, search, route)?;
        put_sized(info, size, info_of(outcome, route))
    })
}

/// Sets up a search for `ww_search_advance`, in place of any that was under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_start(search: WwSearch, request: *const WwRequest) -> WwStatus {
    search.query(|_, scratch, _| {
        scratch.asker.request(request).map(|request| scratch.search.start(request))
    })
}

/// As `ww_search_start`, from a point to a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`, `exact`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_start_to_points(
    search: WwSearch,
    from: WwVector,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
    exact: bool,
) -> WwStatus {
    search.query(|_, scratch, _| {
        let goal = goal_of_points(slice(points, points_count)?, kind, range)?;
        scratch.search.start(scratch.asker.ask(from, goal, walker, exact));
        Ok(())
    })
}

/// Goes on with the search until it ends, or has expanded `budget` nodes and portals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_advance(
    search: WwSearch,
    budget: u32,
    info: *mut WwRouteInfo,
    size: usize,
) -> WwStatus {
    search.query(|view, Scratch { search, route, .. }, _| {
        let outcome = view.advance(search, budget.into(), route)?;
        put_sized(info, size, info_of(outcome, route))
    })
}

/// Every node of the last route, from the start to the goal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_places(
    search: WwSearch,
    places: *mut WwPlace,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| put_list((places, capacity, count), last.route.places().iter().copied()))
}

/// The last route as the ends of straight legs at any angle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_waypoints(
    search: WwSearch,
    points: *mut WwVector,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.query(|view, Scratch { route, waypoints, .. }, _| {
        view.waypoints(route, waypoints)?;
        put_list((points, capacity, count), waypoints.iter().copied())
    })
}

/// The doors and links on the last route, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_usages(
    search: WwSearch,
    usages: *mut WwUsage,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.query(|_, last, stamp| {
        let all = last.route.usages().iter().map(|usage| WwUsage::new(usage, stamp));
        put_sized_list((usages, item_size, capacity, count), all)
    })
}

/// After `WW_OUTCOME_NOT_LOADED`, the regions to load, the most useful first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_missing(
    search: WwSearch,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    search.result(|last| put_list((keys, capacity, count), last.route.missing().iter().copied()))
}

/// Whether a change has made the last route illegal, or changed its cost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_is_affected(
    search: WwSearch,
    is_affected: *mut bool,
) -> WwStatus {
    search.query(|view, last, _| put(is_affected, view.is_affected(&mut last.route)?))
}

/// Says whether a request has a route, without looking for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_reach(
    search: WwSearch,
    request: *const WwRequest,
    reach: *mut WwReach,
    size: usize,
) -> WwStatus {
    search.query(|view, scratch, stamp| {
        let answer = view.reach(&scratch.asker.request(request)?, &mut scratch.search)?;
        put_sized(reach, size, WwReach::new(answer, stamp))
    })
}

/// As `ww_search_reach`, from a point to a goal of any kind that is given as points.
/// Optional: `kind`, `range`, `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_search_reach_points(
    search: WwSearch,
    from: WwVector,
    points: *const WwVector,
    points_count: usize,
    kind: MaybeUninit<WwGoalKind>,
    range: f64,
    walker: WwWalker,
    reach: *mut WwReach,
    size: usize,
) -> WwStatus {
    search.query(|view, scratch, stamp| {
        let goal = goal_of_points(slice(points, points_count)?, kind, range)?;
        let answer =
            view.reach(&scratch.asker.ask(from, goal, walker, false), &mut scratch.search)?;
        put_sized(reach, size, WwReach::new(answer, stamp))
    })
}
