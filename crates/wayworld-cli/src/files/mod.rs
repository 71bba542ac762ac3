//! The files that commands read and write.

pub(crate) mod inputs;
pub(crate) mod output;
pub(crate) mod overwrite;
pub(crate) mod recording;
pub(crate) mod scratch;
