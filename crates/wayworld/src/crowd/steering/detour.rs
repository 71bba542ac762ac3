//! Short searches that lead a disc back to its path, round those who never move, and out of dead
//! ends.

use super::reports::ReportContext;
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
fn lead_ahead(
    context: &mut ReportContext<'_>,
    walk: &Walk<'_>,
    index: u32,
    free_nodes: usize,
) -> bool {
    let (agents, lattice, size) = (&*context.agents, walk.lattice(), Size::of(walk));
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
    context.lead_to(walk, index, (Some(end), SEARCH_NODES, replaced), |_, at| at.place() == end)
}

pub(super) fn rejoin(context: &mut ReportContext<'_>, walk: &Walk<'_>, index: u32) {
    let nodes = context.agents[index].path.len() as u32;
    if context.agents[index].plan == Plan::Refused && nodes == 0 {
        // The game has put it somewhere else, which may have a way.
        return context.agents.search_again(index);
    } else if !context.may_search() || nodes == 0 {
        return;
    }
    let has_way = lead_ahead(context, walk, index, REJOIN_NODES);
    let added = (context.agents[index].path.len() as u32).saturating_sub(nodes);
    let clock = context.agents.clock;
    let is_overdue = context.agents[index].delay(clock) > clock.ticks(CROWDED_LOSS_SECONDS);
    let disc = context.disc(index);
    if disc.alone_for > LONE_LOSS_SECONDS || is_overdue && !disc.is_obstructed {
        tracing::note_loss(disc, nodes, added);
        context.agents.headway.note_setback(index);
    }
    let disc = context.disc(index);
    // A new search would only lead into the same fixed bodies again.
    if !has_way && (disc.walled_for > 0.0 || !disc.is_obstructed) {
        context.agents.search_again(index);
    }
}

/// Looks for a way round the body `by` if that will never move, and says when a disc is stuck.
pub(super) fn get_past(context: &mut ReportContext<'_>, walk: &Walk<'_>, index: u32, by: u32) {
    let (clock, blocker) = (context.agents.clock, context.agents.discs.bodies.all[by as usize]);
    let mut is_hopeless = false;
    if blocker.role == Role::Fixed
        && blocker.is_resting()
        && context.disc(index).still_for > 0.5 * STALL_SECONDS
        && clock.tick >= context.agents[index].right_of_way.detour_due
        && context.may_search()
    {
        context.agents[index].right_of_way.detour_due = clock.after(DETOUR_PAUSE_SECONDS);
        match lead_ahead(context, walk, index, DETOUR_NODES) {
            true => {
                context.agents[index].accept_path();
                context.agents.headway.note_setback(index);
            }
            false => is_hopeless = send_aside(context, index, by).is_none(),
        }
    }
    let agent = &context.agents[index];
    let is_hopeless =
        is_hopeless && agent.follow().is_none_or(|it| it.target != context.occupant(by));
    let is_overdue = agent.delay(clock) >= clock.ticks(context.agents.settings.stuck_seconds);
    if (is_hopeless || is_overdue) && agent.stuck.is_none() && agent.is_busy() {
        context.agents.set_stuck(index, Some(StuckReason::Blocked(context.occupant(by))));
    }
}

/// The body `by` rests at the far end of a disc's link. It makes way, or the disc says that it is
/// stuck.
pub(super) fn wait_at_link(context: &mut ReportContext<'_>, index: u32, by: u32) {
    let clock = context.agents.clock;
    if clock.tick >= context.agents[index].right_of_way.detour_due && context.may_search() {
        context.agents[index].right_of_way.detour_due = clock.after(DETOUR_PAUSE_SECONDS);
        if send_aside(context, index, by).is_none() && context.agents[index].is_busy() {
            context.agents.set_stuck(index, Some(StuckReason::Blocked(context.occupant(by))));
        }
    }
}

/// Gives the body `by` a way off a disc's path, if it is a stepping agent with nowhere to go.
fn send_aside(context: &mut ReportContext<'_>, index: u32, by: u32) -> Option<()> {
    let Occupant::Agent(id) = context.occupant(by) else { return None };
    let (agents, other, grid) = (&*context.agents, id.index() as u32, context.agents.grid);
    if agents.discs.get(other).is_some()
        || agents[other].is_busy()
        || agents[other].task == Task::Hold
    {
        return None;
    }
    let (walk, bodies) = (context.world.walk(agents[other].walker).ok()?, &agents.discs.bodies.all);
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
    let end = context.nearby.search(&walk, query, is_open, is_end)?;
    context.agents[other].path.clear();
    context.nearby.way_back(end).for_each(|place| context.agents[other].path.prepend(place));
    context.agents.wake(other);
    Some(())
}

/// Gives a disc that has nowhere to go a path out of the obstacle, chute or dead end that it is in.
pub(super) fn escape<'w>(context: &mut ReportContext<'_>, walk: &Walk<'w>, index: u32) {
    let is_cornered = context.disc(index).precedence.ticket != 0;
    let is_end = |_: &_, at: &Cursor<'w>| {
        !(walk.word(at).is_sealed() || at.slot.is_passing())
            && (!is_cornered || Footroom::is_wide(walk, at))
    };
    let replaced = context.agents[index].path.len();
    if context.lead_to(walk, index, (None, SEARCH_NODES, replaced), is_end) {
        context.disc(index).still_for = 0.0;
    }
}
