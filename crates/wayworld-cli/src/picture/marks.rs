//! What is drawn over a level, and how a view of the level places it.

use wayworld::Result;

/// The most pixels that a level takes along a picture's long side.
pub(super) const LONG_SIDE: usize = 1600;

/// A route in world units, at the height of its floors.
#[derive(Clone, Debug, Default)]
pub(crate) struct RouteLine {
    /// The middle of every node, from the start to the goal.
    pub(crate) nodes: Vec<[f64; 3]>,
    /// The any-angle waypoints, if they are to be drawn too.
    pub(crate) waypoints: Vec<[f64; 3]>,
}

/// An agent or a prop, in world units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dot {
    pub(crate) position: [f64; 3],
    /// In pixels.
    pub(crate) radius: f32,
    pub(crate) color: [u8; 3],
}

/// Maps the world to a picture.
pub(super) trait Projection {
    /// The pixel at a position in world units.
    fn project(&self, position: [f64; 3]) -> [f32; 2];

    /// Whether the level hides someone who stands at a position.
    fn hides(&mut self, position: [f64; 3]) -> Result<bool>;
}
