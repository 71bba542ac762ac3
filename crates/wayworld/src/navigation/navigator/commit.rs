//! The commit step: the one place where regions come and go and tables are repaired.

use super::input::StreamInput;
use super::land::Land;
use super::load::LoadedRegion;
use crate::base::job::{UNMETERED, at_once};
use crate::base::parallel;
use crate::base::space::RegionKey;
use crate::stream::{RegionState, Residency};
use crate::{Error, ErrorKind, Result};

/// The requests for regions, and the loads under way.
pub(super) type Loads = Residency<LoadedRegion>;

/// Repairs the land, lets `stream` install and evict regions, and repairs the new regions. Every
/// step runs even if an earlier one fails, and the first error is returned.
pub(super) fn run(
    loads: &mut Loads,
    land: &mut Land,
    stream: impl FnOnce(&mut Loads, &mut Land) -> Result<()>,
) -> Result<()> {
    let created = land.begin_commit();
    let mut result = load_now(loads, land, &created);
    land.repair();
    land.view.live.set_streaming(true);
    result = result.and(stream(loads, land));
    land.repair();
    while let Some((key, error)) = land.broken.pop() {
        unload_now(loads, land, key);
        land.repair();
        result = result.and(Err(error));
    }
    land.view.live.set_streaming(false);
    for event in land.end_commit(|key| loads.state(key) == RegionState::Loading) {
        loads.emit(event);
    }
    result
}

/// Loads regions in parallel and installs them. Returns the first error, after trying them all.
pub(super) fn load_now(loads: &mut Loads, land: &mut Land, keys: &[RegionKey]) -> Result<()> {
    let (mut begun, mut result) = (Vec::new(), Ok(()));
    for &key in keys {
        if is_broken_but_pinned(loads, land, key) {
            let message = format!("{key} can't be loaded again until a commit finds no pin on it");
            result = Err(Error::new(ErrorKind::NotLoaded, message));
        } else if loads.state(key).is_resident() {
            loads.request_load(key);
        } else {
            begun.push(land.begin_load(key));
        }
    }
    let loaded = parallel::map(&begun, |load| at_once(load.run(None, &UNMETERED)));
    let adopted = begun.iter().zip(loaded).map(|(load, made)| loads.adopt(load.key, land, made?));
    adopted.fold(result, Result::and)
}

/// Loads and unloads regions as a recording says, in its order.
pub(super) fn replay(loads: &mut Loads, land: &mut Land, inputs: &[StreamInput]) -> Result<()> {
    for &input in inputs {
        match input {
            StreamInput::Region(key) if land.view.catalog().contains(key) => {
                load_now(loads, land, &[key])?
            }
            StreamInput::Unloaded(key) => unload_now(loads, land, key),
            _ => {}
        }
    }
    Ok(())
}

/// Whether a region has been dropped after an error, and only a pin still holds its slot.
pub(super) fn is_broken_but_pinned(loads: &Loads, land: &Land, key: RegionKey) -> bool {
    loads.state(key).is_resident() && !land.residents.contains(key)
}

fn unload_now(loads: &mut Loads, land: &mut Land, key: RegionKey) {
    loads.request_unload(key);
    loads.unload_requested(land);
}
