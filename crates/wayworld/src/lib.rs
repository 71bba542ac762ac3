//! Wayworld bakes a level, streams it and finds routes on it.

mod error;
pub mod space;
pub mod store;
pub mod stream;
pub mod terrain;

pub use error::{Error, ErrorKind, Result};
