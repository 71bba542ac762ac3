//! What every export is made of: statuses, the caller's memory, handles and ids.

pub(crate) mod bytes;
mod choose;
pub(crate) mod handles;
pub(crate) mod ids;
pub(crate) mod memory;
pub(crate) mod status;
#[cfg(target_family = "wasm")]
mod wasm;

pub(crate) use std::ffi::c_char;
pub(crate) use std::mem::MaybeUninit;

pub(crate) use bytes::WwBytes;
pub(crate) use choose::Choose;
pub(crate) use handles::{Handle, Object, handle};
pub(crate) use ids::*;
pub(crate) use memory::*;
pub(crate) use status::{Failure, Result, WwStatus, guard, invalid};
