//! The settings of a world.

use wayworld::NavigatorSettings;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{CrowdSettings, Strategy};
use wayworld::search::Profile;
use wayworld::stream::{InterestSettings, ObserverKind, StreamSettings};
use wayworld::terrain::TerrainInfo;
use wayworld::world::{Role, WorldBuilder};

use crate::agents::steering::WwMovement;
use crate::boundary::*;
use crate::sight::settings::{WwBackOff, WwSightSettings};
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
    /// Whether every region is loaded at the start, and kept. An unpacked level of up to about a
    /// million cells is loaded so anyway, unless you set `host_loads` or a setting of interest.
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
    /// The loads that a loader thread takes at a time.
    pub batch_size: i32,
    /// The most regions that are being loaded at once.
    pub loads_in_flight: i32,
    /// How often the load of a region is tried before it is given up for a while.
    pub load_attempts: i32,
    /// Regions within this many world units of a player are loaded.
    pub player_radius: i32,
    /// The same up and down, for every watcher and agent.
    pub height_radius: i32,
    /// A region stays while it is within a radius plus this many world units.
    pub keep_margin: i32,
    /// How many regions are loaded ahead on an agent's route.
    pub look_ahead_regions: i32,
    /// The work that a quiet tick does on the landmarks that speed searches up.
    pub landmark_budget: i32,
    /// The memory that outlines of unloaded regions may take, for trips.
    pub outline_budget_bytes: i32,
    /// How many chunks past a camera's radius stay in memory.
    pub unload_buffer: i32,
    /// How many chunks around a camera's own are loaded, seen or not.
    pub near_shell: i32,
    /// After this long, an unanswered request for a chunk has failed.
    pub chunk_timeout_ticks: i32,
    /// The wait before a failed load is tried again.
    pub load_back_off: WwBackOff,
    /// The wait before a load that was given up is asked for again.
    pub give_up_back_off: WwBackOff,
    /// The wait before a failed request for a chunk is made again.
    pub chunk_back_off: WwBackOff,
    /// How the index of occupants is kept. By default that suits the role.
    pub strategy: MaybeUninit<WwStrategy>,
    /// The height of the slices that a level is baked in, in world units, or 0 for 64 cells.
    pub chunk_height: f64,
    /// If not 0, it stands for the random number that is all that differs between the saves of
    /// equal runs in equal processes.
    pub mark: u32,
    /// Whether the game has its own combat: nobody attacks by itself, cooldowns stand still and
    /// vitals don't recover.
    pub own_combat: bool,
    /// Whether the game answers `ww_world_take_chunk_orders`, as from its own server. Navigation
    /// and props still read the level.
    pub served_chunks: bool,
    /// Whether the game's own job system loads regions, by `ww_world_take_ticket`. There are then no
    /// loader threads. WebAssembly ignores it.
    pub host_loads: bool,
}

/// How the index of who stands where is kept. Both ways give the same answers.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwStrategy {
    /// Incremental on a server, and rebuilt on a client.
    Auto,
    /// Each tick moves only those who have moved.
    Incremental,
    /// Each tick builds it anew, for a game that restates its entities every frame.
    Rebuild,
}
codes!(WwStrategy::Rebuild);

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
            batch_size: -1,
            loads_in_flight: -1,
            load_attempts: -1,
            player_radius: -1,
            height_radius: -1,
            keep_margin: -1,
            look_ahead_regions: -1,
            landmark_budget: -1,
            outline_budget_bytes: -1,
            unload_buffer: -1,
            near_shell: -1,
            chunk_timeout_ticks: -1,
            load_back_off: WwBackOff::default(),
            give_up_back_off: WwBackOff::default(),
            chunk_back_off: WwBackOff::default(),
            strategy: MaybeUninit::new(WwStrategy::Auto),
            chunk_height: 0.0,
            mark: 0,
            own_combat: false,
            served_chunks: false,
            host_loads: false,
        }
    }
}

