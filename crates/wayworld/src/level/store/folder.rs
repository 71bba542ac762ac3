//! A store in a folder of the local file system.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind::*, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use same_file::Handle;

use super::atomic::{replace_file, sync_folder};
use super::{DEFAULT_GRACE_PERIOD, FileLock, Store, WritableStore};
use super::{check_len, is_name, missing, on_file};
use crate::base::setters::setters;
use crate::{Error, ErrorKind, Result};

/// How often a file is opened again if it keeps being replaced before it can be locked.
const LOCK_ATTEMPTS: usize = 16;

/// Files in a folder. Several threads and processes may write to it at once.
///
/// Its locks are the operating system's, so they end with a process that is killed. Reading needs
/// no permission to write.
///
/// Writes are atomic and synced to disk. An interrupted one can leave a `*.partial` file, which is
/// safe to delete. On a file system without locks, bakes must take turns. Without locks or hard
/// links, only the [grace period](Self::with_grace_period) keeps the files that a running game
/// reads.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    grace_period: Duration,
}

impl Folder {
    /// The folder at `path`. It is created, with its parents, by the first write.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let path = if path.as_os_str().is_empty() { ".".into() } else { path };
        Self { path, grace_period: DEFAULT_GRACE_PERIOD }
    }

    setters! {
        /// Sets the [grace period](WritableStore::grace_period). Zero is safe unless the folder is
        /// served over HTTP.
        with_grace_period(grace_period: Duration);
    }

    fn create(&self) -> Result<()> {
        let is_new = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let new: Vec<_> = self.path.ancestors().take_while(is_new).collect();
        fs::create_dir_all(&self.path)
            .and_then(|()| new.iter().try_for_each(|folder| sync_folder(&folder.join(".."))))
            .map_err(|error| Error::from(error).within("cannot create its folder"))
    }

    fn lock(&self, name: &str, mode: LockFunction) -> Result<Option<FileLock>> {
        on_file(self, name, || {
            self.create()?;
            let path = self.path.join(name);
            for _ in 0..LOCK_ATTEMPTS {
                let file = OpenFile(Handle::from_file(open_for_locking(&path)?)?);
                match mode(file.0.as_file()) {
                    Err(TryLockError::WouldBlock) => return Ok(None),
                    // A file system that has no locks is used without them.
                    Err(TryLockError::Error(error)) if error.kind() != Unsupported => {
                        return Err(Error::from(error).within("cannot lock it"));
                    }
                    _ if file.is_at(&path)? => return Ok(Some(Box::new(file) as FileLock)),
                    _ => {}
                }
            }
            Ok(None)
        })
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut names = Vec::new();
        for entry in entries {
            let entry = entry?;
            if let Ok(name) = entry.file_name().into_string()
                && is_name(&name)
                && entry.path().is_file()
            {
                names.push(name);
            }
        }
        names.sort_unstable();
        Ok(names)
    }
}

impl Store for Folder {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        on_file(self, name, || read_all(&open_regular(&self.path.join(name))?, max_len))
    }

    fn describe(&self, name: &str) -> String {
        self.path.join(name).display().to_string()
    }

    fn read_locked(&self, name: &str, max_len: u64) -> Result<(Vec<u8>, FileLock)> {
        on_file(self, name, || {
            let path = self.path.join(name);
            for _ in 0..LOCK_ATTEMPTS {
                let file = OpenFile(Handle::from_file(open_regular(&path)?)?);
                // Where no lock can be had, the reader relies on the grace period, as over HTTP.
                let is_locked = file.0.as_file().try_lock_shared().is_ok();
                if file.is_at(&path)? {
                    let bytes = read_all(file.0.as_file(), max_len)?;
                    return Ok((bytes, Box::new(is_locked.then_some(file)) as FileLock));
                }
            }
            Err(Error::new(ErrorKind::Io, "another program keeps replacing it"))
        })
    }
}

impl WritableStore for Folder {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        on_file(self, name, || {
            self.create()?;
            replace_file(&self.path.join(name), bytes)
        })
    }

    fn remove(&self, name: &str) -> Result<()> {
        on_file(self, name, || match fs::remove_file(self.path.join(name)) {
            Err(error) if error.kind() != NotFound => Err(error.into()),
            _ => Ok(()),
        })
    }

    /// Leaves out folders, and files whose names a store can't have.
    fn list(&self) -> Result<Vec<String>> {
        self.names().map_err(|error| Error::from(error).within(self.path.display()))
    }

    fn try_lock(&self, name: &str) -> Result<Option<FileLock>> {
        self.lock(name, File::try_lock)
    }

    fn try_lock_shared(&self, name: &str) -> Result<Option<FileLock>> {
        self.lock(name, File::try_lock_shared)
    }

    /// Where there are no hard links, as on FAT, the file is copied without its locks.
    fn link(&self, name: &str, alias: &str) -> Result<()> {
        let path = on_file(self, name, || Ok(self.path.join(name)))?;
        let linked = on_file(self, alias, || Ok(fs::hard_link(path, self.path.join(alias))?));
        linked.or_else(|_| self.write(alias, &self.read(name, u64::MAX)?))
    }

    fn grace_period(&self) -> Duration {
        self.grace_period
    }
}

type LockFunction = fn(&File) -> Result<(), TryLockError>;

/// A file that is open in order to be locked.
struct OpenFile(Handle);

impl OpenFile {
    /// Whether `path` still leads to this file. A lock on a file that was replaced or removed just
    /// before it was locked protects nothing.
    fn is_at(&self, path: &Path) -> io::Result<bool> {
        match Handle::from_path(path) {
            Err(error) if error.kind() == NotFound => Ok(false),
            current => Ok(current? == self.0),
        }
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        // Closing would unlock too, but late if a child process that is just starting shares the
        // file.
        let _ = self.0.as_file().unlock();
    }
}

/// NFS gives exclusive locks only on files that are open for writing. Elsewhere reading is
/// enough, which lets one user lock another's file.
fn open_for_locking(path: &Path) -> io::Result<File> {
    match File::options().read(true).write(true).create(true).truncate(false).open(path) {
        Err(error) if error.kind() == PermissionDenied && path.exists() => File::open(path),
        file => file,
    }
}

fn open_regular(path: &Path) -> Result<File> {
    let explain =
        |error: io::Error| if error.kind() == NotFound { missing() } else { error.into() };
    // Asked before opening, because opening a pipe would block.
    if !fs::metadata(path).map_err(explain)?.is_file() {
        return Err(Error::new(ErrorKind::Io, "not a regular file"));
    }
    File::open(path).map_err(explain)
}

fn read_all(file: &File, max_len: u64) -> Result<Vec<u8>> {
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    check_len(length, max_len)?;
    bytes
        .try_reserve_exact(length.try_into().unwrap_or(usize::MAX))
        .map_err(|_| Error::limit(format!("its {length} bytes do not fit in memory")))?;
    file.take(max_len.saturating_add(1)).read_to_end(&mut bytes)?;
    check_len(bytes.len() as u64, max_len)?;
    Ok(bytes)
}
