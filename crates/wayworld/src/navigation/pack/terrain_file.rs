//! The `.wvox` file: the spans of 512×512 voxel columns, in the encodings of
//! [`bytes`](super::bytes). Each patch of 16×16 columns is packed by itself, so that one can be
//! read alone.
//!
//! After the header, each patch that is not empty has its unsigned index, `z * 32 + x`, and a block
//! of up to 32 MiB. The block lists the columns row by row. A column has its unsigned number of
//! spans, up to 4,096, and then its spans from the bottom up:
//!
//! | Field | Encoding |
//! |---|---|
//! | Bottom | Signed, relative to the top of the span below. For the lowest span, relative to the bottom of the previous column, or to 0 if that is empty |
//! | Top | Signed, relative to the top of the previous column's span with the same number, or to its own bottom if there is none |
//! | Material | Unsigned |
//! | Slope | One byte, in degrees |
//!
//! On a mesh, from version 2, the rest of the block is the triangles that touch the patch. A
//! triangle has three corners, each a point in 1/1024 voxel relative to the previous corner. Its
//! unsigned material follows, and then a byte: its slope, plus 128 if it is part of a closed
//! surface.

use super::bytes::{ByteReader, out_of_range, put_block, put_difference, put_signed, put_unsigned};
use super::{Digest, FileKind};
use crate::base::space::hash::{checksum, mix_at};
use crate::level::terrain::{Area, MaterialId, PATCH_SIDE, Patch, PatchKey, Span};
use crate::level::terrain::{Face, MAX_FACES, Terrain, TerrainInfo};
use crate::navigation::bake::read_checked;
use crate::{Error, Result};

/// Voxel columns along each side of a tile.
pub(crate) const TILE_SIDE: i32 = 512;
const TILE_PATCHES: i32 = TILE_SIDE / PATCH_SIDE;
/// More than a patch can take: 256 columns of 4,096 spans, at 14 bytes a span, and its faces.
const MAX_PATCH_BYTES: usize = 32 << 20;
/// Set in the byte of a face's slope.
const CLOSED: u8 = 128;
/// No corner of a mesh is farther from the origin, in the units of a face.
const MAX_CORNER: u64 = 1 << 42;

/// Heights are stored as differences from the previous column, so that even ground compresses well.
pub(crate) fn encode_patch(out: &mut Vec<u8>, key: PatchKey, patch: &Patch) {
    let mut before: &[Span] = &[];
    for [x, z] in key.columns() {
        let spans = patch.column(x, z);
        put_unsigned(out, spans.len() as u64);
        for (at, span) in spans.iter().enumerate() {
            let (bottom, top) = bases(&spans[..at], before);
            put_signed(out, span.bottom, bottom);
            put_signed(out, span.top, top.unwrap_or(span.bottom));
            put_unsigned(out, span.material.0.into());
            out.push(span.slope);
        }
        before = spans;
    }
    let mut before = [0; 3];
    for face in &patch.faces.list {
        for corner in face.corners {
            (0..3).for_each(|axis| put_difference(out, corner[axis] - before[axis]));
            before = corner;
        }
        put_unsigned(out, face.material.0.into());
        out.push(face.slope | if face.is_closed { CLOSED } else { 0 });
    }
}

fn decode_faces(
    mut reader: ByteReader<'_>,
    info: &TerrainInfo,
    faces: &mut Vec<Face>,
) -> Result<()> {
    let mut before = [0_i64; 3];
    while !reader.0.is_empty() {
        let mut corners = [[0; 3]; 3];
        for corner in &mut corners {
            for value in &mut before {
                *value = value.saturating_add(reader.difference()?);
            }
            *corner = before;
        }
        let (material, slope) = (MaterialId(reader.unsigned()?), reader.byte()?);
        let is_far = corners.as_flattened().iter().any(|v| v.unsigned_abs() > MAX_CORNER);
        if is_far || faces.len() == MAX_FACES || info.palette().material(material).is_none() {
            return Err(out_of_range());
        }
        faces.push(Face { corners, material, slope: slope & !CLOSED, is_closed: slope >= CLOSED });
    }
    Ok(())
}

