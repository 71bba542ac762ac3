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
    WwBytes::create(save, || Ok(saved(world, text_or_empty(note)?)?.to_bytes()?))
}

/// As `ww_world_save`, into a file, which it replaces atomically.
/// Optional: `note`.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_save_to(
    world: WwWorld,
    path: *const c_char,
    note: *const c_char,
) -> WwStatus {
    guard(|| {
        let path = text(path)?;
        Ok(saved(world, text_or_empty(note)?)?.write(path)?)
    })
}

fn saved(world: WwWorld, note: &str) -> Result<Save> {
    world.object()?.write(|running| {
        let save = running.change(|world, _| Ok(world.save()?))?.with_note(note);
        let attach = |save: Save, (name, text): &(String, String)| save.with_attachment(name, text);
        let save = running.attachments.iter().fold(save, attach);
        Ok(save.with_attachment(STAMP, running.stamp.0.to_string()))
    })
}

/// Has its later saves hold a text under a name, for a plugin that leaves the note to the game.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_attach(
    world: WwWorld,
    name: *const c_char,
    contents: *const c_char,
) -> WwStatus {
    world.write(|running| {
        let (name, contents) = (text(name)?, text(contents)?);
        running.attachments.retain(|(other, _)| other != name);
        running.attachments.push((name.into(), contents.into()));
        Ok(())
    })
}

/// The text that a save holds under a name, or an empty one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_read_attachment(
    save: *const u8,
    save_count: usize,
    name: *const c_char,
    contents: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    guard(|| {
        let save = Save::from_bytes(slice(save, save_count)?)?;
        put_text((contents, capacity, count), save.attachment(text(name)?).unwrap_or_default())
    })
}

/// The note of the save that it was restored from, or the label of the recording that it plays.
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
