//! Keeps the page's chunks current. The page is sent the chunks that its camera sees, and keeps
//! them until they change or are out of reach.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use serde_json::json;
use wayworld::props::PropEvent;
use wayworld::scatter::InstanceId;
use wayworld::terrain::VoxelChunkKey;
use wayworld::world::{Event, WatcherId};
use wayworld::{Result, World};

use super::cutaway::Cutaway;
use super::scenery::ChunkEncoder;
use crate::frame::{Frame, LastSent};
use crate::request::Look;
use crate::space::{LevelKind, PageSpace};

/// Chunks that a frame carries even if the tab's time is up.
const MIN_CHUNKS_PER_FRAME: usize = 8;

/// A chunk that the page has.
#[derive(Default)]
struct SentChunk {
    content: LastSent,
    props: Vec<InstanceId>,
    /// False once the world's chunk may differ from the page's.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct Chunks {
    on_page: HashMap<VoxelChunkKey, SentChunk>,
    cutaway: Option<Cutaway>,
    encoder: ChunkEncoder,
    /// The draw set of a frozen camera.
    drawn: LastSent,
    /// The page has the chunks of an earlier world, and this one is still loading its own.
    is_catching_up: bool,
}

impl Chunks {
    /// Marks every chunk as stale, because the world has been replaced.
    pub(super) fn outdate(&mut self) {
        self.on_page.values_mut().for_each(|held| held.is_current = false);
        (self.cutaway, self.is_catching_up) = (None, true);
    }

    /// Marks the chunks that these events have put out of date.
    pub(super) fn note_events(&mut self, events: &[Event]) {
        let mut moved = HashSet::new();
        for event in events {
            let key = match *event {
                Event::ChunkLoaded(key) | Event::ChunkChanged(key) => {
                    self.cutaway.iter_mut().for_each(|cutaway| cutaway.note_possible_edit(key));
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
            self.on_page.entry(key).and_modify(|held| held.is_current = false);
        }
        for held in self.on_page.values_mut().filter(|_| !moved.is_empty()) {
            held.is_current &= !held.props.iter().any(|id| moved.contains(id));
        }
    }

    /// Adds new and changed chunks to the frame until the deadline, and names those to drop.
    pub(super) fn write(
        &mut self,
        world: &World,
        space: &PageSpace,
        look: &Look,
        watcher: WatcherId,
        deadline: Instant,
        frame: &mut Frame,
    ) -> Result<()> {
        self.update_cutaway(world, space, look, deadline)?;
        let (streamer, drawn) = match &self.cutaway {
            Some(cutaway) => cutaway.sight()?,
            None => (world.chunks(), world.visible(watcher)?),
        };
        let is_near = |key| look.reaches(space.corner(key).map(|v| v as f64 + 8.0));
        let culled = if look.frozen { streamer.map().keys() } else { Vec::new() };
        // The page draws a prop with its chunk, and a tree may show where its ground doesn't.
        let props = world.visible_props(watcher)?.filter(|_| self.cutaway.is_none());
        let under_props = Vec::from_iter(props.map(|prop| prop.chunk()));
        let wanted = drawn.iter().copied().chain(under_props);
        let wanted = wanted.chain(culled.into_iter().filter(|&key| is_near(key)));
        let (mut listed, mut written, mut pending) = (HashSet::new(), 0, 0);
        for key in wanted.filter(|&key| listed.insert(key)) {
            if self.on_page.get(&key).is_some_and(|held| held.is_current) {
                continue;
            }
            if written >= MIN_CHUNKS_PER_FRAME && Instant::now() > deadline {
                pending += 1;
                continue;
            }
            let held = self.on_page.entry(key).or_default();
            held.is_current = true;
            let chunk = self.encoder.read(world, space, streamer.map(), key, look.cut, frame)?;
            held.props = chunk.ids.clone();
            if held.content.is_new(&chunk) {
                chunk.write(space.corner(key), frame);
            }
            written += 1;
        }
        // Keep stale chunks while a new cut or world loads, so that the terrain doesn't flicker.
        let is_loading = streamer.stats().missing > 0;
        self.is_catching_up &= is_loading || drawn.is_empty();
        let keeps_stale = self.is_catching_up || self.cutaway.is_some() && is_loading;
        let unwanted = self.on_page.extract_if(|&key, held| {
            !(listed.contains(&key) || is_near(key) && (held.is_current || keeps_stale))
        });
        unwanted.for_each(|(key, _)| frame.push("dropped", space.corner(key).to_vec()));
        if self.drawn.is_new((look.frozen, look.frozen.then_some(drawn))) && look.frozen {
            frame.set("drawn", json!(Vec::from_iter(drawn.iter().map(|&key| space.corner(key)))));
        }
        let loading = pending + streamer.stats().missing;
        frame.set("sight", json!({ "drawn": drawn.len(), "loading": loading }));
        Ok(())
    }

    fn update_cutaway(
        &mut self,
        world: &World,
        space: &PageSpace,
        look: &Look,
        deadline: Instant,
    ) -> Result<()> {
        let camera = space.camera(look);
        // Only voxels need a cutaway. The page clips other kinds of level itself.
        let cut = look.cut.filter(|_| space.kind == LevelKind::Voxels);
        if cut != self.cutaway.as_ref().map(Cutaway::height) {
            self.on_page.values_mut().for_each(|held| held.is_current = false);
            self.cutaway = cut.map(|height| Cutaway::new(world, height, &camera)).transpose()?;
        }
        let Some(cutaway) = &mut self.cutaway else { return Ok(()) };
        cutaway.update(world, &camera, deadline, |key| {
            self.on_page.entry(key).and_modify(|held| held.is_current = false);
        })
    }
}
