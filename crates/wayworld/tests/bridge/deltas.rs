//! Remote readers.

use std::collections::BTreeMap;

use wayworld::ErrorKind::{Damaged, Newer, Stale};
use wayworld::bridge::*;

use crate::{Dice, TYPES, assert_refused, schema_of, value_for};

fn seal(body: &[u8]) -> Vec<u8> {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(16_777_619);
    [&b"WWD\x01"[..], &body.iter().fold(2_166_136_261, step).to_le_bytes(), body].concat()
}

/// A delta of tick 7, laid out as the manual says.
fn laid_out(version: u64, base: u64, entries: &[&[u8]]) -> Vec<u8> {
    let (numbers, count) = ([7, version, base].map(u64::to_le_bytes), entries.len() as u32);
    seal(&[numbers.as_flattened(), &count.to_le_bytes(), &entries.concat()].concat())
}

const ENTRIES: [&[u8]; 5] = [
    b"\0\0\0\x01\x07test.s0",
    b"\x01\0\x01\xfe\xff\xff\xff\xff\xff\xff\xff\x07test.s1",
    b"\x02\0\x02\0\0\0\0\0\0\xf8\x3f\x07test.s2",
    b"\x03\0\x03\0\0\0\0\0\0\xf0\x3f\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xc0\x07test.s3",
    b"\x04\0\x04\x03n\xc3\xa9\x07test.s4",
];

#[test]
fn the_bytes_are_as_the_manual_says() {
    let text = Value::Text(Text::new("né").unwrap());
    let values = [true.into(), Value::Int(-2), 1.5.into(), [1.0, 0.0, -2.0].into(), text];
    let mut bridge = Bridge::new(schema_of(5, &TYPES));
    (0..).zip(values).for_each(|(id, value)| bridge.set_value(id, value).unwrap());
    bridge.publish(7);
    let (mut reader, mut replica, mut bytes) = (bridge.reader(), Replica::default(), Vec::new());
    for confirmed in [0, 99] {
        reader.write_delta(confirmed, &mut bytes);
        assert_eq!(bytes, laid_out(2, 0, &ENTRIES));
    }
    assert_eq!(replica.apply(&bytes), Ok(true));
    assert_eq!(replica.schema(), bridge.schema());
    assert!(replica.changes().map(|(_, value)| value).eq(values));
    assert_eq!(replica.get(bridge.schema().slot("test.s2").unwrap()), Ok(1.5));

    bridge.set_value(0, false.into()).unwrap();
    bridge.publish(7);
    reader.update();
    assert_eq!(reader.write_delta(2, &mut bytes), 1);
    assert_eq!(bytes, laid_out(3, 2, &[b"\0\0\0\0"]));
}

#[test]
fn a_replica_follows_through_loss_delay_and_repeats() {
    for mut dice in Dice::seeds(30) {
        let mut bridge = Bridge::new(schema_of(70, &TYPES)).with_heartbeat(dice.pick(&[0, 25]));
        let (mut reader, mut replica) = (bridge.reader(), Replica::default());
        let (mut history, mut flying, mut confirmed) = (BTreeMap::new(), Vec::new(), 0);
        for tick in 1..150 {
            for _ in 0..dice.below(6) {
                let id = dice.below(70);
                bridge.set_value(id, value_for(id, dice.below(4))).unwrap();
            }
            bridge.publish(tick);
            reader.update();
            history.insert(tick, Vec::from_iter((0..70).map(|id| reader.value(id))));
            let mut bytes = Vec::new();
            reader.write_delta(confirmed, &mut bytes);
            flying.insert(0, (tick, bytes));

            let (sent, bytes) = &flying[dice.below(flying.len().min(6) as u32) as usize];
            let before = replica.tick();
            assert_eq!(replica.apply(bytes), Ok(*sent > before));
            assert_eq!(replica.tick(), before.max(*sent));
            assert_eq!(
                Vec::from_iter((0..70).map(|id| replica.value(id))),
                history[&replica.tick()]
            );
            if dice.one_in(5) {
                confirmed = replica.version();
            }
        }
    }
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let (bytes, mut replica) = (laid_out(2, 0, &ENTRIES), Replica::default());
    for at in 0..bytes.len() {
        assert_refused(replica.apply(&bytes[..at]), Damaged, "delta: ");
        assert_refused(replica.apply(&seal(&bytes[8..at.max(8)])), Damaged, "cut short");
        for bit in 0..8 {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            let kind = if at == 3 && bit > 0 { Newer } else { Damaged };
            assert_refused(replica.apply(&flipped), kind, "delta: ");
        }
    }
    assert_eq!((replica.version(), replica.apply(&bytes)), (0, Ok(true)));
}

#[test]
fn nonsense_under_a_good_checksum_changes_nothing() {
    let mut replica = Replica::default();
    replica.apply(&laid_out(2, 0, &ENTRIES)).unwrap();
    let after_a_good_entry = |entry: &[u8]| laid_out(3, 2, &[b"\0\0\0\0", entry]);
    for (bytes, kind, words) in [
        (laid_out(4, 3, &[]), Stale, "follows version 3, and this is 2"),
        (laid_out(3, 4, &[]), Damaged, "before its base"),
        (laid_out(3, 0, &[b"\0\0\0\0\x03a b"]), Damaged, "is not words"),
        (after_a_good_entry(b"\0\0\0\0"), Damaged, "slot 0 is out of order"),
        (after_a_good_entry(b"\x09\0\0\0"), Damaged, "no slot 9"),
        (after_a_good_entry(b"\x01\0\0\0"), Damaged, "has type int, not bool"),
        (after_a_good_entry(b"\x01\0\0\x02"), Damaged, "2 is not a bool"),
        (after_a_good_entry(b"\x01\0\x05"), Damaged, "5 is not a type"),
        (after_a_good_entry(b"\x02\0\x02\0\0\0\0\0\0\xf8\x7f"), Damaged, "not finite"),
        (after_a_good_entry(b"\x04\0\x04\x01\xff"), Damaged, "not UTF-8"),
        (after_a_good_entry(&[&b"\x04\0\x04\x20"[..], &[b'x'; 32]].concat()), Damaged, "32 bytes"),
        (after_a_good_entry(b"\x04\0\x04\0\0"), Damaged, "after its end"),
    ] {
        assert_refused(replica.apply(&bytes), kind, words);
        assert_eq!((replica.version(), replica.value(0)), (2, Ok(Value::Bool(true))));
        assert_eq!(replica.changes().count(), 0);
    }
}
