//! The simulation's side: writing slots and publishing them.

use std::sync::Arc;

use super::frame::{Frame, Header};
use super::triple::{Back, triple};
use super::value::Words;
use super::{Reader, Schema, Slot, SlotValue, Value};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    draft: Words,
    published: Words,
    version: u64,
    is_pending: bool,
    /// It counts as changed at the next publish, whatever its value.
    is_forced: bool,
}

/// Holds the slots' values, and hands each finished tick to its readers.
///
/// Writing and publishing take no lock and allocate nothing. Slots start as false, 0 or empty.
#[derive(Debug)]
pub struct Bridge {
    schema: Arc<Schema>,
    entries: Box<[Entry]>,
    /// The slots written since the last publish, each once.
    pending: Vec<u16>,
    /// A ring of the slots that changed last, to bring old frames up to date. Its length is a
    /// power of two.
    log: Box<[u16]>,
    header: Header,
    heartbeat_ticks: u64,
    outlets: Vec<Back<Frame>>,
}

impl Bridge {
    /// A bridge with no readers and no heartbeat.
    pub fn new(schema: Schema) -> Self {
        let slots = schema.slots().len();
        Self {
            schema: Arc::new(schema),
            entries: vec![Entry::default(); slots].into(),
            pending: Vec::with_capacity(slots),
            log: vec![0; slots.next_power_of_two()].into(),
            header: Header { tick: 0, version: 1, refreshed: 1, logged: 0 },
            heartbeat_ticks: 0,
            outlets: Vec::new(),
        }
    }

    /// Makes every slot count as changed whenever the tick reaches or passes another multiple of
    /// `ticks`. With 0, the default, that never happens.
    #[must_use]
    pub fn with_heartbeat(self, ticks: u64) -> Self {
        Self { heartbeat_ticks: ticks, ..self }
    }

    /// Its slots.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// A new reader, which starts at the last published tick.
    pub fn reader(&mut self) -> Reader {
        let (back, front) = triple(|| {
            let frame = Frame::new(self.entries.len());
            copy_all(&self.entries, &frame);
            frame.set_header(self.header);
            frame
        });
        self.outlets.retain(Back::has_reader);
        self.outlets.push(back);
        Reader::new(Arc::clone(&self.schema), front)
    }

    /// Writes a slot for the next publish. A number that is not finite is an error.
    #[inline]
    pub fn set<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.write(self.schema.index_of(slot)?, value.into())
    }

    /// The same by id, for callers that learn types as they run.
    pub fn set_value(&mut self, id: u32, value: Value) -> Result<()> {
        let index = self.schema.index_of_id(id)?;
        self.schema.check_type(index, value.slot_type())?;
        self.write(index, value)
    }

    /// Makes a slot count as changed at the next publish, even if its value is the same.
    pub fn refresh<T>(&mut self, slot: Slot<T>) -> Result<()> {
        let index = self.schema.index_of(slot)?;
        self.entries[index].is_forced = true;
        self.mark(index);
        Ok(())
    }

    /// Shows readers all that has been written, as `tick`.
    ///
    /// A paused game may publish a tick again. An earlier tick, as after loading a save, makes
    /// every slot count as changed.
    pub fn publish(&mut self, tick: u64) {
        let beat = |tick: u64| tick.checked_div(self.heartbeat_ticks);
        self.header.version += 1;
        if tick < self.header.tick || beat(tick) != beat(self.header.tick) {
            self.header.refreshed = self.header.version;
        }
        self.header.tick = tick;
        self.commit_pending();
        self.outlets.retain_mut(|outlet| {
            catch_up(outlet.buffer(), &self.entries, &self.log, self.header);
            outlet.offer();
            outlet.has_reader()
        });
    }

    #[inline]
    fn write(&mut self, index: usize, value: Value) -> Result<()> {
        if !value.is_finite() {
            return Err(self.not_finite(index));
        }
        let (entry, words) = (&mut self.entries[index], value.words());
        if differ(entry.draft, words) {
            entry.draft = words;
            self.mark(index);
        }
        Ok(())
    }

    #[inline]
    fn mark(&mut self, index: usize) {
        if !std::mem::replace(&mut self.entries[index].is_pending, true) {
            self.pending.push(index as u16);
        }
    }

    fn commit_pending(&mut self) {
        for &index in &self.pending {
            let entry = &mut self.entries[usize::from(index)];
            if entry.is_forced || differ(entry.draft, entry.published) {
                (entry.published, entry.version) = (entry.draft, self.header.version);
                self.log[self.header.logged as usize & (self.log.len() - 1)] = index;
                self.header.logged += 1;
            }
            (entry.is_pending, entry.is_forced) = (false, false);
        }
        self.pending.clear();
    }

    #[cold]
    fn not_finite(&self, index: usize) -> Error {
        Error::invalid("a number is not finite").within(self.schema.slots()[index].path())
    }
}

#[inline]
fn differ(one: Words, other: Words) -> bool {
    one.into_iter().zip(other).any(|(one, other)| one != other)
}

/// Replays the changes that `frame` has missed, or copies every slot if that is less work.
fn catch_up(frame: &Frame, entries: &[Entry], log: &[u16], header: Header) {
    let logged = frame.header().logged;
    if header.logged - logged > entries.len() as u64 {
        copy_all(entries, frame);
    } else {
        for change in logged..header.logged {
            let index = usize::from(log[change as usize & (log.len() - 1)]);
            frame.write(index, entries[index].published, entries[index].version);
        }
    }
    frame.set_header(header);
}

fn copy_all(entries: &[Entry], frame: &Frame) {
    for (index, entry) in entries.iter().enumerate() {
        frame.write(index, entry.published, entry.version);
    }
}
