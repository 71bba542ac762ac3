//! What JavaScript needs besides the header, having no memory of its own to point to.

use std::alloc::{self, Layout};

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), 8).ok()
}

/// Here a panic is a trap, so this keeps its message as the last error.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub extern "C" fn ww_start() {
    std::panic::set_hook(Box::new(|panic| super::status::set_message(&panic.to_string())));
}

/// Null if there is no room.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_allocate(size: usize) -> *mut u8 {
    layout(size).map_or(std::ptr::null_mut(), |layout| alloc::alloc(layout))
}

/// Frees what `ww_allocate` gave for this size.
/// cbindgen:ignore
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_free(memory: *mut u8, size: usize) {
    layout(size).into_iter().for_each(|layout| alloc::dealloc(memory, layout));
}
