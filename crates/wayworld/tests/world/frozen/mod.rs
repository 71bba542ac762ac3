//! The files of past releases, in `api/frozen`. They must open whole for good: never change them.
#![cfg(feature = "folder")]

mod quay;

use std::path::{Path, PathBuf};

use wayworld::character::Vital;
use wayworld::collection::{CollectionMap, Packer, Unpacker};
use wayworld::crowd::{AgentId, Occupant, Status, StuckReason};
use wayworld::graph::{DoorState, LinkKind};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::scatter::Recipe;
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place};
use wayworld::store::{Folder, MemoryStore};
use wayworld::terrain::{Area, Patch, Terrain};
use wayworld::world::{Adjusted, Recording, Replay, Replayed, Save, WorldBuilder};
use wayworld::{Navigator, NavigatorSettings, World};

use crate::hamlet;

const PACKS: [(&str, Lattice); 2] = [("square", Lattice::Square), ("hex", Lattice::Hex)];
const SAVED_AT: u64 = 30;
const RECORDED: u64 = 60;

/// The folders of samples, one for each version of the formats.
const VERSIONS: [&str; 2] = ["1", "2"];

fn frozen(version: &str, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../api/frozen").join(version).join(name)
}

fn builder(folder: PathBuf) -> WorldBuilder {
    World::builder(Pack::open(Folder::new(folder)).unwrap()).with_all_loaded()
}

#[test]
#[ignore = "writes a new set of files to the folder that WAYWORLD_FREEZE names"]
fn freeze() {
    let folder = PathBuf::from(std::env::var_os("WAYWORLD_FREEZE").expect("WAYWORLD_FREEZE"));
    for (name, lattice) in PACKS {
        let store = Folder::new(folder.join(name));
        Bake::new(&hamlet::level(), &hamlet::settings(lattice)).write(&store).unwrap();
    }
    let packed = builder(folder.join("square")).with_scatter(hamlet::recipe(), 3);
    for (name, builder) in [("unpacked.wsav", hamlet::builder()), ("world.wsav", packed)] {
        let mut world = builder.with_recording("hamlet").build().unwrap();
        let handles = hamlet::furnish(&mut world);
        (0..SAVED_AT).for_each(|_| world.tick());
        let save = world.save().unwrap().with_note(handles.agent.to_bits().to_string());
        save.with_attachment("plugin", "its own").write(folder.join(name)).unwrap();
        world.set_door(handles.door, DoorState::Open).unwrap();
        world.unblock(handles.block).unwrap();
        (SAVED_AT..RECORDED).for_each(|_| world.tick());
        world.recording().unwrap().write(folder.join("run.wrec")).unwrap();
    }
    quay::freeze(&folder);
    let recipe = hamlet::recipe();
    let packer = Packer::new(recipe.library(), 0).unwrap();
    let pick = packer.pack(recipe.library().raw("trees", 0, Some(0)).unwrap()).unwrap();
    let write = |name, json: serde_json::Result<String>| {
        std::fs::write(folder.join(name), json.unwrap()).unwrap()
    };
    write("recipe.json", serde_json::to_string(&recipe));
    write("collection-map.json", serde_json::to_string(&(packer.map(), pick)));
}

#[test]
fn packs_have_the_voxels_and_routes_of_their_level() {
    for (version, (name, lattice)) in
        VERSIONS.into_iter().flat_map(|it| PACKS.map(|pack| (it, pack)))
    {
        let (pack, level) =
            (Pack::open(Folder::new(frozen(version, name))).unwrap(), hamlet::level());
        assert_eq!(pack.check(|| {}), []);
        for key in Area::new([0, 0], [40, 24]).unwrap().patches() {
            let [mut stored, mut source] = [Patch::default(), Patch::default()];
            pack.read(key, &mut stored).and(level.read(key, &mut source)).unwrap();
            assert!(key.columns().all(|[x, z]| stored.column(x, z) == source.column(x, z)));
        }
        let mut world = Navigator::open(pack, &NavigatorSettings::default()).unwrap();
        world.load_all().unwrap();
        assert_eq!(world.bake_settings(), &hamlet::settings(lattice));
        let cost = |to: [f64; 3], keys| {
            let (walker, mut route) = (Walker::default().with_keys(keys), Route::default());
            let request = Request::new([0, 1, 5], world.snap(walker, to).unwrap().unwrap());
            let found = world.find_route(
                &request.with_walker(walker).with_exact(true),
                &mut Search::default(),
                &mut route,
            );
            (found == Ok(Outcome::Found)).then(|| (route.cost() * 10.0).round())
        };
        let (brass, none) = (world.key_named("brass").unwrap(), Default::default());
        let costs = [
            cost([30.5, 1.0, 5.5], brass),
            cost([30.5, 1.0, 5.5], none),
            cost([3.5, 6.0, 18.5], none),
        ];
        let expected = if lattice == Lattice::Hex { [297.0, 139.0] } else { [300.0, 132.0] };
        assert_eq!(costs, [Some(expected[0]), None, Some(expected[1])], "{name}");
    }
}

#[test]
fn saves_bring_everything_back_on_their_pack_on_a_new_bake_and_on_no_pack() {
    VERSIONS.into_iter().for_each(restore_saves);
}

