//! Turns nested collections into one list with the same probabilities.
//!
//! A leaf's probability is the product of the shares along the chain of entries that leads to it.
//! Probabilities are kept as exact fractions, and become weights over their least common
//! denominator. Only if that overflows are they rounded.

use super::catalog::Catalog;
use super::validate::{MAX_COUNT, MAX_TOTAL_WEIGHT};
use super::value::DescriptorKind;
use super::{Collection, Entry, Picked};
use crate::{Error, Result};

#[derive(Clone, Copy)]
struct Probability {
    /// The numerator and denominator are in lowest terms. They mean nothing unless `is_exact`.
    numerator: u64,
    denominator: u64,
    is_exact: bool,
    rounded: f64,
}

impl Probability {
    const CERTAIN: Self = Self { numerator: 1, denominator: 1, is_exact: true, rounded: 1.0 };

    fn times(self, weight: u64, total_weight: u64) -> Self {
        let rounded = self.rounded * (weight as f64 / total_weight as f64);
        let numerator = u128::from(self.numerator) * u128::from(weight);
        let denominator = u128::from(self.denominator) * u128::from(total_weight);
        let divisor = gcd(numerator, denominator);
        match ((numerator / divisor).try_into(), (denominator / divisor).try_into()) {
            (Ok(numerator), Ok(denominator)) => Self { numerator, denominator, rounded, ..self },
            _ => Self { is_exact: false, rounded, ..self },
        }
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

pub(super) fn flatten(catalog: &Catalog, name: &str) -> Result<Collection> {
    let (root, mut leaves) = (catalog.index_of_pickable(name)?, Vec::new());
    let source = catalog.collection(root);
    gather_leaves(catalog, root, &Entry::empty(), Probability::CERTAIN, &mut leaves)
        .map_err(|error| error.within(source.describe()))?;
    let common_denominator = leaves.iter().try_fold(1, |common: u128, (_, probability)| {
        let denominator = u128::from(probability.denominator);
        let common = common / gcd(common, denominator) * denominator;
        (probability.is_exact && common <= MAX_TOTAL_WEIGHT.into()).then_some(common)
    });
    let entries = leaves.into_iter().map(|(entry, probability)| {
        entry.with_weight(match common_denominator {
            Some(common) => common as u64 / probability.denominator * probability.numerator,
            None => ((probability.rounded * (MAX_TOTAL_WEIGHT / 2) as f64) as u64).max(1),
        })
    });
    let flat = Collection::new(name).with_type(&source.type_name).with_entries(entries);
    Ok(Collection { tags: source.tags.clone(), ..flat })
}

/// `parent` is the entry that led into the collection, with all the tags and the category so far.
fn gather_leaves(
    catalog: &Catalog,
    collection: u16,
    parent: &Entry,
    probability: Probability,
    leaves: &mut Vec<(Entry, Probability)>,
) -> Result<()> {
    let compiled = catalog.compiled(collection);
    for index in compiled.pool.indices() {
        let mut entry = with_inherited_defaults(catalog.picked(collection, index));
        let probability = probability.times(entry.weight, compiled.pool.total_weight);
        entry.tags.extend(parent.tags.iter().cloned());
        entry.category = parent.category.clone().or(entry.category);
        if let Some(child) = compiled.entries[usize::from(index)].child() {
            entry.tags.extend(catalog.collection(child).tags.iter().cloned());
            gather_leaves(catalog, child, &entry, probability, leaves)?;
        } else if leaves.len() == MAX_COUNT {
            return Err(Error::limit(format!("it flattens to over {MAX_COUNT} entries")));
        } else {
            leaves.push((entry, probability));
        }
    }
    Ok(())
}

/// A copy of an entry that means the same in any collection.
fn with_inherited_defaults(picked: Picked) -> Entry {
    let descriptors = [DescriptorKind::Instanced, DescriptorKind::Single]
        .into_iter()
        .filter_map(|kind| Some((kind, picked.descriptor(kind)?.clone())));
    Entry {
        properties: picked.properties(),
        variations: Some(*picked.variations()),
        descriptors: descriptors.collect(),
        flattened_type: Some(picked.type_name().into()),
        ..picked.entry().clone()
    }
}
