//! Local avoidance: how a moving disc departs from its preferred velocity, by three pedestrian
//! rules.
//!
//! - It keeps right of oncoming traffic, and those behind it do likewise, so that lanes form.
//! - It sidesteps a predicted collision by the missing clearance, and harder if that is sooner.
//! - It keeps its distance behind those who go its way. It never brakes for oncoming traffic, which
//!   would lock a crowd solid.

use crate::crowd::discs::{Beyond, Body, Disc, Role, Swerve, Vector};
use crate::navigation::tables::with_avx2;

const LANES: usize = 8;
/// The body with right of way counts as this many times heavier.
const RANK_WEIGHT: f32 = 4.0;
/// A walker avoids the bodies within the distance that it covers in this time.
const SIGHT_SECONDS: f32 = 1.55;
/// Caps that distance, in the walker's radii.
const MAX_SIGHT_RADII: f32 = 12.0;

/// From this many radii before its goal, a walker queues behind those who are nearer to it.
const QUEUE_RADII: f32 = 4.0;

/// Two bodies are oncoming if the cosine between their directions is below this.
const ONCOMING_COSINE: f32 = -0.82;
/// Two bodies go the same way if that cosine is above this.
const SAME_WAY_COSINE: f32 = 0.15;
/// Half the width of the lane in which a disc reacts to oncoming traffic, and to a leader. The unit
/// is the sum of the two radii.
const ONCOMING_LANE: f32 = 1.3;
const LEADER_LANE: f32 = 0.55;
/// The sine of the sharpest turn to the right.
const MAX_VEER: f32 = 0.85;
/// The share of their turn that a walker copies from those in front, so that lanes form.
const COPIED_VEER: f32 = 0.85;
/// With `CROWD_SIZE` oncoming bodies, those on the disc's right also make it veer, with the weight
/// `WRONG_SIDE_SHARE`.
const CROWD_SIZE: f32 = 3.0;
const WRONG_SIDE_SHARE: f32 = 0.7;
/// Two discs that meet keep right, unless they are already offset the other way by this fraction of
/// their summed radii.
const RIGHT_BIAS: f32 = 0.05;
/// How far ahead a walker predicts collisions.
const HORIZON_SECONDS: f32 = 4.0;
/// How long a walker takes to act on a predicted collision.
const REACTION_SECONDS: f32 = 0.3;
/// The share of the preferred velocity in that prediction. The rest is the actual velocity.
const PREFERRED_SHARE: f32 = 0.35;
/// The distance at which a walker likes to pass another, in sums of their radii.
const CLEARANCE: f32 = 1.25;
/// How strongly a walker sidesteps others.
const GAIN: f32 = 0.7;
/// How strongly it sidesteps those who go its way.
const SAME_WAY_GAIN: f32 = 0.25;
/// How hard a walker sidesteps one who won't step aside. Two equal walkers each have an effort of
/// 1.
const SOLE_EFFORT: f32 = 1.6;
/// The fastest sidestep, as a share of the walker's speed.
const MAX_SIDESTEP: f32 = 0.5;
/// Only this share of a sidestep's backward part is applied.
const BACKWARD_SHARE: f32 = 0.6;
/// The share of a leader's speed that a walker behind it keeps to.
const LEADER_SHARE: f32 = 0.95;
/// The time in which a walker closes the gap to its leader.
const HEADWAY_SECONDS: f32 = 0.5;
/// The most of its speed that a walker gives up for a leader. A dense crowd that brakes harder
/// stops for good.
const MAX_BRAKING: f32 = 0.3;
/// The time in which a walker closes the gap to another that is making for the same goal.
const QUEUE_SECONDS: f32 = 0.3;

/// Another body, as one disc sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbor {
    pub id: u32,
    pub offset: Vector,
    /// The distance between the two bodies' edges. It is negative if they overlap.
    pub gap: f32,
}

/// How far beyond its own edge a walker looks.
#[inline]
pub(super) fn sight(disc: &Disc) -> f32 {
    (SIGHT_SECONDS * disc.speed).clamp(2.0 * disc.size.radius, MAX_SIGHT_RADII * disc.size.radius)
}

/// Eight neighbours as a structure of arrays, for SIMD.
#[derive(Clone, Copy, Debug, Default)]
struct Lanes {
    x: [f32; LANES],
    z: [f32; LANES],
    radius: [f32; LANES],
    velocity_x: [f32; LANES],
    velocity_z: [f32; LANES],
    intent_x: [f32; LANES],
    intent_z: [f32; LANES],
    veer: [f32; LANES],
    /// The disc's `advantage` over this neighbour, or 0 if the neighbour isn't walking and so won't
    /// sidestep.
    give: [f32; LANES],
}

/// The neighbours that a walker sees.
#[derive(Debug, Default)]
pub(super) struct Sighted {
    lanes: Vec<Lanes>,
    count: usize,
}

