//! A game's answers to requests for chunks.

use wayworld::terrain::Patch;
use wayworld::visibility::ChunkReply;
use wayworld::{Error, ErrorKind};

use super::chunk::WwChunk;
use super::requests::{WwChunkOrder, WwChunkRequest};
use crate::boundary::*;
use crate::setup::custom::{WwColumnSpan, fill_patch};
use crate::setup::level::WwLevel;
use crate::space::WwChunkKey;
use crate::world::WwWorld;

/// The answer to a request. Making one may take a flood fill, so prefer a worker thread. It can be
/// received once, and is then destroyed like any object.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwChunkReply {
    pub handle: u64,
}
handle!(WwChunkReply, Option<ChunkReply>);

impl WwChunkReply {
    pub(super) fn take(self) -> Result<ChunkReply> {
        let spent = || Failure(WwStatus::Stale, "that reply has been received".into());
        self.object()?.write(|reply| reply.take().ok_or_else(spent))
    }
}

/// Reads the answer to any request from a level, on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_reply_read(
    request: WwChunkRequest,
    level: WwLevel,
    reply: *mut WwChunkReply,
) -> WwStatus {
    WwChunkReply::create(reply, || Ok(Some(ChunkReply::read(request.take()?, &*level.terrain()?))))
}

/// Makes the answer to any request from all the spans of its 16 by 16 columns, in the materials and
/// the scale of a level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_reply_from_spans(
    request: WwChunkRequest,
    spans: *const WwColumnSpan,
    spans_count: usize,
    level: WwLevel,
    reply: *mut WwChunkReply,
) -> WwStatus {
    WwChunkReply::create(reply, || {
        let mut patch = Patch::default();
        fill_patch(slice(spans, spans_count)?.to_vec(), &mut patch)?;
        Ok(Some(ChunkReply::from_patch(request.take()?, &patch, level.terrain()?.info())))
    })
}

/// Answers a request for a chunk. Any other fails, so a server that has only chunks turns tiles off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_reply_from_chunk(
    request: WwChunkRequest,
    chunk: WwChunk,
    reply: *mut WwChunkReply,
) -> WwStatus {
    WwChunkReply::create(reply, || {
        Ok(Some(ChunkReply::from_chunk(request.take()?, chunk.cloned()?)))
    })
}

/// Says why a request could not be answered. It is made again later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_chunk_reply_failed(
    request: WwChunkRequest,
    reason: *const c_char,
    reply: *mut WwChunkReply,
) -> WwStatus {
    WwChunkReply::create(reply, || {
        Ok(Some(ChunkReply::failed(request.take()?, Error::new(ErrorKind::Io, text(reason)?))))
    })
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_chunk_reply_destroy(reply: WwChunkReply) -> WwStatus {
    reply.destroy()
}

/// With `served_chunks`, the orders since the last call. They stay if the buffer is null or too small.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_take_chunk_orders(
    world: WwWorld,
    orders: *mut WwChunkOrder,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.write(|running| {
        running
            .chunk_orders
            .extend(running.world.live()?.drain_chunk_orders().filter_map(WwChunkOrder::new));
        put_drained((orders, item_size, capacity, count), &mut running.chunk_orders)
    })
}

/// Takes an answer for the next tick. The world lays its own edits and parts over it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_receive_chunk(world: WwWorld, reply: WwChunkReply) -> WwStatus {
    world.change(|world, _| Ok(world.receive_chunk(reply.take()?)?))
}

/// Takes a chunk that has changed on the game's server.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_replace_chunk(
    world: WwWorld,
    key: WwChunkKey,
    chunk: WwChunk,
) -> WwStatus {
    world.change(|world, _| Ok(world.replace_chunk(key.into(), chunk.cloned()?)?))
}
