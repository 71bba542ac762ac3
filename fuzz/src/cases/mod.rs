//! A module for each target, with its `examples` and the `run` of one input.

pub mod anvil;
pub mod bridge;
pub mod collections;
pub mod gltf;
pub mod heightmap;
pub mod manifest;
pub mod messages;
pub mod obj;
pub mod pack_files;
pub mod pack_nodes;
pub mod recording;
pub mod rules;
pub mod save;
pub mod tile_maps;
pub mod tiled;
pub mod values;
pub mod vox;
