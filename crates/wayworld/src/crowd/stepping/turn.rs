//! One agent's turn. It takes its path's next step if that is free. Otherwise it tries, in order,
//! to stop at its goal, to step round the obstacle and to push it aside, and failing those waits.

use super::arrival::{has_lost_sight, stop_or_choose_other_end};
use super::detour::find_detour;
use super::homing::{find_way_home, wait_for_calm, wait_for_way};
use super::push::push_past;
use super::riding::{ask_for_turn, ride};
use super::sidestep::sidestep;
use super::traffic::{Mover, Obstacle, Traffic};
use super::wide::get_past_body;
use crate::crowd::agents::{Plan, Stay};
use crate::crowd::clock::MOMENTS;
use crate::crowd::moves::Move;
use crate::crowd::{Occupant, StuckReason};
use crate::navigation::search::{View, Walk};
use crate::navigation::tables::Lookup;

/// How often an agent that waits for another's step to end looks for a way round.
const LOOK_SECONDS: f64 = 0.15;
/// How long an agent waits for a disc to pass before it detours, as the disc may be hemmed in.
const DISC_PATIENCE_SECONDS: f64 = 0.5;

/// Makes an agent move, stay for this tick, or sleep.
pub(super) fn take_turn(traffic: &mut Traffic<'_>, world: &View, index: u32) {
    let (agent, clock) = (&traffic.agents[index], traffic.clock);
    if agent.is_on_link {
        return ride(traffic, world, index);
    }
    let Some(next) = agent.path.ahead(0) else { return end_path(traffic, world, index) };
    let is_returning = !agent.is_busy() && agent.right_of_way.inherited.is_none();
    if is_returning && wait_for_calm(traffic, index) {
        return;
    }
    let agent = &traffic.agents[index];
    let (place, has_waited) = (agent.place(), agent.motion.end + 2 * MOMENTS < clock.end_moment());
    let Some(walk) = traffic.agents.walk(world, index) else {
        return traffic.agents.sleep(index, None);
    };
    if has_waited
        && !is_returning
        && let Some(other) = traffic.agent_at(next.place)
        && !traffic.is_ready(other)
        && !traffic.agents[other].is_on_link
        && !(clock.tick + u64::from(index)).is_multiple_of(clock.ticks(LOOK_SECONDS))
    {
        return wait(traffic, &walk, index, Obstacle::Agent(other));
    }
    let found = match walk.locate(place) {
        Lookup::Found(at) => {
            Move::between(&walk, &at, next.place).and_then(|step| Some((at, step)))
        }
        other => other.and_then(|_| None),
    };
    match found {
        Lookup::Found((at, step)) => {
            let mover = &Mover { index, walk, at };
            // Only the nodes that a detour or a push has put in have no weight.
            if next.weight == 0 && cut_corner(traffic, mover, &step) {
                return;
            }
            match traffic.obstacle(mover, &step) {
                None => traffic.follow_path(mover, &step, 1),
                Some(obstacle) if is_returning && wait_for_way(traffic, mover, obstacle) => {}
                Some(obstacle) => {
                    get_past(traffic, mover, step, obstacle);
                    traffic.scratch.inherited_pushes = 0;
                }
            }
        }
        Lookup::Unloaded(key) if !is_returning => {
            traffic.agents.wait_for_regions(index, &[key]);
            traffic.agents.sleep(index, None);
        }
        _ => traffic.agents.search_again(index),
    }
}

fn end_path(traffic: &mut Traffic<'_>, world: &View, index: u32) {
    traffic.agents.sleep(index, None);
    let agent = &mut traffic.agents[index];
    if agent.right_of_way.inherited.take().is_some() && !agent.is_busy() {
        agent.progress.advanced_at = traffic.clock.tick;
    }
    if let Some(home) = agent.home().filter(|&home| home != agent.place()) {
        let walk = traffic.agents.walk(world, index);
        return walk.into_iter().for_each(|walk| find_way_home(traffic, &walk, index, home));
    }
    match agent.plan {
        Plan::Complete if agent.is_placed && agent.stuck != Some(StuckReason::TargetGone) => {
            let walk = traffic.agents.walk(world, index);
            if walk.is_some_and(|walk| has_lost_sight(traffic, &walk, index)) {
                traffic.agents.request_search(index)
            } else if !walk.is_some_and(|walk| traffic.shuffle_to_spot(&walk, index)) {
                traffic.agents.arrive(index, true)
            }
        }
        Plan::Partial | Plan::Queued => traffic.agents.request_search(index),
        _ => {}
    }
}

