//! Chooses how to answer a request, and carries a search across pauses.
//!
//! It tries the cheap answers first: a straight line, and then the islands, which refuse an
//! unreachable goal without a search. Otherwise it runs the fast search or the jump point search.
//! Those read tables that may be out of date, so A* over the nodes is the fallback of both.

use std::sync::Arc;

use super::astar::AStar;
use super::busy_tiles;
use super::closest::{Closest, sort_by_distance};
use super::fast::FastSearch;
use super::heuristic::Heuristic;
use super::jump::JumpSearch;
use super::path::{NodePath, PathStep, is_walkable, write_route};
use super::paths::{Path, cut_at_ledges, path_from_route};
use super::points::{locate, resolve};
use super::polygon_driver::PolygonDriver;
use super::problem::Problem;
use super::questions::Scratch;
use super::reach::{Connectivity, IslandFlood, Reach, door_in_the_way};
use super::request::{GoalKind, Request};
use super::route::{Outcome, Route};
use super::straight::run_straight;
use super::targets::{ManyTargets, Targets};
use super::view::View;
use super::walk::{Cursor, Walk};
use super::way_back::WayBackFilter;
use crate::base::space::RegionKey;
use crate::navigation::graph::Stamp;
use crate::navigation::tables::{Cost, Lookup, Node};
use crate::{Error, Result};

/// With more targets than this, connecting them all to the hierarchy costs more than it saves.
const MAX_FAST_TARGETS: usize = 2048;

/// Which search is under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Fresh,
    Fast,
    AStar,
    Jumps,
}

/// The memory that searches work in, and the state of one that has been paused.
///
/// Keep one for each thread and reuse it: once it has grown, a search allocates nothing. It holds
/// no region, so dropping it or starting again is all that cancelling takes.
#[derive(Debug, Default)]
pub struct Search {
    request: Option<Request>,
    phase: Phase,
    /// The `View::edition` that a paused search last saw. `None` unless it has been paused.
    edition: Option<Arc<()>>,
    /// The state of the world when the search began.
    stamp: Stamp,
    start: Node,
    pub(super) targets: Targets,
    heuristic: Heuristic,
    pub(super) astar: AStar,
    pub(super) fast: FastSearch,
    jumps: JumpSearch,
    flood: IslandFlood,
    pub(super) closest: Closest,
    /// `None` until a walker needs a way back.
    pub(super) way_back: Option<Box<WayBackFilter>>,
    pub(super) many: ManyTargets,
    /// The best route so far, if any.
    path: NodePath,
    pub(super) polygons: PolygonDriver,
    /// For a path that is made from a route.
    spare_route: Route,
    /// For a path that is cut at ledges.
    spare_path: Path,
    /// `None` until the first question, and while one is being answered.
    pub(super) questions: Option<Box<Scratch>>,
    pub(super) work: u64,
    fallbacks: u64,
}

impl Search {
    /// Sets up a search for [`View::advance`], in place of any that was under way.
    pub fn start(&mut self, request: Request) {
        self.cancel();
        self.request = Some(request);
    }

    /// Gives up the search that is under way.
    pub fn cancel(&mut self) {
        (self.request, self.phase, self.edition) = (None, Phase::Fresh, None);
        (self.fast.wants_first_leg, self.fast.is_first_leg) = (false, false);
        self.polygons.is_cut_short = false;
    }

    /// The work that the last search or question did: the nodes and portals that it expanded, plus
    /// other work converted to the same unit.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// Whether the last route is only a first leg, as its `Effort` allowed.
    pub(crate) fn is_first_leg(&self) -> bool {
        self.fast.is_first_leg
    }

    /// How many searches in this `Search` have fallen back to A* over the nodes, which is far
    /// slower: because a change had not been committed, or a goal had over 2,048 nodes. An exact
    /// search that has no tables to use doesn't count, nor do the small searches that check or mend
    /// a route.
    pub fn fallbacks(&self) -> u64 {
        self.fallbacks
    }

    #[cfg(feature = "crowd")]
    pub(crate) fn take_fallbacks(&mut self) -> u64 {
        std::mem::take(&mut self.fallbacks)
    }

