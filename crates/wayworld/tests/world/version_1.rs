//! Saves and recordings of release 0.1 that hold what the frozen ones don't.

use serde_json::{Value, json};
use twox_hash::XxHash3_64;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, Occupant};
use wayworld::graph::{Door, DoorState};
use wayworld::space::{Lattice, Place};
use wayworld::terrain::{MaterialId, TerrainInfo, Voxels};
use wayworld::world::{Recording, Replayed, Role, Save, Watch};
use wayworld::{Edit, ErrorKind, World};

use crate::tiles;

/// The JSON of a document of one block.
fn json_of(bytes: &[u8]) -> Value {
    let size = u32::from_le_bytes(*bytes[20..].first_chunk().unwrap());
    serde_json::from_slice(&lz4_flex::decompress(&bytes[24..], size as usize).unwrap()).unwrap()
}

fn document(kind: &[u8; 8], json: &Value) -> Vec<u8> {
    let json = json.to_string().into_bytes();
    let body = [&(json.len() as u32).to_le_bytes()[..], &lz4_flex::compress(&json)].concat();
    [kind, &1_u32.to_le_bytes()[..], &XxHash3_64::oneshot(&body).to_le_bytes(), &body].concat()
}

/// The frozen recording with no tick, and with nothing in it that needs its level.
fn empty_recording() -> Value {
    let mut recording = json_of(include_bytes!("../../../../api/frozen/1/run.wrec"));
    let (start, no_handles) =
        (&mut recording["start"], json!({ "generations": [], "free": [], "used": [] }));
    start["records"] = json!({
        "doors": [], "links": [], "paints": [], "blocks": [],
        "ledgers": [[no_handles, no_handles, no_handles], no_handles],
    });
    start["rules"]["scatter"] = Value::Null;
    start["props"] = Value::Null;
    recording["ticks"] = json!([]);
    recording
}

fn at(x: i32) -> Place {
    Place::new(x, 0, 0)
}

/// A vacant entry, and an agent with a given route, a goal, a target and an arrival, a row each.
fn save_with_every_task() -> Value {
    let place = |x, z| Place::new(x, 0, z);
    let member = |z, is_led, task| {
        json!({
            "generation": 2, "is_alive": z > 0, "motion": { "to": place(1, z) }, "pace": 2560,
            "walker": { "profile": 0, "keys": 0, "forces_doors": false },
            "path": [3, 0, z, 0, 0, 200, -1, 0, 0, 0, 0, 200],
            "standing": { "is_led": is_led }, "task": task,
        })
    };
    let go = |z| json!({ "go": { "at": place(3, z) } });
    let follow = json!({ "follow": { "target": { "entity": 7 }, "range": 3.0, "is_near": true } });
    let rest = json!({ "rest": { "anchor": place(3, 4), "returns": true } });
    let mut save = empty_recording()["start"].take();
    save["crowd"] = json!({
        "tick": 30, "free": [0], "totals": [1, 2, 3, 4], "guests": [[{ "entity": 7 }, at(5)]],
        "members": [
            member(0, false, json!("idle")), member(1, true, go(1)), member(2, false, go(2)),
            member(3, false, follow), member(4, false, rest),
        ],
    });
    save["rules"]["crowd"] = json!({
        "ticks_per_second": 10, "search_budget": null, "stuck_ticks": 50, "lane_width": 32,
        "swapping": true, "avoids_entities": true, "strategy": "incremental",
    });
    save
}

#[test]
fn a_crowd_keeps_its_settings_orders_totals_and_future_ids() {
    let save = Save::from_bytes(&document(b"WAYW-SAV", &save_with_every_task())).unwrap();
    // With this cell, a range in cells can't pass for one in world units.
    let (mut level, bake) = (Voxels::new(TerrainInfo::default()), BakeSettings::default());
    level.fill([0, -1, 0], [11, -1, 9], MaterialId::GROUND).unwrap();
    let mut world = World::builder_for(level, &bake.with_cell(2.0)).restore(&save).unwrap();
    assert_eq!((world.grid().cell(), world.ticks_per_second()), (2.0, 10));
    let (crowd, stats) = (world.crowd(), world.crowd().stats());
    assert!(crowd.agents().map(|agent| agent.speed()).eq([8.0; 4]));
    assert_eq!([stats.arrivals, stats.searches, stats.flow_routes, stats.bypasses], [1, 2, 3, 4]);
    assert_eq!(crowd.occupancy().place_of(Occupant::Entity(7)), Some(at(5)));

    let saved = json_of(&world.save().unwrap().to_bytes().unwrap());
    let settings = &saved["rules"]["crowd"];
    assert_eq!([&settings["stuck_seconds"], &settings["swapping"]], [&json!(5.0), &json!(true)]);
    let orders = [
        json!({ "walk": ([1, 2, 3].map(|x| Place::new(x, 0, 1))) }),
        json!({ "go": { "at": Place::new(3, 0, 2) } }),
        json!({ "follow": [{ "entity": 7 }, 3.0] }),
        json!("stop"),
    ];
    let order_of =
        |index: usize| saved["crowd"]["agents"]["entries"][index]["value"]["order"].clone();
    assert_eq!(([1, 2, 3, 4].map(order_of), &saved["crowd"]["clock"]), (orders, &json!(30)));
    assert_eq!(world.spawn(Agent::at(at(0))).unwrap().to_bits(), 2 << 32);
}

