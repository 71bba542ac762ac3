//! Readers of slots, beside a world or on another machine.

use wayworld::bridge::{Reader, Replica, Schema, SlotInfo, Value};

use super::value::{WwSlotType, WwValue};
use crate::boundary::*;
use crate::world::WwWorld;

/// One published tick of a world's slots, which stays as it is until `ww_reader_update`. It never
/// waits for the world, nor the world for it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwReader {
    pub handle: u64,
}
handle!(WwReader, Slots);

pub(crate) enum Slots {
    Local(Reader),
    Remote(Replica),
}

/// Readers and replicas have the same queries, but no trait in common.
macro_rules! either {
    ($slots:expr, $name:ident => $body:expr) => {
        match $slots {
            Slots::Local($name) => $body,
            Slots::Remote($name) => $body,
        }
    };
}

impl Slots {
    fn schema(&self) -> &Schema {
        either!(self, slots => slots.schema())
    }
}

/// A slot of the bridge.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSlot {
    /// Its number, which never changes.
    pub id: u32,
    /// What it holds.
    pub holds: WwSlotType,
}

/// A slot that has changed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChange {
    /// Its id.
    pub slot: u32,
    /// What it holds now.
    pub value: WwValue,
}

/// A reader of a world's slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_new(world: WwWorld, reader: *mut WwReader) -> WwStatus {
    WwReader::create(reader, || {
        world.object()?.write(|running| Ok(Slots::Local(running.world.live()?.reader())))
    })
}

/// A reader on another machine, which is kept by `ww_reader_apply` and needs no world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_replica(reader: *mut WwReader) -> WwStatus {
    WwReader::create(reader, || Ok(Slots::Remote(Replica::default())))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_reader_destroy(reader: WwReader) -> WwStatus {
    reader.destroy()
}

/// Moves on to the newest tick, and says whether there was one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_update(reader: WwReader, is_new: *mut bool) -> WwStatus {
    reader.write(|slots| match slots {
        Slots::Local(reader) => put(is_new, reader.update()),
        Slots::Remote(_) => Err(invalid("a replica moves on by applying deltas")),
    })
}

/// The tick that it shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_tick(reader: WwReader, tick: *mut u64) -> WwStatus {
    reader.read(|slots| put(tick, either!(slots, slots => slots.tick())))
}

/// A slot's value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_value(
    reader: WwReader,
    slot: u32,
    value: *mut WwValue,
) -> WwStatus {
    reader.read(|slots| put(value, either!(slots, slots => slots.value(slot))?.into()))
}

/// The slots that changed between the last two updates. After the first that is every slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_changes(
    reader: WwReader,
    changes: *mut WwChange,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    let to = (changes, item_size, capacity, count);
    let change =
        |(slot, value): (&SlotInfo, Value)| WwChange { slot: slot.id(), value: value.into() };
    reader.read(|slots| either!(slots, slots => put_sized_list(to, slots.changes().map(change))))
}

/// Every slot, in order of id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_slots(
    reader: WwReader,
    slots: *mut WwSlot,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    reader.read(|reader| {
        let all = reader
            .schema()
            .slots()
            .iter()
            .map(|slot| WwSlot { id: slot.id(), holds: slot.slot_type().into() });
        put_sized_list((slots, item_size, capacity, count), all)
    })
}

/// The id of the slot at a path, such as "character.control.player_health_current".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_slot(
    reader: WwReader,
    path: *const c_char,
    slot: *mut u32,
) -> WwStatus {
    reader.read(|reader| {
        let path = text(path)?;
        let found = reader.schema().find(path);
        put(slot, found.ok_or_else(|| invalid(format!("there is no slot {path:?}")))?.id())
    })
}

/// A slot's path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_slot_path(
    reader: WwReader,
    slot: u32,
    path: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    reader.read(|reader| {
        let found = reader.schema().slots().iter().find(|info| info.id() == slot);
        let found = found.ok_or_else(|| invalid(format!("there is no slot {slot}")))?;
        put_text((path, capacity, count), found.path())
    })
}

/// The version that it shows, which a replica confirms to its sender.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_version(reader: WwReader, version: *mut u64) -> WwStatus {
    reader.read(|slots| put(version, either!(slots, slots => slots.version())))
}

/// What brings a replica from the version that it last confirmed, at first 0, to this one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_write_delta(
    reader: WwReader,
    confirmed: u64,
    delta: *mut WwBytes,
) -> WwStatus {
    reader.read(|slots| {
        let Slots::Local(reader) = slots else { return Err(invalid("a replica writes no deltas")) };
        WwBytes::give(delta, || {
            let mut bytes = Vec::new();
            reader.write_delta(confirmed, &mut bytes);
            Ok(bytes)
        })
    })
}

/// Applies a delta to a replica, and says whether it was newer than what was here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_apply(
    reader: WwReader,
    delta: *const u8,
    delta_count: usize,
    is_new: *mut bool,
) -> WwStatus {
    reader.write(|slots| match slots {
        Slots::Local(_) => Err(invalid("only a replica applies deltas")),
        Slots::Remote(replica) => put(is_new, replica.apply(slice(delta, delta_count)?)?),
    })
}

/// Whether a slot changed between the last two updates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_has_changed(
    reader: WwReader,
    slot: u32,
    has_changed: *mut bool,
) -> WwStatus {
    reader.read(|slots| {
        either!(slots, slots => slots.value(slot))?;
        put(
            has_changed,
            either!(slots, slots => slots.changes().any(|(info, _)| info.id() == slot)),
        )
    })
}

/// Every slot's id, path and type as JSON, to store with each release of the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_schema(
    reader: WwReader,
    json: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    reader.read(|slots| {
        put_text(
            (json, capacity, count),
            &serde_json::to_string(slots.schema()).map_err(|error| invalid(error.to_string()))?,
        )
    })
}

/// Fails unless it has every slot of a stored `ww_reader_schema` unchanged, so that older UIs work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_reader_check_extends(
    reader: WwReader,
    json: *const c_char,
) -> WwStatus {
    reader.read(|slots| {
        let stored = serde_json::from_str(text(json)?);
        Ok(slots.schema().check_extends(
            &stored.map_err(|error| invalid(format!("that is no schema: {error}")))?,
        )?)
    })
}
