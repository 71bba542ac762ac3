//! Checks collections, resolves the names by which they refer to each other, and builds their
//! pools.
//!
//! A depth-first walk compiles each collection once, after its subcollections. It refuses cycles
//! and deep nesting, so code that follows subcollections later needs no guard of its own.

use std::collections::BTreeMap;

use serde::Serialize;

use super::catalog::{Catalog, CompiledCollection, CompiledEntry};
use super::entry::EntryTarget;
use super::pool::WeightedPool;
use super::staging::stage;
use super::validate::{MAX_COUNT, check_collection};
use super::{Collection, Entry, Types};
use crate::base::space::hash::{checksum, mix};
use crate::{Error, Result};

/// The most collections that one pick may pass through.
const MAX_DEPTH: usize = 32;

/// A hash of a value's JSON. Saves hold such hashes, so fields must keep their names and order.
pub(crate) fn content_hash(value: &impl Serialize) -> u64 {
    checksum(&serde_json::to_vec(value).expect("every key is text or a number"))
}

pub(super) fn compile(all: impl Iterator<Item = Collection>, types: Types) -> Result<Catalog> {
    let mut collections = Vec::from_iter(all.take(MAX_COUNT + 1));
    if collections.len() > MAX_COUNT {
        return Err(Error::limit(format!("there are over {MAX_COUNT} collections")));
    }
    collections.iter_mut().try_for_each(|collection| check_collection(collection, &types))?;
    collections.sort_by(|a, b| a.name.cmp(&b.name));
    let mut warnings = Vec::new();
    collections.iter_mut().try_for_each(|collection| stage(collection, &types, &mut warnings))?;
    if let Some([_, second]) = collections.array_windows().find(|[a, b]| a.name == b.name) {
        return Err(Error::invalid("another has the same name").within(second.describe()));
    }
    let hashes = collections.iter().map(content_hash);
    let hash = hashes.fold(content_hash(&types.registered), |sum, hash| mix(sum ^ hash));
    let compiled = vec![CompiledCollection::default(); collections.len()];
    let mut catalog = Catalog { types, collections, compiled, hash, warnings };
    for index in 0..catalog.collections.len() as u16 {
        visit(&mut catalog, index, &mut Vec::new())?;
    }
    Ok(catalog)
}

/// `stack` holds the collections that are being compiled, outermost first.
fn visit(catalog: &mut Catalog, index: u16, stack: &mut Vec<u16>) -> Result<()> {
    if catalog.compiled(index).depth > 0 {
        return Ok(());
    }
    stack.push(index);
    let count = catalog.collection(index).entries.len();
    let entries = (0..count).map(|at| compile_entry(catalog, index, at, stack));
    let entries = entries.collect::<Result<_>>()?;
    stack.pop();
    catalog.compiled[usize::from(index)] = build_pools(catalog, catalog.collection(index), entries);
    Ok(())
}

fn compile_entry(
    catalog: &mut Catalog,
    collection: u16,
    at: usize,
    stack: &mut Vec<u16>,
) -> Result<CompiledEntry> {
    let entry = &catalog.collection(collection).entries[at];
    let (name, weight) = match &entry.target {
        EntryTarget::Empty => return Ok(CompiledEntry::Gap),
        EntryTarget::Asset(_) => return Ok(compile_asset(entry)),
        EntryTarget::Collection(name) => (name.clone(), entry.weight),
    };
    let describe = |catalog: &Catalog| catalog.collection(collection).describe_entry(at);
    let child = resolve(catalog, &name, stack).map_err(|error| error.within(describe(catalog)))?;
    visit(catalog, child, stack)?;
    if weight > 0 && catalog.compiled(child).pool.total_weight == 0 {
        let entry = describe(catalog);
        catalog.warnings.push(format!("{entry} is left out: `{name}` has nothing to pick"));
    }
    Ok(CompiledEntry::Collection(child))
}

/// The index of a subcollection, unless entering it would close a cycle or nest too deep.
fn resolve(catalog: &Catalog, name: &str, stack: &[u16]) -> Result<u16> {
    let child = catalog.index_of(name)?;
    let chain_from = |start: usize| {
        let passed = stack[start..].iter().map(|&index| catalog.collection(index).name());
        Vec::from_iter(passed.chain([name])).join(" -> ")
    };
    if let Some(start) = stack.iter().position(|&passed| passed == child) {
        return Err(Error::invalid(format!("collections form a cycle: {}", chain_from(start))));
    }
    if stack.len() + catalog.compiled(child).depth.max(1) > MAX_DEPTH {
        let chain = chain_from(0);
        return Err(Error::limit(format!("collections nest over {MAX_DEPTH} deep: {chain}")));
    }
    Ok(child)
}

fn build_pools(
    catalog: &Catalog,
    of: &Collection,
    entries: Vec<CompiledEntry>,
) -> CompiledCollection {
    let child = |at: usize| Some(catalog.compiled(entries[at].child()?));
    let pickable = Vec::from_iter(of.entries.iter().enumerate().filter(|&(at, entry)| {
        entry.weight > 0 && child(at).is_none_or(|child| child.pool.total_weight > 0)
    }));
    let pool = |members: &[(usize, &Entry)]| {
        WeightedPool::new(members.iter().map(|&(at, entry)| (at, entry.weight, entry.name())))
    };
    let mut categories = BTreeMap::<&str, Vec<_>>::new();
    for &(at, entry) in &pickable {
        if let Some(category) = entry.category() {
            categories.entry(category).or_default().push((at, entry));
        }
    }
    let leaf_counts = pickable.iter().map(|&(at, entry)| {
        child(at).map_or(entry.asset_path().is_some().into(), |child| child.leaf_count)
    });
    let deepest_child = (0..entries.len()).filter_map(child).map(|child| child.depth).max();
    CompiledCollection {
        pool: pool(&pickable),
        categories: categories.iter().map(|(&name, all)| (name.into(), pool(all))).collect(),
        leaf_count: leaf_counts.fold(0, u64::saturating_add),
        is_flat: pickable.iter().all(|&(at, _)| matches!(entries[at], CompiledEntry::Asset)),
        depth: 1 + deepest_child.unwrap_or(0),
        entries,
    }
}

fn compile_asset(entry: &Entry) -> CompiledEntry {
    let pool = WeightedPool::new(entry.variants.iter().enumerate().map(|(index, variant)| {
        // Stable picks need a name, and a variant's is its list of materials.
        let name = variant.materials().map(|(slot, path)| format!("{slot} {path}\n"));
        (index, variant.weight, String::from_iter(name))
    }));
    if pool.total_weight == 0 { CompiledEntry::Asset } else { CompiledEntry::Variants(pool.into()) }
}
