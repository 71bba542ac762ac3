//! The spans of 512×512 voxel columns, packed patch by patch so that one can be read alone.

use super::bytes::{Reader, out_of_range, put_block, put_signed, put_unsigned};
use super::{Digest, FileKind};
use crate::Result;
use crate::base::space::hash::{checksum, mix_at};
use crate::level::terrain::{
    Area, MaterialId, PATCH_SIDE, Patch, PatchKey, Span, Terrain, TerrainInfo,
};

/// Voxel columns along each side of a tile.
pub(crate) const TILE_SIDE: i32 = 512;
const TILE_PATCHES: i32 = TILE_SIDE / PATCH_SIDE;
/// Above what 256 columns of the most spans take, at 14 bytes a span.
const MAX_PATCH_BYTES: usize = 16 << 20;

/// Each height is given against the same span of the column before, so that like ground repeats.
pub(crate) fn encode_patch(out: &mut Vec<u8>, key: PatchKey, patch: &Patch) {
    let mut before: &[Span] = &[];
    for [x, z] in key.columns() {
        let spans = patch.column(x, z);
        put_unsigned(out, spans.len() as u64);
        for (at, span) in spans.iter().enumerate() {
            let (bottom, top) = bases(&spans[..at], before);
            put_signed(out, i64::from(span.bottom) - i64::from(bottom));
            put_signed(out, i64::from(span.top) - i64::from(top.unwrap_or(span.bottom)));
            put_unsigned(out, span.material.0.into());
            out.push(span.slope);
        }
        before = spans;
    }
}

/// What the next span's bottom is given against, and its top if not against its own bottom.
#[inline]
fn bases(below: &[Span], before: &[Span]) -> (i32, Option<i32>) {
    let bottom = below.last().map(|span| span.top).or(before.first().map(|span| span.bottom));
    (bottom.unwrap_or(0), before.get(below.len()).map(|span| span.top))
}

fn decode_patch(raw: &[u8], key: PatchKey, info: &TerrainInfo, patch: &mut Patch) -> Result<()> {
    let (mut reader, mut before, mut column) = (Reader(raw), Vec::new(), Vec::<Span>::new());
    for _ in key.columns() {
        for _ in 0..reader.unsigned::<u16>()? {
            let (bottom, top) = bases(&column, &before);
            let bottom = reader.after(bottom)?;
            let span = Span::new(
                bottom,
                reader.after(top.unwrap_or(bottom))?,
                MaterialId(reader.unsigned()?),
            );
            column.push(span.with_slope(reader.byte()?));
        }
        column.iter().for_each(|&span| patch.push(span));
        patch.end_column();
        std::mem::swap(&mut before, &mut column);
        column.clear();
    }
    reader.finish()?;
    patch.validate(key, info).map_err(|error| crate::Error::damaged(error.to_string()))
}

/// The file of the patches that `area`, which lies in one tile, touches; the area that holds all
/// their spans; and a hash of those. `None` if they are empty.
pub(crate) fn encode_tile(
    terrain: &dyn Terrain,
    area: Area,
) -> Result<Option<(Vec<u8>, Area, Digest)>> {
    let mut hash = 0;
    let (mut payload, mut raw, mut patch, mut used) =
        (Vec::new(), Vec::new(), Patch::default(), None::<Area>);
    for key in area.patches() {
        patch.clear();
        terrain.read(key, &mut patch)?;
        patch.validate(key, terrain.info())?;
        if patch.is_empty() {
            continue;
        }
        let filled = key.columns().filter(|&[x, z]| !patch.column(x, z).is_empty());
        used =
            filled.map(|column| Area { min: column, max: column }).chain(used).reduce(Area::union);
        raw.clear();
        encode_patch(&mut raw, key, &patch);
        hash = mix_at(hash ^ checksum(&raw), key.x, key.z);
        put_unsigned(&mut payload, position(key) as u64);
        put_block(&mut payload, &raw);
    }
    Ok(used.map(|used| (FileKind::Terrain.seal(&payload), used, Digest(hash))))
}

fn position(key: PatchKey) -> usize {
    (key.z.rem_euclid(TILE_PATCHES) * TILE_PATCHES + key.x.rem_euclid(TILE_PATCHES)) as usize
}

/// A tile's file, with its patches still packed.
#[derive(Debug)]
pub(super) struct Tile {
    bytes: Vec<u8>,
    /// Where each patch's block starts, if it has one.
    blocks: Vec<Option<u32>>,
}

impl Tile {
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self> {
        let mut blocks = vec![None; (TILE_PATCHES * TILE_PATCHES) as usize];
        let mut reader = FileKind::Terrain.open(&bytes)?;
        while !reader.0.is_empty() {
            let block = blocks.get_mut(reader.unsigned::<usize>()?).ok_or_else(out_of_range)?;
            *block = Some((bytes.len() - reader.0.len()) as u32);
            reader.packed_block()?;
        }
        Ok(Self { bytes, blocks })
    }

    pub(super) fn read(&self, key: PatchKey, info: &TerrainInfo, patch: &mut Patch) -> Result<()> {
        let Some(start) = self.blocks[position(key)] else { return Ok(()) };
        decode_patch(
            &Reader(&self.bytes[start as usize..]).block(MAX_PATCH_BYTES)?,
            key,
            info,
            patch,
        )
    }
}
