//! Blocks: exits that are closed to everyone for a while.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::arena::{Arena, Handle};
use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Location, Place, REGION_SIDE, RegionKey, Unsnapped};

/// A block that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub(crate) Handle);
crate::base::arena::as_bits!(BlockId);

/// Exits to close. Long steps that would pass them close too.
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

    pub(crate) fn is_whole_node(self) -> bool {
        self.entries == Self::ALL_DIRECTIONS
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
    /// By the `[x, z]` of the region, then by place.
    placed: FastMap<[i32; 2], FastMap<Place, Vec<Placed>>>,
}

impl BlockBook {
    /// `blocks` must be empty. It decides which handles are given out.
    pub(crate) fn new(blocks: Arena<Block>) -> Self {
        Self { blocks, placed: FastMap::default() }
    }

    pub(crate) fn insert(&mut self, block: Block) -> BlockId {
        let here =
            self.placed.entry(region_xz(block.place)).or_default().entry(block.place).or_default();
        match here.iter_mut().find(|placed| placed.block == block) {
            Some(placed) => placed.count += 1,
            None => here.push(Placed { block, count: 1 }),
        }
        BlockId(self.blocks.insert(block))
    }

    pub(crate) fn remove(&mut self, id: BlockId) -> Result<Block> {
        let block = self.blocks.remove(id.0, "block")?;
        let places = self.placed.entry(region_xz(block.place)).or_default();
        let here = places.entry(block.place).or_default();
        here.retain_mut(|placed| {
            placed.count -= u32::from(placed.block == block);
            placed.count > 0
        });
        if here.is_empty() {
            places.remove(&block.place);
        }
        if places.is_empty() {
            self.placed.remove(&region_xz(block.place));
        }
        Ok(block)
    }

    pub(crate) fn at(&self, place: Place) -> impl Iterator<Item = Block> {
        let here = self.placed.get(&region_xz(place)).and_then(|places| places.get(&place));
        here.into_iter().flatten().map(|placed| placed.block)
    }

    /// The blocked places of a region's column and the eight around it, in no order.
    pub(crate) fn around(&self, key: RegionKey) -> impl Iterator<Item = Place> {
        let regions = (0..9).map(move |i| [key.x + i % 3 - 1, key.z + i / 3 - 1]);
        regions.filter_map(|xz| self.placed.get(&xz)).flat_map(|places| places.keys().copied())
    }
}

fn region_xz(place: Place) -> [i32; 2] {
    [place.x.div_euclid(REGION_SIDE), place.z.div_euclid(REGION_SIDE)]
}
