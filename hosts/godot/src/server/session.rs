//! A world, with what the addon keeps beside it, and how one is started, saved and restored.

use std::collections::BTreeMap;

use godot::prelude::*;
use wayworld::bridge::{Provider, Reader};
use wayworld::crowd::{AgentId, CrowdSettings};
use wayworld::pack::Pack;
use wayworld::search::{Path, Route, Search};
use wayworld::world::{Save, WorldBuilder};
use wayworld::{Result, World};

use super::pilot::Pilots;
use super::pixel_speed::PixelSpeed;
use super::slots;
use super::walkers::Names;
use crate::convert::{field, invalid, store_of};

/// The name of the addon's part of a save.
const ATTACHMENT: &str = "godot";

#[derive(Clone)]
pub(super) struct Options {
    pub(super) pack: Pack,
    pub(super) threads: usize,
    level_id: String,
    ticks_per_second: u32,
    is_streamed: bool,
    slots: Vec<Provider>,
}

impl Options {
    pub(super) fn new(fields: &VarDictionary) -> Result<Self> {
        Ok(Self {
            pack: Pack::open(store_of(&field(fields, "files")?)?)?,
            threads: field::<u32>(fields, "threads")? as usize,
            level_id: field(fields, "level_id")?,
            ticks_per_second: field(fields, "ticks_per_second")?,
            is_streamed: field(fields, "is_streamed")?,
            slots: slots::providers(&field(fields, "slots")?)?,
        })
    }

    fn builder(&self) -> WorldBuilder {
        let mut builder = World::builder(self.pack.clone())
            .with_crowd(CrowdSettings::default().with_ticks_per_second(self.ticks_per_second));
        if !self.is_streamed {
            builder = builder.with_all_loaded();
        }
        if !self.level_id.is_empty() {
            builder = builder.with_level_id(&self.level_id);
        }
        self.slots.iter().cloned().fold(builder, WorldBuilder::with_slots)
    }
}

pub(super) struct Session {
    pub(super) world: World,
    pub(super) options: Options,
    pub(super) names: Names,
    pub(super) pilots: Pilots,
    /// The nodes that agents follow and that are no agents themselves, by instance id.
    pub(super) followed: BTreeMap<u64, super::scene_node::SceneNode>,
    /// The speeds of agents on a 2D level, by handle.
    pub(super) pixel_speeds: BTreeMap<i64, PixelSpeed>,
    pub(super) reader: Reader,
    /// The time since the last tick, in ticks.
    pub(super) fraction: f64,
    pub(super) search: Search,
    pub(super) path: Path,
    pub(super) route: Route,
}

impl Session {
    pub(super) fn start(options: Options) -> Result<Self> {
        let world = options.builder().build()?;
        let names = Names::new(&world);
        Self::new(world, options, names)
    }

    pub(super) fn restore(options: Options, save: &Save) -> Result<Self> {
        let names = save.attachment(ATTACHMENT).and_then(|json| serde_json::from_str(json).ok());
        let names = names.ok_or_else(|| invalid("the save was not made by the Godot addon"))?;
        let mut world = options.builder().restore(save)?;
        // Entities are instance ids, which mean nothing in another run. Followers name them again.
        world.clear_entities();
        Self::new(world, options, names)
    }

    fn new(mut world: World, options: Options, mut names: Names) -> Result<Self> {
        names.prepare_bodies(&mut world, !options.is_streamed)?;
        Ok(Self {
            reader: world.reader(),
            world,
            options,
            names,
            pilots: Pilots::default(),
            followed: BTreeMap::new(),
            pixel_speeds: BTreeMap::new(),
            fraction: 0.0,
            search: Search::default(),
            path: Path::default(),
            route: Route::default(),
        })
    }

    pub(super) fn save(&mut self) -> Result<Save> {
        let names = serde_json::to_string(&self.names).map_err(|it| invalid(it.to_string()))?;
        Ok(self.world.save()?.with_attachment(ATTACHMENT, names))
    }

    /// Moves everything to another bake of the level, as a save would on a patched one.
    pub(super) fn carry_over(&mut self, options: Options) -> Result<()> {
        let next = Self::restore(options, &self.save()?)?;
        let pilots = std::mem::take(&mut self.pilots);
        *self = Self { pilots, fraction: self.fraction, ..next };
        Ok(())
    }
}

pub(super) fn agent_id(handle: i64) -> AgentId {
    AgentId::from_bits(handle.cast_unsigned())
}
