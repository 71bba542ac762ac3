//! Options for what level files don't state themselves, such as scale.
// Each format uses a part of them, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::path::{Path, PathBuf};
use std::str::FromStr;

use wayworld::terrain::MeshSettings;
use wayworld::{Error, Result};

use crate::MaterialRules;
use crate::input::invalid;

/// The axis of a mesh file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpAxis {
    /// `(x, y, z)` becomes `(-y, x, z)`.
    X,
    /// As in Wayworld and glTF.
    #[default]
    Y,
    /// `(x, y, z)` becomes `(x, z, -y)`.
    Z,
}

impl FromStr for UpAxis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "x" => Ok(Self::X),
            "y" => Ok(Self::Y),
            "z" => Ok(Self::Z),
            _ => Err(invalid(format!("the up axis is `x`, `y` or `z`, not `{name}`"))),
        }
    }
}

/// How level files are read. A format ignores the options that are not for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImportOptions {
    id: Option<String>,
    rules: MaterialRules,
    pub(crate) scale: Option<f64>,
    pub(crate) up: Option<UpAxis>,
    pub(crate) mesh: MeshSettings,
    pub(crate) vertical_scale: Option<f64>,
    pub(crate) base_height: f64,
    pub(crate) sea_level: Option<f64>,
    pub(crate) surface_image: Option<PathBuf>,
    pub(crate) raw_width: Option<u32>,
    pub(crate) big_endian: Option<bool>,
}

impl ImportOptions {
    /// Sets the [id](wayworld::terrain::TerrainInfo::id) by which saves know the level, so that
    /// its file can be renamed. The default is the file's name without its extension, or the name
    /// of a Minecraft world's folder.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Sets what the level's blocks, materials, nodes, layers or colours are. These rules come
    /// after a format's own, and win over them.
    #[must_use]
    pub fn with_rules(self, rules: MaterialRules) -> Self {
        Self { rules, ..self }
    }

    /// Sets the world units in one unit of a mesh, or from one pixel of a heightmap to the next.
    /// The default is 1; for a mesh in centimetres use 0.01.
    #[must_use]
    pub fn with_scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Sets the axis of a mesh that points up; Y by default.
    #[must_use]
    pub fn with_up(self, up: UpAxis) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Sets the grid that a mesh is made for.
    #[must_use]
    pub fn with_mesh(self, mesh: MeshSettings) -> Self {
        Self { mesh, ..self }
    }

    /// Sets how far white is above black in a heightmap, in world units: above 0 and at most
    /// 1,000,000. The default, 255, makes one 8-bit grey level one unit.
    #[must_use]
    pub fn with_vertical_scale(self, vertical_scale: f64) -> Self {
        Self { vertical_scale: Some(vertical_scale), ..self }
    }

    /// Sets the height of black in a heightmap, in world units; 0 by default.
    #[must_use]
    pub fn with_base_height(self, base_height: f64) -> Self {
        Self { base_height, ..self }
    }

    /// Covers a heightmap with water up to this height in world units.
    #[must_use]
    pub fn with_sea_level(self, sea_level: f64) -> Self {
        Self { sea_level: Some(sea_level), ..self }
    }

    /// Stretches a PNG over a heightmap. If the [rules](Self::with_rules) name colours, a pixel is
    /// the material of the nearest. Otherwise grey level N is cost N, and above 250 is blocked.
    #[must_use]
    pub fn with_surface_image(self, path: impl Into<PathBuf>) -> Self {
        Self { surface_image: Some(path.into()), ..self }
    }

    /// Sets the heights in each row of a raw heightmap, which is otherwise taken to be square.
    #[must_use]
    pub fn with_raw_width(self, width: u32) -> Self {
        Self { raw_width: Some(width), ..self }
    }

    /// Sets whether a raw heightmap has the high byte first, as Unity's "Mac" order does.
    #[must_use]
    pub fn with_big_endian(self, big_endian: bool) -> Self {
        Self { big_endian: Some(big_endian), ..self }
    }

    /// How far white is above black in a heightmap, in world units.
    pub fn vertical_scale(&self) -> f64 {
        self.vertical_scale.unwrap_or(255.0)
    }

    pub(crate) fn declared_id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The id of the level in the file at `path`.
    pub(crate) fn id_for(&self, path: &Path) -> String {
        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.id.clone().unwrap_or_else(stem)
    }

    pub(crate) fn rules(&self) -> &MaterialRules {
        &self.rules
    }

    pub(crate) fn checked_scale(&self, min: f64, max: f64) -> Result<f64> {
        match self.scale.unwrap_or(1.0) {
            scale if (min..=max).contains(&scale) => Ok(scale),
            scale => Err(invalid(format!("the scale is {scale}; it must be from {min} to {max}"))),
        }
    }
}
