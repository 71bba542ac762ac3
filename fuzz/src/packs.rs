//! A small pack, forgeries of it, and what a game does with one.

use std::sync::OnceLock;

use serde_json::Value;
use twox_hash::XxHash3_64;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::graph::{Block, Door, DoorState};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::search::{FlowField, Goal, Outcome, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place, RegionKey};
use wayworld::store::{MemoryStore, Store, WritableStore};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{DeclaredDoor, DeclaredLink, MaterialId, TerrainInfo, Voxels};
use wayworld::{Edit, Navigator, NavigatorSettings, Result, Trip};

pub const MANIFEST: &str = "manifest.json";

/// Two floors, a stair, a wall with a door and a link, where four regions meet.
pub fn level() -> Voxels {
    let door = DeclaredDoor::new("gate").with_box([3, 1, -2], [3, 2, -2]).with_key("brass");
    let link = DeclaredLink::new("lift", [-4, 1, -4], [1, 4, 1]).with_kind("lift");
    let mut level = Voxels::new(TerrainInfo::default().with_door(door).with_link(link));
    level.fill([-5, 0, -5], [5, 0, 5], MaterialId::GROUND).unwrap();
    level.fill([-1, 3, 0], [2, 3, 2], MaterialId::GROUND).unwrap();
    level.fill([-3, 1, 1], [-2, 1, 1], MaterialId::GROUND).unwrap();
    level.set([-2, 2, 1], MaterialId::GROUND).unwrap();
    level.fill([-3, 1, -2], [2, 3, -2], MaterialId::WALL).unwrap();
    level.fill([4, 1, -2], [5, 3, -2], MaterialId::WALL).unwrap();
    level
}

/// The variant's lowest bit picks the lattice. The square pack has a second body.
pub fn settings(variant: u8) -> BakeSettings {
    match variant % 2 {
        0 => BakeSettings::default()
            .with_bodies([Body::default(), Body::new("ogre").with_radius(1.0)]),
        _ => BakeSettings::default().with_lattice(Lattice::Hex),
    }
}

/// A copy of the pack's files.
pub fn store(variant: u8) -> MemoryStore {
    static BAKED: [OnceLock<MemoryStore>; 2] = [const { OnceLock::new() }; 2];
    let baked = BAKED[usize::from(variant % 2)].get_or_init(|| {
        let store = MemoryStore::new();
        Bake::new(&level(), &settings(variant)).write(&store).unwrap();
        store
    });
    let copy = MemoryStore::new();
    for name in baked.list().unwrap() {
        copy.write(&name, &baked.read(&name, u64::MAX).unwrap()).unwrap();
    }
    copy
}

pub fn pack(variant: u8) -> Pack {
    static OPEN: [OnceLock<Pack>; 2] = [const { OnceLock::new() }; 2];
    OPEN[usize::from(variant % 2)].get_or_init(|| Pack::open(store(variant)).unwrap()).clone()
}

/// Loads on the calling thread, so that an input always takes the same course.
pub fn in_lockstep() -> NavigatorSettings {
    let streaming = StreamSettings::default().with_loader_threads(0).with_lockstep_commits(Some(1));
    NavigatorSettings::default().with_streaming(streaming)
}

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", XxHash3_64::oneshot(bytes))
}

/// The file that an entry of the manifest names.
pub fn read(store: &MemoryStore, entry: &Value) -> Vec<u8> {
    store.read(entry["name"].as_str().unwrap(), u64::MAX).unwrap()
}

/// The contents of the manifest or of a shard's note.
pub fn contents(store: &MemoryStore, name: &str) -> Value {
    let mut document: Value = serde_json::from_slice(&store.read(name, u64::MAX).unwrap()).unwrap();
    document["contents"].take()
}

pub fn write_contents(store: &MemoryStore, name: &str, kind: &str, contents: &[u8]) {
    let bare = Vec::from_iter(contents.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
    let head =
        format!(r#"{{"kind":"{kind}","version":2,"checksum":"{}","contents":"#, checksum(&bare));
    store.write(name, &[head.as_bytes(), contents, b"}"].concat()).unwrap();
}

pub fn exercise(store: MemoryStore) -> Result<()> {
    // The tables of exact search take long, so one input in four gets them.
    let is_thorough = XxHash3_64::oneshot(&store.read(MANIFEST, u64::MAX)?).is_multiple_of(4);
    let pack = Pack::open(store)?;
    let fault = pack.check(|| {}).into_iter().next();
    _ = (pack.islands(BodyId::default()), pack.node_count(BodyId::default()), pack.stored_bytes());
    let mut world = Navigator::open(pack, &in_lockstep())?;
    world.regions().for_each(|key| _ = world.region_bytes(key));
    if let Some(fault) = fault {
        return world.load([RegionKey::new(0, 0, 0)]).and(Err(fault));
    }
    let places = [[-3, 1, -4], [4, 1, 4], [4, 1, -4], [1, 4, 1], [-4, 1, 3]].map(Place::from);
    for ends in [[0, 1], [2, 4]] {
        travel(&mut world, Request::new(places[ends[0]], places[ends[1]]))?;
    }
    world.load_all()?;
    query(&world, &places)?;
    world.block(Block::node([0, 1, 0]))?;
    world.add_door(Door::at([1, 1, 3]).with_state(DoorState::Closed))?;
    world.edit(Edit::dig([2, 0, 1], [2, 0, 1]))?;
    // A region that an edit shows to be unsound is unloaded, and can be loaded again.
    world.commit().or_else(|_| world.load_all())?;
    if is_thorough {
        world.prepare_exact(Default::default())?;
    }
    query(&world, &places)
}

/// Starts with nothing loaded, so that the outlines are read.
fn travel(world: &mut Navigator, request: Request) -> Result<()> {
    let (mut trip, mut search, mut leg) = (Trip::new(request), Search::default(), Route::default());
    for _ in 0..12 {
        match world.next_leg(&mut trip, &mut search, &mut leg)? {
            Outcome::Found if !trip.is_finished() => {}
            Outcome::NotLoaded => {
                trip.wanted().iter().for_each(|&key| world.request_load(key));
                world.finish_loads()?;
            }
            _ => break,
        }
    }
    Vec::from_iter(world.loaded_regions()).into_iter().for_each(|key| world.request_unload(key));
    world.commit()
}

/// Routes between some places, in both kinds of search.
pub fn query(world: &Navigator, places: &[Place]) -> Result<()> {
    let (mut search, mut route) = (Search::default(), Route::default());
    for (&from, &to) in places.iter().zip(places.iter().cycle().skip(1)) {
        for exact in [false, true] {
            let request = Request::new(from, Goal::closest(to)).with_exact(exact);
            world.find_route(&request, &mut search, &mut route)?;
            world.waypoints(&route, &mut Vec::new())?;
        }
    }
    let (Some(&goal), mut field) = (places.first(), FlowField::default()) else { return Ok(()) };
    world.flow_field(Walker::default(), &goal.into(), 20.0, &mut search, &mut field).map(drop)
}
