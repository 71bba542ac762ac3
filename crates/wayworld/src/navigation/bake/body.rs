//! The size and reach of the walkers that a world is baked for.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::setters::{getters, setters};
use crate::base::space::Lattice;
use crate::level::terrain::TerrainInfo;
use crate::{Error, Result};

/// The tallest chunk, in height steps. It keeps a region's floors and margins inside `i32`.
pub(super) const MAX_CHUNK_HEIGHT: f64 = (1 << 22) as f64;
pub(super) const MAX_RADIUS_CELLS: f64 = 16.0;
const MAX_JUMP_CELLS: f64 = 64.0;
pub(super) const HUMAN_RADIUS: f64 = 0.3;
/// Tolerance for rounding error in a quotient such as 0.3 / 0.1.
const SLACK: f64 = 1e-6;

/// One of the bodies that a world was baked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BodyId(pub(crate) u8);

impl BodyId {
    /// The body at this position among a world's. It is checked when used.
    pub const fn from_index(index: u8) -> Self {
        Self(index)
    }

    /// The body's position among the world's bodies. The default is the first.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The size and abilities of one kind of character, in world units. Recast calls this an agent.
///
/// Start from [`new`](Self::new), and set what differs. Each body has its own nodes and steps, so it
/// adds to a world's baking time and memory.
///
/// The height is rounded up to the level's height step, and the climb and drop are rounded down. A
/// height step is one voxel, or 1/16 of one on a mesh or in Minecraft, or 1/256 on a heightmap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    name: Cow<'static, str>,
    height: f64,
    radius: f64,
    climb: f64,
    drop: f64,
    slope: f64,
    #[serde(skip_serializing_if = "is_unset")]
    jump: f64,
    #[serde(skip_serializing_if = "is_unset")]
    jump_height: f64,
    #[serde(skip_serializing_if = "is_unset")]
    ladders: bool,
    #[serde(skip_serializing_if = "is_unset")]
    wade: f64,
    #[serde(skip_serializing_if = "is_unset")]
    swim: bool,
    #[serde(skip_serializing_if = "is_unset")]
    four_way: bool,
    #[serde(skip)]
    unchosen: Unchosen,
}

/// The sizes that the game has not set, and that the bake chooses to suit the level. They play no
/// part in comparing bodies, and are not serialized.
#[derive(Clone, Copy, Debug, Default)]
struct Unchosen {
    height: bool,
    radius: bool,
    climb: bool,
    drop: bool,
    slope: bool,
}

impl Unchosen {
    const NONE: Self =
        Self { height: false, radius: false, climb: false, drop: false, slope: false };
    const ALL: Self = Self { height: true, radius: true, climb: true, drop: true, slope: true };
}

impl PartialEq for Unchosen {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for Body {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Body {
    pub(super) const DEFAULT: Self = Self {
        name: Cow::Borrowed("default"),
        height: 2.0,
        radius: 0.0,
        climb: 1.0,
        drop: 3.0,
        slope: 90.0,
        jump: 0.0,
        jump_height: 0.0,
        ladders: false,
        wade: 0.0,
        swim: false,
        four_way: false,
        unchosen: Unchosen::NONE,
    };

    /// A body of height 2 and radius 0 that climbs 1, drops 3 and stands on any slope. Each of those
    /// that you don't set adapts to the level as it is baked.
    ///
    /// On a mesh they are a [human's](Self::human). On a heightmap whose pixels are more than 1 apart,
    /// the body climbs that distance, so that it still walks up 45°. Serde stores the plain figures.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into().into(), unchosen: Unchosen::ALL, ..Self::DEFAULT }
    }

    /// Chooses the sizes that the game has not set, to suit the level.
    pub(super) fn suit(&mut self, level: &TerrainInfo) {
        let Unchosen { height, radius, climb, drop, slope } = self.unchosen;
        let mut usual = if level.is_mesh() { Self::human("") } else { Self::DEFAULT };
        if level.is_smooth() && !level.is_mesh() {
            // A climb must be less than the height.
            let most = if height { f64::MAX } else { 0.9 * self.height };
            usual.climb = level.voxel_size().min(most).max(usual.climb);
            usual.drop = usual.drop.max(usual.climb);
            if climb {
                usual.height = usual.height.max(usual.climb + 1.0);
            }
        }
        for (is_unchosen, own, usual) in [
            (height, &mut self.height, usual.height),
            (radius, &mut self.radius, usual.radius),
            (climb, &mut self.climb, usual.climb),
            (drop, &mut self.drop, usual.drop),
            (slope, &mut self.slope, usual.slope),
        ] {
            if is_unchosen {
                *own = usual;
            }
        }
    }

    /// A human in metres: height 1.8, radius 0.3, climb 0.45, drop 1 and slope 45°.
    pub fn human(name: impl Into<String>) -> Self {
        Self {
            name: name.into().into(),
            height: 1.8,
            radius: HUMAN_RADIUS,
            climb: 0.45,
            drop: 1.0,
            slope: 45.0,
            ..Self::DEFAULT
        }
    }

