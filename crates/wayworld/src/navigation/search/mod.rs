//! Routes, reachability and the other questions that can be asked of loaded land.
//!
//! Every query is a method of [`View`], which a [`Navigator`](crate::Navigator) dereferences to.

mod aim;
mod batch;
mod check;
mod closest;
mod coarse;
mod counts;
mod debug;
mod driver;
mod fast;
mod fine;
mod flood;
mod flow;
mod frontier;
mod joins;
mod jump;
mod lane;
mod line;
mod local;
mod pages;
mod ray;
mod reach;
mod request;
mod route;
mod smooth;
mod snap;
mod straight;
mod targets;
mod trail;
mod unpack;
mod view;
mod walk;
mod waypoints;

pub(crate) use aim::Aim;
pub use batch::RouteBatch;
pub use check::{Fault, IllegalStep};
pub(crate) use closest::squared_gap;
pub use debug::InspectedNode;
pub use driver::Search;
pub use flow::FlowField;
pub(crate) use lane::{Lane, Waypoint};
pub use ray::Ray;
pub(crate) use ray::not_loaded;
pub use reach::Reach;
pub(crate) use request::GoalKind;
pub use request::{Goal, Request, Walker};
pub use route::{Outcome, Route, Usage, Used};
pub(crate) use targets::{ball, squared_distance};
pub use view::View;
pub(crate) use walk::{Cursor, Walk};

pub use crate::navigation::tables::{Profile, ProfileId};
