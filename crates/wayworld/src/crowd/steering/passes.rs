//! What one disc does in each parallel pass of a step. A pass writes only the disc's own state, and
//! reads that of others only as an earlier pass left it.

use super::avoidance::{self, Neighbor, Sighted};
use super::contacts::Contacts;
use super::right_of_way::IDLER_CLAIM;
use super::step::{Member, Output, Report, Step};
use super::{course, ground, right_of_way, tracing, walls};
use crate::crowd::discs::{
    Activity, Beyond, Bodies, Body, Disc, Home, Precedence, Purpose, Role, Swerve, Vector,
};

/// A disc with nothing to do sleeps once it has stood still for this long.
const SLEEP_SECONDS: f32 = 0.5;
/// A walker is stalled after this long without headway. One that is only going home then gives up.
pub(super) const STALL_SECONDS: f32 = 0.6;
const GIVE_UP_SECONDS: f32 = 2.0;
/// After this long it doubts its way even though others are in it.
const HOPELESS_SECONDS: f32 = 6.0;
/// A walker that a wall has stopped for this long looks for a way back to its path.
const LOST_SECONDS: f32 = 0.15;
/// So does one that is alone, and has passed no node in this time and that of a few cells and a turn.
const AIMLESS_SECONDS: f32 = 2.0;
const AIMLESS_CELLS: f32 = 16.0;
/// A disc that is this share of its radius from its goal has been pushed off it.
const HOME_RADII: f32 = 0.1;
/// A walker looks for no contacts until its next decision if it is this far from any.
const ALONE_SECONDS: f32 = 0.25;
/// An idler that is pushed at under this share of its speed stays put, so that a tight crowd rests.
const STICKING_SHARE: f32 = 0.03;
/// A disc sets off at once in any direction that it can turn to in this time.
const TURN_AHEAD_SECONDS: f32 = 0.35;

/// A wall is in a walker's way if it leaves less than this share of its headway.
const WALLED_SHARE: f32 = 0.4;
/// Under this share of its preferred velocity, it makes no headway.
const MIN_HEADWAY: f32 = 0.2;
/// A disc's reach is its radius, and what it covers in this many steps.
const REACH_STEPS: f32 = 2.4;
/// Within this share of its radius from another, it makes up its lack of speed only over this time. It
/// pushes less as they overlap, down to the least effort at this share of its radius.
const TOUCH_RADII: f32 = 0.05;
const PUSH_SECONDS: f32 = 0.38;
const MIN_EFFORT: f32 = 0.1;
const CRUSH_RADII: f32 = 0.15;
/// The most by which a speed that a wall has cut is made up again.
const MAX_GRAZE_GAIN: f32 = 1.25;
/// It backs off at this share of its speed. An idler that only makes room is slower.
const RETREAT_SHARE: f32 = 0.9;
const SHUFFLE_SHARE: f32 = 0.35;

/// The first pass: takes in orders and changes, and finds the velocity that the disc would have alone.
#[inline]
pub(super) fn prepare(member: &mut Member<'_, '_>) -> Body {
    let step = member.step;
    if step.is_first_of_tick && member.disc.activity != Activity::Crossing {
        (member.disc.previous, member.disc.old_facing) = (member.disc.position, member.disc.facing);
    }
    let mut is_grounded = member.disc.activity == Activity::Awake;
    if is_grounded
        && (member.disc.is_disturbed || !member.disc.is_surveyed || member.disc.written.is_some())
    {
        is_grounded = catch_up(member).is_some();
    }
    member.disc.preferred = Vector::ZERO;
    if is_grounded {
        let disc = &mut *member.disc;
        disc.footroom
            .iter_mut()
            .for_each(|footroom| footroom.find_walls(disc.position, disc.inset));
        right_of_way::update(disc, member.index, step);
        member.disc.preferred = preferred_velocity(member);
    }
    body_of(member.disc, is_grounded, step)
}

/// `None` if the disc's node is not loaded, or has gone.
fn catch_up(member: &mut Member<'_, '_>) -> Option<()> {
    let (walk, is_disturbed) = (member.walk()?, member.disc.is_disturbed);
    if is_disturbed {
        course::restart(member, &walk);
    }
    if is_disturbed || !member.disc.is_surveyed {
        member.disc.is_surveyed = false;
        ground::survey(member, &walk);
    }
    let has_path = matches!(member.disc.purpose, Purpose::Travel | Purpose::Return);
    if is_disturbed && has_path {
        course::choose_aim(member, &walk);
    }
    member.disc.written.take().inspect(|&point| ground::follow_game(member, &walk, point));
    if has_path && !member.disc.is_tracing() {
        course::advance(member);
    }
    member.disc.is_surveyed.then_some(())
}

