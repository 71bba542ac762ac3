//! Places as users type and read them.

use std::str::FromStr;

use serde_json::{Value, json};
use wayworld::search::{Reach, Request, Search, View, Walker};
use wayworld::space::{Column, Grid, Location, MAX_COORDINATE, Place, RegionKey};
use wayworld::terrain::TerrainInfo;
use wayworld::{ErrorKind, Result};

use crate::console::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Position {
    /// `X,Z`: the top floor of a lattice column.
    Top(Column),
    /// `X,Y,Z`: a point in world units.
    Near([f64; 3]),
}

/// `[column, floor height, row]`, where the column and row of a Tiled map are its own X and Y.
pub(crate) fn node_json(info: &TerrainInfo, grid: Grid, place: Place) -> Value {
    let [x, z] = info.tile_layout().tile(place.column());
    json!([x, number(rounded(grid.position(place)[1])), z])
}

/// Hides the rounding error of a product such as 240 × 0.0125.
pub(crate) fn rounded(units: f64) -> f64 {
    (units * 1e9).round() / 1e9
}

impl Position {
    /// Turns `X,Z` from a Tiled map's own coordinates into a lattice column.
    pub(crate) fn in_level(self, info: &TerrainInfo) -> Self {
        match self {
            Self::Top(Column { x, z }) => Self::Top(info.tile_layout().column([x, z])),
            near => near,
        }
    }

    /// The next region that must be loaded to [`snap`](Self::snap) this position, if any.
    pub(crate) fn missing_region(self, view: &View, walker: Walker) -> Result<Option<RegionKey>> {
        match (self.snap(view, walker), self) {
            (Err(error), _) if error.kind() != ErrorKind::NotLoaded => Err(error),
            (Ok(_), _) => Ok(None),
            (_, Self::Top(column)) => {
                Ok(view.regions_of_column(column).find(|&key| !view.is_loaded(key)))
            }
            (_, Self::Near(point)) => {
                let request = Request::new(point, point).with_walker(walker);
                let Reach::NotLoaded(keys) = view.reach(&request, &mut Search::default())? else {
                    return Ok(None);
                };
                Ok(keys.first().copied())
            }
        }
    }

    /// The location for a request: an `X,Y,Z` point unchanged, or for `X,Z` the snapped `node`.
    pub(crate) fn location(self, node: Place) -> Location {
        if let Self::Near(point) = self { point.into() } else { node.into() }
    }

    /// The node at this position, if there is one.
    pub(crate) fn snap(self, view: &View, walker: Walker) -> Result<Option<Place>> {
        match self {
            Self::Top(column) => view.top_floor(walker, column),
            Self::Near(point) => view.snap(walker, point),
        }
    }

    /// A place in this position's column, whether or not a floor is there.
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
