//! Chooses how to answer a request, and carries a search across pauses.

mod calls;

use std::sync::Arc;

use super::aim::Aim;
use super::closest::{Candidates, Closest, sort_by_distance};
use super::fast::{Fast, Shared};
use super::fine::{Bounds, Fine};
use super::jump::{Jumper, Quest};
use super::reach::{IslandFlood, Verdict};
use super::request::GoalKind;
use super::targets::Targets;
use super::trail::{Stride, Trail};
use super::walk::{Cursor, Walk};
use super::{Outcome, Request, Route};
use crate::Result;
use crate::base::space::RegionKey;
use crate::navigation::graph::Stamp;
use crate::navigation::tables::{Lookup, Node};

/// With more targets than this, joining them all to the hierarchy costs more than it saves.
const MAX_FAST_TARGETS: usize = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Fresh,
    Coarse,
    Fine,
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
    /// The view that a paused search last saw.
    edition: Option<Arc<()>>,
    stamp: Stamp,
    start: Node,
    pub(super) targets: Targets,
    pub(super) aim: Aim,
    pub(super) fine: Fine,
    fast: Fast,
    jumper: Jumper,
    flood: IslandFlood,
    candidates: Candidates,
    /// The best route so far, if any.
    trail: Trail,
    work: u64,
}

impl Search {
    /// Sets up a search for [`View::advance`](super::View::advance), in place of any that was under way.
    pub fn start(&mut self, request: Request) {
        self.cancel();
        self.request = Some(request);
    }

    /// Gives up the search that is under way.
    pub fn cancel(&mut self) {
        (self.request, self.phase, self.edition) = (None, Phase::Fresh, None);
    }

    /// Whether a search has been started and has not ended.
    pub fn is_running(&self) -> bool {
        self.request.is_some()
    }

    /// The nodes and portals that the last call expanded.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// For a caller whose next call may or may not search.
    pub(crate) fn forget_work(&mut self) {
        self.work = 0;
    }

    fn run(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        budget: &mut u64,
        route: &mut Route,
    ) -> Result<Outcome> {
        loop {
            let over = match self.phase {
                Phase::Fresh => {
                    self.stamp = walk.view.live.stamp();
                    self.prepare(walk, request, route)?
                }
                Phase::Coarse => {
                    let (fast, shared) = self.split();
                    if !fast.run(walk, shared, budget) {
                        return Ok(Outcome::OutOfBudget);
                    }
                    let (fast, shared) = self.split();
                    if fast.finish(walk, shared) {
                        Some(Outcome::Found)
                    } else {
                        self.begin_fine(walk)
                    }
                }
                Phase::Fine if self.fine.run(walk, &self.aim, &self.targets.nodes, budget) => {
                    Some(self.finish_fine(request.exact, route))
                }
                Phase::Jumps
                    if self.jumper.run(
                        Quest { walk, aim: &self.aim, targets: &self.targets.nodes },
                        budget,
                    ) =>
                {
                    self.finish_jumps(walk, route)
                }
                _ => return Ok(Outcome::OutOfBudget),
            };
            match over {
                // A write that returned during a pause may have come after the search passed by.
                Some(Outcome::Found)
                    if self.edition.take().is_some()
                        && !(walk.holds(&self.trail) && self.end_holds(walk, request)) =>
                {
                    self.phase = Phase::Fresh
                }
                Some(outcome) => return Ok(outcome),
                None => {}
            }
        }
    }

    /// Gives the outcome if it is known without a search, and otherwise moves on to one.
    fn prepare(
        &mut self,
        walk: &Walk<'_>,
        request: &Request,
        route: &mut Route,
    ) -> Result<Option<Outcome>> {
        let start = match self.find_ends(walk, request, &mut route.missing)? {
            Ok(start) => start,
            Err(outcome) => return Ok(Some(outcome)),
        };
        if self.trail_is_direct(walk, &start, request.exact) {
            return Ok(Some(Outcome::Found));
        }
        Ok(match self.judge(walk) {
            Verdict::Joined if !request.exact && self.targets.nodes.len() <= MAX_FAST_TARGETS => {
                let (fast, shared) = self.split();
                fast.begin(walk, start.node, shared);
                self.phase = Phase::Coarse;
                None
            }
            Verdict::Joined if request.exact && walk.tables.has_exact && walk.is_repaired => {
                let quest = Quest { walk, aim: &self.aim, targets: &self.targets.nodes };
                self.jumper.begin(quest, start.node);
                self.phase = Phase::Jumps;
                None
            }
            Verdict::Joined => self.begin_fine(walk),
            _ if !walk.view.is_repaired() => self.begin_fine(walk),
            verdict => Some(self.refuse(walk, verdict, request, &mut route.missing)),
        })
    }

    fn split(&mut self) -> (&mut Fast, Shared<'_>) {
        let Self { fast, fine, aim, targets, trail, .. } = self;
        (fast, Shared { fine, aim, targets: &targets.nodes, trail })
    }