impl Sighted {
    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, own: &Body, other: &Body, offset: Vector) {
        let (group, lane) = (self.count / LANES, self.count % LANES);
        if group == self.lanes.len() {
            self.lanes.push(Lanes::default());
        }
        let it = &mut self.lanes[group];
        (it.x[lane], it.z[lane], it.radius[lane]) = (offset.x, offset.z, other.radius);
        (it.velocity_x[lane], it.velocity_z[lane]) = (other.velocity.x, other.velocity.z);
        (it.intent_x[lane], it.intent_z[lane], it.veer[lane]) =
            (other.intent.x, other.intent.z, other.veer);
        it.give[lane] = if other.role == Role::Walking { advantage(own, other) } else { 0.0 };
        self.count += 1;
    }
}

/// The factor on `own`'s weight against `other`: above 1 if `own` has right of way.
#[inline(always)]
pub(super) fn advantage(own: &Body, other: &Body) -> f32 {
    let rank = |it: &Body| {
        u128::from(it.role == Role::Walking) << 72
            | u128::from(it.claim) << 8
            | u128::from(it.priority)
    };
    let (own, other) = (rank(own), rank(other));
    if own == other {
        1.0
    } else if own > other {
        RANK_WEIGHT
    } else {
        1.0 / RANK_WEIGHT
    }
}

/// The avoidance terms, accumulated over a disc's neighbours for each SIMD lane.
struct Sums {
    oncoming: [f32; LANES],
    /// The count of oncoming bodies, and the summed nearness of those that will pass on the right.
    crowd: [f32; LANES],
    wrong_side: [f32; LANES],
    inherited_veer: [f32; LANES],
    /// The sidestep, forward and to the right.
    ahead: [f32; LANES],
    aside: [f32; LANES],
    /// The speeds that keep its distance behind a leader, and behind a rival for its goal.
    behind_leader: [f32; LANES],
    behind_rival: [f32; LANES],
}

#[inline(always)]
fn least(one: f32, other: f32) -> f32 {
    if one < other { one } else { other }
}

