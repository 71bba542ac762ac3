//! The last pass of a step: moves a disc at the velocity that its contacts have left it.

use super::decide::{TURN_AHEAD_SECONDS, grip, turn_towards};
use super::ground::START_SECONDS;
use super::step::{Member, Report, STALL_SECONDS, Step};
use super::{course, ground, right_of_way, tracing, walls};
use crate::crowd::discs::{Activity, Disc, Home, Precedence, Purpose, Vector};

/// Contacts change a disc's velocity at up to this many times its own acceleration, or the default
/// acceleration if that is higher.
const COLLISION_FACTOR: f32 = 2.15;
/// A disc with nothing to do sleeps once it has stood still for this long.
const SLEEP_SECONDS: f32 = 0.5;
/// A disc that is this share of its radius from its goal has been pushed off it.
const HOME_RADII: f32 = 0.1;
/// An idler that is pushed at under this share of its speed stays put, so that a tight crowd rests.
const STICKING_SHARE: f32 = 0.03;
/// A disc has stopped turning if its last two facings have this cosine.
const STEADY_COSINE: f32 = 0.99999;
/// Under this share of its preferred velocity, a walker makes no headway.
const MIN_HEADWAY: f32 = 0.2;
/// A disc that is only going home gives up after this long without headway.
const GIVE_UP_SECONDS: f32 = 2.0;

#[inline]
pub(super) fn finish(member: &mut Member<'_, '_>, velocity: Vector) {
    let (disc, seconds) = (&mut *member.disc, member.step.seconds);
    if disc.is_coasting {
        ground::travel(member);
        return;
    } else if disc.activity != Activity::Awake {
        return;
    } else if !disc.is_surveyed {
        disc.velocity = Vector::ZERO;
        if matches!(disc.purpose, Purpose::Rest | Purpose::Hold) {
            disc.activity = Activity::Asleep;
        }
        return;
    }
    let is_carried = disc.is_driven && matches!(disc.purpose, Purpose::Rest | Purpose::Hold);
    let velocity = if is_carried { disc.velocity } else { soften(disc, velocity, seconds) };
    let is_stuck_fast =
        disc.purpose == Purpose::Rest && velocity.length() < STICKING_SHARE * disc.speed;
    disc.velocity = if is_stuck_fast { Vector::ZERO } else { velocity };
    let is_tracing = disc.is_tracing();
    if is_tracing {
        tracing::travel(member);
    }
    let has_new_node = !member.disc.is_driven && !is_tracing && ground::travel(member);
    let disc = &mut *member.disc;
    let is_steered = disc.precedence.retreat == Vector::ZERO && disc.preferred != Vector::ZERO;
    let target = match disc.final_facing {
        _ if is_steered => disc.velocity + disc.preferred * 0.5,
        Some(facing) if disc.purpose == Purpose::Rest => facing,
        _ => Vector::ZERO,
    };
    disc.facing = turn_towards(disc.facing, target, disc.turn_rate * seconds);
    match disc.purpose {
        Purpose::Travel | Purpose::Return => {
            let moved = if disc.is_driven {
                Vector::between(disc.previous, disc.position) * member.step.ticks_per_second
            } else {
                disc.velocity
            };
            // Neither turning nor waiting behind a rival is a stall.
            let makes_headway = is_turning_slowly(disc)
                || moved.dot(disc.preferred) > MIN_HEADWAY * disc.preferred.dot(disc.preferred)
                || disc.swerve.braking > 1.0 - MIN_HEADWAY;
            disc.still_for = if makes_headway {
                (disc.still_for.min(2.0 * STALL_SECONDS) - 2.0 * seconds).max(0.0)
            } else {
                disc.still_for + seconds
            };
            if disc.purpose == Purpose::Return && disc.still_for > GIVE_UP_SECONDS {
                member.report(Report::GivesUp);
            }
            match is_tracing {
                true => course::note_progress(member),
                false => course::follow_up(member, has_new_node),
            }
            member.disc.is_coasting = may_coast(member.disc, member.step);
        }
        Purpose::Rest | Purpose::Hold => rest(member),
        Purpose::Move(_) => {}
    }
}

#[inline]
fn is_turning_slowly(disc: &Disc) -> bool {
    disc.turn_rate * TURN_AHEAD_SECONDS < std::f32::consts::PI
        && disc.facing.dot(disc.preferred) > disc.old_facing.dot(disc.preferred)
}

/// Spreads a collision over a few steps, at the price of some overlap. A wall still stops it at
/// once.
#[inline]
fn soften(disc: &Disc, velocity: Vector, seconds: f32) -> Vector {
    let hardest = COLLISION_FACTOR * grip(disc).max(disc.speed / START_SECONDS as f32);
    let (change, most) = (velocity - disc.velocity, hardest * seconds);
    if change.dot(change) <= most * most || disc.is_alone || disc.is_crushed || disc.is_tracing() {
        return velocity;
    }
    walls::constrain(&disc.walls(), disc.velocity + change.at_most(most), seconds)
}

/// Whether the steps until a walker's next decision would change nothing but its position.
#[inline]
fn may_coast(disc: &Disc, step: &Step<'_>) -> bool {
    disc.is_alone
        && disc.velocity == disc.preferred
        && disc.purpose == Purpose::Travel
        && disc.footroom.is_none()
        && !(disc.is_driven || disc.is_follower || disc.is_tracing())
        && (disc.still_for, disc.floor.lag) == (0.0, 0.0)
        && right_of_way::claim(&disc.precedence) == 0
        && disc.facing.dot(disc.old_facing) > STEADY_COSINE
        && course::is_far_from_aim(disc, step.grid.cell as f32)
}

fn rest(member: &mut Member<'_, '_>) {
    let disc = &mut *member.disc;
    let is_still = disc.velocity == Vector::ZERO
        && disc.precedence.carried == 0
        && (disc.is_driven || disc.floor.lag == 0.0)
        && (disc.facing - disc.old_facing).length() < 1e-4;
    disc.still_for = if is_still { disc.still_for + member.step.seconds } else { 0.0 };
    let is_away = |home: &Home| {
        Vector::between(disc.position, home.point).length()
            > HOME_RADII * disc.size.radius + home.slack
    };
    match disc.home.filter(|home| is_away(home) && !disc.is_driven) {
        Some(home) if disc.still_for >= home.patience => member.report(Report::Homesick),
        None if disc.still_for >= SLEEP_SECONDS => {
            (disc.activity, disc.velocity, disc.precedence) =
                (Activity::Asleep, Vector::ZERO, Precedence::default());
        }
        _ => {}
    }
}
