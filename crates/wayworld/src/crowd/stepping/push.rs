//! Making way: PIBT's priority inheritance and backtracking.
//!
//! A pushed agent tries its neighbouring nodes, best first, and pushes whoever holds them in turn.
//! Each agent in the chain is marked as staying, so the chain never loops and no agent is tried
//! twice in a tick. One that has no room inherits the first pusher's priority, so that in later
//! ticks it pushes its way out.

use super::arrival::arrive_if_at_goal;
use super::detour::find_escape;
use super::traffic::{Mover, Obstacle, Traffic};
use crate::base::space::hash::mix;
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::crowd::agents::{Approach, Plan, Priority, Stay, Task};
use crate::crowd::motion::CENTERED;
use crate::crowd::moves::Move;
use crate::crowd::{Occupant, StuckReason};
use crate::navigation::search::View;

/// The most agents in one chain of pushes, which bounds the recursion.
const MAX_DEPTH: u32 = 128;
/// In a chain that starts at a link, the first few agents are pushed even if they have had their
/// turns.
const LINK_DEPTH: u32 = 3;
/// How much of the pusher's path to keep off, and how far along its own path an agent aims.
const LOOK_AHEAD_NODES: usize = 4;
/// Penalties in cells for a node to step aside to: it is off the agent's own path, to the left of
/// that path, on the pusher's path, or held by another agent.
const OFF_PATH_PENALTY: f64 = 2.0;
const LEFT_PENALTY: f64 = 2.5;
const IN_THE_WAY_PENALTY: f64 = 8.0;
const HELD_PENALTY: f64 = 3.0;
/// Caps the sum of the off-path penalty, the left penalty and the added distance.
const MAX_OFF_PATH_PENALTY: f64 = 8.0;
/// Being pushed aside counts towards a jam like a wait of this long.
const PUSH_WAIT_SECONDS: f64 = 0.25;
/// Two agents that have cornered each other stand still this long before they try again.
const TRUCE_SECONDS: f64 = 10.0;

/// How a push ended, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Pushed {
    /// Only walls, the pusher and fixed obstacles are around the agent.
    DeadEnd,
    /// No agent around it can make room.
    Cornered,
    /// Room may come once a step is over.
    Later,
    Moved,
}

/// Where in a chain of pushes an agent is.
#[derive(Clone, Copy)]
struct Chain {
    /// The agent whose turn it is.
    first: u32,
    /// The agent that pushes this one.
    pusher: u32,
    depth: u32,
    /// The first agent is getting on or off a link, and goes before those who queue for it.
    is_at_link: bool,
}

/// A node to make way to. The lowest score is tried first.
#[derive(Clone, Copy)]
struct Choice {
    score: u32,
    place: Place,
}

/// Has `other` make way, and takes `step` if it does. Returns whether the mover has moved.
pub(super) fn push_past<'w>(
    traffic: &mut Traffic<'_>,
    mover: &Mover<'w>,
    step: &Move<'w>,
    other: u32,
) -> bool {
    let (index, ours, theirs) = (mover.index, &traffic.agents[mover.index], &traffic.agents[other]);
    if traffic.clock.tick < ours.right_of_way.truce_until {
        return false;
    }
    let was_cornered_by_other = ours.right_of_way.cornered_by == Some(other);
    let is_head_on = theirs.path.next_place() == Some(mover.at.place());
    if is_head_on
        && ours.is_in_corridor
        && theirs.is_in_corridor
        && swap(traffic, mover, step, other)
    {
        return true;
    }
    let is_at_link = mover.walk.word(&mover.at).has_link();
    let chain = Chain { first: index, pusher: index, depth: 0, is_at_link };
    match push(traffic, mover.walk.view, other, chain) {
        Pushed::Moved if traffic.obstacle(mover, step).is_none() => {
            traffic.follow_path(mover, step, 1);
            true
        }
        Pushed::DeadEnd | Pushed::Cornered if swap(traffic, mover, step, other) => true,
        Pushed::DeadEnd => {
            traffic.agents[other].right_of_way.cornered_by = Some(index);
            if was_cornered_by_other {
                call_truce(traffic, index, other);
                call_truce(traffic, other, index);
            }
            false
        }
        _ => false,
    }
}

/// Has `other` leave the node that an agent on a link is bound for, if it can.
pub(super) fn push_off(traffic: &mut Traffic<'_>, world: &View, index: u32, other: u32) {
    push(traffic, world, other, Chain { first: index, pusher: index, depth: 0, is_at_link: true });
}

