//! Baking into a pack, and reading one that is whole or damaged.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use wayworld::bake::BodyId;
use wayworld::pack::Pack;
use wayworld::pipeline::{Bake, join_shards};
use wayworld::search::Route;
use wayworld::store::{MemoryStore, Store, WritableStore};
use wayworld::{Error, ErrorKind, Navigator, NavigatorSettings, Result};

use crate::harness::{Blueprint, Dice, Twin, for_seeds};
use crate::oracle::{Agent, Level, Stuff};

fn files(store: &MemoryStore) -> BTreeMap<String, Vec<u8>> {
    let file = |name: String| (name.clone(), store.read(&name, u64::MAX).unwrap());
    store.list().unwrap().into_iter().map(file).collect()
}

fn store_of(files: &BTreeMap<String, Vec<u8>>) -> MemoryStore {
    let store = MemoryStore::new();
    files.iter().for_each(|(name, bytes)| store.write(name, bytes).unwrap());
    store
}

/// A small island in each of `count` regions. Only the first one's height is `first_height`.
fn islands(count: i32, first_height: i32) -> Blueprint {
    let mut level = Level::new(0, false);
    for island in 0..count {
        let (x, top) = (island * 512 + 100, if island == 0 { first_height } else { 1 });
        level.fill([x, 0, 100], [x + 5, top, 105], Stuff::Ground);
        level.fill([x, top + 3, 100], [x + 2, top + 3, 102], Stuff::Road);
    }
    Blueprint::new(level, true)
}

#[test]
fn a_pack_holds_what_a_bake_in_memory_does() {
    for_seeds(6, |seed| {
        let (blueprint, dice) = (Blueprint::random(seed + 400, 80), &mut Dice(seed));
        let mut twins = [true, false].map(|packed| Twin::new(blueprint.clone(), packed));
        twins[0].check_nodes();
        let pack = Pack::open(blueprint.store()).unwrap();
        assert_eq!(pack.check(|| {}), []);
        assert_eq!(pack.node_count(BodyId::default()), twins[0].graphs[0].nodes.len() as u64);
        for _ in 0..5 {
            let start = twins[0].any_place(dice, 0);
            let target = twins[0].any_target(dice, 0, start);
            let routes: [Route; 2] =
                twins.each_mut().map(|twin| twin.judge(Agent::PLAIN, start).route(&target, false));
            assert_eq!(routes[0].places(), routes[1].places());
        }
        // The pack is also the level that it came from.
        twins[1].world = Navigator::bake(pack, &blueprint.settings()).unwrap();
        twins[1].check_nodes();
    });
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads_or_shards() {
    for_seeds(3, |seed| {
        let blueprint = Blueprint::random(seed, 70);
        let (terrain, settings, expected) =
            (blueprint.terrain(), blueprint.settings(), files(&blueprint.store()));
        for count in [1, 3, 8] {
            let (whole, sharded) = (MemoryStore::new(), MemoryStore::new());
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count as usize).build().unwrap();
            pool.install(|| Bake::new(&*terrain, &settings).write(&whole)).unwrap();
            assert!(files(&whole) == expected, "{count} threads");
            for shard in (0..count).rev() {
                assert_eq!(join_shards(&sharded, count).unwrap_err().kind(), ErrorKind::Missing);
                Bake::new(&*terrain, &settings).write_shard(&sharded, shard, count).unwrap();
            }
            join_shards(&sharded, count).unwrap();
            assert!(files(&sharded) == expected, "{count} shards");
        }
    });
}

/// Takes only so many writes and removals.
struct Failing(MemoryStore, AtomicUsize);

impl Failing {
    fn spend(&self) -> Result<()> {
        let left =
            self.1.try_update(Ordering::SeqCst, Ordering::SeqCst, |left| left.checked_sub(1));
        left.map(drop).map_err(|_| Error::new(ErrorKind::Io, "the disk is gone"))
    }
}

impl Store for Failing {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        self.0.read(name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        self.0.describe(name)
    }
}

impl WritableStore for Failing {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.spend().and_then(|()| self.0.write(name, bytes))
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.spend().and_then(|()| self.0.remove(name))
    }

    fn list(&self) -> Result<Vec<String>> {
        self.0.list()
    }
}

