//! Statuses, the last error's text, and the guard that stops panics.

use std::cell::Cell;
use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use wayworld::{Error, ErrorKind};

const MESSAGE_BYTES: usize = 1024;

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WwStatus {
    /// It succeeded.
    Ok,
    /// An argument, a setting or a level makes no sense.
    Invalid,
    /// A coordinate, size or count is past a stated limit.
    Limit,
    /// A file could not be read or written.
    Io,
    /// A file is not there.
    Missing,
    /// A stored file is truncated or altered.
    Damaged,
    /// A file or a struct comes from a later release.
    Newer,
    /// A handle or an id has outlived what it named, or is of another kind or another world.
    Stale,
    /// It needs a region that is not in memory, or a file that has not been delivered.
    NotLoaded,
    /// The caller's buffer has too little room. The count says how much is needed.
    TooSmall,
    /// Wayworld has a bug. The object that was being changed can only be destroyed.
    Panic,
}

#[derive(Debug)]
pub(crate) struct Failure(pub WwStatus, pub String);

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(WwStatus::of(&error), error.to_string())
    }
}

impl WwStatus {
    pub(crate) fn of(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Limit => Self::Limit,
            ErrorKind::Io => Self::Io,
            ErrorKind::Missing => Self::Missing,
            ErrorKind::Damaged => Self::Damaged,
            ErrorKind::Newer => Self::Newer,
            ErrorKind::Stale => Self::Stale,
            ErrorKind::NotLoaded => Self::NotLoaded,
            _ => Self::Invalid,
        }
    }
}

pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure(WwStatus::Invalid, message.into())
}

thread_local! {
    /// An array, since a destructor would keep a host from unloading the library.
    static MESSAGE: Cell<[u8; MESSAGE_BYTES]> = const { Cell::new([0; MESSAGE_BYTES]) };
}

#[cold]
pub(super) fn set_message(message: &str) {
    let (mut bytes, message) = ([0; MESSAGE_BYTES], message.replace('\0', "\u{fffd}"));
    let length = message.floor_char_boundary(MESSAGE_BYTES - 1);
    bytes[..length].copy_from_slice(&message.as_bytes()[..length]);
    MESSAGE.set(bytes);
}

/// Runs the body of an export.
pub(crate) fn guard(body: impl FnOnce() -> Result) -> WwStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => WwStatus::Ok,
        Ok(Err(failure)) => report(failure),
        Err(panic) => report(panicked(panic)),
    }
}

#[cold]
fn report(Failure(status, message): Failure) -> WwStatus {
    set_message(&message);
    status
}

#[cold]
fn panicked(panic: Box<dyn std::any::Any + Send>) -> Failure {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    Failure(WwStatus::Panic, format!("Wayworld panicked: {text}"))
}

/// What went wrong in this thread's last call that failed. It is good until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn ww_last_error() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// The library's release, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn ww_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::boundary::{Handle, WwBytes};

    fn last_error() -> String {
        let bytes = MESSAGE.get();
        std::ffi::CStr::from_bytes_until_nul(&bytes).unwrap().to_str().unwrap().into()
    }

    #[test]
    fn a_panic_is_a_status_and_spoils_only_its_object() {
        let [spoilt, other] = [(); 2].map(|()| WwBytes::register(vec![1]));
        assert_eq!(guard(|| spoilt.object()?.write(|_| panic!("oh {}", 1 + 1))), WwStatus::Panic);
        assert_eq!(last_error(), "Wayworld panicked: oh 2");
        assert_eq!(guard(|| spoilt.object()?.read(|_| Ok(()))), WwStatus::Panic);
        assert_eq!(guard(|| other.object()?.read(|_| Ok(()))), WwStatus::Ok);
        assert_eq!([spoilt.destroy(), other.destroy()], [WwStatus::Ok; 2]);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        guard(|| Err(invalid("é".repeat(MESSAGE_BYTES))));
        assert_eq!(last_error(), "é".repeat(MESSAGE_BYTES / 2 - 1));
    }
}
