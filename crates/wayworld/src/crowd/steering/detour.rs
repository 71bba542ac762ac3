//! Short searches that lead a disc back to its path, round those who never move, and out of dead
//! ends.

use super::reports::Desk;
use super::step::STALL_SECONDS;
use super::tracing;
use crate::crowd::agents::{Plan, Task};
use crate::crowd::discs::{Footroom, Role, Size, Vector};
use crate::crowd::nearby::Query;
use crate::crowd::{Occupant, StuckReason};
use crate::navigation::search::{Cursor, Walk};

/// How many free nodes ahead a disc rejoins its path: when lost, and on a detour.
const REJOIN_NODES: usize = 4;
const DETOUR_NODES: usize = 16;
/// A stepping agent that makes way keeps off this many nodes of the disc's path.
const SIDESTEP_NODES: usize = 64;
const SEARCH_NODES: usize = 4096;
/// A disc may be off its path only because others pushed it. So losing the path counts towards
/// `tracing` only once the disc has been alone for a while, or after a long delay.
const LONE_LOSS_SECONDS: f32 = 1.5;
const CROWDED_LOSS_SECONDS: f64 = 25.0;
/// The time until a disc may look for a way round again.
const DETOUR_PAUSE_SECONDS: f64 = 1.5;

/// Leads a disc to the node of its path that is `free_nodes` past anything fixed, or to the last
/// before a link.
fn lead_ahead(desk: &mut Desk<'_>, walk: &Walk<'_>, index: u32, free_nodes: usize) -> bool {
    let (agents, lattice, size) = (&*desk.agents, walk.lattice(), Size::of(walk));
    let (agent, mut before) = (&agents[index], None);
    let before_any_link = agent.path.places().take_while(|&place| {
        before
            .replace(place)
            .is_none_or(|it| lattice.direction(it.column(), place.column()).is_some())
    });
    let ahead = (1..).zip(before_any_link.take(agent.replaceable(lattice, usize::MAX).max(1)));
    let is_free = |place| !agents.discs.is_fixed_at(agents.grid.position(place), size, index);
    let Some((replaced, end)) = ahead.filter(|&(_, place)| is_free(place)).take(free_nodes).last()
    else {
        return false;
    };
    desk.lead_to(walk, index, (Some(end), SEARCH_NODES, replaced), |_, at| at.place() == end)
}

pub(super) fn rejoin(desk: &mut Desk<'_>, walk: &Walk<'_>, index: u32) {
    let nodes = desk.agents[index].path.len() as u32;
    if desk.agents[index].plan == Plan::Refused && nodes == 0 {
        // The game has put it somewhere else, which may have a way.
        return desk.agents.search_again(index);
    } else if !desk.may_search() || nodes == 0 {
        return;
    }
    let has_way = lead_ahead(desk, walk, index, REJOIN_NODES);
    let added = (desk.agents[index].path.len() as u32).saturating_sub(nodes);
    let clock = desk.agents.clock;
    let is_overdue = desk.agents[index].delay(clock) > clock.ticks(CROWDED_LOSS_SECONDS);
    let disc = desk.disc(index);
    if disc.alone_for > LONE_LOSS_SECONDS || is_overdue && !disc.is_obstructed {
        tracing::note_loss(disc, nodes, added);
        desk.agents.headway.note_setback(index);
    }
    let disc = desk.disc(index);
    // A new search would only lead into the same fixed bodies again.
    if !has_way && (disc.walled_for > 0.0 || !disc.is_obstructed) {
        desk.agents.search_again(index);
    }
}

