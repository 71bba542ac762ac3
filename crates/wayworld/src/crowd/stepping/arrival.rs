//! Where an agent stops when the end of its path is taken.
//!
//! If its goal has other nodes, it goes to a free one. Otherwise those who share the goal stop
//! around it, in a circle that grows with their number.

use std::f64::consts::PI;

use super::detour::is_covered;
use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::Place;
use crate::crowd::agents::{Plan, Task};
use crate::crowd::nearby::Query;
use crate::navigation::search::{Cursor, GoalKind, Walk, ZoneTest, squared_distance};

/// The area of that circle for each agent in it, in nodes.
const NODES_PER_AGENT: f64 = 1.3;
/// The nodes that a search for another end may visit.
const SEARCH_NODES: usize = 384;
/// For a goal with more than `MAX_UNFILTERED_PLACES`, that search considers only the places within
/// `NEAR_COLUMNS`.
const MAX_UNFILTERED_PLACES: usize = 16;
const NEAR_COLUMNS: u32 = 32;
/// The test of whether an agent already meets its goal is skipped with more nodes than this to go.
const NEAR_END_NODES: usize = 64;
/// An agent that has queued this long behind others who have arrived stops where it is.
const QUEUE_SECONDS: f64 = 1.5;

/// Ends the walk of an agent that has met `obstacle` at its goal, or sends it to another node of
/// the goal. Returns whether it did either.
pub(super) fn stop_or_choose_other_end(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'_>,
    obstacle: Obstacle,
) -> bool {
    if arrive_if_at_goal(traffic, mover) {
        return true;
    }
    let agent = &traffic.agents[mover.index];
    let (Plan::Complete, Some(end)) = (agent.plan, agent.path.end()) else { return false };
    match (obstacle, &agent.task) {
        (Obstacle::Agent(other) | Obstacle::Body(other), Task::Go(goal))
            if (has_arrived_at(traffic, other, goal.places()[0])
                || cover_of(traffic, mover.index, end) == Some(other))
                && !traffic.is_wider(mover.index, other)
                && is_as_near_as_can_be(traffic, mover.index, goal.places()[0], end) =>
        {
            if !traffic.may_search() {
                return false;
            }
            if !choose_other_end(traffic, mover) {
                traffic.agents.arrive(mover.index, false);
            }
            true
        }
        (Obstacle::Fixed(_), _) if traffic.may_seek_detour(mover.index) => {
            matches!(obstacle_at_end(traffic, mover.index, end), Some(Obstacle::Fixed(_)))
                && choose_other_end(traffic, mover)
        }
        _ => false,
    }
}

/// Ends the walk of an agent that is held up or pushed on a node that meets its goal. At a busy
/// goal, agents would otherwise be shoved about and seldom reach the very end of their paths.
pub(super) fn arrive_if_at_goal(traffic: &mut Traffic<'_>, mover: &Mover<'_>) -> bool {
    let agent = &traffic.agents[mover.index];
    let is_there = agent.plan == Plan::Complete
        && agent.path.len() <= if agent.progress.is_given_route { 0 } else { NEAR_END_NODES }
        && matches!(&agent.task, Task::Go(goal) if meets(&mover.walk, &goal.kind, agent.place()));
    if is_there {
        traffic.agents.arrive(mover.index, true);
    }
    is_there
}

/// Whether an agent at the end of its path is not in its goal's zone. A door or an obstacle far
/// from the path may have come between the two.
pub(super) fn has_lost_sight(traffic: &Traffic<'_>, walk: &Walk<'_>, index: u32) -> bool {
    let agent = &traffic.agents[index];
    matches!(&agent.task, Task::Go(goal) if matches!(goal.kind, GoalKind::Zone(..)) && !meets(walk, &goal.kind, agent.place()))
}

fn has_arrived_at(traffic: &Traffic<'_>, index: u32, goal: Place) -> bool {
    matches!(traffic.agents[index].task, Task::Arrived { anchor, .. } if anchor == goal)
}

fn is_held_by_arrival(traffic: &Traffic<'_>, place: Place, anchor: Place) -> bool {
    traffic.agent_at(place).is_some_and(|holder| has_arrived_at(traffic, holder, anchor))
}

fn obstacle_at_end(traffic: &Traffic<'_>, index: u32, end: Place) -> Option<Obstacle> {
    traffic
        .footprint_obstacle(index, traffic.agents[index].place(), end)
        .or(traffic.obstacle_at(end))
}

