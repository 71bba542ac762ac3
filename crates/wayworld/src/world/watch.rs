//! Cameras, players and points of focus: what a world is loaded around, besides its agents.

use serde::{Deserialize, Serialize};

use crate::base::space::Mark;
use crate::visibility::Camera;

/// A camera, a player or a point of focus in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WatcherId {
    pub(super) serial: u64,
    #[serde(skip)]
    pub(super) mark: Mark,
}

impl WatcherId {
    /// The id as a number, for other languages.
    pub const fn to_bits(self) -> u64 {
        self.serial
    }

    /// The inverse of [`to_bits`](Self::to_bits). The result is tied to no world, so using it in
    /// the wrong one is not detected.
    pub const fn from_bits(bits: u64) -> Self {
        Self { serial: bits, mark: Mark::NONE }
    }
}

/// What a world is to load around, and whether to cull for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "a boxed camera could not be copied")]
pub enum Watch {
    /// It has a draw set. Voxel chunks, props, map tiles and regions are loaded around it.
    Camera(Camera),
    /// A camera that is yet to be placed. The ground at this voxel column `[x, z]` is loaded
    /// before all else, and [`Event::GroundFound`](super::Event::GroundFound) says where it is.
    Ground([i32; 2]),
    /// Only regions are loaded: those within this many world units of a point.
    Focus([f64; 3], u32),
    /// Only regions are loaded: those within the interest's radius for a player, around a point in
    /// world units.
    Player([f64; 3]),
}
