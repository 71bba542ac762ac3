//! Leads the members of a group along its shared route, and keeps them abreast.
//!
//! Each walks its own line in a band as wide as the formation. The band narrows towards a gap and
//! widens after it, so the group squeezes through and forms up again.

use std::collections::BTreeMap;

use crate::base::space::{Grid, Place};
use crate::crowd::agents::{AgentState, Agents, March, Marcher, Plan};
use crate::crowd::discs::Vector;
use crate::navigation::search::{GoalKind, Lane, Request, Walk, Waypoint, squared_distance};

/// How often the members' speeds are set.
const PACING_SECONDS: f64 = 0.25;
/// One that is this many seconds ahead of the last would stop, but that it keeps a share of the
/// group's speed, so as not to block a gap.
const LEAD_SECONDS: f64 = 2.5;
const MIN_SPEED_SHARE: f64 = 0.45;
/// A member joins and leaves its line this many nodes from the ends, besides the band's own taper.
const JOIN_NODES: usize = 8;

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Marching {
    line: Vec<Waypoint>,
    run: Vec<Waypoint>,
}

impl Marching {
    /// Writes a member's path to `path`, the last node first, and gives the work. `None` if the agent is
    /// in no group, or can't walk straight to its line and from there to its slot.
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

/// Slows the members of each group that keeps together to its slowest one's speed, and more if they
/// are ahead. Those who are stuck hold nobody up.
pub(super) fn pace(agents: &mut Agents) {
    if agents.marches.marchers.is_empty() || !agents.clock.every(PACING_SECONDS) {
        return;
    }
    let (clock, grid) = (agents.clock, agents.grid);
    let mut members = Vec::new();
    // For each group, the least speed and the most that is left to walk, both in cells.
    let mut groups = BTreeMap::new();
    for (&index, &(mut marcher)) in &agents.marches.marchers {
        let Some((march, _)) = agents.marches.of(index).filter(|(march, _)| march.keeps_together)
        else {
            continue;
        };
        let agent = &agents[index];
        let left = cells_left(&grid, march, &mut marcher, agent).filter(|_| agent.stuck.is_none());
        let (slowest, farthest) = groups.entry(marcher.march).or_insert((f64::INFINITY, f64::MIN));
        if agent.stuck.is_none() {
            *slowest = slowest.min(agent.cells_per_second(clock));
        }
        *farthest = farthest.max(left.unwrap_or(f64::MIN));
        members.push((index, marcher, left));
    }
    for (index, marcher, left) in members {
        let (slowest, farthest) = groups[&marcher.march];
        let lead_seconds = (farthest - left.unwrap_or(farthest)) / slowest;
        let share = (1.0 - lead_seconds / LEAD_SECONDS).clamp(MIN_SPEED_SHARE, 1.0);
        let speed_limit = slowest.is_finite().then_some((slowest * share * grid.cell) as f32);
        agents.marches.marchers.insert(index, Marcher { speed_limit, ..marcher });
        agents.discs.get_mut(index).into_iter().for_each(|disc| disc.speed_limit = speed_limit);
    }
}

/// How far a member has to go along its group's route, until it is level with that route's end.
fn cells_left(
    grid: &Grid,
    march: &March,
    marcher: &mut Marcher,
    agent: &AgentState,
) -> Option<f64> {
    let route = march.route_of(agent.walker)?;
    loop {
        let node = route.get(marcher.passed)?;
        let stride = March::stride(grid, route, marcher.passed);
        let offset = Vector::from(grid.lattice.displacement(node.column(), agent.place().column()));
        let lead = offset.dot(stride.unit());
        // One that has gone its own way is at least as far on as its path is short.
        let is_past = lead >= stride.length()
            || route.len() - marcher.passed > 2 * agent.path.len() + 256
                && agent.plan == Plan::Complete;
        if !is_past {
            return Some((marcher.cells_left - lead).into());
        }
        (marcher.passed, marcher.cells_left) =
            (marcher.passed + 1, marcher.cells_left - stride.length());
    }
}
