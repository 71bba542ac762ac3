//! The bodies that a world is baked for.

use wayworld::bake::Body;
use wayworld::terrain::TerrainInfo;

use super::level::WwLevel;
use crate::boundary::*;

/// The size and reach of a walker, in world units. Each number is -1 by default, which takes that
/// of the level's own body: see `ww_level_body`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBody {
    pub size: u32,
    /// The room that it needs above a floor.
    pub height: f64,
    /// The room that it needs around a node's centre.
    pub radius: f64,
    /// The most that a short step may rise.
    pub climb: f64,
    /// The most that a short step may fall.
    pub drop: f64,
    /// The steepest surface that it stands on, in degrees.
    pub slope: f64,
    /// The widest gap that it jumps, from lip to lip.
    pub jump: f64,
    /// The highest that it jumps up. It steps up as high as `climb` in any case.
    pub jump_height: f64,
    /// The deepest water that it wades through.
    pub wade: f64,
    /// Whether it swims in deeper water.
    pub swim: bool,
    /// Whether it climbs materials and obstacles that are climbable.
    pub ladders: bool,
    /// Whether it takes only short steps, and no diagonals.
    pub four_way: bool,
}

impl From<Body> for WwBody {
    fn from(body: Body) -> Self {
        Self {
            size: size_of::<Self>() as u32,
            height: body.height(),
            radius: body.radius(),
            climb: body.climb(),
            drop: body.drop(),
            slope: body.slope(),
            jump: body.jump(),
            jump_height: body.jump_height(),
            wade: body.wade(),
            swim: body.swim(),
            ladders: body.ladders(),
            four_way: body.four_way(),
        }
    }
}

/// Stands for a number of the level's own body.
const LEVELS_OWN: f64 = -1.0;

impl Default for WwBody {
    fn default() -> Self {
        Self {
            height: LEVELS_OWN,
            radius: LEVELS_OWN,
            climb: LEVELS_OWN,
            drop: LEVELS_OWN,
            slope: LEVELS_OWN,
            jump: LEVELS_OWN,
            jump_height: LEVELS_OWN,
            wade: LEVELS_OWN,
            ..Body::default().into()
        }
    }
}

impl WwBody {
    pub(super) fn for_level(self, name: &str, level: &TerrainInfo) -> Body {
        let given = |number: f64| (number != LEVELS_OWN).then_some(number);
        Body::for_level(name, level)
            .maybe(given(self.height), Body::with_height)
            .maybe(given(self.radius), Body::with_radius)
            .maybe(given(self.climb), Body::with_climb)
            .maybe(given(self.drop), Body::with_drop)
            .maybe(given(self.slope), Body::with_slope)
            .maybe(given(self.jump), Body::with_jump)
            .maybe(given(self.jump_height), Body::with_jump_height)
            .maybe(given(self.wade), Body::with_wade)
            .with_swim(self.swim)
            .with_ladders(self.ladders)
            .with_four_way(self.four_way)
    }
}

/// Gives a `WwBody` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_body_init(defaults: *mut WwBody, size: usize) {
    init(defaults, size);
}

/// The body that it is baked for by default. On a mesh or a scene that is a human of height 1.8,
/// radius 0.3, climb 0.45, drop 1 and slope 45, and in Minecraft the player. Elsewhere it has height 2,
/// radius 0, climb 1 and drop 3, and stands on any slope.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_body(level: WwLevel, body: *mut WwBody, size: usize) -> WwStatus {
    level.read(|level| {
        let suited = WwBody::from(Body::for_level("", level.terrain().info()));
        put_sized(body, size, WwBody { size: size as u32, ..suited })
    })
}
