//! Routes and the other queries of loaded land.

mod batch;
pub(crate) mod check;
mod danger;
pub(crate) mod floods;
pub(crate) mod lines;
pub(crate) mod nodes;
pub(crate) mod path;
pub(crate) mod profile;
mod questions;
pub(crate) mod request;
pub(crate) mod search;
mod surface;
mod trial;
mod trip;
