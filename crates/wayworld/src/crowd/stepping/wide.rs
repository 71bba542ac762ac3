//! Getting past an agent where one of the two is wider than a cell.
//!
//! One step aside makes no room for a wide body, so PIBT's pushes don't serve. Instead the narrower
//! agent goes round, and the wider one *evicts* those ahead: it gives each a short path out of its
//! way, and a priority to walk that with. Between equals, the one with the lower priority gives
//! way. An agent that is going nowhere is walked round if it is no narrower, and evicted only if
//! that fails.

use super::detour::{find_detour, is_covered};
use super::homing::back_off;
use super::sidestep::sidestep;
use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::Place;
use crate::crowd::agents::{Plan, Priority};
use crate::crowd::nearby::Query;
use crate::navigation::search::{Cursor, View};

/// Those who overlap this many of the next nodes of an agent's path are evicted together.
const EVICTED_NODES: usize = 2;
/// The time until an agent evicts again.
const EVICTION_PAUSE_SECONDS: f64 = 0.15;
/// An agent that has not moved for this long is standing.
const STANDING_SECONDS: f64 = 1.0;
/// An evicted agent that has not moved for this long may evict a wider one.
const TRAPPED_SECONDS: f64 = 2.0;
/// The nodes that a search for a way out may visit.
const SEARCH_NODES: usize = 4096;

/// Deals with `other`, whose footprint is in the way. Returns whether the mover has moved.
pub(super) fn get_past_body(traffic: &mut Traffic<'_>, mover: &Mover<'_>, other: u32) -> bool {
    let (index, clock) = (mover.index, traffic.clock);
    let (ours, theirs) = (&traffic.agents[index], &traffic.agents[other]);
    let is_spared = traffic.is_spared_by(other, index);
    if traffic.is_wider(index, other) && !is_spared {
        if traffic.may_seek_detour(index) {
            evict_all(traffic, mover.walk.view, index, other);
        }
        return false;
    }
    let is_going_nowhere = theirs.path.is_empty() && traffic.is_ready(other);
    let is_standing = traffic.is_ready(other)
        && theirs.progress.moved_at + clock.ticks(STANDING_SECONDS) < clock.tick;
    let gap = |to: Place| mover.walk.lattice().distance(mover.at.column(), to.column());
    let is_leaving = theirs.path.end().is_some()
        && theirs
            .path
            .places()
            .take(4)
            .last()
            .is_some_and(|to| gap(to) > gap(theirs.place()) + 1.0);
    // One that a wider agent has cornered has the right to be let out.
    let is_trapped = ours.right_of_way.inherited.is_some()
        && ours.progress.moved_at + clock.ticks(TRAPPED_SECONDS) < clock.tick;
    let outranks = (is_trapped || !traffic.is_wider(other, index))
        && (ours.priority(clock), index) < (theirs.priority(clock), other);
    if !is_standing && !is_going_nowhere {
        if sidestep(traffic, mover, Obstacle::Body(other)) {
            return true;
        } else if is_leaving {
            return false;
        }
    }
    let may_evict = !is_spared && (is_going_nowhere || outranks);
    if traffic.may_seek_detour(index) {
        let tries_detour = is_going_nowhere || !may_evict;
        let has_detour = tries_detour && find_detour(traffic, &mover.walk, index);
        if may_evict && !has_detour {
            evict_all(traffic, mover.walk.view, index, other);
        }
    }
    false
}

/// Evicts `other`, and every narrower agent that is just ahead.
pub(super) fn evict_all(traffic: &mut Traffic<'_>, world: &View, index: u32, other: u32) {
    let Some(footprints) = traffic.claims.footprints() else { return };
    let (agent, lattice) = (&traffic.agents[index], traffic.agents.grid.lattice);
    let own = footprints.stand(index, agent.place());
    let is_ahead = |theirs| {
        let mut next = agent.path.places().take(EVICTED_NODES);
        next.any(|place| own.on(place).overlaps(theirs, lattice))
    };
    let narrower = footprints.near(own, 2.0 * EVICTED_NODES as f64).filter(|&(narrow, theirs)| {
        traffic.is_wider(index, narrow) && !traffic.is_spared_by(narrow, index) && is_ahead(theirs)
    });
    let mut evicted = Vec::from_iter(narrower.map(|(narrow, _)| narrow).chain([other]));
    evicted.sort_unstable();
    evicted.dedup();
    for evicted in evicted {
        if !traffic.may_search() {
            return;
        }
        evict(traffic, world, evicted, index);
    }
    let due = &mut traffic.agents[index].right_of_way.detour_due;
    *due = traffic.clock.after(EVICTION_PAUSE_SECONDS).max(*due);
}

/// Leads an agent to the nearest node that is clear of the next stretch of the path of `by`.
fn evict<'w>(traffic: &mut Traffic<'_>, world: &'w View, index: u32, by: u32) -> Option<()> {
    let walk = traffic.agents.walk(world, index)?;
    let (agent, evictor, lattice) = (&traffic.agents[index], &traffic.agents[by], walk.lattice());
    let footprints = traffic.claims.footprints()?;
    let (own, theirs) =
        (footprints.stand(index, agent.place()), footprints.stand(by, evictor.place()));
    let nodes = 2 * (own.footprint.radius_cells + theirs.footprint.radius_cells) as usize + 4;
    let swept = Vec::from_iter([theirs.place].into_iter().chain(evictor.path.places().take(nodes)));
    let is_clear = |place| swept.iter().all(|&at| !own.on(place).overlaps(theirs.on(at), lattice));
    let is_evicted = agent.right_of_way.inherited.is_some()
        && agent.path.len() <= 2 * nodes
        && agent.path.end().is_some_and(is_clear)
        && agent.progress.moved_at + traffic.clock.ticks(STANDING_SECONDS) > traffic.clock.tick;
    if is_evicted || traffic.holds(index) || agent.is_on_link || agent.plan == Plan::Waiting {
        return None;
    }
    let priority = evictor.priority(traffic.clock);
    let inherited =
        Priority { rank: priority.rank - 1, ..priority }.min(agent.priority(traffic.clock));
    let is_barred =
        |traffic: &Traffic<'_>, place| match traffic.footprint_obstacle(index, own.place, place) {
            Some(Obstacle::Body(other)) => other == by || traffic.is_wider(other, index),
            other => other.is_some(),
        };
    let query = || Query { start: own.place, toward: None, max_nodes: SEARCH_NODES };
    let is_end = |_: &Traffic<'_>, at: &Cursor<'w>, _| is_clear(at.place());
    // Prefer a path that disturbs no agent of the same width.
    let disturbs = |it: &Traffic<'_>, place| is_barred(it, place) || is_covered(it, index, place);
    let end = traffic.search_nearby(&walk, query(), disturbs, is_end);
    let end = end.or_else(|| traffic.search_nearby(&walk, query(), is_barred, is_end));
    // A cornered agent still inherits the priority, so that if it has a goal it can evict `by`.
    let agent = &mut traffic.agents[index];
    if end.is_some() || agent.is_busy() {
        agent.right_of_way.inherited = Some(inherited);
    }
    let end = end?;
    agent.path.clear();
    if agent.is_busy() {
        // Walking this path is not progress, and the agent searches again from its end.
        agent.progress.shortest = 0;
        agent.plan = if agent.plan == Plan::Complete { Plan::Partial } else { agent.plan };
        traffic.agents.headway.note_setback(index);
    }
    traffic.prepend_found_way(index, end);
    if !traffic.is_wider(by, index) {
        back_off(traffic, index);
    }
    traffic.agents.wake(index);
    Some(())
}
