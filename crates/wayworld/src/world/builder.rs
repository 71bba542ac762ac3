//! Sets a world up.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::actors::Actors;
use super::chunk_source::ChunkSource;
use super::level_hash::{LevelHasher, LevelSource};
use super::net::Client;
use super::panel::Panel;
use super::recording::{Recorder, RunHeader, TickLog};
use super::rules::{RunRules, SeededRecipe};
use super::runtime::History;
use super::save::RELEASE;
use super::sight::Sight;
use super::watchers::Watchers;
use super::{Role, World};
use crate::base::setters::setters;
use crate::base::space::Mark;
use crate::crowd::{Crowd, CrowdSettings, Strategy};
use crate::interface::bridge::Provider;
use crate::interface::character::Characters;
use crate::level::terrain::{Area, Extent, Terrain};
use crate::navigation::bake::{BakeSettings, Layout};
use crate::navigation::pack::Pack;
use crate::scenery::props::Props;
use crate::scenery::scatter::Recipe;
use crate::stream::{InterestSettings, StreamSettings};
use crate::visibility::SightSettings;
use crate::{Navigator, NavigatorSettings, Result};

/// The most columns of cells that an unpacked level may have, to be loaded whole by default. That
/// covers a heightmap of 1025×1025.
const MAX_COLUMNS_LOADED_WHOLE: f64 = 1.1e6;

/// Which regions a world keeps in memory.
#[derive(Clone)]
enum Loading {
    /// All regions of a small unpacked level. Any other level streams, by the role's preset.
    Default,
    ByInterest(InterestSettings),
    Everything,
}

/// Begins to record a world. It is a closure so that a program that records nothing links neither
/// the capture of a world nor its serializers.
type StartRecorder = Arc<dyn Fn(&mut World, &SightSettings) -> Result<Recorder> + Send + Sync>;

fn starter(
    label: String,
    open: impl Fn(RunHeader) -> Result<Recorder> + Send + Sync + 'static,
) -> StartRecorder {
    Arc::new(move |world, sight| {
        let (release, label, sight) = (RELEASE.into(), label.clone(), sight.clone());
        open(RunHeader { release, label, sight, start: world.capture()? })
    })
}

/// Builds, restores or replays a [`World`].
///
/// A save or a recording brings its own role, crowd settings, profiles, scatter, combat setting,
/// and landmark and outline budgets, because those decide the course of a run. The level, loading,
/// interest, sight and the game's slots always come from the builder.
#[derive(Clone)]
pub struct WorldBuilder {
    pub(super) level: LevelSource,
    level_id: Option<String>,
    role: Role,
    crowd: Option<CrowdSettings>,
    navigator: NavigatorSettings,
    pub(super) scatter: Option<SeededRecipe>,
    has_own_combat: bool,
    loading: Loading,
    sight: SightSettings,
    has_served_chunks: bool,
    providers: Vec<Provider>,
    heartbeat: u64,
    recording: Option<StartRecorder>,
    mark: Option<u32>,
}

impl World {
    /// Starts to set up a world whose regions and voxels come from a pack.
    pub fn builder(pack: Pack) -> WorldBuilder {
        WorldBuilder::new(LevelSource::Packed(pack))
    }

    /// Starts to set up a world whose regions are baked from a level as they load. The level may be
    /// endless.
    ///
    /// By default a level of up to about a million cells, which is 200×200 m of a mesh, is loaded
    /// whole. A larger one streams.
    pub fn builder_for(level: impl Terrain + 'static, settings: &BakeSettings) -> WorldBuilder {
        WorldBuilder::new(LevelSource::Unpacked(Arc::new(level), settings.clone()))
    }
}

impl WorldBuilder {
    fn new(level: LevelSource) -> Self {
        Self {
            level,
            level_id: None,
            role: Role::Server,
            crowd: None,
            navigator: NavigatorSettings::default(),
            scatter: None,
            has_own_combat: false,
            loading: Loading::Default,
            sight: SightSettings::default(),
            has_served_chunks: false,
            providers: Vec::new(),
            heartbeat: 0,
            recording: None,
            mark: None,
        }
    }

