//! Whether a walker could come back from where it is sent. Fleeing, hiding and closest goals choose
//! their own ends, and must not strand it at the foot of a drop.
//!
//! Some walkers need a way back from every goal. It is enough to test the goal: if that leads back
//! to the start, so does every node of any route to it.

use super::astar::AStar;
use super::node_flood::NodeFlood;
use super::points::locate;
use super::problem::Problem;
use super::reach::{Connectivity, IslandFlood};
use super::request::Request;
use super::targets::Targets;
use super::view::View;
use super::walk::{Cursor, Walk};
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Place, RegionKey};
use crate::navigation::graph::{DoorCell, Passage};
use crate::navigation::tables::{Cost, Node};

/// The most nodes that are searched for a way out of an obstacle or a door.
const MAX_WAY_OUT_NODES: usize = 1 << 16;

/// Whether a node is in an obstacle or a door, or on the way over a ledge.
pub(super) fn is_caught(walk: &Walk<'_>, at: &Cursor<'_>) -> bool {
    let flags = walk.word(at);
    let mut doors = walk.view.fixtures.barriers_at(walk.rules.body, at.place());
    at.slot.is_passing() || flags.is_sealed() || flags.is_near_door() && doors.next().is_some()
}

/// The nodes that count as a walker having come back: its start, and if that is in an obstacle, a
/// door or a fall, also the first nodes outside.
pub(super) fn footholds<'f>(
    walk: &'f Walk<'_>,
    start: Node,
    flood: &'f mut NodeFlood,
) -> impl Iterator<Item = Node> + 'f {
    let is_caught = |at: &Cursor<'_>| is_caught(walk, at);
    flood.run(walk, start, MAX_WAY_OUT_NODES, is_caught, |at| at.node == start && !is_caught(at));
    flood.nodes().filter(move |&node| node == start || !is_caught(&walk.at(node)))
}

/// Scratch memory for walkers that need a way back.
#[derive(Debug, Default)]
pub(super) struct WayBackFilter {
    way_out: NodeFlood,
    home: Targets,
    islands: IslandFlood,
    /// Whether each island that has been tried leads home.
    known: FastMap<u32, bool>,
    nodes: AStar,
}

impl WayBackFilter {
    /// Drops the targets that have no way back to `start` through loaded land. The unloaded regions
    /// that might give one a way become missing.
    pub(super) fn apply(&mut self, walk: &Walk<'_>, start: Node, targets: &mut Targets) {
        let (Self { way_out, home, islands, known, nodes }, missing) = (self, &mut targets.missing);
        home.nodes.clear();
        home.nodes.extend(footholds(walk, start, way_out));
        if walk.view.is_repaired() {
            known.clear();
            return targets.nodes.retain(|&node| {
                *known.entry(walk.island(&walk.at(node))).or_insert_with(|| {
                    let connectivity = islands.connectivity(walk, node, home);
                    if connectivity == Connectivity::Unknown {
                        missing.extend(islands.missing(walk));
                    }
                    connectivity == Connectivity::Connected
                })
            });
        }
        // The islands are out of date, so a flood goes back from home until it has met all targets.
        nodes.begin(Problem::flood(walk), &home.nodes, Cost::MAX);
        let mut met = 0;
        while let Some(&target) = targets.nodes.get(met) {
            if nodes.cost(target).is_some() {
                met += 1;
            } else if let Some((at, cost)) = nodes.next(walk) {
                nodes.expand_backwards(walk, &at, cost);
            } else {
                missing.extend(nodes.missing());
                return targets.nodes.retain(|&node| nodes.cost(node).is_some());
            }
        }
    }
}

impl View {
    /// The targets that loaded land leads to, and that may have a way back through any land. The
    /// islands of the `refused` places have none. The tables must be repaired.
    pub(crate) fn ends_that_may_lead_back(
        &self,
        request: &Request,
        refused: &[Place],
    ) -> Result<Vec<Place>> {
        let (walk, mut targets) = (&self.walk_with_tables(request.walker)?, Targets::default());
        let Some(start) = locate(walk, request.start())?.found() else { return Ok(Vec::new()) };
        targets.gather(walk, &request.goal, start.node)?;
        let island = |node| walk.island(&walk.at(node));
        let (mut out, mut back) = (IslandFlood::default(), IslandFlood::default());
        out.connectivity(walk, start.node, &Targets::default());
        out.run_forward(walk);
        let mut way_out = NodeFlood::default();
        let homes = footholds(walk, start.node, &mut way_out).map(island);
        back.run_backward(walk, homes.chain(walk.tables.islands.exits()));
        let refused = refused.iter().filter_map(|&place| walk.locate(place).found());
        let refused = Vec::from_iter(refused.map(|at| walk.island(&at)));
        let may_do = |it| out.has_reached(it) && back.leads_to_end(it) && !refused.contains(&it);
        let ends = targets.nodes.into_iter().filter(|&node| may_do(island(node)));
        Ok(ends.map(|node| walk.place(node)).collect())
    }
}

/// Tells the moves that a walker can undo, however long the way round, from those that strand it.
#[derive(Debug, Default)]
pub(super) struct ReversibleMoves {
    start: Targets,
    islands: IslandFlood,
    /// Whether a move from one island to another can be undone.
    known: FastMap<[u32; 2], bool>,
    /// The unloaded regions that might hold a way back.
    pub missing: Vec<RegionKey>,
}

impl ReversibleMoves {
    /// Whether a move can be undone. Until the islands are repaired, only a move straight back
    /// counts. A move out of where the walker could never have gone, such as an obstacle, needs no
    /// way back.
    pub(super) fn allows<'a>(
        &mut self,
        walk: &Walk<'a>,
        from: &Cursor<'a>,
        to: &Cursor<'a>,
    ) -> bool {
        let (flags, walker) = (walk.word(from), walk.walker);
        let refuses =
            |door: &DoorCell| door.passage(walker.keys, walker.forces_doors) == Passage::Refused;
        let mut doors = walk.view.fixtures.barriers_at(walk.rules.body, from.place());
        if from.slot.is_passing()
            || flags.is_sealed()
            || flags.is_near_door() && doors.any(|door| refuses(door))
        {
            return true;
        }
        if !walk.is_repaired {
            let step = walk.lattice().direction(from.column(), to.column());
            return step.is_some_and(|direction| walk.is_two_way(from.node, direction, to))
                || walk.best_link(to.place(), from.place()).is_some();
        }
        let (Self { start, islands, known, missing }, ends) =
            (self, [from, to].map(|at| walk.island(at)));
        ends[0] == ends[1]
            || *known.entry(ends).or_insert_with(|| {
                start.nodes = vec![from.node];
                let connectivity = islands.connectivity(walk, to.node, start);
                if connectivity == Connectivity::Unknown {
                    missing.extend(islands.missing(walk));
                }
                connectivity == Connectivity::Connected
            })
    }
}