impl WwWorldSettings {
    pub(super) fn bake(&self, level: &TerrainInfo, bodies: &[Body]) -> Result<BakeSettings> {
        let mut bake = BakeSettings::for_level(level);
        if !level.is_mesh() {
            bake = bake.with_lattice(code(self.lattice)?.into());
        }
        let bake = bake
            .unless_zero(self.cell, BakeSettings::with_cell)
            .unless_zero(self.chunk_height, BakeSettings::with_chunk_height);
        Ok(if bodies.is_empty() { bake } else { bake.with_bodies(bodies.iter().cloned()) })
    }

    pub(super) fn apply(&self, builder: WorldBuilder, profile: Profile) -> Result<WorldBuilder> {
        let (role, strategy, interest) = match code(self.role)? {
            WwRole::Server => (Role::Server, Strategy::Incremental, InterestSettings::server()),
            WwRole::Client => (Role::Client, Strategy::Rebuild, InterestSettings::client()),
        };
        let strategy = match code(self.strategy)? {
            WwStrategy::Auto => strategy,
            WwStrategy::Incremental => Strategy::Incremental,
            WwStrategy::Rebuild => Strategy::Rebuild,
        };
        let movement = code(self.movement)?.into();
        let navigator = NavigatorSettings::default()
            .with_streaming(self.streaming())
            .choose(self.tables_ahead, |all, n| all.with_tables_ahead(n > 0))
            .choose(self.landmark_budget, |all, n| all.with_landmark_budget(n.into()))
            .choose(self.outline_budget_bytes, |all, n| all.with_outline_budget(n.into()));
        let sight = WwSightSettings {
            chunks_in_flight: self.chunks_in_flight,
            tiles_in_flight: self.tiles_in_flight,
            unload_buffer: self.unload_buffer,
            near_shell: self.near_shell,
            timeout_updates: self.chunk_timeout_ticks,
            back_off: self.chunk_back_off,
            ..WwSightSettings::default()
        };
        let builder = builder
            .with_role(role)
            .with_navigator(navigator.with_profile(profile))
            .with_crowd(self.crowd().with_strategy(strategy).with_movement(movement))
            .with_sight(sight.into())
            .unless_zero(self.mark, WorldBuilder::with_mark)
            .when(self.own_combat, WorldBuilder::with_own_combat)
            .when(self.served_chunks, WorldBuilder::with_served_chunks)
            .with_heartbeat(self.heartbeat_ticks.into());
        let chosen = self.interest(interest.clone());
        let must_stream = chosen != interest || self.host_loads;
        Ok(match self.all_loaded {
            true => builder.with_all_loaded(),
            false => builder.when(must_stream, |builder| builder.with_interest(chosen)),
        })
    }

    fn streaming(&self) -> StreamSettings {
        let budget = if self.load_budget == 0 { u32::MAX } else { self.load_budget };
        let loading = match self.host_loads && cfg!(not(target_family = "wasm")) {
            true => StreamSettings::default().with_loader_threads(0),
            false => StreamSettings::default()
                .with_loader_threads(self.loader_threads as usize)
                .with_load_budget(budget),
        };
        self.load_back_off
            .apply(loading, StreamSettings::with_back_off_commits)
            .choose(self.batch_size, |all, n| all.with_batch_size(n as usize))
            .choose(self.loads_in_flight, |all, n| all.with_loads_in_flight(n as usize))
            .choose(self.load_attempts, StreamSettings::with_attempts)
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
        self.give_up_back_off
            .apply(preset, InterestSettings::with_back_off_ticks)
            .choose(self.camera_radius, radius(ObserverKind::Camera))
            .choose(self.agent_radius, radius(ObserverKind::Agent))
            .choose(self.player_radius, radius(ObserverKind::Player))
            .choose(self.height_radius, InterestSettings::with_height_radius)
            .choose(self.keep_margin, InterestSettings::with_keep_margin)
            .choose(self.look_ahead_regions, |all, n| all.with_look_ahead_regions(n as usize))
            .choose(self.unload_delay_ticks, InterestSettings::with_unload_delay_ticks)
            .unless_zero(self.budget_bytes, InterestSettings::with_budget_bytes)
    }
}

/// Gives a `WwWorldSettings` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_settings_init(defaults: *mut WwWorldSettings, size: usize) {
    init(defaults, size);
}
