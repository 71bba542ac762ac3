//! Levels in memory.

use std::sync::Arc;

use wayworld::pack::Pack;
use wayworld::terrain::{Area, Generator, Heightmap, MaterialId, Mesh, MeshSettings, Terrain};
use wayworld::terrain::{DeclaredDoor, Scene, TerrainInfo, TileMap, VoxelChunk, Voxels};
use wayworld::terrain::{DeclaredLink, Extent, Part, Patch, PatchKey};

use super::files::{Files, Supplier};
use super::palette::WwPalette;
use crate::boundary::*;
use crate::space::{WwChunkKey, WwLattice, WwVolume, triples_of};

/// What a world is baked from, or a pack that has been baked. Builders copy it as it is then.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwLevel {
    pub handle: u64,
}
handle!(WwLevel, Level);

pub(crate) enum Level {
    Fixed(Arc<dyn Terrain>),
    Voxels(Arc<Voxels>),
    Mesh(Arc<Mesh>),
    Scene(Arc<Scene>),
    Packed(Pack, Option<Supplier>),
    /// Any of the others but a pack, with doors and links added.
    Declaring(Box<Self>, Vec<DeclaredDoor>, Vec<DeclaredLink>),
}

impl Level {
    pub(crate) fn terrain(&self) -> Arc<dyn Terrain> {
        match self {
            Self::Fixed(terrain) => Arc::clone(terrain),
            Self::Voxels(voxels) => Arc::clone(voxels) as _,
            Self::Mesh(mesh) => Arc::clone(mesh) as _,
            Self::Scene(scene) => Arc::clone(scene) as _,
            Self::Packed(pack, _) => Arc::new(pack.clone()),
            Self::Declaring(level, doors, links) => {
                let shape = level.terrain();
                let info = doors.iter().cloned().fold(shape.info().clone(), TerrainInfo::with_door);
                let info = links.iter().cloned().fold(info, TerrainInfo::with_link);
                Arc::new(Declaring { shape, info })
            }
        }
    }

    /// It without the doors and links that were added.
    pub(super) fn shape(&mut self) -> &mut Self {
        match self {
            Self::Declaring(level, ..) => level,
            other => other,
        }
    }

    pub(crate) fn files(&self) -> Option<Files> {
        let Self::Packed(_, Some(Supplier(files))) = self else { return None };
        Some(files.clone())
    }

    fn voxels(&mut self) -> Result<&mut Voxels> {
        let Self::Voxels(voxels) = self.shape() else {
            return Err(invalid("this level is not of voxels"));
        };
        Ok(Arc::make_mut(voxels))
    }
}

/// A level's shape under other declarations.
struct Declaring {
    shape: Arc<dyn Terrain>,
    info: TerrainInfo,
}

impl Terrain for Declaring {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.shape.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> wayworld::Result<()> {
        self.shape.read(key, patch)
    }

    fn heap_bytes(&self) -> u64 {
        self.shape.heap_bytes()
    }

    fn to_part(&self) -> wayworld::Result<Part> {
        self.shape.to_part()
    }
}

impl WwLevel {
    pub(crate) fn terrain(self) -> Result<Arc<dyn Terrain>> {
        self.object()?.read(|level| Ok(level.terrain()))
    }
}

/// `materials` has that of `(x, y, z)` at `x + 16 * z + 256 * y`.
pub(crate) fn voxel_chunk(materials: &[u16]) -> Result<VoxelChunk> {
    if materials.len() != 4096 {
        return Err(invalid(format!("a chunk has 4096 voxels, not {}", materials.len())));
    }
    let mut chunk = VoxelChunk::default();
    for (at, &material) in (0..).zip(materials) {
        chunk.set([at % 16, at / 256, at / 16 % 16], MaterialId::from_index(material));
    }
    Ok(chunk)
}

/// A heightmap's scale and sea.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwHeightmapSettings {
    pub size: u32,
    /// Whether all ground below `sea_level` is covered with water.
    pub has_sea: bool,
    /// In voxels.
    pub sea_level: f64,
    /// The world units in a voxel: 1 by default.
    pub voxel_size: f64,
}

impl Default for WwHeightmapSettings {
    fn default() -> Self {
        Self { size: size_of::<Self>() as u32, has_sea: false, sea_level: 0.0, voxel_size: 1.0 }
    }
}

