//! A route while it is being built: a list of loaded nodes, each with the move that reached it. It
//! becomes a [`Route`] of places at the end.

use std::sync::Arc;

use super::ledges;
use super::route::{Route, Usage, Used};
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, Place};
use crate::navigation::graph::{DoorCell, DoorId, Passage};
use crate::navigation::tables::{Cluster, Cost, Node};

/// A node of a path, and the move that reached it.
#[derive(Clone, Copy, Debug)]
pub(super) struct PathStep {
    /// The cost of that one move.
    pub cost: Cost,
    pub node: Node,
    /// `None` for the start, and for a link.
    pub direction: Option<Direction>,
}

impl PathStep {
    #[inline]
    pub(super) fn new(at: &Cursor<'_>, direction: Option<Direction>, cost: Cost) -> Self {
        Self { cost, node: at.node, direction }
    }

    /// The first entry of a path.
    pub(super) fn start(node: Node) -> Self {
        Self { cost: 0, node, direction: None }
    }
}

pub(super) type NodePath = Vec<PathStep>;

/// The cost of all the moves.
pub(super) fn total_cost(path: &[PathStep]) -> Cost {
    // A wider sum is quicker than one that saturates at each step.
    Cost::try_from(path.iter().map(|entry| u128::from(entry.cost)).sum::<u128>())
        .unwrap_or(Cost::MAX)
}

/// Takes a step, if the walker may, and adds it to a path.
#[inline(always)]
pub(super) fn push_step<'a>(
    walk: &Walk<'a>,
    path: &mut NodePath,
    at: &mut Cursor<'a>,
    direction: Direction,
) -> Option<Cost> {
    let (to, cost) = walk.step(at, direction).found()?;
    path.push(PathStep::new(&to, Some(direction), cost));
    *at = to;
    Some(cost)
}

/// Takes the cheapest link to a place, if the walker may, and adds it to a path.
pub(super) fn push_link<'a>(
    walk: &Walk<'a>,
    path: &mut NodePath,
    at: &mut Cursor<'a>,
    to: Place,
) -> Option<Cost> {
    let (_, to, cost) = walk.best_link(at.place(), to)?;
    path.push(PathStep::new(&to, None, cost));
    *at = to;
    Some(cost)
}

/// Whether each move of a path can still be made, at the cost that it has.
pub(super) fn is_walkable(walk: &Walk<'_>, path: &[PathStep]) -> bool {
    path.iter().zip(&path[1..]).all(|(from, &to)| move_cost(walk, from.node, to) == Some(to.cost))
}

/// What a move of a path costs now, if the walker may make it.
#[inline]
pub(super) fn move_cost(walk: &Walk<'_>, from: Node, to: PathStep) -> Option<Cost> {
    let at = walk.at(from);
    match to.direction {
        Some(direction) => walk.step(&at, direction).found().map(|(_, cost)| cost),
        None => walk.best_link(at.place(), walk.place(to.node)).map(|(.., cost)| cost),
    }
}

/// Pairs each node with its cluster, which is looked up once for each stretch in one stack.
#[inline]
pub(super) fn with_clusters<'a, 't>(
    walk: &Walk<'a>,
    path: &'t [PathStep],
) -> impl Iterator<Item = (&'t PathStep, &'a Cluster)> {
    let mut last = None::<(Node, &'a Cluster)>;
    path.iter().map(move |entry| match last {
        Some((node, cluster)) if node.shares_stack(entry.node) => (entry, cluster),
        _ => (entry, last.insert((entry.node, walk.cluster(entry.node))).1),
    })
}

/// Fills in a route's places, costs and usages.
pub(super) fn write_route(walk: &Walk<'_>, path: &[PathStep], route: &mut Route) {
    let place = |(entry, cluster): (&PathStep, &Cluster)| cluster.place_at(entry.node.spot.slot);
    route.places.extend(with_clusters(walk, path).map(place));
    let mut spent: Cost = 0;
    route.spent.extend(path.iter().map(|entry| {
        spent = spent.saturating_add(entry.cost);
        spent
    }));
    route.cost = walk.rules.cells(spent);
    if walk.may_have_usages() {
        write_usages(walk, path, route);
    }
    if walk.jumps_by_steps() {
        ledges::mark_route(walk, route);
    }
}

fn write_usages(walk: &Walk<'_>, path: &[PathStep], route: &mut Route) {
    let mut is_near_door = walk.word(&walk.at(path[0].node)).is_near_door();
    let wetness = |entry: &PathStep, cluster: &Cluster| {
        walk.rules.wet_kinds.map(|_| walk.rules.wetness(cluster.slot(entry.node.spot.slot).kind))
    };
    let mut before = path.first().and_then(|first| wetness(first, walk.cluster(first.node)));
    for (step, (entry, cluster)) in with_clusters(walk, path).enumerate().skip(1) {
        let (from, to) = (route.places[step - 1], route.places[step]);
        if is_near_door && let Some(long) = entry.direction.filter(|way| way.is_long()) {
            let doors = doors_stepped_over(walk, &walk.at(path[step - 1].node), long, to);
            route.usages.extend(doors.into_iter().map(|id| Usage { step, used: Used::Door(id) }));
        }
        is_near_door = cluster.stack.word(entry.node.spot.slot).is_near_door();
        let through =
            |door: &Arc<DoorCell>| match door.passage(walk.walker.keys, walk.walker.forces_doors) {
                Passage::Forced(_) => Usage { step, used: Used::ForcedDoor(door.id) },
                _ => Usage { step, used: Used::Door(door.id) },
            };
        if entry.direction.is_none()
            && let Some((link, ..)) = walk.best_link(from, to)
        {
            route.usages.push(Usage { step, used: Used::of_link(link.id) });
            let passed = walk.view.fixtures.barriers_passed(walk.rules.body, link).into_iter();
            route.usages.extend(passed.filter(|door| !door.is_margin()).map(through));
        }
        if let Some(now) = wetness(entry, cluster).filter(|&now| before.replace(now) != Some(now)) {
            route.usages.push(Usage { step, used: Used::of_wetness(now) });
        }
        if walk.may_be_in_door(cluster, entry.node.spot.slot) {
            route.usages.extend(walk.view.fixtures.doors_entered(from, to).map(through));
        }
    }
}

/// The doors that a long step passes right through: it goes between two cells that are both in
/// doors, and neither of its ends is.
fn doors_stepped_over(
    walk: &Walk<'_>,
    from: &Cursor<'_>,
    long: Direction,
    to: Place,
) -> Vec<DoorId> {
    let flanks = walk.lattice().flanks(long).map(|flank| walk.follow(from, flank));
    if !flanks
        .iter()
        .all(|at| at.slot.is_ghost() || walk.may_be_in_door(at.cluster, at.node.spot.slot))
    {
        return Vec::new();
    }
    let [mut left, right] = flanks.map(|at| {
        let entered = walk.view.fixtures.doors_entered(from.place(), at.place());
        Vec::from_iter(entered.filter(|door| !door.covers(to)).map(|door| door.id))
    });
    if left.is_empty() || right.is_empty() {
        return Vec::new();
    }
    left.retain(|id| !right.contains(id));
    [left, right].concat()
}
