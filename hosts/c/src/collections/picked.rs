//! What a pick carries.

use wayworld::collection::Picked;

use super::entry::WwDescriptorKind;
use super::recipe::WwRecipe;
use super::values::to_json;
use crate::boundary::*;
use crate::space::{WwBounds, WwRotation, WwTransform, WwVector};

/// The numbers of a pick.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPickInfo {
    /// Its entry's position in its collection.
    pub entry: u32,
    /// Its variant's position in the entry, or -1 if it has none.
    pub variant: i32,
    /// The entry's, as authored.
    pub weight: u64,
    /// Those of its asset, with `has_bounds`.
    pub bounds: WwBounds,
    /// Whether they are known.
    pub has_bounds: bool,
}

/// A socket of one instance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwSocketPoint {
    /// Made from the instance's id and the socket's name, to pick what goes on it.
    pub id: u64,
    /// Where it is.
    pub transform: WwTransform,
}

impl WwRecipe {
    fn picked(self, pick: u64, body: impl FnOnce(Picked<'_>) -> Result) -> WwStatus {
        self.read(|it| body(it.library().get(it.picks.unpack(pick)?)?))
    }
}

/// The pick of a collection's entry, by its position from 0 and whatever its weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick(
    recipe: WwRecipe,
    collection: *const c_char,
    entry: u32,
    pick: *mut u64,
) -> WwStatus {
    recipe.read(|it| {
        put(pick, it.picks.pack(it.library().raw(text(collection)?, entry as usize, None)?))
    })
}

/// The pick of one variant of a collection's entry, by their positions from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_variant_pick(
    recipe: WwRecipe,
    collection: *const c_char,
    entry: u32,
    variant: u32,
    pick: *mut u64,
) -> WwStatus {
    recipe.read(|it| {
        put(
            pick,
            it.picks.pack(it.library().raw(
                text(collection)?,
                entry as usize,
                Some(variant as usize),
            )?),
        )
    })
}

/// A pick's entry, variant, weight and bounds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_info(
    recipe: WwRecipe,
    pick: u64,
    info: *mut WwPickInfo,
    size: usize,
) -> WwStatus {
    recipe.read(|it| {
        let pick = it.picks.unpack(pick)?;
        let entry = it.library().get(pick)?.entry();
        let numbers = WwPickInfo {
            entry: pick.entry_index() as u32,
            variant: pick.variant_index().map_or(-1, |index| index as i32),
            weight: entry.weight(),
            bounds: entry.bounds().map(Into::into).unwrap_or_default(),
            has_bounds: entry.bounds().is_some(),
        };
        put_sized(info, size, numbers)
    })
}

/// The path of a pick's asset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_asset(
    recipe: WwRecipe,
    pick: u64,
    asset: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| put_text((asset, capacity, count), picked.asset()))
}

/// The name of a pick's entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_name(
    recipe: WwRecipe,
    pick: u64,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| put_text((name, capacity, count), picked.entry().name()))
}

/// The collection that holds a pick's entry.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_host(
    recipe: WwRecipe,
    pick: u64,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| put_text((name, capacity, count), picked.host().name()))
}

/// A pick's type, such as `mesh`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_type(
    recipe: WwRecipe,
    pick: u64,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| put_text((name, capacity, count), picked.type_name()))
}

/// Whether a pick is of a type, or of one under that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_is_a(
    recipe: WwRecipe,
    pick: u64,
    type_name: *const c_char,
    is_one: *mut bool,
) -> WwStatus {
    recipe.picked(pick, |picked| put(is_one, picked.is_a(text(type_name)?)))
}

/// A pick's properties, as a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_properties(
    recipe: WwRecipe,
    pick: u64,
    json: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| put_text((json, capacity, count), &to_json(&picked.properties())))
}

/// One of a pick's descriptors, as a JSON object, which is empty if it has none.
/// Optional: `kind`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_descriptor(
    recipe: WwRecipe,
    pick: u64,
    kind: MaybeUninit<WwDescriptorKind>,
    json: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        let descriptor = match code(kind)? {
            WwDescriptorKind::Instanced => picked.instanced_descriptor(),
            WwDescriptorKind::Single => picked.single_descriptor(),
        };
        put_text((json, capacity, count), &descriptor.map_or("{}".into(), to_json))
    })
}

/// The materials that a pick's variant overrides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_materials(
    recipe: WwRecipe,
    pick: u64,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        put_texts((texts, capacity, count), materials(picked).map(|(_, path)| path))
    })
}

/// The mesh slots of `ww_recipe_pick_materials`, in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_material_slots(
    recipe: WwRecipe,
    pick: u64,
    slots: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        put_list((slots, capacity, count), Vec::from_iter(materials(picked).map(|(slot, _)| slot)))
    })
}

fn materials(picked: Picked<'_>) -> impl Iterator<Item = (u32, &str)> {
    picked.variant().into_iter().flat_map(|variant| variant.materials())
}

/// The sockets of an instance of a pick, which has this id and transform.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_sockets(
    recipe: WwRecipe,
    pick: u64,
    id: u64,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
    sockets: *mut WwSocketPoint,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        let all = picked.sockets(id, WwTransform { position, rotation, scale }.into());
        put_sized_list(
            (sockets, item_size, capacity, count),
            all.map(|it| WwSocketPoint { id: it.id, transform: (&it.transform).into() }),
        )
    })
}

/// The names of `ww_recipe_pick_sockets`, in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_socket_names(
    recipe: WwRecipe,
    pick: u64,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        put_texts((texts, capacity, count), picked.entry().sockets().iter().map(|it| it.name()))
    })
}

/// The tags of `ww_recipe_pick_sockets`, in the same order. A socket without one has an empty text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_pick_socket_tags(
    recipe: WwRecipe,
    pick: u64,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.picked(pick, |picked| {
        put_texts((texts, capacity, count), picked.entry().sockets().iter().map(|it| it.tag()))
    })
}

/// The positions in a list of picks, sorted so that equal picks are together for instanced drawing.
/// Gaps are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_recipe_partition(
    recipe: WwRecipe,
    picks: *const u64,
    picks_count: usize,
    positions: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    recipe.read(|it| {
        let picks = slice(picks, picks_count)?;
        let filled = Vec::from_iter((0..picks.len()).filter(|&at| picks[at] != 0));
        let batches = it.picks.partition(filled.iter().map(|&at| picks[at]))?;
        put_list(
            (positions, capacity, count),
            Vec::from_iter(
                batches.into_iter().flat_map(|it| it.points).map(|at| filled[at] as u32),
            ),
        )
    })
}
