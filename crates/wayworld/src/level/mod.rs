//! What a level is made of, what edits change in it, and where its files live.

pub(crate) mod edit;
pub mod store;
pub mod terrain;
