//! Packs and level files as assets, and the world that is built from one.

mod loader;
mod store;

use std::sync::Arc;

use bevy_app::prelude::*;
use bevy_asset::{
    AssetApp, AssetLoadFailedEvent, AssetServer, AssetTrackingSystems, Assets, Handle,
};
use bevy_ecs::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::world::{Role, Save, WorldBuilder};
use wayworld::{Error, ErrorKind, Result};

pub use self::loader::{LevelAsset, LevelLoaderSettings};
use self::loader::{LevelLoader, Source};
use crate::{Failure, Wayworld, save};

/// Has the plugin build the [`Wayworld`] from an asset, once that has loaded. Insert another to go
/// to another level.
///
/// When the asset is reloaded, the world is saved and restored on the new version, so agents, doors
/// and entities carry on. A client starts afresh instead, and must connect again. If the new
/// version can't be used, that is a [`Failure`] and the old world stays.
#[derive(Resource)]
pub struct NavLevel {
    handle: Handle<LevelAsset>,
    bake: BakeSettings,
    configure: Box<dyn Fn(WorldBuilder) -> WorldBuilder + Send + Sync>,
    save: Option<Save>,
    /// The version of the asset that was last tried.
    tried: Option<Arc<Source>>,
    has_world: bool,
}

impl NavLevel {
    /// A level with the default settings.
    pub fn new(handle: Handle<LevelAsset>) -> Self {
        let (bake, configure) = (BakeSettings::default(), Box::new(|builder| builder));
        Self { handle, bake, configure, save: None, tried: None, has_world: false }
    }

    /// Sets how a level file is baked. A pack has its own settings.
    #[must_use]
    pub fn with_bake(self, bake: BakeSettings) -> Self {
        Self { bake, ..self }
    }

    /// Sets up each world that is built, as with `WorldBuilder::with_all_loaded`.
    #[must_use]
    pub fn with_builder(
        self,
        configure: impl Fn(WorldBuilder) -> WorldBuilder + Send + Sync + 'static,
    ) -> Self {
        Self { configure: Box::new(configure), ..self }
    }

    /// Has the first world [restored](Wayworld::restore) from a save.
    #[must_use]
    pub fn with_save(self, save: Save) -> Self {
        Self { save: Some(save), ..self }
    }

    /// The asset.
    pub fn handle(&self) -> &Handle<LevelAsset> {
        &self.handle
    }
}

/// Registers the level asset. Does nothing without Bevy's `AssetPlugin`, or if already called.
pub(crate) fn build(app: &mut App) {
    let ecs = app.world();
    if ecs.contains_resource::<AssetServer>() && !ecs.contains_resource::<Assets<LevelAsset>>() {
        let loader = LevelLoader::new(app);
        let systems = (report_failures, follow).after(AssetTrackingSystems).before(save::install);
        app.init_asset::<LevelAsset>()
            .register_asset_loader(loader)
            .add_systems(PreUpdate, systems);
    }
}

fn report_failures(
    mut failed: MessageReader<AssetLoadFailedEvent<LevelAsset>>,
    mut failures: MessageWriter<Failure>,
) {
    // Bevy has already logged these errors.
    failures.write_batch(failed.read().map(|failed| Failure {
        entity: None,
        error: Error::new(ErrorKind::Invalid, failed.error.to_string()),
    }));
}

fn follow(ecs: &mut World) {
    let Some(level) = ecs.get_resource::<NavLevel>() else { return };
    let Some(asset) = ecs.resource::<Assets<LevelAsset>>().get(&level.handle) else { return };
    if level.tried.as_ref().is_some_and(|tried| Arc::ptr_eq(tried, &asset.0)) {
        return;
    }
    let (source, path) = (Arc::clone(&asset.0), level.handle.path().map(ToString::to_string));
    let builder = (level.configure)(asset.builder(&level.bake));
    ecs.resource_mut::<NavLevel>().tried = Some(source);
    match build_world(ecs, builder) {
        Ok(wayworld) => {
            let mut level = ecs.resource_mut::<NavLevel>();
            (level.has_world, level.save) = (true, None);
            ecs.insert_resource(wayworld);
        }
        Err(error) => {
            let error = error.within(path.as_deref().unwrap_or("NavLevel"));
            ecs.write_message(Failure::logged(None, error));
        }
    }
}

fn build_world(ecs: &mut World, builder: WorldBuilder) -> Result<Wayworld> {
    let is_server = ecs.get_resource::<Wayworld>().is_some_and(|it| it.role() != Role::Client);
    match ecs.resource::<NavLevel>() {
        NavLevel { has_world: true, .. } if is_server => Wayworld::restore(builder, &save(ecs)?),
        NavLevel { save: Some(save), .. } => Wayworld::restore(builder, save),
        _ => builder.build().map(Wayworld::new),
    }
}
