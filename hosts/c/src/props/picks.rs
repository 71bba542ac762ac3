//! What props are: entries of the recipe's collections, each as one number.

use wayworld::collection::Picked;

use crate::boundary::*;
use crate::collections::recipe::{Authored, WwRecipe};
use crate::collections::values::to_json;
use crate::space::WwBounds;
use crate::world::WwWorld;

impl WwWorld {
    fn picked(self, pick: u64, body: impl FnOnce(Picked<'_>) -> Result) -> WwStatus {
        self.read(|running| {
            let (props, picks) = running.props()?;
            body(props.scatter().recipe().library().get(picks.unpack(pick)?)?)
        })
    }
}

/// A copy of the recipe that its props grow from, which says all that their picks carry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_recipe(world: WwWorld, recipe: *mut WwRecipe) -> WwStatus {
    WwRecipe::create(recipe, || {
        world.object()?.read(|running| Authored::new(running.props()?.0.scatter().recipe().clone()))
    })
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
    world.picked(pick, |picked| put_found(bounds, found, picked.entry().bounds().map(Into::into)))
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
    world.picked(pick, |picked| {
        put_text((properties, capacity, count), &to_json(&picked.properties()))
    })
}
