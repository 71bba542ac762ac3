//! What a plugin or a web page needs: threads with an owner, and a store that never waits.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use wayworld::bake::BakeSettings;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::store::{MemoryStore, Store};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{Extent, Patch, PatchKey, Terrain, TerrainInfo, TileMap};
use wayworld::world::{Event, Feed, Role, Watch};
use wayworld::{Edit, Error, ErrorKind, NavigatorSettings, Result, Workers, World};

/// Four regions meet in it.
fn yard() -> TileMap {
    TileMap::from_rows(&["...."; 4]).unwrap().with_origin([-2, -2]).unwrap()
}

/// Notes the names of the threads that read it.
struct Watched(TileMap, Mutex<BTreeSet<String>>);

impl Terrain for Watched {
    fn info(&self) -> &TerrainInfo {
        self.0.info()
    }

    fn extent(&self) -> Extent {
        self.0.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        self.1.lock().unwrap().insert(std::thread::current().name().unwrap_or_default().into());
        self.0.read(key, patch)
    }
}

#[test]
fn workers_do_all_the_parallel_work() {
    let own = std::thread::current().name().unwrap().to_owned();
    for (threads, expected) in [(1, vec![&*own]), (3, vec!["wayworld-worker"])] {
        let level = Arc::new(Watched(yard(), Mutex::default()));
        let builder = World::builder_for(Arc::clone(&level), &BakeSettings::default());
        Workers::new(threads).unwrap().run(|| builder.with_all_loaded().build()).unwrap();
        assert_eq!(*level.1.lock().unwrap(), expected.into_iter().map(String::from).collect());
    }
}

/// Has only its manifest until it is opened.
struct Late(MemoryStore, AtomicBool);

impl Store for Late {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        if name != "manifest.json" && !self.1.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::NotLoaded, "it is on its way"));
        }
        self.0.read(name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        name.into()
    }
}

#[test]
fn a_file_on_its_way_is_no_failure_and_loses_no_delta() {
    let files = MemoryStore::new();
    Bake::new(&yard(), &BakeSettings::default()).write(&files).unwrap();
    let mut server = World::builder(Pack::open(files.clone()).unwrap()).build().unwrap();
    server.edit(Edit::dig([1, -1, 1], [1, -1, 1])).unwrap();
    let delta = Feed::new(&server, None).next(&server, [0, 0, 0], 9.0).unwrap();

    let late = Arc::new(Late(files, AtomicBool::new(false)));
    let streaming = StreamSettings::default().with_loader_threads(0).with_lockstep_commits(Some(1));
    let mut client = World::builder(Pack::open(Arc::clone(&late)).unwrap())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_role(Role::Client)
        .build()
        .unwrap();
    client.watch(Watch::Ground([0, 0])).unwrap();
    for _ in 0..200 {
        client.tick();
        assert_eq!(client.events(), []);
    }
    assert_eq!(client.apply_delta(&delta).unwrap_err().kind(), ErrorKind::NotLoaded);

    late.1.store(true, Ordering::Relaxed);
    client.apply_delta(&delta).unwrap();
    let mut has_spawned = false;
    for _ in 0..4 {
        client.tick();
        has_spawned |= client.events().iter().any(|event| matches!(event, Event::GroundFound(..)));
    }
    let floors =
        [[0, 0], [1, 1]].map(|at| client.view().top_floor(Default::default(), at).unwrap());
    assert_eq!((has_spawned, floors), (true, [Some([0, 0, 0].into()), None]));
}
