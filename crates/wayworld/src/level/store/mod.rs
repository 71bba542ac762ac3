//! Where a pack's files live.
//!
//! A store is a flat set of named files. A name has 1 to 200 ASCII letters, digits, `.`, `_` and
//! `-`, and does not end in a dot; any other is refused, so that no name leads out of the store.

#[cfg(feature = "folder")]
mod atomic;
#[cfg(feature = "folder")]
mod folder;
#[cfg(feature = "http")]
mod http;
mod memory;

use std::sync::Arc;
use std::time::Duration;

#[cfg(feature = "folder")]
pub(crate) use atomic::replace_file;
#[cfg(feature = "folder")]
pub use atomic::write_atomically;
#[cfg(feature = "folder")]
pub use folder::Folder;
#[cfg(feature = "http")]
pub use http::Http;
pub use memory::MemoryStore;

use crate::{Error, ErrorKind, Result};

const MAX_NAME_LEN: usize = 200;
const DEFAULT_GRACE_PERIOD: Duration = Duration::from_secs(24 * 60 * 60);
/// A file that is being written is named `NAME.wayworld-RANDOM.partial` until it is whole.
const PARTIAL_INFIX: &str = ".wayworld-";
const PARTIAL_SUFFIX: &str = ".partial";

/// A lock on a file of a store, which is released when it is dropped.
pub type FileLock = Box<dyn Send + Sync>;

/// Files to read, from any thread.
pub trait Store: Send + Sync {
    /// A whole file.
    ///
    /// # Errors
    /// [`Missing`](ErrorKind::Missing) if there is none, [`Limit`](ErrorKind::Limit) if it has more
    /// than `max_len` bytes, [`Io`](ErrorKind::Io) if it can't be read. The message names the file.
    ///
    /// A store that must not wait starts to fetch the file, and says
    /// [`NotLoaded`](ErrorKind::NotLoaded) until it is here. Streaming then asks again each tick,
    /// and counts no failure. A call that needs the file passes the error on, and can be repeated.
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>>;

    /// The file's path or URL, for messages.
    fn describe(&self, name: &str) -> String;

    /// [Reads](Self::read) a file, and takes a shared lock on the version that it has read. An open
    /// pack locks its manifest in this way, so that later bakes keep its files. By default the
    /// lock does nothing.
    fn read_locked(&self, name: &str, max_len: u64) -> Result<(Vec<u8>, FileLock)> {
        Ok((self.read(name, max_len)?, Box::new(())))
    }
}

/// Files to read and write.
///
/// A store without locks needs only the first three methods. Bakes into it must then take turns,
/// and only its [grace period](Self::grace_period) protects worlds that are running.
pub trait WritableStore: Store {
    /// Creates or replaces a file. A reader sees the old contents or the new, never a mix, and the
    /// new ones are stored for good when this returns.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()>;

    /// Removes a file. One that is not there is no error.
    fn remove(&self, name: &str) -> Result<()>;

    /// Every file's name, sorted. It may include writes that are under way or were interrupted.
    fn list(&self) -> Result<Vec<String>>;

    /// Takes the exclusive lock on a file, which is created empty if it is missing. Gives `None`,
    /// without waiting, if the file is locked already.
    fn try_lock(&self, _name: &str) -> Result<Option<FileLock>> {
        Ok(Some(Box::new(())))
    }

    /// As [`try_lock`](Self::try_lock), but any number of shared locks may be held together.
    fn try_lock_shared(&self, _name: &str) -> Result<Option<FileLock>> {
        Ok(Some(Box::new(())))
    }

    /// Gives a file a second name, like a hard link: its contents and its locks stay under `alias`
    /// when `name` is replaced. By default the file is copied.
    fn link(&self, name: &str, alias: &str) -> Result<()> {
        self.write(alias, &self.read(name, u64::MAX)?)
    }

    /// How long bakes keep the files of a replaced pack for readers that hold no lock, such as
    /// games that fetch them over HTTP. The default is 24 hours.
    fn grace_period(&self) -> Duration {
        DEFAULT_GRACE_PERIOD
    }
}

impl<S: Store + ?Sized> Store for Arc<S> {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        S::read(self, name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        S::describe(self, name)
    }

    fn read_locked(&self, name: &str, max_len: u64) -> Result<(Vec<u8>, FileLock)> {
        S::read_locked(self, name, max_len)
    }
}

/// If `name` is the temporary file of an unfinished write, the target's name, cut to 56 characters.
pub(crate) fn partial_target(name: &str) -> Option<&str> {
    Some(name.strip_suffix(PARTIAL_SUFFIX)?.rsplit_once(PARTIAL_INFIX)?.0)
}

fn is_name(name: &str) -> bool {
    (1..=MAX_NAME_LEN).contains(&name.len())
        && !name.ends_with('.')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// Runs `action` if `name` is allowed, and makes any error name the file.
fn on_file<T>(store: &impl Store, name: &str, action: impl FnOnce() -> Result<T>) -> Result<T> {
    if !is_name(name) {
        let shown: String = name.chars().take(MAX_NAME_LEN).collect();
        let message = format!(
            "{shown:?} is not a file name: use 1 to {MAX_NAME_LEN} letters, digits, '.', '_' and \
             '-', with no dot at the end"
        );
        return Err(Error::invalid(message).within(store.describe("")));
    }
    action().map_err(|error| error.within(store.describe(name)))
}

fn missing() -> Error {
    Error::new(ErrorKind::Missing, "no such file")
}

fn check_len(len: u64, max_len: u64) -> Result<()> {
    if len > max_len {
        return Err(Error::limit(format!("the file is longer than the {max_len} bytes allowed")));
    }
    Ok(())
}