/// Looks for a way round the body `by` if that will never move, and says when a disc is stuck.
pub(super) fn get_past(desk: &mut Desk<'_>, walk: &Walk<'_>, index: u32, by: u32) {
    let (clock, blocker) = (desk.agents.clock, desk.agents.discs.bodies.all[by as usize]);
    let mut is_hopeless = false;
    if blocker.role == Role::Fixed
        && blocker.is_resting()
        && desk.disc(index).still_for > 0.5 * STALL_SECONDS
        && clock.tick >= desk.agents[index].right_of_way.detour_due
        && desk.may_search()
    {
        desk.agents[index].right_of_way.detour_due = clock.after(DETOUR_PAUSE_SECONDS);
        match lead_ahead(desk, walk, index, DETOUR_NODES) {
            true => {
                desk.agents[index].accept_path();
                desk.agents.headway.note_setback(index);
            }
            false => is_hopeless = send_aside(desk, index, by).is_none(),
        }
    }
    let agent = &desk.agents[index];
    let is_hopeless = is_hopeless && agent.follow().is_none_or(|it| it.target != desk.occupant(by));
    let is_overdue = agent.delay(clock) >= clock.ticks(desk.agents.settings.stuck_seconds);
    if (is_hopeless || is_overdue) && agent.stuck.is_none() && agent.is_busy() {
        desk.agents.set_stuck(index, Some(StuckReason::Blocked(desk.occupant(by))));
    }
}

/// The body `by` rests at the far end of a disc's link. It makes way, or the disc says that it is
/// stuck.
pub(super) fn wait_at_link(desk: &mut Desk<'_>, index: u32, by: u32) {
    let clock = desk.agents.clock;
    if clock.tick >= desk.agents[index].right_of_way.detour_due && desk.may_search() {
        desk.agents[index].right_of_way.detour_due = clock.after(DETOUR_PAUSE_SECONDS);
        if send_aside(desk, index, by).is_none() && desk.agents[index].is_busy() {
            desk.agents.set_stuck(index, Some(StuckReason::Blocked(desk.occupant(by))));
        }
    }
}

/// Gives the body `by` a way off a disc's path, if it is a stepping agent with nowhere to go.
fn send_aside(desk: &mut Desk<'_>, index: u32, by: u32) -> Option<()> {
    let Occupant::Agent(id) = desk.occupant(by) else { return None };
    let (agents, other, grid) = (&*desk.agents, id.index() as u32, desk.agents.grid);
    if agents.discs.get(other).is_some()
        || agents[other].is_busy()
        || agents[other].task == Task::Hold
    {
        return None;
    }
    let (walk, bodies) = (desk.world.walk(agents[other].walker).ok()?, &agents.discs.bodies.all);
    let apart = bodies[index as usize].radius + bodies[by as usize].radius;
    let is_near = |place, point| Vector::between(grid.position(place), point).length() < apart;
    let is_end = |at: &Cursor<'_>, _| {
        let mut path = agents[index].path.places().take(SIDESTEP_NODES);
        !at.slot.is_passing() && !path.any(|place| is_near(at.place(), grid.position(place)))
    };
    let is_open = |place| {
        let rise = (grid.position(place)[1] - agents.position(index)[1]).abs() as f32;
        (rise > bodies[index as usize].height || !is_near(place, agents.position(index)))
            .then_some(0)
    };
    let query = Query { start: agents[other].place(), toward: None, max_nodes: SEARCH_NODES };
    let end = desk.nearby.search(&walk, query, is_open, is_end)?;
    desk.agents[other].path.clear();
    desk.nearby.way_back(end).for_each(|place| desk.agents[other].path.prepend(place));
    desk.agents.wake(other);
    Some(())
}

/// Gives a disc that has nowhere to go a path out of the obstacle, chute or dead end that it is in.
pub(super) fn escape<'w>(desk: &mut Desk<'_>, walk: &Walk<'w>, index: u32) {
    let is_cornered = desk.disc(index).precedence.ticket != 0;
    let is_end = |_: &_, at: &Cursor<'w>| {
        !(walk.word(at).is_sealed() || at.slot.is_passing())
            && (!is_cornered || Footroom::is_wide(walk, at))
    };
    let replaced = desk.agents[index].path.len();
    if desk.lead_to(walk, index, (None, SEARCH_NODES, replaced), is_end) {
        desk.disc(index).still_for = 0.0;
    }
}
