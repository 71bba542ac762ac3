//! The bodies that a world is baked for.

use wayworld::bake::Body;

use super::level::WwLevel;
use crate::boundary::*;

/// The size and reach of a walker, in world units. The defaults suit voxels. `ww_level_body` gives
/// those that suit a level, such as a human in metres on a mesh.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBody {
    pub size: u32,
    /// The room that it needs above a floor: 2 by default.
    pub height: f64,
    /// The room that it needs around a node's centre: 0 by default.
    pub radius: f64,
    /// The most that a short step may rise: 1 by default.
    pub climb: f64,
    /// The most that a short step may fall: 3 by default.
    pub drop: f64,
    /// The steepest surface that it stands on, in degrees: any by default.
    pub slope: f64,
    /// The widest gap that it jumps, from lip to lip: none by default.
    pub jump: f64,
    /// The highest that it jumps up: no more than `climb` by default.
    pub jump_height: f64,
    /// The deepest water that it wades through: none by default.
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

impl Default for WwBody {
    fn default() -> Self {
        Body::default().into()
    }
}

impl WwBody {
    pub(super) fn named(self, name: &str) -> Body {
        Body::new(name)
            .with_height(self.height)
            .with_radius(self.radius)
            .with_climb(self.climb)
            .with_drop(self.drop)
            .with_slope(self.slope)
            .with_jump(self.jump)
            .with_jump_height(self.jump_height)
            .with_wade(self.wade)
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

/// The body that it is baked for by default, to start one's own from: on a mesh or a scene a human
/// of height 1.8, radius 0.3, climb 0.45, drop 1 and slope 45, and in Minecraft the player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_body(level: WwLevel, body: *mut WwBody, size: usize) -> WwStatus {
    level.read(|level| {
        let suited = WwBody::from(Body::for_level("", level.terrain().info()));
        put_sized(body, size, WwBody { size: size as u32, ..suited })
    })
}
