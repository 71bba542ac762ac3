//! The doors, links, blocks and obstacles that change where characters can go.
//!
//! Add them to a [`Navigator`](crate::Navigator) or a `World`. They apply to every body, and
//! outlast the unloading of their region.
//!
//! | Change | From any thread | Takes effect | The next commit repairs |
//! |---|---|---|---|
//! | Setting a door's state | Yes | At once | Nothing |
//! | Adding or lifting a block | Yes | At once | The chunks beside it |
//! | Adding or removing a door | No | At once | The chunks beside it |
//! | Adding, moving or removing an obstacle | No | At once | The chunks beside it, if it now closes other nodes |
//! | Adding or removing a link | No | At once | The chunks at its ends, and later the landmarks |
//! | Paint | No | At the commit | The chunks under it |
//! | An edit | No | At the commit | Its chunks, by baking them again, and later the landmarks |
//!
//! A search that starts after a call has returned never crosses what that call closed. Until the
//! commit, a fast search that runs into the change falls back to A* over the nodes, and may miss a
//! shorter way that has just opened.
//!
//! Searches never wait for a change. Each node has 32 atomic bits, which hold its blocked exits,
//! four flags and a count of its occupants.

mod baked_link;
mod block;
mod body_shape;
mod catalog;
mod door;
mod fixtures;
mod flag_snapshot;
mod flag_writer;
mod flags;
mod link;
mod link_course;
mod moves;
mod obstacle;
mod obstacle_mask;
mod packing;
mod per_stack;
mod region;
mod room;
mod shared;
mod solid;
mod stack;
mod stack_index;
mod stack_store;
mod turned_box;
mod walkable;
mod window;

pub use crate::base::link_id::LinkId;
pub use crate::base::space::volume::Volume;
pub(crate) use baked_link::BakedLink;
pub(crate) use block::BlockBook;
pub use block::{Block, BlockId};
pub(crate) use body_shape::{BodyShape, RISE_PER_GAP, cells_from_box};
pub(crate) use catalog::Catalog;
pub use door::{Door, DoorId, DoorState, Keys};
pub(crate) use door::{DoorCell, Passage};
pub use fixtures::PaintId;
pub(crate) use fixtures::{Fixtures, LinkEnd, Paint};
pub(crate) use flag_snapshot::FlagSnapshot;
pub(crate) use flag_writer::{FLAG_MARGIN, FlagWriter};
pub(crate) use flags::NodeFlags;
pub(crate) use link::MAX_EXTRA_COST;
pub use link::{Link, LinkKind};
pub(crate) use link_course::LinkCourse;
pub(crate) use moves::Moves;
pub use obstacle::{Obstacle, ObstacleId};
pub(crate) use obstacle_mask::{ClosedNodes, MaskOwner, ObstacleMask};
pub(crate) use per_stack::PerStack;
pub(crate) use region::{APRON, BodyGraph, Region, Spot};
pub(crate) use room::{Room, Sample, SampleGrid, Wall, around};
pub(crate) use shared::{Dirty, DirtyKind, SharedState, Stamp};
pub(crate) use solid::{Solid, nodes_near};
pub(crate) use stack::{CELLS, MAX_FLOORS, Sheets, Slot, Stack, StackBuilder, StairTop};
pub(crate) use stack_index::{STACKS, STACKS_PER_ROW, StackIndex};
