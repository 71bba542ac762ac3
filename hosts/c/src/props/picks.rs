//! What props are: entries of the recipe's collections, each as one number.

use serde_json::json;
use wayworld::collection::{Picked, Value};

use crate::boundary::*;
use crate::space::WwVector;
use crate::world::WwWorld;

impl WwWorld {
    fn picked(self, pick: u64, body: impl FnOnce(Picked<'_>) -> Result) -> WwStatus {
        self.read(|running| {
            let (props, picks) = running.props()?;
            body(props.scatter().recipe().library().get(picks.unpack(pick)?)?)
        })
    }
}

/// A box along an asset's own axes.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwBounds {
    /// The corner with the least coordinates.
    pub min: WwVector,
    /// The corner with the greatest.
    pub max: WwVector,
}

/// The pick of a collection's entry, by its position from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pick(
    world: WwWorld,
    collection: *const c_char,
    entry: u32,
    pick: *mut u64,
) -> WwStatus {
    world.read(|running| {
        let (props, picks) = running.props()?;
        let library = props.scatter().recipe().library();
        put(pick, picks.pack(library.raw(text(collection)?, entry as usize, None)?))
    })
}

/// The path of a pick's asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pick_asset(
    world: WwWorld,
    pick: u64,
    asset: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.picked(pick, |picked| put_text((asset, capacity, count), picked.asset()))
}

/// The position of a pick's variant in its entry, if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pick_variant(
    world: WwWorld,
    pick: u64,
    variant: *mut u32,
    found: *mut bool,
) -> WwStatus {
    world.read(|running| {
        let index = running.props()?.1.unpack(pick)?.variant_index();
        put_found(variant, found, index.map(|index| index as u32))
    })
}

/// The bounds of a pick's asset, if they are known.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pick_bounds(
    world: WwWorld,
    pick: u64,
    bounds: *mut WwBounds,
    found: *mut bool,
) -> WwStatus {
    world.picked(pick, |picked| {
        let known = picked
            .entry()
            .bounds()
            .map(|known| WwBounds { min: known.min.into(), max: known.max.into() });
        put_found(bounds, found, known)
    })
}

/// A pick's properties, as a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_pick_properties(
    world: WwWorld,
    pick: u64,
    properties: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    let plain = |value| match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => json!(value),
        Value::Text(value) => json!(value),
        Value::Vector(value) => json!(value),
        _ => json!(null),
    };
    world.picked(pick, |picked| {
        let all = picked.properties().into_iter().map(|(name, value)| (name, plain(value)));
        put_text(
            (properties, capacity, count),
            &serde_json::Value::Object(all.collect()).to_string(),
        )
    })
}
