//! Discs on links. A disc waits at the start for its turn, and is then drawn by its agent's
//! `Motion`.

use super::detour::{rejoin, wait_at_link};
use super::reports::{ReportContext, stance};
use crate::crowd::agents::Agents;
use crate::crowd::clock::MOMENTS;
use crate::crowd::discs::{Activity, Disc, Floor, Purpose, Vector};
use crate::crowd::links::Crossing;
use crate::crowd::motion::{CENTERED, offset_of};
use crate::crowd::moves::{By, Move};
use crate::crowd::{Occupancy, Occupant};
use crate::navigation::search::{Walk, fitted_offset};
use crate::navigation::tables::Lookup;

/// Those who wait while others get off a link keep this many radii from its end.
const STANDOFF_RADII: f32 = 4.5;

/// Has a disc queue for the link that it is near, and sends it across once it stands there in its
/// turn.
pub(super) fn approach(context: &mut ReportContext<'_>, walk: &Walk<'_>, index: u32) {
    let (clock, grid, after) = (
        context.agents.clock,
        context.agents.grid,
        context.disc(index).course.nodes_after as usize,
    );
    let path = &context.agents[index].path;
    let before = path.len().saturating_sub(after + 1);
    let (Some(start), Some(end)) = (path.ahead(before), path.ahead(before + 1)) else { return };
    let step =
        walk.locate(start.place).found().and_then(|at| Move::between(walk, &at, end.place).found());
    let Some(By::Link(link)) = step.map(|step| step.by) else {
        return match walk.locate(end.place) {
            Lookup::Unloaded(key) => context.wait_for_land(index, key),
            _ => context.agents.search_again(index),
        };
    };
    let links = &mut context.agents.links;
    let must_stand_back = links.inbound(link).or(links.yields_to(walk, link, clock)).is_some();
    let must_wait = links.blocker(walk, link, clock).is_some();
    if must_wait {
        links.ask_for_turn(index, link, clock);
    }
    let rise =
        f64::from(start.place.y.abs_diff(context.agents[index].place().y)) * grid.height_step;
    let disc = context.disc(index);
    let (position, size, gap) =
        (disc.position, disc.size, Vector::between(disc.position, disc.course.aim).length());
    disc.course.standoff = if must_stand_back { STANDOFF_RADII * size.radius } else { 0.0 };
    // The longer a disc is held up near the start, the farther from it the disc may set out.
    let reach = 0.25 * grid.cell as f32 + size.radius * (4.0 * disc.still_for).min(2.0);
    if gap > reach || must_wait {
        return;
    } else if rise > size.height.into() {
        // It has cut a corner onto another floor. Unless that counts as a loss, it does so again.
        return rejoin(context, walk, index);
    } else if let Some(by) =
        context.agents.discs.fixed_at(stance(walk, end.place), size.core(), index)
    {
        return wait_at_link(context, index, by);
    }
    context.move_to(walk, index, start.place);
    let agent = &mut context.agents[index];
    agent.path.skip(before + 2);
    agent.motion =
        agent.motion.rest(start.place).standing_at(offset_of(&grid, start.place, position));
    let offset = fitted_offset(walk, end.place, CENTERED);
    context.agents.begin_crossing(walk, index, link, offset, [clock.tick * MOMENTS, 0]);
    context.occupancy.stage(Occupant::Agent(context.agents.id(index)), Some(end.place));
    context.note_entry(walk, index, start.place, end.place);
    let disc = context.disc(index);
    (disc.activity, disc.floor.place, disc.velocity) =
        (Activity::Crossing, end.place, Vector::ZERO);
    context.agents.discs.crossing.push(index);
    context.agents.discs.crossing.sort_unstable();
}

/// Moves the discs that are on links for one tick.
pub(super) fn advance_all(agents: &mut Agents, occupancy: &mut Occupancy) {
    let mut crossing = std::mem::take(&mut agents.discs.crossing);
    crossing.dedup();
    crossing.retain(|&index| {
        agents.discs.get(index).is_some_and(|disc| disc.activity == Activity::Crossing)
            && advance(agents, occupancy, index)
    });
    agents.discs.crossing = crossing;
}

/// Notes whose landing is taken, for the next tick. A save holds this note, but not the bodies that
/// it comes from.
pub(super) fn check_landings(agents: &mut Agents) {
    for at in 0..agents.discs.crossing.len() {
        let index = agents.discs.crossing[at];
        let Some(size) = agents.discs.get(index).map(|disc| disc.size.core()) else { continue };
        let landing = agents.grid.position(agents[index].place());
        let is_taken = agents.discs.is_fixed_at(landing, size, index);
        agents.discs.get_mut(index).into_iter().for_each(|disc| disc.is_landing_taken = is_taken);
    }
}

/// Returns whether the disc is still on its link. It pushes those at the end aside as it gets
/// there, and waits for one who can't be pushed.
fn advance(agents: &mut Agents, occupancy: &mut Occupancy, index: u32) -> bool {
    let (grid, size) =
        (agents.grid, agents.discs.get(index).map(|disc| disc.size).unwrap_or_default());
    let has_room = agents.discs.get(index).is_none_or(|disc| !disc.is_landing_taken);
    let crossing = agents.advance_crossing(index, has_room);
    let (place, pose) = (agents[index].place(), agents.pose_in_motion(index, 1.0));
    let has_jumped = agents[index].motion.from == place;
    if crossing == Crossing::TurnedBack {
        occupancy.stage(Occupant::Agent(agents.id(index)), Some(place));
    }
    let is_idle =
        |_, disc: &Disc| disc.activity == Activity::Asleep && disc.purpose == Purpose::Rest;
    let sleeper = agents.discs.overlapping(&grid, (pose.position, size), is_idle);
    sleeper.and_then(|it| agents.discs.get_mut(it)).into_iter().for_each(Disc::wake);
    let Some(disc) = agents.discs.get_mut(index) else { return false };
    let from = if has_jumped { pose.position } else { disc.position };
    (disc.previous, disc.position, disc.old_facing) = (from, pose.position, disc.facing);
    let heading = Vector::between(from, pose.position).unit();
    disc.facing = if heading == Vector::ZERO { disc.facing } else { heading };
    disc.floor = Floor { place, center: grid.position(place), ..Floor::default() };
    (disc.written, disc.still_for) = (None, 0.0);
    if crossing == Crossing::Over {
        (disc.activity, disc.is_surveyed, disc.is_disturbed) = (Activity::Awake, false, true);
    }
    crossing != Crossing::Over
}
