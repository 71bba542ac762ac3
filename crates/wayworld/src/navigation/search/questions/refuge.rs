//! Fleeing and hiding: floods outwards from the walker, which end on the best node that has a way
//! back.
//!
//! A flood stops at any node that is nearer to a threat than half the walker's starting distance
//! from the nearest threat, so the route never runs past one. A way back is searched for only if
//! the route has a move that can't be undone. If the route's end has no way back, every node that
//! it leads to is ruled out too.

use std::cmp::Reverse;

use super::meter::Meter;
use super::scratch::{Candidate, Scratch};
use super::sight::{Sightlines, distance, eyes};
use crate::Result;
use crate::base::space::{Location, Volume};
use crate::navigation::occluders::Stops;
use crate::navigation::search::driver::Search;
use crate::navigation::search::flood::cost_limit;
use crate::navigation::search::path::{PathStep, write_route};
use crate::navigation::search::points::locate;
use crate::navigation::search::problem::Problem;
use crate::navigation::search::reach::Reach;
use crate::navigation::search::request::{Goal, Request};
use crate::navigation::search::route::{Outcome, Route};
use crate::navigation::search::snap::stance;
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::search::way_back::footholds;
use crate::navigation::tables::{Cost, Node};

/// How near a route may pass a threat, as a share of the distance at its start.
const NEAREST_APPROACH: f64 = 0.5;
/// Distances that round to the same multiple of this many cells are equal.
const TIE_CELLS: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    /// The node that is farthest from the nearest threat.
    Distance,
    /// The cheapest node that no threat sees.
    Cover,
}

pub(super) struct Refuge<'a> {
    pub walk: Walk<'a>,
    pub threats: &'a [[f64; 3]],
    pub wish: Wish,
}

