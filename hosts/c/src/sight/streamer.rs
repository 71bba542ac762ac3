//! Streams a game's own chunks, with no world.

use std::collections::BTreeMap;
use std::sync::Arc;

use wayworld::terrain::{PatchKey, Terrain, VoxelChunkKey};
use wayworld::visibility::{ChunkEvent, ChunkLoader, DrawSet, Hold, Observer, Streamer};
use wayworld::world::WatcherId;

use super::camera::{WwCamera, camera_of};
use super::chunk::WwChunk;
use super::mesh::{WwChunkMesh, WwChunkMeshInfo};
use super::replies::WwChunkReply;
use super::requests::{WwChunkOrder, WwSubject, subject_of};
use super::settings::WwSightSettings;
use super::tiles::{WwMapColumn, columns_of};
use crate::boundary::*;
use crate::events::event::WwEvent;
use crate::events::kind::WwEventKind as Kind;
use crate::setup::files::Files;
use crate::setup::level::WwLevel;
use crate::space::{WwBounds, WwChunkKey, WwPlace, WwVolume};

/// Decides which chunks to load, draw and unload for some cameras, with no world. Each frame, either
/// `ww_streamer_serve` reads its level, or the game calls `ww_streamer_update` and answers its orders.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwStreamer {
    pub handle: u64,
}
handle!(WwStreamer, Streaming);

/// A claim on the chunks of a box in a streamer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwHoldId {
    pub bits: u64,
}

/// A streamer's figures as of its last update.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwStreamerInfo {
    /// Chunks in memory.
    pub chunks: u32,
    /// Map tiles in memory.
    pub tiles: u32,
    /// Chunks in all draw sets together.
    pub drawn: u32,
    /// What cameras want and lack. It is 0 once loading has settled.
    pub missing: u32,
    /// Requests that are neither answered nor cancelled.
    pub in_flight: u32,
    /// Requests so far.
    pub requested: u64,
    /// Those that have failed or timed out.
    pub failed: u64,
}

pub(crate) struct Streaming {
    streamer: Streamer,
    level: Arc<dyn Terrain>,
    files: Option<Files>,
    settings: WwSightSettings,
    /// Started by the first call that reads the level.
    loader: Option<ChunkLoader>,
    stamp: Stamp,
    /// Numbers observers and holds alike, so that neither passes for the other.
    last_number: u64,
    /// By the bits of their ids.
    observers: BTreeMap<u64, Observer>,
    /// Those that have been removed stay until their last events have been reported.
    observer_ids: BTreeMap<Observer, WwWatcherId>,
    holds: BTreeMap<u64, Hold>,
    /// Those of the last update, each with any failure's message.
    events: Vec<(WwEvent, String)>,
    /// Those that the game has not taken yet.
    orders: Vec<WwChunkOrder>,
}

fn stale(name: &str) -> Failure {
    Failure(WwStatus::Stale, format!("this streamer has no such {name}"))
}

impl Streaming {
    fn next_id(&mut self) -> WwWatcherId {
        self.last_number += 1;
        self.stamp.give(WatcherId::from_bits(self.last_number))
    }

    fn name(&mut self, observer: Observer) -> WwWatcherId {
        let id = self.next_id();
        self.observers.insert(id.bits, observer);
        self.observer_ids.insert(observer, id);
        id
    }

    fn observer(&self, id: WwWatcherId) -> Result<Observer> {
        self.observers.get(&id.bits).copied().ok_or_else(|| stale("watcher"))
    }

    fn draw_set(&self, id: WwWatcherId) -> Result<&DrawSet> {
        Ok(self.streamer.draw_set(self.observer(id)?)?)
    }

    fn load(&mut self, work: impl FnOnce(&mut ChunkLoader, &mut Streamer) -> Result) -> Result {
        let loader = match &mut self.loader {
            Some(loader) => loader,
            none => {
                let loader =
                    ChunkLoader::new(Arc::clone(&self.level), self.settings.threads as usize)?;
                none.insert(
                    loader.choose(self.settings.budget, |loader, n| loader.with_budget(n as usize)),
                )
            }
        };
        let result = work(loader, &mut self.streamer);
        self.end_update();
        result
    }

