//! The commit step: the one place where regions come and go and tables are repaired.

use super::input::StreamInput;
use super::land::LoadedLand;
use super::load::LoadedRegion;
use crate::base::parallel;
use crate::base::space::RegionKey;
use crate::stream::{RegionState, Residency};
use crate::{Error, ErrorKind, Result};

pub(super) type RegionResidency = Residency<RegionKey, LoadedRegion>;

/// Repairs the land, lets `stream` install and evict regions, and repairs those that came.
/// Every step is carried out whatever fails, and the first error is returned.
pub(super) fn run(
    residency: &mut RegionResidency,
    land: &mut LoadedLand,
    stream: impl FnOnce(&mut RegionResidency, &mut LoadedLand) -> Result<()>,
) -> Result<()> {
    let created = land.begin_commit();
    let mut result = load_now(residency, land, &created);
    land.repair();
    land.view.live.set_streaming(true);
    result = result.and(stream(residency, land));
    land.repair();
    while let Some((key, error)) = land.pop_broken() {
        unload_now(residency, land, key);
        land.repair();
        result = result.and(Err(error));
    }
    land.view.live.set_streaming(false);
    for event in land.end_commit(|key| residency.state(key) == RegionState::Loading) {
        residency.emit(event);
    }
    result
}

/// Loads regions in parallel and installs them. Returns the first error, after trying them all.
pub(super) fn load_now(
    residency: &mut RegionResidency,
    land: &mut LoadedLand,
    keys: &[RegionKey],
) -> Result<()> {
    let (mut loads, mut result) = (Vec::new(), Ok(()));
    for &key in keys {
        if is_broken_but_pinned(residency, land, key) {
            let message = format!(
                "{key} can't be loaded again until the commit after its last pin is dropped"
            );
            result = Err(Error::new(ErrorKind::NotLoaded, message));
        } else if residency.state(key).is_resident() {
            residency.request_load(key);
        } else {
            loads.push(land.begin_load(key));
        }
    }
    let loaded = parallel::map(&loads, |load| load.run(None));
    let adopted =
        loads.iter().zip(loaded).map(|(load, loaded)| residency.adopt(load.key, land, loaded?));
    adopted.fold(result, Result::and)
}

/// Loads and unloads regions as a recording says, in its order.
pub(super) fn replay(
    residency: &mut RegionResidency,
    land: &mut LoadedLand,
    inputs: &[StreamInput],
) -> Result<()> {
    for &input in inputs {
        match input {
            StreamInput::Region(key) if land.view.catalog().contains(key) => {
                load_now(residency, land, &[key])?
            }
            StreamInput::Unloaded(key) => unload_now(residency, land, key),
            _ => {}
        }
    }
    Ok(())
}

/// Whether a region has been dropped after an error, and only a pin still holds its slot.
pub(super) fn is_broken_but_pinned(
    residency: &RegionResidency,
    land: &LoadedLand,
    key: RegionKey,
) -> bool {
    residency.state(key).is_resident() && !land.residents().contains(key)
}

fn unload_now(residency: &mut RegionResidency, land: &mut LoadedLand, key: RegionKey) {
    residency.request_unload(key);
    residency.unload_requested(land);
}
