//! Packs that have been altered and given right checksums. They may be refused or give a wrong
//! world, but using them never panics or hangs.

use serde_json::{Value, json};
use twox_hash::XxHash3_64;
use wayworld::graph::{Block, Door, DoorState};
use wayworld::pack::Pack;
use wayworld::search::{FlowField, Goal, Request, Route, Search, Walker};
use wayworld::space::Place;
use wayworld::store::{MemoryStore, Store, WritableStore};
use wayworld::{Edit, Navigator, NavigatorSettings, Result};

use crate::harness::{Blueprint, Dice, for_seeds};
use crate::oracle::{Level, Stuff};

/// A file's kind, version and checksum.
const HEADER: usize = 20;

/// Two floors and a pond across a corner of districts, at the edge of a region.
fn small_pack(hex: bool) -> MemoryStore {
    let mut level = Level::new(0, false);
    level.fill([58, 0, -3], [69, 0, 20], Stuff::Ground);
    level.fill([61, 3, 0], [66, 3, 18], Stuff::Road);
    level.fill([60, 1, 1], [60, 2, 2], Stuff::Ground);
    level.fill([67, 0, 8], [68, 0, 9], Stuff::Water);
    Blueprint::new(level, hex).store()
}

fn manifest(store: &MemoryStore) -> Value {
    serde_json::from_slice(&store.read("manifest.json", u64::MAX).unwrap()).unwrap()
}

fn checksum(bytes: &[u8]) -> Value {
    format!("{:016x}", XxHash3_64::oneshot(bytes)).into()
}

fn write_manifest(store: &MemoryStore, mut manifest: Value) {
    manifest["checksum"] = checksum(manifest["contents"].to_string().replace(' ', "").as_bytes());
    store.write("manifest.json", manifest.to_string().as_bytes()).unwrap();
}

fn take_number(bytes: &mut &[u8]) -> usize {
    let number = bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80).unwrap()).unwrap();
    number.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
}

/// Alters the unpacked nodes of the last region.
fn forge_nodes(store: &MemoryStore, alter: impl FnOnce(&mut Vec<u8>)) {
    let mut manifest = manifest(store);
    let column = manifest["contents"]["columns"].as_array_mut().unwrap().last_mut().unwrap();
    let entry = &mut column["regions"][0]["nav"];
    let name = entry["name"].as_str().unwrap().to_owned();
    let mut file = store.read(&name, u64::MAX).unwrap();
    // Each coordinate of the region takes a byte.
    let block = file.split_off(HEADER + 3);
    let mut rest = &block[..];
    let [length, _] = [0; 2].map(|_| take_number(&mut rest));
    let mut raw = lz4_flex::block::decompress(rest, length).unwrap();
    alter(&mut raw);
    let packed = lz4_flex::block::compress(&raw);
    for length in [raw.len(), packed.len()] {
        file.extend([length as u8 | 0x80, (length >> 7) as u8 | 0x80, (length >> 14) as u8]);
    }
    file.extend(packed);
    let sum = XxHash3_64::oneshot(&file[HEADER..]);
    file[HEADER - 8..HEADER].copy_from_slice(&sum.to_le_bytes());
    store.write(&name, &file).unwrap();
    (entry["bytes"], entry["checksum"]) = (file.len().into(), checksum(&file));
    write_manifest(store, manifest);
}

fn exercise(store: MemoryStore, dice: &mut Dice) -> Result<()> {
    let pack = Pack::open(store)?;
    pack.check(|| {});
    let mut world = Navigator::open(pack, &NavigatorSettings::default())?;
    world.regions().for_each(|key| _ = world.region_bytes(key));
    world.load_all()?;
    let mut place = || Place::new(dice.range(58..=69), dice.pick(&[1, 4]), dice.range(-3..=22));
    let (mut search, mut route) = (Search::default(), Route::default());
    for _ in 0..2 {
        for turn in 0..12 {
            let request = Request::new(place(), Goal::closest(place())).with_exact(turn == 0);
            world.find_route(&request, &mut search, &mut route)?;
            world.waypoints(&route, &mut Vec::new())?;
        }
        world.flow_field(
            Walker::default(),
            &place().into(),
            50.0,
            &mut search,
            &mut FlowField::default(),
        )?;
        world.block(Block::node(place()))?;
        world.add_door(Door::at(place()).with_state(DoorState::Closed))?;
        world.edit(Edit::dig([59, 0, 3], [59, 0, 3]))?;
        // A region that an edit shows to be unsound is unloaded, and can be loaded again.
        world.commit().or_else(|_| world.load_all())?;
    }
    Ok(())
}

#[test]
fn altered_nodes_never_panic() {
    let untouched = small_pack(false);
    forge_nodes(&untouched, |_| {});
    exercise(untouched, &mut Dice(0)).unwrap();
    for_seeds(200, |seed| {
        let (store, dice) = (small_pack(seed % 2 == 1), &mut Dice(seed));
        forge_nodes(&store, |raw| {
            for _ in 0..dice.range(1..=2) {
                let at = dice.below(raw.len());
                raw[at] ^= 1 << dice.pick(&[0, 0, 1, 1, 2, 3, 4, 5, 6, 7]);
            }
        });
        _ = exercise(store, dice);
    });
}

/// The JSON pointer of every value.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            (0..).zip(items).for_each(|(index, item)| pointers(item, format!("{at}/{index}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| pointers(field, format!("{at}/{name}"), all))
        }
        _ => {}
    }
    all.push(at);
}

#[test]
fn an_altered_manifest_never_panics() {
    let store = small_pack(true);
    let (original, mut all) = (manifest(&store), Vec::new());
    write_manifest(&store, original.clone());
    exercise(store.clone(), &mut Dice(0)).unwrap();
    pointers(&original["contents"], "/contents".into(), &mut all);
    for pointer in all.into_iter().filter(|pointer| !pointer.contains("/color")) {
        let values = match original.pointer(&pointer).unwrap() {
            Value::Number(_) => vec![
                json!(0),
                json!(-1),
                json!(255),
                json!(i32::MAX),
                json!(i32::MIN),
                json!(u64::MAX),
            ],
            Value::Array(items) => vec![json!([]), [&items[..], items].concat().into()],
            Value::Bool(truth) => vec![json!(!truth)],
            _ => vec![Value::Null, json!("../square")],
        };
        for value in values {
            println!("{pointer} is {value}");
            let mut altered = original.clone();
            *altered.pointer_mut(&pointer).unwrap() = value;
            write_manifest(&store, altered);
            _ = exercise(store.clone(), &mut Dice(0));
        }
    }
}
