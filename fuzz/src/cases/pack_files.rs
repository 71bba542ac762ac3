//! The first block of a pack's region, outline or terrain file, or else all after its header.

use wayworld::Result;
use wayworld::store::WritableStore;

use crate::Example;
use crate::envelope::{HEADER, block, seal_like, take_block};
use crate::packs::{self, MANIFEST};

/// The bit of a variant that says that the body is all after the header.
const WHOLE: u8 = 2;
/// Each file's entry in the manifest, and the bytes before its first block.
const FILES: [(&str, usize); 4] = [
    ("/columns/3/regions/0/nav", 3),
    ("/columns/1/regions/0/outline", 4),
    ("/columns/3/regions/0/outline", 4),
    ("/tiles/3/file", 1),
];

fn file(variant: u8) -> (&'static str, usize) {
    FILES[usize::from(variant >> 2) % FILES.len()]
}

pub fn examples() -> Vec<Example> {
    let example = |variant| {
        let (store, (pointer, start)) = (packs::store(variant), file(variant));
        let manifest = packs::contents(&store, MANIFEST);
        let all = packs::read(&store, manifest.pointer(pointer).unwrap()).split_off(HEADER);
        (variant, if variant & WHOLE == 0 { take_block(&mut &all[start..]) } else { all })
    };
    (0..4 * FILES.len() as u8).filter(|variant| variant % 4 != WHOLE).map(example).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let (store, (pointer, start)) = (packs::store(variant), file(variant));
    let mut manifest = packs::contents(&store, MANIFEST);
    let entry = manifest.pointer_mut(pointer).unwrap();
    let old = packs::read(&store, entry);
    let (head, mut rest) = old[HEADER..].split_at(start);
    take_block(&mut rest);
    let new = if variant & WHOLE == 0 { &[head, &block(body), rest].concat() } else { body };
    let new = seal_like(&old, new);
    store.write(entry["name"].as_str().unwrap(), &new)?;
    (entry["bytes"], entry["checksum"]) = (new.len().into(), packs::checksum(&new).into());
    packs::write_contents(&store, MANIFEST, "wayworld-pack", manifest.to_string().as_bytes());
    packs::exercise(store)
}
