//! The first block of a pack's region, outline or terrain file, or else all after its header.

use serde_json::Value;
use wayworld::Result;
use wayworld::store::{MemoryStore, Store, WritableStore};

use crate::Example;
use crate::envelope::{HEADER, block, seal, take_block};
use crate::packs::{self, MANIFEST};

/// The bit of a variant that says that the body is all after the header.
const WHOLE: u8 = 2;
/// Each file's entry in the manifest, its kind, and the bytes before its first block.
const FILES: [(&str, &[u8; 8], usize); 4] = [
    ("/columns/3/regions/0/nav", b"WAYW-NAV", 3),
    ("/columns/1/regions/0/outline", b"WAYW-OUT", 4),
    ("/columns/3/regions/0/outline", b"WAYW-OUT", 4),
    ("/tiles/3/file", b"WAYW-VOX", 1),
];

fn file(variant: u8) -> (&'static str, &'static [u8; 8], usize) {
    FILES[usize::from(variant >> 2) % FILES.len()]
}

fn payload(store: &MemoryStore, entry: &Value) -> Vec<u8> {
    store.read(entry["name"].as_str().unwrap(), u64::MAX).unwrap().split_off(HEADER)
}

pub fn examples() -> Vec<Example> {
    let example = |variant| {
        let (store, (pointer, _, start)) = (packs::store(variant), file(variant));
        let all = payload(&store, packs::contents(&store, MANIFEST).pointer(pointer).unwrap());
        (variant, if variant & WHOLE == 0 { take_block(&mut &all[start..]) } else { all })
    };
    (0..4 * FILES.len() as u8).filter(|variant| variant % 4 != WHOLE).map(example).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let (store, (pointer, kind, start)) = (packs::store(variant), file(variant));
    let mut manifest = packs::contents(&store, MANIFEST);
    let entry = manifest.pointer_mut(pointer).unwrap();
    let old = payload(&store, entry);
    let (head, mut rest) = old.split_at(start);
    take_block(&mut rest);
    let new = if variant & WHOLE == 0 { &[head, &block(body), rest].concat() } else { body };
    let new = seal(kind, new);
    store.write(entry["name"].as_str().unwrap(), &new)?;
    (entry["bytes"], entry["checksum"]) = (new.len().into(), packs::checksum(&new).into());
    packs::write_contents(&store, MANIFEST, "wayworld-pack", manifest.to_string().as_bytes());
    packs::exercise(store)
}
