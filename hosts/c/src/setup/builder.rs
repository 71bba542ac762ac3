//! Builds and restores worlds.

use std::collections::BTreeMap;
use std::sync::Arc;

use wayworld::World;
use wayworld::bake::{BakeSettings, Body};
use wayworld::bridge::{BLOCK_SLOTS, Provider, SlotType};
use wayworld::character::CharacterSlots;
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::terrain::Terrain;
use wayworld::world::{Recording, WorldBuilder};

use super::body::WwBody;
use super::files::Files;
use super::level::{Level, WwLevel};
use super::settings::WwWorldSettings;
use crate::boundary::*;
use crate::bridge::value::WwSlotType;
use crate::collections::recipe::WwRecipe;
use crate::routes::profile::{Pace, WwCost, WwProfile, profile_of};
use crate::world::run::{Playing, Run};
use crate::world::{Running, Workers, WwWorld, saves};

/// Sets worlds up. It can build any number.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBuilder {
    pub handle: u64,
}
handle!(WwBuilder, Builder);

pub(crate) struct Builder {
    pub terrain: Arc<dyn Terrain>,
    pub pack: Option<Pack>,
    files: Option<Files>,
    pub level_id: Option<String>,
    settings: WwWorldSettings,
    bodies: Vec<Body>,
    profile: WwProfile,
    costs: Vec<WwCost>,
    pace: Pace,
    scatter: Option<(Recipe, u64)>,
    /// By namespace.
    slots: BTreeMap<String, Vec<(u32, String, SlotType)>>,
    character_slots: Vec<Provider>,
    /// A function, so that a module without `ww_builder_set_recording` links no recorder.
    record: Option<Box<dyn Fn(WorldBuilder) -> WorldBuilder + Send + Sync>>,
}

impl Builder {
    fn start(
        &self,
        stamp: Stamp,
        make: impl FnOnce(WorldBuilder) -> wayworld::Result<Run>,
    ) -> Result<Running> {
        let bake = self.bake_settings()?;
        let builder = match &self.pack {
            Some(pack) => World::builder(pack.clone()),
            None => World::builder_for(Arc::clone(&self.terrain), &bake),
        };
        let mut builder =
            self.settings.apply(builder, self.pace.apply(profile_of(self.profile, &self.costs)))?;
        if let Some(id) = &self.level_id {
            builder = builder.with_level_id(id);
        }
        if let Some((recipe, seed)) = &self.scatter {
            builder = builder.with_scatter(recipe.clone(), *seed);
        }
        let builder = self.record.iter().fold(builder, |builder, record| record(builder));
        let providers = self.providers().chain(self.character_slots.iter().cloned());
        let builder = providers.fold(builder, WorldBuilder::with_slots);
        let workers = self.workers()?;
        let world = workers.run(|| make(builder));
        self.files.iter().for_each(Files::forget_failures);
        Running::new(world?, stamp, self.files.clone(), workers)
    }

    pub(super) fn bake_settings(&self) -> Result<BakeSettings> {
        self.settings.bake(self.terrain.info(), &self.bodies)
    }

    pub(super) fn workers(&self) -> Result<Workers> {
        Ok(Workers::new(self.settings.threads as usize)?)
    }

    /// Each namespace claims the blocks from its least id to its greatest.
    fn providers(&self) -> impl Iterator<Item = Provider> {
        self.slots.iter().map(|(namespace, slots)| {
            let blocks = || slots.iter().map(|slot| slot.0 / BLOCK_SLOTS);
            let [first, last] = [blocks().min(), blocks().max()].map(Option::unwrap_or_default);
            let provider =
                Provider::new(namespace, first * BLOCK_SLOTS).with_blocks(last - first + 1);
            slots.iter().fold(provider, |all, (id, name, holds)| all.with_slot(*id, name, *holds))
        })
    }
}

/// A builder for a level. One that is no pack is baked a region at a time, as it is needed.
/// Optional: `settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_new(
    level: WwLevel,
    settings: *const WwWorldSettings,
    builder: *mut WwBuilder,
) -> WwStatus {
    WwBuilder::create(builder, || {
        let settings = sized_or_default(settings)?;
        level.object()?.read(|level| {
            let pack = if let Level::Packed(pack, _) = level { Some(pack.clone()) } else { None };
            Ok(Builder {
                terrain: level.terrain(),
                pack,
                files: level.files(),
                level_id: None,
                settings,
                bodies: Vec::new(),
                profile: WwProfile::default(),
                costs: Vec::new(),
                pace: Pace::default(),
                scatter: None,
                slots: BTreeMap::new(),
                character_slots: Vec::new(),
                record: None,
            })
        })
    })
}

/// Frees it. Its worlds go on.
#[unsafe(no_mangle)]
pub extern "C" fn ww_builder_destroy(builder: WwBuilder) -> WwStatus {
    builder.destroy()
}

/// Sets the id by which saves know the level in all its versions, in place of any that the level
/// has. A save with another id is refused. Packs that the builder writes store it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_set_level_id(
    builder: WwBuilder,
    id: *const c_char,
) -> WwStatus {
    builder.write(|builder| {
        builder.level_id = Some(text(id)?.into());
        Ok(())
    })
}

