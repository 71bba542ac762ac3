//! One bake option.

use wayworld::Result;
use wayworld::bake::Body;
use wayworld::pack::Pack;
use wayworld::space::Lattice;

use super::reading::Reading;
use crate::invalid;

pub(super) enum Setting {
    Lattice(Lattice),
    Cell(f64),
    ChunkHeight(f64),
    Reading(Reading),
    /// Declares a body.
    Body(String),
    Measure(Measure, f64),
}

/// One of a body's numbers.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Height,
    Radius,
    Climb,
    Drop,
    Slope,
}

impl Setting {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Lattice(_) => "lattice",
            Self::Cell(_) => "cell",
            Self::ChunkHeight(_) => "chunk height",
            Self::Reading(reading) => reading.name(),
            Self::Body(_) => "body",
            Self::Measure(measure, _) => measure.name(),
        }
    }

    /// Refuses a value other than the one that `body` has in a baked world.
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
            Self::Reading(_) => {
                let name = self.name();
                return Err(invalid(format!(
                    "a baked world's level is fixed; leave the {name} out"
                )));
            }
            Self::Body(_) => return Ok(()),
            Self::Measure(measure, value) => {
                let baked = measure.get(body);
                (value == baked, format!("{baked} for the body `{}`", body.name()))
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

impl Measure {
    pub(super) const ALL: [Self; 5] =
        [Self::Height, Self::Radius, Self::Climb, Self::Drop, Self::Slope];

    pub(super) fn name(self) -> &'static str {
        ["height", "radius", "climb", "drop", "slope"][self as usize]
    }

    pub(super) fn set(self, body: Body, value: f64) -> Body {
        match self {
            Self::Height => body.with_height(value),
            Self::Radius => body.with_radius(value),
            Self::Climb => body.with_climb(value),
            Self::Drop => body.with_drop(value),
            Self::Slope => body.with_slope(value),
        }
    }

    fn get(self, body: &Body) -> f64 {
        match self {
            Self::Height => body.height(),
            Self::Radius => body.radius(),
            Self::Climb => body.climb(),
            Self::Drop => body.drop(),
            Self::Slope => body.slope(),
        }
    }
}
