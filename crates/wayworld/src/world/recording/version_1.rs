//! Reads the recordings of release 0.1, which were one block with every tick in it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::log::{Call, TickLog};
use crate::crowd::{Agent, Order};
use crate::visibility::SightSettings;
use crate::world::Watch;
use crate::world::save::ObjectV1;

#[derive(Deserialize)]
pub(super) struct RecordingV1 {
    pub release: String,
    pub label: String,
    pub sight: SightSettings,
    pub start: ObjectV1,
    pub ticks: Vec<TickV1>,
}

/// Stored as a list: `[inputs, hash]`.
#[derive(Deserialize)]
pub(super) struct TickV1 {
    inputs: Box<RawValue>,
    hash: u64,
}

impl TickV1 {
    pub(super) fn migrate(self) -> serde_json::Result<TickLog> {
        let mut inputs: Map<String, Value> = serde_json::from_str(self.inputs.get())?;
        let calls = take_list(&mut inputs, "ops").map(migrate_call).collect();
        inputs.insert("calls".into(), calls);
        Ok(TickLog { hash: self.hash, ..serde_json::from_value(inputs.into())? })
    }
}

/// Multiplies a call's speed or radius by `unit`. Release 0.1 counted those in cells, whose size is
/// known only once the recording meets its level.
pub(super) fn convert_to_world_units(call: &mut Call, unit: f64) {
    match call {
        Call::Spawn(Agent { speed: Some(speed), .. }) | Call::Order(_, Order::SetSpeed(speed)) => {
            *speed *= unit
        }
        Call::Watch(Watch::Focus(_, radius)) | Call::SetWatch(_, Watch::Focus(_, radius)) => {
            *radius = (f64::from(*radius) * unit).ceil() as u32
        }
        _ => {}
    }
}

fn take_list(object: &mut Map<String, Value>, key: &str) -> std::vec::IntoIter<Value> {
    let list = if let Some(Value::Array(list)) = object.remove(key) { list } else { Vec::new() };
    list.into_iter()
}

/// In version 1, each kind of land change was a call of its own. The ids are placeholders, since a
/// replay ignores the id of what a change adds.
fn migrate_call(call: Value) -> Value {
    let Some((name, arguments)) = call.as_object().and_then(|call| call.iter().next()) else {
        return call;
    };
    let id = json!({ "index": 0, "generation": 0 });
    let change = match name.as_str() {
        "add_door" => json!({ "door_added": [id, arguments] }),
        "set_door" => json!({ "door_set": arguments }),
        "remove_door" => json!({ "door_removed": arguments }),
        "add_link" => json!({ "link_added": [id, arguments] }),
        "remove_link" => json!({ "link_removed": arguments }),
        "block" => json!({ "blocked": [id, arguments] }),
        "unblock" => json!({ "unblocked": arguments }),
        "paint" => json!({ "painted": [id, arguments[0], arguments[1]] }),
        "remove_paint" => json!({ "paint_removed": arguments }),
        "edit" => json!({ "edited": arguments }),
        "settle" => return json!({ "settle": { "restarts_loads": arguments["thorough"] } }),
        "apply_delta" => return json!({ "apply_delta": migrate_delta(arguments.clone()) }),
        _ => return call,
    };
    json!({ "change": change })
}

/// In version 1, a delta had one list of edits and another of all other changes.
fn migrate_delta(mut delta: Value) -> Value {
    if let Some(delta) = delta.as_object_mut() {
        let edits = take_list(delta, "edits").map(|edit| json!({ "edited": edit }));
        let changes = edits.chain(take_list(delta, "records")).collect();
        delta.insert("changes".into(), changes);
    }
    delta
}
