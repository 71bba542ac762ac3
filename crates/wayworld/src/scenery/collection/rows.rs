//! Collections that are built at run time from a table.

use super::{Collection, Entry, Value, Values};
use crate::{Error, Result};

impl Collection {
    /// A collection with an entry for each row. Every row has an `asset`, and may have a `weight`,
    /// a `category`, and `tags` with commas between them. Other columns become properties, which
    /// are zero, false or empty in rows that lack them.
    ///
    /// # Errors
    /// A row has no asset, or a value of the wrong type.
    pub fn from_rows(
        name: impl Into<String>,
        rows: impl IntoIterator<Item = Values>,
    ) -> Result<Self> {
        let mut collection = Self::new(name);
        for (number, row) in (1u64..).zip(rows) {
            let entry = entry_of(row).map_err(|error| error.within(format!("row {number}")))?;
            for (name, value) in &entry.properties {
                let default = collection.properties.entry(name.clone()).or_insert(zeroed(value));
                // One fraction makes a column of whole numbers a column of floats.
                if let (Value::Int(_), Value::Float(_)) = (&*default, value) {
                    *default = zeroed(value);
                }
            }
            collection.entries.push(entry);
        }
        Ok(collection)
    }
}

fn entry_of(mut row: Values) -> Result<Entry> {
    let mut text = |name: &str| match row.remove(name) {
        Some(Value::Text(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
        None => Ok(None),
        Some(other) => Err(Error::invalid(format!("`{name}` is {}, not text", other.type_name()))),
    };
    let asset = text("asset")?.ok_or_else(|| Error::invalid("it has no `asset`"))?;
    let (category, tags) = (text("category")?, text("tags")?.unwrap_or_default());
    let weight = match row.remove("weight") {
        None => 1,
        Some(Value::Int(weight @ 0..)) => weight as u64,
        Some(_) => return Err(Error::invalid("its weight is not a whole number from 0 up")),
    };
    let tags = tags.split(',').map(str::trim).filter(|tag| !tag.is_empty());
    let entry = tags.fold(Entry::asset(asset), Entry::with_tag);
    Ok(Entry { weight, category, properties: row, ..entry })
}

/// The zero, false or empty value of the same type.
fn zeroed(value: &Value) -> Value {
    match value {
        Value::Bool(_) => Value::Bool(false),
        Value::Int(_) => Value::Int(0),
        Value::Float(_) => Value::Float(0.0),
        Value::Text(_) => Value::Text(String::new()),
        Value::Vector(numbers) => Value::Vector(vec![0.0; numbers.len()]),
    }
}
