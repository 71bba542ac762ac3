//! The limits of a body that can keep it from a goal, and how far to relax each in a trial bake.

use wayworld::bake::Body;
use wayworld::space::{Grid, Layers};
use wayworld::terrain::Palette;

use crate::words::number;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    Radius,
    /// Its climb, and its jump height for a rise that is too high to be a climb.
    Rise,
    Height,
    Slope,
    Drop,
    Jump,
    /// `Ladders` and `Swim` are switches, with the value 0 or 1.
    Ladders,
    Swim,
}

/// A limit, and the value that a trial gives it.
pub(super) type Easing = (Limit, f64);

pub(super) fn eased(body: &Body, easings: &[Easing], grid: &Grid) -> Body {
    easings.iter().fold(body.clone(), |body, &(limit, value)| limit.set(&body, value, grid))
}

/// Whether an easing makes a body so small that it may lose routes as well as gain them.
pub(super) fn is_shrinking(&(limit, value): &Easing) -> bool {
    limit == Limit::Height || value == 0.0
}

/// Sets of easings to try together: first all that can't lose a route, then with a radius of 0 too,
/// and then with each lower height as well.
pub(super) fn combinations(trials: &[Easing]) -> Vec<Vec<Easing>> {
    let without = |is_left_out: &dyn Fn(&Easing) -> bool| {
        Vec::from_iter(trials.iter().copied().filter(|trial| !is_left_out(trial)))
    };
    let heights = trials.iter().filter(|(limit, _)| *limit == Limit::Height);
    let shrunk = heights
        .map(|&(_, least)| without(&|&(limit, value)| limit == Limit::Height && value < least));
    let mut all = vec![without(&is_shrinking), without(&|&(limit, _)| limit == Limit::Height)];
    all.extend(shrunk);
    all.dedup();
    all
}

/// The values to try, the mildest first, so that a narrow doorway is blamed before the wall beside
/// it.
pub(super) fn trials(body: &Body, palette: &Palette, grid: &Grid) -> Vec<Easing> {
    let has_ladders = palette.materials().any(|(_, material)| material.is_climbable());
    let has_water =
        palette.materials().any(|(_, it)| palette.kind_layers(it.kind()) == Some(Layers::WATER));
    let (height, rise) = (body.height(), Limit::Rise.of(body));
    let all = [
        (Limit::Radius, body.radius() / 2.0),
        (Limit::Rise, (2.0 * rise).max(rise + grid.height_step()).max(height / 4.0)),
        (Limit::Height, height / 2.0),
        (Limit::Slope, body.slope() + 20.0),
        (Limit::Ladders, has_ladders.into()),
        (Limit::Swim, has_water.into()),
        (Limit::Drop, body.drop() + 2.0 * height),
        (Limit::Radius, 0.0),
        (Limit::Height, (height / 4.0).max(grid.height_step()).min(height / 2.0)),
        (Limit::Jump, (body.jump() + 2.0 * height).min(64.0 * grid.cell())),
        (Limit::Rise, rise + 2.0 * height),
        (Limit::Slope, 89.0),
        (Limit::Drop, body.drop() + 16.0 * height),
    ];
    let eases = |&(limit, value): &Easing| match limit {
        Limit::Radius | Limit::Height => value < limit.of(body),
        _ => value > limit.of(body) && (limit != Limit::Slope || value < 90.0),
    };
    let is_new = |&(index, trial): &(usize, &Easing)| !all[..index].contains(trial);
    all.iter().enumerate().filter(is_new).map(|(_, &trial)| trial).filter(eases).collect()
}

impl Limit {
    pub(super) fn of(self, body: &Body) -> f64 {
        match self {
            Self::Radius => body.radius(),
            Self::Rise => body.climb().max(body.jump_height()),
            Self::Height => body.height(),
            Self::Slope => body.slope(),
            Self::Drop => body.drop(),
            Self::Jump => body.jump(),
            Self::Ladders => body.ladders().into(),
            Self::Swim => body.swim().into(),
        }
    }

    fn set(self, body: &Body, value: f64, grid: &Grid) -> Body {
        // A climb and a wade must be less than the height.
        let under = |height: f64| (height - grid.height_step()).max(0.0);
        let body = body.clone();
        match self {
            Self::Radius => body.with_radius(value),
            Self::Rise if value <= under(body.height()) => body.with_climb(value),
            Self::Rise => body.with_jump_height(value),
            Self::Height => {
                let [climb, wade] = [body.climb(), body.wade()].map(|v| v.min(under(value)));
                body.with_height(value).with_climb(climb).with_wade(wade)
            }
            Self::Slope => body.with_slope(value),
            Self::Drop => body.with_drop(value),
            Self::Jump => body.with_jump(value),
            Self::Ladders => body.with_ladders(value > 0.0),
            Self::Swim => body.with_swim(value > 0.0),
        }
    }

    /// The values that are worth telling apart are multiples of this.
    pub(super) fn resolution(self, grid: &Grid) -> f64 {
        match self {
            Self::Radius => grid.cell() / 20.0,
            Self::Jump => grid.cell() / 2.0,
            Self::Rise | Self::Height | Self::Drop => grid.height_step().max(grid.cell() / 20.0),
            Self::Slope | Self::Ladders | Self::Swim => 1.0,
        }
    }

    /// Describes what stops `body`, given `able`, the most similar body that gets past.
    pub(super) fn blame(self, body: &Body, able: &Body) -> String {
        let (trouble, name, own, needed) = match self {
            Self::Ladders => {
                return "The way leads up or down a ladder, and the body climbs none.".into();
            }
            Self::Swim => return "Water is in the way, and the body doesn't swim.".into(),
            Self::Rise if able.climb() > body.climb() => {
                ("A step is too high", "climb", body.climb(), able.climb())
            }
            Self::Rise => (
                "A step or a wall is too high",
                "jump height",
                body.jump_height(),
                able.jump_height(),
            ),
            Self::Radius => ("A gap is too narrow", "radius", body.radius(), able.radius()),
            Self::Height => ("A ceiling is too low", "height", body.height(), able.height()),
            Self::Slope => ("A slope is too steep", "slope", body.slope(), able.slope()),
            Self::Drop => ("A drop is too deep", "drop", body.drop(), able.drop()),
            Self::Jump => ("A gap in the floor is too wide", "jump", body.jump(), able.jump()),
        };
        let [own, needed] =
            [own, needed].map(|value| number(value) + if self == Self::Slope { "°" } else { "" });
        format!("{trouble}. It takes a {name} of {needed}, and the body's is {own}.")
    }
}