    /// Whether the last route ends short of its goal: it is a first leg, or has reached
    /// `Effort::max_nodes`.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.fast.is_first_leg || self.polygons.is_cut_short
    }

    pub(super) fn advance(
        &mut self,
        view: &View,
        budget: u64,
        route: &mut Route,
    ) -> Result<Outcome> {
        let request =
            self.request.take().ok_or_else(|| Error::invalid("no search has been started"))?;
        if self.edition.as_ref().is_some_and(|seen| !Arc::ptr_eq(seen, &view.edition)) {
            self.cancel();
        }
        let was_paused = self.edition.is_some();
        let mut outcome = self.run_for(view, &request, budget, route)?;
        if was_paused && outcome == Outcome::Unreachable && self.stamp != view.live.stamp() {
            // Something may have opened behind the search, so it starts again.
            self.cancel();
            (outcome, route.outcome) = (Outcome::OutOfBudget, Outcome::OutOfBudget);
        }
        if outcome == Outcome::OutOfBudget {
            (self.request, self.edition) = (Some(request), Some(Arc::clone(&view.edition)));
        }
        Ok(outcome)
    }

    pub(super) fn find_path(
        &mut self,
        view: &View,
        request: &Request,
        path: &mut Path,
    ) -> Result<Outcome> {
        self.cancel();
        let Self { polygons, spare_route, .. } = self;
        let outcome = match busy_tiles::find_path(polygons, view, request, spare_route, path)? {
            true => Some(Outcome::Found),
            false => polygons.find_path(view, request, spare_route, path)?,
        };
        self.work = self.polygons.take_work();
        if outcome.is_none() {
            let (mut route, work) = (std::mem::take(&mut self.spare_route), self.work);
            self.run_for(view, request, u64::MAX, &mut route)?;
            path_from_route(view, &route, path)?;
            (self.spare_route, self.work) = (route, self.work + work);
        }
        if view.layout.terrain.is_blocky()
            && let Some(walk) = Some(view.walk(request.walker)?).filter(Walk::jumps_by_steps)
        {
            cut_at_ledges(&walk, path, &mut self.spare_path);
        }
        Ok(outcome.unwrap_or(path.outcome()))
    }

    pub(super) fn reach(&mut self, view: &View, request: &Request) -> Result<Reach> {
        let (walk, mut route) = (view.walk_with_tables(request.walker)?, Route::default());
        self.cancel();
        self.work = 0;
        let outcome = match self.find_ends(&walk, request, &mut route.missing)? {
            Err(outcome) => outcome,
            Ok(_) if !view.is_repaired() => self.run_for(view, request, u64::MAX, &mut route)?,
            Ok(_) => match self.connectivity(&walk) {
                Connectivity::Connected => Outcome::Found,
                connectivity => self.refuse(&walk, connectivity, request, &mut route.missing),
            },
        };
        Ok(match outcome {
            Outcome::Found => Reach::Reachable,
            Outcome::NotLoaded => Reach::NotLoaded(route.missing),
            Outcome::StartBlocked => Reach::StartBlocked,
            Outcome::GoalBlocked => Reach::GoalBlocked,
            Outcome::Unreachable | Outcome::OutOfBudget => {
                let door = door_in_the_way(&walk, self.start, &self.targets.nodes);
                door.map_or(Reach::Unreachable, Reach::BehindDoor)
            }
        })
    }

    /// Searches for at most `budget` expansions, and fills in `route`.
    pub(super) fn run_for(
        &mut self,
        view: &View,
        request: &Request,
        budget: u64,
        route: &mut Route,
    ) -> Result<Outcome> {
        route.reset(request.walker, Stamp::default());
        let (walk, mut left) = (view.walk_with_tables(request.walker)?, budget);
        route.outcome = self.run(&walk, request, &mut left, route)?;
        (route.stamp, self.work) = (self.stamp, budget - left);
        if route.outcome == Outcome::Found {
            write_route(&walk, &self.path, route);
            route.start_point = request.from_point;
            route.end_point =
                route.places.last().and_then(|&end| request.goal.point_for(&view.grid(), end));
        }
        Ok(route.outcome)
    }

    fn run(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        budget: &mut u64,
        route: &mut Route,
    ) -> Result<Outcome> {
        loop {
            let problem =
                Problem { walk, heuristic: &self.heuristic, targets: &self.targets.nodes };
            let outcome = match self.phase {
                Phase::Fresh => {
                    self.stamp = walk.view.live.stamp();
                    self.prepare(walk, request, route)?
                }
                Phase::Fast => match self.fast.run(problem, &mut self.path, budget) {
                    Some(true) => Some(Outcome::Found),
                    Some(false) => self.fall_back(walk),
                    None => return Ok(Outcome::OutOfBudget),
                },
                Phase::AStar if self.astar.run(problem, budget) => {
                    self.astar.trace_best(&mut self.path);
                    if request.exact || self.path.is_empty() {
                        route.missing.extend(self.astar.missing());
                    }
                    Some(self.outcome(route))
                }
                Phase::Jumps if self.jumps.run(problem, budget) => self.finish_jumps(walk, route),
                _ => return Ok(Outcome::OutOfBudget),
            };
            match outcome {
                // During a pause, a door or block may have closed a step that the search had
                // already passed.
                Some(Outcome::Found)
                    if self.edition.take().is_some()
                        && !(is_walkable(walk, &self.path)
                            && (self.is_first_leg() || self.ends_on_target(walk, request)?)) =>
                {
                    self.phase = Phase::Fresh
                }
                Some(outcome) => return Ok(outcome),
                None => {}
            }
        }
    }

    /// Returns the outcome if it is known without a search. Otherwise it begins a search and sets
    /// `phase`.
    fn prepare(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        route: &mut Route,
    ) -> Result<Option<Outcome>> {
        self.fast.is_first_leg = false;
        let start = match self.find_ends(walk, request, &mut route.missing)? {
            Ok(start) => start,
            Err(outcome) => return Ok(Some(outcome)),
        };
        if self.try_direct_path(walk, &start, request.exact) {
            return Ok(Some(Outcome::Found));
        }
        let connectivity = self.connectivity(walk);
        let is_connected = connectivity == Connectivity::Connected;
        if !is_connected && walk.view.is_repaired() {
            return Ok(Some(self.refuse(walk, connectivity, request, &mut route.missing)));
        }
        let problem = Problem { walk, heuristic: &self.heuristic, targets: &self.targets.nodes };
        if is_connected && !request.exact && problem.targets.len() <= MAX_FAST_TARGETS {
            self.fast.begin(problem, start.node, &mut self.path);
            self.phase = Phase::Fast;
        } else if is_connected && request.exact && walk.tables.has_exact && walk.is_repaired {
            self.jumps.begin(problem, start.node);
            self.phase = Phase::Jumps;
        } else if request.exact && !walk.tables.has_exact {
            self.begin_astar(walk);
        } else {
            self.fall_back(walk);
        }
        Ok(None)
    }

    /// Finds the start and the targets, or says why there can be no search.
    fn find_ends<'a>(
        &mut self,
        walk: &Walk<'a>,
        request: &Request,
        missing: &mut Vec<RegionKey>,
    ) -> Result<Result<Cursor<'a>, Outcome>> {
        let start = match locate(walk, request.start())? {
            Lookup::Found(start) => start,
            Lookup::Nothing => return Ok(Err(Outcome::StartBlocked)),
            Lookup::Unloaded(key) => {
                missing.push(key);
                return Ok(Err(Outcome::NotLoaded));
            }
        };
        self.start = start.node;
        self.targets.gather(walk, &request.goal, start.node)?;
        let has_targets = !self.targets.nodes.is_empty();
        if walk.walker.needs_way_back {
            self.way_back.get_or_insert_default().apply(walk, start.node, &mut self.targets);
        }
        if let GoalKind::Closest(_) = request.goal.kind
            && !(walk.view.is_repaired() && self.connectivity(walk) == Connectivity::Connected)
        {
            let snapped =
                request.goal.locations().next().map(|it| resolve(walk, it)).transpose()?;
            let goal =
                snapped.and_then(Lookup::found).unwrap_or(request.goal.center(&walk.rules.grid)?);
            let Self { closest, flood, astar, targets, fallbacks, .. } = self;
            *fallbacks += u64::from(!walk.view.is_repaired());
            closest.choose_targets(walk, flood, astar, &start, goal, targets);
        }
        let is_there = self.targets.nodes.binary_search(&start.node).is_ok();
        let needs_all = request.exact || self.targets.nodes.is_empty();
        if needs_all && !self.targets.missing.is_empty() && !is_there {
            missing.extend(&self.targets.missing);
            return Ok(Err(Outcome::NotLoaded));
        }
        if self.targets.nodes.is_empty() {
            let is_refused = has_targets && walk.walker.needs_way_back;
            return Ok(Err(if is_refused { Outcome::Unreachable } else { Outcome::GoalBlocked }));
        }
        let columns = self.targets.nodes.iter().map(|&node| walk.at(node).column());
        self.heuristic.set(walk.rules, columns, &walk.view.shortcuts);
        Ok(Ok(start))
    }

    /// Whether the start is a target, or a straight run to the only target is good enough: the
    /// cheapest possible, or for a fast search within 1/64 of that. If so it becomes the path.
    fn try_direct_path<'a>(&mut self, walk: &Walk<'a>, start: &Cursor<'a>, exact: bool) -> bool {
        self.path.clear();
        self.path.push(PathStep::start(start.node));
        let direct = match *self.targets.nodes {
            [target] if target != start.node => {
                let least = self.heuristic.estimate(walk.rules, start.column());
                let cost_limit = least.saturating_add(1 + if exact { 0 } else { least / 64 });
                run_straight(walk, &mut self.path, start.node, target, cost_limit)
            }
            _ => self.targets.nodes.binary_search(&start.node).is_ok(),
        };
        if !direct {
            self.path.clear();
        }
        direct
    }

    fn connectivity(&mut self, walk: &Walk<'_>) -> Connectivity {
        self.flood.connectivity(walk, self.start, &self.targets)
    }

    /// The outcome when loaded land doesn't connect the start to a target.
    fn refuse(
        &self,
        walk: &Walk<'_>,
        connectivity: Connectivity,
        request: &Request,
        missing: &mut Vec<RegionKey>,
    ) -> Outcome {
        if connectivity == Connectivity::Disconnected {
            return Outcome::Unreachable;
        }
        missing.extend(self.flood.missing(walk));
        if let Ok(goal) = request.goal.center(&walk.rules.grid) {
            sort_by_distance(walk, missing, goal);
        }
        Outcome::NotLoaded
    }

    fn fall_back(&mut self, walk: &Walk<'_>) -> Option<Outcome> {
        self.fallbacks += 1;
        self.begin_astar(walk);
        None
    }

    fn begin_astar(&mut self, walk: &Walk<'_>) {
        self.path.clear();
        let problem = Problem { walk, heuristic: &self.heuristic, targets: &self.targets.nodes };
        self.astar.begin(problem, &[self.start], Cost::MAX);
        (self.phase, self.fast.is_first_leg) = (Phase::AStar, false);
    }

    /// Traces the jump point search's route. Falls back to A* if a change since the jumps were
    /// built may have made the result wrong.
    fn finish_jumps(&mut self, walk: &Walk<'_>, route: &mut Route) -> Option<Outcome> {
        if self.jumps.trace(walk, &mut self.path).is_none()
            || self.path.is_empty() && !walk.view.is_repaired()
        {
            return self.fall_back(walk);
        }
        route.missing.extend(self.jumps.missing());
        Some(self.outcome(route))
    }

    fn outcome(&self, route: &Route) -> Outcome {
        match (route.missing.is_empty(), self.path.is_empty()) {
            (false, _) => Outcome::NotLoaded,
            (true, true) => Outcome::Unreachable,
            (true, false) => Outcome::Found,
        }
    }

    /// Whether the path still ends on a target. Any door may change which nodes are closest to a
    /// goal.
    fn ends_on_target(&mut self, walk: &Walk<'_>, request: &Request) -> Result<bool> {
        Ok(self.stamp == walk.view.live.stamp()
            || self.find_ends(walk, request, &mut Vec::new())?.is_ok()
                && self.path.last().is_some_and(|end| self.targets.nodes.contains(&end.node)))
    }
}
