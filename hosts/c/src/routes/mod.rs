//! Routes and the other queries of loaded land.

mod batch;
pub(crate) mod check;
mod danger;
mod floods;
mod lines;
mod nodes;
mod path;
pub(crate) mod profile;
mod questions;
pub(crate) mod request;
pub(crate) mod search;
mod trial;
mod trip;
