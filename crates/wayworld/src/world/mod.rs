//! One world: streaming, routes, crowds, visibility, props, characters and the bridge in one tick.
//!
//! A [`World`] notes every call that changes it, so a run can be [saved](World::save),
//! [recorded](WorldBuilder::with_recording) and [replayed](Replay), and a client can follow it
//! through a [`Feed`].
//!
//! Each tick runs the [phases](Phase) in order. A call such as `edit` or `set_door` is in force
//! everywhere by the end of the next tick. While there is a camera, the voxel chunk under every
//! agent is held in memory too.

mod actors;
mod builder;
mod calls;
mod chunk_source;
mod document;
mod event;
mod level_hash;
mod net;
mod panel;
mod recording;
mod rules;
mod runtime;
mod save;
mod sight;
mod watch;
mod watchers;

pub use builder::WorldBuilder;
pub use event::Event;
pub use net::{Delta, Feed, Proposal, RemoteAgent};
pub use recording::{Recording, Replay, Replayed};
pub use rules::Role;
pub use runtime::{Phase, World};
pub use save::{Adjusted, Adjustment, Save};
pub use watch::{Watch, WatcherId};
