//! Publishing, and readers at any rate.

use std::thread;

use wayworld::ErrorKind::{Invalid, Stale};
use wayworld::bridge::*;
use wayworld::character::{CharacterSlots, Characters};

use crate::{Dice, TYPES, assert_refused, schema_of, value_for};

/// A reader, and by the oracle's count the slots that have changed since it last updated.
struct Watcher {
    reader: Reader,
    subscription: Subscription,
    period: u32,
    dirty: Vec<bool>,
}

impl Watcher {
    fn new(bridge: &mut Bridge, period: u32) -> Self {
        let reader = bridge.reader();
        let thirds = reader.schema().slots().iter().step_by(3).map(SlotInfo::path);
        let subscription = reader.subscribe(thirds).unwrap();
        Self { dirty: vec![true; reader.schema().slots().len()], reader, subscription, period }
    }

    fn check(&mut self, published: &[Value]) {
        self.reader.update();
        let slots = || (0..).zip(published.iter().copied());
        assert!(slots().all(|(id, value)| self.reader.value(id) == Ok(value)));
        let expected = || slots().filter(|&(id, _)| self.dirty[id as usize]);
        let with_id = |(slot, value): (&SlotInfo, Value)| (slot.id(), value);
        assert_eq!(Vec::from_iter(self.reader.changes().map(with_id)), Vec::from_iter(expected()));
        let polled = self.reader.poll(&mut self.subscription).unwrap();
        assert!(polled.map(with_id).eq(expected().filter(|(id, _)| id % 3 == 0)));
        self.dirty.fill(false);
    }
}

#[test]
fn readers_at_any_rate_see_exactly_what_changed() {
    for mut dice in Dice::seeds(40) {
        let count = dice.pick(&[1, 7, 64, 65, 200]);
        let mut bridge = Bridge::new(schema_of(count, &TYPES));
        let mut published = Vec::from_iter((0..count).map(|id| value_for(id, 0)));
        let mut watchers = Vec::from([1, 2, 40].map(|period| Watcher::new(&mut bridge, period)));
        for tick in 1..200 {
            let mut draft = published.clone();
            for _ in 0..dice.pick(&[0, 1, 1, 2, 4, 4, 9, count * 2]) {
                let id = dice.below(count);
                draft[id as usize] = value_for(id, dice.below(4));
                bridge.set_value(id, draft[id as usize]).unwrap();
            }
            if dice.one_in(30) {
                watchers.push(Watcher::new(&mut bridge, 1 + dice.below(9)));
                watchers.last_mut().unwrap().check(&published);
                watchers.remove(dice.below(4) as usize);
            }
            bridge.publish(tick);
            for watcher in &mut watchers {
                (0..draft.len()).for_each(|at| watcher.dirty[at] |= draft[at] != published[at]);
                if dice.one_in(watcher.period) {
                    watcher.check(&draft);
                    assert_eq!(watcher.reader.tick(), tick);
                }
            }
            published = draft;
        }
    }
}

/// Slot `id` holds the last tick that wrote it. Each is written at a period of its own.
fn last_written(id: u32, tick: u64) -> Value {
    let tick = (tick - tick % u64::from(1 + id * id % 23)) as f64;
    Value::Vector([tick, tick * 2.0, tick * 3.0])
}

