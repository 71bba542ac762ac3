//! Path following. A disc makes for the end of the straight part of its path, and drops the nodes
//! that it draws level with. So one that has been pushed aside doesn't go back to the line, and
//! one that nears a bend aims a little past it, which rounds the corner.

use super::step::{Member, Report};
use crate::base::space::{Direction, Grid, Place, SHORT_DIRECTIONS};
use crate::crowd::StuckReason;
use crate::crowd::agents::{AgentState, Plan, Task};
use crate::crowd::discs::{
    Beyond, Course, Disc, Footroom, Home, Leeway, PathLosses, Purpose, Vector,
};
use crate::crowd::motion::{CENTERED, point};
use crate::crowd::moves::Move;
use crate::navigation::search::{Cursor, Walk, Waypoint, fit_point, fitted_offset};

/// A disc aims at most this many nodes ahead.
const MAX_LEG_NODES: usize = 256;
/// A disc aims at least as far ahead as it walks in this time, and at least a node.
const LOOK_AHEAD_SECONDS: f32 = 0.3;
/// How far a straight stretch may be from the path's nodes, in cells: for nodes that were laid
/// along a line, and for the zigzag nodes of a local search.
const LINE_TOLERANCE: f32 = 0.35;
const ZIGZAG_TOLERANCE: f32 = 0.75;
/// The share of its acceleration with which a disc plans to brake.
const BRAKING_SHARE: f32 = 0.45;
/// A disc aims to clear a corner by about this share of its radius.
const CORNER_RADII: f32 = 0.6;
/// An aim is far if its distance exceeds a second's walk by this many cells.
const FAR_CELLS: f32 = 8.0;
/// With this few nodes left of a leg, a disc asks for the next leg.
const NEXT_LEG_NODES: usize = 24;

/// Within this many radii of a link, a disc asks for its turn on it.
const LINK_QUEUE_RADII: f32 = 8.0;

/// Within this many radii of a bend, the direction after the bend blends into a disc's `intent`.
const BEND_RADII: f32 = 12.0;
/// The weight of that direction at the bend itself.
const ONWARD_WEIGHT: f32 = 2.0;

/// Resets a disc's purpose and course from its agent's present task and path.
pub(super) fn restart(member: &mut Member<'_, '_>, walk: &Walk<'_>) {
    let (disc, agent) = (&mut *member.disc, &mut *member.agent);
    let is_at_end = agent.is_busy() && agent.plan == Plan::Complete && agent.path.is_empty();
    let starts_on_link =
        agent.path.next_place().is_some_and(|next| takes_link(walk, agent.place(), next));
    if is_at_end || starts_on_link {
        agent.path.prepend(agent.place());
    }
    disc.purpose = match agent.task {
        Task::Hold => Purpose::Hold,
        Task::Move(velocity) => Purpose::Move(velocity),
        _ if agent.path.is_empty() => Purpose::Rest,
        _ if agent.is_busy() => Purpose::Travel,
        _ => Purpose::Return,
    };
    if disc.purpose == Purpose::Rest && !agent.is_busy() {
        disc.caution = PathLosses::default();
    }
    disc.is_follower = agent.follow().is_some();
    disc.home.take_if(|_| !agent.has_arrived());
    if disc.is_follower && agent.has_arrived() {
        disc.home.get_or_insert(Home::new(agent.place(), disc.position));
    }
    (disc.course, disc.walled_for, disc.is_gathering) = (Course::default(), 0.0, false);
}

fn takes_link(walk: &Walk<'_>, from: Place, to: Place) -> bool {
    let by_link =
        |at| Move::between(walk, &at, to).found().is_some_and(|it| it.direction().is_none());
    walk.has_records
        && walk.links(from).any(|end| end.there == to)
        && walk.locate(from).found().is_some_and(by_link)
}

fn point_of(grid: &Grid, node: &Waypoint) -> [f64; 3] {
    point(grid, node.place, node.offset)
}

fn look_ahead_nodes(disc: &Disc, grid: &Grid) -> usize {
    ((disc.speed * LOOK_AHEAD_SECONDS / grid.cell as f32) as usize).clamp(1, 16)
}

