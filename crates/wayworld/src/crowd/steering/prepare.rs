//! The first pass of a step: takes in orders and changes, and finds the velocity that a disc would
//! have alone.

use super::step::{Member, Report, STALL_SECONDS, Step};
use super::{course, ground, right_of_way, tracing, walls};
use crate::crowd::discs::{Activity, Beyond, Body, Disc, Purpose, Role, Vector};

/// After this long without headway, a disc counts as lost even if others are blocking it.
const HOPELESS_SECONDS: f32 = 6.0;
/// A walker that a wall has stopped for this long looks for a way back to its path.
const LOST_SECONDS: f32 = 0.15;
/// A lone disc is lost if it passes no node in `AIMLESS_SECONDS`, plus the time to walk
/// `AIMLESS_CELLS` and to turn round.
const AIMLESS_SECONDS: f32 = 2.0;
const AIMLESS_CELLS: f32 = 16.0;
/// A wall is in a walker's way if it leaves less than this share of its headway.
const WALLED_SHARE: f32 = 0.4;

#[inline]
pub(super) fn prepare(member: &mut Member<'_, '_>, body: &mut Body) {
    let step = member.step;
    if step.is_first_of_tick && member.disc.activity != Activity::Crossing {
        (member.disc.previous, member.disc.old_facing) = (member.disc.position, member.disc.facing);
    }
    let disc = &mut *member.disc;
    disc.is_coasting &= disc.is_surveyed && !disc.is_disturbed && !step.is_turn_of(member.index);
    if disc.is_coasting {
        return (body.x, body.z) = (disc.position[0], disc.position[2]);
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
    *body = body_of(member.disc, is_grounded, step);
}

/// Applies new orders, land changes and written positions. `None` if the disc's node is unloaded or
/// gone.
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

/// Whether a disc seems lost although no wall blocks it head-on, as in a nook or when circling.
fn is_aimless(Member { disc, agent, step, .. }: &Member<'_, '_>) -> bool {
    let maneuver = disc.maneuver_seconds();
    let speed = disc.speed_limit.map_or(disc.speed, |limit| limit.min(disc.speed));
    let patience = AIMLESS_SECONDS + maneuver + AIMLESS_CELLS * step.grid.cell as f32 / speed;
    let delay = || (step.tick - agent.progress.advanced_at) as f32 / step.ticks_per_second;
    let is_late = disc.alone_for > patience && disc.purpose == Purpose::Travel && !disc.is_driven;
    disc.still_for > HOPELESS_SECONDS + maneuver
        || disc.still_for > STALL_SECONDS + maneuver && !disc.is_obstructed
        || is_late && delay() > patience
}

/// Whether a disc is close to its path's end or to a link. Walls are ignored there: the body fits
/// at the aim, though that may be nearer to a wall than steering allows.
#[inline]
pub(super) fn is_at_last_node(disc: &Disc, step: &Step<'_>) -> bool {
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
        // A followed disc is fixed. Its followers' stations move with it, so they would push it
        // along.
        (_, Purpose::Rest) if disc.is_driven || disc.followed_at == Some(step.tick) => Role::Fixed,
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
        reach: disc.size.radius + disc.speed * step.reach_seconds(),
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
