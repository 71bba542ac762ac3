//! Level files.

#[cfg(not(target_family = "wasm"))]
use {
    super::level::{Level, WwLevel, WwMeshSettings},
    wayworld_import::{ImportOptions, MaterialRules, UpAxis},
};

use crate::boundary::*;

/// The axis that is up in a mesh's file.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwUpAxis {
    /// As in glTF.
    Y,
    /// As in Blender and Unreal.
    Z,
    /// The third.
    X,
}
codes!(WwUpAxis::X);

/// How a level's file is read. Each format reads only its own.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwImportOptions {
    pub size: u32,
    /// Of a mesh: Y by default.
    pub up: MaybeUninit<WwUpAxis>,
    /// The world units in a unit of a mesh or a pixel of a heightmap, or 0 for 1.
    pub scale: f64,
    /// How far a heightmap's white is above its black, or 0 for the format's default.
    pub vertical_scale: f64,
    /// The height of black.
    pub base_height: f64,
    /// The height of the water, with `has_sea`.
    pub sea_level: f64,
    /// The heights in a row of a raw heightmap, or 0 for a square.
    pub raw_width: u32,
    /// Whether a heightmap has water.
    pub has_sea: bool,
    /// Whether a raw heightmap has the high byte first.
    pub big_endian: bool,
}
zero_by_default!(WwImportOptions);

/// Gives a `WwImportOptions` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_import_options_init(defaults: *mut WwImportOptions, size: usize) {
    init(defaults, size);
}

/// Reads a level's file: glTF, OBJ, Tiled, LDtk, a heightmap, Minecraft, MagicaVoxel or a text map.
/// `rules` is the text of a file of rules, and `surface_image` the path of a heightmap's costs. The
/// level's id is `level_id`, or else the file's name.
/// Optional: `options`, `mesh`, `rules`, `surface_image`, `level_id`.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_open(
    path: *const c_char,
    options: *const WwImportOptions,
    mesh: *const WwMeshSettings,
    rules: *const c_char,
    surface_image: *const c_char,
    level_id: *const c_char,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let raw = sized_or_default(options)?;
        let up = match code(raw.up)? {
            WwUpAxis::Y => UpAxis::Y,
            WwUpAxis::Z => UpAxis::Z,
            WwUpAxis::X => UpAxis::X,
        };
        let options = ImportOptions::default()
            .with_up(up)
            .with_mesh(sized_or_default(mesh)?.to_settings()?)
            .with_base_height(raw.base_height)
            .with_big_endian(raw.big_endian)
            .unless_zero(raw.scale, ImportOptions::with_scale)
            .unless_zero(raw.vertical_scale, ImportOptions::with_vertical_scale)
            .unless_zero(raw.raw_width, ImportOptions::with_raw_width)
            .when(raw.has_sea, |all| all.with_sea_level(raw.sea_level))
            .maybe(
                text_if_any(rules)?.map(MaterialRules::parse).transpose()?,
                ImportOptions::with_rules,
            )
            .maybe(text_if_any(surface_image)?, ImportOptions::with_surface_image)
            .maybe(text_if_any(level_id)?, ImportOptions::with_id);
        Ok(Level::Fixed(wayworld_import::open(text(path)?, &options)?))
    })
}
