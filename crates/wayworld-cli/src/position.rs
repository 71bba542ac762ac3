//! Places as they are typed.

use std::str::FromStr;

use wayworld::Result;
use wayworld::search::{View, Walker};
use wayworld::space::{Column, Grid, MAX_COORDINATE, Place};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Position {
    /// `X,Z`: the top floor of a lattice column.
    Top(Column),
    /// `X,Y,Z`: the floor nearest to a point in world units, in the point's column.
    Near([f64; 3]),
}

impl Position {
    /// The node that it names, if its column has a floor. The column must be loaded.
    pub(crate) fn snap(self, view: &View) -> Result<Option<Place>> {
        match self {
            Self::Top(column) => view.top_floor(Walker::default(), column),
            Self::Near(point) => view.snap(Walker::default(), point),
        }
    }

    /// A place in its column, whether or not a floor is there.
    pub(crate) fn rough_place(self, grid: Grid) -> Result<Place> {
        match self {
            Self::Top(column) => Ok(column.at(0)),
            Self::Near(point) => grid.place_at(point),
        }
    }
}

impl FromStr for Position {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |part: &str| {
            let value = part.trim().parse().ok().filter(|value: &f64| value.is_finite());
            value.ok_or_else(|| format!("`{part}` is not a number; write X,Z or X,Y,Z"))
        };
        let whole = |value: f64| match value {
            _ if value.fract() != 0.0 => {
                Err("X,Z takes whole numbers; for a point write X,Y,Z".into())
            }
            _ if value.abs() > MAX_COORDINATE.into() => {
                Err(format!("a column or row is at most {MAX_COORDINATE} from the origin"))
            }
            _ => Ok(value as i32),
        };
        match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
            [x, z] => Ok(Self::Top(Column::new(whole(x)?, whole(z)?))),
            [x, y, z] => Ok(Self::Near([x, y, z])),
            _ => Err("write X,Z (column and row) or X,Y,Z (world units)".into()),
        }
    }
}
