//! Collections that are built at run time from a table.

use super::{Collection, Entry, Value, Values};
use crate::{Error, Result};

/// Which columns of a table hold what. The defaults are `asset`, `weight`, `category` and `tags`.
#[derive(Clone, Debug)]
#[must_use]
pub struct RowColumns {
    asset: String,
    weight: String,
    category: String,
    tags: String,
}

impl Default for RowColumns {
    fn default() -> Self {
        let [asset, weight, category, tags] =
            ["asset", "weight", "category", "tags"].map(String::from);
        Self { asset, weight, category, tags }
    }
}

impl RowColumns {
    /// Names the column of paths, which every row must have.
    pub fn with_asset(self, name: impl Into<String>) -> Self {
        Self { asset: name.into(), ..self }
    }

    /// Names the column of weights.
    pub fn with_weight(self, name: impl Into<String>) -> Self {
        Self { weight: name.into(), ..self }
    }

    /// Names the column of categories.
    pub fn with_category(self, name: impl Into<String>) -> Self {
        Self { category: name.into(), ..self }
    }

    /// Names the column of tags, which have commas between them.
    pub fn with_tags(self, name: impl Into<String>) -> Self {
        Self { tags: name.into(), ..self }
    }

    fn entry(&self, mut row: Values) -> Result<Entry> {
        let mut text = |name: &str| match row.remove(name) {
            Some(Value::Text(text)) => Ok(text),
            None => Ok(String::new()),
            Some(other) => {
                Err(Error::invalid(format!("`{name}` is {}, not text", other.type_name())))
            }
        };
        let (asset, category, tags) =
            (text(&self.asset)?, text(&self.category)?, text(&self.tags)?);
        if asset.is_empty() {
            return Err(Error::invalid(format!("it has no `{}`", self.asset)));
        }
        let weight = match row.remove(&self.weight) {
            None => 1,
            Some(Value::Int(weight @ 0..)) => weight as u64,
            Some(_) => return Err(Error::invalid("its weight is not a whole number from 0 up")),
        };
        let tags = tags.split(',').map(str::trim).filter(|tag| !tag.is_empty());
        let category = Some(category).filter(|category| !category.is_empty());
        let entry = tags.fold(Entry::asset(asset), Entry::with_tag);
        Ok(Entry { weight, category, properties: row, ..entry })
    }
}

impl Collection {
    /// A collection with an asset for each row. Other columns become properties, which are zero,
    /// false or empty in rows that lack them.
    ///
    /// # Errors
    /// A row has no asset, or a value of the wrong type.
    pub fn from_rows(
        name: impl Into<String>,
        rows: impl IntoIterator<Item = Values>,
        columns: &RowColumns,
    ) -> Result<Self> {
        let mut collection = Self::new(name);
        for (number, row) in (1u64..).zip(rows) {
            let entry =
                columns.entry(row).map_err(|error| error.within(format!("row {number}")))?;
            for (name, value) in &entry.properties {
                let default = collection
                    .properties
                    .entry(name.clone())
                    .or_insert_with(|| zero_of_same_type(value));
                // One fraction makes a column of whole numbers a column of floats.
                if let (Value::Int(_), Value::Float(_)) = (&*default, value) {
                    *default = zero_of_same_type(value);
                }
            }
            collection.entries.push(entry);
        }
        Ok(collection)
    }
}

fn zero_of_same_type(value: &Value) -> Value {
    match value {
        Value::Bool(_) => Value::Bool(false),
        Value::Int(_) => Value::Int(0),
        Value::Float(_) => Value::Float(0.0),
        Value::Text(_) => Value::Text(String::new()),
        Value::Vector(numbers) => Value::Vector(vec![0.0; numbers.len()]),
    }
}
