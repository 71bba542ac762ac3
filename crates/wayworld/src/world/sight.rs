//! The voxel chunks and props that the world's cameras see.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Event, WatcherId};
use crate::base::space::{Grid, Place};
use crate::crowd::{AgentId, Crowd, Occupant, Staged};
use crate::level::terrain::Terrain;
use crate::scenery::props::{PropEvent, Props};
use crate::visibility::{
    self, ChunkLoader, ChunkReply, ChunkRequest, Hold, Observer, SightSettings, Streamer,
};
use crate::{Error, ErrorKind, Navigator, Result};

/// A request that was answered in some tick, and whether it failed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Answered(ChunkRequest, bool);

pub(super) struct Sight {
    pub streamer: Streamer,
    /// Started for the first camera.
    loader: Option<ChunkLoader>,
    has_threads: bool,
    /// With every edit but those in `edited`.
    terrain: Arc<dyn Terrain>,
    edited: Vec<[[i32; 3]; 2]>,
    pub names: BTreeMap<Observer, WatcherId>,
    /// While there are cameras, the hold on the ground under each agent, by its index.
    holds: Option<Vec<Option<Hold>>>,
    /// How many props are in memory.
    pub props: usize,
}

impl Sight {
    pub(super) fn new(
        navigator: &Navigator,
        settings: &SightSettings,
        has_threads: bool,
    ) -> Result<Self> {
        let terrain = navigator.terrain_snapshot();
        let (loader, edited, names, holds, props) = Default::default();
        let streamer = Streamer::new(terrain.info(), settings)?;
        Ok(Self { streamer, loader, has_threads, terrain, edited, names, holds, props })
    }

    /// Whether there has never been a camera.
    pub(super) fn is_idle(&self) -> bool {
        self.loader.is_none()
    }

    pub(super) fn start(&mut self) -> Result<()> {
        if self.is_idle() {
            self.loader =
                Some(ChunkLoader::new(Arc::clone(&self.terrain), self.has_threads.into())?);
        }
        Ok(())
    }

    pub(super) fn note_edit(&mut self, corners: [[i32; 3]; 2]) {
        self.edited.push(corners);
    }

    pub(super) fn take_edits(
        &mut self,
        navigator: &Navigator,
        mut props: Option<&mut Props>,
        events: &mut Vec<Event>,
    ) {
        if self.edited.is_empty() {
            return;
        }
        self.terrain = navigator.terrain_snapshot();
        self.loader.iter_mut().for_each(|loader| loader.set_terrain(Arc::clone(&self.terrain)));
        for [corner, other] in self.edited.drain(..).filter(|_| self.loader.is_some()) {
            events
                .extend(self.streamer.edit(corner, other, &*self.terrain).err().map(Event::Failed));
            props.iter_mut().for_each(|props| props.voxels_changed(corner, other));
        }
    }

    /// Takes the replies that are ready, or those that were `logged`, and updates every draw set.
    pub(super) fn update(
        &mut self,
        logged: Option<&[Answered]>,
        log: &mut Vec<Answered>,
        mut props: Option<&mut Props>,
        events: &mut Vec<Event>,
    ) {
        let Some(loader) = &mut self.loader else { return };
        let again = |&Answered(request, failed): &Answered| match failed {
            true => ChunkReply::failed(
                request,
                Error::new(ErrorKind::Io, "it failed in the recorded run"),
            ),
            false => loader.answer(request),
        };
        let replies = logged.map(|logged| logged.iter().map(again).collect());
        for reply in replies.unwrap_or_else(|| loader.poll()) {
            log.push(Answered(reply.request(), reply.error().is_some()));
            self.streamer.receive(reply);
        }
        self.streamer.update();
        loader.submit(self.streamer.drain_orders().filter(|_| logged.is_none()));
        for event in self.streamer.drain_events() {
            match (&event, &mut props) {
                (&visibility::ChunkEvent::Loaded(key), Some(props)) => props.chunk_loaded(key),
                (&visibility::ChunkEvent::Unloaded(key), Some(props)) => props.chunk_unloaded(key),
                _ => {}
            }
            events.extend(translate(event, &self.names));
        }
        self.names.retain(|&observer, _| self.streamer.visible(observer).is_ok());
        if let Some(props) = props {
            let failure = props.update(&*self.terrain).err();
            let is_final = |error: &Error| error.kind() != ErrorKind::NotLoaded;
            events.extend(failure.filter(is_final).map(Event::Failed));
            for event in props.drain_events() {
                self.props += usize::from(matches!(event, PropEvent::Appeared(_)));
                self.props -= usize::from(matches!(event, PropEvent::Vanished(_)));
                events.push(Event::Prop(event));
            }
        }
    }

    /// Keeps the chunks under the agents that have moved since the occupancy was last committed.
    pub(super) fn hold_ground(&mut self, crowd: &Crowd, moves: &[Staged], grid: Grid) {
        match (&self.holds, self.names.is_empty()) {
            (None, true) => {}
            (None, false) => {
                crowd.agents().for_each(|agent| self.hold(agent.id(), Some(agent.place()), grid))
            }
            (Some(_), true) => self.hold_anew(),
            (Some(_), false) => {
                for &(occupant, place) in moves {
                    if let Occupant::Agent(id) = occupant {
                        self.hold(id, place, grid);
                    }
                }
            }
        }
    }

    /// Lets all ground go, to be held again by the next tick.
    pub(super) fn hold_anew(&mut self) {
        self.holds
            .take()
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|hold| _ = self.streamer.release(hold));
    }

    /// Ground that is out of the streamer's range is not held.
    fn hold(&mut self, id: AgentId, place: Option<Place>, grid: Grid) {
        let holds = self.holds.get_or_insert_default();
        holds.resize(holds.len().max(id.index() + 1), None);
        let (slot, size) = (&mut holds[id.index()], self.terrain.info().voxel_size());
        let floor = place.map(|place| {
            grid.position(Place { y: place.y - 1, ..place }).map(|v| (v / size).floor() as i32)
        });
        match (*slot, floor) {
            (Some(hold), Some(floor)) => _ = self.streamer.move_hold(hold, floor, floor),
            (None, Some(floor)) => *slot = self.streamer.hold(floor, floor).ok(),
            (_, None) => _ = slot.take().map(|hold| self.streamer.release(hold)),
        }
    }
}

fn translate(
    event: visibility::ChunkEvent,
    names: &BTreeMap<Observer, WatcherId>,
) -> Option<Event> {
    use visibility::ChunkEvent as Seen;
    Some(match event {
        Seen::Loaded(key) => Event::ChunkLoaded(key),
        Seen::Changed(key) | Seen::BorderChanged(key) => Event::ChunkChanged(key),
        Seen::Unloaded(key) => Event::ChunkUnloaded(key),
        Seen::Shown(observer, key) => Event::Shown(*names.get(&observer)?, key),
        Seen::Hidden(observer, key) => Event::Hidden(*names.get(&observer)?, key),
        Seen::TileLoaded(key) => Event::TileLoaded(key),
        Seen::TileUnloaded(key) => Event::TileUnloaded(key),
        Seen::GroundFound(observer, ground) => Event::GroundFound(*names.get(&observer)?, ground),
        Seen::Failed(subject, error) => Event::Failed(error.within(subject)),
    })
}