/// The grid that triangles are baked on. The defaults suit a human in metres.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwMeshSettings {
    pub size: u32,
    /// Square by default.
    pub lattice: MaybeUninit<WwLattice>,
    /// Whether only the front of a triangle, where its corners run anticlockwise, is a floor.
    pub one_sided: bool,
    /// The distance between nodes, or 0 for the default: 0.2, and 0.15 on hex.
    pub cell: f64,
    /// How far a steep face may rise from a floor and still be part of it: 0.45 by default.
    pub kerb: f64,
}

impl Default for WwMeshSettings {
    fn default() -> Self {
        let lattice = MaybeUninit::new(WwLattice::Square);
        Self { size: size_of::<Self>() as u32, lattice, one_sided: false, cell: 0.0, kerb: 0.45 }
    }
}

impl WwMeshSettings {
    pub(super) fn to_settings(self) -> Result<MeshSettings> {
        let Self { lattice, one_sided, cell, kerb, .. } = self;
        let settings = MeshSettings::default().with_lattice(code(lattice)?.into());
        let settings = settings.with_one_sided(one_sided).with_kerb(kerb);
        Ok(if cell == 0.0 { settings } else { settings.with_cell(cell) })
    }
}

/// Gives a `WwHeightmapSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_heightmap_settings_init(
    defaults: *mut WwHeightmapSettings,
    size: usize,
) {
    init(defaults, size);
}

/// Gives a `WwMeshSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_mesh_settings_init(defaults: *mut WwMeshSettings, size: usize) {
    init(defaults, size);
}

fn material_ids(numbers: &[u16]) -> Vec<MaterialId> {
    numbers.iter().copied().map(MaterialId::from_index).collect()
}

/// The rows of a text map's file, which ignores blank lines and the blanks around a row. Where
/// those rows would have blanks in them or differ in length, the blanks are tiles.
fn rows_of(map: &str) -> Vec<&str> {
    let map = map.trim_start_matches('\u{feff}');
    let rows = Vec::from_iter(map.split(['\r', '\n']).map(str::trim).filter(|row| !row.is_empty()));
    let is_regular = |row: &&str| row.len() == rows[0].len() && !row.contains(' ');
    if !rows.is_empty() && rows.iter().all(is_regular) { rows } else { map.lines().collect() }
}

/// A text map: lines in which `#` is a wall, `~` is water, `2` to `9` are ground at that cost, and
/// anything else is plain ground.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_from_rows(rows: *const c_char, level: *mut WwLevel) -> WwStatus {
    WwLevel::create(level, || {
        Ok(Level::Fixed(Arc::new(TileMap::from_rows(&rows_of(text(rows)?))?)))
    })
}

/// A flat map of materials, row by row, whose first tile is in column `x` of row `z`. A walkable
/// tile is a floor at height 0, another solid is a wall, and air is a hole.
/// Optional: `x`, `z`, `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_tile_map(
    width: u32,
    tiles: *const u16,
    tiles_count: usize,
    x: i32,
    z: i32,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let map =
            TileMap::new(palette.or_default()?, width, material_ids(slice(tiles, tiles_count)?))?;
        Ok(Level::Fixed(Arc::new(map.with_origin([x, z])?)))
    })
}

/// Ground of heights in voxels, row by row, with a material for each if there are any.
/// Optional: `settings`, `materials`, `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_heightmap(
    width: u32,
    heights: *const f32,
    heights_count: usize,
    settings: *const WwHeightmapSettings,
    materials: *const u16,
    materials_count: usize,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let (settings, heights) = (sized_or_default(settings)?, slice(heights, heights_count)?);
        let materials = match slice(materials, materials_count)? {
            [] => vec![MaterialId::GROUND; heights.len()],
            materials => material_ids(materials),
        };
        let mut map = Heightmap::new(width, heights.iter().map(|&height| height.into()))?
            .with_materials(palette.or_default()?, materials)?
            .with_voxel_size(settings.voxel_size);
        if settings.has_sea {
            map = map.with_sea_level(settings.sea_level)?;
        }
        Ok(Level::Fixed(Arc::new(map)))
    })
}

