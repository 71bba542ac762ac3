//! Collections and layers from files.
#![cfg(feature = "collections")]

mod assets;
mod sheets;
mod tables;

use wayworld::Result;
use wayworld::collection::Picked;
use wayworld_import::collections::{Loaded, schema};

fn entry<'a>(loaded: &'a Loaded, collection: &str, raw: usize) -> Picked<'a> {
    let library = loaded.recipe.library();
    library.get(library.raw(collection, raw, None).unwrap()).unwrap()
}

#[track_caller]
fn assert_refused(result: Result<Loaded>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|words| message.contains(words)), "{message}");
}

/// With `WAYWORLD_WRITE_SCHEMA` set, this writes the file anew.
#[test]
fn the_published_schema_is_the_readers() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/collections.schema.json");
    if std::env::var_os("WAYWORLD_WRITE_SCHEMA").is_some() {
        std::fs::write(path, schema()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap().lines().eq(schema().lines()));
}
