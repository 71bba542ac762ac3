//! The voxel chunks and props that the world's cameras see.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Event, Watch, WatcherId};
use crate::base::space::{Grid, Place};
use crate::crowd::{AgentId, Crowd, Occupant, Staged};
use crate::level::terrain::{Terrain, VoxelChunkKey};
use crate::scenery::props::{PropEvent, Props};
use crate::visibility::{
    ChunkEvent, ChunkLoader, ChunkReply, ChunkRequest, Hold, Observer, SightSettings, Streamer,
};
use crate::{Error, ErrorKind, Navigator, Result};

/// A request for chunks that was answered in some tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LoggedReply {
    request: ChunkRequest,
    failed: bool,
}

pub(super) struct Sight {
    pub streamer: Streamer,
    /// Started for the first camera.
    loader: Option<ChunkLoader>,
    has_threads: bool,
    grid: Grid,
    /// With every change but those in `edited`.
    terrain: Arc<dyn Terrain>,
    /// The corners of the boxes of voxels that edits and parts have changed.
    pub edited: Vec<[[i32; 3]; 2]>,
    observers: BTreeMap<WatcherId, Observer>,
    /// The inverse, which keeps a removed observer until its last events have been passed on.
    watchers: BTreeMap<Observer, WatcherId>,
    /// While there are cameras, the hold on the ground under each agent, by its index.
    holds: Option<Vec<Option<Hold>>>,
    pub props: Option<Props>,
    pub props_in_memory: usize,
}

impl Sight {
    pub(super) fn new(
        navigator: &Navigator,
        settings: &SightSettings,
        props: Option<Props>,
        has_threads: bool,
    ) -> Result<Self> {
        let terrain = navigator.terrain_snapshot();
        Ok(Self {
            streamer: Streamer::new(terrain.info(), settings)?,
            loader: None,
            has_threads,
            grid: navigator.grid(),
            terrain,
            edited: Vec::new(),
            observers: BTreeMap::new(),
            watchers: BTreeMap::new(),
            holds: None,
            props,
            props_in_memory: 0,
        })
    }

    /// Whether there has never been a camera.
    pub(super) fn is_idle(&self) -> bool {
        self.loader.is_none()
    }

    /// Gives a watcher the observer that it needs, if any. `None` stands for a removed watcher.
    pub(super) fn set_watch(&mut self, id: WatcherId, watch: Option<Watch>) -> Result<()> {
        let old = self.observers.get(&id).copied();
        let observer = match (watch, old) {
            (Some(Watch::Camera(camera)), Some(old)) => {
                return self.streamer.set_camera(old, &camera);
            }
            (Some(Watch::Camera(camera)), None) => Some(self.streamer.add_observer(&camera)?),
            (Some(Watch::Ground(column)), _) => Some(self.streamer.find_ground(column)?),
            _ => None,
        };
        self.observers.remove(&id).map_or(Ok(()), |old| self.streamer.remove_observer(old))?;
        let Some(observer) = observer else { return Ok(()) };
        self.observers.insert(id, observer);
        self.watchers.insert(observer, id);
        if self.is_idle() {
            let threads = self.has_threads.into();
            self.loader = Some(ChunkLoader::new(Arc::clone(&self.terrain), threads)?);
        }
        Ok(())
    }

    pub(super) fn visible(&self, id: WatcherId) -> Result<&[VoxelChunkKey]> {
        self.observers.get(&id).map_or(Ok(&[]), |&observer| self.streamer.visible(observer))
    }

    /// Passes the edits since the last tick on to the chunks and props that are in memory.
    pub(super) fn take_edits(&mut self, navigator: &Navigator, events: &mut Vec<Event>) {
        if self.edited.is_empty() {
            return;
        }
        self.terrain = navigator.terrain_snapshot();
        self.loader.iter_mut().for_each(|loader| loader.set_terrain(Arc::clone(&self.terrain)));
        for [corner, other] in self.edited.drain(..).filter(|_| self.loader.is_some()) {
            let edited = self.streamer.edit(corner, other, &*self.terrain);
            events.extend(edited.err().map(Event::Failed));
            self.props.iter_mut().for_each(|props| props.voxels_changed(corner, other));
        }
    }

