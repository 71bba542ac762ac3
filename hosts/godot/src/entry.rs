//! The function that Godot calls to load the library.
#![expect(unsafe_code)]

use godot::prelude::*;

struct Wayworld;

// SAFETY: The trait asks that GDScript use the classes soundly. They are called only on the main
// thread, which the `godot` crate checks, and their own threads touch no engine object.
#[gdextension]
unsafe impl ExtensionLibrary for Wayworld {}
