//! The streamer: decides which chunks to load, draw and unload.
//!
//! Each observer runs two traversals. One finds what to draw. The other looks all round, through
//! the chunks that are in memory, and finds the missing chunks that rays reach. So land behind
//! rock is not requested once the rock has arrived.
//!
//! Replies may come late, twice or never. None may undo an edit.

mod cache;
mod demand;
mod event;
mod holds;
mod observers;
mod priority;
mod requests;
mod settings;

use self::cache::ChunkCache;
use self::demand::ChunkDemand;
use self::event::ChunkEvents;
pub use self::event::{ChunkEvent, Observer, SightStats};
pub use self::holds::Hold;
use self::holds::Holds;
use self::observers::{ObserverSet, Viewpoint};
use self::priority::RequestCandidates;
use self::requests::RequestTracker;
pub use self::settings::SightSettings;
use super::frustum::Frustum;
use super::map::check_key;
use super::range::ChunkBox;
use super::request::{PatchData, extract, read_patch};
use super::{Camera, Chunk, ChunkMap, ChunkOrder, ChunkReply, MapTile, Subject};
use crate::base::space::Place;
use crate::level::terrain::{PatchKey, Terrain, TerrainInfo, VoxelChunkKey};
use crate::{Error, ErrorKind, Result};

/// Loads what its observers can see, tells them what to draw, and unloads what they have left.
///
/// It reads no level, clock or thread: the same calls in the same order give the same state,
/// [orders](Self::drain_orders) and [events](Self::drain_events). Take both after each update.
#[derive(Debug)]
pub struct Streamer {
    info: TerrainInfo,
    settings: SightSettings,
    demand: ChunkDemand,
    cache: ChunkCache,
    requests: RequestTracker,
    candidates: RequestCandidates,
    events: ChunkEvents,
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
            candidates: RequestCandidates::default(),
            events: ChunkEvents::new(),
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
        let [x, z] = column;
        Place::new(x, 0, z).checked()?;
        Ok(self.demand.observers.add(Viewpoint::Ground { x, z, is_answered: false }))
    }

    /// Moves an observer, from the next update. This ends a `find_ground` that has not been answered.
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
        self.demand.observers.remove(observer, &mut self.events)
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
        self.demand.observers.shown(observer)
    }

    /// Loads the chunks of the box between two voxels, both included, and keeps them in memory.
    ///
    /// # Errors
    /// A corner is out of range, or the box touches more than 65,536 chunks.
    pub fn hold(&mut self, corner: [i32; 3], other: [i32; 3]) -> Result<Hold> {
        self.demand.holds.add(corner, other)
    }

    /// Moves a hold to another box. Within the same chunks that costs one look-up.
    ///
    /// # Errors
    /// As [`hold`](Self::hold), or the hold has been released.
    pub fn move_hold(&mut self, hold: Hold, corner: [i32; 3], other: [i32; 3]) -> Result<()> {
        self.cache.consider_unloading(self.demand.holds.move_to(hold, corner, other)?);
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
        self.cache.report_borders(&mut self.events);
        self.demand.observers.cull(self.cache.map(), &mut self.events);
        self.cache.unload(self.demand.observers.take_has_moved(), &self.demand, &mut self.events);
        let timeout = self.settings.timeout;
        for request in self.requests.begin_update(timeout) {
            let cause = format!("no reply came in {timeout} updates");
            self.fail(request.subject, Error::new(ErrorKind::Io, cause));
        }
        self.request_missing();
    }

    /// Takes a reply, however late. It changes nothing if its subject has been edited since the
    /// request, is in memory already, or is out of range by now.
    pub fn receive(&mut self, ChunkReply { request, outcome }: ChunkReply) {
        let (was_in_flight, patch) = (self.requests.close(request), request.subject.patch());
        match outcome {
            Ok(data) if self.requests.is_after_last_edit(request) => self.accept(patch, data),
            // An edit has spared the subject, but may have filled the air above or below it.
            Ok(data) if was_in_flight => self.accept(patch, PatchData { non_air: None, ..data }),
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
        // Requests in flight are answered here. Were they made again, steady digging would cancel
        // them for ever.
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
            let answers: Result<Vec<_>> = asked.map(|&it| extract(it, &patch, info)).collect();
            reads.push((key, self.cache.read_edited(key, heights, &patch, info)?, answers?));
        }
        self.note_edit(is_edited);
        for (patch, edited, answers) in reads {
            self.cache.store_edited(patch, edited, &mut self.events);
            answers.into_iter().for_each(|answer| self.accept(patch, answer));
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
        self.cache.replace(key, chunk, &mut self.events);
        if self.cache.remove_tile(patch, &mut self.events) {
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
        std::iter::from_fn(|| self.events.pop_front())
    }

    /// The chunks in memory, with their voxels and meshes.
    pub fn map(&self) -> &ChunkMap {
        self.cache.map()
    }

    /// A patch's map tile, if it is in memory.
    pub fn tile(&self, patch: PatchKey) -> Option<&MapTile> {
        self.cache.tiles().get(&patch)
    }

    /// The key of every map tile in memory, in order.
    pub fn tile_keys(&self) -> Vec<PatchKey> {
        let mut keys = Vec::from_iter(self.cache.tiles().keys().copied());
        keys.sort_unstable();
        keys
    }

    /// What is in memory and in flight, and totals so far.
    pub fn stats(&self) -> SightStats {
        SightStats {
            chunks: self.cache.map().len(),
            tiles: self.cache.tiles().len(),
            drawn: self.demand.observers.shown_count(),
            missing: self.candidates.missing,
            in_flight: self.requests.in_flight().len(),
            requested: self.requests.requested,
            cancelled: self.requests.cancelled,
            failed: self.requests.failed,
            loaded: self.cache.loaded,
            unloaded: self.cache.unloaded,
            traversals: self.demand.observers.traversals,
        }
    }

    /// Cancels the requests that are no longer wanted, and makes the most urgent new ones.
    fn request_missing(&mut self) {
        let Self { demand, cache, requests, candidates, settings, .. } = self;
        candidates.clear();
        let mut add = |missing| candidates.add(missing, requests);
        demand.holds.list_missing(cache.map(), &mut add);
        demand.observers.list_missing_chunks(cache.map(), &mut add);
        if settings.tiles_in_flight > 0 {
            demand.observers.list_missing_tiles(|patch| cache.tiles().contains_key(&patch), add);
        }
        requests.cancel_unwanted();
        candidates.request(requests, settings);
    }

    fn accept(&mut self, patch: PatchKey, mut data: PatchData) {
        let ground = data.ground.take();
        self.cache.accept(patch, data, &self.demand, &mut self.events);
        if let Some(tops) = ground {
            self.demand.observers.report_ground(patch, &tops, &self.info, &mut self.events);
        }
    }

    fn fail(&mut self, subject: Subject, error: Error) {
        self.requests.note_failure(subject, self.settings.back_off());
        self.events.push_back(ChunkEvent::Failed(subject, error.within(subject)));
    }

    fn note_edit(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.requests.note_edit(is_edited);
        self.demand.observers.recheck_chunks();
    }
}
