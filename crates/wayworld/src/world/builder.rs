//! Sets a world up.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cast::Cast;
use super::land::Land;
use super::panel::Panel;
use super::save::Inputs;
use super::sight::Sight;
use super::{Recording, World, net, watchers};
use crate::base::space::Mark;
use crate::crowd::{Crowd, CrowdSettings, Strategy};
use crate::interface::bridge::Provider;
use crate::level::terrain::Terrain;
use crate::navigation::bake::BakeSettings;
use crate::navigation::pack::Pack;
use crate::navigation::search::Profile;
use crate::scenery::props::Props;
use crate::scenery::scatter::{Recipe, Scatter};
use crate::stream::{Interest, InterestSettings};
use crate::visibility::SightSettings;
use crate::{Navigator, NavigatorSettings, Result};

/// Whether a world decides what happens, or follows one that does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// It decides, whether for clients or for a single player.
    #[default]
    Server,
    /// It follows a server's [deltas](super::Delta), and predicts its own agent's walk.
    Client,
}

/// The settings that decide the course of a run. A save holds them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rules {
    pub role: Role,
    pub crowd: CrowdSettings,
    /// Each at the index of its id.
    pub profiles: Vec<Profile>,
    pub scatter: Option<(Recipe, u64)>,
    pub landmark_budget: u64,
    pub outline_budget: u64,
    /// What its handles carry.
    pub mark: u32,
}

#[derive(Clone)]
enum Level {
    Packed(Pack),
    Generated(Arc<dyn Terrain>, BakeSettings),
}

/// Builds, restores or replays a [`World`].
///
/// The role, crowd, profile and scatter decide the course of a run, so a save or a recording brings
/// its own. The other settings suit the machine, and are always the builder's.
#[derive(Clone)]
pub struct WorldBuilder {
    level: Level,
    role: Role,
    crowd: Option<CrowdSettings>,
    navigator: NavigatorSettings,
    scatter: Option<(Recipe, u64)>,
    /// `None` for the role's preset, and `Some(None)` to keep everything loaded.
    interest: Option<Option<InterestSettings>>,
    sight: SightSettings,
    providers: Vec<Provider>,
    heartbeat: u64,
    recording: Option<String>,
    mark: Option<u32>,
}

impl World {
    /// Starts to set up a world whose regions and voxels come from a pack.
    pub fn builder(pack: Pack) -> WorldBuilder {
        WorldBuilder::new(Level::Packed(pack))
    }

    /// The same for a level, which may be endless, whose regions are baked as they are needed.
    pub fn builder_for(level: impl Terrain + 'static, settings: &BakeSettings) -> WorldBuilder {
        WorldBuilder::new(Level::Generated(Arc::new(level), settings.clone()))
    }
}

impl WorldBuilder {
    fn new(level: Level) -> Self {
        let (role, crowd, scatter, interest, sight, providers, heartbeat, recording) =
            Default::default();
        Self {
            level,
            role,
            crowd,
            navigator: NavigatorSettings::default(),
            scatter,
            interest,
            sight,
            providers,
            heartbeat,
            recording,
            mark: None,
        }
    }

    /// Sets the role, which also picks the presets of interest and occupancy. The default is a server.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Sets how agents behave, and how many ticks make a second.
    #[must_use]
    pub fn with_crowd(self, crowd: CrowdSettings) -> Self {
        Self { crowd: Some(crowd), ..self }
    }

    /// Sets the default profile, and how regions are loaded.
    #[must_use]
    pub fn with_navigator(self, navigator: NavigatorSettings) -> Self {
        Self { navigator, ..self }
    }

    /// Has props grow from a recipe and a seed.
    #[must_use]
    pub fn with_scatter(self, recipe: Recipe, seed: u64) -> Self {
        Self { scatter: Some((recipe, seed)), ..self }
    }

    /// Sets which regions are kept in memory.
    #[must_use]
    pub fn with_interest(self, interest: InterestSettings) -> Self {
        Self { interest: Some(Some(interest)), ..self }
    }

    /// Loads every region at the start, and keeps it.
    #[must_use]
    pub fn with_all_loaded(self) -> Self {
        Self { interest: Some(None), ..self }
    }

    /// Sets how voxel chunks are loaded for cameras.
    #[must_use]
    pub fn with_sight(self, sight: SightSettings) -> Self {
        Self { sight, ..self }
    }

