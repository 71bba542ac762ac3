//! From a level to routes. Each module builds on those before it: `graph` (nodes, doors and
//! links), `bake`, `tables`, `polygons`, `occluders`, `search`, `trip`, `pack`, `pipeline`, and the
//! `navigator` that owns the loaded regions.

pub mod bake;
pub(crate) mod edited_terrain;
pub mod graph;
pub(crate) mod navigator;
pub(crate) mod occluders;
pub mod pack;
pub mod pipeline;
pub(crate) mod polygons;
pub mod search;
pub(crate) mod tables;
pub(crate) mod trip;
