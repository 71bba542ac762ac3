//! Resolves the names by which collections refer to each other, and builds their pools.
//!
//! A depth-first walk compiles each collection once, after its subcollections. It refuses cycles
//! and deep nesting, so code that follows subcollections later needs no guard of its own.

use std::collections::BTreeMap;

use super::entry::EntryTarget;
use super::pool::WeightedPool;
use super::{Collection, Entry};
use crate::{Error, Result};

/// The most collections that one pick may pass through.
const MAX_DEPTH: usize = 32;

/// What picking an entry leads to.
#[derive(Clone, Debug)]
pub(super) enum CompiledEntry {
    Asset,
    /// An asset, and a second pick among its variants.
    Variants(Box<WeightedPool>),
    Collection(u16),
    Gap,
}

impl CompiledEntry {
    /// The index of the subcollection that the entry leads to, if any.
    pub(super) fn child(&self) -> Option<u16> {
        if let Self::Collection(child) = *self { Some(child) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct CompiledCollection {
    /// All the entries that can be picked.
    pub pool: WeightedPool,
    pub categories: BTreeMap<String, WeightedPool>,
    /// One for each authored entry, in the same order.
    pub entries: Vec<CompiledEntry>,
    /// How many different chains of entries end on an asset. It saturates at `u64::MAX`.
    pub leaf_count: u64,
    /// Whether the pool holds only assets without variants, which batches pick faster.
    pub is_flat: bool,
    /// The length of the longest chain of collections from this one, or 0 until it is compiled.
    depth: usize,
}

/// Compiles `collections`, which must be sorted by name.
pub(super) fn compile(
    collections: &[Collection],
    warnings: &mut Vec<String>,
) -> Result<Vec<CompiledCollection>> {
    let compiled = vec![CompiledCollection::default(); collections.len()];
    let mut compiler = Compiler { collections, compiled, warnings, stack: Vec::new() };
    (0..collections.len() as u16).try_for_each(|index| compiler.visit(index))?;
    Ok(compiler.compiled)
}

/// The index of a collection among some that are sorted by name.
pub(super) fn find(collections: &[Collection], name: &str) -> Option<u16> {
    collections.binary_search_by_key(&name, Collection::name).ok().map(|index| index as u16)
}

/// As [`find`], with an error that lists the first few names.
pub(super) fn index_of(collections: &[Collection], name: &str) -> Result<u16> {
    const SHOWN: usize = 12;
    find(collections, name).ok_or_else(|| {
        let shown = collections.iter().take(SHOWN).map(Collection::name);
        let known = Vec::from_iter(shown.chain((collections.len() > SHOWN).then_some("…")));
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        Error::invalid(format!("there is no collection `{name}`; there are: {known}"))
    })
}

struct Compiler<'a> {
    collections: &'a [Collection],
    compiled: Vec<CompiledCollection>,
    warnings: &'a mut Vec<String>,
    /// The collections that are being compiled, outermost first.
    stack: Vec<u16>,
}

impl Compiler<'_> {
    fn visit(&mut self, index: u16) -> Result<()> {
        let collection = &self.collections[usize::from(index)];
        if self.compiled[usize::from(index)].depth > 0 {
            return Ok(());
        }
        self.stack.push(index);
        let entries = (0..collection.entries.len()).map(|at| self.compile_entry(collection, at));
        let entries = entries.collect::<Result<_>>()?;
        self.stack.pop();
        self.compiled[usize::from(index)] = self.build_pools(collection, entries);
        Ok(())
    }

    fn compile_entry(&mut self, collection: &Collection, at: usize) -> Result<CompiledEntry> {
        let entry = &collection.entries[at];
        let name = match &entry.target {
            EntryTarget::Empty => return Ok(CompiledEntry::Gap),
            EntryTarget::Asset(_) => return Ok(compile_asset(entry)),
            EntryTarget::Collection(name) => name,
        };
        let child = self.resolve(name).map_err(|e| e.within(collection.describe_entry(at)))?;
        self.visit(child)?;
        if entry.weight > 0 && self.compiled[usize::from(child)].pool.total_weight == 0 {
            let entry = collection.describe_entry(at);
            self.warnings.push(format!("{entry} is left out: `{name}` has nothing to pick"));
        }
        Ok(CompiledEntry::Collection(child))
    }

    /// The index of a subcollection, unless entering it would close a cycle or nest too deep.
    fn resolve(&self, name: &str) -> Result<u16> {
        let child = index_of(self.collections, name)?;
        let chain_from = |start: usize| {
            let passed = self.stack[start..].iter().map(|&at| &self.collections[usize::from(at)]);
            Vec::from_iter(passed.map(Collection::name).chain([name])).join(" -> ")
        };
        if let Some(start) = self.stack.iter().position(|&passed| passed == child) {
            return Err(Error::invalid(format!("collections form a cycle: {}", chain_from(start))));
        }
        if self.stack.len() + self.compiled[usize::from(child)].depth.max(1) > MAX_DEPTH {
            let chain = chain_from(0);
            return Err(Error::limit(format!("collections nest over {MAX_DEPTH} deep: {chain}")));
        }
        Ok(child)
    }

    fn build_pools(&self, source: &Collection, entries: Vec<CompiledEntry>) -> CompiledCollection {
        let child = |at: usize| Some(&self.compiled[usize::from(entries[at].child()?)]);
        let pickable = Vec::from_iter(source.entries.iter().enumerate().filter(|&(at, entry)| {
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
}

fn compile_asset(entry: &Entry) -> CompiledEntry {
    let pool = WeightedPool::new(entry.variants.iter().enumerate().map(|(index, variant)| {
        // Stable picks need a name, and a variant's is its list of materials.
        let name = variant.materials().map(|(slot, path)| format!("{slot} {path}\n"));
        (index, variant.weight, String::from_iter(name))
    }));
    if pool.total_weight == 0 { CompiledEntry::Asset } else { CompiledEntry::Variants(pool.into()) }
}
