//! Who stands where.

mod index;
mod listing;
mod places;

pub(crate) use listing::Staged;
pub use listing::{Occupancy, Strategy};
