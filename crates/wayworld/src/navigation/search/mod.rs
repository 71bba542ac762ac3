//! Routes, reachability and the other queries on loaded land.
//!
//! Every query is a method of [`View`], which a [`Navigator`](crate::Navigator) dereferences to.

// `queries` has every query, and calls on the algorithms in the other modules. Routes go to
// `driver`, which chooses between `fast` (hierarchical), `jump` (exact, with tables) and `astar`
// (exact, without). All of them read the graph through `walk`. Paths, and the routes of wide agents,
// go to `polygon_driver` first. `questions` has the queries of game AI.
mod astar;
mod batch;
mod busy_tiles;
mod check;
mod closest;
mod connections;
mod counts;
mod debug;
mod driver;
mod ends;
mod fast;
mod flood;
mod goal_zones;
mod heuristic;
mod jump;
mod lane;
mod many_targets;
mod margins;
mod mending;
mod node_flood;
mod pages;
mod path;
mod path_bound;
mod path_nodes;
mod paths;
mod planning;
mod points;
mod polygon_driver;
mod portal_search;
mod problem;
mod queries;
mod questions;
mod ray;
mod reach;
mod request;
mod route;
mod shortcuts;
mod smooth;
mod snap;
mod straight;
mod surface;
mod targets;
mod terminal_search;
mod uniform_run;
mod unpack;
mod view;
mod walk;
mod way_back;
mod waypoints;

pub use batch::RouteBatch;
pub use check::{Fault, IllegalStep};
pub use debug::InspectedNode;
pub use driver::Search;
pub use flood::FlowField;
pub(crate) use goal_zones::{MAX_RANGE, ZoneTest, ball};
pub(crate) use heuristic::Heuristic;
pub(crate) use lane::{Lane, Waypoint};
pub(crate) use many_targets::{Effort, LeastCosts, SEARCH_WORK};
pub(crate) use margins::{fitted_offset, is_clear_at, is_near_closed_node};
pub use paths::Path;
pub(crate) use points::{fixture_place, fixture_volume, resolve, snap_goal, snap_request};
pub(crate) use questions::Timing;
pub use questions::{Danger, NearestWall};
pub use ray::Ray;
pub use reach::Reach;
pub(crate) use request::{Given, GoalKind, Zone};
pub use request::{Goal, Request, Walker};
pub use route::{Outcome, Route, Usage, Used};
pub(crate) use snap::fit_point;
pub(crate) use targets::{squared_distance, squared_gap};
pub use view::View;
pub(crate) use view::not_loaded;
pub(crate) use walk::{Cursor, Walk};

pub use crate::navigation::tables::{Profile, ProfileId};
