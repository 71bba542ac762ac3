//! Whether a route exists, from the islands that its ends lie on.

use std::collections::VecDeque;

use super::walk::{Cursor, Walk};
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
    /// It could if doors let it; this is the first on the way past the fewest of them.
    BehindDoor(DoorId),
    /// It can't, and no door would open a way through the land that is loaded.
    Unreachable,
    /// The walker can't stand at the start.
    StartBlocked,
    /// The walker can't stand at the goal, or it is blocked.
    GoalBlocked,
    /// The answer depends on these regions, which are not loaded.
    NotLoaded(Vec<RegionKey>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Joined,
    Apart,
    /// Only by way of unloaded land, if at all.
    Unknown,
}

const FORWARD: usize = 0;
const BACKWARD: usize = 1;

/// Floods the graph of islands from both ends in turn, so the smaller side bounds the work.
#[derive(Debug, Default)]
pub(super) struct IslandFlood {
    /// For each island, a bit for each side that has reached it.
    seen: Vec<u8>,
    reached: [Vec<u32>; 2],
}

impl IslandFlood {
    pub(super) fn clear(&mut self, walk: &Walk<'_>) {
        for side in &mut self.reached {
            side.drain(..).for_each(|island| self.seen[island as usize] = 0);
        }
        self.seen.resize(self.seen.len().max(walk.tables.islands.onward.len()), 0);
    }

    /// Adds an island to the start's side (`outward`) or the goal's, and says if the sides meet.
    pub(super) fn seed(&mut self, island: u32, outward: bool) -> bool {
        self.reach(island, if outward { FORWARD } else { BACKWARD })
    }

    /// Adds to the start's side every island that unloaded land has a way to.
    pub(super) fn seed_entrances(&mut self, walk: &Walk<'_>) {
        for island in walk.tables.islands.entrances() {
            self.reach(island, FORWARD);
        }
    }

    pub(super) fn run(&mut self, walk: &Walk<'_>) -> Verdict {
        let (mut next, mut leaks) = ([0; 2], [false; 2]);
        loop {
            let mut spent = 0;
            for side in [FORWARD, BACKWARD] {
                let Some(&island) = self.reached[side].get(next[side]) else {
                    if !leaks[side] {
                        return Verdict::Apart;
                    }
                    spent += 1;
                    continue;
                };
                next[side] += 1;
                leaks[side] |= walk.tables.islands.leaks(island, side == FORWARD).next().is_some();
                if self.spread(walk, island, side) {
                    return Verdict::Joined;
                }
            }
            if spent == 2 {
                return Verdict::Unknown;
            }
        }
    }

    /// Finds every island that the start's side leads to.
    pub(super) fn run_forward(&mut self, walk: &Walk<'_>) {
        let mut next = 0;
        while let Some(&island) = self.reached[FORWARD].get(next) {
            self.spread(walk, island, FORWARD);
            next += 1;
        }
    }

    pub(super) fn has_reached(&self, island: u32) -> bool {
        self.seen[island as usize] & 1 << FORWARD != 0
    }

    /// The unloaded regions that the start's side leads into; some more than once.
    pub(super) fn missing(&self, walk: &Walk<'_>) -> impl Iterator<Item = RegionKey> {
        self.reached[FORWARD].iter().flat_map(|&island| walk.tables.islands.leaks(island, true))
    }

    fn spread(&mut self, walk: &Walk<'_>, island: u32, side: usize) -> bool {
        let islands = &walk.tables.islands;
        let passes = [&islands.onward, &islands.backward][side].from(island as usize);
        let admits = |doors: u32| {
            islands.doors[doors as usize].toll(walk.walker.keys, walk.walker.forces_doors).is_ok()
        };
        passes.iter().any(|pass| {
            self.seen[pass.to as usize] & 1 << side == 0
                && admits(pass.data)
                && self.reach(pass.to, side)
        })
    }

    fn reach(&mut self, island: u32, side: usize) -> bool {
        let seen = &mut self.seen[island as usize];
        if *seen & 1 << side == 0 {
            *seen |= 1 << side;
            self.reached[side].push(island);
        }
        *seen == 3
    }
}

impl Walk<'_> {
    #[inline]
    pub(super) fn island(&self, at: &Cursor<'_>) -> u32 {
        self.tables.islands.label(at.region, at.cluster, at.node)
    }

    /// The first door that refuses on a way past the fewest that do, by breadth-first search
    /// with weights of 0 and 1.
    pub(super) fn door_in_the_way(&self, from: Node, to: &[Node]) -> Option<DoorId> {
        let islands = &self.tables.islands;
        let mut goals: Vec<_> = to.iter().map(|&node| self.island(&self.at(node))).collect();
        goals.sort_unstable();
        let mut open = VecDeque::from([(self.island(&self.at(from)), None)]);
        let mut seen = vec![false; islands.onward.len()];
        while let Some((island, first)) = open.pop_front() {
            if std::mem::replace(&mut seen[island as usize], true) {
                continue;
            }
            if goals.binary_search(&island).is_ok() {
                return first;
            }
            for pass in islands.onward.from(island as usize) {
                match islands.doors[pass.data as usize]
                    .toll(self.walker.keys, self.walker.forces_doors)
                {
                    Ok(_) => open.push_front((pass.to, first)),
                    Err(door) => open.push_back((pass.to, first.or(Some(door)))),
                }
            }
        }
        None
    }

    /// [`door_in_the_way`](Self::door_in_the_way) node by node, for when the tables are behind.
    /// Long steps are left out, as they lead nowhere that short ones don't. `targets` is sorted.
    pub(super) fn door_by_search(&self, start: Node, targets: &[Node]) -> Option<DoorId> {
        self.view.fixtures.doors().next()?;
        let (mut open, mut seen) = (VecDeque::from([(start, None)]), FastSet::default());
        while let Some((node, first)) = open.pop_front() {
            if !seen.insert((node.region, node.spot)) {
                continue;
            }
            if targets.binary_search(&node).is_ok() {
                return first;
            }
            let at = self.at(node);
            let exits =
                Direction::each(at.slot.exits() & SHORT_DIRECTIONS & !self.word(&at).blocked());
            let steps =
                exits.filter_map(|direction| self.real(self.follow(&at, direction)).found());
            let links = self.links(at.place()).filter(|end| end.leaves());
            let far = links.filter_map(|end| self.locate(end.there).found());
            for to in steps.chain(far.filter(|to| !self.word(to).is_sealed())) {
                match self.toll(at.place(), to.place(), self.walker.forces_doors) {
                    Ok(_) => open.push_front((to.node, first)),
                    Err(door) => open.push_back((to.node, first.or(Some(door)))),
                }
            }
        }
        None
    }
}
