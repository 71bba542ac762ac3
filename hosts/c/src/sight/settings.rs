//! How chunks are loaded for cameras.

use wayworld::visibility::SightSettings;

use crate::boundary::*;

/// A wait that doubles with each failure. With 0 to 0 it is Wayworld's.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwBackOff {
    /// The first, in ticks or updates.
    pub first: u32,
    /// The longest.
    pub longest: u32,
}

impl WwBackOff {
    pub(crate) fn apply<T>(self, settings: T, setter: impl FnOnce(T, u32, u32) -> T) -> T {
        settings.unless_zero([self.first, self.longest], |all, [first, longest]| {
            setter(all, first, longest)
        })
    }
}

/// How a streamer loads. A number that is -1 by default leaves the choice to Wayworld.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSightSettings {
    pub size: u32,
    /// How many chunks past a camera's radius stay in memory.
    pub unload_buffer: i32,
    /// How many chunks around a camera's own are loaded, seen or not.
    pub near_shell: i32,
    /// The most unanswered requests for chunks and surface columns.
    pub chunks_in_flight: i32,
    /// The same for map tiles. With 0 there are none.
    pub tiles_in_flight: i32,
    /// After this many updates, an unanswered request has failed.
    pub timeout_updates: i32,
    /// The wait before a failed request is made again.
    pub back_off: WwBackOff,
    /// The threads on which `ww_streamer_serve` reads the level: 1 by default. WebAssembly has none.
    pub threads: u32,
    /// Without threads, how many requests that call answers.
    pub budget: i32,
}

impl Default for WwSightSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            unload_buffer: -1,
            near_shell: -1,
            chunks_in_flight: -1,
            tiles_in_flight: -1,
            timeout_updates: -1,
            back_off: WwBackOff::default(),
            threads: 1,
            budget: -1,
        }
    }
}

impl From<WwSightSettings> for SightSettings {
    fn from(raw: WwSightSettings) -> Self {
        raw.back_off
            .apply(Self::default(), Self::with_back_off_updates)
            .choose(raw.unload_buffer, Self::with_unload_buffer)
            .choose(raw.near_shell, Self::with_near_shell)
            .choose(raw.chunks_in_flight, Self::with_chunks_in_flight)
            .choose(raw.tiles_in_flight, Self::with_tiles_in_flight)
            .choose(raw.timeout_updates, Self::with_timeout_updates)
    }
}

/// Gives a `WwSightSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_sight_settings_init(defaults: *mut WwSightSettings, size: usize) {
    init(defaults, size);
}
