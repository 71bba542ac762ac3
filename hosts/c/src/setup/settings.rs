//! The settings of a world.

use wayworld::NavigatorSettings;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{CrowdSettings, Strategy};
use wayworld::search::Profile;
use wayworld::stream::{InterestSettings, ObserverKind, StreamSettings};
use wayworld::terrain::TerrainInfo;
use wayworld::visibility::SightSettings;
use wayworld::world::{Role, WorldBuilder};

use crate::agents::steering::WwMovement;
use crate::boundary::*;
use crate::space::WwLattice;
use crate::world::WwRole;

/// How a world is baked, loaded and run. A number that is -1 by default leaves the choice to
/// Wayworld. One that is out of range is taken as the nearest in range, or refused by the build.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwWorldSettings {
    pub size: u32,
    /// A server by default.
    pub role: MaybeUninit<WwRole>,
    /// Square by default. A pack or a mesh has its own.
    pub lattice: MaybeUninit<WwLattice>,
    /// Threads for searches and bakes. 0, the default, is one for each core, and with 1 the caller
    /// does the work. WebAssembly has none.
    pub threads: u32,
    /// The distance between nodes in world units, or 0 for one voxel. A pack has its own.
    pub cell: f64,
    /// The memory that regions may take together, or 0 for no limit.
    pub budget_bytes: u64,
    /// Threads that load regions: 1 by default. With 0, and in WebAssembly, each tick does a
    /// slice of the loading.
    pub loader_threads: u32,
    /// If not 0, a region is taken up exactly this many ticks after its load began, so that runs
    /// don't depend on the machine.
    pub lockstep_ticks: u32,
    /// The most regions that one tick takes up.
    pub installs_per_tick: i32,
    /// Regions within this many world units of a camera are loaded.
    pub camera_radius: i32,
    /// Regions within this many world units of an agent are loaded.
    pub agent_radius: i32,
    /// How long a region that nothing wants stays in memory.
    pub unload_delay_ticks: i32,
    /// The most chunks that cameras wait for at a time.
    pub chunks_in_flight: i32,
    /// The same for map tiles. With 0 there are none.
    pub tiles_in_flight: i32,
    /// 20 by default.
    pub ticks_per_second: u32,
    /// The nodes and portals that agents' searches may visit in a tick.
    pub search_budget: i32,
    /// How long an agent may make no headway before it says that it is stuck.
    pub stuck_ticks: i32,
    /// How widely heavy traffic may spread round its routes.
    pub lane_width_cells: i32,
    /// If not 0, every slot counts as changed once in this many ticks.
    pub heartbeat_ticks: u32,
    /// Whether every region is loaded at the start, and kept.
    pub all_loaded: bool,
    /// Whether two agents that meet where there is no room may pass through each other.
    pub swapping: bool,
    /// Whether agents walk round the game's entities and statics, as they do by default.
    pub entity_avoidance: bool,
    /// Without loader threads, the work that a tick does on loads, in the units of `search_budget`.
    /// The default takes about 2 ms on a desktop. With 0, a tick finishes every load.
    pub load_budget: u32,
    /// With 1, each region's search tables are built as it loads. With 0, the first route or agent
    /// that needs them builds those of all loaded land, and waits for that. The default is 1 unless
    /// the level is a mesh or every body is wider than a cell.
    pub tables_ahead: i32,
    /// How agents move. By default those that are wider than a cell steer.
    pub movement: MaybeUninit<WwMovement>,
}

impl Default for WwWorldSettings {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            role: MaybeUninit::new(WwRole::Server),
            lattice: MaybeUninit::new(WwLattice::Square),
            threads: 0,
            cell: 0.0,
            budget_bytes: 0,
            loader_threads: 1,
            lockstep_ticks: 0,
            installs_per_tick: -1,
            camera_radius: -1,
            agent_radius: -1,
            unload_delay_ticks: -1,
            chunks_in_flight: -1,
            tiles_in_flight: -1,
            ticks_per_second: CrowdSettings::default().ticks_per_second(),
            search_budget: -1,
            stuck_ticks: -1,
            lane_width_cells: -1,
            heartbeat_ticks: 0,
            all_loaded: false,
            swapping: false,
            entity_avoidance: true,
            load_budget: StreamSettings::LOAD_BUDGET,
            tables_ahead: -1,
            movement: MaybeUninit::new(WwMovement::Auto),
        }
    }
}

