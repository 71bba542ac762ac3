//! The writer's copy of every slot, and the log of their changes.

use super::frame::Frame;
use super::value::Tail;
use super::{Schema, SlotInfo, Value};

#[derive(Clone, Copy, Debug, Default)]
struct Staged<T> {
    draft: T,
    published: T,
}

impl<T: Copy + PartialEq> Staged<T> {
    /// True if the draft is now different.
    #[inline]
    fn write(&mut self, value: T) -> bool {
        std::mem::replace(&mut self.draft, value) != value
    }

    /// True if what is published is now different.
    #[inline]
    fn commit(&mut self) -> bool {
        std::mem::replace(&mut self.published, self.draft) != self.draft
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    head: Staged<u64>,
    version: u64,
    is_wide: bool,
    is_pending: bool,
    /// It counts as changed at the next commit, whatever its value.
    is_forced: bool,
}

#[derive(Debug)]
pub(super) struct Table {
    entries: Box<[Entry]>,
    tails: Box<[Staged<Tail>]>,
    /// The slots written since the last commit, each once.
    pending: Vec<u16>,
    /// A ring of the slots that changed last. Its length is a power of two.
    log: Box<[u16]>,
    logged: u64,
}

impl Table {
    pub(super) fn new(schema: &Schema) -> Self {
        let slots = schema.slots();
        let entry =
            |slot: &SlotInfo| Entry { is_wide: slot.slot_type().is_wide(), ..Entry::default() };
        Self {
            entries: slots.iter().map(entry).collect(),
            tails: vec![Staged::default(); slots.len()].into(),
            pending: Vec::with_capacity(slots.len()),
            log: vec![0; slots.len().next_power_of_two()].into(),
            logged: 0,
        }
    }

    /// `value` must be of the slot's type.
    #[inline]
    pub(super) fn write(&mut self, index: usize, value: Value) {
        let [head, tail @ ..] = value.words();
        let tail_differs = value.slot_type().is_wide() && self.tails[index].write(tail);
        if self.entries[index].head.write(head) || tail_differs {
            self.mark(index);
        }
    }

    pub(super) fn force(&mut self, index: usize) {
        self.entries[index].is_forced = true;
        self.mark(index);
    }

    #[inline]
    fn mark(&mut self, index: usize) {
        if !std::mem::replace(&mut self.entries[index].is_pending, true) {
            self.pending.push(index as u16);
        }
    }

    /// Publishes the drafts as `version`, and returns how many changes there have ever been.
    pub(super) fn commit(&mut self, version: u64) -> u64 {
        for &index in &self.pending {
            let entry = &mut self.entries[usize::from(index)];
            let tail_differs = entry.is_wide && self.tails[usize::from(index)].commit();
            if entry.head.commit() || tail_differs || entry.is_forced {
                entry.version = version;
                self.log[self.logged as usize & (self.log.len() - 1)] = index;
                self.logged += 1;
            }
            (entry.is_pending, entry.is_forced) = (false, false);
        }
        self.pending.clear();
        self.logged
    }

    /// Replays the changes that `frame` has missed, or copies every slot if that is less work.
    pub(super) fn catch_up(&self, frame: &Frame) {
        let (entries, tails, log) = (&*self.entries, &*self.tails, &*self.log);
        let slot = |index: usize| {
            let Entry { version, head, is_wide, .. } = entries[index];
            (index, version, head.published, is_wide.then(|| tails[index].published))
        };
        let missed = frame.header().logged..self.logged;
        if missed.end - missed.start > entries.len() as u64 {
            frame.write((0..entries.len()).map(slot));
        } else {
            frame.write(missed.map(|change| slot(log[change as usize & (log.len() - 1)].into())));
        }
    }
}
