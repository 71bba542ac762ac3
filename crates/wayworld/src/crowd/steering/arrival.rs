//! Where a disc stops, and how it returns to that spot, its *home*, after being pushed off.
//!
//! If the end of its path is taken and its goal has other nodes, it goes to a free one. Otherwise
//! those who share the goal stop around it, in a circle that grows with their number.

use super::detour::rejoin;
use super::reports::{ReportContext, stance};
use crate::base::space::Place;
use crate::crowd::Occupant;
use crate::crowd::agents::{Agents, Plan, Task};
use crate::crowd::discs::{Beyond, Disc, Home, Purpose, Size, Vector};
use crate::crowd::stepping::meets;
use crate::navigation::search::{Cursor, GoalKind, Walk};

/// The fraction of the circle around a shared goal that the arrived discs cover.
const PACKING: f32 = 0.6;
/// The radius of a circle with the area of a square cell, in cells.
const CELL_RADIUS: f32 = 0.56;
/// A disc that has queued this long behind others who have arrived stops where it is: beside a
/// wall, and in the open.
const QUEUE_SECONDS: f32 = 3.0;
const OPEN_QUEUE_SECONDS: f32 = 8.0;
/// The longest that a disc waits undisturbed before it tries to return home again.
const MAX_PATIENCE_SECONDS: f32 = 32.0;
/// Once its wait has grown to `LAST_TRY_SECONDS`, a disc that fails again settles for being up to
/// `MAX_SLACK_RADII` from home.
const LAST_TRY_SECONDS: f32 = 4.0;
const MAX_SLACK_RADII: f32 = 8.0;
/// A disc touches those who come within this many radii of its centre.
const TOUCH_RADII: f32 = 1.2;
/// Another disc's resting spot counts as claimed while that disc is within this many radii.
const CLAIM_RADII: f32 = 12.0;
/// The nodes that a search for another end, or for the way home, may visit.
const END_SEARCH_NODES: usize = 2048;
const HOME_SEARCH_NODES: usize = 16_384;

pub(super) fn end_path(context: &mut ReportContext<'_>, walk: &Walk<'_>, index: u32) {
    let (agent, grid) = (&context.agents[index], context.agents.grid);
    let (Some(end), plan, place) = (agent.path.end(), agent.plan, agent.place()) else { return };
    let (is_busy, rise) = (agent.is_busy(), f64::from(end.y.abs_diff(place.y)) * grid.height_step);
    if rise as f32
        > context
            .disc(index)
            .size
            .height
            .min(2.0 * grid.cell as f32 + 0.5 * context.disc(index).size.height)
    {
        return rejoin(context, walk, index);
    }
    if grid.lattice.distance(place.column(), end.column()) < 2.0 {
        context.move_to(walk, index, end);
    }
    context.agents[index].path.clear();
    context.agents.wake(index);
    let is_jostled = touches_walker(context.agents, index);
    let disc = context.disc(index);
    let point = disc.course.aim;
    if plan == Plan::Complete
        && !disc.is_driven
        && Vector::between(disc.position, point).length() < 0.01 * disc.size.radius
    {
        (disc.position, disc.velocity) = ([point[0], disc.position[1], point[2]], Vector::ZERO);
    }
    // A disc that passers-by keep off its goal walks the rest when they have gone.
    let slack = if is_jostled { 0.0 } else { Vector::between(disc.position, point).length() };
    disc.still_for = 0.0;
    match plan {
        Plan::Complete if is_busy => {
            let is_only_end =
                matches!(&context.agents[index].task, Task::Go(goal) if has_one_end(&goal.kind));
            context.agents.arrive(index, true);
            let has_arrived = context.agents[index].has_arrived();
            context.disc(index).home =
                has_arrived.then_some(Home { slack, is_only_end, ..Home::new(end, point) });
        }
        // A path may also lead out of an obstacle, and away from home.
        Plan::Complete => {
            if let Some(home) = disc.home.as_mut().filter(|home| home.place == end) {
                (home.point, home.slack) = (point, slack);
            }
        }
        Plan::Partial | Plan::Queued => context.agents.request_search(index),
        Plan::Waiting | Plan::Refused => {}
    }
}

