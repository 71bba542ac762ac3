//! Whether a route exists, from a bidirectional breadth-first search over the graph of islands.
//!
//! The two sides take turns, so the smaller one bounds the work. When a side runs out of islands
//! and touches no unloaded region, the ends are disconnected whatever else is loaded.

use std::collections::VecDeque;

use super::walk::Walk;
use crate::base::space::hash::FastSet;
use crate::base::space::{Direction, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::DoorId;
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
}

impl IslandFlood {
    pub(super) fn clear(&mut self, walk: &Walk<'_>) {
        for side in &mut self.reached {
            side.drain(..).for_each(|island| self.seen[island as usize] = 0);
        }
        self.seen.resize(self.seen.len().max(walk.tables.islands.forward.len()), 0);
    }

    pub(super) fn add_start(&mut self, island: u32) {
        self.reach(island, FORWARD);
    }

    /// Says whether the two sides have met.
    pub(super) fn add_goal(&mut self, island: u32) -> bool {
        self.reach(island, BACKWARD)
    }

    /// Adds to the start's side every island that unloaded land leads into.
    pub(super) fn seed_entrances(&mut self, walk: &Walk<'_>) {
        for island in walk.tables.islands.entrances() {
            self.reach(island, FORWARD);
        }
    }

    pub(super) fn run(&mut self, walk: &Walk<'_>) -> Connectivity {
        let (mut next, mut touches_unloaded) = ([0; 2], [false; 2]);
        loop {
            let mut exhausted = 0;
            for side in [FORWARD, BACKWARD] {
                let Some(&island) = self.reached[side].get(next[side]) else {
                    if !touches_unloaded[side] {
                        return Connectivity::Disconnected;
                    }
                    exhausted += 1;
                    continue;
                };
                next[side] += 1;
                touches_unloaded[side] |=
                    walk.tables.islands.unloaded_edges(island, side == FORWARD).next().is_some();
                if self.expand(walk, island, side) {
                    return Connectivity::Connected;
                }
            }
            if exhausted == 2 {
                return Connectivity::Unknown;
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
        self.reached[FORWARD]
            .iter()
            .flat_map(|&island| walk.tables.islands.unloaded_edges(island, true))
    }

    /// Adds an island's neighbours to a side, and says whether the two sides have met.
    fn expand(&mut self, walk: &Walk<'_>, island: u32, side: usize) -> bool {
        let islands = &walk.tables.islands;
        let edges = [&islands.forward, &islands.backward][side].from(island as usize);
        let admits = |doors: u32| walk.walker.toll(&islands.doors[doors as usize]).is_ok();
        edges.iter().any(|edge| {
            self.seen[edge.to as usize] & 1 << side == 0
                && admits(edge.data)
                && self.reach(edge.to, side)
        })
    }

    fn reach(&mut self, island: u32, side: usize) -> bool {
        let seen = &mut self.seen[island as usize];
        if *seen & 1 << side == 0 {
            *seen |= 1 << side;
            self.reached[side].push(island);
        }
        *seen == 1 << FORWARD | 1 << BACKWARD
    }
}

/// The first door that refuses the walker, on the route that passes the fewest such doors. This
/// is a 0-1 breadth-first search over the islands.
pub(super) fn door_in_the_way(walk: &Walk<'_>, from: Node, to: &[Node]) -> Option<DoorId> {
    let islands = &walk.tables.islands;
    let mut goals: Vec<_> = to.iter().map(|&node| walk.island(&walk.at(node))).collect();
    goals.sort_unstable();
    let mut open = VecDeque::from([(walk.island(&walk.at(from)), None)]);
    let mut seen = vec![false; islands.forward.len()];
    while let Some((island, first)) = open.pop_front() {
        if std::mem::replace(&mut seen[island as usize], true) {
            continue;
        }
        if goals.binary_search(&island).is_ok() {
            return first;
        }
        for edge in islands.forward.from(island as usize) {
            match walk.walker.toll(&islands.doors[edge.data as usize]) {
                Ok(_) => open.push_front((edge.to, first)),
                Err(door) => open.push_back((edge.to, first.or(Some(door)))),
            }
        }
    }
    None
}

/// [`door_in_the_way`] node by node, for when the tables are behind a change. It leaves out
/// long steps, which lead nowhere that short ones don't. `targets` is sorted.
pub(super) fn door_by_search(walk: &Walk<'_>, start: Node, targets: &[Node]) -> Option<DoorId> {
    walk.view.fixtures.doors().next()?;
    let (mut open, mut seen) = (VecDeque::from([(start, None)]), FastSet::default());
    while let Some((node, first)) = open.pop_front() {
        if !seen.insert((node.region, node.spot)) {
            continue;
        }
        if targets.binary_search(&node).is_ok() {
            return first;
        }
        let at = walk.at(node);
        let exits = Direction::each(at.slot.exits() & SHORT_DIRECTIONS & !walk.word(&at).blocked());
        let steps =
            exits.filter_map(|direction| walk.resolve_ghost(walk.follow(&at, direction)).found());
        let links = walk.links(at.place()).filter(|end| end.leaves());
        let far = links.filter_map(|end| walk.locate(end.there).found());
        for to in steps.chain(far.filter(|to| !walk.word(to).is_sealed())) {
            match walk.toll(at.place(), to.place(), walk.walker.forces_doors) {
                Ok(_) => open.push_front((to.node, first)),
                Err(door) => open.push_back((to.node, first.or(Some(door)))),
            }
        }
    }
    None
}
