//! Publishing beside a full copy.

use std::hint::black_box;

use wayworld::bridge::{Bridge, Provider, Reader, Schema, Slot, SlotType};

use crate::measure::{Random, heading, timed};
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] = &[("publish", against_a_copy)];

const FEW: usize = 19;
const MANY: usize = 4096;
const CHANGES: usize = 4;
const TICKS: usize = 4096;
const ROUNDS: usize = 60;

/// The slots to change in each tick: different ones, from all over the schema.
fn choices(slots: usize) -> Vec<[usize; CHANGES]> {
    let (mut random, mut all) = (Random(1), Vec::from_iter(0..slots));
    let choose = |_| {
        (0..CHANGES).for_each(|at| all.swap(at, at + random.below(slots - at)));
        std::array::from_fn(|at| all[at])
    };
    (0..TICKS).map(choose).collect()
}

struct Publisher {
    bridge: Bridge,
    reader: Reader,
    ticks: Vec<[Slot<i64>; CHANGES]>,
    now: i64,
}

impl Publisher {
    fn new(count: usize) -> Outcome<Self> {
        let mut provider = Provider::new("bench", 0).with_blocks(count.div_ceil(256) as u32);
        for id in 0..count {
            provider = provider.with_slot(id as u32, format!("s{id}"), SlotType::Int);
        }
        let schema = Schema::build([provider])?;
        let slots = schema.slots().iter().map(|slot| schema.slot(slot.path()));
        let slots: Vec<_> = slots.collect::<Result<_, _>>()?;
        let ticks = choices(count).iter().map(|tick| tick.map(|at| slots[at])).collect();
        let mut bridge = Bridge::new(schema);
        Ok(Self { reader: bridge.reader(), bridge, ticks, now: 0 })
    }

    /// Nanoseconds a tick to write and publish, with the reader updating every `period` ticks.
    fn time(&mut self, period: usize) -> Outcome<f64> {
        let (outcome, micros) = timed(|| -> Outcome {
            for ticks in self.ticks.chunks(period) {
                for slots in ticks {
                    self.now += 1;
                    slots.iter().try_for_each(|&slot| self.bridge.set(slot, self.now))?;
                    self.bridge.publish(self.now as u64);
                }
                self.reader.update();
            }
            Ok(())
        });
        outcome?;
        if self.reader.get(self.ticks[TICKS - 1][0])? != self.now {
            return Err("the reader missed a change".into());
        }
        Ok(micros * 1000.0 / TICKS as f64)
    }
}

/// Nanoseconds a tick to make the same writes and copy all slots, at `words` × 8 bytes each.
///
/// Some processors copy ten times slower at some distances between buffers, so `round` varies that.
fn time_copy(ticks: &[[usize; CHANGES]], words: usize, round: usize) -> f64 {
    let (length, gap) = (MANY * words, round % 8 * 64);
    let mut memory = vec![1_u64; length * 2 + gap + 8];
    let aligned = memory.as_ptr().align_offset(64);
    let (from, to) = memory[aligned..].split_at_mut(length);
    let ((), micros) = timed(|| {
        for (now, slots) in (0..).zip(ticks) {
            slots.iter().for_each(|slot| from[slot * words] = now);
            black_box(&mut to[gap..][..length]).copy_from_slice(black_box(from));
        }
    });
    micros * 1000.0 / ticks.len() as f64
}

fn against_a_copy() -> Outcome {
    let (mut few, mut many, ticks) = (Publisher::new(FEW)?, Publisher::new(MANY)?, choices(MANY));
    heading(&[
        "4 changes a tick; the reader updates",
        "19 slots",
        "4,096 slots",
        "Growth",
        "Full copy",
        "Cheaper by",
        "Copy of bare ints",
        "Cheaper by",
    ]);
    for (name, period) in [("Every tick", 1), ("Every 4 ticks", 4), ("Every 4,096 ticks", TICKS)] {
        let mut best = [f64::INFINITY; 4];
        for round in 0..ROUNDS {
            let [full, bare] = [4, 1].map(|words| time_copy(&ticks[..256], words, round));
            let times = [few.time(period)?, many.time(period)?, full, bare];
            best = std::array::from_fn(|at| best[at].min(times[at]));
        }
        let [few, many, full, bare] = best;
        println!(
            "| {name} | {few:.0} ns | {many:.0} ns | {:.2}× | {full:.0} ns | {:.1}× | {bare:.0} ns | {:.1}× |",
            many / few,
            full / many,
            bare / many
        );
    }
    Ok(())
}