    setters! {
        /// Sets the id by which a save knows this level in all its versions. The default is the
        /// [level's own](crate::terrain::TerrainInfo::id), which for a file is its name.
        with_level_id(id: impl Into<String>) => level_id = Some(id.into());
        /// Sets the role, which also picks the presets of interest and occupancy. The default is a
        /// server.
        with_role(role: Role);
        /// Sets how agents behave, and how many ticks make a second.
        with_crowd(crowd: CrowdSettings) => crowd = Some(crowd);
        /// Sets the default profile, and how regions are loaded.
        with_navigator(navigator: NavigatorSettings);
        /// Scatters props over the level, by a recipe and a seed.
        with_scatter(recipe: Recipe, seed: u64) => scatter = Some(SeededRecipe { recipe, seed });
        /// Leaves [`act`](Characters::act) out of the tick, for a game with combat of its own:
        /// nobody attacks by itself, cooldowns stand still and vitals don't recover. Alerts are
        /// still raised.
        with_own_combat() => has_own_combat = true;
        /// Streams the level, however small, and sets which regions are kept in memory.
        with_interest(interest: InterestSettings) => loading = Loading::ByInterest(interest);
        /// Loads every region at the start, and keeps it. Without this, a pack or a large level
        /// starts with nothing loaded, and streams around the watchers and agents.
        with_all_loaded() => loading = Loading::Everything;
        /// Sets how voxel chunks are loaded for cameras.
        with_sight(sight: SightSettings);
        /// Has the game supply the chunks and tiles that cameras need, as from its own server: it
        /// [takes the world's orders](World::drain_chunk_orders) and
        /// [answers](World::receive_chunk). Navigation and props still read the level.
        with_served_chunks() => has_served_chunks = true;
        /// Sets the bridge's [heartbeat](crate::bridge::Bridge::with_heartbeat).
        with_heartbeat(ticks: u64) => heartbeat = ticks;
        /// Records the run in memory from its first tick, under a label of the game's own, such as
        /// the level's name.
        with_recording(label: impl Into<String>)
            => recording = Some(starter(label.into(), |run| Ok(Recorder::to_memory(run))));
        /// Sets the number by which the world tells its own handles from those of other worlds.
        /// With 0 it accepts any. The default is random, and a save keeps it, so set one if the
        /// saves of equal runs must be equal byte for byte.
        ///
        /// The mark is no part of an id's value or of a hash. An id that comes from `from_bits` or
        /// serde has none, and any world takes it for its own.
        with_mark(mark: u32) => mark = Some(mark);
        /// Records the run to a file instead, which each tick adds to. The run takes no memory, and
        /// after a crash the file holds every tick that had ended.
        #[cfg(feature = "folder")]
        with_recording_to(label: impl Into<String>, path: impl Into<std::path::PathBuf>)
            => recording = {
                let path = path.into();
                Some(starter(label.into(), move |run| Recorder::to_file(&run, path.clone())))
            };
    }

    /// Adds slots of the game's own to the bridge.
    #[must_use]
    pub fn with_slots(mut self, provider: Provider) -> Self {
        self.providers.push(provider);
        self
    }

    /// Makes a new world. It reads no region unless all are to be loaded.
    ///
    /// # Errors
    /// A setting is out of range or doesn't suit the level, or the level can't be read.
    pub fn build(self) -> Result<World> {
        let strategy =
            if self.role == Role::Client { Strategy::Rebuild } else { Strategy::Incremental };
        let rules = RunRules {
            role: self.role,
            crowd: self.crowd.clone().unwrap_or(CrowdSettings::default().with_strategy(strategy)),
            profiles: vec![self.navigator.profile.clone()],
            scatter: self.scatter.clone(),
            landmark_budget: self.navigator.landmark_budget,
            outline_budget: self.navigator.outline_budget,
            tables_ahead: self.navigator.tables_ahead,
            mark: self.mark.unwrap_or_else(|| Mark::fresh().0),
            has_own_combat: self.has_own_combat,
        };
        let mut world = self.assemble(rules, LevelHasher::new(&self.level)?)?;
        world.prepare_commit()?;
        world.navigator.start_journal();
        self.finish(world)
    }