/// Chooses the point to steer for. As in the funnel algorithm, the directions that pass near all
/// the nodes so far form a wedge, which narrows until a node lies outside it.
pub(super) fn choose_aim(member: &mut Member<'_, '_>, walk: &Walk<'_>) {
    let (disc, agent, grid) = (&mut *member.disc, &*member.agent, &member.step.grid);
    let Some(first) = agent.path.ahead(0) else { return };
    let (origin, least) = (point_of(grid, &first), look_ahead_nodes(disc, grid));
    let most = if disc.course.hugs_path { least / 2 } else { MAX_LEG_NODES };
    let (mut last, mut count, mut beyond, mut farthest) = (first, 1, Beyond::End, 0.0);
    let (mut left_edge, mut right_edge, mut has_bent) = (Vector::ZERO, Vector::ZERO, false);
    for node in agent.path.iter().skip(1) {
        let offset = Vector::between(origin, point_of(grid, node)) * (1.0 / grid.cell as f32);
        let squared = offset.dot(offset);
        has_bent |= left_edge.right().dot(offset) < 0.0 || right_edge.right().dot(offset) > 0.0;
        let is_step = grid.lattice.direction(last.place.column(), node.place.column()).is_some();
        beyond = match () {
            _ if !is_step || takes_link(walk, last.place, node.place) => Beyond::Link,
            _ if squared < farthest || count > least && has_bent => Beyond::Bend,
            _ if count > most => Beyond::Straight,
            _ => Beyond::End,
        };
        if beyond != Beyond::End {
            break;
        }
        let tolerance = if node.weight == 0 { ZIGZAG_TOLERANCE } else { LINE_TOLERANCE };
        let spread = offset.right() * (tolerance / squared.sqrt().max(tolerance));
        let [left, right] = [offset - spread, offset + spread];
        left_edge = if left_edge.right().dot(left) >= 0.0 { left } else { left_edge };
        right_edge = if right_edge.right().dot(right) <= 0.0 { right } else { right_edge };
        (last, count, farthest) = (*node, count + 1, squared);
    }
    let on_node = |offset| point(grid, last.place, fitted_offset(walk, last.place, offset));
    let aim = match beyond {
        Beyond::End => {
            resting_point(walk, agent, disc, last.place).unwrap_or_else(|| on_node(CENTERED))
        }
        Beyond::Link => on_node(last.offset),
        Beyond::Straight | Beyond::Bend => {
            clear_of_walls(walk, disc, last.place, on_node(last.offset))
        }
    };
    let direction = Vector::between(if count > 1 { origin } else { disc.position }, aim).unit();
    let after = agent.path.iter().skip(count).take(3 * least).last();
    let onward = after.map_or(direction, |it| Vector::between(aim, point_of(grid, it)).unit());
    let ends_at_rest =
        agent.plan == Plan::Complete && agent.follow().is_none_or(|follow| follow.may_rest);
    let exit_speed = match beyond {
        Beyond::End if !ends_at_rest => disc.speed,
        Beyond::End | Beyond::Link => 0.0,
        Beyond::Straight | Beyond::Bend => {
            let sharpness = (1.0 - direction.dot(onward)).clamp(1e-3, 1.2);
            let cornering = (2.0 * disc.size.radius * disc.acceleration / sharpness).sqrt();
            let rest = (agent.path.len() - count) as f32 * grid.cell as f32;
            if ends_at_rest { cornering.min(entry_speed(disc, rest, 0.0, 0.0)) } else { cornering }
        }
    };
    let nodes_after = (agent.path.len() - count) as u32;
    disc.course = Course { aim, direction, onward, beyond, nodes_after, exit_speed, ..disc.course };
}

/// Moves a point away from the walls near it, as a path touches the corners that it turns round.
fn clear_of_walls(walk: &Walk<'_>, disc: &Disc, place: Place, point: [f64; 3]) -> [f64; 3] {
    let Some(at) = walk
        .locate(place)
        .found()
        .filter(|at| !at.slot.is_passing() && !Footroom::is_open(walk, at))
    else {
        return point;
    };
    let mut footroom = Footroom::default();
    footroom.gather(walk, &at, Leeway::Level, |_| false);
    footroom.find_walls(point, disc.inset);
    let clearance = (CORNER_RADII * disc.size.radius).min(walk.rules.grid.cell as f32);
    let mut shifted = Vector::ZERO;
    for wall in footroom.walls.iter().chain(footroom.walls.iter()) {
        shifted += wall.normal * (0.5 * (clearance - wall.gap - shifted.dot(wall.normal)).max(0.0));
    }
    footroom.contain(shifted.added_to(point)).map_or(point, |(point, _)| point)
}

