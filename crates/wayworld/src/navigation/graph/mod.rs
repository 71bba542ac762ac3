//! The nodes and exits of regions, and the doors, links and blocks that change them.

mod block;
mod catalog;
mod derive;
mod door;
mod fixtures;
mod link;
mod live;
mod moves;
mod region;
mod stack;
mod word;

pub use crate::base::space::volume::Volume;
pub(crate) use block::BlockBook;
pub use block::{Block, BlockId};
pub(crate) use catalog::Catalog;
pub(crate) use derive::{WORD_MARGIN, derive_words};
pub use door::{Door, DoorId, DoorState, Keys};
pub(crate) use door::{DoorCell, Passage};
pub use fixtures::PaintId;
pub(crate) use fixtures::{Fixtures, LinkEnd, Paint};
pub(crate) use link::MAX_EXTRA_COST;
pub use link::{Link, LinkId, LinkKind};
pub(crate) use live::{Change, ChangeKind, Live, Stamp};
pub(crate) use moves::Moves;
pub(crate) use region::{APRON, BodyGraph, Region, STACKS, STACKS_PER_ROW, Spot, StackIndex};
pub(crate) use stack::{CELLS, MAX_FLOORS, Sheets, Slot, Stack, StackBuilder};
pub(crate) use word::Word;
