//! The tile ids of a layer, in each encoding.

use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use wayworld::Result;

use super::xml::Element;
use crate::input::{damaged, guarded, invalid, limit, unpack};
use crate::text;

const MAX_SIDE: u32 = 65_536;
pub(super) const MAX_TILES: u64 = 1 << 26;
/// Far enough inside `i32` for sums of staggered coordinates.
const MAX_CORNER: u32 = 1 << 28;

/// A rectangle of tiles.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub min: [i32; 2],
    pub size: [u32; 2],
}

impl Rectangle {
    pub(super) fn of(element: Element<'_>) -> Result<Self> {
        let min = [element.whole("x")?.unwrap_or(0), element.whole("y")?.unwrap_or(0)];
        let size = [element.required("width")?, element.required("height")?];
        Self { min, size }.checked().map_err(|error| element.blame(error))
    }

    pub(super) fn checked(self) -> Result<Self> {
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

    /// The greatest tile.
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

    /// Those whose distances from the least tile are multiples of `step`.
    pub(super) fn tiles_apart(self, step: usize) -> impl Iterator<Item = [i32; 2]> {
        let (min, max) = (self.min, self.max());
        let along = move |axis: usize| (min[axis]..=max[axis]).step_by(step);
        along(1).flat_map(move |y| along(0).map(move |x| [x, y]))
    }
}

/// A layer's chunks or else all of it, each with the element that holds its ids.
pub(super) fn blocks(
    layer: Element<'_>,
    is_infinite: bool,
) -> Result<Vec<(Rectangle, Element<'_>)>> {
    let Some(data) = layer.child("data") else { return Ok(Vec::new()) };
    if is_infinite || data.child("chunk").is_some() {
        return data.all("chunk").map(|chunk| Ok((Rectangle::of(chunk)?, chunk))).collect();
    }
    Ok(vec![(Rectangle::of(layer)?, data)])
}

/// The global ids of one of a layer's [`blocks`], row by row.
pub(super) fn ids(layer: Element<'_>, (area, block): (Rectangle, Element<'_>)) -> Result<Vec<u32>> {
    let word =
        |name| layer.child("data").and_then(|data| data.get(name)).unwrap_or("").to_lowercase();
    let count = area.count() as usize;
    let ids = match &*word("encoding") {
        "" => Ok(block
            .all("tile")
            .map(|tile| Ok(tile.whole("gid")?.unwrap_or(0)))
            .collect::<Result<_>>()?),
        "csv" => from_csv(&block.text()),
        "base64" => from_bytes(&block.text(), &word("compression"), count * 4),
        other => Err(invalid(format!("the encoding `{other:.24}` is not csv or base64"))),
    };
    let ids: Vec<u32> = ids.map_err(|error| block.blame(error))?;
    if ids.len() != count {
        let ([width, height], found) = (area.size, ids.len());
        return Err(block.error(format!("there are {found} tiles, not {width}×{height}")));
    }
    Ok(ids)
}

fn from_csv(text: &str) -> Result<Vec<u32>> {
    let fields = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|f| !f.is_empty());
    // Some tools write a flipped tile's id as a negative number.
    let id = |field: &str| field.parse().or_else(|_| field.parse().map(i32::cast_unsigned));
    fields.map(|f| id(f).map_err(|_| invalid(format!("`{f:.24}` is not a tile id")))).collect()
}

fn from_bytes(text: &str, compression: &str, length: usize) -> Result<Vec<u32>> {
    let packed = &text::base64(text)?[..];
    let bytes = match compression {
        "" => packed.to_vec(),
        "zlib" => unpack(ZlibDecoder::new(packed), length)?,
        "gzip" => unpack(GzDecoder::new(packed), length)?,
        "zstd" => {
            let decoder = guarded(|| StreamingDecoder::new(packed))?;
            unpack(decoder.map_err(|_| damaged("its Zstandard data is damaged"))?, length)?
        }
        other => {
            return Err(invalid(format!(
                "the compression `{other:.24}` is not zlib, gzip or zstd"
            )));
        }
    };
    match bytes.as_chunks() {
        (ids, []) => Ok(ids.iter().copied().map(u32::from_le_bytes).collect()),
        _ => Err(damaged("its data is cut short")),
    }
}
