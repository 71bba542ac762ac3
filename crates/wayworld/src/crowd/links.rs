//! Who is on each link, and whose turn it is. Stepping and steering agents share these rules.
//!
//! A link carries *riders* in one direction at a time, in single file and evenly spaced, up to its
//! capacity. Once someone waits at the other end, a capacity's worth may enter, and then the
//! direction changes. A rider halts rather than catch up with the one ahead, or reach an end that
//! has no room. If the end stays taken, the riders turn back, the last first.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::clock::{Clock, MAX_TICK, MOMENTS};
use super::curve::Curve;
use crate::navigation::graph::{LinkEnd, LinkId, LinkKind};
use crate::navigation::search::{Walk, squared_distance};

/// A rider halts when its gap to the one ahead falls below this fraction of `Rider::spacing`.
const MIN_SPACING: f64 = 0.75;
/// An agent that waits for its turn must ask again within this time.
const REQUEST_SECONDS: f64 = 1.0;
/// An empty link is kept no longer than this for the direction whose turn it is.
const RESERVED_SECONDS: f64 = 2.0;
/// Riders turn back after they have waited this long for room at the end.
const TURN_BACK_SECONDS: f64 = 5.0;

/// What a tick has done to a crossing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Crossing {
    Moving,
    /// The rider stays where it is, so its crossing ends a tick later.
    Halted,
    /// The rider is on its way back to where it entered.
    TurnedBack,
    Over,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rider {
    index: u32,
    /// It goes from the link's `from` to its `to`.
    is_forward: bool,
    /// In moments, like `end`.
    start: u64,
    end: u64,
    /// The fraction of the link that it keeps to itself: 1 / capacity.
    spacing: f64,
    /// The crossing lasts until `Order::FinishLink`, which has not come yet.
    waits_for_game: bool,
    /// For how long it, or one ahead of it, has found no room at the end.
    blocked_ticks: u64,
}

impl Rider {
    /// How far across it is at a moment, from 0 to 1.
    fn part_at(&self, moment: u64) -> f64 {
        (moment.saturating_sub(self.start) as f64 / (self.end - self.start).max(1) as f64).min(1.0)
    }
}

/// An agent that waits to go against the present direction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Waiter {
    index: u32,
    asked_at: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct LinkUse {
    /// The foremost first.
    riders: Vec<Rider>,
    is_forward: bool,
    /// How many have entered since the direction changed.
    entered: u32,
    waiter: Option<Waiter>,
    /// The tick at which a rider last left.
    left_at: u64,
}

impl LinkUse {
    fn is_reserved(&self, clock: Clock) -> bool {
        !self.riders.is_empty() || clock.tick <= self.left_at + clock.ticks(RESERVED_SECONDS)
    }