    /// Takes the replies that are ready, or those that were `logged`, and updates every draw set.
    pub(super) fn update(
        &mut self,
        logged: Option<&[LoggedReply]>,
        log: &mut Vec<LoggedReply>,
        events: &mut Vec<Event>,
    ) {
        let Some(loader) = &mut self.loader else { return };
        let failure = || Error::new(ErrorKind::Io, "it failed in the recorded run");
        let again = |&LoggedReply { request, failed }: &LoggedReply| match failed {
            true => ChunkReply::failed(request, failure()),
            false => loader.answer(request),
        };
        let replies = logged.map(|logged| logged.iter().map(again).collect());
        for reply in replies.unwrap_or_else(|| loader.poll()) {
            log.push(LoggedReply { request: reply.request(), failed: reply.error().is_some() });
            self.streamer.receive(reply);
        }
        self.streamer.update();
        loader.submit(self.streamer.drain_orders().filter(|_| logged.is_none()));
        for event in self.streamer.drain_events() {
            match (&event, &mut self.props) {
                (&ChunkEvent::Loaded(key), Some(props)) => props.chunk_loaded(key),
                (&ChunkEvent::Unloaded(key), Some(props)) => props.chunk_unloaded(key),
                _ => {}
            }
            events.extend(translate(event, &self.watchers));
        }
        self.watchers.retain(|&observer, _| self.streamer.visible(observer).is_ok());
        if let Some(props) = &mut self.props {
            let failure = props.update(&*self.terrain).err();
            let is_final = |error: &Error| error.kind() != ErrorKind::NotLoaded;
            events.extend(failure.filter(is_final).map(Event::Failed));
            for event in props.drain_events() {
                self.props_in_memory += usize::from(matches!(event, PropEvent::Appeared(_)));
                self.props_in_memory -= usize::from(matches!(event, PropEvent::Vanished(_)));
                events.push(Event::Prop(event));
            }
        }
    }

    /// While there are cameras, keeps the chunk under each agent in memory. `moves` are those
    /// since the occupancy was last committed.
    pub(super) fn hold_ground(&mut self, crowd: &Crowd, moves: &[Staged]) -> Result<()> {
        match (&self.holds, self.watchers.is_empty()) {
            (_, true) => self.release_ground(),
            (None, false) => {
                crowd.agents().try_for_each(|agent| self.hold(agent.id(), Some(agent.place())))
            }
            (Some(_), false) => moves.iter().try_for_each(|&(occupant, place)| match occupant {
                Occupant::Agent(id) => self.hold(id, place),
                _ => Ok(()),
            }),
        }
    }

    /// Lets all ground go, to be held again by the next tick.
    pub(super) fn release_ground(&mut self) -> Result<()> {
        let mut holds = self.holds.take().into_iter().flatten().flatten();
        holds.try_for_each(|hold| self.streamer.release(hold))
    }

    fn hold(&mut self, id: AgentId, place: Option<Place>) -> Result<()> {
        let holds = self.holds.get_or_insert_default();
        holds.resize(holds.len().max(id.index() + 1), None);
        let (held, size) = (&mut holds[id.index()], self.terrain.info().voxel_size());
        let floor = place.map(|place| {
            self.grid.position(Place { y: place.y - 1, ..place }).map(|v| (v / size).floor() as i32)
        });
        let result = match (*held, floor) {
            (Some(hold), Some(floor)) => self.streamer.move_hold(hold, floor, floor),
            (None, Some(floor)) => self.streamer.hold(floor, floor).map(|hold| *held = Some(hold)),
            (_, None) => held.take().map_or(Ok(()), |hold| self.streamer.release(hold)),
        };
        // Beyond the streamer's range there are no chunks to hold.
        result.or_else(|error| if error.kind() == ErrorKind::Limit { Ok(()) } else { Err(error) })
    }
}

fn translate(event: ChunkEvent, watchers: &BTreeMap<Observer, WatcherId>) -> Option<Event> {
    let id = |observer| watchers.get(&observer).copied();
    Some(match event {
        ChunkEvent::Loaded(key) => Event::ChunkLoaded(key),
        ChunkEvent::Changed(key) | ChunkEvent::BorderChanged(key) => Event::ChunkChanged(key),
        ChunkEvent::Unloaded(key) => Event::ChunkUnloaded(key),
        ChunkEvent::Shown(observer, key) => Event::Shown(id(observer)?, key),
        ChunkEvent::Hidden(observer, key) => Event::Hidden(id(observer)?, key),
        ChunkEvent::TileLoaded(key) => Event::TileLoaded(key),
        ChunkEvent::TileUnloaded(key) => Event::TileUnloaded(key),
        ChunkEvent::GroundFound(observer, ground) => Event::GroundFound(id(observer)?, ground),
        ChunkEvent::Failed(subject, error) => Event::Failed(error.within(subject)),
    })
}
