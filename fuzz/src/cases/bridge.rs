//! A bridge's delta after its checksum, or the packed JSON of a message after its header.

use wayworld::Result;
use wayworld::bridge::{Bridge, FIRST_GAME_SLOT, Provider, Replica, Schema, SlotType, Text, Value};
use wayworld::world::{Delta, Proposal};

use crate::Example;
use crate::envelope::seal;

/// The bytes of a delta's mark and checksum.
const HEADER: usize = 8;

/// A snapshot, and a delta that follows it.
fn deltas() -> [Vec<u8>; 2] {
    let text = Value::Text(Text::truncated("héllo"));
    let values = [true.into(), 7_i64.into(), 0.5.into(), [1.0, 2.0, 3.0].into(), text];
    let types = values.map(|value: Value| value.slot_type());
    let add =
        |slots: Provider, (id, kind): (u32, SlotType)| slots.with_slot(id, format!("s{id}"), kind);
    let slots = (FIRST_GAME_SLOT..).zip(types).fold(Provider::new("game", FIRST_GAME_SLOT), add);
    let mut bridge = Bridge::new(Schema::build([slots]).unwrap());
    let (mut reader, mut replica) = (bridge.reader(), Replica::default());
    [1, 2].map(|tick| {
        let mut bytes = Vec::new();
        bridge.publish(tick);
        reader.update();
        reader.write_delta(replica.version(), &mut bytes);
        replica.apply(&bytes).unwrap();
        (FIRST_GAME_SLOT..)
            .zip(values)
            .for_each(|(id, value)| bridge.set_value(id, value).unwrap());
        bytes
    })
}

pub fn examples() -> Vec<Example> {
    let [snapshot, delta] = deltas().map(|mut bytes| bytes.split_off(HEADER));
    let message = br#"{"serial":1,"places":[{"x":1,"y":1,"z":1},{"x":1,"y":1,"z":2}]}"#;
    vec![(0, snapshot), (1, delta), (2, lz4_flex::compress_prepend_size(message))]
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    if variant % 3 == 2 {
        _ = Delta::from_bytes(&seal(b"WAYW-DLT", 2, body));
        return Proposal::from_bytes(&seal(b"WAYW-PRO", 2, body)).map(drop);
    }
    thread_local!(static DELTAS: [Vec<u8>; 2] = deltas());
    let ([snapshot, delta], mut replica) = (DELTAS.with(Clone::clone), Replica::default());
    if variant % 3 == 1 {
        replica.apply(&snapshot).unwrap();
    }
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let sum = body.iter().fold(0x811c_9dc5, step).to_le_bytes();
    let before = values(&replica);
    let outcome = replica.apply(&[b"WWD\x01", &sum, body].concat());
    assert!(matches!(outcome, Ok(true)) || values(&replica) == before);
    replica.changes().for_each(|(slot, value)| {
        assert_eq!(replica.value(replica.schema().find(slot.path()).unwrap().id()), Ok(value));
        _ = slot.namespace();
    });
    _ = replica.apply(&delta);
    outcome.map(drop)
}

fn values(replica: &Replica) -> Vec<Value> {
    replica.schema().slots().iter().map(|slot| replica.value(slot.id()).unwrap()).collect()
}
