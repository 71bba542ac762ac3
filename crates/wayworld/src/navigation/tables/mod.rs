//! What searches read: for each profile, a hierarchy over the loaded regions.
//!
//! A *cluster* is one stack. Its *portals* are nodes where routes enter and leave it through
//! *gates*, and it holds a tree of directions to and from each. A *district* is 4×4 clusters, with
//! the cost from every portal to each *terminal*: a portal with a gate out of the district, into
//! or out of a door, or onto a link. Islands and landmarks are computed over the terminals.

mod cluster;
mod cpu;
mod crossings;
mod digraph;
mod district;
mod exact;
mod hierarchy;
mod islands;
mod landmarks;
mod parts;
mod profile;
mod queue;
mod region_islands;
mod region_tables;
mod spread;
mod surface;
mod world_tables;

pub(crate) use cluster::{ARRIVED, Cluster, Gate};
pub(crate) use cpu::{prefetch, vectorised};
pub(crate) use digraph::Digraph;
pub(crate) use district::{DISTRICTS, District, DistrictIndex, Rough};
pub(crate) use exact::{EVERY_WAY, ExactTables, Jump, JumpBuilder, Jumps, NodeBearing, NodeSurvey};
pub(crate) use hierarchy::{Hierarchy, Tier};
pub(crate) use islands::{Doors, Islands};
pub(crate) use landmarks::{Bearing, Marks, Survey, block_of};
pub(crate) use profile::{Cost, Rules};
pub use profile::{Profile, ProfileId};
pub(crate) use queue::Queue;
pub(crate) use region_tables::{RegionTables, Repair, Workshop};
pub(crate) use spread::{Hop, LANES, Spread};
pub(crate) use world_tables::{Lookup, Node, Tables, TerminalId};
