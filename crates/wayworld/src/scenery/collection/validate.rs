//! Checks one collection by itself. References between collections are checked in `compile`.

use std::collections::BTreeSet;

use super::entry::EntryTarget;
use super::{Collection, Entry, Types, Values, check_name};
use crate::{Error, Result};

/// The most collections in a library, entries in a collection and variants in an entry.
pub(super) const MAX_COUNT: usize = 65_535;
/// The most that the weights of a collection's entries, or of an entry's variants, may add up to.
pub(super) const MAX_TOTAL_WEIGHT: u64 = 1 << 63;

/// Checks a collection, and converts each entry's properties to the types that the collection
/// declares.
pub(super) fn check_collection(collection: &mut Collection, types: &Types) -> Result<()> {
    check_defaults(collection, types).map_err(|error| error.within(collection.describe()))?;
    for index in 0..collection.entries.len() {
        let Collection { entries, properties, type_name, .. } = collection;
        check_entry(&mut entries[index], properties, type_name, types)
            .map_err(|error| error.within(collection.describe_entry(index)))?;
    }
    Ok(())
}

fn check_defaults(collection: &Collection, types: &Types) -> Result<()> {
    check_name("a collection", &collection.name)?;
    types.check_known(&collection.type_name)?;
    check_weights("entries", collection.entries.iter().map(Entry::weight))?;
    collection.tags().try_for_each(|tag| check_name("a tag", tag))?;
    collection.descriptors.values().chain([&collection.properties]).try_for_each(check_values)?;
    if !collection.descriptors.is_empty() && !types.is_a(&collection.type_name, "mesh") {
        return Err(Error::invalid("only meshes have descriptors"));
    }
    collection.variations.validate()
}

fn check_entry(entry: &mut Entry, declared: &Values, type_name: &str, types: &Types) -> Result<()> {
    match &entry.target {
        EntryTarget::Asset(path) => check_name("the asset", path)?,
        _ if entry.variants.is_empty() && entry.footprint.is_none() => {}
        _ => return Err(Error::invalid("only an asset has variants or blocks routes")),
    }
    entry.tags().try_for_each(|tag| check_name("a tag", tag))?;
    entry.category().map_or(Ok(()), |category| check_name("the category", category))?;
    check_weights("variants", entry.variants.iter().map(|variant| variant.weight))?;
    let mut materials = entry.variants.iter().flat_map(|variant| variant.materials());
    materials.try_for_each(|(_, path)| check_name("a material", path))?;
    entry.descriptors.values().chain([&entry.properties]).try_for_each(check_values)?;
    entry.variations.map_or(Ok(()), |variations| variations.validate())?;
    entry.module.as_ref().map_or(Ok(()), |module| module.validate())?;
    check_geometry(entry)?;
    check_type(entry, entry.flattened_type.as_deref().unwrap_or(type_name), types)?;
    if entry.flattened_type.is_none() {
        convert_overrides(&mut entry.properties, declared)
    } else {
        Ok(())
    }
}

fn check_geometry(entry: &Entry) -> Result<()> {
    entry.bounds.map_or(Ok(()), |bounds| bounds.validate("the bounds"))?;
    entry.footprint.map_or(Ok(()), |footprint| footprint.validate())?;
    let mut names = BTreeSet::new();
    for socket in &entry.sockets {
        let name = socket.name();
        check_name("a socket", name)?;
        socket.transform().validate().map_err(|error| error.within(format!("socket `{name}`")))?;
        if !names.insert(name) {
            return Err(Error::invalid(format!("two sockets are named `{name}`")));
        }
    }
    Ok(())
}

/// Refuses features that the entry's type does not have.
fn check_type(entry: &Entry, type_name: &str, types: &Types) -> Result<()> {
    types.check_known(type_name)?;
    let has_materials = entry.variants.iter().any(|variant| !variant.materials.is_empty());
    let needs = [
        (has_materials, "mesh", "material variants"),
        (!entry.descriptors.is_empty(), "mesh", "descriptors"),
        (entry.only_colliding || !entry.include_children, "actor", "flags for bounds"),
    ];
    match needs.into_iter().find(|&(used, needed, _)| used && !types.is_a(type_name, needed)) {
        Some((_, needed, what)) => {
            Err(Error::invalid(format!("{what} are for the type `{needed}`, not `{type_name}`")))
        }
        None => Ok(()),
    }
}

fn convert_overrides(overrides: &mut Values, declared: &Values) -> Result<()> {
    for (name, value) in overrides {
        let default = declared.get(name).ok_or_else(|| {
            Error::invalid(format!("its collection declares no property `{name}`"))
        })?;
        *value = value.to_type_of(default).ok_or_else(|| {
            let [wanted, given] = [default, &*value].map(|value| value.type_name());
            Error::invalid(format!("property `{name}` must be {wanted}, not {given}"))
        })?;
    }
    Ok(())
}

fn check_values(values: &Values) -> Result<()> {
    values.iter().try_for_each(|(name, value)| value.validate(name))
}

fn check_weights(what: &str, weights: impl ExactSizeIterator<Item = u64>) -> Result<()> {
    if weights.len() > MAX_COUNT {
        Err(Error::limit(format!("it has {} {what}, and the limit is {MAX_COUNT}", weights.len())))
    } else if weights.map(u128::from).sum::<u128>() > MAX_TOTAL_WEIGHT.into() {
        Err(Error::limit(format!("the weights of its {what} add up to more than 2^63")))
    } else {
        Ok(())
    }
}