/// The heights that the next span's bottom and top are stored relative to. Without the second,
/// its top is relative to its own bottom. `before` is the previous column.
#[inline]
fn bases(below: &[Span], before: &[Span]) -> (i32, Option<i32>) {
    let bottom = below.last().map(|span| span.top).or(before.first().map(|span| span.bottom));
    (bottom.unwrap_or(0), before.get(below.len()).map(|span| span.top))
}

fn decode_patch(raw: &[u8], key: PatchKey, info: &TerrainInfo, patch: &mut Patch) -> Result<()> {
    let (mut reader, mut before, mut column) = (ByteReader(raw), Vec::new(), Vec::<Span>::new());
    for _ in key.columns() {
        for _ in 0..reader.unsigned::<u16>()? {
            let (bottom, top) = bases(&column, &before);
            let bottom = reader.signed_from(bottom)?;
            let top = reader.signed_from(top.unwrap_or(bottom))?;
            let span = Span::new(bottom, top, MaterialId(reader.unsigned()?));
            column.push(span.with_slope(reader.byte()?));
        }
        column.iter().for_each(|&span| patch.push(span));
        patch.end_column();
        std::mem::swap(&mut before, &mut column);
        column.clear();
    }
    decode_faces(reader, info, &mut patch.faces.list)?;
    patch.validate(key, info).map_err(|error| Error::damaged(error.to_string()))
}

pub(crate) struct EncodedTile {
    pub bytes: Vec<u8>,
    /// The smallest area that holds all of its voxels.
    pub filled: Area,
    /// A hash of its spans before compression.
    pub voxels: Digest,
}

/// Encodes the patches under `area`, which lies in one tile. Gives `None` if all are empty.
pub(crate) fn encode_tile(terrain: &dyn Terrain, area: Area) -> Result<Option<EncodedTile>> {
    let (mut payload, mut hash, mut used) = (Vec::new(), 0, None);
    let (mut raw, mut patch) = (Vec::new(), Patch::default());
    for key in area.patches() {
        read_checked(terrain, key, &mut patch)?;
        if patch.is_empty() {
            continue;
        }
        let filled = key.columns().filter(|&[x, z]| !patch.column(x, z).is_empty());
        used = filled.map(|at| Area { min: at, max: at }).chain(used).reduce(Area::union);
        raw.clear();
        encode_patch(&mut raw, key, &patch);
        hash = mix_at(hash ^ checksum(&raw), key.x, key.z);
        put_unsigned(&mut payload, index_in_tile(key) as u64);
        put_block(&mut payload, &raw);
    }
    let bytes = FileKind::Terrain.with_header(&payload);
    Ok(used.map(|filled| EncodedTile { bytes, filled, voxels: Digest(hash) }))
}

/// The index of a patch within its tile.
fn index_in_tile(key: PatchKey) -> usize {
    (key.z.rem_euclid(TILE_PATCHES) * TILE_PATCHES + key.x.rem_euclid(TILE_PATCHES)) as usize
}

/// A tile's file, with its patches still packed.
#[derive(Debug)]
pub(super) struct TerrainFile {
    bytes: Vec<u8>,
    /// Where each patch's block starts, if it has one.
    blocks: Vec<Option<u32>>,
}

impl TerrainFile {
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self> {
        let mut blocks = vec![None; (TILE_PATCHES * TILE_PATCHES) as usize];
        let mut reader = FileKind::Terrain.open(&bytes)?;
        while !reader.0.is_empty() {
            let index = reader.index_below(blocks.len())?;
            blocks[index] = Some((bytes.len() - reader.0.len()) as u32);
            reader.packed_block()?;
        }
        Ok(Self { bytes, blocks })
    }

    pub(super) fn read(&self, key: PatchKey, info: &TerrainInfo, patch: &mut Patch) -> Result<()> {
        let Some(start) = self.blocks[index_in_tile(key)] else { return Ok(()) };
        let raw = ByteReader(&self.bytes[start as usize..]).block(MAX_PATCH_BYTES)?;
        decode_patch(&raw, key, info, patch)
    }
}
