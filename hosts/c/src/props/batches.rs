//! Props for instanced drawing.

use std::sync::Arc;

use super::WwInstance;
use crate::boundary::*;
use crate::space::{WwChunkKey, WwRotation, WwTransform, WwVector};
use crate::world::{Running, WwWorld};

/// The props of some chunks of a world, sorted for instanced drawing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBatches {
    pub handle: u64,
}
handle!(WwBatches, Batches);

pub(crate) struct Batches {
    world: Arc<Object<Running>>,
    /// In order of pick.
    instances: Vec<WwInstance>,
}

/// A run of instances of one entry and variant, for one draw.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBatch {
    /// What they are, for `ww_world_pick_asset`.
    pub pick: u64,
    /// The position of the first among the instances.
    pub first: u32,
    /// How many there are.
    pub count: u32,
}

/// Empty batches for a world's props.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_batches_new(world: WwWorld, batches: *mut WwBatches) -> WwStatus {
    WwBatches::create(batches, || Ok(Batches { world: world.object()?, instances: Vec::new() }))
}

/// Frees them.
#[unsafe(no_mangle)]
pub extern "C" fn ww_batches_destroy(batches: WwBatches) -> WwStatus {
    batches.destroy()
}

/// Fills them with the props of some chunks, and lists the batches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_batches_fill(
    batches: WwBatches,
    chunks: *const WwChunkKey,
    chunks_count: usize,
    list: *mut WwBatch,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    fill(batches, (list, item_size, capacity, count), |running, instances| {
        let (props, picks) = running.props()?;
        let all = slice(chunks, chunks_count)?.iter().flat_map(|&key| props.in_chunk(key.into()));
        instances.extend(all.map(|instance| WwInstance::new(instance, picks)));
        Ok(())
    })
}

/// Fills the batches with the props whose bounds a camera may see. Draw these rather than the props
/// of visible chunks, since a tree can show over the hill that hides its chunk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_batches_fill_visible(
    batches: WwBatches,
    watcher: WwWatcherId,
    list: *mut WwBatch,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    fill(batches, (list, item_size, capacity, count), |running, instances| {
        let (picks, seen) =
            (running.props()?.1, running.world.visible_props(running.stamp.take(watcher)?)?);
        instances.extend(seen.map(|instance| WwInstance::new(instance, picks)));
        Ok(())
    })
}

unsafe fn fill(
    batches: WwBatches,
    list: (*mut WwBatch, usize, usize, *mut usize),
    gather: impl FnOnce(&Running, &mut Vec<WwInstance>) -> Result,
) -> WwStatus {
    batches.write(|Batches { world, instances }| {
        instances.clear();
        world.read(|running| gather(running, instances))?;
        instances
            .sort_unstable_by_key(|instance| (instance.pick, instance.id.high, instance.id.low));
        let runs = instances.chunk_by(|a, b| a.pick == b.pick).scan(0, |next, run| {
            let (first, count) = (*next, run.len() as u32);
            *next += count;
            Some(WwBatch { pick: run[0].pick, first, count })
        });
        put_sized_list(list, runs)
    })
}

/// The instances of all the batches.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_batches_instances(
    batches: WwBatches,
    instances: *mut WwInstance,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    batches.read(|all| {
        put_sized_list((instances, item_size, capacity, count), all.instances.iter().copied())
    })
}

/// A matrix of 16 numbers for each instance, column by column, measured from `origin`.
/// Optional: `origin`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_batches_matrices(
    batches: WwBatches,
    origin: WwVector,
    matrices: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    batches.read(|Batches { instances, .. }| {
        finite("the origin", origin.x + origin.y + origin.z)?;
        let mut current = [0.0; 16];
        let numbers = (0..instances.len() * 16).map(|at| {
            if at % 16 == 0 {
                current = matrix(&instances[at / 16].transform, origin);
            }
            current[at % 16] as f32
        });
        put_list((matrices, capacity, count), numbers)
    })
}

#[rustfmt::skip]
fn matrix(transform: &WwTransform, origin: WwVector) -> [f64; 16] {
    let WwTransform { position: at, rotation: WwRotation { x, y, z, w }, scale } = *transform;
    let WwVector { x: a, y: b, z: c } = scale;
    [
        a * (1.0 - 2.0 * (y * y + z * z)), a * 2.0 * (x * y + z * w), a * 2.0 * (x * z - y * w), 0.0,
        b * 2.0 * (x * y - z * w), b * (1.0 - 2.0 * (x * x + z * z)), b * 2.0 * (y * z + x * w), 0.0,
        c * 2.0 * (x * z + y * w), c * 2.0 * (y * z - x * w), c * (1.0 - 2.0 * (x * x + y * y)), 0.0,
        at.x - origin.x, at.y - origin.y, at.z - origin.z, 1.0,
    ]
}
