//! The registry of collection types.

use serde::{Deserialize, Serialize};

use super::check_name;
use crate::{Error, Result};

const MAX_TYPES: usize = 256;
const BUILT_IN: [&str; 4] = [Types::BASE, Types::MESH, Types::ACTOR, Types::DATA];

/// A type that a game has registered.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct TypeInfo {
    name: String,
    label: String,
    parent: Option<String>,
}

/// The kinds of asset that collections may hold: the built-in types, and a game's own.
///
/// A collection may use every feature that its type's ancestors allow.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "StoredTypes", into = "StoredTypes")]
pub struct Types {
    /// Each comes after its parent.
    registered: Vec<TypeInfo>,
}

impl Types {
    /// The ancestor of all types.
    pub const BASE: &str = "base";
    /// Meshes, which may have material variants and descriptors.
    pub const MESH: &str = "mesh";
    /// Actors or prefabs, which choose the nodes that count for their bounds.
    pub const ACTOR: &str = "actor";
    /// Sets of points, which may have a weight for each point.
    pub const DATA: &str = "data";

    /// Adds a type that extends `parent`. The label is stored for editors to show.
    ///
    /// # Errors
    /// The name is taken, the parent is unknown, or there are 256 types already.
    pub fn register(&mut self, name: &str, label: &str, parent: &str) -> Result<()> {
        check_name("a type", name)?;
        if self.names().any(|known| known == name) {
            return Err(Error::invalid(format!("there is a type `{name}` already")));
        }
        if self.names().count() == MAX_TYPES {
            return Err(Error::limit(format!("there are over {MAX_TYPES} types")));
        }
        self.check_known(parent)?;
        let parent = Some(parent.into());
        self.registered.push(TypeInfo { name: name.into(), label: label.into(), parent });
        Ok(())
    }

    /// Whether a known type is `ancestor` or extends it.
    pub(super) fn is_a(&self, name: &str, ancestor: &str) -> bool {
        let parent =
            |name: &&str| self.registered.iter().find(|t| t.name == *name)?.parent.as_deref();
        ancestor == Self::BASE || std::iter::successors(Some(name), parent).any(|t| t == ancestor)
    }

    pub(super) fn check_known(&self, name: &str) -> Result<()> {
        if !self.names().any(|known| known == name) {
            let known = Vec::from_iter(self.names()).join(", ");
            return Err(Error::invalid(format!(
                "there is no type `{name}`; the types are {known}"
            )));
        }
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN.into_iter().chain(self.registered.iter().map(|info| info.name.as_str()))
    }
}

/// The serde form, which is registered again when it is read.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct StoredTypes(Vec<TypeInfo>);

impl TryFrom<StoredTypes> for Types {
    type Error = Error;

    fn try_from(StoredTypes(stored): StoredTypes) -> Result<Self> {
        let mut types = Self::default();
        for TypeInfo { name, label, parent } in &stored {
            types.register(name, label, parent.as_deref().unwrap_or(Self::BASE))?;
        }
        Ok(types)
    }
}

impl From<Types> for StoredTypes {
    fn from(types: Types) -> Self {
        Self(types.registered)
    }
}
