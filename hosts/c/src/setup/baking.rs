//! Bakes levels into packs on disk, whole or in shards.

use std::time::Duration;

use wayworld::pipeline::{Bake, BakeReport, join_shards};
use wayworld::store::Folder;

use super::builder::WwBuilder;
use crate::boundary::*;

/// What a bake has done, in columns of regions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBakeInfo {
    /// Those that it baked.
    pub baked: u32,
    /// Those that the folder had already.
    pub reused: u32,
}

impl From<BakeReport> for WwBakeInfo {
    fn from(report: BakeReport) -> Self {
        Self { baked: report.baked as u32, reused: report.reused as u32 }
    }
}

fn bake(
    builder: WwBuilder,
    write: impl FnOnce(Bake<'_>) -> wayworld::Result<BakeReport>,
) -> Result<WwBakeInfo> {
    builder.object()?.read(|builder| {
        if builder.pack.is_some() {
            return Err(invalid("this level is a pack already"));
        }
        let settings = builder.bake_settings()?;
        let bake = Bake::new(&*builder.terrain, &settings)
            .maybe(builder.level_id.as_deref(), Bake::with_level_id);
        Ok(builder.workers()?.run(|| write(bake))?.into())
    })
}

fn folder_of(path: &str, grace_hours: u32) -> Folder {
    Folder::new(path).with_grace_period(Duration::from_secs(3600 * u64::from(grace_hours)))
}

/// Bakes the whole level into a pack in a folder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_write_pack(
    builder: WwBuilder,
    folder: *const c_char,
) -> WwStatus {
    guard(|| {
        let folder = Folder::new(text(folder)?);
        bake(builder, |bake| bake.write(&folder)).map(drop)
    })
}

/// Bakes the whole level into a pack in a folder, and says what it did. An earlier pack's files are
/// kept for readers over HTTP for `grace_hours`, where `ww_builder_write_pack` keeps them for 24.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_bake(
    builder: WwBuilder,
    folder: *const c_char,
    grace_hours: u32,
    info: *mut WwBakeInfo,
    size: usize,
) -> WwStatus {
    guard(|| {
        let folder = folder_of(text(folder)?, grace_hours);
        put_sized(info, size, bake(builder, |bake| bake.write(&folder))?)
    })
}

/// Bakes one of several shares of the level, counted from 0. Shards compare their levels by
/// `level_version`, or else by reading all the voxels.
/// Optional: `level_version`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_write_shard(
    builder: WwBuilder,
    folder: *const c_char,
    shard: u32,
    shards: u32,
    level_version: *const c_char,
    info: *mut WwBakeInfo,
    size: usize,
) -> WwStatus {
    guard(|| {
        let (folder, version) = (Folder::new(text(folder)?), text_if_any(level_version)?);
        let done = bake(builder, |bake| {
            bake.maybe(version, Bake::with_level_version).write_shard(&folder, shard, shards)
        })?;
        put_sized(info, size, done)
    })
}

/// Makes a pack of the shards in a folder. `grace_hours` is as for `ww_builder_bake`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_join_shards(
    folder: *const c_char,
    shards: u32,
    grace_hours: u32,
) -> WwStatus {
    guard(|| Ok(join_shards(&folder_of(text(folder)?, grace_hours), shards)?))
}
