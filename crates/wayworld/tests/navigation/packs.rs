//! Baking into a pack, and reading one that is whole or damaged.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::pipeline::{Bake, join_shards};
use wayworld::search::Route;
use wayworld::store::{Folder, MemoryStore, Store, WritableStore};
use wayworld::terrain::{Terrain, TileMap};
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

    fn grace_period(&self) -> Duration {
        self.0.grace_period()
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
    // Threads write in any order, but all four checkpoints come before the manifest.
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
        .write("manifest.json", manifest.replace("\"version\":2", "\"version\":3").as_bytes())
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

fn bake(blueprint: &Blueprint, store: &dyn WritableStore) -> Result<()> {
    Bake::new(&*blueprint.terrain(), &blueprint.settings()).write(store).map(drop)
}

#[test]
fn a_bake_removes_no_file_that_a_bake_did_not_write() {
    let foreign = [
        "2024-05.partial",
        "manifest.json.partial",
        "intro.wvox.partial",
        "game.wsav.wayworld-x7Qa2b.partial",
        "intro.wvox",
        "route.wnav",
        "r0_0.wout",
        "r0_0.0123456789abcdef.wvox",
        "notes.wjob",
        "column01_2.wjob",
        "manifest.1_0.wold",
    ];
    let (store, mut expected) = (islands(2, 1).store(), files(&islands(1, 2).store()));
    for name in foreign {
        store.write(name, b"mine").unwrap();
        expected.insert(name.into(), b"mine".into());
    }
    store.write("manifest.json.wayworld-x7Qa2b.partial", b"half").unwrap();
    bake(&islands(1, 2), &store).unwrap();
    assert_eq!(store.list().unwrap(), Vec::from_iter(expected.into_keys()));
}

#[test]
fn only_a_manifest_of_our_own_is_replaced() {
    let blueprint = islands(1, 1);
    let (terrain, settings) = (blueprint.terrain(), blueprint.settings());
    let whole = files(&blueprint.store());
    for foreign in [r#"{"name": "my app"}"#, r#"{"kind": "app", "version": 1}"#, "[]", "notes"] {
        let store = store_of(&whole);
        Bake::new(&*terrain, &settings).write_shard(&store, 0, 1).unwrap();
        store.write("manifest.json", foreign.as_bytes()).unwrap();
        let shard = Bake::new(&*terrain, &settings).write_shard(&store, 0, 1).map(drop);
        for result in [shard, bake(&blueprint, &store), join_shards(&store, 1)] {
            assert!(result.unwrap_err().to_string().contains("not a Wayworld manifest"));
        }
        assert_eq!(files(&store)["manifest.json"], foreign.as_bytes());
    }
    for end in [0, 5, 200] {
        let store = store_of(&whole);
        store.write("manifest.json", &whole["manifest.json"][..end]).unwrap();
        bake(&blueprint, &store).unwrap();
        assert!(files(&store) == whole);
    }
}

#[test]
fn shards_share_a_store_but_a_whole_bake_or_a_join_has_it_alone() {
    let (blueprint, root) = (islands(1, 1), tempfile::tempdir().unwrap());
    let (terrain, settings) = (blueprint.terrain(), blueprint.settings());
    for store in [&MemoryStore::new() as &dyn WritableStore, &Folder::new(root.path())] {
        let new = || Bake::new(&*terrain, &settings);
        let is_locked = |result: Result<()>| {
            result.is_err_and(|error| error.to_string().contains("locked by another bake"))
        };
        let attempts = AtomicUsize::new(0);
        // The first report of progress comes while the bake that makes it holds the lock.
        let intrude = |admits_shards: bool, done: usize| {
            if done == 0 {
                assert!(
                    is_locked(new().write(store).map(drop)) && is_locked(join_shards(store, 2))
                );
                assert_eq!(is_locked(new().write_shard(store, 1, 2).map(drop)), !admits_shards);
                attempts.fetch_add(1, Ordering::Relaxed);
            }
        };
        new().with_progress(&|done, _| intrude(false, done)).write(store).unwrap();
        new().with_progress(&|done, _| intrude(true, done)).write_shard(store, 0, 2).unwrap();
        join_shards(store, 2).unwrap();
        assert_eq!(attempts.into_inner(), 2);
        assert_eq!(store.list().unwrap(), blueprint.store().list().unwrap());
    }
}

#[test]
fn shards_of_two_versions_never_join_wherever_the_change_is() {
    let road = |wall: Option<usize>| {
        let row = String::from_iter((0..1600).map(|x| if wall == Some(x) { '#' } else { '.' }));
        TileMap::from_rows(&[&row]).unwrap()
    };
    let settings = BakeSettings::default();
    for (wall, stale) in [0, 300, 511, 800, 1300, 1599].into_iter().flat_map(|x| [(x, 0), (x, 1)]) {
        let store = MemoryStore::new();
        let shard = |level: TileMap, index| {
            Bake::new(&level, &settings).write_shard(&store, index, 2).unwrap();
        };
        shard(road(None), stale);
        shard(road(Some(wall)), 1 - stale);
        let error = join_shards(&store, 2).unwrap_err();
        assert!(error.to_string().contains("different levels"), "{wall}: {error}");
        shard(road(Some(wall)), stale);
        join_shards(&store, 2).unwrap();
        assert_eq!(Pack::open(store).unwrap().node_count(BodyId::default()), 1599);
    }
}

#[test]
fn open_packs_outlive_any_number_of_bakes_and_their_files_go_when_they_close() {
    let root = tempfile::tempdir().unwrap();
    let folder = Folder::new(root.path()).with_grace_period(Duration::ZERO);
    fn check(store: impl WritableStore + Clone + 'static) {
        let mut open = Vec::new();
        // The same level is baked twice running, and an earlier one comes back.
        for (count, height) in [(2, 1), (2, 1), (1, 2), (2, 3), (2, 1), (1, 4), (1, 5)] {
            bake(&islands(count, height), &store).unwrap();
            open.push(Pack::open(store.clone()).unwrap());
            open.iter().for_each(|pack| assert_eq!(pack.check(|| {}), []));
        }
        let last = islands(1, 5);
        let kept = open.swap_remove(2);
        open.clear();
        bake(&last, &store).unwrap();
        assert_eq!(kept.check(|| {}), []);
        // Two manifests, the nodes and voxels of each, and the outline that they share.
        assert_eq!(store.list().unwrap().len(), 7);
        drop(kept);
        bake(&last, &store).unwrap();
        assert_eq!(store.list().unwrap(), last.store().list().unwrap());
    }
    check(folder);
    check(MemoryStore::new());
}

/// Reads a folder as a web server does, without locks.
struct Unlocked(Folder);

impl Store for Unlocked {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        self.0.read(name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        self.0.describe(name)
    }
}

#[test]
fn a_reader_without_a_lock_has_its_files_for_the_grace_period() {
    let root = tempfile::tempdir().unwrap();
    let folder = Folder::new(root.path());
    bake(&islands(1, 1), &folder).unwrap();
    let pack = Pack::open(Unlocked(folder.clone())).unwrap();
    (2..5).for_each(|height| bake(&islands(1, height), &folder).unwrap());
    let age_by = |hours: u64| {
        for name in folder.list().unwrap().into_iter().filter(|name| name.ends_with(".wold")) {
            let (time, rest) = name["manifest.".len()..].split_once('_').unwrap();
            let older = format!("manifest.{}_{rest}", time.parse::<u64>().unwrap() - hours * 3600);
            std::fs::rename(root.path().join(name), root.path().join(older)).unwrap();
        }
        bake(&islands(1, 4), &folder).unwrap();
    };
    age_by(23);
    assert_eq!(pack.check(|| {}), []);
    age_by(2);
    assert_eq!(folder.list().unwrap(), islands(1, 4).store().list().unwrap());
}

#[test]
fn a_world_without_nodes_is_legal_unless_nodes_are_required() {
    let (walls, settings) = (TileMap::from_rows(&["##"]).unwrap(), BakeSettings::default());
    let (store, strict) =
        (islands(1, 1).store(), Bake::new(&walls, &settings).with_nodes_required());
    let before = files(&store);
    assert!(strict.write(&store).unwrap_err().to_string().contains("no nodes"));
    assert!(files(&store) == before);
    strict.write_shard(&store, 0, 1).unwrap();
    assert!(join_shards(&store, 1).unwrap_err().to_string().contains("no nodes"));
    Bake::new(&walls, &settings).write(&store).unwrap();
    assert_eq!(Pack::open(store).unwrap().regions().count(), 0);
}

#[test]
fn a_new_level_id_is_stored_without_baking_anything() {
    let (store, settings) = (MemoryStore::new(), BakeSettings::default());
    for (id, baked) in [("keep", 1), ("castle", 0)] {
        let level = TileMap::from_rows(&[".."]).unwrap().with_id(id);
        assert_eq!(Bake::new(&level, &settings).write(&store).unwrap().baked, baked);
        assert_eq!(Pack::open(store.clone()).unwrap().info().id(), Some(id));
    }
}
