//! From the file's collections to the library's.

use wayworld::Result;
use wayworld::collection::{
    Bounds, Collection, DescriptorKind, Entry, Footprint, Module, ModuleSize,
};
use wayworld::collection::{Socket, Spread, Transform, Types, Value, Values, Variant, Variations};

use super::document::{self as file, At, Axes, Blocks, Side, Size};
use super::reader::Reader;
use crate::input::{beside, invalid};

impl Reader<'_> {
    pub(super) fn collection(
        &mut self,
        name: &file::Name,
        table: &At<file::Collection>,
    ) -> Result<Collection> {
        let place = self.place(table.offset());
        let mut collection = Collection::new(name)
            .with_source(&place)
            .with_type(table.r#type.as_deref().unwrap_or(Types::MESH))
            .with_variations(table.variations.as_ref().map(variations).unwrap_or_default())
            .with_overrule_variations(table.overrule_variations)
            .with_overrule_descriptors(table.overrule_descriptors);
        collection = table.tags.iter().fold(collection, Collection::with_tag);
        let properties = values(&table.properties);
        collection = properties
            .iter()
            .fold(collection, |all, (name, value)| all.with_property(name, value.clone()));
        collection = descriptors(&table.descriptors)
            .fold(collection, |all, (kind, set)| all.with_descriptor(kind, set));
        for table in &table.entries {
            let place = self.place(table.offset());
            let entry = self.entry(table, &place).map_err(|error| error.within(&place))?;
            collection = collection.with_entry(entry.with_source(place));
        }
        let Some(sheet) = &table.sheet else { return Ok(collection) };
        let path = beside(self.path, sheet).map_err(|error| error.within(place))?;
        let text = super::read(&path)?;
        let mut reader = Reader::new(&text, &path)?;
        std::mem::swap(&mut reader.assets, &mut self.assets);
        collection = collection.with_entries(reader.sheet(&properties)?);
        self.assets = reader.assets;
        self.warnings.append(&mut reader.warnings);
        Ok(collection)
    }

    fn entry(&mut self, table: &file::Entry, place: &str) -> Result<Entry> {
        let mut entry = match (&table.asset, &table.collection, table.empty) {
            (Some(path), None, false) => Entry::asset(path),
            (None, Some(name), false) => Entry::collection(name),
            (None, None, true) => Entry::empty(),
            _ => return Err(invalid("an entry has just one of `asset`, `collection` and `empty`")),
        };
        entry = entry
            .with_weight(table.weight.0)
            .with_only_colliding(table.only_colliding)
            .with_include_children(table.include_children.unwrap_or(true));
        entry = table.name.iter().fold(entry, Entry::with_name);
        entry = table.category.iter().fold(entry, Entry::with_category);
        entry = table.tags.iter().fold(entry, Entry::with_tag);
        entry = table.variations.iter().map(variations).fold(entry, Entry::with_variations);
        entry = table.module.iter().map(module).fold(entry, Entry::with_module);
        entry = table.sockets.iter().flatten().map(socket).fold(entry, Entry::with_socket);
        entry = variants(table)?.into_iter().fold(entry, Entry::with_variant);
        entry = values(&table.properties)
            .into_iter()
            .fold(entry, |entry, (name, value)| entry.with_property(name, value));
        entry = descriptors(&table.descriptors)
            .fold(entry, |entry, (kind, set)| entry.with_descriptor(kind, set));
        if let Some(file::Bounds { min, max }) = table.bounds {
            entry = entry.with_bounds(Bounds { min: min.0, max: max.0 });
        }
        entry = self.stage(entry, table.sockets.is_none(), place);
        let footprint = table.blocks.as_ref().and_then(|blocks| footprint(blocks, &entry));
        Ok(footprint.into_iter().fold(entry, Entry::with_footprint))
    }
}

fn footprint(blocks: &Blocks, entry: &Entry) -> Option<Footprint> {
    match *blocks {
        Blocks::Bounds(blocks) => {
            blocks.then(|| entry.bounds().as_ref().map_or(Footprint::round(0.0), Footprint::within))
        }
        Blocks::Round(radius) => Some(Footprint::round(radius)),
        Blocks::Line { from, to, radius } => Some(Footprint::line(from.0, to.0, radius)),
    }
}

fn variants(table: &file::Entry) -> Result<Vec<Variant>> {
    if !table.variants.is_empty() && !table.point_weights.is_empty() {
        return Err(invalid("an entry has `variants` or `point_weights`, not both"));
    }
    if table
        .variants
        .iter()
        .any(|variant| variant.material.is_some() && !variant.materials.is_empty())
    {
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

fn descriptors(table: &file::Descriptors) -> impl Iterator<Item = (DescriptorKind, Values)> {
    let both =
        [(DescriptorKind::Instanced, &table.instanced), (DescriptorKind::Single, &table.single)];
    both.into_iter().filter_map(|(kind, set)| Some((kind, values(set.as_ref()?))))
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

/// `widen` says what a single number stands for, and `is_even` whether two of them share a draw.
fn spread(table: &file::Spread, widen: fn(f64) -> [f64; 3], is_even: bool) -> Spread {
    let each = |axes, widen: fn(f64) -> [f64; 3]| match axes {
        Axes::One(value) => widen(value),
        Axes::Each(values) => values,
    };
    let spread = match (table.min, table.max) {
        (Axes::One(min), Axes::One(max)) if is_even => Spread::uniform(min, max),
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
    let or =
        |triple: Option<file::Triple>, default: f64| triple.map_or([default; 3], |triple| triple.0);
    let transform = Transform::at(or(table.position, 0.0)).with_degrees(or(table.rotation, 0.0));
    Socket::new(&table.name, transform.with_scale(or(table.scale, 1.0))).with_tag(&table.tag)
}
