//! The tile ids of a layer, in each encoding.
//!
//! They are decoded here because the `tiled` crate unpacks a layer whole, and without a bound.

use std::io::Read;

use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use wayworld::Result;

use super::xml::Element;
use crate::input::{damaged, guarded, invalid, limit, unpack_in_pieces};
use crate::text;

const MAX_SIDE: u32 = 65_536;
pub(super) const MAX_TILES: u64 = 1 << 26;
/// Far enough inside `i32` for sums of staggered coordinates.
const MAX_CORNER: u32 = 1 << 28;

/// A rectangle of tiles.
#[derive(Clone, Copy)]
pub(crate) struct Rectangle {
    pub min: [i32; 2],
    pub size: [u32; 2],
}

impl Rectangle {
    pub(super) fn of(element: Element<'_>) -> Result<Self> {
        let min = [element.whole("x")?.unwrap_or(0), element.whole("y")?.unwrap_or(0)];
        let size = [element.required("width")?, element.required("height")?];
        Self { min, size }.checked().map_err(|error| element.blame(error))
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let [width, height] = self.size;
        if width.max(height) > MAX_SIDE || self.count() > MAX_TILES {
            return Err(limit(format!(
                "{width}×{height} tiles is over the limit of {MAX_SIDE} a side and {MAX_TILES} in all"
            )));
        }
        if self.min.iter().any(|v| v.unsigned_abs() > MAX_CORNER) {
            return Err(limit(format!("a tile is at most {MAX_CORNER} from the origin")));
        }
        Ok(self)
    }

    pub(super) fn count(self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// The tile with the greatest coordinates.
    pub(super) fn max(self) -> [i32; 2] {
        [0, 1].map(|axis| self.min[axis] + self.size[axis] as i32 - 1)
    }

    pub(super) fn union(self, other: Self) -> Self {
        let min = [0, 1].map(|axis| self.min[axis].min(other.min[axis]));
        Self { min, size: [0, 1].map(|i| (self.max()[i].max(other.max()[i]) - min[i] + 1) as u32) }
    }

    pub(super) fn contains(self, tile: [i32; 2]) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max()[axis]).contains(&tile[axis]))
    }

    /// Row by row.
    pub(super) fn tiles(self) -> impl Iterator<Item = [i32; 2]> {
        self.tiles_apart(1)
    }

    /// Every `step`th tile along both axes, starting from `min`.
    pub(super) fn tiles_apart(self, step: usize) -> impl Iterator<Item = [i32; 2]> {
        let (min, max) = (self.min, self.max());
        let along = move |axis: usize| (min[axis]..=max[axis]).step_by(step);
        along(1).flat_map(move |y| along(0).map(move |x| [x, y]))
    }
}

/// A rectangle of a layer, and the element that holds its tile ids.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub area: Rectangle,
    pub element: Element<'a>,
}

/// A layer's chunks, or else all of it as one block.
pub(super) fn blocks(layer: Element<'_>, is_infinite: bool) -> Result<Vec<Block<'_>>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    if is_infinite || data.child("chunk").is_some() {
        let block = |element| Ok(Block { area: Rectangle::of(element)?, element });
        return data.all("chunk").map(block).collect();
    }
    Ok(vec![Block { area: Rectangle::of(layer)?, element: data }])
}

/// Calls `visit` with each tile of one of a layer's [`blocks`] and its global id, row by row, as
/// the ids are decoded.
pub(super) fn each_tile(
    layer: Element<'_>,
    Block { area, element }: Block<'_>,
    mut visit: impl FnMut([i32; 2], u32) -> Result<()>,
) -> Result<()> {
    let word =
        |name| layer.child("data").and_then(|data| data.get(name)).unwrap_or("").to_lowercase();
    let (mut tiles, mut found, mut visited) = (area.tiles(), 0, Ok(()));
    // Decoding goes on after `visit` fails, since damaged data would be the cause to report.
    let mut take = |id: u32| {
        found += 1;
        if let Some(tile) = tiles.next().filter(|_| visited.is_ok()) {
            visited = visit(tile, id);
        }
    };
    let decoded = match &*word("encoding") {
        "" => {
            for tile in element.all("tile") {
                take(tile.whole("gid")?.unwrap_or(0));
            }
            Ok(())
        }
        "csv" => from_csv(&element.text(), take),
        "base64" => {
            from_base64(&element.text(), &word("compression"), area.count() as usize * 4, take)
        }
        other => Err(invalid(format!("the encoding `{other:.24}` is not csv or base64"))),
    };
    decoded.map_err(|error| element.blame(error))?;
    if found != area.count() {
        let [width, height] = area.size;
        return Err(element.error(format!("there are {found} tiles, not {width}×{height}")));
    }
    visited.map_err(|error| element.blame(error))
}

fn from_csv(text: &str, mut take: impl FnMut(u32)) -> Result<()> {
    for field in text.split(|c: char| c == ',' || c.is_whitespace()).filter(|f| !f.is_empty()) {
        // Some tools write a flipped tile's id as a negative number.
        let id = field.parse().or_else(|_| field.parse().map(i32::cast_unsigned));
        take(id.map_err(|_| invalid(format!("`{field:.24}` is not a tile id")))?);
    }
    Ok(())
}

fn from_base64(
    text: &str,
    compression: &str,
    max_bytes: usize,
    mut take: impl FnMut(u32),
) -> Result<()> {
    let packed = &text::base64(text)?[..];
    let mut take_bytes = |bytes: &[u8]| {
        let (ids, []) = bytes.as_chunks() else { return Err(damaged("its data is cut short")) };
        ids.iter().for_each(|&id| take(u32::from_le_bytes(id)));
        Ok(())
    };
    let decoder: Box<dyn Read> = match compression {
        "" => return take_bytes(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zstd" => {
            let decoder = guarded(|| StreamingDecoder::new(packed))?;
            Box::new(decoder.map_err(|_| damaged("its Zstandard data is damaged"))?)
        }
        other => {
            return Err(invalid(format!(
                "the compression `{other:.24}` is not zlib, gzip or zstd"
            )));
        }
    };
    unpack_in_pieces(decoder, max_bytes, take_bytes)
}