#[inline]
fn preferred_velocity(member: &mut Member<'_, '_>) -> Vector {
    let (disc, seconds) = (&mut *member.disc, member.step.seconds);
    if disc.is_follower
        && let Some(follow) = member.agent.follow()
    {
        disc.speed_limit =
            follow.matching_speed(disc.position, member.step.grid.cell).map(|it| it as f32);
    }
    let direct = match disc.purpose {
        Purpose::Rest | Purpose::Hold => return Vector::ZERO,
        Purpose::Move(asked) => return walls::slide_with_friction(disc, asked.at_most(disc.speed)),
        _ if disc.is_tracing() => return tracing::velocity(member).unwrap_or_default(),
        Purpose::Travel | Purpose::Return => course::velocity(disc, seconds),
    };
    if member.step.is_rare_turn_of(member.index) && direct != Vector::ZERO && is_aimless(member) {
        member.report(Report::Lost);
    }
    let disc = &mut *member.disc;
    if disc.footroom.is_none() || is_at_last_node(disc, member.step) {
        disc.walled_for = 0.0;
        return direct;
    }
    let slid = walls::steer_along(disc, direct);
    let is_walled = slid.dot(direct) < WALLED_SHARE * direct.dot(direct);
    disc.walled_for = if is_walled { disc.walled_for + seconds } else { 0.0 };
    if let Some(key) = disc.footroom.as_ref().and_then(|it| it.missing).filter(|_| is_walled) {
        member.report(Report::NeedsLand(key));
    } else if disc.walled_for > LOST_SECONDS {
        member.report(Report::Lost);
    } else if is_walled && !disc.course.hugs_path {
        disc.course.hugs_path = true;
        member.walk().inspect(|walk| course::choose_aim(member, walk));
    }
    slid
}

/// A nook may hold a walker though no wall is square in its way, or it may go round in circles.
fn is_aimless(Member { disc, agent, step, .. }: &Member<'_, '_>) -> bool {
    let turn_seconds = std::f32::consts::PI / disc.turn_rate;
    let speed = disc.speed_limit.map_or(disc.speed, |limit| limit.min(disc.speed));
    let patience = AIMLESS_SECONDS + turn_seconds + AIMLESS_CELLS * step.grid.cell as f32 / speed;
    let delay = || (step.tick - agent.progress.advanced_at) as f32 / step.ticks_per_second;
    let is_late = disc.is_alone && disc.purpose == Purpose::Travel && !disc.is_driven;
    disc.still_for > HOPELESS_SECONDS
        || disc.still_for > STALL_SECONDS + turn_seconds && !disc.is_obstructed
        || is_late && delay() > patience
}

/// Its aim is where the body fits, which may be nearer to a wall than it would otherwise go.
#[inline]
fn is_at_last_node(disc: &Disc, step: &Step<'_>) -> bool {
    matches!(disc.purpose, Purpose::Travel | Purpose::Return)
        && matches!(disc.course.beyond, Beyond::End | Beyond::Link)
        && Vector::between(disc.position, disc.course.aim).length()
            < step.grid.cell as f32 + disc.inset
}

#[inline]
fn body_of(disc: &Disc, is_grounded: bool, step: &Step<'_>) -> Body {
    let role = match (disc.activity, disc.purpose) {
        (Activity::Unplaced, _) => Role::Absent,
        (_, Purpose::Hold) => Role::Fixed,
        (_, Purpose::Rest) if disc.is_driven => Role::Fixed,
        (Activity::Asleep, _) => Role::Asleep,
        _ if !is_grounded => Role::Fixed,
        (_, Purpose::Rest) => Role::Idle,
        (_, Purpose::Return) => Role::Returning,
        (_, Purpose::Travel | Purpose::Move(_)) => Role::Walking,
    };
    let is_carried = disc.is_driven || disc.activity == Activity::Crossing;
    let velocity = match is_carried {
        true => Vector::between(disc.previous, disc.position) * step.ticks_per_second,
        false => disc.velocity,
    };
    let intent = match disc.precedence.retreat {
        _ if disc.activity == Activity::Crossing => disc.facing,
        Vector::ZERO => course::intent(disc),
        retreat => retreat,
    };
    Body {
        x: disc.position[0],
        z: disc.position[2],
        foot: disc.position[1] as f32,
        height: disc.size.height,
        radius: disc.size.radius,
        reach: disc.size.radius + REACH_STEPS * disc.speed * step.seconds,
        velocity: velocity.at_most(2.0 * disc.speed),
        intent,
        claim: right_of_way::claim(&disc.precedence),
        veer: disc.swerve.veer,
        role,
        priority: disc.priority,
        is_home: disc.home.is_some() && disc.purpose == Purpose::Rest,
        is_stalled: role == Role::Walking && disc.still_for > STALL_SECONDS && !disc.is_gathering,
    }
}

