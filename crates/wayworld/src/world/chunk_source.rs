//! Where a world's voxel chunks come from: its own level, or the game's server.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::visibility::{Chunk, ChunkLoader, ChunkReply, ChunkRequest, Streamer};
use crate::{Error, ErrorKind, Result};

/// A request for chunks that was answered in some tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct LoggedReply {
    request: ChunkRequest,
    failed: bool,
}

pub(super) struct ChunkSource {
    /// The level as of the last [`set_terrain`](Self::set_terrain).
    pub terrain: Arc<EditedTerrain>,
    /// Started for the first camera. With served chunks, only a replay reads from it.
    loader: Option<ChunkLoader>,
    has_threads: bool,
    /// If the game serves the chunks, its replies since the last tick.
    served: Option<Vec<ChunkReply>>,
}

impl ChunkSource {
    pub(super) fn new(terrain: &EditedTerrain, has_threads: bool, is_served: bool) -> Self {
        let (terrain, served) = (Arc::new(terrain.clone()), is_served.then(Vec::new));
        Self { terrain, loader: None, has_threads: has_threads && !is_served, served }
    }

    pub(super) fn is_started(&self) -> bool {
        self.loader.is_some()
    }

    pub(super) fn start(&mut self) -> Result<()> {
        if !self.is_started() {
            self.loader = Some(ChunkLoader::new(self.terrain.clone(), self.has_threads.into())?);
        }
        Ok(())
    }

    /// Moves on to a later state of the level, and returns the one before.
    pub(super) fn set_terrain(&mut self, terrain: &EditedTerrain) -> Arc<EditedTerrain> {
        let terrain = Arc::new(terrain.clone());
        self.loader.iter_mut().for_each(|loader| loader.set_terrain(terrain.clone()));
        std::mem::replace(&mut self.terrain, terrain)
    }

    /// Tells a streamer that a box of voxels has changed since `before`.
    pub(super) fn edit(
        &self,
        streamer: &mut Streamer,
        [corner, other]: [[i32; 3]; 2],
        before: &EditedTerrain,
    ) -> Result<()> {
        match self.served {
            Some(_) => streamer.apply_changes(corner, other, before, &*self.terrain),
            None => streamer.edit(corner, other, &*self.terrain),
        }
    }

    /// Keeps a reply of the game's for the next tick.
    pub(super) fn receive(&mut self, reply: ChunkReply) -> Result<()> {
        let is_started = self.is_started();
        self.served.as_mut().ok_or_else(not_served)?.extend(is_started.then_some(reply));
        Ok(())
    }

    /// Gives a streamer a chunk that the game's server has changed.
    pub(super) fn replace(
        &self,
        streamer: &mut Streamer,
        key: VoxelChunkKey,
        chunk: Chunk,
    ) -> Result<()> {
        self.served.as_ref().ok_or_else(not_served)?;
        // Without a camera no tick would unload the chunk, so it is dropped.
        if !self.is_started() {
            return Ok(());
        }
        match self.changes_in(key.patch()) {
            Some(edited) => streamer.replace(key, chunk.with_changes(key, edited.level(), edited)?),
            None => streamer.replace(key, chunk),
        }
    }

    /// Gives a streamer the replies that are ready, or in a replay those that were `logged`, and
    /// updates it. Its new requests go to the loader, or stay queued if the game serves the chunks.
    pub(super) fn serve(
        &mut self,
        streamer: &mut Streamer,
        logged: Option<&[LoggedReply]>,
        log: &mut Vec<LoggedReply>,
    ) {
        for reply in self.take_replies(logged) {
            log.push(LoggedReply { request: reply.request(), failed: reply.error().is_some() });
            streamer.receive(reply);
        }
        streamer.update();
        match &mut self.loader {
            _ if logged.is_some() => streamer.drain_orders().for_each(drop),
            Some(loader) if self.served.is_none() => loader.submit(streamer.drain_orders()),
            _ => {}
        }
    }

    fn take_replies(&mut self, logged: Option<&[LoggedReply]>) -> Vec<ChunkReply> {
        let Some(loader) = &mut self.loader else { return Vec::new() };
        if let Some(logged) = logged {
            let failure = || Error::new(ErrorKind::Io, "it failed in the recorded run");
            let again = |&LoggedReply { request, failed }: &LoggedReply| match failed {
                true => ChunkReply::failed(request, failure()),
                false => loader.answer(request),
            };
            return logged.iter().map(again).collect();
        }
        let Some(served) = self.served.as_mut().map(std::mem::take) else { return loader.poll() };
        let with_edits =
            |reply: ChunkReply| match self.changes_in(reply.request().subject().patch()) {
                Some(edited) => reply.with_changes(edited.level(), edited),
                None => reply,
            };
        served.into_iter().map(with_edits).collect()
    }

    /// The edited level, if edits or parts change this patch. Elsewhere a served chunk is used as
    /// is.
    fn changes_in(&self, patch: PatchKey) -> Option<&EditedTerrain> {
        self.terrain.has_changes_in(patch).then_some(&self.terrain)
    }
}

fn not_served() -> Error {
    Error::invalid("this world reads its chunks from its level; build it `with_served_chunks`")
}
