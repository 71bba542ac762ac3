//! A level's materials, scale, id, doors and links.

use serde::{Deserialize, Serialize};

use super::{DeclaredDoor, DeclaredLink, Palette, TileLayout, check_range};
use crate::base::setters::{getters, setters};
use crate::base::space::Lattice;
use crate::{Error, Result};

const MAX_KEYS: usize = 64;

/// A level's materials and scale, and the doors and links that it comes with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TerrainInfo {
    pub(crate) palette: Palette,
    pub(super) voxel_size: f64,
    steps_per_voxel: u16,
    tiled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    blocky: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    tile_layout: TileLayout,
    /// For a mesh, the lattice and the cell size that it was made for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) mesh_grid: Option<(Lattice, f64)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) floor_rules: FloorRules,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) declared: Declarations,
}

/// Which triangles are floors, as [`MeshSettings`](super::MeshSettings) has it. Parts that are
/// added to a running world follow the same rules.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FloorRules {
    pub kerb: f64,
    pub is_one_sided: bool,
}

impl Default for FloorRules {
    fn default() -> Self {
        Self { kerb: 0.45, is_one_sided: false }
    }
}

/// A level's metadata. None of it affects a node or an exit, so changing it needs no rebake.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Declarations {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<String>,
    doors: Vec<DeclaredDoor>,
    keys: Vec<String>,
    pub(super) links: Vec<DeclaredLink>,
    pub warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<String>,
}

impl Declarations {
    pub(super) fn add_door(&mut self, door: DeclaredDoor) {
        // Stop collecting at one key past the limit, which is enough for `validate` to refuse.
        let is_new = |key: &String| self.keys.len() <= MAX_KEYS && !self.keys.contains(key);
        self.keys.extend(door.key.clone().filter(is_new));
        self.doors.push(door);
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Default for TerrainInfo {
    fn default() -> Self {
        Self::new(Palette::default())
    }
}

impl TerrainInfo {
    /// A level whose voxels are one world unit wide and one height step tall.
    pub fn new(palette: Palette) -> Self {
        Self {
            palette,
            voxel_size: 1.0,
            steps_per_voxel: 1,
            tiled: false,
            blocky: false,
            tile_layout: TileLayout::Plain,
            mesh_grid: None,
            floor_rules: FloorRules::default(),
            declared: Declarations::default(),
        }
    }

    setters! {
        /// Gives the level an id that survives patches. A save opens on any version of the level
        /// with this id, and is refused by a level with another id or with none. A pack stores it.
        with_id(id: impl Into<String>) => declared.id = Some(id.into());
        /// Sets a voxel's side in world units, from 0.001 to 1,000.
        with_voxel_size(voxel_size: f64);
        /// Sets how many height steps a voxel has, from 1 to 256, for levels with smooth slopes.
        with_steps_per_voxel(steps_per_voxel: u16);
        /// Makes each column a tile: one lattice column, on either lattice and at any cell size.
        with_tiled(tiled: bool);
        /// Makes it a world of blocks, as in Minecraft. Its tops are flat however fine its height
        /// steps are, a [jump on to a ledge](crate::bake::Body::with_jump_height) costs what a step
        /// does, and it is baked for a [player](crate::bake::Body::player) by default.
        with_blocky(blocky: bool);
        /// Sets how a tile map's own coordinates relate to its columns.
        with_tile_layout(tile_layout: TileLayout);
    }

    /// Declares a door. A pack stores it.
    #[must_use]
    pub fn with_door(mut self, door: DeclaredDoor) -> Self {
        self.declared.add_door(door);
        self
    }

    /// Declares a link. A pack stores it.
    #[must_use]
    pub fn with_link(mut self, link: DeclaredLink) -> Self {
        self.declared.links.push(link);
        self
    }

    /// Adds a human-readable warning about something that looks wrong with the level. A pack stores
    /// it.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.declared.warnings.push(warning.into());
        self
    }

    /// The [id](Self::with_id) by which saves know the level, if it has one.
    pub fn id(&self) -> Option<&str> {
        self.declared.id.as_deref()
    }

    /// The level's materials.
    pub fn palette(&self) -> &Palette {
        &self.palette
    }

    getters! {
        /// A voxel's side in world units.
        voxel_size() -> f64;
        /// How many height steps a voxel has.
        steps_per_voxel() -> u16;
        /// How a tile map's own coordinates relate to its columns.
        tile_layout() -> TileLayout;
    }

    /// The world units in one height step.
    pub fn height_step(&self) -> f64 {
        self.voxel_size / f64::from(self.steps_per_voxel)
    }

    /// Whether each column is one lattice column.
    pub fn is_tiled(&self) -> bool {
        self.tiled
    }

    /// Whether it is a [world of blocks](Self::with_blocky).
    pub fn is_blocky(&self) -> bool {
        self.blocky
    }

    /// Whether its heights are samples of a surface that slopes between them.
    pub(crate) fn is_smooth(&self) -> bool {
        self.steps_per_voxel > 1 && !self.blocky
    }

    /// Whether it was made of triangles, as a mesh or a scene is.
    pub fn is_mesh(&self) -> bool {
        self.mesh_grid.is_some()
    }

    /// The doors that it declares.
    pub fn doors(&self) -> &[DeclaredDoor] {
        &self.declared.doors
    }

    /// The links that it declares.
    pub fn links(&self) -> &[DeclaredLink] {
        &self.declared.links
    }

    /// The names of the keys that its doors need, in the order in which they first appear.
    pub fn keys(&self) -> &[String] {
        &self.declared.keys
    }

    /// Warnings about what looked wrong when the level was read.
    pub fn warnings(&self) -> &[String] {
        &self.declared.warnings
    }

    /// The importer's decisions that people may want to check, such as each node of a mesh that was
    /// left out because of its name.
    pub fn notes(&self) -> &[String] {
        &self.declared.notes
    }

    /// How far a steep face may rise from a floor and still be part of that floor. The unit is a
    /// height step divided by `substeps`.
    pub(crate) fn kerb(&self, substeps: i32) -> i32 {
        (self.floor_rules.kerb / self.height_step() * f64::from(substeps) + 1e-6) as i32
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_range("voxel size", self.voxel_size, 0.001..=1000.0)?;
        check_range("the number of steps in a voxel", self.steps_per_voxel, 1..=256)?;
        if self.keys().len() > MAX_KEYS {
            return Err(Error::limit(format!("a level's doors need at most {MAX_KEYS} keys")));
        }
        self.doors().iter().try_for_each(DeclaredDoor::validate)?;
        self.links().iter().try_for_each(DeclaredLink::validate)?;
        self.palette.validate()
    }
}
