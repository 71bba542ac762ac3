//! Requests for chunks, for a game that fetches them itself.

use wayworld::space::MAX_COORDINATE;
use wayworld::terrain::PatchKey;
use wayworld::visibility::{ChunkOrder, ChunkRequest, Subject};

use crate::boundary::*;
use crate::space::WwChunkKey;

/// The piece of a level that a request asks for.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwSubject {
    /// A chunk's voxels.
    Chunk,
    /// The ground of 16 by 16 columns, with the chunks that hold its surface.
    Column,
    /// The map tile of those columns.
    Tile,
}
codes!(WwSubject::Tile);

/// A request, which may be answered late, out of order, twice or never. Each retry is a new one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkRequest {
    /// It tells it from the other requests of its world or streamer.
    pub serial: u64,
    /// What it asks for.
    pub subject: MaybeUninit<WwSubject>,
    /// Where that is. Unless it is a chunk, `y` is 0.
    pub chunk: WwChunkKey,
}

/// A request to answer, or one that need not be answered any more.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkOrder {
    /// The request.
    pub request: WwChunkRequest,
    /// Whether it is taken back. Answering it does no harm.
    pub is_cancelled: bool,
}

pub(super) fn subject_of(subject: Subject) -> (WwSubject, WwChunkKey) {
    let PatchKey { x, z } = subject.patch();
    match subject {
        Subject::Chunk(key) => (WwSubject::Chunk, key.into()),
        Subject::Column(_) => (WwSubject::Column, [x, 0, z].into()),
        _ => (WwSubject::Tile, [x, 0, z].into()),
    }
}

impl WwChunkRequest {
    pub(super) fn take(self) -> Result<ChunkRequest> {
        let patch = PatchKey { x: self.chunk.x, z: self.chunk.z };
        if <[i32; 3]>::from(self.chunk)
            .iter()
            .any(|it| it.unsigned_abs() > MAX_COORDINATE as u32 / 16)
        {
            return Err(Failure(WwStatus::Limit, "the request's chunk is out of range".into()));
        }
        Ok(ChunkRequest::new(
            self.serial,
            match code(self.subject)? {
                WwSubject::Chunk => Subject::Chunk(self.chunk.into()),
                WwSubject::Column => Subject::Column(patch),
                WwSubject::Tile => Subject::Tile(patch),
            },
        ))
    }
}

impl WwChunkOrder {
    pub(super) fn new(order: ChunkOrder) -> Option<Self> {
        let (request, is_cancelled) = match order {
            ChunkOrder::Fetch(request) => (request, false),
            ChunkOrder::Cancel(request) => (request, true),
            _ => return None,
        };
        let (subject, chunk) = subject_of(request.subject());
        let request =
            WwChunkRequest { serial: request.serial(), subject: MaybeUninit::new(subject), chunk };
        Some(Self { request, is_cancelled })
    }
}
