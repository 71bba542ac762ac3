//! Changes to the values of a JSON body.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::Value;

/// The values of the examples, by the key that each is under. They supply the variants of enums,
/// and the fields that a body leaves out.
pub(super) struct Spares(BTreeMap<String, Vec<Value>>);

impl Spares {
    pub(super) fn new(bodies: &[Vec<u8>]) -> Self {
        let mut spares = Self(BTreeMap::new());
        for value in bodies.iter().filter_map(|body| serde_json::from_slice(body).ok()) {
            spares.add(String::new(), &value);
        }
        spares
    }

    fn add(&mut self, key: String, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.add(format!("{key}[]"), item)),
            Value::Object(fields) => fields.iter().for_each(|(key, v)| self.add(key.clone(), v)),
            _ => {}
        }
        let known = self.0.entry(key).or_default();
        if !known.contains(value) {
            known.push(value.clone());
        }
    }

    pub(super) fn change(&self, mut root: Value, rng: &mut Rng) -> Vec<u8> {
        // Choosing the key first keeps long lists from taking most of the changes.
        let mut places = BTreeMap::new();
        list(&root, String::new(), String::new(), &mut places);
        let (key, pointers) = rng.choice(places).unwrap();
        if let Some(value) = root.pointer_mut(&rng.choice(pointers).unwrap()) {
            self.alter(&key, value, rng);
        }
        root.to_string().into()
    }

    fn spare(&self, key: &str, rng: &mut Rng) -> Value {
        self.0.get(key).and_then(|values| rng.choice(values)).cloned().unwrap_or_default()
    }

    fn alter(&self, key: &str, value: &mut Value, rng: &mut Rng) {
        match value {
            Value::Bool(truth) => *truth ^= true,
            _ if rng.u8(..5) == 0 => *value = self.spare(key, rng),
            Value::Number(number) if number.is_f64() && rng.bool() => {
                *value = super::float(rng).into();
            }
            Value::Number(number) => {
                let new = super::integer(number.as_i128().unwrap_or(0), rng);
                *value = i64::try_from(new).map_or((new as u64).into(), Value::from);
            }
            Value::String(text) if rng.bool() => {
                let keep = rng.usize(..=text.len());
                let odd = rng.choice(["", "0", "f", "é", " ", "*", "..", "\0"]).unwrap();
                *text = text.chars().take(keep).chain(odd.chars()).collect();
            }
            Value::Array(items) => {
                let [at, other] = [0; 2].map(|_| rng.usize(..items.len().max(1)));
                match rng.u8(..7) {
                    0 | 1 if !items.is_empty() => items.insert(other, items[at].clone()),
                    2 if !items.is_empty() => drop(items.remove(at)),
                    3 if !items.is_empty() => items.swap(at, other),
                    4 => items.truncate(at),
                    _ => items.insert(at, self.spare(&format!("{key}[]"), rng)),
                }
            }
            Value::Object(fields) => match self.spare(key, rng) {
                Value::Object(more) if rng.u8(..4) > 0 => fields.extend(rng.choice(more)),
                _ => drop(rng.choice(fields.keys().cloned()).and_then(|key| fields.remove(&key))),
            },
            _ => *value = self.spare(key, rng),
        }
    }
}

/// Lists the pointer of every value under its key.
fn list(value: &Value, key: String, at: String, places: &mut BTreeMap<String, Vec<String>>) {
    match value {
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(i, item)| list(item, format!("{key}[]"), format!("{at}/{i}"), places)),
        Value::Object(fields) => {
            fields.iter().for_each(|(key, v)| list(v, key.clone(), format!("{at}/{key}"), places))
        }
        _ => {}
    }
    places.entry(key).or_default().push(at);
}
