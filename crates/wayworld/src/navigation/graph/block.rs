//! Blocks: exits that are closed to everyone for a while.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::body_shape::{BodyShape, Clearance};
use crate::Result;
use crate::base::arena::{Arena, Handle};
use crate::base::space::{Direction, Lattice, Location, Place, Unsnapped, Volume};

/// A block that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub(crate) Handle);
crate::base::arena::as_bits!(BlockId);

/// Exits to close. Long steps that would pass them close too, and a body that is wider than a cell
/// keeps its radius from a blocked node or side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    place: Place,
    #[serde(default, skip_serializing_if = "Unsnapped::is_none")]
    point: Unsnapped,
    /// Directions in which the node may not be left.
    pub(super) exits: u16,
    /// Directions from which it may not be entered.
    pub(super) entries: u16,
}

impl Block {
    const ALL_DIRECTIONS: u16 = 0xfff;

    /// Nobody enters the node, by a step or a link. Whoever is on it can still leave.
    pub fn node(location: impl Into<Location>) -> Self {
        Self::new(location.into(), 0, Self::ALL_DIRECTIONS)
    }

    /// Nobody leaves the node in this direction. The way back stays open.
    pub fn exit(location: impl Into<Location>, direction: Direction) -> Self {
        Self::new(location.into(), direction.bit(), 0)
    }

    /// Nobody crosses this side of the node, either way.
    pub fn edge(location: impl Into<Location>, direction: Direction) -> Self {
        Self::new(location.into(), direction.bit(), direction.bit())
    }

    fn new(location: Location, exits: u16, entries: u16) -> Self {
        let (place, point) = location.split();
        Self { place, point, exits, entries }
    }

    /// The same block on a place.
    pub(crate) fn snapped(self, snap: impl Fn(Location) -> Result<Place>) -> Result<Self> {
        Ok(Self::new(snap(self.point.or(self.place))?.into(), self.exits, self.entries))
    }

    /// The node that the block is on. A point is snapped when a world takes the block, so only
    /// [that copy](crate::LiveState::blocks) has its place.
    pub fn place(&self) -> Place {
        self.place
    }

    /// The one direction that is blocked, unless the whole node is.
    pub fn direction(&self) -> Option<Direction> {
        Direction::each(self.exits).next()
    }

    /// The same kind of block elsewhere, with its direction passed through `turn`.
    pub(crate) fn moved(self, place: Place, turn: impl Fn(Direction) -> Direction) -> Self {
        let Some(direction) = self.direction().map(turn) else { return Self::node(place) };
        if self.entries == 0 { Self::exit(place, direction) } else { Self::edge(place, direction) }
    }

    /// The clearance from it of a body on a node. A one-way block and a corner take no room.
    pub(super) fn clearance(self, body: &BodyShape, lattice: Lattice, node: Place) -> Clearance {
        match self.direction() {
            None => body.clearance(node, self.place),
            Some(side) if self.entries != 0 && !side.is_long() => {
                body.clearance_from_side(lattice, node, self.place, side)
            }
            Some(_) => Clearance::OPEN,
        }
    }
}

/// A distinct block, and how many times it is in force.
#[derive(Debug)]
struct Placed {
    block: Block,
    count: u32,
}

/// Every block that is in force, indexed by place.
#[derive(Debug, Default)]
pub(crate) struct BlockBook {
    pub blocks: Arena<Block>,
    /// By `[x, z, y]`.
    placed: BTreeMap<[i32; 3], Vec<Placed>>,
}

impl BlockBook {
    /// `blocks` must be empty. It decides which handles are given out.
    pub(crate) fn new(blocks: Arena<Block>) -> Self {
        Self { blocks, placed: BTreeMap::new() }
    }

    pub(crate) fn insert(&mut self, block: Block) -> BlockId {
        let here = self.placed.entry(key_of(block.place)).or_default();
        match here.iter_mut().find(|placed| placed.block == block) {
            Some(placed) => placed.count += 1,
            None => here.push(Placed { block, count: 1 }),
        }
        BlockId(self.blocks.insert(block))
    }

    pub(crate) fn remove(&mut self, id: BlockId) -> Result<Block> {
        let block = self.blocks.remove(id.0, "block")?;
        let here = self.placed.entry(key_of(block.place)).or_default();
        here.retain_mut(|placed| {
            placed.count -= u32::from(placed.block == block);
            placed.count > 0
        });
        if here.is_empty() {
            self.placed.remove(&key_of(block.place));
        }
        Ok(block)
    }

    /// The distinct blocks in the columns of `volume`, at every height.
    pub(crate) fn in_columns(&self, volume: Volume) -> impl Iterator<Item = Block> {
        let (min, max) = (volume.min(), volume.max());
        let strip = move |x| self.placed.range([x, min.z, i32::MIN]..=[x, max.z, i32::MAX]);
        let strips = (min.x..=max.x).take_while(|_| !self.placed.is_empty()).flat_map(strip);
        strips.flat_map(|(_, here)| here).map(|placed| placed.block)
    }
}

fn key_of(place: Place) -> [i32; 3] {
    [place.x, place.z, place.y]
}
