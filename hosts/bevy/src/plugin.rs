//! The plugin, and the order of its systems.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;

use crate::components::Departures;
use crate::schedule::{self, WayworldSystems};
use crate::{AgentMessage, CharacterMessage, Failure, GroundFound, ProposalMessage};
use crate::{UiCommand, WorldMessage};
use crate::{bridge, client, culling, messages, origin, parts, poses, save, scenery};

/// Runs the [`Wayworld`](crate::Wayworld) resource whenever there is one, and keeps it in step
/// with entities. It needs Bevy's `TimePlugin` and `TransformPlugin`.
#[derive(Clone, Debug, Default)]
pub struct WayworldPlugin {
    scenery: scenery::Wanted,
}

impl WayworldPlugin {
    /// Sets whether chunks are meshed and get entities. They do by default.
    #[must_use]
    pub fn with_chunk_entities(mut self, chunks: bool) -> Self {
        self.scenery.chunks = chunks;
        self
    }

    /// Sets whether props get entities. They do by default.
    #[must_use]
    pub fn with_prop_entities(mut self, props: bool) -> Self {
        self.scenery.props = props;
        self
    }
}

impl Plugin for WayworldPlugin {
    fn build(&self, app: &mut App) {
        use WayworldSystems::{Apply, Cull, Interpolate, Publish, Tick};
        let publish = (
            client::publish,
            poses::publish,
            parts::publish_vitals,
            scenery::publish,
            messages::publish,
        );
        app.insert_resource(self.scenery)
            .init_resource::<Departures>()
            .init_resource::<save::Run>()
            .add_message::<AgentMessage>()
            .add_message::<CharacterMessage>()
            .add_message::<Failure>()
            .add_message::<GroundFound>()
            .add_message::<ProposalMessage>()
            .add_message::<UiCommand>()
            .add_message::<WorldMessage>()
            .configure_sets(
                FixedUpdate,
                (
                    Apply.run_if(schedule::is_due),
                    Tick.run_if(schedule::is_due),
                    Publish.run_if(schedule::has_ticked),
                )
                    .chain(),
            )
            .configure_sets(
                RunFixedMainLoop,
                Interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .configure_sets(PostUpdate, Cull.after(TransformSystems::Propagate))
            .add_systems(PreUpdate, save::install)
            .add_systems(FixedFirst, (save::install, schedule::advance).chain())
            .add_systems(
                FixedUpdate,
                (
                    // Runs in every fixed step, since a message would expire between two ticks.
                    bridge::send.after(Apply).before(Tick),
                    parts::apply.in_set(Apply),
                    schedule::tick.in_set(Tick),
                    publish.chain().in_set(Publish),
                ),
            )
            .add_systems(
                RunFixedMainLoop,
                (poses::interpolate, client::interpolate, bridge::update).in_set(Interpolate),
            )
            .add_systems(
                PostUpdate,
                (
                    origin::follow.run_if(origin::has_moved).before(TransformSystems::Propagate),
                    (culling::follow_light, culling::cull).chain().in_set(Cull),
                ),
            );
        #[cfg(feature = "render")]
        crate::render::build(app);
        #[cfg(feature = "reflect")]
        crate::reflect::register(app);
        #[cfg(feature = "mesh")]
        crate::surface::build(app);
        #[cfg(feature = "asset")]
        crate::asset::build(app);
    }

    /// Bevy's `AssetPlugin` may have been added after this one.
    #[cfg(feature = "asset")]
    fn finish(&self, app: &mut App) {
        crate::asset::build(app);
    }
}
