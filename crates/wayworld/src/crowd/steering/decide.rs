//! The second pass of a step: finds the velocity that a disc tries for among others, and lists its
//! contacts.

use super::avoidance::{self, Neighbor, Sighted};
use super::contacts::Contacts;
use super::ground::MAX_GRAZE_GAIN;
use super::ground::START_SECONDS;
use super::prepare::is_at_last_node;
use super::right_of_way::{self, IDLER_CLAIM};
use super::step::{MAX_PUSHED_SPEED, Output, Report, STALL_SECONDS, Step};
use super::walls;
use crate::crowd::discs::{
    Activity, Bodies, Body, Disc, Precedence, Purpose, Role, Swerve, Vector,
};

/// A walking disc skips contact tests until its next decision if every other body is more than this
/// many seconds' walk away.
const ALONE_SECONDS: f32 = 0.25;
/// A disc sets off at once in any direction that it can turn to in this time.
pub(super) const TURN_AHEAD_SECONDS: f32 = 0.35;
/// The fraction of its speed that a disc gives up near an oncoming body, if either has a claim to
/// right of way.
const DISPUTE_BRAKING: f32 = 0.45;
/// Within this share of its radius from another body, a disc is touching it.
const TOUCH_RADII: f32 = 0.05;
/// A disc that is touching another takes this long to make up the speed that it lacks.
const PUSH_SECONDS: f32 = 0.38;
/// A disc pushes less as the overlap grows, down to this share of its full effort.
const MIN_EFFORT: f32 = 0.1;
/// The overlap at which it pushes least, as a share of its radius.
const CRUSH_RADII: f32 = 0.15;
/// A disc that is this share of its radius into another is crushed.
const CRUSHED_RADII: f32 = 0.1;
/// A disc backs off at this share of its speed. An idler that only makes room is slower.
const RETREAT_SHARE: f32 = 0.9;
const SHUFFLE_SHARE: f32 = 0.35;

#[derive(Debug, Default)]
pub(super) struct Scratch {
    pub found: Vec<u32>,
    neighbors: Vec<Neighbor>,
    sighted: Sighted,
    pub contacts: Contacts,
    pub output: Output,
}

#[inline]
pub(super) fn decide(
    disc: &mut Disc,
    index: u32,
    bodies: &Bodies,
    step: &Step<'_>,
    scratch: &mut Scratch,
) -> Vector {
    if disc.is_coasting {
        return disc.velocity;
    }
    let own = &bodies.all[index as usize];
    if disc.activity != Activity::Awake || !disc.is_surveyed {
        return own.velocity;
    }
    let is_due = std::mem::take(&mut disc.is_disturbed) || step.is_turn_of(index);
    let Scratch { found, neighbors, sighted, contacts, output } = scratch;
    neighbors.clear();
    let neighbor = |id, other: &Body, offset: Vector| Neighbor {
        id,
        offset,
        gap: offset.length() - own.radius - other.radius,
    };
    if is_due {
        // It looks mostly ahead, but as far behind as anyone could come from before its next
        // decision.
        let (near, mut least_gap) =
            (own.reach + own.radius.max(ALONE_SECONDS * disc.speed), f32::INFINITY);
        let lead = 0.5 * (own.radius + avoidance::sight(disc) - near).max(0.0);
        sighted.clear();
        bodies.each_neighbor(
            index,
            (disc.preferred.unit() * lead, near + lead),
            found,
            #[inline(always)]
            |id, other, offset| {
                let limit = near + other.reach + other.radius;
                sighted.push(own, other, offset);
                if offset.dot(offset) < limit * limit {
                    neighbors.push(neighbor(id, other, offset));
                    least_gap = least_gap.min(offset.length() - own.reach - other.reach);
                }
            },
        );
        (disc.swerve, disc.is_alone) = (Swerve::default(), least_gap > ALONE_SECONDS * disc.speed);
        if matches!(own.role, Role::Walking | Role::Returning | Role::Idle)
            && !matches!(disc.purpose, Purpose::Move(_))
        {
            right_of_way::make_way((disc, index), neighbors, &bodies.all, step, output);
        }
        if matches!(disc.purpose, Purpose::Travel | Purpose::Return) {
            disc.swerve = avoidance::swerve(disc, own, sighted);
        }
        let is_free = disc.is_alone && disc.precedence.carried == 0;
        let interval = step.seconds * step.decision_steps as f32;
        disc.alone_for = if is_free { (disc.alone_for + interval).min(1e4) } else { 0.0 };
        look_ahead((disc, index), neighbors, &bodies.all, output);
    } else if !disc.is_alone || own.role != Role::Walking {
        bodies.each_neighbor(
            index,
            (Vector::ZERO, own.reach),
            found,
            #[inline(always)]
            |id, other, offset| neighbors.push(neighbor(id, other, offset)),
        );
    }
    if disc.is_tracing() || is_at_last_node(disc, step) {
        disc.footroom.iter_mut().for_each(|footroom| footroom.walls = Default::default());
    }
    let mut wanted = wanted_velocity(disc);
    // A disc in contact accelerates gently, or a dense crowd would be squeezed into overlaps.
    let least_gap = neighbors
        .iter()
        .fold(f32::INFINITY, |least, it| if it.gap < least { it.gap } else { least })
        / own.radius;
    disc.is_crushed = least_gap < -CRUSHED_RADII;
    if own.role != Role::Idle && own.claim == 0 && least_gap < TOUCH_RADII {
        let effort = (1.0 + least_gap / CRUSH_RADII).clamp(MIN_EFFORT, 1.0);
        wanted = disc.velocity
            + (wanted - disc.velocity) * (effort * step.seconds / PUSH_SECONDS).min(1.0);
    }
    let velocity = accelerate(disc, wanted, step.seconds);
    let kept = walls::constrain(&disc.walls(), velocity, step.seconds);
    // A walker that grazes a wall turns along it without losing speed.
    let velocity = match disc.purpose == Purpose::Travel && kept != velocity {
        true => kept.unit() * velocity.length().min(MAX_GRAZE_GAIN * kept.length()),
        false => kept,
    };
    if own.role != Role::Fixed {
        contacts.add(
            (disc, index, velocity),
            neighbors,
            &bodies.all,
            step.seconds,
            &mut output.woken,
        );
    } else if disc.is_driven {
        // The game may move a disc that has no order. Others meet it at that velocity, not its
        // wanted one.
        let is_pushed = |it: &&Neighbor| {
            bodies.all[it.id as usize].role == Role::Asleep && own.velocity.dot(it.offset) > 0.0
        };
        output.woken.extend(neighbors.iter().filter(is_pushed).map(|it| it.id));
        disc.velocity = velocity;
        return own.velocity;
    }
    velocity
}

