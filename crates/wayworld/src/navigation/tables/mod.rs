//! The precomputed data that searches read: for each profile, a hierarchy over the loaded regions,
//! in the manner of HPA* (Botea, Müller and Schaeffer, "Near optimal hierarchical path-finding",
//! 2004).
//!
//! - A `cluster` covers one stack: 16×16 columns of a region. A *gate* is a step or link by which
//!   routes leave or enter it, and a *portal* is the node at a gate's end. The cluster stores a
//!   shortest-path tree to and from each portal.
//! - A `district` is 4×4 clusters. A *terminal* is a portal whose gate leaves the district or
//!   passes a door. The district stores the cost between each portal and each terminal.
//! - `landmarks` give the search over terminals its heuristic.
//! - `islands` say whether two nodes are connected at all.
//! - `exact` holds the optional jump points and landmarks of exact search.
//!
//! The nodes themselves are in `graph`. There a *slot* is a node's index in its stack, a *ghost* is
//! a copy of a neighbouring region's border node, and a node's *flags* hold its blocks and say
//! whether a door is near.
//!
//! `RegionTables` owns all of these for one region, and `Tables` for all loaded regions. A repair
//! gives the same tables as a rebuild. Where a level may never need them, they are built
//! `on_demand`, and until then each region is a `bare_region`.

mod baked_links;
mod bare_region;
mod bellman_ford;
mod bucket_queue;
mod cluster;
mod components;
mod cpu;
mod crossings;
mod digraph;
mod district;
mod doors;
mod exact;
mod hierarchy;
mod islands;
mod landmarks;
mod node;
mod on_demand;
mod profile;
mod region_islands;
mod region_tables;
mod rules;
mod surface;
mod world_tables;

pub(crate) use bellman_ford::{BellmanFord, LANES, TaggedCost};
pub(crate) use bucket_queue::BucketQueue;
pub(crate) use cluster::{ARRIVED, Cluster, cell_of, each_portal_cost};
pub(crate) use cpu::{prefetch, with_avx2};
pub(crate) use digraph::{Digraph, sort_distinct, with_key};
pub(crate) use district::{DISTRICTS, District, DistrictIndex, PackedCost};
pub(crate) use doors::{DoorEdge, Doors};
pub(crate) use exact::{
    ALL_DIRECTIONS, ExactTables, Jump, JumpBuilder, Jumps, NodeAltHeuristic, NodeSurvey,
};
pub(crate) use hierarchy::Hierarchy;
pub(crate) use landmarks::{AltHeuristic, DistanceRows, Survey};
pub(crate) use node::{Lookup, Node, TerminalId};
pub(crate) use on_demand::{adopt, searchable};
pub use profile::{Profile, ProfileId};
pub(crate) use region_tables::{RegionTables, Repair, Workshop};
pub(crate) use rules::{Cost, Rules, ShortLong, Wetness};
pub(crate) use surface::{Tier, exits_where};
pub(crate) use world_tables::Tables;
