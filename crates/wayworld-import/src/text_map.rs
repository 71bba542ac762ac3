//! Maps drawn as text. The format is Wayworld's own, so no other crate reads it.
//!
//! | Symbol | Tile |
//! |---|---|
//! | `.` | Open ground |
//! | `#` | Wall |
//! | `~` | Water: the terrain kind `water`, on [`Layers::WATER`](wayworld::space::Layers::WATER) |
//! | `2` to `9` | Ground at that cost: the terrain kinds `cost2` to `cost9` |
//!
//! The top left tile is column 0 of row 0. Each tile is one node at height 0, on either lattice.

use wayworld::Result;
use wayworld::terrain::TileMap;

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
    let width = text::lines(text).next().map_or(0, |(_, row)| row.trim_start().chars().count());
    let size = [width, text::lines(text).count()];
    let tiles = text::tile_rows(text, text::lines(text), size, TileMap::text_tile, KNOWN)?;
    TileMap::new(TileMap::text_palette()?, width as u32, tiles)
}
