//! Properties and descriptors, which cross the boundary as JSON objects.

use serde_json::{Value as Json, json};
use wayworld::collection::{Value, Values};

use crate::boundary::*;

pub(crate) fn to_json(values: &Values) -> String {
    let plain = |value: &Value| match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => json!(value),
        Value::Text(value) => json!(value),
        Value::Vector(value) => json!(value),
        _ => json!(null),
    };
    Json::Object(values.iter().map(|(name, value)| (name.clone(), plain(value))).collect())
        .to_string()
}

pub(super) fn parse(json: &str) -> Result<Json> {
    serde_json::from_str(json).map_err(|error| invalid(format!("that is no JSON: {error}")))
}

pub(super) fn from_json(object: &Json) -> Result<Values> {
    let typed = |value: &Json| match value {
        Json::Bool(value) => Some(Value::Bool(*value)),
        Json::Number(number) => {
            number.as_i64().map(Value::Int).or(number.as_f64().map(Value::Float))
        }
        Json::String(text) => Some(Value::Text(text.clone())),
        Json::Array(numbers) => {
            numbers.iter().map(Json::as_f64).collect::<Option<_>>().map(Value::Vector)
        }
        _ => None,
    };
    let object = object.as_object().ok_or_else(|| invalid("values by name are a JSON object"))?;
    let refusal = |name| {
        invalid(format!("`{name}` is not true or false, a number, a text or a list of numbers"))
    };
    object
        .iter()
        .map(|(name, value)| Ok((name.clone(), typed(value).ok_or_else(|| refusal(name))?)))
        .collect()
}
