//! Maps drawn as text.
//!
//! | Symbol | Tile |
//! |---|---|
//! | `.` | Open ground |
//! | `#` | Wall |
//! | `~` | Water: the terrain kind `water`, on [`Layers::WATER`](wayworld::space::Layers::WATER) |
//! | `2` to `9` | Ground at that cost: the terrain kinds `cost2` to `cost9` |

use wayworld::Result;
use wayworld::terrain::TileMap;

use crate::input::{check_size, invalid, room_for};
use crate::text;

const KNOWN: &str = "use `.` (open), `#` (wall), `~` (water) or a cost from 2 to 9";

/// Reads a map, one line for each row. Blank lines and blanks around a row are ignored.
///
/// ```
/// use wayworld::terrain::MaterialId;
///
/// let map = wayworld_import::text_map::parse("..#\n.3~\n")?;
/// assert_eq!(map.tile([2, 0]), MaterialId::WALL);
/// # Ok::<(), wayworld::Error>(())
/// ```
///
/// # Errors
/// A symbol is unknown, the rows differ in length, or the map is empty or too large.
pub fn parse(text: &str) -> Result<TileMap> {
    let (first, row) = text::lines(text).next().unwrap_or_default();
    let width = row.trim_start().chars().count();
    let height = text::lines(text).count();
    check_size(width as u64, height as u64)?;

    // A tile takes a byte at least, so rows that are too short need no room.
    let mut tiles = room_for(text.len().min(width * height))?;
    for (number, line) in text::lines(text) {
        let length = text::push_row((number, line), &mut tiles, TileMap::text_tile, KNOWN)?;
        if length != width {
            return Err(invalid(format!(
                "line {number}: the row has {length} tiles, but line {first} has {width}"
            )));
        }
    }
    TileMap::new(TileMap::text_palette()?, width as u32, tiles)
}
