//! One bake option.

use wayworld::Result;
use wayworld::bake::Body;
use wayworld::pack::Pack;
use wayworld::space::Lattice;
use wayworld::terrain::Terrain;

use super::import::ImportSetting;
use crate::error::invalid;

/// The bodies that a setting is for.
#[derive(Clone)]
pub(super) enum BodyScope {
    All,
    Named(String),
    /// The one that `--body` names, or else the first.
    Chosen,
}

/// A setting as the user gave it.
#[derive(Clone)]
pub(super) struct SourcedSetting {
    pub(super) setting: Setting,
    pub(super) scope: BodyScope,
    /// A flag, or a file and line.
    pub(super) origin: String,
}

impl SourcedSetting {
    pub(super) fn is_for(&self, body: &str, is_chosen: bool) -> bool {
        match &self.scope {
            BodyScope::All => true,
            BodyScope::Named(name) => name == body,
            BodyScope::Chosen => is_chosen,
        }
    }
}

#[derive(Clone)]
pub(super) enum Setting {
    Lattice(Lattice),
    Cell(f64),
    ChunkHeight(f64),
    LevelId(String),
    Import(ImportSetting),
    /// Declares a body.
    Body(String),
    BodyField(BodyField, f64),
    BodySwitch(BodySwitch, bool),
}

/// One of a body's numbers.
#[derive(Clone, Copy)]
pub(super) enum BodyField {
    Height,
    Radius,
    Climb,
    Drop,
    Slope,
    Jump,
    JumpHeight,
    Wade,
}

/// One of a body's on/off options.
#[derive(Clone, Copy)]
pub(super) enum BodySwitch {
    Ladders,
    Swim,
    FourWay,
}

impl Setting {
    pub(super) fn level_id(id: &str) -> Result<Self> {
        match id.trim() {
            "" => Err(invalid("a level's id can't be blank")),
            id => Ok(Self::LevelId(id.into())),
        }
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Lattice(_) => "lattice",
            Self::Cell(_) => "cell",
            Self::ChunkHeight(_) => "chunk height",
            Self::LevelId(_) => "level id",
            Self::Import(import) => import.name(),
            Self::Body(_) => "body",
            Self::BodyField(field, _) => field.name(),
            Self::BodySwitch(switch, _) => switch.name(),
        }
    }

    /// Refuses a value that differs from the one that `pack` and its `body` were baked with.
    pub(super) fn check_against(&self, pack: &Pack, body: &Body) -> Result<()> {
        let grid = pack.grid();
        let (agrees, baked) = match *self {
            Self::Lattice(lattice) => (lattice == grid.lattice(), grid.lattice().to_string()),
            Self::Cell(cell) => (cell == grid.cell(), grid.cell().to_string()),
            Self::ChunkHeight(cells) => {
                let (steps, per_cell) =
                    (f64::from(grid.chunk_height()), grid.cell() / grid.height_step());
                ((cells * per_cell).round() == steps, (steps / per_cell).to_string())
            }
            Self::LevelId(ref id) => match pack.info().id() {
                Some(baked) => (id == baked, format!("`{baked}`")),
                None => (false, "unset".into()),
            },
            Self::Import(_) => {
                let name = self.name();
                return Err(invalid(format!(
                    "a baked world's level is fixed; leave the {name} out"
                )));
            }
            Self::Body(_) => return Ok(()),
            Self::BodyField(field, value) => {
                let baked = field.get(body);
                (value == baked, format!("{baked} for the body `{}`", body.name()))
            }
            Self::BodySwitch(switch, is_on) => {
                let baked = switch.get(body);
                (is_on == baked, format!("{baked} for the body `{}`", body.name()))
            }
        };
        agrees.then_some(()).ok_or_else(|| {
            let name = self.name();
            invalid(format!(
                "the world was baked with {name} {baked}; bake it again to change that"
            ))
        })
    }
}

impl BodyField {
    pub(super) const ALL: [Self; 8] = [
        Self::Height,
        Self::Radius,
        Self::Climb,
        Self::Drop,
        Self::Slope,
        Self::Jump,
        Self::JumpHeight,
        Self::Wade,
    ];

    pub(super) fn name(self) -> &'static str {
        ["height", "radius", "climb", "drop", "slope", "jump", "jump height", "wade"][self as usize]
    }

    pub(super) fn set(self, body: Body, value: f64) -> Body {
        match self {
            Self::Height => body.with_height(value),
            Self::Radius => body.with_radius(value),
            Self::Climb => body.with_climb(value),
            Self::Drop => body.with_drop(value),
            Self::Slope => body.with_slope(value),
            Self::Jump => body.with_jump(value),
            Self::JumpHeight => body.with_jump_height(value),
            Self::Wade => body.with_wade(value),
        }
    }

    pub(super) fn get(self, body: &Body) -> f64 {
        match self {
            Self::Height => body.height(),
            Self::Radius => body.radius(),
            Self::Climb => body.climb(),
            Self::Drop => body.drop(),
            Self::Slope => body.slope(),
            Self::Jump => body.jump(),
            Self::JumpHeight => body.jump_height(),
            Self::Wade => body.wade(),
        }
    }
}

impl BodySwitch {
    pub(super) const ALL: [Self; 3] = [Self::Ladders, Self::Swim, Self::FourWay];

    pub(super) fn name(self) -> &'static str {
        ["ladders", "swim", "four way"][self as usize]
    }

    pub(super) fn set(self, body: Body, is_on: bool) -> Body {
        match self {
            Self::Ladders => body.with_ladders(is_on),
            Self::Swim => body.with_swim(is_on),
            Self::FourWay => body.with_four_way(is_on),
        }
    }

    pub(super) fn get(self, body: &Body) -> bool {
        match self {
            Self::Ladders => body.ladders(),
            Self::Swim => body.swim(),
            Self::FourWay => body.four_way(),
        }
    }
}
