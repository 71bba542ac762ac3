//! Settles who goes first where two can't pass.
//!
//! A *claim* is a number for right of way, and the higher wins. A walking disc that enters a narrow
//! place gets a claim of its own, its *ticket*, which ranks by priority and then by age. Whoever
//! stands in a winner's way backs off or aside, and carries the winner's claim meanwhile, so that a
//! whole queue reverses. A disc that backs into a dead end gets a ticket above the winner's. A disc
//! that is merely held up moves only idle discs: if it outranked walking ones, crowds would
//! deadlock.

use super::avoidance::Neighbor;
use super::step::{Output, Report, Step};
use super::{course, walls};
use crate::crowd::discs::{Beyond, Body, Disc, Precedence, Purpose, Role, Vector};

/// How long a ticket lasts after the narrow place, and a carried claim after the obstruction.
const TICKET_SECONDS: f32 = 0.5;
const YIELD_SECONDS: f32 = 0.55;
/// A disc is cornered once a wall has stopped its retreat for this long.
const CORNERED_SECONDS: f32 = 1.0;
/// A walker is wedged if it has been stalled this long by a wall, this near to a bend.
const WEDGED_SECONDS: f32 = 1.5;
const WEDGED_RADII: f32 = 4.0;
/// A claim has the priority in its top 8 bits, then 34 for its age, 14 for the agent, and 8 that
/// count down along a queue.
const AGE_BITS: u32 = 34;
const AGE_SHIFT: u32 = 22;
const QUEUE_BITS: u32 = 8;
const QUEUE_MASK: u64 = (1 << QUEUE_BITS) - 1;
/// In the open, a claim's queue count drops by this much with each disc, so that only two in a row
/// make way.
const OPEN_HOP: u64 = 100;
/// The claim of a waiting stepping agent, which discs can't push aside.
pub(super) const FIXED_CLAIM: u64 = u64::MAX - (1 << AGE_SHIFT);
/// The claim of a stalled walker over idlers.
pub(super) const IDLER_CLAIM: u64 = QUEUE_MASK;

/// A body is in the way if the gap to it is under this many times the sum of the two radii.
const IN_THE_WAY_GAP: f32 = 1.4;
/// Above this cosine between their directions, it goes the winner's way and need not back off.
const SAME_WAY_COSINE: f32 = 0.3;
/// How much it steps aside as it backs off: in a narrow place, and in the open.
const NARROW_ASIDE: f32 = 0.3;
const OPEN_ASIDE: f32 = 2.0;

#[inline]
pub(super) fn claim(precedence: &Precedence) -> u64 {
    precedence.ticket.max(precedence.carried)
}

/// Runs a disc's timers down, and gives it a ticket if it is due one.
#[inline]
pub(super) fn update(disc: &mut Disc, index: u32, step: &Step<'_>) {
    let precedence = &mut disc.precedence;
    // One that escapes from a dead end has been given a ticket, and keeps it.
    let is_eligible = disc.purpose == Purpose::Travel
        || disc.purpose == Purpose::Return && precedence.ticket != 0;
    // Two can wedge each other just outside a door. A ticket lets one of them through.
    let is_wedged = || {
        disc.still_for > WEDGED_SECONDS
            && disc.course.beyond != Beyond::End
            && Vector::between(disc.position, disc.course.aim).length()
                < WEDGED_RADII * disc.size.radius
    };
    if is_eligible && disc.footroom.as_ref().is_some_and(|it| it.is_narrow || is_wedged()) {
        let age = !step.number & ((1 << AGE_BITS) - 1);
        let agent = u64::from(index) << QUEUE_BITS & ((1 << AGE_SHIFT) - 1);
        let ticket = u64::from(disc.priority) << (AGE_BITS + AGE_SHIFT) | age << AGE_SHIFT | agent;
        precedence.ticket = precedence.ticket.max(ticket.min(FIXED_CLAIM) | QUEUE_MASK);
        precedence.ticket_time = precedence.ticket_time.max(TICKET_SECONDS);
    }
    precedence.ticket_time = (precedence.ticket_time - step.seconds).max(0.0);
    precedence.carried_time = (precedence.carried_time - step.seconds).max(0.0);
    if precedence.ticket_time == 0.0 {
        precedence.ticket = 0;
    }
    if precedence.carried_time == 0.0 {
        (precedence.carried, precedence.retreat, precedence.cornered_for) = (0, Vector::ZERO, 0.0);
    }
}

/// Whether a body that is at `offset` from `mover` is close in front of it.
#[inline]
pub(super) fn is_in_way_of(mover: &Body, other: &Body, offset: Vector, gap: f32) -> bool {
    let apart = mover.radius + other.radius;
    offset.dot(mover.intent) > 0.0
        && offset.dot(mover.intent.right()).abs() < apart
        && gap < IN_THE_WAY_GAP * apart
}

/// The claim with which one body moves another out of its way.
#[inline]
pub(super) fn claim_over(mover: &Body, other: &Body) -> u64 {
    let moves_idlers = mover.is_stalled && other.role != Role::Walking;
    mover.claim.max(if moves_idlers { IDLER_CLAIM } else { 0 })
}

/// Has a disc make way for the strongest claim that it obstructs.
pub(super) fn make_way(
    (disc, index): (&mut Disc, u32),
    neighbors: &[Neighbor],
    bodies: &[Body],
    step: &Step<'_>,
    output: &mut Output,
) {
    let own = &bodies[index as usize];
    let claim_of = |it: &Neighbor| claim_over(&bodies[it.id as usize], own);
    let obstructs = |it: &&Neighbor| {
        claim_of(it) > disc.precedence.ticket.max(disc.precedence.carried)
            && is_in_way_of(&bodies[it.id as usize], own, -it.offset, it.gap)
    };
    let Some(winner) = neighbors.iter().filter(obstructs).max_by_key(|it| (claim_of(it), it.id))
    else {
        return;
    };
    let (heading, away) = (bodies[winner.id as usize].intent, -winner.offset.unit());
    let side = if away.dot(heading.right()) > 0.05 { heading.right() } else { -heading.right() };
    let leads = course::intent(disc).dot(heading) > SAME_WAY_COSINE;
    let is_narrow = disc.footroom.as_ref().is_some_and(|it| it.is_narrow);
    let hops = if is_narrow { 1 } else { OPEN_HOP };
    if leads && !is_narrow || claim_of(winner) & QUEUE_MASK < hops {
        return;
    }
    let aside = if is_narrow { NARROW_ASIDE } else { OPEN_ASIDE };
    let retreat = if leads { Vector::ZERO } else { (away + side * aside).unit() };
    let is_walled =
        is_narrow && !leads && walls::slide(disc, retreat * disc.speed).length() < 0.4 * disc.speed;
    let precedence = &mut disc.precedence;
    let interval = step.seconds * step.decision_steps as f32;
    precedence.cornered_for = if is_walled { precedence.cornered_for + interval } else { 0.0 };
    (precedence.carried, precedence.carried_time) = (claim_of(winner) - hops, YIELD_SECONDS);
    precedence.retreat = retreat;
    if precedence.cornered_for >= CORNERED_SECONDS
        && claim_of(winner) < FIXED_CLAIM - (1 << AGE_SHIFT)
    {
        let ticket = (claim_of(winner) + (1 << AGE_SHIFT)) | QUEUE_MASK;
        *precedence =
            Precedence { ticket, ticket_time: 2.0 * CORNERED_SECONDS, ..Precedence::default() };
        if disc.purpose != Purpose::Travel {
            output.reports.push((index, Report::Trapped));
        }
    }
}
