//! The parts that the game has added, under their handles, and their form in a save.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::base::arena::Arena;
use crate::base::space::Transform;
use crate::level::terrain::{Part, PartId};
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct PartBook {
    pub parts: Arena<Part>,
    /// Each part with the hash of its shape, sorted so that instances of one shape are together.
    pub by_shape: BTreeSet<(u64, PartId)>,
}

impl PartBook {
    /// A part that differs from this one in its transform at most.
    pub(super) fn instance_of(&self, part: &Part) -> Option<PartId> {
        let (hash, id) = self.by_shape.range((part.shape_hash(), PartId::from_bits(0))..).next()?;
        (*hash == part.shape_hash()).then_some(*id)
    }
}

/// Parts with each shape stored once.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SavedParts {
    shapes: Vec<Part>,
    instances: Arena<SavedInstance>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedInstance {
    /// An index into [`SavedParts::shapes`].
    shape: usize,
    transform: Transform,
}

impl SavedParts {
    pub(crate) fn new(parts: &Arena<Part>) -> Self {
        let (mut shapes, mut index_of) = (Vec::new(), BTreeMap::new());
        let instances = parts.map(|_, part| {
            let shape = *index_of.entry(part.shape_hash()).or_insert_with(|| {
                shapes.push(part.clone());
                shapes.len() - 1
            });
            SavedInstance { shape, transform: part.transform() }
        });
        Self { shapes, instances }
    }

    pub(crate) fn parts(&self) -> Result<Arena<Part>> {
        if self.instances.iter().any(|(_, instance)| instance.shape >= self.shapes.len()) {
            return Err(Error::damaged("one of its parts has no shape"));
        }
        Ok(self.instances.map(|_, it| self.shapes[it.shape].clone().with_transform(it.transform)))
    }
}
