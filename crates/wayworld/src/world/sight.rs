//! The voxel chunks and props that the world's cameras see.

use std::collections::BTreeMap;

use super::chunk_source::{ChunkSource, LoggedReply};
use super::{Event, Watch, WatcherId};
use crate::base::space::{Grid, Place};
use crate::crowd::{AgentId, Crowd, Occupant, Staged};
use crate::level::terrain::Terrain;
use crate::scenery::props::{PropEvent, Props};
use crate::visibility::{ChunkEvent, DrawSet, Hold, Observer, SightSettings, Streamer};
use crate::{Error, ErrorKind, Navigator, Result};

/// Takes the replies that are ready, or those that were logged, and updates every draw set.
type Update = fn(&mut Sight, Option<&[LoggedReply]>, &mut Vec<LoggedReply>, &mut Vec<Event>);

pub(super) struct Sight {
    /// The first camera sets it, so that a program without cameras links no culling.
    pub update: Option<Update>,
    pub streamer: Streamer,
    /// The source's terrain has every change except those in `edited`.
    pub source: ChunkSource,
    grid: Grid,
    /// The empty draw set of a watcher that is not a camera.
    nothing: DrawSet,
    /// The corners of the boxes of voxels that edits and parts have changed.
    pub edited: Vec<[[i32; 3]; 2]>,
    observers: BTreeMap<WatcherId, Observer>,
    /// The inverse of `observers`. A removed observer stays until its last events are passed on.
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
        source: ChunkSource,
    ) -> Result<Self> {
        Ok(Self {
            update: None,
            streamer: Streamer::new(navigator.terrain().info(), settings)?,
            source,
            grid: navigator.grid(),
            nothing: DrawSet::default(),
            edited: Vec::new(),
            observers: BTreeMap::new(),
            watchers: BTreeMap::new(),
            holds: None,
            props,
            props_in_memory: 0,
        })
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
        self.source.start()?;
        self.update = Some(Self::update_draw_sets);
        Ok(())
    }

    pub(super) fn draw_set(&self, id: WatcherId) -> Result<&DrawSet> {
        self.observers
            .get(&id)
            .map_or(Ok(&self.nothing), |&observer| self.streamer.draw_set(observer))
    }

    /// Passes the edits since the last tick on to the chunks and props that are in memory.
    pub(super) fn take_edits(&mut self, navigator: &Navigator, events: &mut Vec<Event>) {
        if self.edited.is_empty() {
            return;
        }
        let before = self.source.set_terrain(navigator.edited_terrain());
        for [corner, other] in self.edited.drain(..).filter(|_| self.source.is_started()) {
            let edited = self.source.edit(&mut self.streamer, [corner, other], &before);
            events.extend(edited.err().map(Event::Failed));
            self.props.iter_mut().for_each(|props| props.voxels_changed(corner, other));
        }
    }

    fn update_draw_sets(
        &mut self,
        logged: Option<&[LoggedReply]>,
        log: &mut Vec<LoggedReply>,
        events: &mut Vec<Event>,
    ) {
        self.source.serve(&mut self.streamer, logged, log);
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
            let failure = props.update(&*self.source.terrain).err();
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

    /// Releases every hold on the chunks under agents. The next tick takes them again.
    pub(super) fn release_ground(&mut self) -> Result<()> {
        let mut holds = self.holds.take().into_iter().flatten().flatten();
        holds.try_for_each(|hold| self.streamer.release(hold))
    }

    fn hold(&mut self, id: AgentId, place: Option<Place>) -> Result<()> {
        let holds = self.holds.get_or_insert_default();
        holds.resize(holds.len().max(id.index() + 1), None);
        let (held, size) = (&mut holds[id.index()], self.source.terrain.info().voxel_size());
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
