//! The contents of a pack's manifest, or of a shard's part of one.

use wayworld::Result;
use wayworld::pipeline::{Bake, join_shards};
use wayworld::store::MemoryStore;

use crate::Example;
use crate::packs::{self, MANIFEST};

/// The bits of a variant that say that it is a shard, and that the level is baked over it again.
const SHARDED: u8 = 2;
const BAKED_AGAIN: u8 = 4;
const SHARD: &str = "shard0_of_1.wjob";

pub fn examples() -> Vec<Example> {
    let (level, shard) = (packs::level(), MemoryStore::new());
    Bake::new(&level, &packs::settings(0)).write_shard(&shard, 0, 1).unwrap();
    let whole = [0, 1, BAKED_AGAIN].map(|v| (v, packs::contents(&packs::store(v), MANIFEST)));
    let all = whole.into_iter().chain([(SHARDED, packs::contents(&shard, SHARD))]);
    all.map(|(variant, contents)| (variant, contents.to_string().into())).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let store = packs::store(variant);
    if variant & SHARDED == 0 {
        packs::write_contents(&store, MANIFEST, "wayworld-pack", body);
    } else {
        packs::write_contents(&store, SHARD, "wayworld-shard", body);
        join_shards(&store, 1)?;
    }
    if variant & BAKED_AGAIN != 0 {
        Bake::new(&packs::level(), &packs::settings(variant)).write(&store)?;
    }
    packs::exercise(store)
}