    /// Minecraft's player, in blocks: height 1.8, radius 0.3, climb 0.6 and drop 3. It jumps on to
    /// ledges of 1.25, takes ladders, and wades in water one block deep.
    pub fn player(name: impl Into<String>) -> Self {
        let walker = Self { climb: 0.6, drop: 3.0, slope: 90.0, ..Self::human(name) };
        Self { jump_height: 1.25, ladders: true, wade: 1.0, ..walker }
    }

    /// The body that suits a level: a [human](Self::human) on a mesh, a [player](Self::player) in a
    /// world of blocks, and otherwise [the plain one](Self::new).
    pub fn for_level(name: impl Into<String>, level: &TerrainInfo) -> Self {
        let is_player = level.is_blocky() && !level.is_mesh();
        let mut body = if is_player { Self::player(name) } else { Self::new(name) };
        body.suit(level);
        body
    }

    /// Sets the room that it needs above a floor.
    #[must_use]
    pub fn with_height(self, height: f64) -> Self {
        Self { height, unchosen: Unchosen { height: false, ..self.unchosen }, ..self }
    }

    /// Sets how far it keeps from walls and ledges, up to 16 cells.
    #[must_use]
    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius, unchosen: Unchosen { radius: false, ..self.unchosen }, ..self }
    }

    /// Sets the highest step that it walks up. This must be less than its height.
    #[must_use]
    pub fn with_climb(self, climb: f64) -> Self {
        Self { climb, unchosen: Unchosen { climb: false, ..self.unchosen }, ..self }
    }

    /// Sets the highest ledge that it steps off. A drop of more than its climb is one-way.
    #[must_use]
    pub fn with_drop(self, drop: f64) -> Self {
        Self { drop, unchosen: Unchosen { drop: false, ..self.unchosen }, ..self }
    }

    /// Sets the steepest surface that it stands on, in whole degrees. A voxel's top is flat.
    #[must_use]
    pub fn with_slope(self, slope: f64) -> Self {
        Self { slope, unchosen: Unchosen { slope: false, ..self.unchosen }, ..self }
    }

    setters! {
        /// Sets the widest gap that it jumps across, from edge to edge, up to 64 cells. The default
        /// is 0. The surface of water counts as a gap.
        ///
        /// A jump starts at the edge of a floor and follows one of the lattice's directions. It can
        /// rise by the [jump height](Self::with_jump_height) or the climb, and can be taken back
        /// down. Across a gap it can also fall as far as the body drops, in one direction only.
        ///
        /// The whole body must clear a box around the arc: straight up from the lower end, then
        /// level above the higher edge, with a quarter of the gap as extra headroom. On a mesh a
        /// solid fills every cell that it touches, so a tight fit may be refused.
        ///
        /// Of several jumps that connect the same areas, the bake keeps one about every 8 cells or
        /// 12 radii, whichever is more. It keeps none where walking around is about as short.
        ///
        /// A jump or a ladder costs twice the sum of its length and height in cells, plus the
        /// profile's cost for that height. A door, an obstacle or a prop anywhere on its way can
        /// close it, and no replacement is then looked for. A block closes only its ends. To choose
        /// the cost or the time yourself, add a [`Link`](crate::graph::Link).
        with_jump(jump: f64);
        /// Sets the highest ledge that it jumps up on to, across a gap or not. The default is 0.
        ///
        /// In a [world of blocks](TerrainInfo::with_blocky) it jumps anywhere along a ledge that is
        /// lower than itself, at the cost and pace of a step, and not by a link.
        with_jump_height(jump_height: f64);
        /// Sets whether it climbs [climbable](crate::terrain::Material::with_climbable) materials
        /// and [obstacles](crate::graph::Obstacle::with_climbable).
        ///
        /// The body climbs inside the ladder or in front of it, and needs a clear shaft. It gets on
        /// and off at every floor beside that shaft, from three quarters of its height below the
        /// ladder to one step above it. On a mesh, a ladder may lean, and its rails may rise above
        /// the landing. Two floors of one ladder may be at most a region's height apart. Ladders
        /// cost and close as [jumps](Self::with_jump) do.
        with_ladders(ladders: bool);
        /// Sets the deepest water that it wades through, on the terrain kind `wading`. It must be
        /// less than the height. The default is 0.
        ///
        /// Water is any solid material whose terrain kind is on
        /// [`Layers::WATER`](crate::space::Layers::WATER) alone. On a tile map it is one unit deep,
        /// and the body stays at the surface. By default, wading costs 2 and is at 0.6 of the
        /// agent's speed.
        ///
        /// The body enters and leaves water by steps and drops. If a bank is too high for a step
        /// but no more than its climb above the surface, it jumps out.
        with_wade(wade: f64);
        /// Sets whether it swims in deeper water, on the terrain kind `swimming`.
        ///
        /// It floats with its feet at its [wading depth](Self::with_wade) below the surface, and
        /// never dives. By default, swimming costs 4 and is at 0.4 of the agent's speed.
        with_swim(swim: bool);
        /// Sets whether it avoids diagonal steps, and so moves in four directions on squares and
        /// six on hexagons. It then jumps only in those directions, and its paths and waypoints
        /// keep every turn of the route. Its agents step rather than steer by default, however wide
        /// they are.
        with_four_way(four_way: bool);
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    getters! {
        /// The room that it needs above a floor.
        height() -> f64;
        /// How far it keeps from walls and ledges.
        radius() -> f64;
        /// The most that a short step may rise.
        climb() -> f64;
        /// The most that a short step may fall.
        drop() -> f64;
        /// The steepest surface that it stands on, in degrees.
        slope() -> f64;
        /// The widest gap that it jumps across.
        jump() -> f64;
        /// The highest ledge that it jumps up on to.
        jump_height() -> f64;
        /// Whether it climbs ladders.
        ladders() -> bool;
        /// The deepest water that it wades through.
        wade() -> f64;
        /// Whether it swims.
        swim() -> bool;
        /// Whether it takes only short steps.
        four_way() -> bool;
    }

    /// Checks the body, and converts it to the units of a level.
    pub(super) fn fit(&self, lattice: Lattice, cell: f64, terrain: &TerrainInfo) -> Result<Fit> {
        let Self { height, radius, climb, drop, slope, jump, jump_height, wade, .. } = *self;
        let step = terrain.height_step();
        let tallest = MAX_CHUNK_HEIGHT / 2.0 * step;
        within("height", height, step * SLACK * 2.0, tallest)?;
        within("radius", radius, 0.0, MAX_RADIUS_CELLS * cell)?;
        within("climb", climb, 0.0, tallest)?;
        within("drop", drop, 0.0, tallest)?;
        within("slope", slope, 0.0, 90.0)?;
        within("jump", jump, 0.0, MAX_JUMP_CELLS * cell)?;
        within("jump height", jump_height, 0.0, tallest)?;
        within("wade", wade, 0.0, tallest)?;
        let whole_steps = |units: f64| (units / step + SLACK).floor() as i32;
        let (height_steps, step_up) = ((height / step - SLACK).ceil() as i32, whole_steps(climb));
        let ledge =
            if terrain.is_blocky() { whole_steps(jump_height).min(height_steps - 1) } else { 0 };
        let fit = Fit {
            height: height_steps,
            climb: step_up.max(ledge),
            step_up,
            stair: if terrain.palette().has_stairs() { step_up } else { 0 },
            drop: whole_steps(drop).max(if ledge > step_up { ledge } else { 0 }),
            slope: slope as u8,
            radius: radius / cell,
            width: match radius / cell {
                0.0 => Width::Point,
                cells if cells > 0.5 || terrain.is_mesh() => Width::Wide,
                _ if lattice == Lattice::Hex && !terrain.is_tiled() => Width::Narrow,
                _ => Width::Point,
            },
            jump: jump / cell,
            jump_height: whole_steps(jump_height),
            climbs_ladders: self.ladders,
            wade: whole_steps(wade),
            swims: self.swim,
            is_four_way: self.four_way,
        };
        for (name, units, steps) in [("climb", climb, fit.climb), ("wade", wade, fit.wade)] {
            if units >= height || steps >= fit.height {
                let message = format!("{name} ({units}) must be less than height ({height})");
                return Err(Error::invalid(message));
            }
        }
        Ok(fit)
    }
}

