//! The bridge and characters, through their public calls.
//!
//! `WAYWORLD_SEEDS=20` runs twenty times as many random cases.

mod actions;
mod commands;
mod deltas;
mod escalation;
mod game;
mod panel;
mod readers;
mod schema;
mod state;

use std::fmt::Debug;

use wayworld::bridge::{Provider, Schema, SlotType, Text, Value};
use wayworld::{ErrorKind, Result};

const TYPES: [SlotType; 5] =
    [SlotType::Bool, SlotType::Int, SlotType::Float, SlotType::Vector, SlotType::Text];

/// Slots `test.s0`, `test.s1` and so on, with ids from 0, which take `types` in turn.
fn schema_of(count: u32, types: &[SlotType]) -> Schema {
    let provider = Provider::new("test", 0).with_blocks(count.div_ceil(256));
    let slots = (0..count).zip(types.iter().cycle());
    Schema::build(
        [slots.fold(provider, |to, (id, &kind)| to.with_slot(id, format!("s{id}"), kind))],
    )
    .unwrap()
}

/// A value for slot `id` of a schema of all [`TYPES`]. With `n` = 0 it is the slot's first value.
fn value_for(id: u32, n: u32) -> Value {
    match id % 5 {
        0 => Value::Bool(n % 2 == 1),
        1 => Value::Int(i64::from(n) * -(1 << 55)),
        2 => Value::Float(f64::from(n) / 3.0),
        3 => Value::Vector([0.0, f64::from(n), f64::from(n) * 1e9]),
        _ => Value::Text(Text::truncated(&"é木-".repeat(n as usize * 2))),
    }
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

/// Knuth's 64-bit linear congruential generator.
struct Dice(u64);

impl Dice {
    fn seeds(count: u64) -> impl Iterator<Item = Self> {
        let factor = std::env::var("WAYWORLD_SEEDS").map_or(1, |text| text.parse().unwrap());
        (0..count * factor).inspect(|seed| println!("seed {seed}")).map(Self)
    }

    fn below(&mut self, count: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(count)) >> 32) as u32
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }
}
