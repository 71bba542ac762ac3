//! Answers requests on polygons, so that a wide body needs no search tables.
//!
//! A goal of any kind comes down to one node, and then to a path between two points. Each call
//! gives `None` for a request that only the tables can answer. In a world that is not all loaded,
//! that is every request that finds no path.

use std::mem::take;

use super::mending::Mender;
use super::node_flood::NodeFlood;
use super::path::{NodePath, PathStep, total_cost, write_route};
use super::path_bound::{BoundCheck, least_within_bound};
use super::path_nodes;
use super::paths::{GoalSearch, Path, PathSearch, path_from_route};
use super::points::{locate, resolve};
use super::reach::Reach;
use super::request::{Goal, GoalKind, Request};
use super::route::{Outcome, Route};
use super::snap::fit_point;
use super::targets::Targets;
use super::view::View;
use super::walk::{Cursor, Walk};
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Location, Place};
use crate::navigation::bake::Width;
use crate::navigation::polygons::BusyTiles;
use crate::navigation::tables::{Lookup, Node};

/// The most nodes that are searched for a way out of an obstacle.
const MAX_WAY_OUT_NODES: usize = 1 << 16;
/// The most nodes that are flooded from a failed way out of an obstacle, to skip the other ways out
/// that it leads to.
const MAX_POCKET_NODES: usize = 1 << 12;

/// The work of listing a node, in expansions.
const NODE_WORK: u64 = 3;

#[derive(Debug, Default)]
pub(super) struct PolygonDriver {
    paths: PathSearch,
    goals: GoalSearch,
    targets: Targets,
    /// The node that the last path ends on.
    end: Place,
    /// This and the following buffers serve requests that supply no `Path` of their own.
    path: Path,
    nodes: NodePath,
    ways_out: NodeFlood,
    flood: NodeFlood,
    mender: Mender,
    check: BoundCheck,
    /// The last route ends on the way to its goal.
    pub is_cut_short: bool,
}

impl PolygonDriver {
    /// The polygons, labels and nodes that it has looked at since the last call.
    pub(super) fn take_work(&mut self) -> u64 {
        let Self { paths, goals, mender, check, .. } = self;
        [&mut paths.work, &mut goals.work, &mut mender.work, &mut check.work].map(take).iter().sum()
    }

    /// Sets how the next searches read busy tiles.
    pub(super) fn read_busy_tiles(&mut self, busy: BusyTiles) {
        (self.paths.busy, self.goals.busy) = (busy, busy);
    }

    /// `route` is scratch memory.
    #[inline]
    pub(super) fn find_path(
        &mut self,
        view: &View,
        request: &Request,
        route: &mut Route,
        path: &mut Path,
    ) -> Result<Option<Outcome>> {
        let (mut outcome, mut end) = (self.paths.run(view, request, path)?, None);
        if outcome == Some(Outcome::Unreachable) && has_link_over_ledge(&view.walk(request.walker)?)
        {
            return Ok(None);
        }
        if outcome.is_none() && !request.exact && view.plans_on_polygons(request.walker)? {
            (outcome, end) = (self.find_path_to_targets(view, request, path)?, Some(self.end));
        }
        if outcome == Some(Outcome::Found) && self.paths.least < least_within_bound(self.paths.cost)
        {
            self.check_path(&view.walk(request.walker)?, request, end, route, path)?;
        }
        Ok(outcome)
    }

    /// Replaces a path with a route between the same ends, if that shows it to break the bound.
    /// `end` is the node that it ends on, if that was chosen among targets.
    #[cold]
    fn check_path(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        end: Option<Place>,
        route: &mut Route,
        path: &mut Path,
    ) -> Result<()> {
        let (first, last) = (path.corners()[0], path.corners()[path.corners().len() - 1]);
        // A path's end moves out of an obstacle.
        let open_node = |at: Location| -> Result<_> {
            Ok(locate(walk, at)?.found().filter(|at| is_open(walk, at)).map(|at| at.node))
        };
        let Some(start) = open_node(request.start())?.or(open_node(first.into())?) else {
            return Ok(());
        };
        let has_one_end = end.is_none() || is_closest(request) || self.targets.nodes.len() == 1;
        if has_one_end {
            let goal = end.map(Location::from).or(request.goal.locations().next());
            let node = goal.map(open_node).transpose()?.flatten().or(open_node(last.into())?);
            self.targets.nodes.splice(.., node);
        }
        let cost = self.paths.cost;
        if let Some(nodes) = self.check.cheaper_route(walk, start, &self.targets.nodes, cost) {
            route.reset(request.walker, walk.view.live.stamp());
            write_route(walk, nodes, route);
            let point = request.goal.point_for(&walk.view.grid(), route.places[nodes.len() - 1]);
            route.start_point = request.from_point.and(Some(first));
            route.end_point = if has_one_end { Some(last) } else { point };
            route.outcome = Outcome::Found;
            path_from_route(walk.view, route, path)?;
        }
        Ok(())
    }

