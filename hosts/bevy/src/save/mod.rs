//! Saves, and the entities that come with a world.

mod capture;
mod install;
mod matching;
mod refit;
mod returning;

use bevy_ecs::prelude::*;
use wayworld::world::{Save, WorldBuilder};
use wayworld::{Error, ErrorKind, Result};

pub(crate) use capture::Run;
pub(crate) use install::install;

use crate::resource::{Manifest, no_world};
use crate::{Wayworld, parts};

/// The name of the save's attachment that lists the entities.
const ATTACHMENT: &str = "bevy";

/// Saves the world with its entities, for [`Wayworld::restore`]. Components that have changed
/// since the last tick are applied first. The save's note is left to the game.
///
/// # Errors
/// There is no world, two entities share a [`SaveKey`](crate::SaveKey), or as
/// [`wayworld::World::save`].
pub fn save(ecs: &mut World) -> Result<Save> {
    install(ecs);
    parts::apply(ecs);
    let manifest = serde_json::to_string(&capture::manifest(ecs)?)
        .map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))?;
    let save = ecs.get_resource_mut::<Wayworld>().ok_or_else(no_world)?.save()?;
    Ok(save.with_attachment(ATTACHMENT, manifest))
}

impl Wayworld {
    /// Makes the world that was [saved](fn@save). Once it has been inserted, each saved entity is
    /// back with its components of this crate, its `Transform`, `Name` and `SaveKey`. It is the
    /// game's own entity if that can be found, and otherwise a new one. The plugin despawns only
    /// what it has spawned itself; see [`NotInSave`](crate::NotInSave).
    ///
    /// On a patched level the components show what the world has made of them, and
    /// [`adjustments`](wayworld::World::adjustments) lists what had to change.
    ///
    /// In a later run of the app, an entity is found by its `SaveKey`, or else by an unchanged
    /// `Transform` or a unique `Name`. The scene's meshes are the game's to spawn, before it
    /// restores. Saved parts that the scene no longer has are dropped.
    ///
    /// # Errors
    /// As [`WorldBuilder::restore`], or the save's list of entities is damaged.
    pub fn restore(builder: WorldBuilder, save: &Save) -> Result<Self> {
        let saved = save.attachment(ATTACHMENT).map(Manifest::parse).transpose()?;
        let mut world = builder.restore(save)?;
        let mut manifest = saved.unwrap_or_else(|| {
            let watchers = world.watchers().map(|watcher| watcher.0).collect();
            Manifest { watchers, ..Manifest::of_level(&world) }
        });
        refit::refit(&mut manifest, &world);
        manifest.is_restored = true;
        manifest.watchers.iter().try_for_each(|&id| world.unwatch(id))?;
        Ok(Self::with_manifest(world, manifest))
    }
}
