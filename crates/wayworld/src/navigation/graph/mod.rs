//! The nodes and exits of regions, and the doors, links and blocks that change them.

mod block;
mod catalog;
mod door;
mod fixtures;
mod flag_writer;
mod flags;
mod link;
mod moves;
mod obstacle_mask;
mod region;
mod shared;
mod stack;
mod stack_index;

pub use crate::base::link_id::LinkId;
pub use crate::base::space::volume::Volume;
pub(crate) use block::BlockBook;
pub use block::{Block, BlockId};
pub(crate) use catalog::Catalog;
pub use door::{Door, DoorId, DoorState, Keys};
pub(crate) use door::{DoorCell, Passage};
pub use fixtures::PaintId;
pub(crate) use fixtures::{Fixtures, LinkEnd, Paint};
pub(crate) use flag_writer::{FLAG_MARGIN, FlagWriter};
pub(crate) use flags::NodeFlags;
pub(crate) use link::MAX_EXTRA_COST;
pub use link::{Link, LinkKind};
pub(crate) use moves::Moves;
pub(crate) use obstacle_mask::ObstacleMask;
pub(crate) use region::{APRON, BodyGraph, Region, Spot};
pub(crate) use shared::{Dirty, DirtyKind, SharedState, Stamp};
pub(crate) use stack::{CELLS, MAX_FLOORS, Sheets, Slot, Stack, StackBuilder};
pub(crate) use stack_index::{STACKS, STACKS_PER_ROW, StackIndex};
