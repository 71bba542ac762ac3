//! Works out where characters can stand in a level, and which steps they can take.
//!
//! [`BakeSettings`] chooses the grid, and each [`Body`] is one size of character. These are the
//! rules that a bake follows.
//!
//! # Nodes
//!
//! A *node* is the top of a walkable solid that has the body's height free above it, is no steeper
//! than its slope, and has room for its radius. A column of the grid has a node for each such
//! floor.
//!
//! A solid that touches any part of a square cell counts as being in that cell, so no step passes
//! through a wall, however thin. A hexagon takes the floors of the square under its centre, and has
//! steps where the squares do. So whatever is connected on squares is also connected on hexagons,
//! even a corridor one voxel wide. On a tile map each tile is one node, on either lattice.
//!
//! # Radius
//!
//! A body keeps its radius from walls, low ceilings, slopes that are too steep, and ledges that are
//! higher than it climbs. On a mesh these are measured from the triangles themselves, except in
//! edited voxel columns, which count as whole boxes. A crack of up to half a cell is no ledge. Nor
//! need a slot be one if it holds no whole cell, which can happen up to a width of about two cells.
//!
//! The body is tested at 4×4 points in each cell. A node exists if the body fits at any of them,
//! and a step exists if it can pass between the two cells. Near a wall, a body may therefore stand
//! away from its node's centre; [`View::position`](crate::search::View::position) says where.
//! Between two waypoints it may come up to a third of a cell nearer to an edge than its radius. The
//! hexagons of a tile map are tested only at their centres.
//!
//! On a mesh, a gap that is 0.1 world units wider than the body is open at any angle, at the
//! [default cell size](BakeSettings::with_cell) or a smaller one. A gap that is narrower than the
//! body is never open.
//!
//! # Steps
//!
//! - A *short* step leads to a cell that shares a side. It may rise by the body's climb and fall by
//!   its drop. A rise needs headroom above its start, and a fall needs a clear shaft. A fall of
//!   more than the climb is one-way.
//! - A *long* step is a diagonal. Both pairs of short steps around it must be legal and end on the
//!   same node. So it never cuts a corner, and it may rise by twice the climb.
//! - A body with a radius goes over a ledge by a *chute*: a straight line of one-way steps from the
//!   last node, over the edge, to the first node below. It needs room past any railing. A ledge has
//!   about one chute for each width of the body. Snaps and ranged goals never choose a node that is
//!   only part of a chute.
//!
//! # Method
//!
//! A bake starts as Recast's does. It gathers the solid spans over each column of a *base grid*,
//! finds the open spans between them, and joins those that are a step apart. The base grid is the
//! lattice itself, or the squares that hexagons are laid over. Where Recast then erodes whole
//! cells, this bake measures the distance to the walls and ledges as they are drawn. Last, it finds
//! [jumps](Body::with_jump) and [ladders](Body::with_ladders) between the nodes.

mod baker;
mod body;
mod chutes;
mod clearance;
mod disc;
mod edges;
mod hexagons;
mod layout;
mod links;
mod matter;
mod nodes;
mod open_spans;
mod panels;
mod samples;
mod settings;
mod shapes;
mod sieve;
mod solids;
mod stairs;
mod water;
mod window;

pub(crate) use baker::{Baker, stored_columns};
pub use body::{Body, BodyId};
pub(crate) use body::{Fit, Width};
pub(crate) use layout::{Layout, WetKinds};
pub use settings::BakeSettings;
pub(crate) use solids::read_checked;
pub(crate) use window::Window;