#[test]
fn an_interrupted_bake_leaves_a_whole_pack_and_resumes() {
    let new = islands(4, 2);
    let (terrain, settings) = (new.terrain(), new.settings());
    let (before, after, mut reused) =
        (files(&islands(1, 1).store()), files(&new.store()), Vec::new());
    for writes in 0.. {
        let store = Failing(store_of(&before), writes.into());
        let Err(error) = Bake::new(&*terrain, &settings).write(&store) else { break };
        assert_eq!(error.kind(), ErrorKind::Io);
        let left = files(&store.0);
        let holds =
            |pack: &BTreeMap<_, _>| pack.iter().all(|(name, bytes)| left.get(name) == Some(bytes));
        assert!(holds(&before) || holds(&after), "after {writes} writes");

        let report = Bake::new(&*terrain, &settings).write(&store.0).unwrap();
        reused.extend((!holds(&after)).then_some(report.reused));
        assert!(files(&store.0) == after, "after {writes} writes");
    }
    // Threads write in any order, but all four receipts come before the manifest.
    assert_eq!((reused.first(), reused.last()), (Some(&0), Some(&4)));
}

#[test]
fn a_second_bake_redoes_only_what_changed_or_was_damaged() {
    let (store, changed) = (islands(3, 1).store(), islands(3, 2));
    let bake = |blueprint: &Blueprint| {
        let report = Bake::new(&*blueprint.terrain(), &blueprint.settings()).write(&store).unwrap();
        assert!(files(&store) == files(&blueprint.store()));
        (report.baked, report.reused)
    };
    assert_eq!(bake(&islands(3, 1)), (0, 3));
    assert_eq!(bake(&changed), (1, 2));
    store
        .write(files(&store).keys().find(|name| name.ends_with(".wnav")).unwrap(), b"junk")
        .unwrap();
    assert_eq!(bake(&changed), (1, 2));
    assert_eq!(bake(&Blueprint { cell: 0.99, ..changed }), (3, 0));
}

fn first_error(store: &MemoryStore) -> Option<Error> {
    Pack::open(store.clone()).map_or_else(Some, |pack| pack.check(|| {}).into_iter().next())
}

#[test]
fn every_truncation_and_flipped_bit_is_an_error_that_names_the_file() {
    let store = islands(1, 1).store();
    assert_eq!((first_error(&store), files(&store).len()), (None, 4));
    for (name, bytes) in files(&store) {
        let cut = (0..bytes.len()).map(|end| bytes[..end].to_vec());
        let flipped = (0..bytes.len() * 8).map(|bit| {
            let mut bytes = bytes.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        // Hexadecimal digits mean the same in either case.
        let is_same =
            |other: &Vec<u8>| name == "manifest.json" && other.eq_ignore_ascii_case(&bytes);
        for damaged in cut.chain(flipped).filter(|damaged| !is_same(damaged)) {
            store.write(&name, &damaged).unwrap();
            let error =
                first_error(&store).unwrap_or_else(|| panic!("{name} passes as {damaged:?}"));
            assert!(matches!(error.kind(), ErrorKind::Damaged | ErrorKind::Newer), "{error}");
            assert!(error.to_string().contains(&name), "{error}");
        }
        store.remove(&name).unwrap();
        assert_eq!(first_error(&store).unwrap().kind(), ErrorKind::Missing);
        store.write(&name, &bytes).unwrap();
    }
}

#[test]
fn a_pack_from_a_later_release_is_refused_and_not_overwritten() {
    let blueprint = islands(1, 1);
    let store = blueprint.store();
    let manifest = String::from_utf8(files(&store)["manifest.json"].clone()).unwrap();
    store
        .write("manifest.json", manifest.replace("\"version\":1", "\"version\":2").as_bytes())
        .unwrap();
    assert_eq!(first_error(&store).unwrap().kind(), ErrorKind::Newer);
    let baked = Bake::new(&*blueprint.terrain(), &blueprint.settings()).write(&store);
    assert_eq!(baked.unwrap_err().kind(), ErrorKind::Newer);
}

#[test]
fn a_damaged_region_fails_alone() {
    let store = islands(3, 1).store();
    store
        .write(files(&store).keys().find(|name| name.ends_with(".wnav")).unwrap(), b"junk")
        .unwrap();
    let mut world =
        Navigator::open(Pack::open(store).unwrap(), &NavigatorSettings::default()).unwrap();
    assert_eq!(world.load_all().unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(world.loaded_regions().count(), 2);
}
