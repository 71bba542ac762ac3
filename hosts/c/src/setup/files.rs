//! Packs, and the files that a host fetches for one.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wayworld::pack::Pack;
use wayworld::store::Store;
use wayworld::{Error, ErrorKind};

use super::level::{Level, WwLevel};
use crate::boundary::*;

const MANIFEST: &str = "manifest.json";
const DEFAULT_CACHE_BYTES: u64 = 64 << 20;

enum File {
    Asked,
    /// With the period in which it was last read.
    Here(Arc<[u8]>, Option<u64>),
    /// With whether anyone has been told.
    Failed(Error, bool),
}

#[derive(Default)]
struct Shelf {
    files: BTreeMap<String, File>,
    untaken: VecDeque<String>,
    /// Counts the ticks of all the worlds that read from it.
    period: u64,
    cache_bytes: u64,
    is_closed: bool,
}

/// A store that never waits: it asks the host for what it lacks.
#[derive(Clone, Default)]
pub(crate) struct Files(Arc<Mutex<Shelf>>);

impl Files {
    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lets the files whose failures have been reported be asked for again.
    pub(crate) fn forget_failures(&self) {
        self.shelf().files.retain(|_, file| !matches!(file, File::Failed(_, true)));
    }

    /// Only ticks free files, so a call that is repeated until it has all of its own will end.
    pub(crate) fn end_tick(&self) {
        self.forget_failures();
        let shelf = &mut *self.shelf();
        let read = shelf.files.iter().filter_map(|(name, file)| match file {
            File::Here(bytes, Some(period)) => Some((*period, bytes.len() as u64, name)),
            _ => None,
        });
        let mut excess =
            read.clone().map(|file| file.1).sum::<u64>().saturating_sub(shelf.cache_bytes);
        if excess > 0 {
            // Regions that are being loaded may need a file again a few ticks later.
            let is_idle = |file: &(u64, u64, &String)| file.0 + 8 < shelf.period;
            let mut idle =
                Vec::from_iter(read.filter(is_idle).map(|file| (file.0, file.1, file.2.clone())));
            idle.sort_unstable_by(|a, b| b.cmp(a));
            while excess > 0
                && let Some((_, bytes, name)) = idle.pop()
            {
                shelf.files.remove(&name);
                excess = excess.saturating_sub(bytes);
            }
        }
        shelf.period += 1;
    }

    fn settle(&self, name: &str, file: File) {
        let mut shelf = self.shelf();
        shelf.untaken.retain(|other| other != name);
        shelf.files.insert(name.into(), file);
    }
}

impl Store for Files {
    fn read(&self, name: &str, _: u64) -> wayworld::Result<Vec<u8>> {
        let Shelf { files, untaken, period, is_closed, .. } = &mut *self.shelf();
        // A region with props needs voxels too. Decoding it each tick until they come is a waste.
        let awaits_voxels = name.ends_with(".wnav")
            && !*is_closed
            && files
                .iter()
                .any(|(name, file)| matches!(file, File::Asked) && name.ends_with(".wvox"));
        match files.get_mut(name) {
            Some(File::Here(bytes, read)) if !awaits_voxels => {
                *read = Some(*period);
                return Ok(bytes.to_vec());
            }
            Some(File::Failed(error, is_told)) => {
                *is_told = true;
                return Err(error.clone());
            }
            _ if *is_closed => {
                return Err(Error::new(ErrorKind::Io, "its level has been destroyed").within(name));
            }
            Some(_) => {}
            None => {
                files.insert(name.into(), File::Asked);
                untaken.push_back(name.into());
            }
        }
        Err(Error::new(ErrorKind::NotLoaded, "it has not been delivered yet").within(name))
    }

    fn describe(&self, name: &str) -> String {
        name.into()
    }
}

/// The host's end of the files. Once it has gone, worlds fail instead of waiting for ever.
pub(crate) struct Supplier(pub Files);

impl Drop for Supplier {
    fn drop(&mut self) {
        self.0.shelf().is_closed = true;
    }
}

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
        let files = Files::default();
        files.settle(MANIFEST, File::Here(slice(manifest, manifest_count)?.into(), None));
        let pack = Pack::open(files.clone())?;
        let cache_bytes = if cache_bytes == 0 { DEFAULT_CACHE_BYTES } else { cache_bytes };
        *files.shelf() = Shelf { cache_bytes, ..Shelf::default() };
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
        let untaken = &mut files.shelf().untaken;
        put_text((name, capacity, count), untaken.front().map_or("", String::as_str))?;
        untaken.pop_front_if(|_| !name.is_null());
        Ok(())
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
    level.supply(|pack, files| {
        let (name, contents) = (text(name)?, slice(contents, contents_count)?);
        let checked = pack.check_file(name, contents);
        match &checked {
            Ok(()) => files.settle(name, File::Here(contents.into(), None)),
            Err(error) if error.kind() == ErrorKind::Missing => {}
            Err(error) => files.settle(name, File::Failed(error.clone(), false)),
        }
        Ok(checked?)
    })
}

/// Says why a file could not be fetched. The world reports it, and asks again after a while.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_level_fail(
    level: WwLevel,
    name: *const c_char,
    reason: *const c_char,
) -> WwStatus {
    level.supply(|_, files| {
        let (name, error) = (text(name)?, Error::new(ErrorKind::Io, text(reason)?));
        if matches!(files.shelf().files.get(name), Some(File::Asked)) {
            files.settle(name, File::Failed(error.within(name), false));
        }
        Ok(())
    })
}
