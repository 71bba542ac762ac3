//! A nested collection as one level.

use super::compile::Next;
use super::validate::{MAX_COUNT, MAX_TOTAL};
use super::{Collection, DescriptorKind, Entry, Library, Pick};
use crate::{Error, Result};

/// The chance of a way down.
#[derive(Clone, Copy)]
struct Chance {
    /// In lowest terms, while they fit.
    exact: Option<[u64; 2]>,
    rounded: f64,
}

impl Chance {
    fn times(self, weight: u64, total: u64) -> Self {
        let exact = self.exact.and_then(|[above, below]| {
            let wide =
                [[above, weight], [below, total]].map(|[a, b]| u128::from(a) * u128::from(b));
            let [above, below] = wide.map(|v| u64::try_from(v / gcd(wide[0], wide[1])).ok());
            Some([above?, below?])
        });
        Self { exact, rounded: self.rounded * (weight as f64 / total as f64) }
    }
}

fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Library {
    /// A collection of the same name that lists every asset and gap beneath one. Each keeps its
    /// probability, type, properties, variants, variations and descriptors, and takes the tags
    /// and the topmost category of its way down.
    ///
    /// Probabilities are exact while a common total of 2^63 can hold them, and else within 2^-50.
    ///
    /// # Errors
    /// There is no such collection, it has nothing to pick, or there would be over 65,535 entries.
    pub fn flatten(&self, collection: &str) -> Result<Collection> {
        let (root, mut leaves) = (self.root(collection)?, Vec::new());
        let source = self.source(root);
        self.gather(
            root,
            &Entry::empty(),
            Chance { exact: Some([1, 1]), rounded: 1.0 },
            &mut leaves,
        )
        .map_err(|error| error.within(source.subject()))?;
        let common = leaves.iter().try_fold(1, |total: u128, (_, chance)| {
            let below = u128::from(chance.exact?[1]);
            Some(total / gcd(total, below) * below).filter(|&total| total <= MAX_TOTAL.into())
        });
        let entries = leaves.into_iter().map(|(entry, chance)| {
            entry.with_weight(match common.zip(chance.exact) {
                Some((total, [above, below])) => total as u64 / below * above,
                None => ((chance.rounded * (MAX_TOTAL / 2) as f64) as u64).max(1),
            })
        });
        let flat = Collection::new(collection).with_type(&source.type_name).with_entries(entries);
        Ok(Collection { tags: source.tags.clone(), ..flat })
    }

    /// `above` holds the tags and category of the way down so far.
    fn gather(
        &self,
        index: u16,
        above: &Entry,
        chance: Chance,
        leaves: &mut Vec<(Entry, Chance)>,
    ) -> Result<()> {
        let compiled = self.compiled(index);
        for raw in compiled.main.members() {
            let mut entry = self.detached(Pick::new(self, index, raw));
            let chance = chance.times(entry.weight, compiled.main.total);
            entry.tags.extend(above.tags.iter().cloned());
            entry.category = above.category.clone().or(entry.category);
            if let Next::Collection(child) = compiled.next[usize::from(raw)] {
                entry.tags.extend(self.source(child).tags.iter().cloned());
                self.gather(child, &entry, chance, leaves)?;
            } else if leaves.len() == MAX_COUNT {
                return Err(Error::limit(format!("it flattens to over {MAX_COUNT} entries")));
            } else {
                leaves.push((entry, chance));
            }
        }
        Ok(())
    }

    /// An entry that holds what it took from its collection.
    fn detached(&self, pick: Pick) -> Entry {
        let picked = self.own(pick);
        let descriptors = [DescriptorKind::Instanced, DescriptorKind::Single]
            .into_iter()
            .filter_map(|kind| Some((kind, picked.descriptor(kind)?.clone())));
        Entry {
            properties: picked.properties(),
            variations: Some(*picked.variations()),
            descriptors: descriptors.collect(),
            own_type: Some(picked.type_name().into()),
            ..picked.entry().clone()
        }
    }
}
