//! Finds paths and routes, and answers the other queries about loaded land.
//!
//! Every query is a method of [`View`], which a [`Navigator`](crate::Navigator) dereferences to. A
//! [`Request`] says who goes where, and a [`Search`] is the scratch memory for one thread.
//!
//! # Fast search
//!
//! [`View::find_route`] uses hierarchical A* and then smooths the result. It finds a route whenever
//! there is one. Once changes are committed, the route costs at most 1.2 times the cheapest plus 2
//! cells. That bound is tested on random worlds of every kind but not proved: a level built so that
//! its best way avoids the hierarchy's portals at border after border could break it. [Exact
//! search](Request::with_exact) has no such limit.
//!
//! | What slows it down | Why |
//! |---|---|
//! | Mountains that are mostly too steep to climb | Nearly every border crossing needs a portal, which also takes several times the memory |
//! | Thousands of shut doors | The route is first found without them and led around those in its way. If that costs much more, each door is searched |
//! | A recent load, edit or link | The landmarks that guide it are missing until commits have [measured them again](crate::NavigatorSettings::with_landmark_budget) |
//!
//! If only part of the world is loaded, fast search takes a route through that part if there is
//! one. Exact search gives [`Outcome::NotLoaded`] as long as a cheaper route could lie outside it.
//!
//! # Questions
//!
//! The queries for game AI, such as [`View::can_see`] and [`View::flee`], share a
//! [budget](Search::set_question_budget), and fail with [`Limit`](crate::ErrorKind::Limit) when it
//! runs out. One whose answer depends on unloaded land fails with
//! [`NotLoaded`](crate::ErrorKind::NotLoaded), and [`Search::missing`] names the regions. All of
//! them fail if a point is out of range or the profile is of another world.

// `queries` has every query, and calls on the algorithms in the other modules. Routes go to
// `driver`, which chooses between `fast` (hierarchical), `jump` (exact, with tables) and `astar`
// (exact, without). All of them read the graph through `walk`. Paths, and the routes of wide
// agents, go to `polygon_driver` first. `questions` has the queries of game AI.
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
mod ledges;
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
pub use debug::NodeInfo;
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
