//! Builds and restores worlds.

use std::collections::BTreeMap;
use std::sync::Arc;

use wayworld::World;
use wayworld::bake::Body;
use wayworld::bridge::{BLOCK_SLOTS, Provider, SlotType};
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::search::Profile;
use wayworld::terrain::Terrain;
use wayworld::world::WorldBuilder;

use super::body::WwBody;
use super::files::Files;
use super::level::{Level, WwLevel};
use super::recipe::WwRecipe;
use super::settings::WwWorldSettings;
use crate::boundary::*;
use crate::bridge::value::WwSlotType;
use crate::routes::profile::{WwCost, WwProfile, profile_of};
use crate::world::{Running, Workers, WwWorld, saves};

/// Sets worlds up. It can build any number.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBuilder {
    pub handle: u64,
}
handle!(WwBuilder, Builder);

pub(crate) struct Builder {
    terrain: Arc<dyn Terrain>,
    pack: Option<Pack>,
    files: Option<Files>,
    level_id: Option<String>,
    settings: WwWorldSettings,
    bodies: Vec<Body>,
    profile: Profile,
    scatter: Option<(Recipe, u64)>,
    /// By namespace.
    slots: BTreeMap<String, Vec<(u32, String, SlotType)>>,
}

impl Builder {
    fn start(
        &self,
        stamp: Stamp,
        make: impl FnOnce(WorldBuilder) -> wayworld::Result<World>,
    ) -> Result<Running> {
        let bake = self.settings.bake(self.terrain.info(), &self.bodies)?;
        let builder = match &self.pack {
            Some(pack) => World::builder(pack.clone()),
            None => World::builder_for(Arc::clone(&self.terrain), &bake),
        };
        let mut builder = self.settings.apply(builder, self.profile.clone())?;
        if let Some(id) = &self.level_id {
            builder = builder.with_level_id(id);
        }
        if let Some((recipe, seed)) = &self.scatter {
            builder = builder.with_scatter(recipe.clone(), *seed);
        }
        let builder = self.providers().fold(builder, WorldBuilder::with_slots);
        let workers = self.workers()?;
        let world = workers.run(|| make(builder));
        self.files.iter().for_each(Files::forget_failures);
        Running::new(world?, stamp, self.files.clone(), workers)
    }

    fn workers(&self) -> Result<Workers> {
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
            let (pack, files) = match level {
                Level::Packed(pack, supplier) => {
                    (Some(pack.clone()), supplier.as_ref().map(|supplier| supplier.0.clone()))
                }
                _ => (None, None),
            };
            let (terrain, (level_id, bodies, profile, scatter, slots)) =
                (level.terrain(), Default::default());
            Ok(Builder {
                terrain,
                pack,
                files,
                level_id,
                settings,
                bodies,
                profile,
                scatter,
                slots,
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
        let bodies = [&builder.bodies[..], &[sized(body)?.named(text(name)?)]].concat();
        let info = builder.terrain.info();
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
        builder.profile = profile_of(sized(profile)?, slice(costs, costs_count)?);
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
        builder.scatter = Some((recipe.object()?.read(|recipe| Ok(recipe.clone()))?, seed));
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

/// Makes a new world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_build(builder: WwBuilder, world: *mut WwWorld) -> WwStatus {
    WwWorld::create(world, || {
        builder.object()?.read(|builder| builder.start(Stamp::fresh(), WorldBuilder::build))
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
        let running = builder
            .object()?
            .read(|builder| builder.start(stamp, |builder| builder.restore(&save)))?;
        Ok(Running { note, ..running })
    })
}

/// Bakes the whole level into a pack in a folder.
#[cfg(not(target_family = "wasm"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_builder_write_pack(
    builder: WwBuilder,
    folder: *const c_char,
) -> WwStatus {
    builder.read(|builder| {
        if builder.pack.is_some() {
            return Err(invalid("this level is a pack already"));
        }
        let settings = builder.settings.bake(builder.terrain.info(), &builder.bodies)?;
        let bake = wayworld::pipeline::Bake::new(&*builder.terrain, &settings);
        let bake = builder.level_id.iter().fold(bake, |bake, id| bake.with_level_id(id));
        let folder = wayworld::store::Folder::new(text(folder)?);
        Ok(builder.workers()?.run(|| bake.write(&folder).map(drop))?)
    })
}
