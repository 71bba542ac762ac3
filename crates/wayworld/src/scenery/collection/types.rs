//! The registry of collection types.

use serde::{Deserialize, Serialize};

use super::check_name;
use crate::{Error, Result};

const MAX_TYPES: usize = 256;

/// One type of collection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypeInfo {
    name: String,
    label: String,
    parent: Option<String>,
}

impl TypeInfo {
    /// What collections call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What a tool shows.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The type that it extends. Only [`Types::BASE`] has none.
    pub fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }
}

/// The built-in types and a game's own. A type may do all that its parents may.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<TypeInfo>", into = "Vec<TypeInfo>")]
pub struct Types(Vec<TypeInfo>);

impl Default for Types {
    fn default() -> Self {
        let info = |name: &str, label: &str| TypeInfo {
            name: name.into(),
            label: label.into(),
            parent: (name != Self::BASE).then(|| Self::BASE.into()),
        };
        Self(vec![
            info(Self::BASE, "Collection"),
            info(Self::MESH, "Mesh"),
            info(Self::ACTOR, "Actor"),
            info(Self::DATA, "Data asset"),
        ])
    }
}

impl Types {
    /// The parent of all.
    pub const BASE: &str = "base";
    /// Meshes, which may have material variants and descriptors.
    pub const MESH: &str = "mesh";
    /// Actors or prefabs, which choose the nodes that count for their bounds.
    pub const ACTOR: &str = "actor";
    /// Sets of points, which may have a weight for each.
    pub const DATA: &str = "data";

    /// Adds a type.
    ///
    /// # Errors
    /// The name is taken, the parent is unknown, or there are 256.
    pub fn register(&mut self, name: &str, label: &str, parent: &str) -> Result<()> {
        check_name("a type", name)?;
        if self.find(name).is_some() {
            return Err(Error::invalid(format!("there is a type `{name}` already")));
        }
        if self.0.len() == MAX_TYPES {
            return Err(Error::limit(format!("there are over {MAX_TYPES} types")));
        }
        self.check(parent)?;
        self.0.push(TypeInfo {
            name: name.into(),
            label: label.into(),
            parent: Some(parent.into()),
        });
        Ok(())
    }

    /// The type of this name.
    pub fn find(&self, name: &str) -> Option<&TypeInfo> {
        self.iter().find(|info| info.name == name)
    }

    /// Whether a type is `ancestor` or extends it.
    pub fn is_a(&self, name: &str, ancestor: &str) -> bool {
        std::iter::successors(self.find(name), |info| self.find(info.parent()?))
            .any(|info| info.name == ancestor)
    }

    /// Every type, parents first.
    pub fn iter(&self) -> impl Iterator<Item = &TypeInfo> {
        self.0.iter()
    }

    pub(super) fn check(&self, name: &str) -> Result<()> {
        self.find(name).map(drop).ok_or_else(|| {
            let known = Vec::from_iter(self.iter().map(TypeInfo::name)).join(", ");
            Error::invalid(format!("there is no type `{name}`; the types are {known}"))
        })
    }
}

/// The built-in types and these, which must come after their parents.
impl TryFrom<Vec<TypeInfo>> for Types {
    type Error = Error;

    fn try_from(added: Vec<TypeInfo>) -> Result<Self> {
        let mut types = Self::default();
        for info in added {
            types.register(&info.name, &info.label, info.parent().unwrap_or(Self::BASE))?;
        }
        Ok(types)
    }
}

/// The types that were registered.
impl From<Types> for Vec<TypeInfo> {
    fn from(mut types: Types) -> Self {
        types.0.split_off(Types::default().0.len())
    }
}