#[test]
fn no_reader_sees_a_torn_or_out_of_order_tick() {
    const SLOTS: u32 = 130;
    const SIGHTINGS: u64 = 150;
    let mut bridge = Bridge::new(schema_of(SLOTS, &[SlotType::Vector]));
    let watch = |mut reader: Reader, pauses: u32| {
        let (mut seen, mut last, mut shown) = (0, None, vec![None; SLOTS as usize]);
        while seen < SIGHTINGS {
            if reader.update() {
                assert!(last.replace(reader.tick()) < Some(reader.tick()));
                seen += 1;
            }
            reader.changes().for_each(|(slot, value)| shown[slot.id() as usize] = Some(value));
            for id in 0..SLOTS {
                // Even on one core, the writer gets to run in the middle of a read.
                (0..if id == SLOTS / 2 { pauses } else { 0 }).for_each(|_| thread::yield_now());
                let expected = Some(last_written(id, reader.tick()));
                assert_eq!((reader.value(id).ok(), shown[id as usize]), (expected, expected));
            }
        }
    };
    thread::scope(|scope| {
        let readers = [0, 1, 3].map(|pauses| {
            let reader = bridge.reader();
            scope.spawn(move || watch(reader, pauses))
        });
        for tick in (1..).take_while(|_| !readers.iter().all(|reader| reader.is_finished())) {
            (0..SLOTS).for_each(|id| bridge.set_value(id, last_written(id, tick)).unwrap());
            if tick % 5 == 0 {
                thread::yield_now();
            }
            bridge.publish(tick);
        }
    });
}

#[test]
fn the_heartbeat_marks_every_slot_once_on_crossing_a_multiple() {
    let beats = |period: u64, ticks: &[u64]| {
        let mut bridge = Bridge::new(schema_of(19, &TYPES)).with_heartbeat(period);
        let mut reader = bridge.reader();
        reader.update();
        Vec::from_iter(ticks.iter().copied().filter(|&tick| {
            bridge.publish(tick);
            assert!(reader.update() && [0, 19].contains(&reader.changes().count()));
            reader.changes().count() == 19
        }))
    };
    let steady = Vec::from_iter(1..=200);
    assert_eq!(beats(60, &steady), [60, 120, 180]);
    assert_eq!(beats(0, &steady), [0; 0]);
    assert_eq!(beats(60, &[59, 61, 62, 120, 120, 400, 401]), [61, 120, 400]);
    assert_eq!(beats(0, &[5, 5, 3, 4]), [3], "going back refreshes too");
}

#[test]
fn a_subscription_keeps_its_own_pace() {
    let schema = Schema::build([CharacterSlots::provider(), WorldSlots::provider()]).unwrap();
    let [tick, props] = ["world.tick", "world.props"].map(|path| schema.slot(path).unwrap());
    let (mut bridge, mut other) = (Bridge::new(schema.clone()), Bridge::new(schema));
    let mut reader = bridge.reader();
    assert_refused(reader.subscribe(["world", "char"]), Invalid, "no slot char");
    let mut watch = reader.subscribe(["character", "world.tick", "character.control"]).unwrap();
    assert_eq!(reader.poll(&mut watch).unwrap().count(), 20);
    for (now, slot) in [(1, tick), (2, props)] {
        bridge.set(slot, 5_i64).unwrap();
        bridge.publish(now);
        reader.update();
    }
    assert_eq!((reader.has_changed(tick), reader.has_changed(props)), (Ok(false), Ok(true)));
    assert!(reader.poll(&mut watch).unwrap().map(|(slot, _)| slot.path()).eq(["world.tick"]));
    assert_eq!(reader.poll(&mut watch).unwrap().count(), 0);
    assert_refused(other.reader().poll(&mut watch).map(drop), Stale, "another bridge");
}

#[test]
fn either_end_may_go_first_and_leaves_no_memory_behind() {
    let mut bridge = Bridge::new(schema_of(5, &TYPES));
    let mut reader = bridge.reader();
    let memory = allocation_counter::measure(|| {
        drop(bridge.reader());
        bridge.set_value(1, Value::Int(9)).unwrap();
        bridge.publish(1);
    });
    assert!(memory.bytes_total > 0 && memory.bytes_current == 0, "{memory:?}");
    drop(bridge);
    assert!(reader.update() && !reader.update());
    assert_eq!(reader.value(1), Ok(Value::Int(9)));
}

/// This is checked as it compiles: engines keep these in shared resources.
const _: fn() = || {
    fn shared<T: Send + Sync>() {}
    shared::<(Bridge, Reader, Subscription, Replica, CommandQueue, CommandSender)>();
    shared::<(Characters, CharacterSlots, WorldSlots)>();
};