fn touches_walker(agents: &Agents, index: u32) -> bool {
    agents.discs.get(index).is_some_and(|own| {
        let reach = Size { radius: TOUCH_RADII * own.size.radius, ..own.size };
        let is_walking = |other, disc: &Disc| other != index && disc.purpose == Purpose::Travel;
        agents.discs.overlapping(&agents.grid, (own.position, reach), is_walking).is_some()
    })
}

/// Whether a disc that won't give up its spot overlaps a body on a point.
fn is_taken(agents: &Agents, index: u32, point: [f64; 3], size: Size) -> bool {
    let stays = |other, disc: &Disc| {
        let is_there = |home: Home| {
            Vector::between(disc.position, home.point).length()
                < 0.5 * disc.size.radius + home.slack
        };
        other != index && disc.purpose == Purpose::Rest && disc.home.is_some_and(is_there)
    };
    agents.discs.overlapping(&agents.grid, (point, size), stays).is_some()
        || agents.discs.is_fixed_at(point, size, index)
}

/// Whether a body on a point would overlap one that is fixed, or the spot where another disc will
/// rest.
fn is_claimed(agents: &Agents, index: u32, point: [f64; 3], size: Size) -> bool {
    let rests_there = |other, disc: &Disc| {
        let is_ending = disc.purpose == Purpose::Travel && disc.course.beyond == Beyond::End;
        let spot = is_ending.then_some(disc.course.aim).or(disc.home.map(|home| home.point));
        other != index
            && spot.is_some_and(|it| {
                Vector::between(it, point).length() < size.radius + disc.size.radius
            })
    };
    let around = (point, Size { radius: CLAIM_RADII * size.radius, ..size });
    agents.discs.overlapping(&agents.grid, around, rests_there).is_some()
        || agents.discs.is_fixed_at(point, size, index)
}

/// The goal's first place, which identifies the agents that share the goal.
fn anchor_of(task: &Task) -> Option<Place> {
    match task {
        Task::Go(goal) => Some(goal.places()[0]),
        Task::Arrived { anchor, .. } => Some(*anchor),
        _ => None,
    }
}

fn has_one_end(goal: &GoalKind) -> bool {
    matches!(goal, GoalKind::At(_) | GoalKind::Closest(_))
}

fn arrivals_at(agents: &Agents, anchor: Place) -> u32 {
    agents.groups().arrived.get(&anchor).copied().unwrap_or(0)
}

/// Ends the walk of a disc that has met the body `by` at its goal, or sends it to another node
/// of the goal. Returns whether it did either.
pub(super) fn stop_or_choose_other_end<'w>(
    context: &mut ReportContext<'_>,
    walk: &Walk<'w>,
    index: u32,
    by: u32,
) -> bool {
    let (agents, agent) = (&*context.agents, &context.agents[index]);
    let (Task::Go(goal), Plan::Complete, Some(end), Some(disc)) =
        (&agent.task, agent.plan, agent.path.end(), agents.discs.get(index))
    else {
        return false;
    };
    let (anchor, size, blocker) =
        (goal.places()[0], disc.size, agents.discs.bodies.all[by as usize]);
    let point =
        if disc.course.beyond == Beyond::End { disc.course.aim } else { agents.grid.position(end) };
    let shares_goal = arrivals_at(agents, anchor) > 0
        && matches!(context.occupant(by), Occupant::Agent(id) if anchor_of(&agents[id.index() as u32].task) == Some(anchor));
    // A stepping agent takes up a whole cell.
    let room =
        if agents.discs.get(by).is_some() { 0.0 } else { CELL_RADIUS * agents.grid.cell as f32 };
    let arrived = if shares_goal { arrivals_at(agents, anchor) as f32 } else { 1.0 };
    let (apart, distance) =
        (size.radius + blocker.radius, Vector::between(disc.position, point).length());
    let walked = agent.path.len() as f32 * agents.grid.cell as f32;
    let is_in_circle =
        distance.max(0.7 * walked) <= blocker.radius.max(room) * (arrived / PACKING).sqrt() + apart;
    // A narrow place has no room for a circle, so latecomers form a queue.
    let patience = if disc.footroom.is_some() { QUEUE_SECONDS } else { OPEN_QUEUE_SECONDS };
    let is_in_queue = disc.still_for > patience && walked <= 1.5 * apart * (arrived + 1.0);
    // The first to arrive may have been pushed off the end, but will return to it.
    let has_it_as_home = |_, disc: &Disc| disc.home.is_some_and(|home| home.place == end);
    let around = (point, Size { radius: 4.0 * size.radius, ..size });
    let is_end_taken = is_taken(agents, index, point, Size { radius: 0.9 * size.radius, ..size })
        || shares_goal && agents.discs.overlapping(&agents.grid, around, has_it_as_home).is_some();
    let (goal, place, position) = (goal.kind.clone(), agent.place(), disc.position);
    let has_one_end = has_one_end(&goal);
    let meets_goal =
        !has_one_end && meets(walk, &goal, place) && !is_claimed(agents, index, position, size);
    let needs_other_end = !has_one_end
        && !meets_goal
        && (is_in_circle || is_in_queue)
        && is_claimed(agents, index, point, size);
    if needs_other_end {
        let is_end = |agents: &Agents, at: &Cursor<'w>| {
            meets(walk, &goal, at.place())
                && !is_claimed(agents, index, stance(walk, at.place()), size)
        };
        let replaced = agent.path.len();
        if !context.may_search() {
            return false;
        } else if context.lead_to(walk, index, (None, END_SEARCH_NODES, replaced), is_end) {
            context.agents[index].accept_path();
            return true;
        }
    }
    // If a fixed body covers the goal's only spot, the disc waits and doesn't arrive.
    let has_no_room = (blocker.is_resting() || shares_goal)
        && (has_one_end || needs_other_end)
        && (is_in_circle && is_end_taken || is_in_queue && (is_end_taken || shares_goal))
        && !(has_one_end
            && !shares_goal
            && context.agents.discs.is_fixed_at(point, size.core(), index));
    if !meets_goal && !has_no_room {
        context.disc(index).is_gathering = shares_goal && has_one_end;
        return false;
    }
    context.agents.arrive(index, meets_goal);
    context.disc(index).still_for = 0.0;
    context.disc(index).home = match (meets_goal, shares_goal) {
        (true, _) => Some(Home::new(place, position)),
        (false, false) => Some(Home::new(end, point)),
        (false, true) => None,
    };
    true
}

