//! Whether a route exists, from a bidirectional breadth-first search over the graph of islands.
//!
//! The two sides take turns, so the smaller one bounds the work. When a side runs out of islands
//! and touches no unloaded region, the ends are disconnected whatever else is loaded.

use std::collections::VecDeque;
use std::hash::Hash;

use super::points::locate;
use super::request::{Request, Walker};
use super::targets::Targets;
use super::view::View;
use super::walk::Walk;
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Direction, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::{DoorId, Passage};
use crate::navigation::tables::Node;

/// Whether a walker can get somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// It can.
    Reachable,
    /// It could if doors let it through. This is the first door on the route that passes the fewest
    /// such doors.
    BehindDoor(DoorId),
    /// It can't, and no door would open a route through the land that is loaded.
    Unreachable,
    /// The walker can't stand at the start.
    StartBlocked,
    /// The walker can't stand at the goal, or it is blocked.
    GoalBlocked,
    /// The answer depends on these regions, which are not loaded.
    NotLoaded(Vec<RegionKey>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Connectivity {
    Connected,
    Disconnected,
    /// They are connected through unloaded land, if at all.
    Unknown,
}

/// The side that spreads from the start.
const FORWARD: usize = 0;
/// The side that spreads from the targets.
const BACKWARD: usize = 1;

#[derive(Debug, Default)]
pub(super) struct IslandFlood {
    /// For each island, a bit for each side that has reached it.
    seen: Vec<u8>,
    /// For each side, its islands in the order in which it reached them.
    reached: [Vec<u32>; 2],
    passes_doors: bool,
}

impl IslandFlood {
    /// Whether the start is connected to a target.
    pub(super) fn connectivity(
        &mut self,
        walk: &Walk<'_>,
        start: Node,
        targets: &Targets,
    ) -> Connectivity {
        self.clear(walk);
        self.reach(walk.island(&walk.at(start)), FORWARD);
        if targets.nodes.iter().any(|&node| self.reach(walk.island(&walk.at(node)), BACKWARD)) {
            return Connectivity::Connected;
        }
        let connectivity = self.run(walk);
        if connectivity == Connectivity::Disconnected && !targets.missing.is_empty() {
            // The loaded targets are cut off, but unloaded land may lead to others.
            self.run_forward(walk);
            if self.missing(walk).next().is_some() {
                return Connectivity::Unknown;
            }
        }
        connectivity
    }

    fn clear(&mut self, walk: &Walk<'_>) {
        for side in &mut self.reached {
            side.drain(..).for_each(|island| self.seen[island as usize] = 0);
        }
        self.seen.resize(self.seen.len().max(walk.tables.islands.forward.len()), 0);
    }

    /// Starts afresh, and finds every island that leads to one of `ends`.
    pub(super) fn run_backward(&mut self, walk: &Walk<'_>, ends: impl Iterator<Item = u32>) {
        self.clear(walk);
        ends.for_each(|island| _ = self.reach(island, BACKWARD));
        let mut next = 0;
        while let Some(&island) = self.reached[BACKWARD].get(next) {
            self.expand(walk, island, BACKWARD);
            next += 1;
        }
    }

    /// Whether [`run_backward`](Self::run_backward) has reached an island.
    pub(super) fn leads_to_end(&self, island: u32) -> bool {
        self.seen[island as usize] & 1 << BACKWARD != 0
    }

    /// Adds to the start's side every island that unloaded land leads into.
    pub(super) fn seed_entrances(&mut self, walk: &Walk<'_>) {
        for island in walk.tables.islands.entrances() {
            self.reach(island, FORWARD);
        }
    }

    fn run(&mut self, walk: &Walk<'_>) -> Connectivity {
        let (islands, mut next, mut work) = (&walk.tables.islands, [0; 2], [0; 2]);
        let mut touches_unloaded = [false; 2];
        loop {
            // An island may have thousands of doors, so a side's turn comes by its count of edges.
            let turns = [FORWARD, BACKWARD].map(|side| {
                let island = *self.reached[side].get(next[side])?;
                let edges = [&islands.forward, &islands.backward][side].from(island as usize);
                Some((work[side] + 1 + edges.len(), side, island))
            });
            if turns.iter().zip(touches_unloaded).any(|(turn, is_open)| turn.is_none() && !is_open)
            {
                return Connectivity::Disconnected;
            }
            let Some((total, side, island)) = turns.into_iter().flatten().min() else {
                return Connectivity::Unknown;
            };
            (next[side], work[side]) = (next[side] + 1, total);
            touches_unloaded[side] |= !islands.unloaded_edges(island, side == FORWARD).is_empty();
            if self.expand(walk, island, side) {
                return Connectivity::Connected;
            }
        }
    }

    /// Finds every island that the start's side leads to.
    pub(super) fn run_forward(&mut self, walk: &Walk<'_>) {
        let mut next = 0;
        while let Some(&island) = self.reached[FORWARD].get(next) {
            self.expand(walk, island, FORWARD);
            next += 1;
        }
    }

    /// Whether the start's side has reached an island.
    pub(super) fn has_reached(&self, island: u32) -> bool {
        self.seen[island as usize] & 1 << FORWARD != 0
    }

    /// The unloaded regions that the start's side leads into, some more than once.
    pub(super) fn missing(&self, walk: &Walk<'_>) -> impl Iterator<Item = RegionKey> {
        let edges = |&island: &u32| walk.tables.islands.unloaded_edges(island, true);
        self.reached[FORWARD].iter().flat_map(edges).map(|edge| edge.region)
    }

    /// Adds an island's neighbours to a side, and says whether the two sides have met.
    fn expand(&mut self, walk: &Walk<'_>, island: u32, side: usize) -> bool {
        let islands = &walk.tables.islands;
        let edges = [&islands.forward, &islands.backward][side].from(island as usize);
        let admits = |doors: u32| walk.walker.toll(&islands.doors[doors as usize]).is_ok();
        edges.iter().any(|edge| {
            self.seen[edge.to as usize] & 1 << side == 0
                && (self.passes_doors || admits(edge.data))
                && self.reach(edge.to, side)
        })
    }

    /// Adds an island to a side, and says whether the two sides have met.
    fn reach(&mut self, island: u32, side: usize) -> bool {
        let seen = &mut self.seen[island as usize];
        if *seen & 1 << side == 0 {
            *seen |= 1 << side;
            self.reached[side].push(island);
        }
        *seen == 1 << FORWARD | 1 << BACKWARD
    }
}

impl View {
    /// Whether any door of the world refuses a walker.
    pub(crate) fn has_door_against(&self, walker: Walker) -> bool {
        let mut doors = self.fixtures.doors();
        doors.any(|door| door.passage(walker.keys, walker.forces_doors) == Passage::Refused)
    }

    /// For a request that is [`Reach::Unreachable`], whether doors may yet open a route through
    /// land that is not loaded. The tables must be repaired.
    pub(crate) fn may_be_behind_door(&self, request: &Request) -> Result<bool> {
        if self.is_all_loaded() {
            return Ok(false);
        }
        let (walk, mut targets) = (self.walk_with_tables(request.walker)?, Targets::default());
        if walk.tables.islands.unloaded_neighbors().next().is_none()
            || !self.has_door_against(walk.walker)
        {
            return Ok(false);
        }
        let Some(start) = locate(&walk, request.start())?.found() else { return Ok(false) };
        targets.gather(&walk, &request.goal, start.node)?;
        let mut flood = IslandFlood { passes_doors: true, ..IslandFlood::default() };
        Ok(flood.connectivity(&walk, start.node, &targets) == Connectivity::Unknown)
    }
}

/// The first door that refuses the walker, on the route to one of `targets` that passes the fewest
/// such doors. `targets` is sorted.
pub(super) fn door_in_the_way(walk: &Walk<'_>, start: Node, targets: &[Node]) -> Option<DoorId> {
    if walk.view.is_repaired() {
        let (islands, island) = (&walk.tables.islands, |node| walk.island(&walk.at(node)));
        let mut goals: Vec<_> = targets.iter().copied().map(island).collect();
        goals.sort_unstable();
        return first_refusal(island(start), &goals, |island| {
            let refusal = |doors: u32| walk.walker.toll(&islands.doors[doors as usize]).err();
            islands.forward.from(island as usize).iter().map(move |it| (it.to, refusal(it.data)))
        });
    }
    // The islands are out of date, so this goes node by node. It leaves out long steps, which lead
    // nowhere that short ones don't.
    walk.view.fixtures.doors().next()?;
    first_refusal(start, targets, |node| {
        let at = walk.at(node);
        let exits = Direction::each(at.slot.exits() & SHORT_DIRECTIONS & !walk.word(&at).blocked());
        let steps =
            exits.filter_map(move |exit| walk.resolve_ghost(walk.follow(&at, exit)).found());
        let links = walk.links(at.place()).filter(|end| walk.may_leave_by(end));
        let by_links = links.filter_map(|end| {
            let to = walk.locate(end.there).found().filter(|to| !walk.word(to).is_sealed())?;
            Some((to.node, walk.link_toll(end).err()))
        });
        let refusal = move |to| walk.toll(at.place(), to, walk.walker.forces_doors).err();
        steps.map(move |to| (to.node, refusal(to.place()))).chain(by_links)
    })
}

/// A 0-1 breadth-first search, in which an edge costs 1 if a door refuses it. `edges` gives the end
/// of each edge from a vertex, and that door.
pub(super) fn first_refusal<V: Copy + Ord + Hash, E: Iterator<Item = (V, Option<DoorId>)>>(
    start: V,
    goals: &[V],
    edges: impl Fn(V) -> E,
) -> Option<DoorId> {
    let (mut open, mut seen) = (VecDeque::from([(start, None)]), FastSet::default());
    while let Some((vertex, first)) = open.pop_front() {
        if goals.binary_search(&vertex).is_ok() {
            return first;
        }
        for (to, refusal) in seen.insert(vertex).then(|| edges(vertex)).into_iter().flatten() {
            match refusal {
                None => open.push_front((to, first)),
                Some(_) => open.push_back((to, first.or(refusal))),
            }
        }
    }
    None
}
