//! Levels that are read from the game's own voxel storage or generator.

use std::ffi::c_void;
use std::sync::Arc;

use wayworld::terrain::{Area, Extent, MaterialId, Patch, PatchKey, Span, Terrain, TerrainInfo};
use wayworld::{Error, ErrorKind};

use super::level::{Level, WwLevel};
use super::palette::WwPalette;
use crate::boundary::*;

/// Room for four spans in each column, at the first call for a patch.
const USUAL_SPANS: usize = 1024;
/// A column has at most 4,096.
const MAX_SPANS: usize = 256 * 4096;

/// A vertical run of one material in one of a patch's 16 by 16 voxel columns. Heights are in steps.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwColumnSpan {
    /// The lowest step that it fills.
    pub bottom: i32,
    /// The first step above it, which is the floor of whoever stands on it.
    pub top: i32,
    /// What it is made of.
    pub material: u16,
    /// Its column in the patch, from 0 to 15.
    pub x: u8,
    /// Its row in the patch, from 0 to 15.
    pub z: u8,
    /// How steep its top is, in degrees.
    pub slope: u8,
}

/// Writes up to `capacity` spans, in any order, of the patch whose least column is 16 times `x` and
/// `z`, and returns how many it has: it is called again if that is more. Below 0 is a failure.
/// Several threads may call it at once. It must always give the same spans, and not call Wayworld.
pub type WwReadPatch = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        x: i32,
        z: i32,
        spans: *mut WwColumnSpan,
        capacity: u32,
    ) -> i32,
>;

/// Says, on any thread, that nothing will use `context` again.
pub type WwRelease = Option<unsafe extern "C" fn(context: *mut c_void)>;

/// The extent and scale of a level that the game generates or stores itself.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwTerrainSettings {
    pub size: u32,
    /// Its least voxel column.
    pub x: i32,
    /// Its least row.
    pub z: i32,
    /// In voxels. With 0 by 0, the default, it is endless.
    pub width: u32,
    /// In voxels.
    pub depth: u32,
    /// The lowest floor of an endless level, in height steps: 0 by default.
    pub min_floor: i32,
    /// The highest: 255 by default.
    pub max_floor: i32,
    /// The height steps in a voxel, up to 256 for smooth slopes: 1 by default.
    pub steps_per_voxel: u16,
    /// Whether each column is a tile: one node on either lattice.
    pub tiled: bool,
    /// Whether its tops are flat however fine its steps are, as in Minecraft.
    pub blocky: bool,
    /// The world units in a voxel: 1 by default.
    pub voxel_size: f64,
}

impl Default for WwTerrainSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            x: 0,
            z: 0,
            width: 0,
            depth: 0,
            min_floor: 0,
            max_floor: 255,
            steps_per_voxel: 1,
            tiled: false,
            blocky: false,
            voxel_size: 1.0,
        }
    }
}

/// Gives a `WwTerrainSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_terrain_settings_init(defaults: *mut WwTerrainSettings, size: usize) {
    init(defaults, size);
}

/// `patch` is empty. Whoever reads it checks the heights and the materials.
pub(crate) fn fill_patch(mut spans: Vec<WwColumnSpan>, patch: &mut Patch) -> wayworld::Result<()> {
    if let Some(WwColumnSpan { x, z, .. }) = spans.iter().find(|span| span.x.max(span.z) > 15) {
        let message = format!("a span's column ({x}, {z}) is not from 0 to 15");
        return Err(Error::new(ErrorKind::Invalid, message));
    }
    spans.sort_unstable_by_key(|span| (span.z, span.x, span.bottom));
    let mut rest = spans.into_iter().peekable();
    for column in (PatchKey { x: 0, z: 0 }).columns() {
        while let Some(span) = rest.next_if(|span| [span.x, span.z].map(i32::from) == column) {
            let material = MaterialId::from_index(span.material);
            patch.push(Span::new(span.bottom, span.top, material).with_slope(span.slope));
        }
        patch.end_column();
    }
    Ok(())
}

