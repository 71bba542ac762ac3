//! Bends a disc's velocity to the walls near it.

use crate::crowd::discs::{Disc, Vector, Walls};

/// The gap that a walker likes to keep from walls, as a share of its radius.
const COMFORT_RADII: f32 = 0.22;
/// About how long a walker takes to drift out to that gap.
const COMFORT_SECONDS: f32 = 0.4;
/// A disc slides along a wall at full speed if at least this fraction of its speed is left after
/// clipping.
const FULL_SLIDE: f32 = 0.3;
/// Static friction: a disc stands still if walls leave it less than this share of the velocity that
/// the game asks for.
const STICKING: f32 = 0.27;

/// A disc may close this share of its gap to a wall in a step.
const CLOSING_SHARE: f32 = 0.7;
/// Twice the share of its acceleration with which a disc plans to brake for a wall, as in v² = 2ad.
const BRAKING: f32 = 1.5;

/// Takes out of a velocity what approaches a wall faster than `limit` allows for its gap.
#[inline]
fn clip(walls: &Walls, mut velocity: Vector, limit: impl Fn(f32) -> f32) -> Vector {
    // Two rounds, since in a corner clipping against one wall can undo the other.
    for wall in walls.iter().chain(walls.iter()) {
        let excess = -velocity.dot(wall.normal) - limit(wall.gap.max(0.0));
        velocity += wall.normal * excess.max(0.0);
    }
    velocity
}

/// The nearest velocity that doesn't take a disc through a wall.
#[inline]
pub(super) fn constrain(walls: &Walls, velocity: Vector, seconds: f32) -> Vector {
    clip(walls, velocity, |gap| CLOSING_SHARE * gap / seconds)
}

/// The part of a velocity that the disc could keep, and still stop short of each wall.
#[inline]
pub(super) fn slide(disc: &Disc, velocity: Vector) -> Vector {
    clip(&disc.walls(), velocity, |gap| (BRAKING * disc.acceleration * gap).sqrt())
}

/// The same for a velocity that the game asks for. Friction holds a disc that presses nearly square
/// against a wall or into a corner, where it would otherwise tremble.
pub(super) fn slide_with_friction(disc: &Disc, velocity: Vector) -> Vector {
    let slid = slide(disc, velocity);
    let kept = slid.length() / velocity.length().max(1e-20);
    slid * ((kept - STICKING) / STICKING).clamp(0.0, 1.0)
}

/// Turns a walker's velocity along the walls and a little away from them, at the same speed if they
/// are not square in its way.
#[inline]
pub(super) fn steer_along(disc: &Disc, velocity: Vector) -> Vector {
    let (walls, speed) = (disc.walls(), velocity.length());
    if walls.iter().next().is_none() || speed == 0.0 {
        return velocity;
    }
    let comfort = COMFORT_RADII * disc.size.radius;
    let slid = clip(&walls, velocity, |gap| {
        (BRAKING * disc.acceleration * (gap - 0.5 * comfort).max(0.0)).sqrt()
    });
    let mut eased = slid;
    for wall in walls.iter() {
        eased +=
            wall.normal * ((comfort - wall.gap).max(0.0) / COMFORT_SECONDS * speed / disc.speed);
    }
    eased.unit() * speed.min(slid.length() / FULL_SLIDE)
}
