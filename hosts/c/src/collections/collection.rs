//! Collections as they are authored.

use wayworld::collection::{
    Bounds, Collection, Entry, Footprint, Module, ModuleSize, Socket, Variant,
};

use super::entry::{WwDescriptorKind, WwEntry, WwVariations};
use super::values::{from_json, parse};
use crate::boundary::*;
use crate::space::{WwBounds, WwRotation, WwTransform, WwVector};

/// A list of weighted entries that is being put together. `ww_recipe_add_collections` checks it.
/// Entries are numbered from 0 as they are added.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCollection {
    pub handle: u64,
}
handle!(WwCollection, Draft);

#[derive(Clone)]
pub(crate) struct Draft {
    /// Any entries that it has came from rows or from flattening, and are final.
    collection: Collection,
    added: Vec<(Entry, Vec<Variant>)>,
}

impl From<Collection> for Draft {
    fn from(collection: Collection) -> Self {
        Self { collection, added: Vec::new() }
    }
}

impl Draft {
    pub(super) fn finished(self) -> Collection {
        let with_variants = |(entry, variants): (Entry, Vec<Variant>)| {
            variants.into_iter().fold(entry, Entry::with_variant)
        };
        self.collection.with_entries(self.added.into_iter().map(with_variants))
    }

    fn added(&mut self, entry: u32) -> Result<&mut (Entry, Vec<Variant>)> {
        let position = (entry as usize).checked_sub(self.collection.entries().len());
        let found = position.and_then(|position| self.added.get_mut(position));
        found.ok_or_else(|| invalid(format!("no entry {entry} has been added to this collection")))
    }
}

impl WwCollection {
    fn change(self, make: impl FnOnce(Collection) -> Result<Collection>) -> WwStatus {
        self.write(|draft| make(draft.collection.clone()).map(|changed| draft.collection = changed))
    }

    fn change_entry(self, entry: u32, make: impl FnOnce(Entry) -> Result<Entry>) -> WwStatus {
        self.write(|draft| {
            let (entry, _) = draft.added(entry)?;
            make(entry.clone()).map(|changed| *entry = changed)
        })
    }

    unsafe fn add(
        self,
        settings: *const WwEntry,
        index: *mut u32,
        make: impl FnOnce() -> Result<Entry>,
    ) -> WwStatus {
        self.write(|Draft { collection, added }| {
            added.push((sized_or_default(settings)?.apply(make()?), Vec::new()));
            put(index, (collection.entries().len() + added.len() - 1) as u32)
        })
    }
}

/// What a module's length is.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwModuleSize {
    /// The one that is given.
    Length,
    /// That of its bounds along X.
    X,
    /// Along Y.
    Y,
    /// Along Z.
    Z,
    /// The least of those.
    Min,
    /// The greatest.
    Max,
    /// Their mean.
    Average,
}
codes!(WwModuleSize::Average);

/// An empty collection. Its type is `mesh` unless `type_name` is `actor`, `data` or one from
/// `ww_recipe_register_type`.
/// Optional: `type_name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_new(
    name: *const c_char,
    type_name: *const c_char,
    collection: *mut WwCollection,
) -> WwStatus {
    WwCollection::create(collection, || {
        Ok(Collection::new(text(name)?)
            .maybe(text_if_any(type_name)?, Collection::with_type)
            .into())
    })
}

/// A collection from a table, as a JSON list of objects. Each has an `asset`, and may have a
/// `weight`, a `category`, `tags` with commas between them, and properties.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_from_rows(
    name: *const c_char,
    json: *const c_char,
    collection: *mut WwCollection,
) -> WwStatus {
    WwCollection::create(collection, || {
        let table = parse(text(json)?)?;
        let rows = table
            .as_array()
            .ok_or_else(|| invalid("a table is a JSON list"))?
            .iter()
            .map(from_json);
        Ok(Collection::from_rows(text(name)?, rows.collect::<Result<Vec<_>>>()?)?.into())
    })
}

