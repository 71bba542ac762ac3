//! The `.wout` file: a region's outline, the coarse graph on which trips are planned, for each
//! body's default profile. It is a cache: a release that builds outlines by another method ignores
//! it, and builds them as it loads regions.
//!
//! After the header come the region's key as a point, the unsigned [`METHOD`], and one block for
//! each body, in the encodings of [`bytes`](super::bytes). A file whose blocks unpack to over 32
//! MiB is ignored. A block has:
//!
//! - The unsigned numbers of ports, of vertices (ports come first) and of ways out of the region.
//! - For each port, its place as a point relative to the previous port's.
//! - For each vertex, its unsigned number of edges. Each edge has an unsigned vertex and an
//!   unsigned cost in quarter cells.
//! - For each way out, its unsigned port, its far end as a point relative to that port, and its
//!   unsigned cost in 1/1024 cell.
//! - Until the block ends, the unsigned index of each way out that is a jump or a ladder.

use super::FileKind;
use super::bytes::{ByteReader, out_of_range, put_block, put_point, put_unsigned, unpack};
use super::nav_file::{expect_key, put_key};
use crate::Result;
use crate::base::space::{Place, RegionKey};
use crate::navigation::tables::Doors;
use crate::navigation::trip::{Outline, Port, Way};

/// Raised whenever the crossings between regions are chosen differently, because neighbouring
/// outlines must agree on them.
const METHOD: u64 = 2;
/// The bytes that a file may unpack to. They take several times that in memory.
const MAX_BYTES: usize = 32 << 20;

/// The outlines must have no doors, and no links but baked ones.
pub(crate) fn encode_outlines(key: RegionKey, outlines: &[Outline]) -> Vec<u8> {
    let mut payload = Vec::new();
    put_key(&mut payload, key);
    put_unsigned(&mut payload, METHOD);
    for outline in outlines {
        let (mut raw, mut before) = (Vec::new(), [0; 3]);
        for count in [outline.ports.len(), outline.edges.len(), outline.ways.len()] {
            put_unsigned(&mut raw, count as u64);
        }
        for port in &outline.ports {
            put_point(&mut raw, port.place.into(), before);
            before = port.place.into();
        }
        for edges in (0..outline.edges.len()).map(|vertex| outline.edges.from(vertex)) {
            put_unsigned(&mut raw, edges.len() as u64);
            for edge in edges {
                put_unsigned(&mut raw, edge.to.into());
                put_unsigned(&mut raw, (edge.data * 4.0) as u64);
            }
        }
        for way in &outline.ways {
            put_unsigned(&mut raw, way.from.into());
            put_point(&mut raw, way.to.into(), outline.ports[way.from as usize].place.into());
            put_unsigned(&mut raw, (way.cost * 1024.0) as u64);
        }
        let links = (0..).zip(&outline.ways).filter(|(_, way)| way.is_link);
        links.for_each(|(index, _)| put_unsigned(&mut raw, index));
        put_block(&mut payload, &raw);
    }
    FileKind::Outline.with_header(&payload)
}

/// Returns an outline for each body, or none if the file was made by another `METHOD` or is too
/// large to keep.
pub(super) fn decode_outlines(bytes: &[u8], key: RegionKey, bodies: usize) -> Result<Vec<Outline>> {
    let mut reader = FileKind::Outline.open(bytes)?;
    expect_key(&mut reader, key)?;
    if reader.unsigned::<u64>()? != METHOD {
        return Ok(Vec::new());
    }
    let blocks = (0..bodies).map(|_| reader.packed_block()).collect::<Result<Vec<_>>>()?;
    reader.finish()?;
    if blocks.iter().map(|block| block.unpacked_len as u64).sum::<u64>() > MAX_BYTES as u64 {
        return Ok(Vec::new());
    }
    let unpacked = blocks.iter().map(|block| unpack(block.bytes, block.unpacked_len));
    unpacked.map(|raw| decode_outline(ByteReader(&raw?))).collect()
}

fn decode_outline(mut reader: ByteReader<'_>) -> Result<Outline> {
    let mut count = || reader.unsigned::<u32>().map(|count| count as usize);
    let (ports, vertices, ways) = (count()?, count()?, count()?);
    let (mut outline, mut place) = (Outline::default(), Place::default());
    for _ in 0..ports {
        place = read_place(&mut reader, place)?;
        outline.ports.push(Port { place, sealed: false });
    }
    for _ in 0..vertices {
        for _ in 0..reader.unsigned::<u32>()? {
            let to = reader.index_below(vertices)?;
            outline.edges.push(to, reader.unsigned::<u64>()? as f32 / 4.0);
        }
        outline.edges.end_vertex();
    }
    for _ in 0..ways {
        let from = reader.index_below(ports)? as u32;
        let to = read_place(&mut reader, outline.ports[from as usize].place)?;
        let cost = reader.unsigned::<u64>()? as f32 / 1024.0;
        outline.ways.push(Way { from, to, cost, is_link: false, doors: Doors::default() });
    }
    while !reader.0.is_empty() {
        outline.ways[reader.index_below(ways)?].is_link = true;
    }
    let in_order = outline.ports.is_sorted_by_key(|port| port.place)
        && outline.ways.is_sorted_by_key(|way| way.from);
    if !in_order || ports > vertices {
        return Err(out_of_range());
    }
    reader.finish().map(|()| outline)
}

fn read_place(reader: &mut ByteReader<'_>, base: Place) -> Result<Place> {
    Place::from(reader.point_from(base.into())?).checked().map_err(|_| out_of_range())
}
