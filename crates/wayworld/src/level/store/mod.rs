//! Where a pack's files live.
//!
//! A store is a flat set of named files. A name has 1 to 200 ASCII letters, digits, `.`, `_` and
//! `-`, and does not end in a dot; any other is refused, so that no name leads out of the store.

#[cfg(feature = "folder")]
mod folder;
#[cfg(feature = "http")]
mod http;
mod memory;

use std::sync::Arc;

#[cfg(feature = "folder")]
pub use folder::Folder;
#[cfg(feature = "folder")]
pub(crate) use folder::replace_file;
#[cfg(feature = "http")]
pub use http::Http;
pub use memory::MemoryStore;

use crate::{Error, ErrorKind, Result};

const MAX_NAME_LEN: usize = 200;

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
}

/// Files to read and write.
pub trait WritableStore: Store {
    /// Creates or replaces a file. A reader sees the old contents or the new, never a mix, and the
    /// new ones are stored for good when this returns.
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()>;

    /// Removes a file. One that is not there is no error.
    fn remove(&self, name: &str) -> Result<()>;

    /// Every file's name, sorted. Writes that are under way or were interrupted may show up under
    /// names that end in `.partial`, and can be removed like any file.
    fn list(&self) -> Result<Vec<String>>;
}

impl<S: Store + ?Sized> Store for Arc<S> {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        S::read(self, name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        S::describe(self, name)
    }
}

impl<S: WritableStore + ?Sized> WritableStore for Arc<S> {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        S::write(self, name, bytes)
    }

    fn remove(&self, name: &str) -> Result<()> {
        S::remove(self, name)
    }

    fn list(&self) -> Result<Vec<String>> {
        S::list(self)
    }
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
