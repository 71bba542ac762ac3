//! An agent at rest that has made way goes back to its *home*: the node on which it met its goal.
//!
//! The agent waits until it has been left alone, and at first pushes nobody. Each time that it is
//! driven off or has to push, it doubles that wait, so that two agents that need the same passage
//! take turns. After `MAX_PUSHES` it only waits for a free path, or a packed crowd would shuffle
//! for ever.

use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::Place;
use crate::crowd::agents::Task;
use crate::crowd::clock::MOMENTS;
use crate::crowd::nearby::Query;

use crate::navigation::search::Walk;

/// How long an agent must be left alone before it first starts back.
const PATIENCE_SECONDS: f64 = 1.0;
/// How often that wait may double.
const MAX_DOUBLINGS: u8 = 5;
/// Pushing a disc, or another agent off its own home, counts as this many pushes.
const EVICTION_PUSHES: u8 = 16;
/// How soon an agent tries again while its way home is taken.
const RETRY_SECONDS: f64 = 0.2;
/// How soon it tries again once the way has been taken for `POLITE_SECONDS`.
const SLOW_RETRY_SECONDS: f64 = 3.0;
const POLITE_SECONDS: f64 = 3.0;
/// How long an agent waits for another that is on its own way home.
const STANDOFF_SECONDS: f64 = 9.0;
/// The nodes that a search for the way home may visit.
const SEARCH_NODES: usize = 16_384;

/// Puts an agent to sleep if it was pushed too recently to start back. Returns whether it did.
pub(super) fn wait_for_calm(traffic: &mut Traffic<'_>, index: u32) -> bool {
    let (agent, clock) = (&traffic.agents[index], traffic.clock);
    let doublings = if let Task::Arrived { retries, .. } = agent.task { retries } else { 0 };
    let patience = PATIENCE_SECONDS * f64::from(1 << doublings.min(MAX_DOUBLINGS));
    let due = agent.progress.advanced_at + clock.ticks(patience);
    if clock.tick < due {
        traffic.agents.sleep(index, Some((due - 1) * MOMENTS));
    }
    clock.tick < due
}

/// Makes an agent at rest wait longer before it next starts back.
pub(super) fn back_off(traffic: &mut Traffic<'_>, index: u32) {
    if let Task::Arrived { retries, .. } = &mut traffic.agents[index].task {
        *retries = retries.saturating_add(1);
    }
}

/// Gives an agent that has no path one to its home, or has it try again later.
pub(super) fn find_way_home(traffic: &mut Traffic<'_>, walk: &Walk<'_>, index: u32, home: Place) {
    if wait_for_calm(traffic, index) {
        return;
    }
    if !traffic.may_search() {
        return retry_after(traffic, index, RETRY_SECONDS);
    }
    let start = traffic.agents[index].place();
    let query = Query { start, toward: Some(home), max_nodes: SEARCH_NODES };
    if !is_home_lost(traffic, index, home)
        && traffic.search_nearby(walk, query, |_, _| false, |_, at, _| at.place() == home).is_some()
    {
        traffic.prepend_found_way(index, home);
        return traffic.agents.wake(index);
    }
    back_off(traffic, index);
    traffic.agents[index].progress.advanced_at = traffic.clock.tick;
    wait_for_calm(traffic, index);
}

/// Makes an agent wait while its path home is blocked. Returns false if it should push past.
pub(super) fn wait_for_way(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'_>,
    obstacle: Obstacle,
) -> bool {
    let (index, agent, clock) = (mover.index, &traffic.agents[mover.index], traffic.clock);
    if clock.tick < agent.progress.moved_at + clock.ticks(POLITE_SECONDS) {
        retry_after(traffic, index, RETRY_SECONDS);
        return true;
    }
    // One that is on its own way home will soon make room by itself, unless the two meet head on.
    let is_overdue = clock.tick >= agent.progress.moved_at + clock.ticks(STANDOFF_SECONDS);
    let may_push = |other: u32| {
        let theirs = &traffic.agents[other];
        !theirs.is_busy() && traffic.is_ready(other) && (theirs.path.is_empty() || is_overdue)
    };
    match (agent.home().filter(|&home| !is_home_lost(traffic, index, home)), obstacle) {
        // A follower stays where it is, and anyone else will look for another way.
        (None, _) | (_, Obstacle::Fixed(_)) => traffic.agents[index].path.clear(),
        _ if agent.is_resigned() => {}
        (_, Obstacle::Agent(other) | Obstacle::Beside(other) | Obstacle::Body(other))
            if may_push(other) =>
        {
            let is_eviction = traffic.agents[other].home() == Some(traffic.agents[other].place())
                || traffic.agents.discs.get(other).is_some();
            if let Task::Arrived { pushes, .. } = &mut traffic.agents[index].task {
                // Displaced agents inherit the count, or each would displace several more without
                // end.
                traffic.scratch.inherited_pushes = *pushes + EVICTION_PUSHES;
                *pushes += if is_eviction { EVICTION_PUSHES } else { 1 };
            }
            back_off(traffic, index);
            return false;
        }
        _ => {}
    }
    retry_after(traffic, index, SLOW_RETRY_SECONDS);
    true
}

/// Whether someone stands on an agent's home who won't leave it.
fn is_home_lost(traffic: &Traffic<'_>, index: u32, home: Place) -> bool {
    let body = traffic.footprint_obstacle(index, traffic.agents[index].place(), home);
    match body.or(traffic.obstacle_at(home)) {
        Some(Obstacle::Body(other)) => {
            let theirs = &traffic.agents[other];
            theirs.home() == Some(theirs.place())
                || !theirs.is_busy() && traffic.is_wider(other, index)
        }
        Some(Obstacle::Agent(other)) => {
            other != index && traffic.agents[other].home() == Some(home)
        }
        other => matches!(other, Some(Obstacle::Fixed(_))),
    }
}

fn retry_after(traffic: &mut Traffic<'_>, index: u32, seconds: f64) {
    traffic.agents.sleep(index, Some(traffic.clock.after(seconds) * MOMENTS));
}
