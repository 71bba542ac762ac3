//! A running world: its tick, its figures and its regions.

pub(crate) mod adjustments;
mod contents;
mod places;
mod recordings;
mod regions;
pub(crate) mod run;
pub(crate) mod saves;
#[cfg(not(target_family = "wasm"))]
mod tickets;
#[cfg(not(target_family = "wasm"))]
mod tools;

#[cfg(not(target_family = "wasm"))]
pub(crate) use wayworld::Workers;
use wayworld::World;
use wayworld::space::Lattice;
use wayworld::world::Role;

use self::run::Run;
use crate::boundary::*;
use crate::collections::packing::Picks;
use crate::setup::files::Files;
use crate::sight::requests::WwChunkOrder;
use crate::space::WwLattice;

/// A whole world, which a game ticks at a fixed rate.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwWorld {
    pub handle: u64,
}
handle!(WwWorld, Running);

pub(crate) struct Running {
    /// It comes before the workers, so that its loaders stop first.
    pub world: Run,
    pub stamp: Stamp,
    pub files: Option<Files>,
    pub picks: Option<Picks>,
    /// That of the save that it was restored from, or the label of its recording.
    pub note: String,
    /// Names and texts for its saves.
    pub attachments: Vec<(String, String)>,
    /// Those that the game has not taken yet.
    pub chunk_orders: Vec<WwChunkOrder>,
    #[cfg(feature = "viewer")]
    pub viewer: Option<std::sync::Mutex<wayworld_viewer::Viewer>>,
    pub workers: Workers,
}

#[cfg(target_family = "wasm")]
pub(crate) struct Workers;

#[cfg(target_family = "wasm")]
impl Workers {
    pub(crate) fn new(_threads: usize) -> wayworld::Result<Self> {
        Ok(Self)
    }

    pub(crate) fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl Running {
    pub(crate) fn new(
        world: Run,
        stamp: Stamp,
        files: Option<Files>,
        workers: Workers,
    ) -> Result<Self> {
        let picks = world.props().map(|props| Picks::new(props.scatter().recipe().library()));
        Ok(Self {
            picks: picks.transpose()?,
            world,
            stamp,
            files,
            note: String::new(),
            attachments: Vec::new(),
            chunk_orders: Vec::new(),
            #[cfg(feature = "viewer")]
            viewer: None,
            workers,
        })
    }

    /// Any change may start parallel work, which must not wake rayon's global pool.
    pub(crate) fn change<T>(
        &mut self,
        body: impl FnOnce(&mut World, Stamp) -> Result<T>,
    ) -> Result<T> {
        let world = self.world.live()?;
        let result = self.workers.run(|| body(world, self.stamp));
        if let (Err(_), Some(files)) = (&result, &self.files) {
            files.forget_failures();
        }
        result
    }

    /// Ticks the world by `tick`, and then does what follows every tick.
    fn tick(&mut self, tick: impl FnOnce(&mut World)) -> Result {
        let world = self.world.live()?;
        self.workers.run(|| {
            tick(world);
            #[cfg(feature = "viewer")]
            if let Some(Ok(viewer)) = self.viewer.as_mut().map(|viewer| viewer.get_mut()) {
                viewer.serve(world);
            }
        });
        self.files.iter().for_each(Files::end_tick);
        Ok(())
    }
}

impl WwWorld {
    /// The body of an export that only reads, and starts no parallel work.
    pub(crate) fn query(self, body: impl FnOnce(&World, Stamp) -> Result) -> WwStatus {
        self.read(|running| body(&running.world, running.stamp))
    }

    pub(crate) fn change(self, body: impl FnOnce(&mut World, Stamp) -> Result) -> WwStatus {
        self.write(|running| running.change(body))
    }
}

/// Whether a world decides what happens, or follows one that does.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwRole {
    /// It decides, whether for clients or for a single player.
    Server,
    /// It follows a server's deltas, and predicts its own agent's walk.
    Client,
}
codes!(WwRole::Client);

