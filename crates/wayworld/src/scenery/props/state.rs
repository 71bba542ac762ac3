//! What differs from the scatter, as values to save and to send.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::scenery::collection::{Library, Pick, Transform};
use crate::scenery::scatter::{Instance, InstanceId};
use crate::{Error, Result};

/// An instance that was added. It names its asset, so it outlasts most edits of its collection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddedProp {
    collection: String,
    entry: usize,
    asset: String,
    variant: Option<usize>,
    pub(super) transform: Transform,
}

impl AddedProp {
    pub(super) fn new(instance: &Instance, library: &Library) -> Self {
        let (pick, picked) = (instance.pick(), library.own(instance.pick()));
        Self {
            collection: picked.host().name().into(),
            entry: pick.entry_index(),
            asset: picked.asset().into(),
            variant: pick.variant_index(),
            transform: *instance.transform(),
        }
    }

    /// Where it is.
    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    /// Finds the asset at its old index in the collection, or else by its path.
    pub(crate) fn pick(&self, library: &Library) -> Result<Pick> {
        let Self { collection, asset, .. } = self;
        let entries = library.collection(collection)?.entries();
        let is_same_asset =
            |&at: &usize| entries.get(at).is_some_and(|entry| entry.asset_path() == Some(asset));
        let found = std::iter::once(self.entry).chain(0..entries.len()).find(is_same_asset);
        let entry = found.ok_or_else(|| {
            Error::stale(format!("collection `{collection}` no longer has the asset `{asset}`"))
        })?;
        library.raw(collection, entry, self.variant)
    }
}

/// One lasting change to a world's props.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PropChange {
    /// An instance was removed, whether it was scattered or added.
    Removed(InstanceId),
    /// A scattered instance is back.
    Restored(InstanceId),
    /// An instance was added.
    Added(InstanceId, AddedProp),
}

/// All the instances that have been removed or added. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PropState {
    pub(super) removed: BTreeSet<InstanceId>,
    pub(super) added: BTreeMap<InstanceId, AddedProp>,
    /// How many instances have ever been added.
    pub(super) serial: u64,
}

impl PropState {
    /// The scattered instances that have been removed, in order.
    pub fn removed(&self) -> impl Iterator<Item = InstanceId> {
        self.removed.iter().copied()
    }

    /// The instances that have been added, in order of id.
    pub fn added(&self) -> impl Iterator<Item = (InstanceId, &AddedProp)> {
        self.added.iter().map(|(&id, prop)| (id, prop))
    }

    /// What turns an `earlier` state into this one.
    pub fn changes_since(&self, earlier: &Self) -> Vec<PropChange> {
        let deleted = earlier.added.keys().filter(|id| !self.added.contains_key(id));
        let removed = self.removed.difference(&earlier.removed).chain(deleted);
        let restored = earlier.removed.difference(&self.removed);
        let added = self.added().filter(|(id, prop)| earlier.added.get(id) != Some(prop));
        (removed.map(|&id| PropChange::Removed(id)))
            .chain(restored.map(|&id| PropChange::Restored(id)))
            .chain(added.map(|(id, prop)| PropChange::Added(id, prop.clone())))
            .collect()
    }
}