    /// Adds slots of the game's own to the bridge.
    #[must_use]
    pub fn with_slots(mut self, provider: Provider) -> Self {
        self.providers.push(provider);
        self
    }

    /// Sets the bridge's [heartbeat](crate::bridge::Bridge::with_heartbeat).
    #[must_use]
    pub fn with_heartbeat(self, ticks: u64) -> Self {
        Self { heartbeat: ticks, ..self }
    }

    /// Records the run from its first tick, under a label of the game's own, such as the level's name.
    #[must_use]
    pub fn with_recording(self, label: impl Into<String>) -> Self {
        Self { recording: Some(label.into()), ..self }
    }

    /// Sets the number by which the world tells its handles from those of others; with 0 it takes
    /// any. The default is a random one, which is all that differs between the saves of equal runs.
    #[must_use]
    pub fn with_mark(self, mark: u32) -> Self {
        Self { mark: Some(mark), ..self }
    }

    /// Makes a new world. It reads no region unless all are to be loaded.
    ///
    /// # Errors
    /// A setting is out of range or doesn't suit the level, or the level can't be read.
    pub fn build(self) -> Result<World> {
        let strategy =
            if self.role == Role::Client { Strategy::Rebuild } else { Strategy::Incremental };
        let rules = Rules {
            role: self.role,
            crowd: self
                .crowd
                .clone()
                .unwrap_or_else(|| CrowdSettings::default().with_strategy(strategy)),
            profiles: vec![self.navigator.profile.clone()],
            scatter: self.scatter.clone(),
            landmark_budget: self.navigator.landmark_budget,
            outline_budget: self.navigator.outline_budget,
            mark: self.mark.unwrap_or_else(|| Mark::fresh().0),
        };
        let mut world = self.assemble(rules)?;
        world.block_routes()?;
        self.finish(world)
    }

    /// A world with nothing loaded and nothing in it.
    pub(super) fn assemble(&self, rules: Rules) -> Result<World> {
        let mut settings = (self.navigator.clone())
            .with_profile(rules.profiles.first().cloned().unwrap_or_default())
            .with_landmark_budget(rules.landmark_budget)
            .with_outline_budget(rules.outline_budget);
        let mark = *settings.mark.insert(Mark(rules.mark));
        if !cfg!(feature = "threads") {
            // Nobody else would carry the loads out.
            settings.streaming.lockstep.get_or_insert(1);
        }
        let mut navigator = match &self.level {
            Level::Packed(pack) => Navigator::open(pack.clone(), &settings)?,
            Level::Generated(level, bake) => {
                Navigator::generate(Arc::clone(level), bake, &settings)?
            }
        };
        rules.profiles.iter().try_for_each(|profile| navigator.add_profile(profile).map(drop))?;
        let (info, land) = (navigator.terrain().info(), Land::new(&navigator)?);
        let scatter = rules
            .scatter
            .as_ref()
            .map(|(recipe, seed)| Scatter::on_grid(recipe, info, navigator.grid(), *seed));
        let preset = if rules.role == Role::Client {
            InterestSettings::client()
        } else {
            InterestSettings::server()
        };
        let interest = self.interest.clone().unwrap_or(Some(preset));
        Ok(World {
            tick: 0,
            interest: interest
                .map(|settings| (Interest::new(&navigator, settings.clone()), settings)),
            crowd: Crowd::marked(&navigator, rules.crowd.clone(), mark),
            sight: Sight::new(&navigator, &self.sight, settings.streaming.has_threads())?,
            watchers: watchers::Watchers::default(),
            props: scatter.transpose()?.map(Props::new),
            cast: Cast::new(mark),
            panel: Panel::new(&self.providers, self.heartbeat)?,
            client: net::Client::new(&land.declared),
            inputs: Inputs::default(),
            recording: None,
            events: Vec::new(),
            pending: Vec::new(),
            rules,
            navigator,
            land,
        })
    }

    /// Loads what is to stay loaded, and begins the recording.
    pub(super) fn finish(self, mut world: World) -> Result<World> {
        if world.interest.is_none() {
            world.navigator.load_all()?;
            world.note_regions(false);
        }
        if let Some(label) = self.recording {
            world.recording = Some(Recording::new(label, world.capture()?, self.sight));
        }
        Ok(world)
    }
}

impl fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldBuilder").field("role", &self.role).finish_non_exhaustive()
    }
}
