//! The registry of collection types.

use serde::{Deserialize, Serialize};

use super::check_name;
use crate::{Error, Result};

const MAX_TYPES: usize = 256;
const BUILT_IN: [&str; 4] = ["base", "mesh", "actor", "data"];

/// A type that a game has registered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TypeInfo {
    name: String,
    label: String,
    parent: Option<String>,
}

/// The kinds of asset that collections may hold: a game's own, and these built-in ones.
///
/// | Type | Holds |
/// |---|---|
/// | `base` | Any asset. It is the ancestor of all types |
/// | `mesh` | Meshes, which may have material variants and descriptors |
/// | `actor` | Actors or prefabs, which choose the nodes that count for their bounds |
/// | `data` | Sets of points, which may have a weight for each point |
///
/// A collection may use every feature that its type's ancestors allow.
#[derive(Clone, Debug, Default)]
pub struct Types {
    /// Each comes after its parent.
    pub(super) registered: Vec<TypeInfo>,
}

impl Types {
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

    /// Registers stored types again, which checks them.
    pub(super) fn restore(stored: &[TypeInfo]) -> Result<Self> {
        let mut types = Self::default();
        for TypeInfo { name, label, parent } in stored {
            types.register(name, label, parent.as_deref().unwrap_or("base"))?;
        }
        Ok(types)
    }

    /// Whether a known type is `ancestor` or extends it.
    pub(super) fn is_a(&self, name: &str, ancestor: &str) -> bool {
        let parent =
            |name: &&str| self.registered.iter().find(|t| t.name == *name)?.parent.as_deref();
        ancestor == "base" || std::iter::successors(Some(name), parent).any(|t| t == ancestor)
    }

    pub(super) fn check_known(&self, name: &str) -> Result<()> {
        if !self.names().any(|known| known == name) {
            let known = Vec::from_iter(self.names()).join(", ");
            return Err(Error::invalid(format!("there is no type `{name}`; there are: {known}")));
        }
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN.into_iter().chain(self.registered.iter().map(|info| info.name.as_str()))
    }
}
