//! Positions and boxes as a game gives them: in world units, or as places.

use serde::{Deserialize, Serialize};

use super::{Column, Grid, Place, Volume};
use crate::Result;

/// A point or a place. Calls take `impl Into<Location>`, so `[1.5, 0.0, 2.5]` is a point and
/// `[1, 0, 2]` is a place.
///
/// If a point has no node near it, a search gives `StartBlocked` or `GoalBlocked`. If its land is
/// not loaded, a search gives `NotLoaded`, while a trip or an agent loads the land and snaps the
/// point then.
///
/// The point of a link, a block or a door is snapped once, for the default walker, when it is
/// added. It is an error if no node is near or the land is not loaded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Location {
    /// A point in world units, which stands for the node that it
    /// [snaps](crate::search::View::snap) to.
    Point([f64; 3]),
    /// Exactly this node.
    Place(Place),
}

impl Location {
    pub(crate) fn point(self) -> Option<[f64; 3]> {
        if let Self::Point(point) = self { Some(point) } else { None }
    }

    /// The place, or the point's own cell and height, whether or not a node is there.
    pub(crate) fn cell(self, grid: &Grid) -> Result<Place> {
        match self {
            Self::Point(point) => grid.place_at(point),
            Self::Place(place) => place.checked(),
        }
    }

    /// Splits the location for a struct that stores a `Place`. For a point, that place is the
    /// origin until the point is snapped.
    pub(crate) fn split(self) -> (Place, Unsnapped) {
        match self {
            Self::Point(point) => (Place::default(), Unsnapped(Some(point.map(f64::to_bits)))),
            Self::Place(place) => (place, Unsnapped::default()),
        }
    }
}

/// The point that was given for a place, if one was, until a world snaps it. It is kept as bits so
/// that the struct that holds it can be `Eq`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unsnapped(Option<[u64; 3]>);

impl Unsnapped {
    pub(crate) fn is_none(&self) -> bool {
        self.0.is_none()
    }

    /// The inverse of [`Location::split`].
    pub(crate) fn or(self, place: Place) -> Location {
        self.0.map_or(place.into(), |bits| bits.map(f64::from_bits).into())
    }
}

/// The nodes of a door or of paint. Calls take `impl Into<Bounds>`: two corners in world units, a
/// [`Volume`], or one point or place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Bounds {
    /// The nodes [in the box](Grid::volume) between two points.
    Corners([[f64; 3]; 2]),
    /// The node that a point snaps to, for the default walker.
    Point([f64; 3]),
    /// The nodes in a box of places.
    Places(Volume),
}

macro_rules! conversions {
    ($($from:ty => $to:ident::$variant:ident),+ $(,)?) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

conversions! {
    [f64; 3] => Location::Point,
    [i32; 3] => Location::Place,
    Place => Location::Place,
    [[f64; 3]; 2] => Bounds::Corners,
    [f64; 3] => Bounds::Point,
    [i32; 3] => Bounds::Places,
    Place => Bounds::Places,
    [Place; 2] => Bounds::Places,
    Volume => Bounds::Places,
}

/// A column stands for its place at height 0.
impl From<Column> for Location {
    fn from(column: Column) -> Self {
        Self::Place(column.at(0))
    }
}
