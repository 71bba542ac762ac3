//! A map editor's tile coordinates, and the lattice columns that they stand for.

use serde::{Deserialize, Serialize};

use crate::base::space::{Column, Lattice};

/// Which lines of a map's tiles are shifted by half a tile, right or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stagger {
    /// Rows 1, 3, 5 and so on.
    OddRows,
    /// Rows 0, 2, 4 and so on.
    EvenRows,
    /// Columns 1, 3, 5 and so on.
    OddColumns,
    /// Columns 0, 2, 4 and so on.
    EvenColumns,
}

/// How a map numbers its tiles. Tiles that touch in the map are neighbours on the lattice.
///
/// ```
/// use wayworld::terrain::{Stagger, TileLayout};
///
/// let layout = TileLayout::Hexagons(Stagger::EvenColumns);
/// assert_eq!(layout.tile(layout.column([3, -4])), [3, -4]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TileLayout {
    /// Tile `[x, y]` is column `x` of row `y`, on either lattice.
    #[default]
    Plain,
    /// Diamonds in staggered lines, which are the square lattice turned by 45°.
    Diamonds(Stagger),
    /// Hexagons, on the hex lattice.
    Hexagons(Stagger),
}

impl TileLayout {
    /// The lattice that it must be baked on, if it needs one.
    pub fn lattice(self) -> Option<Lattice> {
        match self {
            Self::Plain => None,
            Self::Diamonds(_) => Some(Lattice::Square),
            Self::Hexagons(_) => Some(Lattice::Hex),
        }
    }

    /// Whether the map's X and Y are swapped on the lattice, as they are if its columns are
    /// staggered.
    pub fn is_transposed(self) -> bool {
        self.stagger().is_some_and(|s| matches!(s, Stagger::OddColumns | Stagger::EvenColumns))
    }

    /// The lattice column of a tile.
    pub fn column(self, tile: [i32; 2]) -> Column {
        let [along, line] = self.transposed(tile).map(i64::from);
        let line = line + self.first_line();
        let [x, z] = match self {
            Self::Diamonds(_) => [along + ((line + 1) >> 1), (line >> 1) - along],
            _ => [along, line],
        };
        Column::new(narrow(x), narrow(z))
    }

    /// The tile of a lattice column.
    pub fn tile(self, column: Column) -> [i32; 2] {
        let [x, z] = [column.x, column.z].map(i64::from);
        let [along, line] = match self {
            Self::Diamonds(_) => [(x - z) >> 1, x + z],
            _ => [x, z],
        };
        self.transposed([along, line - self.first_line()].map(narrow))
    }

    fn stagger(self) -> Option<Stagger> {
        match self {
            Self::Plain => None,
            Self::Diamonds(stagger) | Self::Hexagons(stagger) => Some(stagger),
        }
    }

    /// The lattice shifts odd lines, so a map that shifts even ones starts a line later.
    fn first_line(self) -> i64 {
        matches!(self.stagger(), Some(Stagger::EvenRows | Stagger::EvenColumns)).into()
    }

    fn transposed(self, [x, y]: [i32; 2]) -> [i32; 2] {
        if self.is_transposed() { [y, x] } else { [x, y] }
    }
}

fn narrow(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