    fn find_path_to_targets(
        &mut self,
        view: &View,
        request: &Request,
        path: &mut Path,
    ) -> Result<Option<Outcome>> {
        let walk = view.walk(request.walker)?;
        let outcome = match self.find_start(&walk, request)? {
            Ok(start) => self.search(&walk, request, (request.start(), start.node), true, path)?,
            Err(outcome) => Some(outcome),
        };
        let outcome = conclusive(&walk, outcome);
        outcome.filter(|&it| it != Outcome::Found).inspect(|&outcome| path.fail(outcome));
        Ok(outcome)
    }

    /// Lists the nodes under a path. It may stop at about `max_nodes`.
    pub(super) fn find_route(
        &mut self,
        view: &View,
        request: &Request,
        max_nodes: usize,
        route: &mut Route,
    ) -> Result<Option<Outcome>> {
        let walk = view.walk(request.walker)?;
        route.reset(request.walker, view.live.stamp());
        let Some(outcome) = self.search_from_node(&walk, request)? else { return Ok(None) };
        if outcome == Outcome::Found {
            let Self { paths, path, end, flood, nodes, mender, targets, check, .. } = self;
            let is_live = paths.busy == BusyTiles::Live;
            let unblocked = Walk { has_records: walk.has_records && is_live, ..walk };
            let max_nodes = max_nodes.saturating_add(nodes.len());
            // The targets of a closest goal may be cut off.
            let ends = if is_closest(request) { &[] } else { &targets.nodes[..] };
            if path_nodes::append(&unblocked, path, (*end, max_nodes), flood, nodes).is_none()
                || !(is_live || mender.mend_or_replace(&walk, nodes, ends))
            {
                return Ok(None);
            }
            let last = [nodes[nodes.len() - 1].node];
            self.is_cut_short = is_live && walk.place(last[0]) != *end;
            // Nodes can cost more than their path, as where that clips a cell of costly ground.
            let cost = walk.rules.cells(total_cost(nodes)).max(paths.cost);
            let cheaper = (paths.least < least_within_bound(cost)).then(|| {
                let last = walk.locate(*end).found().map_or(last, |at| [at.node]);
                check.cheaper_route(
                    &walk,
                    nodes[0].node,
                    if ends.is_empty() { &last } else { ends },
                    cost,
                )
            });
            self.is_cut_short &= cheaper.flatten().is_none();
            write_route(&walk, cheaper.flatten().unwrap_or(nodes), route);
            paths.work += nodes.len() as u64 * NODE_WORK;
            route.start_point = request.from_point;
            route.end_point =
                route.places.last().and_then(|&end| request.goal.point_for(&view.grid(), end));
        }
        route.outcome = outcome;
        Ok(Some(outcome))
    }

    pub(super) fn reach(&mut self, view: &View, request: &Request) -> Result<Option<Reach>> {
        let walk = view.walk(request.walker)?;
        Ok(match self.search_from_node(&walk, request)? {
            Some(Outcome::Found) => Some(Reach::Reachable),
            Some(Outcome::StartBlocked) => Some(Reach::StartBlocked),
            Some(Outcome::GoalBlocked) => Some(Reach::GoalBlocked),
            Some(_) if view.has_door_against(walk.walker) => {
                let mut exits = self.ways_out.nodes().map(|node| walk.at(node));
                let from = exits.find(|at| is_open(&walk, at)).map(|at| at.place().into());
                let door =
                    from.map(|from| self.goals.door_in_the_way(&walk, from, &self.targets.nodes));
                Some(door.transpose()?.flatten().map_or(Reach::Unreachable, Reach::BehindDoor))
            }
            Some(_) => Some(Reach::Unreachable),
            None => None,
        })
    }