/// Skips the path's next node if one free step leads to the node after it. Returns whether it did.
fn cut_corner<'w>(traffic: &mut Traffic<'_>, mover: &Mover<'w>, next: &Move<'w>) -> bool {
    let after = traffic.agents[mover.index].path.ahead(1).filter(|_| next.direction().is_some());
    let step = after.and_then(|after| Move::between(&mover.walk, &mover.at, after.place).found());
    let is_free =
        |step: &Move<'w>| step.direction().is_some() && traffic.obstacle(mover, step).is_none();
    step.filter(is_free).inspect(|step| traffic.follow_path(mover, step, 2)).is_some()
}

fn get_past<'w>(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'w>,
    mut step: Move<'w>,
    mut obstacle: Obstacle,
) {
    // An agent that queues for a link doesn't sidestep, as that would only lead back to the link.
    let is_at_link = ask_for_turn(traffic, mover, &step);
    if stop_or_choose_other_end(traffic, mover, obstacle) {
        return;
    }
    if let Obstacle::Body(other) = obstacle {
        if !get_past_body(traffic, mover, other) {
            wait(traffic, &mover.walk, mover.index, obstacle);
        }
        return;
    }
    if !is_at_link && sidestep(traffic, mover, obstacle) {
        return;
    }
    if let Some(flank) = split_long_step(traffic, mover, &step) {
        let Some(found) = traffic.obstacle(mover, &flank) else {
            return traffic.follow_path(mover, &flank, 1);
        };
        (step, obstacle) = (flank, found);
    }
    // While it pushes, the chain of pushes must not come back round to it.
    traffic.agents[mover.index].stay = Stay { tick: traffic.clock.tick, is_cornered: true };
    match obstacle {
        Obstacle::Agent(other) if traffic.is_spared_by(other, mover.index) => {
            if traffic.may_seek_detour(mover.index) {
                find_detour(traffic, &mover.walk, mover.index);
            }
            wait(traffic, &mover.walk, mover.index, obstacle)
        }
        Obstacle::Agent(other) if push_past(traffic, mover, &step, other) => {
            traffic.agents[mover.index].stay = Stay::default()
        }
        _ => wait(traffic, &mover.walk, mover.index, obstacle),
    }
}

/// Only a short step can push, since a long one (a diagonal) also needs the two nodes beside it.
/// Puts the freer of those nodes on the path, and returns the step to it.
fn split_long_step<'w>(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'w>,
    step: &Move<'w>,
) -> Option<Move<'w>> {
    let direction = step.direction().filter(|direction| direction.is_long())?;
    let flanks = mover.walk.lattice().flanks(direction).into_iter().rev().filter_map(|flank| {
        let flank = Move::step(&mover.walk, &mover.at, flank).found()?;
        match traffic.obstacle(mover, &flank) {
            Some(Obstacle::Fixed(_) | Obstacle::Body(_)) => None,
            obstacle => Some((obstacle.is_some(), flank)),
        }
    });
    let (_, flank) = flanks.min_by_key(|&(is_taken, _)| is_taken)?;
    traffic.agents[mover.index].path.prepend(flank.place());
    Some(flank)
}

fn wait(traffic: &mut Traffic<'_>, walk: &Walk<'_>, index: u32, obstacle: Obstacle) {
    let (clock, place) = (traffic.clock, traffic.agents[index].place());
    traffic.agents[index].stay = Stay { tick: clock.tick, is_cornered: false };
    traffic.agents.congestion.add_wait(place, 1);
    traffic.agents.look_for_jam(index);
    if let Obstacle::Beside(other) = obstacle
        && traffic.agents.discs.get(other).is_some()
        && traffic.agents[index].delay(clock) >= clock.ticks(DISC_PATIENCE_SECONDS)
        && traffic.may_seek_detour(index)
    {
        find_detour(traffic, walk, index);
    }
    let is_hopeless = matches!(obstacle, Obstacle::Fixed(_))
        && traffic.may_seek_detour(index)
        && !find_detour(traffic, walk, index);
    let (agents, agent) = (&*traffic.agents, &traffic.agents[index]);
    let is_overdue = agent.delay(clock) >= clock.ticks(agents.settings.stuck_seconds);
    if (is_hopeless || is_overdue) && agent.stuck.is_none() && agent.is_busy() {
        let blocker = match obstacle {
            Obstacle::Agent(other) | Obstacle::Beside(other) | Obstacle::Body(other) => {
                Occupant::Agent(agents.id(other))
            }
            Obstacle::Fixed(occupant) => occupant,
        };
        traffic.agents.set_stuck(index, Some(StuckReason::Blocked(blocker)));
    }
}
