//! The files that a host fetches for a pack.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wayworld::pack::Pack;
use wayworld::store::Store;
use wayworld::{Error, ErrorKind};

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
    /// The pack of a manifest, and its files. `cache_bytes` is 0 for the default.
    pub(super) fn open(manifest: &[u8], cache_bytes: u64) -> Result<(Pack, Self)> {
        let files = Self::default();
        files.settle(MANIFEST, File::Here(manifest.into(), None));
        let pack = Pack::open(files.clone())?;
        let cache_bytes = if cache_bytes == 0 { DEFAULT_CACHE_BYTES } else { cache_bytes };
        *files.shelf() = Shelf { cache_bytes, ..Shelf::default() };
        Ok((pack, files))
    }

    /// Offers the name of the next file to fetch, or an empty one. `offer` says if it was taken.
    pub(super) fn take_request(&self, offer: impl FnOnce(&str) -> Result<bool>) -> Result {
        let untaken = &mut self.shelf().untaken;
        if offer(untaken.front().map_or("", String::as_str))? {
            untaken.pop_front();
        }
        Ok(())
    }

    pub(super) fn deliver(&self, pack: &Pack, name: &str, contents: &[u8]) -> Result {
        let checked = pack.check_file(name, contents);
        match &checked {
            Ok(()) => self.settle(name, File::Here(contents.into(), None)),
            Err(error) if error.kind() == ErrorKind::Missing => {}
            Err(error) => self.settle(name, File::Failed(error.clone(), false)),
        }
        Ok(checked?)
    }

    pub(super) fn fail(&self, name: &str, reason: &str) {
        if matches!(self.shelf().files.get(name), Some(File::Asked)) {
            self.settle(name, File::Failed(Error::new(ErrorKind::Io, reason).within(name), false));
        }
    }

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