/// Leads a disc back to its goal, unless another stands there who won't make way.
pub(super) fn go_home(context: &mut ReportContext<'_>, walk: &Walk<'_>, index: u32) {
    let (Some(home), size) = (context.disc(index).home, context.disc(index).size) else { return };
    if !context.may_search() {
        return;
    }
    context.disc(index).still_for = 0.0;
    let is_passing = |other, disc: &Disc| other != index && disc.purpose != Purpose::Rest;
    let agents = &*context.agents;
    let anchor = anchor_of(&agents[index].task);
    let is_fellow = |other: u32, _: &Disc| {
        other != index
            && matches!(agents[other].task, Task::Arrived { anchor: it, .. } if Some(it) == anchor)
    };
    if home.is_only_end
        && agents.discs.overlapping(&agents.grid, (home.point, size), is_fellow).is_some()
    {
        return context.disc(index).home = None;
    }
    let is_busy = agents.discs.overlapping(&agents.grid, (home.point, size), is_passing).is_some();
    if is_busy || is_taken(agents, index, home.point, Size { radius: 0.97 * size.radius, ..size }) {
        return;
    }
    if !context.lead_to(walk, index, (Some(home.place), HOME_SEARCH_NODES, 0), |_, at| {
        at.place() == home.place
    }) {
        give_up(context, index);
    }
}

/// Has a disc rest where it is, and wait longer before it tries for its goal again.
pub(super) fn give_up(context: &mut ReportContext<'_>, index: u32) {
    context.agents[index].path.clear();
    context.agents.wake(index);
    let anchor = anchor_of(&context.agents[index].task);
    let is_in_gathering = anchor.is_some_and(|anchor| arrivals_at(context.agents, anchor) > 1);
    let disc = context.disc(index);
    disc.still_for = 0.0;
    disc.home.take_if(|home| home.is_only_end && is_in_gathering || disc.is_follower);
    if let Some(home) = &mut disc.home {
        let is_last_try = home.patience >= LAST_TRY_SECONDS;
        let gap = Vector::between(disc.position, home.point).length();
        home.slack = if is_last_try {
            gap.min(MAX_SLACK_RADII * disc.size.radius)
        } else {
            gap.min(disc.size.radius)
        };
        home.patience = (2.0 * home.patience).min(MAX_PATIENCE_SECONDS);
    }
}
