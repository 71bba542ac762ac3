//! All reading and writing of the caller's memory.
//!
//! # Safety
//! Each pointer is null, or aligned and valid for what its type and count say. Nothing else uses
//! that memory during the call.

use std::any::type_name;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::ptr;

use super::{Failure, Result, WwStatus, invalid};

/// An enum whose variants are numbered from 0 without a gap. It comes from the caller in a
/// `MaybeUninit`, which the header doesn't show, since C may store any number in it.
pub(crate) trait Code: Copy {
    const LAST: u32;
}

macro_rules! codes {
    ($($name:ident::$last:ident),+) => {
        $(impl $crate::boundary::Code for $name {
            const LAST: u32 = Self::$last as u32;
        })+
    };
}
pub(crate) use codes;

/// For structs of numbers, bools, null pointers and enums that have a variant 0.
macro_rules! zero_by_default {
    ($($name:ident),+) => {
        $(impl Default for $name {
            fn default() -> Self {
                // SAFETY: zero is a value of each of its fields.
                unsafe { std::mem::zeroed() }
            }
        })+
    };
}
pub(crate) use zero_by_default;

pub(crate) fn code<T: Code>(raw: MaybeUninit<T>) -> Result<T> {
    const { assert!(size_of::<T>() == size_of::<u32>()) };
    // SAFETY: the caller has set it to some number, of this size.
    match unsafe { raw.as_ptr().cast::<u32>().read() } {
        // SAFETY: every number up to the last is a variant.
        number if number <= T::LAST => Ok(unsafe { raw.assume_init() }),
        number => Err(invalid(format!("{number} is no {}", name_of::<T>()))),
    }
}

pub(super) fn name_of<T>() -> &'static str {
    type_name::<T>().rsplit(':').next().unwrap_or_default()
}

pub(crate) unsafe fn slice<'a, T>(items: *const T, count: usize) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(invalid(format!("a list of {count} items is null"))),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(Failure(WwStatus::Limit, format!("no list has {count} items")))
        }
        _ => Ok(std::slice::from_raw_parts(items, count)),
    }
}

pub(crate) unsafe fn text<'a>(text: *const c_char) -> Result<&'a str> {
    if text.is_null() {
        return Err(invalid("a text is null"));
    }
    CStr::from_ptr(text).to_str().map_err(|error| invalid(format!("a text is not UTF-8: {error}")))
}

pub(crate) unsafe fn text_or_empty<'a>(optional: *const c_char) -> Result<&'a str> {
    if optional.is_null() { Ok("") } else { text(optional) }
}

/// `None` for null and for an empty text.
pub(crate) unsafe fn text_if_any<'a>(optional: *const c_char) -> Result<Option<&'a str>> {
    Ok(Some(text_or_empty(optional)?).filter(|text| !text.is_empty()))
}

pub(crate) fn finite(name: &str, number: f64) -> Result<f64> {
    number.is_finite().then_some(number).ok_or_else(|| invalid(format!("{name} is {number}")))
}

/// A struct that has no size field.
pub(crate) unsafe fn fixed<T: Copy>(from: *const T) -> Result<T> {
    from.as_ref().copied().ok_or_else(|| invalid(format!("a {} is null", name_of::<T>())))
}

/// A struct that starts with its size. Fields that the caller's release lacks keep their defaults.
pub(crate) unsafe fn sized<T: Copy + Default>(from: *const T) -> Result<T> {
    let size = from.cast::<u32>().as_ref().map_or(0, |&size| size as usize);
    if size == 0 || !size.is_multiple_of(4) || size > size_of::<T>() {
        return Err(wrong_size(name_of::<T>(), from.is_null(), size, size_of::<T>()));
    }
    let mut value = T::default();
    ptr::copy_nonoverlapping(from.cast::<u8>(), (&raw mut value).cast(), size);
    Ok(value)
}

#[cold]
fn wrong_size(name: &str, is_null: bool, size: usize, known: usize) -> Failure {
    match () {
        () if is_null => invalid(format!("a {name} is null")),
        () if size > known => Failure(
            WwStatus::Newer,
            format!("a {name} of {size} bytes is of a later release, or was not initialised"),
        ),
        () => invalid(format!("a {name} has the size {size}: start from its default")),
    }
}

pub(crate) unsafe fn sized_or_default<T: Copy + Default>(from: *const T) -> Result<T> {
    if from.is_null() { Ok(T::default()) } else { sized(from) }
}