    /// The rider in front of the one at a position in the list.
    fn ahead_of(&self, at: usize) -> Option<Rider> {
        let is_forward = self.riders[at].is_forward;
        self.riders[..at].iter().rfind(|rider| rider.is_forward == is_forward).copied()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Links {
    /// By the bits of the link's id, for links that are in use or just have been.
    uses: BTreeMap<u64, LinkUse>,
    /// By the agent's index.
    ridden: BTreeMap<u32, LinkId>,
    /// The curves of the riders on baked jumps and ladders, by the agent's index.
    #[serde(default)]
    curves: BTreeMap<u32, Curve>,
}

impl Links {
    /// The link that an agent is on.
    pub(crate) fn link_of(&self, index: u32) -> Option<LinkId> {
        self.ridden.get(&index).copied()
    }

    pub(crate) fn curve_of(&self, index: u32) -> Option<Curve> {
        self.curves.get(&index).copied()
    }

    /// The agent that keeps others from entering a link at `end.here` now, or `None` if they may.
    pub(crate) fn blocker(&self, walk: &Walk<'_>, end: &LinkEnd, clock: Clock) -> Option<u32> {
        let used = self.uses.get(&end.id.to_bits())?;
        let (is_forward, capacity) = (is_forward(end), capacity(walk, end));
        let is_in_the_way = |rider: &&Rider| {
            rider.is_forward != is_forward
                || rider.blocked_ticks > 0
                || rider.part_at(clock.end_moment()) < rider.spacing
                || used.riders.len() >= capacity as usize
        };
        let rider = used.riders.iter().rfind(is_in_the_way).map(|rider| rider.index);
        rider.or_else(|| self.yields_to(walk, end, clock))
    }

    /// The agent at the other end of a link whose turn comes before those at `end.here`.
    pub(crate) fn yields_to(&self, walk: &Walk<'_>, end: &LinkEnd, clock: Clock) -> Option<u32> {
        let used = self.uses.get(&end.id.to_bits())?;
        let waiter = used.waiter?;
        let has_turn = is_forward(end) == used.is_forward
            && used.entered >= capacity(walk, end)
            && clock.tick <= waiter.asked_at + clock.ticks(REQUEST_SECONDS)
            && used.is_reserved(clock);
        has_turn.then_some(waiter.index)
    }

    /// Notes that an agent is held up at or just before `end.here`, and wants to enter there.
    pub(crate) fn ask_for_turn(&mut self, index: u32, end: &LinkEnd, clock: Clock) {
        if let Some(used) = self.uses.get_mut(&end.id.to_bits())
            && used.is_forward != is_forward(end)
        {
            used.waiter = Some(Waiter { index, asked_at: clock.tick });
        }
    }

    /// The foremost rider that is on its way to `end.here`.
    pub(crate) fn inbound(&self, end: &LinkEnd) -> Option<u32> {
        self.foremost(end.id, !is_forward(end))
    }

    /// The foremost rider that is on its way from `end.here`.
    pub(crate) fn outbound(&self, end: &LinkEnd) -> Option<u32> {
        self.foremost(end.id, is_forward(end))
    }

    fn foremost(&self, id: LinkId, is_forward: bool) -> Option<u32> {
        let riders = &self.uses.get(&id.to_bits())?.riders;
        riders.iter().find(|rider| rider.is_forward == is_forward).map(|rider| rider.index)
    }

    /// Whether an agent is on a link with nobody in front of it.
    pub(crate) fn is_foremost(&self, index: u32) -> bool {
        let used = self.link_of(index).and_then(|id| self.uses.get(&id.to_bits()));
        used.is_none_or(|used| {
            let at = used.riders.iter().position(|rider| rider.index == index);
            at.and_then(|at| used.ahead_of(at)).is_none()
        })
    }

    pub(super) fn enter(&mut self, walk: &Walk<'_>, index: u32, link: &LinkEnd, times: [u64; 2]) {
        let (used, is_forward) =
            (self.uses.entry(link.id.to_bits()).or_default(), is_forward(link));
        if used.is_forward != is_forward {
            (used.is_forward, used.entered, used.waiter) = (is_forward, 0, None);
        }
        used.entered = used.entered.saturating_add(1);
        let ([start, end], waits_for_game) = (times, link.link.is_finished_by_game());
        let spacing = 1.0 / f64::from(capacity(walk, link));
        let rider =
            Rider { index, is_forward, start, end, spacing, waits_for_game, blocked_ticks: 0 };
        used.riders.push(rider);
        self.ridden.insert(index, link.id);
        self.curves.extend(Curve::of(link).map(|curve| (index, curve)));
    }

    /// Moves a rider on for this tick, and gives the moments between which it now crosses.
    /// `has_room` says whether it could stand at the end.
    pub(super) fn advance(
        &mut self,
        index: u32,
        has_room: bool,
        clock: Clock,
    ) -> Option<(Crossing, [u64; 2])> {
        let (used, at) = self.find(index)?;
        let (ahead, tick_end) = (used.ahead_of(at), clock.end_moment());
        let is_last =
            used.riders[at + 1..].iter().all(|it| it.is_forward != used.riders[at].is_forward);
        let (rider, tick_start) = (&mut used.riders[at], tick_end - MOMENTS);
        let next_part = ahead.map(|it| it.part_at(tick_end)).or((!has_room).then_some(1.0));
        let must_halt = rider.start < tick_start
            && next_part
                .is_some_and(|it| it - rider.part_at(tick_end) < MIN_SPACING * rider.spacing);
        let is_blocked = must_halt && ahead.is_none_or(|ahead| ahead.blocked_ticks > 0);
        rider.blocked_ticks = if is_blocked { rider.blocked_ticks + 1 } else { 0 };
        if rider.blocked_ticks > clock.ticks(TURN_BACK_SECONDS) && is_last && !rider.waits_for_game
        {
            let (gone, left) = (tick_start - rider.start, rider.end.saturating_sub(tick_start));
            let (start, end) = (tick_start.saturating_sub(left), tick_start + gone);
            let turned =
                Rider { is_forward: !rider.is_forward, start, end, blocked_ticks: 0, ..*rider };
            used.riders.remove(at);
            used.riders.push(turned);
            return Some((Crossing::TurnedBack, [start, end]));
        }
        let crossing = if must_halt {
            (rider.start, rider.end) = (rider.start + MOMENTS, rider.end + MOMENTS);
            Crossing::Halted
        } else if rider.end < tick_end && next_part.is_none() && !rider.waits_for_game {
            Crossing::Over
        } else {
            Crossing::Moving
        };
        Some((crossing, [rider.start, rider.end]))
    }

    /// The game has ended a crossing that waited for it. The foremost rider is across at once, and
    /// any other as soon as it gets there.
    pub(super) fn finish(&mut self, index: u32, clock: Clock) {
        if let Some((used, at)) = self.find(index)
            && std::mem::take(&mut used.riders[at].waits_for_game)
            && used.ahead_of(at).is_none()
        {
            let rider = &mut used.riders[at];
            rider.end = clock.end_moment().min(rider.end).max(rider.start);
        }
    }

    pub(super) fn leave(&mut self, index: u32, clock: Clock) {
        if let Some((used, at)) = self.find(index) {
            used.riders.remove(at);
            used.left_at = clock.tick;
        }
        self.ridden.remove(&index);
        self.curves.remove(&index);
    }

    /// Forgets the links that have fallen out of use. Call it once a tick.
    pub(super) fn prune(&mut self, clock: Clock) {
        if clock.every(RESERVED_SECONDS) {
            self.uses.retain(|_, used| used.is_reserved(clock));
        }
    }

    /// A rider's link, and its position among that link's riders.
    fn find(&mut self, index: u32) -> Option<(&mut LinkUse, usize)> {
        let used = self.uses.get_mut(&self.ridden.get(&index)?.to_bits())?;
        used.riders.iter().position(|rider| rider.index == index).map(|at| (used, at))
    }

    /// Checks links that were read from a save. Agent indices must be below `end`.
    pub(super) fn is_plausible(&self, end: u32) -> bool {
        let is_rider = |rider: &Rider| {
            rider.index < end
                && (rider.start..MAX_TICK * MOMENTS).contains(&rider.end)
                && rider.blocked_ticks < MAX_TICK
        };
        self.uses.values().all(|used| {
            used.riders.iter().all(is_rider)
                && used.left_at < MAX_TICK
                && used.waiter.is_none_or(|it| it.index < end && it.asked_at < MAX_TICK)
        })
    }
}

/// The moments that a link takes for an agent who walks a cell in `pace` moments.
pub(super) fn duration(walk: &Walk<'_>, end: &LinkEnd, pace: u32, clock: Clock) -> u64 {
    let cells = length(walk, end) / walk.rules.grid.cell;
    let walked_cells = end.link.walked_cells(cells);
    let given = end.link.seconds().map(|seconds| seconds * clock.moments_per_second());
    (given.unwrap_or(walked_cells * f64::from(pace)) as u64).clamp(MOMENTS, MAX_TICK)
}

/// The link's own capacity if it has one. Otherwise a ladder holds one rider for each body height
/// of its length, and any other link holds one.
fn capacity(walk: &Walk<'_>, end: &LinkEnd) -> u32 {
    let height = f64::from(walk.view.layout.fits[walk.rules.body].height);
    let bodies = length(walk, end) / (height * walk.rules.grid.height_step);
    let default = if end.link.kind() == LinkKind::Ladder { bodies.ceil() as u32 } else { 1 };
    end.link.capacity().unwrap_or(default).max(1)
}

/// In world units.
fn length(walk: &Walk<'_>, end: &LinkEnd) -> f64 {
    squared_distance(&walk.rules.grid, end.here, end.there).sqrt()
}

fn is_forward(end: &LinkEnd) -> bool {
    end.here == end.link.from()
}