fn restore_saves(version: &str) {
    let store = MemoryStore::new();
    Bake::new(&hamlet::level(), &hamlet::settings(Lattice::Square)).write(&store).unwrap();
    for (name, builder) in [
        ("world.wsav", builder(frozen(version, "square"))),
        ("world.wsav", World::builder(Pack::open(store).unwrap()).with_all_loaded()),
        ("unpacked.wsav", hamlet::builder()),
    ] {
        let save = Save::read(frozen(version, name)).unwrap();
        assert_eq!((save.tick(), save.attachment("plugin")), (SAVED_AT, Some("its own")));
        let mut world = builder.restore(&save).unwrap();
        assert!(world.adjustments().is_empty(), "{:?}", world.adjustments());
        let (live, hero) = (world.live_state(), AgentId::from_bits(save.note().parse().unwrap()));
        assert!(live.doors().map(|door| door.1.state()).eq([DoorState::Locked; 2]));
        assert!(live.links().map(|link| link.1.kind()).eq([LinkKind::Ladder, LinkKind::Custom(7)]));
        assert!(live.blocks().map(|block| block.1.place()).eq([Place::new(12, 1, 5)]));
        assert!(live.paints().map(|paint| paint.2).eq([4.0]));
        assert_eq!(
            world.view().top_floor(Walker::default(), [31, 9]),
            Ok(Some([31, -2, 9].into()))
        );
        let chest = world.crowd().occupancy().place_of(Occupant::Static(5));
        assert_eq!((chest, world.watchers().count()), (Some([8, 1, 3].into()), 1));
        let controlled = world.characters().controlled().unwrap();
        assert_eq!(world.agent_of(controlled), Some(hero));
        let health = world.characters().iter().map(|it| it.1.vital(Vital::Health).current());
        assert_eq!(Vec::from_iter(health), [80, 100]);
        let changed = world.props().unwrap().state().changes_since(&Default::default());
        assert_eq!(changed.len(), 2);

        (0..400).for_each(|_| world.tick());
        let gate = Status::Stuck(StuckReason::Door(world.door_named("gate").unwrap()));
        let agents = Vec::from_iter(world.crowd().agents());
        assert_eq!(agents.len(), 7);
        assert_eq!((agents[0].place(), agents[1].status()), ([38, 1, 2].into(), gate));
        // Each release had set out for another of this agent's two goals.
        let nearest = [18, 1, if version == "1" { 12 } else { 1 }];
        assert_eq!((agents[2].place().y, agents[3].place()), (6, nearest.into()));
        assert_eq!(
            (agents[5].status(), agents[6].walker().profile().index()),
            (Status::Holding, 1)
        );
    }
}

#[test]
fn a_save_opens_on_a_patched_level_with_any_id() {
    let mut level = hamlet::level();
    let save = Save::read(frozen("1", "unpacked.wsav")).unwrap();
    let before = hamlet::builder().restore(&save).unwrap();
    let hero = AgentId::from_bits(save.note().parse().unwrap());
    let Place { x, y, z } = before.crowd().agent(hero).unwrap().place();
    level.fill([x, y, z], [x, y + 3, z], wayworld::terrain::MaterialId::WALL).unwrap();
    let builder = World::builder_for(level, &hamlet::settings(Lattice::Square));
    let world = builder.with_level_id("hamlet").restore(&save).unwrap();
    assert!(world.adjustments().iter().map(|it| it.subject()).eq([Adjusted::Agent(hero)]));
    let [old, new] = [&before, &world].map(|world| world.crowd().agent(hero).unwrap());
    assert_eq!(
        (new.goal(), (new.place().x - x).abs() + (new.place().z - z).abs()),
        (old.goal(), 1)
    );
}

/// If the hashes differ, runs have changed: the version number must go up.
#[test]
fn a_recording_plays_to_its_end() {
    for version in VERSIONS {
        let replay = play(frozen(version, "square"), frozen(version, "run.wrec"), "hamlet");
        assert_eq!(replay.world().live_state().blocks().count(), 0);
    }
}

fn play(pack: PathBuf, recording: PathBuf, label: &str) -> Replay {
    let recording = Recording::read(recording).unwrap();
    assert_eq!((recording.label(), recording.ticks()), (label, RECORDED));
    let is_of_another_release = recording.other_release().is_some();
    let mut replay = builder(pack).replay(recording).unwrap();
    for tick in 1..=RECORDED {
        assert!(replay.tick().unwrap() == Replayed::Same || is_of_another_release, "tick {tick}");
    }
    assert_eq!(replay.tick(), Ok(Replayed::Ended));
    replay
}

#[test]
fn a_stored_recipe_and_a_packed_pick_mean_what_they_did() {
    VERSIONS.into_iter().for_each(unpack_pick);
}

fn unpack_pick(version: &str) {
    let read = |name| std::fs::read(frozen(version, name)).unwrap();
    let recipe: Recipe = serde_json::from_slice(&read("recipe.json")).unwrap();
    assert_eq!(recipe.content_hash(), hamlet::recipe().content_hash());
    let (map, packed): (CollectionMap, u64) =
        serde_json::from_slice(&read("collection-map.json")).unwrap();
    let pick = Unpacker::new(recipe.library(), [&map]).unwrap().unpack(packed).unwrap();
    assert_eq!(pick, recipe.library().raw("trees", 0, Some(0)).unwrap());
}
