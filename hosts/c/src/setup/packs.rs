//! Packs as levels, and the calls by which a host delivers their files.

use wayworld::pack::Pack;

use super::files::{Files, Supplier};
use super::level::{Level, WwLevel};
use crate::boundary::*;

impl WwLevel {
    fn supply(self, body: impl FnOnce(&Pack, &Files) -> Result) -> WwStatus {
        self.read(|level| match level {
            Level::Packed(pack, Some(Supplier(files))) => body(pack, files),
            _ => Err(invalid("this level was not opened from a manifest")),
        })
    }
}

/// The pack in a folder.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_open_pack(
    folder: *const c_char,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        Ok(Level::Packed(Pack::open(wayworld::store::Folder::new(text(folder)?))?, None))
    })
}

/// A pack whose files the host fetches, from the contents of its manifest.json. Nothing waits for
/// a file: ticks go on without it, and a call that needs one fails with `WW_STATUS_NOT_LOADED`
/// and can be repeated. Files are kept up to `cache_bytes`, or 64 MiB for 0.
/// Optional: `cache_bytes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_open_manifest(
    manifest: *const u8,
    manifest_count: usize,
    cache_bytes: u64,
    level: *mut WwLevel,
) -> WwStatus {
    WwLevel::create(level, || {
        let (pack, files) = Files::open(slice(manifest, manifest_count)?, cache_bytes)?;
        Ok(Level::Packed(pack, Some(Supplier(files))))
    })
}

/// The name of the next file to fetch, of 200 bytes at most, or an empty text. Answer each with
/// `ww_level_deliver` or `ww_level_fail`, on any thread and in any order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_take_request(
    level: WwLevel,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    level.supply(|_, files| {
        files.take_request(|next| {
            put_text((name, capacity, count), next)?;
            // A null buffer only counts.
            Ok(!name.is_null())
        })
    })
}

/// Hands over a file, whether or not it was asked for. Wrong contents count as a failed fetch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_deliver(
    level: WwLevel,
    name: *const c_char,
    contents: *const u8,
    contents_count: usize,
) -> WwStatus {
    level.supply(|pack, files| files.deliver(pack, text(name)?, slice(contents, contents_count)?))
}

/// Says why a file could not be fetched. The world reports it, and asks again after a while.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_fail(
    level: WwLevel,
    name: *const c_char,
    reason: *const c_char,
) -> WwStatus {
    level.supply(|_, files| {
        files.fail(text(name)?, text(reason)?);
        Ok(())
    })
}