#[derive(Debug, Default)]
pub(super) struct Scratch {
    neighbors: Vec<Neighbor>,
    sighted: Sighted,
    pub contacts: Contacts,
    pub output: Output,
}

/// The second pass: gives the velocity that a disc tries for, and lists its contacts.
#[inline]
pub(super) fn decide(
    disc: &mut Disc,
    index: u32,
    bodies: &Bodies,
    step: &Step<'_>,
    scratch: &mut Scratch,
) -> Vector {
    let own = &bodies.all[index as usize];
    if disc.activity != Activity::Awake || !disc.is_surveyed {
        return own.velocity;
    }
    let is_due = std::mem::take(&mut disc.is_disturbed) || step.is_turn_of(index);
    let Scratch { neighbors, sighted, contacts, output } = scratch;
    neighbors.clear();
    let neighbor = |id, other: &Body, offset: Vector| Neighbor {
        id,
        offset,
        gap: offset.length() - own.radius - other.radius,
    };
    if is_due {
        // It looks mostly ahead, but as far behind as anyone could come from before its next decision.
        let (near, mut least_gap) =
            (own.reach + own.radius.max(ALONE_SECONDS * disc.speed), f32::INFINITY);
        let lead = 0.5 * (own.radius + avoidance::sight(disc) - near).max(0.0);
        sighted.clear();
        bodies.each_neighbor(
            index,
            (disc.preferred.unit() * lead, near + lead),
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
        look_ahead((disc, index), neighbors, &bodies.all, output);
    } else if !disc.is_alone || own.role != Role::Walking {
        bodies.each_neighbor(
            index,
            (Vector::ZERO, own.reach),
            #[inline(always)]
            |id, other, offset| neighbors.push(neighbor(id, other, offset)),
        );
    }
    if disc.is_tracing() || is_at_last_node(disc, step) {
        disc.footroom.iter_mut().for_each(|footroom| footroom.walls = Default::default());
    }
    let mut wanted = wanted_velocity(disc);
    // One who leans on others pushes only as hard as it is in a hurry, or a crush would overlap.
    let least_gap = neighbors
        .iter()
        .fold(f32::INFINITY, |least, it| if it.gap < least { it.gap } else { least })
        / own.radius;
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
    }
    velocity
}

/// Wakes the sleepers that must make way for a disc, and reports the nearest body that is in its way.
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
    allowed * (wanted.length() * agreement * agreement * agreement)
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

/// A change of direction under about 100° costs no speed, so that corners are taken in curves.
#[inline]
fn accelerate(disc: &Disc, wanted: Vector, seconds: f32) -> Vector {
    let (old, change) = (disc.velocity, disc.acceleration * seconds);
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

/// The last pass: moves a disc at the velocity that its contacts have left it.
#[inline]
pub(super) fn finish(member: &mut Member<'_, '_>, velocity: Vector) {
    let (disc, seconds) = (&mut *member.disc, member.step.seconds);
    if disc.activity != Activity::Awake {
        return;
    } else if !disc.is_surveyed {
        disc.velocity = Vector::ZERO;
        if matches!(disc.purpose, Purpose::Rest | Purpose::Hold) {
            disc.activity = Activity::Asleep;
        }
        return;
    }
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
            // Waiting its turn behind a rival is no stall.
            let makes_headway = moved.dot(disc.preferred)
                > MIN_HEADWAY * disc.preferred.dot(disc.preferred)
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
        }
        Purpose::Rest | Purpose::Hold => rest(member),
        Purpose::Move(_) => {}
    }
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