/// A world's scale, and its figures as of the last tick.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwWorldInfo {
    /// Whether it decides or follows.
    pub role: WwRole,
    /// How its nodes are laid out.
    pub lattice: WwLattice,
    /// The distance between nodes, in world units.
    pub cell: f64,
    /// The world units in one step of a place's floor.
    pub height_step: f64,
    /// A voxel's side in world units.
    pub voxel_size: f64,
    /// How many ticks there have been.
    pub ticks: u64,
    /// The memory that the loaded regions take.
    pub region_bytes: u64,
    /// Arrivals of agents so far.
    pub arrivals: u64,
    /// All agents.
    pub agents: u32,
    /// Those on their way.
    pub agents_walking: u32,
    /// Those that wait for a search.
    pub searches_pending: u32,
    /// Those that wait for regions.
    pub agents_waiting: u32,
    /// Those that are stuck.
    pub agents_stuck: u32,
    /// Voxel chunks in memory.
    pub chunks_loaded: u32,
    /// Chunks and map tiles that cameras want and lack. It is 0 once loading has settled.
    pub chunks_missing: u32,
    /// Whether the next tick can run without waiting for a load, as it may in lockstep.
    pub is_ready: bool,
    /// Agents' searches so far that fell back to the far slower search over every node.
    pub search_fallbacks: u64,
    /// What agents' searches did in the last tick, in the units of `search_budget`.
    pub search_work: u64,
    /// What the last tick did on loads, in the units of `load_budget`.
    pub load_work: u64,
    /// The character that the slots show and that commands go to, if any.
    pub controlled: WwCharacterId,
    /// How many ticks make a second.
    pub ticks_per_second: u32,
    /// Whether all characters and agents are paused.
    pub is_paused: bool,
}

/// Frees it. Its threads have ended when this returns.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_destroy(world: WwWorld) -> WwStatus {
    world.destroy()
}

/// Advances it by one tick. Whatever goes wrong in that is an event.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_tick(world: WwWorld) -> WwStatus {
    world.write(|running| {
        #[cfg(feature = "viewer")]
        if let Some(Ok(viewer)) = running.viewer.as_mut().map(|viewer| viewer.get_mut()) {
            // The viewer times each phase for its page.
            let world = running.world.live()?;
            running.workers.run(|| viewer.tick(world));
            running.files.iter().for_each(Files::end_tick);
            return Ok(());
        }
        running.tick(World::tick)
    })
}

/// Its scale and its figures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_info(
    world: WwWorld,
    info: *mut WwWorldInfo,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let (grid, crowd, sight) =
            (world.view().grid(), world.crowd().stats(), world.chunks().stats());
        let figures = WwWorldInfo {
            role: if world.role() == Role::Client { WwRole::Client } else { WwRole::Server },
            lattice: if grid.lattice() == Lattice::Hex {
                WwLattice::Hex
            } else {
                WwLattice::Square
            },
            cell: grid.cell(),
            height_step: grid.height_step(),
            voxel_size: world.chunks().map().voxel_size(),
            ticks: world.ticks(),
            region_bytes: world.loaded_bytes(),
            arrivals: crowd.arrivals,
            agents: crowd.agents as u32,
            agents_walking: crowd.walking as u32,
            searches_pending: crowd.searching as u32,
            agents_waiting: crowd.waiting as u32,
            agents_stuck: crowd.stuck as u32,
            chunks_loaded: sight.chunks as u32,
            chunks_missing: sight.missing as u32,
            is_ready: world.is_ready(),
            search_fallbacks: crowd.fallbacks,
            search_work: crowd.search_work,
            load_work: world.load_work(),
            controlled: stamp.give_maybe(world.characters().controlled()),
            ticks_per_second: world.ticks_per_second(),
            is_paused: world.characters().is_paused(),
        };
        put_sized(info, size, figures)
    })
}