/// The point that the game gave for the end of a path, or as near to it as the body fits.
fn resting_point(walk: &Walk<'_>, agent: &AgentState, disc: &Disc, end: Place) -> Option<[f64; 3]> {
    match &agent.task {
        Task::Go(goal) if agent.plan == Plan::Complete => {
            Some(fit_point(walk, end, goal.point_for(&walk.rules.grid, end)?))
        }
        Task::Follow(follow) => follow.may_rest.then(|| fit_point(walk, end, follow.station)),
        _ => disc.home.filter(|home| home.place == end).map(|home| home.point),
    }
}

/// The greatest speed from which a disc can slow to `exit_speed` in a distance, in steps of
/// `seconds`.
#[inline]
pub(super) fn entry_speed(disc: &Disc, distance: f32, exit_speed: f32, seconds: f32) -> f32 {
    let braking = BRAKING_SHARE * disc.acceleration;
    let last = exit_speed + 0.5 * braking * seconds;
    (last * last + 2.0 * braking * distance).sqrt() - 0.5 * braking * seconds
}

/// The velocity straight towards a disc's aim, at a speed from which it can still brake in time.
#[inline]
pub(super) fn velocity(disc: &Disc, seconds: f32) -> Vector {
    let offset = Vector::between(disc.position, disc.course.aim);
    let distance = offset.length().max(1e-20);
    let left = distance - disc.course.standoff;
    let top = disc.speed_limit.map_or(disc.speed, |limit| limit.min(disc.speed));
    let mut speed = entry_speed(disc, left.abs(), disc.course.exit_speed, seconds).min(top);
    if disc.course.exit_speed == 0.0 {
        speed = speed.min(left.abs() / seconds);
        // Slow down by the sideways drift, or the disc could orbit its goal for ever.
        let drift = disc.velocity.dot(offset.right()).abs() / distance;
        speed = if speed < top { (speed - drift).max(0.3 * speed) } else { speed };
    }
    offset * (speed.copysign(left) / distance)
}

/// The direction in which neighbours take a disc to be going. Near a bend it blends in the
/// direction after the bend, so that discs nearing one door from its two sides count as going the
/// same way.
#[inline]
pub(super) fn intent(disc: &Disc) -> Vector {
    let direction = disc.preferred.unit();
    if disc.course.beyond != Beyond::Bend || direction == Vector::ZERO {
        return direction;
    }
    let radii = Vector::between(disc.position, disc.course.aim).length() / disc.size.radius;
    (direction + disc.course.onward * (ONWARD_WEIGHT * (1.0 - radii / BEND_RADII).max(0.0))).unit()
}

/// Drops the nodes that a disc has passed, and moves its aim on.
pub(super) fn advance(member: &mut Member<'_, '_>) {
    let (grid, cell) = (member.step.grid, member.step.grid.cell as f32);
    loop {
        let (disc, path) = (&mut *member.disc, &mut member.agent.path);
        let Course { direction, beyond, nodes_after, hugs_path, .. } = disc.course;
        let kept = nodes_after as usize + usize::from(matches!(beyond, Beyond::Link | Beyond::End));
        let (length, mut is_lost) = (path.len(), false);
        let is_at_aim = Vector::between(disc.position, disc.course.aim).length() < 0.5 * cell;
        while let Some(node) = path.ahead(0).filter(|_| path.len() > kept) {
            let offset = Vector::between(point_of(&grid, &node), disc.position);
            let (lead, distance) = (offset.dot(direction), offset.length());
            let rise = node.place.y.abs_diff(disc.floor.place.y) as f32 * grid.height_step as f32;
            let is_on_other_floor = rise > disc.climb + distance + cell;
            is_lost = is_on_other_floor && lead > 2.0 * cell;
            if is_on_other_floor || lead < 0.0 && distance > 0.5 * cell && !is_at_aim {
                break;
            }
            disc.course.hugs_path &= distance > cell;
            path.skip(1);
        }
        let (left, has_passed_any) =
            (path.len().saturating_sub(nodes_after as usize), path.len() < length);
        let needs_aim = match beyond {
            Beyond::Straight => left <= MAX_LEG_NODES / 2 || hugs_path,
            Beyond::Bend => left <= look_ahead_nodes(disc, &grid),
            Beyond::Link | Beyond::End => false,
        };
        if is_lost {
            member.report(Report::Lost);
        }
        if !(needs_aim && has_passed_any) {
            break;
        }
        let (Some(walk), old) = (member.walk(), member.disc.course) else { break };
        choose_aim(member, &walk);
        // A runner looks so far ahead that its next aim may be round the end of a wall.
        let may_wait = beyond == Beyond::Bend && left > 1 && member.disc.is_alone;
        if may_wait && is_aim_hidden(member, &walk) {
            member.disc.course = old;
            break;
        }
    }
    note_progress(member);
}

