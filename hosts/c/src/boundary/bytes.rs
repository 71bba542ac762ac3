//! Results whose length is not known beforehand, and which can't be asked for twice.

use super::{Handle, WwStatus, handle, put_list};

/// The bytes of a save or a message. Read them, and destroy it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBytes {
    pub handle: u64,
}
handle!(WwBytes, Vec<u8>);

/// Copies the bytes out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_bytes_read(
    bytes: WwBytes,
    contents: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    bytes.read(|bytes| put_list((contents, capacity, count), bytes.iter().copied()))
}

/// Frees them.
#[unsafe(no_mangle)]
pub extern "C" fn ww_bytes_destroy(bytes: WwBytes) -> WwStatus {
    bytes.destroy()
}
