//! Errors, settings and packs, between Godot's types and Wayworld's.

use godot::prelude::*;
use wayworld::store::{MemoryStore, WritableStore};
use wayworld::{Error, ErrorKind, Result};

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// Shows an error in Godot's debugger, since GDScript has no exceptions.
pub(crate) fn report<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| godot_error!("Wayworld: {error}")).ok()
}

/// An error's message, which is empty if there is none.
pub(crate) fn message_of(result: Result<()>) -> GString {
    result.err().map(|error| GString::from(&error.to_string())).unwrap_or_default()
}

/// The conversion's own error is not shown: printing one for a typed dictionary aborts the process.
fn converted<T: FromGodot>(value: &Variant, name: &str) -> Result<T> {
    value.try_to().map_err(|_| invalid(format!("`{name}` can't be {value}")))
}

pub(crate) fn property<T: FromGodot>(object: &Gd<Object>, name: &str) -> Result<T> {
    converted(&object.get(name), name)
}

pub(crate) fn field<T: FromGodot>(fields: &VarDictionary, name: &str) -> Result<T> {
    converted(&fields.get_or_nil(name), name)
}

/// The one of `choices` that a field with a script's enum stands for.
pub(crate) fn choice<T: Copy>(choices: &[T], settings: &VarDictionary, name: &str) -> Result<T> {
    let index: u32 = field(settings, name)?;
    choices.get(index as usize).copied().ok_or_else(|| invalid(format!("no `{name}` is {index}")))
}

/// Copies a `WayworldPack`'s files to where other threads can read them.
pub(crate) fn store_of(files: &AnyDictionary) -> Result<MemoryStore> {
    let store = MemoryStore::new();
    for (name, bytes) in files.iter_shared() {
        let damaged = |_| invalid(format!("the pack's file {name} is not a PackedByteArray"));
        let bytes: PackedByteArray = bytes.try_to().map_err(damaged)?;
        store.write(&name.to_string(), bytes.as_slice())?;
    }
    Ok(store)
}