#[inline(always)]
fn most(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

#[inline(always)]
fn only_if(condition: bool, value: f32) -> f32 {
    if condition { value } else { 0.0 }
}

/// Adds eight neighbours to `sums`. It has no branches, so that it compiles to vector instructions.
/// Vectors are in the disc's frame, with `x` ahead and `z` to its right.
#[inline(always)]
fn add_up(
    sums: &mut Sums,
    (it, count): (&Lanes, u32),
    disc: &Disc,
    own: &Body,
    distance_left: f32,
) {
    let (speed, direction, sight) = (disc.preferred.length(), disc.preferred.unit(), sight(disc));
    let seen = |x: f32, z: f32| Vector {
        x: x * direction.x + z * direction.z,
        z: z * direction.x - x * direction.z,
    };
    let own_velocity = disc.preferred * PREFERRED_SHARE + own.velocity * (1.0 - PREFERRED_SHARE);
    let (own_velocity, own_intent) =
        (seen(own_velocity.x, own_velocity.z), seen(own.intent.x, own.intent.z));
    let (horizon, is_near_goal) =
        (least(HORIZON_SECONDS, distance_left / speed), distance_left < QUEUE_RADII * own.radius);
    for lane in 0..LANES {
        let (offset, intent) =
            (seen(it.x[lane], it.z[lane]), seen(it.intent_x[lane], it.intent_z[lane]));
        let (velocity, apart) =
            (seen(it.velocity_x[lane], it.velocity_z[lane]), own.radius + it.radius[lane]);
        let (gap, alignment, is_there) =
            (offset.length() - apart, own_intent.dot(intent), (lane as u32) < count);
        let is_ahead = is_there & (offset.x > 0.0) & (offset.x < distance_left);

        let closing = own_velocity - velocity;
        let time =
            most(least(offset.dot(closing) / most(closing.dot(closing), 1e-12), horizon), 0.0);
        let miss = offset - closing * time - Vector { x: 0.0, z: RIGHT_BIAS * apart };

        let is_oncoming = is_ahead & (alignment < ONCOMING_COSINE);
        let nearness = only_if(is_oncoming, most(least(1.0 - gap / sight, 1.0), 0.0));
        let is_on_right = miss.z > 0.0;
        sums.oncoming[lane] += only_if(!is_on_right, nearness)
            * most(least(ONCOMING_LANE - (offset.z / apart + 0.3).abs(), 1.0), 0.0);
        sums.crowd[lane] += only_if(is_oncoming, 1.0);
        sums.wrong_side[lane] += only_if(is_on_right, nearness);
        sums.inherited_veer[lane] =
            most(sums.inherited_veer[lane], only_if(is_ahead & (alignment > 0.5), it.veer[lane]));

        let (distance, weight) = (most(miss.length(), 1e-12), it.radius[lane] * it.radius[lane]);
        let share = if it.give[lane] > 0.0 {
            2.0 * weight / (weight + own.radius * own.radius * it.give[lane])
        } else {
            SOLE_EFFORT
        };
        let urgency = (1.0 - time / HORIZON_SECONDS) / ((time + REACTION_SECONDS) * distance)
            * if alignment > 0.5 { SAME_WAY_GAIN } else { GAIN };
        let is_threat = is_there & (time > 0.0) & (offset.x > -0.3 * apart);
        let push = only_if(is_threat, most(CLEARANCE * apart - distance, 0.0) * urgency * share);
        sums.ahead[lane] -= only_if(is_threat, miss.x * push);
        sums.aside[lane] -= only_if(is_threat, miss.z * push);

        let leads = is_ahead
            & (alignment > SAME_WAY_COSINE)
            & (offset.dot(own_intent + intent) > 0.0)
            & (offset.z.abs() < LEADER_LANE * apart);
        let room = offset.x - most(apart * apart - offset.z * offset.z, 0.0).sqrt();
        let allowed = room / HEADWAY_SECONDS + LEADER_SHARE * most(velocity.x, 0.0);
        sums.behind_leader[lane] =
            least(sums.behind_leader[lane], if leads { allowed } else { speed });

        // Discs that head for one spot yield to the nearest, or they would all circle it.
        let to_goal = Vector { x: distance_left - offset.x, z: -offset.z };
        let is_rival = is_near_goal
            & is_there
            & (it.give[lane] > 0.0)
            & (to_goal.length() < distance_left)
            & (intent.dot(to_goal) > 0.9 * to_goal.length());
        let allowed = (gap - 0.1 * apart) / QUEUE_SECONDS + LEADER_SHARE * most(velocity.x, 0.0);
        sums.behind_rival[lane] =
            least(sums.behind_rival[lane], if is_rival { allowed } else { speed });
    }
}

pub(super) fn swerve(disc: &Disc, own: &Body, sighted: &Sighted) -> Swerve {
    let (speed, direction) = (disc.preferred.length(), disc.preferred.unit());
    if sighted.count == 0 || speed < 1e-3 * disc.speed {
        return Swerve::default();
    }
    let distance_left = match disc.course.beyond {
        Beyond::End | Beyond::Link => Vector::between(disc.position, disc.course.aim).length(),
        Beyond::Straight | Beyond::Bend => 1e3 * disc.speed,
    };
    let (
        [oncoming, crowd, wrong_side, inherited_veer, ahead, aside],
        [behind_leader, behind_rival],
    ) = ([[0.0; LANES]; 6], [[speed; LANES]; 2]);
    let mut sums = Sums {
        oncoming,
        crowd,
        wrong_side,
        inherited_veer,
        ahead,
        aside,
        behind_leader,
        behind_rival,
    };
    with_avx2(
        #[inline(always)]
        || {
            for (lanes, first) in sighted.lanes.iter().zip((0..sighted.count).step_by(LANES)) {
                add_up(
                    &mut sums,
                    (lanes, (sighted.count - first) as u32),
                    disc,
                    own,
                    distance_left,
                );
            }
        },
    );
    let total = |lanes: [f32; LANES]| lanes.iter().sum::<f32>();
    // A disc passes a whole crowd on the right. A lone pair keeps whichever sides it is on.
    let wrong_side =
        only_if(total(sums.crowd) >= CROWD_SIZE, WRONG_SIDE_SHARE * total(sums.wrong_side));
    let veer = MAX_VEER * least(total(sums.oncoming) + wrong_side, 1.0);
    let sidestep = direction.turned(BACKWARD_SHARE * total(sums.ahead), total(sums.aside));
    let [behind_leader, behind_rival] =
        [sums.behind_leader, sums.behind_rival].map(|it| it.into_iter().fold(speed, least) / speed);
    let fading = least(distance_left / (3.0 * own.radius), 1.0);
    Swerve {
        veer: most(veer, COPIED_VEER * sums.inherited_veer.into_iter().fold(0.0, most)) * fading,
        sidestep: sidestep.at_most(MAX_SIDESTEP * speed * fading),
        braking: 1.0 - most(least(most(behind_leader, 1.0 - MAX_BRAKING), behind_rival), 0.0),
    }
}

/// The preferred velocity as a swerve changes it. It is never faster.
#[inline]
pub(super) fn apply(Swerve { veer, sidestep, braking }: Swerve, preferred: Vector) -> Vector {
    let turned = preferred.turned((1.0 - veer * veer).max(0.0).sqrt(), veer);
    (turned * (1.0 - braking) + sidestep).at_most(preferred.length())
}
