//! Patched saves and events, through the exports as a C program calls them.

use std::ffi::{CStr, CString};
use std::mem::zeroed;
use std::ptr::{null, null_mut};

use wayworld::bake::BakeSettings;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::store::{Folder, MemoryStore, Store};
use wayworld::terrain::{Terrain, TileMap};

use crate::agents::{WwAgent, ww_world_go, ww_world_spawn};
use crate::boundary::bytes::ww_bytes_read;
use crate::boundary::status::ww_last_error;
use crate::boundary::*;
use crate::events::event::WwEvent;
use crate::events::kind::WwEventKind;
use crate::events::{ww_world_event_message, ww_world_events};
use crate::land::doors::{WwDoorState, ww_world_add_door, ww_world_set_door};
use crate::land::links::{WwLink, ww_world_add_link};
use crate::routes::request::WwGoal;
use crate::setup::baking::ww_builder_write_pack;
use crate::setup::builder::*;
use crate::setup::level::{WwLevel, ww_level_from_rows};
use crate::setup::packs::*;
use crate::setup::settings::WwWorldSettings;
use crate::space::{WwPlace, WwVolume};
use crate::world::adjustments::*;
use crate::world::saves::ww_world_save;
use crate::world::{WwWorld, ww_world_tick};

fn at(x: i32) -> WwPlace {
    WwPlace { x, y: 0, z: 0 }
}

#[track_caller]
fn ok(status: WwStatus) {
    assert_eq!(status, WwStatus::Ok, "{:?}", unsafe { CStr::from_ptr(ww_last_error()) });
}

#[track_caller]
unsafe fn output<T>(call: impl FnOnce(*mut T) -> WwStatus) -> T {
    let mut value = zeroed();
    ok(call(&raw mut value));
    value
}

/// Calls once to count, and once to fill a buffer.
unsafe fn list<T: Copy>(call: impl Fn(*mut T, usize, *mut usize) -> WwStatus) -> Vec<T> {
    let mut items = vec![zeroed(); output(|count| call(null_mut(), 0, count))];
    ok(call(items.as_mut_ptr(), items.len(), null_mut()));
    items
}

unsafe fn string(call: impl Fn(*mut c_char, usize, *mut usize) -> WwStatus) -> CString {
    CStr::from_ptr(list(call).as_ptr()).into()
}

unsafe fn builder_of(level: WwLevel, all_loaded: bool) -> WwBuilder {
    let settings =
        WwWorldSettings { all_loaded, threads: 1, loader_threads: 0, ..Default::default() };
    output(|builder| ww_builder_new(level, &settings, builder))
}

unsafe fn corridor(row: &CStr, id: &CStr) -> WwBuilder {
    let builder = builder_of(output(|level| ww_level_from_rows(row.as_ptr(), level)), true);
    ok(ww_builder_set_level_id(builder, id.as_ptr()));
    builder
}

unsafe fn spawn(world: WwWorld, place: WwPlace) -> WwAgentId {
    output(|id| ww_world_spawn(world, &WwAgent { place, ..WwAgent::default() }, id))
}

unsafe fn tick(world: WwWorld) -> Vec<WwEvent> {
    ok(ww_world_tick(world));
    let size = size_of::<WwEvent>();
    let events = list(|to, room, count| ww_world_events(world, to, size, room, count));
    assert!(!events.iter().any(|event| matches!(event.kind, WwEventKind::Other)));
    events
}

unsafe fn save(world: WwWorld) -> Vec<u8> {
    let bytes = output(|bytes| ww_world_save(world, null(), bytes));
    list(|to, room, count| ww_bytes_read(bytes, to, room, count))
}

unsafe fn adjustments(world: WwWorld) -> Vec<WwAdjustment> {
    let size = size_of::<WwAdjustment>();
    list(|to, room, count| ww_world_adjustments(world, to, size, room, count))
}

#[test]
fn a_save_opens_on_a_patched_level_and_not_on_another() {
    unsafe {
        let world = output(|world| ww_builder_build(corridor(c"....#..", c"cellar"), world));
        let hero = spawn(world, at(3));
        let save = save(world);
        let restore =
            |builder, world| ww_builder_restore(builder, save.as_ptr(), save.len(), world);

        let same = output(|world| restore(corridor(c"....#..", c"cellar"), world));
        assert!(adjustments(same).is_empty());

        let patched = output(|world| restore(corridor(c".####..", c"cellar"), world));
        let [moved] = adjustments(patched)[..] else { panic!("one thing had to change") };
        assert!(matches!(moved.subject, WwAdjusted::Agent));
        assert_eq!([moved.agent.bits, moved.door.bits], [hero.bits, 0]);
        let message =
            string(|to, room, count| ww_world_adjustment_message(patched, 0, to, room, count));
        assert!(message.to_string_lossy().contains("was moved"), "{message:?}");
        let beyond = ww_world_adjustment_message(patched, 1, null_mut(), 0, null_mut());
        assert_eq!(beyond, WwStatus::Invalid);

        let mut other = WwWorld { handle: 0 };
        assert_eq!(restore(corridor(c"....#..", c"attic"), &raw mut other), WwStatus::Invalid);
        assert_eq!(ww_builder_set_level_id(corridor(c".", c"attic"), null()), WwStatus::Invalid);
    }
}