impl Refuge<'_> {
    /// Writes the route to the best node within a cost in cells, and gives where that ends.
    pub(super) fn find(
        &self,
        (from, cells): (Location, f64),
        scratch: &mut Scratch,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<[f64; 3]>> {
        let (walk, grid) = (&self.walk, self.walk.view.grid());
        route.reset(walk.walker, walk.view.live.stamp());
        let limit = cost_limit(walk, cells)?;
        let Some(start) = scratch.meter.loaded(locate(walk, from)?)? else {
            route.outcome = Outcome::StartBlocked;
            return Ok(None);
        };
        // Unless a link leads further, every line lies within the walker's range and the threats'
        // box.
        let range = cells / walk.rules.cells(walk.rules.least_step()) / grid.lattice.row_spacing();
        let range = if walk.view.shortcuts.is_empty() { range.ceil() as i32 } else { i32::MAX };
        let mut bounds = Volume::from(start.place()).grown(range, 0);
        for &threat in self.threats {
            bounds = bounds.union(grid.place_at(threat)?.into());
        }
        let bounds =
            bounds.grown(2 + walk.view.layout.fits[walk.rules.body].radius as i32, i32::MAX);
        let lines =
            (self.wish == Wish::Cover).then(|| Sightlines::within(*walk, bounds, Stops::Sight));
        let too_near = NEAREST_APPROACH * self.clearance(grid.position(start.place()));
        scratch.astar.begin(Problem::flood(walk), &[start.node], limit);
        scratch.candidates.clear();
        scratch.stranded.clear();
        loop {
            let next = scratch.astar.next(walk);
            // Nodes come in order of cost to within a step, so no later one can beat this rank.
            let unbeatable = match next {
                None => u64::MAX,
                Some((_, cost)) if lines.is_some() => cost.saturating_sub(walk.rules.least_step()),
                Some(_) => 0,
            };
            if let Some(end) = self.take_best(start.node, unbeatable, scratch, search)? {
                let beaten_under = if lines.is_some() { end.cost } else { Cost::MAX };
                scratch.meter.need(scratch.astar.missing_under(beaten_under))?;
                write_route(walk, &scratch.path, route);
                (route.outcome, route.start_point) = (Outcome::Found, from.point());
                return Ok(Some(stance(walk, end.place)));
            }
            let Some((at, cost)) = next else { break };
            scratch.meter.spend(1 + self.threats.len() as u64 / 8)?;
            let (place, clearance) = (at.place(), self.clearance(grid.position(at.place())));
            if clearance < too_near && at.node != start.node {
                continue;
            }
            scratch.astar.expand(Problem::flood(walk), &at, cost);
            let rank = match &lines {
                _ if at.slot.is_passing() || walk.word(&at).is_sealed() => continue,
                Some(lines) if self.is_seen(lines, &at, &mut scratch.meter)? => continue,
                Some(_) => cost,
                None => {
                    (u64::MAX - 1)
                        - ((clearance / grid.cell / TIE_CELLS).round() as u64).min(1 << 62)
                }
            };
            scratch.candidates.push(Reverse(Candidate { rank, cost, place, node: at.node }));
        }
        scratch.meter.need(scratch.astar.missing()).map(|()| None)
    }

    /// The distance to the nearest threat.
    #[inline]
    fn clearance(&self, point: [f64; 3]) -> f64 {
        self.threats.iter().map(|&threat| distance(point, threat)).fold(f64::INFINITY, f64::min)
    }

    /// Whether any threat sees the middle of the body on a node, or either of its sides.
    fn is_seen(&self, lines: &Sightlines<'_>, at: &Cursor<'_>, meter: &mut Meter) -> Result<bool> {
        let walk = &self.walk;
        let radius = walk.view.layout.fits[walk.rules.body].radius * walk.rules.grid.cell;
        let [x, y, z] = eyes(walk, stance(walk, at.place()));
        for &side in if radius > 0.0 { &[0.0, 1.0, -1.0][..] } else { &[0.0] } {
            for threat in self.threats.iter().map(|&threat| eyes(walk, threat)) {
                let scale =
                    side * radius / distance([x, threat[1], z], threat).max(f64::MIN_POSITIVE);
                let flank = [x + (threat[2] - z) * scale, y, z - (threat[0] - x) * scale];
                if lines.is_clear([flank, threat], meter)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The best candidate that has a way back and a rank below `under`. Its route is left in
    /// `scratch.path`.
    fn take_best(
        &self,
        start: Node,
        under: u64,
        scratch: &mut Scratch,
        search: &mut Search,
    ) -> Result<Option<Candidate>> {
        while let Some(&Reverse(best)) = scratch.candidates.peek().filter(|it| it.0.rank < under) {
            scratch.candidates.pop();
            if !scratch.stranded.contains(&best.node)
                && self.has_way_back(start, best, scratch, search)?
            {
                return Ok(Some(best));
            }
        }
        Ok(None)
    }

    fn has_way_back(
        &self,
        start: Node,
        end: Candidate,
        scratch: &mut Scratch,
        search: &mut Search,
    ) -> Result<bool> {
        let (walk, Scratch { astar, path, flood, stranded, meter, .. }) = (&self.walk, scratch);
        astar.trace(end.node, path);
        let can_be_undone = |pair: &[PathStep]| {
            pair[1]
                .direction
                .is_some_and(|step| walk.is_two_way(pair[0].node, step, &walk.at(pair[1].node)))
        };
        if path.windows(2).all(can_be_undone) {
            return Ok(true);
        }
        let home = Goal::nearest(footholds(walk, start, flood).map(|node| walk.place(node)));
        let back = Request::new(end.place, home).with_walker(walk.walker);
        let (reach, work) = walk.view.plan_reach(&back, search)?;
        meter.spend(work + path.len() as u64)?;
        match reach {
            Reach::Reachable => return Ok(true),
            Reach::NotLoaded(regions) => meter.need(regions)?,
            _ => {}
        }
        let is_new =
            |at: &Cursor<'_>| astar.cost(at.node).is_some() && !stranded.contains(&at.node);
        flood.run(walk, end.node, usize::MAX, is_new, |_| false);
        stranded.extend(flood.nodes());
        meter.spend(flood.nodes().count() as u64).map(|()| false)
    }
}
