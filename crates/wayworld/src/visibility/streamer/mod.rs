//! The streamer: decides which chunks to load, draw and unload.
//!
//! Each observer runs two traversals. One finds what to draw. The other looks all round, through
//! the chunks that are in memory, and finds the missing chunks that rays reach. So land behind
//! rock is not requested once the rock has arrived.
//!
//! Replies may come late, twice or never. None may undo an edit.

mod cache;
mod event;
mod holds;
mod observers;
mod requests;
mod settings;

use self::cache::{ChunkCache, ChunkDemand};
pub use self::event::{ChunkEvent, Observer, SightStats};
pub use self::holds::Hold;
use self::holds::Holds;
use self::observers::{ObserverSet, Viewpoint};
use self::requests::RequestTracker;
pub use self::settings::SightSettings;
use super::frustum::Frustum;
use super::map::check_key;
use super::overlay::PatchChange;
use super::request::{PatchData, read_patch};
use super::{Camera, Chunk, ChunkMap, ChunkOrder, ChunkReply, DrawSet, MapTile, Subject};
use crate::base::space::Column;
use crate::level::terrain::{ChunkBox, PatchKey, Terrain, TerrainInfo, VoxelChunkKey};
use crate::{Error, ErrorKind, Result};

/// Loads what its observers can see, tells them what to draw, and unloads what they have left.
///
/// Each observer draws what is in its frustum, and loads what it would see by turning round. Chunks
/// that become hidden stay in memory until they are beyond every observer's radius and the [unload
/// buffer](SightSettings::with_unload_buffer).
///
/// Requests are made in this order, and one is cancelled when rock arrives that hides its chunk:
///
/// 1. The columns of [`find_ground`](Self::find_ground).
/// 2. Each observer's own chunk, and [held](Self::hold) chunks.
/// 3. Chunks in view, nearest first.
/// 4. Other chunks, nearest first.
/// 5. Shadow casters.
///
/// Each frame, either call [`ChunkLoader::serve`](super::ChunkLoader::serve), or do its work
/// yourself: [`receive`](Self::receive) the replies that have come, [`update`](Self::update), and
/// send on the [orders](Self::drain_orders). Then take the [events](Self::drain_events).
///
/// It reads no level, clock or thread, so the same calls in the same order give the same results.
/// To replay a run, log which requests were answered before each update. Requests, cameras and
/// settings work with serde.
#[derive(Debug)]
pub struct Streamer {
    info: TerrainInfo,
    settings: SightSettings,
    demand: ChunkDemand,
    cache: ChunkCache,
    requests: RequestTracker,
}

impl Streamer {
    /// A streamer with nothing loaded, for a level with these materials and this scale.
    ///
    /// # Errors
    /// A setting or the scale is out of range.
    pub fn new(info: &TerrainInfo, settings: &SightSettings) -> Result<Self> {
        info.validate()?;
        settings.validate()?;
        Ok(Self {
            info: info.clone(),
            settings: settings.clone(),
            demand: ChunkDemand { observers: ObserverSet::new(settings), holds: Holds::new() },
            cache: ChunkCache::new(info.voxel_size())?,
            requests: RequestTracker::default(),
        })
    }

    /// Adds an observer, which loads and sees from the next update.
    ///
    /// # Errors
    /// The camera makes no sense or is out of range.
    pub fn add_observer(&mut self, camera: &Camera) -> Result<Observer> {
        let frustum = Frustum::new(camera, self.info.voxel_size())?;
        Ok(self.demand.observers.add(Viewpoint::Camera(frustum)))
    }

    /// Adds an observer that has no camera yet, and asks for the surface of the voxel column
    /// `[x, z]` before all else. [`ChunkEvent::GroundFound`] then says where the ground is.
    ///
    /// # Errors
    /// The column is out of range.
    pub fn find_ground(&mut self, column: [i32; 2]) -> Result<Observer> {
        Ok(self.demand.observers.add(Viewpoint::Ground(Column::from(column).checked()?)))
    }

    /// Moves an observer, from the next update. This ends a `find_ground` that has not been
    /// answered.
    ///
    /// # Errors
    /// The observer has been removed, or the camera makes no sense or is out of range.
    pub fn set_camera(&mut self, observer: Observer, camera: &Camera) -> Result<()> {
        self.demand.observers.set_frustum(observer, Frustum::new(camera, self.info.voxel_size())?)
    }