    fn end_update(&mut self) {
        self.events.clear();
        self.events
            .extend(self.streamer.drain_events().map(|event| convert(event, &self.observer_ids)));
        self.observer_ids.retain(|_, id| self.observers.contains_key(&id.bits));
        self.files.iter().for_each(Files::end_tick);
    }
}

fn convert(event: ChunkEvent, ids: &BTreeMap<Observer, WwWatcherId>) -> (WwEvent, String) {
    let of = |kind, key: VoxelChunkKey| WwEvent { kind, chunk: key.into(), ..WwEvent::default() };
    let id = |observer| ids.get(&observer).copied().unwrap_or_default();
    let converted = match event {
        ChunkEvent::Loaded(key) => of(Kind::ChunkLoaded, key),
        ChunkEvent::Changed(key) => of(Kind::ChunkChanged, key),
        ChunkEvent::BorderChanged(key) => of(Kind::ChunkBorderChanged, key),
        ChunkEvent::Unloaded(key) => of(Kind::ChunkUnloaded, key),
        ChunkEvent::Shown(observer, key) => {
            WwEvent { watcher: id(observer), ..of(Kind::Shown, key) }
        }
        ChunkEvent::Hidden(observer, key) => {
            WwEvent { watcher: id(observer), ..of(Kind::Hidden, key) }
        }
        ChunkEvent::TileLoaded(PatchKey { x, z }) => of(Kind::TileLoaded, [x, 0, z].into()),
        ChunkEvent::TileUnloaded(PatchKey { x, z }) => of(Kind::TileUnloaded, [x, 0, z].into()),
        ChunkEvent::GroundFound(observer, ground) => WwEvent {
            kind: Kind::GroundFound,
            watcher: id(observer),
            position: ground.unwrap_or_default().into(),
            is_on: ground.is_some(),
            ..WwEvent::default()
        },
        ChunkEvent::Failed(subject, error) => {
            let (subject, key) = subject_of(subject);
            let (status, is_on) = (WwStatus::of(&error), matches!(subject, WwSubject::Chunk));
            return (
                WwEvent { status, is_on, ..of(Kind::ChunkFailed, key.into()) },
                error.to_string(),
            );
        }
        _ => WwEvent::default(),
    };
    (converted, String::new())
}

/// A streamer of a level as it is now. A game that answers the orders itself needs only the level's
/// materials and scale, so an empty one of voxels will do.
/// Optional: `settings`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_new(
    level: WwLevel,
    settings: *const WwSightSettings,
    streamer: *mut WwStreamer,
) -> WwStatus {
    WwStreamer::create(streamer, || {
        let (level, files) = level.object()?.read(|level| Ok((level.terrain(), level.files())))?;
        let settings = sized_or_default(settings)?;
        Ok(Streaming {
            streamer: Streamer::new(level.info(), &settings.into())?,
            level,
            files,
            settings,
            loader: None,
            stamp: Stamp::fresh(),
            last_number: 0,
            observers: BTreeMap::new(),
            observer_ids: BTreeMap::new(),
            holds: BTreeMap::new(),
            events: Vec::new(),
            orders: Vec::new(),
        })
    })
}

/// Frees it. Its threads have ended when this returns.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_destroy(streamer: WwStreamer) -> WwStatus {
    streamer.destroy()
}

/// Adds a camera. It draws what it sees, and loads what it would see by turning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_watch_camera(
    streamer: WwStreamer,
    camera: *const WwCamera,
    id: *mut WwWatcherId,
) -> WwStatus {
    streamer.write(|own| {
        let observer = own.streamer.add_observer(&camera_of(sized(camera)?)?)?;
        put(id, own.name(observer))
    })
}

