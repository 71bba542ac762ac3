//! Moves agents from node to node. Each holds one node, and claims the next before it steps there.
//!
//! A crowd asks two things of a way of moving: [`Footing`] puts agents on the land and takes them
//! off, and [`Stepping::advance`] moves them for a tick. In return stepping reads paths, and
//! reports through [`Agents`](super::agents::Agents): `arrive`, `search_again`, `request_search`,
//! `wait_for_regions`, `set_stuck` and `note_new_needs`. It stages each move in the occupancy.

mod arrival;
mod claims;
mod detour;
mod footing;
mod nearby;
mod push;
mod rejoin;
mod schedule;
mod sidestep;
mod traffic;
mod turn;

pub(crate) use footing::{Aftermath, Footing};
pub(crate) use schedule::Stepping;