/// The agent at rest whose footprint keeps another off the `end` of its path for good: it is the
/// wider, or is as wide and has arrived there.
fn cover_of(traffic: &Traffic<'_>, index: u32, end: Place) -> Option<u32> {
    let Obstacle::Body(other) =
        traffic.footprint_obstacle(index, traffic.agents[index].place(), end)?
    else {
        return None;
    };
    let theirs = &traffic.agents[other];
    let has_arrived =
        matches!(theirs.task, Task::Arrived { .. }) && !traffic.is_wider(index, other);
    (has_arrived || !theirs.is_busy() && traffic.is_wider(other, index)).then_some(other)
}

/// Whether those who have arrived at `anchor` leave an agent no room nearer to its path's `end`.
fn is_as_near_as_can_be(traffic: &Traffic<'_>, index: u32, anchor: Place, end: Place) -> bool {
    let (agents, agent, clock) = (&*traffic.agents, &traffic.agents[index], traffic.clock);
    let nodes_left = agent.path.len() as f64;
    let arrived = f64::from(agents.groups().arrived.get(&anchor).copied().unwrap_or(0));
    let (width, cover) = (2.0 * traffic.radius_cells(index), cover_of(traffic, index, end));
    let covered = cover.map_or(0.0, |other| 2.0 * traffic.radius_cells(other));
    let area = arrived * NODES_PER_AGENT * width * width + PI * covered * covered;
    let radius = (area / PI).sqrt() + width;
    let is_in_disc = nodes_left <= radius + 1.0
        && agents.grid.lattice.distance(agent.place().column(), end.column()) <= radius;
    // A narrow place has no room for a circle, so latecomers form a queue.
    let is_in_queue = agent.delay(clock) > clock.ticks(QUEUE_SECONDS)
        && nodes_left <= 2.0 * arrived * width + covered;
    (is_in_disc || is_in_queue)
        && (nodes_left > 2.0 || cover.is_some() || is_held_by_arrival(traffic, end, anchor))
}

/// Gives an agent a path to the nearest free node that meets its goal. Returns whether one is near.
fn choose_other_end<'w>(traffic: &mut Traffic<'_>, mover: &Mover<'w>) -> bool {
    let (index, walk) = (mover.index, &mover.walk);
    let goal = traffic.agents[index].goal();
    let Some(goal) =
        goal.filter(|goal| !matches!(goal.kind, GoalKind::At(_) | GoalKind::Closest(_)))
    else {
        return false;
    };
    let (anchor, mut goal) = (goal.places()[0], goal.kind);
    if let GoalKind::Nearest(places) = &mut goal
        && places.len() > MAX_UNFILTERED_PLACES
    {
        let here = mover.at.column();
        let is_near =
            |place: &&Place| place.x.abs_diff(here.x).max(place.z.abs_diff(here.z)) <= NEAR_COLUMNS;
        traffic.scratch.nearby.work += places.len() as u64 / 32;
        *places = places.iter().filter(is_near).copied().collect();
    }
    let is_barred = |traffic: &Traffic<'_>, place| {
        is_held_by_arrival(traffic, place, anchor) || is_covered(traffic, index, place)
    };
    let is_end = |traffic: &Traffic<'_>, at: &Cursor<'w>, _| {
        meets(walk, &goal, at.place())
            && traffic.agent_at(at.place()).is_none_or(|holder| holder == index)
    };
    let max_nodes = SEARCH_NODES * (2.0 * traffic.radius_cells(index)) as usize;
    let query = Query { start: mover.at.place(), toward: None, max_nodes };
    let Some(end) = traffic.search_nearby(walk, query, is_barred, is_end) else { return false };
    traffic.agents[index].path.clear();
    traffic.prepend_found_way(index, end);
    traffic.agents[index].accept_path();
    true
}

pub(crate) fn meets(walk: &Walk<'_>, goal: &GoalKind, place: Place) -> bool {
    match *goal {
        GoalKind::Within(center, range) => {
            squared_distance(&walk.rules.grid, place, center) <= range * range
        }
        GoalKind::Nearest(ref places) => places.contains(&place),
        GoalKind::Adjacent(center) | GoalKind::Zone(center, _) => {
            ZoneTest::new(*walk, goal, center)
                .is_ok_and(|zone| zone.is_some_and(|it| it.contains(place) == Ok(true)))
        }
        GoalKind::At(goal) | GoalKind::Closest(goal) => place == goal,
    }
}