/// The generated countryside, of `width` by `depth` voxels from the origin, or endless for 0 by 0.
/// Optional: `width`, `depth`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_generator(
    seed: u64,
    width: u32,
    depth: u32,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        Ok(Level::Fixed(Arc::new(match [width, depth] {
            [0, 0] => Generator::new(seed),
            size => Generator::new(seed).with_area(Area::new([0, 0], size)?),
        })))
    })
}

/// An empty level for `ww_level_fill` and `ww_level_insert_chunk`, with this side of a voxel in
/// world units.
/// Optional: `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_voxels(
    voxel_size: f64,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let info = TerrainInfo::new(palette.or_default()?).with_voxel_size(voxel_size);
        Ok(Level::Voxels(Arc::new(Voxels::new(info))))
    })
}

/// An empty level for `ww_level_add_triangles`.
/// Optional: `settings`, `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_mesh(
    settings: *const WwMeshSettings,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let settings = sized_or_default(settings)?.to_settings()?;
        Ok(Level::Mesh(Arc::new(Mesh::new(palette.or_default()?, &settings)?)))
    })
}

/// Frees it. Worlds go on without it, unless it has files to deliver to them.
#[unsafe(no_mangle)]
pub extern "C" fn ww_level_destroy(level: WwLevel) -> WwStatus {
    level.destroy()
}

/// Sets every voxel of a box.
#[unsafe(no_mangle)]
pub extern "C" fn ww_level_fill(level: WwLevel, voxels: WwVolume, material: u16) -> WwStatus {
    level.write(|level| {
        Ok(level.voxels()?.fill(
            voxels.min.into(),
            voxels.max.into(),
            MaterialId::from_index(material),
        )?)
    })
}

/// Replaces a chunk with 4,096 materials. That of `(x, y, z)` is at `x + 16 * z + 256 * y`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_insert_chunk(
    level: WwLevel,
    key: WwChunkKey,
    materials: *const u16,
    materials_count: usize,
) -> WwStatus {
    level.write(|level| {
        let chunk = voxel_chunk(slice(materials, materials_count)?)?;
        Ok(level.voxels()?.insert_chunk(key.into(), chunk)?)
    })
}

/// Adds a triangle for each three indices. `positions` has three numbers for each vertex.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_add_triangles(
    level: WwLevel,
    positions: *const f32,
    positions_count: usize,
    indices: *const u32,
    indices_count: usize,
    material: u16,
) -> WwStatus {
    level.write(|level| {
        let Level::Mesh(mesh) = level.shape() else {
            return Err(invalid("this level is not a mesh"));
        };
        let vertices = triples_of(slice(positions, positions_count)?, "vertex")?;
        let (indices, material) =
            (slice(indices, indices_count)?, MaterialId::from_index(material));
        Ok(Arc::make_mut(mesh).add_indexed(vertices, indices, material)?)
    })
}

/// Declares a door on the floors that some triangles stand on or lie on, in a mesh. They are not
/// added as solids. With a `key` it starts locked, and otherwise open unless it is `closed`.
/// Optional: `key`, `closed`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_add_door_triangles(
    level: WwLevel,
    name: *const c_char,
    positions: *const f32,
    positions_count: usize,
    indices: *const u32,
    indices_count: usize,
    key: *const c_char,
    closed: bool,
) -> WwStatus {
    level.write(|level| {
        let Level::Mesh(mesh) = level.shape() else {
            return Err(invalid("this level is not a mesh"));
        };
        let (vertices, indices) = (
            triples_of(slice(positions, positions_count)?, "vertex")?,
            slice(indices, indices_count)?,
        );
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices.len()) {
            return Err(invalid(format!("the door has no vertex {index}")));
        }
        let corner = |index: u32| vertices[index as usize].map(f64::from);
        let triangles =
            triples_of(indices, "triangle")?.iter().map(|triangle| triangle.map(corner));
        let (door, key) = (DeclaredDoor::new(text(name)?).with_closed(closed), text_or_empty(key)?);
        Ok(Arc::make_mut(mesh)
            .add_door(door.when(!key.is_empty(), |door| door.with_key(key)), triangles)?)
    })
}

/// A copy of its palette, to be destroyed like any other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_palette(level: WwLevel, palette: *mut WwPalette) -> WwStatus {
    WwPalette::create(palette, || {
        level.object()?.read(|level| Ok(level.terrain().info().palette().clone()))
    })
}