/// A [`Body`] in the units of one level. Heights are in height steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub height: i32,
    /// The most that a short step rises. In a world of blocks this includes jumping up a ledge.
    pub climb: i32,
    /// The highest step that the body walks up without a jump.
    pub step_up: i32,
    /// The extra rise, on top of `climb`, that a step gains from a stair's tread.
    pub stair: i32,
    pub drop: i32,
    /// In degrees.
    pub slope: u8,
    /// In cells.
    pub radius: f64,
    pub width: Width,
    /// In cells.
    pub jump: f64,
    pub jump_height: i32,
    pub climbs_ladders: bool,
    pub wade: i32,
    pub swims: bool,
    pub is_four_way: bool,
}

/// How much a body's radius affects the bake of one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    /// The radius is ignored: the body fits at the centre of every cell that has a floor.
    Point,
    /// The body fits on every voxel, but the centre of a hexagon may be too near the voxel's side.
    Narrow,
    /// The radius decides which nodes and steps exist.
    Wide,
}

impl Fit {
    /// The greatest rise or fall of one long step, in height steps.
    pub(crate) fn reach(&self) -> i32 {
        2 * (self.climb + self.stair).max(self.drop)
    }

    pub(super) fn jumps(&self) -> bool {
        self.jump > 0.0 || self.jump_height > self.climb
    }

    pub(crate) fn enters_water(&self) -> bool {
        self.wade > 0 || self.swims
    }

    /// Whether the bake looks for links for this body. A body that enters water needs them to jump
    /// out at banks that are too high for a step.
    #[inline]
    pub(crate) fn has_links(&self) -> bool {
        self.jumps() || self.climbs_ladders || self.enters_water()
    }
}

/// Refuses a setting that is out of range.
pub(super) fn within(name: &str, value: f64, min: f64, max: f64) -> Result<()> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}; here it must be from {min} to {max}")))
}