    /// Finds the start and the targets, or says why there can be no search.
    fn find_ends<'a>(
        &mut self,
        walk: &Walk<'a>,
        request: &Request,
        missing: &mut Vec<RegionKey>,
    ) -> Result<Result<Cursor<'a>, Outcome>> {
        let start = match walk.locate(request.from.checked()?) {
            Lookup::Found(start) => start,
            Lookup::Nothing => return Ok(Err(Outcome::StartBlocked)),
            Lookup::Unloaded(key) => {
                missing.push(key);
                return Ok(Err(Outcome::NotLoaded));
            }
        };
        self.start = start.node;
        self.targets.gather(walk, &request.goal.0, start.node)?;
        if let GoalKind::Closest(goal) = request.goal.0
            && !(walk.view.is_repaired() && self.judge(walk) == Verdict::Joined)
        {
            let Self { flood, fine, aim, candidates: stacks, targets, .. } = self;
            Closest { flood, fine, aim, stacks }.settle(walk, &start, goal, targets);
        }
        let is_there = self.targets.nodes.binary_search(&start.node).is_ok();
        if !self.targets.missing.is_empty()
            && !is_there
            && (request.exact || self.targets.nodes.is_empty())
        {
            missing.extend(&self.targets.missing);
            return Ok(Err(Outcome::NotLoaded));
        }
        if self.targets.nodes.is_empty() {
            return Ok(Err(Outcome::GoalBlocked));
        }
        let columns = self.targets.nodes.iter().map(|&node| walk.at(node).column());
        self.aim.set(walk.rules, columns, &walk.view.shortcuts);
        Ok(Ok(start))
    }

    /// Whether the start is a target, or a straight walk to the one target is as good as any.
    fn trail_is_direct<'a>(&mut self, walk: &Walk<'a>, start: &Cursor<'a>, exact: bool) -> bool {
        self.trail.clear();
        self.trail.push(Stride::start(start.node));
        let direct = match *self.targets.nodes {
            [target] if target != start.node => {
                let least = self.aim.bound(walk.rules, start.column());
                let below = least.saturating_add(1 + if exact { 0 } else { least / 64 });
                walk.run_straight(&mut self.trail, [start.node, target], below)
            }
            _ => self.targets.nodes.binary_search(&start.node).is_ok(),
        };
        if !direct {
            self.trail.clear();
        }
        direct
    }

    /// Says whether the tables join the start to a target.
    fn judge(&mut self, walk: &Walk<'_>) -> Verdict {
        self.flood.clear(walk);
        self.flood.seed(walk.island(&walk.at(self.start)), true);
        if self
            .targets
            .nodes
            .iter()
            .any(|&node| self.flood.seed(walk.island(&walk.at(node)), false))
        {
            return Verdict::Joined;
        }
        match self.flood.run(walk) {
            Verdict::Apart if !self.targets.missing.is_empty() => {
                self.flood.run_forward(walk);
                if self.flood.missing(walk).next().is_some() {
                    Verdict::Unknown
                } else {
                    Verdict::Apart
                }
            }
            verdict => verdict,
        }
    }

    fn refuse(
        &self,
        walk: &Walk<'_>,
        verdict: Verdict,
        request: &Request,
        missing: &mut Vec<RegionKey>,
    ) -> Outcome {
        if verdict == Verdict::Apart {
            return Outcome::Unreachable;
        }
        missing.extend(self.flood.missing(walk));
        sort_by_distance(walk, missing, request.goal.places()[0]);
        Outcome::NotLoaded
    }

    fn begin_fine(&mut self, walk: &Walk<'_>) -> Option<Outcome> {
        self.trail.clear();
        self.fine.begin(walk, Bounds::NONE);
        self.fine.seed(walk, &walk.at(self.start), &self.aim);
        self.phase = Phase::Fine;
        None
    }

    fn finish_fine(&mut self, exact: bool, route: &mut Route) -> Outcome {
        if let Some(end) = self.fine.found {
            self.fine.trace(end, &mut self.trail);
        }
        if exact || self.trail.is_empty() {
            route.missing.extend(self.fine.missing());
        }
        self.outcome(route)
    }

    /// If a block has come in the way since the jumps were made, it starts again without them.
    fn finish_jumps(&mut self, walk: &Walk<'_>, route: &mut Route) -> Option<Outcome> {
        if self.jumper.trace(walk, &mut self.trail).is_none()
            || self.trail.is_empty() && !walk.view.is_repaired()
        {
            return self.begin_fine(walk);
        }
        route.missing.extend(self.jumper.missing());
        Some(self.outcome(route))
    }

    fn outcome(&self, route: &Route) -> Outcome {
        match (route.missing.is_empty(), self.trail.is_empty()) {
            (false, _) => Outcome::NotLoaded,
            (true, true) => Outcome::Unreachable,
            (true, false) => Outcome::Found,
        }
    }

    /// Whether the trail still ends on a target. Which nodes are closest depends on every door.
    fn end_holds(&mut self, walk: &Walk<'_>, request: &Request) -> bool {
        self.stamp == walk.view.live.stamp()
            || matches!(self.find_ends(walk, request, &mut Vec::new()), Ok(Ok(_)))
                && self.trail.last().is_some_and(|end| self.targets.nodes.contains(&end.node))
    }
}
