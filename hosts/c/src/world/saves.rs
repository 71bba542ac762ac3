//! Saves. The note of one starts with the world's stamp, so that its ids stay good.

use wayworld::world::Save;

use super::WwWorld;
use crate::boundary::*;

const PREFIX: &str = "wayworld-ids ";

/// A save that was made in Rust has only the game's note, and gets a new stamp.
pub(crate) fn open(bytes: &[u8]) -> Result<(Save, Stamp, String)> {
    let save = Save::from_bytes(bytes)?;
    let parts = save.note().strip_prefix(PREFIX).and_then(|rest| rest.split_once('\n'));
    let stamped = parts.and_then(|(stamp, note)| Some((Stamp(stamp.parse().ok()?), note)));
    let (stamp, note) = stamped.unwrap_or_else(|| (Stamp::fresh(), save.note()));
    let note = note.to_owned();
    Ok((save, stamp, note))
}

/// All that differs from the level, with a note of the game's own, for `ww_builder_restore`.
/// Optional: `note`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_save(
    world: WwWorld,
    note: *const c_char,
    save: *mut WwBytes,
) -> WwStatus {
    world.change(|world, stamp| {
        let note = format!("{PREFIX}{}\n{}", stamp.0, text(note)?);
        WwBytes::give(save, || Ok(world.save()?.with_note(note).to_bytes()?))
    })
}

/// The note of the save that it was restored from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_note(
    world: WwWorld,
    note: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| put_text((note, capacity, count), &running.note))
}

/// A hash of the tick, the loaded regions, every change to the land, the agents and the characters.
/// Equal worlds have equal hashes in every language, within one release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_state_hash(world: WwWorld, hash: *mut u64) -> WwStatus {
    world.query(|world, _| put(hash, world.state_hash()))
}
