//! What a level is made of, and where its files live.

pub mod store;
pub mod terrain;
