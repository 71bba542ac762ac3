//! Short searches for a way round occupants that never move, and out of dead ends.

use super::homing::back_off;
use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::{Place, SHORT_DIRECTIONS};
use crate::crowd::agents::Plan;
use crate::crowd::nearby::Query;
use crate::navigation::search::{Cursor, Walk};

/// A detour joins the path again after at most this many nodes that are open.
const REJOIN_NODES: usize = 12;
/// The nodes that a search may visit, for a detour and for a way out of a dead end.
const DETOUR_SEARCH_NODES: usize = 4096;
const ESCAPE_SEARCH_NODES: usize = 96;
/// The time until an agent may search again, after it has found a detour and after it has not.
const PAUSE_AFTER_SUCCESS_SECONDS: f64 = 0.05;
const PAUSE_AFTER_FAILURE_SECONDS: f64 = 1.5;

/// Leads an agent's path round the fixed obstacles on its next nodes. Returns false if it can't.
pub(super) fn find_detour(traffic: &mut Traffic<'_>, walk: &Walk<'_>, index: u32) -> bool {
    let (agent, lattice) = (&traffic.agents[index], walk.lattice());
    let (start, mut before) = (agent.place(), agent.place());
    let before_any_link = agent.path.places().take_while(|&place| {
        lattice.direction(std::mem::replace(&mut before, place).column(), place.column()).is_some()
    });
    let open = (1..).zip(before_any_link.take(agent.replaceable(lattice, usize::MAX))).filter(
        |&(_, place)| {
            !matches!(traffic.obstacle_at(place), Some(Obstacle::Fixed(_)))
                && !is_covered(traffic, index, place)
        },
    );
    let found = open.take(REJOIN_NODES).last().filter(|&(_, end)| {
        let query = Query { start, toward: Some(end), max_nodes: DETOUR_SEARCH_NODES };
        let is_barred = |traffic: &Traffic<'_>, place| {
            traffic.agent_at(place).is_some_and(|other| traffic.is_spared_by(other, index))
                || is_covered(traffic, index, place)
        };
        traffic.search_nearby(walk, query, is_barred, |_, at, _| at.place() == end).is_some()
    });
    let mut pause = PAUSE_AFTER_FAILURE_SECONDS;
    if let Some((replaced, end)) = found {
        traffic.agents[index].path.skip(replaced);
        traffic.prepend_found_way(index, end);
        traffic.agents[index].accept_path();
        traffic.agents.headway.note_setback(index);
        pause = PAUSE_AFTER_SUCCESS_SECONDS;
    }
    traffic.agents[index].right_of_way.detour_due = traffic.clock.after(pause);
    found.is_some()
}

/// Whether an agent on a node would overlap a body that it has to go round.
pub(super) fn is_covered(traffic: &Traffic<'_>, index: u32, place: Place) -> bool {
    match traffic.footprint_obstacle(index, traffic.agents[index].place(), place) {
        Some(Obstacle::Body(other)) => {
            !traffic.is_wider(index, other) || traffic.is_spared_by(other, index)
        }
        Some(_) => true,
        None => traffic.is_under_disc(index, place),
    }
}

/// Gives a cornered agent that has no way to go a path to just past the nearest fork. Returns
/// whether it did.
pub(super) fn find_escape<'w>(
    traffic: &mut Traffic<'_>,
    Mover { index, walk, at }: &Mover<'w>,
) -> bool {
    let agent = &traffic.agents[*index];
    // Reaching the end of the escape path would count as arriving at the goal.
    if agent.is_busy() && agent.plan == Plan::Complete {
        return false;
    }
    let is_fork = |node: Cursor<'_>| (node.slot.exits() & SHORT_DIRECTIONS).count_ones() > 2;
    let is_end = |traffic: &Traffic<'_>, node: &Cursor<'w>, before| {
        traffic.obstacle_at(node.place()).is_none()
            && walk.locate(before).found().is_some_and(is_fork)
    };
    let query = Query { start: at.place(), toward: None, max_nodes: ESCAPE_SEARCH_NODES };
    let Some(end) = traffic.search_nearby(walk, query, |it, at| is_covered(it, *index, at), is_end)
    else {
        return false;
    };
    traffic.agents[*index].path.clear();
    traffic.prepend_found_way(*index, end);
    back_off(traffic, *index);
    true
}