/// JavaScript has no function pointers, so the package gives these to the module.
/// cbindgen:ignore
#[cfg(target_family = "wasm")]
mod imported {
    use super::{WwColumnSpan, c_void};

    #[link(wasm_import_module = "wayworld")]
    unsafe extern "C" {
        pub(super) fn read_patch(
            context: *mut c_void,
            x: i32,
            z: i32,
            spans: *mut WwColumnSpan,
            capacity: u32,
        ) -> i32;
        pub(super) fn release(context: *mut c_void);
    }
}

struct Callbacks {
    read: WwReadPatch,
    release: WwRelease,
    context: *mut c_void,
}

// SAFETY: the header asks for callbacks that any threads can call at once with their context.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

impl Drop for Callbacks {
    fn drop(&mut self) {
        // SAFETY: it is the game's own function and context, and nothing uses that afterwards.
        self.release.into_iter().for_each(|release| unsafe { release(self.context) });
    }
}

struct Custom {
    info: TerrainInfo,
    extent: Extent,
    /// `None` if it is endless.
    area: Option<Area>,
    callbacks: Callbacks,
}

impl Custom {
    fn spans(&self, PatchKey { x, z }: PatchKey) -> wayworld::Result<Vec<WwColumnSpan>> {
        let Callbacks { read, context, .. } = self.callbacks;
        let mut spans = vec![WwColumnSpan::default(); USUAL_SPANS];
        for _ in 0..2 {
            // SAFETY: it is the game's own function and context, and there is room for that many.
            let count = read.map_or(0, |read| unsafe {
                read(context, x, z, spans.as_mut_ptr(), spans.len() as u32)
            });
            let Ok(count @ ..=MAX_SPANS) = usize::try_from(count) else { break };
            let has_fitted = count <= spans.len();
            spans.resize(count, WwColumnSpan::default());
            if has_fitted {
                return Ok(spans);
            }
        }
        Err(Error::new(
            ErrorKind::Io,
            format!("the game could not give the patch ({x}, {z}), in up to {MAX_SPANS} spans"),
        ))
    }
}

impl Terrain for Custom {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.extent.clone()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> wayworld::Result<()> {
        let is_inside = |column| self.area.is_none_or(|area| area.contains(column));
        if !key.columns().any(is_inside) {
            return Ok(());
        }
        let mut spans = self.spans(key)?;
        let along = |patch: i32, within: u8| {
            patch.saturating_mul(16).saturating_add(i32::from(within) % 16)
        };
        spans.retain(|span| is_inside([along(key.x, span.x), along(key.z, span.z)]));
        fill_patch(spans, patch)
    }
}

/// A level that is read from the game's own storage or generator, a patch at a time and as it is
/// needed. `release`, if it isn't null, is called once: when the level and all that was made from it
/// have gone, or if this call fails.
/// Optional: `settings`, `palette`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_custom(
    read: WwReadPatch,
    release: WwRelease,
    context: *mut c_void,
    settings: *const WwTerrainSettings,
    palette: WwPalette,
    level: *mut WwLevel,
) -> WwStatus {
    #[cfg(target_family = "wasm")]
    let (read, release) =
        (read.or(Some(imported::read_patch)), release.or(Some(imported::release)));
    let callbacks = Callbacks { read, release, context };
    WwLevel::create(level, || {
        read.ok_or_else(|| invalid("the function that reads patches is null"))?;
        let raw = sized_or_default(settings)?;
        let info = TerrainInfo::new(palette.or_default()?)
            .with_voxel_size(raw.voxel_size)
            .with_steps_per_voxel(raw.steps_per_voxel)
            .with_tiled(raw.tiled)
            .with_blocky(raw.blocky);
        let sides = [raw.width, raw.depth];
        let area = (sides != [0, 0]).then(|| Area::new([raw.x, raw.z], sides)).transpose()?;
        let extent = area
            .map_or(Extent::Endless(raw.min_floor..=raw.max_floor), |it| Extent::Areas(vec![it]));
        Ok(Level::Fixed(Arc::new(Custom { info, extent, area, callbacks })))
    })
}