/// Adds a body to bake for, of 8 at most. They are numbered from 0, and the first replaces the
/// default.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_add_body(
    builder: WwBuilder,
    name: *const c_char,
    body: *const WwBody,
) -> WwStatus {
    builder.write(|builder| {
        if builder.pack.is_some() {
            return Err(invalid("a pack has the bodies that it was baked for"));
        }
        let info = builder.terrain.info();
        let bodies = [&builder.bodies[..], &[sized(body)?.for_level(text(name)?, info)]].concat();
        builder.settings.bake(info, &bodies)?.grid_for(info)?;
        builder.bodies = bodies;
        Ok(())
    })
}

/// Sets the profile of the default walker.
/// Optional: `costs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_set_profile(
    builder: WwBuilder,
    profile: *const WwProfile,
    costs: *const WwCost,
    costs_count: usize,
) -> WwStatus {
    builder.write(|builder| {
        (builder.profile, builder.costs) = (sized(profile)?, slice(costs, costs_count)?.to_vec());
        Ok(())
    })
}

/// Sets the default walker's pace. Each of `speeds` multiplies it on a kind of terrain, by 0.125 to
/// 8. With `by_cost` it is divided by the cost of any other ground.
/// Optional: `by_cost`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_set_pace(
    builder: WwBuilder,
    speeds: *const WwCost,
    speeds_count: usize,
    by_cost: bool,
) -> WwStatus {
    builder.write(|builder| {
        builder.pace = Pace { speeds: slice(speeds, speeds_count)?.to_vec(), by_cost };
        Ok(())
    })
}

/// Has props grow from a recipe and a seed.
#[unsafe(no_mangle)]
pub extern "C" fn ww_builder_set_scatter(
    builder: WwBuilder,
    recipe: WwRecipe,
    seed: u64,
) -> WwStatus {
    builder.write(|builder| {
        builder.scatter =
            Some((recipe.object()?.read(|authored| Ok(authored.recipe.clone()))?, seed));
        Ok(())
    })
}

/// Adds a slot of the game's own to the bridge, with an id from 1,024 to 65,535 and a path such as
/// "game.quest.stage". Two namespaces can't share a block of 256 ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_add_slot(
    builder: WwBuilder,
    id: u32,
    path: *const c_char,
    holds: MaybeUninit<WwSlotType>,
) -> WwStatus {
    builder.write(|builder| {
        let path = text(path)?;
        let parts = path.rsplit_once('.');
        let (namespace, name) =
            parts.ok_or_else(|| invalid(format!("the slot {path:?} has no namespace")))?;
        let slot = (id, name.into(), code(holds)?.of_slot()?);
        builder.slots.entry(namespace.into()).or_default().push(slot);
        Ok(())
    })
}

/// Adds a further block of a character's slots, as for a party: under `prefix`, from an id that is a
/// multiple of 256. `ww_world_show_character` says who is shown there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_add_character_slots(
    builder: WwBuilder,
    prefix: *const c_char,
    first_id: u32,
) -> WwStatus {
    builder.write(|builder| {
        builder.character_slots.push(CharacterSlots::provider_in(text(prefix)?, first_id));
        Ok(())
    })
}

/// Makes a new world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_build(builder: WwBuilder, world: *mut WwWorld) -> WwStatus {
    WwWorld::create(world, || {
        builder
            .object()?
            .read(|builder| builder.start(Stamp::fresh(), |builder| builder.build().map(Run::from)))
    })
}

/// Makes the world that was saved, on any version of its level. The saved world's ids are good in
/// it, and `ww_world_adjustments` lists what had to change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_restore(
    builder: WwBuilder,
    save: *const u8,
    save_count: usize,
    world: *mut WwWorld,
) -> WwStatus {
    WwWorld::create(world, || {
        let (save, stamp) = saves::open(slice(save, save_count)?)?;
        let note = save.note().to_owned();
        let running = builder.object()?.read(|builder| {
            builder.start(stamp, |builder| builder.restore(&save).map(Run::from))
        })?;
        Ok(Running { note, ..running })
    })
}

/// Has its worlds record their runs from the first tick, under a label of the game's own. A run
/// grows in memory for `ww_world_recording`, or else in the file at `path`, which can be played after
/// a crash too. WebAssembly has no files.
/// Optional: `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_set_recording(
    builder: WwBuilder,
    label: *const c_char,
    path: *const c_char,
) -> WwStatus {
    builder.write(|builder| {
        let label = text(label)?.to_owned();
        builder.record = Some(match text_if_any(path)?.map(str::to_owned) {
            None => Box::new(move |builder| builder.with_recording(&label)),
            #[cfg(target_family = "wasm")]
            Some(_) => return Err(invalid("WebAssembly has no file to record to")),
            #[cfg(not(target_family = "wasm"))]
            Some(path) => Box::new(move |builder| builder.with_recording_to(&label, &path)),
        });
        Ok(())
    })
}

/// Makes a world that plays a recording, on the very same level. It answers every query, and moves
/// on by `ww_world_replay_tick` alone. Its ids are its own: find agents by their indices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_replay(
    builder: WwBuilder,
    recording: *const u8,
    recording_count: usize,
    world: *mut WwWorld,
) -> WwStatus {
    WwWorld::create(world, || {
        let recording = Recording::from_bytes(slice(recording, recording_count)?)?;
        let (note, ticks) = (recording.label().to_owned(), recording.ticks());
        let other_release = recording.other_release().unwrap_or_default().to_owned();
        let play = |builder: WorldBuilder| {
            Ok(Run::Replayed(Box::new(Playing {
                replay: builder.replay(recording)?,
                ticks,
                other_release,
            })))
        };
        Ok(Running {
            note,
            ..builder.object()?.read(|builder| builder.start(Stamp::fresh(), play))?
        })
    })
}
