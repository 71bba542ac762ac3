//! Keeps a command from writing over a file that it reads, or over another of its outputs.
//!
//! Files are compared by identity and not by path, so links and other spellings are seen through.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wayworld::{Error, Result};

use super::output::{destination, is_stream};
use crate::error::invalid;

/// The files that a command is asked to write, each with the flag that names it.
pub(crate) struct Outputs<'a>(Vec<(&'static str, &'a Path)>);

impl<'a> Outputs<'a> {
    /// Flags that were not given are left out.
    pub(crate) fn new(flags: impl IntoIterator<Item = (&'static str, Option<&'a Path>)>) -> Self {
        Self(flags.into_iter().filter_map(|(flag, path)| Some((flag, path?))).collect())
    }

    /// Refuses an output that is the same file as another, or as one of `inputs`.
    pub(crate) fn check(&self, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
        for (index, &(flag, path)) in self.0.iter().enumerate() {
            for &(other_flag, other) in &self.0[..index] {
                if collide(path, other)? {
                    let path = path.display();
                    return Err(invalid(format!(
                        "{other_flag} and {flag} would both write {path}"
                    )));
                }
            }
        }
        self.check_inputs(inputs)
    }

    /// Refuses an output that is one of `inputs`. Listing those may take time, so they are asked
    /// for only if an output exists already.
    pub(crate) fn check_inputs(&self, inputs: impl FnOnce() -> Vec<PathBuf>) -> Result<()> {
        let mut by_length = BTreeMap::<u64, Vec<_>>::new();
        for &(flag, path) in &self.0 {
            if let Some(length) = file_length(path) {
                by_length.entry(length).or_default().push((flag, path));
            }
        }
        for input in if by_length.is_empty() { Vec::new() } else { inputs() } {
            let candidates = file_length(&input).and_then(|length| by_length.get(&length));
            for (flag, path) in candidates.into_iter().flatten() {
                if is_same_file(path, &input)? {
                    let (path, input) = (path.display(), input.display());
                    return Err(invalid(format!(
                        "{flag}: writing {path} would overwrite the input {input}; choose another file"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// Whether two outputs are the same file. Sharing a stream such as `/dev/null` is allowed, because
/// neither replaces it.
fn collide(a: &Path, b: &Path) -> Result<bool> {
    if is_stream(a) && is_stream(b) {
        return Ok(false);
    }
    Ok(destination(a) == destination(b) || is_same_file(a, b)?)
}

fn is_same_file(a: &Path, b: &Path) -> Result<bool> {
    // Comparing opens both files, which would block on a pipe. So compare only regular files of
    // equal length.
    if file_length(a).is_none() || file_length(a) != file_length(b) {
        return Ok(false);
    }
    same_file::is_same_file(a, b).map_err(|error| {
        Error::from(error).within(format_args!("comparing {} with {}", a.display(), b.display()))
    })
}

/// A regular file's length in bytes, or `None` for anything else.
fn file_length(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|found| found.is_file()).map(|file| file.len())
}