    /// Removes an observer, and reports all that it saw as hidden.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn remove_observer(&mut self, observer: Observer) -> Result<()> {
        self.demand.observers.remove(observer, &mut self.cache.events)
    }

    /// Every observer, oldest first.
    pub fn observers(&self) -> impl Iterator<Item = Observer> {
        self.demand.observers.ids()
    }

    /// The chunks that an observer is to draw as of the last update, from front to back.
    ///
    /// # Errors
    /// It has been removed.
    pub fn visible(&self, observer: Observer) -> Result<&[VoxelChunkKey]> {
        self.draw_set(observer).map(DrawSet::chunks)
    }

    /// All that an observer sees as of the last update, to ask about boxes and shadows.
    ///
    /// # Errors
    /// It has been removed.
    pub fn draw_set(&self, observer: Observer) -> Result<&DrawSet> {
        self.demand.observers.draw_set(observer)
    }

    /// Loads the chunks of the box between two voxels, both included, and keeps them in memory.
    ///
    /// # Errors
    /// A corner is out of range, or the box touches more than 65,536 chunks.
    pub fn hold(&mut self, corner: [i32; 3], other: [i32; 3]) -> Result<Hold> {
        self.demand.holds.add(ChunkBox::of_voxels(corner, other, 0)?)
    }

    /// Moves a hold to another box. Within the same chunks that costs one look-up.
    ///
    /// # Errors
    /// As [`hold`](Self::hold), or the hold has been released.
    pub fn move_hold(&mut self, hold: Hold, corner: [i32; 3], other: [i32; 3]) -> Result<()> {
        let chunks = ChunkBox::of_voxels(corner, other, 0)?;
        self.cache.consider_unloading(self.demand.holds.move_to(hold, chunks)?);
        Ok(())
    }

    /// Ends a hold. What nothing else keeps is unloaded at the next update.
    ///
    /// # Errors
    /// It has been released already.
    pub fn release(&mut self, hold: Hold) -> Result<()> {
        self.cache.consider_unloading(self.demand.holds.remove(hold)?);
        Ok(())
    }

    /// Brings every draw set up to date, unloads what is out of range, and makes and cancels
    /// requests. Call it once a frame, after the frame's replies, edits and cameras.
    pub fn update(&mut self) {
        self.cache.report_borders();
        self.demand.observers.cull(&self.cache.map, &mut self.cache.events);
        self.cache.unload(self.demand.observers.take_has_moved(), &self.demand);
        let timeout = self.settings.timeout;
        for request in self.requests.begin_update(timeout) {
            let cause = format!("no reply came in {timeout} updates");
            self.fail(request.subject, Error::new(ErrorKind::Io, cause));
        }
        let Self { demand, cache, requests, settings, .. } = self;
        let mut want = |missing| requests.want(missing);
        demand.holds.list_missing(&cache.map, &mut want);
        demand.observers.list_missing_chunks(&cache.map, &mut want);
        if settings.tiles_in_flight > 0 {
            demand.observers.list_missing_tiles(|patch| cache.tiles.contains_key(&patch), want);
        }
        requests.end_update(settings);
    }

    /// Takes a reply, however late. It changes nothing if its subject has been edited since the
    /// request, is in memory already, or is out of range by now.
    pub fn receive(&mut self, ChunkReply { request, outcome }: ChunkReply) {
        let was_in_flight = self.requests.close(request);
        match outcome {
            Ok(data) if self.requests.is_after_last_edit(request) => self.accept(data),
            // An edit since the request missed the subject, but may have filled the air above or
            // below it.
            Ok(data) if was_in_flight => self.accept(PatchData { non_air: None, ..data }),
            // The level's file is on its way, and the next update asks again.
            Err(error) if error.kind() == ErrorKind::NotLoaded => {}
            Err(error) if was_in_flight => self.fail(request.subject, error),
            // The request was cancelled, so nothing waits for it.
            _ => {}
        }
    }

    /// Applies a change to the voxels of the box between two corners, both included. `terrain` is
    /// the level with the change, and must answer every later request.
    ///
    /// Chunks and tiles in memory are read again at once, and so are the chunks in range that touch
    /// the box, so the next update's draw sets are right. No earlier request's reply undoes it.
    ///
    /// # Errors
    /// A corner is out of range, or the level can't be read. Nothing has changed then.
    pub fn edit(&mut self, corner: [i32; 3], other: [i32; 3], terrain: &dyn Terrain) -> Result<()> {
        let bounds = ChunkBox::of_voxels(corner, other, 1)?;
        let is_edited = |subject: Subject| bounds.covers(subject.patch());
        // Answer the requests in flight here. If they were reissued instead, steady digging would
        // cancel them for ever.
        let in_flight = self.requests.in_flight_by_age();
        let mut kept = self.cache.kept_within(bounds, &self.demand);
        for subject in in_flight.iter().filter(|&&subject| is_edited(subject)) {
            kept.entry(subject.patch()).or_default();
        }
        // Everything is read before anything changes, since a read may fail.
        let mut reads = Vec::new();
        for (key, heights) in kept {
            let (patch, info) = (read_patch(terrain, key)?, terrain.info());
            let asked = in_flight.iter().filter(|subject| subject.patch() == key);
            let answers = asked.map(|&subject| PatchData::extract(subject, &patch, info));
            let answers: Vec<_> = answers.collect::<Result<_>>()?;
            reads.push((self.cache.read_edited(key, heights, &patch, info)?, answers));
        }
        self.note_edit(is_edited);
        for (edited, answers) in reads {
            self.cache.store_edited(edited);
            answers.into_iter().for_each(|answer| self.accept(answer));
        }
        Ok(())
    }

    /// Like [`edit`](Self::edit), for chunks that come from elsewhere: applies the differences
    /// between `before` and `after` to the chunks in memory. Requests are not cancelled, so later
    /// replies must include the change.
    pub(crate) fn apply_changes(
        &mut self,
        corner: [i32; 3],
        other: [i32; 3],
        before: &dyn Terrain,
        after: &dyn Terrain,
    ) -> Result<()> {
        let bounds = ChunkBox::of_voxels(corner, other, 1)?;
        self.demand.observers.recheck_chunks();
        self.demand.holds.recheck(bounds);
        for (key, heights) in self.cache.kept_within(bounds, &self.demand) {
            let mut data = self.cache.copy(key, heights);
            PatchChange::read(key, before, after)?.apply(&mut data)?;
            self.cache.store_edited(data);
        }
        Ok(())
    }

    /// Replaces one chunk with a changed one from the host's own storage. The host must answer
    /// later requests with the new chunk, or else [hold](Self::hold) it. The patch's map tile is
    /// requested again.
    ///
    /// # Errors
    /// The key is out of range.
    pub fn replace(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Result<()> {
        let patch = check_key(key)?.patch();
        self.note_edit(|subject| match subject {
            Subject::Chunk(other) => other == key,
            _ => subject.patch() == patch,
        });
        self.cache.replace(key, chunk);
        if self.cache.remove_tile(patch) {
            self.demand.observers.recheck_tiles();
        }
        Ok(())
    }

    /// Takes the requests and cancellations that are yet to be passed on, most urgent first.
    pub fn drain_orders(&mut self) -> impl Iterator<Item = ChunkOrder> {
        std::iter::from_fn(|| self.requests.orders.pop_front())
    }

    /// Takes the changes that are yet to be read, oldest first. None is ever dropped.
    pub fn drain_events(&mut self) -> impl Iterator<Item = ChunkEvent> {
        std::iter::from_fn(|| self.cache.events.pop_front())
    }

    /// The chunks in memory, with their voxels and meshes.
    pub fn map(&self) -> &ChunkMap {
        &self.cache.map
    }

    /// A patch's map tile, if it is in memory.
    pub fn tile(&self, patch: PatchKey) -> Option<&MapTile> {
        self.cache.tiles.get(&patch)
    }

    /// The key of every map tile in memory, in order.
    pub fn tile_keys(&self) -> Vec<PatchKey> {
        let mut keys = Vec::from_iter(self.cache.tiles.keys().copied());
        keys.sort_unstable();
        keys
    }

    /// What is in memory and in flight, and totals so far.
    pub fn stats(&self) -> SightStats {
        SightStats {
            chunks: self.cache.map.len(),
            tiles: self.cache.tiles.len(),
            drawn: self.demand.observers.shown_count(),
            missing: self.requests.missing,
            in_flight: self.requests.in_flight_count(),
            requested: self.requests.requested,
            cancelled: self.requests.cancelled,
            failed: self.requests.failed,
            loaded: self.cache.loaded,
            unloaded: self.cache.unloaded,
        }
    }

    fn accept(&mut self, mut data: PatchData) {
        let (patch, ground) = (data.key, data.ground.take());
        self.cache.accept(data, &self.demand);
        if let Some(tops) = ground {
            self.demand.observers.report_ground(patch, &tops, &self.info, &mut self.cache.events);
        }
    }

    fn fail(&mut self, subject: Subject, error: Error) {
        self.requests.note_failure(subject, &self.settings);
        self.cache.events.push_back(ChunkEvent::Failed(subject, error.within(subject)));
    }

    fn note_edit(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.requests.note_edit(is_edited);
        self.demand.observers.recheck_chunks();
    }
}
