//! The message that a page gets each tick: the length of a JSON object as a `u32`, that object,
//! and then binary arrays that the object points into. Arrays are aligned to four bytes, so that
//! the page can view them in place.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Map, Value, json};

#[derive(Default)]
pub(crate) struct Frame {
    fields: Map<String, Value>,
    arrays: Vec<u8>,
}

impl Frame {
    pub(crate) fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.into(), value.into());
    }

    /// Adds to the list under a key.
    pub(crate) fn push(&mut self, key: &str, value: impl Into<Value>) {
        if let Value::Array(list) = self.fields.entry(key).or_insert_with(|| json!([])) {
            list.push(value.into());
        }
    }

    /// Stores an array, and returns `[offset, length]` for the JSON.
    pub(crate) fn array(&mut self, bytes: &[u8]) -> Value {
        let offset = self.arrays.len();
        self.arrays.extend(bytes);
        self.arrays.resize(self.arrays.len().next_multiple_of(4), 0);
        json!([offset, bytes.len()])
    }

    pub(crate) fn set_array(&mut self, key: &str, bytes: &[u8]) {
        let array = self.array(bytes);
        self.set(key, array);
    }

    pub(crate) fn set_if_new(&mut self, key: &str, value: Value, last: &mut LastSent) {
        if last.is_new(&value) {
            self.set(key, value);
        }
    }

    pub(crate) fn set_array_if_new(&mut self, key: &str, bytes: &[u8], last: &mut LastSent) {
        if last.is_new(bytes) {
            self.set_array(key, bytes);
        }
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        let mut text = Value::Object(self.fields).to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        [&(text.len() as u32).to_le_bytes(), &text[..], &self.arrays].concat()
    }
}

/// Rows of 32-bit floats, as bytes.
#[derive(Default, Hash)]
pub(crate) struct Floats(pub(crate) Vec<u8>);

impl Floats {
    pub(crate) fn add<const N: usize>(&mut self, numbers: [f64; N]) -> &mut Self {
        numbers.iter().for_each(|&v| self.0.extend_from_slice(&(v as f32).to_le_bytes()));
        self
    }
}

/// The hash of what was last sent under some key, so that the same content is not sent again.
#[derive(Clone, Default)]
pub(crate) struct LastSent(Option<u64>);

impl LastSent {
    /// Remembers the content, and says whether it differs from the last.
    pub(crate) fn is_new(&mut self, content: impl Hash) -> bool {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        self.0.replace(hasher.finish()) != Some(hasher.finish())
    }
}
