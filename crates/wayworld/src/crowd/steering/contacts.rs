//! Keeps discs from overlapping, whatever velocities they have chosen.
//!
//! Two discs may close only part of their gap in one step. A few rounds of Jacobi iteration spread
//! the corrections through a crowd: each round reads the velocities of the one before, so the order
//! of the discs changes nothing.

use std::ops::Range;

use super::avoidance::{Neighbor, advantage};
use super::step::MAX_PUSHED_SPEED;
use super::walls;
use crate::crowd::discs::{Body, Disc, Role, Vector, Walls};

pub(super) const ROUNDS: usize = 8;
/// A pair may close its gap at the speed that would take this long.
const CLOSING_SECONDS: f32 = 0.17;
/// An overlap of this share of two discs' radii is left alone, so that a crowd comes to rest.
const SLOP: f32 = 0.005;
/// Idle discs aim to part by this fraction of their summed radii, as they stop a little short.
const IDLE_GAP: f32 = 0.03;

/// The disc in front counts as `LEAD_WEIGHT` times heavier, while the two overlap by less than
/// `SLIGHT_OVERLAP` of their summed radii.
const LEAD_WEIGHT: f32 = 3.0;
const SLIGHT_OVERLAP: f32 = 0.04;
/// A disc's summed correction is divided by this times its summed shares, so that several contacts
/// don't overshoot.
const DAMPING: f32 = 0.9;

#[derive(Clone, Copy, Debug)]
struct Contact {
    other: u32,
    /// Towards the other.
    normal: Vector,
    max_closing: f32,
    share: f32,
}

#[derive(Debug)]
struct Touching {
    index: u32,
    contacts: Range<usize>,
    walls: Walls,
    max_speed: f32,
}

/// The contacts of a batch of discs.
#[derive(Debug, Default)]
pub(super) struct Contacts {
    contacts: Vec<Contact>,
    touching: Vec<Touching>,
}

/// The speed at which two bodies may approach each other. It is negative if they must part.
#[inline]
pub(super) fn max_closing(own: &Body, other: &Body, gap: f32, seconds: f32) -> f32 {
    let are_idle =
        own.role == Role::Idle && !own.is_home && matches!(other.role, Role::Idle | Role::Asleep);
    let gap = if are_idle { gap - IDLE_GAP * (own.radius + other.radius) } else { gap };
    let gap = if gap < 0.0 { (gap + SLOP * (own.radius + other.radius)).min(0.0) } else { gap };
    gap / CLOSING_SECONDS.max(seconds)
}

/// The share of a correction that `own` takes. The larger body moves less, and so does the one with
/// right of way. Of two that go the same way, the one in front moves less, so that a crowd's push
/// doesn't build up at its head and a clog at a door breaks up.
#[inline]
fn share(own: &Body, other: &Body, offset: Vector, gap: f32) -> f32 {
    let mut advantage = advantage(own, other);
    // Unequal shares of a deep overlap would drive the pair along, and into others.
    let is_slight = gap > -SLIGHT_OVERLAP * (own.radius + other.radius);
    if advantage == 1.0 && is_slight && own.intent.dot(other.intent) > 0.0 {
        let is_behind = offset.dot(own.intent + other.intent) > 0.0;
        advantage = if is_behind { 1.0 / LEAD_WEIGHT } else { LEAD_WEIGHT };
    }
    let (own, other) = (own.radius * own.radius * advantage, other.radius * other.radius);
    other / (own + other)
}

impl Contacts {
    pub(super) fn clear(&mut self) {
        self.contacts.clear();
        self.touching.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.contacts.len()
    }

    /// Lists the contacts of a disc that means to move at `velocity`, and the sleepers that it
    /// pushes.
    #[inline]
    pub(super) fn add(
        &mut self,
        (disc, index, velocity): (&Disc, u32, Vector),
        neighbors: &[Neighbor],
        bodies: &[Body],
        seconds: f32,
        woken: &mut Vec<u32>,
    ) {
        let (own, first) = (&bodies[index as usize], self.contacts.len());
        for &Neighbor { id, offset, gap } in neighbors {
            let other = &bodies[id as usize];
            if gap >= own.reach - own.radius + other.reach - other.radius {
                continue;
            }
            // Two on one spot part along X.
            let normal = match offset {
                Vector::ZERO => Vector { x: if id > index { 1.0 } else { -1.0 }, z: 0.0 },
                _ => offset * (1.0 / (gap + own.radius + other.radius).max(1e-20)),
            };
            let max_closing = max_closing(own, other, gap, seconds).max(-0.5 * disc.speed);
            // A returning disc never pushes another off its goal, or the two would never rest.
            let spares =
                |mover: &Body, other: &Body| mover.role == Role::Returning && other.is_home;
            let is_immovable =
                matches!(other.role, Role::Asleep | Role::Fixed) || spares(own, other);
            let may_wake = other.role == Role::Asleep && !spares(own, other);
            if spares(other, own) {
                continue;
            }
            let is_pushed = velocity.dot(normal) > max_closing.max(0.0) + 0.01 * disc.speed;
            if may_wake && (is_pushed || gap < -2.0 * SLIGHT_OVERLAP * (own.radius + other.radius))
            {
                woken.push(id);
            }
            let share = if is_immovable { 1.0 } else { share(own, other, offset, gap) };
            self.contacts.push(Contact { other: id, normal, max_closing, share });
        }
        if self.contacts.len() > first {
            let max_speed = MAX_PUSHED_SPEED * disc.speed;
            let contacts = first..self.contacts.len();
            self.touching.push(Touching { index, contacts, walls: disc.walls(), max_speed });
        }
    }

    /// One Jacobi round. `old` has every body's velocity, and `new` receives those of the batch
    /// that starts at `first`.
    pub(super) fn relax(&self, old: &[Vector], (first, new): (u32, &mut [Vector]), seconds: f32) {
        for Touching { index, contacts, walls, max_speed } in &self.touching {
            let (own, mut correction, mut count) = (old[*index as usize], Vector::ZERO, 0.0_f32);
            for contact in &self.contacts[contacts.clone()] {
                let closing = (own - old[contact.other as usize]).dot(contact.normal);
                let excess = (closing - contact.max_closing).max(0.0);
                correction += contact.normal * (-excess * contact.share);
                count += if excess > 0.0 { contact.share } else { 0.0 };
            }
            let relaxed = own + correction * (1.0 / (count * DAMPING).max(1.0));
            new[(index - first) as usize] =
                walls::constrain(walls, relaxed.at_most(*max_speed), seconds);
        }
    }
}
