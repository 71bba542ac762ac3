//! Props, one at a time.

mod batches;
mod picks;
mod scatter;

use wayworld::props::Props;
use wayworld::scatter::{Instance, InstanceId};

use crate::boundary::*;
use crate::collections::packing::Picks;
use crate::space::{WwBounds, WwTransform};
use crate::world::{Running, WwWorld};

/// The name of a prop, which is the same in every world of one level, recipe and seed.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwInstanceId {
    /// The upper 64 bits.
    pub high: u64,
    /// The lower 64 bits.
    pub low: u64,
}

impl From<InstanceId> for WwInstanceId {
    fn from(id: InstanceId) -> Self {
        Self { high: (id.to_bits() >> 64) as u64, low: id.to_bits() as u64 }
    }
}

impl From<WwInstanceId> for InstanceId {
    fn from(id: WwInstanceId) -> Self {
        Self::from_bits(u128::from(id.high) << 64 | u128::from(id.low))
    }
}

/// A prop in the world.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwInstance {
    /// Its name.
    pub id: WwInstanceId,
    /// What it is, for `ww_world_pick_asset`.
    pub pick: u64,
    /// Where it is.
    pub transform: WwTransform,
}

impl Running {
    fn props(&self) -> Result<(&Props, &Picks)> {
        let both = self.world.props().zip(self.picks.as_ref());
        both.ok_or_else(|| invalid("this world was built with no scatter"))
    }
}

impl WwInstance {
    fn new(instance: &Instance, picks: &Picks) -> Self {
        let (id, transform) = (instance.id().into(), instance.transform().into());
        Self { id, pick: picks.pack(instance.pick()), transform }
    }
}

/// A prop, if it is in a chunk that is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_prop(
    world: WwWorld,
    id: WwInstanceId,
    instance: *mut WwInstance,
    size: usize,
    found: *mut bool,
) -> WwStatus {
    world.read(|running| {
        let (props, picks) = running.props()?;
        let prop = props.get(id.into()).map(|prop| WwInstance::new(prop, picks));
        put(found, prop.is_some()).and(put_sized(instance, size, prop.unwrap_or_default()))
    })
}

/// A prop, whether or not its chunk is in memory, unless it is not in the world. It reads the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_find_prop(
    world: WwWorld,
    id: WwInstanceId,
    instance: *mut WwInstance,
    size: usize,
    found: *mut bool,
) -> WwStatus {
    world.read(|running| {
        let (props, picks) = running.props()?;
        let prop = props
            .find(running.world.terrain(), id.into())?
            .map(|prop| WwInstance::new(&prop, picks));
        put(found, prop.is_some()).and(put_sized(instance, size, prop.unwrap_or_default()))
    })
}

/// The props of all chunks that are in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_props(
    world: WwWorld,
    instances: *mut WwInstance,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| {
        let (props, picks) = running.props()?;
        put_sized_list(
            (instances, item_size, capacity, count),
            props.instances().map(|prop| WwInstance::new(prop, picks)),
        )
    })
}

/// The props whose bounds a camera may see, though their chunks may be hidden.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_visible_props(
    world: WwWorld,
    watcher: WwWatcherId,
    instances: *mut WwInstance,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| {
        let (picks, seen) =
            (running.props()?.1, running.world.visible_props(running.stamp.take(watcher)?)?);
        put_sized_list(
            (instances, item_size, capacity, count),
            seen.map(|prop| WwInstance::new(prop, picks)),
        )
    })
}

/// The box around a prop in world units, if it is in memory and its asset has bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_prop_bounds(
    world: WwWorld,
    id: WwInstanceId,
    bounds: *mut WwBounds,
    found: *mut bool,
) -> WwStatus {
    world.read(|running| {
        let props = running.props()?.0;
        put_found(
            bounds,
            found,
            props.get(id.into()).and_then(|prop| props.bounds(prop)).map(Into::into),
        )
    })
}

/// Adds a prop for good.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_prop(
    world: WwWorld,
    pick: u64,
    transform: WwTransform,
    id: *mut WwInstanceId,
) -> WwStatus {
    world.write(|running| {
        let pick = running.props()?.1.unpack(pick)?;
        running.change(|world, _| put(id, world.add_prop(pick, transform.into())?.into()))
    })
}

/// Removes a prop for good. Its footprint opens to routes in the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_prop(world: WwWorld, id: WwInstanceId) -> WwStatus {
    world.change(|world, _| Ok(world.remove_prop(id.into())?))
}
