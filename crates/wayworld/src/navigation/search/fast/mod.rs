//! The fast search: over the hierarchy, then unpacked and smoothed.

mod gaps;

use std::mem::take;

use super::aim::Aim;
use super::coarse::{Coarse, EAGERNESS, Progress, Visit};
use super::fine::{Bounds, Fine};
use super::joins::Joins;
use super::local::Local;
use super::trail::{Stride, Trail, total};
use super::unpack::Unpacker;
use super::walk::Walk;
use crate::navigation::tables::{Cost, Node};

/// A route of up to this many cheapest steps is also searched for node by node, since going by way
/// of portals can add much to it.
const SHORT: Cost = 44;
/// The nodes that such a search may expand.
const SMALL_SEARCH: u64 = 1024;

/// What a fast search shares with an exact one.
pub(super) struct Shared<'a> {
    pub fine: &'a mut Fine,
    pub aim: &'a Aim,
    /// Sorted.
    pub targets: &'a [Node],
    /// The best route so far, if any.
    pub trail: &'a mut Trail,
}

#[derive(Debug, Default)]
pub(super) struct Fast {
    coarse: Coarse,
    joins: Joins,
    local: Local,
    /// From the start to where the hierarchy is joined. On a steep slope that is a little way off.
    lead: Trail,
    /// From where it is left to the one target, if that is not the target itself.
    tail: Trail,
    /// The same from a terminal, if the search over them has been cut short there.
    bridge: Trail,
    /// How often the lead has been made longer.
    escapes: u32,
    /// The nodes that floods have expanded, and that no budget has yet been charged for.
    flooded: u64,
    chain: Vec<Visit>,
    unpacker: Unpacker,
    spare: Trail,
    nowhere: Aim,
}

impl Fast {
    /// Looks for a route that keeps clear of every terminal, and sets up the search over them.
    pub(super) fn begin(
        &mut self,
        walk: &Walk<'_>,
        start: Node,
        Shared { fine, aim, targets, trail }: Shared<'_>,
    ) {
        self.lead.clear();
        self.lead.push(Stride::start(start));
        self.tail.clear();
        self.escapes = 0;
        if let Some(firm) = self.firm_ground(walk, fine, start, true) {
            fine.trace(firm, &mut self.lead);
        }
        if let &[target] = targets
            && let Some(firm) = self.firm_ground(walk, fine, target, false)
        {
            fine.trace_onward(firm, &mut self.tail);
        }
        self.connect(walk, Shared { fine, aim, targets, trail });
    }

    /// Begins the search between the end of the lead and the start of the tail.
    fn connect(&mut self, walk: &Walk<'_>, Shared { fine, aim, targets, trail }: Shared<'_>) {
        let (from, exit) = (self.entry(), self.tail.first().map(|stride| [stride.node]));
        let ends = exit.as_ref().map_or(targets, |exit| exit);
        trail.clear();
        self.joins.find(walk, from, ends);
        if let Some(end) = self.local.run(walk, aim, &self.joins)
            && self.unpacker.by_vertices(walk, [from, end], &self.local.path, trail).is_none()
        {
            trail.clear();
        }
        let best = |trail: &Trail| if trail.is_empty() { Cost::MAX } else { total(trail) };
        if ends.iter().any(|end| end.shares_stack(from)) {
            let aim = if exit.is_some() { &self.nowhere } else { aim };
            fine.begin(walk, Bounds { below: best(trail), one_stack: true });
            fine.seed(walk, &walk.at(from), aim);
            fine.run(walk, aim, ends, &mut { u64::MAX });
            fine.found.inspect(|&end| fine.trace(end, trail));
        }
        let below = if trail.is_empty() { f32::INFINITY } else { walk.rules.rough(best(trail)) };
        match below > EAGERNESS * walk.rules.rough(aim.bound(walk.rules, walk.column(from))) {
            true => self.coarse.begin(walk, aim, &self.joins, below),
            false => self.coarse.clear(),
        }
    }

    /// Expands at most `budget` terminals, and says whether the search over them has ended.
    pub(super) fn run(
        &mut self,
        walk: &Walk<'_>,
        Shared { fine, aim, targets, trail }: Shared<'_>,
        budget: &mut u64,
    ) -> bool {
        loop {
            *budget = budget.saturating_sub(take(&mut self.flooded));
            match self.coarse.run(walk, aim, budget) {
                Progress::Paused => return false,
                Progress::Overdue => self.bridge_to_target(walk, fine, targets),
                Progress::Over if self.coarse.has_route() || !trail.is_empty() => return true,
                Progress::Over if self.escape(walk, fine) => {
                    self.connect(walk, Shared { fine, aim, targets, trail })
                }
                Progress::Over => {
                    self.bridge_to_target(walk, fine, targets);
                    *budget = budget.saturating_sub(take(&mut self.flooded));
                    return true;
                }
            }
        }
    }

    /// Completes the trail once the search over terminals is over. False if there is none: the
    /// tables are behind a change, or the only way is one that has no gates.
    pub(super) fn finish(
        &mut self,
        walk: &Walk<'_>,
        Shared { fine, aim, targets, trail }: Shared<'_>,
    ) -> bool {
        if let Some(ends) = self.coarse.chain(&self.joins, &mut self.chain) {
            if self.unpacker.by_terminals(walk, ends, &self.chain, trail).is_none() {
                return false;
            }
            if ends.1.is_none() {
                self.tail.clone_from(&self.bridge);
            }
        }
        if trail.is_empty() {
            return false;
        }
        if self.lead.len() > 1 {
            trail.splice(..1, self.lead.iter().copied());
        }
        trail.extend(self.tail.iter().skip(1));
        if targets.len() > 1 || self.lead.len() > 1 || !self.tail.is_empty() {
            let met = trail.iter().position(|stride| targets.binary_search(&stride.node).is_ok());
            trail.truncate(met.map_or(usize::MAX, |at| at + 1));
        }
        walk.smooth(trail, &mut self.spare);
        let (cost, least) = (total(trail), aim.bound(walk.rules, walk.column(trail[0].node)));
        if cost <= SHORT * walk.rules.least_step() && cost > least + least / 12 {
            // Asking for a clear gain keeps the search narrow.
            fine.begin(walk, Bounds::below(cost - cost / 16));
            fine.seed(walk, &walk.at(trail[0].node), aim);
            fine.run(walk, aim, targets, &mut { SMALL_SEARCH });
            fine.found.inspect(|&end| fine.trace(end, trail));
        }
        true
    }

    fn entry(&self) -> Node {
        self.lead[self.lead.len() - 1].node
    }
}
