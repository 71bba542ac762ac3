//! The bridge's slots, as Godot's values.

use std::collections::BTreeMap;

use godot::prelude::*;
use wayworld::Result;
use wayworld::bridge::{BLOCK_SLOTS, FIRST_GAME_SLOT, Provider, SlotInfo, SlotType, Text, Value};

use super::WayworldServer;
use super::session::Session;
use crate::convert::invalid;
use crate::space::{point_of, vector_of};

fn value_of(variant: &Variant) -> Result<Value> {
    Ok(match variant.get_type() {
        VariantType::BOOL => Value::Bool(variant.to()),
        VariantType::INT => Value::Int(variant.to()),
        VariantType::FLOAT => Value::Float(variant.to()),
        VariantType::VECTOR3 => Value::Vector(point_of(variant.to())),
        VariantType::STRING | VariantType::STRING_NAME => {
            Value::Text(Text::new(&variant.to_string())?)
        }
        _ => return Err(invalid(format!("{variant} is no bool, int, float, Vector3 or String"))),
    })
}

pub(super) fn variant_of(value: Value) -> Variant {
    match value {
        Value::Bool(flag) => flag.to_variant(),
        Value::Int(number) => number.to_variant(),
        Value::Float(number) => number.to_variant(),
        Value::Vector(vector) => vector_of(vector).to_variant(),
        Value::Text(text) => text.as_str().to_variant(),
        _ => Variant::nil(),
    }
}

/// The game's slots, from their paths and first values.
pub(super) fn providers(slots: &AnyDictionary) -> Result<Vec<Provider>> {
    let mut namespaces = BTreeMap::<String, Vec<(String, SlotType)>>::new();
    for (path, first) in slots.iter_shared() {
        let path = path.to_string();
        let no_dot = || invalid(format!("the slot `{path}` needs a dot, as in `game.{path}`"));
        let (namespace, name) = path.rsplit_once('.').ok_or_else(no_dot)?;
        let first = value_of(&first).map_err(|error| error.within(format!("the slot `{path}`")))?;
        namespaces.entry(namespace.into()).or_default().push((name.into(), first.slot_type()));
    }
    let (mut providers, mut first_id) = (Vec::new(), FIRST_GAME_SLOT);
    for (namespace, slots) in namespaces {
        let blocks = (slots.len() as u32).div_ceil(BLOCK_SLOTS);
        let mut provider = Provider::new(namespace, first_id).with_blocks(blocks);
        for (id, (name, slot_type)) in (first_id..).zip(slots) {
            provider = provider.with_slot(id, name, slot_type);
        }
        providers.push(provider);
        first_id += blocks * BLOCK_SLOTS;
    }
    Ok(providers)
}

impl Session {
    fn slot(&self, path: &str) -> Result<&SlotInfo> {
        self.world.schema().find(path).ok_or_else(|| invalid(format!("there is no slot `{path}`")))
    }
}

#[godot_api(secondary)]
impl WayworldServer {
    /// Writes a slot, which the next tick publishes. Gives whether the value was taken.
    #[func]
    fn set_slot(&mut self, path: String, value: Variant) -> bool {
        let written = self.with(|session, _| {
            let slot = session.slot(&path)?;
            let value = match (value_of(&value)?, slot.slot_type()) {
                (Value::Int(number), SlotType::Float) => Value::Float(number as f64),
                (value, _) => value,
            };
            session.world.set_slot_value(slot.id(), value)
        });
        written.is_some()
    }

    /// A slot's value as of the last tick.
    #[func]
    fn get_slot(&mut self, path: String) -> Variant {
        let value = self.with(|session, _| session.reader.value(session.slot(&path)?.id()));
        value.map(variant_of).unwrap_or_default()
    }
}
