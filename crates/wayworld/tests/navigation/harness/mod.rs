//! Makes worlds, and holds a navigator and the oracle side by side.

mod blueprint;
mod dice;
mod judge;
mod judge_areas;
mod judge_paths;
mod landscape;
mod mischief;
mod palette;
mod smooth;
mod twin;
mod ways;

pub(crate) use blueprint::{BILLION, Blueprint};
pub(crate) use dice::{Dice, for_seeds, for_seeds_and};
pub(crate) use judge::{Judge, assert_close, goal};
pub(crate) use mischief::Mischief;
pub(crate) use twin::{Twin, any_agent, direction, walker_in};
