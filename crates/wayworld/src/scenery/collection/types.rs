//! The registry of collection types.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{TypeHooks, check_name};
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
#[derive(Clone, Default)]
pub struct Types {
    /// Each comes after its parent.
    pub(super) registered: Vec<TypeInfo>,
    hooks: BTreeMap<String, Arc<dyn TypeHooks>>,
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

    /// Sets the hooks that stage and validate the entries of a registered or built-in type, in
    /// place of any earlier hooks.
    ///
    /// # Errors
    /// The type is unknown.
    pub fn set_hooks(&mut self, name: &str, hooks: impl TypeHooks + 'static) -> Result<()> {
        self.check_known(name)?;
        self.hooks.insert(name.into(), Arc::new(hooks));
        Ok(())
    }

    /// The type that a known type extends. `base` has none.
    pub fn parent(&self, name: &str) -> Option<&str> {
        let registered = self.registered.iter().find(|info| info.name == name);
        registered
            .map_or(BUILT_IN[1..].contains(&name).then_some("base"), |it| it.parent.as_deref())
    }

    /// What an editor shows for a registered type.
    pub fn label(&self, name: &str) -> Option<&str> {
        Some(&self.registered.iter().find(|info| info.name == name)?.label)
    }

    /// The hooks of a type and of its ancestors, those of `base` first.
    pub(super) fn hooks_of(&self, name: &str) -> Vec<&dyn TypeHooks> {
        let mut hooks =
            Vec::from_iter(self.lineage(name).filter_map(|it| Some(&**self.hooks.get(it)?)));
        hooks.reverse();
        hooks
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
    pub fn is_a(&self, name: &str, ancestor: &str) -> bool {
        self.lineage(name).any(|known| known == ancestor)
    }

    pub(super) fn check_known(&self, name: &str) -> Result<()> {
        if !self.names().any(|known| known == name) {
            let known = Vec::from_iter(self.names()).join(", ");
            return Err(Error::invalid(format!("there is no type `{name}`; there are: {known}")));
        }
        Ok(())
    }

    /// Every type's name, each after its parent's.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        BUILT_IN.into_iter().chain(self.registered.iter().map(|info| info.name.as_str()))
    }

    /// A type, its parent, and so on.
    fn lineage<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |name| self.parent(name))
    }
}

impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