/// Whether a wall hides a disc's aim, or the start of a long stretch that leads there.
fn is_aim_hidden(Member { disc, agent, step, .. }: &Member<'_, '_>, walk: &Walk<'_>) -> bool {
    let to_aim = agent.path.len() - disc.course.nodes_after as usize;
    let node = agent.path.places().take(to_aim.min(2 * look_ahead_nodes(disc, &step.grid))).last();
    node.is_some_and(|node| !leads_straight(walk, disc.floor.place, node))
}

/// Whether steps that each get nearer lead from one node to another.
fn leads_straight(walk: &Walk<'_>, from: Place, to: Place) -> bool {
    let gap = |at: &Cursor<'_>| {
        Vector::from(walk.lattice().displacement(at.column(), to.column())).length()
    };
    let mut nodes = std::iter::successors(walk.locate(from).found(), |at| {
        let steps = Direction::each(at.slot.exits() & SHORT_DIRECTIONS);
        let ends = steps.filter_map(|direction| Some(walk.step(at, direction).found()?.0));
        ends.filter(|it| gap(it) < gap(at)).min_by(|a, b| gap(a).total_cmp(&gap(b)))
    });
    nodes.any(|at| at.place() == to)
}

pub(super) fn note_progress(member: &mut Member<'_, '_>) {
    let agent = &mut *member.agent;
    let needs_leg =
        agent.plan == Plan::Partial && agent.path.len() <= NEXT_LEG_NODES && agent.trip.0.is_none();
    if (agent.path.len() as u32) < agent.progress.shortest {
        (agent.progress.advanced_at, agent.progress.moved_at) =
            (member.step.tick, member.step.tick);
        agent.accept_path();
        if matches!(agent.stuck, Some(StuckReason::Blocked(_))) {
            member.report(Report::Resumed);
        }
    }
    if needs_leg {
        member.report(Report::NeedsLeg);
    }
}

#[inline]
pub(super) fn is_far_from_aim(disc: &Disc, cell: f32) -> bool {
    let (offset, far) =
        (Vector::between(disc.position, disc.course.aim), FAR_CELLS * cell + disc.speed);
    offset.dot(offset) > far * far
}

/// Moves a disc's course on after a step, and reports the end of its path or a link.
#[inline]
pub(super) fn follow_up(member: &mut Member<'_, '_>, has_new_node: bool) {
    let cell = member.step.grid.cell as f32;
    let gap = |disc: &Disc| Vector::between(disc.position, disc.course.aim).length();
    // Far from the aim, dropping the passed nodes can wait for the disc's next decision.
    let is_due = if is_far_from_aim(member.disc, cell) {
        member.step.is_turn_of(member.index)
    } else {
        has_new_node || gap(member.disc) < 2.0 * cell
    };
    if is_due {
        advance(member);
    }
    let disc = &*member.disc;
    let (radius, is_held_up) = (disc.size.radius, disc.still_for > 0.5);
    let (report, tolerance) = match disc.course.beyond {
        Beyond::Straight | Beyond::Bend => return,
        Beyond::Link => (Report::NearLink, LINK_QUEUE_RADII * radius),
        Beyond::End if disc.course.exit_speed > 0.0 => {
            (Report::Reached, 0.5 * cell + disc.speed * member.step.seconds)
        }
        Beyond::End if is_held_up => (Report::Reached, 0.5 * radius + disc.inset),
        // The game's physics never hits a point exactly.
        Beyond::End if disc.is_driven => (Report::Reached, 0.25 * radius),
        Beyond::End => (Report::Reached, 0.002 * radius),
    };
    if gap(disc) <= tolerance {
        member.report(report);
    }
}
