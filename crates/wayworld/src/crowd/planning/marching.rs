//! Leads the members of a group along its shared route.
//!
//! Each walks its own line in a band as wide as the formation. The band narrows towards a gap and
//! widens after it, so the group squeezes through and forms up again.

use crate::base::space::Place;
use crate::crowd::agents::Agents;
use crate::navigation::search::{GoalKind, Lane, Request, Walk, Waypoint, squared_distance};

/// A member joins and leaves its line this many nodes from the ends, besides the band's own taper.
const JOIN_NODES: usize = 8;

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Marching {
    line: Vec<Waypoint>,
    run: Vec<Waypoint>,
}

impl Marching {
    /// Writes a member's path to `path`, the last node first, and returns the work done. `None` if
    /// the agent is in no group, or can't walk straight to its line and from there to its slot.
    pub(super) fn lay(
        &mut self,
        (agents, index): (&Agents, u32),
        (walk, request): (&Walk<'_>, &Request),
        lane: &mut Lane,
        path: &mut Vec<Waypoint>,
    ) -> Option<u64> {
        let (march, marcher) = agents.marches.of(index)?;
        let route = march.route_of(request.walker)?;
        let (GoalKind::At(slot), true) = (&request.goal.kind, request.goal.snap.is_done()) else {
            return None;
        };
        let (Self { line, run }, taper) = (self, usize::from(march.width_cells) + JOIN_NODES);
        let straight = |lane: &mut Lane, [from, to]: [Place; 2], run: &mut Vec<Waypoint>| {
            let (from, to) = (walk.locate(from).found()?, walk.locate(to).found()?);
            run.clear();
            let weight = walk.weight(&from).max(walk.weight(&to));
            let is_open = !walk.word(&to).is_sealed();
            (is_open && (from.node == to.node || lane.lay_straight(walk, &from, &to, weight, run)))
                .then_some(())
        };
        if (!march.keeps_together || route.len() < 2 * taper)
            && straight(lane, [request.from, *slot], path).is_some()
        {
            return Some(0);
        }
        lane.lay(walk, route, (|_| march.width_cells, marcher.side.into()), line).then_some(())?;
        let nearest = |place| {
            (0..line.len())
                .min_by_key(|&at| squared_distance(&agents.grid, line[at].place, place).to_bits())
        };
        // The line has its last node first.
        let (first, last) = (nearest(request.from)?, nearest(*slot)?);
        let margin = taper.min(first.checked_sub(last)? / 2);
        let margins = [margin, margin / 2, margin / 4, 0];
        let leaves_at = margins
            .map(|it| last + it)
            .into_iter()
            .find(|&at| straight(lane, [line[at].place, *slot], path).is_some())?;
        let joins_at = margins
            .map(|it| first - it)
            .into_iter()
            .find(|&at| straight(lane, [request.from, line[at].place], run).is_some())?;
        path.extend(line[leaves_at..joins_at].iter().chain(&*run));
        Some(route.len() as u64 * u64::from(1 + march.width_cells / 8))
    }
}
