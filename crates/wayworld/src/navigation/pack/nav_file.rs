//! The `.wnav` file: a region's nodes and exits, in the encodings of [`bytes`](super::bytes).
//!
//! After the header comes the region's key as a point, and then one block for each body. A block
//! lists stacks (16×16 columns over the region's whole height) in order of index. The stacks around
//! the region's edge hold *ghosts*: copies of the neighbours' nodes within two columns, with only
//! their short exits. Ghosts also reach above and below the region, by twice the greater of climb
//! and drop.
//!
//! Each stack has:
//!
//! 1. Its unsigned index, `(z + 1) * 34 + x + 1`, with `x` and `z` from -1 to 32.
//! 2. 256 bytes: the number of floors in each cell, row by row. Nodes follow in this order, from
//!    the top floor down.
//! 3. One byte for each node: its terrain kind.
//! 4. Two bytes for each node. Bits 0 to 11 are its exits, from +X towards +Z. The rest are
//!    [`HAS_LINKS`], [`PASSING`], [`TIGHT`] and [`SHEETED`].
//! 5. For each node, its floor as a signed difference from the previous node's. With `SHEETED`, a
//!    byte follows for each exit: the floor that it leads to, counted from the top. With `TIGHT`, an
//!    unsigned mask follows, with a bit for each of the 5×5 samples at which the body fits.
//! 6. From version 2, the unsigned number of walls. Each has its floor as a signed difference from
//!    the previous floor, and then two ends. An end is a 16-bit X and Z, in 1/256 cell from the centre
//!    of the stack's first column.
//! 7. With `HAS_LINKS`, the unsigned number of ends of jumps and ladders. Each is eight signed
//!    numbers: its cell, its floor, the offset to the other end, flags, and the X and Z offset to a
//!    ladder's shaft. The flags are 1 if the link leaves from here, 2 if it arrives here, and 4 for a
//!    ladder.
//! 8. With `HAS_LINKS`, the unsigned number of nodes on stairs. Each is three signed numbers: its
//!    cell, its floor, and a bit for each direction in which the stair leads down.

use super::FileKind;
use super::bytes::{ByteReader, MAX_BLOCK, out_of_range};
use super::bytes::{put_block, put_point, put_signed, put_unsigned};
use crate::base::job::Meter;
use crate::base::space::{Direction, RegionKey};
use crate::level::terrain::TerrainKind;
use crate::navigation::bake::Layout;
use crate::navigation::graph::{BakedLink, Room, Stack, StackBuilder, StackIndex, Wall};
use crate::navigation::graph::{CELLS, MAX_FLOORS, Region, STACKS, Sheets, Slot, StairTop};
use crate::{Error, Result};

/// Set in a node's exit bits if the floor that each exit leads to is stored after the node.
/// Otherwise every exit leads to the top floor of its column.
const SHEETED: u16 = 1 << 15;
/// Set if the node's room is stored after it.
const TIGHT: u16 = 1 << 14;
/// Set if the node is in a chute: a line of one-way steps that takes a wide body over a ledge.
const PASSING: u16 = 1 << 13;
/// Set in a stack's first node if jumps and ladders, and then stairs, are stored after its walls.
const HAS_LINKS: u16 = 1 << 12;
const UNPACKED_BYTES_PER_WORK: usize = 64;
const DECODED_BYTES_PER_WORK: usize = 4;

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
    let has_links = !(stack.links.is_empty() && stack.stairs.is_empty());
    for &(at, slot) in &nodes {
        let is_tight = stack.room(at) != Room::ALL;
        let flags = [
            (slot.is_sheeted(), SHEETED),
            (is_tight, TIGHT),
            (slot.is_passing(), PASSING),
            (at == nodes[0].0 && has_links, HAS_LINKS),
        ];
        let flags: u16 = flags.iter().map(|&(is_set, flag)| if is_set { flag } else { 0 }).sum();
        out.extend((slot.exits() | flags).to_le_bytes());
    }
    let mut before = 0;
    for &(at, slot) in &nodes {
        put_signed(out, slot.floor, std::mem::replace(&mut before, slot.floor));
        if slot.is_sheeted() {
            out.extend(Direction::each(slot.exits()).map(|exit| stack.target_sheet(at, exit)));
        }
        if stack.room(at) != Room::ALL {
            put_unsigned(out, stack.room(at).0.into());
        }
    }
    put_unsigned(out, stack.walls.len() as u64);
    for wall in &stack.walls {
        put_signed(out, wall.floor, std::mem::replace(&mut before, wall.floor));
        out.extend(wall.ends.as_flattened().iter().flat_map(|v| v.to_le_bytes()));
    }
    if has_links {
        put_unsigned(out, stack.links.len() as u64);
        stack.links.iter().flat_map(|link| link.to_numbers()).for_each(|it| put_signed(out, it, 0));
        put_unsigned(out, stack.stairs.len() as u64);
        stack.stairs.iter().flat_map(|top| top.to_numbers()).for_each(|it| put_signed(out, it, 0));
    }
}