#[test]
fn a_written_pack_has_the_builders_level_id() {
    let folder = tempfile::tempdir().unwrap();
    let path = CString::new(folder.path().to_str().unwrap()).unwrap();
    unsafe { ok(ww_builder_write_pack(corridor(c"....", c"cellar"), path.as_ptr())) };
    let pack = Pack::open(Folder::new(folder.path())).unwrap();
    assert_eq!(pack.info().id(), Some("cellar"));
}

#[test]
fn a_changed_door_and_a_dangling_link_are_events() {
    unsafe {
        let world = output(|world| ww_builder_build(corridor(c"....", c"hall"), world));
        let volume = WwVolume { min: at(1), max: at(1) };
        let door = output(|id| ww_world_add_door(world, &volume, 1, null(), id));
        tick(world);

        ok(ww_world_set_door(world, door, MaybeUninit::new(WwDoorState::Locked)));
        let [event] = tick(world)[..] else { panic!("one thing has happened") };
        assert!(matches!(event.kind, WwEventKind::DoorChanged));
        assert!(matches!(event.door_state, WwDoorState::Locked));
        assert_eq!(event.door.bits, door.bits);

        let link = WwLink { from: at(0), to: at(600), ..WwLink::default() };
        let link = output(|id| ww_world_add_link(world, &link, id));
        let [event] = tick(world)[..] else { panic!("one thing has happened") };
        assert!(matches!(event.kind, WwEventKind::LinkDangling));
        assert_eq!((event.link.bits, event.place.x, event.region.x), (link.bits, 600, 1));
    }
}

/// A pack whose files the test delivers, as an engine would.
struct HostedPack {
    store: MemoryStore,
    level: WwLevel,
}

impl HostedPack {
    unsafe fn of_row(row: &str) -> Self {
        let (map, store) = (TileMap::from_rows(&[row]).unwrap(), MemoryStore::new());
        Bake::new(&map.with_id("cellar"), &BakeSettings::default()).write(&store).unwrap();
        let manifest = store.read("manifest.json", u64::MAX).unwrap();
        let level =
            output(|level| ww_level_open_manifest(manifest.as_ptr(), manifest.len(), 0, level));
        Self { store, level }
    }

    /// Delivers each file that has been asked for, unless it is lost.
    unsafe fn answer(&self, is_lost: fn(&str) -> bool) {
        let next = || string(|to, room, count| ww_level_take_request(self.level, to, room, count));
        for request in std::iter::repeat_with(next).take_while(|name| !name.is_empty()) {
            let name = request.to_str().unwrap();
            if is_lost(name) {
                ok(ww_level_fail(self.level, request.as_ptr(), c"the disc is scratched".as_ptr()));
            } else {
                let file = self.store.read(name, u64::MAX).unwrap();
                ok(ww_level_deliver(self.level, request.as_ptr(), file.as_ptr(), file.len()));
            }
        }
    }
}

#[test]
fn a_save_opens_on_a_patched_pack_once_its_files_have_come() {
    unsafe {
        let world = output(|world| ww_builder_build(corridor(c"....#..", c"cellar"), world));
        let hero = spawn(world, at(3));
        let (save, pack) = (save(world), HostedPack::of_row(".####.."));
        let (builder, mut patched) = (builder_of(pack.level, false), WwWorld { handle: 0 });
        let mut attempts = (0..10).map(|_| {
            pack.answer(|_| false);
            ww_builder_restore(builder, save.as_ptr(), save.len(), &raw mut patched)
        });
        assert_eq!(attempts.next(), Some(WwStatus::NotLoaded));
        assert_eq!(attempts.find(|&status| status != WwStatus::NotLoaded), Some(WwStatus::Ok));
        assert!(adjustments(patched).iter().any(|moved| moved.agent.bits == hero.bits));
    }
}

#[test]
fn an_outline_that_cannot_be_fetched_is_a_pack_fault() {
    unsafe {
        let pack = HostedPack::of_row(&".".repeat(4096));
        let world = output(|world| ww_builder_build(builder_of(pack.level, false), world));
        ok(ww_world_go(world, spawn(world, at(0)), &WwGoal { place: at(4095), ..zeroed() }));
        let is_fault = |(_, event): &(u32, WwEvent)| matches!(event.kind, WwEventKind::PackFault);
        let fault = (0..2000).find_map(|_| {
            pack.answer(|name| name.ends_with(".wout"));
            (0..).zip(tick(world)).find(is_fault)
        });
        let (index, event) = fault.expect("the fault is reported");
        assert_eq!(event.status, WwStatus::Io);
        let message =
            string(|to, room, count| ww_world_event_message(world, index, to, room, count));
        assert!(message.to_string_lossy().contains("scratched"), "{message:?}");
    }
}

/// The tests in C, C# and JavaScript make the same picks, and expect the same number.
#[test]
fn rust_picks_the_oaks_that_the_hosts_expect() {
    use wayworld::collection::{Collection, Entry, Library, PickSettings};

    let forest = [Entry::asset("oak.glb").with_weight(9), Entry::collection("shrubs")];
    let shrubs = Collection::new("shrubs").with_entry(Entry::asset("fern.glb"));
    let library = Library::new([Collection::new("forest").with_entries(forest), shrubs]).unwrap();
    let mut picks = Vec::new();
    library
        .picker("forest", &PickSettings::default().with_seed(7))
        .unwrap()
        .pick_ids(0..10_000, &mut picks);
    let oak = library.raw("forest", 0, None).ok();
    assert_eq!(picks.into_iter().filter(|&pick| pick == oak).count(), 8983);
}
