//! Runs the hooks of a collection's type over its entries.

use super::validate::check_collection;
use super::{Collection, Picked, Types, Validity, Values};
use crate::Result;

/// Stages a checked collection's assets, checks it again, and validates those that can be picked.
pub(super) fn stage(
    collection: &mut Collection,
    types: &Types,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let all_hooks = types.hooks_of(&collection.type_name);
    for hooks in &all_hooks {
        for at in own_assets(collection) {
            let staged =
                hooks.stage(collection.entries[at].clone(), &properties(collection, at, types));
            let mut staged = staged.map_err(|error| error.within(collection.describe_entry(at)))?;
            staged.source = collection.entries[at].source.take();
            collection.entries[at] = staged;
        }
        check_collection(collection, types)?;
    }
    for hooks in &all_hooks {
        for at in own_assets(collection) {
            if collection.entries[at].weight == 0 {
                continue;
            }
            let validity =
                hooks.validate(&collection.entries[at], &properties(collection, at, types));
            let place = || collection.describe_entry(at);
            if let Validity::LeftOut(cause) = validity.map_err(|error| error.within(place()))? {
                warnings.push(format!("{} is left out: {cause}", place()));
                collection.entries[at].weight = 0;
            }
        }
    }
    Ok(())
}

/// The indices of the asset entries to stage. Flattened entries are left out, as their original
/// collection has staged them.
fn own_assets(collection: &Collection) -> Vec<usize> {
    let entries = collection.entries.iter().enumerate();
    let own =
        entries.filter(|(_, entry)| entry.asset_path().is_some() && entry.flattened_type.is_none());
    own.map(|(at, _)| at).collect()
}

fn properties(host: &Collection, at: usize, types: &Types) -> Values {
    Picked { types, host, entry: &host.entries[at], variant: None }.properties()
}