/// Frees it. Recipes keep their own copies.
#[unsafe(no_mangle)]
pub extern "C" fn ww_collection_destroy(collection: WwCollection) -> WwStatus {
    collection.destroy()
}

/// Gives it a tag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_tag(
    collection: WwCollection,
    tag: *const c_char,
) -> WwStatus {
    collection.change(|all| Ok(all.with_tag(text(tag)?)))
}

/// Declares properties with their defaults, as a JSON object. A default also gives the type, so
/// write `1.0` for one that may have a fraction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_properties(
    collection: WwCollection,
    json: *const c_char,
) -> WwStatus {
    collection.change(|all| {
        Ok(from_json(&parse(text(json)?)?)?
            .into_iter()
            .fold(all, |all, (name, value)| all.with_property(name, value)))
    })
}

/// Sets the variations of entries that have none, or with `overrule` of all.
/// Optional: `overrule`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_variations(
    collection: WwCollection,
    variations: *const WwVariations,
    overrule: bool,
) -> WwStatus {
    collection.change(|all| {
        Ok(all.with_variations(sized(variations)?.into()).with_overrule_variations(overrule))
    })
}

/// Sets a descriptor, as a JSON object, for entries that have none. With `overrule` both of its
/// descriptors hold for all.
/// Optional: `overrule`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_descriptor(
    collection: WwCollection,
    kind: MaybeUninit<WwDescriptorKind>,
    json: *const c_char,
    overrule: bool,
) -> WwStatus {
    collection.change(|all| {
        let (all, values) =
            (all.with_overrule_descriptors(overrule), from_json(&parse(text(json)?)?)?);
        Ok(match code(kind)? {
            WwDescriptorKind::Instanced => all.with_instanced_descriptor(values),
            WwDescriptorKind::Single => all.with_single_descriptor(values),
        })
    })
}

/// Adds an asset, by the path that the game loads it from, and gives the entry's number.
/// Optional: `entry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_asset(
    collection: WwCollection,
    asset: *const c_char,
    entry: *const WwEntry,
    index: *mut u32,
) -> WwStatus {
    collection.add(entry, index, || Ok(Entry::asset(text(asset)?)))
}

/// Adds another collection as an entry, by its name, and gives the entry's number.
/// Optional: `entry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_subcollection(
    collection: WwCollection,
    name: *const c_char,
    entry: *const WwEntry,
    index: *mut u32,
) -> WwStatus {
    collection.add(entry, index, || Ok(Entry::collection(text(name)?)))
}

/// Adds an entry that gives a point nothing, and gives the entry's number.
/// Optional: `entry`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_gap(
    collection: WwCollection,
    entry: *const WwEntry,
    index: *mut u32,
) -> WwStatus {
    collection.add(entry, index, || Ok(Entry::empty()))
}

/// Names an entry, which stable picks go by. The default is its asset or collection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_name(
    collection: WwCollection,
    entry: u32,
    name: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| Ok(entry.with_name(text(name)?)))
}

/// Puts an entry in a category.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_category(
    collection: WwCollection,
    entry: u32,
    category: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| Ok(entry.with_category(text(category)?)))
}

/// Gives an entry a tag.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_entry_tag(
    collection: WwCollection,
    entry: u32,
    tag: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| Ok(entry.with_tag(text(tag)?)))
}

/// Overrides some of the collection's properties for an entry, as a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_properties(
    collection: WwCollection,
    entry: u32,
    json: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| {
        Ok(from_json(&parse(text(json)?)?)?
            .into_iter()
            .fold(entry, |entry, (name, value)| entry.with_property(name, value)))
    })
}

/// Gives an entry its own variations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_variations(
    collection: WwCollection,
    entry: u32,
    variations: *const WwVariations,
) -> WwStatus {
    collection.change_entry(entry, |entry| Ok(entry.with_variations(sized(variations)?.into())))
}

