//! The writer's copy of every slot, and the log of their changes.
//!
//! A write changes a slot's draft. A commit publishes the drafts, and logs each slot whose value
//! really changed. A reader's frame is brought up to date by replaying the log from where that
//! frame left off, so a publish costs as much as what changed, whatever the size of the schema.

use super::frame::{SlotUpdate, TickFrame};
use super::value::Tail;
use super::{Schema, SlotInfo, Value};

#[derive(Clone, Copy, Debug, Default)]
struct Drafted<T> {
    draft: T,
    published: T,
}

impl<T: Copy + PartialEq> Drafted<T> {
    /// Returns whether the draft changed.
    #[inline]
    fn write(&mut self, value: T) -> bool {
        std::mem::replace(&mut self.draft, value) != value
    }

    /// Returns whether the published value changed.
    #[inline]
    fn commit(&mut self) -> bool {
        std::mem::replace(&mut self.published, self.draft) != self.draft
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct SlotState {
    first_word: Drafted<u64>,
    version: u64,
    has_tail: bool,
    is_pending: bool,
    /// The slot counts as changed at the next commit, whatever its value.
    is_forced: bool,
}

#[derive(Debug)]
pub(super) struct SlotTable {
    states: Box<[SlotState]>,
    tails: Box<[Drafted<Tail>]>,
    /// The slots written since the last commit, each once.
    pending: Vec<u16>,
    /// A ring buffer of the indices of the slots that changed last. Its length is a power of two.
    log: Box<[u16]>,
    /// How many changes have ever been logged.
    change_count: u64,
}

impl SlotTable {
    pub(super) fn new(schema: &Schema) -> Self {
        let slots = schema.slots();
        let state = |slot: &SlotInfo| SlotState {
            has_tail: slot.slot_type().has_tail(),
            ..SlotState::default()
        };
        Self {
            states: slots.iter().map(state).collect(),
            tails: vec![Drafted::default(); slots.len()].into(),
            pending: Vec::with_capacity(slots.len()),
            log: vec![0; slots.len().next_power_of_two()].into(),
            change_count: 0,
        }
    }

    /// `value` must be of the slot's type.
    #[inline]
    pub(super) fn write(&mut self, index: usize, value: Value) {
        let [first_word, tail @ ..] = value.words();
        let tail_differs = value.slot_type().has_tail() && self.tails[index].write(tail);
        if self.states[index].first_word.write(first_word) || tail_differs {
            self.add_pending(index);
        }
    }

    pub(super) fn force(&mut self, index: usize) {
        self.states[index].is_forced = true;
        self.add_pending(index);
    }

    #[inline]
    fn add_pending(&mut self, index: usize) {
        if !std::mem::replace(&mut self.states[index].is_pending, true) {
            self.pending.push(index as u16);
        }
    }

    /// Publishes the drafts as `version`, and returns the new `change_count`.
    pub(super) fn commit(&mut self, version: u64) -> u64 {
        for &index in &self.pending {
            let state = &mut self.states[usize::from(index)];
            let tail_differs = state.has_tail && self.tails[usize::from(index)].commit();
            if state.first_word.commit() || tail_differs || state.is_forced {
                state.version = version;
                self.log[self.change_count as usize & (self.log.len() - 1)] = index;
                self.change_count += 1;
            }
            (state.is_pending, state.is_forced) = (false, false);
        }
        self.pending.clear();
        self.change_count
    }

    /// Replays the changes that `frame` has missed, or copies every slot if that is less work.
    pub(super) fn catch_up(&self, frame: &TickFrame) {
        let (states, tails, log) = (&*self.states, &*self.tails, &*self.log);
        let slot = |index: usize| {
            let SlotState { version, first_word, has_tail, .. } = states[index];
            let tail = has_tail.then(|| tails[index].published);
            SlotUpdate { index, version, first_word: first_word.published, tail }
        };
        let missed = frame.header().change_count..self.change_count;
        if missed.end - missed.start > states.len() as u64 {
            frame.write((0..states.len()).map(slot));
        } else {
            frame.write(missed.map(|change| slot(log[change as usize & (log.len() - 1)].into())));
        }
    }
}
