//! Recordings, and worlds that play them.

use wayworld::world::Replayed;

use super::WwWorld;
use super::run::Run;
use crate::boundary::*;

/// How a tick of a replay went.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwReplayed {
    /// The world's hash is the recorded one.
    Same,
    /// It is not.
    Differs,
    /// There was no tick left.
    Ended,
}

/// How far a replay has come.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwReplayInfo {
    /// How this tick went.
    pub outcome: WwReplayed,
    /// The hash that was recorded for this tick.
    pub recorded_hash: u64,
    /// How many ticks the whole recording has.
    pub ticks: u64,
}

fn no_replay() -> Failure {
    invalid("this world plays no recording")
}

/// Its run so far, for `ww_builder_replay`, if `ww_builder_set_recording` keeps that in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_recording(world: WwWorld, recording: *mut WwBytes) -> WwStatus {
    world.query(|world, _| {
        WwBytes::give(recording, || {
            Ok(world
                .recording()
                .ok_or_else(|| invalid("this world is not recorded in memory"))?
                .to_bytes()?)
        })
    })
}

/// Plays the next tick of its recording. It waits for whatever arrived in that tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_replay_tick(
    world: WwWorld,
    info: *mut WwReplayInfo,
    size: usize,
) -> WwStatus {
    world.write(|running| {
        let Run::Replayed(playing) = &mut running.world else { return Err(no_replay()) };
        let (outcome, recorded_hash) = match running.workers.run(|| playing.replay.tick())? {
            Replayed::Same => (WwReplayed::Same, playing.replay.world().state_hash()),
            Replayed::Differs(hash) => (WwReplayed::Differs, hash),
            _ => (WwReplayed::Ended, 0),
        };
        put_sized(info, size, WwReplayInfo { outcome, recorded_hash, ticks: playing.ticks })
    })
}

/// The release that made its recording, or an empty text if that is this one. Hashes hold only
/// within one release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_other_release(
    world: WwWorld,
    release: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| {
        let Run::Replayed(playing) = &running.world else { return Err(no_replay()) };
        put_text((release, capacity, count), &playing.other_release)
    })
}