/// Gives an entry its own descriptor, as a JSON object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_descriptor(
    collection: WwCollection,
    entry: u32,
    kind: MaybeUninit<WwDescriptorKind>,
    json: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| {
        let values = from_json(&parse(text(json)?)?)?;
        Ok(match code(kind)? {
            WwDescriptorKind::Instanced => entry.with_instanced_descriptor(values),
            WwDescriptorKind::Single => entry.with_single_descriptor(values),
        })
    })
}

/// Sets the bounds of an entry's asset, for fitting and culling. With `blocks` they close routes too.
/// Optional: `blocks`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_collection_set_entry_bounds(
    collection: WwCollection,
    entry: u32,
    bounds: WwBounds,
    blocks: bool,
) -> WwStatus {
    let bounds = Bounds { min: bounds.min.into(), max: bounds.max.into() };
    collection.change_entry(entry, |entry| {
        Ok(entry
            .with_bounds(bounds)
            .when(blocks, |entry| entry.with_footprint(Footprint::within(&bounds))))
    })
}

/// Has an entry close routes within a radius of a line, as a fence does. Heights are not read.
#[unsafe(no_mangle)]
pub extern "C" fn ww_collection_set_entry_footprint(
    collection: WwCollection,
    entry: u32,
    from: WwVector,
    to: WwVector,
    radius: f64,
) -> WwStatus {
    collection.change_entry(entry, |entry| {
        Ok(entry.with_footprint(Footprint::line(from.xz(), to.xz(), radius)))
    })
}

/// Makes an entry a module that rules lay by its `symbol`. A `flexible` one stretches to fill the
/// room that is left. Its `color`, as 0xRRGGBB, is for tools.
/// Optional: `flexible`, `measure`, `color`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_entry_module(
    collection: WwCollection,
    entry: u32,
    symbol: *const c_char,
    length: f64,
    flexible: bool,
    measure: MaybeUninit<WwModuleSize>,
    color: u32,
) -> WwStatus {
    collection.change_entry(entry, |entry| {
        let size = match code(measure)? {
            WwModuleSize::Length => ModuleSize::Length(length),
            WwModuleSize::X => ModuleSize::X,
            WwModuleSize::Y => ModuleSize::Y,
            WwModuleSize::Z => ModuleSize::Z,
            WwModuleSize::Min => ModuleSize::Min,
            WwModuleSize::Max => ModuleSize::Max,
            WwModuleSize::Average => ModuleSize::Average,
        };
        let [_, color @ ..] = color.to_be_bytes();
        let module = Module::new(text(symbol)?).with_size(size).with_flexible(flexible);
        Ok(entry.with_module(module.unless_zero(color, Module::with_color)))
    })
}

/// Adds a socket to an entry: a named point of its asset that other things attach to.
/// Optional: `rotation`, `scale`, `tag`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_socket(
    collection: WwCollection,
    entry: u32,
    name: *const c_char,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
    tag: *const c_char,
) -> WwStatus {
    collection.change_entry(entry, |entry| {
        let socket = Socket::new(text(name)?, WwTransform { position, rotation, scale }.into());
        Ok(entry.with_socket(socket.with_tag(text_or_empty(tag)?)))
    })
}

/// Adds a variant to an entry, and gives its number: a set of materials, or a data asset's point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_add_variant(
    collection: WwCollection,
    entry: u32,
    weight: u32,
    variant: *mut u32,
) -> WwStatus {
    collection.write(|draft| {
        let (_, variants) = draft.added(entry)?;
        variants.push(Variant::new(weight.into()));
        put(variant, variants.len() as u32 - 1)
    })
}

/// Has a variant override the material of one of its mesh's slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_collection_set_variant_material(
    collection: WwCollection,
    entry: u32,
    variant: u32,
    slot: u32,
    material: *const c_char,
) -> WwStatus {
    collection.write(|draft| {
        let found = draft.added(entry)?.1.get_mut(variant as usize);
        let found =
            found.ok_or_else(|| invalid(format!("entry {entry} has no variant {variant}")))?;
        *found = found.clone().with_material(slot, text(material)?);
        Ok(())
    })
}
