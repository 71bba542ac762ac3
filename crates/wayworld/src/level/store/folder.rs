//! A store in a folder of the local file system.

use std::fs::{self, File};
use std::io::{self, ErrorKind::*, Read, Write};
use std::path::{Path, PathBuf};

use super::{Store, WritableStore, check_len, is_name, missing, on_file};
use crate::{Error, ErrorKind, Result};

/// Files in a folder. Several threads and processes may write to it at once.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    /// The folder at `path`. It is created, with its parents, by the first write.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { path: if path.as_os_str().is_empty() { ".".into() } else { path } }
    }

    /// Where the folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn create(&self) -> io::Result<()> {
        let is_new = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let new: Vec<_> = self.path.ancestors().take_while(is_new).collect();
        fs::create_dir_all(&self.path)?;
        new.iter().try_for_each(|folder| sync_folder(&folder.join("..")))
    }

    /// Opens a file that no other writer has, even one with this process id on another machine.
    fn create_partial(&self) -> io::Result<(PathBuf, File)> {
        let mut number = 0u64;
        loop {
            let path = self.path.join(format!("{}-{number}.partial", std::process::id()));
            match File::create_new(&path) {
                Err(error) if error.kind() == AlreadyExists => number += 1,
                file => return Ok((path, file?)),
            }
        }
    }

    /// `path` is in this folder.
    fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let (partial, mut file) = self.create_partial()?;
        let written = file.write_all(bytes).and_then(|()| file.sync_all());
        drop(file);
        if let Err(error) = written.and_then(|()| fs::rename(&partial, path)) {
            let _ = fs::remove_file(&partial);
            return Err(error.into());
        }
        Ok(sync_folder(&self.path)?)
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
        on_file(self, name, || {
            let path = self.path.join(name);
            let explain =
                |error: io::Error| if error.kind() == NotFound { missing() } else { error.into() };
            // Asked before opening, because opening a pipe would block.
            let metadata = fs::metadata(&path).map_err(explain)?;
            if !metadata.is_file() {
                return Err(Error::new(ErrorKind::Io, "not a regular file"));
            }
            check_len(metadata.len(), max_len)?;
            let mut bytes = Vec::new();
            let reserved = bytes.try_reserve_exact(metadata.len().try_into().unwrap_or(usize::MAX));
            reserved.map_err(|_| Error::limit("the file does not fit in memory"))?;
            let file = File::open(&path).map_err(explain)?;
            file.take(max_len.saturating_add(1)).read_to_end(&mut bytes)?;
            check_len(bytes.len() as u64, max_len)?;
            Ok(bytes)
        })
    }

    fn describe(&self, name: &str) -> String {
        self.path.join(name).display().to_string()
    }
}

impl WritableStore for Folder {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        on_file(self, name, || {
            self.create().map_err(|error| Error::from(error).within("cannot create its folder"))?;
            self.replace(&self.path.join(name), bytes)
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
}

/// Creates or replaces a file of any name, in a folder that exists.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    Folder::new(path.parent().unwrap_or(Path::new(""))).replace(path, bytes)
}

/// Makes a folder's entries survive a power cut, on systems that offer it.
fn sync_folder(path: &Path) -> io::Result<()> {
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(path).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported | PermissionDenied) => {
            Ok(())
        }
        result => result,
    }
}
