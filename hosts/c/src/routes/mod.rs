//! Routes and the other queries of loaded land.

pub(crate) mod check;
mod floods;
mod lines;
mod path;
pub(crate) mod profile;
pub(crate) mod request;
pub(crate) mod search;
