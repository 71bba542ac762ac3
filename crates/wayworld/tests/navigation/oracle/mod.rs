//! The rules of standing, stepping and cost, written to be obvious rather than fast. Of the library
//! it uses only plain names: places, ids and enums.

mod geometry;
mod graph;
mod level;
mod map;
mod records;
mod sight;
mod ways;

pub(crate) use geometry::Geometry;
pub(crate) use graph::{BodySpec, Graph, Leap, Ways};
pub(crate) use level::{HEIGHT, Level, Slab, Stuff};
pub(crate) use map::{Agent, Map, Target, dijkstra};
pub(crate) use records::{BlockSpec, Cuboid, DoorSpec, LinkSpec, Records};
pub(crate) use sight::{Convex, Sight};
pub(crate) use ways::Passed;
