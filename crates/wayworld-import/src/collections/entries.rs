//! Turns the `[[types]]` and `[collections]` tables of the TOML file into a library.

use wayworld::Result;
use wayworld::collection::{Bounds, Collection, Entry, Footprint, Library, Module};
use wayworld::collection::{ModuleSize, Socket, Spread, Transform, Types};
use wayworld::collection::{Value, Values, Variant, Variations};

use super::assets::{AssetCache, NodeFilter};
use super::document::{self as file, Axes, Blocks, Document, Side, Size};
use super::sheet::read_sheet;
use super::source::{SourceFile, read_text};
use super::values::{At, Name, Triple};
use crate::input::{beside, invalid};

pub(super) fn read_library(
    document: &Document,
    source: &SourceFile,
    mut types: Types,
    warnings: &mut Vec<String>,
) -> Result<Library> {
    let of_the_game = types.clone();
    for table in &document.types {
        let parent = table.parent.as_deref().unwrap_or("base");
        if of_the_game.label(&table.name).is_some()
            && of_the_game.parent(&table.name) == Some(parent)
        {
            continue;
        }
        let label = table.label.as_ref().unwrap_or(&table.name);
        let registered = types.register(&table.name, label, parent);
        registered.map_err(|error| error.within(source.location(table.offset())))?;
    }
    let mut reader = CollectionReader { source, assets: AssetCache::default(), warnings };
    let collections =
        document.collections.iter().map(|(name, table)| reader.collection(name, table));
    Library::with_types(collections.collect::<Result<Vec<_>>>()?, types)
}

struct CollectionReader<'a> {
    source: &'a SourceFile<'a>,
    assets: AssetCache,
    warnings: &'a mut Vec<String>,
}

impl CollectionReader<'_> {
    fn collection(&mut self, name: &Name, table: &At<file::Collection>) -> Result<Collection> {
        let location = self.source.location(table.offset());
        let mut collection = Collection::new(name)
            .with_source(&location)
            .with_type(table.r#type.as_deref().unwrap_or("mesh"))
            .with_variations(table.variations.as_ref().map(variations).unwrap_or_default())
            .with_overrule_variations(table.overrule_variations)
            .with_overrule_descriptors(table.overrule_descriptors);
        collection = table.tags.iter().fold(collection, Collection::with_tag);
        let properties = values(&table.properties);
        for (name, default) in &properties {
            collection = collection.with_property(name, default.clone());
        }
        let file::Descriptors { instanced, single } = &table.descriptors;
        collection =
            instanced.iter().map(values).fold(collection, Collection::with_instanced_descriptor);
        collection = single.iter().map(values).fold(collection, Collection::with_single_descriptor);
        for table in &table.entries {
            let location = self.source.location(table.offset());
            let entry = self.entry(table, &location).map_err(|error| error.within(&location))?;
            collection = collection.with_entry(entry.with_source(location));
        }
        let Some(sheet) = &table.sheet else { return Ok(collection) };
        let path = beside(self.source.path, sheet).map_err(|error| error.within(location))?;
        let text = read_text(&path)?;
        let sheet = SourceFile::new(&text, &path)?;
        Ok(collection.with_entries(read_sheet(
            &sheet,
            &properties,
            &mut self.assets,
            self.warnings,
        )?))
    }

    fn entry(&mut self, table: &file::Entry, location: &str) -> Result<Entry> {
        let mut entry = match (&table.asset, &table.collection, table.empty) {
            (Some(path), None, false) => Entry::asset(path),
            (None, Some(name), false) => Entry::collection(name),
            (None, None, true) => Entry::empty(),
            _ => return Err(invalid("an entry has just one of `asset`, `collection` and `empty`")),
        };
        let (only_colliding, include_children) =
            (table.only_colliding, table.include_children.unwrap_or(true));
        entry = entry
            .with_weight(table.weight.0)
            .with_only_colliding(only_colliding)
            .with_include_children(include_children);
        entry = table.name.iter().fold(entry, Entry::with_name);
        entry = table.category.iter().fold(entry, Entry::with_category);
        entry = table.tags.iter().fold(entry, Entry::with_tag);
        entry = table.variations.iter().map(variations).fold(entry, Entry::with_variations);
        entry = table.module.iter().map(module).fold(entry, Entry::with_module);
        entry = variants(table)?.into_iter().fold(entry, Entry::with_variant);
        for (name, value) in values(&table.properties) {
            entry = entry.with_property(name, value);
        }
        let file::Descriptors { instanced, single } = &table.descriptors;
        entry = instanced.iter().map(values).fold(entry, Entry::with_instanced_descriptor);
        entry = single.iter().map(values).fold(entry, Entry::with_single_descriptor);
        // Bounds and sockets that the table does not state come from the asset's file.
        let mut bounds = table.bounds.as_ref().map(|b| Bounds { min: b.min.0, max: b.max.0 });
        let mut sockets = table.sockets.as_ref().map(|all| all.iter().map(socket).collect());
        if let Some(path) = &table.asset {
            let asset = self.assets.get(self.source.path, path, location, self.warnings);
            bounds = bounds.or(asset.bounds(NodeFilter { only_colliding, include_children }));
            sockets.get_or_insert_with(|| asset.sockets.clone());
        }
        entry = bounds.into_iter().fold(entry, Entry::with_bounds);
        entry = sockets.into_iter().flatten().fold(entry, Entry::with_socket);
        let footprint = table.blocks.as_ref().and_then(|blocks| footprint(blocks, bounds));
        Ok(footprint.into_iter().fold(entry, Entry::with_footprint))
    }
}

