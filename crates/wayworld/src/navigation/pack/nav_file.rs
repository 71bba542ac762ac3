//! The `.wnav` file: a region's nodes and exits.

use std::sync::Arc;

use super::FileKind;
use super::bytes::{ByteReader, MAX_BLOCK, out_of_range};
use super::bytes::{put_block, put_point, put_signed, put_unsigned};
use crate::base::space::{Direction, RegionKey};
use crate::level::terrain::TerrainKind;
use crate::navigation::bake::Layout;
use crate::navigation::graph::{CELLS, MAX_FLOORS, Region, STACKS, Sheets, Slot};
use crate::navigation::graph::{Stack, StackBuilder, StackIndex};
use crate::{Error, Result};

/// Set in a node's exit bits if the floor that each exit leads to is stored after the node.
/// Otherwise every exit leads to the top floor of its column.
const SHEETED: u16 = 1 << 15;

pub(crate) fn encode_region(region: &Region) -> Vec<u8> {
    let mut payload = Vec::new();
    put_key(&mut payload, region.key);
    for body in &region.bodies {
        let mut raw = Vec::new();
        for (index, stack) in body.present_stacks() {
            put_unsigned(&mut raw, index.0.into());
            encode_stack(&mut raw, stack);
        }
        put_block(&mut payload, &raw);
    }
    FileKind::Nav.with_header(&payload)
}

pub(super) fn put_key(out: &mut Vec<u8>, key: RegionKey) {
    put_point(out, [key.x, key.y, key.z], [0; 3]);
}

pub(super) fn expect_key(reader: &mut ByteReader<'_>, key: RegionKey) -> Result<()> {
    let found = RegionKey::from(reader.point_from([0; 3])?);
    if found == key { Ok(()) } else { Err(Error::damaged(format!("it holds {found}, not {key}"))) }
}

/// The nodes are stored field by field, which compresses far better than node by node.
fn encode_stack(out: &mut Vec<u8>, stack: &Stack) {
    out.extend((0..=u8::MAX).map(|cell| stack.floor_count(cell) as u8));
    let in_order = (0..=u8::MAX).flat_map(|cell| stack.column(cell));
    let nodes = Vec::from_iter(in_order.map(|at| (at, stack.slots[usize::from(at)])));
    out.extend(nodes.iter().map(|(_, slot)| slot.kind.0));
    for (_, slot) in &nodes {
        out.extend((slot.exits() | if slot.is_sheeted() { SHEETED } else { 0 }).to_le_bytes());
    }
    let mut before = 0;
    for &(at, slot) in &nodes {
        put_signed(out, slot.floor, std::mem::replace(&mut before, slot.floor));
        if slot.is_sheeted() {
            out.extend(Direction::each(slot.exits()).map(|exit| stack.target_sheet(at, exit)));
        }
    }
}

pub(super) fn decode_region(bytes: &[u8], key: RegionKey, layout: &Layout) -> Result<Region> {
    let mut reader = FileKind::Nav.open(bytes)?;
    expect_key(&mut reader, key)?;
    let mut region = Region::empty(key, layout.grid, layout.fits.len());
    let mut builder = StackBuilder::default();
    for body in &mut region.bodies {
        let raw = reader.block(MAX_BLOCK)?;
        let (mut stacks, mut least) = (ByteReader(&raw), 0);
        while !stacks.0.is_empty() {
            let index = stacks.index_below(STACKS)?;
            if index < std::mem::replace(&mut least, index + 1) {
                return Err(out_of_range());
            }
            decode_stack(&mut stacks, key, StackIndex(index as u16), layout, &mut builder)?;
            body.stacks[index] = builder.finish()?.map(Arc::new);
        }
        body.validate()?;
    }
    reader.finish().map(|()| region)
}

fn decode_stack(
    reader: &mut ByteReader<'_>,
    key: RegionKey,
    index: StackIndex,
    layout: &Layout,
    builder: &mut StackBuilder,
) -> Result<()> {
    let counts = reader.take(CELLS)?;
    let total = counts.iter().map(|&count| usize::from(count)).sum();
    let mut nodes = reader.take(total)?.iter().zip(reader.take(2 * total)?.as_chunks::<2>().0);
    let (own, reach, inner) = (layout.grid.region_floors(key.y), layout.reach(), index.is_inner());
    let (kinds, mut floor) = (layout.terrain.palette().kinds().len(), 0);
    for (cell, &count) in (0..=u8::MAX).zip(counts) {
        let mut above = own.end + reach;
        for (&kind, &bits) in nodes.by_ref().take(count.into()) {
            floor = reader.signed_from(floor)?;
            if !(own.start - reach..above).contains(&floor)
                || usize::from(kind) >= kinds
                || usize::from(count) > MAX_FLOORS
            {
                return Err(out_of_range());
            }
            let (bits, mut sheets) = (u16::from_le_bytes(bits), Sheets::default());
            let slot =
                Slot::new(cell, floor, TerrainKind(kind), bits, !inner || !own.contains(&floor));
            for direction in Direction::each(if bits & SHEETED == 0 { 0 } else { slot.exits() }) {
                sheets[direction.index()] = reader.byte()?;
            }
            builder.push(slot, sheets);
            above = floor;
        }
    }
    Ok(())
}