fn call_truce(traffic: &mut Traffic<'_>, index: u32, other: u32) {
    let blocker = Occupant::Agent(traffic.agents.id(other));
    let agent = &mut traffic.agents[index];
    agent.right_of_way.truce_until = traffic.clock.after(TRUCE_SECONDS);
    agent.right_of_way.cornered_by = None;
    if agent.is_busy() && agent.plan != Plan::Refused {
        traffic.agents.set_stuck(index, Some(StuckReason::Blocked(blocker)));
    }
}

/// An agent that is ready to move, and stands on a loaded node.
fn ready_mover<'w>(traffic: &mut Traffic<'_>, world: &'w View, index: u32) -> Option<Mover<'w>> {
    if !traffic.is_ready(index) {
        return None;
    }
    let walk = traffic.agents.walk(world, index)?;
    Some(Mover { index, walk, at: walk.locate(traffic.agents[index].place()).found()? })
}

/// Tries to move an agent off its node.
fn push(traffic: &mut Traffic<'_>, world: &View, index: u32, chain: Chain) -> Pushed {
    let (stay, tick) = (traffic.agents[index].stay, traffic.clock.tick);
    let must_make_way = chain.is_at_link && chain.depth < LINK_DEPTH && !stay.is_cornered;
    if stay.tick == tick && !must_make_way {
        return if stay.is_cornered { Pushed::Cornered } else { Pushed::Later };
    }
    let Some(mover) = &ready_mover(traffic, world, index).filter(|_| chain.depth < MAX_DEPTH)
    else {
        return Pushed::Later;
    };
    arrive_if_at_goal(traffic, mover);
    traffic.agents[index].stay = Stay { tick, is_cornered: true };
    let mut result = Pushed::DeadEnd;
    for choice in choices(traffic, mover, chain.pusher).into_iter().map_while(|choice| choice) {
        let step = Move::between(&mover.walk, &mover.at, choice.place).found();
        let Some(step) = step.filter(|step| may_be_pushed(traffic, mover, step)) else { continue };
        let pushed = match traffic.obstacle(mover, &step) {
            None => Pushed::Moved,
            Some(Obstacle::Agent(other))
                if other != chain.pusher && !traffic.is_spared_by(other, chain.first) =>
            {
                let chain = Chain { pusher: index, depth: chain.depth + 1, ..chain };
                push(traffic, world, other, chain).max(Pushed::Cornered)
            }
            Some(Obstacle::Beside(_) | Obstacle::Body(_)) => Pushed::Later,
            Some(Obstacle::Agent(_) | Obstacle::Fixed(_)) => Pushed::DeadEnd,
        };
        if pushed == Pushed::Moved && traffic.obstacle(mover, &step).is_none() {
            traffic.agents[index].stay = Stay::default();
            step_aside(traffic, mover, &step);
            return Pushed::Moved;
        }
        result = result.max(pushed.min(Pushed::Later));
    }
    match result {
        Pushed::Later => traffic.agents[index].stay.is_cornered = false,
        _ => inherit_priority(traffic, mover, chain),
    }
    result
}

/// Nobody is pushed over a drop or through a one-way door, unless its own path leads there.
fn may_be_pushed<'w>(
    traffic: &Traffic<'_>,
    Mover { index, walk, at }: &Mover<'w>,
    step: &Move<'w>,
) -> bool {
    let back = |direction| Move::step(walk, &step.to, walk.lattice().opposite(direction)).found();
    traffic.agents[*index].path.next_place() == Some(step.place())
        || step.direction().and_then(back).is_some_and(|back| back.place() == at.place())
}

/// Ranks a cornered agent ahead of those who pushed it, and finds it a way out if it has no path.
fn inherit_priority(traffic: &mut Traffic<'_>, mover: &Mover<'_>, chain: Chain) {
    let (first, lead) = (&traffic.agents[chain.first], 1 + i64::from(chain.depth));
    let (priority, rank) = (first.priority(traffic.clock), first.right_of_way.rank - lead);
    let inherited = Priority { rank: priority.rank - lead, ..priority };
    let agent = &mut traffic.agents[mover.index];
    agent.right_of_way.rank = agent.right_of_way.rank.min(rank);
    if agent.is_busy() && !agent.path.is_empty() || find_escape(traffic, mover) {
        let agent = &mut traffic.agents[mover.index];
        agent.right_of_way.inherited = Some(inherited.min(agent.priority(traffic.clock)));
        traffic.agents.wake(mover.index);
    }
}