#[test]
fn a_recordings_speeds_and_radii_in_cells_become_world_units() {
    let walker = json!({ "profile": 0, "keys": 0, "forces_doors": false });
    let spawn = |x| json!({ "spawn": { "place": at(x), "walker": walker, "speed": 3.0 } });
    let hurry = json!({ "order": [{ "index": 1, "generation": 0 }, { "set_speed": 5.0 }] });
    let focus = |cells| json!({ "focus": [[1.0, 0.0, 1.0], cells] });
    let mut recording = empty_recording();
    recording["start"]["watchers"] = json!([[0, focus(7)]]);
    recording["start"]["watchers_made"] = json!(1);
    recording["ticks"] =
        json!([[{ "ops": [spawn(0), spawn(1), hurry, { "watch": focus(9) }] }, 0]]);
    let old = Recording::from_bytes(&document(b"WAYW-REC", &recording)).unwrap();
    let written_again = Recording::from_bytes(&old.to_bytes().unwrap()).unwrap();

    for recording in [old, written_again] {
        let mut level = Voxels::new(TerrainInfo::default());
        level.fill([0, -1, 0], [11, -1, 9], MaterialId::GROUND).unwrap();
        let builder = World::builder_for(level, &BakeSettings::default().with_cell(2.0));
        let mut replay = builder.replay(recording).unwrap();
        replay.tick().unwrap();
        let world = replay.world();
        let speeds = world.crowd().agents().map(|agent| (agent.speed() * 100.0).round());
        assert_eq!(Vec::from_iter(speeds), [600.0, 1000.0]);
        let watches = Vec::from_iter(world.watchers().map(|(_, watch)| watch));
        assert_eq!(watches, [14, 18].map(|radius| Watch::Focus([1.0, 0.0, 1.0], radius)));
    }
}

#[test]
fn a_save_that_lacks_a_part_is_damaged() {
    for part in ["rules", "crowd", "records", "regions"] {
        let mut save = save_with_every_task();
        save.as_object_mut().unwrap().remove(part).unwrap();
        let error = Save::from_bytes(&document(b"WAYW-SAV", &save)).unwrap_err();
        assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains(part), "{error}");
    }
}

#[test]
fn a_clients_recording_plays_its_deltas_and_predictions() {
    let door = json!({ "index": 4, "generation": 1 });
    let first = json!({
        "sequence": 0, "level": [1, 2], "mark": 77,
        "records": [{ "door_added": [door, Door::at([7, 0, 0])] }],
        "edits": [Edit::tile([3, 1], MaterialId::WALL)],
        "steps": [[9, [0, 0, 1], [1, 0, 1], [0, 0], [0, 5120]]],
        "own": {
            "id": { "index": 0, "generation": 0 }, "place": at(0), "speed": 4.0,
            "walker": { "profile": 0, "keys": 0, "forces_doors": false },
            "answered": 0, "refusal": null, "is_predicted": false, "stuck": null, "arrival": null,
        },
    });
    let second = json!({ "sequence": 1, "records": [{ "door_set": [door, DoorState::Locked] }] });
    let mut ticks = vec![
        json!([{ "ops": [{ "apply_delta": first }] }, 0]),
        json!([{ "ops": [{ "predict": { "at": at(5) } }, { "apply_delta": second }] }, 0]),
    ];
    ticks.resize(60, json!([{}, 0]));
    let mut recording = empty_recording();
    recording["start"]["rules"]["role"] = json!(Role::Client);
    recording["ticks"] = ticks.into();

    let recording = Recording::from_bytes(&document(b"WAYW-REC", &recording)).unwrap();
    let mut replay = tiles(&["........"; 2], Lattice::Square).replay(recording).unwrap();
    while replay.tick().unwrap() != Replayed::Ended {}
    let client = replay.world();
    assert_eq!((client.role(), client.ticks()), (Role::Client, 60));
    assert!(client.live_state().doors().map(|(_, door)| door.state()).eq([DoorState::Locked]));
    assert_eq!(client.top_floor(Default::default(), [3, 1]), Ok(None));
    let remote = client.remote_agents().map(|agent| (agent.id().to_bits(), agent.place()));
    assert_eq!(Vec::from_iter(remote), [(9, Place::new(1, 0, 1))]);
    assert_eq!(client.crowd().agent(client.own_agent().unwrap()).unwrap().place(), at(5));
}