    pub(super) fn level_id<'a>(&'a self, layout: &'a Layout) -> Option<&'a str> {
        self.level_id.as_deref().or(layout.terrain.id())
    }

    fn is_level_small(&self, layout: &Layout) -> bool {
        let LevelSource::Unpacked(level, _) = &self.level else { return false };
        let Extent::Areas(areas) = level.extent() else { return false };
        let cells_per_voxel = layout.terrain.voxel_size() / layout.grid.cell;
        let columns = |area: Area| {
            let side = |axis: usize| f64::from(area.max[axis]) - f64::from(area.min[axis]) + 1.0;
            side(0) * side(1) * cells_per_voxel * cells_per_voxel
        };
        // An empty level may later be given land of any size, so it streams.
        let Some(bounds) = areas.iter().copied().reduce(Area::union) else { return false };
        // Areas may overlap, or lie far apart.
        columns(bounds).min(areas.into_iter().map(columns).sum()) <= MAX_COLUMNS_LOADED_WHOLE
    }

    /// A world with nothing loaded, nothing in it, and only the first of the rules' profiles.
    pub(super) fn assemble(&self, mut rules: RunRules, level_hasher: LevelHasher) -> Result<World> {
        rules.profiles.resize_with(1, Default::default);
        let mut settings = (self.navigator.clone())
            .with_profile(rules.profiles[0].clone())
            .with_landmark_budget(rules.landmark_budget)
            .with_outline_budget(rules.outline_budget);
        settings.tables_ahead = rules.tables_ahead;
        let mark = *settings.mark.insert(Mark(rules.mark));
        if !cfg!(feature = "threads") {
            // Without loader threads, the tick has to carry the loads out.
            settings.streaming.load_budget.get_or_insert(StreamSettings::LOAD_BUDGET);
        }
        let navigator = match &self.level {
            LevelSource::Packed(pack) => Navigator::open(pack.clone(), &settings)?,
            LevelSource::Unpacked(level, bake) => {
                Navigator::generate(Arc::clone(level), bake, &settings)?
            }
        };
        let scatter = rules.scatter.as_ref().map(|scatter| scatter.on(&navigator.layout));
        let props = scatter.transpose()?.map(Props::new);
        let interest = match (&self.loading, rules.role) {
            (Loading::Default, _) if self.is_level_small(&navigator.layout) => None,
            (Loading::Default, Role::Client) => Some(InterestSettings::client()),
            (Loading::Default, Role::Server) => Some(InterestSettings::server()),
            (Loading::ByInterest(settings), _) => Some(settings.clone()),
            (Loading::Everything, _) => None,
        };
        let has_threads = settings.streaming.has_threads();
        let chunks =
            ChunkSource::new(navigator.edited_terrain(), has_threads, self.has_served_chunks);
        let history = History {
            level_id: self.level_id(&navigator.layout).map(str::to_owned),
            level_hasher,
            level_regions: navigator.regions().collect(),
            visited_regions: BTreeSet::new(),
            adjustments: Vec::new(),
        };
        Ok(World {
            tick: 0,
            crowd: Crowd::marked(&navigator, rules.crowd.clone(), mark),
            sight: Sight::new(&navigator, &self.sight, props, chunks)?,
            watchers: Watchers::new(&navigator, interest),
            actors: Actors::new(Characters::default(), mark),
            panel: Panel::new(&self.providers, self.heartbeat)?,
            client: Client::new(&navigator),
            history,
            log: TickLog::default(),
            recorder: None,
            events: Vec::new(),
            pending: Vec::new(),
            land_changes: Vec::new(),
            pending_land_changes: Vec::new(),
            rules,
            navigator,
        })
    }

    /// Loads what is to stay loaded, and begins the recording.
    pub(super) fn finish(self, mut world: World) -> Result<World> {
        if world.watchers.interest.is_none() {
            world.navigator.load_all()?;
            world.pass_on_region_events(false);
        }
        world.recorder = self.recording.map(|start| start(&mut world, &self.sight)).transpose()?;
        Ok(world)
    }
}

impl fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldBuilder").field("role", &self.role).finish_non_exhaustive()
    }
}
