//! The checks that one collection can pass by itself.

use std::collections::BTreeSet;

use super::entry::Target;
use super::{Collection, Entry, Types, Values};
use crate::{Error, Result};

/// Of collections in a library, entries in a collection and variants in an entry.
pub(super) const MAX_COUNT: usize = 65_535;
/// Of the weights of one pool together.
pub(super) const MAX_TOTAL: u64 = 1 << 63;
/// Beyond any position in a world, and small enough to be squared.
const MAX_NUMBER: f64 = 1e15;
const MAX_NAME_BYTES: usize = 4096;

pub(crate) fn check_numbers(what: &str, numbers: &[f64]) -> Result<()> {
    match numbers.iter().find(|number| !(-MAX_NUMBER..=MAX_NUMBER).contains(*number)) {
        Some(bad) => Err(Error::invalid(format!("{what}: {bad:e} is not within ±{MAX_NUMBER:e}"))),
        None => Ok(()),
    }
}

pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        Err(Error::limit(format!("the name of {what} is over {MAX_NAME_BYTES} bytes")))
    } else if name.trim().is_empty() {
        Err(Error::invalid(format!("the name of {what} is empty")))
    } else if name.contains(char::is_control) {
        Err(Error::invalid(format!("the name of {what}, {name:?}, has a control character")))
    } else {
        Ok(())
    }
}

/// Also gives overrides their properties' types.
pub(super) fn check_collection(collection: &mut Collection, types: &Types) -> Result<()> {
    check_defaults(collection, types).map_err(|error| error.within(collection.subject()))?;
    for index in 0..collection.entries.len() {
        let Collection { entries, properties, type_name, .. } = collection;
        check_entry(&mut entries[index], properties, type_name, types)
            .map_err(|error| error.within(collection.entry_subject(index)))?;
    }
    Ok(())
}

fn check_defaults(collection: &Collection, types: &Types) -> Result<()> {
    check_name("a collection", &collection.name)?;
    types.check(&collection.type_name)?;
    check_weights("entries", collection.entries.iter().map(Entry::weight))?;
    collection.tags().try_for_each(|tag| check_name("a tag", tag))?;
    collection.descriptors.values().chain([&collection.properties]).try_for_each(check_values)?;
    if !collection.descriptors.is_empty() && !types.is_a(&collection.type_name, Types::MESH) {
        return Err(Error::invalid("only meshes have descriptors"));
    }
    collection.variations.validate()
}

fn check_entry(entry: &mut Entry, declared: &Values, type_name: &str, types: &Types) -> Result<()> {
    match &entry.target {
        Target::Asset(path) => check_name("the asset", path)?,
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
    check_staging(entry)?;
    check_type(entry, entry.own_type.as_deref().unwrap_or(type_name), types)?;
    if entry.own_type.is_none() { conform(&mut entry.properties, declared) } else { Ok(()) }
}

fn check_staging(entry: &Entry) -> Result<()> {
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

fn check_type(entry: &Entry, type_name: &str, types: &Types) -> Result<()> {
    types.check(type_name)?;
    let has_materials = entry.variants.iter().any(|variant| !variant.materials.is_empty());
    let needs = [
        (has_materials, Types::MESH, "material variants"),
        (!entry.descriptors.is_empty(), Types::MESH, "descriptors"),
        (entry.only_colliding || !entry.include_children, Types::ACTOR, "flags for bounds"),
    ];
    match needs.into_iter().find(|&(used, needed, _)| used && !types.is_a(type_name, needed)) {
        Some((_, needed, what)) => {
            Err(Error::invalid(format!("{what} are for the type `{needed}`, not `{type_name}`")))
        }
        None => Ok(()),
    }
}

fn conform(overrides: &mut Values, declared: &Values) -> Result<()> {
    for (name, value) in overrides {
        let default = declared.get(name).ok_or_else(|| {
            Error::invalid(format!("its collection declares no property `{name}`"))
        })?;
        *value = value.like(default).ok_or_else(|| {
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
    } else if weights.map(u128::from).sum::<u128>() > MAX_TOTAL.into() {
        Err(Error::limit(format!("the weights of its {what} add up to more than 2^63")))
    } else {
        Ok(())
    }
}