/// Gives a struct that starts with its size its defaults.
pub(crate) unsafe fn init<T: Copy + Default>(to: *mut T, size: usize) {
    if !to.is_null() && size >= size_of::<u32>() {
        write_sized(to, size, T::default());
        to.cast::<u32>().write(size as u32);
    }
}

/// Null is an output that the caller doesn't want.
pub(crate) unsafe fn put<T: Copy>(to: *mut T, value: T) -> Result {
    if !to.is_null() {
        to.write(value);
    }
    Ok(())
}

pub(crate) unsafe fn put_found<T: Copy + Default>(
    to: *mut T,
    found: *mut bool,
    value: Option<T>,
) -> Result {
    put(found, value.is_some()).and(put(to, value.unwrap_or_default()))
}

/// Writes as much of a struct as the caller's release knows.
pub(crate) unsafe fn put_sized<T: Copy>(to: *mut T, size: usize, value: T) -> Result {
    if !to.is_null() {
        write_sized(to, result_size::<T>(size)?, value);
    }
    Ok(())
}

fn result_size<T>(size: usize) -> Result<usize> {
    match size {
        1..=0xffff => Ok(size),
        _ => Err(invalid(format!("{size} is not the size of a {}", name_of::<T>()))),
    }
}

unsafe fn write_sized<T: Copy>(to: *mut T, size: usize, value: T) {
    if size == size_of::<T>() {
        return to.write_unaligned(value);
    }
    let known = size.min(size_of::<T>());
    ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), to.cast(), known);
    to.cast::<u8>().add(known).write_bytes(0, size - known);
}

/// Writes as many items as fit, and counts all. With a null buffer it only counts.
pub(crate) unsafe fn put_sized_list<T: Copy>(
    (to, item_size, capacity, count): (*mut T, usize, usize, *mut usize),
    items: impl IntoIterator<Item = T>,
) -> Result {
    let (room, mut total) = (if to.is_null() { 0 } else { capacity }, 0);
    if room > 0 {
        result_size::<T>(item_size)?;
    }
    for item in items {
        if total < room {
            write_sized(to.byte_add(total * item_size), item_size, item);
        }
        total += 1;
    }
    counted(to.is_null(), capacity, count, total)
}

pub(crate) unsafe fn put_list<T: Copy>(
    (to, capacity, count): (*mut T, usize, *mut usize),
    items: impl IntoIterator<Item = impl Into<T>, IntoIter: ExactSizeIterator>,
) -> Result {
    let items = items.into_iter();
    let total = items.len();
    if !to.is_null() {
        let room = std::slice::from_raw_parts_mut(to.cast::<MaybeUninit<T>>(), capacity.min(total));
        room.iter_mut().zip(items).for_each(|(slot, item)| _ = slot.write(item.into()));
    }
    counted(to.is_null(), capacity, count, total)
}

/// The count includes the terminator. A text that doesn't fit is written as empty.
pub(crate) unsafe fn put_text(
    (to, capacity, count): (*mut c_char, usize, *mut usize),
    text: &str,
) -> Result {
    if !to.is_null() && capacity > 0 {
        let length = if text.len() < capacity { text.len() } else { 0 };
        ptr::copy_nonoverlapping(text.as_ptr(), to.cast(), length);
        to.add(length).write(0);
    }
    counted(to.is_null(), capacity, count, text.len() + 1)
}

/// Each text has its terminator, and the count is of all bytes.
pub(crate) unsafe fn put_texts(
    (to, capacity, count): (*mut c_char, usize, *mut usize),
    texts: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result {
    let ended = texts.into_iter().map(|text| text.as_ref().replace('\0', "\u{fffd}") + "\0");
    put_list((to.cast::<u8>(), capacity, count), String::from_iter(ended).bytes())
}

/// Empties a queue into the caller's buffer. It stays as it is if that only counts or is too small.
pub(crate) unsafe fn put_drained<T: Copy>(
    list: (*mut T, usize, usize, *mut usize),
    queue: &mut Vec<T>,
) -> Result {
    put_sized_list(list, queue.iter().copied())?;
    if !list.0.is_null() {
        queue.clear();
    }
    Ok(())
}

unsafe fn counted(is_null: bool, capacity: usize, count: *mut usize, total: usize) -> Result {
    put(count, total)?;
    if is_null || total <= capacity {
        return Ok(());
    }
    Err(Failure(WwStatus::TooSmall, format!("a buffer has room for {capacity} of {total} items")))
}
