//! Keeps the page's chunks current: it is sent those that its camera sees, and keeps them until
//! they change or are out of reach.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::json;
use wayworld::props::PropEvent;
use wayworld::scatter::InstanceId;
use wayworld::terrain::VoxelChunkKey;
use wayworld::world::{Event, WatcherId};
use wayworld::{Result, World};

use super::cutaway::Cutaway;
use super::scenery::Scenery;
use super::{camera, is_in_reach};
use crate::frame::{Frame, Sent};
use crate::request::Look;
use crate::space::Space;

/// Chunks that a frame carries even if the tab's time is up.
const LEAST_CHUNKS: usize = 8;

/// A chunk that the page has.
#[derive(Default)]
struct Held {
    content: Sent,
    props: Vec<InstanceId>,
    is_current: bool,
}

#[derive(Default)]
pub(super) struct Chunks {
    held: HashMap<VoxelChunkKey, Held>,
    cutaway: Option<Cutaway>,
    scenery: Scenery,
    drawn: Sent,
}

impl Chunks {
    pub(super) fn note_events(&mut self, events: &[Event]) {
        let mut moved = HashSet::new();
        for event in events {
            let key = match *event {
                Event::ChunkLoaded(key) | Event::ChunkChanged(key) => {
                    self.cutaway.iter_mut().for_each(|cutaway| cutaway.suspect(key));
                    key
                }
                Event::ChunkUnloaded(key) => key,
                Event::Prop(PropEvent::Appeared(prop)) => prop.chunk(),
                Event::Prop(PropEvent::Changed(prop)) => {
                    moved.insert(prop.id());
                    prop.chunk()
                }
                Event::Prop(PropEvent::Vanished(id)) => {
                    moved.insert(id);
                    continue;
                }
                _ => continue,
            };
            self.held.entry(key).and_modify(|held| held.is_current = false);
        }
        for held in self.held.values_mut().filter(|_| !moved.is_empty()) {
            held.is_current &= !held.props.iter().any(|id| moved.contains(id));
        }
    }

    pub(super) fn write(
        &mut self,
        world: &World,
        space: &Space,
        (look, watcher): (&Look, WatcherId),
        deadline: Instant,
        frame: &mut Frame,
    ) -> Result<()> {
        self.cut(world, space, look, deadline)?;
        let (streamer, drawn) = match &self.cutaway {
            Some(cutaway) => cutaway.sight()?,
            None => (world.chunks(), world.visible(watcher)?),
        };
        let is_near = |key| is_in_reach(look, space.corner(key).map(|v| v as f64 + 8.0));
        let culled = if look.frozen { streamer.map().keys() } else { Vec::new() };
        let wanted = drawn.iter().copied().chain(culled.into_iter().filter(|&key| is_near(key)));
        let (mut listed, mut written, mut pending) = (HashSet::new(), 0, 0);
        for key in wanted.filter(|&key| listed.insert(key)) {
            if self.held.get(&key).is_some_and(|held| held.is_current) {
                continue;
            }
            if written >= LEAST_CHUNKS && Instant::now() > deadline {
                pending += 1;
                continue;
            }
            let held = self.held.entry(key).or_default();
            held.is_current = true;
            let chunk = self.scenery.read(world, space, streamer.map(), key, look.cut, frame)?;
            held.props = chunk.ids.clone();
            if held.content.is_new(&chunk) {
                chunk.write(space.corner(key), frame);
            }
            written += 1;
        }
        // What is out of date stays while a new cut loads, so that the land doesn't blink.
        let is_cutting = self.cutaway.is_some() && streamer.stats().missing > 0;
        let unwanted = self.held.extract_if(|&key, held| {
            !(listed.contains(&key) || is_near(key) && (held.is_current || is_cutting))
        });
        unwanted.for_each(|(key, _)| frame.push("dropped", space.corner(key).to_vec()));
        if self.drawn.is_new((look.frozen, look.frozen.then_some(drawn))) && look.frozen {
            frame.set("drawn", json!(Vec::from_iter(drawn.iter().map(|&key| space.corner(key)))));
        }
        let loading = pending + streamer.stats().missing;
        frame.set("sight", json!({ "drawn": drawn.len(), "loading": loading }));
        Ok(())
    }

    fn cut(&mut self, world: &World, space: &Space, look: &Look, deadline: Instant) -> Result<()> {
        let camera = camera(space, look);
        if look.cut != self.cutaway.as_ref().map(Cutaway::height) {
            self.held.values_mut().for_each(|held| held.is_current = false);
            self.cutaway =
                look.cut.map(|height| Cutaway::new(world, height, &camera)).transpose()?;
        }
        let Some(cutaway) = &mut self.cutaway else { return Ok(()) };
        cutaway.update(world, &camera, deadline, |key| {
            self.held.entry(key).and_modify(|held| held.is_current = false);
        })
    }
}
