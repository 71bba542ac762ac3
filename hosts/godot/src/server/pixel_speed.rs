//! Keeps 2D agents at their speeds in pixels.
//!
//! The world's speeds are in tiles. Where tiles are drawn squashed, as isometric ones are, the
//! pixels in a tile depend on the heading.

use wayworld::crowd::Order;
use wayworld::space::Place;

use super::session::{Session, agent_id};
use crate::convert::report;
use crate::space::{Space, vector_of};

/// A speed that is off by less than this share stands.
const TOLERANCE: f64 = 0.02;
/// An agent under this share of its speed is starting, turning or squeezing by.
const CRUISING_SHARE: f64 = 0.8;

pub(super) struct PixelSpeed {
    per_second: f64,
    /// The tile on which the agent last changed its speed.
    changed_at: Option<Place>,
}

impl PixelSpeed {
    pub(super) fn new(per_second: f64) -> Self {
        Self { per_second, changed_at: None }
    }
}

impl Session {
    /// Before a tick, fits each agent's speed to its heading. A new speed makes an agent choose its
    /// course afresh, which would stall it at a tight corner. So it gets one only while it cruises,
    /// and at most once on a tile.
    pub(super) fn keep_speeds(&mut self, space: &Space) {
        let Self { pixel_speeds, world, .. } = self;
        pixel_speeds.retain(|&handle, wanted| {
            let Ok(agent) = world.crowd().agent(agent_id(handle)) else { return false };
            let (velocity, place) = (vector_of(agent.velocity()), Some(agent.place()));
            let is_cruising = f64::from(velocity.length()) >= CRUISING_SHARE * agent.speed();
            if is_cruising && wanted.changed_at != place {
                let pixels_in_tile =
                    (space.to_global.basis * velocity).length() / velocity.length();
                let tiles = wanted.per_second / f64::from(pixels_in_tile);
                if (tiles / agent.speed() - 1.0).abs() > TOLERANCE {
                    wanted.changed_at = place;
                    report(world.order(agent_id(handle), Order::SetSpeed(tiles)));
                }
            }
            true
        });
    }
}
