//! Saves. Each has the world's stamp attached, so that its ids stay good.

use wayworld::world::Save;

use super::WwWorld;
use crate::boundary::*;

const STAMP: &str = "wayworld-c-stamp";

/// A save that was made in Rust has no stamp, and gets a new one.
pub(crate) fn open(bytes: &[u8]) -> Result<(Save, Stamp)> {
    let save = Save::from_bytes(bytes)?;
    let stamp = save.attachment(STAMP).and_then(|stamp| stamp.parse().ok()).map(Stamp);
    Ok((save, stamp.unwrap_or_else(Stamp::fresh)))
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
        let (note, stamp) = (text_or_empty(note)?, stamp.0.to_string());
        WwBytes::give(save, || {
            Ok(world.save()?.with_note(note).with_attachment(STAMP, stamp).to_bytes()?)
        })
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
