//! The simulation's side: writing slots and publishing them.

use std::sync::Arc;

use super::frame::{FrameHeader, TickFrame};
use super::table::SlotTable;
use super::triple_buffer::{WriteEnd, triple_buffer};
use super::{Reader, Schema, Slot, SlotValue, Value};
use crate::{Error, Result};

/// Holds the slots' values, and hands each finished tick to its readers.
///
/// Writing and publishing take no lock and allocate nothing. Slots start as false, 0 or empty.
#[derive(Debug)]
pub struct Bridge {
    schema: Arc<Schema>,
    table: SlotTable,
    header: FrameHeader,
    heartbeat_ticks: u64,
    /// The writing end of each reader's triple buffer.
    readers: Vec<WriteEnd<TickFrame>>,
}

impl Bridge {
    /// A bridge with no readers and no heartbeat.
    pub fn new(schema: Schema) -> Self {
        Self {
            table: SlotTable::new(&schema),
            schema: Arc::new(schema),
            header: FrameHeader { tick: 0, version: 1, refreshed_version: 1, change_count: 0 },
            heartbeat_ticks: 0,
            readers: Vec::new(),
        }
    }

    /// Makes every slot count as changed whenever the tick reaches or passes another multiple of
    /// `ticks`. With 0, the default, that never happens.
    ///
    /// No reader needs this to stay correct. It is for a UI that wants to redraw everything now and
    /// then.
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
        let (write_end, read_end) = triple_buffer(|| {
            let frame = TickFrame::new(self.schema.slots().len());
            self.table.catch_up(&frame);
            frame.set_header(self.header);
            frame
        });
        self.readers.retain(WriteEnd::has_reader);
        self.readers.push(write_end);
        Reader::new(Arc::clone(&self.schema), read_end)
    }

    /// Writes a slot for the next publish. A number that is not finite is an error.
    #[inline]
    pub fn set<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.write(self.schema.index_of(slot)?, value.into())
    }

    /// Writes the slot with this id, for callers that learn its type at run time.
    pub fn set_value(&mut self, id: u32, value: Value) -> Result<()> {
        let index = self.schema.index_of_id(id)?;
        self.schema.check_type(index, value.slot_type())?;
        self.write(index, value)
    }

    /// Makes a slot count as changed at the next publish, even if its value is the same.
    pub(crate) fn refresh<T>(&mut self, slot: Slot<T>) -> Result<()> {
        self.table.force(self.schema.index_of(slot)?);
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
            self.header.refreshed_version = self.header.version;
        }
        self.header.tick = tick;
        self.header.change_count = self.table.commit(self.header.version);
        self.readers.retain_mut(|reader| {
            self.table.catch_up(reader.buffer());
            reader.buffer().set_header(self.header);
            reader.publish();
            reader.has_reader()
        });
    }

    #[inline]
    fn write(&mut self, index: usize, value: Value) -> Result<()> {
        if !value.floats().iter().all(|number| number.is_finite()) {
            return Err(self.not_finite(index));
        }
        self.table.write(index, value);
        Ok(())
    }

    #[cold]
    fn not_finite(&self, index: usize) -> Error {
        Error::invalid("a number is not finite").within(self.schema.slots()[index].path())
    }
}