/// The nodes that an agent could make way to, the best first: its path's next, and up to six
/// neighbours.
fn choices<'w>(
    traffic: &Traffic<'_>,
    Mover { index, walk, at }: &Mover<'w>,
    pusher: u32,
) -> [Option<Choice>; 7] {
    let (agent, lattice, here) = (&traffic.agents[*index], walk.lattice(), at.column());
    let path = Some(&agent.path).filter(|_| agent.is_busy());
    let next = path.and_then(|path| path.next_place());
    let target = path.and_then(|path| path.places().take(LOOK_AHEAD_NODES).last());
    let gap = target.map_or(0.0, |target| lattice.distance(here, target.column()));
    let theirs: [_; LOOK_AHEAD_NODES] =
        std::array::from_fn(|at| traffic.agents[pusher].path.ahead(at));
    let off_path_penalty = |place: Place| {
        let own = target.map_or(OFF_PATH_PENALTY, |target| {
            let [q, z] = lattice.between(here, target.column());
            let [u, v] = lattice.between(here, place.column());
            OFF_PATH_PENALTY + lattice.distance(place.column(), target.column()) - gap
                + if q * v < z * u { LEFT_PENALTY } else { 0.0 }
        });
        let is_in_the_way = theirs.iter().flatten().any(|node| node.place == place);
        own.min(MAX_OFF_PATH_PENALTY) + if is_in_the_way { IN_THE_WAY_PENALTY } else { 0.0 }
    };
    let rate = |step: Move<'w>| {
        let place = step.place();
        let cells = if Some(place) == next { 0.0 } else { off_path_penalty(place) }
            + if traffic.agent_at(place).is_some() { HELD_PENALTY } else { 0.0 };
        // Noise of up to a quarter of a cell breaks ties, so that a standoff doesn't repeat.
        let direction = step.direction().map_or(15, |direction| direction.0.into());
        let noise = mix(traffic.clock.tick << 32 ^ u64::from(*index) << 4 ^ direction) % 16;
        Choice { score: (cells * 64.0) as u32 + noise as u32, place }
    };
    let along_path = next.and_then(|next| Move::between(walk, at, next).found());
    let aside = Direction::each(at.slot.exits() & SHORT_DIRECTIONS)
        .filter_map(|direction| Move::step(walk, at, direction).found())
        .filter(|step| Some(step.place()) != next);
    let mut choices = [None; 7];
    for (choice, step) in choices.iter_mut().zip(along_path.into_iter().chain(aside)) {
        *choice = Some(rate(step));
    }
    choices.sort_by_key(|choice| choice.map_or(u32::MAX, |choice: Choice| choice.score));
    choices
}

/// Takes an unobstructed step out of the way, and repairs the path to start from there.
fn step_aside<'w>(traffic: &mut Traffic<'_>, mover: &Mover<'w>, step: &Move<'w>) {
    let (index, from) = (mover.index, mover.at.place());
    let agent = &mut traffic.agents[index];
    if agent.path.next_place() == Some(step.place()) {
        return traffic.follow_path(mover, step, 1);
    }
    let goes_back = match agent.task {
        Task::Arrived { home, .. } => home.is_some(),
        Task::Follow(ref follow) if follow.is_resting => follow.approach == Approach::Stationed,
        _ => agent.is_busy() && (agent.plan == Plan::Complete || !agent.path.is_empty()),
    };
    if !agent.is_busy() {
        agent.progress.advanced_at = traffic.clock.tick;
    }
    if !goes_back && agent.right_of_way.inherited.is_none() {
        agent.path.clear();
    } else if !traffic.rejoin(mover, &step.to) {
        traffic.agents[index].path.prepend(from);
    }
    traffic.agents.congestion.add_wait(from, traffic.clock.ticks(PUSH_WAIT_SECONDS) as u32);
    traffic.make_move(mover, step, CENTERED);
}

/// Has two neighbours change places, if the settings allow it and both can. Returns whether they
/// did.
fn swap<'w>(traffic: &mut Traffic<'_>, mover: &Mover<'w>, step: &Move<'w>, other: u32) -> bool {
    if traffic.agents.settings.swapping
        && traffic.claims.is_clear(other, mover.at.place(), mover.walk.lattice())
        && let Some(other) = ready_mover(traffic, mover.walk.view, other)
        && let Some(back) = Move::between(&other.walk, &other.at, mover.at.place()).found()
    {
        step_aside(traffic, &other, &back);
        traffic.follow_path(mover, step, 1);
        return true;
    }
    false
}
