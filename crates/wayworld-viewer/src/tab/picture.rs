//! The level as a page has it. When the level is baked again, only what differs is sent.

use std::time::Instant;

use wayworld::world::{Event, WatcherId};
use wayworld::{Result, World};

use super::blocks::Blocks;
use super::chunks::Chunks;
use super::context::TickContext;
use super::minimap::Minimap;
use super::surface::Surface;
use crate::frame::Frame;
use crate::request::Look;
use crate::space::{LevelKind, PageSpace};

#[derive(Default)]
pub(super) struct Picture {
    /// The kind, origin and scale that everything on the page was built for.
    coordinates: Option<(LevelKind, [i32; 3], [f64; 3])>,
    chunks: Chunks,
    pub(super) blocks: Blocks,
    pub(super) surface: Surface,
    minimap: Minimap,
}

impl Picture {
    /// Starts to show a world, and says whether the page may keep what it has.
    pub(super) fn begin(&mut self, world: &World, space: &PageSpace) -> bool {
        let coordinates = Some((space.kind, space.origin, space.scale));
        let is_kept = self.coordinates == coordinates;
        if !is_kept {
            *self = Self { coordinates, ..Self::default() };
        }
        self.minimap.begin(world);
        is_kept
    }

    pub(super) fn outdate(&mut self) {
        self.chunks.outdate();
        self.blocks.outdate();
        self.surface.outdate();
    }

    pub(super) fn note_events(&mut self, events: &[Event]) {
        self.chunks.note_events(events);
        self.blocks.note_events(events);
        self.minimap.note_events(events);
    }

    pub(super) fn write(
        &mut self,
        world: &World,
        context: &TickContext<'_>,
        look: &Look,
        camera: Option<WatcherId>,
        frame: &mut Frame,
    ) -> Result<()> {
        let (space, deadline) = (&context.space, Instant::now() + context.budget);
        self.minimap.write(world, space, look, frame);
        if let Some(camera) = camera {
            self.chunks.write(world, space, look, camera, deadline, frame)?;
        }
        match space.kind {
            LevelKind::Voxels => Ok(()),
            _ => self.blocks.write(world, context, look, frame),
        }
    }
}
