//! The statistics that the bridge doesn't carry.

use serde_json::{Value, json};
use wayworld::World;

use crate::timing::TickTimes;

pub(super) fn figures(world: &World, timing: &TickTimes) -> Value {
    let counts = world.chunks().stats();
    json!({
        "phases": timing.to_json(),
        "resident": resident_bytes(),
        "tiles": counts.tiles,
        "chunkLoads": counts.loaded,
        "chunkUnloads": counts.unloaded,
    })
}

/// The process's resident memory. Only Linux has this file, and elsewhere the page shows no figure.
fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<u64>().ok()? * 1024)
}
