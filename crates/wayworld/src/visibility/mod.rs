//! Loading and drawing only the voxel chunks that a camera can see.
//!
//! A game that loads its own voxels puts [`Chunk`]s in a [`ChunkMap`] and culls it into a
//! [`DrawSet`]. A [`Streamer`] also decides what to load and unload: it makes [`ChunkRequest`]s,
//! which a [`ChunkLoader`] or the host answers.
//!
//! ```
//! use wayworld::terrain::{MaterialId, Palette, VoxelChunk};
//! use wayworld::visibility::{Camera, Chunk, ChunkMap, DrawSet};
//!
//! let rock = Chunk::new(VoxelChunk::filled(MaterialId::GROUND), &Palette::default())?;
//! let mut map = ChunkMap::default();
//! map.insert([1, 0, 0].into(), rock.clone())?;
//! map.insert([2, 0, 0].into(), rock)?;
//!
//! let mut seen = DrawSet::default();
//! map.cull(&Camera::perspective([8.0; 3], [24.0, 8.0, 8.0], 70.0, 1.0), &mut seen)?;
//! assert_eq!(seen.chunks(), [[1, 0, 0].into()]);
//! # Ok::<(), wayworld::Error>(())
//! ```
//!
//! Culling has three stages: portal culling through the chunks' openings, software occlusion
//! culling, and a sweep towards the light for shadow casters. Each may keep too much, but never too
//! little. Streaming loads by the first stage alone, since one step can reveal what an occluder
//! hid.

mod camera;
mod chunk;
mod draw_set;
mod face;
mod flood_fill;
mod frustum;
mod height_table;
mod loader;
mod map;
mod mesh;
mod occluders;
mod occlusion;
mod opacity;
mod openings;
mod overlay;
mod range;
mod request;
mod shadow;
mod stack;
mod streamer;
mod tile;
mod traversal;

pub use camera::{Camera, DepthRange, Occlusion};
pub use chunk::Chunk;
pub use draw_set::DrawSet;
pub use face::Face;
pub use loader::ChunkLoader;
pub use map::ChunkMap;
pub use mesh::ChunkMesh;
pub use opacity::Opacity;
pub use openings::Openings;
pub use request::{ChunkOrder, ChunkReply, ChunkRequest, Subject};
pub use streamer::{ChunkEvent, Hold, Observer, SightSettings, SightStats, Streamer};
pub use tile::MapTile;