/// Wakes the sleepers that must make way for a disc, and reports the nearest body that is in its
/// way.
fn look_ahead(
    (disc, index): (&mut Disc, u32),
    neighbors: &[Neighbor],
    bodies: &[Body],
    output: &mut Output,
) {
    let (own, mut nearest) = (&bodies[index as usize], None::<&Neighbor>);
    for neighbor @ &Neighbor { id, offset, gap } in neighbors {
        let other = &bodies[id as usize];
        if right_of_way::is_in_way_of(own, other, offset, gap) {
            if other.role == Role::Asleep && right_of_way::claim_over(own, other) > 0 {
                output.woken.push(id);
            }
            if own.claim.max(other.claim) > 0 && own.intent.dot(other.intent) < 0.0 {
                disc.swerve.braking = disc.swerve.braking.max(DISPUTE_BRAKING);
            }
            let rank = |it: &Neighbor| (!bodies[it.id as usize].is_resting(), it.gap);
            if (disc.still_for > STALL_SECONDS && own.role == Role::Walking || other.is_resting())
                && nearest.is_none_or(|it| rank(neighbor) < rank(it))
            {
                nearest = Some(neighbor);
            }
        }
    }
    disc.is_obstructed = nearest.is_some();
    if let Some(blocker) = nearest.filter(|_| disc.purpose == Purpose::Travel) {
        output.reports.push((index, Report::Blocked(blocker.id)));
    }
}

#[inline]
fn wanted_velocity(disc: &Disc) -> Vector {
    let Precedence { retreat, .. } = disc.precedence;
    if retreat != Vector::ZERO {
        let share =
            if disc.precedence.carried > IDLER_CLAIM { RETREAT_SHARE } else { SHUFFLE_SHARE };
        return walls::steer_along(disc, retreat * (share * disc.speed));
    }
    let Swerve { veer, sidestep, braking } = disc.swerve;
    let wanted = match (veer, sidestep, braking) == (0.0, Vector::ZERO, 0.0) {
        true => disc.preferred,
        false => walls::steer_along(disc, avoidance::apply(disc.swerve, disc.preferred)),
    };
    let widest = disc.turn_rate * TURN_AHEAD_SECONDS;
    if widest >= std::f32::consts::PI {
        return wanted;
    }
    let allowed = turn_towards(disc.facing, wanted, widest);
    let agreement = allowed.dot(wanted.unit()).max(0.0);
    // Any faster, and its aim would lie inside its turning circle.
    let sine = disc.facing.right().dot(wanted.unit()).abs().max(1e-6);
    let circling = match disc.purpose {
        Purpose::Move(_) => f32::INFINITY,
        _ => 0.4 * disc.turn_rate * Vector::between(disc.position, disc.course.aim).length() / sine,
    };
    allowed * (wanted.length() * agreement * agreement * agreement).min(circling)
}

/// A unit vector that is turned towards `target` by at most an angle.
#[inline]
pub(super) fn turn_towards(facing: Vector, target: Vector, angle: f32) -> Vector {
    let target = target.unit();
    // The chord is never longer than the arc, and spares most turns the trigonometry.
    let chord = target - facing;
    if target == Vector::ZERO {
        return facing;
    } else if chord.dot(chord) < 0.4 * angle * angle || angle >= std::f32::consts::PI {
        return target;
    }
    let (sine, cosine) = libm::sincosf(angle);
    if target.dot(facing) >= cosine {
        target
    } else {
        facing.turned(cosine, sine.copysign(facing.right().dot(target))).unit()
    }
}

/// A disc's acceleration limit. The default scales with its speed, so a disc that is far above its
/// top speed, as after a speed change, brakes harder.
#[inline]
pub(super) fn grip(disc: &Disc) -> f32 {
    let speed = disc.velocity.length();
    match speed > MAX_PUSHED_SPEED * disc.speed && disc.handling.acceleration.is_none() {
        true => speed / START_SECONDS as f32,
        false => disc.acceleration,
    }
}

/// A change of direction under about 100° costs no speed, so that corners are taken in curves.
#[inline]
fn accelerate(disc: &Disc, wanted: Vector, seconds: f32) -> Vector {
    let (old, change) = (disc.velocity, grip(disc) * seconds);
    if disc.is_tracing() {
        return wanted.at_most(old.length() + change);
    }
    if (wanted - old).length() <= change {
        return wanted;
    }
    let new = old + (wanted - old).unit() * change;
    let (old_speed, wanted_speed) = (old.length(), wanted.length());
    let is_curve = old.dot(wanted) > -0.2 * old_speed * wanted_speed
        && wanted_speed > old_speed - 0.2 * change;
    if is_curve { new.unit() * new.length().max(old_speed.min(wanted_speed)) } else { new }
}
