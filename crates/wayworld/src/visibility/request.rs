//! What a streamer asks for, and the answers.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::range::HeightRange;
use super::{Chunk, MapTile};
use crate::level::terrain::{
    PATCH_SIDE, Patch, PatchKey, Span, Terrain, TerrainInfo, VoxelChunkKey,
};
use crate::{Error, Result};

/// The piece of a level that a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Subject {
    /// A chunk's voxels.
    Chunk(VoxelChunkKey),
    /// The height of the ground in a patch, and the chunks that hold its surface.
    Column(PatchKey),
    /// A patch's [`MapTile`].
    Tile(PatchKey),
}

impl Subject {
    /// The patch that it is made from.
    pub fn patch(self) -> PatchKey {
        match self {
            Self::Chunk(key) => key.patch(),
            Self::Column(patch) | Self::Tile(patch) => patch,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chunk(key) => key.fmt(f),
            Self::Column(PatchKey { x, z }) => write!(f, "surface column ({x}, {z})"),
            Self::Tile(PatchKey { x, z }) => write!(f, "map tile ({x}, {z})"),
        }
    }
}

/// A request for a [`Subject`]. Each retry is a new request. Older requests sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ChunkRequest {
    pub(super) serial: u64,
    pub(super) subject: Subject,
}

impl ChunkRequest {
    /// What is asked for.
    pub fn subject(self) -> Subject {
        self.subject
    }
}

/// An instruction from a streamer to whatever loads for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChunkOrder {
    /// Answer this with a [`ChunkReply`], at any time.
    Fetch(ChunkRequest),
    /// This need not be answered any more. Answering it does no harm.
    Cancel(ChunkRequest),
}

/// The answer to a [`ChunkRequest`]. Making one runs the flood fill, so prefer a worker thread.
#[derive(Debug)]
pub struct ChunkReply {
    pub(super) request: ChunkRequest,
    pub(super) outcome: Result<PatchData>,
}

/// What a successful reply holds. All of it is of one patch.
#[derive(Debug, Default)]
pub(super) struct PatchData {
    /// The patch has only air outside these heights.
    pub(super) non_air: Option<HeightRange>,
    pub(super) chunks: Vec<(VoxelChunkKey, Chunk)>,
    pub(super) tile: Option<MapTile>,
    /// For each column, the top of its highest solid in height steps.
    pub(super) ground: Option<Vec<Option<i32>>>,
}

impl ChunkReply {
    /// Reads the answer from a level, on this thread.
    pub fn read(request: ChunkRequest, terrain: &dyn Terrain) -> Self {
        Self::from_checked(
            request,
            read_patch(terrain, request.subject.patch()).as_ref(),
            terrain.info(),
        )
    }

    /// Makes the answer from the [patch](Subject::patch) that the host has fetched.
    pub fn from_patch(request: ChunkRequest, patch: &Patch, info: &TerrainInfo) -> Self {
        let checked = info.validate().and_then(|()| patch.validate(request.subject.patch(), info));
        Self::from_checked(request, checked.as_ref().map(|()| patch), info)
    }

    /// Answers a request for a chunk from the host's own storage. Any other request fails.
    pub fn from_chunk(request: ChunkRequest, chunk: Chunk) -> Self {
        let Subject::Chunk(key) = request.subject else {
            return Self::failed(request, Error::invalid("a chunk is no answer to it"));
        };
        Self {
            request,
            outcome: Ok(PatchData { chunks: vec![(key, chunk)], ..PatchData::default() }),
        }
    }

    /// Says that a request could not be answered. The streamer asks again later.
    pub fn failed(request: ChunkRequest, error: Error) -> Self {
        Self { request, outcome: Err(error) }
    }

    /// The request that it answers.
    pub fn request(&self) -> ChunkRequest {
        self.request
    }

    /// Why it has failed, if it has.
    pub fn error(&self) -> Option<&Error> {
        self.outcome.as_ref().err()
    }

    /// Makes the answer from a patch that has been validated, or from the failure to get one.
    pub(super) fn from_checked(
        request: ChunkRequest,
        patch: Result<&Patch, &Error>,
        info: &TerrainInfo,
    ) -> Self {
        let patch = patch.map_err(Error::clone);
        Self { request, outcome: patch.and_then(|patch| extract(request.subject, patch, info)) }
    }
}

/// Reads a patch and checks it.
pub(super) fn read_patch(terrain: &dyn Terrain, key: PatchKey) -> Result<Patch> {
    let mut patch = Patch::default();
    terrain.read(key, &mut patch)?;
    patch.validate(key, terrain.info())?;
    Ok(patch)
}

/// Takes from a patch what a request for `subject` needs.
pub(super) fn extract(subject: Subject, patch: &Patch, info: &TerrainInfo) -> Result<PatchData> {
    let height = |step: i32| step.div_euclid(i32::from(info.steps_per_voxel().max(1)) * PATCH_SIDE);
    let heights =
        |span: &Span| HeightRange { bottom: height(span.bottom), top: height(span.top - 1) };
    let non_air = patch.spans().iter().map(heights).fold(HeightRange::NONE, HeightRange::union);
    let mut data = PatchData { non_air: Some(non_air), ..PatchData::default() };
    let mut wanted = BTreeSet::new();
    match subject {
        Subject::Chunk(key) => wanted.extend([key.y]),
        Subject::Tile(_) => data.tile = Some(MapTile::new(patch, info)),
        Subject::Column(_) => {
            let is_solid =
                |span: &&Span| info.palette().material(span.material).is_some_and(|m| m.is_solid());
            let top = |at| patch.nth_column(at).iter().rfind(is_solid).map(|span| span.top);
            let ground = Vec::from_iter((0..256).map(top));
            wanted.extend(ground.iter().flatten().map(|top| height(top - 1)));
            data.ground = Some(ground);
        }
    }
    for y in wanted {
        data.add_chunk(subject.patch(), y, patch, info)?;
    }
    Ok(data)
}

impl PatchData {
    /// Adds the chunk at height `y` of the patch at `key`.
    pub(super) fn add_chunk(
        &mut self,
        key: PatchKey,
        y: i32,
        patch: &Patch,
        info: &TerrainInfo,
    ) -> Result<()> {
        let chunk = Chunk::new(patch.voxel_chunk(y, info), info.palette())?;
        self.chunks.push(([key.x, y, key.z].into(), chunk));
        Ok(())
    }
}
