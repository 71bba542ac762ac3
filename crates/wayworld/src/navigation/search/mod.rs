//! Routes, reachability and the other queries on loaded land.
//!
//! Every query is a method of [`View`], which a [`Navigator`](crate::Navigator) dereferences to.

// `queries` lists every query and hands it to the module that answers it. For routes that is
// `driver`, which chooses between `fast` (hierarchical), `jump` (exact, with tables) and `astar`
// (exact, without). All of them read the graph through `walk`.
mod astar;
mod batch;
mod check;
mod closest;
mod connections;
mod counts;
mod debug;
mod driver;
mod fast;
mod flood;
mod flow;
mod gaps;
mod heuristic;
mod jump;
mod lane;
mod line;
mod pages;
mod path;
mod portal_search;
mod problem;
mod queries;
mod ray;
mod reach;
mod request;
mod route;
mod smooth;
mod snap;
mod straight;
mod targets;
mod terminal_search;
mod unloaded;
mod unpack;
mod view;
mod walk;
mod waypoints;

pub use batch::RouteBatch;
pub use check::{Fault, IllegalStep};
pub(crate) use closest::squared_gap;
pub use debug::InspectedNode;
pub use driver::Search;
pub use flow::FlowField;
pub(crate) use heuristic::Heuristic;
pub(crate) use lane::{Lane, Waypoint};
pub use ray::Ray;
pub use reach::Reach;
pub(crate) use request::GoalKind;
pub use request::{Goal, Request, Walker};
pub use route::{Outcome, Route, Usage, Used};
pub(crate) use targets::{ball, squared_distance};
pub(crate) use unloaded::not_loaded;
pub use view::View;
pub(crate) use walk::{Cursor, Walk};

pub use crate::navigation::tables::{Profile, ProfileId};