/// Adds a camera that is yet to be placed. The ground at a voxel column is loaded before all else,
/// and `WW_EVENT_KIND_GROUND_FOUND` says where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_watch_ground(
    streamer: WwStreamer,
    x: i32,
    z: i32,
    id: *mut WwWatcherId,
) -> WwStatus {
    streamer.write(|own| {
        let observer = own.streamer.find_ground([x, z])?;
        put(id, own.name(observer))
    })
}

/// Moves a camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_set_camera(
    streamer: WwStreamer,
    watcher: WwWatcherId,
    camera: *const WwCamera,
) -> WwStatus {
    streamer.write(|own| {
        Ok(own.streamer.set_camera(own.observer(watcher)?, &camera_of(sized(camera)?)?)?)
    })
}

/// Removes a camera. All that it saw is reported as hidden.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_unwatch(streamer: WwStreamer, watcher: WwWatcherId) -> WwStatus {
    streamer.write(|own| {
        let observer = own.observers.remove(&watcher.bits).ok_or_else(|| stale("watcher"))?;
        Ok(own.streamer.remove_observer(observer)?)
    })
}

/// Loads the chunks of a box of voxels and keeps them, whoever sees them: up to 65,536.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_hold(
    streamer: WwStreamer,
    voxels: WwVolume,
    id: *mut WwHoldId,
) -> WwStatus {
    streamer.write(|own| {
        let (hold, bits) =
            (own.streamer.hold(voxels.min.into(), voxels.max.into())?, own.next_id().bits);
        own.holds.insert(bits, hold);
        put(id, WwHoldId { bits })
    })
}

/// Gives a hold another box.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_move_hold(
    streamer: WwStreamer,
    hold: WwHoldId,
    voxels: WwVolume,
) -> WwStatus {
    streamer.write(|own| {
        let hold = *own.holds.get(&hold.bits).ok_or_else(|| stale("hold"))?;
        Ok(own.streamer.move_hold(hold, voxels.min.into(), voxels.max.into())?)
    })
}

/// Ends a hold.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_release(streamer: WwStreamer, hold: WwHoldId) -> WwStatus {
    streamer.write(|own| {
        Ok(own.streamer.release(own.holds.remove(&hold.bits).ok_or_else(|| stale("hold"))?)?)
    })
}

/// One frame: it takes in what has been read from its level, updates, and asks for more.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_serve(streamer: WwStreamer) -> WwStatus {
    streamer.write(|own| {
        own.load(|loader, streamer| {
            loader.serve(streamer);
            Ok(())
        })
    })
}

/// Serves it until it wants nothing more, as behind a loading screen.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_settle(streamer: WwStreamer) -> WwStatus {
    streamer.write(|own| own.load(|loader, streamer| Ok(loader.settle(streamer)?)))
}

/// One frame for a game with its own transport: after `ww_streamer_receive`, and before
/// `ww_streamer_take_orders`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_update(streamer: WwStreamer) -> WwStatus {
    streamer.write(|own| {
        own.streamer.update();
        own.end_update();
        Ok(())
    })
}

/// The orders since the last call. They stay if the buffer is null or too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_take_orders(
    streamer: WwStreamer,
    orders: *mut WwChunkOrder,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.write(|own| {
        own.orders.extend(own.streamer.drain_orders().filter_map(WwChunkOrder::new));
        put_drained((orders, item_size, capacity, count), &mut own.orders)
    })
}

/// Takes the answer to one of its requests.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_receive(streamer: WwStreamer, reply: WwChunkReply) -> WwStatus {
    streamer.write(|own| reply.take().map(|reply| own.streamer.receive(reply)))
}

/// Takes a level in which a box of voxels has changed. That is read again at once, and no late
/// reply undoes it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_edit(
    streamer: WwStreamer,
    voxels: WwVolume,
    level: WwLevel,
) -> WwStatus {
    streamer.write(|own| {
        let level = level.terrain()?;
        own.streamer.edit(voxels.min.into(), voxels.max.into(), &*level)?;
        own.loader.iter_mut().for_each(|loader| loader.set_terrain(Arc::clone(&level)));
        own.level = level;
        Ok(())
    })
}

