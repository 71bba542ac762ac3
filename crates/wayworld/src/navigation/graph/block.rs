//! Blocks: exits that are closed to everyone for a while.

use serde::{Deserialize, Serialize};

use super::body_shape::{BodyShape, Clearance};
use crate::Result;
use crate::base::arena::Arena;
use crate::base::id::{Id, kind};
use crate::base::space::hash::FastMap;
use crate::base::space::{
    Bounds, CHUNK_SIDE, Direction, Lattice, Location, Place, Unsnapped, Volume,
};

/// A block that is in force.
pub type BlockId = Id<kind::Block>;

/// Closes a node, a box of nodes or one side of a node to everyone. Diagonal steps that would pass
/// it close too. A body that is wider than a cell keeps its radius from a blocked node or side, but
/// can walk away if it is already nearer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    place: Place,
    #[serde(default, skip_serializing_if = "Unsnapped::is_none")]
    point: Unsnapped,
    /// The second corner of a box.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    far_place: Option<Place>,
    #[serde(default, skip_serializing_if = "Unsnapped::is_none")]
    far_point: Unsnapped,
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

    /// Nobody enters the nodes of a box, which may be two corners in world units. Whoever is inside
    /// can still move, and leave.
    pub fn nodes(bounds: impl Into<Bounds>) -> Self {
        let [corner, other]: [Location; 2] = match bounds.into() {
            Bounds::Corners(corners) => corners.map(Into::into),
            Bounds::Places(volume) => [volume.min().into(), volume.max().into()],
            Bounds::Point(point) => return Self::node(point),
        };
        let (far_place, far_point) = other.split();
        Self { far_place: Some(far_place), far_point, ..Self::new(corner, 0, 0) }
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
        Self { place, point, far_place: None, far_point: Unsnapped::default(), exits, entries }
    }

    /// The same block, with its points snapped to places.
    pub(crate) fn snapped(self, snap: impl Fn(Bounds) -> Result<Volume>) -> Result<Self> {
        let points = [self.point, self.far_point].map(|it| it.or(self.place).point());
        let volume = match points {
            [Some(corner), Some(other)] => snap([corner, other].into())?,
            [Some(point), None] => snap(point.into())?,
            _ => self.volume(),
        };
        Ok(match self.is_box() {
            true => Self::nodes(volume),
            false => Self::new(volume.min().into(), self.exits, self.entries),
        })
    }

    /// The node that the block is on, or the least corner of its box. A point is snapped when a
    /// world takes the block, so only [that copy](crate::LiveState::blocks) has its place.
    pub fn place(&self) -> Place {
        self.place
    }

    /// The places that it is on. As with [`place`](Self::place), points have none until a world
    /// takes the block.
    pub fn volume(&self) -> Volume {
        Volume::new(self.place, self.far_place.unwrap_or(self.place))
    }

    pub(crate) fn is_box(&self) -> bool {
        self.far_place.is_some()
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

    /// The clearance from this block of a body on `node`. One-way and diagonal blocks take up no
    /// space, so they give `Clearance::OPEN`.
    pub(super) fn clearance(self, body: &BodyShape, lattice: Lattice, node: Place) -> Clearance {
        match self.direction() {
            _ if self.is_box() => body.clearance_from_box(node, self.volume()),
            None => body.clearance(node, self.place),
            Some(side) if self.entries != 0 && !side.is_long() => {
                body.clearance_from_side(lattice, node, self.place, side)
            }
            Some(_) => Clearance::OPEN,
        }
    }
}

/// A distinct block, or the part of a box in one column of chunks, and how many times it is in force.
#[derive(Debug)]
struct Placed {
    block: Block,
    count: u32,
}

/// Every block that is in force, indexed by where it is.
#[derive(Debug, Default)]
pub(crate) struct BlockBook {
    pub blocks: Arena<Block>,
    /// The blocks in each column of chunks, by its `[x, z]`.
    placed: FastMap<[i32; 2], Vec<Placed>>,
}

impl BlockBook {
    /// `blocks` must be an empty arena. Its state decides which handles are given out.
    pub(crate) fn new(blocks: Arena<Block>) -> Self {
        Self { blocks, placed: FastMap::default() }
    }

    pub(crate) fn insert(&mut self, whole: Block) -> BlockId {
        for (chunk, block) in parts(whole) {
            let here = self.placed.entry(chunk).or_default();
            match here.iter_mut().find(|placed| placed.block == block) {
                Some(placed) => placed.count += 1,
                None => here.push(Placed { block, count: 1 }),
            }
        }
        BlockId::new(self.blocks.insert(whole))
    }

    pub(crate) fn remove(&mut self, id: BlockId) -> Result<Block> {
        let whole = self.blocks.remove(id.0, "block")?;
        for (chunk, block) in parts(whole) {
            let here = self.placed.entry(chunk).or_default();
            here.retain_mut(|placed| {
                placed.count -= u32::from(placed.block == block);
                placed.count > 0
            });
            if here.is_empty() {
                self.placed.remove(&chunk);
            }
        }
        Ok(whole)
    }

    /// The distinct blocks in the columns of `volume`, at every height. Boxes come in parts.
    pub(crate) fn in_columns(&self, volume: Volume) -> impl Iterator<Item = Block> {
        let chunks = volume.chunk_columns().take_while(|_| !self.placed.is_empty());
        let near = chunks.filter_map(|chunk| self.placed.get(&chunk)).flatten();
        let columns = volume.grown(0, i32::MAX);
        near.map(|placed| placed.block).filter(move |block| block.volume().intersects(columns))
    }
}

/// A block's part in each column of chunks that it touches.
fn parts(block: Block) -> impl Iterator<Item = ([i32; 2], Block)> {
    block.volume().chunk_columns().filter_map(move |chunk @ [x, z]| {
        let columns = Volume::from([x * CHUNK_SIDE, 0, z * CHUNK_SIDE]).whole_chunks();
        let part = block.volume().clipped(columns.grown(0, i32::MAX))?;
        Some((chunk, if block.is_box() { Block::nodes(part) } else { block }))
    })
}
