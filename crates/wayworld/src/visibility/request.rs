//! What a streamer asks for, and the answers.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::range::{HeightRange, chunk_height};
use super::{Chunk, MapTile};
use crate::level::terrain::{Patch, PatchKey, Terrain, TerrainInfo, VoxelChunkKey};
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
    /// The request with this [serial](Self::serial) and subject, for a transport without serde.
    pub fn new(serial: u64, subject: Subject) -> Self {
        Self { serial, subject }
    }

    /// The number that tells this request apart from its streamer's others.
    pub fn serial(self) -> u64 {
        self.serial
    }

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

impl ChunkReply {
    /// Reads the answer from a level, on this thread.
    pub fn read(request: ChunkRequest, terrain: &dyn Terrain) -> Self {
        let is_valid = terrain.info().validate();
        let patch = is_valid.and_then(|()| read_patch(terrain, request.subject.patch()));
        let outcome = patch.and_then(|it| PatchData::extract(request.subject, &it, terrain.info()));
        Self { request, outcome }
    }

    /// Makes the answer from the [patch](Subject::patch) that the host has fetched.
    pub fn from_patch(request: ChunkRequest, patch: &Patch, info: &TerrainInfo) -> Self {
        let checked = info.validate().and_then(|()| patch.validate(request.subject.patch(), info));
        let outcome = checked.and_then(|()| PatchData::extract(request.subject, patch, info));
        Self { request, outcome }
    }

    /// Answers a request for a chunk from the host's own storage. Any other request fails, so a
    /// host that has only chunks should [turn map tiles
    /// off](super::SightSettings::with_tiles_in_flight). The chunk must use the level's materials
    /// and scale.
    pub fn from_chunk(request: ChunkRequest, chunk: Chunk) -> Self {
        let Subject::Chunk(key) = request.subject else {
            return Self::failed(request, Error::invalid("a chunk is no answer to it"));
        };
        let data = PatchData { chunks: vec![(key, chunk)], ..PatchData::empty(key.patch()) };
        Self { request, outcome: Ok(data) }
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
}

/// Reads a patch and checks it.
pub(super) fn read_patch(terrain: &dyn Terrain, key: PatchKey) -> Result<Patch> {
    let mut patch = Patch::default();
    terrain.read(key, &mut patch)?;
    patch.validate(key, terrain.info())?;
    Ok(patch)
}

/// What a successful reply holds. All of it is of one patch.
#[derive(Debug)]
pub(super) struct PatchData {
    pub(super) key: PatchKey,
    /// The patch has only air outside these heights.
    pub(super) non_air: Option<HeightRange>,
    pub(super) chunks: Vec<(VoxelChunkKey, Chunk)>,
    pub(super) tile: Option<MapTile>,
    /// For each column, the top of its highest solid in height steps.
    pub(super) ground: Option<Vec<Option<i32>>>,
}

impl PatchData {
    pub(super) fn empty(key: PatchKey) -> Self {
        Self { key, non_air: None, chunks: Vec::new(), tile: None, ground: None }
    }

    /// Takes from a validated patch what a request for `subject` needs.
    pub(super) fn extract(subject: Subject, patch: &Patch, info: &TerrainInfo) -> Result<Self> {
        let non_air = HeightRange::of_patch(patch, info);
        let mut data = Self { non_air: Some(non_air), ..Self::empty(subject.patch()) };
        match subject {
            Subject::Chunk(key) => data.add_chunk(key.y, patch, info)?,
            Subject::Tile(_) => data.tile = Some(MapTile::new(patch, info)),
            Subject::Column(_) => {
                let is_solid = |id| info.palette().material(id).is_some_and(|m| m.is_solid());
                let surface = |at| patch.nth_column(at).iter().rfind(|it| is_solid(it.material));
                let ground = Vec::from_iter((0..256).map(|at| Some(surface(at)?.top)));
                for y in BTreeSet::from_iter(
                    ground.iter().flatten().map(|top| chunk_height(top - 1, info)),
                ) {
                    data.add_chunk(y, patch, info)?;
                }
                data.ground = Some(ground);
            }
        }
        Ok(data)
    }

    /// Adds the patch's chunk at height `y`.
    pub(super) fn add_chunk(&mut self, y: i32, patch: &Patch, info: &TerrainInfo) -> Result<()> {
        let chunk = Chunk::new(patch.voxel_chunk(y, info), info.palette())?;
        self.chunks.push((self.key.at(y), chunk));
        Ok(())
    }
}
