//! Reroutes agents around traffic jams.
//!
//! Searches know nothing of traffic. So a bypass is two searches, to and from a random point beside
//! the jam, and replaces the next stretch of a path if it saves more waiting than it adds walking.

use std::ops::Range;

use super::budget::{Account, Budget};
use super::worker::{ANSWER_WORK, Worker};
use crate::Result;
use crate::base::space::Place;
use crate::base::space::hash::mix;
use crate::crowd::agents::congestion::BYPASS_INTERVAL_SECONDS;
use crate::crowd::agents::{Agents, Plan, STALLED_SECONDS};
use crate::navigation::search::{Effort, Outcome, Request, View, Waypoint};

/// The nodes of a path that a bypass of scale 1 replaces.
const STRETCH_NODES: usize = 48;
/// The interval at which waiting is sampled, and the cost in cells of each agent waiting there.
const SAMPLE_NODES: usize = 3;
const CELLS_PER_WAITER: f64 = 1.2;
/// A bypass must save at least this.
const MIN_SAVING_CELLS: f64 = 4.0;
/// How far the via point is from the jam. It is to the right, so that opposing flows don't meet.
const ASIDE_CELLS: Range<u64> = 10..30;
/// This many waiting agents are a blockage. A bypass of one is scaled by up to `MAX_SCALE`, and may
/// go to either side.
const BLOCKAGE_WAITERS: f64 = 20.0;
const MAX_SCALE: u64 = 6;
/// An agent whose searches found nothing better waits this much longer before it asks again.
const FAILURE_PENALTY_SECONDS: f64 = 2.0 * BYPASS_INTERVAL_SECONDS;
/// The budget of each of a bypass's two searches.
const EFFORT: Effort = Effort { budget: 16_384, ..Effort::WHOLE };

/// Scratch memory.
#[derive(Debug, Default)]
pub(super) struct Bypasser {
    /// The routes to the via point and from it, in that order.
    halves: [Vec<Place>; 2],
    waypoints: Vec<Waypoint>,
    /// What the present attempt's searches have cost.
    work: u64,
}

/// A bypass that is worth searching for.
struct Candidate {
    via: Place,
    /// Where it joins the path again, and how many nodes it replaces up to there.
    end: Place,
    nodes: usize,
    /// The cost in cells, waiting included, that it must stay below.
    limit: f64,
    is_scaled: bool,
}

impl Bypasser {
    /// Serves requests while there is credit. The other agents will ask again.
    pub(super) fn serve(
        &mut self,
        agents: &mut Agents,
        world: &View,
        worker: &mut Worker,
        budget: &mut Budget,
    ) {
        while let Some(index) = agents.congestion.bypass_requests.pop_front() {
            if budget.credit(Account::General) <= 0
                || !matches!(agents[index].plan, Plan::Complete | Plan::Partial)
            {
                continue;
            }
            self.work = 0;
            match self.attempt(agents, world, worker, index) {
                Ok(true) => agents.totals.bypasses += 1,
                Ok(false) if self.work == 0 => {}
                Ok(false) => {
                    agents[index].progress.bypass_due += agents.clock.ticks(FAILURE_PENALTY_SECONDS)
                }
                Err(error) => agents.fail(index, error),
            }
            budget.charge(Account::General, ANSWER_WORK + self.work);
        }
    }

    /// Returns whether the agent has taken a bypass.
    fn attempt(
        &mut self,
        agents: &mut Agents,
        world: &View,
        Worker { search, route, lane, .. }: &mut Worker,
        index: u32,
    ) -> Result<bool> {
        let Some(mut bypass) = candidate(agents, world, index) else {
            return Ok(false);
        };
        let (clock, start, walker) = (agents.clock, agents[index].place(), agents[index].walker);
        let requests = [Request::new(start, bypass.via), Request::new(bypass.via, bypass.end)];
        for (half, request) in self.halves.iter_mut().zip(requests) {
            let (outcome, work) =
                world.plan_route(&request.with_walker(walker), EFFORT, search, route)?;
            self.work += work + route.places().len() as u64;
            route.places().clone_into(half);
            bypass.limit -= route.cost() + waiting_cost(agents, half.iter().copied());
            if outcome != Outcome::Found || bypass.limit <= 0.0 {
                return Ok(false);
            }
        }
        let (walk, agent) = (world.walk(walker)?, &mut agents[index]);
        agent.path.skip(bypass.nodes);
        for half in self.halves.iter().rev() {
            if !lane.lay(&walk, half, (|_| 0, 0.0), &mut self.waypoints) {
                // Another thread has shut a door since the search.
                agents.search_again(index);
                return Ok(false);
            }
            self.waypoints.iter().for_each(|&node| agent.path.prepend(node));
        }
        if bypass.is_scaled {
            agent.accept_path();
            agent.progress.bypass_due = clock.after(STALLED_SECONDS);
            agents.headway.note_setback(index);
        }
        Ok(true)
    }
}

/// Picks a point beside the worst jam on an agent's next nodes, if a way through it could pay.
fn candidate(agents: &Agents, world: &View, index: u32) -> Option<Candidate> {
    let (agent, grid, clock) = (&agents[index], &agents.grid, agents.clock);
    let (start, lattice) = (agent.place(), grid.lattice);
    let random = mix(u64::from(index) << 32 ^ clock.tick);
    let waiters = |place| agents.congestion.waiters(place, clock);
    let samples = agent.path.places().take(STRETCH_NODES).step_by(SAMPLE_NODES);
    let jam = samples.max_by(|&a, &b| waiters(a).total_cmp(&waiters(b)))?;
    let is_blockage = waiters(jam) >= BLOCKAGE_WAITERS || agent.is_stalled(clock);
    let scale = if is_blockage { 1 + (random >> 32) % MAX_SCALE } else { 1 };

    let nodes = agent.path.len().min(STRETCH_NODES * (1 + scale as usize) / 2);
    let end = agent.path.ahead(nodes - 1)?.place;
    // A link counts as a long step, however far apart its ends are.
    let steps = agent.path.move_lengths(lattice, start).take(nodes).map(|cells| cells.min(2.0));
    let waiting = waiting_cost(agents, agent.path.places().take(nodes));
    let limit = steps.sum::<f64>() + waiting - MIN_SAVING_CELLS;

    let side = if scale > 1 && random >> 63 == 1 { -1.0 } else { 1.0 };
    let aside = (ASIDE_CELLS.start + random % (ASIDE_CELLS.end - ASIDE_CELLS.start)) * scale;
    let [x, z] = lattice.displacement(start.column(), end.column());
    let reach = side * aside as f64 * grid.cell / (x * x + z * z).sqrt().max(1.0);
    let center = grid.position(jam);
    let point = [center[0] - z * reach, center[1], center[2] + x * reach];
    // A point in unloaded land or out of range is no more use than one with no floor.
    let via = world.snap(agent.walker, point).ok()??;
    let least = lattice.distance(start.column(), via.column())
        + lattice.distance(via.column(), end.column());
    (least < limit).then_some(Candidate { via, end, nodes, limit, is_scaled: scale > 1 })
}

/// The waiting to be expected along some nodes, as a distance in cells.
fn waiting_cost(agents: &Agents, places: impl Iterator<Item = Place>) -> f64 {
    let waiters = |place| agents.congestion.waiters(place, agents.clock);
    places.step_by(SAMPLE_NODES).map(waiters).sum::<f64>() * CELLS_PER_WAITER
}