    /// Finds the start's node, and gathers the targets.
    fn find_start<'a>(
        &mut self,
        walk: &Walk<'a>,
        request: &Request,
    ) -> Result<Result<Cursor<'a>, Outcome>> {
        let start = match locate(walk, request.start())? {
            Lookup::Found(start) => start,
            Lookup::Nothing => return Ok(Err(Outcome::StartBlocked)),
            Lookup::Unloaded(_) => return Ok(Err(Outcome::NotLoaded)),
        };
        self.targets.gather(walk, &request.goal, start.node)?;
        let has_no_end = self.targets.nodes.is_empty() && !is_closest(request);
        Ok(match self.targets.missing[..] {
            [] if has_no_end => Err(Outcome::GoalBlocked),
            [] => Ok(start),
            _ => Err(Outcome::NotLoaded),
        })
    }

    /// Fills `path` and `end`. A start inside an obstacle or over a ledge has no polygon, so
    /// `nodes` gets the steps from the start to where the path begins.
    fn search_from_node(&mut self, walk: &Walk<'_>, request: &Request) -> Result<Option<Outcome>> {
        let start = match self.find_start(walk, request)? {
            Ok(start) => start,
            Err(outcome) => return Ok(conclusive(walk, Some(outcome))),
        };
        self.nodes.clear();
        self.nodes.push(PathStep::start(start.node));
        if self.targets.nodes.binary_search(&start.node).is_ok() {
            (self.path, self.end, self.paths.cost) = (Path::default(), start.place(), 0.0);
            return Ok(Some(Outcome::Found));
        }
        let is_caught = |at: &Cursor<'_>| !is_open(walk, at);
        self.ways_out.run(walk, start.node, MAX_WAY_OUT_NODES, is_caught, |at| {
            at.node == start.node && !is_caught(at)
        });
        let exits = self.ways_out.nodes().map(|node| walk.at(node)).enumerate();
        let exits = Vec::from_iter(exits.filter(|(_, at)| !is_caught(at)));
        let (mut path, mut failed) = (take(&mut self.path), FastSet::default());
        let mut outcome = (!is_closest(request)).then_some(Outcome::Unreachable);
        for (tried, &(index, exit)) in exits.iter().enumerate() {
            if failed.contains(&exit.node) {
                continue;
            }
            outcome =
                self.search(walk, request, (exit.place().into(), exit.node), false, &mut path)?;
            if outcome != Some(Outcome::Unreachable) || tried + 1 == exits.len() {
                self.ways_out.trace(index, &mut self.nodes);
                break;
            }
            self.flood.run(walk, exit.node, MAX_POCKET_NODES, |_| true, |_| false);
            failed.extend(self.flood.nodes());
        }
        self.path = path;
        Ok(conclusive(walk, outcome))
    }

    /// Finds a path from a location, which has the node `start`, to the targets that have been
    /// gathered. With `ends_on_point` it ends on the goal's point, and otherwise on a node.
    fn search(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        (from, start): (Location, Node),
        ends_on_point: bool,
        path: &mut Path,
    ) -> Result<Option<Outcome>> {
        let Self { paths, goals, targets, end, .. } = self;
        let mut go_to = |place: Place| {
            *end = place;
            let point = request.goal.point_for(&walk.view.grid(), place).filter(|_| ends_on_point);
            let to = match point {
                Some(point) => fit_point(walk, place, point).into(),
                None if place == walk.place(start) => from,
                None => place.into(),
            };
            paths.run(walk.view, &Request::new(from, Goal::at(to)).with_walker(walk.walker), path)
        };
        let outcome = match targets.nodes[..] {
            [] => Some(Outcome::GoalBlocked),
            [only] => go_to(walk.place(only))?,
            _ if targets.nodes.binary_search(&start).is_ok() => go_to(walk.place(start))?,
            _ => match goals.nearest(walk, from, &targets.nodes)? {
                Some(Some(place)) => go_to(place)?,
                Some(None) => Some(Outcome::Unreachable),
                None => None,
            },
        };
        if !is_closest(request) || outcome == Some(Outcome::Found) {
            if targets.nodes.len() > 1 {
                paths.doubt_target();
            }
            return Ok(outcome);
        } else if !sees_every_way(walk) {
            return Ok(None);
        }
        let snapped = request.goal.locations().next().map(|it| resolve(walk, it)).transpose()?;
        let goal =
            snapped.and_then(Lookup::found).unwrap_or(request.goal.center(&walk.rules.grid)?);
        Ok(goals.closest(walk, from, goal)?.map(go_to).transpose()?.flatten())
    }
}

fn is_open(walk: &Walk<'_>, at: &Cursor<'_>) -> bool {
    !at.slot.is_passing() && !walk.word(at).is_sealed()
}

fn is_closest(request: &Request) -> bool {
    matches!(request.goal.kind, GoalKind::Closest(_))
}

/// The outcome, or `None` if it is a failure that unloaded land or a link without a polygon could
/// overturn.
fn conclusive(walk: &Walk<'_>, outcome: Option<Outcome>) -> Option<Outcome> {
    outcome.filter(|&outcome| outcome == Outcome::Found || sees_every_way(walk))
}

fn sees_every_way(walk: &Walk<'_>) -> bool {
    walk.view.is_all_loaded() && !has_link_over_ledge(walk)
}

/// Whether a link has been added on a node that is only passed in a fall, and so has no polygon.
#[cold]
fn has_link_over_ledge(walk: &Walk<'_>) -> bool {
    let mut ends = walk.view.fixtures.links().flat_map(|(_, link)| [link.from(), link.to()]);
    walk.view.layout.fits[walk.rules.body].width == Width::Wide
        && ends.any(|end| walk.locate(end).found().is_some_and(|at| at.slot.is_passing()))
}