impl WwWorldSettings {
    pub(super) fn bake(&self, level: &TerrainInfo, bodies: &[Body]) -> Result<BakeSettings> {
        let mut bake = BakeSettings::for_level(level);
        if !level.is_mesh() {
            bake = bake.with_lattice(code(self.lattice)?.into());
        }
        if self.cell != 0.0 {
            bake = bake.with_cell(self.cell);
        }
        Ok(if bodies.is_empty() { bake } else { bake.with_bodies(bodies.iter().cloned()) })
    }

    pub(super) fn apply(&self, builder: WorldBuilder, profile: Profile) -> Result<WorldBuilder> {
        let (role, strategy, interest) = match code(self.role)? {
            WwRole::Server => (Role::Server, Strategy::Incremental, InterestSettings::server()),
            WwRole::Client => (Role::Client, Strategy::Rebuild, InterestSettings::client()),
        };
        let movement = code(self.movement)?.into();
        let navigator = NavigatorSettings::default()
            .with_streaming(self.streaming())
            .choose(self.tables_ahead, |all, n| all.with_tables_ahead(n > 0));
        let sight = SightSettings::default()
            .choose(self.chunks_in_flight, SightSettings::with_chunks_in_flight)
            .choose(self.tiles_in_flight, SightSettings::with_tiles_in_flight);
        let builder = builder
            .with_role(role)
            .with_navigator(navigator.with_profile(profile))
            .with_crowd(self.crowd().with_strategy(strategy).with_movement(movement))
            .with_sight(sight)
            .with_heartbeat(self.heartbeat_ticks.into());
        Ok(match self.all_loaded {
            true => builder.with_all_loaded(),
            false => builder.with_interest(self.interest(interest)),
        })
    }

    fn streaming(&self) -> StreamSettings {
        StreamSettings::default()
            .with_loader_threads(self.loader_threads as usize)
            .with_load_budget(if self.load_budget == 0 { u32::MAX } else { self.load_budget })
            .with_lockstep_commits((self.lockstep_ticks > 0).then_some(self.lockstep_ticks))
            .choose(self.installs_per_tick, |all, n| all.with_installs_per_commit(n as usize))
    }

    fn crowd(&self) -> CrowdSettings {
        CrowdSettings::default()
            .with_ticks_per_second(self.ticks_per_second)
            .with_swapping(self.swapping)
            .with_entity_avoidance(self.entity_avoidance)
            .choose(self.search_budget, CrowdSettings::with_search_budget)
            .choose(self.stuck_ticks, |all, ticks| {
                let seconds = f64::from(ticks) / f64::from(all.ticks_per_second());
                all.with_stuck_seconds(seconds)
            })
            .choose(self.lane_width_cells, |all, n| all.with_lane_width_cells(n.min(255) as u8))
    }

    fn interest(&self, preset: InterestSettings) -> InterestSettings {
        let radius = |kind| move |all: InterestSettings, n| all.with_radius(kind, n);
        let interest = preset
            .choose(self.camera_radius, radius(ObserverKind::Camera))
            .choose(self.agent_radius, radius(ObserverKind::Agent))
            .choose(self.unload_delay_ticks, InterestSettings::with_unload_delay_ticks);
        if self.budget_bytes == 0 {
            interest
        } else {
            interest.with_budget_bytes(self.budget_bytes)
        }
    }
}

/// Gives a `WwWorldSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_settings_init(defaults: *mut WwWorldSettings, size: usize) {
    init(defaults, size);
}
