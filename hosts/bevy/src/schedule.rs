//! The sets that the plugin's systems run in, and the systems that keep the world's time.

use bevy_ecs::prelude::*;

use crate::Wayworld;

/// The plugin's systems, in the order in which they run. The first three run only in those fixed
/// steps that have a tick.
///
/// When a world is inserted, the plugin moves Bevy's fixed rate to the nearest multiple of the
/// world's. By default 64 Hz becomes 60, with a tick in every third step. A world of 32 ticks a
/// second would leave it at 64. To pause, pause `Time<Virtual>` or put a run condition on `Tick`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WayworldSystems {
    /// In `FixedUpdate`: components that have been added, changed or removed reach the world.
    Apply,
    /// In `FixedUpdate`: the world ticks.
    Tick,
    /// In `FixedUpdate`: transforms, states, chunks and props follow, and messages are written.
    Publish,
    /// After the fixed loop and before `Update`: agents are put between two ticks, and
    /// [`Slots`](crate::Slots) is brought up to date.
    Interpolate,
    /// In `PostUpdate`, once transforms have propagated: chunks are [`Seen`](crate::Seen) or not.
    Cull,
}

pub(crate) fn is_due(wayworld: Option<Res<Wayworld>>) -> bool {
    wayworld.is_some_and(|wayworld| wayworld.clock.is_due())
}

pub(crate) fn has_ticked(wayworld: Option<Res<Wayworld>>) -> bool {
    wayworld.is_some_and(|wayworld| wayworld.clock.has_ticked())
}

pub(crate) fn advance(If(mut wayworld): If<ResMut<Wayworld>>) {
    wayworld.bypass_change_detection().clock.note_step();
}

pub(crate) fn tick(If(mut wayworld): If<ResMut<Wayworld>>) {
    wayworld.world.tick();
    wayworld.clock.note_tick();
}
