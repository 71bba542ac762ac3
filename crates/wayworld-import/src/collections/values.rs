//! Values of the TOML file that take more than a derived reader: names, weights and fixed lists.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

/// A value with its position in the file, for messages. The schema shows only the value.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct At<T>(Spanned<T>);

impl<T> At<T> {
    pub(super) fn offset(&self) -> usize {
        self.0.span().start
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("At<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

// Text in Unicode's composed form. A doc comment here would end up in the schema.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline)]
pub(super) struct Name(String);

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(super::cells::normalized_name(&text))
    }
}

impl From<&Name> for String {
    fn from(name: &Name) -> Self {
        name.0.clone()
    }
}

/// A share of the picks: a whole number, where 0 is never. The default is 1.
#[derive(Clone, Copy, JsonSchema)]
pub(super) struct Weight(pub u64);

impl Default for Weight {
    fn default() -> Self {
        Self(1)
    }
}

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Visitor<'_> for Weight {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a weight, which is a whole number from 0 up")
    }

    fn visit_i64<E: de::Error>(self, weight: i64) -> Result<Self, E> {
        u64::try_from(weight).map(Self).or_else(|_| self.visit_f64(weight as f64))
    }

    fn visit_f64<E: de::Error>(self, weight: f64) -> Result<Self, E> {
        super::cells::whole_weight(weight).map(Self).map_err(E::custom)
    }
}

/// A list of exactly `N` items. A plain array would ignore what comes after its last item.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub(super) struct Exactly<T, const N: usize>(pub [T; N]);

impl<T, const N: usize> TryFrom<Vec<T>> for Exactly<T, N> {
    type Error = String;

    fn try_from(list: Vec<T>) -> Result<Self, String> {
        list.try_into()
            .map(Self)
            .map_err(|list: Vec<T>| format!("expected {N} numbers, not {}", list.len()))
    }
}

impl<T: JsonSchema, const N: usize> JsonSchema for Exactly<T, N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{N}_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let items = generator.subschema_for::<T>();
        schemars::json_schema!({ "type": "array", "items": items, "minItems": N, "maxItems": N })
    }
}

pub(super) type Pair = Exactly<f64, 2>;
pub(super) type Triple = Exactly<f64, 3>;
