//! What a level is made of: materials, voxels, and the sources that yield them.
//!
//! Every source is a [`Terrain`], which hands out the solid [`Span`]s of 16×16 columns at a time.

mod check;
mod declared;
mod face;
mod generator;
mod heightmap;
mod info;
mod keys;
mod memory;
mod mesh;
mod packed_grid;
mod palette;
mod patch;
mod scene;
mod source;
mod tile_layout;
mod tile_map;
mod voxel_chunk;
mod voxels;

pub(crate) use check::check_range;
pub use declared::{DeclaredDoor, DeclaredLink};
pub(crate) use face::{Face, Faces, MAX_FACES, Triangle};
pub use generator::{Doorway, Generator};
pub use heightmap::Heightmap;
pub use info::TerrainInfo;
pub(crate) use info::{Declarations, FloorRules};
pub(crate) use keys::{ChunkBox, column_index};
pub use keys::{PATCH_SIDE, PatchKey, VoxelChunkKey};
pub use memory::MemoryGuard;
pub(crate) use mesh::{DoorFootprint, draw_faces, find_closed, raster};
pub use mesh::{Mesh, MeshSettings};
pub(crate) use palette::PortableMaterial;
pub use palette::{Material, MaterialId, Palette, TerrainKind};
pub use patch::{Patch, Span};
pub use scene::convex_hull;
pub(crate) use scene::{Frame, PartKey, PartSet, PlacedPart};
use scene::{Geometry, Surface, VoxelBoxes};
pub use scene::{Part, PartId, Scene};
pub use source::{Area, Extent, Terrain};
pub use tile_layout::{Stagger, TileLayout};
pub use tile_map::TileMap;
pub use voxel_chunk::VoxelChunk;
pub use voxels::Voxels;