/// Takes a chunk that has changed in the game's own storage.
#[unsafe(no_mangle)]
pub extern "C" fn ww_streamer_replace(
    streamer: WwStreamer,
    key: WwChunkKey,
    chunk: WwChunk,
) -> WwStatus {
    streamer.write(|own| Ok(own.streamer.replace(key.into(), chunk.cloned()?)?))
}

/// What happened in its last update, serve or settle, and in the calls before that, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_events(
    streamer: WwStreamer,
    events: *mut WwEvent,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.read(|own| {
        put_sized_list(
            (events, item_size, capacity, count),
            own.events.iter().map(|(event, _)| *event),
        )
    })
}

/// What went wrong in the event at this position, or an empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_event_message(
    streamer: WwStreamer,
    index: u32,
    message: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.read(|own| {
        let found = own.events.get(index as usize);
        let (_, text) =
            found.ok_or_else(|| invalid(format!("the last update has no event {index}")))?;
        put_text((message, capacity, count), text)
    })
}

/// The chunks that a camera is to draw, from front to back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_visible(
    streamer: WwStreamer,
    watcher: WwWatcherId,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.read(|own| {
        put_list(
            (chunks, capacity, count),
            own.streamer.visible(own.observer(watcher)?)?.iter().copied(),
        )
    })
}

/// The chunks for the shadow map of a camera's `light`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_shadow_casters(
    streamer: WwStreamer,
    watcher: WwWatcherId,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.read(|own| {
        put_list((chunks, capacity, count), own.draw_set(watcher)?.shadow_casters().iter().copied())
    })
}

/// Whether a camera may see any part of a box in world units. It errs only towards yes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_sees(
    streamer: WwStreamer,
    watcher: WwWatcherId,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    streamer
        .read(|own| put(is_seen, own.draw_set(watcher)?.sees(bounds.min.into(), bounds.max.into())))
}

/// Whether a camera may see the shadow that a box in world units casts from its `light`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_sees_shadow_of(
    streamer: WwStreamer,
    watcher: WwWatcherId,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    streamer.read(|own| {
        put(is_seen, own.draw_set(watcher)?.sees_shadow_of(bounds.min.into(), bounds.max.into()))
    })
}

/// Makes the triangles of a chunk that is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_mesh(
    streamer: WwStreamer,
    chunk: WwChunkKey,
    mesh: WwChunkMesh,
    info: *mut WwChunkMeshInfo,
    size: usize,
) -> WwStatus {
    mesh.write(|mesher| {
        put_sized(
            info,
            size,
            streamer.object()?.read(|own| mesher.fill(own.streamer.map(), chunk))?,
        )
    })
}

/// The material of a voxel, if its chunk is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_voxel(
    streamer: WwStreamer,
    voxel: WwPlace,
    material: *mut u16,
    found: *mut bool,
) -> WwStatus {
    streamer.read(|own| {
        put_found(
            material,
            found,
            own.streamer.map().voxel(voxel.into()).map(|id| id.index() as u16),
        )
    })
}

/// As `ww_world_map_tile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_map_tile(
    streamer: WwStreamer,
    x: i32,
    z: i32,
    columns: *mut WwMapColumn,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    streamer.read(|own| {
        put_sized_list(
            (columns, item_size, capacity, count),
            columns_of(&own.streamer, PatchKey { x, z }),
        )
    })
}

/// Its figures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_streamer_info(
    streamer: WwStreamer,
    info: *mut WwStreamerInfo,
    size: usize,
) -> WwStatus {
    streamer.read(|own| {
        let stats = own.streamer.stats();
        let figures = WwStreamerInfo {
            chunks: stats.chunks as u32,
            tiles: stats.tiles as u32,
            drawn: stats.drawn as u32,
            missing: stats.missing as u32,
            in_flight: stats.in_flight as u32,
            requested: stats.requested,
            failed: stats.failed,
        };
        put_sized(info, size, figures)
    })
}
