//! Bake options from flags and from a file. Each remembers where it came from, for errors.

mod config;
mod flags;
mod format;
mod import;
mod part;
mod resolved;
mod setting;

pub(crate) use self::flags::BakeFlags;
pub(crate) use self::format::LevelFormat;
pub(crate) use self::resolved::Options;
