//! Outline files that are missing, damaged or forged, and nodes that are not of their voxels.

use serde_json::Value;
use twox_hash::XxHash3_64;
use wayworld::search::Outcome;
use wayworld::space::RegionKey;
use wayworld::store::{MemoryStore, Store, WritableStore};
use wayworld::stream::{StreamEvent, Ticket};
use wayworld::terrain::MaterialId;
use wayworld::{Edit, ErrorKind, Navigator};

use super::{Road, Traveller, by_tickets, hold_only, open};
use crate::harness::{Dice, for_seeds};
use crate::oracle::Stuff;

/// A file's kind, version and checksum.
const HEADER: usize = 20;

fn files(store: &MemoryStore, extension: &str) -> Vec<String> {
    let mut names = store.list().unwrap();
    names.retain(|name| name.ends_with(extension));
    names.sort();
    names
}

fn outline_files(store: &MemoryStore) -> Vec<String> {
    files(store, ".wout")
}

fn pack_faults(world: &mut Navigator) -> Vec<(RegionKey, ErrorKind)> {
    let fault = |event| match event {
        StreamEvent::PackFault { key, error, .. } => Some((key, error.kind())),
        _ => None,
    };
    world.drain_events().filter_map(fault).collect()
}

fn copy(store: &MemoryStore) -> MemoryStore {
    let copy = MemoryStore::new();
    for name in store.list().unwrap() {
        copy.write(&name, &store.read(&name, u64::MAX).unwrap()).unwrap();
    }
    copy
}

/// Replaces a file, and makes every checksum agree with it.
fn forge(store: &MemoryStore, name: &str, mut file: Vec<u8>) {
    let checksum = |bytes: &[u8]| Value::from(format!("{:016x}", XxHash3_64::oneshot(bytes)));
    let sum = XxHash3_64::oneshot(&file[HEADER..]);
    file[HEADER - 8..HEADER].copy_from_slice(&sum.to_le_bytes());
    store.write(name, &file).unwrap();
    let mut manifest: Value =
        serde_json::from_slice(&store.read("manifest.json", u64::MAX).unwrap()).unwrap();
    let kind = if name.ends_with(".wout") { "outline" } else { "nav" };
    let mut columns = manifest["contents"]["columns"].as_array_mut().unwrap().iter_mut();
    let column = columns.find(|column| column["regions"][0][kind]["name"] == name).unwrap();
    let entry = &mut column["regions"][0][kind];
    (entry["bytes"], entry["checksum"]) = (file.len().into(), checksum(&file));
    manifest["checksum"] = checksum(manifest["contents"].to_string().replace(' ', "").as_bytes());
    store.write("manifest.json", manifest.to_string().as_bytes()).unwrap();
}

#[test]
fn a_region_stands_in_for_an_outline_that_cannot_be_read() {
    let road = Road::plain(5);
    let original = road.blueprint().store();
    for (fault, waits) in (0..4).flat_map(|fault| [(fault, false), (fault, true)]) {
        let store = copy(&original);
        for name in outline_files(&store) {
            let mut file = store.read(&name, u64::MAX).unwrap();
            // It follows the region's three coordinates.
            file[HEADER + 3] += 1;
            match fault {
                0 => store.remove(&name).unwrap(),
                1 => store.write(&name, &file).unwrap(),
                2 => store.write(&name, &file[..9]).unwrap(),
                _ => forge(&store, &name, file),
            }
        }
        let (mut world, mut traveller) =
            (open(store, &by_tickets()), Traveller::new(road.request()));
        while traveller.ask(&mut world).unwrap() == Outcome::NotLoaded {
            if waits {
                hold_only(&mut world, traveller.trip.wanted()).unwrap();
                assert!(world.is_resting());
            } else {
                traveller.trip.wanted().iter().for_each(|&key| world.request_load(key));
                world.commit().unwrap();
                std::iter::from_fn(|| world.take_ticket()).for_each(Ticket::run);
            }
        }
        assert!(traveller.asked.contains(&road.key(3)), "fault {fault}");
        let mut faults = pack_faults(&mut world);
        faults.retain(|&(key, _)| key == road.key(3));
        let kind = if fault == 0 { ErrorKind::Missing } else { ErrorKind::Damaged };
        // A whole file of a later method is a cache that can't be used, not a fault.
        let expected = Vec::from_iter((fault < 3).then_some((road.key(3), kind)));
        assert_eq!(faults, expected, "fault {fault}");
        assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
    }
}

#[test]
fn nodes_that_do_not_match_their_voxels_are_reported_and_baked_again() {
    let road = Road::plain(3);
    let mut broken = road.blueprint();
    broken.level.fill(road.voxel(600, 0, 0), road.voxel(680, 0, 2), Stuff::Air);
    let (whole, store) = (road.blueprint().store(), broken.store());
    let nodes = whole.read(&files(&whole, ".wnav")[1], u64::MAX).unwrap();
    forge(&store, &files(&store, ".wnav")[1], nodes);

    let mut world = open(store, &by_tickets());
    let stone = road.voxel(640, 0, 1);
    world.edit(Edit::fill(stone, stone, MaterialId::GROUND)).unwrap();
    world.load_all().unwrap();
    assert_eq!(pack_faults(&mut world), [(road.key(1), ErrorKind::Damaged)]);
    assert_eq!(Traveller::new(road.request()).finish(&mut world), Ok(Outcome::Unreachable));
}

#[test]
fn an_outline_that_promises_a_way_where_there_is_none_is_found_out() {
    let road = Road::plain(5);
    let mut walled = road.blueprint();
    walled.level.fill(road.voxel(1200, 1, 0), road.voxel(1202, 4, 2), Stuff::Wall);
    let (honest, store) = (road.blueprint().store(), walled.store());
    let file = honest.read(&outline_files(&honest)[2], u64::MAX).unwrap();
    forge(&store, &outline_files(&store)[2], file);
    let mut traveller = Traveller::new(road.request());
    assert_eq!(traveller.finish(&mut open(store, &by_tickets())), Ok(Outcome::Unreachable));
    assert!(traveller.places.len() > 1);
}

#[test]
fn forged_outlines_never_panic_or_hang() {
    let road = Road::plain(3);
    let original = road.blueprint().store();
    for_seeds(150, |seed| {
        let (store, dice) = (copy(&original), &mut Dice(seed));
        let name = &outline_files(&store)[dice.below(3)];
        let mut file = store.read(name, u64::MAX).unwrap();
        // The region's coordinates, the method and the block's two lengths take a byte each.
        let block = file.split_off(HEADER + 4);
        let mut raw = lz4_flex::block::decompress(&block[2..], block[0].into()).unwrap();
        for _ in 0..seed.min(1 + seed % 2) {
            let at = dice.below(raw.len());
            match dice.one_in(4) {
                true => drop(raw.splice(at..at, vec![0xff; dice.pick(&[1, 3, 4, 8])])),
                false => raw[at] ^= 1 << dice.below(8),
            }
        }
        let packed = lz4_flex::block::compress(&raw);
        for length in [raw.len(), packed.len()] {
            file.extend([length as u8 | 0x80, (length >> 7) as u8]);
        }
        forge(&store, name, [file, packed].concat());
        let outcome = Traveller::new(road.request()).finish(&mut open(store, &by_tickets()));
        assert!(outcome == Ok(Outcome::Found) || seed > 0 && outcome == Ok(Outcome::Unreachable));
    });
}
