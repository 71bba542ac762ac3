//! The library's one error type.

use std::fmt;

/// The largest magnitude that `check_numbers` accepts: beyond any position, but safe to square.
const MAX_NUMBER: f64 = 1e15;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, a setting or a level makes no sense.
    Invalid,
    /// A coordinate, size or count is past a stated limit.
    Limit,
    /// A file or server could not be read or written.
    Io,
    /// A file is not there.
    Missing,
    /// A stored file is truncated or altered.
    Damaged,
    /// A stored file comes from a later release.
    Newer,
    /// A handle has outlived what it named, or belongs to another world.
    Stale,
    /// The call needs a region that is not in memory, or a file that is still on its way.
    NotLoaded,
}

/// A failure, with a message for people that names the file or place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of the host's own, for its sources and terrains to return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Puts the file or object that failed in front of the message.
    #[must_use]
    pub fn within(self, subject: impl fmt::Display) -> Self {
        Self { kind: self.kind, message: format!("{subject}: {}", self.message) }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn damaged(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    pub(crate) fn stale(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Stale, message)
    }
}

/// Refuses NaN and huge numbers. `what` names them in the error.
pub(crate) fn check_numbers(what: &str, numbers: &[f64]) -> Result<()> {
    match numbers.iter().find(|number| !(-MAX_NUMBER..=MAX_NUMBER).contains(*number)) {
        Some(bad) => Err(Error::invalid(format!("{what}: {bad:e} is not within ±{MAX_NUMBER:e}"))),
        None => Ok(()),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

/// The message of a caught panic.
pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("no message")
}