fn footprint(blocks: &Blocks, bounds: Option<Bounds>) -> Option<Footprint> {
    match *blocks {
        Blocks::Bounds(blocks) => {
            blocks.then(|| bounds.as_ref().map_or(Footprint::round(0.0), Footprint::within))
        }
        Blocks::Round(radius) => Some(Footprint::round(radius)),
        Blocks::Line { from, to, radius } => Some(Footprint::line(from.0, to.0, radius)),
    }
}

fn variants(table: &file::Entry) -> Result<Vec<Variant>> {
    if !table.variants.is_empty() && !table.point_weights.is_empty() {
        return Err(invalid("an entry has `variants` or `point_weights`, not both"));
    }
    if table.variants.iter().any(|one| one.material.is_some() && !one.materials.is_empty()) {
        return Err(invalid("a variant has `material` or `materials`, not both"));
    }
    let of_materials = table.variants.iter().map(|variant| {
        let slots = (variant.slot.into()..).zip(variant.material.iter().chain(&variant.materials));
        let set = slots.filter(|(_, path)| !path.is_empty());
        set.fold(Variant::new(variant.weight.0), |variant, (slot, path)| {
            variant.with_material(slot, path)
        })
    });
    Ok(of_materials
        .chain(table.point_weights.iter().map(|weight| Variant::new(weight.0)))
        .collect())
}

fn values(table: &file::Values) -> Values {
    let convert = |value: &file::Value| match value {
        file::Value::Bool(value) => Value::Bool(*value),
        file::Value::Int(value) => Value::Int(*value),
        file::Value::Float(value) => Value::Float(*value),
        file::Value::Text(value) => Value::Text(value.clone()),
        file::Value::Vector(value) => Value::Vector(value.clone()),
    };
    table.iter().map(|(name, value)| (name.clone(), convert(value))).collect()
}

fn variations(table: &file::Variations) -> Variations {
    let mut made = Variations::default();
    if let Some(offset) = &table.offset {
        made = made.with_offset(spread(offset, |v| [v; 3], false));
    }
    if let Some(rotation) = &table.rotation {
        made = made.with_rotation(spread(rotation, |v| [0.0, v, 0.0], false));
    }
    if let Some(scale) = &table.scale {
        made = made.with_scale(spread(scale, |v| [v; 3], true));
    }
    made
}

/// `widen` gives the three axes that a single number stands for. With `is_uniform`, a range of
/// single numbers gives all axes the same random value.
fn spread(table: &file::Spread, widen: fn(f64) -> [f64; 3], is_uniform: bool) -> Spread {
    let each = |axes, widen: fn(f64) -> [f64; 3]| match axes {
        Axes::One(value) => widen(value),
        Axes::Each(values) => values,
    };
    let spread = match (table.min, table.max) {
        (Axes::One(min), Axes::One(max)) if is_uniform => Spread::uniform(min, max),
        (min, max) => Spread::new(each(min, widen), each(max, widen)),
    };
    spread.with_snap(table.snap.map_or([0.0; 3], |snap| each(snap, |v| [v; 3])))
}

fn module(table: &file::Module) -> Module {
    let module =
        Module::new(&table.symbol).with_flexible(table.flexible).with_size(match table.size {
            None | Some(Size::Of(Side::X)) => ModuleSize::X,
            Some(Size::Of(Side::Y)) => ModuleSize::Y,
            Some(Size::Of(Side::Z)) => ModuleSize::Z,
            Some(Size::Of(Side::Min)) => ModuleSize::Min,
            Some(Size::Of(Side::Max)) => ModuleSize::Max,
            Some(Size::Of(Side::Average)) => ModuleSize::Average,
            Some(Size::Length(length)) => ModuleSize::Length(length),
        });
    table.color.into_iter().fold(module, |module, color| module.with_color(color.0))
}

fn socket(table: &file::Socket) -> Socket {
    let or = |triple: Option<Triple>, default: f64| triple.map_or([default; 3], |triple| triple.0);
    let transform = Transform::at(or(table.position, 0.0)).with_degrees(or(table.rotation, 0.0));
    Socket::new(&table.name, transform.with_scale(or(table.scale, 1.0))).with_tag(&table.tag)
}
