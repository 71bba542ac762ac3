//! Routes, reachability and the other questions that can be asked of loaded land.
//!
//! Every query is a method of [`View`], which a [`Navigator`](crate::Navigator) dereferences to.

mod aim;
mod batch;
mod check;
mod closest;
mod coarse;
mod driver;
mod fast;
mod fine;
mod flood;
mod flow;
mod line;
mod local;
mod pages;
mod queue;
mod reach;
mod request;
mod route;
mod smooth;
mod snap;
mod targets;
mod trail;
mod unpack;
mod view;
mod walk;
mod waypoints;

pub(crate) use aim::Aim;
pub use batch::Batch;
pub use check::{Fault, IllegalStep};
pub(crate) use closest::squared_gap;
pub use driver::Search;
pub use flow::FlowField;
pub use line::Ray;
pub(crate) use line::not_loaded;
pub use reach::Reach;
pub use request::{Goal, Request, Walker};
pub use route::{Outcome, Route, Usage, Used};
pub use view::View;

pub use crate::tables::{Profile, ProfileId};