pub(super) async fn decode_region(
    bytes: &[u8],
    key: RegionKey,
    layout: &Layout,
    meter: &Meter,
) -> Result<Region> {
    let mut reader = FileKind::Nav.open(bytes)?;
    expect_key(&mut reader, key)?;
    let mut region = Region::empty(key, layout.grid, layout.fits.len());
    let (mut builder, has_walls) = (StackBuilder::default(), FileKind::version(bytes) > 1);
    for (body, fit) in region.bodies.iter_mut().zip(&layout.fits) {
        let raw = reader.block(MAX_BLOCK)?;
        meter.spend(raw.len() / UNPACKED_BYTES_PER_WORK).await;
        let (mut stacks, mut least) = (ByteReader(&raw), 0);
        while !stacks.0.is_empty() {
            let (bytes_left, index) = (stacks.0.len(), stacks.index_below(STACKS)?);
            if index < std::mem::replace(&mut least, index + 1) {
                return Err(out_of_range());
            }
            let (floor, has_links) =
                decode_nodes(&mut stacks, key, StackIndex(index as u16), layout, &mut builder)?;
            if has_walls {
                decode_walls(&mut stacks, floor, &mut builder.walls)?;
            }
            if has_links {
                let reach = if fit.has_links() { layout.link_reach() } else { [0; 2] };
                decode_links(&mut stacks, reach, &mut builder.links)?;
                for _ in 0..stacks.unsigned::<u32>()? {
                    builder.stairs.push(StairTop::from_numbers(decode_numbers(&mut stacks)?));
                }
            }
            let stack = builder.finish()?;
            if stack.as_ref().is_some_and(|stack| !has_nodes_for_links(stack)) {
                return Err(out_of_range());
            }
            body.stacks.set(StackIndex(index as u16), stack);
            meter.spend((bytes_left - stacks.0.len()) / DECODED_BYTES_PER_WORK).await;
        }
        body.validate(meter).await?;
    }
    reader.finish().map(|()| region)
}

/// Returns the floor of the last node, and whether the stack has links.
fn decode_nodes(
    reader: &mut ByteReader<'_>,
    key: RegionKey,
    index: StackIndex,
    layout: &Layout,
    builder: &mut StackBuilder,
) -> Result<(i32, bool)> {
    let counts = reader.take(CELLS)?;
    let total = counts.iter().map(|&count| usize::from(count)).sum();
    let mut nodes = reader.take(total)?.iter().zip(reader.take(2 * total)?.as_chunks::<2>().0);
    let (own, reach, inner) = (layout.grid.region_floors(key.y), layout.reach(), index.is_inner());
    let (kinds, mut floor, mut has_links) = (layout.terrain.palette().kinds().len(), 0, false);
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
            let room = if bits & TIGHT == 0 { Room::ALL } else { Room(reader.unsigned()?) };
            if !(1..=Room::ALL.0).contains(&room.0) {
                return Err(out_of_range());
            }
            builder.push(slot.with_passing(bits & PASSING != 0), sheets, room);
            (above, has_links) = (floor, has_links || bits & HAS_LINKS != 0);
        }
    }
    Ok((floor, has_links))
}

fn decode_walls(reader: &mut ByteReader<'_>, mut floor: i32, walls: &mut Vec<Wall>) -> Result<()> {
    for _ in 0..reader.unsigned::<u32>()? {
        floor = reader.signed_from(floor)?;
        let numbers = reader.take(8)?.as_chunks().0;
        let ends = [[0, 1], [2, 3]].map(|end| end.map(|at| i16::from_le_bytes(numbers[at])));
        walls.push(Wall { floor, ends });
    }
    Ok(())
}

/// Decodes a stack's links, and rejects any whose ends are more than `columns` or `steps` apart.
fn decode_links(
    reader: &mut ByteReader<'_>,
    [columns, steps]: [i32; 2],
    links: &mut Vec<BakedLink>,
) -> Result<()> {
    for _ in 0..reader.unsigned::<u32>()? {
        let link = BakedLink::from_numbers(decode_numbers(reader)?);
        let apart = link.offset.iter().chain(link.shaft.iter().flatten());
        let mut limits = apart.zip([columns, steps, columns, columns, columns]);
        if link.offset == [0; 3]
            || !(link.leaves || link.arrives)
            || !limits.all(|(apart, most)| (-most..=most).contains(apart))
        {
            return Err(out_of_range());
        }
        links.push(link);
    }
    Ok(())
}

fn decode_numbers<const N: usize>(reader: &mut ByteReader<'_>) -> Result<[i32; N]> {
    let mut numbers = [0; N];
    for number in &mut numbers {
        *number = reader.signed_from(0)?;
    }
    Ok(numbers)
}

fn has_nodes_for_links(stack: &Stack) -> bool {
    let is_own = |slot: u16| stack.slots[usize::from(slot)].is_own();
    stack.links.iter().all(|link| stack.find(link.cell, link.floor).is_some_and(is_own))
}
