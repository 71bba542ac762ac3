//! Links collections to each other and builds their pools.

use std::collections::BTreeMap;

use super::entry::Target;
use super::pool::Pool;
use super::{Collection, Entry};
use crate::{Error, Result};

/// Collections on the way from a root to a leaf.
pub(super) const MAX_DEPTH: usize = 32;

/// What picking an entry leads to.
#[derive(Clone, Debug)]
pub(super) enum Next {
    Asset,
    Variants(Box<Pool>),
    Collection(u16),
    Gap,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Compiled {
    pub main: Pool,
    pub categories: BTreeMap<String, Pool>,
    /// By raw index.
    pub next: Vec<Next>,
    /// The ways down to an asset that can be picked. It stops at `u64::MAX`.
    pub leaves: u64,
    /// Whether every pick ends at once, on an asset without variants.
    pub is_flat: bool,
    /// The collections on the longest way down, or 0 until it is compiled.
    depth: usize,
}

struct Compiler<'a> {
    collections: &'a [Collection],
    names: &'a BTreeMap<String, u16>,
    compiled: Vec<Compiled>,
    warnings: Vec<String>,
    path: Vec<u16>,
}

/// Each collection compiled, and the warnings.
pub(super) fn compile(
    collections: &[Collection],
    names: &BTreeMap<String, u16>,
) -> Result<(Vec<Compiled>, Vec<String>)> {
    let compiled = vec![Compiled::default(); collections.len()];
    let mut compiler = Compiler { collections, names, compiled, warnings: vec![], path: vec![] };
    (0..collections.len() as u16).try_for_each(|index| compiler.visit(index))?;
    Ok((compiler.compiled, compiler.warnings))
}

impl Compiler<'_> {
    fn visit(&mut self, index: u16) -> Result<()> {
        let collection = &self.collections[usize::from(index)];
        if self.compiled[usize::from(index)].depth > 0 {
            return Ok(());
        }
        self.path.push(index);
        let links = (0..collection.entries.len()).map(|raw| self.link(collection, raw));
        let next = links.collect::<Result<_>>()?;
        self.path.pop();
        self.compiled[usize::from(index)] = self.build(collection, next);
        Ok(())
    }

    fn link(&mut self, collection: &Collection, raw: usize) -> Result<Next> {
        let entry = &collection.entries[raw];
        let name = match &entry.target {
            Target::Empty => return Ok(Next::Gap),
            Target::Asset(_) => return Ok(variants_of(entry)),
            Target::Collection(name) => name,
        };
        let child =
            self.enter(name).map_err(|error| error.within(collection.entry_subject(raw)))?;
        self.visit(child)?;
        if entry.weight > 0 && self.compiled[usize::from(child)].main.total == 0 {
            let subject = collection.entry_subject(raw);
            self.warnings.push(format!("{subject} is left out: `{name}` has nothing to pick"));
        }
        Ok(Next::Collection(child))
    }

    /// The collection of this name, if the path may go on into it.
    fn enter(&self, name: &str) -> Result<u16> {
        let child = *self.names.get(name).ok_or_else(|| unknown(name, self.names))?;
        let way = |from: usize| {
            let passed =
                self.path[from..].iter().map(|&at| self.collections[usize::from(at)].name());
            Vec::from_iter(passed.chain([name])).join(" -> ")
        };
        if let Some(start) = self.path.iter().position(|&passed| passed == child) {
            return Err(Error::invalid(format!("collections form a cycle: {}", way(start))));
        }
        if self.path.len() + self.compiled[usize::from(child)].depth.max(1) > MAX_DEPTH {
            return Err(Error::limit(format!(
                "collections nest over {MAX_DEPTH} deep: {}",
                way(0)
            )));
        }
        Ok(child)
    }

    fn build(&self, collection: &Collection, next: Vec<Next>) -> Compiled {
        let child = |raw: usize| match next[raw] {
            Next::Collection(child) => Some(&self.compiled[usize::from(child)]),
            _ => None,
        };
        let can_be_picked = |&(raw, entry): &(usize, &Entry)| {
            entry.weight > 0 && child(raw).is_none_or(|child| child.main.total > 0)
        };
        let valid: Vec<_> = collection.entries.iter().enumerate().filter(can_be_picked).collect();
        let pool = |members: &[(usize, &Entry)]| {
            Pool::new(members.iter().map(|&(raw, entry)| (raw, entry.weight, entry.name())))
        };
        let mut categories = BTreeMap::<&str, Vec<_>>::new();
        for &(raw, entry) in &valid {
            if let Some(category) = entry.category() {
                categories.entry(category).or_default().push((raw, entry));
            }
        }
        let leaves = valid.iter().map(|&(raw, entry)| {
            child(raw).map_or(entry.asset_path().is_some().into(), |child| child.leaves)
        });
        Compiled {
            main: pool(&valid),
            categories: categories.iter().map(|(&name, all)| (name.into(), pool(all))).collect(),
            leaves: leaves.fold(0, u64::saturating_add),
            is_flat: valid.iter().all(|&(raw, _)| matches!(next[raw], Next::Asset)),
            depth: 1
                + (0..next.len()).filter_map(child).map(|child| child.depth).max().unwrap_or(0),
            next,
        }
    }
}

fn variants_of(entry: &Entry) -> Next {
    let variants = entry.variants.iter().enumerate();
    let pool = Pool::new(variants.map(|(raw, variant)| {
        let paths = variant.materials().map(|(slot, path)| format!("{slot} {path}\n"));
        (raw, variant.weight, String::from_iter(paths))
    }));
    if pool.total == 0 { Next::Asset } else { Next::Variants(Box::new(pool)) }
}

pub(super) fn unknown(name: &str, names: &BTreeMap<String, u16>) -> Error {
    const SHOWN: usize = 12;
    let shown = names.keys().take(SHOWN).map(String::as_str);
    let known = Vec::from_iter(shown.chain((names.len() > SHOWN).then_some("…"))).join(", ");
    let known = if known.is_empty() { "none" } else { &known };
    Error::invalid(format!("there is no collection `{name}`; there are: {known}"))
}
